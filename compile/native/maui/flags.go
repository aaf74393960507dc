package maui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// ineffectiveFlags lists the QOS flags that Maui parses and never uses.
var ineffectiveFlags = []string{"IGNSYSMAXTIME", "IGNSRMAXTIME", "NORESERVATION", "RESTARTPREEMPT", "NTR", "RUNNOW"}

// parseFlags returns the flags in the order written. Maui searches most flag lists for each flag as a substring,
// so any separator works, and a flag also matches inside another word. It omits duplicates and the flags without
// effect.
func parseFlags(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	isExactMatch := entry.Scope == schema.SRCfg && entry.Name == "FLAGS"
	words := splitFields(text, " ,:;|[]+")
	if isExactMatch {
		words = splitFields(text, ",")
	}
	flags := policy.List{}
	var firstIssue *parseIssue
	for i, word := range words {
		found := findFlags(entry, word, isExactMatch)
		isReservationName := i > 0 && (words[i-1] == "USERESERVED" || words[i-1] == "ADVRES") // a reservation's name
		if !slices.Contains(entry.Values, word) && !isReservationName && firstIssue == nil {
			firstIssue = describeFlagIssue(entry, word, found)
			if firstIssue.replacement != "" {
				firstIssue.replacement = strings.Replace(text, word, firstIssue.replacement, 1)
			}
		}
		for _, flag := range found {
			if slices.Contains(ineffectiveFlags, flag) {
				firstIssue = cmp.Or(firstIssue, newIssue(RuleNoEffect, "the flag %s has no effect in Maui", flag).withHelp("remove it"))
			} else if !slices.Contains(flags, flag) {
				flags = append(flags, flag)
			}
		}
	}
	return flags, firstIssue
}

// findFlags returns the flags of entry that word enables: the one that it equals or, unless isExactMatch, each that it
// contains. Those of DAYS are returned in upper case.
func findFlags(entry *schema.Setting, word string, isExactMatch bool) policy.List {
	var found policy.List
	for _, flag := range entry.Values {
		if word == flag || !isExactMatch && strings.Contains(word, flag) {
			if entry.Name == "DAYS" {
				flag = strings.ToUpper(flag)
			}
			found = append(found, flag)
		}
	}
	return found
}

// describeFlagIssue returns the issue with a word that is not exactly a flag. found holds the flags that it
// enables anyway.
func describeFlagIssue(entry *schema.Setting, word string, found policy.List) *parseIssue {
	switch {
	case entry.Name == "DAYS" && len(found) == 2 && strings.Contains(word, "-"):
		week := policy.List{"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN", "MON", "TUE", "WED", "THU", "FRI"}
		issue := newIssue(RuleSeparator, "DAYS has no ranges: %s is %s and %s only", word, found[0], found[1])
		from, to, _ := strings.Cut(strings.ToUpper(word), "-")
		if start := slices.Index(week, from); start >= 0 && slices.Contains(week, to) {
			return issue.withReplacement(week[start : start+slices.Index(week[start:], to)+1].String())
		}
		return issue.withHelp("list each day")
	case entry.Name == "DAYS" && len(found) > 0:
		return newIssue(RuleFlagInWord, "Maui reads %s in DAYS as %s", word, found).withSeverity(diag.Note)
	case len(found) > 0:
		return newIssue(RuleFlagInWord, "Maui finds %s inside %s, and enables it", found, word).withHelp("omit a flag to disable it")
	case strings.Contains(word, ":"):
		return newIssue(RuleSeparator, "a reservation's FLAGS split on commas only, so %s sets no flag", word).withReplacement(splitFields(word, ":").String())
	}
	return describeUnknownValue(entry, word, "so that word sets nothing")
}
