package compile

import (
	"os"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

func TestLoadInputs_BinaryServerFiles(t *testing.T) {
	var inputs []source.Input
	for _, name := range []string{"serverdb", "queues/gpu"} {
		file, err := source.ReadFile(os.DirFS("testdata/2.5.13/server_priv"), name)
		if err != nil {
			t.Fatal(err)
		}
		input := source.Input{Type: source.DetectType(file), File: file}
		inputs = append(inputs, input)
		if _, err := LoadInputs([]source.Input{input}); err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), `qmgr -c "print server"`) {
			t.Errorf("%s: %v", name, err)
		}
	}
	site, err := LoadInputs(append(inputs, source.Input{Type: source.Qmgr, File: &diag.File{Name: "server.qmgr", Text: "create queue batch"}}))
	if err != nil || site.Cluster.Queues.Len() != 1 || site.Cluster.Version.Number != policy.OldestTestedRelease {
		t.Errorf("with a qmgr script: %v", err)
	}
}
