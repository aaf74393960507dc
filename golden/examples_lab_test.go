package golden

import (
	"path/filepath"
	"testing"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

// exampleShellFunctions is prepended to each script that runs on an example's head node.
const exampleShellFunctions = `set -eu
submit_job() { user=$1; shift; echo sleep 600 | as-user "$user" qsub "$@"; }
# wait_for_job JOB STATE QUEUE [HOST]
wait_for_job() {
	for _ in $(seq 30); do qstat -n1 "$1" | grep -q " $3 .* $2 .*${4:-}" && return; sleep 1; done
	echo "timed out: $*"; qstat -t; exit 1
}
`

// TestExamples_RunJobsOnRealDaemons boots each example, reduced to a few hosts and the lab's groups, and
// waits for a job to run in each of its queues.
func TestExamples_RunJobsOnRealDaemons(t *testing.T) {
	labtest.RequireDaemons(t)
	for site, c := range map[string]struct{ sedScript, script string }{
		"cmd/qpolicy/starter": {`s/gpuusers/group01/`, `
			wait_for_job $(submit_job user01) R short node
			wait_for_job $(submit_job user01 -l walltime=48:00:00) R long node
			wait_for_job $(submit_job user01 -q gpu) R gpu gpu`},
		"examples/lab": {``, `
			wait_for_job $(submit_job user01) R batch n
			wait_for_job $(submit_job user01 -q quick) R quick n
			wait_for_job $(submit_job user01 -q bigmem) R bigmem big1`},
		"examples/condo": {`s/01-[01][268]/01-04/; s/nodes = [0-9]* /nodes = 4 /; s/groups = .astro./groups = group01/; s/groups = .chem./groups = group02/`, `
			wait_for_job $(submit_job user05) R shared c0
			wait_for_job $(submit_job user01 -q astro) R astro astro
			guest=$(submit_job user05 -q guest -l nodes=4:ppn=48)
			wait_for_job $guest R guest chem
			# Neither another owner's backlog nor a job that can never run may stand in the way.
			submit_job user01 -q astro -l nodes=4:ppn=32 -t 1-12
			submit_job user03 -q chem -l mem=900gb
			owner=$(submit_job user03 -q chem -l nodes=1:ppn=48)
			wait_for_job $owner R chem chem
			wait_for_job $guest Q guest
			qdel $owner
			wait_for_job $guest R guest chem`},
		"examples/centre": {`s/001-512/511-512/; s/505-512/512/; s/01-[13][26]/01-02/; s/nodes = [0-9][0-9]*/nodes = 2/; s/nodes = 2, cores = 4096/nodes = 3/; s/gpuusers/group01/`, `
			wide=$(submit_job user01 -l nodes=3:ppn=32)
			wait_for_job $wide R wide
			qdel $wide
			wait_for_job $(submit_job user01) R small
			wait_for_job $(submit_job user01 -l walltime=100:00:00) R long
			wait_for_job $(submit_job user01 -q debug) R debug
			wait_for_job $(submit_job user01 -q himem) R himem m0
			wait_for_job $(submit_job user01 -q gpu) R gpu g01
			wait_for_job $(submit_job user01 -q gpu) R gpu g02`},
	} {
		t.Run(filepath.Base(site), func(t *testing.T) {
			t.Parallel()
			directory := t.TempDir()
			labtest.RunShell(t, `set -e
				{ cat "$1"/*.qp | sed -e '/^test /,/^}/d' -e "$2"; echo 'maui { RMPOLLINTERVAL = 2s }'; } >"$3/site.qp"
				"$4/qpolicy" build "$3" -o "$3"`, filepath.Join("..", site), c.sedScript, directory, binaryDirectory)
			labtest.Site{Directory: directory}.Run(t, "sh", "-c", exampleShellFunctions+c.script)
		})
	}
}
