// Package maui prints a cluster's maui.cfg, in a form that Maui reads back unchanged.
package maui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// FormatConfig returns the text of maui.cfg.
func FormatConfig(c *policy.Cluster) string {
	var out strings.Builder
	out.WriteString(emit.Header)
	for _, group := range parameterGroups {
		writeBlock(&out, group.title, formatParameterRows(c.Maui.Parameters, group.title))
	}
	sections := orderSections(&c.Maui)
	for len(sections) > 0 {
		var rows []row
		scope := sections[0].Scope
		for ; len(sections) > 0 && sections[0].Scope == scope; sections = sections[1:] {
			rows = append(rows, formatSectionRows(sections[0])...)
		}
		writeBlock(&out, sectionGroups[getSectionOrder(scope)].title, rows)
	}
	return out.String()
}

// row is one statement.
type row struct{ explanation, name, value string }

// writeBlock writes rows in aligned columns under the comment title, with each distinct explanation once. It writes nothing if rows is
// empty.
func writeBlock(out *strings.Builder, title string, rows []row) {
	if len(rows) == 0 {
		return
	}
	width := 0
	for _, r := range rows {
		width = max(width, len(r.name))
	}
	out.WriteString("\n" + emit.FormatComment(title))
	isExplained := map[string]bool{}
	for _, r := range rows {
		if r.explanation != "" && !isExplained[r.explanation] { // write each explanation once for each block
			isExplained[r.explanation] = true
			out.WriteString(emit.FormatComment(strings.ReplaceAll(r.explanation, "#", ""))) // Maui obeys #INCLUDE inside a comment
		}
		out.WriteString(strings.TrimRight(fmt.Sprintf("%-*s  %s", width, r.name, r.value), " ") + "\n")
	}
}

// The titles of the groups that no affix selects.
const (
	generalTitle = "Scheduling"
	indexedTitle = "By partition or index" // last, since a line with no index inherits the one before it
)

// parameterGroups lists the blocks of parameters, each with the prefixes and suffixes of its names.
var parameterGroups = []struct{ title, affixes string }{
	{title: "Server", affixes: "SERVER ADMIN LOG RM CHECKPOINT CLIENT STAT"},
	{title: generalTitle},
	{title: "Nodes", affixes: "NODEA NODES NODEL JOBNODE"},
	{title: "Backfill and reservations", affixes: "BACKFILL BF RESERVATION RESDEPTH"},
	{title: "Fairshare", affixes: "FS"},
	{title: "Priority", affixes: "WEIGHT CAP ENABLENEG REJECTNEG JOBPRIO"},
	{title: indexedTitle},
}

// getGroupTitle returns the title of the block of maui.cfg in which the named parameter is written, by its index, prefix or suffix.
func getGroupTitle(name string) string {
	if strings.Contains(name, "[") {
		return indexedTitle
	}
	for _, group := range parameterGroups {
		for affix := range strings.FieldsSeq(group.affixes) {
			if strings.HasPrefix(name, affix) || strings.HasSuffix(name, affix) {
				return group.title
			}
		}
	}
	return generalTitle
}

// formatParameterRows returns the rows of those parameters that belong in the block with title.
func formatParameterRows(parameters policy.Settings, title string) []row {
	var rows []row
	for _, s := range parameters {
		if getGroupTitle(s.Name) == title {
			rows = append(rows, row{explanation: s.Explanation, name: sanitizeWord(s.Name), value: formatValue(schema.Parameter, s.Name, s.Value)})
		}
	}
	return rows
}

type sectionGroup struct {
	scope schema.Scope
	title string
}

var sectionGroups = []sectionGroup{
	{scope: schema.SchedCfg, title: "Scheduler"},
	{scope: schema.RMCfg, title: "Resource manager"},
	{scope: schema.AMCfg, title: "Allocation manager"},
	{scope: schema.NodeCfg, title: "Node settings"},
	{scope: schema.QOSCfg, title: "Qualities of service"},
	{scope: schema.SysCfg, title: "Every job"},
	{scope: schema.ClassCfg, title: "Queues"},
	{scope: schema.AccountCfg, title: "Accounts"},
	{scope: schema.GroupCfg, title: "Groups"},
	{scope: schema.UserCfg, title: "Users"},
	{scope: schema.SRCfg, title: "Standing reservations"},
}

// getSectionOrder returns the index of scope in sectionGroups, which is its position in maui.cfg, or -1.
func getSectionOrder(scope schema.Scope) int {
	return slices.IndexFunc(sectionGroups, func(s sectionGroup) bool { return s.scope == scope })
}

// orderSections returns copies of the sections of m, grouped by scope, with their attributes in the order of
// orderAttributes. It preserves the order in which Maui first sees each partition.
func orderSections(m *policy.Maui) []*policy.Section {
	grouped := slices.Clone(m.Sections.All())
	slices.SortStableFunc(grouped, func(a, b *policy.Section) int { return getSectionOrder(a.Scope) - getSectionOrder(b.Scope) })
	buildOrdered := func(keepPartitionOrder bool) *policy.Maui {
		ordered := &policy.Maui{Parameters: m.Parameters}
		for _, s := range grouped {
			ordered.GetOrCreateSection(s.Scope, s.Name, s.Range).Settings = orderAttributes(s.Settings, keepPartitionOrder)
		}
		return ordered
	}
	if candidate := buildOrdered(false); slices.Equal(candidate.ListDeclaredPartitions(), m.ListDeclaredPartitions()) {
		return candidate.Sections.All()
	}
	return buildOrdered(true).Sections.All()
}

// orderAttributes returns a copy of settings in which QLIST follows QDEF, PLIST follows PDEF and ACCESS follows FLAGS, since
// Maui would otherwise clear the first of each pair. If keepPartitionOrder is true, Maui must still see the partitions of PLIST
// first: a PLIST with a suffix such as "&" also stays in its position, without that suffix, and one without a suffix is not
// moved.
func orderAttributes(settings policy.Settings, keepPartitionOrder bool) policy.Settings {
	ordered := slices.Clone(settings)
	findIndex := func(name string) int {
		return slices.IndexFunc(ordered, func(s policy.Setting) bool { return s.Name == name })
	}
	for _, names := range []struct{ cleared, clearing string }{
		{cleared: setting.Credential.QList.Name, clearing: setting.Credential.QDef.Name},
		{cleared: setting.Credential.PList.Name, clearing: setting.Credential.PDef.Name},
		{cleared: setting.SRCfg.Access.Name, clearing: setting.SRCfg.Flags.Name},
	} {
		clearedIndex := findIndex(names.cleared)
		clearingIndex := findIndex(names.clearing)
		if clearedIndex < 0 || clearingIndex < clearedIndex {
			continue
		}
		allowList, _ := ordered[clearedIndex].Value.(policy.AllowList)
		keepsCopy := keepPartitionOrder && names.cleared == setting.Credential.PList.Name
		if keepsCopy && allowList.Mode == policy.Adds {
			continue
		}
		ordered = slices.Insert(ordered, clearingIndex+1, ordered[clearedIndex])
		if keepsCopy {
			ordered[clearedIndex].Value = policy.AllowList{Names: allowList.Names}
		} else {
			ordered = slices.Delete(ordered, clearedIndex, clearedIndex+1)
		}
	}
	return ordered
}

// lineWidth is the length at which a statement's attributes continue in a repeated statement. It is far below
// Maui's limit.
const lineWidth = 80

// formatSectionRows returns the lines of one statement such as USERCFG[alice]. A new line starts where the explanation changes or lineWidth
// is reached.
func formatSectionRows(section *policy.Section) []row {
	name := sanitizeWord(section.Label())
	rows := []row{{name: name}}
	for _, s := range section.Settings {
		for _, part := range splitValue(section.Scope, s) {
			word := sanitizeWord(s.Name) + "=" + formatValue(section.Scope, s.Name, part)
			switch last := &rows[len(rows)-1]; {
			case last.value == "":
				last.explanation = s.Explanation
				last.value = word
			case s.Explanation != last.explanation || len(last.value)+len(word) >= lineWidth:
				rows = append(rows, row{explanation: s.Explanation, name: name, value: word})
			default:
				last.value += " " + word
			}
		}
	}
	return rows
}
