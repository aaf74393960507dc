package verdicts

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

var (
	firstSeed          = flag.Uint64("seed", 1, "the seed of the first random site")
	siteCount          = flag.Uint64("sites", 2, "the number of random sites to boot")
	recordingDirectory = flag.String("recordings", "", "a directory in which to keep the recordings, or from which to replay them")
)

const requestsPerSite = 40

// probeScript defines "probe USER QSUB_ARGUMENT...", which submits one job to the idle cluster and prints its outcome.
// A job counts as stuck only if it also fails to start on a restarted Maui that has no checkpoint.
const probeScript = `
count_iterations() { showstats -v | awk '/^statistics for iteration/ { n = $4 } END { print n + 0 }'; }
wait_for_start() {
	last_iteration=$(($(count_iterations) + 4))
	for _ in $(seq 60); do
		sleep 1
		qstat -f "$1" | grep -q 'start_time = ' && return
		[ "$(count_iterations)" -lt $last_iteration ] || break
	done
	false
}
is_reserved_within_a_day() {
	showres "${1%%.*}" | grep -Eq "^${1%%.*} +Job +I +[0-9]{1,2}:[0-9]{2}:[0-9]{2} " && grep -q STARTTIME maui.cfg
}
remove_job() {
	qdel "$1" 2>/dev/null
	for _ in $(seq 40); do
		pbsnodes -a | grep -q ' jobs = ' || return 0
		sleep 0.5
	done
	qdel -p "$1"
}
probe() {
	user=$1; shift
	for attempt in first second; do
		job=$(echo true | as-user "$user" qsub "$@" 2>/dev/null) || { echo "outcome rejected"; return; }
		outcome=stuck
		if wait_for_start "$job"; then outcome=started; elif is_reserved_within_a_day "$job"; then outcome=reserved; fi
		remove_job "$job"
		[ $outcome = started ] && break
		[ $attempt = first ] && rm -f /var/spool/maui/maui.ck* && restart-maui
	done
	echo "outcome $outcome"
}
`

var outcomePattern = regexp.MustCompile(`(?m)^outcome (\w+)$`)

// TestExplain_AgreesWithLiveDaemons submits random requests to the idle clusters of random policies.
// A site takes about five minutes, mostly idle, so raise -parallel and -timeout with -sites.
func TestExplain_AgreesWithLiveDaemons(t *testing.T) {
	labtest.RequireDaemons(t)
	binary := buildBinary(t)
	var totals verdictCounts
	t.Cleanup(func() { totals.assertFewUnknown(t) })
	for seed := *firstSeed; seed < *firstSeed+*siteCount; seed++ {
		name := fmt.Sprintf("site-%d", seed)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			recording := recordSite(t, binary, seed)
			if *recordingDirectory != "" {
				labtest.WriteFiles(t, *recordingDirectory, map[string]string{name + ".txtar": string(txtar.Format(recording))})
			}
			compareWithRecording(t, binary, recording, &totals)
		})
	}
}

// recordSite builds and boots the policy of a seed, sometimes with nodes offline, and returns its files with the outcome of
// each of requestsPerSite random requests. The policy also depends on the current hour. It skips the test if the policy does
// not compile.
func recordSite(t *testing.T, binary string, seed uint64) *txtar.Archive {
	generator := newGenerator(seed)
	directory := t.TempDir()
	policy := generator.generatePolicy(time.Now().UTC().Hour())
	labtest.WriteFiles(t, directory, map[string]string{"site.qp": policy})
	if output, err := labtest.TryShell(`cd "$1" && "$2" build --force site.qp -o .`, directory, binary); err != nil {
		t.Skipf("the policy does not compile:\n%s%s", policy, output)
	}

	requests := make([]request, requestsPerSite)
	script := probeScript
	if nodes := generator.generateOfflineNodes(); nodes != "" {
		script += "pbsnodes -o " + nodes + " && restart-maui\n"
	}
	script += "pbsnodes -a >pbsnodes-a.txt\n"
	for index := range requests {
		requests[index] = generator.generateRequest()
		script += "probe " + requests[index].User + " " + strings.Join(requests[index].Arguments, " ") + "\n"
	}
	output := labtest.Site{Directory: directory, Env: []string{"LAB_TIMEOUT=1800"}}.Run(t, "sh", "-c", script)
	outcomes := outcomePattern.FindAllStringSubmatch(output, -1)
	if len(outcomes) != len(requests) {
		t.Fatalf("%d outcomes for %d requests:\n%s", len(outcomes), len(requests), output)
	}

	recording := &txtar.Archive{Comment: []byte(policy)}
	for _, name := range []string{"server.qmgr", "nodes", "maui.cfg", "pbsnodes-a.txt"} {
		content, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil {
			t.Fatal(err)
		}
		recording.Files = append(recording.Files, txtar.File{Name: name, Data: content})
	}
	var lines strings.Builder
	for index, request := range requests {
		request.Outcome = outcome(outcomes[index][1])
		if err := json.NewEncoder(&lines).Encode(request); err != nil {
			t.Fatal(err)
		}
	}
	recording.Files = append(recording.Files, txtar.File{Name: requestsFile, Data: []byte(lines.String())})
	return recording
}
