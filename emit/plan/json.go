package plan

import (
	"io"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
)

type jsonPlan struct {
	Changes             []jsonObject  `json:"changes"`
	Commands            []string      `json:"commands"`
	ReservationCommands []string      `json:"reservation_commands"`
	MauiDiff            string        `json:"maui_diff"`
	Restarts            []jsonRestart `json:"restarts"`
	ManualEdits         []string      `json:"by_hand"`
	Volatile            []string      `json:"lost_at_restart,omitempty"`
	Skipped             []string      `json:"left_alone"`
	Dropped             []string      `json:"dropped"`
}

type jsonObject struct {
	Action   clusterdiff.Kind `json:"action"`
	Scope    schema.Scope     `json:"scope"`
	Name     string           `json:"name"`
	Settings []jsonEdit       `json:"settings"`
}

type jsonEdit struct {
	Name string  `json:"name"`
	Old  *string `json:"old"`
	New  *string `json:"new"`
}

type jsonRestart struct {
	Daemon  plan.Daemon `json:"daemon"`
	Reasons []string    `json:"reasons"`
}

// WriteJSON writes the plan as JSON. An unset value is null; an empty array is never null.
func (r *Report) WriteJSON(w io.Writer) error {
	document := jsonPlan{
		Changes:             []jsonObject{},
		Commands:            redactLines(r.Commands),
		ReservationCommands: redactLines(FormatReservationCommands(r.Changes.Reservations)),
		MauiDiff:            r.formatMauiDiff(),
		Restarts:            []jsonRestart{},
		Volatile:            FormatNotes(r.Changes.Volatile),
		ManualEdits:         FormatNotes(r.Changes.ManualEdits),
		Skipped:             FormatNotes(r.Changes.Skipped),
		Dropped:             redactLines(r.DroppedMauiLines),
	}
	for _, object := range r.Changes.Objects {
		document.Changes = append(document.Changes, newJSONObject(object))
	}
	if len(r.Changes.Drift) > 0 {
		document.Changes = append(document.Changes, newJSONObject(r.convertDrift()))
	}
	for _, restart := range r.Changes.Restarts {
		document.Restarts = append(document.Restarts, jsonRestart{Daemon: restart.Daemon, Reasons: FormatNotes(restart.Reasons)})
	}
	return format.WriteJSON(w, document)
}

func newJSONObject(object plan.Object) jsonObject {
	edits := make([]jsonEdit, len(object.Edits))
	for i, edit := range object.Edits {
		edits[i] = jsonEdit{Name: edit.Setting, Old: formatNullable(edit.Setting, edit.Old), New: formatNullable(edit.Setting, edit.New)}
	}
	return jsonObject{Action: object.Kind, Scope: object.Scope, Name: object.Name, Settings: edits}
}

// formatNullable returns the value of the named setting with secrets withheld, or nil if it is unset.
func formatNullable(name string, value policy.Value) *string {
	if value == nil {
		return nil
	}
	return new(secret.RedactValue(name, value.String()))
}
