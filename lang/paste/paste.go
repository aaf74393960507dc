// Package paste recognises what surrounds a file or a command's output once it has been pasted into
// a mail or a page: quote marks, shell prompts and Markdown fences.
package paste

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// TrimReplyPrefix returns line without the ">" marks with which a mail reply begins it, and without at most one space after
// each.
func TrimReplyPrefix(line diag.Range) diag.Range {
	for strings.HasPrefix(line.Text(), ">") {
		line = line.From(line.Len() - len(strings.TrimPrefix(line.Text()[1:], " ")))
	}
	return line
}

// IsFence reports whether the line opens or closes a Markdown code block.
func IsFence(line diag.Range) bool {
	text := line.Trim().Text()
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

// CutPrompt returns the text after a shell prompt such as "$", "[root@head ~]#" or "head:~ #". If there is none, it returns
// the trimmed line and false. A bare "#" starts a comment, and is not a prompt.
func CutPrompt(line diag.Range) (command diag.Range, hasPrompt bool) {
	line = line.Trim()
	text := line.Text()
	end := strings.IndexAny(text, "$#%>")
	if end < 0 {
		return line, false
	}
	prompt := strings.TrimSuffix(text[:end], " ")
	isFollowedBySpace := end+1 == len(text) || text[end+1] == ' '
	switch {
	case strings.HasPrefix(prompt, "[") && strings.HasSuffix(prompt, "]"):
	case !isFollowedBySpace || strings.ContainsAny(prompt, " \t=<"):
		return line, false
	case prompt == "" && text[end] != '#', strings.ContainsAny(prompt, "@~/"), strings.Contains(prompt, "sh-"):
	default:
		return line, false
	}
	return line.From(end + 1).Trim(), true
}

// IsFenceOrPrompt reports whether the line is a Markdown fence or starts with a shell prompt, and so is not part of the
// pasted file or output.
func IsFenceOrPrompt(line diag.Range) bool {
	_, hasPrompt := CutPrompt(line)
	return hasPrompt || IsFence(line)
}
