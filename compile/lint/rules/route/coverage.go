package route

import (
	"fmt"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// makeSplitExample returns an example with a routing queue that sends jobs of up to 2 hours to q, and those of at least
// minWalltime to batch. It also raises the default walltime of batch to 12 hours.
func makeSplitExample(minWalltime string) lint.Example {
	return lint.Example{Qmgr: shortQueue + "set queue batch resources_min.walltime = " + minWalltime +
		"\nset queue batch resources_default.walltime = 12:00:00\n" + examples.FormatRoutingQueue("r", "q,batch")}
}

var routeGap = &lint.Rule{
	Name:       "route-gap",
	Severity:   diag.Warning,
	Summary:    "A routing queue has destinations for smaller and for larger jobs, but none for a range in between.",
	Effect:     "A job in that range is rejected by every destination. A gap of less than a minute or a megabyte is a note.",
	Fix:        "Make one destination's resources_min follow the other's resources_max, or unset it: the first destination that accepts a job gets it.",
	Bad:        makeSplitExample("04:00:00"),
	Good:       makeSplitExample("02:00:01"),
	Schedulers: lint.QueueModel,
	Needs:      policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		isReported := map[*policy.Queue]bool{}
		for _, region := range probe.Proof.Get(p).Regions {
			outcome := &region.Outcomes[probe.SiteIndex]
			if outcome.StopCode() != reason.NoDestination || !slices.ContainsFunc(outcome.Steps, isBelowMinimum) {
				continue
			}
			cause := outcome.StopReason()
			if isReported[cause.Queue] {
				continue
			}
			axis, lower, upper, found := region.FindGap(probe.SiteIndex)
			if !found {
				continue
			}
			isReported[cause.Queue] = true
			finding := diag.Finding{
				Range: cause.Range,
				Message: fmt.Sprintf("routing queue %q has no destination for %s between %s and %s",
					cause.Queue.Name, axis.Name, axis.ToValue(lower), axis.ToValue(upper)),
				Label: "every destination rejects the job",
			}
			if upper-lower <= axis.StepSize() {
				finding.Severity = diag.Note
			}
			p.Report(probe.ApplyProofLimitations(p, addRejectedWitness(finding, probe.EvaluateRegion(p, region))))
		}
	},
}

// isBelowMinimum reports whether step is the refusal of a job by a destination's resources_min.
func isBelowMinimum(step torque.Step) bool {
	return step.Kind == torque.Refused && step.StopCode() == reason.BelowMin
}

var routeOverlap = &lint.Rule{
	Name:       "route-overlap",
	Severity:   diag.Note,
	Summary:    "One destination's resources_min is not above an earlier destination's resources_max.",
	Effect:     "Both limits are inclusive, and the first destination that accepts a job gets it, so a job in both ranges goes to the earlier one.",
	Fix:        "Raise resources_min to just above resources_max, or reorder route_destinations.",
	Bad:        makeSplitExample("02:00:00"),
	Good:       makeSplitExample("02:00:01"),
	Schedulers: lint.QueueModel,
	Needs:      policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		for _, router := range p.Cluster.Queues.All() {
			var earlierNames []string
			for _, target := range listDestinations(p, router) {
				if target.queue != nil {
					reportOverlap(p, router, earlierNames, target.queue)
				}
				earlierNames = append(earlierNames, target.name)
			}
		}
	},
}

// reportOverlap reports an overlap between later, a destination of router, and one of the destinations earlierNames that
// precede it: a job that requests exactly a resources_min of later always goes to the earlier queue. It reports at most one
// resource.
func reportOverlap(p *lint.Pass, router *policy.Queue, earlierNames []string, later *policy.Queue) {
	for resource, minimum := range later.Resources("resources_min") {
		axis, _ := qsubspace.FindAxis(resource, minimum.Value)
		for _, region := range listQueuedRegions(p, router) {
			earlier := region.Outcomes[probe.SiteIndex].Queue
			maximum := earlier.Find("resources_max." + resource)
			if maximum == nil || !slices.Contains(earlierNames, earlier.Name) {
				continue
			}
			overlap := region.Restrict(axis, qsubspace.ToAmount(minimum.Value), math.MaxInt64)
			if overlap == nil || !p.Engine().Torque.AcceptsRoutedJob(later, overlap.MinRequest()) {
				continue
			}
			// Other limits can separate the queues, so that only requests that omit a resource meet both.
			if routesValueTo(p, router, later, axis, qsubspace.ToAmount(minimum.Value)) {
				break
			}
			finding := diag.Finding{
				Range:   minimum.Range,
				Message: fmt.Sprintf("the %s ranges of %q and %q overlap, and routing queue %q prefers %[2]q", resource, earlier.Name, later.Name, router.Name),
				Label:   "a job with this value is never routed here",
			}
			finding = lint.AddRelated(finding, maximum.Range, fmt.Sprintf("%s = %s accepts it first", maximum.Name, maximum.Value))
			finding = lint.AddRelated(finding, setting.Queue.RouteDestinations.GetRange(router.Settings), "the order of the destinations")
			p.Report(addRoutedWitness(finding, probe.EvaluateRegion(p, overlap)))
			return
		}
	}
}

// routesValueTo reports whether router sends to queue some job that requests exactly amount on axis.
func routesValueTo(p *lint.Pass, router, queue *policy.Queue, axis qsubspace.Axis, amount int64) bool {
	return slices.ContainsFunc(listQueuedRegions(p, router), func(region *prove.Region) bool {
		return region.Outcomes[probe.SiteIndex].Queue == queue && region.Restrict(axis, amount, amount) != nil
	})
}

var chainedRoutingQueues = examples.FormatRoutingQueue("inner", "batch") + examples.FormatRoutingQueue("outer", "inner")

var routeDropsJobs = &lint.Rule{
	Name:     "route-drops-jobs",
	Severity: diag.Warning,
	Summary:  "A routing queue forwards jobs to a second routing queue, which has no destination for some of them.",
	Effect: "qsub waits for the first hop only. It prints a job id, and pbs_server then deletes the job. " +
		"It is a note if only jobs larger than the cluster are deleted.",
	Fix:        "Give the second routing queue the limits of its destinations, or list those destinations in the first.",
	Bad:        lint.Example{Qmgr: chainedRoutingQueues},
	Good:       lint.Example{Qmgr: examples.FormatRoutingQueue("outer", "batch")},
	Schedulers: lint.QueueModel,
	Needs:      policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		for _, router := range p.Cluster.Queues.All() {
			regions := probe.Proof.Get(p).RegionsEndingIn(probe.SiteIndex, torque.Dropped, router)
			if len(regions) == 0 {
				continue
			}
			index := slices.IndexFunc(regions, func(region *prove.Region) bool { return isRejectedByLimit(region.Outcomes[probe.SiteIndex]) })
			witness := probe.EvaluateRegion(p, regions[max(index, 0)])
			finding := diag.Finding{
				Range:   witness.StopReason().Range,
				Message: fmt.Sprintf("routing queue %q deletes jobs that qsub has accepted", router.Name),
				Label:   "every destination rejects the job",
			}
			if !isRejectedByLimit(witness.Outcome) {
				finding.Severity = diag.Note
			}
			for _, step := range witness.Steps {
				if step.Kind == torque.Entered && step.Queue == router {
					finding = lint.AddRelated(finding, step.Range, fmt.Sprintf("this sends the job to %q", router.Name))
				}
			}
			p.Report(probe.ApplyProofLimitations(p, addRejectedWitness(finding, witness)))
		}
	},
}

// isRejectedByLimit reports whether a destination of the job's last queue rejects it for a reason other than the size of the
// cluster or an unknown queue name.
func isRejectedByLimit(outcome torque.Outcome) bool {
	for _, step := range slices.Backward(outcome.Steps) {
		if step.Kind != torque.Refused {
			break
		}
		if code := step.StopCode(); code != reason.TooFewNodes && code != reason.TooFewCores && code != reason.UnknownQueue {
			return true
		}
	}
	return false
}

var routeCrashesServer = &lint.Rule{
	Name:        "route-crashes-server",
	Severity:    diag.Error,
	Summary:     "A routing queue with resources_default.nodes forwards jobs to a routing queue without it.",
	Effect:      "Before Torque 6.1, pbs_server crashes when the second queue routes a job that did not request nodes.",
	Fix:         "Set resources_default.nodes on the execution queues instead.",
	Bad:         lint.Example{Qmgr: chainedRoutingQueues + "set queue outer resources_default.nodes = 1"},
	Good:        lint.Example{Qmgr: chainedRoutingQueues},
	Schedulers:  lint.Torque,
	Needs:       policy.ServerComponent,
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		// compare runs this rule alone, and most sites need no proof for it.
		if !slices.ContainsFunc(p.Cluster.Queues.All(), (*policy.Queue).IsRoute) {
			return
		}
		isReported := map[diag.Range]bool{}
		for _, region := range probe.Proof.Get(p).Regions {
			outcome := &region.Outcomes[probe.SiteIndex]
			if outcome.StopCode() != reason.CrashesServer {
				continue
			}
			cause := outcome.StopReason()
			if isReported[cause.Range] {
				continue
			}
			isReported[cause.Range] = true
			witness := probe.EvaluateRegion(p, region)
			finding := diag.Finding{
				Range:   cause.Range,
				Message: fmt.Sprintf("a job that is routed from queue %q to routing queue %q crashes pbs_server", cause.Queue.Name, witness.Queue.Name),
				Label:   "the job loses this default in the next routing queue",
				Help:    cause.Help,
			}
			finding = lint.AddRelated(finding, setting.Queue.RouteDestinations.GetRange(cause.Queue.Settings), "this forwards the job")
			finding = lint.AddRelated(finding, witness.Queue.Range, "this queue has no resources_default.nodes")
			p.Report(probe.ApplyProofLimitations(p, probe.AddWitness(finding, witness)))
		}
	},
}
