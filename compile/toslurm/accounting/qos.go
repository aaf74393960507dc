package accounting

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/directmap"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// unlimited is a limit that no site reaches. Setting it overrides the same limit at a lower precedence.
const unlimited = 1_000_000_000

// denyOnLimit is the flag with which a QOS rejects a job that could never pass its limits.
const denyOnLimit = "DenyOnLimit"

// jobQOS is a QOS that jobs run under, as opposed to one that only holds a partition's limits.
type jobQOS struct {
	*slurm.QOSRecord
	policyName            string // policy.Default for the QOS of jobs that request none
	preempts, preemptible bool
	queue                 string // the queue that this is a copy for, or ""
}

// findQOS returns the Slurm QOS for the QOS of the policy with that name, never a per-queue copy of it, or nil.
func (l *lowering) findQOS(name string) *jobQOS {
	if i := slices.IndexFunc(l.jobQOS, func(qos *jobQOS) bool { return qos.policyName == name }); i >= 0 {
		return l.jobQOS[i]
	}
	return nil
}

// addQOS appends qos to l.jobQOS and to the database, and returns it.
func (l *lowering) addQOS(qos *jobQOS) *jobQOS {
	l.jobQOS = append(l.jobQOS, qos)
	l.Output.Accounting.QOS = append(l.Output.Accounting.QOS, qos.QOSRecord)
	return qos
}

// listGrantedQOS returns the QOS names in a section's QLIST and QDEF.
func listGrantedQOS(s policy.Settings) []string {
	return policy.AppendUnique(slices.Clone(setting.Credential.QList.Get(s).Names), string(setting.Credential.QDef.Get(s)))
}

// lowerQOS adds to the database the default QOS, and one for each QOS that the policy declares or grants. It then sets
// Accounting.CommonQOS, which every association gets, and calls lowerQueueQOS.
func (l *lowering) lowerQOS() {
	policyNames := l.listSectionNames(schema.QOSCfg)
	isGrantedToCredential := map[string]bool{}
	for _, s := range l.Native.Maui.Sections.All() {
		for _, name := range listGrantedQOS(s.Settings) {
			if name != policy.Default { // Maui creates a QOS when it is first named
				policyNames = policy.AppendUnique(policyNames, name)
			}
			isGrantedToCredential[name] = isGrantedToCredential[name] || s.Scope != schema.ClassCfg && s.Scope != schema.QOSCfg
		}
	}
	// QOS are shared by all the clusters of a database, so slurmdbd's built-in "normal" is never used.
	slurmNames := l.qosNames.AllocateNames(policyNames, func(name string) string {
		if slurm.ToDatabaseName(name) == "normal" {
			return l.GetClusterName() + "-normal"
		}
		if strings.Trim(name, "0123456789") == "" { // sacctmgr would read a number as a QOS ID
			return "qos" + name
		}
		return slurm.ToDatabaseName(name)
	})
	slurmNames[policy.Default] = l.qosNames.AllocateName(l.GetClusterName() + "-default")
	for _, name := range append([]string{policy.Default}, policyNames...) {
		l.addQOS(l.lowerJobQOS(name, slurmNames[name]))
	}
	isGrantedToCredential[policy.Default] = true
	everyone := &l.Output.Accounting.CommonQOS
	*everyone = l.lowerQOSAccess(schema.SysCfg, "")
	everyone.Allowed = policy.AppendUnique(everyone.Allowed, slurmNames[policy.Default])
	everyone.Default = cmp.Or(everyone.Default, slurmNames[policy.Default])
	l.lowerQueueQOS(isGrantedToCredential)
}

// lowerJobQOS returns the Slurm QOS slurmName for QOSCFG[name], with its limits, its limit overrides (OMAXJOB,
// OMAXPROC) and its preemption flags, and logs their keys. The caller adds it to the database.
func (l *lowering) lowerJobQOS(name, slurmName string) *jobQOS {
	const scope = schema.QOSCfg
	section := l.GetSection(scope, name)
	owner := section.Owner
	flags := section.Resolve(translation.NoKeyword, "QFLAGS")
	hasFlag := func(flag string) bool {
		return slices.Contains(setting.Credential.QFlags.Get(section.Settings), flag)
	}
	record := &slurm.QOSRecord{Name: slurmName, Range: l.getCredentialRange(scope, name), SharedLimits: l.lowerLimits(scope, name)}
	record.Flags = policy.NewOptional([]string{denyOnLimit}, record.Range)
	qos := &jobQOS{QOSRecord: record, policyName: name, preempts: hasFlag("PREEMPTOR"), preemptible: hasFlag("PREEMPTEE")}
	owner.MarkCarried("", "a QOS")
	if s := l.Native.Maui.FindSection(scope, name); s != nil && name != policy.Default && !strings.EqualFold(name, slurmName) {
		owner.MarkRenamed(s.Range, slurmName)
	}
	if qos.preempts || qos.preemptible {
		flags.Subject.MarkApproximated(flags.Key, "Preempt", translation.NotePartialFlags)
	}
	owner.MarkLost("backfill", "Slurm backfills any job.")

	const note = "Each user may have this much in the QOS, in place of the limits of users, groups and accounts. A queue's limit on all its jobs is lifted too."
	lowerOverride := func(keyword, attribute, slurmName string) (perUser, total slurm.Count) {
		s := section.Resolve("override_limit."+keyword, attribute)
		if s.Setting == nil {
			return perUser, total
		}
		s.Subject.MarkApproximated(s.Key, slurmName, note)
		qos.Flags.Value = policy.AppendUnique(qos.Flags.Value, "OverPartQOS")
		total = policy.NewOptional[int64](unlimited, s.Range)
		return l.lowerLimit(scope, s, slurmName, note).Or(total), total
	}
	perUser, total := lowerOverride("jobs", "OMAXJOB", "MaxJobsPerUser")
	qos.MaxJobsPerUser = perUser
	qos.GrpJobs = qos.GrpJobs.Or(total)
	perUser, total = lowerOverride("cores", "OMAXPROC", "MaxTRESPerUser=cpu")
	qos.MaxTRESPerUser.Set("cpu", perUser)
	if qos.GrpTRES.Find("cpu") == nil {
		qos.GrpTRES.Set("cpu", total)
	}
	if declaration := l.credentials[credentialKey{scope: scope, name: name}]; declaration != nil {
		l.lowerBindings(owner, directmap.BindQOS(&declaration.CredentialPolicy, record), mauiKeys...)
	}
	return qos
}

// lowerQOSAccess returns the Slurm names of the QOS that the QLIST and QDEF of a user, group or account, or of SYSCFG,
// grant, with the scope's DEFAULT as the fallback. It logs their keys; a QLIST that restricts other lists is a lost
// restriction.
func (l *lowering) lowerQOSAccess(scope schema.Scope, name string) (access slurm.QOSAccess) {
	section := l.GetSection(scope, name)
	list := section.Resolve("qos_list", "QLIST")
	defaultQOS := section.Resolve("qos", "QDEF")
	settings := section.Settings
	if listGrantedQOS(settings) == nil && scope != schema.SysCfg {
		settings = l.Native.Maui.GetSettings(scope, policy.Default)
	}
	for _, qos := range listGrantedQOS(settings) {
		access.Allowed = append(access.Allowed, l.findQOS(qos).Name)
	}
	if qos := cmp.Or(defaultQOS.FormatValue(), string(setting.Credential.QDef.Get(l.Native.Maui.GetSettings(scope, policy.Default)))); qos != "" && qos != policy.Default {
		access.Default = l.findQOS(qos).Name
		access.Allowed = policy.AppendUnique(access.Allowed, access.Default)
	}
	access.Range = settings.GetRange("QLIST").Or(settings.GetRange("QDEF"))
	if defaultQOS.Setting != nil {
		defaultQOS.Subject.MarkCarried(defaultQOS.Key, "DefaultQOS")
	}
	if list.Setting == nil {
		return access
	}
	list.Subject.MarkCarried(list.Key, "the QOS of associations")
	if setting.Credential.QList.Get(settings).Mode != policy.Adds {
		list.Subject.MarkLostRestriction(list.Key, "On Slurm the lists of a job's user, group and account add up, and none takes from another.")
	}
	return access
}

// lowerQueueQOS makes the QOS in each queue's QLIST and QDEF available to all users in that queue only, and sets the
// partition's AllowQos and default QOS. Slurm grants a QOS to associations, so all of them get it and the other
// partitions list it in DenyQos. The queue gets its own copy of a QOS that it makes preemptible, and of one that cannot
// be denied because a user, group or account has it in every queue; isGrantedToCredential has the names of the latter.
func (l *lowering) lowerQueueQOS(isGrantedToCredential map[string]bool) {
	everyone := &l.Output.Accounting.CommonQOS
	commonNames := slices.Clone(everyone.Allowed)
	qosByPartition := map[*slurm.Partition][]string{}
	for _, queue := range l.ListExecutionQueues() {
		partition := l.Output.Partitions.Get(queue.Name)
		owner := l.GetSubject("queue", queue.Name)
		class := l.Native.Maui.GetSettings(schema.ClassCfg, queue.Name)
		list := owner.ResolveKey("qos_list", "maui.QLIST")
		defaultQOS := owner.ResolveKey("qos", "maui.QDEF")
		isExclusive := setting.Credential.QList.Get(class).Mode != policy.Adds
		qosNames := listGrantedQOS(class)
		isPreemptee := slices.Contains(setting.Credential.JobFlags.Get(class), "PREEMPTEE")
		owner.MarkCarried("preemptible", "Preempt")
		if isPreemptee {
			owner.MarkApproximated("maui.JOBFLAGS", "Preempt", translation.NotePartialFlags)
		}
		if isPreemptee && !isExclusive {
			qosNames = policy.AppendUnique(qosNames, policy.Default)
			isExclusive = true
			owner.MarkApproximated(owner.ResolveKey("preemptible", "maui.JOBFLAGS"), "Preempt", "Slurm preempts by QOS, so the queue's jobs have one of the queue's, not their user's.")
		}
		for _, name := range qosNames {
			qos := l.findQOS(name)
			if isExclusive && (!isPreemptee || qos.preemptible) {
				partition.AllowQOS = policy.AppendUnique(partition.AllowQOS, qos.Name)
			}
			if isPreemptee && !qos.preemptible || isGrantedToCredential[name] && !slices.Contains(commonNames, qos.Name) {
				qosCopy := *qos.QOSRecord
				qosCopy.Name = l.qosNames.AllocateName(slurm.ToDatabaseName(qos.Name + "-" + queue.Name))
				qos = l.addQOS(&jobQOS{QOSRecord: &qosCopy, policyName: name, preempts: qos.preempts, preemptible: isPreemptee || qos.preemptible, queue: queue.Name})
				for _, key := range []string{list, defaultQOS} {
					owner.MarkApproximated(key, qosCopy.Name, "In this queue the QOS has another name, and its limits are counted apart.")
				}
			}
			qosByPartition[partition] = append(qosByPartition[partition], qos.Name)
			if isExclusive {
				partition.AllowQOS = policy.AppendUnique(partition.AllowQOS, qos.Name)
			}
			everyone.Allowed = policy.AppendUnique(everyone.Allowed, qos.Name)
			if name == string(setting.Credential.QDef.Get(class)) || isExclusive && partition.JobQOS == "" {
				partition.JobQOS = qos.Name
			}
		}
		owner.MarkCarried(list, "AllowQos")
		owner.MarkCarried(defaultQOS, translation.SubmitScript)
		if !isExclusive {
			owner.MarkApproximated(defaultQOS, translation.SubmitScript, "It comes before the default QOS of a user, group or account, not after.")
		} else if !setting.Credential.QDef.IsSet(class) && len(qosNames) > 1 {
			owner.MarkApproximated(list, translation.SubmitScript, "A job that asks for no QOS gets the first, whatever its user's default.")
		}
	}
	for _, partition := range l.Output.Partitions.All() {
		for _, name := range everyone.Allowed[len(commonNames):] {
			if partition.AllowQOS == nil && !slices.Contains(qosByPartition[partition], name) {
				partition.DenyQOS = append(partition.DenyQOS, name)
			}
		}
	}
}

// lowerPreemption sets the Preempt list of each PREEMPTOR QOS to the other PREEMPTEE QOS, except the preemptors whose priority
// is not lower. If some QOS can preempt another, it also sets PreemptType, and PreemptMode from PREEMPTPOLICY. It must run
// after the QOS have their priorities.
func (l *lowering) lowerPreemption() {
	action := l.ResolveParameter("preemption", "action", "PREEMPTPOLICY")
	canPreempt := false
	for _, qos := range l.jobQOS {
		for _, preemptee := range l.jobQOS {
			// Slurm rejects a cycle, which only QOS that are both preemptor and preemptee can form.
			if qos.preempts && preemptee.preemptible && preemptee != qos && (preemptee.Priority.Value < qos.Priority.Value || !preemptee.preempts) {
				qos.Preempt = policy.NewOptional(append(qos.Preempt.Value, preemptee.Name), qos.Range)
				canPreempt = true
			}
		}
		owner := l.GetCredentialSubject(schema.QOSCfg, qos.policyName)
		owner.MarkCarried("preemptible", "Preempt")
		if qos.preempts {
			owner.MarkApproximated("preempts", "Preempt", "It preempts by QOS, whatever the priorities of the two jobs.")
		}
		owner.MarkCarried("preempts", "Preempt")
	}
	if !canPreempt {
		action.Subject.RecordStatus(action.Key, migrationlog.Carried, "", "No job preempts another.")
		return
	}
	sourceRange := l.Intent.Preemption.Range.Or(l.Intent.Site.Range)
	mode := "REQUEUE"
	action.Subject.MarkCarried(action.Key, "PreemptMode")
	switch action.FormatValue() {
	case "SUSPEND":
		mode = "SUSPEND,GANG"
		action.Subject.MarkApproximated(action.Key, "PreemptMode", "A suspended job keeps its memory, so the other starts only if both fit.")
	case "CHECKPOINT":
		action.Subject.MarkApproximated(action.Key, "PreemptMode", "Slurm takes no checkpoints: the job is requeued.")
	}
	l.SetParameter("PreemptType", "preempt/qos", sourceRange, "")
	l.SetParameter("PreemptMode", mode, sourceRange, "")
}
