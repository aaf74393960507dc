package accounting

import (
	"cmp"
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

// The first releases known to exit if a partition names a QOS that does not exist.
const (
	qosListsValidated     slurm.Release = 2511                // in AllowQos or DenyQos
	qosWithoutDBValidated               = slurm.NewestRelease // in QOS, if there is no database
)

// newInvalidQOSFinding returns the finding for a QOS name that slurmctld cannot resolve; cause is the clause that says why.
// Such a name stops slurmctld from the release fatalSince on, and older releases ignore it. The finding is an error only if it
// is fatal on every release of the site.
func newInvalidQOSFinding(cluster *slurm.Cluster, fatalSince slurm.Release, source diag.Range, cause, help string) diag.Finding {
	finding := diag.Finding{Severity: diag.Warning, Range: source, Message: cause + ", so it has no effect", Help: help}
	if cluster.Releases.Oldest >= fatalSince {
		finding.Severity = diag.Error
		finding.Message = "slurmctld does not start: " + cause
	} else if cluster.Releases.Newest >= fatalSince {
		finding.Message = fmt.Sprintf("%s; Slurm %s ignores that, and %s does not start", cause, slurm.OldestRelease, slurm.NewestRelease)
	}
	return finding
}

// findAccessList returns the partition's setting of key, an access list such as AllowQos, or nil if it is unset, empty or ALL.
func findAccessList(key setting.Key[policy.List], partition *slurm.PartitionRecord) *policy.Setting {
	if names := key.Get(partition.Settings); len(names) == 0 || len(names) == 1 && conf.HasOption(names, "ALL") {
		return nil
	}
	return key.Find(partition.Settings)
}

var needsDatabase = &lint.Rule{
	Name:        "slurm-needs-slurmdbd",
	Severity:    diag.Warning,
	Summary:     "A setting refers to accounts or QOS, but AccountingStorageType is not accounting_storage/slurmdbd.",
	Effect:      "The setting has no effect. For a QOS name in a partition, newer releases exit at startup, and the finding is an error.",
	Fix:         "Run slurmdbd, or remove the setting. AllowGroups restricts a partition without a database.",
	Bad:         lint.Example{Slurm: exampleProject + "QOS=capped"},
	Good:        lint.Example{Slurm: exampleProject + "QOS=capped\n" + exampleStorage + "AccountingStorageEnforce=limits"},
	StopsDaemon: true,
	Run:         checkDatabaseUse,
}

// checkDatabaseUse reports the settings and associations that have no effect, or stop slurmctld, on a site without
// slurmdbd.
func checkDatabaseUse(p *lint.Pass) {
	if p.SlurmConfig().Enforcement.HasDatabase {
		return
	}
	const help = "set AccountingStorageType=accounting_storage/slurmdbd"
	parameters := p.Slurm.Parameters
	storage := keys.AccountingStorageType.Find(parameters)
	if p.SlurmConfig().Enforcement.Associations {
		conf.ReportSettings(p, "AccountingStorageEnforce has no effect without slurmdbd", help, keys.AccountingStorageEnforce.Find(parameters), storage)
	} else if associations := p.Slurm.Database.Associations; len(associations) > 0 && !p.Slurm.HasDerivedSettings() {
		finding := diag.Finding{
			Range:   associations[0].Range,
			Message: "slurmctld does not use this database, as AccountingStorageType is not slurmdbd",
			Help:    help,
		}
		conf.Report(p, conf.AddSettings(finding, storage, keys.AccountingStorageHost.Find(parameters)))
	}
	var qosNames, qosLists, accountLists conf.Group
	for _, partition := range p.Slurm.Partitions {
		addQOSSetting := func(group *conf.Group, s *policy.Setting, fatalSince slurm.Release) {
			if s != nil {
				group.Add(func() diag.Finding {
					return newInvalidQOSFinding(p.Slurm, fatalSince, s.Range,
						fmt.Sprintf("partition %q has %s, but there is no QOS without slurmdbd", partition.Name, s.Name), help)
				})
			}
		}
		addQOSSetting(&qosNames, partitionKeys.QOS.Find(partition.Settings), qosWithoutDBValidated)
		addQOSSetting(&qosLists, cmp.Or(findAccessList(partitionKeys.AllowQos, partition), findAccessList(partitionKeys.DenyQos, partition)), qosListsValidated)
		addAccountList(&accountLists, partition, "without slurmdbd", "use AllowGroups, or run slurmdbd")
	}
	qosNames.Report(p)
	qosLists.Report(p)
	accountLists.Report(p)
}

// addAccountList adds the partition's AllowAccounts or DenyAccounts, if it has one, to group. condition ends the
// message, and says when the list has no effect.
func addAccountList(group *conf.Group, partition *slurm.PartitionRecord, condition, help string, related ...*policy.Setting) {
	if list := cmp.Or(findAccessList(partitionKeys.AllowAccounts, partition), findAccessList(partitionKeys.DenyAccounts, partition)); list != nil {
		group.Add(func() diag.Finding {
			finding := conf.NewFinding(fmt.Sprintf("%s does not select the users of partition %q %s", list.Name, partition.Name, condition), help, list)
			return conf.AddSettings(finding, related...)
		})
	}
}

// findEnforcement returns the setting at which a finding about missing enforcement points: AccountingStorageEnforce, or else
// AccountingStorageType.
func findEnforcement(parameters policy.Settings) *policy.Setting {
	return cmp.Or(keys.AccountingStorageEnforce.Find(parameters), keys.AccountingStorageType.Find(parameters))
}

var limitsNotEnforced = &lint.Rule{
	Name:     "slurm-limits-not-enforced",
	Severity: diag.Warning,
	Summary:  "An association, a QOS or a partition QOS has limits, but AccountingStorageEnforce lacks limits.",
	Effect:   "No limit of the database applies to any job.",
	Fix:      "Set AccountingStorageEnforce=associations,limits,qos.",
	Bad:      lint.Example{Slurm: "AccountingStorageEnforce=associations", Dump: exampleAlice + ":MaxJobs=2"},
	Good:     lint.Example{Slurm: "AccountingStorageEnforce=associations,limits", Dump: exampleAlice + ":MaxJobs=2"},
	Run: func(p *lint.Pass) {
		if enforcement := p.SlurmConfig().Enforcement; !enforcement.HasDatabase || enforcement.Limits {
			return
		}
		var group conf.Group
		addSource := func(source diag.Range, subject string) {
			group.Add(func() diag.Finding {
				finding := diag.Finding{
					Range:   source,
					Message: subject + " has no effect, as AccountingStorageEnforce lacks limits",
					Help:    "add limits to AccountingStorageEnforce",
				}
				return conf.AddSettings(finding, findEnforcement(p.Slurm.Parameters))
			})
		}
		for _, list := range limitsAnalysis.Get(p).all {
			addSource(list[0].source, list[0].String())
		}
		for _, partition := range p.Slurm.Partitions {
			if qos := partitionKeys.QOS.Find(partition.Settings); qos != nil && !knowsAllQOS(p.Slurm) {
				addSource(qos.Range, fmt.Sprintf("the QOS of partition %q", partition.Name))
			}
		}
		group.Report(p)
	},
}

var accessNotEnforced = &lint.Rule{
	Name:     "slurm-access-not-enforced",
	Severity: diag.Warning,
	Summary:  "Access depends on accounts or on QOS lists, but AccountingStorageEnforce lacks associations or qos.",
	Effect:   "Any user may submit, under any account name, or may request any QOS. The option limits does not imply qos.",
	Fix:      "Set AccountingStorageEnforce=associations,limits,qos.",
	Bad:      lint.Example{Slurm: "AccountingStorageEnforce=limits\n" + exampleProject + "AllowQos=long", Dump: exampleGrant},
	Good:     lint.Example{Slurm: "AccountingStorageEnforce=limits,qos\n" + exampleProject + "AllowQos=long", Dump: exampleGrant},
	Run: func(p *lint.Pass) {
		enforcement := p.SlurmConfig().Enforcement
		if enforcement.HasDatabase && !enforcement.Associations {
			checkAccountAccess(p)
		}
		if enforcement.HasDatabase && !enforcement.QOS {
			checkQOSAccess(p)
		}
	},
}

const exampleGrant = "QOS - 'long':MaxJobsPerUser=2\n" + exampleAlice + ":QOS='normal,long'"

// checkAccountAccess reports each partition's AllowAccounts or DenyAccounts or, if none has one, that a user without an
// association can submit. It assumes that AccountingStorageEnforce lacks associations. It reports only the lists if build
// derived the settings to emulate Torque and Maui.
func checkAccountAccess(p *lint.Pass) {
	const help = "add associations to AccountingStorageEnforce"
	parameters := p.Slurm.Parameters
	var group conf.Group
	for _, partition := range p.Slurm.Partitions {
		addAccountList(&group, partition, "unless AccountingStorageEnforce has associations", help, findEnforcement(parameters))
	}
	group.Report(p)
	if group.IsEmpty() && !p.Slurm.HasDerivedSettings() {
		finding := conf.NewFinding("a user without an association can submit jobs, and their usage counts towards no share", help, findEnforcement(parameters))
		conf.Report(p, conf.AsNote(finding, keys.PriorityWeightFairshare.Get(parameters) == 0))
	}
}

// checkQOSAccess reports the AllowQos lists that omit normal, and the privileged QOS that only some users are granted, which
// restrict nobody. It assumes that AccountingStorageEnforce lacks qos.
func checkQOSAccess(p *lint.Pass) {
	var group conf.Group
	addSource := func(source diag.Range, subject string) {
		group.Add(func() diag.Finding {
			finding := diag.Finding{
				Range:   source,
				Message: subject + ", as any user may request any QOS unless AccountingStorageEnforce has qos",
				Help:    "add qos to AccountingStorageEnforce",
			}
			return conf.AddSettings(finding, findEnforcement(p.Slurm.Parameters))
		})
	}
	for _, partition := range p.Slurm.Partitions {
		if list := findAccessList(partitionKeys.AllowQos, partition); list != nil &&
			!conf.HasOption(partitionKeys.AllowQos.Get(partition.Settings), config.NormalQOS) {
			addSource(list.Range, fmt.Sprintf("AllowQos keeps nobody out of partition %q", partition.Name))
		}
	}
	partitionQOS := collectPartitionQOS(p)
	for _, qos := range p.Slurm.Database.QOS {
		isPrivileged := qos.Priority.Value > 0 || len(qos.Preempt.Value) > 0 || limitsAnalysis.Get(p).ofQOS[qos] != nil && partitionQOS[qos] == nil
		if isPrivileged && grantsAnalysis.Get(p).userCounts[qos.Name] < grantsAnalysis.Get(p).userCount {
			addSource(qos.Range, fmt.Sprintf("QOS %q is not reserved for the associations that list it", qos.Name))
		}
	}
	group.Report(p)
}

// grants records which QOS the associations may use. The user root is not counted.
type grants struct {
	userCount  int             // of all users' associations
	userCounts map[string]int  // by QOS name: the users' associations that list it
	isListed   map[string]bool // in the list or the DefaultQOS of any association
}

var grantsAnalysis = &lint.Analysis[grants]{Compute: func(p *lint.Pass) grants {
	g := grants{userCounts: map[string]int{}, isListed: map[string]bool{}}
	for _, association := range p.SlurmConfig().Associations {
		isUser := !slices.Contains([]string{"", "root"}, association.Record.User)
		if isUser {
			g.userCount++
		}
		g.isListed[strings.ToLower(association.DefaultQOS.Value)] = true
		for _, name := range association.QOS.Value {
			g.isListed[name] = true
			if isUser {
				g.userCounts[name]++
			}
		}
	}
	return g
}}

// collectPartitionQOS returns the partitions that have each QOS as their partition QOS.
func collectPartitionQOS(p *lint.Pass) map[*slurm.QOSRecord][]*config.Partition {
	partitions := map[*slurm.QOSRecord][]*config.Partition{}
	for _, partition := range p.SlurmConfig().Partitions {
		if partition.QOS != nil {
			partitions[partition.QOS] = append(partitions[partition.QOS], partition)
		}
	}
	return partitions
}

var budgetNotFixed = &lint.Rule{
	Name:     "slurm-budget-not-fixed",
	Severity: diag.Note,
	Summary:  "GrpTRESMins or GrpWall is set, but its usage decays, is not counted, or is enforced by killing jobs.",
	Effect:   "With decay, the owner can use more than the budget. Without safe, a job starts although its time does not fit, and is killed when the budget is spent.",
	Fix:      "Use priority/multifactor, add safe to AccountingStorageEnforce, and set PriorityDecayHalfLife=0 or the QOS flag NoDecay.",
	Bad:      lint.Example{Slurm: exampleNoDecay, Dump: exampleAlice + ":GrpTRESMins=cpu=600000"},
	Good:     lint.Example{Slurm: exampleNoDecay + "AccountingStorageEnforce=safe,qos", Dump: exampleAlice + ":GrpTRESMins=cpu=600000"},
	Run:      checkBudgets,
}

const exampleNoDecay = "PriorityType=priority/multifactor\nPriorityDecayHalfLife=0\nPriorityUsageResetPeriod=YEARLY\nPriorityWeightAge=1000\n"

// checkBudgets reports the first GrpWall or GrpTRESMins limit if it is never spent or kills running jobs, and the first whose
// usage decays. It reports nothing unless limits are enforced.
func checkBudgets(p *lint.Pass) {
	isFixed := map[diag.Range]bool{} // the limits of the QOS with NoDecay
	for qos, list := range limitsAnalysis.Get(p).ofQOS {
		for _, item := range list {
			isFixed[item.source] = config.HasQOSFlag(qos, "NoDecay")
		}
	}
	var first, decaying *limit
	for item := range iterateLimits(p) {
		if strings.HasSuffix(item.quantity, "Budget") && item.value > 0 && decaying == nil {
			first = cmp.Or(first, new(item))
			if !isFixed[item.source] {
				decaying = new(item)
			}
		}
	}
	if first == nil || !areLimitsEnforced(p) {
		return
	}
	parameters := p.Slurm.Parameters
	reportBudget := func(budget *limit, severity diag.Severity, predicate, help string, source *policy.Setting) {
		conf.Report(p, conf.AddSettings(diag.Finding{
			Severity: severity,
			Range:    budget.source,
			Message:  fmt.Sprintf("%s %s", budget, predicate),
			Help:     help,
		}, source))
	}
	if conf.GetPlugin(p.Slurm, keys.PriorityType) == "priority/basic" {
		reportBudget(first, diag.Warning, "is never spent, as priority/basic records no usage",
			"set PriorityType=priority/multifactor", keys.PriorityType.Find(parameters))
		return
	}
	if !p.SlurmConfig().Enforcement.Safe {
		reportBudget(first, diag.Note, "kills running jobs when it is spent", "add safe to AccountingStorageEnforce",
			keys.AccountingStorageEnforce.Find(parameters))
	}
	if decaying != nil && keys.PriorityDecayHalfLife.Get(parameters) > 0 {
		reportBudget(decaying, diag.Note, "is not a fixed budget, as its usage decays with PriorityDecayHalfLife",
			"set PriorityDecayHalfLife=0, or use a QOS with NoDecay",
			keys.PriorityDecayHalfLife.Find(parameters))
	}
}
