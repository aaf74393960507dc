package workload

import (
	"testing"

	"github.com/qpolicy/qpolicy/policy"
)

func TestRestoreRequests_FindsQueueAndWalltimeOptions(t *testing.T) {
	cluster := loadCluster(t, `set queue batch resources_default.walltime=01:00:00
set queue long from_route_only=True
create queue entry queue_type=Route,route_destinations=long,enabled=True,started=True
`, "RMPOLLINTERVAL 30\n")
	for name, test := range map[string]struct{ logged, expected submitOptions }{
		"default queue and walltime": {logged: submitOptions{queue: "batch", walltime: policy.Hour}},
		"explicit walltime":          {logged: submitOptions{queue: "batch", walltime: 2 * policy.Hour}, expected: submitOptions{walltime: 2 * policy.Hour}},
		"from_route_only":            {logged: submitOptions{queue: "long", walltime: policy.Day}, expected: submitOptions{queue: "entry", walltime: policy.Day}},
		"deleted queue":              {logged: submitOptions{queue: "old", walltime: policy.Hour}, expected: submitOptions{queue: "old", walltime: policy.Hour}},
	} {
		jobs := []policy.Job{{User: "ana", Group: "bio", Queue: test.logged.queue, Walltime: test.logged.walltime, Nodes: policy.NodeSpec{{Count: 1, PPN: 1}}}}
		(&Workload{Format: Accounting, Admitted: true, Jobs: jobs}).RestoreRequests(cluster)
		if actual := (submitOptions{queue: jobs[0].Queue, walltime: jobs[0].Walltime}); actual != test.expected {
			t.Errorf("%s: actual %+v, expected %+v", name, actual, test.expected)
		}
	}
}
