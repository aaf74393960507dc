package maui

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// parseACL parses a reservation's access list, and returns its first issue. It keeps at most MaxACLEntries entries.
// TIMELIMIT is not split at colons, because its entries are times.
func parseACL(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	separators := ",|:"
	if entry.Name == "TIMELIMIT" {
		separators = ",|"
	}
	var acl policy.ACL
	var firstIssue *parseIssue
	for _, item := range splitFields(text, separators) {
		access, issue := parseACLEntry(entry, item)
		acl = append(acl, access)
		firstIssue = cmp.Or(firstIssue, issue)
	}
	if len(acl) > MaxACLEntries {
		return acl[:MaxACLEntries], newACLOverflowIssue()
	}
	if firstIssue != nil {
		firstIssue.replacement = ""
	}
	return acl, firstIssue
}

func newACLOverflowIssue() *parseIssue {
	return newIssue(RuleTooLong, "a reservation may have at most %d ACL entries: Maui drops the rest, and may crash", MaxACLEntries).
		withHelp("name a group, an account or a QOS in place of its members")
}

// parseACLEntry parses one entry of a reservation's access list with its modifiers: "!" denies, "*" requires, and a final "-"
// or "=" sets the affinity. An entry of TIMELIMIT, PROCLIMIT or TASKLIMIT is a Bound, not a Name. The issue is for a misread
// bound, or an operator that is not modelled.
func parseACLEntry(entry *schema.Setting, item string) (policy.ACLEntry, *parseIssue) {
	var access policy.ACLEntry
	modifiers := ""
	if last := len(item) - 1; strings.ContainsAny(item[last:], "-+=!^*") { // one suffix only
		modifiers = item[last:]
		item = item[:last]
	}
	if modifiers == "-" || modifiers == "=" {
		access.Affinity = policy.Affinity(modifiers)
	}
	name := strings.TrimLeft(item, "!^*=<>%")
	modifiers += strings.TrimSuffix(item, name)
	access.Deny = strings.Contains(modifiers, "!")
	access.Required = strings.Contains(modifiers, "*")
	var issue *parseIssue
	switch entry.Name {
	case "TIMELIMIT":
		duration := parseSeconds(name)
		access.Bound = int64(duration)
		issue = checkTime(entry.Name, name, duration)
	case "PROCLIMIT", "TASKLIMIT":
		access.Bound, issue = parseInt32(entry.Name, name)
	default:
		access.Name = name
	}
	if strings.ContainsAny(modifiers, "^>%") || strings.Contains(modifiers, "<") && !strings.Contains(modifiers, "<=") {
		issue = newIssue(RuleUnmodelled, "the operator of %s in %s is not modelled: it counts as a plain entry", item, entry.Name).withSeverity(diag.Note)
	}
	return access, issue
}

// checkComparison returns the issue with an operator such as ">" in place of an attribute's "=". It returns nil if comparison
// is empty, or is "<=" on a bound such as MAXTIME.
func checkComparison(entry *schema.Setting, comparison string) *parseIssue {
	switch isBound := entry.Name == "MAXTIME" || strings.HasSuffix(entry.Name, "LIMIT"); {
	case comparison == "" || comparison == "<=" && isBound:
		return nil
	case isBound:
		return newIssue(RuleStrayText, "Maui reads %s%s as %[1]s<=, so it admits the jobs up to this bound", entry.Name, comparison).
			withHelp("write " + entry.Name + "= if that is meant").withSeverity(diag.Warning)
	}
	return newIssue(RuleUnmodelled, "the operator of %s%s is not modelled: it counts as =", entry.Name, comparison).withSeverity(diag.Note)
}

// parseMaxTime parses the MAXTIME of a reservation, which "*" makes a requirement.
func parseMaxTime(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	timeText := strings.TrimRight(text, "*+-=")
	duration := parseSeconds(timeText)
	issue := checkTime(entry.Name, timeText, duration)
	if issue != nil && timeText != text {
		issue.replacement = ""
	}
	return policy.ACL{{Bound: int64(duration), Required: strings.Contains(text, "*")}}, issue
}
