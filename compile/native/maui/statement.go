package maui

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// readStatement stores and logs one parameter or XCFG statement. It only logs one that is unknown, an indented parameter, and,
// except as readTemplateLine describes, one with a template placeholder such as {{ host }}.
func (r *reader) readStatement(statement mauicfg.Statement) {
	entry := schema.Lookup(schema.Parameter, statement.Name.Text)
	switch {
	case HasPlaceholder(statement.Range.Text()):
		r.readTemplateLine(entry, statement)
	case entry == nil:
		r.reportUnknownStatement(statement)
	case entry.Type == schema.AttributeList:
		r.checkSpecialCharacters(statement)
		r.readSection(schema.Scope(entry.Name), statement)
	case statement.Indented && !r.isLenient:
		r.reportIndentedParameter(statement)
	default:
		r.checkSpecialCharacters(statement)
		r.readParameter(entry, statement)
	}
}

// HasPlaceholder reports whether text has a placeholder of ERB (<%), Jinja ({{ or {%), a shell (${) or configure (@NAME@).
func HasPlaceholder(text string) bool {
	if strings.Contains(text, "<%") || strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "${") {
		return true
	}
	parts := strings.Split(text, "@")
	return len(parts) > 2 && slices.ContainsFunc(parts[1:len(parts)-1], func(name string) bool {
		return name != "" && strings.Trim(name, scan.Alphanumerics+"_") == ""
	})
}

// startupParameters decide whether Maui starts, and whether it reaches pbs_server.
var startupParameters = []string{"SERVERHOST", "SERVERPORT", "SERVERMODE", "ADMIN1", "RMCFG", "RMTYPE", "RMHOST", "RMSERVER", "RMPORT"}

// readTemplateLine logs a statement with a placeholder as unsupported. It stores only what does not depend on the
// placeholder: that an object exists, or that a required parameter is set.
func (r *reader) readTemplateLine(entry *schema.Setting, statement mauicfg.Statement) {
	issue := newIssue(RuleUnmodelled, "this line has a template placeholder, so it is not checked").withSeverity(diag.Note)
	if entry != nil && slices.Contains(startupParameters, entry.Name) {
		issue = newIssue(RuleUnmodelled, "%s has a template placeholder, and Maui schedules no job unless it is expanded", entry.Name).withSeverity(diag.Warning)
	}
	r.recordResult(policy.Unsupported, statement.Range, issue.withHelp("check the file that the template produces"))
	switch {
	case entry == nil:
	case entry.Name == "SERVERHOST":
		r.maui.Parameters.Set(policy.Setting{Name: entry.Name, Value: policy.Text(statement.Rest.Text), Range: statement.Rest.Range})
	case entry.Name == "ADMIN1":
		r.maui.Parameters.Set(policy.Setting{Name: entry.Name, Value: policy.List{statement.Rest.Text}, Range: statement.Rest.Range})
	case entry.Name == "RMCFG" || entry.Type == schema.AttributeList && statement.Index.Text != "" && !HasPlaceholder(statement.Index.Text):
		r.maui.GetOrCreateSection(schema.Scope(entry.Name), cmp.Or(statement.Index.Text, defaultManagerName), statement.Index.Range.Or(statement.Range))
	}
}

// reportIndentedParameter logs a parameter that Maui ignores because white space or a byte order mark precedes it.
func (r *reader) reportIndentedParameter(statement mauicfg.Statement) {
	line := statement.Range.Line()
	indent := line.Slice(0, statement.Range.Start-line.Start)
	issue := newIssue(RuleIndented, "Maui ignores %s, because it does not start in column one", statement.Name.Text).withHelp("remove the indentation")
	if indent.Len() == 0 {
		issue = newIssue(RuleEncoding, "the file's byte order mark hides %s from Maui", statement.Name.Text).withHelp("save the file as ASCII, without a byte order mark")
	} else {
		issue.withEdit(indent, "")
	}
	r.recordResult(policy.Ignored, statement.Name.Range, issue)
}

// reportUnknownStatement logs as ignored a statement whose name is not a parameter, such as an attribute on a line of
// its own.
func (r *reader) reportUnknownStatement(statement mauicfg.Statement) {
	assigns := strings.HasPrefix(statement.Range.From(len(statement.Name.Text)).Text(), "=")
	isAttribute := slices.ContainsFunc(schema.Scopes, func(scope schema.Scope) bool {
		return strings.HasSuffix(string(scope), "CFG") && schema.Lookup(scope, statement.Name.Text) != nil
	})
	if assigns && isAttribute {
		r.recordResult(policy.Ignored, statement.Range, newIssue(RuleStrayText, "%s is an attribute, and on a line of its own Maui ignores it", statement.Name.Text).
			withHelp("start the line with its statement, such as USERCFG[name], or join it to the line above, if that was wrapped"))
		return
	}
	r.recordResult(policy.Ignored, statement.Name.Range, describeUnknownName(schema.Parameter, statement.Name.Text))
}

// describeUnknownName returns the issue with a parameter or attribute that Maui does not have.
func describeUnknownName(scope schema.Scope, name string) *parseIssue {
	kind := "an attribute of " + string(scope)
	if scope == schema.Parameter {
		kind = "a parameter"
	}
	issue := newIssue(RuleUnknownName, "%.64q is not %s, so Maui skips it", name, kind)
	unsupported, isKnown := schema.LookupUnsupported(scope, name)
	switch upper := strings.ToUpper(name); {
	case schema.Lookup(scope, upper) != nil:
		return newIssue(RuleWrongCase, "Maui knows only upper-case names, so it skips %s", name).withReplacement(upper)
	case unsupported.Moab:
		issue = newIssue(RuleMoabName, "%s is Moab's, and Maui skips it", name)
		if unsupported.Instead == "" {
			return issue.withHelp("Maui has no equivalent: remove it").withSeverity(diag.Warning)
		}
		return issue.withHelp("Maui's closest equivalent is " + unsupported.Instead)
	case unsupported.Instead != "":
		return issue.withHelp("Maui's name is " + unsupported.Instead)
	case isKnown:
		return issue
	case scope != schema.Parameter && schema.Lookup(schema.Parameter, name) != nil:
		return issue.withHelp(name + " is a parameter, for a line of its own")
	case name == "" || !scan.IsAlphanumeric(name[0]):
		return newIssue(RuleStrayText, "Maui skips this text, which is neither a setting nor a comment").withHelp("a comment starts with #").withSeverity(diag.Warning)
	}
	issue.withHelp(diag.FormatSuggestion(name, schema.ListNames(scope)))
	if issue.help == "" && name != strings.ToUpper(name) {
		issue.withSeverity(diag.Warning) // more likely prose than a setting
	}
	return issue
}

// checkSpecialCharacters logs the backslashes, and the first run of non-ASCII bytes other than spaces, that change a statement
// before Maui reads it.
func (r *reader) checkSpecialCharacters(statement mauicfg.Statement) {
	for _, backslash := range statement.Backslashes {
		switch {
		case backslash.NextWord.Text == "":
		case !backslash.JoinsLines:
			r.recordResult(policy.Misread, backslash.Range, newIssue(RuleBackslash, "Maui turns this backslash into a space, which ends the value").
				withHelp("in a pattern, write [0-9] for a digit and [.] for a dot"))
		case backslash.NextWord.Text[0] == '#':
			r.recordResult(policy.Misread, backslash.NextWord.Range, newIssue(RuleBackslash, "a # right after a backslash starts no comment, so Maui reads this line").
				withHelp("delete the line, or the backslash before it"))
		case startsStatement(backslash):
			r.recordResult(policy.Misread, backslash.Range, newIssue(RuleBackslash, "this backslash joins the statement at %s to this one", backslash.NextWord.Range).
				withHelp("remove the backslash").withEdit(backslash.Range, ""))
		}
	}
	for _, run := range statement.NonASCII {
		if strings.TrimSpace(run.Text()) != "" { // a no-break space works as a space
			r.recordResult(policy.Misread, run, newIssue(RuleEncoding, "Maui turns %+.8q into spaces, like every byte that is not ASCII", run.Text()).
				withHelp("retype it in ASCII"))
			return
		}
	}
}

// startsStatement reports whether the word after a backslash was meant to start a statement.
func startsStatement(backslash mauicfg.Backslash) bool {
	name, _, _ := strings.Cut(backslash.NextWord.Text, "[")
	return backslash.JoinsLines && schema.Lookup(schema.Parameter, name) != nil
}

// hasSpecialCharacterIssue reports whether checkSpecialCharacters logs an issue for statement, which then explains any
// stray words in it.
func hasSpecialCharacterIssue(statement mauicfg.Statement) bool {
	return slices.ContainsFunc(statement.NonASCII, func(run diag.Range) bool { return strings.TrimSpace(run.Text()) != "" }) ||
		slices.ContainsFunc(statement.Backslashes, func(backslash mauicfg.Backslash) bool {
			return backslash.NextWord.Text != "" && (!backslash.JoinsLines || backslash.NextWord.Text[0] == '#' || startsStatement(backslash))
		})
}

// detectMoab reports whether a file is for Moab, with the range of the evidence: its name says so, or it uses
// Moab's parameters and lacks the ADMIN1 that Maui requires.
func detectMoab(file *diag.File, statements []mauicfg.Statement) (diag.Range, bool) {
	var first diag.Range
	names := map[string]bool{}
	hasAdmin := false
	hasSchedCfg := false
	for _, statement := range statements {
		unsupported, _ := schema.LookupUnsupported(schema.Parameter, statement.Name.Text)
		isMoabScheduler := statement.Name.Text == "SCHEDCFG" && strings.EqualFold(statement.Index.Text, "moab")
		if unsupported.Moab || isMoabScheduler {
			first = first.Or(statement.Name.Range)
			names[statement.Name.Text] = true
		}
		hasAdmin = hasAdmin || statement.Name.Text == "ADMIN1"
		hasSchedCfg = hasSchedCfg || statement.Name.Text == "SCHEDCFG"
	}
	name := strings.ToLower(filepath.Base(file.Name))
	hasMoabFileName := strings.Contains(name, "moab") && !strings.Contains(name, "maui")
	usesMoabParameters := hasSchedCfg && (names["ADMINCFG"] || len(names) >= 2) || len(names) >= 5
	return first.Or(file.FullRange().Slice(0, 0)), hasMoabFileName || !hasAdmin && usesMoabParameters
}

// describeNoEffect returns the issue with a setting that Maui accepts and never uses. text is its value: the issue is only a
// note if that matches what Maui does anyway, and an error for a limit or an access restriction.
func describeNoEffect(entry *schema.Setting, text string) *parseIssue {
	issue := newIssue(RuleNoEffect, "%s has no effect in Maui", entry.Name).withHelp(entry.Note)
	if entry.Scope != schema.Parameter {
		issue.message = entry.Name + " has no effect on " + string(entry.Scope)
	}
	if strings.HasPrefix(entry.Note, "no handler") || strings.HasPrefix(entry.Note, "name is known") || entry.Note == "" {
		issue.withHelp("remove it")
	}
	isLimit := entry.Type == schema.Limit || entry.Name == "MAXNODEPERJOB"
	isInformational := strings.HasSuffix(entry.Name, "NAME") || entry.Name == "SERVERHOMEDIR" || entry.Name == "SERVERCONFIGFILE"
	isDisabled := isFalse(text) && (entry.Type != schema.Time || entry.Default == "")
	switch {
	case isInformational || isDisabled || text == entry.Default || text == "SHARED" || isLimit && text == "-1":
		issue.withSeverity(diag.Note) // the value matches the actual behaviour
	case entry.Effect == schema.NotWithTorque && isLimit:
		issue = newIssue(RuleNotEnforced, "Maui never counts the nodes of Torque jobs, so %s limits nothing", entry.Name).
			withHelp("limit processors with MAXPROC, and a job's nodes with the queue's resources_max.nodect")
	case entry.Effect == schema.NotWithTorque:
		issue.withSeverity(diag.Note).message = entry.Name + " has no effect with Torque"
	case entry.Note == "stored but never checked":
		issue = newIssue(RuleNotEnforced, "Maui stores %s, but never checks it", entry.Name).
			withHelp("MAXPE counts memory; a queue's resources_max and resources_min bound each job")
	case entry.Name == "HOSTLIST":
		issue.withSeverity(diag.Error).withHelp("confine a queue with its acl_hosts or resources_default.neednodes")
	case entry.Name == "ACCESS" || entry.Name == "NODEACCESSPOLICY":
		issue.withSeverity(diag.Error).withHelp("use JOBFLAGS=DEDICATEDNODE on a class, or the parameter NODEACCESSPOLICY")
	case entry.Scope.IsCredential() && (isLimit || strings.HasPrefix(entry.Note, "works only")) && entry.Name != "ADEF":
		issue.withSeverity(diag.Error)
	}
	return issue
}

// parseSettingValue parses the value of any catalogued setting. For a setting without effect, the value is nil and the
// issue says so. One that has no effect only with Torque gets both a value and an issue.
func parseSettingValue(entry *schema.Setting, text string) (policy.Value, *parseIssue) {
	if entry.Effect == schema.NoEffect {
		return nil, describeNoEffect(entry, text)
	}
	value, issue := parseByType(entry, text)
	if entry.Effect == schema.NotWithTorque && issue == nil {
		issue = describeNoEffect(entry, text)
	}
	return value, issue
}
