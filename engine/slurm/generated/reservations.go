package generated

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Job is a request that runs if there are no reservations, with what slurmctld resolves for it.
type Job struct {
	*slurm.Request
	Account, QOS string
	Minutes      int64 // the time limit
	// CanRunWithout reports whether the job still runs if the given nodes are excluded.
	CanRunWithout func(nodeNames []string) bool
}

// CheckReservations returns nil if the job runs in spite of the reservations. Otherwise the reason has the code
// reason.Reserved if the job never starts, or reason.UnsupportedSetting if that depends on the reservation that
// Slurm chooses for it, or on the cores that it reserves.
func (s *Site) CheckReservations(job Job) *reason.Reason {
	reservations := s.deployment.Reservations
	if len(reservations) == 0 {
		return nil
	}
	length := policy.Duration(min(cmp.Or(job.MinMinutes, job.Minutes), int64(policy.Week/policy.Minute)+1)) * policy.Minute
	admitting := slices.DeleteFunc(slices.Clone(reservations), func(reservation *slurm.Reservation) bool { return !s.admitsJob(reservation, job) })
	fitsBetweenAll := length < s.longestCommonGap
	var certain, possible []*slurm.Reservation // those that keep the job off their nodes for ever
	for i, reservation := range reservations {
		isAdmitted := slices.Contains(admitting, reservation)
		switch first := reservation.Recurrences[0]; {
		case first.Until != 0, first.Repeat != "" && fitsBetweenAll: // the job can wait for its end
			continue
		case isAdmitted && len(admitting) == 1 && len(reservation.Recurrences) == 1: // FLEX adds the other nodes and hours
			continue
		case !isAdmitted && !reservation.Overlaps && reservation.Cores == nil && length >= s.longestGaps[i]:
			certain = append(certain, reservation)
		}
		possible = append(possible, reservation)
	}
	if findBlocker(possible, job) == nil {
		return nil
	}
	if blocker := findBlocker(certain, job); blocker != nil {
		message := fmt.Sprintf("reservation %q holds %s and does not admit the job, and too few other nodes fit it", blocker.Name, slurm.FormatHostList(blocker.Hosts))
		return &reason.Reason{Code: reason.Reserved, Range: blocker.Range, Subject: blocker.Name, Message: message}
	}
	blocker := findBlocker(possible, job)
	message := fmt.Sprintf("the job needs nodes of reservation %q, and whether Slurm gives it those is not modelled", blocker.Name)
	return &reason.Reason{Code: reason.UnsupportedSetting, Range: blocker.Range, Subject: blocker.Name, Message: message}
}

// findBlocker returns nil if the job runs without the nodes of all the reservations. Otherwise it returns the first
// reservation whose nodes, with those of the earlier ones, leave too few for the job.
func findBlocker(reservations []*slurm.Reservation, job Job) *slurm.Reservation {
	var nodeNames []string
	for _, reservation := range reservations {
		nodeNames = append(nodeNames, reservation.Hosts...)
	}
	if len(reservations) == 0 || job.CanRunWithout(nodeNames) {
		return nil
	}
	return cmp.Or(findBlocker(reservations[:len(reservations)-1], job), reservations[len(reservations)-1])
}

// findLongestGap returns the longest period of each week in which none of recurrences is active. It is 0 if one of them
// does not repeat, and the maximum Duration if there are none.
func findLongestGap(recurrences []slurm.Recurrence) policy.Duration {
	var windows []policy.Window // from the start of Sunday, over three weeks
	for _, recurrence := range recurrences {
		if recurrence.Repeat == "" {
			return 0
		}
		for week := range policy.Duration(3) {
			for _, day := range recurrence.Days {
				start := week*policy.Week + policy.Duration(day)*policy.Day + recurrence.Start
				windows = append(windows, policy.Window{From: start, To: start + recurrence.Length})
			}
		}
	}
	if len(windows) == 0 {
		return math.MaxInt64
	}
	slices.SortFunc(windows, func(a, b policy.Window) int { return cmp.Compare(a.From, b.From) })
	end := policy.Week // the first week lacks the windows that reach into it
	var longest policy.Duration
	for _, window := range windows {
		longest = max(longest, window.From-end)
		end = max(end, window.To)
	}
	return longest
}

// measureReservationGaps sets s.longestGaps and s.longestCommonGap.
func (s *Site) measureReservationGaps() {
	var repeating []slurm.Recurrence
	for _, reservation := range s.deployment.Reservations {
		s.longestGaps = append(s.longestGaps, findLongestGap(reservation.Recurrences))
		if reservation.Recurrences[0].Repeat != "" {
			repeating = append(repeating, reservation.Recurrences...)
		}
	}
	s.longestCommonGap = findLongestGap(repeating)
}

// admitsJob reports whether the job may use the reservation: by its Users or Groups, or by the access rule that job_submit.lua
// applies. That rule must hold in each partition of the job, and admits neither root nor a job whose partitions have no
// reserved node. An unknown submitter passes each list that admits anybody.
func (s *Site) admitsJob(reservation *slurm.Reservation, job Job) bool {
	access := reservation.Access
	if access == nil {
		return job.User == "" && !reservation.IsClosed() || slices.Contains(reservation.Users, job.User) ||
			slices.ContainsFunc(job.Groups, func(group string) bool { return slices.Contains(reservation.Groups, group) })
	}
	if job.User == slurm.RootUser || !slices.ContainsFunc(job.Partitions, func(name string) bool { return slices.Contains(access.Partitions, name) }) {
		return false
	}
	return !slices.ContainsFunc(job.Partitions, func(partition string) bool {
		isMet := func(condition slurm.Condition) bool { return meetsCondition(condition, job, partition) }
		isGranted := func(condition slurm.Condition) bool {
			return isMet(condition) || job.User == "" && (condition.Attribute == "user" || condition.Attribute == "group")
		}
		return slices.ContainsFunc(access.Deny, isMet) || len(access.Allow) > 0 && !slices.ContainsFunc(access.Allow, isGranted) ||
			slices.ContainsFunc(access.Require, func(condition slurm.Condition) bool { return !isGranted(condition) })
	})
}

// meetsCondition reports whether job, submitted to partition, meets condition. A group matches only as the primary
// group, and minutes is a maximum.
func meetsCondition(condition slurm.Condition, job Job, partition string) bool {
	switch condition.Attribute {
	case "user":
		return job.User == condition.Value
	case "group":
		return getPrimaryGroup(job.Request) == condition.Value
	case "account":
		return strings.EqualFold(job.Account, condition.Value)
	case "qos":
		return job.QOS != "" && slices.Contains(strings.Split(condition.Value, ","), job.QOS)
	case "partition":
		return partition == condition.Value
	}
	maxMinutes, _ := strconv.ParseInt(condition.Value, 10, 64)
	return job.Minutes <= maxMinutes
}
