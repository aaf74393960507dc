package comparison

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

var baseFiles = map[string]string{
	"server.qmgr": `create queue batch queue_type = Execution, enabled = True, started = True
create queue entry queue_type = Route, route_destinations = batch, enabled = True, started = True
set server scheduling = True, managers = root@head, default_queue = entry
`,
	"nodes":           "n1 np=2 fast\nn2 np=2\n",
	"maui.cfg":        "SERVERHOST head\nADMIN1 root\nRMCFG[head] TYPE=PBS\nSRCFG[r] HOSTLIST=n2 PERIOD=INFINITY USERLIST=ana\n",
	"mom_priv/config": "$pbsserver head\n",
}

// loadEditedSite returns the site of baseFiles, in which the file called name has the content text.
func loadEditedSite(t *testing.T, name, text string) *compile.Site {
	t.Helper()
	files := maps.Clone(baseFiles)
	files[name] = text
	return sitetest.Load(t, files)
}

// runComparison compares two sites without a workload, with condition as the only --fail-on condition.
func runComparison(t *testing.T, oldSite, newSite *compile.Site, condition gate.Condition) *Result {
	t.Helper()
	conditions, err := gate.ParseConditions([]string{string(condition)})
	if err != nil {
		t.Fatal(err)
	}
	result, err := Run(&Input{Site: oldSite}, &Input{Site: newSite}, replay.Source{}, conditions)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestRun_DaemonFailure(t *testing.T) {
	base := sitetest.Load(t, baseFiles)
	for _, test := range []struct {
		file, from, to string
		isCertain      bool
	}{
		{file: "nodes", from: "fast", to: "fast # rack 3", isCertain: true},
		{file: "maui.cfg", from: "ADMIN1 root", to: "ADMIN1 ana", isCertain: true},
		{file: "maui.cfg", from: "ADMIN1", to: "MAXSLEEPITERATION 0\nADMIN1", isCertain: true},
		{file: "maui.cfg", from: "ADMIN1 root\n", to: ""},
		{file: "maui.cfg", from: "SERVERHOST head", to: "SERVERHOST other"},
	} {
		broken := loadEditedSite(t, test.file, strings.Replace(baseFiles[test.file], test.from, test.to, 1))
		hasFailure := func(oldSite, newSite *compile.Site) bool {
			gaps := runComparison(t, oldSite, newSite, gate.Any).Proof.Unknown
			return slices.ContainsFunc(gaps, func(gap behavior.Edit) bool { return gap.Topic == behavior.DaemonFailure })
		}
		if !hasFailure(base, broken) || !hasFailure(broken, base) || hasFailure(broken, broken) != test.isCertain {
			t.Errorf("%q -> %q: the daemon failure is not reported as expected", test.from, test.to)
		}
		if runComparison(t, base, broken, gate.Stuck).Verdict.IsPassing() || !runComparison(t, broken, base, gate.Stuck).Verdict.IsPassing() {
			t.Errorf("%q -> %q: expected the condition stuck to fail only if the new site has the failure", test.from, test.to)
		}
	}
}

// listSampleValues returns values that a setting of the entry's type may accept.
func listSampleValues(entry *schema.Setting) []string {
	if len(entry.Values) > 0 {
		return entry.Values
	}
	switch entry.Type {
	case "boolean":
		return []string{"TRUE", "FALSE"}
	case "size":
		return []string{"3gb"}
	case "time":
		return []string{"00:07:00"}
	case "string", "string-list", "name", "name-list", "acl", "regex-list":
		return []string{"n1"}
	}
	return []string{"3"}
}

// listStatementFormats returns the file of baseFiles in which entry can be set, and a fmt format for each kind of
// statement that sets it. Each format takes the setting's name and a value.
func listStatementFormats(entry *schema.Setting) (file string, formats []string) {
	suffix := "%s = %s"
	if entry.Type == "resource-list" {
		suffix = "%s.nodect = %s"
	}
	switch entry.Scope {
	case schema.Server:
		return "server.qmgr", []string{"set server " + suffix}
	case schema.Queue:
		return "server.qmgr", []string{"set queue batch " + suffix, "set queue entry " + suffix}
	case schema.Node:
		return "server.qmgr", []string{"set node n1 " + suffix}
	case schema.Resource:
		return "server.qmgr", []string{"set queue batch resources_default.%s = %s", "set queue batch resources_max.%s = %s"}
	case schema.MOM:
		return "mom_priv/config", []string{"%s %s"}
	case schema.Parameter:
		return "maui.cfg", []string{"%s %s"}
	case schema.SysCfg:
		return "maui.cfg", []string{"SYSCFG %s=%s"}
	}
	object := map[schema.Scope]string{"CLASSCFG": "batch", schema.NodeCfg: "n1", schema.SRCfg: "r", schema.RMCfg: "head"}[entry.Scope]
	if object == "" {
		object = "ana"
	}
	return "maui.cfg", []string{fmt.Sprintf("%s[%s] %%s=%%s", entry.Scope, object)}
}

// isUnsupportedValue reports whether value differs from the entry's default, and the catalogue says that the proof does
// not model it.
func isUnsupportedValue(entry *schema.Setting, value string) bool {
	if entry.Scope == schema.Node && (entry.Name == "state" || entry.Name == "status") {
		return false // they are the state of a node, not its configuration
	}
	isModelled := entry.Support != schema.Unsupported && !slices.Contains(entry.NotModelledIn, schema.Proof) &&
		(entry.ModelledValues == nil || slices.Contains(entry.ModelledValues, value))
	isDefault := strings.EqualFold(entry.Default, value) || entry.Default == "" && value == "FALSE"
	return !isModelled && !isDefault && (len(entry.Values) > 0 || entry.ModelledValues == nil)
}

func TestProveChanges_EveryCataloguedSetting(t *testing.T) {
	base := sitetest.Load(t, baseFiles)
	unsupportedCount := 0
	for _, scope := range schema.Scopes {
		for _, entry := range schema.ListSettings(scope) {
			file, formats := listStatementFormats(&entry)
			for _, format := range formats {
				for _, value := range listSampleValues(&entry) {
					statement := fmt.Sprintf(format, entry.Name, value)
					edited := loadEditedSite(t, file, baseFiles[file]+statement+"\n")
					isInForce := !slices.ContainsFunc(edited.StatementLog, func(result policy.StatementResult) bool {
						return result.Status == policy.Refused || result.Status == policy.Ignored
					})
					mustDiffer := isInForce && isUnsupportedValue(&entry, value)
					if mustDiffer {
						unsupportedCount++
					}
					isForwardEquivalent := proveChanges(base, edited).IsEquivalent()
					isReverseEquivalent := proveChanges(edited, base).IsEquivalent()
					if mustDiffer && (isForwardEquivalent || isReverseEquivalent) {
						t.Errorf("%s: equivalent when added: %t, when removed: %t", statement, isForwardEquivalent, isReverseEquivalent)
					}
				}
			}
		}
	}
	if unsupportedCount < 100 {
		t.Errorf("only %d statements with an unsupported value were in force", unsupportedCount)
	}
}
