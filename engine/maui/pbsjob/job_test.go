package pbsjob_test

import (
	"testing"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/policy"
)

func TestRead_ByResources(t *testing.T) {
	for _, test := range []struct {
		resources, expectedNodes     string
		expectedMemory, expectedSwap int64 // megabytes for each processor
		expectedWalltime             policy.Duration
	}{
		{resources: "procs=8", expectedNodes: "1"},
		{resources: "nodes=2:ppn=4,mem=8gb,pvmem=2gb", expectedNodes: "2:ppn=4", expectedMemory: 1024, expectedSwap: 2048},
		{resources: "nodes=1:ppn=2+1:ppn=6,mem=8gb", expectedNodes: "1:ppn=2+1:ppn=6", expectedMemory: 4096},
		{resources: "ncpus=4,pmem=8gb", expectedNodes: "1:ppn=4", expectedMemory: 2048},
		{resources: "pmem=1kb", expectedNodes: "1", expectedMemory: 1},
		{resources: "nodes=4,cput=2:00:00", expectedNodes: "4", expectedWalltime: 30 * policy.Minute},
		{resources: "nodes=4,cput=2:00:00,walltime=1:00:00", expectedNodes: "4", expectedWalltime: policy.Hour},
	} {
		request, err := job.ParseArgs([]string{"-l", test.resources})
		if err != nil {
			t.Fatal(err)
		}
		actual := pbsjob.Read(request, "batch", "lab", request.Resources)
		swap := actual.GetOptions().TaskSwap
		if actual.Nodes.String() != test.expectedNodes || actual.TaskMemory != test.expectedMemory || swap != test.expectedSwap || actual.Walltime != test.expectedWalltime {
			t.Errorf("%+v: actual nodes %s, memory %d, swap %d, walltime %s", test, actual.Nodes, actual.TaskMemory, swap, actual.Walltime)
		}
	}
}

func TestParseExtensions_ByItem(t *testing.T) {
	for text, expected := range map[string]pbsjob.Extensions{
		"QOS:high;PARTITION=west":          {QOS: "high", Partition: "west"},
		"qos:high;GRES:matlab":             {},
		"PARTITION:east:west":              {Partition: "east:west", Unsupported: "PARTITION:east:west"},
		"DMEM:100;HOSTLIST:n1":             {Unsupported: "DMEM:100"},
		"FLAGS:ADVRES:course.0.0":          {Options: policy.JobOptions{RequiresReservation: true, Reservation: "course.0.0"}},
		"FLAGS:DEDICATEDNODE,NASINGLETASK": {Options: policy.JobOptions{NodeAccess: policy.SingleJobAccess}},
		"NODESET:ONEOF:FEATURE:a,b":        {Options: policy.JobOptions{NodeSet: policy.NodeSetRequest{Policy: "ONEOF", Attribute: "FEATURE", Members: "a:b"}}},
	} {
		if expected.Options != (policy.JobOptions{}) {
			expected.Options.Extensions = text
		}
		if actual := pbsjob.ParseExtensions(text); actual != expected {
			t.Errorf("%s: actual %+v, expected %+v", text, actual, expected)
		}
	}
}
