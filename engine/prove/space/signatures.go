package space

import "github.com/qpolicy/qpolicy/policy"

// Signatures maps a credential's name to a text of all the settings that mention it. Names with equal
// signatures are equivalent.
type Signatures map[string]string

// AddMarker appends marker to the signatures of names, which distinguishes them from all others.
func (s Signatures) AddMarker(marker string, names []string) {
	for _, name := range policy.Deduplicate(names) {
		s[name] += marker
	}
}

// GroupEquivalent groups names by signature, in order of first occurrence.
func (s Signatures) GroupEquivalent(names []string) [][]string {
	var classes [][]string
	classIndexBySignature := map[string]int{}
	for _, name := range names {
		classIndex, exists := classIndexBySignature[s[name]]
		if !exists {
			classIndex = len(classes)
			classIndexBySignature[s[name]] = classIndex
			classes = append(classes, nil)
		}
		classes[classIndex] = append(classes[classIndex], name)
	}
	return classes
}

// ListRepresentatives returns the first of names for each signature.
func (s Signatures) ListRepresentatives(names []string) []string {
	var representatives []string
	for _, class := range s.GroupEquivalent(names) {
		representatives = append(representatives, class[0])
	}
	return representatives
}
