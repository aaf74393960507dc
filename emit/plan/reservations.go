package plan

import (
	"strings"

	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/qsub"
)

// FormatReservationCommands returns the shell commands for changes, in execution order: creations, then releases. A creation
// whose arguments are unknown is a comment.
func FormatReservationCommands(changes plan.ReservationChanges) []string {
	var commands []string
	for _, call := range changes.Creations {
		commands = append(commands, FormatSetresCommand(call))
	}
	for _, reservation := range changes.Releases {
		commands = append(commands, FormatReleaseCommand(reservation))
	}
	return commands
}

// FormatSetresCommand returns the shell command for call, or a comment if its arguments are unknown.
func FormatSetresCommand(call setres.Call) string {
	if call.Arguments == nil {
		return "# the arguments of setres for " + call.Name + " are unknown"
	}
	words := []string{"setres"}
	for _, argument := range call.Arguments {
		words = append(words, qsub.Quote(argument))
	}
	return strings.Join(words, " ")
}

// FormatReleaseCommand returns the shell command that releases a reservation. If its ID is unknown, the
// command has the counter 0, which Maui gives the first reservation of a name.
func FormatReleaseCommand(reservation plan.OwnedReservation) string {
	if reservation.ID == "" {
		return "releaseres " + qsub.Quote(reservation.Call.Name+".0")
	}
	return "releaseres " + qsub.Quote(reservation.ID)
}
