package policy

import "slices"

// NewNameSet returns the set of the given names.
func NewNameSet(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// Deduplicate returns a copy of names with only the first occurrence of each.
func Deduplicate(names []string) []string {
	seen := map[string]bool{}
	unique := slices.Clone(names)[:0]
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			unique = append(unique, name)
		}
	}
	return unique
}

// AppendUnique appends each item that is neither empty nor already in list.
func AppendUnique(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
