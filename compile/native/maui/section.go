package maui

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// readSection stores and logs the attributes of an XCFG statement, such as USERCFG[name].
func (r *reader) readSection(scope schema.Scope, statement mauicfg.Statement) {
	section := r.openSection(scope, statement)
	if section == nil {
		return
	}
	attributes := mauicfg.ParseAttributes(string(scope), r.truncateStatement(statement.Rest))
	if len(attributes) == 0 {
		r.recordResult(policy.Applied, statement.Range, nil)
	}
	for i := 0; i < len(attributes); {
		end := i + 1 // words without "=" are grouped with the preceding attribute
		// A formula's terms, such as LOAD, are also the names of attributes.
		isFormula := attributes[i].Name.Text == "PRIORITYF"
		for end < len(attributes) && (isStrayWord(scope, attributes[end]) || isFormula && !attributes[end].Assigns) {
			end++
		}
		r.readAttributeWords(section, attributes[i:end], i == 0, statement)
		i = end
	}
}

// isStrayWord reports whether a word is neither an assignment nor the name of an attribute.
func isStrayWord(scope schema.Scope, attribute mauicfg.Attribute) bool {
	return attribute.Name.Text == "" || !attribute.Assigns && schema.Lookup(scope, attribute.Name.Text) == nil
}

// openSection returns the section that an XCFG statement configures, and creates it if necessary. It logs a fault in
// the statement's index, and returns nil if Maui therefore ignores the statement.
func (r *reader) openSection(scope schema.Scope, statement mauicfg.Statement) *policy.Section {
	name := statement.Index.Text
	switch {
	case statement.Unclosed:
		r.recordResult(policy.Ignored, statement.Index.Range, newIssue(RuleIndex, "the index of %s is not one word in brackets, so Maui ignores the line", scope).
			withHelp("write one line for each name"))
		return nil
	case scope == schema.SysCfg || scope == schema.SchedCfg && name == "":
		return r.maui.GetOrCreateSection(scope, "", statement.Name.Range)
	case name == "":
		issue := newMissingIndexIssue(string(scope))
		if strings.HasPrefix(statement.Rest.Text, "[") {
			issue.withEdit(statement.Range.Slice(len(statement.Name.Text), statement.Rest.Range.Start-statement.Range.Start), "")
		}
		r.recordResult(policy.Ignored, statement.Name.Range, issue)
		return nil
	case strings.ContainsAny(name, "[*,^|") && scope != schema.SRCfg:
		r.recordResult(policy.Ignored, statement.Index.Range, newIssue(RuleIndex, "an index is one literal name, never a list or a pattern, so this line matches nothing").
			withHelp("write one line for each name, or use DEFAULT"))
		return nil
	case len(name) > MaxNameLength:
		name = name[:MaxNameLength]
		r.recordResult(policy.Misread, statement.Index.Range, newIssue(RuleTooLong, "Maui truncates this name at %d characters", MaxNameLength).withHelp("use a shorter name"))
	case name != policy.Default && strings.EqualFold(name, policy.Default) && isLowerCaseDefaultSuspect(scope):
		r.recordResult(policy.Misread, statement.Index.Range, newIssue(RuleWrongCase, "only upper-case DEFAULT sets defaults: this line configures an object named %q", name).withReplacement(policy.Default))
	}
	return r.maui.GetOrCreateSection(scope, name, statement.Index.Range)
}

// isLowerCaseDefaultSuspect reports whether the index "default" in scope is probably meant as DEFAULT. A QOS or a class
// often has that name.
func isLowerCaseDefaultSuspect(scope schema.Scope) bool {
	return scope == schema.UserCfg || scope == schema.GroupCfg || scope == schema.NodeCfg
}

// readAttributeWords stores and logs the attribute words[0]. The other words follow it without an "=", and are usually
// the rest of a value that contains a space. isFirst is true for the first attribute of the statement.
func (r *reader) readAttributeWords(section *policy.Section, words []mauicfg.Attribute, isFirst bool, statement mauicfg.Statement) {
	attribute := words[0]
	fullRange := words[0].Range.Through(words[len(words)-1].Range)
	entry := schema.Lookup(section.Scope, attribute.Name.Text)
	switch {
	case !attribute.Assigns && hasSpecialCharacterIssue(statement):
		r.recordResult(policy.Ignored, fullRange, nil)
	case entry == nil && !attribute.Assigns:
		r.recordResult(policy.Ignored, fullRange, newIssue(RuleStrayText, "%.64q is not NAME=value, so Maui skips it", attribute.Text).withHelp(describeUnknownName(section.Scope, attribute.Name.Text).help))
	case entry == nil:
		r.recordResult(policy.Ignored, attribute.Name.Range, describeUnknownName(section.Scope, attribute.Name.Text))
	case !attribute.Assigns:
		r.recordResult(policy.Ignored, fullRange, describeMissingEquals(attribute, fullRange))
	default:
		var truncation *parseIssue
		if len(words) > 1 && !hasSpecialCharacterIssue(statement) && entry.Effect != schema.NoEffect {
			truncation = describeSpaceInValue(entry, words)
		}
		r.readAttribute(section, entry, attribute, isFirst, cmp.Or(truncation, checkComparison(entry, attribute.Comparison.Text)))
	}
}

// describeMissingEquals returns the issue with a known attribute name that "=" does not directly follow.
func describeMissingEquals(attribute mauicfg.Attribute, fullRange diag.Range) *parseIssue {
	after := fullRange.From(len(attribute.Text)).Text()
	switch {
	case strings.HasPrefix(after, "="):
		return newIssue(RuleBlank, "with no space after the index, Maui drops %s", attribute.Text).withHelp("put a space after the bracket").withEdit(attribute.Range.Slice(0, 0), " ")
	case strings.HasPrefix(strings.TrimSpace(after), "=") && len(strings.Fields(strings.Replace(after, "=", " ", 1))) == 1:
		return newIssue(RuleBlank, "a space before the equals sign makes Maui drop %s", attribute.Text).withReplacement(attribute.Text + strings.Join(strings.Fields(after), ""))
	}
	return newIssue(RuleBlank, "%s is not directly followed by an equals sign, so Maui drops it", attribute.Text).withHelp("write " + attribute.Text + "=value")
}

// describeSpaceInValue returns the issue with a value that ends early at a space.
func describeSpaceInValue(entry *schema.Setting, words []mauicfg.Attribute) *parseIssue {
	value := words[0].Value
	last := words[len(words)-1]
	var parts []string
	for _, w := range words[1:] {
		parts = append(parts, w.Text)
	}
	issue := newIssue(RuleBlank, "a space ends the value of %s, so Maui reads %q and skips %.64q", entry.Name, value.Text, strings.Join(parts, " "))
	joined := value.Text + strings.Join(parts, "")
	switch {
	case entry.Type == schema.Expression:
		issue.rule = RuleFormula
		joined = strings.ReplaceAll(joined, `"`, "")
	case len(parts) == 1 && (value.Text == "" || strings.ContainsAny(value.Text[len(value.Text)-1:]+parts[0][:1], ",:")):
	case entry.Type == schema.FlagList || entry.Type == schema.RegexList || entry.Type == schema.ACL:
		joined = splitFields(value.Text+","+strings.Join(parts, ","), ",").String()
	default:
		return issue.withHelp("a value has no spaces, and a comment starts with #")
	}
	if entry.Type == schema.Limit && strings.HasSuffix(value.Text, ",") {
		issue.rule = RuleLimitOff
		issue.message = "a space after the comma makes the hard limit of " + entry.Name + " 0, which disables both limits"
	}
	if _, err := ParseValue(entry, removeQuotes(joined)); err != nil {
		return issue.withHelp("write the value without spaces")
	}
	if entry.Type == schema.Expression || !strings.ContainsAny(value.Range.Through(last.Range).Text(), "#") {
		issue.withEdit(value.Range.Through(last.Range), joined)
	}
	return issue.withHelp("write " + entry.Name + "=" + joined)
}

func removeQuotes(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `"`, ""), "'", "")
}

// readAttribute stores and logs one NAME=value of section, truncated and unquoted as by Maui. cause, if not nil, is a known
// issue with the value, and is reported in place of its consequences. isFirst is true for the first attribute of the statement,
// which a double quote truncates in NODECFG.
func (r *reader) readAttribute(section *policy.Section, entry *schema.Setting, attribute mauicfg.Attribute, isFirst bool, cause *parseIssue) {
	text := attribute.Value.Text
	if maxLength := getMaxValueLength(entry.Scope); len(text) > maxLength && removeQuotes(text[maxLength:]) != "" && entry.Effect != schema.NoEffect {
		text = text[:maxLength]
		cause = newIssue(RuleTooLong, "Maui truncates the value of %s at %d characters, after %q", entry.Name, maxLength, text[maxLength-12:]).withHelp("use fewer or shorter names")
	}
	if before, _, quoted := strings.Cut(text, `"`); quoted && isFirst && entry.Scope == schema.NodeCfg {
		text = before
		if cause == nil {
			cause = newIssue(RuleFormula, "a double quote empties the first attribute of a NODECFG line").withReplacement(removeQuotes(attribute.Value.Text))
		}
	}
	text = removeQuotes(text)
	if text == "" && (entry.Type == schema.Limit || entry.Type == schema.Integer) {
		text = "0"
	}
	name, subscriptIssue := resolveSubscript(entry, attribute)
	if name == "" {
		r.recordResult(policy.Ignored, attribute.Range, subscriptIssue)
		return
	}
	value, issue := parseSettingValue(entry, text)
	if issue != nil && text != attribute.Value.Text {
		issue.replacement = ""
	}
	for _, prior := range []*parseIssue{subscriptIssue, cause} {
		if prior != nil && (issue == nil || issue.rule != RuleDaemonStops) {
			issue = prior
		}
	}
	location := attribute.Value.Range
	if location.Len() == 0 {
		location = attribute.Range
	}
	r.storeAttribute(section, policy.Setting{Name: name, Value: value, Range: location}, issue)
}

// resolveSubscript returns the name of the setting that the attribute NAME[subscript] sets, or "" if it sets none, and
// the issue if Maui drops or never enforces the subscript.
func resolveSubscript(entry *schema.Setting, attribute mauicfg.Attribute) (string, *parseIssue) {
	subscript := attribute.Subscript.Text
	fullName := entry.Name + "[" + subscript + "]"
	switch {
	case subscript == "":
		return entry.Name, nil
	case entry.Scope == schema.ClassCfg && fullName == "MAXJOB[USER]":
		return "MAXJOBPERUSER", nil
	case entry.Scope == schema.NodeCfg && strings.HasPrefix(fullName, "MAXPROC[CLASS:"):
		return fullName, nil
	case entry.Name != "MAXJOB" && entry.Name != "MAXPROC":
		return entry.Name, newIssue(RuleSubscript, "Maui drops the subscript of %s, so the limit applies to the whole %s", fullName, entry.Scope).
			withHelp("only MAXJOBPERUSER and MAXPROCPERUSER, on a class, count for each user")
	}
	issue := newIssue(RuleSubscript, "Maui never enforces %s on %s", fullName, entry.Scope).withHelp("use MAXJOBPERUSER or MAXPROCPERUSER on the class")
	if entry.Scope == schema.ClassCfg && subscript == "USER" {
		issue.withReplacement("MAXPROCPERUSER=" + attribute.Value.Text)
	}
	return "", issue
}
