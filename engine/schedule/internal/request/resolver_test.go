package request_test

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/request"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

func TestResolveRequest_ByNodeSpec(t *testing.T) {
	site := fixture.New(scheduletest.ReadSite("n1 np=4 fast\nn2 np=8\nn3 np=8 fast", "SRCFG[r] PERIOD=INFINITY HOSTLIST=n3 USERLIST=ben"))
	for _, test := range []struct {
		spec                 string
		expectedCount        job.ResourceCount
		expectedNodes        []int32
		expectedUnreserved   bool
		expectedRequirements int
	}{
		{"6", job.ResourceCount{Tasks: 6}, []int32{0, 1, 2}, true, 1},
		{"2:ppn=8", job.ResourceCount{Tasks: 16, Nodes: 2}, []int32{1, 2}, false, 1},
		{"1:ppn=2:fast", job.ResourceCount{Tasks: 2, Nodes: 1}, []int32{0, 2}, true, 1},
		{"n2:ppn=2", job.ResourceCount{Tasks: 2, Nodes: 1}, []int32{1}, true, 1},
		{"1:ppn=8+1:ppn=2:fast", job.ResourceCount{Tasks: 10, Nodes: 2}, []int32{0, 1, 2}, false, 3},
	} {
		j := site.NewJob("ana", test.spec, fixture.Hour)
		nodes := slices.Collect(j.Pool.Nodes.All())
		if j.ResourceCount != test.expectedCount || !slices.Equal(nodes, test.expectedNodes) {
			t.Errorf("%+v: actual %+v on %v", test, j.ResourceCount, nodes)
		}
		if fits, count := request.FitsUnreservedNodes(j), len(site.Requests.ListRequirements(j)); fits != test.expectedUnreserved || count != test.expectedRequirements {
			t.Errorf("%+v: actual FitsUnreservedNodes %v, %d requirements", test, fits, count)
		}
	}
}
