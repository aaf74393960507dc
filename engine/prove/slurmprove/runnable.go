package slurmprove

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/reason"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Job is one request of a region, evaluated on the first site.
type Job struct {
	Evaluation
	// IsLeastDemanding is true if no smaller amounts in place of its defaults avoid the check that blocks the job.
	IsLeastDemanding bool

	region Region
	point  space.Point
}

// EvaluateDefaultJob evaluates the request that has no other options than those of submission.
func (p *Prover) EvaluateDefaultJob(submission Submission) *Job {
	return p.EvaluateJob(submission, Requirement{})
}

// EvaluateJob evaluates the request that has no other options than those of submission and required.
func (p *Prover) EvaluateJob(submission Submission, required Requirement) *Job {
	point := make(space.Point, axisCount)
	point[GresAxis] = required.GresCount
	return p.evaluateJob(Region{Submission: submission, Host: required.Host, Gres: required.Gres}, point)
}

// evaluateJob evaluates the region's request at point on the first site.
func (p *Prover) evaluateJob(region Region, point space.Point) *Job {
	return &Job{Evaluation: p.Evaluate(0, region.makeRequest(point)), region: region, point: point}
}

// newLowestJob returns the smallest request of cell, with its verdict on the first site.
func newLowestJob(cell *Cell) *Job {
	low, _ := cell.Box.GetCorners()
	return &Job{Evaluation: cell.Low[0], region: cell.Region, point: low}
}

// Simplify returns job without each amount (time limit, memory, GRES, tasks, nodes and --cpus-per-gpu) that it does not need to
// have the same outcome for the same reason. It does not modify job.
func (p *Prover) Simplify(job *Job) *Job {
	tryJob := func(region Region, point space.Point) {
		if candidate := p.evaluateJob(region, point); candidate.Outcome == job.Outcome && candidate.GetCheck() == job.GetCheck() {
			job = candidate
		}
	}
	for _, axis := range []int{MinutesAxis, MemoryAxis, GresAxis, TasksAxis, NodesAxis} {
		if job.point[axis] != space.Unset {
			tryJob(job.region, job.point.WithValue(axis, space.Unset))
		}
	}
	if region := job.region; region.CPUsPerGPU != 0 {
		region.CPUsPerGPU = 0
		tryJob(region, job.point)
	}
	return job
}

// Runnability is the result of a search for a job that runs.
type Runnability struct {
	// Job runs, or has an unknown verdict. It is nil if the search found no such job.
	Job *Job
	// Failures has the first blocked job that the search met for each check.
	Failures []*Job
	// IsIncomplete is true if a job that the search does not cover may run.
	IsIncomplete bool
}

// IsImpossible reports whether the search has proved that no job runs.
func (r *Runnability) IsImpossible() bool { return r.Job == nil && !r.IsIncomplete }

// Add merges in the result of a search among other jobs. r then shares the jobs of other, and may set their IsLeastDemanding.
func (r *Runnability) Add(other Runnability) {
	if other.Job != nil {
		r.addJob(other.Job)
	}
	r.IsIncomplete = r.IsIncomplete || other.IsIncomplete
	for _, failure := range other.Failures {
		r.addJob(failure)
	}
}

// maxFailures bounds Runnability.Failures.
const maxFailures = 64

// addJob stores a job that is not blocked in r.Job, where one that runs replaces an unknown one. It appends a blocked job to
// r.Failures unless the list is full. If a failure with the same check is there, it only passes IsLeastDemanding on to that
// one.
func (r *Runnability) addJob(job *Job) {
	switch index := slices.IndexFunc(r.Failures, func(failure *Job) bool { return failure.GetCheck() == job.GetCheck() }); {
	case !job.IsBlocked() && (r.Job == nil || r.Job.Outcome != engine.Runs && job.Outcome == engine.Runs):
		r.Job = job
	case !job.IsBlocked():
	case index >= 0:
		r.Failures[index].IsLeastDemanding = r.Failures[index].IsLeastDemanding || job.IsLeastDemanding
	case len(r.Failures) < maxFailures:
		r.Failures = append(r.Failures, job)
	}
}

// Requirement is what a job must use. The zero value requires nothing.
type Requirement struct {
	Host      string
	Gres      GresKind
	GresCount int64 // the least on each node; positive if Gres is set
}

// FindRunnableJob searches the requests of a submission for a small one that meets required and runs on the first site. The
// result's Job may instead have an unknown verdict, and IsIncomplete is set if the budget runs out.
func (p *Prover) FindRunnableJob(submission Submission, required Requirement) Runnability {
	if p.RemainingBudget <= 0 {
		return Runnability{IsIncomplete: true}
	}
	return p.FindRunnableVariant(p.EvaluateJob(submission, required))
}

// FindRunnableVariant searches for a small job that runs on the first site and has the submitter, partition, host and GRES of
// job, a result of EvaluateJob. job itself is tried first. The result's Job may instead have an unknown verdict, and
// IsIncomplete is set if the budget runs out or a minimum on a TRES such as a license blocks a job.
func (p *Prover) FindRunnableVariant(job *Job) (result Runnability) {
	job = resolveBlockedJob(job)
	result.addJob(job)
	if result.isDecided() || job.isSizeIrrelevant() && !p.canRoute(0, job.region.Partition) {
		return result
	}
	search := Search{
		IsUniform: func(low, high []Evaluation) bool { return !low[0].NeverRuns || isBlockedBetween(&low[0], &high[0]) },
		Visit: func(cell *Cell) bool {
			lowest := resolveBlockedJob(newLowestJob(cell))
			lowest.IsLeastDemanding = true
			result.addJob(lowest)
			return !result.isDecided()
		},
	}
	required := Requirement{Host: job.region.Host, Gres: job.region.Gres, GresCount: job.point[GresAxis]}
	for _, region := range p.listLeastDemandingRegions(job.region.Submission, required) {
		result.IsIncomplete = !p.Explore(region, search)
		if result.IsIncomplete || result.isDecided() {
			return result
		}
	}
	result.IsIncomplete = slices.ContainsFunc(result.Failures, (*Job).isBelowUncoveredMinimum)
	return result
}

// resolveBlockedJob returns job or, if some releases reject it and the others keep it pending, a copy with the outcome
// and the reason of the newest. Either way the job does not run.
func resolveBlockedJob(job *Job) *Job {
	if job.Outcome != engine.Unknown || !job.NeverRuns {
		return job
	}
	resolved := *job
	resolved.Outcome, resolved.Reason = job.Presumed, job.PresumedReason
	return &resolved
}

// isSizeIrrelevant reports whether the job is blocked by a check that every request of its submission fails.
func (j *Job) isSizeIrrelevant() bool {
	return j.IsDenied() || j.IsAccountingLimit() && j.Reason.Resource == "" // a limit on the number of jobs
}

// isDecided reports whether the search can stop: r.Job runs, or is unknown for a reason other than the release or the
// choice of nodes, which another job would not avoid.
func (r *Runnability) isDecided() bool {
	return r.Job != nil && r.Job.Reason.Code != reason.AllocationPolicy && r.Job.Reason.Code != reason.ReleaseDependent
}

// listLeastDemandingRegions returns regions of which one has a job that runs if any request of the submission that
// meets required does. Their requests replace every default by an explicit amount. Some name one node of each kind in
// --nodelist, since the same request can count for more CPUs on the nodes that Slurm prefers.
func (p *Prover) listLeastDemandingRegions(submission Submission, required Requirement) (regions []Region) {
	h := p.getHardware(submission.Partition)
	kinds := []GresKind{required.Gres}
	if required.Gres.Name == "" {
		kinds = append(kinds, h.gresKinds...)
	}
	hosts := []string{required.Host}
	if required.Host == "" && len(h.hosts) > 1 {
		hosts = append(hosts, h.hosts...)
	}
	for _, host := range hosts {
		for _, kind := range kinds {
			forms := []Form{{Memory: slurm.PerNode, Gres: kind, Host: host}}
			if kind.Name == GPU {
				forms = append(forms, Form{Memory: slurm.PerGPU, Gres: kind, Host: host, CPUsPerGPU: 1})
			}
			for _, form := range forms {
				for _, sizeAxes := range [][]int{{MinutesAxis, TasksAxis, NodesAxis}, {MinutesAxis, TasksAxis}} {
					region := h.makeRegion(submission, form, append(sizeAxes, form.listAxes()...)...)
					region.Box[GresAxis].Low = max(region.Box[GresAxis].Low, required.GresCount)
					if len(p.submitMinimums) == 0 && !p.canRoute(0, submission.Partition) {
						region.Box[MinutesAxis].High = 1 // only job_submit.lua can require a longer time limit
					}
					regions = append(regions, region)
				}
			}
		}
	}
	return regions
}
