package compile

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/emit/mom"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
)

func readManualPage(t *testing.T, name string) string {
	page, err := os.ReadFile("../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestLanguageManual_ExamplesCompileAndReadBack(t *testing.T) {
	var text strings.Builder
	for _, example := range regexp.MustCompile("(?s)```qp\n(.*?)```").FindAllStringSubmatch(readManualPage(t, "language.md"), -1) {
		text.WriteString(example[1])
	}
	sites, err := LoadAllVariants([]source.Input{{Type: source.Policy, File: diag.NewFile("t.qp", []byte(text.String()))}})
	if err != nil {
		t.Fatal(err)
	}
	for _, site := range sites {
		if len(site.Findings) > 0 {
			t.Fatal(site.Findings)
		}
		cluster := site.Cluster
		inputs := []source.Input{
			{Type: source.Qmgr, File: diag.NewFile("server.qmgr", []byte(qmgr.FormatScript(cluster)))},
			{Type: source.Nodes, File: diag.NewFile("nodes", []byte(qmgr.FormatNodesFile(cluster)))},
			{Type: source.Maui, File: diag.NewFile("maui.cfg", []byte(maui.FormatConfig(cluster)))},
		}
		for _, file := range mom.FormatFiles(cluster) {
			inputs = append(inputs, source.Input{Type: source.MOM, File: diag.NewFile(file.Name, []byte(file.Text))})
		}
		back, err := LoadInputs(inputs)
		if err != nil {
			t.Fatal(err)
		}
		back.Cluster.DatedReservations = cluster.DatedReservations // none of these files holds them
		for _, difference := range slices.Concat(clusterdiff.Compare(cluster, back.Cluster), clusterdiff.CompareMOMs(cluster, back.Cluster)) {
			t.Errorf("variant %s: %s", site.Variant, difference)
		}
	}
}

func TestLanguageManual_DocumentsEveryKey(t *testing.T) {
	page := readManualPage(t, "language.md") + readManualPage(t, "testing.md") // the second has the keys of a test block
	var visit func([]typecheck.Key)
	visit = func(keys []typecheck.Key) {
		for _, key := range keys {
			if schema.Lookup(schema.MOM, "$"+key.Name) != nil { // docs/settings.md lists the directives
				continue
			}
			if name := strings.TrimPrefix(strings.TrimPrefix(key.Name, "soft_"), "idle_"); !strings.Contains(page, "`"+name) {
				t.Errorf("%s is not documented", key.Name)
			}
			if key.ListKeys != nil {
				visit(key.ListKeys())
			}
		}
	}
	visit(typecheck.ListTopLevelKeys())
}
