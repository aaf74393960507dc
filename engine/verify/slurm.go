package verify

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// slurmRun holds the state of one run of a test on Slurm.
type slurmRun struct {
	*Runner
	*Result
	// isOnlyTarget is true if the test does not run on Torque too, so that what Slurm cannot decide is unknown.
	isOnlyTarget bool
}

// runOnSlurm runs result.Test with Slurm's engine, and adds its failures, limitations and notes to result. isOnlyTarget says
// that the test does not run on Torque too, so that a part that cannot be checked on Slurm is a limitation and not a note.
func (r *Runner) runOnSlurm(result *Result, isOnlyTarget bool) {
	run := slurmRun{Runner: r, Result: &Result{Test: result.Test}, isOnlyTarget: isOnlyTarget}
	if result.Test.All != nil {
		run.proveAllJobs()
	} else {
		run.checkJobs()
	}
	prefix := ""
	if r.intent.HasTarget(policy.TorqueTarget) {
		prefix = "on Slurm, "
	}
	for _, failure := range run.Failures {
		failure.Message = prefix + failure.Message
		result.addFailure(failure)
	}
	for _, limitation := range run.Limitations {
		result.addLimitation(limitation.Range, prefix+limitation.Message)
	}
	for _, note := range run.Notes {
		result.addNote(note.Range, note.Message)
	}
}

// addUndecided records a part of the test that Slurm's engine cannot decide: as a limitation if the test runs on Slurm only,
// and otherwise as a note.
func (s *slurmRun) addUndecided(source diag.Range, message string) {
	if s.isOnlyTarget {
		s.addLimitation(source, message)
	} else {
		s.addNote(source, "checked for Maui only: "+message)
	}
}

// checkJobs evaluates each job of the test alone on an idle cluster, records it for ComputeCoverage, and adds failures and
// limitations to the result. If the test needs a simulation, it checks the assertions only for a job that cannot run alone.
func (s *slurmRun) checkJobs() {
	test := s.Test
	isSimulated := needsSimulation(test)
	if isSimulated {
		s.addUndecided(test.Range, "the result depends on when and where jobs start, and Slurm's scheduler is not simulated")
	}
	for _, testJob := range test.Jobs {
		request, err := s.makeSbatchRequest(testJob)
		if err != nil {
			s.addUndecided(getRequestRange(testJob), err.Error())
			continue
		}
		job := s.observeOnSlurm(formatJobName(testJob), slurmprove.Evaluation{Request: request, Verdict: s.Slurm.Evaluate(request)})
		s.recordCoverage(job)
		switch verdict := job.slurmJob; {
		case verdict.Outcome == slurmengine.Unknown && isSimulated:
		case verdict.Outcome == slurmengine.Unknown:
			s.addLimitation(verdict.Reason.Range.Or(getRequestRange(testJob)), verdict.Reason.Message)
		case !isSimulated || verdict.IsBlocked(): // other jobs and down nodes do not help a job that cannot run alone
			single := scenario{Runner: s.Runner, Result: s.Result, observedByName: map[string][]*observedJob{testJob.Name: {job}}}
			single.checkAssertions(testJob, slices.Concat(s.listAssertions(test.Expect), s.listAssertions(testJob.Expect)))
		}
	}
}

// makeSbatchRequest returns the job's sbatch request with its submitter. A qsub request is translated, with Slurm's names for
// its queue, QOS and account; the error says that it has no equivalent.
func (s *slurmRun) makeSbatchRequest(job *policy.TestJob) (*slurm.Request, error) {
	if written := s.requests[job].Sbatch; written != nil {
		request := *written
		request.Identity = makeIdentity(job)
		return &request, nil
	}
	request, err := slurm.TranslateQsub(s.makeRequest(job))
	if err != nil {
		return nil, fmt.Errorf("%w; the key sbatch takes its arguments", err)
	}
	for i, queue := range request.Partitions {
		request.Partitions[i] = s.findPartitionName(queue)
	}
	s.renameCredentials(request)
	return request, nil
}

// renameCredentials replaces the policy's names of the request's QOS and account by those that they have in Slurm.
func (s *slurmRun) renameCredentials(request *slurm.Request) {
	accounting := &s.Slurm.Config.Cluster.Generated.Accounting
	if section := s.Engine.Maui.Cluster.Maui.FindSection(schema.QOSCfg, request.QOS); section != nil {
		if index := slices.IndexFunc(accounting.QOS, func(qos *slurm.QOSRecord) bool { return qos.Range == section.Range }); index >= 0 {
			request.QOS = accounting.QOS[index].Name
		}
	}
	if index := slices.IndexFunc(accounting.Projects, func(project *slurm.Credential) bool { return project.Name == request.Account }); index >= 0 {
		request.Account = accounting.Projects[index].Account
	}
}

// findPartitionName returns the value of --partition for a queue or a route of the policy: the name of its generated partition,
// or else queue itself.
func (s *slurmRun) findPartitionName(queue string) string {
	if partition := s.Slurm.Config.Cluster.Generated.Partitions.Get(queue); partition != nil {
		return partition.Name
	}
	return queue
}

// findQueueName returns the policy's name for a value of --partition. It returns partitionName itself if no generated partition
// has that name, as for a route.
func (s *slurmRun) findQueueName(partitionName string) string {
	partitions := &s.Slurm.Config.Cluster.Generated.Partitions
	if index := slices.IndexFunc(partitions.All(), func(p *slurm.Partition) bool { return p.Name == partitionName }); index >= 0 {
		return partitions.Names()[index]
	}
	return partitionName
}

// observeOnSlurm returns the result of a job that is alone on an idle cluster.
func (s *slurmRun) observeOnSlurm(displayName string, evaluation slurmprove.Evaluation) *observedJob {
	job := &observedJob{displayName: displayName, slurmJob: &evaluation}
	if evaluation.IsAccepted() && evaluation.Partition != nil {
		job.slurmQueue = s.findQueueName(evaluation.Partition.Name)
	}
	if evaluation.Outcome == slurmengine.Runs {
		job.feasibleNodes = s.findFeasibleNodes(&evaluation)
		job.hostNodes = job.feasibleNodes
	}
	return job
}

// findFeasibleNodes returns the nodes on which the evaluated job can run on Slurm, except those from which a reservation always
// excludes it. Reservations are not considered for a job with --nodelist.
func (s *slurmRun) findFeasibleNodes(evaluation *slurmprove.Evaluation) *bitset.BitSet {
	hosts := evaluation.ListCandidateNames()
	reservations := s.Slurm.Config.Cluster.Generated.Reservations
	if len(reservations) == 0 || evaluation.Request.NodeList != "" {
		return s.Engine.Maui.FindNodes(hosts)
	}
	signatures := space.Signatures{}
	for _, reservation := range reservations {
		signatures.AddMarker(reservation.Name+"\n", reservation.Hosts)
	}
	nodes := s.Engine.Maui.NewNodeSet()
	for _, class := range signatures.GroupEquivalent(hosts) {
		request := *evaluation.Request
		request.NodeList = class[0]
		if signatures[class[0]] == "" || !(&slurmprove.Evaluation{Verdict: s.Slurm.Evaluate(&request)}).IsBlocked() {
			nodes.InPlaceUnion(s.Engine.Maui.FindNodes(class))
		}
	}
	return nodes
}

// recordCoverage marks the queues that a job is submitted to and enters as exercised, for ComputeCoverage.
func (s *slurmRun) recordCoverage(job *observedJob) {
	for _, name := range job.slurmJob.Request.Partitions {
		s.queuesCoveredOnSlurm[s.findQueueName(name)] = true
	}
	if len(job.slurmJob.Request.Partitions) == 0 {
		s.queuesCoveredOnSlurm[string(s.intent.Site.DefaultQueue.Value)] = true
	}
	s.queuesCoveredOnSlurm[job.slurmQueue] = true
}
