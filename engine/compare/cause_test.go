package compare

import (
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/policy"
)

const twoQueuePolicy = `cluster c { server = head, default_queue = a }
nodes n { hosts = "n[1-4]", cores = 2, memory = 8GiB }
queue a { max { walltime = 2d } }
queue b { max { walltime = 1d } }
`

// compareEdit compares twoQueuePolicy with a copy in which each pair of replacements is applied.
func compareEdit(t *testing.T, replacements ...string) *behavior.Result {
	t.Helper()
	return Clusters(compilePolicy(t, twoQueuePolicy), compilePolicy(t, strings.NewReplacer(replacements...).Replace(twoQueuePolicy)))
}

func TestListCauses_MergesQueuesWithTheSameEdits(t *testing.T) {
	causes := compareEdit(t, "8GiB", "4GiB").ListCauses()
	const expected = `in 2 queues ("a", "b"), some jobs with more than 4GiB of memory per node now stay queued and never start`
	if len(causes) != 1 || causes[0].Message != expected || !strings.HasPrefix(causes[0].Key, "stuck:a,b:") || len(causes[0].Edits) != 1 {
		t.Fatalf("actual %+v", causes)
	}
	if wider := compareEdit(t, "8GiB", "2GiB").ListCauses(); wider[0].Key == causes[0].Key {
		t.Errorf("a wider change has the same key %s", wider[0].Key)
	}
}

func TestListCauses_SeparatesDifferentEdits(t *testing.T) {
	result := compareEdit(t, "2d", "2d, nodes = 2", "1d", "1d, nodes = 2")
	causes := result.ListCauses()
	if len(causes) != 2 || causes[0].Key != result.Changes[0].Key || causes[1].Message != result.Changes[1].Message {
		t.Errorf("actual %+v", causes)
	}
}

func TestClusters_DoesNotBlameAddedNodeForRejection(t *testing.T) {
	result := compareEdit(t, "n[1-4]", "n[1-2]", "queue b", "nodes g { hosts = \"g1\", cores = 2, dedicated = true }\nqueue b")
	change := result.Changes[0]
	if change.Kind != behavior.Rejected || len(change.Edits) != 1 || change.Edits[0].Message != "node n[3-4] is removed" {
		t.Error(formatResult(result))
	}
}

func TestClusters_NativeEdits(t *testing.T) {
	const queue = "create queue a queue_type = Execution, enabled = True, started = True\n"
	const multiRequest = "ENABLEMULTIREQJOBS TRUE\n"
	for _, test := range []struct {
		name       string
		qmgr, maui [2]string
		expected   string // a part of formatResult
	}{
		{name: "default host", qmgr: [2]string{"", "set queue a resources_default.host = n1"}, expected: "defaults:a:host=n1"},
		{name: "default host removed", qmgr: [2]string{"set queue a resources_default.host = n1", ""}, expected: "defaults:a:host=none"},
		{name: "requests with + disabled", maui: [2]string{multiRequest, "ENABLEMULTIREQJOBS FALSE\n"}, expected: "stuck:a:compound | qsub -q a -l nodes=1+1"},
		{
			name:     "later parts lose a node",
			qmgr:     [2]string{"set queue a resources_default.neednodes = x", "set queue a acl_hosts = n1"},
			maui:     [2]string{multiRequest, multiRequest},
			expected: "stuck:a:compound | qsub -q a -l nodes=1+",
		},
		{
			name:     "unsupported setting on both sites",
			qmgr:     [2]string{"", "set queue a resources_max.walltime = 01:00:00"},
			maui:     [2]string{"CLASSCFG[a] JOBFLAGS=SPAN\n", "CLASSCFG[a] JOBFLAGS=SPAN\n"},
			expected: "unknown whether some affected jobs run on the old site is unknown: CLASSCFG[a] JOBFLAGS=SPAN",
		},
	} {
		loadSide := func(side int) []string {
			return []string{"server.qmgr", queue + test.qmgr[side] + "\n", "nodes", "n1 np=2 x\nn2 np=2\n", "maui.cfg", "JOBNODEMATCHPOLICY EXACTNODE\n" + test.maui[side]}
		}
		actual := formatResult(Clusters(loadSite(t, loadSide(oldSide)...).Cluster, loadSite(t, loadSide(newSide)...).Cluster))
		if !strings.Contains(actual, test.expected) {
			t.Errorf("%s: expected %q in:\n%s", test.name, test.expected, actual)
		}
	}
}

// With ncpus and at most nodes=1, Maui makes one task, whose processors share pmem.
func TestClusters_SingleTaskSharesPmem(t *testing.T) {
	const script = `create queue a queue_type = Execution, enabled = True, started = True
set queue a resources_default.ncpus = 2, resources_min.ncpus = 2, resources_max.ncpus = 2
set queue a resources_default.pmem = 6gb, resources_min.pmem = 6gb, resources_max.pmem = 6gb
`
	listFiles := func(memory string) []string {
		return []string{
			"server.qmgr", script, "nodes", "n1 np=2\n", "maui.cfg", "SERVERHOST head\n",
			"pbsnodes.txt", "n1\n     state = free\n     status = physmem=" + memory + "\n\n",
		}
	}
	result := Clusters(loadSite(t, listFiles("8gb")...).Cluster, loadSite(t, listFiles("4gb")...).Cluster)
	if actual := formatResult(result); !strings.Contains(actual, "stuck:a:node-memory>6143MiB") {
		t.Errorf("expected jobs with 6GiB per node to be stuck, actual:\n%s", actual)
	}
}

// ncpus with nodes=2 makes two tasks, each with the whole pvmem, although the region's minimum makes one.
func TestClusters_NcpusTasksDoNotSharePvmem(t *testing.T) {
	const script = `create queue a queue_type = Execution, enabled = True, started = True
set queue a resources_default.ncpus = 2, resources_default.pvmem = 3gb
`
	listFiles := func(hosts string) []string {
		return []string{
			"server.qmgr", script + "set queue a acl_hosts = \"" + hosts + "\"\n", "nodes", "n1 np=2\nn2 np=2\n", "maui.cfg", "SERVERHOST head\n",
			"pbsnodes.txt", "n1\n     state = free\n     status = totmem=4194304kb\n\nn2\n     state = free\n     status = totmem=8388608kb\n\n",
		}
	}
	result := Clusters(loadSite(t, listFiles("n1,n2")...).Cluster, loadSite(t, listFiles("n1")...).Cluster)
	if !slices.ContainsFunc(result.Changes, func(change behavior.Change) bool {
		return change.Kind == behavior.Stuck && change.Witness == "qsub -q a -l nodes=2"
	}) {
		t.Errorf("expected nodes=2 to be stuck, actual:\n%s", formatResult(result))
	}
}

// Only the ACL of the routing queue names the group, so jobs that go directly to the queue are affected whatever their group.
func TestClusters_GroupNamedByAnotherEntry(t *testing.T) {
	const script = `create queue a queue_type = Execution, enabled = True, started = True
create queue in queue_type = Route, route_destinations = a, enabled = True, started = True
set queue in acl_groups = lab, acl_group_enable = True, resources_max.walltime = 01:00:00
`
	loadCluster := func(edit string) *policy.Cluster {
		return loadSite(t, "server.qmgr", script+edit, "nodes", "n1 np=2\n", "maui.cfg", "SERVERHOST head\n").Cluster
	}
	result := Clusters(loadCluster(""), loadCluster("set queue a resources_max.walltime = 02:00:00\n"))
	if actual := formatResult(result); !strings.Contains(actual, "rejected:a:walltime>2h:via=a") {
		t.Errorf("expected the jobs of all groups to be rejected, actual:\n%s", actual)
	}
}
