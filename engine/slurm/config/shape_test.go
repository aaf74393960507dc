package config

import (
	"slices"
	"strings"
	"testing"
)

func TestExpandIndexes_SkipsMalformedItems(t *testing.T) {
	for list, expected := range map[string][]int{
		"0-2,5": {0, 1, 2, 5},
		"[6-9]": {6, 7},
		"x-3,5": {5},
		"-3":    nil,
		"1-x":   nil,
		"x":     nil,
	} {
		if actual := expandIndexes(strings.Split(list, ","), 8); !slices.Equal(actual, expected) {
			t.Errorf("%q: actual %v, expected %v", list, actual, expected)
		}
	}
}
