// Package overview computes what an HTML report shows of a site without a workload: the flow of jobs from
// routing queues to nodes, and one week of standing reservations.
package overview

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/metrics/chart"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Week is the period that reservations are listed for: from a Monday to the next.
var Week = chart.Period{StartTime: recurrence.FirstSunday + int64(policy.Day), EndTime: recurrence.FirstSunday + 8*int64(policy.Day)}

// Site is the overview of one site.
type Site struct {
	Name string

	Slurm *slurm.Cluster // set only for the native files of Slurm

	// The other fields are zero for those files, and for a policy that does not compile.
	Config       *maui.Config
	Flow         prove.Flow
	Reservations []Reservation
}

// Reservation is a standing reservation during Week, or a dated one, which has no Instances.
type Reservation struct {
	*maui.Reservation
	Instances []recurrence.Interval // sorted by start; may extend beyond Week
	CoreCount int
	HostList  string // compressed; includes partly reserved nodes
}

// New computes the overview of site. If the site has an error finding, only Name is set; for Slurm's native files, only Name
// and Slurm.
func New(name string, site *compile.Site) Site {
	if site.Findings.Count(diag.Error) > 0 {
		return Site{Name: name}
	}
	if site.IsNativeSlurm() {
		return Site{Name: name, Slurm: site.Slurm}
	}
	cluster := engine.New(site.Cluster)
	hasUnsupportedStatements := len(site.StatementLog.ListUnsupported()) > 0
	result := Site{Name: name, Config: cluster.Maui, Flow: prove.ComputeFlow(cluster, hasUnsupportedStatements)}
	for _, reservation := range cluster.Maui.Reservations {
		result.Reservations = append(result.Reservations, expandReservation(cluster.Maui, reservation))
	}
	for _, reservation := range cluster.Maui.ListDatedReservations(0) {
		result.Reservations = append(result.Reservations, expandReservation(cluster.Maui, reservation))
	}
	return result
}

// expandReservation returns reservation with its instances during Week, its core count and its hosts. A dated reservation has
// no instances.
func expandReservation(config *maui.Config, reservation *maui.Reservation) Reservation {
	var instances []recurrence.Interval
	for now := Week.StartTime; now < Week.EndTime && !reservation.IsAdministrative; now += int64(policy.Day) {
		instances = append(instances, reservation.ListInstances(now)...)
	}
	slices.SortFunc(instances, func(a, b recurrence.Interval) int { return cmp.Compare(a.Start, b.Start) })

	nodes := reservation.Nodes.Clone()
	coreCount := 0
	for node := range nodes.EachSet() {
		coreCount += config.Nodes[node].Cores
	}
	for node, cores := range reservation.PartialCores {
		nodes.Set(uint(node))
		coreCount += cores
	}
	return Reservation{Reservation: reservation, Instances: slices.Compact(instances), CoreCount: coreCount, HostList: config.FormatHostList(nodes)}
}
