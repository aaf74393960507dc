// Package waiting explains why each job of a snapshot is not running. It checks the engine's forecast against
// Maui's own reports and against the inputs that the engine does not model, and claims only what they support.
package waiting

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

// Job is a job that is not running, with the reason.
type Job struct {
	engine.Waiting
	Start      *engine.Start // the allocation that the engine predicts, if Cause is CanStart
	WaitStatus WaitStatus

	UnsupportedInput string // the first input that may stop a queued job and that the engine does not model

	IsStartable bool // the engine would start it now
	IsOverdue   bool // the engine would start it, and Maui has not done so in several iterations
}

// CanStart is the cause of a job that nothing is known to stop.
const CanStart = "can-start"

// WaitStatus says whether a wait ends without an intervention.
type WaitStatus uint8

// The wait statuses.
const (
	Uncertain WaitStatus = iota // the input does not show it
	Transient                   // the job starts when other jobs have run, or at the time that it requests
	Blocked                     // it waits for a release, a repair, a change, or the end of an administrative reservation
)

// String returns the value of the JSON field wait_status.
func (s WaitStatus) String() string {
	return [...]string{Uncertain: "uncertain", Transient: "transient", Blocked: "blocked"}[s]
}

// explainer holds the inputs of Explain.
type explainer struct {
	snapshot *policy.Snapshot
	cluster  *policy.Cluster
	cache    *feasibility.Cache
	jobByID  map[string]*livestate.Job
	maui     *mauiView
	inputs   *unsupportedInputFinder
	routes   *routeExplainer

	dedicatedNodes *bitset.BitSet // those of the running jobs that request a node access policy
}

// Explain returns the jobs that can start, then the eligible ones in priority order, then the others.
// jobs is the result of livestate.ClassifyJobs for the snapshot and the cluster of cache.
func Explain(snapshot *policy.Snapshot, jobs []livestate.Job, cache *feasibility.Cache) []Job {
	cluster := cache.Cluster
	e := &explainer{
		snapshot: snapshot,
		cluster:  cluster,
		cache:    cache,
		jobByID:  make(map[string]*livestate.Job, len(jobs)),
		maui:     newMauiView(cluster, snapshot),
		inputs:   newUnsupportedInputFinder(snapshot, cache),
		routes:   newRouteExplainer(cluster, jobs),

		dedicatedNodes: cache.NewNodeSet(),
	}
	for i := range jobs {
		e.jobByID[jobs[i].ID] = &jobs[i]
		if job := jobs[i].Torque; job != nil && job.GetOptions().NodeAccess != "" {
			e.dedicatedNodes.InPlaceUnion(newNodeSet(cache.Config, job.Slots))
		}
	}
	decision := engine.Forecast(cache, snapshot, nil)
	var startable []Job
	others := make([]Job, 0, len(decision.Starts)+len(decision.Waiting))
	for i := range decision.Starts {
		if job := e.explainStart(&decision.Starts[i], decision.IsPartial); job.Start != nil {
			startable = append(startable, job)
		} else {
			others = append(others, job)
		}
	}
	for _, forecast := range decision.Waiting {
		others = append(others, e.explainWait(forecast))
	}
	return slices.Insert(others, 0, startable...)
}

// WithReason returns the job with why in place of its reason and estimates.
func (j Job) WithReason(why reason.Reason, status WaitStatus) Job {
	j.Waiting = engine.Waiting{
		ID: j.ID, User: j.User, Queue: j.Queue,
		Cause: string(why.Code), Subject: why.Subject, Message: why.Message, Help: why.Help, Range: why.Range,
	}
	j.Start = nil
	j.WaitStatus = status
	return j
}

// HasCause reports whether the job's Cause is one of codes.
func (j Job) HasCause(codes ...reason.Code) bool { return slices.Contains(codes, reason.Code(j.Cause)) }
