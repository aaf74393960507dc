package engine_test

import (
	"fmt"
	"testing/fstest"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/policy"
)

func ExampleSimulate() {
	files := fstest.MapFS{
		"nodes":    {Data: []byte("n1 np=8\nn2 np=8\n")},
		"maui.cfg": {Data: []byte("USERCFG[DEFAULT] MAXJOB=1\n")},
		"server.qmgr": {Data: []byte(`create queue batch queue_type=Execution, enabled=True, started=True
set queue batch resources_max.walltime = 04:00:00
set server default_queue = batch
`)},
	}
	site, err := compile.Load(files, ".")
	if err != nil {
		fmt.Println(err)
		return
	}

	const noon = 1709553600
	node := policy.NodeSpec{{Count: 1, PPN: 8}}
	run := engine.Simulate(site.Cluster, []policy.Job{
		{ID: "1", Submit: noon, User: "ana", Nodes: node, Walltime: 2 * policy.Hour, Runtime: policy.Hour},
		{ID: "2", Submit: noon, User: "ana", Nodes: node, Walltime: 2 * policy.Hour, Runtime: policy.Hour},
		{ID: "3", Submit: noon, User: "ben", Nodes: node, Walltime: policy.Day, Runtime: policy.Hour},
	}, engine.Options{Why: "2"})

	for i, job := range run.Jobs {
		if reason := run.Reasons[i]; reason != nil {
			fmt.Printf("job %s never runs: %s\n", job.ID, reason.Message)
		} else {
			fmt.Printf("job %s waits %d s in %s\n", job.ID, run.Outcomes[i].Start-job.Submit, job.Queue)
		}
	}
	for _, hold := range run.Holds {
		fmt.Printf("for %d s, %s\n", hold.Until-hold.From, hold.Message)
	}
	// Output:
	// job 1 waits 0 s in batch
	// job 2 waits 3600 s in batch
	// job 3 never runs: walltime 24:00:00 exceeds resources_max.walltime = 04:00:00 of queue "batch"
	// for 3600 s, job would exceed the hard limit MAXJOB=1 on the running jobs of user "ana"
}
