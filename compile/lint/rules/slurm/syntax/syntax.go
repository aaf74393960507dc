// Package syntax holds the rules about what Slurm's daemons refuse, ignore or misread while they parse their files.
// The readers log the findings, so these rules only document them.
package syntax

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule { return slices.Concat(keyRules, valueRules, recordRules) }

var keyRules = []*lint.Rule{
	{
		Name:        slurmlog.RuleSyntax,
		Severity:    diag.Error,
		Summary:     "A line of one of Slurm's files has text that is not Key=Value.",
		Effect:      "The daemon exits at startup, and scontrol reconfigure fails. In slurm.conf, every client command fails too.",
		Fix:         "Write one parameter on each line, with no space beside a comma. Quote a value that has spaces, and end a continued line with a backslash.",
		Bad:         lint.Example{Slurm: "MaxArraySize:2001"},
		Good:        lint.Example{Slurm: "MaxArraySize=2001"},
		Schedulers:  lint.Slurm,
		StopsDaemon: true,
	},
	{
		Name:        slurmlog.RuleUnknownKey,
		Severity:    diag.Error,
		Summary:     "A parameter is misspelled, belongs to another file or another kind of line, or does not exist.",
		Effect:      "The daemon exits at startup. In a dump, sacctmgr load fails.",
		Fix:         "Correct the key, or move it to the file or line that takes it.",
		Bad:         lint.Example{Slurm: "MaxArraySise=2001"},
		Good:        lint.Example{Slurm: "MaxArraySize=2001"},
		Schedulers:  lint.Slurm,
		StopsDaemon: true,
	},
	{
		Name:        slurmlog.RuleNotInRelease,
		Severity:    diag.Error,
		Summary:     "A key, a value or a plugin was removed before the site's release of Slurm, or was added after it.",
		Effect:      "The daemon exits at startup, typically after an upgrade.",
		Fix:         "Remove or replace it. Before an upgrade, run check with --slurm-version and the new release.",
		Bad:         lint.Example{Slurm: "AccountingStoreJobComment=YES"},
		Good:        lint.Example{Slurm: "AccountingStoreFlags=job_comment"},
		Schedulers:  lint.Slurm,
		StopsDaemon: true,
	},
	{
		Name:       slurmlog.RuleDefunctKey,
		Severity:   diag.Warning,
		Summary:    "The site's release of Slurm accepts a key and ignores it.",
		Effect:     "The setting does nothing, the daemons log an error, and a later release may refuse the file.",
		Fix:        "Remove the line.",
		Bad:        lint.Example{Slurm: "FastSchedule=1"},
		Good:       lint.Example{Slurm: "# FastSchedule=1"},
		Schedulers: lint.Slurm,
	},
	{
		Name:        slurmlog.RuleMissingKey,
		Severity:    diag.Error,
		Summary:     "A required parameter is absent: ClusterName or SlurmctldHost in slurm.conf, StorageType in slurmdbd.conf, or Name in gres.conf.",
		Effect:      "The daemon exits at startup. slurmd ignores a line of gres.conf that has no Name.",
		Fix:         "Add the key.",
		Bad:         lint.Example{DBD: "DbdHost=head"},
		Good:        lint.Example{DBD: "DbdHost=head\nStorageType=accounting_storage/mysql"},
		Schedulers:  lint.Slurm,
		StopsDaemon: true,
	},
	{
		Name:       slurmlog.RuleRepeatedKey,
		Severity:   diag.Warning,
		Summary:    "A parameter is set twice, under one name or under an old and a new one.",
		Effect:     "Slurm uses one value and discards the other. Lists are not merged.",
		Fix:        "Set the key once, with every item in one comma-separated list.",
		Bad:        lint.Example{Slurm: "SchedulerParameters=max_array_tasks=10\nSchedulerParameters=bf_continue"},
		Good:       lint.Example{Slurm: "SchedulerParameters=max_array_tasks=10,bf_continue"},
		Schedulers: lint.Slurm,
	},
	{
		Name:       slurmlog.RuleInclude,
		Severity:   diag.Error,
		Summary:    "An Include line has a wildcard, forms a cycle, or names a file that is not in the site directory.",
		Effect:     "The daemon exits at startup. A file that is only absent from this copy of the site is a warning, and makes the results that depend on it unknown.",
		Fix:        "Write one Include line for each file, and keep the included files in the directory of slurm.conf or below it.",
		Bad:        lint.Example{Slurm: "Include conf.d/*.conf"},
		Good:       lint.Example{Slurm: "# Include conf.d/*.conf"},
		Schedulers: lint.Slurm,
	},
}

var valueRules = []*lint.Rule{
	{
		Name:        slurmlog.RuleBadValue,
		Severity:    diag.Error,
		Summary:     "Slurm refuses a value: a number with a unit, a number out of range, an unknown word or plugin, or a malformed host list.",
		Effect:      "The daemon exits at startup. In a dump, sacctmgr load fails.",
		Fix:         "Write memory as a number of megabytes, timeouts as a number of seconds, and time limits as D-HH:MM:SS.",
		Bad:         lint.Example{Slurm: "DefMemPerCPU=3G"},
		Good:        lint.Example{Slurm: "DefMemPerCPU=3072"},
		Schedulers:  lint.Slurm,
		StopsDaemon: true,
	},
	{
		Name:       slurmlog.RuleIgnoredValue,
		Severity:   diag.Warning,
		Summary:    "An item of a list such as SchedulerParameters is misspelled, lacks its value, or is not in the site's release.",
		Effect:     "Slurm starts and ignores the item, usually without a log message.",
		Fix:        "Correct the item, or move it to the list that takes it.",
		Bad:        lint.Example{Slurm: "SchedulerParameters=max_array_task=10"},
		Good:       lint.Example{Slurm: "SchedulerParameters=max_array_tasks=10"},
		Schedulers: lint.Slurm,
	},
	{
		Name:       slurmlog.RuleMisreadValue,
		Severity:   diag.Warning,
		Summary:    "Slurm accepts a value and reads it as another: a leading zero, a unit that it drops, += or a key without a value.",
		Effect:     "The setting has a value that nobody chose. A key without a value takes the next pair on its line as the value.",
		Fix:        "Write plain decimal numbers, and remove keys that have no value.",
		Bad:        lint.Example{Slurm: "MaxJobCount=010000"},
		Good:       lint.Example{Slurm: "MaxJobCount=10000"},
		Schedulers: lint.Slurm,
	},
}

var recordRules = []*lint.Rule{
	{
		Name:        slurmlog.RuleDuplicate,
		Severity:    diag.Error,
		Summary:     "A node, partition, node set, controller, QOS or association is defined twice.",
		Effect:      "slurmctld exits at startup, or sacctmgr load fails. Of two node sets or associations, the second is ignored.",
		Fix:         "Define each once. A node in several partitions has one NodeName line, and is named in the Nodes of each.",
		Bad:         lint.Example{Slurm: "NodeName=node[4-5] CPUs=8 Sockets=2 CoresPerSocket=4 RealMemory=30000\nPartitionName=batch Nodes=node[1-5] Default=YES MaxTime=60"},
		Good:        lint.Example{Slurm: "NodeName=node5 CPUs=8 Sockets=2 CoresPerSocket=4 RealMemory=30000\nPartitionName=batch Nodes=node[1-5] Default=YES MaxTime=60"},
		Schedulers:  lint.Slurm,
		StopsDaemon: true,
	},
	{
		Name:        slurmlog.RuleUndefinedName,
		Severity:    diag.Error,
		Summary:     "A partition, a node set or DownNodes names a node that no NodeName line defines, or a dump names an undefined parent account.",
		Effect:      "slurmctld exits at startup if a partition has the node. In a dump, sacctmgr load fails.",
		Fix:         "Define the node, or correct the list. Zero padding is part of a name: n1 is not n01.",
		Bad:         lint.Example{Slurm: "PartitionName=short Nodes=node[1-5] MaxTime=60"},
		Good:        lint.Example{Slurm: "PartitionName=short Nodes=node[1-4] MaxTime=60"},
		Schedulers:  lint.Slurm,
		StopsDaemon: true,
	},
	{
		Name:       slurmlog.RuleNodeReset,
		Severity:   diag.Warning,
		Summary:    "A node's CPUs contradicts its sockets, cores and threads, or a count on its line is out of range.",
		Effect:     "slurmctld replaces the value. Jobs get fewer processors than the node has, or the node is drained because it reports fewer than configured.",
		Fix:        "Copy the line that slurmd -C prints on the node.",
		Bad:        lint.Example{Slurm: "NodeName=node[1-4] CPUs=16 Sockets=2 CoresPerSocket=4 RealMemory=60000"},
		Good:       lint.Example{Slurm: "NodeName=node[1-4] CPUs=16 Sockets=2 CoresPerSocket=8 RealMemory=60000"},
		Schedulers: lint.Slurm,
	},
	{
		Name:       slurmlog.RuleUnusedDefaults,
		Severity:   diag.Warning,
		Summary:    "A DEFAULT line applies to no record, has a key that records do not inherit, or is meant as a partition named default.",
		Effect:     "The nodes or partitions lack the settings. PartitionName=default, in any letter case, defines no partition.",
		Fix:        "Put the DEFAULT line above the lines that it is for, and give a partition another name.",
		Bad:        lint.Example{Slurm: "PartitionName=default Nodes=node[1-2] MaxTime=60"},
		Good:       lint.Example{Slurm: "PartitionName=standard Nodes=node[1-2] MaxTime=60"},
		Schedulers: lint.Slurm,
	},
}
