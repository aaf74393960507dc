package daemon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// The releases that added a check at startup.
const (
	linearDropsTopology slurm.Release = 2405
	stepManagerAdded    slurm.Release = 2405
)

// reportFatal reports "slurmctld does not start: " and cause, at the first of settings that is not nil. The others become
// related locations.
func reportFatal(p *lint.Pass, cause, help string, settings ...*policy.Setting) {
	conf.ReportSettings(p, "slurmctld does not start: "+cause, help, settings...)
}

var selectConflict = &lint.Rule{
	Name:        "slurm-select-conflict",
	Severity:    diag.Error,
	Summary:     "SelectType does not support SelectTypeParameters, the topology plugin, a shared GRES or MaxNodeCount.",
	Effect:      "slurmctld exits at startup.",
	Fix:         "Use select/cons_tres with exactly one of CR_Core_Memory, CR_CPU_Memory, CR_Socket_Memory or their forms without _Memory.",
	Bad:         lint.Example{Slurm: "SelectTypeParameters=CR_Memory"},
	Good:        lint.Example{Slurm: "SelectTypeParameters=CR_Core_Memory"},
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		checkSelectParameters(p)
		checkConsumableFeatures(p)
		checkSpecialisedSockets(p)
	},
}

// checkSelectParameters reports the SelectTypeParameters that SelectType rejects or that exclude each other.
func checkSelectParameters(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	plugin := conf.GetPlugin(p.Slurm, keys.SelectType)
	options := keys.SelectTypeParameters.Get(parameters)
	sources := []*policy.Setting{keys.SelectTypeParameters.Find(parameters), keys.SelectType.Find(parameters)}
	units := slices.DeleteFunc(slices.Clone(options), func(option string) bool {
		return !conf.HasOption([]string{strings.TrimSuffix(option, "_Memory")}, "CR_CPU", "CR_Core", "CR_Socket")
	})
	switch {
	case conf.HasOption(units, "CR_CPU", "CR_CPU_Memory") && conf.HasOption(options, "CR_ONE_TASK_PER_CORE"):
		reportFatal(p, "CR_ONE_TASK_PER_CORE cannot be combined with "+units[0], "use CR_Core or CR_Core_Memory", sources...)
	case plugin == "select/linear" && len(units) > 0:
		reportFatal(p, "select/linear allocates whole nodes, and does not accept "+units[0], "set SelectType=select/cons_tres", sources...)
	case strings.HasPrefix(string(plugin), "select/cons_") && len(options) > 0 && len(units) == 0:
		reportFatal(p, fmt.Sprintf("%s needs one of CR_Core, CR_CPU and CR_Socket in SelectTypeParameters", plugin), "use CR_Core_Memory", sources...)
	}
}

// checkConsumableFeatures reports the settings that stop slurmctld under a SelectType other than select/cons_tres:
// MaxNodeCount, the GRES types mps and shard, and topology/tree with select/linear.
func checkConsumableFeatures(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	plugin := conf.GetPlugin(p.Slurm, keys.SelectType)
	if plugin == "" || plugin == "select/cons_tres" {
		return
	}
	reportFeature := func(feature string, source *policy.Setting) {
		reportFatal(p, fmt.Sprintf("%s does not support %s", plugin, feature), "set SelectType=select/cons_tres",
			keys.SelectType.Find(parameters), source)
	}
	if keys.MaxNodeCount.IsSet(parameters) {
		reportFeature("MaxNodeCount", keys.MaxNodeCount.Find(parameters))
	}
	if conf.HasOption(keys.GresTypes.Get(parameters), "mps", "shard") {
		reportFeature("the shared GRES types mps and shard", keys.GresTypes.Find(parameters))
	}
	if plugin == "select/linear" && keys.TopologyPlugin.Get(parameters) == "topology/tree" && p.Slurm.Releases.Oldest >= linearDropsTopology {
		reportFeature("topology/tree since "+linearDropsTopology.String(), keys.TopologyPlugin.Find(parameters))
	}
}

// checkSpecialisedSockets reports the first node line on which CoreSpecCount leaves no whole socket for jobs under CR_Socket,
// which stops slurmctld.
func checkSpecialisedSockets(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	if !conf.HasOption(keys.SelectTypeParameters.Get(parameters), "CR_Socket", "CR_Socket_Memory") || bool(keys.AllowSpecResourcesUsage.Get(parameters)) {
		return
	}
	key := setting.SlurmNode.CoreSpecCount
	for _, record := range p.Slurm.Nodes {
		if count := int(key.Get(record.Settings)); count > 0 && count > (record.Layout.Sockets-1)*record.Layout.CoresPerSocket {
			reportFatal(p, fmt.Sprintf("CR_Socket allocates whole sockets, and CoreSpecCount=%d leaves none on %s", count, conf.FormatNodes(record.Names)),
				"use CR_Core_Memory", key.Find(record.Settings), keys.SelectTypeParameters.Find(parameters))
			return
		}
	}
}

var settingsConflict = &lint.Rule{
	Name:        "slurm-settings-conflict",
	Severity:    diag.Error,
	Summary:     "Two settings exclude each other, or one lacks a setting that it requires.",
	Effect:      "Each line is valid on its own, but the daemon exits at startup.",
	Fix:         "Remove one of the settings, or add the one that the message names.",
	Bad:         lint.Example{Slurm: "PriorityDecayHalfLife=0"},
	Good:        lint.Example{Slurm: "PriorityDecayHalfLife=0\nPriorityUsageResetPeriod=MONTHLY"},
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		checkExclusiveOptions(p)
		checkContainment(p)
		checkMemoryEnforcement(p)
		checkRequiredSettings(p)
		checkJobIDsAndNodeCount(p)
		checkPorts(p)
	},
}

// exclusiveOptions are the pairs of options that one list must not have together.
var exclusiveOptions = []struct {
	key           setting.Key[policy.List]
	first, second string
}{
	{key: keys.PrologFlags, first: "NoHold", second: "Contain"},
	{key: keys.PrologFlags, first: "NoHold", second: "X11"},
	{key: keys.JobAcctGatherParams, first: "UsePss", second: "NoShared"},
	{key: keys.LaunchParameters, first: "enable_nss_slurm", second: "disable_send_gids"},
	{key: keys.TaskPluginParam, first: "SlurmdOffSpec", second: "SlurmdSpecOverride"},
}

// checkExclusiveOptions reports each pair of exclusiveOptions that is set, and, on the newest release, a HealthCheckNodeState
// that combines START_ONLY or REBOOT_ONLY with another option.
func checkExclusiveOptions(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	for _, pair := range exclusiveOptions {
		if options := pair.key.Get(parameters); conf.HasOption(options, pair.first) && conf.HasOption(options, pair.second) {
			reportFatal(p, fmt.Sprintf("%s has both %s and %s", pair.key.Name, pair.first, pair.second), "remove one of them", pair.key.Find(parameters))
		}
	}
	states := keys.HealthCheckNodeState.Get(parameters)
	if len(states) > 1 && conf.HasOption(states, "START_ONLY", "REBOOT_ONLY") && p.Slurm.Releases.Oldest == slurm.NewestRelease {
		reportFatal(p, "HealthCheckNodeState combines START_ONLY or REBOOT_ONLY with another option",
			"keep one option", keys.HealthCheckNodeState.Find(parameters))
	}
}

// checkContainment reports the settings that stop slurmctld because they need PrologFlags=Contain and it is absent, and
// PrologFlags=X11 with proctrack/linuxproc.
func checkContainment(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	flags := keys.PrologFlags.Find(parameters)
	if conf.HasOption(keys.PrologFlags.Get(parameters), "X11") && keys.ProctrackType.Get(parameters) == "proctrack/linuxproc" {
		reportFatal(p, "PrologFlags=X11 cannot be combined with proctrack/linuxproc", "set ProctrackType=proctrack/cgroup",
			flags, keys.ProctrackType.Find(parameters))
	}
	if conf.HasOption(keys.PrologFlags.Get(parameters), "Contain", "X11", "RunInJob") {
		return
	}
	const help = "add Contain to PrologFlags"
	for _, key := range []setting.Key[policy.Text]{keys.JobContainerType, keys.NamespaceType} {
		if plugin := key.Get(parameters); strings.HasSuffix(string(plugin), "tmpfs") || plugin == "namespace/linux" {
			reportFatal(p, fmt.Sprintf("%s requires PrologFlags=Contain", plugin), help, key.Find(parameters), flags)
		}
	}
	if conf.HasOption(keys.SlurmctldParameters.Get(parameters), "enable_stepmgr") && p.Slurm.Releases.Oldest >= stepManagerAdded {
		reportFatal(p, "enable_stepmgr requires PrologFlags=Contain", help, keys.SlurmctldParameters.Find(parameters), flags)
	}
}

// checkMemoryEnforcement reports the settings that stop a daemon because task/cgroup is absent, has cgroups disabled,
// or enforces memory limits together with OverMemoryKill.
func checkMemoryEnforcement(p *lint.Pass) {
	parameters, cgroup := p.Slurm.Parameters, p.Slurm.CgroupParameters
	if !hasCgroupTaskPlugin(parameters) {
		if conf.HasOption(keys.TaskPluginParam.Get(parameters), "OOMKillStep", "SlurmdSpecOverride") {
			reportFatal(p, "OOMKillStep and SlurmdSpecOverride in TaskPluginParam require task/cgroup", "add task/cgroup to TaskPlugin",
				keys.TaskPluginParam.Find(parameters), keys.TaskPlugin.Find(parameters))
		}
		return
	}
	if setting.Cgroup.CgroupPlugin.Get(cgroup) == "disabled" {
		conf.ReportSettings(p, "slurmd does not start: task/cgroup cannot be combined with CgroupPlugin=disabled", "remove task/cgroup, or enable cgroups",
			setting.Cgroup.CgroupPlugin.Find(cgroup), keys.TaskPlugin.Find(parameters))
		return
	}
	constraint := cmp.Or(findEnabledSetting(setting.Cgroup.ConstrainRAMSpace, cgroup), findEnabledSetting(setting.Cgroup.ConstrainSwapSpace, cgroup))
	if constraint != nil && conf.HasOption(keys.JobAcctGatherParams.Get(parameters), "OverMemoryKill") {
		reportFatal(p, fmt.Sprintf("OverMemoryKill and %s=yes both enforce memory limits", constraint.Name), "remove OverMemoryKill",
			keys.JobAcctGatherParams.Find(parameters), constraint)
	}
}

// checkRequiredSettings reports the settings that stop slurmctld because another setting that they depend on is absent.
func checkRequiredSettings(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	if keys.PriorityDecayHalfLife.Get(parameters) == 0 && !keys.PriorityUsageResetPeriod.IsSet(parameters) {
		reportFatal(p, "PriorityDecayHalfLife=0 requires PriorityUsageResetPeriod", "set PriorityUsageResetPeriod, or a half-life such as 7-0",
			keys.PriorityDecayHalfLife.Find(parameters))
	}
	if options := keys.CommunicationParameters.Get(parameters); conf.HasOption(options, "DisableIPv4") && !conf.HasOption(options, "EnableIPv6") {
		reportFatal(p, "DisableIPv4 without EnableIPv6 leaves no protocol", "add EnableIPv6", keys.CommunicationParameters.Find(parameters))
	}
	if keys.MCSParameters.IsSet(parameters) && !keys.MCSPlugin.IsSet(parameters) {
		reportFatal(p, "MCSParameters requires MCSPlugin", "set MCSPlugin", keys.MCSParameters.Find(parameters))
	}
	if keys.MCSPlugin.Get(parameters) == "mcs/group" && !keys.MCSParameters.IsSet(parameters) {
		reportFatal(p, "mcs/group requires MCSParameters", "list the groups in MCSParameters", keys.MCSPlugin.Find(parameters))
	}
	if types := keys.GresTypes.Get(parameters); conf.HasOption(types, "mps", "shard") && !conf.HasOption(types, "gpu") {
		reportFatal(p, "the shared GRES types mps and shard require gpu in GresTypes", "add gpu to GresTypes", keys.GresTypes.Find(parameters))
	}
}

// checkJobIDsAndNodeCount reports a FirstJobId above MaxJobId, and a MaxNodeCount below the node count.
func checkJobIDsAndNodeCount(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	if firstID, maxID := keys.FirstJobId.Get(parameters), keys.MaxJobId.Get(parameters); firstID > maxID {
		reportFatal(p, fmt.Sprintf("FirstJobId=%d is above MaxJobId=%d", firstID, maxID), "lower FirstJobId",
			keys.FirstJobId.Find(parameters), keys.MaxJobId.Find(parameters))
	}
	if limit, isSet := keys.MaxNodeCount.Lookup(parameters); isSet && uint(limit) < p.Slurm.NodeIndex.CountNodes() {
		reportFatal(p, fmt.Sprintf("MaxNodeCount=%d is below the %d nodes of slurm.conf", limit, p.Slurm.NodeIndex.CountNodes()), "raise MaxNodeCount",
			keys.MaxNodeCount.Find(parameters))
	}
}

// checkPorts reports a SlurmdPort that equals SlurmctldPort, if a controller is also a node and has no Port of its own.
func checkPorts(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	port := keys.SlurmdPort.Get(parameters)
	if port.String() != string(keys.SlurmctldPort.Get(parameters)) {
		return
	}
	for _, name := range conf.ListControllers(p.Slurm) {
		if record := p.Slurm.NodeIndex.FindRecord(name); record != nil && !setting.SlurmNode.Port.IsSet(record.Settings) {
			conf.ReportSettings(p, fmt.Sprintf("slurmctld and slurmd both listen on port %d of %s, so the second does not start", port, name),
				"give SlurmdPort and SlurmctldPort different values", keys.SlurmdPort.Find(parameters), keys.SlurmctldPort.Find(parameters))
			return
		}
	}
}

var databaseMismatch = &lint.Rule{
	Name:     "slurm-slurmdbd-mismatch",
	Severity: diag.Warning,
	Summary:  "slurm.conf and slurmdbd.conf disagree on the port, the authentication plugin or SlurmUser.",
	Effect:   "slurmctld cannot reach slurmdbd, or slurmdbd denies its requests, so jobs are not recorded and limits are not updated.",
	Fix:      "Give the setting the same value in both files.",
	Bad:      lint.Example{Slurm: exampleStorage, DBD: exampleDBD + "DbdPort=7031"},
	Good:     lint.Example{Slurm: exampleStorage + "AccountingStoragePort=7031", DBD: exampleDBD + "DbdPort=7031"},
	Run:      checkDatabaseSettings,
}

const (
	exampleStorage = "AccountingStorageType=accounting_storage/slurmdbd\n"
	exampleDBD     = "DbdHost=head\nSlurmUser=slurm\nStorageType=accounting_storage/mysql\n"
)

const mySQLPort = 3306

// checkDatabaseSettings reports a port, AuthType or SlurmUser that differs between slurm.conf and slurmdbd.conf. It skips
// AuthType if slurmdbd has AuthAltTypes, and SlurmUser=root. Without slurmdbd.conf it reports only an AccountingStoragePort
// that is MySQL's. It reports nothing for a site that does not use slurmdbd.
func checkDatabaseSettings(p *lint.Pass) {
	if !p.SlurmConfig().Enforcement.HasDatabase {
		return
	}
	if !p.Slurm.LoadedFiles.Has(slurm.DBDConf) {
		if key := keys.AccountingStoragePort; key.Get(p.Slurm.Parameters) == mySQLPort {
			conf.ReportSettings(p, "AccountingStoragePort is the port of slurmdbd, and 3306 is that of MySQL", "remove it, or use the DbdPort of slurmdbd.conf",
				key.Find(p.Slurm.Parameters))
		}
		return
	}
	dbdKeys := &setting.SlurmDBD
	checkKeysAgree(p, keys.AccountingStoragePort, dbdKeys.DbdPort)
	if !dbdKeys.AuthAltTypes.IsSet(p.Slurm.DBDParameters) {
		checkKeysAgree(p, keys.AuthType, dbdKeys.AuthType)
	}
	if keys.SlurmUser.Get(p.Slurm.Parameters) != "root" { // slurmdbd always trusts root
		checkKeysAgree(p, keys.SlurmUser, dbdKeys.SlurmUser)
	}
}

// checkKeysAgree reports a finding if key in slurm.conf and dbdKey in slurmdbd.conf have different values, defaults
// included.
func checkKeysAgree[T policy.Value](p *lint.Pass, key, dbdKey setting.Key[T]) {
	if value, dbdValue := key.Get(p.Slurm.Parameters), dbdKey.Get(p.Slurm.DBDParameters); value.String() != dbdValue.String() {
		conf.ReportSettings(p, fmt.Sprintf("slurm.conf has %s=%v, but slurmdbd.conf has %s=%v", key.Name, value, dbdKey.Name, dbdValue),
			"use one value in both files", dbdKey.Find(p.Slurm.DBDParameters), key.Find(p.Slurm.Parameters), keys.AccountingStorageType.Find(p.Slurm.Parameters))
	}
}
