package slurm_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/fromslurm"
	emitslurm "github.com/qpolicy/qpolicy/emit/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// directPolicy has each kind of key and block that slurm_mapping = direct adds.
const directPolicy = "../../golden/testdata/direct/site.qp"

// loadPolicy compiles, for Slurm, the policy in the directory that contains path. An error fails the test.
func loadPolicy(t *testing.T, path string) *compile.Site {
	t.Helper()
	directory := os.DirFS(filepath.Dir(path))
	site, err := compile.Load(subFS{directory}, ".")
	if err == nil {
		site, err = site.WithSlurmTarget()
	}
	if err != nil || site.Findings.Count(diag.Error) > 0 || site.Migration.Findings.Count(diag.Error) > 0 {
		t.Fatal(path, err, site.Findings, site.Migration)
	}
	return site
}

type subFS struct{ fs.FS }

func (s subFS) Sub(directory string) (fs.FS, error) { return fs.Sub(s.FS, directory) }

func TestFormatFiles_ReadBackAsTheSameCluster(t *testing.T) {
	paths, _ := filepath.Glob("../../examples/*/*.qp")
	for _, path := range append(paths, directPolicy) {
		site := loadPolicy(t, path)
		files := fstest.MapFS{}
		for _, file := range emitslurm.FormatFiles(site.Migration) {
			if file.Text != "" && (strings.HasSuffix(file.Name, ".conf") || file.Name == "sacctmgr.dump") {
				files[file.Name] = &fstest.MapFile{Data: []byte(file.Text)}
			}
		}
		native, err := compile.Load(files, ".")
		if err != nil {
			t.Fatal(path, err)
		}
		expected := *site.Slurm
		if site.Migration.Accounting.Enforced { // only sacctmgr.sh has its database
			expected.LoadedFiles &^= slurm.DatabaseDump
		}
		for _, difference := range fromslurm.ListDifferences(&expected, native.Slurm) {
			t.Errorf("%s: the files change %s", path, difference.Message)
		}
		if actual := native.Slurm.Releases; actual.String() != expected.Releases.String() {
			t.Errorf("%s: the files are for Slurm %s, expected %s", path, actual, expected.Releases)
		}
	}
}

func TestResolve_RangesAreKeysOfThePolicy(t *testing.T) {
	cluster := loadPolicy(t, directPolicy).Slurm
	for expected, actual := range map[string]diag.Range{
		"walltime = 1d":  setting.SlurmPartition.MaxTime.GetRange(cluster.Partitions[0].Settings),
		"memory = 30GiB": setting.SlurmNode.RealMemory.GetRange(cluster.Nodes[0].Settings),
		"gpus = 2":       cluster.Database.QOS[0].MaxTRESPerUser[0].Range,
	} {
		if strings.Join(strings.Fields(actual.Text()), " ") != expected {
			t.Errorf("the range has the text %q, expected %q", actual.Text(), expected)
		}
	}
}
