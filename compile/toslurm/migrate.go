package toslurm

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/lift"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// LowerTorqueCluster is Lower for the native files of Torque and Maui, as the daemons read them. Each statement that
// the daemons do not apply as written gets a log entry, and an unsupported one about acl_users or acl_groups an error
// too.
func LowerTorqueCluster(cluster *policy.Cluster, statements policy.StatementLog) *Migration {
	migration := Lower(lift.ToIntent(cluster))
	for _, statement := range statements {
		// The line and its message may contain a secret, so the entry has only the position and the rule.
		entry := &migrationlog.Entry{Subject: "native files", Key: statement.Rule, Range: statement.Range, Status: migrationlog.Lost}
		switch statement.Status {
		case policy.Applied:
			continue
		case policy.Misread:
			entry.Status = migrationlog.Approximated
			entry.Notes = []string{"The daemon misreads this line, and Slurm gets what it reads. `qpolicy check` says how."}
		case policy.Unsupported:
			entry.Notes = []string{"qpolicy cannot tell what this line does."}
			if text := strings.ToLower(statement.Range.Line().Text()); strings.Contains(text, "acl_user") || strings.Contains(text, "acl_group") {
				const message = "Slurm would let in the jobs that this line may keep out, since its effect is unknown"
				migration.Findings = append(migration.Findings, diag.Errorf(migrationlog.RuleLostRestriction, statement.Range, message))
			}
		default:
			entry.Notes = []string{"This line is " + string(statement.Status) + " today, and has no effect on Slurm either."}
		}
		migration.Log = append(migration.Log, entry)
	}
	return migration
}
