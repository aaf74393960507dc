package queue

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var queueRunsNothing = &lint.Rule{
	Name:               "queue-runs-nothing",
	Severity:           diag.Error,
	Summary:            "Maui's limits or partitions block every job that a queue accepts, or its max_queuable, max_user_queuable or disallowed_types rejects every job.",
	Effect:             "Its jobs stay queued, whatever their user and resources. It is a warning if qsub rejects them.",
	Fix:                "Give the class a PLIST with the partition of its nodes, raise the limit, or allow a type of job.",
	Bad:                lint.Example{Qmgr: examples.BigmemQueue, Maui: "NODECFG[node1] PARTITION=west\nCLASSCFG[q] PLIST=west&"},
	Good:               lint.Example{Qmgr: examples.BigmemQueue, Maui: "NODECFG[node9] PARTITION=west\nCLASSCFG[q] PLIST=west&"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent,
	Run: func(p *lint.Pass) {
		reportStuckJobs(p, allJobs)
		reportZeroQueuableLimits(p)
		reportAllTypesDisallowed(p)
	},
}

// reportZeroQueuableLimits reports, as one warning, the enabled queues whose max_queuable or max_user_queuable rejects the
// first job on an empty server.
func reportZeroQueuableLimits(p *lint.Pass) {
	var instances []diag.Finding
	for _, queue := range p.Cluster.Queues.All() {
		if !probe.IsEnabled(queue) {
			continue
		}
		witness := probe.EvaluateSubmission(p, queue)
		if code := witness.StopCode(); code == reason.QueueFull || code == reason.UserFull {
			finding := probe.NewBlockedJobFinding(fmt.Sprintf("queue %q is enabled, but rejects every job", queue.Name), witness)
			finding.Severity = diag.Warning
			finding.Help = "0 does not mean unlimited: unset the limit, or set enabled = False to close the queue"
			instances = append(instances, probe.AddWitness(finding, witness))
		}
	}
	p.ReportGroup(instances)
}

// reportAllTypesDisallowed reports, as one warning, the enabled execution queues whose disallowed_types rejects every job.
func reportAllTypesDisallowed(p *lint.Pass) {
	var instances []diag.Finding
	for _, queue := range probe.ListEnabledExecutionQueues(p) {
		if !setting.Queue.DisallowedTypes.IsSet(queue.Settings) {
			continue
		}
		witness := probe.EvaluateSubmission(p, queue)
		if !isEveryTypeDisallowed(p, *witness.Request) {
			continue
		}
		instances = append(instances, probe.AddWitness(diag.Finding{
			Severity: diag.Warning,
			Range:    setting.Queue.DisallowedTypes.GetRange(queue.Settings),
			Message:  fmt.Sprintf("queue %q is enabled, but rejects every job", queue.Name),
			Label:    fmt.Sprintf("every job has a type in disallowed_types = %s", setting.Queue.DisallowedTypes.Get(queue.Settings)),
			Help:     "remove a type, or set enabled = False to close the queue",
		}, witness))
	}
	p.ReportGroup(instances)
}

// isEveryTypeDisallowed reports whether disallowed_types rejects request under every combination of qsub's -I, -r and -f.
func isEveryTypeDisallowed(p *lint.Pass, request policy.Request) bool {
	for combination := range 8 {
		request.Interactive = combination&1 != 0
		request.NotRerunnable = combination&2 != 0
		request.FaultTolerant = combination&4 != 0
		if probe.EvaluateRequest(p, &request).StopCode() != reason.TypeDisallowed {
			return false
		}
	}
	return true
}

var maximumCannotRun = &lint.Rule{
	Name:               "maximum-cannot-run",
	Severity:           diag.Warning,
	Summary:            "A queue's resources_max, or its default walltime, exceeds what its nodes or Maui's limits allow.",
	Effect:             "Torque accepts a job of that size, and it stays queued even on an idle cluster.",
	Fix:                "Lower resources_max, so that qsub rejects the job; or add nodes, or raise Maui's limit.",
	Bad:                lint.Example{Qmgr: examples.BigmemQueue + "set queue q resources_max.nodect = 5"},
	Good:               lint.Example{Qmgr: examples.BigmemQueue + "set queue q resources_max.nodect = 4"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent,
	Run:                func(p *lint.Pass) { reportStuckJobs(p, jobsAtLimit) },
}

var walltimeFitsNoGap = &lint.Rule{
	Name:               "walltime-fits-no-gap",
	Severity:           diag.Warning,
	Summary:            "A queue allows a walltime that is longer than the gap between two instances of a standing reservation.",
	Effect:             "Maui starts a job only if it can end before the reservation begins, so such a job stays queued.",
	Fix:                "Lower resources_max.walltime, add the queue to the reservation's CLASSLIST, or give the queue other nodes.",
	Bad:                lint.Example{Maui: "SRCFG[nightly] HOSTLIST=ALL STARTTIME=02:00:00 ENDTIME=03:00:00 USERLIST=root DEPTH=7"},
	Good:               lint.Example{Maui: "SRCFG[nightly] HOSTLIST=^node1$ STARTTIME=02:00:00 ENDTIME=03:00:00 USERLIST=root DEPTH=7"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent,
	Run:                func(p *lint.Pass) { reportStuckJobs(p, jobsLongerThanGap) },
}

var acceptedJobCannotRun = &lint.Rule{
	Name:               "accepted-job-cannot-run",
	Severity:           diag.Note,
	Summary:            "A queue accepts requests that exceed what its nodes or Maui's limits allow.",
	Effect:             "Torque checks neither, so the job stays queued and its owner gets no message. This is true of most sites.",
	Fix:                "Set resources_max on the queue, so that qsub rejects the job.",
	Bad:                lint.Example{Maui: "USERCFG[DEFAULT] MAXPROC=32"},
	Good:               lint.Example{Qmgr: "set queue batch resources_max.procct = 32", Maui: "USERCFG[DEFAULT] MAXPROC=32"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent,
	Run:                func(p *lint.Pass) { reportStuckJobs(p, someJobs) },
}

// stuckScope says which jobs of a queue never start. Each value has its own rule.
type stuckScope int

const (
	allJobs           stuckScope = iota
	jobsAtLimit                  // those that request a resources_max, or use the default walltime
	jobsLongerThanGap            // those at a walltime limit, if standing reservations leave no gap of that length
	someJobs                     // any other request that the queue accepts
)

// stuckCause is one reason why jobs that Torque accepts never start.
type stuckCause struct {
	scope       stuckScope
	witness     *engine.JobEvaluation
	limit       *policy.Setting // for jobsAtLimit and jobsLongerThanGap
	limitation  *prove.Limitation
	otherQueues []*stuckCause // the same cause in later queues
}

var stuckCauses = &lint.Analysis[[]*stuckCause]{Compute: findStuckCauses}

// findStuckCauses returns the merged reasons why the enabled execution queues accept jobs that never start. It omits reason.LoadBands,
// which another rule reports.
func findStuckCauses(p *lint.Pass) []*stuckCause {
	var causes []*stuckCause
	for _, queue := range probe.ListEnabledExecutionQueues(p) {
		for _, cause := range findQueueStuckCauses(p, queue) {
			causes = mergeCause(causes, cause)
		}
	}
	// The rule cpuload-stall reports these.
	return slices.DeleteFunc(causes, func(cause *stuckCause) bool { return probe.IsInfeasibleBy(cause.witness, reason.LoadBands) })
}

// findQueueStuckCauses returns why jobs that queue accepts never start: one cause if that holds for every job, and otherwise
// those at its limits, then the others. It returns nil for a queue whose state, nodes, defaults or reservations another rule
// reports.
func findQueueStuckCauses(p *lint.Pass, queue *policy.Queue) []*stuckCause {
	minimalJob := probe.FindMinimalJob(p, queue)
	switch {
	case minimalJob == nil, !minimalJob.IsSchedulable(), probe.IsInfeasibleBy(minimalJob, reason.NotScheduling):
		return nil
	case findInfeasibleMinimalJob(p, queue) != nil:
		return nil
	case p.Cluster.LoadedComponents.Has(policy.NodesComponent) && p.MauiConfig().CheckQueue(queue.Name) != nil:
		return nil
	case minimalJob.Infeasibility != nil && runsNoJob(p, queue):
		if probe.IsInfeasibleBy(minimalJob, reason.Reserved) {
			return nil
		}
		return []*stuckCause{{scope: allJobs, witness: minimalJob, limitation: probe.SiteLimitation.Get(p)}}
	}
	causes := findUnreachableLimits(p, queue)
	for _, witness := range probe.InfeasibleJobs.Get(p)[queue].Witnesses {
		causes = append(causes, &stuckCause{scope: someJobs, witness: witness})
	}
	return causes
}

// mergeCause returns causes with cause added. The causes of each queue must be added consecutively. It drops a cause whose code
// and resource its queue already has. If an earlier cause has the same code, resource, scope, limitation and blocking setting
// (any setting, for a missing feature), it appends cause to that one's otherQueues instead.
func mergeCause(causes []*stuckCause, cause *stuckCause) []*stuckCause {
	current := cause.witness.Infeasibility
	for _, earlier := range causes {
		previous := earlier.witness.Infeasibility
		if previous.Code != current.Code || previous.Resource != current.Resource {
			continue
		}
		if earlier.getLastQueue() == cause.witness.Queue {
			return causes
		}
		hasSameSource := previous.Range == current.Range || current.Code == reason.NoFeature
		if hasSameSource && earlier.scope == cause.scope && earlier.limitation == cause.limitation {
			earlier.otherQueues = append(earlier.otherQueues, cause)
			return causes
		}
	}
	return append(causes, cause)
}

// getLastQueue returns the queue of the cause that was merged into c last, or else c's own.
func (c *stuckCause) getLastQueue() *policy.Queue {
	if len(c.otherQueues) > 0 {
		return c.otherQueues[len(c.otherQueues)-1].witness.Queue
	}
	return c.witness.Queue
}

// reportStuckJobs reports, with a witness, each reason why the jobs that scope selects are accepted and never start.
func reportStuckJobs(p *lint.Pass, scope stuckScope) {
	for _, cause := range stuckCauses.Get(p) {
		if cause.scope == scope {
			p.Report(probe.ApplyLimitation(probe.AddWitness(cause.makeFinding(), cause.witness), cause.limitation))
		}
	}
}

// makeFinding returns the finding for c and the causes merged into it, without a witness.
func (c *stuckCause) makeFinding() diag.Finding {
	infeasibility := c.witness.Infeasibility
	finding := diag.Finding{Range: infeasibility.Range.Or(c.witness.Queue.Range), Label: infeasibility.Message, Help: infeasibility.Help}
	switch c.scope {
	case allJobs:
		finding.Message = fmt.Sprintf("no job of queue %s can ever run", c.formatQueueNames())
	case someJobs:
		finding.Message = fmt.Sprintf("a job of queue %s can request %s that Maui never allocates", c.formatQueueNames(), describeResource(infeasibility))
	case jobsAtLimit, jobsLongerThanGap:
		finding.Range = c.limit.Range
		finding.Message = fmt.Sprintf("a job of queue %s can never run at %s = %s", c.formatQueueNames(), c.limit.Name, c.limit.Value)
		if len(c.otherQueues) > 0 { // their values may differ
			finding.Message = fmt.Sprintf("a job of queue %s can never run at its queue's %s", c.formatQueueNames(), c.limit.Name)
		}
		finding.Help = cmp.Or(finding.Help, fmt.Sprintf("lower %s, so that qsub rejects such jobs, or raise Maui's limit", c.limit.Name))
	}
	finding = lint.AddRelated(finding, infeasibility.Range, probe.BlockingSettingNote)
	finding = lint.AddRelated(finding, c.witness.Reason().RequestRange, "the default that the job gets")
	for _, other := range c.otherQueues {
		location := other.witness.Queue.Range
		if other.limit != nil {
			location = other.limit.Range
		}
		finding = lint.AddRelated(finding, location, fmt.Sprintf("the same in queue %q", other.witness.Queue.Name))
	}
	return finding
}

// formatQueueNames returns a list such as `"a", "b" or "c"`.
func (c *stuckCause) formatQueueNames() string {
	names := []string{strconv.Quote(c.witness.Queue.Name)}
	for _, other := range c.otherQueues {
		names = append(names, strconv.Quote(other.witness.Queue.Name))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return names[0]
}

// describeResource returns a noun phrase, such as "a walltime", for the part of a request that makes it infeasible. It defaults
// to "a node count".
func describeResource(infeasibility *reason.Reason) string {
	switch code := infeasibility.Code; {
	case code == reason.NoFeature:
		return "a feature"
	case code == reason.NodesTooSmall:
		return "a ppn"
	case code == reason.AboveHardLimit && infeasibility.Resource == "nodes", code == reason.TooManyTasks:
		return "a processor count"
	case infeasibility.Resource == "memory":
		return "an amount of memory"
	case infeasibility.Resource == "walltime":
		return "a walltime"
	}
	return "a node count"
}
