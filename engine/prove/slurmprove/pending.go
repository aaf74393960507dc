package slurmprove

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// FindPendingJobs returns a small job that sbatch accepts and that never starts, for each check of slurmctld that the
// search finds to cause that. The search enlarges base, which must run, in one resource at a time, and then in the time
// limit and the node count that multiply it. It does not cover every request.
func (p *Prover) FindPendingJobs(base *Job) []*Job {
	h := p.getHardware(base.region.Partition)
	search := pendingSearch{Prover: p, hardware: h}
	// vary returns base with another form, and with at least the given amount on one axis.
	vary := func(form Form, axis int, amount int64) *Job {
		region := base.region
		region.Memory = cmp.Or(form.Memory, region.Memory)
		region.Gres = cmp.Or(form.Gres, region.Gres)
		region.IsExclusive = form.IsExclusive
		return &Job{region: region, point: base.point.WithValue(axis, max(base.point[axis], amount))}
	}
	search.enlargeJob(base, MinutesAxis)
	search.enlargeJob(base, TasksAxis, MinutesAxis)
	search.enlargeJob(base, NodesAxis, MinutesAxis)
	search.enlargeJob(vary(Form{}, NodesAxis, 1), TasksAxis, NodesAxis)
	search.enlargeJob(vary(Form{Memory: slurm.PerNode}, MemoryAxis, 1), MemoryAxis, NodesAxis, MinutesAxis)
	search.enlargeJob(vary(Form{Memory: slurm.PerCPU}, MemoryAxis, 1), MemoryAxis, TasksAxis)
	singleTask := vary(Form{Memory: slurm.PerCPU}, NodesAxis, 1)
	singleTask.point[TasksAxis] = max(singleTask.point[TasksAxis], 1)
	search.enlargeJob(singleTask, MemoryAxis)
	for _, kind := range h.gresKinds {
		search.enlargeJob(vary(Form{Gres: kind}, GresAxis, 1), GresAxis, NodesAxis, MinutesAxis)
	}
	search.enlargeJob(vary(Form{IsExclusive: true}, NodesAxis, 0), NodesAxis)
	search.enlargeJob(vary(Form{IsExclusive: true}, NodesAxis, 0), TasksAxis)
	return search.pending
}

// pendingSearch collects one pending job for each check.
type pendingSearch struct {
	*Prover
	hardware *hardware
	pending  []*Job
}

// enlargeJob tries every amount of start on the first of axes, and appends to s.pending a job for each new check that
// keeps one pending. It then repeats on the other axes, from the largest job that runs.
func (s *pendingSearch) enlargeJob(start *Job, axes ...int) {
	if len(axes) == 0 {
		return
	}
	axis := axes[0]
	setAxes := []int{axis}
	if start.point[NodesAxis] != space.Unset {
		setAxes = append(setAxes, NodesAxis)
	}
	line := s.hardware.makeRegion(start.region.Submission, start.region.Form, setAxes...)
	for other, value := range start.point {
		if other != axis {
			line.Box[other] = space.Interval{Low: value, High: value}
		}
	}
	var largest *Job
	s.Explore(line, Search{
		IsUniform: func(low, high []Evaluation) bool {
			return IsOutcomeUniform(&low[0], &high[0]) && (low[0].Outcome != engine.Pends || low[0].GetCheck() == high[0].GetCheck())
		},
		Visit: func(cell *Cell) bool {
			switch lowest := &cell.Low[0]; {
			case lowest.Outcome == engine.Runs:
				_, high := cell.Box.GetCorners()
				largest = &Job{Evaluation: cell.High[0], region: line, point: high}
			case lowest.Outcome == engine.Pends && !slices.ContainsFunc(s.pending, func(job *Job) bool { return job.GetCheck() == lowest.GetCheck() }):
				s.pending = append(s.pending, newLowestJob(cell))
			}
			return true
		},
	})
	if largest != nil {
		s.enlargeJob(largest, axes[1:]...)
	}
}
