package slurmcompare

import (
	"strings"

	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// impact is a set of ways in which a difference can affect jobs. The empty set is harmless.
type impact uint8

const (
	needsProof       impact = 1 << iota // it can change the verdict on a request
	affectsPlacement                    // it can change the nodes that fit a request
	affectsOrder                        // it can change when jobs start among others
	// isPartlyCovered means that the proof can miss all of its effects, so that it is unknown unless a change shows one.
	isPartlyCovered
	ignoresSize // it changes only a check of the submitter or of the time limit
	isUncovered // it can affect requests or outcomes that the proof does not cover

	aggregateLimit = needsProof | affectsOrder
	nodeCapacity   = needsProof | affectsPlacement | affectsOrder
	unknownImpact  = nodeCapacity | isUncovered
)

// has reports whether i has any of the flags of other.
func (i impact) has(other impact) bool { return i&other != 0 }

// settingImpacts has the settings whose impact does not follow from the catalogue. Most are those whose effect on a
// verdict shows in the requests that the proof varies.
var settingImpacts = func() map[schema.Scope]map[string]impact {
	global := &setting.Slurm
	node := &setting.SlurmNode
	partition := &setting.SlurmPartition
	result := map[schema.Scope]map[string]impact{}
	add := func(scope schema.Scope, value impact, names ...string) {
		if result[scope] == nil {
			result[scope] = map[string]impact{}
		}
		for _, name := range names {
			result[scope][name] = value
		}
	}
	for _, scope := range []schema.Scope{schema.SlurmConf, schema.SlurmPartition} {
		add(scope, nodeCapacity, partition.DefCpuPerGPU.Name, partition.DefMemPerCPU.Name, partition.DefMemPerGPU.Name, partition.DefMemPerNode.Name,
			partition.MaxMemPerCPU.Name, partition.MaxMemPerNode.Name)
	}
	add(schema.SlurmConf, aggregateLimit|isPartlyCovered, global.AccountingStorageEnforce.Name, global.AccountingStorageTRES.Name, global.EnforcePartLimits.Name)
	// The proof has no arrays, --time-min or licenses.
	add(schema.SlurmConf, affectsOrder|isUncovered, global.MaxJobCount.Name, global.SchedulerType.Name, global.LicenseParameters.Name)
	// These, like cgroup.conf, can end a job that has started.
	add(schema.SlurmConf, isUncovered, global.JobAcctGatherParams.Name, global.Prolog.Name, global.PrologSlurmctld.Name, global.TaskPlugin.Name, global.TaskProlog.Name)
	add(schema.SlurmNode, nodeCapacity, node.CPUs.Name, node.CoreSpecCount.Name, node.CpuSpecList.Name, node.Features.Name, node.Gres.Name,
		node.MemSpecLimit.Name, node.RealMemory.Name, node.State.Name, node.Weight.Name)
	add(schema.SlurmNode, nodeCapacity|isPartlyCovered, node.Boards.Name, node.CoresPerSocket.Name, node.Sockets.Name, node.SocketsPerBoard.Name, node.ThreadsPerCore.Name)
	add(schema.SlurmPartition, needsProof|ignoresSize, partition.AllowAccounts.Name, partition.AllowGroups.Name, partition.AllowQos.Name,
		partition.DenyAccounts.Name, partition.DenyQos.Name, partition.MaxTime.Name)
	add(schema.SlurmPartition, needsProof, partition.Alternate.Name, partition.Default.Name, partition.DefaultTime.Name, partition.MaxNodes.Name, partition.MinNodes.Name)
	add(schema.SlurmPartition, needsProof|isPartlyCovered, partition.ReqResv.Name, partition.RootOnly.Name, partition.State.Name)
	add(schema.SlurmPartition, aggregateLimit, partition.QOS.Name)
	add(schema.SlurmPartition, nodeCapacity, partition.Exclusive.Name, partition.MaxCPUsPerNode.Name, partition.Nodes.Name, partition.OverSubscribe.Name)
	add(schema.SlurmGres, nodeCapacity, setting.SlurmGres.Count.Name, setting.SlurmGres.File.Name, setting.SlurmGres.Name.Name,
		setting.SlurmGres.NodeName.Name, setting.SlurmGres.Type.Name)
	return result
}()

// classifySetting returns the impact of a change of the named setting. One that the catalogue lacks has unknownImpact.
func classifySetting(scope schema.Scope, name string) impact {
	entry := schema.Lookup(scope, name)
	listed, isListed := settingImpacts[scope][name]
	switch {
	case isListed:
		return listed
	case entry == nil, entry.CanAffect(schema.Verdict):
		return unknownImpact
	case entry.CanAffect(schema.Order):
		return affectsOrder
	case scope == schema.SlurmCgroup || entry.Support != schema.NoEffectOnJobs:
		return isUncovered
	}
	return 0
}

// isDefaultValue reports whether a setting of the catalogue has the value that every release gives it when unset.
func isDefaultValue(scope schema.Scope, s *policy.Setting) bool {
	entry := schema.Lookup(scope, s.Name)
	return entry != nil && entry.Default != "" && len(entry.DefaultSince) == 0 && strings.EqualFold(entry.Default, s.Value.String())
}

// The properties of the database that are not limits, by their names in a dump.
var databaseImpacts = map[string]impact{
	"Comment":           0,
	"Description":       0,
	"Organization":      0,
	"Fairshare":         affectsOrder,
	"GraceTime":         affectsOrder,
	"Preempt":           affectsOrder,
	"PreemptExemptTime": affectsOrder,
	"PreemptMode":       affectsOrder,
	"Priority":          affectsOrder,
	"DefaultAccount":    needsProof,
	"DefaultQOS":        needsProof,
	"QOS":               needsProof,
	"Flags":             aggregateLimit | isPartlyCovered,
	"LimitFactor":       aggregateLimit,
	"UsageFactor":       aggregateLimit,
}

// classifyDatabaseProperty returns the impact of a change of a value of a dump that is not a limit, such as Fairshare. One that
// databaseImpacts lacks has unknownImpact.
func classifyDatabaseProperty(name string) impact {
	if known, isKnown := databaseImpacts[name]; isKnown {
		return known
	}
	return unknownImpact
}

// classifyLimit returns the impact of a change of the named limit of a QOS or an association. resource is its TRES, or
// "" for a limit on jobs or time.
func classifyLimit(name, resource string) impact {
	switch {
	case resource != "" && !slurmprove.IsCoveredTRES(resource):
		return aggregateLimit | isUncovered // such as a license, which no request of the proof asks for
	case resource == "" && strings.HasSuffix(name, "PerJob"): // the time limit
		return needsProof | ignoresSize
	case resource != slurm.BillingTRES && (strings.HasSuffix(name, "PerJob") || strings.HasSuffix(name, "PerNode")):
		return needsProof
	}
	return aggregateLimit
}
