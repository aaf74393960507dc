// Package mom parses pbs_mom's configuration file, mom_priv/config.
package mom

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
)

// MaxLineLength is the number of bytes that pbs_mom 4.2.10 reads of a line. It parses the rest as
// another line.
const MaxLineLength = 118

// Line is a directive, whose name begins with "$", or a static resource that the node reports.
type Line struct {
	Range, Name, Value diag.Range
	IsTruncated        bool // the value extends past MaxLineLength
}

// Parse returns the lines of the file, except blank lines, comments, code fences and shell prompts. It removes mail quoting,
// and a comment at the end of a line.
func Parse(file *diag.File) []Line {
	var lines []Line
	for text := range file.Lines() {
		text = paste.TrimReplyPrefix(text)
		statement, _, _ := text.Cut("#")
		statement = statement.Trim()
		if statement.Len() == 0 || paste.IsFenceOrPrompt(text) {
			continue
		}
		nameLength := strings.IndexAny(statement.Text()+" ", diag.Whitespace+"=[")
		lines = append(lines, Line{
			Range:       statement,
			Name:        statement.Slice(0, nameLength),
			Value:       statement.From(nameLength).Trim(),
			IsTruncated: statement.End-text.Start > MaxLineLength,
		})
	}
	return lines
}

// The names of the files that build writes. Each other configuration is in mom.NAME.config.
const (
	DefaultFileName = "mom.config"
	HostMapFileName = "mom.hosts" // one line for each host: its name, and that of its configuration file
)

// FormatLine returns the line of pbs_mom's config for a directive or a static resource. A value that starts with "[", as in
// size[fs=/tmp], follows the name without a space.
func FormatLine(name, value string) string {
	if strings.HasPrefix(value, "[") {
		return name + value
	}
	return name + " " + value
}
