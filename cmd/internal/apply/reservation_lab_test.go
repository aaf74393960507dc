package apply

import (
	"os"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

func TestApply_UniversityOutageOnRealDaemons(t *testing.T) {
	cluster := enterUniversityCluster(t)
	if cluster == nil {
		return
	}
	const countOwned = `echo "owned: $(showres | grep -c '^qp\.')"`
	const plan = "./qpolicy plan site --exit-code"
	initial := cluster.dumpState()
	cluster.requireOutput("./qpolicy apply site"+applyFlags, "Applied and verified.")
	cluster.requireOutput(countOwned, "owned: 4")
	cluster.requireOutput("pbsnodes -ln offline | grep node04", "bad DIMM, ticket 4711")
	cluster.runShell(plan)
	cluster.requireOutput("./qpolicy import -o imported.qp && ./qpolicy plan imported.qp --force --exit-code && cat imported.qp", "2035-03-05 08:00")

	// A killed Maui loses the reservations that it has not checkpointed.
	cluster.requireOutput("restart-maui; ! "+plan, "+ reservation outage")
	cluster.requireOutput("./qpolicy apply site"+applyFlags+" --state-dir repair", "Applied and verified.")
	cluster.runShell("setres -n repair -s 08:00:00_01/05/2035 -d 1:00:00 node03 && schedctl -k")
	cluster.waitUntil("grep -q repair /var/spool/maui/maui.ck")
	cluster.runShell("restart-maui && " + plan)

	// The apply restarts Maui, and adds a window that starts in one hour.
	cluster.runShell(`cat >site/soon.qp <<END
maui { DEFERTIME = 2h }
reservation soon { classes = [standard], from = "$(date -d '1 hour' '+%F %H:%M')", until = "$(date -d '2 hours' '+%F %H:%M')", allow { nobody = true } }
END`)
	cluster.requireOutput("./qpolicy apply site"+applyFlags, "Applied and verified.")
	cluster.runShell(plan)
	cluster.submitJob("-q batch -l walltime=02:00:00")
	cluster.submitJob("-q batch -l walltime=00:10:00")
	cluster.waitUntil("qselect -s R | grep -qx " + cluster.jobIDs[1])
	cluster.requireOutput("qselect -s Q", cluster.jobIDs[0])

	cluster.requireOutput("./qpolicy apply --rollback"+applyFlags, "The old state is back, and verified.")
	cluster.requireOutput(countOwned, "owned: 4")
	cluster.waitUntil("qselect -s R | grep -qx " + cluster.jobIDs[0])
	log := cluster.requireOutput("./qpolicy apply --rollback"+applyFlags, "The old state is back, and verified.")
	cluster.requireOutput(countOwned, "owned: 0")
	cluster.requireOutput("showres", "repair.0")
	cluster.requireState(initial, log)

	// The built script and apply recognize each other's reservations.
	cluster.runShell("./qpolicy build site -o out && sh out/setres.sh")
	if output := cluster.runShell("./qpolicy plan site"); strings.Contains(output, "reservation") {
		t.Fatal(output)
	}
}

// enterUniversityCluster reruns the calling test on the head node of a temporary cluster, and returns nil in the outer process.
// The cluster runs the university example, which is in the directory "site", with an RMPOLLINTERVAL of 2s, and without its
// dated reservations and node state.
func enterUniversityCluster(t *testing.T) *realCluster {
	writeSite := func(directory string) {
		requireNoError(t, os.CopyFS(directory+"/site", os.DirFS("../../../examples/university")))
		labtest.RunShell(t, `cd "$1" && ./qpolicy build site -o built && cp built/nodes built/maui.cfg . &&
grep -v '^set node' built/server.qmgr >server.qmgr && echo 'RMPOLLINTERVAL 00:00:02' >>maui.cfg &&
echo 'maui { RMPOLLINTERVAL = 2s }' >site/poll.qp`, directory)
	}
	if !labtest.EnterLab(t, writeSite) {
		return nil
	}
	return &realCluster{t: t}
}
