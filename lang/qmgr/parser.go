package qmgr

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// parser parses the text of one command.
type parser struct {
	source
	offset  int
	command Command
	// unquotedRest runs from the start of the last unquoted value to the end of the command. It is
	// the probable value if the text after a space or comma is not another attribute.
	unquotedRest Word
}

// parseCommand parses the text of one qmgr command. A syntax error is returned in Command.Error.
func parseCommand(input source) Command {
	p := parser{source: input}
	p.command.Range = input.getWord(0, len(input.text)).Range.Trim()
	p.command.HasVariable = input.hasVariable || input.hasTemplatePlaceholder()
	p.command.Error = p.parseRequest()
	return p.command
}

// expandAbbreviation returns the first keyword that starts with abbreviation, or "".
func expandAbbreviation(abbreviation string, keywords []string) string {
	for _, keyword := range keywords {
		if abbreviation != "" && strings.HasPrefix(keyword, abbreviation) {
			return keyword
		}
	}
	return ""
}

// parseRequest parses "VERB OBJECT [NAME,...] [ATTRIBUTE,...]" into p.command, and returns the first syntax error, or nil. It
// reads nothing after help, quit or exit. An object type of PBS Pro is stored, but is an error.
func (p *parser) parseRequest() *SyntaxError {
	verb := p.readWord("")
	p.command.Verb = Verb(expandAbbreviation(verb.Text, verbs))
	switch p.command.Verb {
	case "":
		return newKeywordError(verb, "a qmgr command", verbs)
	case Help, Quit, Exit:
		return nil
	}
	object := p.readWord("")
	p.command.Object = expandAbbreviation(object.Text, objectTypes)
	if p.command.Object == "" {
		p.command.Object = expandAbbreviation(object.Text, pbsProObjects)
		return newKeywordError(object, "server, queue or node", objectTypes)
	}
	if err := p.parseNames(); err != nil {
		return err
	}
	if p.isAtEnd() && p.command.Verb != Set && p.command.Verb != Unset {
		return nil
	}
	for {
		if err := p.parseAttribute(); err != nil {
			return err
		}
		if !strings.HasPrefix(p.peek(), ",") {
			return nil
		}
		p.skipWhitespace()
		p.offset++
	}
}

// newKeywordError returns the error for a word that is none of keywords. expected describes those for the message. It
// suggests the closest keyword, and has a fix if only the letter case is wrong.
func newKeywordError(word Word, expected string, keywords []string) *SyntaxError {
	err := &SyntaxError{
		Range:   word.Range,
		Message: fmt.Sprintf("%.40q is not %s", word.Text, expected),
		Help:    diag.FormatSuggestion(word.Text, keywords),
	}
	if lower := strings.ToLower(word.Text); expandAbbreviation(lower, keywords) != "" {
		err.Help = "qmgr keywords are lower case"
		err.Fix = []diag.Edit{{Range: word.Range, Text: lower}}
	}
	return err
}

// newIncompleteError returns the error for a command that ends early, which the next line may complete. expected describes
// the missing part.
func (p *parser) newIncompleteError(expected string) *SyntaxError {
	return &SyntaxError{Range: p.command.Range, Message: "the command ends where " + expected + " should follow", isIncomplete: true}
}

// parseNames consumes the comma-separated object names, and adds them to p.command. It consumes nothing if the next word is an
// attribute. It removes any "@server", and returns an error for an empty name or one that does not start with a letter or ":".
func (p *parser) parseNames() *SyntaxError {
	p.skipWhitespace()
	start := p.offset
	list := p.readWord("")
	if list.Text == "" || findOperator(p.peek()) != "" || p.command.Verb == Unset && p.isAtEnd() {
		p.offset = start
		return nil
	}
	for name := range strings.SplitSeq(list.Text, ",") {
		localName, _, _ := strings.Cut(name, "@")
		p.command.Names = append(p.command.Names, p.getWord(start, start+len(localName)))
		if name == "" {
			return &SyntaxError{Range: list.Range, Message: "a name is missing from the list", Help: "remove the space after the comma"}
		}
		if localName != "" && localName[0] != ':' && !IsName(localName[:1]) {
			return &SyntaxError{Range: list.Range, Message: fmt.Sprintf("the name %.40q does not begin with a letter", name)}
		}
		start += len(name) + 1
	}
	return nil
}

// parseAttribute parses "NAME[.RESOURCE] [OPERATOR VALUE]". It adds the attribute to the command.
func (p *parser) parseAttribute() *SyntaxError {
	if p.isAtEnd() {
		return p.newIncompleteError("an attribute")
	}
	attribute := Attribute{Name: p.readWord(".,")}
	if attribute.Name.Text == "" {
		return &SyntaxError{Range: p.getWord(p.offset, p.offset+1).Range, Message: "the attribute's name is missing"}
	}
	if strings.HasPrefix(p.text[p.offset:], ".") {
		p.offset++
		attribute.Resource = p.readWord("")
	}
	p.skipWhitespace()
	attribute.Operator = findOperator(p.peek())
	attribute.OperatorRange = p.getWord(p.offset, p.offset+len(attribute.Operator)).Range
	p.offset += len(attribute.Operator)
	needsValue := p.command.Verb == Create || p.command.Verb == Set
	switch {
	case attribute.Operator != "" && p.command.Verb == Unset:
		return &SyntaxError{Range: attribute.OperatorRange, Message: "unset takes no value", Help: "to remove one item from a list, use set with -="}
	case attribute.Operator != "":
		return p.parseValue(attribute)
	case needsValue && len(p.command.Attributes) > 0 && p.unquotedRest.Text != "":
		return p.newMissingQuotesError()
	case !p.isAtEnd() && (needsValue || p.peek()[0] != ','):
		return &SyntaxError{Range: attribute.Name.Range, Message: fmt.Sprintf("%.40q is not followed by =", attribute.Name.Text)}
	case needsValue:
		return p.newIncompleteError("= and a value")
	}
	p.command.Attributes = append(p.command.Attributes, attribute)
	return nil
}

// parseValue parses the value of attribute, and adds the attribute to the command. It sets p.unquotedRest, and returns an error
// unless a comma or the end of the command follows.
func (p *parser) parseValue(attribute Attribute) *SyntaxError {
	if p.isAtEnd() {
		return p.newIncompleteError("a value")
	}
	p.skipWhitespace()
	start := p.offset
	rest := p.peek()
	if quote := rest[:1]; quote == `"` || quote == `'` {
		value, _, isClosed := strings.Cut(rest[1:], quote)
		if !isClosed {
			return p.newIncompleteError("a closing quote")
		}
		attribute.Value = p.getWord(start+1, start+1+len(value))
		p.unquotedRest = Word{}
		p.offset += len(value) + 2
	} else {
		length := strings.IndexAny(rest+",", diag.Whitespace+",")
		attribute.Value = p.getWord(start, start+length)
		p.unquotedRest = p.getWord(start, start+len(strings.TrimRight(rest, diag.Whitespace)))
		p.offset += length
	}
	p.command.Attributes = append(p.command.Attributes, attribute)
	if p.isAtEnd() || p.peek()[0] == ',' {
		return nil
	}
	unexpected := p.readWord("")
	if findOperator(p.peek()) == "" && p.unquotedRest.Text != "" {
		return p.newMissingQuotesError()
	}
	return &SyntaxError{Range: unexpected.Range, Message: fmt.Sprintf("a comma is missing before %.40q", unexpected.Text)}
}

// newMissingQuotesError returns the error for an unquoted value that contains a space or a comma. The value is p.unquotedRest.
// The error has a fix only if quotes can simply be added in the file.
func (p *parser) newMissingQuotesError() *SyntaxError {
	value := p.unquotedRest
	err := &SyntaxError{Range: value.Range, Message: "a value with a space or a comma needs quotes"}
	quoted, ok := Quote(value.Text)
	if !ok {
		return err
	}
	err.Help = "write " + quoted
	if p.offsets == nil && !strings.Contains(value.Text, "=") { // inside a shell word the quotes would need escaping
		err.Fix = []diag.Edit{{Range: value.Range, Text: quoted}}
	}
	return err
}

// peek returns the unread text without its leading whitespace.
func (p *parser) peek() string { return strings.TrimLeft(p.text[p.offset:], diag.Whitespace) }

func (p *parser) isAtEnd() bool { return p.peek() == "" }

func (p *parser) skipWhitespace() { p.offset = len(p.text) - len(p.peek()) }

// findOperator returns the operator that text starts with, or "".
func findOperator(text string) Operator {
	for _, operator := range []Operator{Assign, Add, Remove} {
		if strings.HasPrefix(text, string(operator)) {
			return operator
		}
	}
	return ""
}

// readWord skips white space, then consumes and returns the text up to white space, an operator, or a byte in delimiters.
func (p *parser) readWord(delimiters string) Word {
	p.skipWhitespace()
	start := p.offset
	delimiters += diag.Whitespace
	for p.offset < len(p.text) && strings.IndexByte(delimiters, p.text[p.offset]) < 0 && findOperator(p.text[p.offset:]) == "" {
		p.offset++
	}
	return p.getWord(start, p.offset)
}
