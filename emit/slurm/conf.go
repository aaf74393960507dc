package slurm

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// formatSlurmConf returns the text of slurm.conf: the parameters, the nodes, the other named records and the
// partitions.
func formatSlurmConf(site *slurm.Deployment) string {
	var text strings.Builder
	text.WriteString(emit.Header)
	if site.Releases.IsStated {
		fmt.Fprintf(&text, "# qpolicy: slurm %s\n", site.Releases)
	}
	text.WriteString(emit.FormatComment("For Slurm "+site.Releases.String()+". MIGRATION.md says what each key of the policy becomes.") + "\n")
	for _, s := range site.Parameters {
		if s.Explanation != "" {
			text.WriteString(emit.FormatComment(s.Name + ": " + s.Explanation))
		}
		for _, line := range slurm.SplitParameter(s) {
			text.WriteString(formatAssignment(line) + "\n")
		}
	}
	text.WriteString("\n")
	for _, n := range site.Nodes {
		text.WriteString("NodeName=" + slurm.FormatHostList(n.Hosts) + formatAssignments(n.Settings) + "\n")
	}
	for _, record := range site.Records {
		if record.Name != "" {
			text.WriteString(formatAssignment(policy.Setting{Name: string(record.Scope), Value: policy.Text(record.Name)}) + formatAssignments(record.Settings) + "\n")
		}
	}
	text.WriteString("\n")
	for _, p := range site.Partitions.All() {
		text.WriteString("PartitionName=" + p.Name + formatAssignments(p.Settings) + "\n")
	}
	return text.String()
}

// formatAssignments returns the settings as NAME=VALUE, each preceded by a space.
func formatAssignments(line policy.Settings) string {
	var text strings.Builder
	for _, s := range line {
		text.WriteString(" " + formatAssignment(s))
	}
	return text.String()
}

// formatAssignment returns NAME=VALUE, with "#" escaped, and in quotes if the value is empty or has a blank. A value from a
// slurm block has no quote, backslash or line break.
func formatAssignment(s policy.Setting) string {
	value := strings.ReplaceAll(s.Value.String(), "#", `\#`)
	if value == "" || strings.ContainsAny(value, " \t") {
		value = `"` + value + `"`
	}
	return s.Name + "=" + value
}

// formatRecords returns the text of the file, such as gres.conf, that holds the site's records of scope, or "" if there
// are none.
func formatRecords(site *slurm.Deployment, scope schema.Scope) string {
	var text strings.Builder
	for _, record := range site.Records {
		for line := range record.SplitLines() {
			if record.Scope == scope {
				text.WriteString(formatAssignments(line)[len(" "):] + "\n")
			}
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return emit.Header + text.String()
}
