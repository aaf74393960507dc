package maui_test

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// loadConfig returns the configuration of mauiConfig on one node, n1, of 64 cores.
func loadConfig(t *testing.T, mauiConfig string) *maui.Config {
	t.Helper()
	return maui.New(sitetest.Load(t, map[string]string{"nodes": "n1 np=64\n", "maui.cfg": mauiConfig + "\n"}).Cluster)
}

// loadFourNodes returns the configuration of mauiConfig, after a SERVERHOST line, on four nodes: a1 and a2, with 8 cores and
// the feature big, and b1 and b2, with 4 cores and the feature small. It has one execution queue, batch, on which it sets
// queueAttribute unless that is "".
func loadFourNodes(t *testing.T, mauiConfig, queueAttribute string) *maui.Config {
	t.Helper()
	qmgr := "create queue batch queue_type=Execution\n"
	if queueAttribute != "" {
		qmgr += "set queue batch " + queueAttribute + "\n"
	}
	return maui.New(sitetest.Load(t, map[string]string{
		"nodes":       "a1 np=8 big\na2 np=8 big\nb1 np=4 small\nb2 np=4 small\n",
		"server.qmgr": qmgr,
		"maui.cfg":    "SERVERHOST head\n" + mauiConfig + "\n",
	}).Cluster)
}

// getCode returns the code of cause, or "" if it is nil.
func getCode(cause *reason.Reason) reason.Code {
	if cause == nil {
		return ""
	}
	return cause.Code
}

// newJob returns a job of ana, of group lab, in queue batch, with a walltime of two hours. It fails the test if nodeSpec is
// invalid.
func newJob(t *testing.T, nodeSpec string) *policy.Job {
	t.Helper()
	spec, err := policy.ParseNodeSpec(nodeSpec)
	if err != nil {
		t.Fatal(err)
	}
	return &policy.Job{User: "ana", Group: "lab", Queue: "batch", Nodes: spec, Walltime: 2 * policy.Hour}
}

func TestFindHoldReason_ByCause(t *testing.T) {
	for _, test := range []struct {
		mauiConfig, nodeSpec, qos string
		expected                  reason.Code
	}{
		{nodeSpec: "a1+b1+2"},
		{nodeSpec: "1+1", expected: reason.MultiRequestDisabled},
		{mauiConfig: "ENABLEMULTIREQJOBS TRUE", nodeSpec: "1+1+1+1"},
		{mauiConfig: "ENABLEMULTIREQJOBS TRUE", nodeSpec: "1+1+1+1+1", expected: reason.TooManyParts},
		{mauiConfig: "SERVERMODE TEST", nodeSpec: "1", expected: reason.NotScheduling},
		{nodeSpec: "1", qos: "high"},
		{mauiConfig: "QOSCFG[high] PRIORITY=1", nodeSpec: "1", qos: "high", expected: reason.QOSForbidden},
		{mauiConfig: "CLASSCFG[batch] MAX.WCLIMIT=2:00:00", nodeSpec: "1"},
		{mauiConfig: "CLASSCFG[batch] MAX.WCLIMIT=1:59:59", nodeSpec: "1", expected: reason.AboveWalltime},
	} {
		job := newJob(t, test.nodeSpec)
		job.QOS = test.qos
		if actual := getCode(loadFourNodes(t, test.mauiConfig, "").FindHoldReason(job)); actual != test.expected {
			t.Errorf("%+v: actual %q", test, actual)
		}
	}
}

func TestResolveQueue_NodesOrCause(t *testing.T) {
	for _, test := range []struct {
		mauiConfig, queueAttribute, expectedNodes string
		expectedCode                              reason.Code
	}{
		{expectedNodes: "a1 a2 b1 b2"},
		{queueAttribute: `acl_hosts = "a1,b1"`, expectedNodes: "a1 b1"},
		{queueAttribute: "acl_hosts = a1, acl_host_enable = True", expectedNodes: "a1 a2 b1 b2"},
		{queueAttribute: "acl_hosts = login", expectedCode: reason.NoQueueHosts},
		{queueAttribute: "resources_default.neednodes = 2", expectedNodes: "a1 a2 b1 b2"},
		{queueAttribute: "resources_default.neednodes = big", expectedNodes: "a1 a2"},
		{queueAttribute: "resources_default.neednodes = 1:big", expectedCode: reason.NoQueueFeature},
		{mauiConfig: "CLASSCFG[batch] DEFAULT.FEATURES=small", queueAttribute: `acl_hosts = "a1,b1"`, expectedNodes: "b1"},
	} {
		config := loadFourNodes(t, test.mauiConfig, test.queueAttribute)
		nodes := strings.Join(config.ListNodeNames(config.ResolveQueue("batch").Nodes), " ")
		if code := getCode(config.CheckQueue("batch")); nodes != test.expectedNodes || code != test.expectedCode {
			t.Errorf("%+v: actual nodes %q, code %q", test, nodes, code)
		}
	}
}
