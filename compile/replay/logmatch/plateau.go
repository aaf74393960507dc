package logmatch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	minPlateauJobCount = 2 // that wait at an owner's peak
	maxNamedOwnerCount = 3
)

// ownerKind is one way to group jobs for a usage limit: by user, group or queue. Each user, group or queue is an owner.
type ownerKind struct {
	name     string
	limit    string // what a plateau suggests
	getOwner func(*policy.Job) string
}

// listOwnerKinds returns the groupings of jobs to which a usage limit can apply: by user, by group and by queue.
func listOwnerKinds() []ownerKind {
	return []ownerKind{
		{name: "user", limit: "a USERCFG MAXJOB or MAXPROC", getOwner: func(job *policy.Job) string { return job.User }},
		{name: "group", limit: "a GROUPCFG MAXJOB or MAXPROC", getOwner: func(job *policy.Job) string { return job.Group }},
		{name: "queue", limit: "a CLASSCFG limit or a node restriction", getOwner: func(job *policy.Job) string { return job.Queue }},
	}
}

// plateau is a peak of an owner's usage at which its other jobs wait.
type plateau struct {
	description string // such as "4 jobs"
	delays      []delay
}

// listPlateaus returns three hypotheses: that a limit on users, on groups or on queues applied in the schedule slow, and not
// in fast. The one with the most delays is first. It returns nil unless a significant share of jobs waited in slow despite
// idle cores.
func (a *analysis) listPlateaus(slow, fast *side) []hypothesis {
	if !a.isSignificant(slow.idleDelays) {
		return nil
	}
	var hypotheses []hypothesis
	for _, kind := range listOwnerKinds() {
		hypotheses = append(hypotheses, a.findOwnerPlateaus(kind, slow, fast))
	}
	// A limit on a group also puts its users at a peak, but accounts for more jobs.
	slices.SortStableFunc(hypotheses, func(x, y hypothesis) int { return len(y.delays) - len(x.delays) })
	return hypotheses
}

// findOwnerPlateaus returns the hypothesis that a limit on each user, group or queue, as kind selects, applied only in the
// schedule slow. Its delays are those during which the job's owner was at a peak of usage that fast exceeds. It considers only
// delays despite idle cores, and skips an owner whose peak of cores is that of the whole cluster.
func (a *analysis) findOwnerPlateaus(kind ownerKind, slow, fast *side) hypothesis {
	delaysByOwner := map[string][]delay{}
	for _, d := range slow.idleDelays {
		delaysByOwner[kind.getOwner(d.job)] = append(delaysByOwner[kind.getOwner(d.job)], d)
	}
	delete(delaysByOwner, "")
	slowUsages := slow.timeline.groupUsage(kind.getOwner)
	fastUsages := fast.timeline.groupUsage(kind.getOwner)
	totalPeak := slow.total.findPeak(a.period)
	result := hypothesis{code: kind.name + "-limit-in-" + slow.name}
	descriptions := map[string]string{}
	for owner, delays := range delaysByOwner {
		// An owner whose peak is the cluster's is no evidence of a limit of its own.
		if slowUsages[owner].findPeak(a.period).coreCount < totalPeak.coreCount {
			found := a.findPlateau(delays, slowUsages[owner], fastUsages[owner])
			descriptions[owner] = found.description
			result.delays = append(result.delays, found.delays...)
		}
	}
	slices.SortFunc(result.delays, func(x, y delay) int { return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.job.ID, y.job.ID)) })
	result.describe = func(delays []delay) string {
		suggestion := kind.limit + " that the site lacks"
		if slow == a.replay {
			suggestion = kind.limit + " of the site that was not in force"
		}
		return fmt.Sprintf("%s, with enough idle cores, while their %s was at a peak that the %s exceeds (%s): %s",
			describeDelays(slow, delays), kind.name, fast.name, describeOwners(kind, delays, descriptions), suggestion)
	}
	return result
}

// findPlateau looks for a usage limit that applied in the schedule slow and not in fast. It returns the peak of running jobs,
// or of cores, that fast exceeds, with those of delays that occur at that peak. It returns the zero plateau unless they are at
// least half of delays, and at least minPlateauJobCount.
func (a *analysis) findPlateau(delays []delay, slow, fast *usage) plateau {
	peak := slow.findPeak(a.period)
	fastPeak := fast.findPeak(a.period)
	jobs := plateau{description: diag.FormatCount(int(peak.jobCount), "job")}
	cores := plateau{description: diag.FormatCount(int(peak.coreCount), "core")}
	if peak.jobCount > 0 && fastPeak.jobCount > peak.jobCount {
		jobs.delays = filterDelays(delays, func(_ *policy.Job, time int64) bool { return slow.getLevel(time).jobCount >= peak.jobCount })
	}
	if fastPeak.coreCount > peak.coreCount {
		cores.delays = filterDelays(delays, func(job *policy.Job, time int64) bool {
			usedCount := int(slow.getLevel(time).coreCount)
			return usedCount > 0 && usedCount+countCores(job) > int(peak.coreCount)
		})
	}
	best := jobs
	if len(cores.delays) > len(jobs.delays) {
		best = cores
	} else if len(cores.delays) == len(jobs.delays) {
		best.description += " or " + cores.description
	}
	if len(best.delays) < minPlateauJobCount || 2*len(best.delays) < len(delays) {
		return plateau{}
	}
	return best
}

// describeOwners returns text such as "ann at 4 jobs, bob at 8 cores" for the users, groups or queues with the most delays.
// descriptions holds the peak usage of each.
func describeOwners(kind ownerKind, delays []delay, descriptions map[string]string) string {
	counts := map[string]int{}
	for _, d := range delays {
		counts[kind.getOwner(d.job)]++
	}
	owners := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b)) })
	var parts []string
	for _, owner := range owners[:min(len(owners), maxNamedOwnerCount)] {
		parts = append(parts, owner+" at "+descriptions[owner])
	}
	if len(owners) > maxNamedOwnerCount {
		parts = append(parts, fmt.Sprintf("and %d more", len(owners)-maxNamedOwnerCount))
	}
	return strings.Join(parts, ", ")
}

// buildClusterPlateauHypothesis returns the hypothesis that the logged cluster was smaller than the site: it covers the jobs that
// waited in the log while total usage was at a peak that the replay exceeds.
func (a *analysis) buildClusterPlateauHypothesis() hypothesis {
	found := a.findPlateau(a.log.idleDelays, a.log.total, a.replay.total)
	return hypothesis{code: "fewer-cores", delays: found.delays, describe: func(delays []delay) string {
		return fmt.Sprintf("%s, which never has more than %s in use, though the site has %s: the cluster had fewer nodes, or a limit on all jobs",
			describeDelays(a.log, delays), found.description, diag.FormatCount(a.Run.Config.TotalCores, "core"))
	}}
}
