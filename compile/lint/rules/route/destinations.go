package route

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var unknownQueue = &lint.Rule{
	Name:       "unknown-queue",
	Severity:   diag.Error,
	Summary:    "default_queue or route_destinations names a queue that does not exist.",
	Effect:     "qmgr accepts the name. qsub then rejects the jobs that were meant for that queue, or they go to another destination.",
	Fix:        "Create the queue, or correct the name.",
	Bad:        lint.Example{Qmgr: examples.FormatRoutingQueue("r", "bacth")},
	Good:       lint.Example{Qmgr: examples.FormatRoutingQueue("r", "batch")},
	Schedulers: lint.QueueModel,
	Needs:      policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		if name := string(setting.Server.DefaultQueue.Get(p.Cluster.Server)); name != "" {
			target := resolveDestination(p, name, setting.Server.DefaultQueue.GetRange(p.Cluster.Server))
			reportIfMissing(p, target, "", fmt.Sprintf("default_queue %q does not exist, so every job without -q is rejected", name))
		}
		for _, router := range p.Cluster.Queues.All() {
			for _, target := range listDestinations(p, router) {
				reportIfMissing(p, target, router.Name, fmt.Sprintf("routing queue %q can send no job to %q, which does not exist", router.Name, target.name))
			}
		}
	},
}

// reportIfMissing reports message if target names a queue of this server that does not exist. A job submitted to entryQueue, or
// with "" to the default queue, is the witness unless it can run.
func reportIfMissing(p *lint.Pass, target destination, entryQueue, message string) {
	if !target.isMissing() {
		return
	}
	finding := diag.Finding{
		Range:   target.source,
		Message: message,
		Label:   "no such queue",
		Help:    diag.FormatSuggestion(target.name, p.Cluster.Queues.Names()),
	}
	if witness := probe.EvaluateRequest(p, &policy.Request{Queue: entryQueue}); !witness.IsRunnable() {
		finding = probe.AddWitness(finding, witness)
	}
	p.Report(finding)
}

var routeLeadsNowhere = &lint.Rule{
	Name:       "route-leads-nowhere",
	Severity:   diag.Error,
	Summary:    "Every queue in a routing queue's route_destinations has enabled = False.",
	Effect:     "The routing queue accepts jobs, and they stay in it.",
	Fix:        "Enable a destination, or disable the routing queue too.",
	Bad:        lint.Example{Qmgr: examples.NewQueue + "set queue q enabled = False\n" + examples.FormatRoutingQueue("r", "q")},
	Good:       lint.Example{Qmgr: examples.OpenQueue + examples.FormatRoutingQueue("r", "q")},
	Schedulers: lint.QueueModel,
	Needs:      policy.ServerComponent,
	Run: func(p *lint.Pass) {
		// Other rules report a destination that is missing or that never sets enabled.
		isNotExplicitlyDisabled := func(target destination) bool {
			return target.queue == nil || !setting.Queue.Enabled.IsSet(target.queue.Settings) || probe.IsEnabled(target.queue)
		}
		for _, router := range p.Cluster.Queues.All() {
			destinations := listDestinations(p, router)
			areUnknown := router.Partial && len(destinations) == 0
			if !router.IsRoute() || !probe.IsEnabled(router) || areUnknown || slices.ContainsFunc(destinations, isNotExplicitlyDisabled) {
				continue
			}
			p.Report(probe.AddWitness(diag.Finding{
				Range:   setting.Queue.RouteDestinations.GetRange(router.Settings).Or(router.Range),
				Message: fmt.Sprintf("routing queue %q accepts jobs, and all of its route_destinations are disabled", router.Name),
				Label:   "none of these is enabled",
			}, probe.EvaluateSubmission(p, router)))
		}
	},
}

var routeLoop = &lint.Rule{
	Name:       "route-loop",
	Severity:   diag.Error,
	Summary:    "The route_destinations of routing queues form a loop.",
	Effect:     "Torque does not count the hops, so a job is routed indefinitely. A loop that a job with no resources does not enter is a warning.",
	Fix:        "Remove one of the destinations.",
	Bad:        lint.Example{Qmgr: examples.FormatRoutingQueue("ping", "pong") + examples.FormatRoutingQueue("pong", "ping")},
	Good:       lint.Example{Qmgr: examples.FormatRoutingQueue("ping", "pong") + examples.FormatRoutingQueue("pong", "batch")},
	Schedulers: lint.QueueModel,
	Needs:      policy.ServerComponent,
	Run: func(p *lint.Pass) {
		isVisited := map[*policy.Queue]bool{}
		for _, queue := range p.Cluster.Queues.All() {
			if !isVisited[queue] {
				reportLoopsFrom(p, []*policy.Queue{queue}, isVisited)
			}
		}
	},
}

// reportLoopsFrom is a depth-first search from the last queue of path, which reports each destination that leads back into path. It adds
// each fully searched queue to isVisited.
func reportLoopsFrom(p *lint.Pass, path []*policy.Queue, isVisited map[*policy.Queue]bool) {
	router := path[len(path)-1]
	for _, target := range listDestinations(p, router) {
		if index := slices.Index(path, target.queue); index >= 0 {
			reportLoop(p, path[index:], target.source)
		} else if target.queue != nil && !isVisited[target.queue] {
			reportLoopsFrom(p, append(path, target.queue), isVisited)
		}
	}
	isVisited[router] = true
}

// reportLoop reports the routing queues of loop at closingEdge, the destination that leads back to the first. It is an error if
// a job without resources cycles, and otherwise a warning.
func reportLoop(p *lint.Pass, loop []*policy.Queue, closingEdge diag.Range) {
	finding := diag.Finding{Severity: diag.Warning, Range: closingEdge, Label: "this destination closes the loop"}
	var names []string
	for i, router := range loop {
		names = append(names, router.Name)
		if witness := probe.EvaluateSubmission(p, router); witness.Status == torque.Cycling && finding.Witness == "" {
			finding = probe.AddWitness(finding, witness)
			finding.Severity = diag.Error
		}
		if i < len(loop)-1 {
			finding.Related = append(finding.Related, diag.Related{Range: setting.Queue.RouteDestinations.GetRange(router.Settings), Message: "part of the loop"})
		}
	}
	finding.Message = "route_destinations form a loop: " + strings.Join(append(names, names[0]), " -> ")
	p.Report(finding)
}

const shortQueue = examples.OpenQueue + "set queue q resources_max.walltime = 02:00:00\n"

var destinationUnreached = &lint.Rule{
	Name:     "destination-unreached",
	Severity: diag.Warning,
	Summary:  "A routing queue sends no job to one of its route_destinations.",
	Effect: "A job goes to the first destination that accepts it, so a later one gets jobs only when an earlier one is full. " +
		`"print server" omits limits on procct, so in its output destinations that differ in no other limit give a note.`,
	Fix:        "Order route_destinations from the most restrictive queue to the least.",
	Bad:        lint.Example{Qmgr: shortQueue + examples.FormatRoutingQueue("r", "batch,q")},
	Good:       lint.Example{Qmgr: shortQueue + examples.FormatRoutingQueue("r", "q,batch")},
	Schedulers: lint.QueueModel,
	Needs:      policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		isUsed := collectUsedHops(p)
		for _, router := range p.Cluster.Queues.All() {
			var instances []diag.Finding
			for _, target := range listDestinations(p, router) {
				if target.queue == nil || target.queue == router || !probe.IsEnabled(target.queue) || isUsed[hop{from: router, to: target.queue}] {
					continue
				}
				// Another rule reports a routing queue that forwards no job at all.
				if regions := listQueuedRegions(p, router); len(regions) > 0 {
					instances = append(instances, makeUnreachedFinding(p, router, target, regions))
				}
			}
			p.ReportGroup(instances)
		}
	},
}

// hop is the move of a job from one queue to the next. from is nil for the submission.
type hop struct{ from, to *policy.Queue }

// collectUsedHops returns the moves from one queue to the next that some request makes. from is nil for the queue to which it is submitted.
func collectUsedHops(p *lint.Pass) map[hop]bool {
	isUsed := map[hop]bool{}
	for _, region := range probe.Proof.Get(p).Regions {
		var previous *policy.Queue
		for _, step := range region.Outcomes[probe.SiteIndex].Steps {
			if step.Kind == torque.Entered {
				isUsed[hop{from: previous, to: step.Queue}] = true
				previous = step.Queue
			}
		}
	}
	return isUsed
}

// listQueuedRegions returns the regions of requests that are submitted to router and reach an execution queue.
func listQueuedRegions(p *lint.Pass, router *policy.Queue) []*prove.Region {
	return slices.DeleteFunc(slices.Clone(probe.Proof.Get(p).RegionsFrom(router.Name)), func(region *prove.Region) bool {
		return region.Outcomes[probe.SiteIndex].Status != torque.Queued
	})
}

// makeUnreachedFinding describes target, a destination to which router sends no job. regions are the requests that router does
// forward. The witness, if they have one, is a job that target would accept and that an earlier destination gets. The finding
// is a note if that destination has the same limits, and can be full or may have hidden procct limits; or if the proof is
// incomplete.
func makeUnreachedFinding(p *lint.Pass, router *policy.Queue, target destination, regions []*prove.Region) diag.Finding {
	finding := diag.Finding{
		Range:   target.source,
		Message: fmt.Sprintf("routing queue %q sends no job to %q", router.Name, target.queue.Name),
		Label:   "no job reaches this destination",
	}
	index := slices.IndexFunc(regions, func(region *prove.Region) bool {
		return p.Engine().Torque.AcceptsRoutedJob(target.queue, region.MinRequest())
	})
	if index < 0 {
		return probe.ApplyProofLimitations(p, finding, router.Name)
	}
	earlier := regions[index].Outcomes[probe.SiteIndex].Queue
	finding = lint.AddRelated(finding, earlier.Range, fmt.Sprintf("%q is listed first, and accepts the job", earlier.Name))
	finding = addRoutedWitness(finding, probe.EvaluateRegion(p, regions[index]))
	finding.Help = fmt.Sprintf("list %q before %q in route_destinations", target.queue.Name, earlier.Name)
	hasSameLimits := slices.Equal(listResourceLimits(earlier), listResourceLimits(target.queue))
	canBeFull := setting.Queue.MaxQueuable.IsSet(earlier.Settings) || setting.Queue.MaxUserQueuable.IsSet(earlier.Settings)
	switch {
	case hasSameLimits && canBeFull:
		finding.Severity = diag.Note
		finding.Message += fmt.Sprintf(" until %q is full", earlier.Name)
		finding.Help = ""
	case p.Cluster.HidesProcct:
		finding.Message += `, unless by limits on procct, which "print server" does not show`
		if hasSameLimits {
			finding.Severity = diag.Note
		}
	}
	return probe.ApplyProofLimitations(p, finding, router.Name)
}

// listResourceLimits returns the resources_min and resources_max of queue as sorted NAME=VALUE strings.
func listResourceLimits(queue *policy.Queue) []string {
	var limits []string
	for _, s := range queue.Settings {
		if strings.HasPrefix(s.Name, "resources_min.") || strings.HasPrefix(s.Name, "resources_max.") {
			limits = append(limits, s.Name+"="+s.Value.String())
		}
	}
	slices.Sort(limits)
	return limits
}

const routeOnlyQueue = examples.OpenQueue + "set queue q from_route_only = True\n"

var routeOnlyQueueUnrouted = &lint.Rule{
	Name:     "route-only-queue-unrouted",
	Severity: diag.Warning,
	Summary:  "An enabled queue has from_route_only = True, and is in the route_destinations of no routing queue.",
	Effect: "qsub rejects every job submitted to it, and only a manager's qmove or a route on another server can put one there. " +
		"It is an error for the default_queue.",
	Fix:        "Add it to a routing queue's route_destinations, or unset from_route_only.",
	Bad:        lint.Example{Qmgr: routeOnlyQueue},
	Good:       lint.Example{Qmgr: routeOnlyQueue + examples.FormatRoutingQueue("r", "q")},
	Schedulers: lint.QueueModel,
	Needs:      policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		isDestination := map[string]bool{} // by name alone, since the SERVER of QUEUE@SERVER may be an alias of this one
		for _, router := range p.Cluster.Queues.All() {
			for _, target := range listDestinations(p, router) {
				if router.IsRoute() && target.queue != router {
					isDestination[trimServer(target.name)] = true
				}
			}
		}
		for _, queue := range p.Cluster.Queues.All() {
			if !bool(setting.Queue.FromRouteOnly.Get(queue.Settings)) || !probe.IsEnabled(queue) {
				continue
			}
			finding := diag.Finding{
				Range:   setting.Queue.FromRouteOnly.GetRange(queue.Settings),
				Message: fmt.Sprintf("queue %q has from_route_only = True, and no routing queue sends jobs to it", queue.Name),
				Label:   "qsub rejects every job",
			}
			if string(setting.Server.DefaultQueue.Get(p.Cluster.Server)) == queue.Name {
				finding.Severity = diag.Error
				finding.Message = fmt.Sprintf("default_queue %q has from_route_only = True, so every job without -q is rejected", queue.Name)
			} else if isDestination[queue.Name] {
				continue
			}
			p.Report(probe.AddWitness(finding, probe.EvaluateSubmission(p, queue)))
		}
	},
}
