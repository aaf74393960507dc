package apply

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/golden/labtest"
	"github.com/qpolicy/qpolicy/policy"
)

// The policies of this file leave Maui out, so that the tests also run on Torque 2.5.
const (
	torqueOnlyPolicy = `cluster lab { server = head, admins = [root], default_queue = batch, unmanaged = [maui] }
nodes small { hosts = "n[1-2]", cores = 2, features = [slow] }
nodes big { hosts = "n3", cores = 4, gpus = 2 }
queue batch { max { walltime = 2h, nodes = 2 }, default { walltime = 1h } }
`
	addedNodeAndQueue = `nodes spare { hosts = "n4", cores = 2 }
queue wide { max { nodes = 3 } }
route entry { to = [wide, batch] }
`
)

const applyFlagsWithoutMaui = " --yes --force --allow-delete --state-dir state"

// enterTorqueCluster reruns the calling test on the head node of a temporary cluster without Maui, and returns nil in the outer
// process. It applies torqueOnlyPolicy first. The host name n4, which that policy lacks, can be resolved.
func enterTorqueCluster(t *testing.T) *realCluster {
	writeSite := func(directory string) {
		labtest.WriteFiles(t, directory, map[string]string{"nodes": "n1 np=2\nn2 np=2\nn3 np=4\nn4 np=2\n"})
	}
	if !labtest.EnterLab(t, writeSite, "LAB_TIMEOUT=1800") {
		return nil
	}
	cluster := &realCluster{t: t}
	cluster.applyPolicy(torqueOnlyPolicy)
	return cluster
}

// applyPolicy saves policyText as next.qp, and applies it with runApply.
func (c *realCluster) applyPolicy(policyText string) string {
	c.t.Helper()
	requireNoError(c.t, os.WriteFile("next.qp", []byte(policyText), 0o644))
	return c.runApply("next.qp")
}

// runApply runs "qpolicy apply" with argument and applyFlagsWithoutMaui, and returns its output. It fails the test unless the
// result is verified, or its only exception is that Maui needs a restart.
func (c *realCluster) runApply(argument string) string {
	c.t.Helper()
	output := c.runShell("./qpolicy apply " + argument + applyFlagsWithoutMaui)
	if !strings.HasSuffix(output, "verified.\n") && !strings.HasSuffix(output, "exceptions:\n  Part of the change takes effect only when Maui restarts.\n") {
		c.t.Fatal(output)
	}
	return output
}

// restartServer stops pbs_server as an admin would, and starts it again.
func (c *realCluster) restartServer() {
	c.t.Helper()
	c.runShell("qterm -t quick || [ $? = 141 ]")                    // the client of Torque 2.5 dies of SIGPIPE
	c.waitUntil("! grep -q ':3A99 00000000:0000 0A' /proc/net/tcp") // port 15001
	c.waitUntil("{ qmgr -c 'list server' >/dev/null 2>&1 || { pbs_server </dev/null >/dev/null 2>&1; false; }; }")
}

func TestApply_SurvivesServerRestartOnRealDaemons(t *testing.T) {
	cluster := enterTorqueCluster(t)
	if cluster == nil {
		return
	}
	moreCores := strings.Replace(torqueOnlyPolicy, "cores = 4, gpus = 2", "cores = 8, gpus = 4", 1)
	for _, policyText := range []string{moreCores, moreCores + addedNodeAndQueue} {
		cluster.applyPolicy(policyText)
		cluster.restartServer()
		cluster.requireOutput("./qpolicy plan next.qp --force --exit-code", "No changes")
	}
	cluster.requireOutput("pbsnodes n3", "np = 8")

	cluster.applyPolicy(strings.Replace(moreCores, "cores = 8", "cores = 6", 1) + addedNodeAndQueue)
	cluster.runApply("--rollback")
	cluster.restartServer()
	cluster.requireOutput("pbsnodes n3", "np = 8")
}

func TestApply_LowersGPUsWithoutCrashOnRealDaemons(t *testing.T) {
	cluster := enterTorqueCluster(t)
	if cluster == nil {
		return
	}
	cluster.applyPolicy(strings.Replace(torqueOnlyPolicy, "gpus = 2", "gpus = 4", 1))
	output, _ := labtest.TryShell("./qpolicy apply --rollback" + applyFlagsWithoutMaui) // it exits with 1 if gpus is not restored
	expected := "gpus = 2"
	if strings.Contains(output, "crashes if qmgr lowers it") {
		expected = "gpus = 4"
	}
	cluster.requireOutput("pbsnodes n3", expected)
	cluster.requireOutput("sed 's/, gpus = 4//' next.qp >none.qp; ./qpolicy apply none.qp"+applyFlagsWithoutMaui, "remove gpus")
	cluster.requireOutput("pbsnodes n3", expected)
}

func TestImport_MatchesServerOnRealDaemons(t *testing.T) {
	cluster := enterTorqueCluster(t)
	if cluster == nil {
		return
	}
	cluster.runShell("qmgr -c 'set queue batch resources_max.procct = 3'")
	release := strings.TrimSpace(cluster.runShell("qstat -Bf | sed -n 's/.*pbs_version = //p'"))
	imported := cluster.requireOutput("./qpolicy import -o live.qp && cat live.qp", release)
	losesProcct := policy.Version{Number: release}.GetBehavior().LosesProcctAtRestart
	if regexp.MustCompile(`cores += 3`).MatchString(imported) == losesProcct || strings.Contains(imported, "replaces") {
		t.Error(imported)
	}
	cluster.requireOutput("./qpolicy plan live.qp --force --exit-code", "No changes")
	cluster.runShell("qmgr -c 'set queue batch resources_max.nodect = 3'")
	cluster.requireOutput("./qpolicy plan live.qp --force", "resources_max.nodect = 2")
}

func TestRollback_RandomChangesWithoutMauiOnRealDaemons(t *testing.T) {
	cluster := enterTorqueCluster(t)
	if cluster == nil {
		return
	}
	random := newRandom(7)
	for range getChangeCount(t, 10) {
		policyText, _, _ := strings.Cut(generateChange(random).policyText, "maui {")
		policyText = strings.NewReplacer("limit_per_user { jobs = 3 }", "", "server = head,", "server = head, unmanaged = [maui],", "hosts = n3,", "hosts = n3, gpus = 2,").Replace(policyText)
		policyText = regexp.MustCompile(`h, cores = \d`).ReplaceAllString(policyText, "h") // Torque 2.5 does not show procct
		original := cluster.dumpTorqueState()
		log := cluster.applyPolicy(policyText)
		cluster.runShell("./qpolicy plan next.qp --force --exit-code")
		log += cluster.runApply("--rollback")
		if actual := cluster.dumpTorqueState(); actual != original {
			t.Fatalf("expected:\n%s\nactual:\n%s\n%s", original, actual, log)
		}
	}
}
