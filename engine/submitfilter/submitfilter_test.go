package submitfilter_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/submitfilter"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

const server = `create queue small queue_type=Execution,enabled=True,started=True,acl_hosts=s1
set queue small acl_hosts += s2
create queue big queue_type=Execution,enabled=True,started=True,acl_hosts=b1
create queue any queue_type=Route,enabled=True,started=True,route_destinations=small
set queue any route_destinations += big
set server default_queue = any
set server scheduling = True
`

func loadCluster(t *testing.T, inputs ...source.Input) *policy.Cluster {
	site, err := compile.LoadInputs(inputs)
	if err != nil {
		t.Fatal(err)
	}
	return site.Cluster
}

func newInput(kind source.FileType, name, text string) source.Input {
	return source.Input{Type: kind, File: diag.NewFile(name, []byte(text))}
}

// newRequest parses the qsub arguments args as a request by the user ana of the group physics.
func newRequest(t interface{ Fatal(...any) }, args ...string) *policy.Request {
	request, err := job.ParseArgs(args)
	if err != nil {
		t.Fatal(err)
	}
	request.Identity = policy.Identity{User: "ana", Groups: []string{"physics"}}
	return request
}

func TestCheckSubmission_Cases(t *testing.T) {
	const wide, reserved = "-l nodes=1:ppn=8", "SRCFG[r] PERIOD=INFINITY USERLIST=bob "
	const front = "create queue front queue_type=Route,enabled=True,started=True,route_destinations=any\n"
	for _, test := range []struct {
		qmgr, maui, args string
		isRejected       bool
		message          string
	}{
		{"", "", wide, true, "requests 8 processors per node"},
		{"", "", "-l nodes=1:ppn=4", false, "it can run"},
		{"", "", "-l nodes=1:ppn=99", false, "Torque will reject it"},
		{"set queue small started = False", "", "", false, "it only waits"},
		{"set queue small started = False", "", wide, true, "requests 8 processors per node"},
		{"", "", "-h " + wide, false, "it only waits"},
		{"set queue small max_queuable = 5", "", wide, false, "routed elsewhere"},
		{"set queue small max_queuable = 5", "", "-q small " + wide, true, "requests 8 processors"},
		{"set queue small enabled = False", "", "-l nodes=2:ppn=4", false, "may be enabled again"},
		{"set queue small acl_host_enable = True", "", "-l nodes=2:ppn=4", false, "submit host"},
		{front + "set server resources_max.walltime = 60\nset queue front resources_max.walltime = 999\nset queue any resources_max.walltime = 999",
			"", "-q front -l walltime=100", true, "no queue in route_destinations"},
		{"set server auto_node_np = True", "", wide, false, "auto_node_np"},
		{"", "SERVERMODE TEST", "", false, "paused"},
		{"", "USERCFG[ana] MAXPROC=2", "-l nodes=1:ppn=4", true, "USERCFG[ana] MAXPROC=2"},
		{"", "USERCFG[ana] MAXPROC=2,4", "-l nodes=1:ppn=4", false, "it can run"},
		{"", "NODECFG[s1] MAXLOAD=3", wide, true, "requests 8 processors"},
		{"", "IGNPBSGROUPLIST TRUE", wide, false, "is not modelled"},
		{"", reserved + "HOSTLIST=b1", "-q big", true, "SRCFG[r]"},
		{"", reserved + "TASKCOUNT=3", "-q big", false, "Maui chooses the nodes"},
		{"", "", "-l nodes=b1", true, "not a node of queue"},
		{"", "", "-P bob " + wide, false, "running as user"},
		{"", "", "-W x=FLAGS:ADVRES " + wide, false, "an administrator may create"},
	} {
		cluster := loadCluster(t, newInput(source.Qmgr, "server.qmgr", server+test.qmgr+"\n"), newInput(source.Nodes, "nodes", "s1 np=4\ns2 np=4\nb1 np=16 fast\n"),
			newInput(source.Maui, "maui.cfg", "SERVERHOST head\nADMIN1 root\nRMCFG[head] TYPE=PBS\n"+test.maui+"\n"))
		if verdict := submitfilter.CheckSubmission(cluster, newRequest(t, strings.Fields(test.args)...), ""); verdict.IsRejected != test.isRejected || !strings.Contains(verdict.Message, test.message) {
			t.Errorf("%s%s, qsub %s: IsRejected is %v: %s", test.qmgr, test.maui, test.args, verdict.IsRejected, verdict.Message)
		}
	}
}

// TestCheckSubmission_SuggestionsAreRunnable checks that every job that the campus example rejects gets a suggestion,
// and that each suggestion runs when appended to the job's arguments.
func TestCheckSubmission_SuggestionsAreRunnable(t *testing.T) {
	text, err := os.ReadFile("../../examples/campus/campus.qp")
	if err != nil {
		t.Fatal(err)
	}
	campus := loadCluster(t, newInput(source.Policy, "campus.qp", string(text)))
	campusEngine := engine.New(campus)
	rejectionCount := 0
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string, from ...string) string { return rapid.SampledFrom(from).Draw(t, name) }
		args := []string{"-q", draw("queue", "gpushort", "optlong", "batch"), "-l", fmt.Sprintf("nodes=%d:ppn=%d%s%s",
			rapid.IntRange(1, 8).Draw(t, "nodes"), rapid.IntRange(1, 14).Draw(t, "ppn"), draw("feature", "", ":i7", ":gpus=1", "+1:ppn=12"),
			draw("more", "", ",pmem=5gb", ",mem=200gb", ",walltime=20:00:00"))}
		verdict := submitfilter.CheckSubmission(campus, newRequest(t, args...), "")
		if !verdict.IsRejected {
			return
		}
		rejectionCount++
		if len(verdict.Suggestions) == 0 {
			t.Fatalf("no suggestion for %v", args)
		}
		for _, suggestion := range verdict.Suggestions {
			if evaluation := campusEngine.Explain(newRequest(t, slices.Concat(args, suggestion.Change.Args())...)); !evaluation.IsRunnable() || evaluation.Queue.Name != suggestion.Queue {
				t.Fatalf("%v with %v: %s", args, suggestion.Change.Args(), evaluation.Reason().Message)
			}
		}
	})
	if rejectionCount == 0 {
		t.Error("no job was rejected")
	}
}
