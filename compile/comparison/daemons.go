package comparison

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// listDaemonFailures returns an entry for compare.Result.Unknown for each finding that a daemon of either site does not
// work, because the proof assumes that they do. A mere warning counts only if the other site lacks it, and both have
// the same kinds of file and both or neither are for Moab.
func listDaemonFailures(oldSite, newSite *compile.Site) []behavior.Edit {
	sides := []struct {
		name     string
		findings diag.Findings
	}{
		{name: behavior.OldSide, findings: rules.FindDaemonFailures(oldSite)},
		{name: behavior.NewSide, findings: rules.FindDaemonFailures(newSite)},
	}
	const comparedComponents = policy.ServerComponent | policy.MauiComponent
	haveSameInputs := oldSite.Cluster.LoadedComponents&comparedComponents == newSite.Cluster.LoadedComponents&comparedComponents &&
		oldSite.Cluster.Maui.Moab == newSite.Cluster.Maui.Moab
	var edits []behavior.Edit
	for index, side := range sides {
		otherFindings := sides[1-index].findings
		for _, finding := range side.findings {
			isSameFailure := func(other diag.Finding) bool { return other.Rule == finding.Rule && other.Message == finding.Message }
			if finding.Severity < diag.Error && (!haveSameInputs || slices.ContainsFunc(otherFindings, isSameFailure)) {
				continue
			}
			edits = append(edits, behavior.Edit{
				Range:   finding.Range,
				Message: fmt.Sprintf("a daemon of the %s site may not work: %s [%s]", side.name, finding.Message, finding.Rule),
				Topic:   behavior.DaemonFailure,
				Subject: finding.Rule + " " + strings.Join(strings.Fields(finding.Range.Line().Text()), " "),
				Side:    side.name,
				Rule:    finding.Rule,
			})
		}
	}
	return edits
}
