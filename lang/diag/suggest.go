package diag

import (
	"fmt"
	"math/bits"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// FindClosestMatch returns the candidate with the smallest case-insensitive edit distance from word,
// or "" if none is close enough for word to be a misspelling of it. A candidate equal to word is never returned.
func FindClosestMatch(word string, candidates []string) string {
	maxDistance := min(len(word)/3, 3)
	if len(word) >= 4 {
		maxDistance = max(maxDistance, 2) // allows one transposition
	}
	closest := ""
	wordMask := makeLetterMask(word)
	for _, candidate := range candidates {
		if candidate == word || max(len(candidate)-len(word), len(word)-len(candidate)) > maxDistance {
			continue
		}
		// Each letter that only one of the two words has costs an edit: a cheap lower bound on the distance.
		candidateMask := makeLetterMask(candidate)
		if max(bits.OnesCount64(wordMask&^candidateMask), bits.OnesCount64(candidateMask&^wordMask)) > maxDistance {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance <= maxDistance {
			closest = candidate
			maxDistance = distance - 1
		}
	}
	return closest
}

// makeLetterMask returns a bit mask of the lower-cased runes of word. Distinct non-letters may share a bit.
func makeLetterMask(word string) (mask uint64) {
	for _, r := range word {
		mask |= 1 << (unicode.ToLower(r) & 63)
	}
	return mask
}

// FormatSuggestion returns `did you mean "x"?` for the result of FindClosestMatch, or "" if there is none.
func FormatSuggestion(word string, candidates []string) string {
	if closest := FindClosestMatch(word, candidates); closest != "" {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return ""
}
