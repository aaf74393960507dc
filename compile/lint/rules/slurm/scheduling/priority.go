package scheduling

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

type weightKey = setting.Key[policy.Int]

var (
	// databaseWeightKeys are the priority weights that have no effect without slurmdbd.
	databaseWeightKeys = []weightKey{keys.PriorityWeightFairshare, keys.PriorityWeightAge, keys.PriorityWeightQOS, keys.PriorityWeightAssoc}
	weightKeys         = slices.Concat(databaseWeightKeys, []weightKey{keys.PriorityWeightPartition, keys.PriorityWeightJobSize})
)

// listWeights returns the settings of those keys among candidates whose value is above 0.
func listWeights(parameters policy.Settings, candidates ...weightKey) (weights []*policy.Setting) {
	for _, key := range candidates {
		if key.Get(parameters) > 0 {
			weights = append(weights, key.Find(parameters))
		}
	}
	return weights
}

// factor is a priority factor whose values the site sets.
type factor struct {
	weight  weightKey
	subject string     // the setting that gives the values
	source  diag.Range // a value that differs from the others; invalid if all are equal
	// hasChoice is true if jobs can differ in the factor, as they do if there are several partitions.
	hasChoice bool
}

// findDistinctValue returns the range of the first value among items that is not defaultValue, or an invalid range if all
// values are equal. getValue returns an item's value; an unset one counts as defaultValue.
func findDistinctValue[T any](items []T, defaultValue int64, getValue func(T) slurm.Count) (source diag.Range) {
	isUniform := true
	for _, item := range items {
		value := getValue(item).Or(slurm.Count{Value: defaultValue, IsSet: true})
		isUniform = isUniform && value.Value == getValue(items[0]).Or(slurm.Count{Value: defaultValue, IsSet: true}).Value
		if value.Value != defaultValue {
			source = source.Or(value.Range)
		}
	}
	if isUniform {
		return diag.Range{}
	}
	return source
}

var factors = &lint.Analysis[[]factor]{Compute: listFactors}

// listFactors returns the partition, QOS, association and fairshare factors of job priority.
func listFactors(p *lint.Pass) []factor {
	cluster := p.Slurm
	database := &cluster.Database
	jobFactor := partitionKeys.PriorityJobFactor
	// The QOS normal exists even if the dump does not list it.
	allQOS := database.QOS
	if !slices.ContainsFunc(allQOS, func(qos *slurm.QOSRecord) bool { return qos.Name == config.NormalQOS }) {
		allQOS = append(slices.Clip(allQOS), &slurm.QOSRecord{})
	}
	return []factor{
		{
			weight: keys.PriorityWeightPartition, subject: "PriorityJobFactor", hasChoice: len(cluster.Partitions) > 1,
			source: findDistinctValue(cluster.Partitions, int64(jobFactor.Default), func(partition *slurm.PartitionRecord) slurm.Count {
				return policy.NewOptional(int64(jobFactor.Get(partition.Settings)), jobFactor.GetRange(partition.Settings))
			}),
		},
		{
			weight: keys.PriorityWeightQOS, subject: "the Priority of a QOS", hasChoice: len(allQOS) > 1,
			source: findDistinctValue(allQOS, 0, func(qos *slurm.QOSRecord) slurm.Count { return qos.Priority }),
		},
		{
			weight: keys.PriorityWeightAssoc, subject: "the Priority of an association", hasChoice: len(database.Associations) > 1,
			source: findDistinctValue(database.Associations, 0, func(association *slurm.Association) slurm.Count { return association.Priority }),
		},
		{
			weight: keys.PriorityWeightFairshare, subject: "Fairshare",
			source: findDistinctValue(database.Associations, 1, func(association *slurm.Association) slurm.Count { return association.Fairshare }),
		},
	}
}

var weightWithoutEffect = &lint.Rule{
	Name:     "slurm-priority-weight-without-effect",
	Severity: diag.Warning,
	Summary:  "A PriorityWeight cannot order jobs: the plugin or the database that it needs is off, its factor is the same for all jobs, or its scale is wrong.",
	Effect:   "Jobs are ordered by the remaining factors, or by submission. A priority is a 32-bit integer, and each factor is a fraction of its weight.",
	Fix:      "Use priority/multifactor with slurmdbd, set the values that the weight multiplies, and use weights from 1000 to 100000000.",
	Bad:      lint.Example{Slurm: exampleMultifactor + "PriorityWeightFairshare=10000"},
	Good:     lint.Example{Slurm: exampleMultifactor + "PriorityWeightFairshare=10000\nAccountingStorageType=accounting_storage/slurmdbd"},
	Run:      checkPriorityWeights,
}

// checkPriorityWeights reports the PriorityWeight settings that have no effect, are negligible beside another, are too small to
// distinguish jobs, or together overflow 32 bits. If build derived the settings to emulate Torque and Maui, it reports only
// those that priority/basic or the lack of slurmdbd disables.
func checkPriorityWeights(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	weights := listWeights(parameters, weightKeys...)
	if tres := keys.PriorityWeightTRES.Find(parameters); tres != nil {
		weights = append(weights, tres)
	}
	if len(weights) == 0 {
		return
	}
	if conf.GetPlugin(p.Slurm, keys.PriorityType) == "priority/basic" {
		conf.ReportSettings(p, "the priority weights have no effect, as priority/basic orders jobs by submission", "set PriorityType=priority/multifactor",
			append(weights, keys.PriorityType.Find(parameters))...)
		return
	}
	hasDatabase := p.SlurmConfig().Enforcement.HasDatabase
	if ignored := listWeights(parameters, databaseWeightKeys...); len(ignored) > 0 && !hasDatabase {
		conf.ReportSettings(p, ignored[0].Name+" has no effect without slurmdbd", "set AccountingStorageType=accounting_storage/slurmdbd",
			append(ignored, keys.AccountingStorageType.Find(parameters))...)
	}
	if p.Slurm.HasDerivedSettings() {
		return
	}
	greatest := slices.MaxFunc(weightKeys, func(a, b weightKey) int { return cmp.Compare(a.Get(parameters), b.Get(parameters)) })
	for _, f := range factors.Get(p) {
		if f.hasChoice && !f.source.IsValid() && f.weight.Get(parameters) > 0 {
			finding := conf.NewFinding(fmt.Sprintf("%s has no effect, as %s is the same for every job", f.weight.Name, f.subject),
				"set "+f.subject, f.weight.Find(parameters))
			conf.Report(p, conf.AsNote(finding, f.weight.Name == keys.PriorityWeightPartition.Name))
		} else if weight := f.weight.Get(parameters); f.source.IsValid() && weight > 0 && weight*negligibleRatio <= greatest.Get(parameters) {
			conf.ReportNote(p, fmt.Sprintf("%s barely orders jobs, as %s is %d times %s", f.subject, greatest.Name, greatest.Get(parameters)/weight, f.weight.Name),
				"raise "+f.weight.Name, f.weight.Find(parameters), greatest.Find(parameters))
		}
	}
	checkWeightScale(p, weights)
}

// negligibleRatio is the ratio of two weights from which the smaller only breaks ties.
const negligibleRatio = 100

// minUsefulWeight is the least weight with which a factor distinguishes more than a few priorities.
const minUsefulWeight = 100

// checkWeightScale reports a sum of priority weights that can overflow 32 bits, and a fairshare or age weight below
// minUsefulWeight. weights are the settings at which the first of those findings points.
func checkWeightScale(p *lint.Pass, weights []*policy.Setting) {
	parameters := p.Slurm.Parameters
	var sum int64
	for _, key := range weightKeys {
		sum += int64(key.Get(parameters))
	}
	if sum > math.MaxUint32 {
		conf.ReportSettings(p, fmt.Sprintf("the priority weights add up to %d, so a job's 32-bit priority can overflow", sum),
			"divide all weights by the same number", weights...)
	}
	for _, key := range []weightKey{keys.PriorityWeightFairshare, keys.PriorityWeightAge} {
		if weight := key.Get(parameters); weight > 0 && weight < minUsefulWeight {
			finding := conf.NewFinding(fmt.Sprintf("%s=%d gives at most %d distinct priorities, as the product is truncated to an integer",
				key.Name, weight, weight+1),
				"multiply all weights by 1000", key.Find(parameters))
			conf.Report(p, conf.AsNote(finding, sum >= minUsefulWeight))
		}
	}
}

var factorWithoutWeight = &lint.Rule{
	Name:     "slurm-priority-factor-without-weight",
	Severity: diag.Warning,
	Summary:  "Shares, QOS priorities, association priorities or PriorityJobFactor are set, but their PriorityWeight is 0, its default.",
	Effect:   "They do not change the order of jobs.",
	Fix:      "Set the weight, with PriorityType=priority/multifactor.",
	Bad:      lint.Example{Slurm: exampleMultifactor, Dump: "QOS - 'urgent':Priority=100"},
	Good:     lint.Example{Slurm: exampleMultifactor + "PriorityWeightQOS=10000", Dump: "QOS - 'urgent':Priority=100"},
	Run:      checkFactors,
}

// checkFactors reports the priority settings that do not order jobs because their PriorityWeight is 0, or else a
// priority/multifactor without any weight. If build derived the settings to emulate Torque and Maui, it checks only
// PriorityFavorSmall.
func checkFactors(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	plugin := keys.PriorityType.Find(parameters)
	isReported := false
	for _, f := range factors.Get(p) {
		// Priority= sets both PriorityJobFactor and PriorityTier, and the tier needs no weight.
		isTier := slices.ContainsFunc(p.Slurm.Partitions, func(partition *slurm.PartitionRecord) bool {
			return partitionKeys.PriorityTier.GetRange(partition.Settings) == f.source
		})
		if !f.source.IsValid() || f.weight.Get(parameters) > 0 || isTier || p.Slurm.HasDerivedSettings() {
			continue
		}
		isReported = true
		finding := diag.Finding{
			Range:   f.source,
			Message: fmt.Sprintf("%s does not order jobs, as %s is 0", f.subject, f.weight.Name),
			Help:    "set " + f.weight.Name,
		}
		conf.Report(p, conf.AddSettings(finding, f.weight.Find(parameters), plugin))
	}
	if bool(keys.PriorityFavorSmall.Get(parameters)) && keys.PriorityWeightJobSize.Get(parameters) == 0 {
		conf.ReportSettings(p, "PriorityFavorSmall has no effect, as PriorityWeightJobSize is 0", "set PriorityWeightJobSize",
			keys.PriorityFavorSmall.Find(parameters), keys.PriorityWeightJobSize.Find(parameters))
	}
	hasWeights := len(listWeights(parameters, weightKeys...)) > 0 || keys.PriorityWeightTRES.IsSet(parameters)
	if plugin != nil && plugin.Value.String() == "priority/multifactor" && !hasWeights && !isReported && !p.Slurm.HasDerivedSettings() {
		conf.ReportSettings(p, "priority/multifactor orders jobs by submission, as every PriorityWeight is 0",
			"set PriorityWeightAge and PriorityWeightFairshare", plugin)
	}
}

var tierOverridesPriority = &lint.Rule{
	Name:     "slurm-tier-overrides-priority",
	Severity: diag.Note,
	Summary:  "Partitions that share nodes differ in PriorityTier, and the site also weights job priorities.",
	Effect:   "Every pending job of the higher tier goes before any job of the lower one, whatever their age, fairshare and QOS.",
	Fix:      "To favour a partition without excluding the other, use PriorityJobFactor and PriorityWeightPartition.",
	Bad:      lint.Example{Slurm: exampleMultifactor + "PriorityWeightJobSize=1000\n" + exampleUrgent + "PriorityTier=10"},
	Good:     lint.Example{Slurm: exampleMultifactor + "PriorityWeightPartition=1000\n" + exampleUrgent + "PriorityJobFactor=10"},
	Run: func(p *lint.Pass) {
		parameters := p.Slurm.Parameters
		weights := listWeights(parameters, weightKeys...)
		if len(weights) == 0 || keys.PreemptType.Get(parameters) == partitionPreemption || p.Slurm.HasDerivedSettings() {
			return
		}
		var group conf.Group
		for _, pair := range conf.TierPairs.Get(p) {
			group.Add(func() diag.Finding {
				return conf.NewFinding(fmt.Sprintf("on their shared nodes, every job of partition %q goes before any job of %q, whatever their priorities",
					pair.High.Name, pair.Low.Name),
					"use PriorityJobFactor to favour a partition", partitionKeys.PriorityTier.Find(pair.High.Settings), partitionKeys.PriorityTier.Find(pair.Low.Settings))
			})
		}
		group.Report(p)
	},
}

var usageDistorted = &lint.Rule{
	Name:     "slurm-fairshare-distorted",
	Severity: diag.Note,
	Summary:  "Usage is never forgotten, is cleared at each restart, or is not recorded for a QOS or for GPUs; or an association has no shares.",
	Effect:   "The fairshare factor does not reflect recent use, or is always the lowest. Usage that is not recorded spends no GrpTRESMins budget either.",
	Fix:      "Use a PriorityDecayHalfLife such as 7-0, a UsageFactor above 0, and at least one share.",
	Bad:      lint.Example{Slurm: exampleFairshare, Dump: "Account - 'physics':Fairshare=0"},
	Good:     lint.Example{Slurm: exampleFairshare, Dump: "Account - 'physics':Fairshare=10"},
	Run:      checkUsage,
}

const exampleFairshare = exampleMultifactor + "PriorityWeightFairshare=10000"

// checkUsage reports the settings that distort fairshare usage: a reset at each restart, no decay or reset, UsageFactor=0,
// Fairshare=0 and unbilled GPUs. It reports nothing without slurmdbd, or if build derived the settings to emulate Torque and
// Maui.
func checkUsage(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	if !p.SlurmConfig().Enforcement.HasDatabase || p.Slurm.HasDerivedSettings() {
		return
	}
	hasFairshare := keys.PriorityWeightFairshare.Get(parameters) > 0
	switch period := keys.PriorityUsageResetPeriod.Find(parameters); {
	case period == nil:
	case period.Value.String() == "NOW":
		finding := conf.NewFinding("all usage is cleared at every restart and reconfiguration of slurmctld",
			"remove PriorityUsageResetPeriod=NOW after one restart", period)
		finding.Severity = diag.Warning
		conf.Report(p, finding)
	case period.Value.String() == "NONE" && keys.PriorityDecayHalfLife.Get(parameters) == 0 && hasFairshare:
		conf.ReportSettings(p, "usage neither decays nor is reset, so past use lowers a priority for ever",
			"set a half-life or a period", keys.PriorityDecayHalfLife.Find(parameters), period)
	}
	var unbilled, withoutShares conf.Group
	for _, qos := range p.Slurm.Database.QOS {
		if factor := qos.UsageFactor; factor.IsSet && factor.Value == 0 {
			unbilled.Add(func() diag.Finding {
				return diag.Finding{
					Range:   factor.Range,
					Message: fmt.Sprintf("jobs of QOS %q count towards no fairshare and no budget", qos.Name),
					Help:    "set UsageFactor above 0",
				}
			})
		}
	}
	for _, association := range p.Slurm.Database.Associations {
		if shares := association.Fairshare; hasFairshare && shares.IsSet && shares.Value == 0 && association.Parent != nil && association.User != "root" {
			withoutShares.Add(func() diag.Finding {
				return diag.Finding{Range: shares.Range, Message: "with Fairshare=0, jobs always get the lowest fairshare factor", Help: "give it at least one share"}
			})
		}
	}
	unbilled.Report(p)
	withoutShares.Report(p)
	if hasFairshare {
		checkGPUBilling(p)
	}
}

// checkGPUBilling reports each partition that has GPUs and no weight for them in TRESBillingWeights.
func checkGPUBilling(p *lint.Pass) {
	var group conf.Group
	key := partitionKeys.TRESBillingWeights
	isGPUWeight := func(item string) bool { return strings.HasPrefix(strings.ToLower(item), "gres/gpu") }
	for _, partition := range p.SlurmConfig().Partitions {
		hasGPUs := slices.ContainsFunc(partition.Groups, func(group config.NodeGroup) bool { return group.CountGres("gpu", "") > 0 })
		if hasGPUs && !slices.ContainsFunc(key.Get(partition.Settings), isGPUWeight) {
			group.Add(func() diag.Finding {
				return diag.Finding{
					Range:   key.GetRange(partition.Settings).Or(partition.Range),
					Message: fmt.Sprintf("the GPUs of partition %q count towards no fairshare usage", partition.Name),
					Help:    "add GRES/gpu to its TRESBillingWeights, and to AccountingStorageTRES",
				}
			})
		}
	}
	group.Report(p)
}
