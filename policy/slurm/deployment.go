// Package slurm has two models of a Slurm site. Cluster is what the daemons hold, whether it was read from native
// files or comes from a policy: the engine and the rules analyse it. Deployment is what build writes for a policy:
// the lines of the files, and the data of the generated scripts.
package slurm

import (
	"iter"
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Deployment is the content of the files that build writes. A zero number or an empty list anywhere in it means unset.
type Deployment struct {
	Name         string
	Range        diag.Range      // the cluster block
	Releases     Releases        // those that the files work on
	IsDirect     bool            // slurm_mapping = direct: it has only the settings that the policy states
	Parameters   policy.Settings // the parameters of slurm.conf, under Slurm's names
	Nodes        []*NodeGroup
	Partitions   policy.OrderedMap[Partition] // by the name of the queue
	Records      []*Record
	Accounting   Accounting
	Database     *Database // what a policy with slurm_mapping = direct states, in place of Accounting; may be nil
	Submit       SubmitRules
	Reservations []*Reservation
}

// Record is a line of gres.conf, cgroup.conf or topology.conf, or one of slurm.conf such as NodeSet.
type Record struct {
	Scope    schema.Scope
	Name     string // the value of the key that starts a line of slurm.conf
	Range    diag.Range
	Settings policy.Settings
}

// SplitLines yields the settings of each line that the record is written as. cgroup.conf has one on each line.
func (r *Record) SplitLines() iter.Seq[policy.Settings] {
	if r.Scope == schema.SlurmCgroup {
		return slices.Chunk(r.Settings, 1)
	}
	return slices.Chunk(r.Settings, max(len(r.Settings), 1))
}

// SplitParameter returns a setting for each line that a parameter of slurm.conf is written as. SlurmctldHost,
// Prolog and the like have a line for each item of a list.
func SplitParameter(parameter policy.Setting) policy.Settings {
	items, isList := parameter.Value.(policy.List)
	if !isList || parameter.Name != setting.Slurm.SlurmctldHost.Name && schema.Lookup(schema.SlurmConf, parameter.Name).RepeatableSince == "" {
		return policy.Settings{parameter}
	}
	lines := make(policy.Settings, len(items))
	for i, item := range items {
		lines[i] = policy.Setting{Name: parameter.Name, Value: policy.Text(item), Range: parameter.GetItemRange(i)}
	}
	return lines
}

// NodeGroup is a set of hosts with identical settings: one NodeName line.
type NodeGroup struct {
	GPUType     string
	DrainReason string // not empty if the nodes are drained
	Class       string
	Hosts       []string
	CPUs, GPUs  int
	RealMemory  int64 // MiB
	Range       diag.Range
	Weight      int64 // the lowest is chosen first
	Features    []string
	Settings    policy.Settings // the NodeName line without the hosts, merged with the policy's slurm block
}

// PartitionState says whether a partition accepts and starts jobs.
type PartitionState string

// The states of a partition.
const (
	Up       PartitionState = "UP"
	Drain    PartitionState = "DRAIN" // accepts no job
	Down     PartitionState = "DOWN"  // starts no job
	Inactive PartitionState = "INACTIVE"
)

// MaxPriorityJobFactor is the highest PriorityJobFactor of a partition.
const MaxPriorityJobFactor = 65533

// Partition is the Slurm form of an execution queue.
type Partition struct {
	Name                        string // the queue's name, if it is valid in Slurm
	Range                       diag.Range
	Hosts                       []string
	Default                     bool
	State                       PartitionState
	MaxTime, DefaultTime        policy.Duration
	MinNodes, MaxNodes          int
	DefMemPerCPU, DefMemPerNode int64 // MiB
	MaxMemPerCPU                int64 // MiB
	Exclusive, ExclusiveUser    bool
	LeastLoaded                 bool
	PriorityJobFactor           int64
	AllowGroups, AllocNodes     []string
	AllowAccounts, DenyAccounts []string
	AllowQOS, DenyQOS           []string
	QOS                         string          // holds the partition's limits
	Settings                    policy.Settings // the fields from Hosts on as slurm.conf settings, merged with the policy's slurm block

	// slurm.conf has no parameter for this, so job_submit.lua applies it.
	JobQOS string // of a job that asks for none
}
