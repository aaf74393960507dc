package maui

import (
	"fmt"
	"strconv"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// blockingPolicy is a value of a Maui parameter under which ordinary requests never start.
type blockingPolicy struct {
	parameter, value string
	keyword          string // its value in the policy language
	code             reason.Code
	effect           string
	replacement      string // the keyword to use instead
}

var blockingPolicies = []blockingPolicy{
	{
		parameter: setting.Maui.NodeAllocationPolicy.Name, value: "CONTIGUOUS", keyword: "contiguous", code: reason.NotContiguous, replacement: "first",
		effect: "Maui never starts a job that needs several nodes",
	},
	{
		parameter: setting.Maui.NodeAccessPolicy.Name, value: "SINGLETASK", keyword: "single_task", code: reason.TooWide, replacement: "single_job",
		effect: "Maui counts each processor of a waiting job as a whole node, and never starts a job with more processors than there are nodes",
	},
	{
		parameter: setting.Maui.JobNodeMatchPolicy.Name, value: "EXACTPROC", keyword: "exact_cores", code: reason.NoExactCores, replacement: "exact_nodes",
		effect: "Maui never starts a job whose ppn differs from the np of every eligible node",
	},
}

var nodePolicyStrandsJobs = &lint.Rule{
	Name:     "node-policy-strands-jobs",
	Severity: diag.Error,
	Summary:  "A policy has prefer = contiguous, access = single_task or node_match = exact_cores.",
	Effect: "Torque accepts ordinary jobs, and Maui never starts them: under CONTIGUOUS those on several nodes, under SINGLETASK those with more " +
		"processors than the cluster has nodes, and under EXACTPROC those whose ppn is no node's np. The native values are a warning.",
	Fix:        "Use prefer = first, access = single_job or node_match = exact_nodes.",
	Bad:        lint.Example{Maui: "JOBNODEMATCHPOLICY EXACTPROC"},
	Good:       lint.Example{Maui: "JOBNODEMATCHPOLICY EXACTNODE"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, blocking := range blockingPolicies {
			source := p.Cluster.Maui.Parameters.Find(blocking.parameter)
			if source == nil || source.Value.String() != blocking.value {
				continue
			}
			witness := findBlockedOrdinaryJob(p, blocking.code)
			finding := diag.Finding{Range: source.Range, Message: fmt.Sprintf("under %s %s, %s", blocking.parameter, blocking.value, blocking.effect)}
			switch {
			case usesAllocationKeyword(p.Intent, blocking.keyword):
				finding.Help = fmt.Sprintf("replace %s with %s", blocking.keyword, blocking.replacement)
			case witness != nil:
				finding.Severity = diag.Warning
			default:
				continue
			}
			p.Report(probe.AddWitness(finding, witness))
		}
	},
}

// usesAllocationKeyword reports whether keyword is the value of prefer, access or node_match in the allocation block. intent may be nil.
func usesAllocationKeyword(intent *policy.Intent, keyword string) bool {
	if intent == nil {
		return false
	}
	text := policy.Text(keyword)
	return intent.Allocation.Prefer.Value == text || intent.Allocation.Access.Value == text || intent.Allocation.NodeMatch.Value == text
}

// findBlockedOrdinaryJob returns an ordinary request that Torque accepts and that is infeasible with code, or nil. It tries only a few node
// specifications in each enabled execution queue.
func findBlockedOrdinaryJob(p *lint.Pass, code reason.Code) *engine.JobEvaluation {
	config := p.MauiConfig()
	specs := []string{"1:ppn=1", "1:ppn=2", "2:ppn=2"}
	for _, size := range config.NodeSizes() {
		specs = append(specs, strconv.Itoa(len(config.Nodes)/max(size.Cores, 1)+1)+":ppn="+strconv.Itoa(size.Cores))
	}
	for _, queue := range probe.ListEnabledExecutionQueues(p) {
		if evaluation := findInfeasibleNodeSpec(p, queue, specs, code); evaluation != nil {
			return evaluation
		}
	}
	return nil
}

// findInfeasibleNodeSpec returns the first minimal job of queue that has one of specs as its nodes request and is infeasible
// with code, or nil.
func findInfeasibleNodeSpec(p *lint.Pass, queue *policy.Queue, specs []string, code reason.Code) *engine.JobEvaluation {
	for _, spec := range specs {
		setNodes := func(request *policy.Request) {
			request.Resources.Set(setting.Resource.Nodes.NewSetting(policy.Text(spec), diag.Range{}))
		}
		for evaluation := range probe.IterateMinimalJobs(p, queue, setNodes) {
			if probe.IsInfeasibleBy(evaluation, code) {
				return evaluation
			}
		}
	}
	return nil
}
