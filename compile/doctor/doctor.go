// Package doctor finds the root causes of stuck jobs in a snapshot of a running cluster. It holds the rules;
// package rootcause runs them.
package doctor

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// faultRules find faults of the daemons and the nodes.
var faultRules = []*rootcause.Rule{
	cpuloadStallRule, daemonNotAnsweringRule, schedulerPausedRule, schedulerSeesNoNodesRule, staleNodeStateRule, staleClassSlotsRule, ghostSlotsRule, schedulerMissingJobsRule,
	miscountedCoresRule, impossibleMemoryRule, staleMOMReportRule, npDiffersRule, loadWithNoJobRule, tableNearlyFullRule, configNotInForceRule,
}

// allRules is in the order of the manual.
var allRules = slices.Concat(faultRules, []*rootcause.Rule{jobCannotRunRule, nodesOutOfServiceRule, deadlockedJobsRule, deferredJobRule, idleClusterRule}, waitReasonRules)

// ListRules returns the documentation of the rules that only doctor runs.
func ListRules() []*lint.Rule {
	var documented []*lint.Rule
	for _, r := range allRules {
		if r != cpuloadStallRule { // the lint rule of the same name documents it
			documented = append(documented, &r.Rule)
		}
	}
	return documented
}

// Diagnosis is the result of the rules.
type Diagnosis struct {
	Causes            []rootcause.Cause // in descending order of severity
	OtherFindingCount int               // the errors and warnings of check that explain no waiting job
	MissingOutputs    []string          // the commands and files that would let more rules run

	state *clusterstate.State
}

// HasErrors reports whether any cause has error severity.
func (d *Diagnosis) HasErrors() bool {
	return slices.ContainsFunc(d.Causes, func(cause rootcause.Cause) bool { return cause.Severity == diag.Error })
}

// Diagnose runs every rule on a bundle, which may contain any subset of the outputs.
func Diagnose(bundle *snapshot.Bundle) *Diagnosis { return diagnoseWithRules(bundle, allRules) }

// diagnoseWithRules is Diagnose with the given rules and their requirements. The order of rules does not affect the result.
func diagnoseWithRules(bundle *snapshot.Bundle, rules []*rootcause.Rule) *Diagnosis {
	state := clusterstate.New(bundle)
	causes, otherFindings := rootcause.RunRules(state, &rootcause.Rule{Requires: rules, Run: reportCheckFindings})
	return &Diagnosis{Causes: causes, OtherFindingCount: len(otherFindings), MissingOutputs: state.ListMissingOutputs(), state: state}
}
