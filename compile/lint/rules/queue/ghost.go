package queue

import (
	"fmt"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var ghostQueue = &lint.Rule{
	Name:       "ghost-queue",
	Severity:   diag.Error,
	Summary:    "A queue has ghost_queue = True, which pbs_server sets when it recreates a lost queue for the jobs in it.",
	Effect:     "The queue rejects every new job. A job that is routed to it is rejected too, and no later destination is tried.",
	Fix:        "Restore the queue's attributes, and unset ghost_queue.",
	Bad:        lint.Example{Qmgr: "# qpolicy: torque 6.1.3\nset queue batch ghost_queue = True"},
	Good:       lint.Example{Qmgr: "# qpolicy: torque 6.1.3\nset queue batch ghost_queue = False"},
	Schedulers: lint.Torque,
	Needs:      policy.ServerComponent,
	Run: func(p *lint.Pass) {
		key := setting.Queue.GhostQueue
		for _, queue := range p.Cluster.Queues.All() {
			if key.Get(queue.Settings) {
				p.Report(probe.AddWitness(diag.Finding{
					Range:   key.GetRange(queue.Settings),
					Message: fmt.Sprintf("queue %q has ghost_queue = True, so it rejects every job", queue.Name),
					Help:    fmt.Sprintf("unset queue %s ghost_queue", queue.Name),
				}, probe.EvaluateSubmission(p, queue)))
			}
		}
	},
}
