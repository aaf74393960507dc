package daemon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/internal/conf"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

var settingWithoutEffect = &lint.Rule{
	Name:     "slurm-setting-without-effect",
	Severity: diag.Warning,
	Summary:  "A setting or a file depends on a plugin or a parameter that is not enabled.",
	Effect:   "The daemons start, and ignore it.",
	Fix:      "Enable what the message names, or remove the setting.",
	Bad:      lint.Example{Slurm: "JobAcctGatherParams=OverMemoryKill"},
	Good:     lint.Example{Slurm: "JobAcctGatherParams=OverMemoryKill\nJobAcctGatherType=jobacct_gather/linux"},
	Run: func(p *lint.Pass) {
		checkGatherOptions(p)
		checkHealthCheck(p)
		checkPluginInputs(p)
		checkPartitionSelectParameters(p)
	},
}

// checkGatherOptions reports the JobAcctGatherParams that JobAcctGatherType ignores and, as a note, a site that has a
// database and measures no job.
func checkGatherOptions(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	options, plugin := keys.JobAcctGatherParams.Get(parameters), keys.JobAcctGatherType.Get(parameters)
	sources := []*policy.Setting{keys.JobAcctGatherParams.Find(parameters), keys.JobAcctGatherType.Find(parameters)}
	if conf.HasOption(options, "OverMemoryKill") && plugin == "jobacct_gather/none" {
		conf.ReportSettings(p, "OverMemoryKill enforces no memory limit, as no JobAcctGatherType measures the jobs",
			"set JobAcctGatherType=jobacct_gather/linux", sources...)
	}
	if conf.HasOption(options, "UsePss", "NoShared") && plugin != "jobacct_gather/linux" {
		conf.ReportSettings(p, "UsePss and NoShared have no effect without jobacct_gather/linux", "remove the option", sources...)
	}
	if p.SlurmConfig().Enforcement.HasDatabase && plugin == "jobacct_gather/none" && !p.Slurm.HasDerivedSettings() {
		conf.ReportNote(p, "sacct shows no CPU time or memory use, as no JobAcctGatherType measures the jobs", "set JobAcctGatherType=jobacct_gather/cgroup",
			keys.JobAcctGatherType.Find(parameters), keys.AccountingStorageType.Find(parameters))
	}
}

// checkHealthCheck reports a HealthCheckProgram without a HealthCheckInterval, and the reverse.
func checkHealthCheck(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	program, interval := keys.HealthCheckProgram.Find(parameters), keys.HealthCheckInterval.Find(parameters)
	isPeriodic := keys.HealthCheckInterval.Get(parameters) > 0
	switch {
	case program == nil && isPeriodic:
		conf.ReportSettings(p, "HealthCheckInterval has no effect without HealthCheckProgram", "set HealthCheckProgram", interval)
	case program != nil && !isPeriodic && !conf.HasOption(keys.HealthCheckNodeState.Get(parameters), "START_ONLY", "REBOOT_ONLY"):
		finding := conf.NewFinding("HealthCheckProgram never runs periodically, as HealthCheckInterval is 0", "set HealthCheckInterval=300", program, interval)
		conf.Report(p, conf.AsNote(finding, interval != nil))
	}
}

// checkPluginInputs reports the bf_ options, topology.conf and job_submit.lua if the plugin that reads each is not enabled. It
// also reports sched/builtin, an unlimited OverTimeLimit, and a SlurmSchedLogLevel without SlurmSchedLogFile.
func checkPluginInputs(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	isBackfillOption := func(option string) bool { return strings.HasPrefix(option, "bf_") }
	if keys.SchedulerType.Get(parameters) == "sched/builtin" {
		if slices.ContainsFunc(keys.SchedulerParameters.Get(parameters), isBackfillOption) {
			conf.ReportSettings(p, "the bf_ options have no effect, as sched/builtin does not backfill", "set SchedulerType=sched/backfill",
				keys.SchedulerParameters.Find(parameters), keys.SchedulerType.Find(parameters))
		} else if !p.Slurm.HasDerivedSettings() {
			conf.ReportNote(p, "sched/builtin does not backfill, so one job that cannot start blocks the later jobs of its partition",
				"set SchedulerType=sched/backfill", keys.SchedulerType.Find(parameters))
		}
	}
	if len(p.Slurm.Switches) > 0 && !p.Slurm.ReadsTopologyConf() {
		finding := diag.Finding{
			Range:   p.Slurm.Switches[0].Range,
			Message: "topology.conf has no effect without TopologyPlugin=topology/tree",
			Help:    "set TopologyPlugin=topology/tree",
		}
		if p.Slurm.ReadsYAMLFile(slurm.TopologyYAML) {
			finding.Message = "topology.conf has no effect on a release that reads topology.yaml"
			finding.Help = "delete one of the two files"
		}
		conf.Report(p, conf.AddSettings(finding, keys.TopologyPlugin.Find(parameters)))
	}
	isScript := func(file *diag.File) bool { return source.DetectType(file) == source.SlurmSubmitScript }
	if index := slices.IndexFunc(p.Files, isScript); index >= 0 && !hasLuaPlugin(parameters) {
		finding := diag.Finding{
			Range:   p.Files[index].FullRange().Slice(0, 0).Line(),
			Message: "job_submit.lua never runs, as JobSubmitPlugins does not list lua",
			Help:    "set JobSubmitPlugins=lua",
		}
		conf.Report(p, conf.AddSettings(finding, keys.JobSubmitPlugins.Find(parameters)))
	}
	if keys.OverTimeLimit.Get(parameters) >= setting.Unlimited {
		conf.ReportSettings(p, "no time limit ends a job, as OverTimeLimit is unlimited",
			"set OverTimeLimit to a few minutes", keys.OverTimeLimit.Find(parameters))
	}
	if keys.SlurmSchedLogLevel.Get(parameters) > 0 && !keys.SlurmSchedLogFile.IsSet(parameters) {
		conf.ReportSettings(p, "SlurmSchedLogLevel requires SlurmSchedLogFile", "set SlurmSchedLogFile", keys.SlurmSchedLogLevel.Find(parameters))
	}
}

// checkPartitionSelectParameters reports the first partition with a SelectTypeParameters of its own, if the cluster's is CR_CPU
// or CR_CPU_Memory, under which it has no effect.
func checkPartitionSelectParameters(p *lint.Pass) {
	key := setting.SlurmPartition.SelectTypeParameters
	index := slices.IndexFunc(p.Slurm.Partitions, func(partition *slurm.PartitionRecord) bool { return key.IsSet(partition.Settings) })
	if index >= 0 && conf.HasOption(keys.SelectTypeParameters.Get(p.Slurm.Parameters), "CR_CPU", "CR_CPU_Memory") {
		conf.ReportSettings(p, "the SelectTypeParameters of a partition has no effect under CR_CPU", "use CR_Core_Memory for the cluster",
			key.Find(p.Slurm.Partitions[index].Settings), keys.SelectTypeParameters.Find(p.Slurm.Parameters))
	}
}

// hasLuaPlugin reports whether JobSubmitPlugins lists lua.
func hasLuaPlugin(parameters policy.Settings) bool {
	return conf.HasOption(keys.JobSubmitPlugins.Get(parameters), "lua", "job_submit/lua")
}

// hasCgroupTaskPlugin reports whether TaskPlugin lists task/cgroup.
func hasCgroupTaskPlugin(parameters policy.Settings) bool {
	return conf.HasOption(keys.TaskPlugin.Get(parameters), "task/cgroup", "cgroup")
}

// findEnabledSetting returns the setting of key if it is true, and otherwise nil.
func findEnabledSetting(key setting.Key[policy.Bool], settings policy.Settings) *policy.Setting {
	if !key.Get(settings) {
		return nil
	}
	return key.Find(settings)
}

var cgroupWithoutEffect = &lint.Rule{
	Name:     "slurm-jobs-not-confined",
	Severity: diag.Warning,
	Summary:  "cgroup.conf, TaskPlugin and ProctrackType do not together confine jobs.",
	Effect:   "A job can use the cores, memory or GPUs of other jobs. A Constrain setting needs task/cgroup, and task/cgroup constrains only what cgroup.conf enables.",
	Fix:      "Set TaskPlugin=task/cgroup,task/affinity and ProctrackType=proctrack/cgroup, and enable ConstrainCores, ConstrainRAMSpace and ConstrainDevices.",
	Bad:      lint.Example{Cgroup: "ConstrainRAMSpace=yes"},
	Good:     lint.Example{Slurm: "TaskPlugin=task/cgroup,task/affinity", Cgroup: "ConstrainRAMSpace=yes"},
	Run: func(p *lint.Pass) {
		checkProcessTracking(p)
		if p.Slurm.LoadedFiles.Has(slurm.CgroupConf) {
			checkConstraints(p)
		}
	},
}

// checkProcessTracking reports cgroup plugins with a SlurmdUser other than root, and PrologFlags=Contain without
// proctrack/cgroup.
func checkProcessTracking(p *lint.Pass) {
	parameters := p.Slurm.Parameters
	tracksByCgroup := keys.ProctrackType.Get(parameters) == "proctrack/cgroup"
	if user := keys.SlurmdUser.Get(parameters); user != "root" && (tracksByCgroup || hasCgroupTaskPlugin(parameters)) {
		conf.ReportSettings(p, fmt.Sprintf("the cgroup plugins do not work with SlurmdUser=%s", user), "remove SlurmdUser, so that slurmd runs as root",
			keys.SlurmdUser.Find(parameters), keys.TaskPlugin.Find(parameters), keys.ProctrackType.Find(parameters))
	}
	if !tracksByCgroup && conf.HasOption(keys.PrologFlags.Get(parameters), "Contain") {
		conf.ReportSettings(p, "PrologFlags=Contain cannot adopt SSH sessions into jobs without proctrack/cgroup", "set ProctrackType=proctrack/cgroup",
			keys.PrologFlags.Find(parameters), keys.ProctrackType.Find(parameters))
	}
}

// checkConstraints reports Constrain settings of cgroup.conf without task/cgroup and the reverse, GPUs without
// ConstrainDevices, and an AllowedRAMSpace below 100.
func checkConstraints(p *lint.Pass) {
	parameters, cgroup, cgroupKeys := p.Slurm.Parameters, p.Slurm.CgroupParameters, &setting.Cgroup
	taskPlugin := keys.TaskPlugin.Find(parameters)
	memory, devices := findEnabledSetting(cgroupKeys.ConstrainRAMSpace, cgroup), findEnabledSetting(cgroupKeys.ConstrainDevices, cgroup)
	constraints := []*policy.Setting{findEnabledSetting(cgroupKeys.ConstrainCores, cgroup), memory, findEnabledSetting(cgroupKeys.ConstrainSwapSpace, cgroup), devices}
	first := cmp.Or(constraints...)
	switch {
	case !hasCgroupTaskPlugin(parameters):
		if first != nil {
			conf.ReportSettings(p, first.Name+"=yes has no effect, as TaskPlugin does not list task/cgroup",
				"add task/cgroup to TaskPlugin", append(constraints, taskPlugin)...)
		}
	case first == nil:
		conf.ReportSettings(p, "task/cgroup confines nothing, as cgroup.conf enables no Constrain setting",
			"set ConstrainCores=yes and ConstrainRAMSpace=yes", taskPlugin)
	case devices == nil && p.SlurmConfig().HasGresType("gpu"):
		conf.ReportNote(p, "a job can use GPUs that it was not allocated, as ConstrainDevices is off", "set ConstrainDevices=yes in cgroup.conf",
			cgroupKeys.ConstrainDevices.Find(cgroup), keys.GresTypes.Find(parameters))
	}
	if percent := cgroupKeys.AllowedRAMSpace.Get(cgroup); memory != nil && percent < 100 {
		finding := conf.NewFinding(fmt.Sprintf("AllowedRAMSpace is a percentage: a job is limited to %v%% of the memory that it was allocated", percent),
			"set AllowedRAMSpace=100", cgroupKeys.AllowedRAMSpace.Find(cgroup))
		conf.Report(p, conf.AsNote(finding, percent >= 90))
	}
}

var fileMissing = &lint.Rule{
	Name:     "slurm-file-missing",
	Severity: diag.Warning,
	Summary:  "slurm.conf needs gres.conf, topology.conf or job_submit.lua, and that file is not beside the site's other files.",
	Effect: "Without topology.conf or job_submit.lua, slurmctld does not start. Without gres.conf, nodes report no GPUs and are drained. " +
		"The rule is silent if slurm.conf is checked alone.",
	Fix:  "Create the file, or add it to the files that are checked.",
	Bad:  lint.Example{Slurm: "TopologyPlugin=topology/tree", Cgroup: "CgroupPlugin=autodetect"},
	Good: lint.Example{Slurm: "TopologyPlugin=topology/tree", Cgroup: "CgroupPlugin=autodetect", Topology: "SwitchName=leaf Nodes=node[1-4]"},
	Run:  checkCompanionFiles,
}

// checkCompanionFiles reports a topology.conf, job_submit.lua or gres.conf that slurm.conf needs and the inputs lack. It
// reports nothing unless the inputs include gres.conf, cgroup.conf or topology.conf, nor if build derived the settings to
// emulate Torque and Maui.
func checkCompanionFiles(p *lint.Pass) {
	parameters, files := p.Slurm.Parameters, p.Slurm.LoadedFiles
	if p.Slurm.HasDerivedSettings() || files&(slurm.GresConf|slurm.CgroupConf|slurm.TopologyConf) == 0 {
		return
	}
	const help = "create it, or check it together with slurm.conf"
	if keys.TopologyPlugin.Get(parameters) == "topology/tree" && files&(slurm.TopologyConf|slurm.TopologyYAML) == 0 {
		conf.ReportSettings(p, "topology.conf is not among the files; without it or topology.yaml, slurmctld does not start",
			help, keys.TopologyPlugin.Find(parameters))
	}
	if p.Slurm.LacksSubmitScript() {
		conf.ReportSettings(p, "job_submit.lua is not among the files; without it, slurmctld does not start", help, keys.JobSubmitPlugins.Find(parameters))
	}
	if files.Has(slurm.GresConf) {
		return
	}
	for _, shape := range p.SlurmConfig().Shapes {
		if record := shape.Records[0]; shape.CountGres("gpu", "") > 0 && !setting.SlurmNode.GresConf.IsSet(record.Settings) {
			conf.ReportSettings(p, "gres.conf is not among the files; without it, slurmd reports no GPUs and slurmctld drains the nodes", help,
				setting.SlurmNode.Gres.Find(record.Settings), keys.GresTypes.Find(parameters))
			return
		}
	}
}
