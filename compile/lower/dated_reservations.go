package lower

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/policy"
)

// maxOccurrences bounds the occurrences of one dated reservation. Each takes one of a node's RESDEPTH entries.
const maxOccurrences = policy.MaxReservationsPerNode / 2

// occurrence is one interval of a dated reservation.
type occurrence struct {
	name        string
	from, until policy.DateTime
}

// lowerDatedReservation adds a policy.DatedReservation for each occurrence of r. It reports a reservation with none or
// too many, with a key that setres lacks, or with an occurrence named like another reservation.
func (l *lowerer) lowerDatedReservation(r *policy.Reservation) {
	occurrences := listOccurrences(r)
	switch {
	case len(occurrences) == 0:
		l.ReportError(errorlist.RuleConflict, r.Until.Range, "", "reservation %q has no occurrence from %s until %s", r.Name, r.From.Value, r.Until.Value)
		return
	case len(occurrences) > maxOccurrences:
		l.ReportError(errorlist.RulePastLimit, r.Until.Range, "choose an earlier until, or omit from and until to make it a standing reservation",
			"reservation %q has more than %d occurrences, and each is a separate reservation in Maui", r.Name, maxOccurrences)
		return
	}
	if !l.isSlurmOnly {
		l.checkSetresSupport(r, occurrences[0].name)
	}
	attributes := l.lowerExtentAndACL(r, len(occurrences))
	for _, interval := range occurrences {
		if interval.name != r.Name && l.intent.Reservations.Get(interval.name) != nil {
			l.ReportError(errorlist.RuleDuplicate, r.Range, "rename one of them", "the occurrence %q has the name of another reservation", interval.name)
			continue
		}
		l.cluster.DatedReservations.Put(interval.name, &policy.DatedReservation{
			Name:        interval.name,
			Declaration: r.Name,
			Range:       r.Range,
			From:        policy.NewOptional(interval.from, r.From.Range),
			Until:       policy.NewOptional(interval.until, r.Until.Range),
			Settings:    slices.Clone(attributes),
		})
	}
}

// maxSetresNameLength leaves space in Maui's 63 characters for the prefix "qp.", the dates, a checksum and a counter.
const maxSetresNameLength = 32

// checkSetresSupport reports what Maui's setres cannot create for a dated reservation: a count of cores, a QOS list, or
// an occurrenceName that is too long.
func (l *lowerer) checkSetresSupport(r *policy.Reservation, occurrenceName string) {
	if r.Cores.IsSet {
		l.ReportError(errorlist.RuleConflict, r.Cores.Range, "reserve whole nodes with hosts, classes or nodes",
			"a dated reservation cannot hold cores: after a restart, Maui reserves the whole of each partly reserved node")
	}
	if r.Allow.QOS.IsSet {
		l.ReportError(errorlist.RuleConflict, r.Allow.QOS.Range, "list users, groups, accounts or queues, or omit from and until to make it a standing reservation",
			"a dated reservation cannot list a QOS: Maui's setres -q sets the class list instead")
	}
	if len(occurrenceName) > maxSetresNameLength {
		l.ReportError(errorlist.RuleBadName, r.Range, "shorten the name", "the occurrence name %q is longer than %d characters", occurrenceName, maxSetresNameLength)
	}
}

// listOccurrences returns the recurring windows of r, clipped to from and until, or that whole interval if r does not
// recur. It stops in the week in which they exceed maxOccurrences. Each window is named after the day on which it
// starts before clipping, so moving from or until renames none.
func listOccurrences(r *policy.Reservation) []occurrence {
	from, until := r.From.Value, r.Until.Value
	windows := listWeeklyWindows(r)
	if windows == nil {
		return []occurrence{{name: r.Name, from: from, until: until}}
	}
	var occurrences []occurrence
	previousSunday := from.Add(-from.GetWeekTime() - policy.Week) // a window of the previous week may still be open
	for sunday := previousSunday; sunday < until && len(occurrences) <= maxOccurrences; sunday = sunday.Add(policy.Week) {
		for _, window := range windows {
			start, end := sunday.Add(window.From), sunday.Add(window.To)
			if start < until && from < end {
				occurrences = append(occurrences, occurrence{name: r.Name + start.Format("-20060102"), from: max(start, from), until: min(end, until)})
			}
		}
	}
	return occurrences
}

// listWeeklyWindows returns the windows that start in one week, as offsets from Sunday 00:00, or nil if r does not recur.
func listWeeklyWindows(r *policy.Reservation) []policy.Window {
	if r.Starts.IsSet {
		return []policy.Window{unwrapWindow(policy.Window{From: r.Starts.Value, To: r.Ends.Value}, policy.Week)}
	}
	if !r.Days.IsSet && !r.Hours.IsSet {
		return nil
	}
	hours := unwrapWindow(r.Hours.Value, policy.Day) // the zero window is the whole day
	var windows []policy.Window
	for day := range policy.Weekday(7) {
		if midnight := policy.Duration(day) * policy.Day; !r.Days.IsSet || slices.Contains(r.Days.Value, day) {
			windows = append(windows, policy.Window{From: midnight + hours.From, To: midnight + hours.To})
		}
	}
	return windows
}

// unwrapWindow moves an end that is not after the start into the next period.
func unwrapWindow(window policy.Window, period policy.Duration) policy.Window {
	if window.To <= window.From {
		window.To += period
	}
	return window
}
