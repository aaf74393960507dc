package build

import (
	"fmt"
	"path/filepath"

	"github.com/qpolicy/qpolicy/compile/toslurm"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	emitslurm "github.com/qpolicy/qpolicy/emit/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// ListSlurmFiles returns the files of a migration to Slurm, including slurm.conf and MIGRATION.md. A file that the site does
// not need has an empty Text.
func ListSlurmFiles(migration *toslurm.Migration) []File {
	var files []File
	for _, file := range emitslurm.FormatFiles(migration) {
		files = append(files, File(file))
	}
	return files
}

// SummarizeMigration returns a line with the Slurm releases, the numbers of settings that are carried over,
// approximated and lost, and the path of MIGRATION.md.
func SummarizeMigration(migration *toslurm.Migration, outputDirectory string) string {
	counts := map[migrationlog.Status]int{}
	for _, entry := range migration.Log {
		counts[entry.Status]++
	}
	return fmt.Sprintf("For Slurm %s: %s carried over, %d approximated, %d lost. Read %s.", migration.Releases,
		diag.FormatCount(counts[migrationlog.Carried], "setting"), counts[migrationlog.Approximated], counts[migrationlog.Lost],
		filepath.Join(outputDirectory, "MIGRATION.md"))
}
