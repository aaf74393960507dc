package accounting

import (
	"fmt"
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

var otherCluster = &lint.Rule{
	Name:       "slurm-dump-of-other-cluster",
	Severity:   diag.Warning,
	Summary:    "The Cluster line of the dump differs from ClusterName.",
	Effect:     "The associations belong to another cluster. With AccountingStorageEnforce, every job of their users is rejected.",
	Fix:        "Use the same name in both, or check the dump of this cluster.",
	Bad:        lint.Example{Slurm: "ClusterName=hpc", Dump: exampleAlice},
	Good:       lint.Example{Slurm: "ClusterName=site", Dump: exampleAlice},
	NeedsSlurm: slurm.DatabaseDump,
	Run: func(p *lint.Pass) {
		database, name := &p.Slurm.Database, keys.ClusterName.Find(p.Slurm.Parameters)
		if name != nil && database.ClusterName != "" && len(database.Associations) > 0 && !strings.EqualFold(name.Value.String(), database.ClusterName) {
			finding := conf.NewFinding(fmt.Sprintf("ClusterName is %q, but the associations of the dump belong to cluster %q",
				name.Value, database.ClusterName), "use one name", name)
			conf.Report(p, lint.AddRelated(finding, database.Associations[0].Range, "the cluster of the dump"))
		}
	},
}

var unknownAccount = &lint.Rule{
	Name:     "slurm-unknown-account",
	Severity: diag.Warning,
	Summary:  "An access list or a user's DefaultAccount names an account that is not there, or an association names an undefined partition.",
	Effect: "The account that was meant is rejected, or is not excluded. " +
		"On Slurm 26.11, an AllowAccounts list without any existing account admits every account.",
	Fix:        "Correct the name, or create the account.",
	Bad:        lint.Example{Slurm: exampleProject + "DenyAccounts=physcs", Dump: exampleAlice},
	Good:       lint.Example{Slurm: exampleProject + "DenyAccounts=physics", Dump: exampleAlice},
	NeedsSlurm: slurm.DatabaseDump,
	Run: func(p *lint.Pass) {
		if !p.Slurm.HasDerivedSettings() && len(p.Slurm.Database.Associations) > 0 {
			checkAccountLists(p)
			checkAssociationNames(p)
		}
	},
}

// suggestAccount returns help that names an account of the dump similar to name, or "".
func suggestAccount(p *lint.Pass, name string) string {
	var names []string
	for _, association := range p.Slurm.Database.Associations {
		if association.User == "" {
			names = append(names, association.Account)
		}
	}
	return diag.FormatSuggestion(name, names)
}

// checkAccountLists reports the names in AllowAccounts and DenyAccounts that are not accounts of the dump.
func checkAccountLists(p *lint.Pass) {
	var group conf.Group
	for _, partition := range p.Slurm.Partitions {
		for _, key := range []setting.Key[policy.List]{partitionKeys.AllowAccounts, partitionKeys.DenyAccounts} {
			list := findAccessList(key, partition)
			if list == nil {
				continue
			}
			names := key.Get(partition.Settings)
			isKnown := func(name string) bool { return p.SlurmConfig().FindAccount(name) != nil }
			for index, name := range names {
				if isKnown(name) {
					continue
				}
				group.Add(func() diag.Finding {
					finding := diag.Finding{
						Range:   list.GetItemRange(index),
						Message: fmt.Sprintf("%s of partition %q names account %q, which does not exist", key.Name, partition.Name, name),
						Help:    suggestAccount(p, name),
					}
					if key.Name == partitionKeys.AllowAccounts.Name && !slices.ContainsFunc(names, isKnown) && p.Slurm.Releases.Newest == slurm.NewestRelease {
						finding.Label = fmt.Sprintf("Slurm %s then admits every account", slurm.NewestRelease)
					}
					return finding
				})
			}
		}
	}
	group.Report(p)
}

// checkAssociationNames reports each user who has no association with the DefaultAccount, and each association whose
// partition is not defined.
func checkAssociationNames(p *lint.Pass) {
	resolved := p.SlurmConfig()
	var defaults, partitions conf.Group
	for _, record := range p.Slurm.Database.Users {
		user, account := resolved.FindUser(record.Name), record.DefaultAccount
		isDefault := func(association *config.Association) bool {
			return strings.EqualFold(association.Record.Account, account.Value)
		}
		if user != nil && account.Value != "" && !slices.ContainsFunc(user.Associations, isDefault) {
			defaults.Add(func() diag.Finding {
				return diag.Finding{
					Range:   account.Range,
					Message: fmt.Sprintf("user %q has no association with its DefaultAccount %q", record.Name, account.Value),
					Help:    fmt.Sprintf("write DefaultAccount='%s'", user.Associations[0].Record.Account),
				}
			})
		}
	}
	for _, association := range p.Slurm.Database.Associations {
		isPartition := func(partition *slurm.PartitionRecord) bool {
			return strings.EqualFold(partition.Name, association.Partition)
		}
		if name := association.Partition; name != "" && conf.IsComplete(p.Slurm) && resolved.FindPartition(name) == nil &&
			!slices.ContainsFunc(p.Slurm.Partitions, isPartition) {
			partitions.Add(func() diag.Finding {
				return diag.Finding{
					Range:   association.Range,
					Message: fmt.Sprintf("the association of %s applies to no job, as partition %q is not defined", describeAssociation(association), name),
					Help:    diag.FormatSuggestion(name, conf.ListPartitionNames(p.Slurm)),
				}
			})
		}
	}
	defaults.Report(p)
	partitions.Report(p)
}

var unknownQOS = &lint.Rule{
	Name:     "slurm-unknown-qos",
	Severity: diag.Error,
	Summary:  "A partition, an association or a Preempt list names a QOS that the dump does not define.",
	Effect: "slurmctld exits at startup, or sacctmgr rejects the dump. Releases before 25.11 ignore such a name in AllowQos and DenyQos. " +
		"The rule needs a dump with QOS lines.",
	Fix:         "Correct the name, or create the QOS.",
	Bad:         lint.Example{Slurm: exampleProject + "QOS=caped", Dump: "QOS - 'capped':MaxJobsPerUser=2"},
	Good:        lint.Example{Slurm: exampleProject + "QOS=capped", Dump: "QOS - 'capped':MaxJobsPerUser=2"},
	NeedsSlurm:  slurm.DatabaseDump,
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		if knowsAllQOS(p.Slurm) && p.SlurmConfig().Enforcement.HasDatabase {
			checkPartitionQOSNames(p)
			checkDatabaseQOSNames(p)
		}
	},
}

// suggestQOS returns help that names a QOS of the dump similar to name, or "".
func suggestQOS(p *lint.Pass, name string) string {
	var names []string
	for _, qos := range p.Slurm.Database.QOS {
		names = append(names, qos.Name)
	}
	return diag.FormatSuggestion(name, names)
}

// checkPartitionQOSNames reports the names in a partition's QOS, AllowQos and DenyQos that the dump does not define.
func checkPartitionQOSNames(p *lint.Pass) {
	var single, listed conf.Group
	for _, partition := range p.Slurm.Partitions {
		checkName := func(group *conf.Group, keyName, name string, source diag.Range, fatalSince slurm.Release) {
			if p.SlurmConfig().FindQOS(name) == nil {
				group.Add(func() diag.Finding {
					return newInvalidQOSFinding(p.Slurm, fatalSince, source,
						fmt.Sprintf("%s of partition %q names QOS %q, which does not exist", keyName, partition.Name, name), suggestQOS(p, name))
				})
			}
		}
		if qos := partitionKeys.QOS.Find(partition.Settings); qos != nil && qos.Value.String() != "" {
			checkName(&single, qos.Name, qos.Value.String(), qos.Range, slurm.OldestRelease)
		}
		for _, key := range []setting.Key[policy.List]{partitionKeys.AllowQos, partitionKeys.DenyQos} {
			if list := findAccessList(key, partition); list != nil {
				for index, name := range key.Get(partition.Settings) {
					checkName(&listed, key.Name, name, list.GetItemRange(index), qosListsValidated)
				}
			}
		}
	}
	single.Report(p)
	listed.Report(p)
}

// checkDatabaseQOSNames reports, as a warning, the names in Preempt, QOS and DefaultQOS that the dump does not define.
func checkDatabaseQOSNames(p *lint.Pass) {
	var group conf.Group
	checkNames := func(source diag.Range, items ...string) {
		for _, item := range items {
			if name := strings.TrimLeft(item, "+-"); name != "" && p.SlurmConfig().FindQOS(name) == nil {
				group.Add(func() diag.Finding {
					return diag.Finding{
						Range:   source,
						Message: fmt.Sprintf("QOS %q is not in the dump; unless the database has it, sacctmgr load fails", name),
						Help:    suggestQOS(p, name),
					}
				})
			}
		}
	}
	for _, qos := range p.Slurm.Database.QOS {
		checkNames(qos.Preempt.Range, qos.Preempt.Value...)
	}
	for _, association := range p.Slurm.Database.Associations {
		checkNames(association.QOS.Range, association.QOS.Value...)
		checkNames(association.DefaultQOS.Range, association.DefaultQOS.Value)
	}
	group.ReportAs(p, diag.Warning)
}

var defaultNotGranted = &lint.Rule{
	Name:       "slurm-default-qos-not-granted",
	Severity:   diag.Warning,
	Summary:    "The DefaultQOS of an association is not in its QOS list.",
	Effect:     "Jobs without --qos do not get that QOS: they are rejected, or slurmctld drops the default when it starts.",
	Fix:        "Add the QOS to the association's list.",
	Bad:        lint.Example{Dump: "QOS - 'long':MaxJobsPerUser=2\n" + exampleAlice + ":DefaultQOS='long'"},
	Good:       lint.Example{Dump: exampleGrant + ":DefaultQOS='long'"},
	NeedsSlurm: slurm.DatabaseDump,
	Run: func(p *lint.Pass) {
		var group conf.Group
		for _, association := range p.SlurmConfig().Associations {
			name := strings.ToLower(association.DefaultQOS.Value)
			if association.Record.User == "" || name == "" || slices.Contains(association.QOS.Value, name) || !association.QOS.IsSet {
				continue
			}
			group.Add(func() diag.Finding {
				finding := diag.Finding{
					Range:   association.DefaultQOS.Range,
					Message: fmt.Sprintf("%s may not use its DefaultQOS %q", describeAssociation(association.Record), name),
					Help:    fmt.Sprintf("add %s to its QOS list", name),
				}
				return lint.AddRelated(finding, association.QOS.Range, "its QOS list")
			})
		}
		group.Report(p)
	},
}

var qosUnused = &lint.Rule{
	Name:       "slurm-qos-unused",
	Severity:   diag.Warning,
	Summary:    "A QOS has limits or privileges, but no association may use it and no partition has it as its QOS.",
	Effect:     "It applies to no job. AllowQos only permits a QOS; QOS= applies its limits to a partition. A partition QOS gives no priority and preempts nothing.",
	Fix:        "Set QOS= on the partition, or add the QOS to an association's list.",
	Bad:        lint.Example{Slurm: exampleProject + "AllowQos=normal,capped", Dump: "QOS - 'capped':MaxJobsPerUser=2"},
	Good:       lint.Example{Slurm: exampleProject + "QOS=capped", Dump: "QOS - 'capped':MaxJobsPerUser=2"},
	NeedsSlurm: slurm.DatabaseDump,
	Run:        checkQOSUse,
}

// checkQOSUse reports each QOS that no association lists, if its limits, Priority or Preempt therefore have no effect. It
// reports nothing unless AccountingStorageEnforce has qos and the dump has associations, nor if build derived the settings to
// emulate Torque and Maui.
func checkQOSUse(p *lint.Pass) {
	if !p.SlurmConfig().Enforcement.QOS || p.Slurm.HasDerivedSettings() || len(p.Slurm.Database.Associations) == 0 {
		return
	}
	allowLists := map[string]*policy.Setting{}
	for _, partition := range p.SlurmConfig().Partitions {
		for _, name := range partition.AllowQOS {
			allowLists[name] = partitionKeys.AllowQos.Find(partition.Settings)
		}
	}
	partitionQOS := collectPartitionQOS(p)
	var misplaced, unused conf.Group
	for _, qos := range p.Slurm.Database.QOS {
		isPrivileged := qos.Priority.Value > 0 || len(qos.Preempt.Value) > 0
		switch partitions := partitionQOS[qos]; {
		case grantsAnalysis.Get(p).isListed[qos.Name]:
		case partitions != nil && isPrivileged:
			misplaced.Add(func() diag.Finding {
				finding := diag.Finding{
					Range:   qos.Priority.Range.Or(qos.Preempt.Range),
					Message: fmt.Sprintf("QOS %q is only a partition QOS, so its Priority and Preempt have no effect", qos.Name),
					Help:    "use PriorityJobFactor or PriorityTier on the partition",
				}
				return conf.AddSettings(finding, partitionKeys.QOS.Find(partitions[0].Settings))
			})
		case partitions == nil && (isPrivileged || limitsAnalysis.Get(p).ofQOS[qos] != nil):
			unused.Add(func() diag.Finding {
				finding := diag.Finding{
					Range:   qos.Range,
					Message: fmt.Sprintf("QOS %q applies to no job: no association lists it, and it is no partition's QOS", qos.Name),
					Help:    "set QOS= on a partition, or grant it",
				}
				return conf.AddSettings(finding, allowLists[qos.Name])
			})
		}
	}
	unused.Report(p)
	misplaced.Report(p)
}

var partitionQOSShared = &lint.Rule{
	Name:     "slurm-partition-qos-shared",
	Severity: diag.Note,
	Summary:  "Several partitions have the same QOS, and it has limits that count jobs together.",
	Effect:   "Jobs in one partition use up the limits of the others. If the QOS has the flag Relative, slurmctld exits, and the finding is an error.",
	Fix:      "Give each partition a QOS of its own.",
	Bad:      lint.Example{Slurm: exampleSharedQOS + "QOS=first", Dump: exampleTwoQOS},
	Good:     lint.Example{Slurm: exampleSharedQOS + "QOS=second", Dump: exampleTwoQOS},
	Run:      checkSharedQOS,
}

const (
	exampleSharedQOS = exampleProject + "QOS=first\nPartitionName=debug Nodes=node1 DefaultTime=10 MaxTime=30 "
	exampleTwoQOS    = "QOS - 'first':MaxJobsPerUser=2\nQOS - 'second':MaxJobsPerUser=2"
)

// checkSharedQOS reports each QOS that several partitions have, if one of its limits counts their jobs together, or as an error
// if it has the flag Relative. It reports only that error if build derived the settings to emulate Torque and Maui.
func checkSharedQOS(p *lint.Pass) {
	partitionQOS := collectPartitionQOS(p)
	var counted, relative conf.Group
	for _, qos := range p.Slurm.Database.QOS {
		partitions, list := partitionQOS[qos], limitsAnalysis.Get(p).ofQOS[qos]
		if len(partitions) < 2 {
			continue
		}
		addFinding := func(group *conf.Group, message string) {
			group.Add(func() diag.Finding {
				finding := conf.NewFinding(message, "give each partition a QOS of its own", partitionKeys.QOS.Find(partitions[1].Settings))
				return lint.AddRelated(finding, partitions[0].Range, "this partition has the same QOS")
			})
		}
		if config.HasQOSFlag(qos, "Relative") {
			addFinding(&relative, fmt.Sprintf("slurmctld does not start: QOS %q has the flag Relative, and two partitions use it", qos.Name))
		} else if index := slices.IndexFunc(list, func(item limit) bool { return item.scope != perJob }); index >= 0 && !p.Slurm.HasDerivedSettings() {
			addFinding(&counted, fmt.Sprintf("%s of QOS %q counts the jobs of partitions %q and %q together",
				list[index], qos.Name, partitions[0].Name, partitions[1].Name))
		}
	}
	relative.ReportAs(p, diag.Error)
	counted.Report(p)
}
