package doctor

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
)

const examplePartition = "NODECFG[node1] PARTITION=a\nNODECFG[node2] PARTITION=a\nNODECFG[node3] PARTITION=a\nNODECFG[node4] PARTITION=a\nUSERCFG[alice] PLIST=a&"

var exampleDeadlockedQueue = formatExampleJob("7", "4:ppn=8") + "    euser = alice\n\n" +
	formatExampleJob("8", "4:ppn=8") + "    euser = alice\n\n" + formatExampleJob("9", "1:ib")

var deadlockedJobsRule = &rootcause.Rule{
	Name:     "deadlocked-jobs",
	Severity: diag.Error,
	Summary:  "A job holds a priority reservation that starts now, and the higher-priority jobs that need those nodes keep Maui from starting it.",
	Effect:   "The reserved nodes stay idle, and none of these jobs starts. The rule partition-deadlock describes the cause.",
	Fix:      "Start the reserved job with runjob, and set RESERVATIONPOLICY HIGHEST.",
	Bad:      lint.Example{Maui: examplePartition, Pbsnodes: formatExampleNodes("rectime=1700000005"), Qstat: exampleDeadlockedQueue},
	Good: lint.Example{
		Maui: examplePartition + "\nRESERVATIONPOLICY HIGHEST", Pbsnodes: formatExampleNodes("rectime=1700000005"), Qstat: exampleDeadlockedQueue,
	},
	Supersedes: []string{lintPartitionDeadlock},
	Run:        reportDeadlockedJobs,
}

// reportDeadlockedJobs reports each job whose reservation is due and for which the forecast finds no start, with the jobs that
// wait for that reservation. The cause is certain if showres lists the reservation as due and the forecast
// is complete. If neither holds, it reports nothing.
func reportDeadlockedJobs(p *rootcause.Pass) {
	for i := range p.WaitingJobs {
		holder := &p.WaitingJobs[i]
		if !holder.HasCause(reason.UnreachedReservation) || holder.WaitStatus == waiting.Transient {
			continue
		}
		reservationRange := findDueReservation(p.Reservations, holder.ID)
		if !reservationRange.IsValid() && !holder.IsStarved {
			continue
		}
		cause := rootcause.Cause{
			Message: fmt.Sprintf("job %s has reserved idle nodes of partition %s, and the jobs that wait for them keep it from starting", holder.ID, holder.Subject),
			Jobs:    []string{holder.ID},
			RemediationCommands: []string{
				qsub.Join("runjob", holder.ID),
				"# to prevent it, also in maui.cfg:",
				"changeparam RESERVATIONPOLICY HIGHEST",
			},
		}
		cause.AddEvidence(reservationRange, "the reservation starts now, in every iteration")
		if job := p.QueuedJobByID[holder.ID]; job != nil { // nil if Torque still shows a hold
			cause.AddEvidence(job.GetRange(), "the job")
		}
		if !reservationRange.IsValid() || !holder.IsStarved {
			cause.RequiredEvidence = "showres now and some iterations later, for a reservation of the job that starts at 00:00:00"
		}
		for j := range p.WaitingJobs {
			if job := &p.WaitingJobs[j]; job.HasCause(reason.JobReservation) && job.Subject == holder.ID && job.EstimatedStart == 0 {
				cause.Jobs = append(cause.Jobs, job.ID)
			}
		}
		p.SupersedeFindings(lintPartitionDeadlock)
		p.ReportCause(cause)
	}
}

// findDueReservation returns the line of showres with a reservation of the waiting job that has begun, or an invalid range.
func findDueReservation(reservations []policy.LiveReservation, jobID string) diag.Range {
	index := slices.IndexFunc(reservations, func(reservation policy.LiveReservation) bool {
		return reservation.IsJobReservation && !reservation.Running && reservation.Name == jobID && reservation.Start <= 0
	})
	if index < 0 {
		return diag.Range{}
	}
	return reservations[index].Range
}
