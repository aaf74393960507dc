package qmgr

import (
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// splitShellWords splits a line into words as a shell does, up to a "#" comment, and omits empty words. Each of ; | & < > ( )
// is its own word.
func splitShellWords(line diag.Range) []source {
	const operators = ";|&<>()"
	var words []source
	for line = line.Trim(); line.Len() > 0 && line.Text()[0] != '#'; line = line.Trim() {
		word := newSource(line.Slice(0, 1))
		length := 1
		if !strings.Contains(operators, word.text) {
			word, length = readShellWord(line, diag.Whitespace+operators)
		}
		line = line.From(length)
		if word.text != "" {
			words = append(words, word)
		}
	}
	return words
}

// readShellWord returns the first word of line without its quotes and escapes, and the number of bytes that it takes in the
// line. An unquoted byte of delimiters ends the word.
func readShellWord(line diag.Range, delimiters string) (word source, length int) {
	var openQuote byte
	var hasVariable bool
	text := line.Text()
	pieces := []diag.Range{line.Slice(0, 0)}
	for ; length < len(text) && (openQuote != 0 || strings.IndexByte(delimiters, text[length]) < 0); length++ {
		rest := text[length+1:]
		switch character := text[length]; {
		case character == openQuote:
			openQuote = 0
			continue
		case openQuote == '\'':
		case openQuote == 0 && (character == '"' || character == '\''):
			openQuote = character
			continue
		case character == '\\' && strings.IndexAny(rest, "\r\n") == 0:
			length += strings.IndexByte(rest, '\n') + 1
			continue
		case character == '\\' && rest != "" && (openQuote == 0 || strings.IndexAny(rest, "\"\\$`") == 0):
			length++
		case character == '$' || character == '`':
			hasVariable = true
		}
		pieces = append(pieces, line.Slice(length, length+1))
	}
	word = concatenate(pieces)
	word.hasVariable = hasVariable
	return word, length
}

// invocation is one qmgr process that a shell line starts.
type invocation struct {
	argument         *source // the text after -c
	standardInput    *source // the text from "echo TEXT |" or "<<< TEXT"
	terminator       string  // the delimiter of its here-document
	expandsVariables bool    // the delimiter is unquoted, so the shell expands the here-document
}

// findInvocations returns the invocations of qmgr, or of $QMGR, in a shell line.
func findInvocations(line diag.Range) []invocation {
	if !strings.Contains(strings.ToLower(line.Text()), "qmgr") {
		return nil
	}
	var invocations []invocation
	words := splitShellWords(line)
	for i, word := range words {
		program := path.Base(word.text)
		isQmgr := program == "qmgr" || word.hasVariable && strings.EqualFold(strings.Trim(program, "${}"), "qmgr")
		if !isQmgr {
			continue
		}
		if call, ok := parseInvocation(words[:i], words[i+1:]); ok {
			invocations = append(invocations, call)
		}
	}
	return invocations
}

// commandPrefixes are the words after which a shell, a Dockerfile or a playbook expects a program name.
var commandPrefixes = []string{";", "&", "(", "sudo", "then", "do", "else", "time", "exec", "RUN", "command:", "shell:"}

// parseInvocation returns where a qmgr process gets its commands: from -c, a pipe from echo, a here-string or a
// here-document. before and after are the shell words around the program name. ok is false if that name is not in command
// position.
func parseInvocation(before, after []source) (call invocation, ok bool) {
	if n := len(before); n > 0 {
		switch previous := before[n-1].text; {
		case previous == "|" && n > 2 && before[n-3].text == "echo":
			call.standardInput = &before[n-2]
		case previous == "|": // cat <<EOF | qmgr
			after = slices.Concat(before[:n-1], after)
		case !slices.Contains(commandPrefixes, previous) && before[0].text != "sudo":
			return call, false
		}
	}
	for i := 0; i+1 < len(after) && !slices.Contains([]string{";", "|", "&"}, after[i].text); i++ {
		word := after[i].text
		isRedirection := word == "<" && after[i+1].text == "<"
		switch {
		case word[0] == '-' && strings.HasSuffix(word, "c"):
			call.argument = &after[i+1]
		case isRedirection && i+3 < len(after) && after[i+2].text == "<":
			call.standardInput = &after[i+3]
			return call, true
		case isRedirection && i+2 < len(after):
			delimiter := after[i+2]
			if delimiter.text == "-" && i+3 < len(after) {
				delimiter = after[i+3]
			}
			call.terminator = strings.TrimPrefix(delimiter.text, "-")
			call.expandsVariables = delimiter.text == delimiter.fileRange.Text()
		}
	}
	return call, true
}
