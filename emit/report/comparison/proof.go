package comparison

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// RenderProofSummary renders the result of a proof in one line.
func RenderProofSummary(proof *behavior.Result) string {
	switch {
	case proof.IsEquivalent():
		return "no change in behaviour"
	case len(proof.Changes)+len(proof.Unknown) == 0:
		return "the change can only reorder jobs"
	case len(proof.Changes) == 0:
		return "unknown whether behaviour changes"
	}
	countByKind := map[behavior.Kind]int{}
	causes := proof.ListCauses()
	for _, cause := range causes {
		countByKind[cause.Kind]++
	}
	var counts []string
	for _, kind := range behavior.ListKinds() {
		if countByKind[kind] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", countByKind[kind], kind))
		}
	}
	summary := diag.FormatCount(len(causes), "change") + " in behaviour: " + strings.Join(counts, ", ")
	if len(proof.Unknown) > 0 {
		summary += "; there may be more"
	}
	return summary
}

// RenderSubmitter renders "as user ana, group lab", or "" if the submitter does not matter.
func RenderSubmitter(submitter diag.Submitter) string {
	var credentials []string
	if submitter.User != "" {
		credentials = append(credentials, "user "+submitter.User)
	}
	if len(submitter.Groups) > 0 {
		credentials = append(credentials, "group "+strings.Join(submitter.Groups, ","))
	}
	if len(credentials) == 0 {
		return ""
	}
	return "as " + strings.Join(credentials, ", ")
}

// detail is one labelled line below a change.
type detail struct{ label, text string }

// listOutcomeDetails returns the labelled lines that follow the witness of a change: its outcomes before and after, the
// affected jobs of each queue unless the message gives them, the edited lines, and the key that acknowledges it.
func listOutcomeDetails(cause behavior.Cause) []detail {
	details := []detail{{label: "before", text: cause.Before.Summary}, {label: "after", text: cause.After.Summary}}
	if !cause.HasUniformScope() {
		for _, member := range cause.Members {
			details = append(details, detail{label: "jobs", text: member.Message})
		}
	}
	for _, edit := range cause.Edits {
		details = append(details, detail{label: "line", text: renderEdit(edit)})
	}
	return append(details, detail{label: "key", text: cause.Key})
}

// renderEdit returns "FILE:LINE: message" for an edit, or only the message if it has no location.
func renderEdit(edit behavior.Edit) string { return format.PrependLocation(edit.Range, edit.Message) }

// editSection is a list of edits under a heading.
type editSection struct {
	heading string
	edits   []behavior.Edit
}

// listEditSections returns the non-empty lists of edits that belong to no change.
func listEditSections(proof *behavior.Result) []editSection {
	return slices.DeleteFunc([]editSection{
		{heading: "can change when jobs start, or which free nodes they get", edits: proof.Reorders},
		{heading: "unknown", edits: proof.Unknown},
		{heading: "changed, with no effect on jobs", edits: proof.Harmless},
	}, func(section editSection) bool { return len(section.edits) == 0 })
}
