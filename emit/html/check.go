package html

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/overview"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/report/check"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
)

// RenderCheck renders the HTML page of "qpolicy check".
func RenderCheck(site overview.Site, result lint.Result) ([]byte, error) {
	summary := format.MapSlice(check.RenderSummaryLines(result, true), format.StripColors)
	p := &page{
		Command:    "check",
		Subject:    site.Name,
		Status:     statusSuccess,
		Title:      summary[0],
		Summary:    summary[1:],
		KeyFigures: listObjectCounts(site),
		Sides:      []*siteCharts{newSiteCharts("", site)},
	}
	findings := secret.RedactFindings(result.Findings)
	slices.SortStableFunc(findings, func(a, b diag.Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	if len(findings) > 0 && findings[0].Severity >= diag.Warning {
		p.Status = status(findings[0].Severity.String())
	}
	p.addCardSection("findings", "Findings", "finding", findings, newFindingCard)
	return p.render()
}

// listObjectCounts returns the nonzero counts of the site's objects, such as queues or partitions, nodes and reservations.
func listObjectCounts(site overview.Site) []keyFigure {
	var figures []keyFigure
	addCount := func(label string, count int) {
		if count > 0 {
			figures = append(figures, keyFigure{Label: label, Value: formatInteger(count)})
		}
	}
	if site.Slurm != nil {
		addCount("partitions", len(site.Slurm.Partitions))
		addCount("nodes", site.Slurm.CountNodes())
		addCount("associations", len(site.Slurm.Database.Associations))
		addCount("QOS", len(site.Slurm.Database.QOS))
	}
	if site.Config == nil {
		return figures
	}
	addCount("queues", len(site.Flow.Queues))
	addCount("node classes", len(site.Flow.Classes))
	addCount("nodes", len(site.Config.Nodes))
	addCount("cores", site.Config.TotalCores)
	addCount("reservations", len(site.Reservations))
	return figures
}
