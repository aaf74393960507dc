package accounting

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/directmap"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const noteHardLimitOnly = "Slurm has only the hard level: jobs start in the order of priority up to that."

// groupLimit is a Grp limit, which the same limit elsewhere can override. Slurm applies the first that it finds:
// the partition's, then that of the job's QOS, then the associations'.
type groupLimit struct {
	translation.SourceSetting
	slurmName  string
	precedence int
}

// precedenceByScope ranks the Grp limits of queues above those of QOS. Those of associations have 0.
var precedenceByScope = map[schema.Scope]int{schema.ClassCfg: 2, schema.QOSCfg: 1}

// lowerLimit returns the hard level of a Maui limit, which is unset for 0 or unlimited, and logs that it becomes
// slurmName; note describes any difference. It adds a Grp limit to l.groupLimits, with the precedence of scope.
func (l *lowering) lowerLimit(scope schema.Scope, s translation.SourceSetting, slurmName, note string) slurm.Count {
	if s.Setting == nil {
		return slurm.Count{}
	}
	level, _ := s.Value.(policy.Limit)
	if level.Hard == policy.Unlimited {
		s.Subject.MarkCarried(s.Key, slurmName)
	}
	if block, keyword, ok := strings.Cut(s.Key, "."); ok && block != "maui" && block != "torque" {
		s.Subject.MarkApproximated(block+".soft_"+keyword, slurmName, noteHardLimitOnly)
	} else if level.Soft != level.Hard {
		s.Subject.MarkApproximated(s.Key, slurmName, noteHardLimitOnly)
	}
	if s.GetAmount() > 0 && strings.HasPrefix(slurmName, "Grp") {
		l.groupLimits = append(l.groupLimits, groupLimit{SourceSetting: s, slurmName: slurmName, precedence: precedenceByScope[scope]})
	}
	return s.CarryCount(slurmName, note)
}

// lowerLimits returns the aggregate limits of a user, group, account, QOS or queue. All but a queue inherit those of
// the scope's DEFAULT. It logs their keys, including those that Slurm has no equivalent of.
func (l *lowering) lowerLimits(scope schema.Scope, name string) slurm.SharedLimits {
	section := l.GetSection(scope, name)
	defaults := l.GetSection(scope, policy.Default)
	lowerKey := func(keyword, attribute, slurmName, note string) slurm.Count {
		limit := section.Resolve(keyword, attribute)
		if limit.Setting == nil && scope != schema.ClassCfg { // a queue inherits nothing from CLASSCFG[DEFAULT]
			limit = defaults.Resolve(keyword, attribute)
		}
		return l.lowerLimit(scope, limit, slurmName, note)
	}
	owner := section.Owner
	for _, key := range []string{"limit.idle_cores", "limit.idle_core_equivalents", "limit.idle_core_time", "limit.idle_walltime"} {
		owner.MarkLost(key, "Slurm can limit only the number of waiting jobs that gain priority.")
	}
	for _, key := range []string{"limit.walltime", "limit.soft_walltime"} {
		owner.MarkLost(key, "Slurm can limit the remaining core time of running jobs, but not their remaining walltime.")
	}
	limits := slurm.SharedLimits{
		GrpJobs:       lowerKey("limit.jobs", "MAXJOB", "GrpJobs", ""),
		GrpJobsAccrue: lowerKey("limit.idle_jobs", "MAXIJOB", "GrpJobsAccrue", "The jobs beyond it gain no priority by waiting, but can still start."),
	}
	limits.GrpTRES.Set("cpu", selectLowest(lowerKey("limit.cores", "MAXPROC", "GrpTRES=cpu", ""),
		lowerKey("limit.core_equivalents", "MAXPE", "GrpTRES=cpu", "Only cores count, not the cores that memory blocks.")))
	limits.GrpTRESRunMins.Set("cpu", toMinutes(lowerKey("limit.core_time", "MAXPS", "GrpTRESRunMins=cpu", "")))
	if scope != schema.QOSCfg {
		limits.MaxWallPerJob = toMinutes(section.Resolve(translation.NoKeyword, "MAX.WCLIMIT").CarryCount("MaxWall", "A longer job is refused, not held."))
	}
	return limits
}

// toMinutes converts a count of seconds to minutes, rounding up.
func toMinutes(seconds slurm.Count) slurm.Count {
	seconds.Value = translation.RoundUpToMinutes(policy.Duration(seconds.Value))
	return seconds
}

// lowerBindings copies the value of each binding to its database record and logs it for owner, except those whose key
// begins with one of excluded. It adds those that are not a queue's to l.credentialLimits. If one limits GPUs it sets
// AccountingStorageTRES, unless the policy sets that or has slurm_mapping = direct.
func (l *lowering) lowerBindings(owner migrationlog.Subject, bindings []directmap.Binding, excluded ...string) {
	for _, binding := range bindings {
		if slices.ContainsFunc(excluded, func(prefix string) bool { return strings.HasPrefix(binding.Key, prefix) }) {
			continue
		}
		binding.Lower()
		owner.MarkCarried(binding.Key, binding.Setting)
		if value := binding.GetValue(); value.IsSet && !strings.HasPrefix(owner.Name, "queue ") {
			l.credentialLimits = append(l.credentialLimits, credentialLimit{Binding: binding, owner: owner})
		}
		if binding.CountsGPUs() && !l.IsDirect && !l.RawBlocks.HasKey("slurm.AccountingStorageTRES") {
			l.SetParameter("AccountingStorageTRES", "gres/gpu", l.Intent.Site.Range, "else no limit on GPUs does anything")
			l.AddRemark("Only slurmctld can register GPUs in the database. On a new one, run `sacctmgr.sh` a second time once slurmctld has started.")
		}
	}
}

// mauiKeys are the keys of a credential that are lowered from Maui's configuration, which raw blocks can change.
var mauiKeys = []string{"priority", "limit.jobs", "limit.idle_jobs", "limit.core"}

// lowerQueueBindings copies the numeric keys of a queue to qos, its partition QOS, and logs them. It skips the keys
// that begin with one of excluded, and those that the partition's own line holds. max.gpus defaults to the cluster's.
func (l *lowering) lowerQueueBindings(queue *policy.QueueIntent, qos *slurm.QOSRecord, excluded ...string) {
	keys := queue.CredentialPolicy
	keys.Max.GPUs = keys.Max.GPUs.Or(l.Intent.Site.Max.GPUs)
	l.ClusterBlock.MarkCarried("max.gpus", "MaxTRESPerJob=gres/gpu")
	l.lowerBindings(l.GetSubject("queue", queue.Name), directmap.BindQOS(&keys, qos), append(excluded, "priority", "max.walltime", "max.nodes", "min.nodes")...)
}

// attachPartitionQOS names qos after the queue, gives it DenyOnLimit and makes it the QOS of the queue's partition. The
// caller adds qos to the database.
func (l *lowering) attachPartitionQOS(queue *policy.QueueIntent, qos *slurm.QOSRecord) {
	qos.Name = l.qosNames.AllocateName(slurm.ToDatabaseName("queue-" + queue.Name))
	qos.Range = queue.Range
	qos.Flags = policy.NewOptional([]string{denyOnLimit}, queue.Range)
	l.Output.Partitions.Get(queue.Name).QOS = qos.Name
}

// lowerPartitionLimits creates a partition QOS for each execution queue with limits that slurm.conf cannot express, adds it to
// Accounting.QOS, and logs the keys of those limits.
func (l *lowering) lowerPartitionLimits() {
	const class = schema.ClassCfg
	hasCredentialMaximum := slices.ContainsFunc(l.Intent.Credentials, func(credential *policy.Credential) bool { return credential.Max.Cores.IsSet })
	for _, queue := range l.ListExecutionQueues() {
		owner := l.GetSubject("queue", queue.Name)
		section := l.GetSection(class, queue.Name)
		resolveAttribute := func(keyword, name string) translation.SourceSetting {
			return translation.SourceSetting{Setting: l.Native.Queues.Get(queue.Name).Find(name), Subject: owner, Key: owner.ResolveKey(keyword, "torque."+name)}
		}
		// A Torque queue limit overrides the CLASSCFG limit in Maui.
		preferTorqueLimit := func(mauiLimit slurm.Count, name, slurmName string) slurm.Count {
			s := resolveAttribute(translation.NoKeyword, name)
			if s.Setting != nil && s.GetAmount() == 0 {
				owner.RecordStatus(s.Key, migrationlog.Carried, "", "To Maui, 0 is no limit.")
			}
			return l.lowerLimit(class, s, slurmName, "").Or(mauiLimit)
		}
		lowerPerUserLimit := func(keyword, attribute, slurmName string) slurm.Count {
			return l.lowerLimit(class, section.Resolve("limit_per_user."+keyword, attribute), slurmName, "")
		}
		lowerJobBound := func(side, resource, slurmName, note string) slurm.Count {
			return l.ResolveResource(queue, side, resource).CarryCount(slurmName, note)
		}
		qos := &slurm.QOSRecord{
			SharedLimits:         l.lowerLimits(class, queue.Name),
			MaxJobsPerUser:       preferTorqueLimit(lowerPerUserLimit("jobs", "MAXJOBPERUSER", "MaxJobsPerUser"), "max_user_run", "MaxJobsPerUser"),
			MaxSubmitJobsPerUser: resolveAttribute("max_queued_per_user", "max_user_queuable").CarryCount("MaxSubmitJobsPerUser", ""),
		}
		qos.MaxTRESPerUser.Set("cpu", lowerPerUserLimit("cores", "MAXPROCPERUSER", "MaxTRESPerUser=cpu"))
		maxCores := lowerJobBound("max", "procct", "MaxTRESPerJob=cpu", "")
		if hasCredentialMaximum && l.ResolveResource(queue, "max", "procct").IsDerived() { // it only repeats a limit, and would hide that maximum
			maxCores = slurm.Count{}
		}
		qos.MaxTRESPerJob.Set("cpu", selectLowest(maxCores, lowerJobBound("max", "ncpus", "MaxTRESPerJob=cpu", ""),
			section.Resolve(translation.NoKeyword, "MAXPROCPERJOB").CarryCount("MaxTRESPerJob=cpu", "")))
		qos.MaxTRESPerJob.Set("mem", lowerJobBound("max", "mem", "MaxTRESPerJob=mem", "It also binds a job that asks for memory by the core."))
		qos.MinTRESPerJob.Set("cpu", lowerJobBound("min", "procct", "MinTRESPerJob=cpu", ""))
		qos.MinTRESPerJob.Set("mem", lowerJobBound("min", "mem", "MinTRESPerJob=mem", "A job that asks for no memory is refused if its default is less."))
		qos.GrpJobs = preferTorqueLimit(qos.GrpJobs, "max_running", "GrpJobs")
		qos.GrpSubmitJobs = l.lowerLimit(class, resolveAttribute("max_queued", "max_queuable"), "GrpSubmitJobs", "")
		l.lowerQueueBindings(queue, qos, slices.Concat(mauiKeys, []string{
			"max_queued", "max.cores", "max.memory", "min.cores", "min.memory", "limit_per_user.jobs", "limit_per_user.cores",
		})...)
		if len(qos.ListSettings()) > 0 {
			l.attachPartitionQOS(queue, qos)
			l.Output.Accounting.QOS = append(l.Output.Accounting.QOS, qos)
		}
	}
}

// logOverriddenLimits marks as approximated each of l.groupLimits that Slurm ignores for some jobs, because a queue or
// QOS of higher precedence has the same limit.
func (l *lowering) logOverriddenLimits() {
	qosLimits := slices.DeleteFunc(slices.Clone(l.groupLimits), func(s groupLimit) bool { return s.precedence == 0 })
	for _, s := range l.groupLimits {
		for _, first := range qosLimits {
			if first.slurmName == s.slurmName && first.precedence > s.precedence {
				s.Subject.MarkApproximated(s.Key, s.slurmName, "Slurm does not apply it to the jobs of a queue or QOS that has a "+s.slurmName+" of its own.")
				break
			}
		}
	}
}

// selectLowest returns the lowest of the limits that are set, or an unset Count if none is.
func selectLowest(limits ...slurm.Count) (lowest slurm.Count) {
	for _, limit := range limits {
		if limit.IsSet && (!lowest.IsSet || limit.Value < lowest.Value) {
			lowest = limit
		}
	}
	return lowest
}
