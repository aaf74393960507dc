package maui

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// defaultManagerName is the name of the resource or allocation manager for legacy parameters without an index.
const defaultManagerName = "base"

// readParameter stores and logs a statement that is not an XCFG one. An alias sets the parameter or the attribute
// that replaces it.
func (r *reader) readParameter(entry *schema.Setting, statement mauicfg.Statement) {
	index := r.resolveIndex(entry, statement)
	word := r.truncateStatement(statement.Rest)
	if modern := schema.Lookup(schema.Parameter, entry.AliasOf); modern != nil {
		entry = modern
	}
	if !takesRestOfLine(entry) {
		var extra mauicfg.Word
		word, extra = word.CutWord()
		if extra.Text != "" && !hasSpecialCharacterIssue(statement) && !entry.HasNoEffect() {
			r.recordResult(policy.Ignored, extra.Range, newIssue(RuleStrayText, "%s reads one word, so Maui takes %s and skips the rest", entry.Name, word.Text).
				withHelp("remove the rest, or put # before it").withSeverity(getTrailingTextSeverity(extra.Text)))
		}
	}
	if word.Text == "" {
		word.Range = statement.Name.Range
	}
	if entry.AliasOf != "" && entry.Name != "RMEPORT" || entry.Name == "SRRESOURCES" { // RMCFG's own EPORT is broken
		r.readLegacyParameter(entry, index, word, statement)
		return
	}
	name := formatIndexedName(entry, index)
	value, issue := parseSettingValue(entry, word.Text)
	if issue == nil {
		issue = r.checkParameter(entry, name, value, statement)
	}
	r.storeSetting(&r.maui.Parameters, policy.Setting{Name: name, Value: value, Range: word.Range}, issue)
}

// getTrailingTextSeverity returns Error if text, which follows a value, starts with a unit of time or another parameter, and
// otherwise Warning, because it is probably a comment.
func getTrailingTextSeverity(text string) diag.Severity {
	first, _, _ := strings.Cut(text, " ")
	units := []string{"minute", "min", "hour", "hr", "day", "week", "h", "m", "d"}
	if schema.Lookup(schema.Parameter, first) != nil || slices.Contains(units, strings.TrimSuffix(strings.ToLower(first), "s")) {
		return diag.Error
	}
	return diag.Warning
}

// truncateStatement returns rest, the text after a statement's name, cut to Maui's statement buffer, and logs what it drops. It
// cuts nothing in Moab's file or in showconfig output.
func (r *reader) truncateStatement(rest mauicfg.Word) mauicfg.Word {
	if len(rest.Text) <= MaxStatementLength || r.isLenient {
		return rest
	}
	r.recordResult(policy.Ignored, rest.From(MaxStatementLength).Range, newIssue(RuleTooLong, "Maui reads %d characters of a statement, and drops the last %d of this one", MaxStatementLength, len(rest.Text)-MaxStatementLength).
		withHelp("give other attributes lines of their own, and shorten a host list with a pattern"))
	return rest.Slice(0, MaxStatementLength).Trim()
}

// resolveIndex returns the [index] that Maui uses for a parameter: a line without one inherits that of the previous line with
// the same name, except in Moab's file and in showconfig output. It records the index for later lines, and logs an inherited
// one that changes the meaning.
func (r *reader) resolveIndex(entry *schema.Setting, statement mauicfg.Statement) string {
	if statement.Indexed || r.isLenient {
		r.lastIndexByName[entry.Name] = statement.Index.Text
		return statement.Index.Text
	}
	index := r.lastIndexByName[entry.Name]
	if formatIndexedName(entry, index) != entry.Name {
		issue := newIssue(RuleIndex, "this line inherits the index [%s] of the last %s, so it does not set the general value", index, entry.Name)
		r.recordResult(policy.Misread, statement.Name.Range, issue.withHelp("put it before the indexed lines"))
	}
	return index
}

// formatIndexedName returns the name under which the cluster stores a parameter with index, such as NODESETPOLICY[east]. Index
// 0, and partition ALL, mean the global value, which has no brackets. Partition 1 is DEFAULT.
func formatIndexedName(entry *schema.Setting, index string) string {
	switch {
	case entry.Index == "" || index == "" || index == "0" || entry.Index == "partition" && index == "ALL":
		return entry.Name
	case entry.Index == "partition" && index == "1":
		index = policy.Default
	}
	return entry.Name + "[" + index + "]"
}

// checkParameter returns the issue with a parameter whose value is well formed, or nil: an index that has no effect, or
// a RESDEPTH that was probably meant as RESERVATIONDEPTH. name includes the index.
func (r *reader) checkParameter(entry *schema.Setting, name string, value policy.Value, statement mauicfg.Statement) *parseIssue {
	const minPlausibleSlots = 8 // a smaller RESDEPTH was probably meant as RESERVATIONDEPTH
	slots, _ := value.(policy.Int)
	switch {
	case name != entry.Name && strings.HasPrefix(entry.Note, "only the unindexed value"):
		return newIssue(RuleNoEffect, "%s does not affect scheduling: only the unindexed value does", name).withHelp("remove the index")
	case name == "RESDEPTH" && statement.Indexed:
		return newIssue(RuleResDepth, "showconfig prints RESERVATIONDEPTH as RESDEPTH[%s], but here it leaves each node %d reservation slots", statement.Index.Text, slots).
			withHelp("write RESERVATIONDEPTH").withEdit(statement.Name.Range, "RESERVATIONDEPTH").withSeverity(diag.Error)
	case name == "RESDEPTH" && slots < minPlausibleSlots && !r.hasStatement["RESERVATIONDEPTH"]:
		return newIssue(RuleResDepth, "RESDEPTH %d leaves each node %d reservation slots, one of which each running job needs", slots, slots).
			withHelp("the number of waiting jobs that get a reservation is RESERVATIONDEPTH")
	}
	return nil
}
