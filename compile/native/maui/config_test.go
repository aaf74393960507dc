package maui

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// readConfigText reads text as the named file, and ignores the error of ReadConfig. includes holds the other files by name; any
// other name gives fs.ErrNotExist or, if it is absolute, fs.ErrPermission.
func readConfigText(name, text string, includes map[string]string) (*policy.Cluster, policy.StatementLog) {
	var c policy.Cluster
	var log policy.StatementLog
	_ = ReadConfig(&c, &log, diag.NewFile(name, []byte(text)), func(name string) (*diag.File, error) {
		if text, ok := includes[name]; ok {
			return diag.NewFile(name, []byte(text)), nil
		} else if strings.HasPrefix(name, "/") {
			return nil, fs.ErrPermission
		}
		return nil, fs.ErrNotExist
	})
	return &c, log
}

func TestReadConfig_SpecialFiles(t *testing.T) {
	for _, test := range []struct{ name, file, text, rules, model string }{
		{"Moab by name", "moab.cfg", "MAXJOB 2000\n DEFERTIME 60\nUSERCFG[a] MAXJOB=2 FLAGS=x\n", "moab-file", "DEFERTIME=00:01:00; USERCFG[a] MAXJOB=2"},
		{"Moab by content", "maui.cfg", "SCHEDCFG[Moab] SERVER=head\nADMINCFG[1] USERS=root\n", "moab-file", "SCHEDCFG[Moab] SERVER=head"},
		{"stray Moab names", "maui.cfg", "ADMIN1 root\nADMINCFG[1] USERS=a\nPARCFG[a] X=1\n", "moab-name", "ADMIN1=root"},
		{"templates", "maui.cfg", "<% if a %>\nDEFERTIME {{ t }}\nRMCFG[x] TYPE=PBS@RMNMHOST@\nDEFERCOUNT 2\n", "not-modelled", "DEFERTIME; DEFERCOUNT=2; RMCFG[x] TYPE"},
		{"not a key file", "hpc-private.maui.cfg", "DEFERCOUNT 2\nBOGUS 1\n", "unknown-name", "DEFERCOUNT=2"},
		{"include outside", "maui.cfg", "#INCLUDE /etc/x.cfg\n", "not-modelled", ""},
		{"include cycle", "maui.cfg", "#INCLUDE loop.cfg\n", "daemon-stops", "DEFERCOUNT=3"},
		{"old reservation", "maui.cfg", "SRUSERLIST[0] a b\nSRMAXTIME[0] 60\nSRDAYS[0] MON TUE\n", "", "SRCFG[0] USERLIST=a,b; SRCFG[0] MAXTIME=60*; SRCFG[0] DAYS=MON,TUE"},
		{"old manager", "maui.cfg", "RMTYPE[0] PBS\nRMSERVER[0] head\n", "", "RMCFG[0] TYPE=PBS; RMCFG[0] HOST=head"},
		{"old switch", "maui.cfg", "MAXJOBPERUSERPOLICY OFF\nMAXJOBPERUSERCOUNT 4\n", "", "USERCFG[DEFAULT] MAXJOB"},
		{"old levels", "maui.cfg", "SMAXJOBPERUSERCOUNT 2\nMAXJOBPERUSERCOUNT 4\n", "", "USERCFG[DEFAULT] MAXJOB=2,4"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c, log := readConfigText(test.file, test.text, map[string]string{"loop.cfg": "DEFERCOUNT 3\n#INCLUDE loop.cfg\n"})
			assertRules(t, log, test.rules)
			assertSettings(t, c, test.model)
		})
	}
}

func TestReadConfig_FixesCorrectTheLine(t *testing.T) {
	for original, expected := range map[string]string{
		"  DEFERTIME 120":                   "DEFERTIME 120",
		"backfillpolicy BESTFIT":            "BACKFILLPOLICY BESTFIT",
		`BACKFILLPOLICY "BESTFIT"`:          "BACKFILLPOLICY BESTFIT",
		"ADMIN1 root,maui":                  "ADMIN1 root maui",
		"USERCFG [a] MAXJOB=2":              "USERCFG[a] MAXJOB=2",
		"USERCFG[a]MAXJOB=2":                "USERCFG[a] MAXJOB=2",
		"USERCFG[a] MAXJOB = 2":             "USERCFG[a] MAXJOB=2",
		"USERCFG[a] MAXJOB=2, 4":            "USERCFG[a] MAXJOB=2,4",
		"USERCFG[a] MAXWC=48:00:00":         "USERCFG[a] MAXWC=172800",
		"CLASSCFG[q] MAXPROC[USER]=8":       "CLASSCFG[q] MAXPROCPERUSER=8",
		"SRCFG[a] DAYS=FRI-MON":             "SRCFG[a] DAYS=FRI,SAT,SUN,MON",
		"NODECFG[n] PRIORITYF=-LOAD + CMEM": "NODECFG[n] PRIORITYF=-LOAD+CMEM",
	} {
		_, log := readConfigText("maui.cfg", original, nil)
		actual := original
		for _, entry := range slices.Backward(log) {
			for _, edit := range entry.Fix {
				actual = actual[:edit.Range.Start] + edit.Text + actual[edit.Range.End:]
			}
		}
		if actual != expected {
			t.Errorf("%q became %q, expected %q", original, actual, expected)
		}
	}
}

func TestReadConfig_OmitsSecretKeys(t *testing.T) {
	for _, name := range []string{"maui.cfg", "maui-private.cfg"} {
		c, log := readConfigText(name, "CLIENTCFG[AM:bank] CSKEY=sesame\nAMCFG[bank] host=x cskey = sesame\n", nil)
		for _, entry := range log {
			if strings.Contains(entry.Message+entry.Help+entry.Range.Line().Text(), "sesame") || entry.Fix != nil {
				t.Errorf("%s shows the key, or would rewrite its line", entry.Range)
			}
		}
		assertSettings(t, c, "CLIENTCFG; AMCFG[bank] CSKEY")
	}
}

func TestReadShowconfig_OmitsDefaults(t *testing.T) {
	var c policy.Cluster
	var log policy.StatementLog
	_ = ReadShowconfig(&c, &log, diag.NewFile("showconfig.txt", []byte(`[root@head]# showconfig
BACKFILLPOLICY[0]  BESTFIT
NODESETPOLICY[0]   [NONE]
RESDEPTH[0]        3
# partition east policies
NODESETPOLICY[2]   ONEOF
XFMINWCLIMIT[2]    00:00:00
CLASSCFG[[ALL]]    DEFAULT.FEATURES=[NONE]
CLASSCFG[gpu]      DEFAULT.FEATURES=[gpunode]
RESDEPTH           24
SRHOSTLIST[0]      ^node1$
QOSPRIORITY[2]     5
`)))
	assertRules(t, log, "not-modelled")
	assertSettings(t, &c, "SRCFG[0] HOSTLIST; QOSCFG[2] PRIORITY; BACKFILLPOLICY=BESTFIT; NODESETPOLICY; RESERVATIONDEPTH=3; RESDEPTH; NODESETPOLICY[east]=ONEOF; XFMINWCLIMIT[east]; CLASSCFG[gpu] DEFAULT.FEATURES=gpunode")
}

func TestParseValue_RejectsMisparsedText(t *testing.T) {
	entry := schema.Lookup(schema.Parameter, "DEFERTIME")
	for text, expected := range map[string]policy.Value{"1:00:00": policy.Hour, "2h": nil, "1 # x": nil, "1\nADMIN1 ALL": nil, "": nil} {
		if actual, err := ParseValue(entry, text); actual != expected || (err == nil) != (expected != nil) {
			t.Errorf("Value(%q) = %v, %v", text, actual, err)
		}
	}
}

func TestReadConfig_RangesAreWithinFile(t *testing.T) {
	tokens := strings.Split(`[|]|=| | |\|#|'|"|,|:|-|*|!|&|0|9|a|é|KEY=|MON`+"|\n|\r\n", "|")
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for range 30 {
			scope := rapid.SampledFrom([]schema.Scope{schema.Parameter, schema.ClassCfg, schema.NodeCfg, schema.SRCfg}).Draw(t, "scope")
			head := rapid.SampledFrom(schema.ListNames(scope)).Draw(t, "name") + rapid.SampledFrom([]string{"", " ", "[a] "}).Draw(t, "gap")
			if scope != schema.Parameter {
				head = fmt.Sprintf("%s[a] %s=", scope, strings.Fields(head)[0])
			}
			text.WriteString("\n" + head + strings.Join(rapid.SliceOfN(rapid.SampledFrom(tokens), 0, 5).Draw(t, "rest"), ""))
		}
		c, log := readConfigText("maui.cfg", text.String(), nil)
		_ = ReadShowconfig(c, &log, diag.NewFile("showconfig", []byte(text.String())))
		for _, entry := range log {
			if !entry.Range.IsValid() || entry.Range.Len() < 0 || entry.Range.End > text.Len() {
				t.Fatalf("%+v is outside the file", entry)
			}
		}
	})
}

func BenchmarkReadConfig(b *testing.B) {
	for _, nodes := range []int{500, 5000} {
		var text strings.Builder
		for i := range nodes {
			fmt.Fprintf(&text, "NODECFG[node%d] MAXJOB=8 PARTITION=east\n", i)
		}
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			for b.Loop() {
				readConfigText("maui.cfg", text.String(), nil)
			}
		})
	}
}
