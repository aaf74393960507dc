package maui

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// LimitMetric is a quantity that Maui's throttling limits count. There is no metric for MAXNODE,
// because Torque jobs never set their node count, nor for MAXMEM, which Maui never checks.
type LimitMetric int

// The metrics.
const (
	Jobs                 LimitMetric = iota // MAXJOB
	Cores                                   // MAXPROC
	CoreSeconds                             // MAXPS: processors times walltime
	ProcessorEquivalents                    // MAXPE: processors, or their equivalent in memory
	Seconds                                 // MAXWC: walltime
	LimitMetricCount
)

// String returns the metric's unit for a message.
func (m LimitMetric) String() string {
	return [...]string{"jobs", "processors", "processor-seconds", "processor equivalents", "seconds of walltime"}[m]
}

// attributeSuffix returns the ending of the metric's attribute names: JOB for MAXJOB, MAXIJOB and OMAXJOB.
func (m LimitMetric) attributeSuffix() string { return [...]string{"JOB", "PROC", "PS", "PE", "WC"}[m] }

// LimitScope is the set of jobs whose usage a limit sums.
type LimitScope int

// The scopes.
const (
	Running        LimitScope = iota // the credential's running jobs
	RunningPerUser                   // one user's running jobs in the class
	Idle                             // the credential's eligible idle jobs
	PerJob                           // the job alone: the SYSTEMMAX parameters
)

// Limit is one throttling limit that applies to a job.
type Limit struct {
	Credential *Credential // whose usage it counts; nil for a PerJob limit
	Scope      LimitScope
	Metric     LimitMetric
	Soft, Hard int64 // Soft is math.MaxInt64 if there is no soft limit
	Setting    *policy.Setting
	// StopsAtSoft is true if Soft is below Hard, and BACKFILLPOLICY starts no job. Only backfill applies Hard.
	StopsAtSoft bool
}

// GetMaximum returns the highest usage at which Maui starts a job.
func (l *Limit) GetMaximum() int64 {
	if l.StopsAtSoft {
		return l.Soft
	}
	return l.Hard
}

// IsBackfillEnabled reports whether BACKFILLPOLICY can start a job. GREEDY starts none.
func IsBackfillEnabled(parameters policy.Settings) bool {
	backfillPolicy := setting.Maui.BackfillPolicy.Get(parameters)
	return backfillPolicy != "NONE" && backfillPolicy != "GREEDY"
}

// Usage is what one job adds to each metric.
type Usage [LimitMetricCount]int64

// ComputeUsage returns the usage of a job with the given processors, megabytes per task and walltime.
func (t *NodeTable) ComputeUsage(cores int, taskMemory int64, walltime policy.Duration) Usage {
	return Usage{
		Jobs:                 1,
		Cores:                int64(cores),
		CoreSeconds:          int64(cores) * int64(walltime),
		ProcessorEquivalents: int64(t.ComputeProcessorEquivalents(cores, taskMemory)),
		Seconds:              int64(walltime),
	}
}

// ComputeProcessorEquivalents returns a job's share of the cluster's processors or memory, whichever
// is larger, in processors. Like Maui it computes a fraction first, so the result can be just below a
// whole number.
func (t *NodeTable) ComputeProcessorEquivalents(cores int, taskMemory int64) float64 {
	totalCores := float64(max(t.TotalCores, 1))
	taskFraction := 1 / totalCores
	if t.TotalMemory > 0 {
		taskFraction = max(taskFraction, float64(taskMemory)/float64(t.TotalMemory))
	}
	return taskFraction * float64(cores) * totalCores
}

// FindExceededLimit returns the first limit whose maximum a job with the given usage exceeds on its own, or nil.
func (p *Profile) FindExceededLimit(usage Usage) *Limit {
	for i := range p.Limits {
		if limit := &p.Limits[i]; usage[limit.Metric] > limit.GetMaximum() {
			return limit
		}
	}
	return nil
}

// ExceedsHardLimit reports whether a job with the given usage exceeds a hard limit on its own.
func (p *Profile) ExceedsHardLimit(usage Usage) bool {
	return slices.ContainsFunc(p.Limits, func(limit Limit) bool { return usage[limit.Metric] > limit.Hard })
}

// FindExceededSystemLimit returns the first limit of scope PerJob whose hard value a job with the given usage
// exceeds, or nil. Maui holds such a job on arrival.
func (p *Profile) FindExceededSystemLimit(usage Usage) *Limit {
	for i := range p.Limits {
		if limit := &p.Limits[i]; limit.Scope == PerJob && usage[limit.Metric] > limit.Hard {
			return limit
		}
	}
	return nil
}

// CheckHardLimits returns the reason for the first limit that a job with the given usage exceeds on its own, or nil.
// That can be a soft limit, if no backfill policy lets a job exceed it.
func (p *Profile) CheckHardLimits(usage Usage) *reason.Reason {
	limit := p.FindExceededLimit(usage)
	if limit == nil {
		return nil
	}
	cause := &reason.Reason{Code: reason.AboveHardLimit, Range: limit.Setting.Range, Resource: "nodes"}
	requested := fmt.Sprint(usage[limit.Metric], " ", limit.Metric)
	switch limit.Metric {
	case Seconds:
		cause.Resource = "walltime"
		requested = "walltime " + policy.Duration(usage[Seconds]).String()
	case CoreSeconds:
		cause.Resource = "walltime"
		requested += fmt.Sprintf(" (%s for %s)", diag.FormatCount(int(usage[Cores]), "processor"), policy.Duration(usage[Seconds]))
	default:
	}
	cause.Message = fmt.Sprintf("job requests %s, above the hard limit %s", requested, p.formatLimit(limit))
	if usage[limit.Metric] <= limit.Hard {
		cause.Message = fmt.Sprintf("job requests %s, above the soft limit of %s, which only backfill can exceed", requested, p.formatLimit(limit))
		cause.Help = "BACKFILLPOLICY NONE and GREEDY start no job: set FIRSTFIT or BESTFIT, or raise the soft limit"
	}
	return cause
}

// formatLimit returns one of the profile's limits as maui.cfg states it, such as "USERCFG[DEFAULT] MAXPROC=32".
func (p *Profile) formatLimit(limit *Limit) string {
	name := limit.Setting.Name
	var statement string
	switch qos := p.Credentials[QOS]; {
	case qos.Settings.Find(name) == limit.Setting:
		statement = QOS.formatStatement(qos.Name)
	case limit.Credential == nil:
		return fmt.Sprintf("%s %s", name, limit.Setting.Value)
	case limit.Credential.Settings.Find(name) == limit.Setting:
		statement = limit.Credential.Kind.formatStatement(limit.Credential.Name)
	default:
		statement = limit.Credential.Kind.formatStatement(policy.Default)
	}
	return fmt.Sprintf("%s %s=%s", statement, name, limit.Setting.Value)
}

// resolveLimits returns the limits of a job with the given credentials, including the SYSTEMMAX limits in parameters, without
// those that the QOS's IGN flags disable. Each is the QOS's override (OMAXJOB), else the credential's own attribute (MAXJOB),
// else that of its DEFAULT entry.
func resolveLimits(credentials [CredentialKindCount]*Credential, parameters policy.Settings) []Limit {
	var limits []Limit
	qos := credentials[QOS].Settings
	qosFlags := setting.Credential.QFlags.Get(qos)
	addLimit := func(credential *Credential, scope LimitScope, metric LimitMetric, candidates ...*policy.Setting) {
		if limit, isSet := selectLimit(candidates); isSet && !IsExempt(qosFlags, scope, metric) {
			limit.Credential = credential
			limit.Scope = scope
			limit.Metric = metric
			limit.StopsAtSoft = limit.Soft < limit.Hard && scope != PerJob && !IsBackfillEnabled(parameters)
			limits = append(limits, limit)
		}
	}
	systemLimits := [LimitMetricCount]*policy.Setting{
		Cores:       setting.Maui.SystemMaxProcPerJob.Find(parameters),
		CoreSeconds: setting.Maui.SystemMaxProcSecondPerJob.Find(parameters),
	}
	for metric := range LimitMetricCount {
		runningName := "MAX" + metric.attributeSuffix()
		idleName := "MAXI" + metric.attributeSuffix()
		runningOverride := qos.Find("O" + runningName)
		idleOverride := qos.Find("O" + idleName)
		for _, credential := range credentials {
			if credential == nil {
				continue
			}
			addLimit(credential, Running, metric, runningOverride, credential.Settings.Find(runningName), credential.DefaultSettings.Find(runningName))
			if credential.tracksIdleJobs() {
				addLimit(credential, Idle, metric, idleOverride, credential.Settings.Find(idleName), credential.DefaultSettings.Find(idleName))
			}
		}
		if class := credentials[Class]; class.HasPerUserLimit() {
			addLimit(class, RunningPerUser, metric, runningOverride, class.Settings.Find(runningName+"PERUSER"))
		}
		addLimit(nil, PerJob, metric, qos.Find("OMAXJ"+metric.attributeSuffix()), systemLimits[metric])
	}
	// Maui applies SYSTEMMAXJOBWALLTIME before it reads the QOS, so OMAXJWC does not override it.
	addLimit(nil, PerJob, Seconds, setting.Maui.SystemMaxJobWalltime.Find(parameters))
	return limits
}

// HasPerUserLimit reports whether a class has MAXJOBPERUSER or MAXPROCPERUSER.
func (c *Credential) HasPerUserLimit() bool {
	return setting.Credential.MaxJobPerUser.IsSet(c.Settings) || setting.Credential.MaxProcPerUser.IsSet(c.Settings)
}

// tracksIdleJobs reports whether Maui counts the credential's idle jobs. It does for every user, but for
// another credential only if that has a MAXI attribute of its own. Otherwise DEFAULT's do not apply.
func (c *Credential) tracksIdleJobs() bool {
	return c.Kind == User || slices.ContainsFunc(c.Settings, func(s policy.Setting) bool { return strings.HasPrefix(s.Name, "MAXI") })
}

// selectLimit returns the Soft, Hard and Setting of the first of candidates that is not nil and has a hard value other than 0.
// isSet is false if there is none, or if that value is negative, which means no limit whatever the later candidates say. A
// single value is both Soft and Hard, and a Soft that is not positive becomes math.MaxInt64.
func selectLimit(candidates []*policy.Setting) (limit Limit, isSet bool) {
	for _, candidate := range candidates {
		if candidate == nil {
			continue
		}
		var values policy.Limit
		switch value := candidate.Value.(type) {
		case policy.Limit:
			values = value
		case policy.Int:
			values = policy.Limit{Soft: int64(value), Hard: int64(value)}
		case policy.Duration:
			values = policy.Limit{Soft: int64(value), Hard: int64(value)}
		}
		if values.Soft <= 0 {
			values.Soft = math.MaxInt64
		}
		if values.Hard != 0 {
			return Limit{Soft: values.Soft, Hard: values.Hard, Setting: candidate}, values.Hard > 0
		}
	}
	return Limit{}, false
}

// IsExempt reports whether the IGN flags in a QOS's QFLAGS disable a limit. Their effect differs from
// their names: IGNSYSMAXPROC disables every credential's MAXPROC, and no flag disables a walltime limit.
func IsExempt(qosFlags policy.List, scope LimitScope, metric LimitMetric) bool {
	hasAnyFlag := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(qosFlags, name) })
	}
	switch {
	case scope == Idle:
		return metric == Jobs && hasAnyFlag("IGNALL", "IGNUSER", "IGNJOBQUEUEDPERUSER")
	case metric == Jobs:
		return hasAnyFlag("IGNALL", "IGNUSER", "IGNJOBPERUSER")
	case metric == Cores:
		return hasAnyFlag("IGNALL", "IGNUSER", "IGNSYSTEM", "IGNNODEPERUSER", "IGNSYSMAXPROC") || scope != PerJob && hasAnyFlag("IGNPROCPERUSER")
	}
	return metric == CoreSeconds && hasAnyFlag("IGNALL", "IGNUSER", "IGNSYSTEM", "IGNPSPERUSER", "IGNSYSMAXPS")
}

// CountSingleTaskCores returns the processors that Maui charges a waiting job of taskCount tasks under
// NODEACCESSPOLICY SINGLETASK: for each task, all those of the cluster's first node.
func (t *NodeTable) CountSingleTaskCores(taskCount int) int {
	if len(t.Nodes) == 0 {
		return taskCount
	}
	return taskCount * max(t.Nodes[0].Cores, 1)
}
