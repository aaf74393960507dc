package mauisimulator

import (
	"fmt"
	"slices"
	"strings"
)

// Schedule is what Maui did with each job of a scenario.
type Schedule struct {
	scenario *scenario
	runs     []run // by job index
}

// run is a job's last start. end is 0 if the job did not end.
type run struct {
	start, end  int64
	allocations []allocation
}

type allocation struct {
	nodeName  string
	taskCount int
}

// isCompleteAt reports whether the schedule is final at the time now: every job has ended, or no job has been submitted or has
// ended for the longest runtime plus 2 days, or 9 with a standing reservation.
func (schedule *Schedule) isCompleteAt(now int64) bool {
	var lastEvent, longestRuntime int64
	hasUnfinishedJob := false
	for i, job := range schedule.scenario.jobs {
		lastEvent = max(lastEvent, job.Submit, schedule.runs[i].end)
		longestRuntime = max(longestRuntime, int64(job.Runtime))
		hasUnfinishedJob = hasUnfinishedJob || schedule.runs[i].end == 0
	}
	if !hasUnfinishedJob {
		return now > lastEvent // the statistics run ahead of the log
	}
	idleDays := int64(2)
	if schedule.scenario.hasStandingReservation() {
		idleDays = 9
	}
	return now > lastEvent+longestRuntime+idleDays*secondsPerDay
}

// FormatCSV returns the schedule as simulate --format csv prints it.
func (schedule *Schedule) FormatCSV() string {
	var text strings.Builder
	text.WriteString("id,start,end,nodes\n")
	for i, current := range schedule.runs {
		id := schedule.scenario.jobs[i].ID
		if current.end == 0 {
			fmt.Fprintf(&text, "%s,,,\n", id)
			continue
		}
		var nodes []string
		for _, allocated := range current.allocations {
			nodes = append(nodes, fmt.Sprintf("%s*%d", allocated.nodeName, allocated.taskCount))
		}
		fmt.Fprintf(&text, "%s,%d,%d,%s\n", id, current.start, current.end, strings.Join(nodes, "+"))
	}
	return text.String()
}

// Validate returns an error if Maui made an impossible allocation, as it can under preemption: an ineligible or oversubscribed
// node, or a wrong task count. It checks only the last run of each job that ended.
func (schedule *Schedule) Validate() error {
	s := schedule.scenario
	for i, current := range schedule.runs {
		if current.end == 0 {
			continue
		}
		job := &s.jobs[i]
		taskCount := 0
		for _, allocated := range current.allocations {
			taskCount += allocated.taskCount
			node := s.cluster.Nodes.Get(allocated.nodeName)
			lacksFeature := slices.ContainsFunc(s.listRequiredFeatures(job), func(feature string) bool { return !slices.Contains(node.Features(), feature) })
			if lacksFeature || !isQueueOnNode(s.cluster.Queues.Get(job.Queue), node.Name) {
				return fmt.Errorf("job %s is not eligible for %s", job.ID, node.Name)
			}
			if cores, memory := schedule.sumUsage(node.Name, current.start); cores > node.Cores() || memory > getMemoryMiB(node) {
				return fmt.Errorf("%s is oversubscribed at %d: %d cores and %d MiB in use", node.Name, current.start, cores, memory)
			}
		}
		if taskCount != job.Nodes.Cores() {
			return fmt.Errorf("job %s has %d tasks, and requested %d", job.ID, taskCount, job.Nodes.Cores())
		}
	}
	return nil
}

// sumUsage returns the cores and MiB that jobs hold on a node at a time.
func (schedule *Schedule) sumUsage(nodeName string, time int64) (cores int, memory int64) {
	for i, current := range schedule.runs {
		for _, allocated := range current.allocations {
			if allocated.nodeName == nodeName && current.start <= time && time < current.end {
				cores += allocated.taskCount
				memory += int64(allocated.taskCount) * schedule.scenario.jobs[i].TaskMemory
			}
		}
	}
	return cores, memory
}
