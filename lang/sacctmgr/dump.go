// Package sacctmgr parses the lines of the file that sacctmgr dump writes and sacctmgr load reads:
//
//	User - 'alice':DefaultAccount='physics':MaxTRESPerJob=cpu=8,gres/gpu:a100=2
package sacctmgr

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/slurmconf"
)

// Record is one line of a dump.
type Record struct {
	Entity  slurmconf.Span // QOS, Cluster, Parent, Account or User
	Name    slurmconf.Span // without quotes
	Options []Option
}

// Option is one Key=Value of a record. Text without "=" is an option whose Operator is empty.
type Option struct {
	Key, Value slurmconf.Span // Value has no quotes
	Operator   string         // "=", "+=" or "-="
}

// RestoreQuotedText returns the whole physical line if a "#" between quotes has cut line short. sacctmgr dump
// writes such a description unescaped, although sacctmgr load reads it as a comment.
func RestoreQuotedText(line slurmconf.Span) (whole slurmconf.Span, isRestored bool) {
	if !line.IsVerbatim() || !strings.HasPrefix(line.Range.File.Text[line.Range.End:], "#") || !HasUnclosedQuote(line) {
		return line, false
	}
	physical := line.Range.Line()
	return slurmconf.Span{Text: physical.Text(), Range: physical}, true
}

// HasUnclosedQuote reports whether line has an odd number of single quotes. It is false for a line with a value in
// double quotes, which may contain one.
func HasUnclosedQuote(line slurmconf.Span) bool {
	return strings.Count(line.Text, "'")%2 == 1 && !strings.Contains(line.Text, `="`)
}

// ParseRecord parses a logical line of slurmconf.Lines. It appends to options, which the result then
// shares. It returns false for a line that is not of the form "Entity - name".
func ParseRecord(line slurmconf.Span, options []Option) (record Record, ok bool) {
	dash := strings.Index(line.Text, "- ")
	if dash <= 0 {
		return Record{}, false
	}
	record.Entity = line.Slice(0, dash).Trim()
	name, rest := cutField(line.From(dash + len("- ")).Trim())
	record.Name = unquote(name)
	for rest.Text != "" {
		var field slurmconf.Span
		field, rest = cutField(rest)
		if field.Text != "" {
			options = append(options, parseOption(field))
		}
	}
	record.Options = options
	return record, record.Name.Text != ""
}

// cutField splits text at the first colon that is neither between quotes nor within a typed TRES such as gres/gpu:a100.
func cutField(text slurmconf.Span) (field, rest slurmconf.Span) {
	var quote byte
	isInTRESName := false
	for i := range len(text.Text) {
		switch c := text.Text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '\'', c == '"':
			quote = c
			isInTRESName = false
		case c == ':' && !isInTRESName:
			return text.Slice(0, i), text.From(i + 1)
		case c == '/', c == ':', c == '=', c == ',':
			isInTRESName = c == '/'
		}
	}
	return text, text.From(len(text.Text))
}

// parseOption splits a field at its first =, += or -=. A field without one is only a Key.
func parseOption(field slurmconf.Span) Option {
	end := strings.IndexByte(field.Text, '=')
	if end < 0 {
		return Option{Key: field}
	}
	start := end
	if start > 0 && (field.Text[start-1] == '+' || field.Text[start-1] == '-') {
		start--
	}
	return Option{Key: field.Slice(0, start), Operator: field.Text[start : end+1], Value: unquote(field.From(end + 1))}
}

// unquote returns the text between a leading quote and the next of its kind, and drops what follows. Text without a
// leading quote is unchanged.
func unquote(text slurmconf.Span) slurmconf.Span {
	if text.Text == "" || text.Text[0] != '\'' && text.Text[0] != '"' {
		return text
	}
	quoted, _, _ := strings.Cut(text.Text[1:], text.Text[:1])
	return text.Slice(1, 1+len(quoted))
}
