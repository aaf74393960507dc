package gate

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
)

// FileName is the name of the acknowledgement file in a site's directory.
const FileName = ".qpolicy-acknowledged"

const fileVersion = "1"

// Acknowledgement is one entry of the file. It marks the violation with the same key as intended.
type Acknowledgement struct {
	Key    string
	Reason string
	Range  diag.Range

	comment string // the text of the comment on the preceding line, if any
}

// ParseAcknowledgements parses a file that has a key and a reason on each line.
func ParseAcknowledgements(file *diag.File) ([]Acknowledgement, error) {
	var acknowledgements []Acknowledgement
	comment := ""
	for line := range file.Lines() {
		fields := strings.Fields(line.Text())
		switch {
		case len(fields) == 0:
		case strings.HasPrefix(fields[0], "#"):
			comment = strings.Join(fields[1:], " ")
			continue
		case fields[0] == "version" && len(fields) == 2:
			if fields[1] != fileVersion {
				return nil, fmt.Errorf("%s: unsupported file version %.20q, expected %s: upgrade qpolicy", line, fields[1], fileVersion)
			}
		case !strings.Contains(fields[0], ":"):
			return nil, fmt.Errorf("%s: invalid key %.40q: expected a key that compare printed, followed by a reason", line, fields[0])
		case len(fields) == 1:
			return nil, fmt.Errorf("%s: missing reason after key %.80q", line, fields[0])
		default:
			acknowledgements = append(acknowledgements, Acknowledgement{
				Key:     fields[0],
				Reason:  strings.Join(fields[1:], " "),
				Range:   line,
				comment: comment,
			})
		}
		comment = ""
	}
	return acknowledgements, nil
}

// AppendAcknowledgements returns fileText with one more entry for each violation, below a comment with its
// message without secrets. fileText is "" for a new file.
func AppendAcknowledgements(fileText string, violations []Violation, reason string) string {
	if fileText == "" {
		fileText = "# Intended violations, for qpolicy compare. Each line has a key and a reason.\nversion " + fileVersion
	}
	var out strings.Builder
	out.WriteString(strings.TrimSuffix(fileText, "\n") + "\n")
	for _, violation := range violations {
		fmt.Fprintf(&out, "\n# %s\n%s  %s\n", replaceSpaces(secret.Redact(violation.Message), " "), violation.Key, replaceSpaces(reason, " "))
	}
	return out.String()
}

// replaceSpaces trims text, and replaces each inner run of white space with separator.
func replaceSpaces(text, separator string) string {
	return strings.Join(strings.Fields(text), separator)
}
