package config

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Partition is a partition with the global defaults applied. Times are in minutes.
type Partition struct {
	*slurm.PartitionRecord
	State slurm.PartitionState

	Groups              []NodeGroup // by increasing Weight
	NodeCount, CPUCount int64

	MaxTime                          Limit
	DefaultTime                      Limit // MaxTime if DefaultTime is unset or above it
	HasDefaultTime                   bool
	MinNodes, MaxNodes               Limit
	MaxCPUsPerNode, MaxCPUsPerSocket Limit

	DefaultMemory, MaxMemory               MemoryLimit
	DefaultCPUsPerGPU, DefaultMemoryPerGPU Limit // 0 if unset

	QOS         *slurm.QOSRecord // nil if it has none
	IsExclusive bool             // OverSubscribe=EXCLUSIVE

	// Each list is nil if it does not restrict.
	AllowGroups, AllowAccounts, DenyAccounts, AllowQOS, DenyQOS []string
	AllocNodes                                                  []string

	PriorityTier int64
	// FirstNodeMemory is what slurmctld counts for --mem=0 before it has selected nodes, in MiB.
	FirstNodeMemory int64
	// Unsupported names a setting of the partition that is not modelled, or is nil.
	Unsupported *reason.Reason

	selections   [2]Selection // without and with DefaultsToConsTRES
	groupsByNode func() map[string]*NodeGroup
}

// MemoryLimit is a DefMemPer* or MaxMemPer* value of the partition, or else the global one.
type MemoryLimit struct {
	slurm.Memory // Basis is NoMemory if there is none
	Range        diag.Range
}

// Unit is the smallest part of a node that a job is allocated.
type Unit uint8

// The units.
const (
	CPU Unit = iota
	Core
	Socket
	Node // select/linear
)

// Selection is the meaning of SelectType and SelectTypeParameters.
type Selection struct {
	Unit                                             Unit
	TracksMemory, OneTaskPerCore, EnforcesGPUBinding bool
	HasGPUOptions                                    bool // select/cons_tres, which --gpus and the like need
}

// GetSelection returns how the partition's nodes are allocated. If that depends on the release's default SelectType, it
// records the dependency in behavior.
func (p *Partition) GetSelection(behavior *Behavior) Selection {
	if p.selections[0] == p.selections[1] || behavior.Consult(DefaultsToConsTRES) {
		return p.selections[1]
	}
	return p.selections[0]
}

// FindGroup returns the partition's group of identical nodes that has the named node, or nil if the node is not in the
// partition.
func (p *Partition) FindGroup(nodeName string) *NodeGroup { return p.groupsByNode()[nodeName] }

// resolvePartitions sets c.Partitions and c.DefaultPartition, which is the last with Default=YES.
func (c *Config) resolvePartitions(shapes *shapeBuilder) {
	c.partitionsByName = map[string]*Partition{}
	for _, record := range c.Cluster.Partitions {
		partition := c.newPartition(record)
		partition.setGroups(shapes.groupMembers(record.Members))
		c.Partitions = append(c.Partitions, partition)
		c.partitionsByName[record.Name] = partition
		if setting.SlurmPartition.Default.Get(record.Settings) {
			c.DefaultPartition = partition
		}
	}
}

// newPartition returns the partition of record with the global defaults applied, and without its nodes. AllowAccounts disables
// DenyAccounts, and AllowQos disables DenyQos. Its QOS is nil if the database lacks the one that it names.
func (c *Config) newPartition(record *slurm.PartitionRecord) *Partition {
	keys, globalKeys := &setting.SlurmPartition, &setting.Slurm
	settings, parameters := record.Settings, c.Cluster.Parameters
	p := &Partition{
		PartitionRecord:     record,
		State:               slurm.PartitionState(keys.State.Get(settings)),
		MaxTime:             toMinutes(getLimit(keys.MaxTime, settings)),
		DefaultTime:         toMinutes(getLimit(keys.DefaultTime, settings)),
		MinNodes:            getLimit(keys.MinNodes, settings),
		MaxNodes:            getLimit(keys.MaxNodes, settings),
		MaxCPUsPerNode:      getLimit(keys.MaxCPUsPerNode, settings),
		MaxCPUsPerSocket:    getLimit(keys.MaxCPUsPerSocket, settings),
		DefaultMemory:       getMemoryLimit(keys.DefMemPerNode, keys.DefMemPerCPU, settings),
		MaxMemory:           getMemoryLimit(keys.MaxMemPerNode, keys.MaxMemPerCPU, settings),
		DefaultCPUsPerGPU:   getLimit(keys.DefCpuPerGPU, settings, parameters),
		DefaultMemoryPerGPU: getLimit(keys.DefMemPerGPU, settings, parameters),
		IsExclusive:         strings.EqualFold(string(keys.OverSubscribe.Get(settings)), "EXCLUSIVE") || keys.Exclusive.Get(settings) == "NODE",
		AllowGroups:         getAccessList(keys.AllowGroups, settings),
		AllowAccounts:       getAccessList(keys.AllowAccounts, settings),
		AllowQOS:            getAccessList(keys.AllowQos, settings),
		AllocNodes:          getAccessList(keys.AllocNodes, settings),
		PriorityTier:        int64(keys.PriorityTier.Get(settings)),
		Unsupported:         findUnsupportedSetting(schema.SlurmPartition, settings),
		selections:          [2]Selection{resolveSelection(parameters, settings, slurm.OldestRelease), resolveSelection(parameters, settings, slurm.NewestRelease)},
	}
	p.MinNodes.Value = min(p.MinNodes.Value, math.MaxUint32) // slurmctld takes UNLIMITED for this count
	p.HasDefaultTime = keys.DefaultTime.IsSet(settings) && p.DefaultTime.Value <= p.MaxTime.Value
	if !p.HasDefaultTime {
		p.DefaultTime = p.MaxTime
	}
	p.DefaultMemory = cmp.Or(p.DefaultMemory, getMemoryLimit(globalKeys.DefMemPerNode, globalKeys.DefMemPerCPU, parameters))
	p.MaxMemory = cmp.Or(p.MaxMemory, getMemoryLimit(globalKeys.MaxMemPerNode, globalKeys.MaxMemPerCPU, parameters))
	if p.AllowAccounts == nil {
		p.DenyAccounts = getAccessList(keys.DenyAccounts, settings)
	}
	if p.AllowQOS == nil {
		p.DenyQOS = getAccessList(keys.DenyQos, settings)
	}
	if priority, isSet := keys.Priority.Lookup(settings); isSet && !keys.PriorityTier.IsSet(settings) {
		p.PriorityTier = int64(priority)
	}
	if name, isSet := keys.QOS.Lookup(settings); isSet {
		p.QOS = c.FindQOS(string(name))
	}
	return p
}

// setGroups sorts groups by Weight and makes them the partition's, and sets NodeCount, CPUCount and FirstNodeMemory.
func (p *Partition) setGroups(groups []NodeGroup) {
	if len(groups) > 0 {
		p.FirstNodeMemory = groups[0].UsableMemory
	}
	slices.SortStableFunc(groups, func(a, b NodeGroup) int { return cmp.Compare(a.Weight, b.Weight) })
	p.Groups = groups
	for index, group := range groups {
		groups[index].Position = index
		p.NodeCount += group.NodeCount
		p.CPUCount += group.NodeCount * int64(group.CPUs)
	}
	p.groupsByNode = sync.OnceValue(func() map[string]*NodeGroup {
		byNode := make(map[string]*NodeGroup, p.NodeCount)
		for index := range groups {
			for _, member := range groups[index].Members {
				for _, name := range member.Names {
					byNode[name] = &groups[index]
				}
			}
		}
		return byNode
	})
}

// toMinutes converts a limit from seconds to minutes, rounding up. slurm.Unlimited is unchanged.
func toMinutes(limit Limit) Limit {
	if limit.Value != slurm.Unlimited {
		limit.Value = (limit.Value + 59) / 60
	}
	return limit
}

// getMemoryLimit returns the value in settings of the key perNode if that is set, or else of perCPU. It returns the
// zero MemoryLimit if the value is 0 or unset.
func getMemoryLimit(perNode, perCPU setting.Key[policy.Int], settings policy.Settings) MemoryLimit {
	basis, key := slurm.PerCPU, perCPU
	if perNode.IsSet(settings) {
		basis, key = slurm.PerNode, perNode
	}
	if key.Get(settings) <= 0 {
		return MemoryLimit{}
	}
	return MemoryLimit{Basis: basis, MiB: int64(key.Get(settings)), Range: key.GetRange(settings)}
}

// getAccessList returns the names of an access list, or nil if it is unset, empty or ALL.
func getAccessList(key setting.Key[policy.List], settings policy.Settings) []string {
	if names := key.Get(settings); len(names) > 1 || len(names) == 1 && !containsFold(names, "ALL") {
		return names
	}
	return nil
}

// resolveSelection returns the meaning of SelectType and SelectTypeParameters in a release. A partition's
// SelectTypeParameters replaces the cluster's, except under CR_CPU and select/linear.
func resolveSelection(parameters, partitionSettings policy.Settings, release slurm.Release) Selection {
	options := setting.Slurm.SelectTypeParameters.Get(parameters)
	selectType := setting.Slurm.SelectType.Get(parameters, release)
	selection := Selection{
		OneTaskPerCore:     containsFold(options, "CR_ONE_TASK_PER_CORE"),
		EnforcesGPUBinding: containsFold(options, "ENFORCE_BINDING_GRES"),
		HasGPUOptions:      selectType != "select/cons_res",
	}
	unit, hasUnit := findUnit(options)
	// select/linear does not start with a unit, so a site that has one and no SelectType runs a newer release.
	if selectType == "select/linear" && (!hasUnit || setting.Slurm.SelectType.IsSet(parameters)) {
		return Selection{Unit: Node, TracksMemory: containsFold(options, "CR_Memory")}
	}
	partitionOptions := setting.SlurmPartition.SelectTypeParameters.Get(partitionSettings)
	if partitionUnit, isSet := findUnit(partitionOptions); isSet && unit != CPU {
		unit, hasUnit, options = partitionUnit, true, partitionOptions
	}
	selection.Unit = unit
	selection.TracksMemory = !hasUnit || containsFold(options, "CR_CPU_Memory", "CR_Core_Memory", "CR_Socket_Memory")
	return selection
}

// findUnit returns the unit that SelectTypeParameters names, or Core and false.
func findUnit(options []string) (Unit, bool) {
	switch {
	case containsFold(options, "CR_Socket", "CR_Socket_Memory"):
		return Socket, true
	case containsFold(options, "CR_CPU", "CR_CPU_Memory"):
		return CPU, true
	}
	return Core, containsFold(options, "CR_Core", "CR_Core_Memory")
}
