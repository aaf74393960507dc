package prove

import (
	"testing"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

func TestComputeFlow_NodesWithoutRequiredFeature(t *testing.T) {
	const queue = "create queue a queue_type = Execution, enabled = True, started = True, resources_default.neednodes = x\n"
	for _, c := range []struct {
		qmgr, mauiConfig string
		expected         Reachability
	}{
		{mauiConfig: "ENABLEMULTIREQJOBS FALSE", expected: DeadEnd},
		{mauiConfig: "ENABLEMULTIREQJOBS TRUE", expected: Undetermined}, // nodes=1+1 can run on n2
		{mauiConfig: "ENABLEMULTIREQJOBS TRUE", qmgr: "set queue a acl_hosts = n1\n", expected: DeadEnd},
	} {
		site := sitetest.Load(t, map[string]string{
			"server.qmgr": "set server scheduling = True\n" + queue + c.qmgr,
			"nodes":       "n1 np=1 x\nn2 np=1 y\n",
			"maui.cfg":    "SERVERHOST head\n" + c.mauiConfig + "\n",
		})
		classes := ComputeFlow(engine.New(site.Cluster), false).Classes
		if classes[0].Reachability != Reachable || classes[1].Reachability != c.expected {
			t.Errorf("%+v: actual %v and %v", c, classes[0].ReachabilityResult, classes[1].ReachabilityResult)
		}
	}
}
