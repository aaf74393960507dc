// Package limits applies the limits of QOS and associations to one job, when no other job exists and nothing has been used.
package limits

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Holders are the QOS and the association whose limits apply to a job in one partition. For each limit and TRES,
// the first holder that sets it replaces the later ones, even if theirs is lower.
type Holders struct {
	config      *config.Config
	qos         []*slurm.QOSRecord
	association *config.Association // may be nil
}

// NewHolders returns the QOS and the association whose limits apply to a job in partition. The partition's QOS comes
// first, unless jobQOS has OverPartQOS. There are none unless AccountingStorageEnforce has limits.
func NewHolders(c *config.Config, partition *config.Partition, jobQOS *slurm.QOSRecord, jobAssociation *config.Association) Holders {
	if !c.Enforcement.Limits {
		return Holders{config: c}
	}
	list := []*slurm.QOSRecord{partition.QOS, jobQOS}
	if config.HasQOSFlag(jobQOS, "OverPartQOS") {
		slices.Reverse(list)
	}
	list = slices.Compact(slices.DeleteFunc(list, func(record *slurm.QOSRecord) bool { return record == nil }))
	return Holders{config: c, qos: list, association: jobAssociation}
}

// Usage is what a job counts against limits.
type Usage struct {
	TRES     slurm.TRES
	JobCount int64
	Minutes  int64 // the time limit; 0 if the job has none yet
	// HasDerivedTime says that Minutes comes from a limit. A lower limit then reduces it.
	HasDerivedTime bool
}

// Violation is a limit that stops a job.
type Violation struct {
	reason.Reason
	SlurmReason string
}

// Check returns the first limit of a stage that usage violates, or nil. At Submission a limit can set usage.Minutes, and only a
// limit on submitted jobs is violated unless a QOS has DenyOnLimit. At later stages, GrpTRESMins and GrpWall are violated only
// if they are 0, unless AccountingStorageEnforce has safe.
func (h *Holders) Check(stage *Stage, usage *Usage) *Violation {
	isStrict := stage != Submission || slices.ContainsFunc(h.qos, func(record *qos) bool { return config.HasQOSFlag(record, "DenyOnLimit") })
	for limit := range h.iterateLimits(stage) {
		if stage == Submission && (limit.measure == wallMinutes || limit.measure == tresMinutes && isStrict) {
			limit.deriveTime(usage, isStrict)
		}
		amount := limit.measureUsage(usage)
		isViolated := amount > limit.Value
		switch {
		case limit.measure == submittedJobs:
		case !isStrict || limit.measure == wallMinutes && usage.HasDerivedTime && limit.Value > 0:
			isViolated = false
		case limit.measure == minimum:
			isViolated = amount < limit.Value
		case limit.isBudget && stage != Submission && !h.config.Enforcement.Safe:
			isViolated = isViolated && limit.Value == 0
		}
		if isViolated {
			return limit.newViolation(amount)
		}
	}
	return nil
}

// HasLimits reports whether any limit applies at a stage.
func (h *Holders) HasLimits(stage *Stage) bool {
	for range h.iterateLimits(stage) {
		return true
	}
	return false
}

// GetMaxNodes returns the greatest number of nodes that the limits allow, or slurm.Unlimited.
func (h *Holders) GetMaxNodes() int64 {
	maxNodes := slurm.Unlimited
	for limit := range h.iterateLimits(NodeCount) {
		if limit.tresName == "node" {
			maxNodes = min(maxNodes, limit.Value)
		}
	}
	return maxNodes
}

// FindUnsupported returns why a QOS or the association makes a verdict unknown (LimitFactor, some flags, or a limit on
// billing), or nil. hasBillingWeights says whether the partition has TRESBillingWeights.
func (h *Holders) FindUnsupported(hasBillingWeights bool) *reason.Reason {
	for _, record := range h.qos {
		cause := reason.Reason{Code: reason.UnsupportedSetting, Range: record.Flags.Range}
		switch {
		case record.LimitFactor.IsSet && record.LimitFactor.Value > 0 && record.LimitFactor.Value != 1:
			cause.Range, cause.Subject = record.LimitFactor.Range, "LimitFactor"
		case config.HasQOSFlag(record, "UsageFactorSafe") && record.UsageFactor.IsSet && record.UsageFactor.Value != 1:
			cause.Subject = "UsageFactorSafe"
		case config.HasQOSFlag(record, "Relative"):
			cause.Subject = "Relative"
		default:
			continue
		}
		cause.Message = fmt.Sprintf("%s of QOS %q is not modelled", cause.Subject, record.Name)
		return new(cause)
	}
	if !hasBillingWeights {
		return nil
	}
	for limit := range h.iterateLimits(AfterSelection) {
		if limit.tresName == slurm.BillingTRES {
			return &reason.Reason{Code: reason.UnsupportedSetting, Range: limit.Range, Message: "a limit on billing under TRESBillingWeights is not modelled"}
		}
	}
	return nil
}

// effectiveLimit is a limit on one TRES, or on a count, that no earlier holder replaces.
type effectiveLimit struct {
	*kind
	config.Limit
	tresName    string
	qos         *qos
	association *association // if qos is nil
}

// iterateLimits yields the limits of a stage in the order in which slurmctld tests them.
func (h *Holders) iterateLimits(stage *Stage) iter.Seq[effectiveLimit] {
	return func(yield func(effectiveLimit) bool) {
		for index, record := range h.qos {
			for _, limitKind := range stage.ofQOS {
				if !h.yieldLimits(effectiveLimit{kind: limitKind, qos: record}, limitKind.ofQOS(record), h.qos[:index], yield) {
					return
				}
			}
		}
		for holder := h.association; holder != nil; holder = holder.Parent {
			for _, limitKind := range stage.ofAssociation {
				applies := limitKind.isGroup || holder == h.association
				if applies && !h.yieldLimits(effectiveLimit{kind: limitKind, association: holder}, limitKind.ofAssociation(holder), h.qos, yield) {
					return
				}
			}
		}
	}
}

// yieldLimits yields a copy of limit for each value of own, a limit of one QOS or association, that no QOS in
// earlierHolders overrides. It skips a TRES that is not tracked, and returns false if yield stops the iteration.
func (h *Holders) yieldLimits(limit effectiveLimit, own values, earlierHolders []*qos, yield func(effectiveLimit) bool) bool {
	if own.isEmpty() {
		return true
	}
	names := h.config.TrackedTRES
	if own.count != nil {
		names = []string{""}
	}
	for _, name := range names {
		value, isSet := own.find(name)
		if !isSet || slices.ContainsFunc(earlierHolders, func(record *qos) bool {
			_, isReplaced := limit.ofQOS(record).find(name)
			return isReplaced
		}) {
			continue
		}
		limit.tresName, limit.Limit = name, value
		if !yield(limit) {
			return false
		}
	}
	return true
}

// maxMinutes is the time limit that slurmctld computes with for a job that has none.
const maxMinutes = 1 << 32

// countTRES returns the job's count of the named TRES, or 0. It ignores letter case: slurmdbd stores the name in lower
// case, and a GRES or a license keeps the case of slurm.conf.
func countTRES(usage *Usage, name string) int64 {
	for index := range usage.TRES {
		if item := &usage.TRES[index]; len(item.Name) == len(name) && strings.EqualFold(item.Name, name) {
			return item.Count
		}
	}
	return 0
}

// measureUsage returns the amount that the job counts against the limit, in the limit's unit.
func (l *effectiveLimit) measureUsage(usage *Usage) int64 {
	count := countTRES(usage, l.tresName)
	switch l.measure {
	case perNode:
		return count / max(countTRES(usage, "node"), 1)
	case tresMinutes:
		return min(count, maxMinutes/4) * min(usage.Minutes, maxMinutes)
	case wallMinutes:
		return usage.Minutes
	case runningJobs:
		return 1
	case submittedJobs:
		return usage.JobCount
	}
	return count
}

// deriveTime sets usage.Minutes of a job without a time limit to the longest that l allows. It lowers a time that an
// earlier limit derived, if l is a QOS's limit or isStrict says that a QOS has DenyOnLimit.
func (l *effectiveLimit) deriveTime(usage *Usage, isStrict bool) {
	minutes := l.Value
	if l.measure == tresMinutes {
		count := countTRES(usage, l.tresName)
		if count == 0 {
			return
		}
		minutes /= count
	}
	switch {
	case usage.Minutes == 0 && minutes == 0:
		usage.Minutes = slurm.Unlimited
	case usage.Minutes == 0:
		usage.Minutes, usage.HasDerivedTime = minutes, true
	case usage.HasDerivedTime && (isStrict || l.qos != nil):
		usage.Minutes = max(min(usage.Minutes, minutes), 1)
	}
}

// newViolation describes how amount, the result of measureUsage, violates the limit.
func (l *effectiveLimit) newViolation(amount int64) *Violation {
	amountText, limitText := strconv.FormatInt(amount, 10), l.tresName+"="+strconv.FormatInt(l.Value, 10)
	resource, relation := l.tresName, "above"
	switch l.measure {
	case wallMinutes:
		resource, limitText = "time", slurm.FormatMinutes(l.Value)
		amountText = "the job's time limit is " + slurm.FormatMinutes(amount)
	case runningJobs, submittedJobs:
		limitText, amountText = limitText[1:], "the request's job count is "+amountText
	case tresMinutes:
		if amount >= maxMinutes {
			amountText = "unlimited"
		}
		amountText = fmt.Sprintf("the job counts as %s %s minutes", amountText, l.tresName)
	case perNode:
		amountText = fmt.Sprintf("the job has %s=%s on each node", l.tresName, amountText)
	case minimum:
		relation = "below"
		fallthrough
	case total:
		amountText = fmt.Sprintf("the job has %s=%s", l.tresName, amountText)
	}
	code := reason.AboveHardLimit
	if l.measure == minimum {
		code = reason.BelowMin
	}
	return &Violation{
		SlurmReason: l.formatReason(l.tresName, l.qos != nil),
		Code:        code, Range: l.Range, Resource: resource, Subject: l.name,
		Message: fmt.Sprintf("%s, %s %s=%s of %s", amountText, relation, l.name, limitText, l.describeHolder()),
	}
}

// describeHolder names the QOS or the association that sets the limit, for a message.
func (l *effectiveLimit) describeHolder() string {
	if l.qos != nil {
		return fmt.Sprintf("QOS %q", l.qos.Name)
	}
	if record := l.association.Record; record.User != "" {
		return fmt.Sprintf("user %q in account %q", record.User, record.Account)
	}
	return fmt.Sprintf("account %q", l.association.Record.Account)
}
