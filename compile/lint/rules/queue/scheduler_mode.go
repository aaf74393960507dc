package queue

import (
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var schedulerModeStartsNothing = &lint.Rule{
	Name:       "scheduler-mode-starts-nothing",
	Severity:   diag.Error,
	Summary:    "SERVERMODE is not NORMAL.",
	Effect:     "Torque accepts jobs, and Maui starts none in any queue.",
	Fix:        "Set SERVERMODE NORMAL.",
	Bad:        lint.Example{Maui: "SERVERMODE TEST"},
	Good:       lint.Example{Maui: "SERVERMODE NORMAL"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		cause := p.MauiConfig().FindHoldReason(&policy.Job{Nodes: policy.NodeSpec{{Count: 1, PPN: 1}}})
		// The rule allocation-policy-starts-nothing reports NODEALLOCATIONPOLICY.
		if cause == nil || cause.Code != reason.NotScheduling || cause.Range == setting.Maui.NodeAllocationPolicy.GetRange(p.Cluster.Maui.Parameters) {
			return
		}
		p.Report(diag.Finding{Range: cause.Range, Message: cause.Message, Label: "every job stays queued", Help: "set the mode to NORMAL"})
	},
}
