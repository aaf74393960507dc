package replay

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// The range of Scenario.Load.
const (
	MinLoad = 0.01
	MaxLoad = 100
)

// Scenario selects a period of a workload, and scales its arrival rate. The zero value changes nothing.
type Scenario struct {
	From, Until *int64  // the period of submission, which excludes Until; nil leaves that end open
	Load        float64 // the factor on the arrival rate; 0 means 1
}

// GetLoad returns the factor on the arrival rate.
func (s Scenario) GetLoad() float64 { return cmp.Or(s.Load, 1) }

// selection is the jobs of one simulation.
type selection struct {
	*workload.Workload

	// carriedCount is the number of jobs, at the front of Jobs, that were submitted before the period and had not
	// ended at its start. They occupy nodes, and are removed from the result.
	carriedCount int
}

// selectPeriod returns the jobs submitted between From and Until, preceded by the earlier jobs that had not ended at From,
// whose submit times it moves to their starts or to From. It drops the dependencies on omitted jobs, and adds notes on the
// selection. It returns an error if the period has no job, and does not modify source. If neither From nor Until is set, it
// returns source itself.
func (s Scenario) selectPeriod(source *workload.Workload) (selection, error) {
	if s.From == nil && s.Until == nil {
		return selection{Workload: source}, nil
	}
	var carriedIndexes, periodIndexes []int
	for i := range source.Jobs {
		switch job := &source.Jobs[i]; {
		case s.Until != nil && job.Submit >= *s.Until:
		case s.From == nil || job.Submit >= *s.From:
			periodIndexes = append(periodIndexes, i)
		case getAssumedStart(source, i)+int64(job.Runtime) > *s.From:
			carriedIndexes = append(carriedIndexes, i)
		}
	}
	if len(periodIndexes) == 0 {
		first, last := findSubmitRange(source.Jobs)
		return selection{}, fmt.Errorf("no job was submitted %s: the workload's submissions are from %s to %s", s.describePeriod(), formatTime(first), formatTime(last))
	}
	selected := selection{Workload: copyJobs(source, slices.Concat(carriedIndexes, periodIndexes)), carriedCount: len(carriedIndexes)}
	for i, sourceIndex := range carriedIndexes {
		// A running job is submitted at its start, and a waiting one cannot start before the period.
		start := getAssumedStart(source, sourceIndex)
		selected.Jobs[i].Submit = min(start, *s.From)
		if start <= *s.From {
			selected.Jobs[i].After = nil
		}
	}
	dropMissingDependencies(selected.Jobs)
	selected.Notes = append(selected.Notes, fmt.Sprintf("the period has %d of the workload's %s: those submitted %s",
		len(periodIndexes), diag.FormatCount(len(source.Jobs), "job"), s.describePeriod()))
	if len(carriedIndexes) > 0 {
		selected.Notes = append(selected.Notes, fmt.Sprintf("earlier jobs that had not ended when the period starts occupy nodes, but count in no statistic (%s)",
			diag.FormatCount(len(carriedIndexes), "job")))
	}
	return selected, nil
}

// getAssumedStart returns the logged start time of the job at index or, if there is none, its submit time.
func getAssumedStart(source *workload.Workload, index int) int64 {
	if source.StartTimes == nil {
		return source.Jobs[index].Submit
	}
	return max(source.StartTimes[index], source.Jobs[index].Submit)
}

// describePeriod returns the period as a phrase such as "between A and B". From or Until must be set.
func (s Scenario) describePeriod() string {
	switch {
	case s.Until == nil:
		return "from " + formatTime(*s.From) + " on"
	case s.From == nil:
		return "before " + formatTime(*s.Until)
	}
	return "between " + formatTime(*s.From) + " and " + formatTime(*s.Until)
}

// formatTime returns a Unix time as "2006-01-02 15:04:05", in UTC.
func formatTime(unixTime int64) string { return time.Unix(unixTime, 0).UTC().Format(time.DateTime) }

// findSubmitRange returns the earliest and the latest submit time of jobs.
func findSubmitRange(jobs []policy.Job) (first, last int64) {
	first = math.MaxInt64
	for i := range jobs {
		first = min(first, jobs[i].Submit)
		last = max(last, jobs[i].Submit)
	}
	return first, last
}

// copyJobs returns a workload with the jobs of source at indexes, and their start times. It omits EntryQueues, HostUse and
// HostlessNodes. The jobs are shallow copies.
func copyJobs(source *workload.Workload, indexes []int) *workload.Workload {
	result := &workload.Workload{
		Jobs: make([]policy.Job, len(indexes)), Format: source.Format, Skipped: source.Skipped, Notes: slices.Clone(source.Notes),
		Admitted: source.Admitted, Groups: source.Groups,
	}
	for i, index := range indexes {
		result.Jobs[i] = source.Jobs[index]
		if source.StartTimes != nil {
			result.StartTimes = append(result.StartTimes, source.StartTimes[index])
		}
	}
	return result
}

// dropMissingDependencies removes from each of jobs the dependencies on a job or an array that is not among them, so that those count as
// met.
func dropMissingDependencies(jobs []policy.Job) {
	if !slices.ContainsFunc(jobs, func(job policy.Job) bool { return len(job.After) > 0 }) {
		return
	}
	isPresent := map[string]bool{}
	for i := range jobs {
		isPresent[jobs[i].ID] = true
		if array := jobs[i].Array; array != nil {
			isPresent[array.ID] = true
		}
	}
	for i := range jobs {
		jobs[i].After = slices.DeleteFunc(slices.Clone(jobs[i].After), func(dependency policy.Dependency) bool { return !isPresent[dependency.TargetID] })
	}
}

// scaleArrivals returns period with each job's time since the first submission divided by s.Load; jobs carried over from before
// the period are not moved. Unless the load is 1, the result has no logged start times. It does not modify period. At a load of
// 1 it returns period itself, and otherwise it adds a note.
func (s Scenario) scaleArrivals(period selection) selection {
	load := s.GetLoad()
	if load == 1 {
		return period
	}
	scaled := selection{Workload: new(*period.Workload), carriedCount: period.carriedCount}
	scaled.Jobs = slices.Clone(period.Jobs)
	scaled.StartTimes = nil
	jobs := scaled.Jobs[scaled.carriedCount:]
	first, _ := findSubmitRange(jobs)
	for i := range jobs {
		jobs[i].Submit = first + int64(float64(jobs[i].Submit-first)/load)
	}
	note := fmt.Sprintf("jobs arrive at %g times the workload's rate, with their sizes and runtimes unchanged", load)
	scaled.Notes = append(slices.Clip(period.Notes), note)
	return scaled
}
