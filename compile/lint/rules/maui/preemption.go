package maui

import (
	"cmp"
	"fmt"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const (
	preemptingQOS   = "QOSWEIGHT 1\nQOSCFG[owner] PRIORITY=1000 QFLAGS=PREEMPTOR\nQOSCFG[guest] QFLAGS=PREEMPTEE"
	retryingPreempt = preemptingQOS + "\nDEFERSTARTCOUNT 50"
)

// preemptsByRequeue reports whether PREEMPTPOLICY is REQUEUE, and config sets both the flags PREEMPTOR and PREEMPTEE.
func preemptsByRequeue(config *policy.Maui) bool {
	return config.FindFlagSetting("PREEMPTOR") != nil && config.FindFlagSetting("PREEMPTEE") != nil &&
		setting.Maui.PreemptPolicy.Get(config.Parameters) == "REQUEUE"
}

var preemptorDeferred = &lint.Rule{
	Name:     "preemptor-deferred",
	Severity: diag.Warning,
	Summary:  "With PREEMPTPOLICY REQUEUE and DEFERSTARTCOUNT 1, the preemptor is deferred and the preempted job restarts.",
	Effect: "Maui starts the preemptor before Torque has freed the preempted job's processors. Torque refuses, Maui defers the preemptor, " +
		"and the preempted job restarts on the same nodes. This repeats after every DEFERTIME, however short.",
	Fix:        "Set DEFERSTARTCOUNT 50, so that Maui retries the start.",
	Bad:        lint.Example{Maui: preemptingQOS},
	Good:       lint.Example{Maui: retryingPreempt},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		config := &p.Cluster.Maui
		startAttempts := setting.Maui.DeferStartCount.Get(config.Parameters)
		if !preemptsByRequeue(config) || setting.Maui.DeferTime.Get(config.Parameters) == 0 || startAttempts > 1 {
			return
		}
		p.Report(diag.Finding{
			Range:   config.FindFlagSetting("PREEMPTOR").Range,
			Message: fmt.Sprintf("with DEFERSTARTCOUNT %d, a PREEMPTOR job is deferred and the job that it preempted restarts", startAttempts),
			Label:   "Torque refuses the first attempt to start such a job",
			Help:    "set DEFERSTARTCOUNT to 50",
		})
	},
}

var preempteeEnded = &lint.Rule{
	Name:       "preemptee-ended",
	Severity:   diag.Warning,
	Summary:    "With kill_delay set, PREEMPTPOLICY REQUEUE terminates a preempted job instead of requeueing it.",
	Effect:     "Torque 4.2.10 signals the job, records it as complete with exit status 0, and never reruns it.",
	Fix:        "Unset kill_delay on the server, and on each queue whose jobs can be preempted.",
	Bad:        lint.Example{Maui: retryingPreempt, Qmgr: "set server kill_delay = 10"},
	Good:       lint.Example{Maui: retryingPreempt},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.ServerComponent,
	Run: func(p *lint.Pass) {
		if !preemptsByRequeue(&p.Cluster.Maui) {
			return
		}
		for _, queue := range p.Cluster.Queues.All() {
			killDelay := cmp.Or(setting.Queue.KillDelay.Find(queue.Settings), setting.Server.KillDelay.Find(p.Cluster.Server))
			if !queue.IsExecution() || killDelay == nil || killDelay.Value == policy.Int(0) {
				continue
			}
			p.Report(diag.Finding{
				Range:   killDelay.Range,
				Message: fmt.Sprintf("with kill_delay = %s, a preempted job of queue %q is terminated, not requeued", killDelay.Value, queue.Name),
				Label:   "turns a requeue into the end of the job",
				Help:    "unset kill_delay",
			})
			return
		}
	},
}
