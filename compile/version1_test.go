package compile

import (
	"io/fs"
	"os"
	"path"
	"testing"

	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// The policies in testdata/version1 were written or accepted by version 1, and each expected directory
// holds what its build command wrote. Never regenerate them.
func TestLoad_Version1PoliciesBuildTheSameFiles(t *testing.T) {
	fixtures, err := fs.Sub(os.DirFS("testdata"), "version1")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"init", "import", "every_key"} {
		t.Run(name, func(t *testing.T) {
			site, err := Load(fixtures.(fs.SubFS), name)
			if err != nil || site.Findings.Count(diag.Error) > 0 {
				t.Fatal(err, site)
			}
			for fileName, actual := range map[string]string{
				"server.qmgr": qmgr.FormatScript(site.Cluster),
				"nodes":       qmgr.FormatNodesFile(site.Cluster),
				"maui.cfg":    maui.FormatConfig(site.Cluster),
			} {
				expected, err := fs.ReadFile(fixtures, path.Join(name, "expected", fileName))
				if err != nil || actual != string(expected) {
					t.Errorf("%s differs (%v):\n%s\nexpected:\n%s", fileName, err, actual, expected)
				}
			}
		})
	}
}
