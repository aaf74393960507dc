package lang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// maxErrors is the number of syntax errors at which parsing stops.
const maxErrors = 100

// maxOpenBraces is a brace depth that the parser never reaches, because MaxNesting or maxErrors stops it first.
const maxOpenBraces = MaxNesting + maxErrors

// Parse parses a policy file. It reports up to maxErrors syntax errors, and returns all that it could parse. An assignment
// with a syntax error is kept, with a Value for which IsInvalid is true.
func Parse(file *diag.File) ([]*Item, diag.Findings) {
	p := newParser(tokenizeWithoutComments(file))
	return p.parseItems(0), p.findings
}

// newParser returns a parser of tokens, from which it removes the comments in place. It also counts the unclosed braces.
func newParser(tokens []token) *parser {
	p := &parser{cache: parseCache{}, rest: slices.DeleteFunc(tokens, func(t token) bool { return t.kind == comment })}
	for _, t := range p.rest {
		if t.is("{") {
			p.unclosedBraceCount++
		} else if t.is("}") {
			p.unclosedBraceCount--
		}
	}
	if p.unclosedBraceCount > maxOpenBraces { // the scan ended early, so the rest of the file may close them
		p.unclosedBraceCount = 0
	}
	return p
}

// IsInvalid reports whether the value could not be read.
func (v *Value) IsInvalid() bool { return !v.IsList && len(v.Terms) == 0 }

type parser struct {
	rest               []token
	last               token // the one before rest
	unclosedBraceCount int   // opening braces minus closing braces
	isAborted          bool
	cache              parseCache
	findings           diag.Findings
}

// consume removes the next n tokens from the input and returns them. n must be positive.
func (p *parser) consume(n int) []token {
	taken := p.rest[:n]
	p.last = taken[n-1]
	p.rest = p.rest[n:]
	return taken
}

// reportError adds a syntax error. After maxErrors, it adds a final one and aborts parsing.
func (p *parser) reportError(location diag.Range, message, help string) {
	if p.isAborted {
		return
	}
	if len(p.findings) == maxErrors {
		message = "too many syntax errors: the rest of the file was not read"
		help = ""
		p.isAborted = true
	}
	p.findings = append(p.findings, diag.Finding{Rule: "syntax", Severity: diag.Error, Range: location, Message: message, Help: help})
}

// parseItems consumes and returns the items of a block, up to its closing brace, which it does not consume. depth is the
// number of enclosing blocks. If the file lacks a closing brace, it also stops at a block that starts in column one.
func (p *parser) parseItems(depth int) []*Item {
	var items []*Item
	for len(p.rest) > 0 && !p.isAborted {
		switch t := p.rest[0]; {
		case t.kind == newline || t.is(","):
			p.consume(1)
		case t.is("}") && depth > 0:
			return items
		case t.is("}"):
			p.reportError(p.consume(1)[0].location, "this } has no matching {", "")
		case depth > 0 && p.unclosedBraceCount > 0 && p.isAtTopLevelBlock():
			return items
		default:
			if item := p.parseItem(depth); item != nil {
				items = append(items, item)
			}
		}
	}
	return items
}

// isAtTopLevelBlock reports whether the next token starts a block in column one. In a file that lacks a closing brace, the
// brace most likely belongs before that block.
func (p *parser) isAtTopLevelBlock() bool {
	return p.last.kind == newline && p.last.location.End == p.rest[0].location.Start && p.rest[p.measureHeader()-1].is("{")
}

// parseItem consumes an assignment, or a block with its contents; depth is the number of enclosing blocks. After a syntax error
// before the opening brace, it returns nil or an assignment with an invalid value. An unclosed block is reported and still
// returned, and nesting beyond MaxNesting aborts parsing.
func (p *parser) parseItem(depth int) *Item {
	tokens := p.consume(p.measureHeader())
	item := p.parseItemHeader(tokens)
	brace := p.last
	if !brace.is("{") {
		return item
	}
	if depth == MaxNesting {
		p.reportError(brace.location, fmt.Sprintf("blocks nest more than %d deep", MaxNesting), "")
		p.isAborted = true
	}
	children := p.parseItems(depth + 1)
	if len(p.rest) > 0 && p.rest[0].is("}") {
		p.consume(1)
		if p.rest[0].kind != newline && !p.rest[0].is(",") && !p.rest[0].is("}") {
			p.reportError(p.rest[0].location, "unexpected "+describeToken(p.rest[0])+" after a block", "an item ends with a new line or a comma")
		}
	} else {
		p.unclosedBraceCount--
		p.reportError(brace.location, "this { is never closed", "add a } where the block ends")
	}
	if item != nil && item.Value == nil {
		item.Items = children
		item.Body = brace.location.Through(p.last.location)
	}
	return item
}

// measureHeader returns the number of tokens in the next item header, even if it is malformed. A header is a whole
// assignment, or a block through its opening brace.
func (p *parser) measureHeader() int {
	inList := false
	lineEnd := 0
	for i, t := range p.rest {
		switch {
		case inList && lineEnd > 0 && (t.is("=") || t.is("{")):
			return lineEnd // the list was never closed, and this line is the next item
		case t.is("{"):
			return i + 1
		case t.is("}"), !inList && (t.kind == newline || t.is(",")):
			return i
		case t.kind == newline:
			lineEnd = i
		case t.is("["), t.is("]"):
			inList = t.is("[")
		}
	}
	return len(p.rest) - 1
}

// parseItemHeader returns the assignment, or the block without its contents, that tokens form. After a syntax error, which it
// reports, it returns an assignment with an invalid value, or nil if tokens do not start with an unquoted word.
func (p *parser) parseItemHeader(tokens []token) *Item {
	for _, t := range tokens {
		if message, help := t.describeError(); message != "" {
			p.reportError(t.location, message, help)
			return recoverAssignment(tokens)
		}
	}
	item, errorIndex := parseHeader(truncateAtSecondList(tokens), p.cache)
	if item == nil {
		p.reportError(describeParseError(tokens, errorIndex))
		return recoverAssignment(tokens)
	}
	return item
}

// truncateAtSecondList returns tokens through their second "[", which is always a syntax error, or all of them if there is
// none.
func truncateAtSecondList(tokens []token) []token {
	isListOpen := false
	for i, t := range tokens {
		if t.is("[") && isListOpen {
			return tokens[:i+1]
		}
		isListOpen = isListOpen || t.is("[")
	}
	return tokens
}

// recoverAssignment returns an item with the key of a malformed assignment and an invalid value, so that the key is not also
// reported as missing. It returns nil if tokens do not start with a word.
func recoverAssignment(tokens []token) *Item {
	if tokens[0].kind != word {
		return nil
	}
	key := Atom{Text: tokens[0].location.Text(), Range: tokens[0].location}
	return &Item{Key: key, Range: key.Range, Value: &Value{Range: key.Range}}
}

// describeParseError returns the location, message and help of the syntax error in tokens, which are an assignment or a
// block's heading. errorIndex is the index of the first unexpected token.
func describeParseError(tokens []token, errorIndex int) (location diag.Range, message, help string) {
	findSymbol := func(symbol string) int { return slices.IndexFunc(tokens, func(t token) bool { return t.is(symbol) }) }
	key := tokens[0].location.Text()
	last := tokens[len(tokens)-1]
	isAssignment := findSymbol("=") == 1
	if findSymbol("[") == 1 && !last.is("{") { // NAME[index] = value, which the grammar began to read as a list of names
		errorIndex = 1
	}
	switch {
	case tokens[0].kind == punctuation:
		return tokens[0].location, "expected a key, found " + describeToken(tokens[0]), ""
	case strings.HasPrefix(key, "//") || strings.HasPrefix(key, "/*"):
		return tokens[0].location, "expected a key, found " + describeToken(tokens[0]), "a comment begins with #"
	case isAssignment && len(tokens) == 2:
		return last.location, key + " has no value", ""
	case isAssignment && tokens[2].is("{"):
		return tokens[1].location, "a block takes no =", "write " + key + " { ... }"
	case isAssignment && tokens[2].is("[") && findSymbol("]") < 0:
		return tokens[2].location, "this [ is never closed", "add a ] where the list ends"
	case findSymbol("=") < 0 && !last.is("{"):
		help = "write key = value, or open a block with { on the same line; a list goes in [brackets], and text with a comma in quotes"
		return tokens[0].location.Through(last.location), "expected = or { after " + describeToken(tokens[0]), help
	case errorIndex >= len(tokens):
		return last.location, "expected a value after " + describeToken(last), ""
	case tokens[errorIndex].is("["):
		help = `a host list or an indexed name goes in quotes: "node[01-16]"`
	case isAssignment && tokens[errorIndex].kind != punctuation:
		help = "separate items with commas, write a unit without a space (4h, 16GiB), and quote text that contains spaces"
	}
	return tokens[errorIndex].location, "unexpected " + describeToken(tokens[errorIndex]), help
}

// describeToken returns a token for an error message: quoted and cut to 40 characters, or "end of line".
func describeToken(t token) string {
	if t.kind == newline {
		return "end of line"
	}
	return fmt.Sprintf("%.40q", t.location.Text())
}
