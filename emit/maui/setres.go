package maui

import (
	_ "embed"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/lang/qsub"
)

//go:embed setres.sh
var setresFunctions string

// FormatSetresScript returns an idempotent shell script that runs setres for each of calls, or "" if there are none.
// The script also releases the reservations that qpolicy created and that are not among calls.
func FormatSetresScript(calls []setres.Call) string {
	if len(calls) == 0 {
		return ""
	}
	var script strings.Builder
	script.WriteString(emit.Shebang + emit.Header + setresFunctions + "\n")
	for _, call := range calls {
		script.WriteString("reserve " + call.Reservation.Until.Value.Format("20060102150405"))
		for _, argument := range append([]string{call.Name}, call.Arguments...) {
			script.WriteString(" " + qsub.Quote(argument))
		}
		script.WriteString("\n")
	}
	script.WriteString("release_others\nexit $status\n")
	return script.String()
}
