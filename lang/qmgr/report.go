package qmgr

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// ParseReport parses the unedited output of "print server". That output is not qmgr input: values are
// not quoted or escaped, may span lines, and are split at each comma into one "+=" line per piece.
// ParseReport returns a create command for each queue, and a set command for each attribute whose
// value is the exact text that the server holds.
func ParseReport(file *diag.File) []Command {
	var commands []Command
	var value []byte // of the last command, if that is a set command
	for rest := file.FullRange(); rest.Len() > 0; {
		if length := measureSectionHeader(rest.Text()); length > 0 {
			rest = rest.From(length)
			continue
		}
		line, after, _ := rest.Cut("\n")
		rest = after
		command, isCommand := parseReportLine(line)
		var last *Command
		if n := len(commands); n > 0 && commands[n-1].Verb == Set {
			last = &commands[n-1]
		}
		switch {
		case last != nil && isCommand && isContinuation(*last, command):
			value = append(append(value, ','), command.Attributes[0].Value.Text...)
			extendRange(last, line)
		case last != nil && !isCommand:
			value = append(append(value, '\n'), line.Text()...)
			extendRange(last, line)
		case isCommand:
			setLastValue(commands, value)
			commands = append(commands, command)
			value = value[:0]
			if command.Verb == Set {
				value = append(value, command.Attributes[0].Value.Text...)
			}
		}
	}
	setLastValue(commands, value)
	return commands
}

// measureSectionHeader returns the length in bytes of the three-line comment of "print server" that text starts with, or 0
// if there is none.
func measureSectionHeader(text string) int {
	title, found := strings.CutPrefix(text, "#\n# ")
	if !found {
		return 0
	}
	title, rest, _ := strings.Cut(title, "\n")
	if !strings.HasPrefix(rest, "#\n") || !isSectionTitle("# "+title) && title != "Create queues and set their attributes." {
		return 0
	}
	return len(text) - len(rest) + len("#\n")
}

// isSectionTitle reports whether line is the comment that "print" writes above an object.
func isSectionTitle(line string) bool {
	return line == "# Set server attributes." || strings.HasPrefix(line, "# Create and define ")
}

// setLastValue sets the value of the last of commands, if that is a set command.
func setLastValue(commands []Command, value []byte) {
	if n := len(commands); n > 0 && commands[n-1].Verb == Set {
		commands[n-1].Attributes[0].Value.Text = string(value)
	}
}

// extendRange extends the ranges of a set command and of its value to the end of line.
func extendRange(command *Command, line diag.Range) {
	command.Range.End = line.End
	command.Attributes[0].Value.Range.End = line.End
}

// isContinuation reports whether next appends with "+=" to the attribute that previous sets.
func isContinuation(previous, next Command) bool {
	if next.Verb != Set || next.Attributes[0].Operator != Add || previous.Object != next.Object {
		return false
	}
	isSameObject := len(next.Names) == 0 || previous.Names[0].Text == next.Names[0].Text
	return isSameObject && previous.Attributes[0].FullName() == next.Attributes[0].FullName()
}

// parseReportLine parses a line of "print server" output: "create OBJECT NAME" or "set OBJECT [NAME] ATTRIBUTE = VALUE",
// with exactly that spacing and with "=" or "+=". The value is the rest of the line. ok is false for any other line.
func parseReportLine(line diag.Range) (command Command, ok bool) {
	verb, rest := cutWord(line)
	object, rest := cutWord(rest)
	command = Command{Range: line, Verb: Verb(verb.Text), Object: object.Text}
	if object.Text == "queue" || object.Text == "node" {
		var name Word
		name, rest = cutWord(rest)
		command.Names = []Word{name}
	} else if object.Text != "server" {
		return command, false
	}
	if command.Verb == Create {
		return command, len(command.Names) == 1 && command.Names[0].Text != "" && rest.Len() == 0
	}
	fullName, rest := cutWord(rest)
	operator, value := cutWord(rest)
	name, resource, _ := fullName.Range.Cut(".")
	command.Attributes = []Attribute{{
		Name:          newWord(name),
		Resource:      newWord(resource),
		Value:         newWord(value),
		Operator:      Operator(operator.Text),
		OperatorRange: operator.Range,
	}}
	isAssignment := operator.Text == string(Assign) || operator.Text == string(Add)
	return command, command.Verb == Set && isAssignment && IsName(fullName.Text)
}

func newWord(text diag.Range) Word { return Word{Text: text.Text(), Range: text} }

// cutWord splits text at its first space.
func cutWord(text diag.Range) (word Word, rest diag.Range) {
	first, rest, _ := text.Cut(" ")
	return newWord(first), rest
}

// isFreeText reports whether an attribute holds arbitrary text, in which spaces, "#" and ";" are data.
func isFreeText(attribute string) bool {
	return attribute == "comment" || attribute == "note" || attribute == "checkpoint_defaults" || attribute == "status" ||
		strings.HasSuffix(attribute, "_fmt") || strings.HasSuffix(attribute, "_status")
}

// isQuoted reports whether value is one quoted string, optionally followed by a comment or by more
// attributes or commands.
func isQuoted(value string) bool {
	if strings.IndexAny(value, `"'`) != 0 {
		return false
	}
	_, rest, isClosed := strings.Cut(value[1:], value[:1])
	rest = strings.TrimSpace(rest)
	return isClosed && (rest == "" || strings.IndexAny(rest, "#;,") == 0)
}
