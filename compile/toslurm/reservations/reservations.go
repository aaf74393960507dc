// Package reservations converts the standing and dated reservations of a policy, with their access lists, to Slurm's.
package reservations

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lowering holds the state of one call of Lower.
type lowering struct {
	*translation.State
	qosNames map[string][]string
}

// reservationPrefix begins the name of every reservation that a policy makes on Slurm.
const reservationPrefix = "qp."

// Lower adds the standing and dated reservations to state.Output, as Maui resolves them, raw SRCFG settings included, and logs
// their keys. It omits one that reserves no host or no time. It must run after the partitions and accounts are built. qosNames
// has the Slurm names of each QOS of the policy.
func Lower(state *translation.State, qosNames map[string][]string) {
	l := &lowering{State: state, qosNames: qosNames}
	var sources []*maui.Reservation
	for _, original := range l.Maui.Reservations {
		reservation := &slurm.Reservation{Name: original.Name, Range: original.Range, Recurrences: computeRecurrences(original)}
		reservation.Hosts, reservation.Cores = listReservedHosts(l.Maui, original)
		if len(reservation.Hosts) == 0 || len(reservation.Recurrences) == 0 {
			reservationSubject := l.getReservationSubject(original.Name)
			for _, entry := range l.Entries {
				if entry.Subject == reservationSubject.Name {
					reservationSubject.MarkLost(entry.Key, "Maui reserves nothing for this reservation, so Slurm gets none.")
				}
			}
			continue
		}
		l.logReservationExtent(reservation, original)
		l.Output.Reservations = append(l.Output.Reservations, reservation)
		sources = append(sources, original)
	}
	sources = append(sources, l.lowerDatedReservations()...)
	l.lowerReservationAccess(sources)
	l.markOverlaps(sources)
	for _, reservation := range l.Output.Reservations {
		nameRecurrences(reservation)
	}
}

// getReservationSubject returns the migration log's Subject for a reservation: its declaration or, if the policy has
// none, its raw SRCFG statement.
func (l *lowering) getReservationSubject(name string) migrationlog.Subject {
	if l.Intent.Reservations.Get(name) == nil {
		return l.GetSubject(string(schema.SRCfg), name)
	}
	return l.GetSubject("reservation", name)
}

// listReservedHosts returns a reservation's hosts. If some are only partly reserved, it sorts them in Slurm's node
// order, and cores has the number of reserved cores on each; otherwise cores is nil.
func listReservedHosts(config *maui.Config, original *maui.Reservation) (hosts []string, cores []int) {
	coresByHost := map[string]int{}
	for i := range original.Nodes.EachSet() {
		hosts = append(hosts, config.Nodes[i].Name)
		coresByHost[config.Nodes[i].Name] = config.Nodes[i].Cores
	}
	if len(original.PartialCores) == 0 {
		return hosts, nil
	}
	for i, part := range original.PartialCores {
		hosts = append(hosts, config.Nodes[i].Name)
		coresByHost[config.Nodes[i].Name] = part
	}
	// Slurm assigns the CoreCnt values in its own node order: by name, with n9 before n10.
	getPrefix := func(host string) string { return strings.TrimRight(host, "0123456789") }
	slices.SortFunc(hosts, func(a, b string) int {
		return cmp.Or(cmp.Compare(getPrefix(a), getPrefix(b)), len(a)-len(b), cmp.Compare(a, b))
	})
	for _, host := range hosts {
		cores = append(cores, coresByHost[host])
	}
	return hosts, cores
}

// listWeekInstances returns the instances of a standing reservation that start in the week of recurrence.FirstSunday,
// whatever its DEPTH, or the one instance of a permanent reservation.
func listWeekInstances(original *maui.Reservation) []recurrence.Interval {
	weekLong := *original
	weekLong.Depth = 7
	return slices.DeleteFunc(weekLong.ListInstances(recurrence.FirstSunday), func(s recurrence.Interval) bool {
		return !original.IsPermanent() && (s.Start < recurrence.FirstSunday || s.Start >= recurrence.FirstSunday+int64(policy.Week))
	})
}

// computeRecurrences expresses a reservation's calendar in as few Slurm reservations as possible. A reservation that is
// always active gets one zero Recurrence, which is permanent.
func computeRecurrences(original *maui.Reservation) []slurm.Recurrence {
	if original.IsPermanent() {
		return []slurm.Recurrence{{}}
	}
	var weekly []slurm.Recurrence
	var days []policy.Weekday
	spans := listWeekInstances(original)
	covered := policy.Duration(0)
	for i, span := range spans {
		next := spans[0].Start + int64(policy.Week)
		if i+1 < len(spans) {
			next = spans[i+1].Start
		}
		since := policy.Duration(span.Start - recurrence.FirstSunday)
		length := policy.Duration(min(span.End, next) - span.Start)
		day := policy.Weekday(since / policy.Day)
		weekly = append(weekly, slurm.Recurrence{Repeat: "WEEKLY", Days: []policy.Weekday{day}, Start: since % policy.Day, Length: length})
		days = append(days, day)
		covered += length
	}
	if covered == policy.Week {
		return []slurm.Recurrence{{}}
	}
	repeat := map[string]string{"[0 1 2 3 4 5 6]": "DAILY", "[1 2 3 4 5]": "WEEKDAY", "[0 6]": "WEEKEND"}[fmt.Sprint(days)]
	if repeat == "" || slices.ContainsFunc(weekly, func(r slurm.Recurrence) bool { return r.Length != weekly[0].Length }) {
		return weekly
	}
	return []slurm.Recurrence{{Repeat: repeat, Days: days, Start: weekly[0].Start, Length: weekly[0].Length}}
}

// logReservationExtent records the statuses of the keys that define a reservation's nodes and times.
func (l *lowering) logReservationExtent(r *slurm.Reservation, original *maui.Reservation) {
	reservationSubject := l.getReservationSubject(r.Name)
	for _, key := range []string{"hosts", "classes", "maui.HOSTLIST"} {
		reservationSubject.MarkCarried(key, "Nodes")
	}
	for _, key := range []string{"nodes", "cores", "features", "maui.TASKCOUNT", "maui.NODEFEATURES", "maui.RESOURCES", "maui.TPN", "maui.PARTITION"} {
		if setting.SRCfg.HostList.IsSet(original.Settings) {
			reservationSubject.MarkCarried(key, "Nodes")
		} else {
			reservationSubject.MarkApproximated(key, "Nodes", "It always holds "+hostlist.Compress(r.Hosts)+", as Maui would choose on an idle cluster. A host that is down is not replaced.")
		}
		if r.Cores != nil {
			reservationSubject.MarkApproximated(key, "CoreCnt", "Slurm does not keep the jobs of another reservation off a node of which only some cores are reserved.")
		}
	}
	first := r.Recurrences[0]
	for _, key := range []string{"days", "hours", "starts", "ends", "maui.PERIOD", "maui.DAYS", "maui.STARTTIME", "maui.ENDTIME", "maui.WSTARTTIME", "maui.WENDTIME"} {
		if first.Repeat == "" {
			reservationSubject.MarkCarried(key, "EndTime")
			continue
		}
		reservationSubject.MarkCarried(key, "Flags="+first.Repeat)
		if first.Length%policy.Minute != 0 {
			reservationSubject.MarkApproximated(key, "Duration", "Slurm rounds its length up to a whole minute.")
		}
	}
	for _, key := range []string{"depth", "maui.DEPTH"} {
		reservationSubject.MarkApproximated(key, "", "Slurm has no depth: it keeps every job clear of the next occurrence, however far ahead that is.")
	}
}

// markOverlaps sets Overlaps on the reservations that hold the same host at the same time, and logs a lost restriction:
// Maui admits a job that both admit, and Slurm one that either admits. It skips a reservation that admits nobody, which
// still takes precedence. sources has the Maui reservation of each, in order.
func (l *lowering) markOverlaps(sources []*maui.Reservation) {
	reservations := l.Output.Reservations
	for i, reservation := range reservations {
		for j, other := range reservations[:i] {
			if reservation.IsClosed() || other.IsClosed() || !haveCommonHost(sources[i], sources[j]) || !overlapInTime(reservation, other, sources[i], sources[j]) {
				continue
			}
			reservation.Overlaps = true
			other.Overlaps = true
			note := "It shares hosts and hours with reservation " + other.Name + ". Maui lets in the jobs that both admit, and Slurm those that either admits."
			reservationSubject := l.getReservationSubject(reservation.Name)
			for _, key := range []string{"hosts", "classes", "nodes", "cores", "maui.HOSTLIST", "maui.TASKCOUNT"} {
				reservationSubject.MarkLostRestriction(key, note)
			}
		}
	}
}

// haveCommonHost reports whether a and b share a node that at least one of them reserves entirely.
func haveCommonHost(a, b *maui.Reservation) bool {
	holdsPart := func(whole, parts *maui.Reservation) bool {
		for node := range parts.PartialCores {
			if whole.Nodes.Test(uint(node)) {
				return true
			}
		}
		return false
	}
	return a.Nodes.IntersectionCardinality(b.Nodes) > 0 || holdsPart(a, b) || holdsPart(b, a)
}

// haveCommonTime reports whether an interval of a overlaps one of b, modulo one week. All must start within the same
// week.
func haveCommonTime(a, b []recurrence.Interval) bool {
	const length = int64(policy.Week)
	for _, one := range a {
		for _, other := range b {
			for _, shift := range []int64{-length, 0, length} {
				if one.Overlap(recurrence.Interval{Start: other.Start + shift, End: other.End + shift}) > 0 {
					return true
				}
			}
		}
	}
	return false
}

// nameRecurrences sets the Name of each of r.Recurrences, under which Slurm knows it: "qp.", the name of r, the date or
// weekday if needed, and a checksum of its settings.
func nameRecurrences(r *slurm.Reservation) {
	safeName := slurm.SanitizeName(r.Name)
	for i := range r.Recurrences {
		occurrence := &r.Recurrences[i]
		name := reservationPrefix + safeName
		if len(r.Recurrences) > 1 && occurrence.Until == 0 {
			name += "." + strings.ToLower(recurrence.Weekdays[occurrence.Days[0]])
		}
		if occurrence.Until != 0 {
			name = reservationPrefix + safeName + occurrence.From.Format(".20060102")
		}
		settings := fmt.Sprintln(r.Name, r.Hosts, r.Cores, r.Users, r.Groups, r.Access != nil, r.Overlaps, occurrence.Days, int64(occurrence.Start), int64(occurrence.Length))
		if occurrence.Until != 0 {
			settings += fmt.Sprintln(occurrence.From, occurrence.Until)
		}
		occurrence.Name = fmt.Sprintf("%s.%08x", name, crc32.ChecksumIEEE([]byte(settings)))
	}
}
