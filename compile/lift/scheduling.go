package lift

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// liftAllocation fills the allocation block from maui.cfg, if that is loaded. Where JOBNODEMATCHPOLICY or ENABLEMULTIREQJOBS is unset it
// states Maui's default, because the language has another.
func (l *lifter) liftAllocation() {
	if !l.cluster.LoadedComponents.Has(policy.MauiComponent) {
		return
	}
	block := l.builder.BindBlock(&l.intent.Allocation)
	parameters := l.cluster.Maui.Parameters
	if setting.Maui.NodeAllocationPolicy.Get(parameters) == "PRIORITY" {
		l.liftNodeFormula(block)
	} else {
		tryCopyEnum(block, "prefer", setting.Maui.NodeAllocationPolicy.Find(parameters), keyword.AllocationPolicies)
	}
	tryCopyEnum(block, "access", setting.Maui.NodeAccessPolicy.Find(parameters), keyword.NodeAccessPolicies)
	tryCopyEnum(block, "backfill", setting.Maui.BackfillPolicy.Find(parameters), keyword.BackfillPolicies)
	block.TryCopySetting("reserve", setting.Maui.ReservationDepth.Find(parameters))
	// For the next two parameters, the default of the language differs from Maui's.
	if nodeMatch := setting.Maui.JobNodeMatchPolicy.Find(parameters); nodeMatch == nil {
		block.TrySetWord("node_match", l.builder.SyntheticRange, "tasks")
	} else {
		tryCopyEnum(block, "node_match", nodeMatch, keyword.NodeMatchPolicies)
	}
	if multiReq := setting.Maui.EnableMultiReqJobs.Find(parameters); multiReq == nil {
		block.TrySetWord("multi_part", l.builder.SyntheticRange, "false")
	} else if multiReq.Value == policy.Bool(true) {
		block.TryCopySetting("multi_part", multiReq)
	}
}

// liftNodeFormula lifts NODECFG[DEFAULT] PRIORITYF to a value of prefer if one is equivalent, and otherwise to node_score. It
// sets neither if the language lacks a term, or if the formula is longer than Maui reads.
func (l *lifter) liftNodeFormula(block typecheck.Block) {
	attributes := l.cluster.Maui.GetSettings(schema.NodeCfg, policy.Default)
	formula, _ := setting.NodeCfg.PriorityF.Lookup(attributes)
	location := setting.NodeCfg.PriorityF.GetRange(attributes)
	for name, term := range keyword.AllocationFormulas {
		if slices.Equal(formula, policy.Formula{term}) {
			block.TrySetWord("prefer", location, string(name))
			return
		}
	}
	for _, term := range formula {
		block.GetNested("node_score").TrySetWord(keyword.NodeScoreTerms.FromNative(term.Variable), location, policy.Float(term.Weight).String())
	}
	if len(l.intent.Allocation.Score) != len(formula) || len(formula.String()) > maui.MaxNameLength {
		l.intent.Allocation.Score = nil
	}
}

// liftPriorityAndPreemption lifts the priority weights other than -1, PREEMPTPOLICY and, only if the language has a name for
// FSPOLICY, the fairshare parameters.
func (l *lifter) liftPriorityAndPreemption() {
	parameters := l.cluster.Maui.Parameters
	weights := l.builder.BindBlock(&l.intent.Priority)
	for i, parameter := range parameters {
		if parameter.Value != policy.Int(-1) { // Maui discards this weight, so the type checker rejects it
			weights.TryCopySetting(keyword.PriorityTerms.FromNative(parameter.Name), &parameters[i])
		}
	}
	fairshare := l.builder.BindBlock(&l.intent.Fairshare)
	if tryCopyEnum(fairshare, "usage", setting.Maui.FSPolicy.Find(parameters), keyword.FairsharePolicies) {
		l.intent.Fairshare.Range = l.intent.Fairshare.Usage.Range
		fairshare.TryCopySetting("window", setting.Maui.FSInterval.Find(parameters))
		fairshare.TryCopySetting("windows", setting.Maui.FSDepth.Find(parameters))
		fairshare.TryCopySetting("decay", setting.Maui.FSDecay.Find(parameters))
	}
	preemptPolicy, _ := setting.Maui.PreemptPolicy.Lookup(parameters)
	if action := keyword.PreemptPolicies.FromNative(string(preemptPolicy)); action != "" {
		l.intent.Preemption = policy.NewOptional(policy.Text(action), l.ensureRange(setting.Maui.PreemptPolicy.GetRange(parameters)))
	}
}

// liftNodeSets fills the node_sets block if NODESETPOLICY is ONEOF, NODESETATTRIBUTE is FEATURE, and each name in NODESETLIST
// is a feature of some node. Otherwise it lifts nothing.
func (l *lifter) liftNodeSets() {
	parameters := l.cluster.Maui.Parameters
	if setting.Maui.NodeSetPolicy.Get(parameters) != "ONEOF" || setting.Maui.NodeSetAttribute.Get(parameters) != "FEATURE" {
		return
	}
	sets := &l.intent.NodeSets
	l.builder.TryUpdate(sets, func() {
		block := l.builder.BindBlock(sets)
		if block.TryCopySetting("features", setting.Maui.NodeSetList.Find(parameters)) {
			sets.Range = l.ensureRange(setting.Maui.NodeSetPolicy.GetRange(parameters))
			tryCopyEnum(block, "choose", setting.Maui.NodeSetPriorityType.Find(parameters), keyword.NodeSetPriorities)
			l.builder.CheckFeatures(sets.Features)
		}
	})
}
