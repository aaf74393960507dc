package doctor

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/remediation"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
)

const exampleShowconfigHeader = "# Maui version 3.3.1 (PID: 4242)\n"

var configNotInForceRule = &rootcause.Rule{
	Name:     "maui-config-not-in-force",
	Severity: diag.Warning,
	Summary:  "A parameter has a different value in showconfig than in maui.cfg.",
	Effect:   "Maui reads maui.cfg only at startup. Either an edit has not taken effect, or a changeparam will be lost at the next restart.",
	Fix:      "Put the intended value into maui.cfg, and restart Maui.",
	Bad:      lint.Example{Maui: "BACKFILLPOLICY BESTFIT", Showconfig: exampleShowconfigHeader + "BACKFILLPOLICY[0]  NONE"},
	Good:     lint.Example{Maui: "BACKFILLPOLICY BESTFIT", Showconfig: exampleShowconfigHeader + "BACKFILLPOLICY[0]  BESTFIT"},
	Run:      reportParameterDrift,
}

// reportParameterDrift reports, as one cause, the parameters whose value in showconfig differs from that in maui.cfg.
func reportParameterDrift(p *rootcause.Pass) {
	if len(p.Drift) == 0 {
		return
	}
	var cause rootcause.Cause
	var names []string
	for _, drift := range p.Drift {
		names = append(names, drift.Name)
		if drift.File != nil {
			cause.AddEvidence(drift.File.Range, "the value in maui.cfg")
			cause.AddEvidence(drift.ShowconfigRange, "the running value")
		} else {
			cause.AddEvidence(drift.ShowconfigRange, "the running value; maui.cfg does not set it")
		}
	}
	cause.Message = fmt.Sprintf("the running Maui differs from maui.cfg in %s", strings.Join(names, ", "))
	cause.RemediationCommands = []string{"# to keep the running value, put it into maui.cfg; to apply the value in maui.cfg:", remediation.RestartMaui}
	p.ReportCause(cause)
}
