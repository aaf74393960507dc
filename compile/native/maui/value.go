package maui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// ParseValue returns the value that Maui stores for text. It fails if maui.cfg cannot hold text, or if Maui would
// truncate, ignore or misparse it.
func ParseValue(entry *schema.Setting, text string) (policy.Value, error) {
	if maxLength := getMaxValueLength(entry.Scope); len(text) > maxLength {
		return nil, fmt.Errorf("the value of %s is truncated at %d characters", entry.Name, maxLength)
	}
	return parseCheckedValue(entry, text, false)
}

// ParseEffectiveValue is ParseValue for any value that a running Maui can have: one that it misparses, or that
// repeated statements have made longer than one statement allows. It fails only if Maui would store nothing.
func ParseEffectiveValue(entry *schema.Setting, text string) (policy.Value, error) {
	value, err := parseCheckedValue(entry, text, true)
	if maxLength := getMaxValueLength(entry.Scope); err == nil && len(text) > maxLength {
		switch value.(type) {
		case policy.List, policy.ACL, policy.Formula, policy.AllowList:
		default:
			return ParseValue(entry, text)
		}
	}
	return value, err
}

// parseCheckedValue returns the value that Maui stores for text. It fails if maui.cfg cannot hold text, if Maui
// stores nothing or, unless allowMisparse, if the issue is more than a note.
func parseCheckedValue(entry *schema.Setting, text string, allowMisparse bool) (policy.Value, error) {
	if err := checkWritable(entry, text); err != nil {
		return nil, err
	}
	value, issue := parseByType(entry, text)
	switch {
	case issue == nil || value != nil && (allowMisparse || issue.severity == diag.Note):
		return value, nil
	case issue.help == "":
		return nil, errors.New(issue.message)
	}
	return nil, fmt.Errorf("%s; %s", issue.message, issue.help)
}

// checkWritable returns an error if Maui's tokenizer would alter or split text.
func checkWritable(entry *schema.Setting, text string) error {
	for _, c := range text {
		if c > unicode.MaxASCII || unicode.IsControl(c) || strings.ContainsRune(`#\"'`, c) {
			return fmt.Errorf("maui.cfg cannot contain %q in a value", c)
		}
	}
	switch {
	case entry.Type == schema.AttributeList:
		return fmt.Errorf("%s is a statement, not a setting: set its attributes on the object itself", entry.Name)
	case strings.Contains(text, " ") && !takesRestOfLine(entry) && entry.Type != schema.Expression:
		return fmt.Errorf("the value of %s ends at its first space", entry.Name)
	}
	return nil
}

// The lengths at which Maui truncates the text after a statement's name, and a name or an attribute value.
const (
	MaxStatementLength = 1023
	MaxNameLength      = 63
)

// getMaxValueLength returns the number of characters at which Maui truncates a value in scope.
func getMaxValueLength(scope schema.Scope) int {
	if scope.IsCredential() || scope == schema.NodeCfg {
		return MaxNameLength
	}
	return MaxStatementLength
}

// takesRestOfLine reports whether the setting reads the whole rest of its line.
func takesRestOfLine(entry *schema.Setting) bool {
	return entry.Scope == schema.Parameter && (entry.Type == schema.WordList || entry.Type == schema.FlagList)
}

// parseByType returns the value that Maui stores, or nil if it stores none, and the issue, if any.
func parseByType(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	if text == "" && entry.Name != "PLIST" && entry.Name != "QLIST" {
		return nil, newIssue(RuleBlank, "%s has no value, so it sets nothing", entry.Name).withSeverity(diag.Warning)
	}
	if entry.Scope == schema.SRCfg && entry.Name == "MAXTIME" {
		return parseMaxTime(entry, text)
	}
	switch entry.Type {
	case schema.Integer:
		return parseInteger(entry, text)
	case schema.Float:
		return parseFloat(entry, text)
	case schema.Boolean:
		return parseBoolean(entry, text)
	case schema.Time:
		return parseTime(entry, text)
	case schema.Size:
		return parseSize(entry, text)
	case schema.Enum:
		return parseEnum(entry, text)
	case schema.Limit:
		return parseLimit(entry, text)
	case schema.FairshareTarget:
		return parseFairshareTarget(text)
	case schema.ACL:
		return parseACL(entry, text)
	case schema.Expression:
		return parseFormula(text)
	case schema.FlagList:
		return parseFlags(entry, text)
	case schema.WordList:
		return parseWordList(entry, text)
	case schema.NameList:
		return parseNameList(entry, text)
	case schema.ResourceList:
		return parseResources(text)
	case schema.RegexList, schema.GRESList:
		return splitFields(text, ","), nil
	}
	return parseText(entry, text)
}

// parseText returns text as the value, except that GRES keeps only its first item. The value is nil for a PARTITION
// or an OWNER that Maui discards.
func parseText(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	first, _, hasMore := strings.Cut(text, ",")
	switch {
	case entry.Name == "GRES" && hasMore:
		return policy.Text(first), newIssue(RuleSeparator, "GRES takes one resource, so Maui keeps only %s", first).
			withHelp("write one GRES= for each resource")
	case entry.Name == "PARTITION" && entry.Scope == schema.NodeCfg && scan.IsDigit(text[0]):
		return nil, newIssue(RuleDigitName, "Maui takes %s for a slot number, and the node is in no named partition", text).
			withHelp("start the name with a letter")
	case entry.Name == "OWNER" && strings.HasPrefix(text, "ACCOUNT:"):
		return nil, newIssue(RuleUnknownValue, "Maui does not know ACCOUNT: in OWNER, so the reservation has no owner").
			withReplacement("ACCT" + strings.TrimPrefix(text, "ACCOUNT"))
	}
	return policy.Text(text), nil
}

// isTrue reports whether Maui reads text as true.
func isTrue(text string) bool {
	// "on" and "On" are missing from Maui's own list.
	return slices.Contains([]string{"1", "true", "True", "TRUE", "ON", "yes", "Yes", "YES"}, text)
}

// isFalse reports whether Maui reads text as false. Many words are neither true nor false.
func isFalse(text string) bool {
	return slices.Contains([]string{"0", "false", "False", "FALSE", "off", "Off", "OFF", "no", "No", "NO"}, text)
}

// parseBoolean returns the boolean that Maui stores. An unknown word gives Maui's fallback for the setting, with an
// issue.
func parseBoolean(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	if isTrue(text) || isFalse(text) {
		return policy.Bool(isTrue(text)), nil
	}
	value := policy.Bool(entry.Default == "TRUE" || entry.Name == "FSSECONDARYGROUPS")
	issue := newIssue(RuleBoolean, "Maui reads %s %s as %s", entry.Name, text, strings.ToUpper(value.String())).withHelp("write TRUE or FALSE")
	word := strings.ToUpper(strings.Trim(text, `"'`))
	meansTrue := isTrue(word) || word == "T" || word == "Y"
	meansFalse := isFalse(word) || word == "F" || word == "N"
	if meansTrue || meansFalse {
		issue.withReplacement(strings.ToUpper(policy.Bool(meansTrue).String()))
		if meansTrue == bool(value) {
			issue.withSeverity(diag.Note)
		}
	}
	return value, issue
}

// clearedEnum is the value of an enum after an unknown word has cleared it.
const clearedEnum policy.Text = "NONE"

// parseEnum returns the value that Maui stores, and accepts the boolean synonyms of FSPOLICY and BACKFILLPOLICY. An
// unknown word gives the value of getUnknownEnumResult, which may be nil, with an issue.
func parseEnum(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	word := text
	switch {
	case entry.Name == "FSPOLICY" && isTrue(text):
		return policy.Text("DEDICATEDPS"), nil
	case entry.Name == "BACKFILLPOLICY" && isFalse(text):
		return clearedEnum, nil
	case entry.Name == "FSPOLICY":
		word = strings.TrimSuffix(text, "%")
	case entry.Name == "TYPE" && entry.Scope == schema.RMCfg:
		word, _, _ = strings.Cut(text, ":")
	}
	if slices.Contains(entry.Values, word) {
		return policy.Text(text), nil
	}
	value, outcome := getUnknownEnumResult(entry)
	issue := describeUnknownValue(entry, text, outcome)
	intended := strings.ToUpper(strings.Trim(text, `[]"'`))
	meansUnset := entry.Default == "" && value == nil && (intended == "NONE" || isFalse(intended))
	if intended == entry.Default || entry.Name == "BACKFILLPOLICY" && isTrue(intended) || meansUnset {
		if value == nil || value.String() == entry.Default { // the intended value is the default
			issue.withSeverity(diag.Note)
		}
	}
	return value, issue
}

// getUnknownEnumResult returns the value that Maui stores for an unknown word, and the consequence, as the end of
// a message.
func getUnknownEnumResult(entry *schema.Setting) (policy.Value, string) {
	switch string(entry.Scope) + " " + entry.Name {
	case "parameter PREEMPTPOLICY":
		return clearedEnum, "so the policy is cleared and no job is preempted"
	case "parameter FSPOLICY":
		return nil, "so fairshare stays off"
	case "parameter SERVERMODE", "SCHEDCFG MODE":
		return nil, "so it runs in NORMAL mode and starts real jobs"
	case "parameter NODEACCESSPOLICY":
		return policy.Text("SHARED"), "so nodes stay SHARED"
	case "RMCFG TYPE":
		return clearedEnum, "so it has no resource manager and sees no nodes or jobs"
	case "SRCFG PERIOD":
		return policy.Text("DAY"), "so the period is DAY"
	}
	if entry.Default != "" {
		return nil, "so it stays " + entry.Default
	}
	return nil, "so it sets nothing"
}

// describeUnknownValue returns the issue with a word that is not one of entry.Values. outcome ends the message.
func describeUnknownValue(entry *schema.Setting, word, outcome string) *parseIssue {
	issue := newIssue(RuleUnknownValue, "Maui does not know %s as a value of %s, %s", word, entry.Name, outcome)
	unquoted := strings.Trim(word, `"'`)
	unsupported, _ := schema.LookupUnsupported(entry.Scope, entry.Name, word)
	switch {
	case slices.Contains(entry.Values, unquoted):
		issue.withReplacement(unquoted).withHelp("the quotes are part of the value: write " + unquoted)
	case slices.Contains(entry.Values, strings.ToUpper(unquoted)):
		issue.withReplacement(strings.ToUpper(unquoted)).rule = RuleWrongCase
	case unsupported.Instead != "":
		issue.withHelp("Maui's equivalent is " + unsupported.Instead)
	case diag.FindClosestMatch(word, entry.Values) != "":
		issue.withHelp(diag.FormatSuggestion(word, entry.Values))
	default:
		issue.withHelp("the values are " + strings.Join(entry.Values, ", "))
	}
	if unsupported.Moab {
		issue.rule = RuleMoabName
	}
	return issue
}
