package slurmprove

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Evaluation is a request with the engine's verdict on it.
type Evaluation struct {
	Request *slurm.Request
	engine.Verdict
}

// Check identifies the check that decides a verdict. It is zero for a job that runs.
type Check struct {
	Code     reason.Code
	Range    diag.Range
	Resource string
}

// GetCheck identifies the check of slurmctld that stops the job or, if the verdict is unknown, that presumably does. It
// is zero for a job that runs.
func (e *Evaluation) GetCheck() Check {
	cause := &e.Reason
	if e.Outcome == engine.Unknown {
		cause = &e.PresumedReason
	}
	return Check{Code: cause.Code, Range: cause.Range, Resource: cause.Resource}
}

// IsBlocked reports whether the job is certain not to run.
func (e *Evaluation) IsBlocked() bool {
	return e.Outcome == engine.Rejected || e.Outcome == engine.Pends
}

// IsBelowMinimum reports whether the job fails a check that a larger job may pass.
func (e *Evaluation) IsBelowMinimum() bool { return e.GetCheck().Code == reason.BelowMin }

// denialCodes are those of the checks that do not depend on a request's amounts.
var denialCodes = []reason.Code{
	reason.NoDefaultQueue, reason.UnknownQueue, reason.QueueDisabled, reason.QueueNotStarted, reason.RouteOnly, reason.NoReservation,
	reason.UserDenied, reason.GroupDenied, reason.NoAssociation, reason.AccountDenied, reason.UnknownQOS, reason.QOSForbidden,
}

// IsDenied reports whether the job is blocked by a check of denialCodes: an access list, a missing partition, association, QOS
// or reservation, or the state of its partition.
func (e *Evaluation) IsDenied() bool {
	return e.IsBlocked() && slices.Contains(denialCodes, e.Reason.Code)
}

// IsAccountingLimit reports whether the job is blocked by a limit of a QOS or an association.
func (e *Evaluation) IsAccountingLimit() bool {
	return e.IsBlocked() && e.Reason.Subject != "" && (e.Reason.Code == reason.AboveHardLimit || e.Reason.Code == reason.BelowMin)
}

// isBelowUncoveredMinimum reports whether the job fails a MinTRESPerJob on a TRES that the prover's requests never ask
// for, such as a license.
func (e *Evaluation) isBelowUncoveredMinimum() bool {
	return e.IsAccountingLimit() && e.IsBelowMinimum() && !IsCoveredTRES(e.Reason.Resource)
}

// IsCoveredTRES reports whether the prover's requests vary the named TRES: CPUs, memory, nodes, billing or a GRES.
func IsCoveredTRES(name string) bool {
	return slices.Contains([]string{"cpu", "mem", "node", "billing"}, name) || strings.HasPrefix(name, "gres/")
}

// isBlockedBetween reports whether no request between the smallest, low, and the largest, high, can run: low fails a
// maximum, or high fails a minimum, or both fail the same check.
func isBlockedBetween(low, high *Evaluation) bool {
	return low.Presumed != engine.Runs && (!low.IsBelowMinimum() || low.GetCheck() == high.GetCheck()) || high.IsBelowMinimum()
}

// IsOutcomeUniform reports whether low and high, the smallest and the largest request of a box, have the same outcome,
// and show that all requests between them run or that none does. One between them may still be rejected where they
// pend, or the reverse: slurmctld rejects a job that fits no node only if no limit already keeps it pending.
func IsOutcomeUniform(low, high *Evaluation) bool {
	return low.Outcome == high.Outcome && low.Presumed == high.Presumed && (low.Presumed == engine.Runs || isBlockedBetween(low, high))
}
