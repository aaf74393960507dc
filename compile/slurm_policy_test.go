package compile

import (
	"testing"

	input "github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/toslurm"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// migrateScript returns the migration to Slurm of a site with one node and the given qmgr script, which may be empty.
func migrateScript(t *testing.T, script string) *toslurm.Migration {
	t.Helper()
	inputs := []input.Input{{Type: input.Nodes, File: &diag.File{Name: "nodes", Text: "n1 np=4\n"}}}
	if script != "" {
		inputs = append(inputs, input.Input{Type: input.Qmgr, File: &diag.File{Name: "server.qmgr", Text: script}})
	}
	site, err := LoadInputs(inputs)
	if err != nil {
		t.Fatal(err)
	}
	if site, err = site.WithSlurmTarget(); err != nil {
		t.Fatal(err)
	}
	return site.Migration
}

func TestWithSlurmTarget_OnlyNodes(t *testing.T) {
	site := migrateScript(t, "")
	if all := site.Partitions.All(); len(all) != 1 || all[0].Settings.Text("State") != "INACTIVE" {
		t.Errorf("partitions: %v", all)
	}
}

func TestWithSlurmTarget_RenamedQueueKeepsAccessList(t *testing.T) {
	site := migrateScript(t, `create queue default queue_type=Execution
set queue default acl_user_enable = True
set queue default acl_users = ann
set server default_queue = default
`)
	name := site.Partitions.Get("default").Name
	if accessRules := site.Submit.Queues; name == "default" || len(accessRules) != 1 || accessRules[0].Name != name || site.Submit.DefaultQueue != name {
		t.Errorf("partition %s has %+v", name, site.Submit)
	}
}
