package job

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/statements"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var nodesMisread = &lint.Rule{
	Name:       "nodes-misread",
	Severity:   diag.Warning,
	Summary:    "A job's nodes request starts with a feature instead of a node count.",
	Effect:     "Torque accepts nodes=ib:ppn=8. Maui reads ib as a host name, finds no such host and discards the rest, so the job runs on one processor of any node.",
	Fix:        "Put a node count first: nodes=1:ib:ppn=8.",
	Bad:        lint.Example{Job: "#PBS -l nodes=ib:ppn=4"},
	Good:       lint.Example{Job: "#PBS -l nodes=1:ib:ppn=4"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		for _, script := range p.Scripts {
			evaluation := probe.EvaluateRequest(p, script)
			requested := evaluation.Job.Nodes
			effective := p.MauiConfig().NormalizeNodeSpec(requested)
			if evaluation.IsRunnable() && effective.String() != requested.String() {
				p.Report(diag.Finding{
					Range:   setting.Resource.Nodes.GetRange(evaluation.Resources).Or(script.Range),
					Message: fmt.Sprintf("this job runs as nodes=%s, not nodes=%s", effective, requested),
					Label:   "Maui stops parsing at a name that is not a host",
					Help:    "put a node count before a feature: nodes=1:FEATURE",
				})
			}
		}
	},
}

// locateParameter returns the range of a Maui parameter or, if it is unset, that of SERVERHOST. The
// result is invalid for an excerpt of maui.cfg with neither, where the parameter may be set elsewhere.
func locateParameter(p *lint.Pass, name string) diag.Range {
	parameters := p.Cluster.Maui.Parameters
	return parameters.GetRange(name).Or(setting.Maui.ServerHost.GetRange(parameters))
}

var nodesPacked = &lint.Rule{
	Name:       "nodes-packed",
	Severity:   diag.Warning,
	Summary:    "JOBNODEMATCHPOLICY is not EXACTNODE, so Maui reads nodes=N as a task count.",
	Effect:     "A job that requests nodes=4 can run on one host. It is a warning for a job script that this affects, and otherwise a note.",
	Fix:        "Set JOBNODEMATCHPOLICY EXACTNODE, or request every processor of each node.",
	Bad:        lint.Example{Maui: examples.MinimalMaui, Job: "#PBS -l nodes=4:ppn=1", Whole: true},
	Good:       lint.Example{Job: "#PBS -l nodes=4:ppn=1"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		const help = "set JOBNODEMATCHPOLICY EXACTNODE"
		parameter := setting.Maui.JobNodeMatchPolicy.Name
		if p.MauiConfig().ExactNode || p.Cluster.Nodes.Len() == 1 || statements.HasFinding(p, parameter) {
			return
		}
		// A site that sets resources_available.nodect above its host count intends nodes= to count tasks.
		isIntended := int(setting.ResourcesAvailable.Nodect.Get(p.Cluster.Server)) > p.Cluster.Nodes.Len()
		var instances []diag.Finding
		for _, script := range p.Scripts {
			if evaluation := probe.EvaluateRequest(p, script); !isIntended && canShareNode(p, evaluation) {
				instances = append(instances, diag.Finding{
					Range:   setting.Resource.Nodes.GetRange(evaluation.Resources).Or(script.Range),
					Message: fmt.Sprintf("this job requests %d nodes, and Maui can pack it onto fewer", evaluation.Job.Nodes.Nodes()),
					Label:   "Maui counts tasks, not hosts",
					Help:    help,
				})
			}
		}
		if location := locateParameter(p, parameter); len(instances) == 0 && location.IsValid() {
			p.Report(diag.Finding{
				Severity: diag.Note,
				Range:    location,
				Message:  "without JOBNODEMATCHPOLICY EXACTNODE, a job that requests nodes=2 can run on one host",
				Help:     help,
			})
		}
		p.ReportGroup(instances)
	},
}

// canShareNode reports whether the job is runnable, and two of the nodes in one part of its request fit on one of its feasible
// hosts.
func canShareNode(p *lint.Pass, evaluation *engine.JobEvaluation) bool {
	if !evaluation.IsRunnable() || evaluation.Nodes == nil {
		return false
	}
	for _, size := range p.MauiConfig().NodeSizes() {
		fitsTwice := func(chunk policy.Chunk) bool {
			hasMemory := size.Memory == 0 || 2*int64(chunk.PPN)*evaluation.Job.TaskMemory <= size.Memory
			return chunk.Count > 1 && 2*chunk.PPN <= size.Cores && hasMemory
		}
		if slices.ContainsFunc(evaluation.Job.Nodes, fitsTwice) && size.Nodes.IntersectionCardinality(evaluation.Nodes) > 0 {
			return true
		}
	}
	return false
}

var multiPartRequestsHeld = &lint.Rule{
	Name:       "multi-part-requests-held",
	Severity:   diag.Note,
	Summary:    "ENABLEMULTIREQJOBS is FALSE.",
	Effect:     "A job whose nodes request contains +, such as nodes=1:bigmem+4:ib, is accepted by Torque and then held by Maui.",
	Fix:        "Set ENABLEMULTIREQJOBS TRUE.",
	Bad:        lint.Example{Maui: examples.MinimalMaui, Whole: true},
	Good:       lint.Example{Maui: examples.MinimalMaui + "\nENABLEMULTIREQJOBS TRUE", Whole: true},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		key := setting.Maui.EnableMultiReqJobs
		location := locateParameter(p, key.Name)
		if !location.IsValid() || bool(key.Get(p.Cluster.Maui.Parameters)) || statements.HasFinding(p, key.Name) {
			return
		}
		p.Report(diag.Finding{
			Range:   location,
			Message: "without ENABLEMULTIREQJOBS, a job whose nodes request contains + is accepted and then held",
			Help:    "set ENABLEMULTIREQJOBS TRUE",
		})
	},
}
