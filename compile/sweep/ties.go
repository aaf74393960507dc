package sweep

import (
	"slices"
	"strings"
)

// TieGroup holds the variants whose statistics are identical.
type TieGroup struct {
	Variant      Variant // the first of them
	Count        int
	HasBaseline  bool
	Combinations []ValueSets // together they give every other variant of the group
}

// ValueSets holds some values of each key, and stands for all their combinations. A nil set is every value of a
// key that has several.
type ValueSets [][]string

// groupTies groups the ranked variants that have identical statistics, and merges the combinations of each group into sets of values. The
// groups are in the order of their first variants.
func (g *Grid) groupTies(variants []Variant) []TieGroup {
	var groups []TieGroup
	for _, variant := range variants {
		index := slices.IndexFunc(groups, func(group TieGroup) bool { return group.Variant.Statistics == variant.Statistics })
		if index < 0 {
			index = len(groups)
			groups = append(groups, TieGroup{Variant: variant})
		}
		group := &groups[index]
		group.Count++
		if variant.Values == nil {
			group.HasBaseline = true
			continue
		}
		var sets ValueSets
		for _, value := range variant.Values {
			sets = append(sets, []string{value})
		}
		group.Combinations = append(group.Combinations, sets)
	}
	for i := range groups {
		for keyIndex := range g.Keys {
			groups[i].Combinations = mergeAlongKey(groups[i].Combinations, keyIndex, g.valueCounts[keyIndex])
		}
	}
	return groups
}

// mergeAlongKey merges the combinations that differ only in the key at keyIndex, which has valueCount values. A set of all those values
// becomes nil. It modifies combinations.
func mergeAlongKey(combinations []ValueSets, keyIndex, valueCount int) []ValueSets {
	var merged []ValueSets
	indexByOtherSets := map[string]int{}
	for _, sets := range combinations {
		var otherSets strings.Builder // no value contains a line break
		for i, values := range sets {
			if i != keyIndex {
				otherSets.WriteString(strings.Join(values, "\r") + "\n")
			}
		}
		if index, found := indexByOtherSets[otherSets.String()]; found {
			merged[index][keyIndex] = append(merged[index][keyIndex], sets[keyIndex]...)
		} else {
			indexByOtherSets[otherSets.String()] = len(merged)
			merged = append(merged, sets)
		}
	}
	for _, sets := range merged {
		if valueCount > 1 && len(sets[keyIndex]) == valueCount {
			sets[keyIndex] = nil
		}
	}
	return merged
}

// listIrrelevantKeys returns the keys that have several values, all of which give equal statistics. Those may still differ from
// the baseline's.
func (g *Grid) listIrrelevantKeys(groups []TieGroup) []string {
	var keys []string
	for i, key := range g.Keys {
		isRelevant := slices.ContainsFunc(groups, func(group TieGroup) bool {
			return slices.ContainsFunc(group.Combinations, func(sets ValueSets) bool { return sets[i] != nil })
		})
		if !isRelevant {
			keys = append(keys, key)
		}
	}
	return keys
}
