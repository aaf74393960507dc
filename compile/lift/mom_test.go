package lift_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/emit/mom"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
)

// drawMOMBlock draws nothing, or a mom block with one of the alternatives for each of some keys.
func drawMOMBlock(t *rapid.T) string {
	if rapid.Bool().Draw(t, "isOmitted") {
		return ""
	}
	var items []string
	for _, alternatives := range []string{
		`usecp = "a:/b /c"|usecp = ["a:/b /c", "*:/ /"]|usecp = none`,
		`pbsserver = [head, spare]|pbsserver = none`,
		`max_load = 8.5|max_load = 100|max_load = none`,
		`down_on_error = false|down_on_error = none`,
		`tmpdir = "none"|tmpdir = "$x \"y\""`,
		`resources { arch = x86, size = "[fs=/tmp]" }|resources { arch = none }|resources = none`,
		`health_check { script = "/nhc", interval = 5m }|health_check { script = "/b", on_job_end = true }|health_check = none`,
	} {
		if rapid.Bool().Draw(t, "hasKey") {
			items = append(items, rapid.SampledFrom(strings.Split(alternatives, "|")).Draw(t, "item"))
		}
	}
	return "mom { " + strings.Join(items, ", ") + " }"
}

func TestToIntent_RandomMOMConfigurationsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		site := loadSite(t, "site.qp", fmt.Sprintf(`cluster c { server = head }
%s
nodes a { hosts = "a[1-4]", cores = 2, %s }
nodes b { hosts = "b[1-2]", cores = 4, %s }
host a2 { %s }
host a3 { mom = none }`, drawMOMBlock(t), drawMOMBlock(t), drawMOMBlock(t), drawMOMBlock(t)))
		if site.Findings.Count(diag.Error) > 0 {
			t.Fatal(site.Findings)
		}
		assertRoundTrip(t, site.Cluster)
		files := []string{"nodes", qmgr.FormatNodesFile(site.Cluster)}
		for _, file := range mom.FormatFiles(site.Cluster) {
			files = append(files, file.Name, file.Text)
		}
		for _, difference := range clusterdiff.CompareMOMs(site.Cluster, loadSite(t, files...).Cluster) {
			t.Errorf("after reading the built files: %s", difference)
		}
	})
}
