package maui_test

import (
	"io/fs"
	"strings"
	"testing"

	"pgregory.net/rapid"

	native "github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/policytest"
	"github.com/qpolicy/qpolicy/policy/schema"
)

func readConfig(text string) (*policy.Cluster, policy.StatementLog) {
	var c policy.Cluster
	var log policy.StatementLog
	_ = native.ReadConfig(&c, &log, diag.NewFile("maui.cfg", []byte(text)), func(string) (*diag.File, error) { return nil, fs.ErrNotExist })
	return &c, log
}

func TestFormatConfig_ReadsBackUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := policytest.NewMauiGenerator().Draw(t, "cluster")
		text := maui.FormatConfig(c)
		reread, log := readConfig(text)
		for _, d := range clusterdiff.Compare(c, reread) {
			t.Fatalf("%s\n%s", d, text)
		}
		for _, entry := range log {
			if entry.Status != policy.Applied {
				t.Fatalf("%s: %s: %s\n%s", entry.Range, entry.Status, entry.Message, text)
			}
		}
	})
}

func TestFormatConfig_GroupsAndAligns(t *testing.T) {
	c, _ := readConfig("USERCFG[alice] QLIST=lo QDEF=lo MAXJOB=2,4\nDEFERTIME 90\nENABLEMULTIREQJOBS yes\nSERVERHOST head\n")
	c.Maui.Parameters.Find("ENABLEMULTIREQJOBS").Explanation = "else requests with a plus are held"
	expected := emit.Header + `
# Server
SERVERHOST  head

# Scheduling
DEFERTIME           00:01:30
# else requests with a plus are held
ENABLEMULTIREQJOBS  TRUE

# Users
USERCFG[alice]  QDEF=lo QLIST=lo MAXJOB=2,4
`
	if actual := maui.FormatConfig(c); actual != expected {
		t.Errorf("actual\n%s\nexpected\n%s", actual, expected)
	}
}

func TestFormatConfig_SanitizesNamesAndComments(t *testing.T) {
	var c policy.Cluster
	c.Maui.GetOrCreateSection(schema.UserCfg, "a\nADMIN1 ALL", diag.Range{}).Set(policy.Setting{Name: "QDEF", Value: policy.Text("x MAXJOB=1\\"), Explanation: "#INCLUDE other.cfg"})
	text := maui.FormatConfig(&c)
	reread, _ := readConfig(text)
	if len(reread.Maui.Parameters) != 0 || len(reread.Maui.Sections.All()[0].Settings) != 1 || strings.Contains(text, "#INCLUDE") {
		t.Errorf("a name or a reason became configuration:\n%s", text)
	}
}
