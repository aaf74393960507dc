package lang

import (
	"iter"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Role is the function of an atom in its item.
type Role int

// The roles.
const (
	KeyRole Role = iota
	NameRole
	ExtendsRole
	ParentRole
	ValueRole
)

// TokenContext is an atom with its role and enclosing block. Unlike Parse, it covers malformed items too, because
// an editor queries incomplete text.
type TokenContext struct {
	Atom
	Role  Role
	Key   string // of its item
	Block *Block // nil at the top of a file
}

// Block is a pair of braces.
type Block struct {
	Key    string
	Parent *Block
}

// InnerRange returns the atom's source range without its quotes.
func (a Atom) InnerRange() diag.Range {
	if !a.Quoted {
		return a.Range
	}
	inner := a.Range.From(1)
	return inner.Slice(0, len(strings.TrimSuffix(inner.Text(), `"`)))
}

// IterateTokens yields every word and string of a policy file, with its role and enclosing block, even in malformed items.
func IterateTokens(file *diag.File) iter.Seq[TokenContext] { return iterateContexts(tokenize(file)) }

// FindTokenAt returns the word or string that contains offset or ends there. If there is none, it returns an empty one with
// the role that text typed at offset would have. It returns false inside a comment.
func FindTokenAt(file *diag.File, offset int) (TokenContext, bool) {
	tokens := tokenize(file)
	touches := func(location diag.Range) bool { return location.Start <= offset && offset <= location.End }
	cursor := diag.Range{File: file, Start: offset, End: offset}
	if !slices.ContainsFunc(tokens, func(t token) bool { return t.isAtom() && touches(t.location) }) {
		next := slices.IndexFunc(tokens, func(t token) bool { return t.location.Start >= offset })
		if next > 0 && tokens[next-1].kind == comment {
			return TokenContext{}, false
		}
		tokens = slices.Insert(tokens, next, token{kind: word, location: cursor})
	}
	for context := range iterateContexts(tokens) {
		if touches(context.Range) {
			return context, true
		}
	}
	return TokenContext{}, false
}

// isAtom reports whether the token is a word or a string, closed or not.
func (t token) isAtom() bool {
	return t.kind == word || t.kind == stringLiteral || t.kind == unclosedString
}

// iterateContexts yields each word and string of tokens, with its role and enclosing block. It modifies tokens.
func iterateContexts(tokens []token) iter.Seq[TokenContext] {
	return func(yield func(TokenContext) bool) {
		p := newParser(tokens)
		var block *Block
		for len(p.rest) > 0 {
			switch t := p.rest[0]; {
			case t.kind == newline || t.is(","):
				p.consume(1)
			case block != nil && p.unclosedBraceCount > 0 && !t.is("}") && p.isAtTopLevelBlock():
				block = block.Parent
				p.unclosedBraceCount--
			case t.is("}"):
				p.consume(1)
				if block != nil {
					block = block.Parent
				}
			default:
				header := p.consume(p.measureHeader())
				if !yieldHeaderContexts(header, block, yield) {
					return
				}
				if p.last.is("{") {
					block = &Block{Key: header[0].toAtom().Text, Parent: block}
				}
			}
		}
	}
}

// yieldHeaderContexts yields each word and string of header, an assignment or a block's heading inside block, with its role.
// It returns false if yield does.
func yieldHeaderContexts(header []token, block *Block, yield func(TokenContext) bool) bool {
	context := TokenContext{Key: header[0].toAtom().Text, Block: block}
	isInList := false
	for i, t := range header {
		if t.is("[") || t.is("]") {
			isInList = t.is("[")
		}
		if t.is("]") && context.Role == NameRole {
			context.Role = ExtendsRole
		}
		if t.is("=") {
			context.Role = ValueRole
		}
		if !t.isAtom() {
			continue
		}
		context.Atom = t.toAtom()
		if context.Role == NameRole && context.Is("extends") && len(header) == i+3 {
			context.Role = ExtendsRole // the block has no name
		}
		if !yield(context) {
			return false
		}
		if context.Role < ParentRole && !isInList {
			context.Role++
		}
	}
	return true
}

// toAtom converts a word or a string token to an Atom, whose text has no quotes or escapes. The text of a string with an
// invalid escape is "", and that of an unclosed string keeps its escapes.
func (t token) toAtom() Atom {
	a := Atom{Quoted: t.kind == stringLiteral || t.kind == unclosedString, Range: t.location}
	a.Text = a.InnerRange().Text()
	if t.kind == stringLiteral {
		a.Text, _ = unquote(t.location.Text())
	}
	return a
}
