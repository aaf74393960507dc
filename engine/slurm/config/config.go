// Package config resolves a Slurm cluster into the values that slurmctld applies to jobs: defaults filled in,
// limits inherited and identical nodes merged. It also has the differences between releases.
package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Config is the resolved view of a cluster. It holds for every release, and is immutable after New.
type Config struct {
	Cluster *slurm.Cluster

	Enforcement      Enforcement
	Shapes           []*Shape
	GresListings     []GresListing // of the nodes that have Gres or their own lines in gres.conf
	Partitions       []*Partition
	DefaultPartition *Partition     // nil if there is none
	Associations     []*Association // in the order of Database.Associations
	TrackedTRES      []string       // the built-in TRES and AccountingStorageTRES, in lower case; a limit on another has no effect

	Licenses                    map[string]int64
	MaxArraySize, MaxArrayTasks Limit
	Unsupported                 Unsupported
	PossibleOutage              *reason.Reason // the first Shape.PossibleOutage that is not nil

	shapesByNode     func() map[string]*Shape
	partitionsByName map[string]*Partition
	qosByName        map[string]*slurm.QOSRecord
	accountsByName   map[string]*Association
	usersByName      map[string]*User
}

// Limit is a resolved number with the line that sets it. Range is invalid for a default.
type Limit struct {
	Value int64 // slurm.Unlimited if there is no maximum
	Range diag.Range
}

// PartitionLimitMode is the value of EnforcePartLimits.
type PartitionLimitMode uint8

// The modes.
const (
	EnforceNone PartitionLimitMode = iota // a job above a partition's limits is accepted, and pends
	EnforceAny
	EnforceAll
)

// Enforcement has the switches that decide whether limits and access lists apply.
type Enforcement struct {
	PartitionLimits PartitionLimitMode
	HasDatabase     bool // AccountingStorageType is accounting_storage/slurmdbd

	// The options of AccountingStorageEnforce, with those that they imply.
	Associations, Limits, QOS, Safe, WCKeys bool
}

// FindPartition returns the partition with the given name, or nil.
func (c *Config) FindPartition(name string) *Partition { return c.partitionsByName[name] }

// FindShape returns the Shape (set of identical nodes) that has the named node, or nil.
func (c *Config) FindShape(nodeName string) *Shape { return c.shapesByNode()[nodeName] }

// New returns the values that slurmctld applies to jobs on cluster, with defaults filled in, limits inherited and
// identical nodes merged.
func New(cluster *slurm.Cluster) *Config {
	c := &Config{Cluster: cluster}
	c.resolveParameters()
	c.resolveDatabase()
	c.resolvePartitions(c.resolveShapes())
	c.Unsupported = findUnsupported(cluster)
	return c
}

// HasGresType reports whether GresTypes lists name.
func (c *Config) HasGresType(name string) bool {
	return slices.Contains(setting.Slurm.GresTypes.Get(c.Cluster.Parameters), name)
}

// containsFold reports whether list has any of names, in any letter case.
func containsFold(list []string, names ...string) bool {
	return slices.ContainsFunc(list, func(item string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(item, name) })
	})
}

type number interface {
	policy.Value
	policy.Int | policy.Duration
}

// getLimit returns the value of a key in the first of the lists that sets it, or else its default. An unlimited value
// becomes slurm.Unlimited.
func getLimit[T number](key setting.Key[T], lists ...policy.Settings) Limit {
	limit := Limit{Value: int64(key.Default)}
	for _, list := range lists {
		if value, isSet := key.Lookup(list); isSet {
			limit = Limit{Value: int64(value), Range: key.GetRange(list)}
			break
		}
	}
	if limit.Value >= setting.Unlimited {
		limit.Value = slurm.Unlimited
	}
	return limit
}

// resolveParameters sets Enforcement, TrackedTRES, Licenses and the array limits from the global parameters.
func (c *Config) resolveParameters() {
	parameters := c.Cluster.Parameters
	options := setting.Slurm.AccountingStorageEnforce.Get(parameters)
	c.Enforcement = Enforcement{
		PartitionLimits: map[policy.Text]PartitionLimitMode{"ANY": EnforceAny, "ALL": EnforceAll}[setting.Slurm.EnforcePartLimits.Get(parameters)],
		HasDatabase:     strings.HasSuffix(string(setting.Slurm.AccountingStorageType.Get(parameters)), "slurmdbd"),
		Associations:    containsFold(options, "all", "associations", "limits", "qos", "safe", "wckeys"),
		Limits:          containsFold(options, "all", "limits", "safe"),
		QOS:             containsFold(options, "all", "qos"),
		Safe:            containsFold(options, "all", "safe"),
		WCKeys:          containsFold(options, "all", "wckeys"),
	}
	c.TrackedTRES = slices.Clone(slurm.BuiltInTRES)
	for _, name := range setting.Slurm.AccountingStorageTRES.Get(parameters) {
		if !containsFold(c.TrackedTRES, name) {
			c.TrackedTRES = append(c.TrackedTRES, strings.ToLower(name))
		}
	}
	c.Licenses = map[string]int64{}
	for _, item := range setting.Slurm.Licenses.Get(parameters) {
		name, count, _ := slurm.ParseLicense(item)
		c.Licenses[name] += count
	}
	c.MaxArraySize = getLimit(setting.Slurm.MaxArraySize, parameters)
	c.MaxArrayTasks = c.MaxArraySize
	if count, isSet := FindMaxArrayTasks(parameters); isSet {
		c.MaxArrayTasks = Limit{Value: count, Range: setting.Slurm.SchedulerParameters.GetRange(parameters)}
	}
}

// FindMaxArrayTasks returns the last max_array_tasks among the SchedulerParameters of parameters. An invalid number gives 0.
func FindMaxArrayTasks(parameters policy.Settings) (count int64, isSet bool) {
	for _, option := range setting.Slurm.SchedulerParameters.Get(parameters) {
		if text, found := strings.CutPrefix(strings.ToLower(option), "max_array_tasks="); found {
			count, _ = strconv.ParseInt(text, 10, 64) // slurmctld reads an invalid number as 0
			isSet = true
		}
	}
	return count, isSet
}
