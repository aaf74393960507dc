package slurm_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/fromslurm"
	"github.com/qpolicy/qpolicy/compile/native/sacctmgr"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/golden/slurmtest"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const nodes = `cluster Lab { server = head, default_queue = batch }
nodes cpu { hosts = "n[1-4]", cores = 8, memory = 16GiB }
`

const before = nodes + `
queue batch { max { cores = 16, memory = 20GiB }, limit_per_user { jobs = 2 } }
queue owned { allow { groups = [Vision] }, qos = Owner }
qos Owner { priority = 100, preempts = true }
qos low { priority = -5, preemptible = true }
qos urgent { priority = 50 }
group Vision { share = 30%, priority = 7, qos_list = [urgent], limit { cores = 24 } }
account Grant7 { limit { core_time = 10d } }
user default { limit { jobs = 5 } }
user ann { priority = 3, account = Grant7, qos = low, limit { jobs = 9 } }
`

const after = nodes + `
queue batch { max { cores = 8 } }
qos Owner { priority = 1, preemptible = true }
qos low { priority = 5, preempts = true }
group default { limit { jobs = 4 } }
`

func TestAccounting_ConvergesOnSlurm(t *testing.T) {
	lab := slurmtest.Start(t)
	lab.AddUser(t, "ann", "Vision")
	lab.AddUser(t, "bob", "Vision")
	lab.AddUser(t, "outsider", "vision")
	run := func(args ...string) string {
		t.Helper()
		return lab.MustRun(t, args...)
	}
	dumpDatabase := func() string {
		return run("sacctmgr", "-nP", "show", "association", "format=user,account,fairshare,priority,grpjobs,grptres,grptresrunmins,qos,defaultqos") +
			run("sacctmgr", "-nP", "show", "user", "format=user,defaultaccount") +
			run("sacctmgr", "-nP", "show", "qos", "format=name,priority,preempt,maxtres,maxjobspu")
	}
	runScript := func(directory string, expected ...string) string {
		t.Helper()
		run("sh", filepath.Join(directory, "sacctmgr.sh"))
		database := dumpDatabase()
		for _, line := range expected {
			if !strings.Contains("\n"+database, "\n"+line+"\n") {
				t.Errorf("no %q in\n%s", line, database)
			}
		}
		return database
	}
	directory := slurmtest.Build(t, before)
	lab.Load(t, directory)
	first := dumpDatabase()
	second := runScript(directory, "ann|grant7", "ann|grant7|parent|10|9|||lab-default,low,owner,urgent|low", "outsider|everyone|parent|0|5|||lab-default,owner|lab-default",
		"owner|105|low||", "queue-batch|0||cpu=16,mem=20G|2")
	if second != first {
		t.Errorf("a second run changed\n%s\nto\n%s", first, second)
	}
	for _, c := range []struct {
		user, args string
		accepted   bool
	}{
		{"outsider", "", true},
		{"outsider", "-A Grant7", true},
		{"outsider", "-n 16", true},
		{"outsider", "-n 17", false},
		{"outsider", "-p owned", false},
		{"outsider", "--qos=owner", false},
		{"outsider", "--qos=urgent", false},
		{"bob", "--qos=urgent", true},
		{"bob", "-p owned -n 24", true},
		{"bob", "-p owned -n 25", false},
	} {
		text, err := lab.RunAs(c.user, append([]string{"sbatch", "--hold", "--wrap=true"}, strings.Fields(c.args)...)...)
		if (err == nil) != c.accepted {
			t.Errorf("%s: sbatch %s: %s", c.user, c.args, text)
		}
	}
	run("scancel", "--state=PENDING")
	now := runScript(slurmtest.Build(t, after), "ann|gid-"+strings.TrimSpace(run("id", "-g", "ann")), "outsider|group-vision|parent|0||||lab-default|lab-default",
		"owner|1|||", "low|5|owner||", "queue-batch|0||cpu=8|")
	if strings.Contains(now, "ann|grant7") {
		t.Errorf("an old association is left:\n%s", now)
	}
}

// listEnrolledUsers returns the users that have an association with the cluster lab.
func listEnrolledUsers(t *testing.T, lab *slurmtest.Lab) []string {
	t.Helper()
	users := strings.Fields(lab.MustRun(t, "sacctmgr", "-nP", "show", "association", "cluster=lab", "format=user"))
	slices.Sort(users)
	return slices.Compact(users)
}

func TestAccounting_ChangesOnlyItsOwnObjects(t *testing.T) {
	lab := slurmtest.Start(t)
	for _, name := range []string{"alice", "bob", "cho"} {
		lab.AddUser(t, name, "staff")
	}
	lab.AddSystemUser(t, "daemon", 1, "/bin/sh")
	lab.AddSystemUser(t, "slurm", 64030, "/usr/sbin/nologin")
	lab.AddSystemUser(t, "nobody", 65534, "/bin/sh")
	runSacctmgr := func(args string) string {
		t.Helper()
		return lab.MustRun(t, append([]string{"sacctmgr", "-inP"}, strings.Fields(args)...)...)
	}
	runScript := func(admins, extra string, args ...string) (string, error) {
		site := strings.Replace(nodes, "server = head", "server = head, admins = ["+admins+"]", 1)
		directory := slurmtest.Build(t, site+"queue batch {}\nuser default { limit { jobs = 10 } }\n"+extra)
		return lab.Run(append([]string{"sh", filepath.Join(directory, "sacctmgr.sh")}, args...)...)
	}
	expectLevels := func(admins, expected string) {
		t.Helper()
		if output, err := runScript(admins, ""); err != nil {
			t.Fatalf("sacctmgr.sh: %v\n%s", err, output)
		}
		if actual := strings.Join(strings.Fields(runSacctmgr("show user alice,bob,cho format=adminlevel")), " "); actual != expected {
			t.Errorf("with admins = [%s], the admin levels are %q, expected %q", admins, actual, expected)
		}
	}
	lab.Load(t, slurmtest.Build(t, nodes+"queue batch {}\nuser default { limit { jobs = 10 } }"))
	if actual, expected := listEnrolledUsers(t, lab), []string{"alice", "bob", "cho", "root"}; !slices.Equal(actual, expected) {
		t.Errorf("the enrolled users are %v, expected %v", actual, expected)
	}

	if problems := runSacctmgr("show problem"); problems != "" {
		t.Errorf("sacctmgr reports problems:\n%s", problems)
	}

	// The script revokes only the levels that it granted.
	runSacctmgr("modify user alice set AdminLevel=Administrator")
	expectLevels("alice, bob", "Administrator Administrator None")
	expectLevels("cho", "Administrator None Administrator")
	expectLevels("root", "Administrator None None")

	for _, command := range []string{
		"add cluster other", "add account phys cluster=other", "add user alice account=phys cluster=other",
		"modify qos normal set MaxWall=2-00:00:00 MaxJobsPerUser=50 Priority=100", "add qos urgent Priority=7",
	} {
		runSacctmgr(command)
	}
	showOtherCluster := func() string {
		return runSacctmgr("show association cluster=other") + runSacctmgr("show qos normal,urgent") +
			runSacctmgr("show account phys") + runSacctmgr("show user alice cluster=other withassoc")
	}
	original := showOtherCluster()
	expectLevels("bob", "Administrator None None") // a level would apply to the other cluster too
	if output, err := runScript("root", "account phys { limit { jobs = 1 } }\nqos normal { priority = 3 }", "daemon"); err != nil {
		t.Errorf("sacctmgr.sh: %v\n%s", err, output)
	}
	if !slices.Contains(listEnrolledUsers(t, lab), "daemon") {
		t.Error("a system account that is given as an argument is not enrolled")
	}
	if output, err := runScript("root", "qos urgent { priority = 50 }"); err == nil || !strings.Contains(output, "QOS urgent exists") {
		t.Errorf("expected a failure for the QOS of another cluster, actual %v:\n%s", err, output)
	}
	if actual := showOtherCluster(); actual != original {
		t.Errorf("the other cluster changed from\n%s\nto\n%s", original, actual)
	}
}

// readDatabase returns a shallow copy of site whose Database is what the lab's slurmdbd holds for the cluster "site". It drops
// each Organization and the root's OtherSettings. If the dump has no QOS, as before Slurm 25.05, it keeps those of site, so
// they are not compared.
func readDatabase(t *testing.T, lab *slurmtest.Lab, site slurm.Cluster) *slurm.Cluster {
	t.Helper()
	dump := lab.MustRun(t, "sh", "-c", `sacctmgr dump site file="$TMPDIR/dump" >/dev/null 2>&1 && cat "$TMPDIR/dump"`)
	policyQOS := site.Database.QOS
	site.Database = slurm.Database{}
	site.Unsupported = nil
	if err := sacctmgr.Read(&site, &policy.StatementLog{}, diag.NewFile("dump", []byte(dump))); err != nil {
		t.Fatal(err)
	}
	if len(site.Database.QOS) == 0 { // before 25.05, a dump has no QOS
		site.Database.QOS = policyQOS
		site.Unsupported = nil
	}
	for _, association := range site.Database.Associations { // sacctmgr gives each account one
		association.OtherSettings.Unset("Organization")
		if association.Parent == nil {
			association.OtherSettings = nil
		}
	}
	return &site
}

func TestAccounting_DirectMappingConverges(t *testing.T) {
	lab := slurmtest.Start(t)
	for _, name := range []string{"ann", "bob", "cho", "outsider"} {
		lab.AddUser(t, name)
	}
	first, err := os.ReadFile(directPolicy)
	if err != nil {
		t.Fatal(err)
	}
	prefix, _, _ := strings.Cut(string(first), "qos normal {")
	second := strings.Replace(prefix, ", operators = [bob]", "", 1) + `
qos normal { slurm { Description = "the default" } }
qos urgent { limit { nodes = 2 }, slurm { Description = "urgent jobs" } }
account root { qos_list = [normal] }
account science {}
account biology { members = [bob], member cho { queue = project } }
account physics { parent = biology, members = [ann], qos_list = [urgent] }`
	lab.Load(t, slurmtest.Build(t, string(first)))
	for _, step := range []struct{ text, expectedQOS, expectedMaxJobs string }{
		{text: string(first), expectedQOS: "normal|0|||gres/gpu=2 urgent|100|normal||", expectedMaxJobs: "MaxJobs=5("},
		{text: second, expectedQOS: "normal|0||| urgent|0||node=2|", expectedMaxJobs: "MaxJobs= "},
	} {
		lab.MustRun(t, "sh", filepath.Join(slurmtest.Build(t, step.text), "sacctmgr.sh"))
		expected := sitetest.LoadPolicy(t, step.text).Slurm
		for _, difference := range fromslurm.ListDifferences(expected, readDatabase(t, lab, *expected)) {
			t.Errorf("slurmdbd changes %s", difference.Message)
		}
		listing := lab.MustRun(t, "sacctmgr", "-nP", "show", "qos", "normal,urgent", "format=name,priority,preempt,grptres,maxtrespu")
		if actual := strings.Join(strings.Fields(listing), " "); actual != step.expectedQOS {
			t.Errorf("the QOS are %q, expected %q", actual, step.expectedQOS)
		}
		// slurmdbd tells a running slurmctld of a cleared limit with the value that is then inherited.
		lab.MustRun(t, "sh", "-c", `until scontrol -o show assoc_mgr flags=assoc users=ann | grep UserName=ann | grep -qF "$0"; do sleep 0.1; done`, step.expectedMaxJobs)
	}
	lab.MustRun(t, "sacctmgr", "-i", "add", "cluster", "other")
	if output, err := lab.Run("sh", "sacctmgr.sh"); err == nil || !strings.Contains(output, "nothing was changed") {
		t.Errorf("expected a failure beside another cluster, actual %v:\n%s", err, output)
	}
}
