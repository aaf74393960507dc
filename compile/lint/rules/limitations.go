package rules

import (
	"cmp"
	"fmt"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// listLimitations returns the inputs because of which the rules may miss a job that never starts. For Moab it returns only that
// scheduler. Missing files are not among them: lint.Result.MissingComponents has those. Without the server's settings it
// returns only the unsupported statements.
func listLimitations(p *lint.Pass) []diag.Related {
	if p.Cluster.Maui.Moab {
		return []diag.Related{{Message: probe.SiteLimitation.Get(p).Message}}
	}
	var limitations []diag.Related
	isListed := map[any]bool{} // by range, or by message if there is none
	addLimitation := func(source diag.Range, message string) {
		var key any = source
		if !source.IsValid() {
			key = message
		}
		if !isListed[key] {
			isListed[key] = true
			limitations = append(limitations, diag.Related{Range: source, Message: message})
		}
	}
	for _, statement := range p.StatementLog.ListUnsupported() {
		addLimitation(statement.Range, cmp.Or(statement.Message, "this statement is not modelled"))
	}
	if !p.Cluster.LoadedComponents.Has(policy.ServerComponent) {
		return limitations // no proof runs
	}
	for _, unsupported := range coverage.NewVerdictScope(p.MauiConfig()).ListSettings() {
		addLimitation(unsupported.Range, unsupported.String()+" is not modelled")
	}
	for _, name := range p.Cluster.Queues.Names() {
		if limitation := probe.Proof.Get(p).Limitations[name]; limitation != nil && limitation.Range.IsValid() {
			addLimitation(limitation.Range, limitation.Message)
		} else if limitation != nil {
			addLimitation(p.Cluster.Queues.Get(name).Range, fmt.Sprintf("queue %q: %s", name, limitation.Message))
		}
	}
	for _, queue := range probe.ListEnabledExecutionQueues(p) {
		if !probe.InfeasibleJobs.Get(p)[queue].IsConclusive {
			addLimitation(queue.Range, fmt.Sprintf("queue %q: %s", queue.Name, probe.SearchLimitation.Message))
		}
		if uncertainty := findUncertainty(p, probe.FindMinimalJob(p, queue)); uncertainty != nil {
			addLimitation(uncertainty.Range.Or(uncertainty.RequestRange).Or(queue.Range), fmt.Sprintf("default job of queue %q: %s", queue.Name, uncertainty.Message))
		}
	}
	for _, script := range p.Scripts {
		if uncertainty := findUncertainty(p, probe.EvaluateRequest(p, script)); uncertainty != nil {
			addLimitation(uncertainty.Range.Or(uncertainty.RequestRange).Or(script.Range), uncertainty.Message)
		}
	}
	return limitations
}

// findUncertainty returns why the verdict of evaluation, which may be nil, is unknown. It returns nil if the
// verdict is known, or if the site lacks the nodes file or maui.cfg and that is the reason.
func findUncertainty(p *lint.Pass, evaluation *engine.JobEvaluation) *reason.Reason {
	if evaluation == nil || evaluation.Uncertainty == nil {
		return nil
	}
	if evaluation.Uncertainty.Code == reason.MissingInput && !p.Cluster.LoadedComponents.Has(policy.NodesComponent|policy.MauiComponent) {
		return nil
	}
	return evaluation.Uncertainty
}
