package accounting

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

var limitOverridden = &lint.Rule{
	Name:     "slurm-limit-overridden",
	Severity: diag.Warning,
	Summary:  "A limit is replaced by the same limit at a level that takes precedence.",
	Effect: "Slurm applies the first that is set of the partition's QOS, the job's QOS, the user's association and its ancestors, not the lowest. " +
		"A QOS exceeds a partition's MaxTime or MaxNodes only with a flag.",
	Fix:        "Set the limit at one level, or give the job's QOS the flag OverPartQOS, PartitionTimeLimit or PartitionMaxNodes.",
	Bad:        lint.Example{Dump: "QOS - 'normal':MaxJobsPerUser=10\n" + exampleAlice + ":MaxJobs=2"},
	Good:       lint.Example{Dump: "Cluster - 'site':QOS='normal':MaxJobs=10\n" + exampleAlice + ":MaxJobs=2"},
	NeedsSlurm: slurm.DatabaseDump,
	Run: func(p *lint.Pass) {
		if areLimitsEnforced(p) && !p.Slurm.HasDerivedSettings() {
			checkAssociationPrecedence(p)
			checkQOSPrecedence(p)
			checkPartitionMaxima(p)
		}
	},
}

// newOverrideFinding returns a finding at overridden, which effective replaces. owner and effectiveOwner are the noun phrases
// for the QOS or association of each.
func newOverrideFinding(overridden, effective limit, owner, effectiveOwner, help string) diag.Finding {
	finding := diag.Finding{
		Range:   overridden.source,
		Message: fmt.Sprintf("%s of %s is replaced by %s of %s", overridden, owner, effective, effectiveOwner),
		Help:    help,
	}
	return lint.AddRelated(finding, effective.source, "this limit takes precedence")
}

// checkAssociationPrecedence reports each limit of an association that a different value in a QOS replaces: that of the default
// partition, or else the association's default QOS. It also reports, as a note, a Max limit that is higher than that of the
// nearest ancestor with one.
func checkAssociationPrecedence(p *lint.Pass) {
	resolved, limits := p.SlurmConfig(), limitsAnalysis.Get(p)
	var partitionQOS *slurm.QOSRecord
	if resolved.DefaultPartition != nil {
		partitionQOS = resolved.DefaultPartition.QOS
	}
	var loosened, tightened, raised conf.Group
	for _, association := range resolved.Associations {
		record := association.Record
		for _, own := range limits.ofAssociation[record] {
			qos := partitionQOS
			if limits.ofQOS[qos].findKind(own.limitKind) == nil {
				qos = resolved.FindQOS(association.GetDefaultQOS())
			}
			if effective := limits.ofQOS[qos].findKind(own.limitKind); effective != nil && effective.value != own.value {
				group := &tightened
				if effective.value > own.value {
					group = &loosened
				}
				group.Add(func() diag.Finding {
					return newOverrideFinding(own, *effective, describeAssociation(record), fmt.Sprintf("QOS %q", qos.Name),
						"remove the limit from the QOS, and set it on the cluster's association")
				})
			}
			if ancestor, inherited := findInheritedLimit(limits, record, own.limitKind); own.scope != perGroup && inherited != nil && own.value > inherited.value {
				raised.Add(func() diag.Finding {
					return newOverrideFinding(*inherited, own, describeAssociation(ancestor), describeAssociation(record), "use a Grp limit to bound a whole account")
				})
			}
		}
	}
	loosened.Report(p)
	tightened.Report(p)
	raised.ReportAs(p, diag.Note)
}

// findInheritedLimit returns the nearest ancestor of association that has a limit of the given kind, and that limit. Both are
// nil if there is none.
func findInheritedLimit(limits *databaseLimits, association *slurm.Association, kind limitKind) (*slurm.Association, *limit) {
	for ancestor := association.Parent; ancestor != nil; ancestor = ancestor.Parent {
		if found := limits.ofAssociation[ancestor].findKind(kind); found != nil {
			return ancestor, found
		}
	}
	return nil, nil
}

// listAdmittingPartitions returns the partitions whose AllowQos and DenyQos admit qos.
func listAdmittingPartitions(p *lint.Pass, qos *slurm.QOSRecord) []*config.Partition {
	return slices.DeleteFunc(slices.Clone(p.SlurmConfig().Partitions), func(partition *config.Partition) bool {
		return partition.AllowQOS != nil && !slices.Contains(partition.AllowQOS, qos.Name) || slices.Contains(partition.DenyQOS, qos.Name)
	})
}

// checkQOSPrecedence reports the limits of a job's QOS that a partition's QOS replaces. The finding is a note unless that
// happens in every partition that accepts the QOS. It skips a QOS that has the flag OverPartQOS, or that no association lists.
func checkQOSPrecedence(p *lint.Pass) {
	limits := limitsAnalysis.Get(p)
	var everywhere, somewhere conf.Group
	for _, qos := range p.Slurm.Database.QOS {
		if !grantsAnalysis.Get(p).isListed[qos.Name] || config.HasQOSFlag(qos, "OverPartQOS") {
			continue
		}
		partitions := listAdmittingPartitions(p, qos)
		for _, own := range limits.ofQOS[qos] {
			isReplaced := func(partition *config.Partition) bool {
				effective := limits.ofQOS[partition.QOS].findKind(own.limitKind)
				return effective != nil && effective.value != own.value
			}
			index := slices.IndexFunc(partitions, isReplaced)
			if index < 0 {
				continue
			}
			group := &everywhere
			if slices.ContainsFunc(partitions, func(partition *config.Partition) bool { return !isReplaced(partition) }) {
				group = &somewhere
			}
			group.Add(func() diag.Finding {
				partition := partitions[index]
				finding := newOverrideFinding(own, *limits.ofQOS[partition.QOS].findKind(own.limitKind), fmt.Sprintf("QOS %q", qos.Name),
					fmt.Sprintf("the QOS of partition %q", partition.Name), fmt.Sprintf("give QOS %s the flag OverPartQOS", qos.Name))
				return conf.AddSettings(finding, partitionKeys.QOS.Find(partition.Settings))
			})
		}
	}
	everywhere.Report(p)
	somewhere.ReportAs(p, diag.Note)
}

// partitionMaxima are the limits of a partition that a QOS exceeds only with a flag.
var partitionMaxima = []struct {
	kind      limitKind
	key, flag string
	getLimit  func(*config.Partition) config.Limit
}{
	{kind: limitKind{scope: perJob, quantity: "Wall"}, key: "MaxTime", flag: "PartitionTimeLimit",
		getLimit: func(p *config.Partition) config.Limit { return p.MaxTime }},
	{kind: limitKind{scope: perJob, quantity: "TRES", tres: "node"}, key: "MaxNodes", flag: "PartitionMaxNodes",
		getLimit: func(p *config.Partition) config.Limit { return p.MaxNodes }},
}

// checkPartitionMaxima reports a QOS limit that MaxTime or MaxNodes of every admitting partition is below, and a QOS
// whose flag exempts it from that maximum although it sets no such limit itself.
func checkPartitionMaxima(p *lint.Pass) {
	var group, exempted conf.Group
	for _, qos := range p.Slurm.Database.QOS {
		for _, maximum := range partitionMaxima {
			own := limitsAnalysis.Get(p).ofQOS[qos].findKind(maximum.kind)
			if own == nil && config.HasQOSFlag(qos, maximum.flag) && grantsAnalysis.Get(p).isListed[qos.Name] {
				exempted.Add(func() diag.Finding {
					return diag.Finding{
						Range:   qos.Flags.Range,
						Message: fmt.Sprintf("%s exempts QOS %q from %s, and the QOS sets no such limit itself", maximum.flag, qos.Name, maximum.key),
						Help:    "set the limit on the QOS",
					}
				})
			}
			if own == nil || config.HasQOSFlag(qos, maximum.flag) {
				continue
			}
			partitions := listAdmittingPartitions(p, qos)
			if len(partitions) == 0 {
				continue
			}
			widest := slices.MaxFunc(partitions, func(a, b *config.Partition) int {
				return cmp.Compare(maximum.getLimit(a).Value, maximum.getLimit(b).Value)
			})
			if bound := maximum.getLimit(widest); bound.Value < own.value {
				group.Add(func() diag.Finding {
					finding := diag.Finding{
						Range:   own.source,
						Message: fmt.Sprintf("no job reaches %s of QOS %q, as the %s of every partition is lower", own, qos.Name, maximum.key),
						Help:    fmt.Sprintf("give the QOS the flag %s, or raise %s", maximum.flag, maximum.key),
					}
					return lint.AddRelated(finding, bound.Range, "the greatest "+maximum.key)
				})
			}
		}
	}
	group.Report(p)
	exempted.Report(p)
}

var limitNeverReached = &lint.Rule{
	Name:       "slurm-limit-never-reached",
	Severity:   diag.Warning,
	Summary:    "A limit is above another limit that counts the same jobs and more.",
	Effect:     "The lower limit always applies first. The Grp limits of every ancestor apply, and a limit on submitted jobs includes the running ones.",
	Fix:        "Raise the enclosing limit, or lower this one.",
	Bad:        lint.Example{Dump: "Account - 'physics':GrpJobs=10\n" + exampleAlice + ":GrpJobs=20"},
	Good:       lint.Example{Dump: "Account - 'physics':GrpJobs=40\n" + exampleAlice + ":GrpJobs=20"},
	NeedsSlurm: slurm.DatabaseDump,
	Run:        checkEnclosingLimits,
}

// encloses reports whether every job that counts against a limit of kind inner also counts against one of kind outer, if one
// QOS or association has both.
func encloses(outer, inner limitKind) bool {
	isSameQuantity := outer.quantity == inner.quantity || outer.quantity == "SubmitJobs" && inner.quantity == "Jobs"
	// A user can have jobs in several accounts.
	isWider := outer.scope == inner.scope || outer.scope == perGroup || inner.scope == perJob
	return isSameQuantity && isWider && outer.tres == inner.tres
}

// checkEnclosingLimits reports each limit that is never reached, because a wider limit of its owner, or the Grp limit of the
// nearest ancestor with one, is lower and not 0. It reports nothing unless limits are enforced, nor if build derived the
// settings to emulate Torque and Maui.
func checkEnclosingLimits(p *lint.Pass) {
	if !areLimitsEnforced(p) || p.Slurm.HasDerivedSettings() {
		return
	}
	var group conf.Group
	addPair := func(inner, outer limit) {
		group.Add(func() diag.Finding {
			finding := diag.Finding{
				Range:   inner.source,
				Message: fmt.Sprintf("%s is never reached, as %s applies first", inner, outer),
				Help:    "raise the enclosing limit, or lower this one",
			}
			return lint.AddRelated(finding, outer.source, "the enclosing limit")
		})
	}
	for inner, siblings := range iterateLimits(p) {
		if index := slices.IndexFunc(siblings, func(outer limit) bool {
			return outer.value > 0 && outer.value < inner.value && encloses(outer.limitKind, inner.limitKind)
		}); index >= 0 {
			addPair(inner, siblings[index])
		}
	}
	limits := limitsAnalysis.Get(p)
	for _, association := range p.Slurm.Database.Associations {
		for _, inner := range limits.ofAssociation[association] {
			kind := inner.limitKind
			kind.scope = perGroup
			if _, outer := findInheritedLimit(limits, association, kind); outer != nil && outer.value > 0 && outer.value < inner.value {
				addPair(inner, *outer)
			}
		}
	}
	group.Report(p)
}

var limitScope = &lint.Rule{
	Name:       "slurm-limit-scope",
	Severity:   diag.Note,
	Summary:    "An account has MaxJobs or MaxSubmitJobs and no Grp limit, or everyone's default QOS has a Grp limit and none for each user.",
	Effect:     "A Max limit of an account applies to each of its users separately. A Grp limit of a QOS counts the jobs of all users together.",
	Fix:        "Use GrpJobs for an account's total, and MaxJobsPerUser or MaxTRESPerUser for each user of a QOS.",
	Bad:        lint.Example{Dump: "Account - 'physics':MaxJobs=10"},
	Good:       lint.Example{Dump: "Account - 'physics':GrpJobs=10"},
	NeedsSlurm: slurm.DatabaseDump,
	Run:        checkLimitScopes,
}

// checkLimitScopes reports a per-user limit of an account that has no matching Grp limit, and a Grp limit of the default QOS
// that has no matching per-user limit. It considers only limits on job counts and TRES. It reports nothing unless limits are
// enforced, nor if build derived the settings to emulate Torque and Maui.
func checkLimitScopes(p *lint.Pass) {
	if !areLimitsEnforced(p) || p.Slurm.HasDerivedSettings() {
		return
	}
	limits := limitsAnalysis.Get(p)
	var accounts, allQOS conf.Group
	addUnpaired := func(group *conf.Group, list limitList, own, other scope, effect, help string) {
		for _, item := range list {
			if item.scope == own && slices.Contains([]string{"Jobs", "SubmitJobs", "TRES"}, item.quantity) &&
				list.findKind(limitKind{scope: other, quantity: item.quantity, tres: item.tres}) == nil {
				group.Add(func() diag.Finding {
					return diag.Finding{Range: item.source, Message: fmt.Sprintf("%s %s", item, effect), Help: help}
				})
			}
		}
	}
	for _, association := range p.Slurm.Database.Associations {
		if association.User == "" && association.Parent != nil {
			addUnpaired(&accounts, limits.ofAssociation[association], perUser, perGroup,
				"applies to each user of the account, not to its total", "use the Grp limit for a total")
		}
	}
	if associations := p.SlurmConfig().Associations; len(associations) > 0 {
		qos := p.SlurmConfig().FindQOS(associations[0].GetDefaultQOS())
		addUnpaired(&allQOS, limits.ofQOS[qos], perGroup, perUser, "of the default QOS counts the jobs of all users together",
			"use the PerUser limit for each user")
	}
	accounts.Report(p)
	allQOS.Report(p)
}
