package torque_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/job"
	nativetorque "github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// readClusterDirectory returns the cluster of those of server.qmgr, nodes and pbsnodes-a.txt that can be read in directory.
func readClusterDirectory(t testing.TB, directory string) *policy.Cluster {
	var files []*diag.File
	for _, name := range []string{"server.qmgr", "nodes", "pbsnodes-a.txt"} {
		if raw, err := os.ReadFile(filepath.Join(directory, name)); err == nil {
			files = append(files, diag.NewFile(name, raw))
		}
	}
	return readCluster(t, files...)
}

// readCluster reads files into one cluster, each with the entry of readers for its name. It discards the statement log.
func readCluster(t testing.TB, files ...*diag.File) *policy.Cluster {
	c := &policy.Cluster{}
	for _, f := range files {
		if err := readers[f.Name](c, &policy.StatementLog{}, f); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

var readers = map[string]func(*policy.Cluster, *policy.StatementLog, *diag.File) error{
	"server.qmgr": nativetorque.ReadScript, "nodes": nativetorque.ReadNodes, "pbsnodes-a.txt": nativetorque.ReadListing,
}

const baseQmgr = `create queue batch queue_type=e,enabled=true,started=true
create queue in queue_type=r,enabled=true,started=true,route_destinations=batch
set server default_queue = batch
set server acl_hosts = head
`

// newServer returns a server with baseQmgr followed by qmgr. If nodes is "", its nodes are unknown.
func newServer(t testing.TB, qmgr, nodes string) *torque.Server {
	files := []*diag.File{diag.NewFile("server.qmgr", []byte(baseQmgr+qmgr+"\n"))}
	if nodes != "" {
		files = append(files, diag.NewFile("nodes", []byte(nodes)))
	}
	return torque.New(readCluster(t, files...))
}

// parseRequest returns the request of the qsub arguments in line, from submitter, which is USER or USER@HOST. The request has
// no groups.
func parseRequest(t testing.TB, submitter, line string) *policy.Request {
	r, err := job.ParseArgs(strings.Fields(line))
	if err != nil {
		t.Fatal(err)
	}
	r.User, r.Host, _ = strings.Cut(submitter, "@")
	return r
}

func TestSubmit_ReasonRangesAndMessages(t *testing.T) {
	for _, c := range []struct{ qmgr, submitter, qsub, expected string }{
		{"s q batch resources_max.walltime = 60", "ann", "-l walltime=61",
			`rejected [60] [61] walltime 00:01:01 exceeds resources_max.walltime = 00:01:00 of queue "batch"`},
		{"", "ann", "-l nodes=1:fats", `rejected [] [1:fats] no node has the name or feature "fats"`},
		{"", "ann", "-l nodes=2:ppn=4", `rejected [] [2:ppn=4] nodes=2:ppn=4 requests 2 matching nodes, and the cluster has 1`},
		{"s q batch acl_user_enable = true\ns q batch acl_users = -ann", "ann", "", `rejected [-ann] [] acl_users of queue "batch" does not allow user "ann"`},
		{"s q batch acl_user_enable = true", "", "", "queued"},
		{"", "root", "", `rejected [] [] user "root" is root or a manager, and is not in acl_roots`},
		{"s s acl_roots = root@head", "root", "", "queued"},
		{"", "ann@n1", "", `rejected [] [] node "n1" is not in submit_hosts, so it may submit jobs only if the server's hosts.equiv lists it`},
		{"s s submit_hosts = n1", "ann@n1", "", "queued"},
		{"s s acl_host_enable = true", "ann@login3", "", `rejected [head] [] acl_hosts of the server does not allow submit host "login3"`},
		{"s s acl_host_enable = true\ns s acl_hosts += login[1-4]", "ann@login3", "", "queued"},
		{"s q batch disallowed_types = nonrerunable", "ann", "-I", `rejected [nonrerunable] [] disallowed_types of queue "batch" includes "nonrerunable"`},
		{"s q batch started = false", "ann", "", `queued [false] [] queue "batch" is not started, so its jobs are neither routed nor scheduled`},
		{"s q in route_destinations = big@far", "ann", "-q in", `forwarded [big@far] [] the job is sent to "big@far", on another server`},
	} {
		outcome := newServer(t, c.qmgr, "n1 np=4 fast\n").Submit(parseRequest(t, c.submitter, c.qsub))
		actual := string(outcome.Status)
		if !outcome.IsSchedulable() {
			actual += fmt.Sprintf(" [%s] [%s] %s", outcome.StopReason().Range.Text(), outcome.StopReason().RequestRange.Text(), outcome.StopReason().Message)
		}
		if actual != c.expected {
			t.Errorf("%s, qsub %s:\n actual %s\nexpected %s", c.qmgr, c.qsub, actual, c.expected)
		}
	}
}

func TestSubmit_LostNodesDefaultCrashesServer(t *testing.T) {
	const outer = "c q outer queue_type=r,enabled=true,started=true,route_destinations=in\ns q outer resources_default.nodes = 1"
	if outcome := newServer(t, outer, "").Submit(parseRequest(t, "ann", "-q outer")); outcome.IsSchedulable() || outcome.StopCode() != reason.CrashesServer {
		t.Errorf("without a nodes request: %s", outcome.Status)
	}
	if outcome := newServer(t, outer, "").Submit(parseRequest(t, "ann", "-q outer -l nodes=1")); outcome.Status != torque.Queued {
		t.Errorf("with a nodes request: %s", getUnschedulableReason(outcome))
	}
}

func TestSubmit_SkipsSizeCheckWithoutNodes(t *testing.T) {
	if outcome := newServer(t, "", "").Submit(parseRequest(t, "ann", "-l nodes=900:ppn=64:any")); outcome.Status != torque.Queued {
		t.Error(getUnschedulableReason(outcome))
	}
}

func TestIsManager_UnknownUserIsNoManager(t *testing.T) {
	server := torque.New(&policy.Cluster{Server: policy.Settings{{Name: "managers", Value: policy.List{"ana@head"}}}})
	for user, expected := range map[string]bool{"ana": true, "ben": false, "": false} {
		if actual := server.IsManager(user, "head"); actual != expected {
			t.Errorf("IsManager(%q) = %t, expected %t", user, actual, expected)
		}
	}
}

func TestRouter_RetriesOnceCapacityIsFreed(t *testing.T) {
	router := newServer(t, "s q batch max_queuable = 1\ns q batch resources_default.mem = 1gb", "").NewRouter()
	r := parseRequest(t, "ann", "-q in")
	for id := range 3 {
		outcome := router.Submit(r)
		router.AddJob(id, r, &outcome, int64(id))
	}
	const expectedWait = `job waits in routing queue "in", because queue "batch" is at max_queuable = 1`
	if cause := router.FindFullDestination(1); cause == nil || cause.Message != expectedWait {
		t.Fatalf("with the queue full: %+v", cause)
	}
	router.RemoveJob("batch", "ann")
	var retries []string
	router.RetryJobs(10, func(id int, _ *policy.Request, outcome *torque.Outcome) {
		retries = append(retries, fmt.Sprint(id, " ", outcome.Status, " ", outcome.Steps))
	})
	const expected = `1 queued [enters queue "in" enters queue "batch" gets mem=1gb by default]`
	if actual := strings.Join(retries, "; "); actual != expected || len(r.Resources) != 0 {
		t.Errorf("retried %s, expected %s; the request has the resources %v", actual, expected, r.Resources)
	}
}

func BenchmarkSubmit(b *testing.B) {
	for _, count := range []int{50, 5000} {
		var nodes strings.Builder
		for i := range count {
			fmt.Fprintf(&nodes, "n%d np=%d rack%d\n", i, 8<<(i%2), i%5)
		}
		server := newServer(b, "s q batch resources_max.procct = 64\ns q batch resources_default.mem = 1gb", nodes.String())
		r := parseRequest(b, "ann", "-q in -l nodes=4:ppn=16,walltime=3600")
		b.Run(fmt.Sprint(count, " nodes"), func(b *testing.B) {
			for b.Loop() {
				server.Submit(r)
			}
		})
	}
}

// Each case limits queue batch to 4 jobs, and submits jobs (0) and arrays of the given sizes to the routing queue in,
// which has room for all of them. Then one job after another leaves batch.
func TestRouter_CountsEveryMemberOfAnArray(t *testing.T) {
	for _, test := range []struct {
		name       string
		arraySizes []int
		expected   string // each ID that is retried, and how many jobs have left by then
	}{
		{name: "array waits until all members fit", arraySizes: []int{4, 3}, expected: "1 queued after 3; "},
		{name: "job overtakes an array", arraySizes: []int{4, 3, 0}, expected: "2 queued after 1; 1 queued after 4; "},
	} {
		t.Run(test.name, func(t *testing.T) {
			router := newServer(t, "s q batch max_queuable = 4\ns q in max_queuable = 5", "").NewRouter()
			for id, size := range test.arraySizes {
				request := &policy.Request{User: "ann", Queue: "in", Array: size}
				outcome := router.Submit(request)
				router.AddJob(id, request, &outcome, int64(id))
			}
			actual := ""
			for removedCount := 1; removedCount <= 4; removedCount++ {
				router.RemoveJob("batch", "ann")
				router.RetryJobs(10, func(id int, _ *policy.Request, outcome *torque.Outcome) {
					actual += fmt.Sprintf("%d %s after %d; ", id, outcome.Status, removedCount)
					if outcome.Status != torque.Queued {
						t.Fatalf("a job was retried before it fitted: %s", actual)
					}
				})
			}
			if actual != test.expected {
				t.Errorf("actual %q, expected %q", actual, test.expected)
			}
			if outcome := router.Submit(&policy.Request{User: "ann", Queue: "in", Array: 5}); !outcome.IsAccepted() {
				t.Errorf("the empty routing queue still counts jobs: %s", getUnschedulableReason(outcome))
			}
		})
	}
}

func TestRouter_ExpiredArrayFreesItsWholeCount(t *testing.T) {
	router := newServer(t, "s q batch enabled = false\ns q in max_queuable = 3\ns q in route_lifetime = 60", "").NewRouter()
	array := &policy.Request{User: "ann", Queue: "in", Array: 3}
	outcome := router.Submit(array)
	router.AddJob(0, array, &outcome, 0)
	if code := router.Submit(array).StopCode(); code != reason.QueueFull {
		t.Errorf("beside the first array: actual %q, expected %q", code, reason.QueueFull)
	}
	router.ExpireJobs(61, func(int) {})
	if outcome := router.Submit(array); !outcome.IsAccepted() {
		t.Errorf("after the first array has expired: %s", getUnschedulableReason(outcome))
	}
}
