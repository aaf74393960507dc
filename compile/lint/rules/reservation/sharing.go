package reservation

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// listFixedReservations returns the well-formed reservations that have whole nodes and a HOSTLIST without a faulty pattern.
// Maui cannot move those to other nodes.
func listFixedReservations(p *lint.Pass) []*maui.Reservation {
	return slices.DeleteFunc(slices.Clone(wellFormedReservations.Get(p)), func(r *maui.Reservation) bool {
		return !setting.SRCfg.HostList.IsSet(r.Settings) || r.Nodes.None() || hasFaultyPattern(p, r)
	})
}

const reservedForQueue = "SRCFG[a] PERIOD=INFINITY HOSTLIST=^node[1-4]$ CLASSLIST=q"

var reservationDoesNotConfine = &lint.Rule{
	Name:       "reservation-does-not-confine",
	Severity:   diag.Warning,
	Summary:    "Nodes are permanently reserved for one queue, and no setting confines the queue to them.",
	Effect:     "A reservation excludes other jobs, but does not confine its own: they also run on every unreserved node.",
	Fix:        "Give the nodes a feature, and set it as the queue's resources_default.neednodes.",
	Bad:        lint.Example{Qmgr: examples.OpenQueue, Maui: reservedForQueue},
	Good:       lint.Example{Qmgr: examples.OpenQueue + "set queue q resources_default.neednodes = ib", Maui: reservedForQueue},
	Schedulers: lint.Maui | lint.SlurmPolicy,
	Needs:      policy.ServerComponent | policy.NodesComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		unreserved := p.MauiConfig().AllNodes().Clone()
		for _, r := range p.MauiConfig().Reservations {
			if r.IsPermanent() {
				unreserved.InPlaceDifference(r.Nodes)
			}
		}
		if unreserved.None() {
			return
		}
		isReported := map[*policy.Queue]bool{}
		for _, r := range listFixedReservations(p) {
			entries := listACLEntries(r)
			if !r.IsPermanent() || len(entries) != 1 {
				continue
			}
			entry := entries[0]
			if !entry.isClass() || entry.Deny || entry.Affinity != policy.Positive {
				continue
			}
			queue := p.Cluster.Queues.Get(entry.Name)
			if queue == nil || !queue.IsExecution() || isReported[queue] || hasNodeConstraint(p, queue) {
				continue
			}
			isReported[queue] = true
			finding := diag.Finding{
				Range:   entry.source,
				Message: fmt.Sprintf("reservation %q does not confine queue %q to its nodes", r.Name, queue.Name),
				Label:   "can also run on " + formatNodes(p, unreserved),
				Help:    "to confine it, give the nodes a feature and set the queue's resources_default.neednodes",
			}
			if p.Intent != nil { // a policy has runs_on for this, so its absence is probably deliberate
				finding.Severity = diag.Note
				finding.Help = "to confine it, set runs_on in the queue"
			}
			p.Report(finding)
		}
	},
}

// hasNodeConstraint reports whether any setting of queue or of its CLASSCFG can select its jobs' nodes. Any PLIST, PDEF, QDEF
// or ADVRES flag counts, whatever it selects.
func hasNodeConstraint(p *lint.Pass, queue *policy.Queue) bool {
	resolved := p.MauiConfig().ResolveQueue(queue.Name)
	class := p.Cluster.Maui.GetSettings(schema.ClassCfg, queue.Name)
	keys := &setting.Credential
	return resolved.HostList != nil || len(resolved.RequiredFeatures) > 0 ||
		keys.PList.IsSet(class) || keys.PDef.IsSet(class) || keys.QDef.IsSet(class) ||
		slices.Contains(keys.JobFlags.Get(class), "ADVRES")
}

var reservationsShutEachOtherOut = &lint.Rule{
	Name:     "reservations-shut-each-other-out",
	Severity: diag.Error,
	Summary:  "Two standing reservations with disjoint ACLs reserve the same nodes at the same time.",
	Effect: "A job needs access to every reservation on a node, so those nodes stay idle. " +
		"It is a warning if each reservation has other nodes or times left.",
	Fix:        "Give them different nodes or times, or add each one's jobs to the other's ACL.",
	Bad:        lint.Example{Maui: withoutHosts + "HOSTLIST=^node[1-2]$\nSRCFG[b] PERIOD=INFINITY USERLIST=bob HOSTLIST=^node2$"},
	Good:       lint.Example{Maui: withoutHosts + "HOSTLIST=^node[1-2]$\nSRCFG[b] PERIOD=INFINITY USERLIST=bob HOSTLIST=^node3$"},
	Schedulers: lint.Maui | lint.SlurmPolicy,
	Needs:      policy.NodesComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		reservations := listFixedReservations(p)
		for i, later := range reservations {
			index := slices.IndexFunc(reservations[:i], func(r *maui.Reservation) bool {
				return r.Nodes.IntersectionCardinality(later.Nodes) > 0 && haveDisjointACLs(r, later) && overlapInTime(r, later)
			})
			if index < 0 {
				continue
			}
			earlier := reservations[index]
			sharedNodes := formatNodes(p, earlier.Nodes.Intersection(later.Nodes))
			finding := diag.Finding{
				Range:   setting.SRCfg.HostList.GetRange(later.Settings),
				Message: fmt.Sprintf("reservations %q and %q exclude each other's jobs from %s", earlier.Name, later.Name, sharedNodes),
				Label:   "no job has access to both",
				Help:    "give them different nodes or times, or add each one's jobs to the other's ACL",
				Related: []diag.Related{{Range: setting.SRCfg.HostList.GetRange(earlier.Settings), Message: "the other reservation"}},
			}
			if !isAlwaysCoveredBy(later, earlier) && !isAlwaysCoveredBy(earlier, later) {
				finding.Severity = diag.Warning
			}
			p.Report(finding)
		}
	},
}

// isAlwaysCoveredBy reports whether outer reserves every node of inner all the time.
func isAlwaysCoveredBy(inner, outer *maui.Reservation) bool {
	return outer.IsPermanent() && outer.Nodes.IsSuperSet(inner.Nodes)
}

// haveDisjointACLs reports whether a and b both grant access by one and the same ACL attribute, such as USERLIST, and have no
// name in common, so that no job has access to both.
func haveDisjointACLs(a, b *maui.Reservation) bool {
	grantsOfA := listGrants(a)
	grantsOfB := listGrants(b)
	for _, entry := range grantsOfA {
		if slices.ContainsFunc(grantsOfB, func(other aclEntry) bool { return entry.attribute != other.attribute || entry.Name == other.Name }) {
			return false
		}
	}
	return len(grantsOfA) > 0 && len(grantsOfB) > 0
}

// overlapInTime reports whether a and b are ever active at once.
func overlapInTime(a, b *maui.Reservation) bool {
	instancesOfB := listWeekInstances(*b)
	return slices.ContainsFunc(listWeekInstances(*a), func(instance recurrence.Interval) bool {
		return slices.ContainsFunc(instancesOfB, func(other recurrence.Interval) bool { return instance.Overlap(other) > 0 })
	})
}

// listWeekInstances returns the instances of r over at least a full week, whatever its DEPTH.
func listWeekInstances(r maui.Reservation) []recurrence.Interval {
	r.Depth = len(recurrence.Weekdays) + 1
	return r.ListInstances(recurrence.FirstSunday)
}
