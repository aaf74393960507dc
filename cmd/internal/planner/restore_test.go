package planner

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/cmd/internal/backup"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/rawstate"
)

func FuzzBackup(f *testing.F) {
	for _, name := range []string{"backup-version-1.json", "backup-version-1-awkward.json"} {
		content, err := os.ReadFile("../backup/testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content)
	}
	path := filepath.Join(f.TempDir(), "backup-000001.json")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		loaded, err := backup.Read(path)
		if err != nil {
			if !strings.HasPrefix(err.Error(), path) {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		loaded.MauiPath = filepath.Join(filepath.Dir(path), "maui.cfg") // confines #INCLUDE to the test's directory
		configuration := loaded.GetConfiguration(client.Configuration{})
		rawstate.Parse(configuration)
		if cluster, err := loadLiteralCluster(configuration); err == nil && cluster == nil {
			t.Error("neither a cluster nor an error")
		}
	})
}

func TestProposeRestore_Commands(t *testing.T) {
	const server = "set server scheduling = True\n"
	const queue = "create queue batch\nset queue batch queue_type = Execution\n"
	const offlineNode = "n1\n     state = offline\n     np = 2\n\n"
	const freeNode = "n1\n     state = free\n     np = 2\n\n"
	for name, test := range map[string]struct {
		savedServer, liveServer, liveNodes string
		newQueues, markedNodes, expected   []string
	}{
		"a value keeps its unit": {
			savedServer: server + "set server resources_max.mem = 8mw\n", liveServer: server, liveNodes: freeNode,
			expected: []string{"set server resources_max.mem = 8mw"},
		},
		"a later queue is kept": {savedServer: server, liveServer: queue + server, liveNodes: freeNode},
		"a queue of the apply is deleted": {
			savedServer: server, liveServer: queue + server, liveNodes: freeNode, newQueues: []string{"batch"},
			expected: []string{"delete queue batch"},
		},
		"a later offline mark is kept": {savedServer: server, liveServer: server, liveNodes: offlineNode},
		"an offline mark of the apply is cleared": {
			savedServer: server, liveServer: server, liveNodes: offlineNode, markedNodes: []string{"n1"},
			expected: []string{"set node n1 state -= offline"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			target, err := backup.New(t.TempDir(), backup.Applied, client.Configuration{Server: test.savedServer, Nodes: freeNode}, "")
			if err != nil {
				t.Fatal(err)
			}
			target.NewQueues = test.newQueues
			target.MarkedNodes = test.markedNodes
			run := func(_ context.Context, program string, _ ...string) (client.Output, error) {
				return client.Output{Stdout: map[string]string{"qmgr": test.liveServer, "pbsnodes": test.liveNodes}[program]}, nil
			}
			proposal, err := ProposeRestore(t.Context(), client.Cluster{Run: run}, target)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(proposal.Commands, test.expected) {
				t.Errorf("the commands are %q, expected %q", proposal.Commands, test.expected)
			}
		})
	}
}
