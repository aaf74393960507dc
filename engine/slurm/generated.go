package slurm

import (
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/generated"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// generatedSite is the Extension of a cluster that comes from a policy.
type generatedSite struct{ *generated.Site }

// CheckReservations implements Extension: the job Pends if a reservation always holds nodes that it needs, is Unknown
// if that is not modelled, and otherwise Runs.
func (s generatedSite) CheckReservations(request *slurm.Request, verdict *Verdict, canRunWithout func(nodeNames []string) bool) (Outcome, reason.Reason) {
	job := generated.Job{Request: request, Account: verdict.Account, Minutes: verdict.Minutes, CanRunWithout: canRunWithout}
	if verdict.QOS != nil {
		job.QOS = verdict.QOS.Name
	}
	switch cause := s.Site.CheckReservations(job); {
	case cause == nil:
		return Runs, reason.Reason{}
	case cause.Code == reason.Reserved:
		return Pends, *cause
	default:
		return Unknown, *cause
	}
}
