package logmatch

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

// minOutageDuration is the time, in seconds, for which a node must run nothing to count as possibly out of service.
const minOutageDuration = 6 * 3600

// listIdleIntervals returns the gaps of at least minOutageDuration between a node's intervals of use, including the
// unbounded ones before the first and after the last.
func listIdleIntervals(use []workload.Interval) []workload.Interval {
	const never = math.MaxInt64 / 2
	var idle []workload.Interval
	var busyUntil int64 = -never
	sorted := slices.SortedFunc(slices.Values(use), func(a, b workload.Interval) int { return cmp.Compare(a.Start, b.Start) })
	for _, interval := range append(sorted, workload.Interval{Start: never}) {
		if interval.Start-busyUntil >= minOutageDuration {
			idle = append(idle, workload.Interval{Start: busyUntil, End: interval.Start})
		}
		busyUntil = max(busyUntil, interval.End)
	}
	return idle
}

// buildIdleNodesHypothesis returns the hypothesis that some nodes were out of service. It covers the jobs that waited in the log while the
// only cores for them were on nodes that ran nothing for hours, on the days on which those make up two thirds of the delays
// despite idle cores. It is empty unless the log names the site's hosts.
func (a *analysis) buildIdleNodesHypothesis() hypothesis {
	config := a.Run.Config
	if !slices.ContainsFunc(config.Nodes, func(node maui.Node) bool { return a.Log.HostUse[node.Name] != nil }) {
		return hypothesis{}
	}
	idleIntervals := make([][]workload.Interval, len(config.Nodes))
	var outages timeline
	for i, node := range config.Nodes {
		idleIntervals[i] = listIdleIntervals(a.Log.HostUse[node.Name])
		for _, interval := range idleIntervals[i] {
			outages.addInterval(nil, node.Cores, interval)
		}
	}
	outages.sortByTime()
	unused := outages.sumUsage()
	delays := filterDelays(a.log.idleDelays, func(job *policy.Job, time int64) bool {
		return a.log.total.getLevel(time).jobCount > 0 && a.countIdleCores(a.log, time)-int(unused.getLevel(time).coreCount) < countCores(job)
	})
	return hypothesis{code: "idle-nodes", delays: selectTypicalDelays(delays, a.log.idleDelays), describe: func(delays []delay) string {
		nodes := config.NewNodeSet()
		counts := countDelaysByNode(delays, idleIntervals)
		maxCount := slices.Max(counts)
		for i, count := range counts {
			nodes.SetTo(uint(i), 2*count > maxCount)
		}
		return fmt.Sprintf("%s, %s, while %s ran nothing for hours and the other nodes were full: nodes that were down, offline or not yet installed",
			describeDelays(a.log, delays), describeDates(delays), config.FormatHostList(nodes))
	}}
}

// selectTypicalDelays removes from delays, in place, those that begin on a day on which delays make up less than two thirds
// of all. On a lightly used cluster, some nodes run nothing for hours, so a few delays of any cause look like those of an
// outage.
func selectTypicalDelays(delays, all []delay) []delay {
	getDay := func(d delay) int64 { return d.start / int64(policy.Day) }
	balanceByDay := map[int64]int{}
	for _, d := range delays {
		balanceByDay[getDay(d)] += 3
	}
	for _, d := range all {
		balanceByDay[getDay(d)] -= 2
	}
	return slices.DeleteFunc(delays, func(d delay) bool { return balanceByDay[getDay(d)] < 0 })
}

// countDelaysByNode samples each of delays at sampleCount instants, and returns for each node how many of those lie in its
// idleIntervals.
func countDelaysByNode(delays []delay, idleIntervals [][]workload.Interval) []int {
	var times []int64
	for _, d := range delays {
		for i := range sampleCount {
			times = append(times, d.getSampleTime(i))
		}
	}
	slices.Sort(times)
	counts := make([]int, len(idleIntervals))
	for node, intervals := range idleIntervals {
		for _, interval := range intervals {
			first, _ := slices.BinarySearch(times, interval.Start)
			last, _ := slices.BinarySearch(times, interval.End)
			counts[node] += last - first
		}
	}
	return counts
}

// listUnknownHosts returns the sorted hosts that ran jobs during the period, and that the site lacks.
func (a *analysis) listUnknownHosts() []string {
	var hosts []string
	for host, use := range a.Log.HostUse {
		_, isNode := a.Run.Config.FindNodeIndex(host)
		if !isNode && slices.ContainsFunc(use, a.overlapsPeriod) {
			hosts = append(hosts, host)
		}
	}
	slices.Sort(hosts)
	return hosts
}

// overlapsPeriod reports whether interval overlaps the time from the first submission to the last start of the compared
// jobs.
func (a *analysis) overlapsPeriod(interval workload.Interval) bool {
	return interval.Start <= a.period.End && interval.End >= a.period.Start
}
