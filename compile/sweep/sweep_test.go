package sweep

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/policy"
)

func TestParseGrid_ExpandsCombinations(t *testing.T) {
	grid, err := ParseGrid([]string{`queue."a.b".nodes=[x,y], z`, `label="1,2",3`})
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, overrides := range grid.combinations {
		actual = append(actual, overrides[0].Value+" "+overrides[1].Value)
	}
	if expected := []string{`[x,y] "1,2"`, "[x,y] 3", `z "1,2"`, "z 3"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
	if actual, expected := grid.combinations[0][0].Path, []string{"queue", "a.b", "nodes"}; !slices.Equal(actual, expected) {
		t.Errorf("actual key path %q, expected %q", actual, expected)
	}
}

func TestParseGrid_RejectsInvalidArguments(t *testing.T) {
	values := strings.Repeat("1,", 31) + "1"
	for _, arguments := range [][]string{{"a"}, {"a=1,"}, {"a..b=1"}, {"a=1\nb=2"}, {"a=1", "a=2"}, {"a=" + values, "b=" + values}} {
		if _, err := ParseGrid(arguments); err == nil {
			t.Errorf("%q: expected an error", arguments)
		}
	}
}

func TestRankVariants_PrefersMoreJobsAndSharesTies(t *testing.T) {
	variants := []Variant{
		{Statistics: metrics.Statistics{Name: "rejects", RanCount: 1}},
		{Statistics: metrics.Statistics{Name: "slow", RanCount: 2, MeanWait: 20}},
		{Statistics: metrics.Statistics{Name: "first", RanCount: 2, MeanWait: 10}},
		{Statistics: metrics.Statistics{Name: "second", RanCount: 2, MeanWait: 10}},
	}
	rankVariants(variants, metrics.ListRankings()[0])
	var actual []string
	for _, variant := range variants {
		actual = append(actual, fmt.Sprint(variant.Rank, " ", variant.Statistics.Name))
	}
	if expected := []string{"1 first", "1 second", "3 slow", "4 rejects"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

// newVariant returns a variant of 10 jobs with the given mean waits, in minutes, in each half. values holds its space-separated
// values, and is "" for the baseline. Every job has run, and the utilization is 0.25.
func newVariant(values string, firstWait, secondWait policy.Duration) Variant {
	newStatistics := func(jobCount int, wait policy.Duration) metrics.Statistics {
		return metrics.Statistics{JobCount: jobCount, RanCount: jobCount, MeanWait: wait, Utilization: 0.25}
	}
	variant := Variant{
		Statistics: newStatistics(10, (firstWait+secondWait)*policy.Minute/2),
		halves:     [2]metrics.Statistics{newStatistics(5, firstWait*policy.Minute), newStatistics(5, secondWait*policy.Minute)},
	}
	if values != "" {
		variant.Values = strings.Fields(values)
	}
	return variant
}

func TestGroupTies_MergesCombinations(t *testing.T) {
	grid, err := ParseGrid([]string{"a=1,2,3", "b=x,y", "c=p,q"})
	if err != nil {
		t.Fatal(err)
	}
	variants := []Variant{newVariant("", 1, 1)}
	for _, overrides := range grid.combinations {
		values := overrides[0].Value + " " + overrides[1].Value + " " + overrides[2].Value
		if strings.HasPrefix(values, "3 y") {
			variants = append(variants, newVariant(values, 9, 9))
		} else {
			variants = append(variants, newVariant(values, 1, 1))
		}
	}
	groups := grid.groupTies(variants)
	var actual []string
	for _, group := range groups {
		actual = append(actual, fmt.Sprint(group.Count, group.HasBaseline, group.Combinations))
	}
	if expected := []string{"11 true [[[] [x] []] [[1 2] [y] []]]", "2 false [[[3] [y] []]]"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
	if actual := grid.listIrrelevantKeys(groups); !slices.Equal(actual, []string{"c"}) {
		t.Errorf("the irrelevant keys are %q, expected c", actual)
	}
}

func TestDrawConclusion_Outcomes(t *testing.T) {
	for name, test := range map[string]struct {
		variants []Variant
		expected string // the outcome, the best values, the suggested load, IsConfirmed, then each half's choice and IsWin
	}{
		"a gain below 5%":       {variants: []Variant{newVariant("a", 97, 97)}, expected: "no-effect [] 6.8 false"},
		"only losses":           {variants: []Variant{newVariant("a", 99, 99), newVariant("b", 200, 200)}, expected: "keep [] 0 false"},
		"a gain on both halves": {variants: []Variant{newVariant("a", 50, 60), newVariant("b", 70, 70)}, expected: "improvement [a] 0 true [a] true [a] true"},
		"a gain on one half":    {variants: []Variant{newVariant("a", 10, 120)}, expected: "improvement [a] 0 false [a] false"},
		"the halves disagree":   {variants: []Variant{newVariant("a", 50, 80), newVariant("b", 130, 40)}, expected: "improvement [a] 0 false [a] true [b] false"},
	} {
		variants := append([]Variant{newVariant("", 100, 100)}, test.variants...)
		ranking := metrics.ListRankings()[0]
		rankVariants(variants, ranking)
		conclusion := drawConclusion(variants, ranking, 2)
		actual := fmt.Sprintf("%s %v %g %t", conclusion.Outcome, conclusion.Best.Values, conclusion.SuggestedLoad, conclusion.IsConfirmed)
		for _, holdout := range conclusion.Holdouts {
			if holdout.Choice != nil {
				actual += fmt.Sprintf(" %v %t", holdout.Choice.Values, holdout.IsWin)
			}
		}
		if actual != test.expected {
			t.Errorf("%s: actual %q, expected %q", name, actual, test.expected)
		}
	}
}
