// Package slurm prints the files of a Slurm site.
package slurm

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/toslurm"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// File is one generated file. One whose name ends in .sh is a script.
type File struct{ Name, Text string }

// FormatFiles returns all files of a migration. A file that the site does not need has an empty Text.
func FormatFiles(migration *toslurm.Migration) []File {
	site := &migration.Deployment
	files := []File{
		{Name: "slurm.conf", Text: formatSlurmConf(site)},
		{Name: "gres.conf", Text: formatRecords(site, schema.SlurmGres)},
		{Name: "cgroup.conf", Text: formatRecords(site, schema.SlurmCgroup)},
		{Name: "topology.conf", Text: formatRecords(site, schema.SlurmTopology)},
		{Name: "job_submit.lua", Text: formatSubmitScript(site)},
		{Name: "sacctmgr.sh", Text: formatAccountingScript(site)},
		{Name: "sacctmgr.dump", Text: formatDump(site.Database)},
		{Name: "reservations.sh", Text: formatReservationScript(site)},
	}
	needed := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Text == "" })
	return append(files, File{Name: "MIGRATION.md", Text: formatMigrationGuide(migration, needed)})
}
