package maui

import (
	"fmt"
	"strings"
	"unicode"

	readmaui "github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// sanitizeWord replaces with "_" each character that would end or alter a word in maui.cfg.
func sanitizeWord(text string) string {
	return strings.Map(func(c rune) rune {
		if c <= ' ' || c >= unicode.MaxASCII || strings.ContainsRune(`#\"'`, c) {
			return '_'
		}
		return c
	}, text)
}

// formatValue returns v in the syntax that Maui parses for the named setting. A size is in whole MB, and characters that would
// end or alter a word become "_".
func formatValue(scope schema.Scope, name string, v policy.Value) string {
	switch v := v.(type) {
	case policy.Bool:
		return strings.ToUpper(v.String())
	case policy.Duration:
		return formatTime(name, v)
	case policy.Size:
		return fmt.Sprintf("%dM", v.MB())
	case policy.Formula:
		return "'" + sanitizeWord(v.String()) + "'"
	case policy.List:
		return formatList(scope, name, v)
	case policy.ACL:
		var entries policy.List
		for _, access := range v {
			entries = append(entries, formatACLEntry(name, access))
		}
		return sanitizeWord(entries.String())
	}
	return sanitizeWord(v.String())
}

// formatTime returns a duration as HH:MM:SS or INFINITY, or as DD:HH:MM:SS if the setting name is WSTARTTIME or WENDTIME.
func formatTime(name string, d policy.Duration) string {
	switch {
	case d == policy.Forever:
		return "INFINITY"
	case name == "WSTARTTIME" || name == "WENDTIME":
		return fmt.Sprintf("%d:%s", d/policy.Day, d%policy.Day)
	}
	return d.String()
}

// formatList joins the sanitized items of list in the syntax that Maui parses for the named setting. An empty flag list is written as ",".
func formatList(scope schema.Scope, name string, list policy.List) string {
	name, _, _ = strings.Cut(name, "[")
	entry := schema.Lookup(scope, name)
	separator := ","
	switch {
	case len(list) == 0 && entry != nil && entry.Type == schema.FlagList: // an empty value would leave the setting unset
		return ","
	case name == "NODEFEATURES":
		return sanitizeWord("[" + strings.Join(list, "][") + "]")
	case name == "FEATURES": // only the first separator is a colon
		return sanitizeWord(strings.Replace(list.String(), ",", ":", 1))
	case entry == nil || scope == schema.SRCfg:
	case entry.Type == schema.WordList:
		separator = " "
	case entry.Type == schema.FlagList || name == "DEFAULT.FEATURES":
		separator = ":"
	}
	words := make([]string, len(list))
	for i, item := range list {
		words[i] = sanitizeWord(item)
	}
	return strings.Join(words, separator)
}

// formatACLEntry returns one entry of the SRCFG access list called name, with its denial, required and affinity marks.
func formatACLEntry(name string, a policy.ACLEntry) string {
	text := a.Name
	suffix := string(a.Affinity)
	switch {
	case name == "MAXTIME" || name == "TIMELIMIT":
		text = formatTime(name, policy.Duration(a.Bound))
	case text == "":
		text = policy.Int(a.Bound).String()
	case suffix == "" && strings.ContainsAny(text[len(text)-1:], "-+="): // or Maui would parse its last character as an affinity
		suffix = "+"
	}
	switch { // Maui takes only one suffix
	case a.Required && suffix == "":
		suffix = "*"
	case a.Required:
		text = "*" + text
	}
	if a.Deny {
		text = "!" + text
	}
	return text + suffix
}

// splitValue returns the value of s in chunks that each fit in one attribute, if Maui accumulates repeats of that attribute; an
// empty list then has no chunk. Otherwise it returns the whole value as the only element.
func splitValue(scope schema.Scope, s policy.Setting) []policy.Value {
	fits := func(v policy.Value) bool { return len(formatValue(scope, s.Name, v)) <= readmaui.MaxNameLength }
	switch v := s.Value.(type) {
	case policy.ACL:
		return splitIntoChunks(v, fits)
	case policy.Formula:
		return splitIntoChunks(v, fits)
	case policy.List:
		if scope == schema.NodeCfg || s.Name == "JOBFLAGS" || strings.HasSuffix(s.Name, "FEATURES") {
			return splitIntoChunks(v, fits)
		}
	}
	return []policy.Value{s.Value}
}

// splitIntoChunks splits list into the longest consecutive subslices for which fits is true. An item that does not fit alone
// still gets a chunk of its own.
func splitIntoChunks[L interface {
	~[]E
	policy.Value
}, E any](list L, fits func(policy.Value) bool) []policy.Value {
	var chunks []policy.Value
	for len(list) > 0 {
		n := 1
		for n < len(list) && fits(list[:n+1]) {
			n++
		}
		chunks = append(chunks, list[:n])
		list = list[n:]
	}
	return chunks
}

// FormatSetting returns the value of s in the syntax of maui.cfg.
func FormatSetting(scope schema.Scope, s policy.Setting) string {
	return formatValue(scope, s.Name, s.Value)
}
