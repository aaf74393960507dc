// Package translation holds what the steps of toslurm.Lower share: the policy, its Torque and Maui settings with the
// policy key of each, the migration log, and the slurm.Deployment that they build.
package translation

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/lower"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const (
	// RuleConflict is the rule of an error about a key that contradicts another, or that the slurm_mapping cannot express.
	RuleConflict = "slurm-conflict"
	// SubmitScript is the log's name for what the generated submit plugin implements.
	SubmitScript = "job_submit.lua"
	// NotePartialFlags is the log's note on JOBFLAGS and QFLAGS.
	NotePartialFlags = "Of its flags, only those for whole nodes in a queue, and for preemption, are carried over."
)

// State is the input and the output of one translation of a policy to Slurm.
type State struct {
	Intent   *policy.Intent
	IsDirect bool // slurm_mapping = direct: each key becomes one Slurm setting, and Maui is not imitated

	// The Torque and Maui configuration of the policy, raw blocks included, which Slurm must match.
	Native *policy.Cluster
	Maui   *maui.Config

	*migrationlog.Log
	ClusterBlock, RawBlocks migrationlog.Subject // the cluster block, and the raw blocks at the top of a file

	Output  *slurm.Deployment
	Remarks []string // differences in behaviour that no single setting causes
	errorlist.List
}

// NewState lowers intent, which must have no error, to Torque and Maui. It returns a state with an empty Output, and
// an unmarked log entry for each setting.
func NewState(intent *policy.Intent) *State {
	isDirect := intent.HasDirectMapping()
	input := *intent
	if isDirect { // the credentials have Slurm's semantics, and imply nothing for the queues
		input.Credentials = nil
	}
	native := lower.ToSlurmInput(&input)
	log := migrationlog.New(intent)
	return &State{
		Intent:       intent,
		IsDirect:     isDirect,
		Native:       native,
		Maui:         maui.New(native),
		Log:          log,
		ClusterBlock: log.GetSubject("cluster", ""),
		RawBlocks:    log.GetSubject("", ""),
		Output:       &slurm.Deployment{Name: intent.Site.Name, Range: intent.Site.Range, Releases: slurm.AllReleases, IsDirect: isDirect},
	}
}

// SetParameter sets a parameter of slurm.conf. A non-empty explanation is written as a comment above it.
func (s *State) SetParameter(name, value string, sourceRange diag.Range, explanation string) {
	s.Output.Parameters.Set(policy.Setting{Name: name, Value: policy.Text(value), Range: sourceRange, Explanation: explanation})
}

// AddRemark appends a site-wide difference from Torque and Maui to s.Remarks, unless it is there. It does nothing under
// slurm_mapping = direct, which does not imitate them.
func (s *State) AddRemark(text string) {
	if !s.IsDirect {
		s.Remarks = policy.AppendUnique(s.Remarks, text)
	}
}

// GetClusterName returns the ClusterName of a slurm block, or else the policy's cluster name, as slurmdbd stores it.
func (s *State) GetClusterName() string {
	for _, raw := range s.Intent.Raw.Slurm {
		if strings.EqualFold(raw.Name, "ClusterName") && raw.Value != nil {
			return slurm.ToDatabaseName(raw.Value.String())
		}
	}
	return slurm.ToDatabaseName(s.Intent.Site.Name)
}

// ListExecutionQueues returns the queues that are not routing queues.
func (s *State) ListExecutionQueues() []*policy.QueueIntent {
	return slices.DeleteFunc(slices.Clone(s.Intent.Queues.All()), func(queue *policy.QueueIntent) bool { return queue.IsRoute })
}

// GetPartitionName returns the Slurm name of a queue. A routing queue keeps its name.
func (s *State) GetPartitionName(queue string) string {
	if partition := s.Output.Partitions.Get(queue); partition != nil {
		return partition.Name
	}
	return queue
}
