// Package limits enforces Maui's throttling limits on running and idle jobs, such as MAXJOB, MAXPROC
// and MAXIJOB. Limits on a single job are in package maui.
package limits

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy"
)

// Level selects one of the two values of a limit.
type Level int

// The levels.
const (
	Soft Level = iota
	Hard
)

func (l Level) String() string { return [...]string{Soft: "soft", Hard: "hard"}[l] }

// Limit is a configured limit together with the usage that counts against it.
type Limit struct {
	usage   *int64
	metric  maui.LimitMetric
	Maximum [2]int64 // by Level
	Source  *maui.Limit
	counter *usageCounter
}

// Explain returns the reason for a job that would exceed the limit at level.
func (l *Limit) Explain(code reason.Code, level Level) reason.Reason {
	source := l.Source
	holder := fmt.Sprintf("%s %q", source.Credential.Kind, source.Credential.Name)
	countedJobs := "running"
	switch source.Scope {
	case maui.Idle:
		countedJobs = "idle"
	case maui.RunningPerUser:
		holder = "each user of " + holder
	}
	return reason.Reason{
		Code:    code,
		Subject: source.Setting.Name,
		Range:   source.Setting.Range,
		Message: fmt.Sprintf("job would exceed the %s limit %s=%d on the %s jobs of %s", level, source.Setting.Name, l.Maximum[level], countedJobs, holder),
	}
}

// Set is a list of limits, all of which a job must satisfy.
type Set []Limit

// ownerLimits are the limits on an owner's jobs, and the counters to which those jobs add.
type ownerLimits struct {
	running, idle Set
	counters      []*usageCounter
}

// Enforcer holds the limits of each owner and the usage of each credential.
type Enforcer struct {
	config     *maui.Config
	clock      *simtime.Clock
	priorities *priority.Calculator

	owners         []ownerLimits // by job.Owner.Index
	probeLimits    Set
	counters       map[counterKey]*usageCounter
	activeCounters []*usageCounter // those that some limit reads
	raisedCounters []*usageCounter // those whose watches CancelExceededWatches must test
	idleCounters   []*usageCounter // those with non-zero idle usage

	hasLimits        bool
	hasIdleLimits    bool
	hasSoftAboveHard bool
	isTimeDependent  bool // some limit reads the remaining walltime
	isStale          bool // the running usage must be recounted
	usageVersion     uint64
}

// NewEnforcer returns an enforcer with no owners and no usage. It resolves the limits of the default user, for ProbeLimits,
// which adds the credentials named ALL to config.
func NewEnforcer(config *maui.Config, clock *simtime.Clock, priorities *priority.Calculator) Enforcer {
	e := Enforcer{
		config:     config,
		clock:      clock,
		priorities: priorities,
		owners:     make([]ownerLimits, 1),
		counters:   map[counterKey]*usageCounter{},
	}
	// The backfill probe is a job of the default user, without an account.
	probe, _ := e.resolveLimits(config.ResolveProfile(&policy.Job{User: "ALL", Group: "ALL", Queue: "ALL"}))
	e.probeLimits = slices.DeleteFunc(probe.running, func(l Limit) bool { return l.Source.Credential.Kind == maui.Account })
	return e
}

// AddOwner registers the owner with the next Index. It returns true if the owner brings the first idle
// limit on a credential that earlier owners share, whose waiting jobs must from now on be counted.
func (e *Enforcer) AddOwner(owner *job.Owner) (affectsEarlierOwners bool) {
	resolved, affectsEarlierOwners := e.resolveLimits(owner.Profile)
	e.owners = append(e.owners, resolved)
	e.hasSoftAboveHard = e.hasSoftAboveHard || resolved.running.HasSoftAboveHard()
	return affectsEarlierOwners
}

// resolveLimits binds each running and idle limit of a profile to its usage counter, and starts counting what the
// limit reads. affectsEarlierOwners is true if a counter that earlier owners share gets its first idle limit.
func (e *Enforcer) resolveLimits(profile *maui.Profile) (resolved ownerLimits, affectsEarlierOwners bool) {
	for _, credential := range profile.Credentials {
		if credential != nil {
			resolved.counters = append(resolved.counters, e.getOrCreateCounter(counterKey{credential: credential}))
		}
	}
	perUserKey := counterKey{credential: profile.Credentials[maui.Class], user: profile.Credentials[maui.User]}
	if perUserKey.credential.HasPerUserLimit() {
		resolved.counters = append(resolved.counters, e.getOrCreateCounter(perUserKey))
	}
	for _, counter := range resolved.counters {
		counter.ownerCount++
	}
	for i := range profile.Limits {
		source := &profile.Limits[i]
		if source.Scope == maui.PerJob {
			continue
		}
		key := counterKey{credential: source.Credential}
		if source.Scope == maui.RunningPerUser {
			key = perUserKey
		}
		counter := e.getOrCreateCounter(key)
		limit := Limit{metric: source.Metric, Maximum: [2]int64{Soft: source.Soft, Hard: source.Hard}, Source: source, counter: counter}
		if source.Scope == maui.Idle {
			if !counter.hasIdleLimit && counter.ownerCount > 1 {
				affectsEarlierOwners = true
			}
			counter.hasIdleLimit = true
			e.hasIdleLimits = true
			limit.usage = &counter.idle[source.Metric]
			resolved.idle = append(resolved.idle, limit)
		} else {
			limit.usage = &counter.running[source.Metric]
			resolved.running = append(resolved.running, limit)
		}
		e.enableMetric(counter, source.Metric)
		e.hasLimits = true
	}
	return resolved, affectsEarlierOwners
}

// HasLimits reports whether the default user or any registered owner has a limit on running or idle jobs.
func (e *Enforcer) HasLimits() bool { return e.hasLimits }

// HasIdleLimits reports whether the default user or any registered owner has a limit on idle jobs.
func (e *Enforcer) HasIdleLimits() bool { return e.hasIdleLimits }

// HasSoftAboveHard reports whether any registered owner has a running limit whose soft value is above its hard value.
func (e *Enforcer) HasSoftAboveHard() bool { return e.hasSoftAboveHard }

// IsTimeDependent reports whether any limit reads the remaining walltime, as MAXPS and MAXWC do.
func (e *Enforcer) IsTimeDependent() bool { return e.isTimeDependent }

// RunningLimits returns an owner's limits on running jobs.
func (e *Enforcer) RunningLimits(owner *job.Owner) Set { return e.owners[owner.Index].running }

// IdleLimits returns an owner's limits on idle jobs.
func (e *Enforcer) IdleLimits(owner *job.Owner) Set { return e.owners[owner.Index].idle }

// ProbeLimits returns the running limits of the default user, which apply to the job with which backfill measures the
// nodes.
func (e *Enforcer) ProbeLimits() Set { return e.probeLimits }

// FindViolation returns the first limit in set that one more job would exceed, or nil.
func (e *Enforcer) FindViolation(attributes *job.Attributes, set Set, level Level) *Limit {
	for i := range set {
		limit := &set[i]
		if *limit.usage+e.measureUsage(limit.metric, getRequestedSize(attributes)) > limit.Maximum[level] {
			return limit
		}
	}
	return nil
}

// IsWithin reports whether one more job would satisfy every limit in set.
func (e *Enforcer) IsWithin(attributes *job.Attributes, set Set, level Level) bool {
	return e.FindViolation(attributes, set, level) == nil
}

// CanStart reports whether a job could start without exceeding a running limit.
func (e *Enforcer) CanStart(j *job.Job, level Level) bool {
	return !e.hasLimits || e.FindViolation(&j.Attributes, e.owners[j.Owner.Index].running, level) == nil
}

// IsWithinHardLimitsAt reports whether one more job of owner would be within the hard running limits, if only the
// running jobs that sort before sortKey counted. Maui admits jobs to the hard queue this way, because it accumulates
// usage in priority order.
func (e *Enforcer) IsWithinHardLimitsAt(sortKey job.SortKey, attributes *job.Attributes, owner *job.Owner) bool {
	set := e.owners[owner.Index].running
	for i := range set {
		limit := &set[i]
		maxUsage := limit.Maximum[Hard] - e.measureUsage(limit.metric, getRequestedSize(attributes))
		if *limit.usage > maxUsage && e.sumUsageBefore(sortKey, limit.counter, limit.metric) > maxUsage {
			return false
		}
	}
	return true
}

// HasTimeDependentViolation reports whether one more job would exceed, at either level, a limit in set
// whose usage decreases with time. Such a job can become startable without any event.
func (e *Enforcer) HasTimeDependentViolation(attributes *job.Attributes, set Set) bool {
	for i := range set {
		limit := set[i : i+1]
		if isTimeDependent(set[i].metric) && (!e.IsWithin(attributes, limit, Soft) || !e.IsWithin(attributes, limit, Hard)) {
			return true
		}
	}
	return false
}

// AppendOwnerKey appends a key that is equal for owners that have the same limits on the same counters.
func (e *Enforcer) AppendOwnerKey(key []byte, owner *job.Owner) []byte {
	for _, limit := range slices.Concat(e.RunningLimits(owner), e.IdleLimits(owner)) {
		key = fmt.Append(key, " ", limit.usage, limit.Maximum)
	}
	return key
}

// HasSoftAboveHard reports whether some limit has a soft value above its hard value.
func (s Set) HasSoftAboveHard() bool {
	return slices.ContainsFunc(s, func(l Limit) bool { return l.Maximum[Soft] > l.Maximum[Hard] })
}

// SnapshotInto returns a copy of s whose usage is frozen at the current values. It reuses buffer,
// which must be nil or an earlier snapshot of s.
func (s Set) SnapshotInto(buffer Set) Set {
	if buffer == nil {
		buffer = slices.Clone(s)
		for i := range buffer {
			buffer[i].usage = new(int64)
		}
	}
	for i := range s {
		*buffer[i].usage = *s[i].usage
	}
	return buffer
}
