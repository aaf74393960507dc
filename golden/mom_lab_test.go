package golden

import (
	"path/filepath"
	"testing"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

// healthCheckScript fails on each host for which a marker file exists beside it.
const healthCheckScript = `#!/bin/sh
echo run >>"${0%/*}/runs-$(hostname)"
if [ -e "${0%/*}/fail-$(hostname)" ]; then echo "ERROR disk full"; fi
`

const healthCheckSession = `set -eu
wait_until() {
	for _ in $(seq 60); do eval "$1" && return; sleep 1; done
	echo "timed out: $1"; pbsnodes -a; exit 1
}
wait_until 'test -e runs-n1 && test -e runs-n2'
wait_until 'pbsnodes n2 | grep -q arch=skylake'
test -z "$(pbsnodes n1 | grep arch=skylake)"
touch fail-n1
wait_until 'pbsnodes n1 | grep -q "state = down"'
pbsnodes n1 | grep -q 'ERROR disk full'
pbsnodes n2 | grep -q 'state = free'
rm fail-n1
wait_until 'pbsnodes n1 | grep -q "state = free"'
`

// TestBuild_MOMRunsHealthCheck starts a real pbs_mom on each built configuration.
func TestBuild_MOMRunsHealthCheck(t *testing.T) {
	labtest.RequireDaemons(t)
	directory := t.TempDir()
	labtest.WriteFiles(t, directory, map[string]string{"health": healthCheckScript, "site.qp": `cluster c { server = head, default_queue = q }
nodes n { hosts = "n[1-2]", cores = 2 }
host n2 { mom { resources { arch = skylake } } }
queue q { max { walltime = 1h } }
mom {
  usecp = "*:/ /", status_update_time = 2, check_poll_time = 2
  health_check { script = "` + filepath.Join(directory, "health") + `", interval = 5s }
}`})
	labtest.RunShell(t, `chmod +x "$1/health" && "$2/qpolicy" build "$1" -o "$1"`, directory, binaryDirectory)
	labtest.Site{Directory: directory, Env: []string{"LAB_MOM_FILES=" + directory}}.Run(t, "sh", "-c", healthCheckSession)
}
