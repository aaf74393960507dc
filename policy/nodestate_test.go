package policy

import (
	"fmt"
	"slices"
	"testing"
)

func TestListJobs_SlotFormats(t *testing.T) {
	for attribute, expected := range map[string][]NodeJob{
		"":                                 nil,
		"0/7.head,1/8.head,2/7.head":       {{Job: "7", Cores: 2}, {Job: "8", Cores: 1}},
		"0/7[1].head.org, 1/7[2].head.org": {{Job: "7[1]", Cores: 1}, {Job: "7[2]", Cores: 1}},
		"0-3,6/7.head,4,5/8.head":          {{Job: "7", Cores: 5}, {Job: "8", Cores: 2}},
	} {
		node := Node{State: Settings{{Name: "jobs", Value: Text(attribute)}}}
		if actual := node.ListJobs(); !slices.Equal(actual, expected) {
			t.Errorf("%q: actual %v, expected %v", attribute, actual, expected)
		}
	}
}

func TestParseExecHost_SlotFormats(t *testing.T) {
	for execHost, expected := range map[string]string{
		"":                "[]",
		"a/0+a/1+b/0":     "[{a 2} {b 1}]",
		"a/0-2,5+b/1+a/7": "[{a 5} {b 1}]",
		"a/7-3+b/x-y":     "[{a 1} {b 1}]",
	} {
		if actual := fmt.Sprint(ParseExecHost(execHost)); actual != expected {
			t.Errorf("%q: actual %s, expected %s", execHost, actual, expected)
		}
	}
}

func TestParseDependencies_Types(t *testing.T) {
	for value, expected := range map[string]string{
		"":                                "[] []",
		"afterok:12.head:13,AFTERANY:14":  "[{12.head afterok} {13 afterok} {14 afterany}] []",
		"afterstartarray:5[]":             "[{5[] after}] []",
		"beforeok:15,afternotok:2,after:": "[{2 afternotok}] [beforeok:15 after:]",
	} {
		if actual := fmt.Sprint(ParseDependencies(value)); actual != expected {
			t.Errorf("%q: actual %s, expected %s", value, actual, expected)
		}
	}
}
