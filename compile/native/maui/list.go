package maui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// The maximum lengths of Maui's lists.
const (
	MaxListWords  = 127
	MaxAdmins     = 64
	MaxACLEntries = 32
)

// splitFields splits text at any character of separators, and omits empty fields.
func splitFields(text, separators string) policy.List {
	return strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(separators, c) })
}

// parseWordList parses a space-separated list, with the special syntax of RESOURCELIMITPOLICY, NODEAVAILABILITYPOLICY and
// ADMIN1 to ADMIN4. It keeps at most MaxListWords words. In other lists except DEFAULTCLASSLIST, a comma is an issue.
func parseWordList(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	words := splitFields(text, " ")
	switch {
	case len(words) > MaxListWords:
		return words[:MaxListWords], newIssue(RuleDaemonStops, "%s has %d words, which overruns Maui's table of %d and can crash it", entry.Name, len(words), MaxListWords).
			withHelp("shorten the list")
	case entry.Name == "RESOURCELIMITPOLICY":
		return parsePolicyList(words, parseLimitPolicy)
	case entry.Name == "NODEAVAILABILITYPOLICY":
		return parsePolicyList(words, parseAvailabilityPolicy)
	case strings.HasPrefix(entry.Name, "ADMIN") && entry.Name != "ADMINHOSTS":
		return parseAdmins(entry, words)
	case strings.Contains(text, ",") && entry.Name != "DEFAULTCLASSLIST":
		return words, newIssue(RuleSeparator, "%s splits on spaces only, so the commas are part of a name", entry.Name).
			withReplacement(strings.Join(splitFields(text, " ,"), " "))
	}
	return words, nil
}

// parseAdmins parses ADMIN1 to ADMIN4, and keeps at most MaxAdmins names. Of names joined by commas, Maui keeps only
// the last.
func parseAdmins(entry *schema.Setting, words policy.List) (policy.Value, *parseIssue) {
	var names policy.List
	for _, word := range words {
		if group := splitFields(word, ","); len(group) > 0 {
			names = append(names, group[len(group)-1])
		}
	}
	switch all := splitFields(words.String(), ","); {
	case len(names) > MaxAdmins:
		return names[:MaxAdmins], newIssue(RuleTooLong, "Maui keeps %d names of %s, and drops %s and those after it", MaxAdmins, entry.Name, names[MaxAdmins])
	case len(all) > len(names):
		return names, newIssue(RuleSeparator, "of names joined by commas Maui keeps only the last, so %s is %s", entry.Name, strings.Join(names, " ")).
			withReplacement(strings.Join(all, " "))
	case slices.Contains(names, "all"):
		return names, newIssue(RuleWrongCase, "%s names a user called \"all\": only ALL means everyone", entry.Name).
			withHelp("write ALL if everyone is meant").withSeverity(diag.Warning)
	}
	return names, nil
}

// parsePolicyList parses each word as colon-separated fields, and omits those for which parse returns "". The value
// is nil if no word remains.
func parsePolicyList(words policy.List, parse func(parts []string) (string, *parseIssue)) (policy.Value, *parseIssue) {
	var list policy.List
	var firstIssue *parseIssue
	for _, word := range words {
		kept, issue := parse(strings.Split(word, ":"))
		firstIssue = cmp.Or(firstIssue, issue)
		if kept != "" {
			list = append(list, kept)
		}
	}
	if len(list) == 0 {
		return nil, firstIssue
	}
	return list, firstIssue
}

// checkPolicyField returns an issue if parts[i] exists and is not one of values. outcome ends the message.
func checkPolicyField(name string, parts []string, i int, outcome string, values ...string) *parseIssue {
	if i >= len(parts) || slices.Contains(values, parts[i]) {
		return nil
	}
	issue := describeUnknownValue(&schema.Setting{Name: name, Values: values}, parts[i], outcome)
	issue.replacement = ""
	return issue
}

// parseLimitPolicy returns the entry of RESOURCELIMITPOLICY that Maui stores for parts, or "" if the resource or the
// policy is unknown. An unknown action becomes REQUEUE, in parts too.
func parseLimitPolicy(parts []string) (string, *parseIssue) {
	const name, outcome = "RESOURCELIMITPOLICY", "so that limit is not checked"
	if issue := cmp.Or(
		checkPolicyField(name, parts, 0, outcome, "PROC", "MEM", "SWAP", "DISK"),
		checkPolicyField(name, parts, 1, outcome, "ALWAYS", "EXTENDEDVIOLATION", "BLOCKEDWORKLOADONLY"),
	); issue != nil {
		return "", issue
	}
	issue := checkPolicyField(name, parts, 2, "so jobs that exceed the limit are requeued", "CANCEL", "REQUEUE", "SUSPEND")
	if issue != nil {
		parts[2] = "REQUEUE"
	}
	return strings.Join(parts, ":"), issue
}

// parseAvailabilityPolicy returns the entry of NODEAVAILABILITYPOLICY that Maui stores for parts: "" for an unknown
// policy, and the policy alone for an unknown resource.
func parseAvailabilityPolicy(parts []string) (string, *parseIssue) {
	const name = "NODEAVAILABILITYPOLICY"
	if issue := checkPolicyField(name, parts, 0, "so that entry is skipped", "COMBINED", "DEDICATED", "UTILIZED"); issue != nil {
		return "", issue
	}
	if issue := checkPolicyField(name, parts, 1, "so "+parts[0]+" applies to every resource", "NODE", "PROC", "MEM", "SWAP", "DISK", "[DEFAULT]"); issue != nil {
		return parts[0], issue.withSeverity(diag.Warning)
	}
	return strings.Join(parts, ":"), nil
}

// parseNameList parses a list of names, or QLIST or PLIST. FEATURES, NODEFEATURES and DEFAULT.FEATURES each have their
// own separators, and a wrong one is an issue.
func parseNameList(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	var names policy.List
	var joined string
	switch all := splitFields(text, ",:[]"); entry.Name {
	case "QLIST", "PLIST":
		return parseAllowList(entry, text)
	case "FEATURES":
		first, rest, _ := strings.Cut(strings.TrimLeft(text, ":"), ":")
		names = append(policy.List{first}, splitFields(rest, ",")...)
		joined = strings.Replace(all.String(), ",", ":", 1)
	case "NODEFEATURES":
		names = splitFields(text, "[]")
		joined = "[" + strings.Join(all, "][") + "]"
	case "DEFAULT.FEATURES":
		names = splitFields(text, ":[]")
		joined = strings.Join(all, ":")
	default:
		return all, nil
	}
	for _, name := range names {
		if strings.ContainsAny(name, ",:") {
			return names, newIssue(RuleSeparator, "Maui reads %q in %s as one feature", name, entry.Name).withReplacement(joined)
		}
	}
	return names, nil
}

// parseAllowList parses QLIST or PLIST, whose mode is a "&" or "^" in text. Maui reads a name that starts with a digit
// as a table index, so such a name becomes that number, or is omitted if the number exceeds 31.
func parseAllowList(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	var allowList policy.AllowList
	if i := strings.IndexAny(text, "&^"); i >= 0 {
		allowList.Mode = policy.AllowListMode(text[i : i+1])
	}
	var firstIssue *parseIssue
	for _, name := range splitFields(text, ",:&^") {
		if n, rest, _ := scan.CutInteger(name, 0); scan.IsDigit(name[0]) && rest != "" {
			firstIssue = cmp.Or(firstIssue, newIssue(RuleDigitName, "Maui reads %s in %s as the number %d", name, entry.Name, n).withHelp("start the name with a letter"))
			name = policy.Int(n).String()
			if n > 31 {
				continue
			}
		}
		allowList.Names = append(allowList.Names, name)
	}
	return allowList, firstIssue
}

// parseResources parses a reservation's RESOURCES into items of the form NAME:COUNT, and omits unknown resources.
func parseResources(text string) (policy.Value, *parseIssue) {
	var list policy.List
	var firstIssue *parseIssue
	for _, item := range splitFields(text, ",;+") {
		parts := strings.Split(strings.Replace(item, "=", ":", 1), ":")
		if issue := checkPolicyField("RESOURCES", parts, 0, "so it is not reserved", "PROCS", "MEM", "DISK", "SWAP"); issue != nil {
			firstIssue = cmp.Or(firstIssue, issue)
		} else {
			list = append(list, strings.Join(parts, ":"))
		}
	}
	return list, firstIssue
}
