package html

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/emit/format"
	comparisonreport "github.com/qpolicy/qpolicy/emit/report/comparison"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	maxCardCount       = 200 // in one list
	maxRelatedCount    = 12  // on one card
	maxExampleJobCount = 5
)

// cardList is a section of findings, changes, violations or reasons.
type cardList struct {
	ID, Title    string
	Cards        []card
	OmissionNote string
}

// card is a collapsible box with a message, a source excerpt and details.
type card struct {
	Status      status
	Kind        string
	Code        string // a rule ID, key or reason code
	Message     string
	Excerpt     []string
	Details     []cardDetail
	IsCollapsed bool
}

// cardDetail is a labelled line of a card. Code is shown in a monospace font, before Text.
type cardDetail struct{ Label, Code, Text string }

// addCardSection adds to the page a section with a card, a collapsible box, for each of the first maxCardCount items.
// It adds nothing if there are no items. id is the section's HTML ID, and itemNoun names an item in the count of those
// omitted.
func (p *page) addCardSection[T any](id, title, itemNoun string, items []T, newCard func(T) card) {
	if len(items) == 0 {
		return
	}
	shown, omissionNote := truncateList(items, maxCardCount, itemNoun)
	p.CardLists = append(p.CardLists, cardList{ID: id, Title: title, Cards: format.MapSlice(shown, newCard), OmissionNote: omissionNote})
}

// addUnstartedCards adds a section with a card for each of groups, the jobs that never started for one reason. The
// groups' indexes refer to jobs.
func (p *page) addUnstartedCards(id, title string, cardStatus status, groups []metrics.UnstartedGroup, jobs []policy.Job) {
	p.addCardSection(id, title, "reason", groups, func(group metrics.UnstartedGroup) card {
		examples := group.JobIndexes[:min(len(group.JobIndexes), maxExampleJobCount)]
		exampleIDs := format.MapSlice(examples, func(index int) string { return jobs[index].ID })
		details := []cardDetail{{Label: "such as", Text: strings.Join(exampleIDs, ", ")}}
		if group.Reason.Help != "" {
			details = append(details, cardDetail{Label: "help", Text: group.Reason.Help})
		}
		return card{
			Status:  cardStatus,
			Kind:    formatCount(len(group.JobIndexes), "job"),
			Code:    string(group.Reason.Code),
			Message: group.Reason.Message,
			Excerpt: renderExcerptLines(group.Reason.Range, ""),
			Details: details,
		}
	})
}

// newFindingCard returns the card of a finding, with its excerpt, its first maxRelatedCount related lines, its witness and its
// help. The card is collapsed if the finding is a note.
func newFindingCard(finding diag.Finding) card {
	var details []cardDetail
	shownRelated, omissionNote := truncateList(finding.Related, maxRelatedCount, "related line")
	for _, related := range shownRelated {
		details = append(details, cardDetail{Label: "see", Text: format.PrependLocation(related.Range, related.Message)})
	}
	if omissionNote != "" {
		details = append(details, cardDetail{Text: omissionNote})
	}
	if finding.Witness != "" {
		// An outcome already names the submitter.
		text := cmp.Or(finding.Outcome, comparisonreport.RenderSubmitter(finding.Submitter))
		details = append(details, cardDetail{Label: "witness", Code: finding.Witness, Text: text})
	}
	if finding.Help != "" {
		details = append(details, cardDetail{Label: "help", Text: finding.Help})
	}
	return card{
		Status:      status(finding.Severity.String()),
		Kind:        finding.Severity.String(),
		Code:        finding.Rule,
		Message:     finding.Message,
		Excerpt:     renderExcerptLines(finding.Range, finding.Label),
		Details:     details,
		IsCollapsed: finding.Severity == diag.Note,
	}
}

// renderExcerptLines returns the uncoloured lines of the source excerpt of sourceRange, with label beside its carets.
func renderExcerptLines(sourceRange diag.Range, label string) []string {
	excerpt := format.StripColors(format.RenderExcerpt(sourceRange, label, diag.Error))
	return strings.FieldsFunc(excerpt, func(r rune) bool { return r == '\n' })
}
