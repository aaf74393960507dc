package coverage_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// formatUnsupported returns the unsupported settings of one line of maui.cfg, concatenated. It fails the test if one has no
// source range.
func formatUnsupported(t *testing.T, line string, analysis schema.Analysis) string {
	t.Helper()
	cluster := &policy.Cluster{}
	if err := maui.ReadConfig(cluster, &policy.StatementLog{}, diag.NewFile("maui.cfg", []byte(line+"\n")), nil); err != nil {
		t.Fatal(err)
	}
	text := ""
	for _, setting := range coverage.ListUnsupported(cluster, analysis) {
		text += setting.String()
		if !setting.Range.IsValid() {
			t.Errorf("%s: no source range", line)
		}
	}
	return text
}

func TestListUnsupported_InSimulation(t *testing.T) {
	for line, expected := range map[string]string{
		"USERCFG[ana] FSTARGET=20+":                "",
		"LOGLEVEL 3":                               "",
		"BACKFILLPOLICY BESTFIT":                   "",
		"BACKFILLPOLICY PREEMPT":                   "BACKFILLPOLICY PREEMPT",
		"BACKFILLPOLICY[west] BESTFIT":             "BACKFILLPOLICY[west] BESTFIT",
		"RESERVATIONDEPTH[1] 4":                    "",
		"ALLOCLOCALITYPOLICY FORCED":               "ALLOCLOCALITYPOLICY FORCED",
		"NODESETDELAY 1:00:00":                     "",
		"NODECPUOVERCOMMITFACTOR 0":                "",
		"NODECPUOVERCOMMITFACTOR 1.5":              "NODECPUOVERCOMMITFACTOR 1.5",
		"USERCFG[ana] MAXNODE=4":                   "",
		"RMCFG[base] TYPE=PBS":                     "",
		"QOSCFG[q] QFLAGS=NOBF":                    "",
		"QOSCFG[q] QFLAGS=NOBF,PREEMPTSPV":         "QOSCFG[q] QFLAGS=PREEMPTSPV",
		"NODECFG[n1] PRIORITYF='APROCS - 2*USAGE'": "NODECFG[n1] PRIORITYF=USAGE",
	} {
		if actual := formatUnsupported(t, line, schema.Simulation); actual != expected {
			t.Errorf("%s: actual %q, expected %q", line, actual, expected)
		}
	}
}

func TestListUnsupported_OnlyInLiveScheduling(t *testing.T) {
	for line, expected := range map[string]string{
		"USERCFG[ana] FSTARGET=20%":       "USERCFG[ana] FSTARGET=20%",
		"BYPASSWEIGHT 0":                  "",
		"BYPASSWEIGHT 5":                  "BYPASSWEIGHT 5",
		"RESERVATIONPOLICY NEVER":         "",
		"RESERVATIONPOLICY HIGHEST":       "RESERVATIONPOLICY HIGHEST",
		"QOSCFG[q] QFLAGS=NOBF,PREEMPTOR": "QOSCFG[q] QFLAGS=PREEMPTOR",
		"FEEDBACKPROGRAM /bin/true":       "FEEDBACKPROGRAM /bin/true",
	} {
		if actual := formatUnsupported(t, line, schema.LiveScheduling); actual != expected {
			t.Errorf("%s: actual %q, expected %q", line, actual, expected)
		}
		if actual := formatUnsupported(t, line, schema.Simulation); actual != "" {
			t.Errorf("%s: %q is unsupported in a simulation", line, actual)
		}
	}
}
