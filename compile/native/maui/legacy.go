package maui

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// readLegacyParameter stores and logs a parameter that is an alias of an XCFG attribute, such as SRHOSTLIST[name]. index is the
// one that Maui uses for the statement, and word is its value. A parameter of the bank, or one of the resource manager without
// an index, goes to the first such section. It logs as ignored a missing index that is required, and each BANK parameter but
// the one that Maui applies.
func (r *reader) readLegacyParameter(entry *schema.Setting, index string, word mauicfg.Word, statement mauicfg.Statement) {
	label, attribute, _ := strings.Cut(cmp.Or(entry.AliasOf, "SRCFG RESOURCES"), " ")
	scopeName, isDefault := strings.CutSuffix(label, "["+policy.Default+"]")
	scope := schema.Scope(scopeName)
	modern := schema.Lookup(scope, attribute)
	switch {
	case isDefault:
		r.readLegacyLimit(entry, modern, word)
		return
	case scope == schema.AMCfg && r.findAppliedBankParameter() != statement.Name.Text:
		r.recordResult(policy.Ignored, statement.Name.Range, newIssue(RuleOldStyle, "Maui applies only one BANK parameter, here %s, and skips %s", r.findAppliedBankParameter(), statement.Name.Text).
			withHelp("write AMCFG[bank] "+attribute+"="+word.Text).withSeverity(diag.Warning))
		return
	case scope == schema.AMCfg || scope == schema.RMCfg && index == "":
		index = defaultManagerName
		if all := r.maui.ListSections(scope); len(all) > 0 {
			index = all[0].Name
		}
	case index == "":
		r.recordResult(policy.Ignored, statement.Name.Range, newMissingIndexIssue(entry.Name))
		return
	}
	section := r.maui.GetOrCreateSection(scope, index, statement.Index.Range.Or(statement.Name.Range))
	if entry.Name == "SRRESOURCES" {
		issue := newIssue(RuleOldStyle, "Maui ignores the value of SRRESOURCES and makes the task empty, so nothing is reserved").
			withHelp("write SRCFG[" + index + "] RESOURCES=PROCS:N")
		r.storeSetting(&section.Settings, policy.Setting{Name: attribute, Value: policy.List{"PROCS:0"}, Range: word.Range}, issue)
		return
	}
	text := convertLegacyValue(entry, word.Text)
	value, issue := parseSettingValue(modern, text)
	if issue != nil && text != word.Text {
		issue.replacement = ""
	}
	r.storeAttribute(section, policy.Setting{Name: attribute, Value: value, Range: word.Range}, issue)
}

func newMissingIndexIssue(name string) *parseIssue {
	return newIssue(RuleIndex, "%s has no index, so Maui ignores the line", name).withHelp("write " + name + "[name], with no space before the bracket")
}

// convertLegacyValue converts the value of a legacy parameter to the syntax of its attribute.
func convertLegacyValue(entry *schema.Setting, text string) string {
	switch entry.Name {
	case "SRMAXTIME": // always a requirement
		return text + "*"
	case "SRFEATURES":
		return "[" + strings.Join(strings.Fields(text), "][") + "]"
	}
	return strings.Join(strings.Fields(text), ",")
}

// findAppliedBankParameter returns the only BANK parameter that Maui applies: the first in alphabetical order. It returns "" if
// the file has none.
func (r *reader) findAppliedBankParameter() string {
	for _, entry := range schema.ListSettings(schema.Parameter) {
		if strings.HasPrefix(entry.Name, "BANK") && r.hasStatement[entry.Name] {
			return entry.Name
		}
	}
	return ""
}

// readLegacyLimit reads a parameter such as MAXJOBPERUSERCOUNT into the attribute modern of the DEFAULT credential, and logs
// it. word is its value. A name that starts with SMAX sets the soft limit, and a boolean such as MAXJOBPERUSERPOLICY can unset
// the attribute.
func (r *reader) readLegacyLimit(entry, modern *schema.Setting, word mauicfg.Word) {
	if entry.Type == schema.Boolean {
		r.readLegacyLimitSwitch(entry, modern, word)
		return
	}
	value, issue := parseByType(entry, word.Text)
	n, ok := value.(policy.Int)
	if !ok {
		r.recordResult(policy.Ignored, word.Range, issue)
		return
	}
	section := r.maui.GetOrCreateSection(modern.Scope, policy.Default, word.Range)
	limit := policy.Limit{Soft: int64(n), Hard: int64(n)}
	if strings.HasPrefix(entry.Name, "SMAX") {
		if existing, isSet := (setting.Key[policy.Limit]{Name: modern.Name}).Lookup(section.Settings); isSet {
			limit.Hard = existing.Hard
		}
		r.suppressOverride(section, modern.Name)
	}
	switch {
	case issue != nil || modern.Effect != schema.NotWithTorque:
	case strings.Contains(entry.Name, "PROC"):
		issue = newIssue(RuleOldStyle, "Maui stores %s as a limit on nodes, which Torque jobs never reach", entry.Name).
			withHelp("write " + string(modern.Scope) + "[DEFAULT] MAXPROC=" + n.String())
	default:
		issue = describeNoEffect(modern, word.Text)
	}
	r.storeSetting(&section.Settings, policy.Setting{Name: modern.Name, Value: limit, Range: word.Range}, issue)
}

// readLegacyLimitSwitch logs a parameter such as MAXJOBPERUSERPOLICY and, unless its value word is true, unsets the
// attribute modern of the DEFAULT credential. Maui applies it after the hard limit and before the soft limit.
func (r *reader) readLegacyLimitSwitch(entry, modern *schema.Setting, word mauicfg.Word) {
	stem := strings.TrimSuffix(entry.Name, "POLICY")
	if section := r.maui.FindSection(modern.Scope, policy.Default); section != nil && !isTrue(word.Text) {
		section.Unset(modern.Name)
	}
	switch _, issue := parseBoolean(entry, word.Text); {
	case !isTrue(word.Text) && r.hasStatement["S"+stem+"COUNT"]:
		r.recordResult(policy.Ignored, word.Range, newIssue(RuleOldStyle, "%s %s does not disable the limit: Maui applies S%sCOUNT after it", entry.Name, word.Text, stem).
			withHelp("remove the COUNT lines to disable the limit"))
	case issue != nil:
		r.recordResult(policy.Misread, word.Range, issue)
	default:
		r.recordResult(policy.Applied, word.Range, nil)
	}
}
