package livestate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ListAdministrativeReservations returns the reservations that Maui reports, other than those of jobs and the instances of the
// cluster's SRCFG statements. It omits those that have ended, have no nodes, or begin in 100 days or more.
func ListAdministrativeReservations(cluster *policy.Cluster, snapshot *policy.Snapshot) []*policy.LiveReservation {
	var reservations []*policy.LiveReservation
	for i := range snapshot.Reservations {
		reservation := &snapshot.Reservations[i]
		isScheduled := reservation.End > 0 && reservation.Start < policy.Forever // showres prints INFINITY from 100 days on
		if !reservation.IsJobReservation && isScheduled && reservation.Nodes > 0 && findStandingSection(cluster, reservation.Name) == nil {
			reservations = append(reservations, reservation)
		}
	}
	return reservations
}

// findStandingSection returns the SRCFG statement of which name, such as "course.0.0", is an instance, or nil.
func findStandingSection(cluster *policy.Cluster, name string) *policy.Section {
	parts := strings.Split(name, ".")
	if len(parts) < 3 {
		return nil
	}
	return cluster.Maui.FindSection(schema.SRCfg, strings.Join(parts[:len(parts)-2], "."))
}

// ListReservedHosts returns the task count of a reservation on each of its hosts, or nil if the output does not identify them.
// A reservation of as many whole nodes as the cluster has gets one task on each.
func ListReservedHosts(cluster *policy.Cluster, reservation *policy.LiveReservation) []policy.Slots {
	if len(reservation.Slots) > 0 || reservation.Nodes != cluster.Nodes.Len() || reservation.TaskCores > 0 {
		return reservation.Slots
	}
	var hosts []policy.Slots
	for _, name := range cluster.Nodes.Names() {
		hosts = append(hosts, policy.Slots{Host: name, Cores: 1})
	}
	return hosts
}

// resolveReservations returns the administrative reservations on known hosts that Maui reports, or without its
// complete list also the policy's dated reservations. A reservation whose ACL is unknown admits no job.
func resolveReservations(config *maui.Config, snapshot *policy.Snapshot) []*maui.Reservation {
	var resolved []*maui.Reservation
	if !snapshot.HasAllReservations {
		resolved = slices.DeleteFunc(config.ListDatedReservations(snapshot.ZoneOffset), func(dated *maui.Reservation) bool {
			return dated.SingleInstance.End <= snapshot.Now.Unix()
		})
	}
	for _, live := range ListAdministrativeReservations(config.Cluster, snapshot) {
		if hosts := ListReservedHosts(config.Cluster, live); len(hosts) > 0 {
			resolved = append(resolved, resolveReservation(config, live, hosts, snapshot.Now.Unix()))
		}
	}
	return resolved
}

// resolveReservation converts a reported reservation on hosts to the engine's form. The times of live are relative to now, and hosts that
// config lacks are ignored.
func resolveReservation(config *maui.Config, live *policy.LiveReservation, hosts []policy.Slots, now int64) *maui.Reservation {
	section := &policy.Section{Scope: policy.DatedReservationScope, Name: live.Name, Range: live.Range}
	if live.HasACL {
		section.Settings = live.ACL
	}
	interval := recurrence.Interval{Start: now + int64(live.Start), End: min(now+int64(live.End), int64(policy.Forever))}
	reservation := config.ResolveAdministrativeReservation(section, interval)
	for _, host := range hosts {
		nodeIndex, found := config.FindNodeIndex(host.Host)
		switch cores := host.Cores * live.TaskCores; {
		case !found:
		case cores > 0 && cores < config.Nodes[nodeIndex].Cores:
			reservation.PartialCores[nodeIndex] = cores
		default:
			reservation.Nodes.Set(uint(nodeIndex))
		}
	}
	return reservation
}

// holdForRequiredReservation gives an ADVRES job in phase Idle or SchedulerHold the phase ExternalHold and a reason, and clears
// IsRequestKnown of an ADVRES job in any phase. It does not change a job that names an SRCFG with PERIOD=INFINITY, which the
// scheduler models.
func holdForRequiredReservation(job *Job, cluster *policy.Cluster, snapshot *policy.Snapshot) {
	options := job.GetOptions()
	if !options.RequiresReservation {
		return
	}
	standing := findStandingSection(cluster, options.Reservation)
	if standing != nil && setting.SRCfg.Period.Get(standing.Settings) == "INFINITY" {
		return
	}
	job.IsRequestKnown = false
	if job.Phase != schedule.Idle && job.Phase != schedule.SchedulerHold {
		return
	}
	var earliest *policy.LiveReservation
	for i := range snapshot.Reservations {
		candidate := &snapshot.Reservations[i]
		isMatch := !candidate.IsJobReservation && (options.Reservation == "" || candidate.Name == options.Reservation)
		if isMatch && (earliest == nil || candidate.Start < earliest.Start) {
			earliest = candidate
		}
	}
	request := "the job requests " + strings.TrimSuffix("ADVRES:"+options.Reservation, ":")
	job.Phase = schedule.ExternalHold
	switch {
	case earliest == nil && standing == nil && snapshot.HasAllReservations:
		job.Hold = newReason(reason.NoReservation, request+", and showres lists no such reservation",
			"ADVRES needs the whole name, such as maint.0; create the reservation with setres, or resubmit the job")
	case earliest != nil && earliest.Start > 0:
		job.Hold = &reason.Reason{
			Code:    reason.RequiredReservation,
			Subject: earliest.Name,
			Range:   earliest.Range,
			Message: fmt.Sprintf("%s, and reservation %q begins in %s", request, earliest.Name, earliest.Start.FormatPolicySyntax()),
		}
	default:
		job.Hold = newReason(reason.UnsupportedRequest, request+", which is modelled only for an SRCFG with PERIOD=INFINITY", "")
	}
}
