package slurm

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// maxValueLength limits the width of a value in MIGRATION.md.
const maxValueLength = 80

// formatMigrationGuide returns MIGRATION.md: an installation step for each of files, and the status of every setting, the lost
// ones first.
func formatMigrationGuide(site *toslurm.Migration, files []File) string {
	var text strings.Builder
	fmt.Fprintf(&text, "<!-- %s -->\n\n# Moving to Slurm\n\nWhat becomes of each setting of %s on Slurm %s.\n\n## Steps\n\n",
		strings.Trim(emit.Header, "# \n"), format.RenderCodeSpan(site.Name), site.Releases)
	steps := map[string]string{
		"slurm.conf":      "Copy it to /etc/slurm on every host.",
		"gres.conf":       "Copy it beside slurm.conf.",
		"cgroup.conf":     "Copy it beside slurm.conf.",
		"topology.conf":   "Copy it beside slurm.conf.",
		"sacctmgr.dump":   "It has what sacctmgr.sh sets, for qpolicy check. It needs no installation.",
		"job_submit.lua":  "Copy it beside the controller's slurm.conf.",
		"sacctmgr.sh":     "Start slurmdbd and run this before slurmctld starts, which needs its QOS. Run it again whenever users are added.",
		"reservations.sh": "Run it once slurmctld is up.",
	}
	for i, f := range files {
		fmt.Fprintf(&text, "%d. `%s`: %s\n", i+1, f.Name, steps[f.Name])
	}
	if len(site.Remarks) > 0 {
		text.WriteString("\n## Differences for the whole site\n\n- " + strings.Join(site.Remarks, "\n- ") + "\n")
	}
	for _, part := range []struct {
		status       migrationlog.Status
		title, notes string
	}{
		{status: migrationlog.Lost, title: "Lost", notes: "why"},
		{status: migrationlog.Approximated, title: "Approximated", notes: "how behaviour differs"},
		{status: migrationlog.Carried, title: "Carried over", notes: "note"},
	} {
		var rows []string
		for _, entry := range site.Log {
			if entry.Status == part.status {
				rows = append(rows, formatLogRow(entry))
			}
		}
		if rows != nil {
			fmt.Fprintf(&text, "\n## %s (%d)\n\n| line | of | setting | on Slurm | %s |\n| --- | --- | --- | --- | --- |\n%s", part.title, len(rows), part.notes, strings.Join(rows, ""))
		}
	}
	return text.String()
}

// formatLogRow returns entry as a row of a table of MIGRATION.md, with its value truncated to maxValueLength.
func formatLogRow(entry *migrationlog.Entry) string {
	setting := entry.Key
	if entry.Value != "" {
		setting += " = " + format.TruncateText(entry.Value, maxValueLength)
	}
	return fmt.Sprintf("| %s | %s | %s | %s | %s |\n", formatCodeCell(formatPosition(entry.Range)), formatCodeCell(entry.Subject), formatCodeCell(setting),
		formatTextCell(strings.Join(entry.SlurmSettings, ", ")), formatTextCell(strings.Join(entry.Notes, " ")))
}

// formatPosition returns the position of sourceRange, or "" if it has no file. It omits the directory, so that the page
// does not depend on where the build runs.
func formatPosition(sourceRange diag.Range) string {
	if !sourceRange.IsValid() || sourceRange.File.Name == "" {
		return ""
	}
	return filepath.Base(sourceRange.String())
}

// formatCodeCell formats the user's text as a code span in a table cell.
func formatCodeCell(text string) string {
	if text == "" {
		return ""
	}
	return format.EscapeTableCell(format.RenderCodeSpan(text))
}

// formatTextCell escapes a note, which may quote a name, for a table cell.
func formatTextCell(text string) string {
	var out strings.Builder
	hasPairedBackticks := strings.Count(text, "`")%2 == 0
	for _, r := range format.SanitizeText(text) {
		if strings.ContainsRune(`\|<[*&`, r) || r == '`' && !hasPairedBackticks {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
