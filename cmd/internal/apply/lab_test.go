package apply

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/golden/labtest"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

// faultWrapper is a script that wraps a real program. It counts the calls that modify something. At call
// number $AT it fails if $FAULT is "refuse"; otherwise it runs the program and sends qpolicy that signal.
const faultWrapper = `#!/bin/sh
case "$*" in "-c print server" | -a*) exec %[1]s "$@" ;; esac
n=$(($(cat count) + 1)); echo $n >count
[ "$n" = "$AT" ] || exec %[1]s "$@"
[ "$FAULT" = refuse ] && { echo refused >&2; exit 2; }
%[1]s "$@"; kill -s "$FAULT" "$(cat pid)"
`

const applyFlags = " --yes --force --allow-delete --restart-maui restart-maui --state-dir state"

// realCluster is the head node of a temporary cluster of real daemons that runs oldPolicy.
type realCluster struct {
	t      *testing.T
	jobIDs []string
}

// enterRealCluster reruns the calling test on the head node of a temporary cluster that runs oldPolicy, and returns nil in the
// outer process. The working directory has old.qp, new.qp, and faultWrapper scripts in wrappers/. maui.cfg gets another owner
// and mode 640, which an apply must preserve.
func enterRealCluster(t *testing.T) *realCluster {
	labtest.RequireMOMs(t)
	writeSite := func(directory string) {
		initial := sitetest.LoadPolicy(t, oldPolicy).Cluster
		labtest.WriteFiles(t, directory, map[string]string{
			"server.qmgr": qmgr.FormatScript(initial),
			"nodes":       qmgr.FormatNodesFile(initial),
			"maui.cfg":    maui.FormatConfig(initial),
			"old.qp":      oldPolicy,
			"new.qp":      newPolicy,
		})
	}
	if !labtest.EnterLab(t, writeSite, "LAB_TIMEOUT=3600") {
		return nil
	}
	cluster := &realCluster{t: t}
	requireNoError(t, os.Mkdir("wrappers", 0o755))
	for _, program := range []string{"qmgr", "pbsnodes", "restart-maui"} {
		path, err := exec.LookPath(program)
		requireNoError(t, err)
		requireNoError(t, os.WriteFile("wrappers/"+program, fmt.Appendf(nil, faultWrapper, path), 0o755))
	}
	cluster.runShell("chown user06:group03 /var/spool/maui/maui.cfg && chmod 640 /var/spool/maui/maui.cfg")
	return cluster
}

func (c *realCluster) runShell(script string, args ...string) string {
	c.t.Helper()
	return labtest.RunShell(c.t, script, args...)
}

// requireOutput runs a shell script, and returns its output. It fails the test unless that contains expected.
func (c *realCluster) requireOutput(script, expected string) string {
	c.t.Helper()
	output := c.runShell(script)
	if !strings.Contains(output, expected) {
		c.t.Fatalf("%s: expected %q in:\n%s", script, expected, output)
	}
	return output
}

// submitJob submits a one-hour job as user01 with qsub's options, and appends its ID to jobIDs.
func (c *realCluster) submitJob(options string) {
	c.jobIDs = append(c.jobIDs, strings.TrimSpace(c.runShell("echo sleep 3600 | as-user user01 qsub "+options)))
}

// fillBatchQueue submits five jobs, and waits until at least three run and one is queued. It returns the IDs of the running
// ones.
func (c *realCluster) fillBatchQueue() (runningIDs []string) {
	for range 5 {
		c.submitJob("-q batch -l nodes=1:ppn=2")
	}
	c.waitUntil(`[ $(qselect -s R | wc -l) -ge 3 ] && [ -n "$(qselect -s Q)" ]`)
	return strings.Fields(c.runShell("qselect -s R"))
}

// waitUntil polls a shell condition, and fails the test if it is still false after 30 seconds.
func (c *realCluster) waitUntil(condition string) {
	c.t.Helper()
	c.runShell("for i in $(seq 60); do " + condition + " && exit; sleep 0.5; done; qstat; exit 1")
}

// requireJobs fails unless the queued and running jobs are exactly the submitted ones, and those in runningIDs still run.
func (c *realCluster) requireJobs(runningIDs []string) {
	c.t.Helper()
	existing := slices.Sorted(strings.FieldsSeq(c.runShell("qselect -s QR")))
	running := strings.Fields(c.runShell("qselect -s R"))
	if !slices.Equal(existing, c.jobIDs) || slices.ContainsFunc(runningIDs, func(id string) bool { return !slices.Contains(running, id) }) {
		c.t.Fatalf("a job was lost:\n%s", c.runShell("qstat"))
	}
}

// dumpState returns dumpTorqueState, the text, owner and mode of maui.cfg, and the RMPOLLINTERVAL of the running Maui. It does
// not use qpolicy.
func (c *realCluster) dumpState() string {
	return c.dumpTorqueState() + c.runShell(`cat /var/spool/maui/maui.cfg; stat -c '%U %G %a' /var/spool/maui/maui.cfg; showconfig | grep RMPOLLINTERVAL`)
}

// dumpTorqueState waits until no node has MOM-list-not-sent, and returns Torque's raw configuration without run-time fields.
// The queues are sorted by name, because pbs_server lists a queue that is created again last.
func (c *realCluster) dumpTorqueState() string {
	c.waitUntil("! pbsnodes -a | grep -q MOM-list-not-sent")
	sections := strings.Split(c.runShell(`qmgr -c 'print server' | grep -av '^set server next_job_number'`), "#\n# ")
	slices.Sort(sections)
	return strings.Join(sections, "# ") + c.runShell(`export LC_ALL=C
for queue in /var/spool/torque/server_priv/queues/*; do echo $queue $(grep -ao '<procct>[0-9]*' $queue); done
pbsnodes -a | sed -E '/^     (status|jobs) =/d; s/^     state = .*offline.*/offline/; /^     state =/d'`)
}

// requireState fails the test, and prints log, unless dumpState returns expected.
func (c *realCluster) requireState(expected, log string) {
	c.t.Helper()
	if actual := c.dumpState(); actual != expected {
		c.t.Fatalf("%s\n%s", emit.RenderUnifiedDiff("state", expected, actual), log)
	}
}

// getChangeCount returns the value of the environment variable CHANGE_COUNT, or count if that is not set.
func getChangeCount(t *testing.T, count int) int {
	text := os.Getenv("CHANGE_COUNT")
	if text == "" {
		return count
	}
	count, err := strconv.Atoi(text)
	requireNoError(t, err)
	return count
}

// The 200 changes are split over four clusters, because most of their time is spent waiting for Maui.
func TestRollback_RandomChangesOnRealDaemons(t *testing.T) {
	const clusterCount, changesPerCluster = 4, 50
	for seed := range uint64(clusterCount) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			cluster := enterRealCluster(t)
			if cluster == nil {
				return
			}
			random := newRandom(seed)
			var recordings []string
			commandCount := 0
			changeCount := getChangeCount(t, changesPerCluster)
			for range changeCount {
				change := generateChange(random)
				cluster.runShell(`for command; do qmgr -c "$command" || exit; done`, change.manualCommands...)
				original := cluster.dumpState()
				requireNoError(t, os.WriteFile("next.qp", []byte(change.policyText), 0o644))
				log := cluster.requireOutput("./qpolicy apply next.qp"+applyFlags, "Applied and verified.")
				recordings = append(recordings, strconv.Quote(normalizeForRecording(cluster.runShell("qmgr -c 'print server'"), cluster.runShell("pbsnodes -a"))))
				log += cluster.requireOutput("./qpolicy apply --rollback"+applyFlags, "The old state is back, and verified.")
				cluster.requireState(original, log)
				commandCount += strings.Count(log, "qmgr: ")
			}
			t.Logf("%d changes, %d qmgr commands", changeCount, commandCount)
			if path := os.Getenv("RECORDING"); path != "" && seed == 0 {
				requireNoError(t, os.WriteFile(path, []byte(strings.Join(recordings[:recordedChangeCount], "\n")+"\n"), 0o644))
			}
		})
	}
}

func TestApply_KeepsJobsOnRealDaemons(t *testing.T) {
	cluster := enterRealCluster(t)
	if cluster == nil {
		return
	}
	runningIDs := cluster.fillBatchQueue()
	random := newRandom(5)
	for range getChangeCount(t, 30) {
		requireNoError(t, os.WriteFile("next.qp", []byte(generateChange(random).policyText), 0o644))
		cluster.requireOutput("./qpolicy apply next.qp"+applyFlags, "Applied and verified.")
		cluster.runShell("./qpolicy plan next.qp --force --exit-code")
		cluster.requireJobs(runningIDs)
	}
}

func TestApply_NewCoresAreUsableOnRealDaemons(t *testing.T) {
	cluster := enterRealCluster(t)
	if cluster == nil {
		return
	}
	cluster.requireOutput(`sed 's/cores = 4/cores = 8/' old.qp >next.qp; ./qpolicy apply next.qp`+applyFlags, "Applied and verified.")
	cluster.submitJob("-q batch -l nodes=1:ppn=8")
	cluster.waitUntil(`[ -n "$(qselect -s R)" ]`)
}

func TestApply_BusyQueueAndNodeOnRealDaemons(t *testing.T) {
	cluster := enterRealCluster(t)
	if cluster == nil {
		return
	}
	cluster.submitJob("-q old")
	cluster.waitUntil(`[ -n "$(qselect -s R)" ]`)
	initial := cluster.dumpState()
	if output := cluster.runShell("./qpolicy apply new.qp" + applyFlags); strings.Count(output, "Not deleted") != 2 {
		t.Fatal(output)
	}
	cluster.runShell("pbsnodes -l offline | grep n4 && ! echo true | as-user user01 qsub -q old")
	cluster.requireState(initial, cluster.runShell("./qpolicy apply --rollback"+applyFlags))
	cluster.requireJobs(cluster.jobIDs)
}

func TestApply_FailureAtEachStepOnRealDaemons(t *testing.T) { injectFaultAtEachStep(t, "refuse") }
func TestApply_SignalAtEachStepOnRealDaemons(t *testing.T)  { injectFaultAtEachStep(t, "TERM") }
func TestApply_KillAtEachStepOnRealDaemons(t *testing.T)    { injectFaultAtEachStep(t, "KILL") }

// injectFaultAtEachStep repeats an apply with a fault at each command in turn, and requires that the cluster returns to its
// initial state with its jobs. fault is "refuse", or the name of a signal to send to qpolicy. After KILL, it requires that a
// new apply is refused, and runs the rollback itself.
func injectFaultAtEachStep(t *testing.T, fault string) {
	cluster := enterRealCluster(t)
	if cluster == nil {
		return
	}
	runningIDs := cluster.fillBatchQueue()
	initial := cluster.dumpState()
	for step := 1; ; step++ {
		output, err := labtest.TryShell(fmt.Sprintf("echo 0 >count; echo $$ >pid; AT=%d FAULT=%s PATH=$PWD/wrappers:$PATH exec ./qpolicy apply new.qp%s", step, fault, applyFlags))
		switch {
		case err == nil && strings.TrimSpace(cluster.runShell("cat count")) == fmt.Sprint(step-1):
			t.Logf("%s at each of %d steps", fault, step-1)
			return
		case fault == "KILL":
			cluster.runShell("./qpolicy apply new.qp" + applyFlags + " 2>&1 | grep 'has not finished'")
			output += cluster.runShell("./qpolicy apply --rollback --yes --state-dir state")
		case !strings.Contains(output, "has been rolled back"):
			t.Fatalf("step %d: %v\n%s", step, err, output)
		}
		cluster.requireState(initial, output)
		cluster.requireJobs(runningIDs)
	}
}
