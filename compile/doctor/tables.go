package doctor

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/internal/remediation"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var tableNearlyFullRule = &rootcause.Rule{
	Name:     "maui-table-nearly-full",
	Severity: diag.Warning,
	Summary:  "One of Maui's fixed-size tables is 90% full, or maui.log reports an overflow.",
	Effect: "Beyond 4095 jobs Maui ignores new ones. Beyond 1024 reservations, of which each running job uses one, or beyond RESDEPTH on one node, " +
		"jobs run without a reservation and waiting jobs are deferred.",
	Fix:        "Limit the queues with max_queuable, raise RESDEPTH, or rebuild Maui with larger tables.",
	Bad:        lint.Example{Qstat: formatExampleJob("7[]", "1") + "    job_array_request = 1-3900"},
	Good:       lint.Example{Qstat: formatExampleJob("7[]", "1") + "    job_array_request = 1-900"},
	Requires:   []*rootcause.Rule{schedulerMissingJobsRule},
	Supersedes: []string{lintJobTableOverflow, lintResDepth},
	Run:        reportNearlyFullTables,
}

// isNearlyFull reports whether count is at least 90% of capacity.
func isNearlyFull(count, capacity int) bool { return count*10 >= capacity*9 }

// reportNearlyFullTables reports the job table if it is 90% full, and at most one of these: a node near RESDEPTH, an overflow
// in maui.log, and a nearly full reservation table. It supersedes check's findings about the job table and RESDEPTH. It reports
// nothing for Moab, and skips the job table if scheduler-missing-jobs has an error or a warning.
func reportNearlyFullTables(p *rootcause.Pass) {
	if p.Cluster.Maui.Moab {
		return
	}
	limits := p.Cluster.BuildLimits.WithDefaults()
	if counts := p.CountTableJobs(); isNearlyFull(counts.Total, limits.Jobs) && !p.HasReported(schedulerMissingJobsRule) {
		reportTableCause(p, rootcause.Cause{
			Message:             fmt.Sprintf("Torque's execution queues have %d jobs, and Maui's job table has %d slots", counts.Total, limits.Jobs),
			Range:               counts.LargestEntry.Range,
			Label:               "held jobs and array members count",
			RemediationCommands: remediation.ListQueueLimitCommands(p.Cluster, counts),
		})
		p.SupersedeFindings(lintJobTableOverflow)
	}
	resDepth := int(setting.Maui.ResDepth.Get(p.Cluster.Maui.Parameters))
	fullNodeIndex := slices.IndexFunc(p.Nodes, func(node clusterstate.Node) bool {
		return node.Maui != nil && node.Maui.Cores >= resDepth && node.Maui.ReservationCount <= resDepth && isNearlyFull(node.Maui.ReservationCount, resDepth)
	})
	runningJobs := slices.DeleteFunc(slices.Clone(p.Jobs.All()), func(job *policy.LiveJob) bool { return !clusterstate.IsRunning(job) })
	switch {
	case fullNodeIndex >= 0 && p.HasComponent(policy.MauiComponent):
		node := p.Nodes[fullNodeIndex].Maui
		reportTableCause(p, rootcause.Cause{
			Message:             fmt.Sprintf("%s has %d reservations, and RESDEPTH is %d", node.Name, node.ReservationCount, resDepth),
			Range:               node.Range,
			Label:               "one for each job",
			RemediationCommands: []string{fmt.Sprintf("# set RESDEPTH %d in maui.cfg", 2*node.Cores), remediation.RestartMaui},
		})
		p.SupersedeFindings(lintResDepth)
	case p.LogSummary.TableOverflow.IsValid():
		reportTableCause(p, rootcause.Cause{
			Message:             "one of Maui's fixed-size tables has overflowed",
			Range:               p.LogSummary.TableOverflow,
			RemediationCommands: []string{"# raise RESDEPTH if the line names a node; otherwise rebuild Maui with a larger table", remediation.RestartMaui},
		})
	case isNearlyFull(len(runningJobs), limits.Reservations):
		reportTableCause(p, rootcause.Cause{
			Message:             fmt.Sprintf("%d jobs are running, and Maui's reservation table has %d slots", len(runningJobs), limits.Reservations),
			Range:               runningJobs[len(runningJobs)-1].Range,
			Label:               "each running job uses one",
			RemediationCommands: []string{"# rebuild Maui with a larger reservation table, unless that has been done"},
		})
	}
}

// reportTableCause reports a cause about one of Maui's fixed-size tables, as an uncertain note unless maui.log shows an
// overflow or some input shows that the scheduler is Maui.
func reportTableCause(p *rootcause.Pass, cause rootcause.Cause) {
	if !p.IsSchedulerMaui() && !p.LogSummary.TableOverflow.IsValid() {
		cause.Severity = diag.Note
		cause.RequiredEvidence = "showconfig, to show that the scheduler is Maui"
	}
	p.ReportCause(cause)
}
