package anonymize

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// daemonWords are the words of the daemons' output that the catalogue lacks, in the case in which they are printed.
//
//go:embed words.txt
var daemonWords string

// reservedNames have a meaning to the daemons or are the same on every site, so they stay even in a name field.
var reservedNames = []string{"root", "DEFAULT", "ALL", "NONE", "localhost", "linux", "x86_64", snapshot.Removed}

// pseudonymTable replaces words consistently in all files. A dot separates words, so a host has the same
// pseudonym with and without its domain.
type pseudonymTable struct {
	pseudonyms    map[string]string
	countByPrefix map[string]int
	isName        map[string]bool // the words that have occurred in a name field
	keywords      map[string]bool // the daemons' words, case-sensitive
	foldedWords   map[string]bool // the catalogue's words, in lower case
	digitCount    int             // of a pseudonym's number, fixed so that no pseudonym is a prefix of another

	quantityPattern, addressPattern, ownerLabelPattern, objectLabelPattern *regexp.Regexp
}

// newPseudonymTable returns a table without pseudonyms that knows the daemons' words. hostCount determines the number
// of digits in a pseudonym.
func newPseudonymTable(hostCount int) *pseudonymTable {
	t := &pseudonymTable{
		pseudonyms: map[string]string{}, countByPrefix: map[string]int{}, isName: map[string]bool{},
		keywords: map[string]bool{}, foldedWords: map[string]bool{},
		digitCount:      max(len(strconv.Itoa(hostCount)), 2),
		quantityPattern: regexp.MustCompile(`^(x\d{1,4}|\d+(?i:[kmgtp]?[bw]?)|\d+-\d+|NC\d+)$`),
		addressPattern: regexp.MustCompile(`\b\d{1,3}(\.\d{1,3}){3}\b|\b\d{1,3}(\.\d{1,3}){1,2}\.\*|` +
			`\b([[:xdigit:]]{1,4}:){5,}[[:xdigit:]]{1,4}\b|\b[[:xdigit:]][[:xdigit:]:]*::[[:xdigit:]:]*`),
		ownerLabelPattern:  regexp.MustCompile(`(?i)\b(user|group|account|acct|owner)( '|:|==?| )$`),
		objectLabelPattern: regexp.MustCompile(`(?i)(\b(class|queue|qos|node|host|reservation|partition|feature|RM) +|[.@'"\[=:/+(,])$`),
	}
	for word := range strings.FieldsSeq(daemonWords) {
		t.keywords[word] = true
	}
	for _, scope := range schema.Scopes {
		for _, entry := range schema.ListSettings(scope) {
			for _, word := range slices.Concat(listWords(string(scope)+" "+entry.Name), listValueKeywords(&entry)) {
				t.keywords[word] = true
				t.foldedWords[strings.ToLower(word)] = true
			}
		}
	}
	for word := range strings.FieldsSeq("true false yes no on off mon tue wed thu fri sat sun all infinity none default") {
		t.foldedWords[word] = true
	}
	return t
}

// listValueKeywords returns the words of a setting's enumerated values, and the upper-case words of its syntax.
func listValueKeywords(entry *schema.Setting) []string {
	syntaxWords := slices.DeleteFunc(listWords(entry.Syntax), func(word string) bool { return word != strings.ToUpper(word) || scan.IsDigits(word) })
	return append(listWords(strings.Join(entry.Values, " ")), syntaxWords...)
}

func isWordByte(c byte) bool { return scan.IsAlphanumeric(c) || c == '_' || c >= utf8.RuneSelf }

// findWord returns the first word from offset on. A word may contain hyphens. Both results are len(text) if there is none.
func findWord(text string, offset int) (start, end int) {
	start = offset
	for start < len(text) && !isWordByte(text[start]) {
		start++
	}
	end = start
	for end < len(text) && (isWordByte(text[end]) || text[end] == '-' && end+1 < len(text) && isWordByte(text[end+1])) {
		end++
	}
	return start, end
}

// mapWords replaces each word of text with the result of replace, which also receives the text before the word.
func mapWords(text string, replace func(before, word string) string) string {
	var out strings.Builder
	copiedEnd := 0
	for start, end := findWord(text, 0); start < end; start, end = findWord(text, end) {
		out.WriteString(text[copiedEnd:start])
		out.WriteString(replace(text[:start], text[start:end]))
		copiedEnd = end
	}
	return out.String() + text[copiedEnd:]
}

func listWords(text string) []string {
	var words []string
	for start, end := findWord(text, 0); start < end; start, end = findWord(text, end) {
		words = append(words, text[start:end])
	}
	return words
}

// mapWordsAndAddresses is mapWords, except that each network address is replaced as a whole by replaceAddress. The preceding
// text that replace receives starts after the last address.
func (t *pseudonymTable) mapWordsAndAddresses(text string, replace func(before, word string) string) string {
	if strings.Count(text, ".") < 2 && strings.Count(text, ":") < 5 && !strings.Contains(text, "::") {
		return mapWords(text, replace)
	}
	var out strings.Builder
	copiedEnd := 0
	for _, match := range t.addressPattern.FindAllStringIndex(text, -1) {
		out.WriteString(mapWords(text[copiedEnd:match[0]], replace))
		out.WriteString(t.replaceAddress(text[match[0]:match[1]]))
		copiedEnd = match[1]
	}
	return out.String() + mapWords(text[copiedEnd:], replace)
}

// replaceAddress returns the pseudonym of address, which is an address of 198.18.0.0/15, a range reserved for tests.
// Loopback and 0.0.0.0 stay.
func (t *pseudonymTable) replaceAddress(address string) string {
	if address == "127.0.0.1" || address == "0.0.0.0" {
		return address
	}
	if t.pseudonyms[address] == "" {
		t.countByPrefix["address"]++
		count := t.countByPrefix["address"]
		t.pseudonyms[address] = fmt.Sprintf("198.18.%d.%d", count>>8, count&0xff)
	}
	return t.pseudonyms[address]
}

// assignPseudonym returns the pseudonym of word. At first use it creates one from prefix and a number.
func (t *pseudonymTable) assignPseudonym(prefix, word string) string {
	if t.pseudonyms[word] == "" {
		t.countByPrefix[prefix]++
		t.pseudonyms[word] = fmt.Sprintf("%s%0*d", prefix, t.digitCount, t.countByPrefix[prefix])
	}
	return t.pseudonyms[word]
}

// replaceNames rewrites a name field, which is text that consists of the site's names: it replaces every word except
// reservedNames, including numbers and the daemons' words, and records it as a name. New pseudonyms start with prefix,
// or with "domain" after the first label of a host.
func (t *pseudonymTable) replaceNames(prefix, field string) string {
	return t.mapWordsAndAddresses(field, func(before, word string) string {
		if slices.Contains(reservedNames, word) {
			return word
		}
		t.isName[word] = true
		if prefix == "host" && strings.HasSuffix(before, ".") {
			return t.assignPseudonym("domain", word)
		}
		return t.assignPseudonym(prefix, word)
	})
}

// isAllowed reports whether word is a quantity or one of the daemons' words.
func (t *pseudonymTable) isAllowed(word string) bool {
	if t.keywords[word] || scan.IsDigits(word) || t.foldedWords[strings.ToLower(word)] || t.quantityPattern.MatchString(word) {
		return true
	}
	first, rest, isCompound := strings.Cut(word, "-") // as in CPROCS-LOAD
	return isCompound && word == strings.ToUpper(word) && t.keywords[first] && t.isAllowed(rest)
}

// replaceText rewrites text that a daemon wrote. An allowed word stays, unless its context shows that it is a name. Each other
// word and each network address gets a pseudonym, which it may create.
func (t *pseudonymTable) replaceText(text string) string {
	return t.mapWordsAndAddresses(text, t.replaceTextWord)
}

// replaceTextWord returns word if it is a quantity or one of the daemons' words, and before, the preceding text, does not show
// that it is a name. Otherwise it returns its pseudonym, which it may create. In "[long_8:8]" of diagnose -n, it replaces only
// the queue's name.
func (t *pseudonymTable) replaceTextWord(before, word string) string {
	const (
		maxLabelLength     = 24
		minDistinctiveSize = 5 // a number this long that is a name somewhere is unlikely to be a quantity too
	)
	context := before[max(len(before)-maxLabelLength, 0):]
	underscore := strings.LastIndexByte(word, '_')
	if underscore > 0 && strings.HasSuffix(before, "[") && scan.IsDigits(word[underscore+1:]) && !t.isName[word] {
		return t.replaceNames("queue", word[:underscore]) + word[underscore:] // "[long_8:8]" in diagnose -n
	}
	isName := t.isName[word]
	switch {
	case slices.Contains(reservedNames, word):
		return word
	case !t.isAllowed(word):
	case scan.StartsWithDigit(word) && (!isName || len(word) < minDistinctiveSize) && !t.ownerLabelPattern.MatchString(context):
		return word
	case !scan.StartsWithDigit(word) && (!isName || !t.ownerLabelPattern.MatchString(context) && !t.objectLabelPattern.MatchString(context)):
		return word
	}
	return t.assignPseudonym("name", word)
}
