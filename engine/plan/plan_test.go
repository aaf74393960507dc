package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/policytest"
)

// loadCluster returns the cluster that text defines as the only file, of type kind. It ignores findings.
func loadCluster(t testing.TB, kind source.FileType, text string) *policy.Cluster {
	t.Helper()
	site, err := compile.LoadInputs([]source.Input{{Type: kind, File: diag.NewFile("file", []byte(text))}})
	if err != nil {
		t.Fatal(err)
	}
	return site.Cluster
}

func formatStep(t interface{ Fatal(...any) }, step plan.Step) string {
	line, err := step.ToRequest().FormatLine()
	if err != nil {
		t.Fatal(err)
	}
	return line
}

// formatSteps returns the plan's qmgr commands, separated by "; ".
func formatSteps(t *testing.T, changes *plan.Changes) string {
	var lines []string
	for _, step := range changes.Steps {
		lines = append(lines, formatStep(t, step))
	}
	return strings.Join(lines, "; ")
}

func TestComputeExact_Commands(t *testing.T) {
	const base = "c q q queue_type=e; s s scheduling=t; "
	for _, test := range []struct{ live, saved, expected string }{
		{live: "s q q acl_user_enable=f", expected: "unset queue q acl_user_enable"},
		{saved: "s s log_events=511", expected: "set server log_events = 511"},
		{live: "s s acl_hosts=head", expected: "unset server acl_hosts"},
		{live: "s s submit_hosts=b", saved: `s s submit_hosts="a,b"`, expected: `set server submit_hosts = "a,b"`},
		{live: "s s acl_users=b", saved: `s s acl_users="a,b"`, expected: "set server acl_users += a"},
		{live: `c n a properties="y,x"`, saved: `c n a properties="x,y"`, expected: `set node a properties = "x,y"`},
	} {
		changes := plan.ComputeExact(loadCluster(t, source.Qmgr, base+test.live), loadCluster(t, source.Qmgr, base+test.saved))
		if actual := formatSteps(t, changes); actual != test.expected {
			t.Errorf("%q to %q: actual %q, expected %q", test.live, test.saved, actual, test.expected)
		}
	}
}

func TestCompute_NodeStateAndNote(t *testing.T) {
	const site = "cluster c { server = head }\nnodes n { hosts = n1, cores = 1 }\n"
	for _, test := range []struct{ live, desired, expected string }{
		{live: "state=offline,note=a"},
		{live: "state=offline,note=a", desired: "state = offline, note = a"},
		{live: "state=free", desired: `state = offline, note = "a b"`, expected: `set node n1 state = offline; set node n1 note = "a b"`},
		{live: "state=offline", desired: "state = free", expected: "set node n1 state -= offline"},
	} {
		live := loadCluster(t, source.Qmgr, "c n n1 properties=n,"+test.live)
		desired := loadCluster(t, source.Policy, site+"host n1 { torque { "+test.desired+" } }")
		desired.LoadedComponents = policy.NodesComponent
		if actual := formatSteps(t, plan.Compute(live, desired)); actual != test.expected {
			t.Errorf("%q to %q: actual %q, expected %q", test.live, test.desired, actual, test.expected)
		}
	}
}

func TestCompute_Commands(t *testing.T) {
	const base = "c q q queue_type=e; s s scheduling=t; "
	for _, test := range []struct{ name, live, desired, expected string }{
		{"equivalent syntax", `s q q resources_max.walltime=24:00:0,resources_max.mem=1gb,acl_groups="a,b"`, `s q q resources_max.walltime=86400,resources_max.mem=1024mb,acl_groups="b,a"`, ""},
		{"defaults and state", "s s acl_hosts=head,log_events=511,next_job_number=9", "s s poll_jobs=t; s q q enabled=f", ""},
		{"back to a default", "s s log_events=0", "", "set server log_events = 511"},
		{"the server's own host", `s s server_name=head,acl_hosts="head.lan,old"`, "s s server_name=head,acl_hosts=new", "set server acl_hosts += new; set server acl_hosts -= old"},
		{"a list is never empty", "s q q acl_users=a,acl_user_enable=t", "s q q acl_users=b,acl_user_enable=t", "set queue q acl_users += b; set queue q acl_users -= a"},
		{"an ACL is disabled first", "s q q acl_users=a,acl_user_enable=t", "", "set queue q acl_user_enable = False; unset queue q acl_users"},
		{"the position of a denial", `s q q acl_groups="a,-b"`, `s q q acl_groups="-b,a"`, `set queue q acl_groups = "-b,a"`},
		{"managers go last", "s s managers=a@h; c q x", "s s managers=b@h,comment=c", "set server managers += b@h; set server comment = c; delete queue x; set server managers -= a@h"},
		{"a destination at the end", "c q r queue_type=r,route_destinations=a", `c q r queue_type=r,route_destinations="a,b"`, "set queue r route_destinations += b"},
		{"a destination at the front", "c q r queue_type=r,route_destinations=a", `c q r queue_type=r,route_destinations="b,a"`, `set queue r route_destinations = "b,a"`},
		{
			"a new default queue", "c q old queue_type=e,enabled=t; s s default_queue=old",
			"s s default_queue=r; c q r route_destinations=n,queue_type=r; s q r started=t,enabled=t; c q n queue_type=e",
			"create queue n; set queue n queue_type = Execution; create queue r; set queue r queue_type = Route; set queue r route_destinations += n; " +
				"set queue r enabled = True; set queue r started = True; set server default_queue = r; set queue old enabled = False; delete queue old",
		},
		{
			"a new type", "c q x queue_type=e,max_user_run=1,enabled=t", "c q x queue_type=r,route_destinations=q,enabled=t",
			"set queue x enabled = False; unset queue x max_user_run; set queue x queue_type = Route; set queue x route_destinations += q; set queue x enabled = True",
		},
		{
			"nodes", `c n a np=2,properties=x,note=n,state=offline,mom_service_port=5; c n b`, `c n a properties=y; c n c`,
			"set node a properties += y; set node a np = 1; create node c; set node a properties -= x; set node c state -= offline; delete node b",
		},
		{"what qmgr cannot do to a node", "c n a gpus=1; c n b", "c n b ntype=time-shared; c n a", ""},
		{"an unnamed server's own host", `s s acl_hosts="head,a"`, "s s acl_hosts=a", ""},
		{"text that print server leaves unquoted", "\n# Set server attributes.\nset server comment = a; b #1\n", `s s comment="a; b #1"`, ""},
		{"procct in a script", "", "s q q resources_max.procct=4", "set queue q resources_max.procct = 4"},
		{"procct in a dump", "\n# Set server attributes.\n", "s q q resources_max.procct=4", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			live := loadCluster(t, source.Qmgr, base+test.live)
			changes := plan.Compute(live, loadCluster(t, source.Qmgr, base+test.desired))
			steps := changes.Steps
			if actual := formatSteps(t, changes); actual != test.expected {
				t.Error(actual)
			}
			if len(steps) > 0 && steps[0].IsAppliedTo(live) {
				t.Error("IsAppliedTo is true before the first step has run")
			}
		})
	}
}

func TestCompute_EquivalentMauiConfig(t *testing.T) {
	for _, test := range []struct {
		live, desired string
		isEquivalent  bool
	}{
		{"BACKFILLTYPE BESTFIT", "BACKFILLPOLICY BESTFIT", true},
		{"DEFERTIME 3600\nFSDECAY 1.0\nQUEUETIMEWEIGHT 1\nBACKFILLPOLICY FIRSTFIT\nENABLEMULTIREQJOBS FALSE", "", true},
		{"SRCFG[a] USERLIST=x,y DAYS=MON,TUE DEPTH=2", "SRCFG[a] DAYS=TUE,MON USERLIST=y,x", true},
		{"QOSCFG[a] PRIORITY=1 QFLAGS=NONE", "QOSCFG[a] PRIORITY=1", true},
		{"DEFERTIME 60", "", false},
		{"ADMIN1 root maui", "ADMIN1 maui root", false},
		{"SRCFG[a] USERLIST=x\nSRCFG[b] USERLIST=x", "SRCFG[b] USERLIST=x\nSRCFG[a] USERLIST=x", false},
	} {
		const base = "SERVERHOST head\n"
		if changes := plan.Compute(loadCluster(t, source.Maui, base+test.live+"\n"), loadCluster(t, source.Maui, base+test.desired+"\n")); changes.ChangesMaui() == test.isEquivalent {
			t.Errorf("%q, then %q: %+v", test.live, test.desired, changes.Objects)
		}
	}
}

func TestCompute_Restarts(t *testing.T) {
	const base = "c q q queue_type=e,max_running=2; s s scheduling=t; c n a np=4,properties=x; "
	for command, daemon := range map[string]plan.Daemon{
		"s q q max_running=3": "", "s q q resources_max.walltime=60": "", "c q n queue_type=e": "",
		"u q q max_running": plan.Maui, "s q q acl_hosts=n1": plan.Maui, "s q q resources_default.neednodes=ib": plan.Maui,
		"s n a np=8": plan.Maui, "s n a np=2": plan.Maui, "c n b np=4": plan.Maui, "s n a properties-=x": plan.Maui,
		"s n a properties+=y": "", "s q q started=t": "", "s s default_queue=q": "",
		"s s max_threads=9": plan.Server,
	} {
		changes := plan.Compute(loadCluster(t, source.Qmgr, base), loadCluster(t, source.Qmgr, base+command))
		if changes.IsEmpty() || changes.NeedsRestart(plan.Maui) != (daemon == plan.Maui) || changes.NeedsRestart(plan.Server) != (daemon == plan.Server) {
			t.Errorf("%s: %+v", command, changes)
		}
	}
}

// BenchmarkCompute changes every node, and the host list of every queue.
func BenchmarkCompute(b *testing.B) {
	for _, percent := range []int{10, 100} {
		text := policytest.GenerateLargePolicy(percent)
		live := loadCluster(b, source.Policy, text)
		desired := loadCluster(b, source.Policy, strings.NewReplacer("n[0", "m[0", "priority = ", "priority = 1").Replace(text))
		b.Run(fmt.Sprint(50*percent, " nodes"), func(b *testing.B) {
			for b.Loop() {
				if plan.Compute(live, desired).IsEmpty() {
					b.Fatal("the plan is empty")
				}
			}
		})
	}
}
