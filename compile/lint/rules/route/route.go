// Package route holds the rules about routing queues: missing destinations, loops, and the requests that
// route_destinations loses or never sends to a queue.
package route

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule {
	return []*lint.Rule{
		unknownQueue, routeLeadsNowhere, routeLoop, destinationUnreached, routeOnlyQueueUnrouted,
		routeGap, routeOverlap, routeDropsJobs, routeCrashesServer,
	}
}

// destination is one item of a queue's route_destinations.
type destination struct {
	name     string
	source   diag.Range
	queue    *policy.Queue // nil if this server has no such queue, or if isRemote
	isRemote bool          // it is a queue of another server
}

// listDestinations returns the items of the queue's route_destinations, in order. A queue without that attribute has none.
func listDestinations(p *lint.Pass, router *policy.Queue) []destination {
	list := setting.Queue.RouteDestinations.Find(router.Settings)
	var destinations []destination
	for i, name := range setting.Queue.RouteDestinations.Get(router.Settings) {
		destinations = append(destinations, resolveDestination(p, name, list.GetItemRange(i)))
	}
	return destinations
}

// resolveDestination looks up a name of the form QUEUE or QUEUE@SERVER. A queue of another server never resolves to the local
// queue of the same name.
func resolveDestination(p *lint.Pass, name string, source diag.Range) destination {
	if isOnOtherServer(p, name) {
		return destination{name: name, source: source, isRemote: true}
	}
	return destination{name: name, source: source, queue: p.Cluster.Queues.Get(trimServer(name))}
}

// isOnOtherServer reports whether name has the form QUEUE@SERVER, and "qsub -q name" sends a job to another server at once.
func isOnOtherServer(p *lint.Pass, name string) bool {
	if !strings.Contains(name, "@") {
		return false
	}
	outcome := p.Engine().Torque.Submit(&policy.Request{Queue: name})
	return outcome.Status == torque.Forwarded && len(outcome.Steps) == 0
}

// trimServer returns QUEUE for a name of the form QUEUE or QUEUE@SERVER.
func trimServer(name string) string {
	queueName, _, _ := strings.Cut(name, "@")
	return queueName
}

// isMissing reports whether the destination names a queue of this server that does not exist.
func (d destination) isMissing() bool { return d.queue == nil && !d.isRemote }

// addRoutedWitness returns finding with witness as its qsub command, and with the name of the queue in which that job ends.
// witness must have reached a queue.
func addRoutedWitness(finding diag.Finding, witness *engine.JobEvaluation) diag.Finding {
	finding = probe.AddWitness(finding, witness)
	finding.Outcome += fmt.Sprintf(" in %q", witness.Queue.Name)
	return finding
}

// addRejectedWitness returns finding with witness as its qsub command, and with the setting by which each destination rejects
// that job as a related location.
func addRejectedWitness(finding diag.Finding, witness *engine.JobEvaluation) diag.Finding {
	for _, step := range witness.Steps {
		if step.Kind == torque.Refused {
			finding = lint.AddRelated(finding, step.StopReason().Range.Or(step.Range), step.String())
		}
	}
	return probe.AddWitness(finding, witness)
}
