package logmatch

import (
	"cmp"
	"slices"
	"sort"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/policy"
)

// event is the start or the end of a job's run, or of a node's idle time.
type event struct {
	time   int64
	job    *policy.Job // nil for a node
	change level
}

// level is the number of jobs and cores in use.
type level struct{ jobCount, coreCount int32 }

// timeline is a schedule as a list of events.
type timeline []event

// addInterval appends the two events by which job starts and stops using coreCount cores. It leaves the timeline unsorted.
func (t *timeline) addInterval(job *policy.Job, coreCount int, interval workload.Interval) {
	*t = append(*t,
		event{time: interval.Start, job: job, change: level{jobCount: 1, coreCount: int32(coreCount)}},
		event{time: interval.End, job: job, change: level{jobCount: -1, coreCount: -int32(coreCount)}})
}

func (t *timeline) sortByTime() {
	slices.SortFunc(*t, func(a, b event) int { return cmp.Compare(a.time, b.time) })
}

// countCores returns the number of cores that a job requests, at least 1.
func countCores(job *policy.Job) int { return max(job.Nodes.Cores(), 1) }

// usage is a step function: levels[i] holds from times[i] on.
type usage struct {
	times  []int64
	levels []level
}

// sumUsage returns the total numbers of jobs and cores in use over time. The timeline must be sorted.
func (t *timeline) sumUsage() *usage {
	total := &usage{}
	for _, next := range *t {
		total.addEvent(next)
	}
	return total
}

// groupUsage returns the jobs and cores in use over time, for each user, group or queue that getOwner returns. The timeline
// must be sorted.
func (t *timeline) groupUsage(getOwner func(*policy.Job) string) map[string]*usage {
	usages := map[string]*usage{}
	for _, next := range *t {
		owner := getOwner(next.job)
		if usages[owner] == nil {
			usages[owner] = &usage{}
		}
		usages[owner].addEvent(next)
	}
	return usages
}

// addEvent applies an event to the usage. Events must be added in order of time.
func (u *usage) addEvent(next event) {
	if count := len(u.times); count == 0 || u.times[count-1] < next.time {
		u.levels = append(u.levels, u.getLevel(next.time))
		u.times = append(u.times, next.time)
	}
	last := &u.levels[len(u.levels)-1]
	last.jobCount += next.change.jobCount
	last.coreCount += next.change.coreCount
}

// getLevel returns the numbers of jobs and of cores in use at time.
func (u *usage) getLevel(time int64) level {
	count := len(u.times)
	if count > 0 && time < u.times[count-1] {
		count = sort.Search(count, func(i int) bool { return u.times[i] > time })
	}
	if count == 0 {
		return level{}
	}
	return u.levels[count-1]
}

// findPeak returns the highest numbers of jobs and of cores that last at least five seconds within period. Both are 0 for a nil usage.
func (u *usage) findPeak(period workload.Interval) level {
	const minDuration = 5 // a log can record a start a few seconds before the end that allowed it
	var peak level
	for i := 1; u != nil && i < len(u.times); i++ {
		if min(u.times[i], period.End)-max(u.times[i-1], period.Start) >= minDuration {
			peak.jobCount = max(peak.jobCount, u.levels[i-1].jobCount)
			peak.coreCount = max(peak.coreCount, u.levels[i-1].coreCount)
		}
	}
	return peak
}

// sampleCount is the number of instants at which a delay is examined, which keeps the cost in step with the jobs.
const sampleCount = 5

// getSampleTime divides the delay into sampleCount equal parts, and returns the middle of the one at index.
func (d delay) getSampleTime(index int) int64 {
	return d.start + (d.end-d.start)*int64(2*index+1)/(2*sampleCount)
}

// isTrueForMostSamples reports whether holdsAt is true at more than half of sampleCount evenly spaced instants of the delay.
func (d delay) isTrueForMostSamples(holdsAt func(time int64) bool) bool {
	count := 0
	for i := range sampleCount {
		if holdsAt(d.getSampleTime(i)) {
			count++
		}
	}
	return 2*count > sampleCount
}
