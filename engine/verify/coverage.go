package verify

import (
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// CoverageItem is a queue, route or reservation of the policy, and whether a test exercises it.
type CoverageItem struct {
	Kind      string // "queue", "route" or "reservation"
	Name      string
	Range     diag.Range
	IsCovered bool
}

// ComputeCoverage lists the policy's queues, routes and reservations, and marks those that the tests
// run so far exercise. A job covers the queues that it is submitted to or enters.
func (r *Runner) ComputeCoverage() []CoverageItem {
	jobs := slices.Clone(r.coveredJobs)
	for proof := range r.coveredProofs {
		for _, region := range proof.Regions {
			jobs = append(jobs, newObservedJob("", r.Engine.Explain(region.MinRequest())))
		}
	}
	isQueueCovered := maps.Clone(r.queuesCoveredOnSlurm)
	for _, job := range jobs {
		isQueueCovered[job.evaluation.Request.Queue] = true
		for _, step := range job.evaluation.Steps {
			if step.Kind == torque.Entered {
				isQueueCovered[step.Queue.Name] = true
			}
		}
	}
	var items []CoverageItem
	for _, queue := range r.intent.Queues.All() {
		kind := "queue"
		if queue.IsRoute {
			kind = "route"
		}
		items = append(items, CoverageItem{Kind: kind, Name: queue.Name, Range: queue.Range, IsCovered: isQueueCovered[queue.Name]})
	}
	// A policy's reservation that spans midnight or has several dated occurrences is lowered to several with one source range.
	itemIndexByRange := map[diag.Range]int{}
	for _, reservation := range slices.Concat(r.Engine.Maui.Reservations, r.Engine.Maui.ListDatedReservations(0)) {
		index, exists := itemIndexByRange[reservation.Range]
		if !exists {
			index = len(items)
			itemIndexByRange[reservation.Range] = index
			name := reservation.Name
			if reservation.IsAdministrative {
				name = r.Engine.Maui.Cluster.DatedReservations.Get(name).Declaration
			}
			items = append(items, CoverageItem{Kind: "reservation", Name: name, Range: reservation.Range})
		}
		if slices.ContainsFunc(jobs, func(job *observedJob) bool { return job.coversReservation(reservation) }) {
			items[index].IsCovered = true
		}
	}
	return items
}

// coversReservation reports whether the job exercises a reservation on the nodes of its queue. A dated reservation must overlap
// the job's simulated wait or run. A standing one may instead admit the job, hold none of its feasible nodes, or be the reason
// why it never starts.
func (j *observedJob) coversReservation(reservation *maui.Reservation) bool {
	evaluation := &j.evaluation
	if evaluation.Profile == nil || reservation.Nodes.IntersectionCardinality(evaluation.Profile.Queue.Nodes) == 0 {
		return false
	}
	if reservation.IsAdministrative {
		return j.simulated != nil && reservation.SingleInstance.Overlap(recurrence.Interval{Start: j.simulated.Submit, End: j.simulated.End}) > 0
	}
	if cause := evaluation.Infeasibility; cause != nil {
		return cause.Code == reason.Reserved && cause.Range == reservation.HostsRange()
	}
	access := maui.AccessRequest{Profile: evaluation.Profile, Overlap: evaluation.Job.Walltime, Cores: evaluation.Job.Nodes.Cores()}
	if _, isAllowed := reservation.CheckAccess(access); isAllowed {
		return true
	}
	if evaluation.Nodes != nil && reservation.Nodes.IntersectionCardinality(evaluation.Nodes) == 0 {
		return true
	}
	return j.simulated != nil && slices.ContainsFunc(reservation.ListInstances(j.simulated.Submit), func(instance recurrence.Interval) bool {
		return instance.Overlap(recurrence.Interval{Start: j.simulated.Submit, End: j.simulated.End}) > 0
	})
}
