// Package schedule decides when and where jobs run. It reproduces Maui 3.3.1 job for job, including its
// quirks, but not its compile-time limits or the faults of its simulator.
//
// A Simulator starts from an empty cluster, and RunLiveIteration from a live one. Both are deterministic,
// and neither does I/O or reads a clock. The rules that do not depend on time are in package maui.
//
// The packages under internal each own one part of Maui's state. This package coordinates them:
// iteration.go is Maui's phases in order, lifecycle.go makes every change of a job's state, and
// clock.go moves between iterations. Package arrival models Torque's part.
package schedule

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/arrival"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fairshare"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Options adjust a simulation. With the zero value, all nodes are up and every job reaches Maui.
type Options struct {
	// DownNodes are the nodes that take no jobs, by index in maui.Config.Nodes.
	DownNodes *bitset.BitSet

	// AdministrativeReservations come from maui.Config.ResolveAdministrativeReservation. They exist from
	// the start of the simulation.
	AdministrativeReservations []*maui.Reservation

	// Progress, if set, is called periodically with the number of jobs submitted so far.
	Progress func(submittedCount int)

	// Admission, if set, admits and routes the jobs. Otherwise each job is in the queue that it names.
	Admission arrival.Admission

	// Trace, if set, receives the wait reasons of one job.
	Trace *Trace

	// DelaysSizeHold lets a job above CLASSCFG MAXPROCPERJOB start in its first iteration, as with Torque.
	// Otherwise it is held on arrival, as in Maui's simulator.
	DelaysSizeHold bool

	// CoarsensIdleTime lengthens the time between iterations while no job runs. It preserves whether a job
	// starts, but not when.
	CoarsensIdleTime bool

	// DisableOptimizations evaluates every iteration in full. It affects only the running time.
	DisableOptimizations bool

	indexThreshold int // for tests; 0 means queue.DefaultIndexThreshold
}

// Outcome is the result of one job. For a job that was preempted, it describes the last run.
type Outcome struct {
	Start, End int64            // Unix times of iterations
	Nodes      []NodeAllocation // in the order of allocation
	Result     JobResult
	Preempted  bool // an earlier run was requeued
}

// NodeAllocation is the Cores that a job has on one Node, an index into maui.Config.Nodes.
type NodeAllocation = job.NodeAllocation

// JobResult says whether a job ran and, if not, why.
type JobResult uint8

// The results. String describes each.
const (
	Ran JobResult = iota
	TooWide
	NoFeasibleNodes
	OverLimit
	Starved
	Thrashed
	Held
	NotAdmitted
	UnmetDependency
	NoArraySlot
)

var jobResults = [...]struct {
	code        reason.Code
	description string
}{
	Ran:             {code: "ran", description: "ran"},
	TooWide:         {code: reason.TooWide, description: "requests more processors than the cluster has"},
	NoFeasibleNodes: {code: reason.NoFeasibleNodes, description: "has too few feasible nodes"},
	OverLimit:       {code: reason.OverLimit, description: "exceeds a hard limit even with no other job running"},
	Starved:         {code: reason.Starved, description: "has feasible nodes, but Maui never allocates them"},
	Thrashed:        {code: reason.Thrashed, description: "is preempted every time it starts"},
	Held:            {code: reason.Held, description: "is held by Maui on arrival"},
	NotAdmitted:     {code: reason.NotAdmitted, description: "never reaches a started execution queue"},
	UnmetDependency: {code: reason.UnmetDependency, description: "has a dependency that is never met"},
	NoArraySlot:     {code: reason.NoArraySlot, description: "is held by its array's slot limit, and the earlier members never run"},
}

// Name returns the result's stable identifier in machine-readable output.
func (r JobResult) Name() string { return string(jobResults[r].code) }

// String returns a phrase that follows "job", such as "is held by Maui on arrival".
func (r JobResult) String() string { return jobResults[r].description }

// Simulator runs one workload after another on a cluster. It is not safe for concurrent use.
type Simulator struct {
	config    *maui.Config
	scheduler *scheduler // of the last simulation, reused for the same nodes and administrative reservations
}

// New returns a Simulator for config.
func New(config *maui.Config) *Simulator { return &Simulator{config: config} }

// Simulate schedules jobs on a cluster that starts with no jobs and no fairshare history. The jobs may be in any order, and the
// outcomes are in the same order. Each job counts as accepted by Torque unless options has an Admission, which may also modify
// the elements of jobs.
func (m *Simulator) Simulate(jobs []policy.Job, options Options) []Outcome {
	upNodes := findUpNodes(m.config, options.DownNodes)
	if m.scheduler == nil || !m.scheduler.upNodes.Equal(upNodes) || !slices.Equal(m.scheduler.administrative, options.AdministrativeReservations) {
		m.scheduler = newScheduler(m.config, upNodes, options.AdministrativeReservations)
	}
	s := m.scheduler
	s.beginSimulation(jobs, options)
	s.runSimulation()
	outcomes := s.outcomes
	s.simulationState = simulationState{} // releases the workload
	return outcomes
}

// findUpNodes returns the nodes that are not in downNodes. If that is nil, the result is config's shared set of all nodes.
func findUpNodes(config *maui.Config, downNodes *bitset.BitSet) *bitset.BitSet {
	if downNodes == nil {
		return config.AllNodes()
	}
	return config.AllNodes().Difference(downNodes)
}

// PollInterval returns RMPOLLINTERVAL, the time between two iterations, which is at least one second.
func PollInterval(cluster *policy.Cluster) policy.Duration {
	return max(setting.Maui.RMPollInterval.Get(cluster.Maui.Parameters), policy.Second)
}

// FairshareSpan returns how long past usage affects priorities, or 0 if fairshare is disabled.
func FairshareSpan(cluster *policy.Cluster) policy.Duration {
	fairshareSettings := fairshare.ReadSettings(cluster.Maui.Parameters)
	return policy.Duration(fairshareSettings.ComputeSpan())
}
