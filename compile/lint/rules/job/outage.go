package job

import (
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var jobNeedsUnavailableNodes = &lint.Rule{
	Name:               "job-needs-unavailable-nodes",
	Severity:           diag.Warning,
	Summary:            "A job script among the inputs needs nodes that the given pbsnodes output shows as down or offline.",
	Effect:             "Torque accepts the job, and it stays queued until enough of those nodes are back in service.",
	Fix:                "Return the nodes to service, or request fewer or other nodes.",
	Bad:                lint.Example{Job: "#PBS -l nodes=4:ppn=8:ib", Pbsnodes: "node1\n     state = offline\n     np = 8\n     properties = ib"},
	Good:               lint.Example{Job: "#PBS -l nodes=3:ppn=8:ib", Pbsnodes: "node1\n     state = offline\n     np = 8\n     properties = ib"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		for _, script := range p.Scripts {
			evaluation := probe.EvaluateRequest(p, script)
			outage := evaluation.Outage
			if outage == nil {
				continue
			}
			finding := diag.Finding{
				Range:   setting.Resource.Nodes.GetRange(script.Resources).Or(script.Range),
				Message: "this job is " + evaluation.FormatVerdict(),
				Label:   outage.Message,
				Help:    outage.Help,
				Witness: script.String(),
			}
			p.Report(lint.AddRelated(finding, outage.Range, "the state of such a node"))
		}
	},
}
