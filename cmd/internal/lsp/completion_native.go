package lsp

import (
	"cmp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// An incomplete statement does not parse, so these functions work from the words before the cursor.

// findWordAt returns the word at offset and the preceding text of its statement, across continuation lines.
// ok is false inside a comment.
func findWordAt(file *diag.File, offset int) (word diag.Range, before string, ok bool) {
	const wordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
	start := len(strings.TrimRight(file.Text[:offset], wordCharacters))
	rest := strings.TrimLeft(file.Text[offset:], wordCharacters)
	word = file.FullRange().Slice(start, len(file.Text)-len(rest))
	first := word.Line()
	for first.Start > 0 {
		previous := file.FullRange().From(first.Start - 1).Line()
		if text := previous.Trim().Text(); !strings.HasSuffix(text, `\`) || strings.Contains(text, "#") {
			break
		}
		first = previous
	}
	before = strings.ReplaceAll(file.Text[first.Start:start], `\`, " ")
	return word, strings.TrimLeft(before, diag.Whitespace), !strings.Contains(before, "#")
}

// findAssignedName returns NAME if the last word of before starts with NAME=, NAME+= or NAME-=.
func findAssignedName(before string) (name string, ok bool) {
	name, _, ok = strings.Cut(before[strings.LastIndexAny(before, diag.Whitespace)+1:], "=")
	return strings.TrimRight(name, "+-"), ok
}

// completeMaui returns the word at offset in a maui.cfg, and the parameters, attributes or values that are valid there.
func completeMaui(file *diag.File, offset int) completionContext {
	word, before, ok := findWordAt(file, offset)
	end := strings.IndexAny(before, diag.Whitespace+"[=")
	switch {
	case !ok:
		return completionContext{}
	case end < 0:
		return completeSettingName(schema.Parameter, word, offset)
	case before[end] == '[' && !strings.Contains(before, "]"):
		return completionContext{wordRange: word, symbolKind: getIndexSymbolKind(before[:end])}
	case !isXCFGStatement(before[:end]):
		return completeSettingValue(schema.Parameter, before[:end], word, "TRUE", "FALSE")
	}
	if name, ok := findAssignedName(before); ok {
		return completeSettingValue(schema.Scope(before[:end]), name, word, "TRUE", "FALSE")
	}
	return completeSettingName(schema.Scope(before[:end]), word, offset)
}

// completeNodes returns the word at offset in a nodes file, and the attributes, features or values that are valid
// there.
func completeNodes(file *diag.File, offset int) completionContext {
	word, before, ok := findWordAt(file, offset)
	if !ok || before == "" {
		return completionContext{}
	}
	if name, ok := findAssignedName(before); ok {
		return completeSettingValue(schema.Node, name, word)
	}
	current := completeSettingName(schema.Node, word, offset)
	current.symbolKind = featureSymbol
	return current
}

// completeQmgr returns the word at offset in a qmgr script, and the verbs, objects, attributes or values that are valid
// there.
func completeQmgr(file *diag.File, offset int) completionContext {
	word, before, ok := findWordAt(file, offset)
	before = before[strings.LastIndex(before, ";")+1:]
	for _, prefix := range []string{"Qmgr:", `-c "`, "-c '"} {
		if _, command, found := strings.Cut(before, prefix); found {
			before = command
		}
	}
	objects := []string{"server", "queue", "node"}
	words := strings.Fields(before)
	switch {
	case !ok:
		return completionContext{}
	case len(words) == 0:
		return completionContext{wordRange: word, items: newCompletionItems(protocol.CompletionItemKindKeyword, "create", "set", "unset", "delete")}
	case len(words) == 1:
		return completionContext{wordRange: word, items: newCompletionItems(protocol.CompletionItemKindKeyword, objects...)}
	}
	i := slices.IndexFunc(objects, func(object string) bool { return strings.HasPrefix(object, words[1]) })
	if i < 0 {
		return completionContext{}
	}
	scope := schema.Scope(objects[i])
	words = words[2:]
	if scope != schema.Server && len(words) == 0 {
		return completionContext{wordRange: word, symbolKind: getSymbolKind(objects[i])}
	}
	rest := strings.Join(words, " ")
	assigned, _, ok := strings.CutLast(rest, "=")
	if !ok {
		return completeSettingName(scope, word, offset)
	}
	name := strings.TrimRight(assigned, " +-")
	name = name[strings.LastIndexAny(name, " ,")+1:]
	if strings.HasSuffix(rest, ",") && strings.Count(rest, `"`)%2 == 0 && getValueSymbolKind(name) == "" {
		return completeSettingName(scope, word, offset)
	}
	return completeSettingValue(scope, name, word, "True", "False")
}

// completeSlurm returns the word at offset in a Slurm file, and the keys or values that are valid there. fileScope is
// the catalogue's scope for that file.
func completeSlurm(fileScope schema.Scope, file *diag.File, offset int) completionContext {
	word, before, ok := findWordAt(file, offset)
	if !ok {
		return completionContext{}
	}
	scope := fileScope
	if firstKey, _, isStarted := strings.Cut(before, "="); isStarted && fileScope == schema.SlurmConf {
		scope = cmp.Or(schema.FindSlurmRecord(strings.TrimSpace(firstKey)), scope)
	}
	name, isValue := findAssignedName(before)
	if !isValue {
		current := completeSettingName(scope, word, offset)
		if scope == schema.SlurmConf {
			for _, record := range []schema.Scope{schema.SlurmNode, schema.SlurmPartition, schema.SlurmNodeSet, schema.SlurmDownNodes} {
				current.items = append(current.items, newCompletionItems(protocol.CompletionItemKindKeyword, string(record))...)
			}
		}
		return current
	}
	// A plugin's name has a slash, and an option's name ends in "=".
	word.Start -= len(before) - 1 - strings.LastIndexAny(before, "=,")
	if slash := file.Text[word.End:]; strings.HasPrefix(slash, "/") {
		rest, _, _ := findWordAt(file, word.End+1)
		word.End = rest.End
	}
	current := completeSettingValue(scope, name, word, "YES", "NO")
	current.symbolKind = ""
	entry := schema.Lookup(scope, name)
	for i := range current.items {
		item := &current.items[i]
		since, until := entry.GetValueReleases(item.word)
		item.word = strings.TrimSuffix(item.word, "=")
		item.documentation = strings.Join(describeReleases("Slurm", since, until), "\n")
		item.isHidden = until != ""
	}
	return current
}
