package prove

import (
	"iter"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// A search tries each point of a region with each submitter. This file omits the pairs whose result is known
// from tests that cost far less than an evaluation.

// queuedPoint is a point of a region, and the job that a site makes of it for the representative submitter.
type queuedPoint struct {
	point space.Point
	job   policy.Job
}

// listQueuedPoints pairs each of points with the job that site makes of it. The site must put the region's jobs into an
// execution queue.
func (r *Region) listQueuedPoints(site int, points []space.Point) []queuedPoint {
	// All requests of a region specify the same resources, and get the same defaults.
	outcome := &r.Outcomes[site]
	resources := slices.Clone(outcome.Resources)
	queued := make([]queuedPoint, len(points))
	for i, p := range points {
		request := r.MakeRequest(p, r.SubmitterClass.getRepresentative())
		for _, requested := range request.Resources {
			resources.Set(requested)
		}
		queued[i] = queuedPoint{point: p, job: pbsjob.Read(request, outcome.Queue.Name, outcome.Group, resources)}
	}
	return queued
}

// iteratePossiblyRunnable yields every combination of points and the region's submitters, except for the jobs that exceed a
// Maui limit on site or that the nodes of their queue cannot hold. It yields nothing if the jobs do not reach Maui.
func (r *Region) iteratePossiblyRunnable(site int, points []space.Point) iter.Seq2[space.Point, Submitter] {
	return func(yield func(space.Point, Submitter) bool) {
		if !r.Outcomes[site].IsSchedulable() {
			return
		}
		checker := r.proof.sites[site].Feasibility
		queued := slices.DeleteFunc(r.listQueuedPoints(site, points), func(q queuedPoint) bool { return !checker.FitsQueueNodes(&q.job) })
		if len(queued) == 0 {
			return
		}
		submitters, _ := r.SubmitterClass.ListSubmitters()
		for _, submitter := range submitters {
			profile := checker.ResolveProfile(submitter.MakeJob(queued[0].job))
			for i := range queued {
				if profile.FindExceededLimit(checker.ComputeJobUsage(profile, &queued[i].job)) == nil && !yield(queued[i].point, submitter) {
					return
				}
			}
		}
	}
}
