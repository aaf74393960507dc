package maui

import (
	"fmt"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// privilegedAdminLevels are the ADMIN parameters in which ALL is harmful, with its effect.
var privilegedAdminLevels = []struct {
	key    setting.Key[policy.List]
	effect string
}{
	{key: setting.Maui.Admin1, effect: "gives every user full control of the scheduler"},
	{key: setting.Maui.Admin2, effect: "lets every user modify any job"},
	{key: setting.Maui.Admin4, effect: "makes Maui accept requests with an invalid checksum"},
}

var everyoneIsAdmin = &lint.Rule{
	Name:     "everyone-is-admin",
	Severity: diag.Warning,
	Summary:  "ADMIN1, ADMIN2 or ADMIN4 contains ALL.",
	Effect: "Every user can cancel or reprioritise any job. ADMIN4 ALL makes Maui accept requests with an invalid checksum. " +
		"ADMIN3 ALL grants only read access, and is not reported.",
	Fix:        "List the administrators by name, and remove ADMIN4.",
	Bad:        lint.Example{Maui: "ADMIN2 ALL"},
	Good:       lint.Example{Maui: "ADMIN2 alice\nADMIN3 ALL"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, level := range privilegedAdminLevels {
			for name, source := range iterateNames(level.key.Find(p.Cluster.Maui.Parameters)) {
				if name == "ALL" {
					p.Report(diag.Finding{Range: source, Message: fmt.Sprintf("ALL in %s %s", level.key.Name, level.effect), Help: "list the users by name"})
				}
			}
		}
	},
}
