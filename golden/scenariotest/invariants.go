package scenariotest

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

// isPreemptor reports whether the job's profile has the flag PREEMPTOR. Maui gives such a job a preempted job's cores
// regardless of standing reservations and SINGLEUSER.
func isPreemptor(site *maui.Config, job *policy.Job) bool {
	return site.ResolveProfile(job).HasFlag("PREEMPTOR")
}

// IsRunningAt reports whether the last run of the job with outcome o includes time now.
func IsRunningAt(o schedule.Outcome, now int64) bool {
	return o.Result == schedule.Ran && o.Start <= now && now < o.End
}

// CheckRequest fails the test unless a job of one part has the processors and features that it requests, does not start before
// its submission, and runs for at least its Runtime.
func CheckRequest(t *rapid.T, site *maui.Config, job *policy.Job, outcome schedule.Outcome) {
	cores := 0
	for _, allocation := range outcome.Nodes {
		cores += int(allocation.Cores)
		for _, feature := range job.Nodes[0].Features {
			if !slices.Contains(site.Nodes[allocation.Node].Features, feature) {
				t.Fatalf("job %s runs on a node without %q", job.ID, feature)
			}
		}
	}
	if cores != job.Nodes.Cores() || outcome.Start < job.Submit || outcome.End < outcome.Start+int64(job.Runtime) {
		t.Fatalf("job %+v has outcome %+v", job, outcome)
	}
}

// CheckNodes fails the test if, at time now, the processors or known memory of a node are oversubscribed, or jobs share a node
// against SINGLEJOB, DEDICATEDNODE or, unless one is a preemptor, SINGLEUSER. It sees only the last run of each job.
func CheckNodes(t *rapid.T, site *maui.Config, jobs []policy.Job, outcomes []schedule.Outcome, now int64) {
	access := site.Cluster.Maui.Parameters.Text("NODEACCESSPOLICY")
	hasPreemptor := map[int32]bool{}
	exclusive := map[int32]bool{}
	cores := map[int32]int{}
	memory := map[int32]int64{}
	lastJob := map[int32]int{}
	for i, outcome := range outcomes {
		for _, allocation := range outcome.Nodes {
			if !IsRunningAt(outcome, now) {
				break
			}
			n := allocation.Node
			node := site.Nodes[allocation.Node]
			hasPreemptor[n] = hasPreemptor[n] || isPreemptor(site, &jobs[i])
			exclusive[n] = exclusive[n] || access == "SINGLEJOB" || site.ResolveProfile(&jobs[i]).HasFlag("DEDICATEDNODE")
			// A preemptor may have two allocations on one node.
			if other, used := lastJob[n]; used && other != i && (exclusive[n] || access == "SINGLEUSER" && jobs[other].User != jobs[i].User && !hasPreemptor[n]) {
				t.Fatalf("%s is shared at %d under %s", node.Name, now, access)
			}
			cores[n] += int(allocation.Cores)
			memory[n] += int64(allocation.Cores) * jobs[i].TaskMemory
			lastJob[n] = i
			if cores[n] > node.Cores || node.Memory > 0 && memory[n] > node.Memory {
				t.Fatalf("%s is oversubscribed at %d", node.Name, now)
			}
		}
	}
}

// CheckLimits fails the test if, at the start of jobs[jobIndex], the running jobs of one of its credentials exceed the hard MAXJOB
// or MAXPROC that its profile has for that credential. It checks no other limit.
func CheckLimits(t interface{ Fatalf(string, ...any) }, site *maui.Config, jobs []policy.Job, outcomes []schedule.Outcome, jobIndex int) {
	for _, limit := range site.ResolveProfile(&jobs[jobIndex]).Limits {
		if limit.Scope != maui.Running {
			continue
		}
		credential := limit.Credential
		var used maui.Usage
		for i, outcome := range outcomes {
			if IsRunningAt(outcome, outcomes[jobIndex].Start) && site.ResolveProfile(&jobs[i]).Credentials[credential.Kind] == credential {
				used[maui.Jobs]++
				used[maui.Cores] += int64(jobs[i].Nodes.Cores())
			}
		}
		if used[limit.Metric] > limit.Hard {
			t.Fatalf("job %s raises the usage of %q to %d %s, above the hard limit %d", jobs[jobIndex].ID, credential.Name, used[limit.Metric], limit.Metric, limit.Hard)
		}
	}
}

// CheckReservations fails the test if a job other than a preemptor, from its start for its whole walltime, overlaps a standing
// reservation that denies it access.
func CheckReservations(t *rapid.T, site *maui.Config, job *policy.Job, outcome schedule.Outcome) {
	if isPreemptor(site, job) {
		return
	}
	booked := recurrence.Interval{Start: outcome.Start, End: outcome.Start + int64(job.Walltime)}
	for _, r := range site.Reservations {
		inside := slices.ContainsFunc(outcome.Nodes, func(allocation schedule.NodeAllocation) bool { return r.Nodes.Test(uint(allocation.Node)) })
		for _, span := range r.ListInstances(outcome.Start) {
			access := maui.AccessRequest{Profile: site.ResolveProfile(job), Overlap: span.Overlap(booked), Cores: job.Nodes.Cores()}
			if _, admitted := r.CheckAccess(access); inside && access.Overlap > 0 && !admitted {
				t.Fatalf("job %s enters %s without access", job.ID, r.Label())
			}
		}
	}
}

// CheckParts fails the test unless a job has exactly the processors that it requests, with enough on the nodes of each part's
// first feature and, if every part names a host, on those hosts.
func CheckParts(t *rapid.T, site *maui.Config, job *policy.Job, outcome schedule.Outcome) {
	countCores := func(isMatch func(*maui.Node) bool) (cores int) {
		for _, allocation := range outcome.Nodes {
			if isMatch(&site.Nodes[allocation.Node]) {
				cores += int(allocation.Cores)
			}
		}
		return cores
	}
	allNamed := !slices.ContainsFunc(job.Nodes, func(c policy.Chunk) bool { return c.Host == "" })
	for _, chunk := range job.Nodes {
		actual := countCores(func(n *maui.Node) bool {
			return (!allNamed || n.Name == chunk.Host) && (len(chunk.Features) == 0 || slices.Contains(n.Features, chunk.Features[0]))
		})
		if actual < chunk.Count*chunk.PPN || countCores(func(*maui.Node) bool { return true }) != job.Nodes.Cores() {
			t.Fatalf("job %s requested %s and was allocated %v", job.ID, job.Nodes, outcome.Nodes)
		}
	}
}

// CheckDependencies fails the test if jobs[jobIndex] starts before a dependency is met, or above its array's slot
// limit.
func CheckDependencies(t *rapid.T, jobs []policy.Job, outcomes []schedule.Outcome, jobIndex int) {
	job := &jobs[jobIndex]
	now := outcomes[jobIndex].Start
	members := 0
	for i, other := range outcomes {
		if job.Array != nil && jobs[i].Array == job.Array && IsRunningAt(other, now) {
			members++
			if members > job.Array.Slots {
				t.Fatalf("job %s exceeds its array's slot limit", job.ID)
			}
		}
		ran := other.Result == schedule.Ran
		met := [...]bool{
			policy.AfterStart: ran && other.Start < now, policy.AfterAny: ran && other.End <= now || other.Result == schedule.UnmetDependency,
			policy.AfterOK: ran && other.End <= now && !jobs[i].Failed, policy.AfterNotOK: ran && other.End <= now && jobs[i].Failed,
		}
		if slices.ContainsFunc(job.After, func(d policy.Dependency) bool { return d.TargetID == jobs[i].ID && !met[d.Type] }) {
			t.Fatalf("job %s, with %v, starts at %d beside %+v", job.ID, job.After, now, other)
		}
	}
}
