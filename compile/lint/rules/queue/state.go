package queue

import (
	"fmt"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var queueHasNoType = &lint.Rule{
	Name:       "queue-has-no-type",
	Severity:   diag.Error,
	Summary:    "A queue has no queue_type, so it is neither an execution queue nor a routing queue.",
	Effect:     "pbs_server refuses to enable it, and qsub rejects every job submitted to it.",
	Fix:        "Set queue_type before enabled.",
	Bad:        lint.Example{Qmgr: "create queue q"},
	Good:       lint.Example{Qmgr: examples.OpenQueue},
	Schedulers: lint.Torque,
	Needs:      policy.ServerComponent,
	Run: func(p *lint.Pass) {
		for _, queue := range p.Cluster.Queues.All() {
			if hasQueueType(queue) || queue.Partial {
				continue
			}
			p.Report(probe.AddWitness(diag.Finding{
				Range:   queue.Range,
				Message: fmt.Sprintf("queue %q has no queue_type, so it rejects every job", queue.Name),
				Label:   "queue_type is never set",
				Help:    fmt.Sprintf("set queue %s queue_type = Execution", queue.Name),
			}, probe.EvaluateSubmission(p, queue)))
		}
	},
}

// hasQueueType reports whether queue has a queue_type: Execution or Route.
func hasQueueType(queue *policy.Queue) bool { return queue.IsExecution() || queue.IsRoute() }

var queueNotEnabled = &lint.Rule{
	Name:               "queue-not-enabled",
	Severity:           diag.Error,
	Summary:            "A queue never sets enabled, or the default_queue has enabled = False.",
	Effect:             "qsub rejects every job submitted to it. For any other queue, an explicit enabled = False is a note.",
	Fix:                "Set enabled = True, or set enabled = False if that is intended.",
	Bad:                lint.Example{Qmgr: examples.NewQueue + "set queue q started = True"},
	Good:               lint.Example{Qmgr: examples.OpenQueue},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent,
	Run: func(p *lint.Pass) {
		for _, queue := range p.Cluster.Queues.All() {
			if probe.IsEnabled(queue) || !hasQueueType(queue) || queue.Partial {
				continue
			}
			finding := diag.Finding{
				Range: setting.Queue.Enabled.GetRange(queue.Settings).Or(queue.Range),
				Help:  fmt.Sprintf("set queue %s enabled = True", queue.Name),
			}
			switch {
			case string(setting.Server.DefaultQueue.Get(p.Cluster.Server)) == queue.Name:
				finding.Message = fmt.Sprintf("default_queue %q is not enabled, so every job without -q is rejected", queue.Name)
				finding.Related = []diag.Related{{Range: setting.Server.DefaultQueue.GetRange(p.Cluster.Server), Message: "default_queue is set here"}}
			case setting.Queue.Enabled.IsSet(queue.Settings):
				finding.Severity = diag.Note
				finding.Message = fmt.Sprintf("queue %q has enabled = False, so it rejects new jobs", queue.Name)
				finding.Help = ""
			default:
				finding.Message = fmt.Sprintf("queue %q is never enabled, so it rejects every job", queue.Name)
				finding.Label = "enabled defaults to False"
			}
			p.Report(probe.AddWitness(finding, probe.EvaluateSubmission(p, queue)))
		}
	},
}

var queueNotStarted = &lint.Rule{
	Name:               "queue-not-started",
	Severity:           diag.Error,
	Summary:            "A queue is enabled but not started.",
	Effect:             "It accepts jobs, and they stay queued until started = True. An explicit started = False is a warning.",
	Fix:                "Set started = True, or set enabled = False as well.",
	Bad:                lint.Example{Qmgr: examples.NewQueue + "set queue q enabled = True"},
	Good:               lint.Example{Qmgr: examples.OpenQueue},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent,
	Run: func(p *lint.Pass) {
		for _, queue := range p.Cluster.Queues.All() {
			if !probe.IsEnabled(queue) || probe.IsStarted(queue) || queue.Partial {
				continue
			}
			finding := diag.Finding{
				Range:   setting.Queue.Enabled.GetRange(queue.Settings),
				Message: fmt.Sprintf("queue %q is enabled but not started, so its jobs stay queued", queue.Name),
				Label:   "started is never set, and defaults to False",
				Help:    fmt.Sprintf("set queue %s started = True", queue.Name),
			}
			if started := setting.Queue.Started.Find(queue.Settings); started != nil {
				finding.Severity = diag.Warning
				finding.Range = started.Range
				finding.Label = ""
			}
			if queue.IsRoute() {
				p.Report(probe.AddWitness(finding, probe.EvaluateSubmission(p, queue)))
			} else {
				p.Report(probe.AddWitness(finding, probe.FindMinimalJob(p, queue)))
			}
		}
	},
}
