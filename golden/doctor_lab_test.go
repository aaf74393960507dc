package golden

import (
	"testing"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/golden/labtest"
)

// labShellFunctions are prepended to each script that runs on the head node of real daemons.
const labShellFunctions = `set -eu
# wait_until COMMAND...: retry COMMAND until it succeeds.
wait_until() { for _ in $(seq 60); do "$@" >/dev/null 2>&1 && return; sleep 2; done; echo "timed out: $*"; qpolicy doctor; exit 1; }
has_finding() { qpolicy doctor >report; grep -q "^$1\[$2\]" report; }
lacks_finding() { qpolicy doctor >report; ! grep -q "\[$1\]" report; }
is_running() { qstat -f "$1" | grep -q 'job_state = R'; }
submit_job() { echo sleep 600 | as-user user01 qsub "$@"; }
# run_cure: run the first cure of the last report, as printed.
run_cure() { cat report; awk '/= cure:/ { on = 1; next } on && !NF { exit } on' report >cure.sh; sh -e cure.sh; }
wait_until sh -c 'qpolicy doctor | grep ^Healthy'
`

// TestDoctor_CuresFaultsOnRealDaemons causes each fault, checks that doctor reports it, and runs the cure that it prints. The
// case "maui-restart" runs no cure, and "busy" checks that a loaded cluster stays healthy.
func TestDoctor_CuresFaultsOnRealDaemons(t *testing.T) {
	labtest.RequireDaemons(t)
	for name, test := range map[string]struct{ maui, script string }{
		"cpuload": {"NODEALLOCATIONPOLICY CPULOAD", `
			echo '0.50 0.50 0.50 1/100 100' >/tmp/fake/n3/loadavg
			wait_until sh -c 'pbsnodes n3 | grep loadave=0.50'; sleep 5
			job=$(submit_job -l nodes=3:ppn=2)
			wait_until has_finding error cpuload-stall
			if is_running "$job"; then exit 1; fi
			run_cure
			wait_until is_running "$job"
			wait_until lacks_finding cpuload-stall
			wait_until has_finding warning maui-config-not-in-force`},
		"job-table": {"", `
			qmgr -c 'unset queue batch max_queuable'
			# Torque 6 creates only idle_slot_limit jobs of an array; earlier releases lack the attribute.
			qmgr -c 'set server idle_slot_limit = 5000' || true
			submit_job -h -t 1-4150
			wait_until sh -c 'qselect -s H | wc -l | grep 4150'
			job=$(submit_job)
			wait_until has_finding error scheduler-missing-jobs
			if is_running "$job"; then exit 1; fi
			run_cure
			wait_until is_running "$job"
			wait_until lacks_finding scheduler-missing-jobs
			test "$(qselect | wc -l)" = 4151`},
		"maui-down": {"", `
			schedctl -k; sleep 3
			job=$(submit_job)
			wait_until has_finding error daemon-not-answering
			run_cure
			wait_until is_running "$job"`},
		"deferred": {"", `
			pbsnodes -o n3; sleep 5
			submit_job -l nodes=3:ppn=2 -t 1; job='1[1]'
			wait_until sh -c 'showq | grep Deferred'
			wait_until has_finding warning nodes-out-of-service
			pbsnodes -c n3; sleep 5
			wait_until has_finding warning deferred-by-past-fault
			run_cure
			wait_until is_running "$job"`},
		"class-slots": {script: `
			qmgr -c 'set node n1 np = 4'; sleep 5
			job=$(submit_job -l nodes=1:ppn=4)
			wait_until sh -c 'showq | grep Deferred'
			wait_until has_finding error stale-class-slots
			run_cure
			wait_until is_running "$job"
			wait_until lacks_finding stale-class-slots`},
		"maui-restart": {script: `
			running=$(submit_job -l nodes=3:ppn=2)
			wait_until is_running "$running"
			restart-maui
			if qstat -f "$running" | grep 'exec_host = .*/0-1'; then
				wait_until has_finding warning maui-miscounts-cores
			else
				lacks_finding maui-miscounts-cores
			fi`},
		"busy": {"", `
			for i in $(seq 60); do echo "sleep $((i % 4))" | as-user user01 qsub -l "nodes=$((i % 3 + 1))" >/dev/null; done
			for _ in $(seq 40); do qpolicy doctor >report && grep -q ^Healthy report || { cat report; exit 1; }; sleep 0.5; done`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			directory := t.TempDir()
			files := lint.Example{Maui: "RMPOLLINTERVAL 00:00:02\nLOGFILE maui.log\nLOGLEVEL 2\n" + test.maui}.Files()
			files["nodes"] = "n1 np=2\nn2 np=2\nn3 np=2\n"
			labtest.WriteFiles(t, directory, files)
			t.Log(labtest.Site{Directory: directory, KeptDirectory: binaryDirectory}.Run(t, "sh", "-c", "PATH=$PATH:$LAB_KEEP\n"+labShellFunctions+test.script))
		})
	}
}
