package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// testWeekStart is the start of the week in which a test without a date runs: Sunday, 7 January 2024, 00:00 UTC.
const testWeekStart = recurrence.FirstSunday + 2818*int64(policy.Week)

// maxArrayMembers bounds the size of a simulated array.
const maxArrayMembers = 100_000

// simulateJobs schedules the test's jobs, and sets s.workload, s.options and s.observedByName. If a job uses a feature that the
// simulator lacks, it adds a limitation instead. It also adds one for each setting that the simulator ignores.
func (s *scenario) simulateJobs() {
	s.options.Down = s.Test.Down.Value
	var testJobs []*policy.TestJob // of each job of the workload
	for _, testJob := range s.Test.Jobs {
		request := s.makeRequest(testJob)
		for _, member := range s.expandJob(testJob, request) {
			s.workload = append(s.workload, member)
			s.options.Requests = append(s.options.Requests, request)
			testJobs = append(testJobs, testJob)
		}
	}
	if len(s.Limitations) > 0 {
		return
	}
	simulation := s.Engine.Simulate(s.workload, s.options)
	for jobIndex, testJob := range testJobs {
		s.observedByName[testJob.Name] = append(s.observedByName[testJob.Name], s.observeJob(simulation, jobIndex, testJob))
	}
	for _, unsupported := range s.unsupportedSettings {
		s.addLimitation(unsupported.Range, unsupported.String()+" is not simulated")
	}
}

// getStartTime returns the Unix time at which the simulation of a test begins.
func getStartTime(test *policy.Test) int64 {
	if test.Date.IsSet {
		return int64(test.Date.Value)
	}
	return testWeekStart + int64(test.Time.Value)
}

// expandJob returns the jobs that one call of qsub creates: one, or each member of an array. For a held or deferred job, or too
// large an array, it adds a limitation and returns nil. A job without a runtime runs for its walltime, or else for Maui's
// default. An unsupported dependency also adds a limitation.
func (s *scenario) expandJob(testJob *policy.TestJob, request *policy.Request) []policy.Job {
	switch {
	case request.Held || request.Deferred:
		s.addLimitation(getRequestRange(testJob), "-h and -a are not simulated; use after to submit a job later")
		return nil
	case request.Array > maxArrayMembers:
		s.addLimitation(getRequestRange(testJob), fmt.Sprintf("an array of more than %d members is not simulated", maxArrayMembers))
		return nil
	}
	job := pbsjob.Read(request, request.Queue, cmp.Or(request.Group, request.Groups[0]), s.Engine.Torque.Submit(request).Resources)
	job.ID = cmp.Or(testJob.Name, "job")
	job.Submit = getStartTime(s.Test) + int64(testJob.After.Value)
	job.Runtime = cmp.Or(testJob.Runtime.Value, job.Walltime, maui.DefaultWalltime)
	job.After = s.parseDependencies(testJob, request)
	if request.Array == 0 {
		return []policy.Job{job}
	}
	job.Array = &policy.Array{ID: job.ID, Slots: request.Slots}
	members := slices.Repeat([]policy.Job{job}, request.Array)
	for i := range members {
		members[i].ID = fmt.Sprintf("%s[%d]", job.ID, i+1)
	}
	return members
}

// parseDependencies reads -W depend=, in which the names of the test's jobs replace job IDs. It adds a
// limitation for each item that cannot be simulated.
func (s *scenario) parseDependencies(testJob *policy.TestJob, request *policy.Request) []policy.Dependency {
	var dependencies []policy.Dependency
	for item := range strings.FieldsFuncSeq(request.Options.Text("-W depend"), func(r rune) bool { return r == ',' }) {
		parsed, unsupported := policy.ParseDependencies(item)
		isSupported := len(unsupported) == 0
		for _, dependency := range parsed {
			dependency.TargetID = strings.TrimSuffix(dependency.TargetID, "[]")
			isTarget := func(other *policy.TestJob) bool { return other.Name == dependency.TargetID && other != testJob }
			isSupported = isSupported && slices.ContainsFunc(s.Test.Jobs, isTarget)
			dependencies = append(dependencies, dependency)
		}
		if !isSupported {
			s.addLimitation(getRequestRange(testJob), fmt.Sprintf("depend=%s is not simulated: write after, afterok, afterany or afternotok, and another job of this test", item))
		}
	}
	return dependencies
}

// observeJob returns the result of the job at jobIndex of the simulation, which is testJob or a member of its array. It numbers
// a member by how many s.observedByName already holds.
func (s *scenario) observeJob(simulation *engine.SimulationResult, jobIndex int, testJob *policy.TestJob) *observedJob {
	job := &observedJob{
		displayName:     formatJobName(testJob),
		evaluation:      s.Engine.EvaluateAdmittedJob(s.options.Requests[jobIndex], simulation.Admissions[jobIndex]),
		simulated:       &SimulatedJob{Submit: simulation.Jobs[jobIndex].Submit, Outcome: simulation.Outcomes[jobIndex], Reason: simulation.Reasons[jobIndex]},
		simulationIndex: jobIndex,
	}
	if simulation.Jobs[jobIndex].Array != nil {
		job.displayName = fmt.Sprintf("member %d of %s", len(s.observedByName[testJob.Name])+1, job.displayName)
	}
	if !job.isRunnable() {
		if s.Test.Down.IsSet {
			job.downNodesSuffix = " with " + hostlist.Compress(s.Test.Down.Value) + " down"
		}
		return job
	}
	job.feasibleNodes = job.evaluation.Nodes.Difference(s.Engine.Maui.FindNodes(s.Test.Down.Value))
	job.hostNodes = job.feasibleNodes
	if checksAllocatedHosts(s.Test) {
		job.hostNodes = s.Engine.Maui.NewNodeSet()
		for _, allocation := range job.simulated.Nodes {
			job.hostNodes.Set(uint(allocation.Node))
		}
	}
	return job
}
