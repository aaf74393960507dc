package livestate

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
)

// RefineDecision corrects decision, the result of an iteration on s.Input. It withdraws the starts that the status of their
// nodes does not allow, with their preemptions. It also names a permanent reservation or a failed preemption as a wait's cause,
// if the iteration gives another result without it.
func (s *State) RefineDecision(config *maui.Config, decision *schedule.Decision) {
	s.attributeToPermanentReservations(config, decision.Waits)
	s.attributeToFailedPreemption(config, decision.Waits)
	decision.WithdrawStarts(func(start schedule.Start) *reason.Reason { return s.checkStart(config, start) })
}

// attributeToPermanentReservations removes the administrative reservations that never end from a copy of s.Input, one at a
// time, and runs an iteration after each. If a job's wait in waits is NodesDown and stops being so, it replaces that reason
// with one that names the reservation just removed.
func (s *State) attributeToPermanentReservations(config *maui.Config, waits []schedule.Wait) {
	input := s.Input
	input.AdministrativeReservations = slices.Clone(input.AdministrativeReservations)
	for index := len(input.AdministrativeReservations) - 1; index >= 0; index-- {
		reservation := input.AdministrativeReservations[index]
		if !reservation.IsPermanent() || !slices.ContainsFunc(waits, lacksNodes) {
			continue
		}
		input.AdministrativeReservations = slices.Delete(input.AdministrativeReservations, index, index+1)
		for i, alternative := range schedule.RunLiveIteration(config, &input, false).Waits {
			if lacksNodes(waits[i]) && !lacksNodes(alternative) {
				waits[i].Reason = reason.Reason{
					Code:    reason.AdministrativeReservation,
					Subject: reservation.Name,
					Range:   reservation.Range,
					Message: fmt.Sprintf("administrative reservation %q has no end within 100 days, and denies the job access to nodes that it needs", reservation.Name),
				}
			}
		}
	}
}

// lacksNodes reports whether the wait's code is reason.NodesDown.
func lacksNodes(wait schedule.Wait) bool { return wait.Code == reason.NodesDown }

// attributeToFailedPreemption sets the reason in waits to reason.PreemptionFails for each preemptor that would start if pbs_server requeued
// jobs with Rerunable = False.
func (s *State) attributeToFailedPreemption(config *maui.Config, waits []schedule.Wait) {
	if !config.HasPreemptors {
		return
	}
	input := s.Input
	input.Statuses = slices.Clone(input.Statuses)
	isProtected := map[int]bool{}
	for i, job := range s.Jobs {
		if job.Phase == schedule.Active && job.Torque != nil && job.Torque.NotRerunnable {
			isProtected[i] = true
			input.Statuses[i].NotRerunnable = false
		}
	}
	if len(isProtected) == 0 {
		return
	}
	alternative := schedule.RunLiveIteration(config, &input, false)
	for _, victim := range alternative.Victims {
		if isProtected[victim.Job] && waits[victim.Preemptor].Code != "" && alternative.Waits[victim.Preemptor].Code == "" {
			id := s.Jobs[victim.Job].ID
			waits[victim.Preemptor].Reason = reason.Reason{
				Code:    reason.PreemptionFails,
				Subject: id,
				Message: fmt.Sprintf("the job must preempt job %s, which pbs_server cannot requeue: it has Rerunable = False (qsub -r n)", id),
			}
		}
	}
}
