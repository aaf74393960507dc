package workload

import (
	"testing"

	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// loadCluster returns a site of three 4-core nodes with mauiConfig as its maui.cfg. Its queues are batch, the default, for
// walltimes up to 4 hours, and long, for longer ones. commands holds further qmgr commands.
func loadCluster(t *testing.T, commands, mauiConfig string) *policy.Cluster {
	const serverScript = `create queue batch queue_type=Execution,enabled=True,started=True,resources_max.walltime=04:00:00
create queue long queue_type=Execution,enabled=True,started=True,resources_min.walltime=04:00:01
set server default_queue=batch,scheduling=True
`
	return sitetest.Load(t, map[string]string{"server.qmgr": serverScript + commands, "nodes": "n1 np=4\nn2 np=4\nn3 np=4\n", "maui.cfg": mauiConfig}).Cluster
}

func TestApplySiteDefaults_QueuesAndNodeSpecs(t *testing.T) {
	const exactNode, anyNode = "JOBNODEMATCHPOLICY EXACTNODE\n", "RMPOLLINTERVAL 30\n"
	for _, test := range []struct {
		format            Format
		mauiConfig, queue string
		processorCount    int
		expected          string
	}{
		{format: SWF, mauiConfig: exactNode, queue: "long", processorCount: 6, expected: "long 2:ppn=3"},
		{format: SWF, mauiConfig: exactNode, queue: "absent", processorCount: 7, expected: "batch 2:ppn=4"},
		{format: SWF, mauiConfig: exactNode, processorCount: 2, expected: "batch 1:ppn=2"},
		{format: SWF, mauiConfig: anyNode, queue: "long", processorCount: 6, expected: "long 2:ppn=3"},
		{format: SWF, mauiConfig: anyNode, queue: "absent", processorCount: 7, expected: "batch 2:ppn=4"},
		{format: SWF, mauiConfig: anyNode, processorCount: 2, expected: "batch 2"},
		{format: CSV, mauiConfig: exactNode, processorCount: 2, expected: "batch 2"},
		{format: CSV, mauiConfig: anyNode, queue: "absent", processorCount: 7, expected: "absent 7"},
	} {
		jobs := []policy.Job{{Queue: test.queue, Nodes: policy.NodeSpec{{Count: test.processorCount, PPN: 1}}}}
		(&Workload{Format: test.format, Jobs: jobs}).ApplySiteDefaults(loadCluster(t, "", test.mauiConfig))
		if actual := jobs[0].Queue + " " + jobs[0].Nodes.String(); actual != test.expected {
			t.Errorf("%+v: actual %s", test, actual)
		}
	}
}
