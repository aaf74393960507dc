package toslurm

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lowerAllocation converts node selection and backfill, and NODEACCESSPOLICY to the partitions' exclusivity. It only
// logs JOBNODEMATCHPOLICY, ENABLEMULTIREQJOBS and node sets, which no Slurm setting expresses.
func (l *lowering) lowerAllocation() {
	l.lowerNodeAllocationPolicy()
	l.lowerBackfill()
	access := l.ResolveParameter("allocation", "access", "NODEACCESSPOLICY")
	accessPolicy := access.FormatValue()
	for _, partition := range l.Output.Partitions.All() {
		partition.ExclusiveUser = accessPolicy == "SINGLEUSER"
		partition.Exclusive = partition.Exclusive || accessPolicy == "SINGLEJOB" || accessPolicy == "SINGLETASK"
	}
	switch accessPolicy {
	case "SHARED":
		access.Subject.MarkCarried(access.Key, "SelectType")
	case "SINGLEUSER":
		access.Subject.MarkCarried(access.Key, "ExclusiveUser")
	case "SINGLEJOB":
		access.Subject.MarkCarried(access.Key, "OverSubscribe")
	case "SINGLETASK":
		access.Subject.MarkApproximated(access.Key, "OverSubscribe", "A node runs one job, but any number of its tasks.")
	}
	if match := l.ResolveParameter("allocation", "node_match", "JOBNODEMATCHPOLICY"); match.FormatValue() == "EXACTNODE" {
		match.Subject.MarkCarried(match.Key, "")
	} else {
		match.Subject.MarkApproximated(match.Key, "", "--nodes=2 always means two hosts, of any size. A job that only wants cores asks with --ntasks.")
	}
	multi := l.ResolveParameter("allocation", "multi_part", "ENABLEMULTIREQJOBS")
	multi.Subject.MarkApproximated(multi.Key, "", "Slurm always takes a request of several parts, written as a heterogeneous job.")
	for _, key := range []string{"features", "choose"} {
		l.GetSubject("node_sets", "").MarkLost(key, `A job may span the sets, unless it asks with --constraint="[a|b]" or the site writes a topology.conf.`)
	}
}

// lowerNodeAllocationPolicy logs the status of NODEALLOCATIONPOLICY and PRIORITYF, and sets LLN on every partition if
// they prefer the least loaded nodes. lowerNodes sets the nodes' Weight.
func (l *lowering) lowerNodeAllocationPolicy() {
	choice := l.ResolveParameter("allocation", "prefer", "NODEALLOCATIONPOLICY")
	formula, _ := setting.NodeCfg.PriorityF.Lookup(l.Native.Maui.GetSettings(schema.NodeCfg, policy.Default))
	strategy := choice.FormatValue()
	if strategy == "PRIORITY" && formula != nil {
		strategy = formula.String()
	}
	switch strategy {
	case "-LOAD", "CPULOAD", "APROCS":
		for _, partition := range l.Output.Partitions.All() {
			partition.LeastLoaded = true
		}
		choice.Subject.MarkApproximated(choice.Key, "LLN", "Slurm takes the nodes with the most idle cores, whatever their load.")
	case "-APROCS", "FIRSTAVAILABLE", "CONTIGUOUS":
		choice.Subject.MarkApproximated(choice.Key, "SelectType", "Slurm takes the run of neighbouring nodes that fits the job best.")
	case "MINRESOURCE", "FASTEST", "PRIORITY":
		choice.Subject.MarkApproximated(choice.Key, "Weight", "Slurm takes the nodes of lowest weight, and of those the ones that fit the job best.")
	default:
		choice.Subject.MarkLost(choice.Key, "Slurm takes the run of neighbouring nodes that fits the job best.")
	}
	for _, term := range l.Intent.Allocation.Score {
		l.GetSubject("allocation", "").MarkLost("node_score."+term.Name, "Slurm has no formula for nodes, only a fixed Weight for each.")
	}
}

// lowerBackfill sets SchedulerType from BACKFILLPOLICY, and logs that and RESERVATIONDEPTH. With backfill it sizes
// bf_window for the longest MaxTime, from 1 to 30 days, unless a slurm block sets SchedulerParameters.
func (l *lowering) lowerBackfill() {
	kind := l.ResolveParameter("allocation", "backfill", "BACKFILLPOLICY")
	depth := l.ResolveParameter("allocation", "reserve", "RESERVATIONDEPTH")
	sourceRange := l.Intent.Allocation.Backfill.Range.Or(l.Intent.Site.Range)
	if kind.FormatValue() == "NONE" {
		l.SetParameter("SchedulerType", "sched/builtin", sourceRange, "")
		kind.Subject.MarkApproximated(kind.Key, "SchedulerType", "A waiting job holds up only the jobs of partitions that share its nodes.")
		depth.Subject.MarkLost(depth.Key, "Without backfill Slurm promises no start times.")
		return
	}
	l.SetParameter("SchedulerType", "sched/backfill", sourceRange, "")
	kind.Subject.MarkApproximated(kind.Key, "SchedulerType", "Slurm tries jobs in the order of priority, and starts none that would delay any job ahead of it.")
	depth.Subject.MarkApproximated(depth.Key, "SchedulerType", "Slurm promises a start time to every waiting job that it looks at, 500 by default.")

	const day, maxWindow = 24 * 60, 30 * 24 * 60
	window := int64(day)
	for _, partition := range l.Output.Partitions.All() {
		window = max(window, min(translation.RoundUpToMinutes(partition.MaxTime), maxWindow))
	}
	if slices.ContainsFunc(l.Output.Partitions.All(), func(partition *slurm.Partition) bool { return partition.MaxTime == 0 }) {
		window = maxWindow
	}
	if !l.RawBlocks.HasKey("slurm.SchedulerParameters") { // one minute of bf_resolution per day keeps the backfill map at its default size
		l.SetParameter("SchedulerParameters", fmt.Sprintf("bf_continue,bf_window=%d,bf_resolution=%d", window, window/day*60), sourceRange,
			"backfill looks as far ahead as the longest job, or wide jobs would starve")
	}
}
