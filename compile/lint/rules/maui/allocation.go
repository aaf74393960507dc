package maui

import (
	"fmt"
	"strconv"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/statements"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const allocateByLoad = "NODEALLOCATIONPOLICY PRIORITY\nNODECFG[DEFAULT] PRIORITYF='-LOAD'"

var cpuloadStall = &lint.Rule{
	Name:     "cpuload-stall",
	Severity: diag.Warning,
	Summary:  "NODEALLOCATIONPOLICY CPULOAD stalls jobs that need several nodes.",
	Effect: "Maui selects only the nodes whose free processors are within 0.1 of the best node's, then only the next such band, and never combines bands. " +
		"A multi-node job stays queued while nodes are idle (\"cannot allocate nodes\"), and its reservation blocks backfill for all other jobs. " +
		"It is an error if nodes of different sizes make that certain.",
	Fix:        "Use NODEALLOCATIONPOLICY PRIORITY with NODECFG[DEFAULT] PRIORITYF='-LOAD'.",
	Bad:        lint.Example{Maui: "NODEALLOCATIONPOLICY CPULOAD"},
	Good:       lint.Example{Maui: allocateByLoad},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		key := setting.Maui.NodeAllocationPolicy
		if key.Get(p.Cluster.Maui.Parameters) != "CPULOAD" || p.Cluster.Nodes.Len() == 1 {
			return
		}
		finding := diag.Finding{
			Range:   key.GetRange(p.Cluster.Maui.Parameters),
			Message: "with NODEALLOCATIONPOLICY CPULOAD, a multi-node job can stay queued while nodes are idle",
			Label:   "allocates only nodes with nearly equal load",
			Help:    "use NODEALLOCATIONPOLICY PRIORITY with NODECFG[DEFAULT] PRIORITYF='-LOAD'",
		}
		if witness := findJobStalledOnIdleCluster(p); witness != nil {
			finding = probe.AddWitness(finding, witness)
			finding.Severity = diag.Error
			finding.Label = "allocates only nodes with the same number of free processors"
		}
		p.Report(finding)
	},
}

// findJobStalledOnIdleCluster returns a job that CPULOAD stalls even without load, or nil. It tries only the requests that just
// exceed what all the nodes of one size provide.
func findJobStalledOnIdleCluster(p *lint.Pass) *engine.JobEvaluation {
	config := p.MauiConfig()
	for _, queue := range probe.ListEnabledExecutionQueues(p) {
		for _, size := range config.NodeSizes() {
			nodeCount := int(size.Nodes.IntersectionCardinality(config.ResolveQueue(queue.Name).Nodes))
			oneMoreNode := strconv.Itoa(nodeCount + 1)
			oneMoreTask := strconv.Itoa(nodeCount*size.Cores + 1)
			specs := []string{oneMoreNode, oneMoreNode + ":ppn=2", oneMoreTask}
			if evaluation := findInfeasibleNodeSpec(p, queue, specs, reason.LoadBands); evaluation != nil {
				return evaluation
			}
		}
	}
	return nil
}

var allocationPolicyStartsNothing = &lint.Rule{
	Name:       "allocation-policy-starts-nothing",
	Severity:   diag.Error,
	Summary:    "NODEALLOCATIONPOLICY is FIRSTSET.",
	Effect:     "Maui accepts the value but does not implement it, so no job starts.",
	Fix:        "Use another policy, such as MINRESOURCE.",
	Bad:        lint.Example{Maui: "NODEALLOCATIONPOLICY FIRSTSET"},
	Good:       lint.Example{Maui: "NODEALLOCATIONPOLICY MINRESOURCE"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		key := setting.Maui.NodeAllocationPolicy
		if key.Get(p.Cluster.Maui.Parameters) == "FIRSTSET" && !statements.HasParseIssue(p, key.Name) {
			p.Report(diag.Finding{
				Range:   key.GetRange(p.Cluster.Maui.Parameters),
				Message: "NODEALLOCATIONPOLICY FIRSTSET is not implemented, so no job starts",
				Help:    "use another policy, such as MINRESOURCE",
			})
		}
	},
}

var nodeRankingUnused = &lint.Rule{
	Name:       "node-ranking-unused",
	Severity:   diag.Warning,
	Summary:    "A NODECFG sets PRIORITYF or PRIORITY, and NODEALLOCATIONPOLICY is not PRIORITY.",
	Effect:     "Maui ignores the attribute when it allocates nodes.",
	Fix:        "Set NODEALLOCATIONPOLICY PRIORITY.",
	Bad:        lint.Example{Maui: "NODECFG[DEFAULT] PRIORITYF='-LOAD'"},
	Good:       lint.Example{Maui: allocateByLoad},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		key := setting.Maui.NodeAllocationPolicy
		if value := key.Get(p.Cluster.Maui.Parameters); value == "PRIORITY" || value == "MACHINEPRIO" || statements.HasParseIssue(p, key.Name) {
			return
		}
		var instances []diag.Finding
		for _, ranking := range listAttributes(p, makeScopeFilter(schema.NodeCfg), setting.NodeCfg.PriorityF.Name, setting.NodeCfg.Priority.Name) {
			instances = append(instances, diag.Finding{
				Range:   ranking.Range,
				Message: fmt.Sprintf("%s has no effect, because NODEALLOCATIONPOLICY is not PRIORITY", ranking),
				Help:    "set NODEALLOCATIONPOLICY PRIORITY",
			})
		}
		reportCountedGroup(p, instances, diag.Related{Range: key.GetRange(p.Cluster.Maui.Parameters), Message: "the policy in effect"})
	},
}

var nodeUserLimitOffByOne = &lint.Rule{
	Name:       "node-user-limit-off-by-one",
	Severity:   diag.Error,
	Summary:    "MAXJOBPERUSER in a NODECFG allows one job fewer than its value.",
	Effect:     "With MAXJOBPERUSER=1, no job starts on the node. A higher value is a note.",
	Fix:        "Set it to one more than the number of jobs to allow.",
	Bad:        lint.Example{Maui: "NODECFG[DEFAULT] MAXJOBPERUSER=1"},
	Good:       lint.Example{Maui: "NODECFG[DEFAULT] MAXJOB=8"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		key := setting.NodeCfg.MaxJobPerUser
		var blocking, lowered []diag.Finding
		for _, limit := range listAttributes(p, makeScopeFilter(schema.NodeCfg), key.Name) {
			switch value := int(key.Get(limit.section.Settings)); {
			case value == 1:
				blocking = append(blocking, diag.Finding{
					Range:   limit.Range,
					Message: fmt.Sprintf("%s is off by one, so it lets no job start", limit),
					Help:    "to allow one job, write 2",
					Fix:     p.MakeReplacementEdit(limit.Range, "1", "2"),
				})
			case value > 1:
				lowered = append(lowered, diag.Finding{
					Severity: diag.Note,
					Range:    limit.Range,
					Message:  fmt.Sprintf("%s allows each user %s", limit, diag.FormatCount(value-1, "job")),
					Help:     fmt.Sprintf("to allow %d jobs, write %d", value, value+1),
				})
			}
		}
		reportCountedGroup(p, blocking)
		reportCountedGroup(p, lowered)
	},
}
