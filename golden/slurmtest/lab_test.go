package slurmtest

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
)

func TestLab_ReloadResetsState(t *testing.T) {
	l := Start(t)
	l.AddUser(t, "lab-member", "physics", "vision")
	l.AddUser(t, "lab-unlisted")
	if _, err := user.Lookup("lab-member"); err == nil {
		t.Error("the machine has the lab's user")
	}
	// The second load must forget the first one's QOS, and report its own unknown group.
	for group, expectsError := range map[string]bool{"vision": false, "vision,missing": true} {
		dir := t.TempDir()
		requireNoError(t, os.WriteFile(filepath.Join(dir, "slurm.conf"), []byte("ClusterName=c\nAccountingStorageType=accounting_storage/slurmdbd\n"+
			"EnforcePartLimits=ALL\nNodeName=n[1-4]\nPartitionName=p Nodes=ALL Default=YES AllowGroups="+group), 0o644))
		l.Load(t, dir)
		if out, err := l.Run("sacctmgr", "-i", "add", "qos", "low"); err != nil {
			t.Errorf("a new QOS: %s", out)
		}
		if out, _ := l.RunAs("lab-member", "sbatch", "--test-only", "--wrap=true"); !strings.Contains(out, "on nodes n1 in partition p") {
			t.Errorf("a member: %s", out)
		}
		if out, _ := l.RunAs("lab-unlisted", "sbatch", "--test-only", "--wrap=true"); !strings.Contains(out, "group not permitted") {
			t.Errorf("an unlisted user: %s", out)
		}
		if errors := l.Errors(); len(errors) > 0 != expectsError {
			t.Errorf("AllowGroups=%s: errors are %q", group, errors)
		}
	}
}
