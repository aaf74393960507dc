package sweep

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
)

const maxCombinationCount = 1000

// Grid is the Cartesian product of the values of several settings.
type Grid struct {
	Keys         []string
	valueCounts  []int                // of each key
	combinations [][]compile.Override // each has one override for each key
}

// ParseGrid parses the arguments of --vary, each of the form KEY=A,B,C. It fails for an empty key or value, a repeated key, or
// more than maxCombinationCount combinations.
func ParseGrid(arguments []string) (Grid, error) {
	grid := Grid{combinations: [][]compile.Override{nil}}
	for _, argument := range arguments {
		key, valueList, _ := strings.Cut(argument, "=")
		key = strings.TrimSpace(key)
		keyPath := splitUnquoted(key, ".")
		values := splitUnquoted(valueList, ",")
		switch {
		case slices.Contains(keyPath, "") || slices.Contains(values, "") || strings.ContainsAny(argument, "\r\n"):
			return Grid{}, fmt.Errorf("--vary %q: expected a key and its values, as in allocation.reserve=1,2,4", argument)
		case slices.Contains(grid.Keys, key):
			return Grid{}, fmt.Errorf("--vary names %s twice: give all its values in one comma-separated list", key)
		case len(grid.combinations)*len(values) > maxCombinationCount:
			return Grid{}, fmt.Errorf("--vary: the grid has more than %d combinations: vary fewer settings at once", maxCombinationCount)
		}
		for i := range keyPath {
			keyPath[i] = strings.Trim(keyPath[i], `"`)
		}
		grid.addAxis(key, keyPath, values)
	}
	return grid, nil
}

// addAxis adds key to the grid, and replaces each combination with one copy for each of values. keyPath is key split at its
// dots.
func (g *Grid) addAxis(key string, keyPath, values []string) {
	var product [][]compile.Override
	for _, overrides := range g.combinations {
		for _, value := range values {
			product = append(product, append(slices.Clip(overrides), compile.Override{Source: "--vary", Path: keyPath, Value: value}))
		}
	}
	g.Keys = append(g.Keys, key)
	g.valueCounts = append(g.valueCounts, len(values))
	g.combinations = product
}

// formatCombination returns "KEY=VALUE KEY=VALUE".
func (g *Grid) formatCombination(overrides []compile.Override) string {
	assignments := make([]string, len(overrides))
	for i, override := range overrides {
		assignments[i] = g.Keys[i] + "=" + override.Value
	}
	return strings.Join(assignments, " ")
}

// splitUnquoted splits text at each separator outside double quotes and brackets, and trims the parts.
func splitUnquoted(text, separator string) []string {
	tokens := regexp.MustCompile(`"[^"]*"|\[("[^"]*"|[^\]])*\]|` + regexp.QuoteMeta(separator))
	var parts []string
	start := 0
	for _, match := range tokens.FindAllStringIndex(text, -1) {
		if text[match[0]:match[1]] == separator {
			parts = append(parts, strings.TrimSpace(text[start:match[0]]))
			start = match[1]
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}
