// Package accounting holds the rules about Slurm's database: its enforcement, the names that refer to it, its
// trackable resources, and the precedence of its limits.
package accounting

import (
	"fmt"
	"iter"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// The global parameters of slurm.conf, and the keys of a PartitionName line.
var (
	keys          = &setting.Slurm
	partitionKeys = &setting.SlurmPartition
)

var rules = conf.DeclareRules(
	needsDatabase, limitsNotEnforced, accessNotEnforced, otherCluster, unknownAccount, unknownQOS, defaultNotGranted, qosUnused, partitionQOSShared,
	limitOverridden, limitNeverReached, limitScope, budgetNotFixed, tresNotTracked, typedLimitBypassed, billingPerMegabyte,
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule { return slices.Clone(rules) }

// Fragments of examples.
const (
	exampleProject = "PartitionName=project Nodes=node[1-4] DefaultTime=60 MaxTime=600 "
	exampleAlice   = "User - 'alice':DefaultAccount='physics'"
	exampleStorage = "AccountingStorageType=accounting_storage/slurmdbd\n"
)

// scope says which jobs a limit counts together.
type scope uint8

const (
	perJob scope = iota
	perUser
	perAccount
	perGroup // all jobs of the QOS, or of the association and its descendants
)

// limitKind identifies a limit apart from its owner. A QOS overrides the association's limit of the same kind.
type limitKind struct {
	scope    scope
	quantity string // such as "Jobs", "TRES" or "Wall"
	tres     string // empty unless the quantity is a TRES list
}

// limit is one limit of a QOS or an association.
type limit struct {
	limitKind
	key    string // the name that sacctmgr takes
	value  int64
	source diag.Range
}

// String returns the limit as sacctmgr takes it, such as "GrpTRES=cpu=8".
func (l limit) String() string {
	switch {
	case l.quantity == "Wall":
		return "MaxWall=" + slurm.FormatMinutes(l.value) // the short form of MaxWallDurationPerJob
	case l.tres == "":
		return fmt.Sprintf("%s=%d", l.key, l.value)
	}
	return fmt.Sprintf("%s=%s=%d", l.key, l.tres, l.value)
}

// limitDefinition says what the limit called name counts. The name is that of slurm.Limit.
type limitDefinition struct {
	name     string
	scope    scope
	quantity string
}

// limitDefinitions has the limits of associations and QOS, in the order in which the rules report them. It omits
// MinPrioThresh, which bounds no job's size or count.
var limitDefinitions = []limitDefinition{
	{name: "GrpJobs", scope: perGroup, quantity: "Jobs"},
	{name: "GrpJobsAccrue", scope: perGroup, quantity: "JobsAccrue"},
	{name: "GrpSubmitJobs", scope: perGroup, quantity: "SubmitJobs"},
	{name: "GrpWall", scope: perGroup, quantity: "WallBudget"},
	{name: "MaxWallDurationPerJob", scope: perJob, quantity: "Wall"},
	{name: "GrpTRES", scope: perGroup, quantity: "TRES"},
	{name: "GrpTRESMins", scope: perGroup, quantity: "TRESBudget"},
	{name: "GrpTRESRunMins", scope: perGroup, quantity: "TRESRunMins"},
	{name: "MaxTRESPerJob", scope: perJob, quantity: "TRES"},
	{name: "MaxTRESPerNode", scope: perJob, quantity: "NodeTRES"},
	{name: "MaxTRESMinsPerJob", scope: perJob, quantity: "TRESMins"},
	{name: "MaxJobs", scope: perUser, quantity: "Jobs"},
	{name: "MaxJobsAccrue", scope: perUser, quantity: "JobsAccrue"},
	{name: "MaxSubmitJobs", scope: perUser, quantity: "SubmitJobs"},
	{name: "MaxTRESRunMins", scope: perUser, quantity: "TRESRunMins"},
	{name: "MaxJobsPerUser", scope: perUser, quantity: "Jobs"},
	{name: "MaxJobsAccruePerUser", scope: perUser, quantity: "JobsAccrue"},
	{name: "MaxSubmitJobsPerUser", scope: perUser, quantity: "SubmitJobs"},
	{name: "MaxJobsPerAccount", scope: perAccount, quantity: "Jobs"},
	{name: "MaxJobsAccruePerAccount", scope: perAccount, quantity: "JobsAccrue"},
	{name: "MaxSubmitJobsPerAccount", scope: perAccount, quantity: "SubmitJobs"},
	{name: "MinTRESPerJob", scope: perJob, quantity: "MinTRES"},
	{name: "MaxTRESPerUser", scope: perUser, quantity: "TRES"},
	{name: "MaxTRESPerAccount", scope: perAccount, quantity: "TRES"},
	{name: "MaxTRESRunMinsPerUser", scope: perUser, quantity: "TRESRunMins"},
	{name: "MaxTRESRunMinsPerAccount", scope: perAccount, quantity: "TRESRunMins"},
}

// limitList is the limits of one QOS or association.
type limitList []limit

// listLimits returns the limits among the fields of a QOS or an association, in the order of limitDefinitions. It omits a
// negative value, which means no limit.
func listLimits(fields []slurm.Field) (list limitList) {
	items := slices.Collect(slurm.IterateLimits(fields))
	for _, definition := range limitDefinitions {
		for _, item := range items {
			if item.Name == definition.name && item.Value >= 0 {
				list = append(list, limit{
					scope: definition.scope, quantity: definition.quantity, tres: item.Resource,
					key: item.Name, value: item.Value, source: item.Range,
				})
			}
		}
	}
	return list
}

// findKind returns the limit of a kind, or nil.
func (list limitList) findKind(kind limitKind) *limit {
	for index := range list {
		if list[index].limitKind == kind {
			return &list[index]
		}
	}
	return nil
}

// databaseLimits has the limits of each QOS and association that sets any.
type databaseLimits struct {
	ofQOS         map[*slurm.QOSRecord]limitList
	ofAssociation map[*slurm.Association]limitList
	all           []limitList // in the order of the dump
}

var limitsAnalysis = &lint.Analysis[*databaseLimits]{Compute: func(p *lint.Pass) *databaseLimits {
	limits := &databaseLimits{ofQOS: map[*slurm.QOSRecord]limitList{}, ofAssociation: map[*slurm.Association]limitList{}}
	for _, qos := range p.Slurm.Database.QOS {
		if list := listLimits(qos.ListFields()); list != nil {
			limits.ofQOS[qos] = list
			limits.all = append(limits.all, list)
		}
	}
	for _, association := range p.Slurm.Database.Associations {
		if list := listLimits(association.ListFields()); list != nil {
			limits.ofAssociation[association] = list
			limits.all = append(limits.all, list)
		}
	}
	return limits
}}

// iterateLimits yields every limit of the database, with the list of its owner.
func iterateLimits(p *lint.Pass) iter.Seq2[limit, limitList] {
	return func(yield func(limit, limitList) bool) {
		for _, list := range limitsAnalysis.Get(p).all {
			for _, item := range list {
				if !yield(item, list) {
					return
				}
			}
		}
	}
}

// describeAssociation returns `user "alice"` or `account "physics"`.
func describeAssociation(association *slurm.Association) string {
	if association.User != "" {
		return fmt.Sprintf("user %q", association.User)
	}
	return fmt.Sprintf("account %q", association.Account)
}

// knowsAllQOS reports whether the dump defines the site's QOS. The dump of a release before 25.05 has no QOS lines.
func knowsAllQOS(cluster *slurm.Cluster) bool { return len(cluster.Database.QOS) > 0 }

// areLimitsEnforced reports whether slurmctld enforces the limits of the database.
func areLimitsEnforced(p *lint.Pass) bool {
	enforcement := p.SlurmConfig().Enforcement
	return enforcement.HasDatabase && enforcement.Limits
}
