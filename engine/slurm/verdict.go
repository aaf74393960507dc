package slurm

import (
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Outcome is what happens to a request on an idle cluster.
type Outcome uint8

// The outcomes.
const (
	Unknown  Outcome = iota // an unsupported or missing input could change the outcome
	Rejected                // sbatch fails
	Runs
	Pends // sbatch succeeds, and the job never starts
)

func (o Outcome) String() string { return [...]string{"unknown", "rejected", "runs", "pends"}[o] }

// Verdict is the result of one request. A field is zero if the evaluation ended before slurmctld sets it.
type Verdict struct {
	Outcome Outcome
	// Presumed is the outcome if the input that makes the verdict Unknown has no effect, and otherwise Outcome.
	Presumed Outcome
	// NeverRuns is true if Outcome is Rejected or Pends, or is Unknown only because the release decides between those two.
	NeverRuns bool
	// Reason has the deciding line, or the input that makes the verdict Unknown. It is zero if the job runs.
	Reason reason.Reason
	// PresumedReason is the reason for Presumed, if the verdict is Unknown.
	PresumedReason reason.Reason
	// SlurmError is sbatch's error text for a rejected request, such as "Invalid qos specification".
	SlurmError string
	// SlurmReason is the Reason of squeue for a pending job, or the limit that sbatch names in a rejection.
	SlurmReason string

	Partition   *config.Partition // where the job runs; otherwise the one that Reason is about
	Account     string
	Association *config.Association
	QOS         *slurm.QOSRecord
	Minutes     int64 // the time limit; may be slurm.Unlimited

	Allocation slurm.TRES          // cpu, mem, node and each GRES, of a job that runs or that a limit blocks
	Candidates []*config.NodeGroup // the nodes of Partition that can hold a part of the job
}

// IsAccepted reports whether sbatch succeeds, or presumably does if the verdict is Unknown.
func (v *Verdict) IsAccepted() bool { return v.Presumed != Rejected }

// FormatOutcome describes the outcome in a few words.
func (v *Verdict) FormatOutcome() string {
	switch {
	case v.Outcome == Unknown && v.IsAccepted():
		return "whether it can run is unknown"
	case v.Outcome == Unknown:
		return "probably rejected"
	}
	return [...]string{Rejected: "rejected", Runs: "can run", Pends: "accepted, then pends for ever"}[v.Outcome]
}

// ListCandidateNames returns the names of the nodes of Candidates.
func (v *Verdict) ListCandidateNames() (names []string) {
	for _, group := range v.Candidates {
		for _, member := range group.Members {
			names = append(names, member.Names...)
		}
	}
	return names
}

// MarkUnknown makes the verdict Unknown, with cause as its Reason. The earlier Reason of a certain verdict moves to
// PresumedReason.
func (v *Verdict) MarkUnknown(cause *reason.Reason) {
	if v.Outcome != Unknown {
		v.PresumedReason = v.Reason
	}
	v.Outcome, v.Reason = Unknown, *cause
}

// The errors of sbatch.
const (
	errorAccess           = "Access/permission denied"
	errorAccount          = "Invalid account or account/partition combination specified"
	errorAccountingPolicy = "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
	errorArray            = "Invalid job array specification"
	errorArrayIndex       = "Job Array ID larger than acceptable range"
	errorArrayStep        = "Job Array ID step size must be greater than zero and less than MaxArraySize"
	errorArrayTasks       = "Job Array exceeds the maximum number of tasks (max_array_tasks)"
	errorCPUCount         = "More processors requested than permitted"
	errorFeature          = "Invalid feature specification"
	errorGres             = "Invalid generic resource (gres) specification"
	errorGresOption       = "Requested GRES option unsupported by configured SelectType plugin"
	errorGresType         = "Invalid GRES specification (with and without type identification)"
	errorGroup            = "User's group not permitted to use this partition"
	errorJobCount         = "MaxJobCount limit reached"
	errorLicense          = "Invalid license specification"
	errorMemory           = "Memory required by task is not available"
	errorMinTime          = "Invalid time-min specification (exceeds job's time or other limits)"
	errorNodeConfig       = "Requested node configuration is not available"
	errorNodeCount        = "Node count specification invalid"
	errorNodeName         = "Invalid node name specified"
	errorNodesOutside     = "Requested nodes not in this partition"
	errorNoPartition      = "No partition specified or system default partition"
	errorPartitionClosed  = "Required partition not available (inactive or drain)"
	errorPartitionConfig  = "Requested partition configuration not available now"
	errorPartitionList    = "Multiple partition job request not supported when a partition is set in the association"
	errorPartitionName    = "Invalid partition name specified"
	errorPrefer           = "Invalid preferred feature specification"
	errorQOS              = "Invalid qos specification"
	errorTaskCount        = "Task count specification invalid"
	errorTime             = "Requested time limit is invalid (missing or exceeds some limit)"
	errorUserID           = "Invalid user id"
)
