package slurm

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

//go:embed reservations.sh
var reservationFunctions string

//go:embed dated.sh
var datedFunction string

//go:embed core_count.sh
var coreCountFunction string

// formatReservationScript returns reservations.sh, which creates the site's reservations and deletes those of earlier
// builds. A site without reservations has one too.
func formatReservationScript(site *slurm.Deployment) string {
	var names, open, closed strings.Builder
	functions := reservationFunctions
	if slices.ContainsFunc(site.Reservations, func(reservation *slurm.Reservation) bool { return reservation.Cores != nil }) {
		functions += coreCountFunction
	}
	if slices.ContainsFunc(site.Reservations, func(reservation *slurm.Reservation) bool { return reservation.Recurrences[0].Until != 0 }) {
		functions += datedFunction
	}
	for _, reservation := range site.Reservations {
		section := &open
		if reservation.IsClosed() { // these go last, because only a MAINT reservation may overlap existing ones
			section = &closed
		}
		section.WriteString("\n" + emit.FormatComment("reservation "+reservation.Name))
		for _, recurrence := range reservation.Recurrences {
			names.WriteString(" " + recurrence.Name)
			section.WriteString(formatReservationCommand(reservation, recurrence))
		}
	}
	return emit.Shebang + emit.Header + functions + "\nkeep_only" + names.String() + "\n" + open.String() + closed.String() + "\nexit $status\n"
}

// formatReservationCommand returns the line of reservations.sh that creates one recurrence: a call of dated, permanent
// or recurring.
func formatReservationCommand(reservation *slurm.Reservation, recurrence slurm.Recurrence) string {
	accessOption := "Users=-root" // all users but root; job_submit.lua decides on access
	flags := "FLEX,NO_HOLD_JOBS_AFTER"
	switch {
	case reservation.IsClosed():
		accessOption = "Users=root"
		flags = "MAINT"
	case reservation.Users != nil:
		accessOption = "Users=" + strings.Join(reservation.Users, ",")
		flags = "MAGNETIC," + flags
	case reservation.Groups != nil:
		accessOption = "Groups=" + strings.Join(reservation.Groups, ",")
		flags = "MAGNETIC," + flags
	}
	if reservation.Overlaps {
		flags += ",OVERLAP"
	}
	arguments := quoteForShell("Nodes="+slurm.FormatHostList(reservation.Hosts)) + " " + quoteForShell(accessOption)
	if reservation.Cores != nil {
		arguments += ` "CoreCnt=$(format_core_count ` + joinNumbers(reservation.Cores) + `)"`
	}
	if recurrence.Until != 0 {
		const layout = "2006-01-02T15:04:05"
		return fmt.Sprintf("dated %s %s %s %s %s\n", recurrence.Name, recurrence.From.Format(layout), recurrence.Until.Format(layout), flags, arguments)
	}
	if recurrence.Repeat == "" {
		return fmt.Sprintf("permanent %s %s %s\n", recurrence.Name, flags, arguments)
	}
	minutes := (recurrence.Length + policy.Minute - 1) / policy.Minute
	return fmt.Sprintf("recurring %s %s %s %s %d %s %s\n", recurrence.Name, recurrence.Repeat, joinNumbers(recurrence.Days), recurrence.Start, minutes, flags, arguments)
}

// joinNumbers returns numbers separated by commas.
func joinNumbers[T ~int](numbers []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}

// quoteForShell returns text in single quotes for sh, even if it needs none.
func quoteForShell(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
