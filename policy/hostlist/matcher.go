package hostlist

import (
	"index/suffixarray"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/bits-and-blooms/bitset"
)

// Matcher matches HOSTLIST entries against a fixed list of hosts. A suffix array of the names selects
// the candidates for each regular expression; BenchmarkMatcher compares that with a linear scan.
type Matcher struct {
	hosts        []string
	suffixes     *suffixarray.Index // of the lower-case names, each between two anchors
	startOffsets []int              // of each host's first anchor in the indexed text
	cache        map[string]*bitset.BitSet
}

// anchor represents ^ and $ in the indexed text.
const anchor = "\n"

// maxPrefixCount bounds the number of literal prefixes that a concatenation is expanded to.
const maxPrefixCount = 1024

// NewMatcher returns a Matcher that matches HOSTLIST entries against hosts. It retains hosts, which must not change afterwards.
func NewMatcher(hosts []string) *Matcher {
	m := &Matcher{hosts: hosts, startOffsets: make([]int, len(hosts)), cache: map[string]*bitset.BitSet{}}
	var text []byte
	for i, host := range hosts {
		m.startOffsets[i] = len(text)
		text = append(text, anchor+strings.ToLower(host)+anchor...)
	}
	m.suffixes = suffixarray.New(text)
	return m
}

// Match returns the indexes of the hosts that entry matches: none if it is not a valid regular
// expression. The result is cached, and must not be modified.
func (m *Matcher) Match(entry string) *bitset.BitSet {
	if matches := m.cache[entry]; matches != nil {
		return matches
	}
	matches := bitset.New(uint(len(m.hosts)))
	if expression, err := CompileRegexp(entry); err == nil {
		for i := range m.findCandidates(entry).EachSet() {
			matches.SetTo(i, expression.MatchString(m.hosts[i]))
		}
	}
	m.cache[entry] = matches
	return matches
}

// findCandidates returns the indexes of the hosts whose names contain one of the literals with which a match of the regular
// expression entry can start. That is a superset of the hosts that match.
func (m *Matcher) findCandidates(entry string) *bitset.BitSet {
	candidates := bitset.New(uint(len(m.hosts)))
	tree, err := syntax.Parse(entry, syntax.Perl)
	if err != nil {
		return candidates.SetAll()
	}
	prefixes, _ := listPrefixes(tree.Simplify())
	for _, prefix := range prefixes {
		if prefix == "" || strings.Contains(prefix, anchor+anchor) { // ^^ matches one anchor, not two
			return candidates.SetAll()
		}
		for _, offset := range m.suffixes.Lookup([]byte(prefix), -1) {
			nextHost, _ := slices.BinarySearch(m.startOffsets, offset+1)
			candidates.Set(uint(nextHost - 1))
		}
	}
	return candidates
}

// listPrefixes returns lower-case literals, one of which starts every match of expression.
// isComplete reports whether each literal is an entire match.
func listPrefixes(expression *syntax.Regexp) (prefixes []string, isComplete bool) {
	switch expression.Op {
	case syntax.OpEmptyMatch:
		return []string{""}, true
	case syntax.OpBeginText, syntax.OpEndText:
		return []string{anchor}, true
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(expression.Rune))}, true
	case syntax.OpCharClass:
		return listClassMembers(expression.Rune)
	case syntax.OpCapture:
		return listPrefixes(expression.Sub[0])
	case syntax.OpQuest:
		prefixes, isComplete = listPrefixes(expression.Sub[0])
		return append(prefixes, ""), isComplete
	case syntax.OpConcat:
		return listConcatenatedPrefixes(expression.Sub)
	case syntax.OpAlternate:
		isComplete = true
		for _, alternative := range expression.Sub {
			literals, isAlternativeComplete := listPrefixes(alternative)
			prefixes = append(prefixes, literals...)
			isComplete = isComplete && isAlternativeComplete
		}
		return prefixes, isComplete
	default:
		return []string{""}, false
	}
}

// listClassMembers returns each character of a regular expression's character class, in lower case. ranges holds pairs of
// bounds. For a class with non-ASCII characters it returns only "", and isComplete is false.
func listClassMembers(ranges []rune) (members []string, isComplete bool) {
	for bounds := range slices.Chunk(ranges, 2) {
		if bounds[1] > unicode.MaxASCII {
			return []string{""}, false
		}
		for c := bounds[0]; c <= bounds[1]; c++ {
			members = append(members, string(unicode.ToLower(c)))
		}
	}
	return members, true
}

// listConcatenatedPrefixes returns the lower-case literals with which a match of the concatenated operands can start. It
// stops at an operand that is not a finite set of literals, or at maxPrefixCount; isComplete is then false.
func listConcatenatedPrefixes(operands []*syntax.Regexp) (prefixes []string, isComplete bool) {
	prefixes = []string{""}
	for _, operand := range operands {
		literals, isOperandComplete := listPrefixes(operand)
		if len(prefixes)*len(literals) > maxPrefixCount {
			return prefixes, false
		}
		product := make([]string, 0, len(prefixes)*len(literals))
		for _, prefix := range prefixes {
			for _, literal := range literals {
				product = append(product, prefix+literal)
			}
		}
		prefixes = product
		if !isOperandComplete {
			return prefixes, false
		}
	}
	return prefixes, true
}
