package lower

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lowerText type-checks and lowers text, appended to a cluster with the server head and the node class n: n1 to n4, of 8 cores
// each. It fails the test for any finding of the type checker, and returns those of lowering.
func lowerText(t *testing.T, text string) (*policy.Cluster, diag.Findings) {
	t.Helper()
	const basePolicy = "cluster c { server = head }\nnodes n { hosts = \"n[1-4]\", cores = 8 }\n"
	intent, findings := typecheck.Check([]*diag.File{diag.NewFile("site.qp", []byte(basePolicy+text))})
	if len(findings) > 0 {
		t.Fatal(findings)
	}
	return ToCluster(intent)
}

func TestToCluster_DerivesSettings(t *testing.T) {
	const nightly = "reservation r { hosts = n1, days = sat, hours = 20:00..06:00, depth = 8, allow { users = a } }"
	// Each expected value is "OBJECT NAME VALUE", where OBJECT is queue q, maui for a parameter, or an SRCFG.
	for _, test := range [][2]string{
		{"queue q { max { walltime = 2h } }", "q resources_default.walltime 02:00:00"},
		{"queue q {}\nuser default { limit { cores = 8 } }\nuser a { limit { cores = 16 } }", "q resources_max.procct 16"},
		{"queue q { default { nodes = 2, cores_per_node = 4 } }", "q resources_default.nodes 2:ppn=4"},
		{"queue q {}\nnodes g { hosts = g1, cores = 1, dedicated = true }", "q resources_default.neednodes n"},
		{"queue q { runs_on { features = ib } }\nhost n2 { features = ib }", "q resources_default.neednodes ib"},
		{"queue q { runs_on { features = ib } }\nhost n2 { features = ib }\nnodes g { hosts = g1, cores = 1, features = ib, dedicated = true }", "q acl_hosts n2"},
		{"queue q { runs_on { hosts = \"n1,g1\" } }\nnodes g { hosts = g1, cores = 1, dedicated = true }", "q acl_hosts n1,g1"},
		{"queue q { runs_on { features = ib } }\nhost n2 { torque override { properties = [n, ib] } }", "q acl_hosts n2"},
		{"queue q { runs_on { features = ib } }\nhost n2 { maui { FEATURES = [ib] } }", "q acl_hosts n2"},
		{"queue q { runs_on { features = ib } }\nhost n2 { features = ib }\nmaui { NODECFG n3 { FEATURES = [ib] } }", "q acl_hosts n2,n3"},
		{"queue q { partitions = [west] }\nhost n2 { maui { PARTITION = west } }", "q queue_type Execution"},
		{"template t { runs_on { hosts = n1 } }\nqueue q extends t { runs_on = n }", "q acl_hosts n1,n2,n3,n4"},
		{"queue q { priority = 5 }", "maui CLASSWEIGHT 1"},
		{"nodes g { hosts = g1, cores = 64 }", "maui RESDEPTH 66"},
		{"reservation r { cores = 12, allow { users = a } }", "r RESOURCES PROCS:6"},
		{nightly, "r ENDTIME 24:00:00"},
		{nightly, "r-2 DAYS SUN"},
	} {
		cluster, findings := lowerText(t, test[0])
		expected := strings.Fields(test[1])
		settings := cluster.Maui.GetSettings(schema.SRCfg, expected[0])
		switch expected[0] {
		case "q":
			settings = cluster.Queues.Get("q").Settings
		case "maui":
			settings = cluster.Maui.Parameters
		}
		if actual := settings.Find(expected[1]); len(findings) > 0 || actual == nil || actual.Value.String() != expected[2] {
			t.Errorf("%s: %v %v, expected %s", test[0], actual, findings, test[1])
		}
	}
}

func TestToCluster_ReportsOneError(t *testing.T) {
	for text, expected := range map[string]string{
		"queue q { runs_on { hosts = n1, features = ib } }, host n2 { features = ib }": `no node matches the runs_on of queue "q"`,
		"queue q { torque { enabled = false } }":                                       "the policy already sets enabled",
		"queue q { torque { route_lifetime = 1 } }":                                    "route_lifetime is valid only on a route queue",
		"user a { maui { MAXJOB = 1 }, limit { jobs = 2 } }":                           "the policy already sets MAXJOB",
	} {
		if _, findings := lowerText(t, text); len(findings) != 1 || findings[0].Message != expected {
			t.Errorf("%s: %v, expected %s", text, findings, expected)
		}
	}
}

func TestToCluster_ExpandsDatedReservations(t *testing.T) {
	const dates = `from = "2035-04-03 10:00", until = "2035-04-10 11:00"` // two Tuesdays
	for recurrence, expected := range map[string]string{
		"":                                 "r 2035-04-03 10:00 2035-04-10 11:00;",
		"days = tue, hours = 09:00..12:00": "r-20350403 2035-04-03 10:00 2035-04-03 12:00;r-20350410 2035-04-10 09:00 2035-04-10 11:00;",
		"days = sat, hours = 20:00..06:00": "r-20350407 2035-04-07 20:00 2035-04-08 06:00;",
		"days = wed":                       "r-20350404 2035-04-04 00:00 2035-04-05 00:00;",
		`starts = "sat 18:00", ends = "wed 06:00"`: "r-20350331 2035-04-03 10:00 2035-04-04 06:00;r-20350407 2035-04-07 18:00 2035-04-10 11:00;",
	} {
		cluster, findings := lowerText(t, "reservation r { hosts = n1, allow { nobody = true }, "+dates+", "+recurrence+" }")
		actual := ""
		for _, r := range cluster.DatedReservations.All() {
			actual += r.Name + " " + r.From.Value.String() + " " + r.Until.Value.String() + ";"
		}
		if actual != expected || len(findings) > 0 || len(cluster.Maui.ListSections(schema.SRCfg)) > 0 {
			t.Errorf("%s: %s %v, expected %s and no SRCFG", recurrence, actual, findings, expected)
		}
	}
}

func TestToCluster_RawSettingsPreventDerivedProcct(t *testing.T) {
	const limitedQueue = "queue q { limit { cores = 16 } }, "
	const limitedQOS = "qos a { limit { cores = 16 } }, qos b {}, "
	for text, expected := range map[string]policy.Int{
		limitedQueue + "qos wide { priority = 1 }":                                      16,
		limitedQueue + "qos wide { override_limit { cores = 24 } }":                     24,
		limitedQueue + "qos wide { maui { OMAXPROC = 24 } }":                            0,
		limitedQueue + "qos wide { maui { QFLAGS = IGNALL } }":                          0,
		limitedQueue + "qos wide { maui { QFLAGS = IGNJOBPERUSER } }":                   16,
		limitedQueue + "maui { QOSCFG wide { OMAXPROC = 24 } }":                         0,
		limitedQueue + "maui override { CLASSCFG q { MAXPROC = 24 } }":                  0,
		"queue q { limit { cores = 16 }, maui override { MAXPROC = 24 } }":              0,
		"queue q { limit_per_user { cores = 16 }, maui { MAXPROCPERUSER = none } }":     0,
		limitedQOS + "queue q { qos = a }, qos wide { maui { QFLAGS = IGNALL } }":       16,
		limitedQOS + "queue q { qos = a }, maui override { QOSCFG a { MAXPROC = 24 } }": 0,
		limitedQOS + "queue q { qos = a, maui override { QLIST = [a, b] } }":            0,
	} {
		cluster, _ := lowerText(t, text)
		if actual := setting.ResourcesMax.Procct.Get(cluster.Queues.Get("q").Settings); actual != expected {
			t.Errorf("%s: resources_max.procct is %d, expected %d", text, actual, expected)
		}
	}
}
