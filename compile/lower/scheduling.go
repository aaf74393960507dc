package lower

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lowerAllocation sets Maui's parameters for node allocation, backfill and node sets, and PRIORITYF on NODECFG[DEFAULT]. node_match
// defaults to exact_nodes, and multi_part to true.
func (l *lowerer) lowerAllocation() {
	allocation := &l.intent.Allocation
	parameters := &l.cluster.Maui.Parameters
	nodeMatch := allocation.NodeMatch.Or(policy.NewOptional[policy.Text]("exact_nodes", l.intent.Site.Range))
	if flag := keyword.NodeMatchPolicies.ToNative(string(nodeMatch.Value)); flag != "" {
		setDerived(parameters, setting.Maui.JobNodeMatchPolicy, policy.List{flag}, nodeMatch.Range, "else nodes=2 may land on one host")
	}
	multiPart := allocation.MultiPart.Or(policy.NewOptional[policy.Bool](true, l.intent.Site.Range))
	if multiPart.Value {
		setDerived(parameters, setting.Maui.EnableMultiReqJobs, true, multiPart.Range, "else a request with a + is held")
	}
	setEnum(parameters, setting.Maui.NodeAllocationPolicy, allocation.Prefer, keyword.AllocationPolicies)
	if formula := buildNodeFormula(l.intent); formula.IsSet {
		explanation := "nodes are ranked by PRIORITYF"
		if allocation.Prefer.Value == "least_loaded" {
			explanation += ", because CPULOAD stalls wide jobs for ever"
		}
		setDerived(parameters, setting.Maui.NodeAllocationPolicy, "PRIORITY", formula.Range, explanation)
		defaultNode := l.cluster.Maui.GetOrCreateSection(schema.NodeCfg, policy.Default, formula.Range)
		setOptional(&defaultNode.Settings, setting.NodeCfg.PriorityF, formula)
	}
	setEnum(parameters, setting.Maui.NodeAccessPolicy, allocation.Access, keyword.NodeAccessPolicies)
	setEnum(parameters, setting.Maui.BackfillPolicy, allocation.Backfill, keyword.BackfillPolicies)
	setOptional(parameters, setting.Maui.ReservationDepth, allocation.Reserve)
	if sets := &l.intent.NodeSets; sets.Features.IsSet {
		setDerived(parameters, setting.Maui.NodeSetPolicy, "ONEOF", sets.Range, "")
		setDerived(parameters, setting.Maui.NodeSetAttribute, "FEATURE", sets.Range, "")
		setNames(parameters, setting.Maui.NodeSetList, sets.Features)
		setEnum(parameters, setting.Maui.NodeSetPriorityType, sets.Choose, keyword.NodeSetPriorities)
	}
}

// buildNodeFormula returns the PRIORITYF that node_score, prefer or a node's priority requires, if any. node_score takes
// precedence, and a node's priority counts only without prefer.
func buildNodeFormula(intent *policy.Intent) policy.Optional[policy.Formula] {
	allocation := &intent.Allocation
	if len(allocation.Score) > 0 {
		var formula policy.Formula
		for _, factor := range allocation.Score {
			formula = append(formula, policy.Term{Weight: float64(factor.Value), Variable: keyword.NodeScoreTerms.ToNative(factor.Name)})
		}
		return policy.NewOptional(formula, allocation.Score[0].Range)
	}
	if term, ok := keyword.AllocationFormulas[allocation.Prefer.Value]; ok {
		return policy.NewOptional(policy.Formula{term}, allocation.Prefer.Range)
	}
	if priorityRange := intent.FindNodePriority(); !allocation.Prefer.IsSet && priorityRange.IsValid() {
		return policy.NewOptional(policy.Formula{{Weight: 1, Variable: "PRIORITY"}}, priorityRange)
	}
	return policy.Optional[policy.Formula]{}
}

// lowerPreemption sets PREEMPTPOLICY. If a QOS preempts and jobs are requeued, it also raises DEFERSTARTCOUNT unless
// that is a raw setting, because Torque frees a preempted job's cores only after Maui has tried to start the preemptor
// on them. DEFERTIME 0 would also work, but then one job that can never run blocks all preemption by lower-priority
// jobs.
func (l *lowerer) lowerPreemption() {
	action := l.intent.Preemption
	parameters := &l.cluster.Maui.Parameters
	setEnum(parameters, setting.Maui.PreemptPolicy, action, keyword.PreemptPolicies)
	if action.IsSet && action.Value != "requeue" || policy.HasRawSetting(l.intent.Raw.Maui, setting.Maui.DeferStartCount.Name) {
		return
	}
	for _, qos := range l.credentialsByScope[schema.QOSCfg] {
		if qos.Preempts.Value {
			setDerived(parameters, setting.Maui.DeferStartCount, 50, qos.Preempts.Range, "else a job that preempts is deferred, and its victim starts again")
			return
		}
	}
}

// lowerPriority sets the priority weights and the fairshare parameters that the policy states. It also derives those without
// which its priorities and shares would have no effect: a weight of 1, FSPOLICY and ENABLENEGJOBPRIORITY.
func (l *lowerer) lowerPriority() {
	parameters := &l.cluster.Maui.Parameters
	var shareRange diag.Range    // the first fairshare target
	var negativeRange diag.Range // the first key that can make a priority negative
	for _, weight := range l.intent.Priority {
		parameters.Set(policy.Setting{Name: keyword.PriorityTerms.ToNative(weight.Name), Value: weight.Value, Range: weight.Range})
		if weight.Value < 0 {
			negativeRange = negativeRange.Or(weight.Range)
		}
	}
	enableWeight := func(name string, location diag.Range, subject string) {
		if location.IsValid() && !parameters.Has(name) {
			parameters.Set(policy.Setting{Name: name, Value: policy.Int(1), Range: location, Explanation: "else " + subject + " counts for nothing"})
		}
	}
	addCredential := func(scope schema.Scope, credential *policy.CredentialPolicy) {
		kind := strings.TrimSuffix(string(scope), "CFG")
		targetRange := credential.Share.Range.Or(credential.MinShare.Range).Or(credential.MaxShare.Range)
		enableWeight(kind+"WEIGHT", credential.Priority.Range, "a priority")
		enableWeight("FS"+kind+"WEIGHT", targetRange, "a share")
		shareRange = shareRange.Or(targetRange)
		negativeRange = negativeRange.Or(credential.Share.Range).Or(credential.MaxShare.Range)
		if credential.Priority.Value < 0 {
			negativeRange = negativeRange.Or(credential.Priority.Range)
		}
	}
	for _, queue := range l.intent.Queues.All() {
		addCredential(schema.ClassCfg, &queue.CredentialPolicy)
	}
	for _, credential := range l.intent.Credentials {
		addCredential(credential.Scope, &credential.CredentialPolicy)
	}
	if negativeRange.IsValid() {
		setDerived(parameters, setting.Maui.EnableNegJobPriority, true, negativeRange, "else every priority below 1 becomes 1")
	}
	fairshare := &l.intent.Fairshare
	if location := fairshare.Range.Or(shareRange); location.IsValid() {
		setDerived(parameters, setting.Maui.FSPolicy, "DEDICATEDPS", location, "fairshare is off without it")
	}
	setEnum(parameters, setting.Maui.FSPolicy, fairshare.Usage, keyword.FairsharePolicies)
	setOptional(parameters, setting.Maui.FSInterval, fairshare.Window)
	setOptional(parameters, setting.Maui.FSDepth, fairshare.Windows)
	setOptional(parameters, setting.Maui.FSDecay, fairshare.Decay)
}
