// Package plan formats a plan as text, Markdown, JSON or a qmgr script.
package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Report is a plan with everything that is printed about it.
type Report struct {
	Changes                  *plan.Changes
	Commands                 []string // one for each of Changes.Steps
	OldMauiText, NewMauiText string   // maui.cfg before and after the plan
	DroppedMauiLines         []string // statements that may have an effect and that NewMauiText lacks
}

// formatSummary returns the first line of a plan.
func (r *Report) formatSummary() string {
	changes := r.Changes
	switch {
	case changes.IsEmpty() && r.OldMauiText != r.NewMauiText:
		return "No changes in meaning; the text of maui.cfg is replaced."
	case changes.IsEmpty() && len(changes.ManualEdits) > 0:
		return "No changes that qmgr can make."
	case changes.IsEmpty():
		return "No changes."
	}
	changeCount := changes.CountObjects(clusterdiff.Changed, clusterdiff.Reordered) + min(len(changes.Drift), 1)
	return fmt.Sprintf("Plan: %d to add, %d to change, %d to delete.", changes.CountObjects(clusterdiff.Added), changeCount, changes.CountObjects(clusterdiff.Removed))
}

// formatMauiDiff returns the unified diff of maui.cfg, with secrets withheld. A line on which only a secret changes
// still appears as changed.
func (r *Report) formatMauiDiff() string {
	return emit.RenderUnifiedDiff("maui.cfg", r.OldMauiText, r.NewMauiText)
}

// section is a titled list of lines.
type section struct {
	title    string
	language string // of its Markdown code block
	lines    []string
}

// listSections returns the non-empty sections of the text and Markdown formats.
func (r *Report) listSections() []section {
	diffLines := strings.FieldsFunc(strings.ReplaceAll(r.formatMauiDiff(), "\r\n", "\n"), func(character rune) bool { return character == '\n' })
	sections := removeEmptySections([]section{
		{title: "Changes", language: "diff", lines: r.formatObjects()},
		{title: "Commands", language: "text", lines: redactLines(r.Commands)},
		{title: "maui.cfg", language: "diff", lines: diffLines},
	})
	return append(sections, r.listNoteSections()...)
}

// listNoteSections returns the non-empty sections other than the changes, the qmgr commands and the diff: restarts,
// reservation commands, and what is dropped, lost or left undone.
func (r *Report) listNoteSections() []section {
	var sections []section
	for _, restart := range r.Changes.Restarts {
		sections = append(sections, section{title: "Restart " + string(restart.Daemon), lines: FormatNotes(restart.Reasons)})
	}
	return removeEmptySections(append(sections,
		section{title: "Reservation commands", language: "sh", lines: FormatReservationCommands(r.Changes.Reservations)},
		section{title: "Dropped from maui.cfg, though it may have an effect", lines: redactLines(r.DroppedMauiLines)},
		section{title: "By hand, in server_priv/nodes while pbs_server is stopped", lines: FormatNotes(r.Changes.ManualEdits)},
		section{title: "Lost when pbs_server restarts", lines: FormatNotes(r.Changes.Volatile)},
		section{title: "Left alone", lines: FormatNotes(r.Changes.Skipped)},
	))
}

func removeEmptySections(sections []section) []section {
	return slices.DeleteFunc(sections, func(candidate section) bool { return len(candidate.lines) == 0 })
}

// redactLines returns a non-nil copy of lines without secrets.
func redactLines(lines []string) []string {
	redacted := make([]string, len(lines))
	for i, line := range lines {
		redacted[i] = secret.Redact(line)
	}
	return redacted
}

// FormatNotes returns one line for each note, which starts with the note's objects if it has a scope. The result is not nil,
// and is not redacted.
func FormatNotes(notes []plan.Note) []string {
	lines := make([]string, len(notes))
	for i, note := range notes {
		lines[i] = note.Text
		if note.Scope != "" {
			lines[i] = FormatLabel(note.Scope, note.Objects...) + ": " + note.Text
		}
	}
	return lines
}

// FormatLabel names objects of one scope in the daemon's notation: "queue batch", "nodes n[1-4]", "USERCFG[alice]". It returns
// "maui.cfg" for Maui's parameters, and only the scope if there is no name.
func FormatLabel(scope schema.Scope, names ...string) string {
	list := strings.Join(names, ", ")
	if isNodeScope(scope) {
		list = hostlist.Compress(names)
	}
	switch {
	case scope == schema.Parameter:
		return "maui.cfg"
	case list == "":
		return string(scope)
	case !scope.IsTorque() && scope != policy.DatedReservationScope:
		return fmt.Sprintf("%s[%s]", scope, list)
	case len(names) > 1:
		return fmt.Sprintf("%ss %s", scope, list)
	}
	return fmt.Sprintf("%s %s", scope, list)
}

// isNodeScope reports whether scope is Torque's node or Maui's NODECFG.
func isNodeScope(scope schema.Scope) bool { return scope == schema.Node || scope == schema.NodeCfg }

var changeMarkers = map[clusterdiff.Kind]string{clusterdiff.Added: "+", clusterdiff.Removed: "-", clusterdiff.Changed: "~", clusterdiff.Reordered: "~"}

// formatObjects returns a heading and the edits for each changed object. Consecutive nodes with equal edits share one
// heading. The parameters in which the running Maui differs from maui.cfg come last.
func (r *Report) formatObjects() []string {
	var lines []string
	for objects := r.Changes.Objects; len(objects) > 0; {
		first := objects[0]
		editLines := formatEdits(first)
		names := []string{first.Name}
		for _, next := range objects[1:] {
			if !isNodeScope(first.Scope) || next.Scope != first.Scope || next.Kind != first.Kind || !slices.Equal(formatEdits(next), editLines) {
				break
			}
			names = append(names, next.Name)
		}
		objects = objects[len(names):]
		lines = append(lines, changeMarkers[first.Kind]+" "+FormatLabel(first.Scope, names...))
		lines = append(lines, editLines...)
	}
	if len(r.Changes.Drift) > 0 {
		lines = append(lines, "~ running Maui (showconfig differs from maui.cfg)")
		lines = append(lines, formatEdits(r.convertDrift())...)
	}
	return lines
}

// convertDrift returns the parameters in which the running Maui differs from maui.cfg, as a change to the object
// "running" of scope schema.Parameter.
func (r *Report) convertDrift() plan.Object {
	object := plan.Object{Kind: clusterdiff.Changed, Scope: schema.Parameter, Name: "running"}
	for _, drift := range r.Changes.Drift {
		object.Edits = append(object.Edits, drift.ToEdit())
	}
	return object
}

// formatEdits returns an indented line for each edit of object, or one line for a change of order.
func formatEdits(object plan.Object) []string {
	const indent = "    "
	switch {
	case object.Kind == clusterdiff.Reordered && object.Scope == schema.SRCfg:
		return []string{indent + "the order of the reservations"}
	case object.Kind == clusterdiff.Reordered:
		return []string{indent + "the order of the partitions"}
	}
	var lines []string
	for _, edit := range object.Edits {
		lines = append(lines, indent+formatEdit(object, edit))
	}
	return lines
}

// formatEdit returns "NAME = NEW" if object is added, "NAME: add A; remove B" if the items of an unordered list of Torque
// change, and otherwise "NAME: OLD -> NEW".
func formatEdit(object plan.Object, edit plan.Edit) string {
	if object.Kind == clusterdiff.Added {
		return edit.Setting + " = " + formatValue(edit.Setting, edit.New)
	}
	added, removed := edit.DiffItems()
	isUnorderedList := object.Scope.IsTorque() && edit.Setting != setting.Queue.RouteDestinations.Name
	if edit.Old == nil || edit.New == nil || len(added)+len(removed) == 0 || !isUnorderedList {
		return edit.Setting + ": " + secret.FormatChange(formatValue(edit.Setting, edit.Old), formatValue(edit.Setting, edit.New))
	}
	var clauses []string
	if len(added) > 0 {
		clauses = append(clauses, "add "+secret.WithholdBefore(formatValue(edit.Setting, added), "; remove ITEM"))
	}
	if len(removed) > 0 {
		clauses = append(clauses, "remove "+formatValue(edit.Setting, removed))
	}
	return edit.Setting + ": " + strings.Join(clauses, "; ")
}

// formatValue returns the value of the named setting for display: "unset" for nil, acl_hosts as a compressed host list, and secrets
// withheld.
func formatValue(name string, value policy.Value) string {
	if value == nil {
		return "unset"
	}
	if hosts, isList := value.(policy.List); isList && name == setting.Queue.ACLHosts.Name {
		return hostlist.Compress(hosts)
	}
	return secret.RedactValue(name, value.String())
}
