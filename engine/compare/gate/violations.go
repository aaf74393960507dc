package gate

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// hashKeyInput returns the 12 hexadecimal digits that stand for input in a key.
func hashKeyInput(input string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(input))) }

// classifyChange returns the most specific condition that a kind of change violates.
func classifyChange(kind behavior.Kind) Condition {
	switch kind {
	case behavior.Rejected:
		return LostAccess
	case behavior.Stuck:
		return Stuck
	default:
		return Any
	}
}

// listProvedViolations returns a violation for each cause of a change, each unknown and each reordering edit of proof. A cause
// that index acknowledges queue by queue has a violation for each of its members instead.
func listProvedViolations(proof *behavior.Result, index keyIndex) []Violation {
	var violations []Violation
	for _, cause := range proof.ListCauses() {
		changes := []behavior.Change{cause.Change}
		if !index.hasEntry(cause.Change) && slices.ContainsFunc(cause.Members, index.hasEntry) {
			changes = cause.Members
		}
		for _, change := range changes {
			violations = append(violations, Violation{
				Condition:     classifyChange(change.Kind),
				Key:           change.Key,
				Message:       change.Message,
				unredactedKey: change.UnredactedKey,
			})
		}
	}
	for i, gap := range proof.Unknown {
		encodeKey := func(subject string) string {
			return fmt.Sprintf("unknown:%s:%s", gap.Topic, hashKeyInput(gap.Side+"\n"+subject))
		}
		violations = append(violations, Violation{
			Condition:     Unknown,
			Key:           encodeKey(gap.GetKeySubject()),
			Message:       gap.Message,
			unredactedKey: encodeKey(gap.Subject),
			gap:           &proof.Unknown[i],
		})
	}
	for _, edit := range proof.Reorders {
		violations = append(violations, Violation{
			Condition:     Any,
			Key:           "reorders:" + hashKeyInput(edit.GetKeySubject()),
			Message:       edit.Message,
			unredactedKey: "reorders:" + hashKeyInput(edit.Subject),
		})
	}
	return violations
}

// listLostJobViolations returns a violation for each group of replayed jobs that no longer run, or nil without a replay. It
// omits the jobs that a proved change of their queue already accounts for, unless their loss depends on other jobs.
func listLostJobViolations(evidence Evidence) []Violation {
	if evidence.Replay == nil {
		return nil
	}
	type queueCondition struct {
		queue     string
		condition Condition
	}
	isProved := map[queueCondition]bool{}
	for _, change := range evidence.Proof.Changes {
		isProved[queueCondition{queue: change.Queue, condition: classifyChange(change.Kind)}] = true
	}
	var violations []Violation
	for _, group := range evidence.Replay.Lost {
		code := group.Reason.Code
		condition, dependsOnLoad := classifyLostJob(code, evidence.NewRun.Outcomes[group.JobIndexes[0]].Result)
		var jobIDs []string
		for _, index := range group.JobIndexes {
			job := &evidence.OldRun.Jobs[index]
			if dependsOnLoad || !isProved[queueCondition{queue: job.Queue, condition: condition}] {
				jobIDs = append(jobIDs, job.ID)
			}
		}
		if len(jobIDs) > 0 {
			violations = append(violations, Violation{
				Condition: condition,
				Key:       fmt.Sprintf("jobs:%s:%s", code, hashKeyInput(strings.Join(jobIDs, "\n"))),
				Message:   fmt.Sprintf("%s of the workload can no longer run: %s", diag.FormatCount(len(jobIDs), "job"), group.Reason.Message),
			})
		}
	}
	return violations
}

// classifyLostJob returns the condition that a lost job violates, and whether the loss depends on other jobs.
// The proof considers one job at a time, so it cannot find such a loss.
func classifyLostJob(code reason.Code, result schedule.JobResult) (condition Condition, dependsOnLoad bool) {
	if result != schedule.NotAdmitted {
		// A job that is infeasible on an empty cluster has a more specific code than its result.
		return Stuck, string(code) == result.Name()
	}
	switch code {
	case reason.QueueFull, reason.UserFull, reason.RouteExpired:
		return LostAccess, true
	case reason.QueueNotStarted, reason.DestinationsBusy, reason.RouteLoop, reason.NoQueueType, reason.CrashesServer:
		return Stuck, false
	default:
		return LostAccess, false
	}
}

// listWaitViolations returns a violation for each wait threshold that a queue exceeds in replay, which may be nil. It also
// checks all jobs together, because jobs may have moved to a new queue, which has no old value. It skips a queue in which no
// job ran in one of the runs.
func (c Conditions) listWaitViolations(replay *metrics.RunComparison) []Violation {
	if replay == nil {
		return nil
	}
	var violations []Violation
	check := func(threshold waitThreshold, pair metrics.StatisticsPair, keyName, label string) {
		metric := threshold.metric
		oldWait := metric.Get(pair.Old)
		newWait := metric.Get(pair.New)
		if pair.Old.RanCount == 0 || pair.New.RanCount == 0 || !threshold.isExceeded(oldWait, newWait) {
			return
		}
		oldText := oldWait.FormatPolicySyntax()
		newText := newWait.FormatPolicySyntax()
		violations = append(violations, Violation{
			Condition: Condition(metric.Name),
			Key:       fmt.Sprintf("%s:%s:%s..%s", metric.Name, keyName, oldText, newText),
			Message:   fmt.Sprintf("the %s of %s increases from %s to %s, by more than %s", metric.Label, label, oldText, newText, threshold.text),
		})
	}
	for _, threshold := range c.thresholds {
		if len(replay.Queues) > 1 {
			check(threshold, replay.Overall, "*", "all jobs")
		}
		for _, queue := range replay.Queues {
			check(threshold, queue, cmp.Or(queue.Name, "*"), fmt.Sprintf("queue %q", queue.Name))
		}
	}
	return violations
}
