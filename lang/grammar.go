package lang

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// itemHeader is the grammar of an assignment, or of a block up to its opening brace. participle stops at its first
// error, so it parses one header at a time, and one syntax error does not hide the next.
type itemHeader struct {
	Key        lexer.Token  `parser:"@(Word | String)"`
	Single     *termSyntax  `parser:"( '=' ( @@"`
	List       []termSyntax `parser:"      | '[' Newline* ( @@ ( ( ',' | Newline )+ @@? )* )? ']' )"`
	Names      []termSyntax `parser:"| ( '[' Newline* @@ ( ( ',' | Newline )+ @@? )* ']'"`
	Name       lexer.Token  `parser:"  | (?! 'extends' ( Word | String ) '{' ) @(Word | String) )?"`
	Parent     lexer.Token  `parser:"  ( 'extends' @(Word | String) )?"`
	OpensBlock bool         `parser:"  @'{' )"`
}

type termSyntax struct {
	From lexer.Token `parser:"@(Word | String)"`
	To   lexer.Token `parser:"( '..' @(Word | String) )?"`
}

var getGrammar = sync.OnceValue(func() *participle.Parser[itemHeader] {
	return participle.MustBuild[itemHeader](participle.Lexer(&tokenStream{}), participle.UseLookahead(0))
})

// tokenStream adapts a slice of tokens to participle's lexer. The Offset of each token is its index.
type tokenStream struct {
	tokens []token
	next   int
}

// Symbols implements lexer.Definition. It returns the token types that the grammar names.
func (*tokenStream) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{"EOF": lexer.EOF, "Word": word, "String": stringLiteral, "Newline": newline}
}

// Lex implements lexer.Definition. It ignores its input and returns s, which already holds the tokens.
func (s *tokenStream) Lex(string, io.Reader) (lexer.Lexer, error) { return s, nil }

// Next consumes and returns the next token, or EOF. The token's Offset is its index.
func (s *tokenStream) Next() (lexer.Token, error) {
	position := lexer.Position{Offset: s.next}
	if s.next == len(s.tokens) {
		return lexer.EOFToken(position), nil
	}
	t := s.tokens[s.next]
	s.next++
	return lexer.Token{Type: t.kind, Value: t.location.Text(), Pos: position}, nil
}

// parseCache holds participle's result for each sequence of token types. A policy has few distinct sequences, and
// participle costs more than the rest of parsing.
type parseCache map[string]*itemHeader

// parse returns the item header that tokens form, and caches it. The result may come from other tokens of the same types, so
// only the type and the index of its tokens are meaningful.
func (c parseCache) parse(tokens []token) (*itemHeader, error) {
	cacheKey := make([]byte, 0, 32)
	for _, t := range tokens {
		symbol := byte(t.kind)
		if text := t.location.Text(); t.kind == punctuation || text == "extends" { // the grammar's literals
			symbol = text[0]
		}
		cacheKey = append(cacheKey, symbol)
	}
	if p := c[string(cacheKey)]; p != nil {
		return p, nil
	}
	peeker, _ := lexer.Upgrade(&tokenStream{tokens: tokens}) // a tokenStream never fails
	p, err := getGrammar().ParseFromLexer(peeker)
	if err == nil {
		c[string(cacheKey)] = p
	}
	return p, err
}

// parseHeader returns the assignment, or the block without its contents, that tokens form. After a syntax error it returns
// nil and the index of the first unexpected token.
func parseHeader(tokens []token, cache parseCache) (*Item, int) {
	p, err := cache.parse(tokens)
	if err != nil {
		if parseError, ok := errors.AsType[participle.Error](err); ok {
			return nil, parseError.Position().Offset
		}
		return nil, 0
	}
	toAtom := func(t lexer.Token) *Atom {
		if t.Type != word && t.Type != stringLiteral {
			return nil
		}
		location := tokens[t.Pos.Offset].location
		a := &Atom{Text: location.Text(), Quoted: t.Type == stringLiteral, Range: location}
		if a.Quoted {
			a.Text, _ = unquote(a.Text)
		}
		return a
	}
	item := &Item{Key: *toAtom(p.Key), Name: toAtom(p.Name), Parent: toAtom(p.Parent)}
	toTerms := func(syntax []termSyntax) []Term {
		var terms []Term
		for _, t := range syntax {
			terms = append(terms, Term{Atom: *toAtom(t.From), To: toAtom(t.To)})
		}
		return terms
	}
	last := len(tokens) - 1
	if p.OpensBlock {
		if p.Names != nil {
			end := slices.IndexFunc(tokens, func(t token) bool { return t.is("]") })
			item.Names = &Value{IsList: true, Terms: toTerms(p.Names), Range: tokens[1].location.Through(tokens[end].location)}
		}
		item.Range = tokens[0].location.Through(tokens[last-1].location)
		return item, 0
	}
	item.Range = tokens[0].location.Through(tokens[last].location)
	item.Value = &Value{IsList: p.Single == nil, Range: tokens[2].location.Through(tokens[last].location)}
	terms := p.List
	if p.Single != nil {
		terms = []termSyntax{*p.Single}
	}
	item.Value.Terms = toTerms(terms)
	return item, 0
}
