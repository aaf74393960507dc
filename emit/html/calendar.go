package html

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/overview"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

const maxReservationRows = 120

// reservationCalendar shows the standing reservations from Monday to Sunday, and lists the dated ones.
type reservationCalendar struct {
	DayTicks     []tick
	Rows         []reservationRow
	OmissionNote string
}

type reservationRow struct {
	Name, Detail string
	IsDated      bool
	Bars         []reservationBar
}

// reservationBar is one instance of a reservation. X and Width are fractions of the week.
type reservationBar struct{ X, Width float64 }

// buildCalendar returns the weekly calendar of the site's first maxReservationRows reservations, or nil if it has none.
func buildCalendar(site overview.Site) *reservationCalendar {
	if len(site.Reservations) == 0 {
		return nil
	}
	week := overview.Week
	shown, omissionNote := truncateList(site.Reservations, maxReservationRows, "reservation")
	calendar := &reservationCalendar{OmissionNote: omissionNote}
	for midnight := week.StartTime; midnight < week.EndTime; midnight += int64(policy.Day) {
		calendar.DayTicks = append(calendar.DayTicks, tick{Position: week.Normalize(midnight), Label: formatTime(midnight, "Mon")})
	}
	for _, reservation := range shown {
		details := append([]string{describeHours(reservation), describeResources(site, reservation)}, describeACLs(reservation)...)
		row := reservationRow{Name: reservation.Name, Detail: strings.Join(details, " · "), IsDated: reservation.IsAdministrative}
		for _, instance := range reservation.Instances {
			x := week.Normalize(instance.Start)
			if width := week.Normalize(instance.End) - x; width > 0 {
				row.Bars = append(row.Bars, reservationBar{X: x, Width: width})
			}
		}
		calendar.Rows = append(calendar.Rows, row)
	}
	return calendar
}

// describeHours returns when a reservation is active: its dates, the times of its first instance, "always", "all day" or "never".
func describeHours(reservation overview.Reservation) string {
	layout := "15:04"
	period, start, end := reservation.Window()
	switch {
	case reservation.IsAdministrative:
		interval := reservation.SingleInstance
		return fmt.Sprintf("from %s until %s", policy.DateTime(interval.Start), policy.DateTime(interval.End))
	case reservation.IsPermanent():
		return "always"
	case len(reservation.Instances) == 0:
		return "never"
	case period == policy.Week:
		layout = "Mon 15:04"
	case start == 0 && end == policy.Day:
		return "all day"
	}
	first := reservation.Instances[0]
	return formatTime(first.Start, layout) + "–" + formatTime(first.End, layout)
}

// describeResources returns the cores and hosts that a reservation holds, as in "16 cores on n[1-2]", or why there are
// none.
func describeResources(site overview.Site, reservation overview.Reservation) string {
	switch {
	case !site.Config.Cluster.LoadedComponents.Has(policy.NodesComponent):
		return "no nodes file"
	case reservation.CoreCount == 0:
		return "reserves no node"
	default:
		return formatCount(reservation.CoreCount, "core") + " on " + reservation.HostList
	}
}

// describeACLs returns one phrase for each of USERLIST, GROUPLIST and the other access lists that is set.
func describeACLs(reservation overview.Reservation) []string {
	var phrases []string
	for _, attribute := range slices.Sorted(maps.Keys(maui.CredentialKindByACL)) {
		if acl := reservation.Find(attribute); acl != nil {
			phrases = append(phrases, fmt.Sprintf("for %s %s", maui.CredentialKindByACL[attribute], truncateText(2*maxNameLength, acl.Value.String())))
		}
	}
	return phrases
}
