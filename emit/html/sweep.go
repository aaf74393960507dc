package html

import (
	"github.com/qpolicy/qpolicy/compile/sweep"
	"github.com/qpolicy/qpolicy/emit/format"
	sweepreport "github.com/qpolicy/qpolicy/emit/report/sweep"
	"github.com/qpolicy/qpolicy/engine/metrics/chart"
)

const maxVariantRows = 100

// variantTable is the ranking of a sweep.
type variantTable struct {
	Caption      string
	Header       variantRow
	Rows         []variantRow
	OmissionNote string
}

// variantRow has no Figures if it ties with the row above.
type variantRow struct{ Labels, Figures []string }

// RenderSweep renders the HTML page of "qpolicy simulate --vary". plots holds the run of the unmodified site, followed
// by that of the best variant if there is one.
func RenderSweep(siteName string, result *sweep.Result, plots []*chart.Data) ([]byte, error) {
	p := &page{
		Command:    "simulate --vary",
		Subject:    siteName,
		Status:     statusNote,
		Title:      sweepreport.RenderHeadline(result),
		Summary:    sweepreport.ListConclusionDetails(result),
		KeyFigures: listKeyFigures(result.Conclusion.Baseline.Statistics),
		Variants:   buildVariantTable(result),
		Sides:      []*siteCharts{{Label: "As written"}},
	}
	if result.Comparison != nil {
		p.Status = statusWarning
		if result.Conclusion.IsConfirmed && !result.LogMatch.IsPoor() {
			p.Status = statusSuccess
		}
		p.KeyFigures = compareKeyFigures(result.Comparison.Overall)
		p.Sides = append(p.Sides, &siteCharts{Label: p.Title})
	}
	p.addMatchCard(result.LogMatch)
	if result.Comparison != nil {
		p.addReplayDetails(result.Comparison, result.BestRun.Run.Jobs)
	}
	p.addCharts(plots)
	p.setWarnings(sweepreport.ListNotes(result))
	return p.render()
}

// buildVariantTable returns the ranking of the variants, with at most maxVariantRows rows.
func buildVariantTable(result *sweep.Result) *variantTable {
	labelCount := 1 + len(result.Keys)
	rows := format.MapSlice(sweepreport.ListTableRows(result), func(cells []string) variantRow {
		return variantRow{Labels: cells[:labelCount], Figures: cells[labelCount:]}
	})
	table := &variantTable{Caption: sweepreport.RenderCaption(result), Header: rows[0]}
	table.Rows, table.OmissionNote = truncateList(rows[1:], maxVariantRows, "row")
	return table
}
