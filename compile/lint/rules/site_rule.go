package rules

import (
	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/siterules"
	"github.com/qpolicy/qpolicy/lang/diag"
)

var siteRule = &lint.Rule{
	Name:       "site-rule",
	Severity:   diag.Error,
	Summary:    "The site violates one of its own rules in a .cue file, or such a rule is invalid.",
	Effect:     "The rule's own message gives the effect. A rule may lower the severity of its findings.",
	Fix:        "Change the setting, or the rule.",
	Bad:        lint.Example{Rules: `queue: "half-a-day": require: max: walltime: <=12*hour`},
	Good:       lint.Example{Rules: `queue: "a-week": require: max: walltime: <=7*day`},
	Schedulers: lint.AllSchedulers,
	Run: func(p *lint.Pass) {
		if len(p.Rules) == 0 {
			return
		}
		var site *export.Site
		if p.IsNativeSlurm() {
			site = export.NewSlurmSite(p.Slurm)
		} else {
			site = export.NewSite(p.MauiConfig())
		}
		for _, finding := range siterules.Check(p.Rules, site) {
			p.Report(finding)
		}
	},
}
