package rawsetting

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

func TestParse_NamesAndValues(t *testing.T) {
	// The expected text is "NAME = VALUE" in the daemon's syntax, or else "error: " and a substring of the message and help.
	for _, test := range []struct {
		scope          schema.Scope
		text, expected string
		isOverride     bool
	}{
		{scope: schema.Queue, text: "resources_max.walltime = 90m", expected: "resources_max.walltime = 01:30:00"},
		{scope: schema.Queue, text: `resources_max.walltime = "90"`, expected: "resources_max.walltime = 00:01:30"},
		{scope: schema.Queue, text: "resources_max.mem = 4GiB", expected: "resources_max.mem = 4gb"},
		{scope: schema.Queue, text: "enabled = none", expected: "enabled = <nil>"},
		{scope: schema.Queue, text: "resources_max = 1", expected: "error: needs the name of a resource"},
		{scope: schema.Queue, text: "enabled.x = true", expected: "error: takes no index or resource name"},
		{scope: schema.Queue, text: "enabled = [true, false]", expected: "error: takes one value, not a list"},
		{scope: schema.Queue, text: "total_jobs = 1", expected: "error: qmgr cannot set total_jobs"},
		{scope: schema.Parameter, text: "ADMIN1 = [root, maui]", expected: "ADMIN1 = root,maui"},
		{scope: schema.Parameter, text: "DEFERTIME = 30", expected: "error: add a unit"},
		{scope: schema.Parameter, text: "DEFERTIM = 1h", expected: `error: did you mean "DEFERTIME"`},
		{scope: schema.Parameter, text: `DEFERCOUNT = "3x"`, expected: "error: DEFERCOUNT"},
		{scope: schema.Parameter, text: `DEFERCOUNT = "3x"`, isOverride: true, expected: "DEFERCOUNT = 3"},
		{scope: schema.SlurmPartition, text: "MaxTime = 36h", expected: "MaxTime = 1-12:00:00"},
		{scope: schema.SlurmPartition, text: "Hidden = true", expected: "Hidden = YES"},
		{scope: schema.SlurmPartition, text: "DefMemPerCPU = 2GiB", expected: "DefMemPerCPU = 2048"},
		{scope: schema.SlurmPartition, text: "DefMemPerCPU = 1KiB", expected: "error: whole MiB"},
		{scope: schema.SlurmPartition, text: "ClusterName = c", expected: "error: at the top of a file"},
		{scope: schema.SlurmQOS, text: `usagefactor = "4"`, expected: "UsageFactor = 4"},
		{scope: schema.SlurmQOS, text: "Colour = 4", expected: "error: sacctmgr has no"},
	} {
		items, findings := lang.Parse(diag.NewFile("site.qp", []byte(test.text)))
		if len(findings) > 0 {
			t.Fatalf("%s: %v", test.text, findings)
		}
		c := &valuetype.Context{}
		parsed, isValid := Parse(c, test.scope, items[0], test.isOverride)
		if substring, isError := strings.CutPrefix(test.expected, "error: "); isError {
			if isValid || len(c.Findings) != 1 || !strings.Contains(c.Findings[0].Message+" "+c.Findings[0].Help, substring) {
				t.Errorf("%s: findings %v, expected %s", test.text, c.Findings, test.expected)
			}
		} else if actual := fmt.Sprint(parsed.Name, " = ", parsed.Value); !isValid || actual != test.expected {
			t.Errorf("%s: actual %s with %v, expected %s", test.text, actual, c.Findings, test.expected)
		}
	}
}
