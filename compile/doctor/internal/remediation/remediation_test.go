package remediation

import (
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/linttest"
	"github.com/qpolicy/qpolicy/compile/snapshot"
)

// loadBundle returns the bundle of example, added to the base site.
func loadBundle(t *testing.T, example lint.Example) *snapshot.Bundle {
	t.Helper()
	bundle, err := snapshot.Load(linttest.NewFS(example.Files()), ".")
	if err != nil {
		t.Fatal(err)
	}
	return bundle
}

func TestFormatForEach_QuotesValues(t *testing.T) {
	for expected, values := range map[string][]string{
		`ping node1`:   {"node1"},
		`ping 'a;b c'`: {"a;b c"},
		`for host in node1 'a;b'; do ping "$host"; done`: {"node1", "a;b"},
	} {
		if actual := FormatForEach("host", values, `ping "$host"`); actual != expected {
			t.Errorf("actual %s, expected %s", actual, expected)
		}
	}
}

func TestListReleaseCommands_OnlyDeferredJobs(t *testing.T) {
	const deferred = "\n\nState: Idle  EState: Deferred\njob is deferred.  Reason:  NoResources  (cannot create reservation)\n"
	bundle := loadBundle(t, lint.Example{Checkjob: "checking job 7[1]" + deferred + "checking job 8\n\nState: Idle\n"})
	for _, test := range []struct{ jobIDs, expected []string }{
		{jobIDs: []string{"7[1]", "8", "7[1]"}, expected: []string{`releasehold '7\[1\]'`}},
		{jobIDs: []string{"8", "9"}},
	} {
		if actual := ListReleaseCommands(bundle.Snapshot, test.jobIDs); !slices.Equal(actual, test.expected) {
			t.Errorf("%v: actual %q, expected %q", test.jobIDs, actual, test.expected)
		}
	}
}

func TestListQueueLimitCommands_ByExcess(t *testing.T) {
	cluster := loadBundle(t, lint.Example{Qmgr: "create queue overflow"}).Site.Cluster
	for name, test := range map[string]struct {
		total, inBatch int
		expected       string // a part of the commands
	}{
		"one queue has every job":       {total: 5000, inBatch: 5000, expected: "set queue batch max_queuable = 3276"},
		"other queues keep their slots": {total: 5000, inBatch: 4000, expected: "set queue batch max_queuable = 2276"},
		"the routing queue is new":      {total: 5000, inBatch: 5000, expected: "set server default_queue = overflow2"},
		"other queues fill the table":   {total: 7000, inBatch: 3000, expected: "# keep the sum of the execution queues' max_queuable below 4096"},
	} {
		counts := clusterstate.JobTableCounts{Total: test.total, ByQueue: map[string]int{"batch": test.inBatch}, LargestQueue: "batch"}
		if actual := strings.Join(ListQueueLimitCommands(cluster, counts), "\n"); !strings.Contains(actual, test.expected) {
			t.Errorf("%s: expected %q in:\n%s", name, test.expected, actual)
		}
	}
}
