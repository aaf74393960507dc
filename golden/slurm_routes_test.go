package golden

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/golden/slurmtest"
)

const routesSite = "golden/testdata/routes"

// TestSlurmRoutes covers what cannot be written in a test block: refusals, defaults, lists and updates.
func TestSlurmRoutes(t *testing.T) {
	t.Parallel()
	lab := slurmtest.Start(t)
	for _, name := range []string{"ann", "bob", "helpdesk"} {
		lab.AddUser(t, name)
	}
	bootSlurm(t, lab, routesSite)
	for _, c := range []struct{ user, submit, editor, update, expected string }{
		{"bob", "--mem=20G", "", "", "short allows a total memory of at most 12288 MiB; long allows"},
		{"bob", "-p short,private", "", "", "private is not open to you"},
		{"bob", "-p short --mem=0", "", "", "short allows a total memory"},
		{"bob", "-n 6 -c 3", "", "", "wide routes-default"},
		{"bob", "-p paired", "", "", "paired routes-default 2 8"},
		{"bob", "-p paired -n 1", "", "", "paired routes-default 1 1"},
		{"bob", "-t 30", "", "", "short quick"},
		{"bob", "-t 30", "bob", "Partition=private", "short quick"},
		{"bob", "-t 30", "bob", "Partition=paired,private", "short quick"},
		{"bob", "-t 30 -p paired", "bob", "Partition=inner", "paired routes-default"},
		{"bob", "-t 30", "bob", "Partition=long", "short quick"},
		{"bob", "-t 30", "bob", "Partition=paired", "paired routes-default"},
		{"bob", "-t 30 -p paired --mem=1G", "bob", "Partition=batch", "short quick"},
		{"ann", "-t 30 -p short", "ann", "Partition=private", "private routes-default"},
		{"bob", "-t 30", "helpdesk", "Partition=private", "private routes-default"},
		{"bob", "-t 120", "bob", "TimeLimit=30", "long routes-default 1 1 2:00:00"},
		{"bob", "-t 120", "bob", "TimeLimit=90", "long routes-default 1 1 1:30:00"},
	} {
		job := lab.Submit(t, c.user, strings.Fields(c.submit)...)
		actual := job.Output
		output := ""
		if c.update != "" {
			output, _ = lab.RunAs(c.editor, "scontrol", "update", "JobId="+job.ID, c.update)
		}
		if job.ID != "" {
			actual = lab.MustRun(t, "squeue", "-h", "-j", job.ID, "-o", "%P %q %D %C %l")
		}
		if !strings.Contains(actual, c.expected) {
			t.Errorf("%+v: %s%s", c, actual, output)
		}
	}
	lab.MustRun(t, "scontrol", "update", "PartitionName=short", "State=DRAIN")
	if job := lab.Submit(t, "bob"); job.Partition != "long" {
		t.Errorf("a route does not pass over a drained partition: %s", job.Output)
	}
}
