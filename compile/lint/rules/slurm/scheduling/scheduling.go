// Package scheduling holds the rules about the order of Slurm's jobs: priority and preemption.
package scheduling

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// The global parameters of slurm.conf, and the keys of a PartitionName line.
var (
	keys          = &setting.Slurm
	partitionKeys = &setting.SlurmPartition
)

var rules = conf.DeclareRules(
	weightWithoutEffect, factorWithoutWeight, usageDistorted, tierOverridesPriority, preemptionConflict, preemptionWithoutEffect, suspendKeepsResources, requeueCancels,
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule { return slices.Clone(rules) }

// Fragments of examples.
const (
	exampleMultifactor = "PriorityType=priority/multifactor\n"
	exampleUrgent      = "PartitionName=urgent Nodes=node[1-4] DefaultTime=60 MaxTime=600 "
	exampleTiers       = "PreemptType=preempt/partition_prio\n" + exampleUrgent + "PriorityTier=10\n"
)
