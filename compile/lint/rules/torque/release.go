package torque

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var procctNotSaved = &lint.Rule{
	Name:       "procct-not-saved",
	Severity:   diag.Warning,
	Summary:    "A site for Torque 2.5 has a procct limit, which that release keeps only in memory.",
	Effect:     "The limit is enforced until pbs_server restarts, and is then gone. No command shows whether it is set.",
	Fix:        "Set it again whenever pbs_server starts, or limit nodect instead.",
	Bad:        lint.Example{Qmgr: "# qpolicy: torque 2.5.13\nset queue batch resources_max.procct = 16"},
	Good:       lint.Example{Qmgr: "# qpolicy: torque 2.5.13\nset queue batch resources_max.nodect = 2"},
	Schedulers: lint.Torque,
	Needs:      policy.ServerComponent,
	Run: func(p *lint.Pass) {
		if !p.Cluster.Version.GetBehavior().LosesProcctAtRestart {
			return
		}
		reportLimits := func(settings policy.Settings) {
			for _, limit := range settings {
				if strings.HasSuffix(limit.Name, "."+setting.Resource.Procct.Name) {
					p.Report(diag.Finding{
						Range:   limit.Range,
						Message: fmt.Sprintf("Torque %s does not save %s, so it is lost when pbs_server restarts", p.Cluster.Version, limit.Name),
					})
				}
			}
		}
		reportLimits(p.Cluster.Server)
		for _, queue := range p.Cluster.Queues.All() {
			reportLimits(queue.Settings)
		}
	},
}
