package qp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
)

// loadSampleSites returns loaded sites by name: the policy of the language manual, one with names that need quoting, and the
// examples. It fails the test if any has an error, or an example has a finding.
func loadSampleSites(t *testing.T) map[string]*compile.Site {
	t.Helper()
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	items := map[string]string{"awkward": `cluster "default" { server = head }
nodes a { hosts = "a[1-3]", cores = 2, gpus = 1, features = ["none"], maui { MAXJOB = 2 } }
host a2 { gpus = none, maui = none }
user "default" { limit { jobs = unlimited, core_time = 2d } }
qos bare { maui { QFLAGS = "," } }
queue "extends" { torque { resources_default.other = "a \" } # b" } }
test "a \\ \" b" { all_jobs {}, expect { runnable = true } }`}
	for _, block := range strings.Split(read("../../docs/language.md"), "```qp\n")[1:] {
		code, _, _ := strings.Cut(block, "```")
		items["reference"] += code
	}
	sites := map[string]*compile.Site{}
	for name, text := range items {
		sites[name] = sitetest.LoadPolicy(t, text)
	}
	files, _ := filepath.Glob("../../examples/*/*.qp")
	for _, name := range files {
		directory := filepath.Dir(name)
		texts := map[string]string{}
		paths, _ := filepath.Glob(directory + "/*.*")
		for _, path := range paths {
			texts[filepath.Base(path)] = read(path)
		}
		site, err := compile.Load(sitetest.NewFS(texts), ".")
		if err != nil || len(site.Findings) > 0 {
			t.Fatal(directory, err, site)
		}
		sites[filepath.Base(directory)] = site
	}
	return sites
}

func TestFormatPolicy_LowersToSameCluster(t *testing.T) {
	for name, before := range loadSampleSites(t) {
		t.Run(name, func(t *testing.T) {
			printed := FormatPolicy(before.Intent)
			after := sitetest.LoadPolicy(t, printed)
			if changes := append(clusterdiff.Compare(before.Cluster, after.Cluster), clusterdiff.CompareMOMs(before.Cluster, after.Cluster)...); len(changes) > 0 {
				t.Errorf("%v in\n%s", changes, printed)
			}
			if len(after.Intent.Tests) != len(before.Intent.Tests) || len(FormatPolicy(after.Intent)) != len(printed) {
				t.Errorf("printing is not stable:\n%s\nthen\n%s", printed, FormatPolicy(after.Intent))
			}
			if formatted, _ := lang.Format(&diag.File{Text: printed}); formatted != printed {
				t.Errorf("fmt would change\n%s", printed)
			}
		})
	}
}
