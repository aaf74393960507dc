package reservations

import (
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lowerDatedReservations adds one reservation for each dated declaration, with a Recurrence for each of its
// occurrences. It returns the first occurrence of each, under the declaration's name. It omits a declaration that
// reserves no host.
func (l *lowering) lowerDatedReservations() []*maui.Reservation {
	var sources []*maui.Reservation
	byDeclaration := map[string]*slurm.Reservation{}
	for _, original := range l.Maui.ListDatedReservations(0) {
		dated := l.Maui.Cluster.DatedReservations.Get(original.Name)
		occurrence := slurm.Recurrence{From: dated.From.Value, Until: dated.Until.Value}
		if reservation := byDeclaration[dated.Declaration]; reservation != nil {
			reservation.Recurrences = append(reservation.Recurrences, occurrence)
			continue
		}
		original.Name = dated.Declaration
		reservation := &slurm.Reservation{Name: dated.Declaration, Range: dated.Range, Recurrences: []slurm.Recurrence{occurrence}}
		reservation.Hosts, reservation.Cores = listReservedHosts(l.Maui, original)
		if len(reservation.Hosts) == 0 {
			continue
		}
		byDeclaration[dated.Declaration] = reservation
		l.getReservationSubject(dated.Declaration).MarkCarried("from", "StartTime")
		l.getReservationSubject(dated.Declaration).MarkCarried("until", "EndTime")
		l.logReservationExtent(reservation, original)
		l.Output.Reservations = append(l.Output.Reservations, reservation)
		sources = append(sources, original)
	}
	return sources
}

// overlapInTime reports whether a and b are ever active together. sourceA and sourceB are the Maui reservations that
// they were converted from, which say whether each is dated and give a standing one's calendar. Two dated reservations
// are compared by date, and any other pair modulo one week.
func overlapInTime(a, b *slurm.Reservation, sourceA, sourceB *maui.Reservation) bool {
	if !sourceA.IsAdministrative || !sourceB.IsAdministrative {
		return haveCommonTime(foldIntoWeek(a, sourceA), foldIntoWeek(b, sourceB))
	}
	for _, first := range a.Recurrences {
		for _, second := range b.Recurrences {
			if first.From < second.Until && second.From < first.Until {
				return true
			}
		}
	}
	return false
}

// foldIntoWeek returns the intervals of a reservation, moved by whole weeks to start in the week of recurrence.FirstSunday.
// source is the Maui reservation that it was converted from. A dated interval is cut to one week.
func foldIntoWeek(reservation *slurm.Reservation, source *maui.Reservation) []recurrence.Interval {
	if !source.IsAdministrative {
		return listWeekInstances(source)
	}
	var intervals []recurrence.Interval
	for _, occurrence := range reservation.Recurrences {
		start := recurrence.FirstSunday + int64(occurrence.From.GetWeekTime())
		intervals = append(intervals, recurrence.Interval{Start: start, End: start + min(int64(occurrence.Until-occurrence.From), int64(policy.Week))})
	}
	return intervals
}
