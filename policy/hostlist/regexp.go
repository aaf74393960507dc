package hostlist

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/scan"
)

// CompileRegexp compiles a HOSTLIST entry as Maui does: POSIX syntax, unanchored and case-insensitive.
func CompileRegexp(entry string) (*regexp.Regexp, error) {
	if _, err := syntax.Parse(entry, syntax.POSIX); err != nil {
		return nil, err
	}
	return regexp.Compile("(?i)" + entry)
}

// FormatRegexp returns a short HOSTLIST entry that matches exactly the given hosts, ignoring case. It contains no backslash,
// comma or space, which Maui's parser would remove or split at. hosts must not be empty, and "." is the only metacharacter that
// they may contain.
func FormatRegexp(hosts []string) string {
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = strings.ToLower(host)
	}
	slices.Sort(names)
	return "^" + formatSuffixRegexp(slices.Compact(names), 0) + "$"
}

// formatSuffixRegexp returns a regular expression for the suffixes of sorted names whose first
// prefixLength bytes are equal. Digits that are followed by the same suffixes share a character class.
func formatSuffixRegexp(names []string, prefixLength int) string {
	isOptional := len(names[0]) == prefixLength
	if isOptional {
		names = names[1:]
	}
	type branch struct{ characters, suffix string }
	var branches []branch
	for len(names) > 0 {
		character := names[0][prefixLength : prefixLength+1]
		count := 1
		for count < len(names) && names[count][prefixLength] == character[0] {
			count++
		}
		suffix := formatSuffixRegexp(names[:count], prefixLength+1)
		index := slices.IndexFunc(branches, func(b branch) bool { return b.suffix == suffix && scan.IsDigits(b.characters+character) })
		if index >= 0 {
			branches[index].characters += character
		} else {
			branches = append(branches, branch{characters: character, suffix: suffix})
		}
		names = names[count:]
	}
	alternatives := make([]string, len(branches))
	for i, b := range branches {
		alternatives[i] = formatCharacterClass(b.characters) + b.suffix
	}
	expression := strings.Join(alternatives, "|")
	switch {
	case isOptional && expression != "":
		return "(" + expression + ")?"
	case len(alternatives) > 1:
		return "(" + expression + ")"
	}
	return expression
}

// formatCharacterClass returns a regular expression that matches one of the sorted characters.
// It writes a range only if that is the whole class: [1-35] would be mistaken for a numeric range.
func formatCharacterClass(characters string) string {
	last := len(characters) - 1
	switch {
	case last == 0 && characters != ".":
		return characters
	case last >= 2 && int(characters[last]-characters[0]) == last:
		return "[" + characters[:1] + "-" + characters[last:] + "]"
	}
	return "[" + characters + "]"
}
