package qmgr

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
)

// MaxValueLength is the length in bytes of the longest value that can be formatted. It leaves space
// for the rest of the command in qmgr's line buffer of 32,768 bytes.
const MaxValueLength = 32_000

const nameCharacters = scan.Alphanumerics + "._-"

// IsName reports whether name is valid as an object or attribute name. qmgr cannot quote names.
func IsName(name string) bool {
	return scan.ConsistsOf(name, nameCharacters) && scan.IsLetter(name[0])
}

// Quote formats value so that qmgr reads it unchanged from a script. qmgr has no escapes, so this fails if value has a line
// break, a NUL byte or both kinds of quote. It also fails beyond MaxValueLength.
func Quote(value string) (quoted string, ok bool) {
	if strings.ContainsAny(value, "\r\n") || hasBothQuotes(value) {
		return "", false
	}
	return quoteArgument(value)
}

func hasBothQuotes(value string) bool {
	return strings.Contains(value, `"`) && strings.Contains(value, `'`)
}

// quoteArgument quotes value, if necessary, for a command in "qmgr -c". Unlike a script, that accepts line breaks inside
// quotes, and both kinds of quote inside an unquoted word. ok is false if qmgr cannot read the value unchanged.
func quoteArgument(value string) (quoted string, ok bool) {
	switch {
	case len(value) > MaxValueLength || strings.Contains(value, "\x00"):
		return "", false
	case scan.ConsistsOf(value, nameCharacters+":@*/+="):
		return value, true
	case !strings.Contains(value, `"`):
		return `"` + value + `"`, true
	case !strings.Contains(value, `'`):
		return `'` + value + `'`, true
	case strings.IndexAny(value, `"'`) > 0 && !strings.ContainsAny(value, diag.Whitespace+"\n\v\f,"):
		return value, true
	}
	return "", false
}

// Request is a command to format, with one object and at most one attribute.
type Request struct {
	Verb      Verb
	Object    string // "server", "queue" or "node"
	Name      string // "" for the server
	Attribute string // for set and unset
	Operator  Operator
	Value     string
}

// FormatArgument formats the request as the argument of "qmgr -c". It fails if qmgr would misparse
// a name or the value.
func (r Request) FormatArgument() (string, error) { return r.formatCommand(quoteArgument) }

// FormatLine formats the request as a line of a script, without the newline. It also fails for the
// values that only "qmgr -c" accepts.
func (r Request) FormatLine() (string, error) { return r.formatCommand(Quote) }

// formatCommand returns the request as a qmgr command, with its value quoted by quote. It fails if a name is missing or invalid, or
// quote fails.
func (r Request) formatCommand(quote func(string) (string, bool)) (string, error) {
	if r.Name == "" && r.Object != "server" {
		return "", fmt.Errorf("a %s has no name", r.Object)
	}
	words := []string{string(r.Verb), r.Object}
	for _, name := range []string{r.Name, r.Attribute} {
		if name == "" {
			continue
		}
		if !IsName(name) {
			return "", fmt.Errorf("%.40q is not a valid qmgr name", name)
		}
		words = append(words, name)
	}
	if r.Verb == Set {
		value, ok := quote(r.Value)
		if !ok {
			return "", fmt.Errorf("qmgr has no quoting for the value %.40q of %s", r.Value, r.Attribute)
		}
		words = append(words, string(cmp.Or(r.Operator, Assign)), value)
	}
	return strings.Join(words, " "), nil
}
