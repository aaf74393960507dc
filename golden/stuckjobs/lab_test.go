package stuckjobs

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the stuck jobs' causes and parameters")
	jobCount = flag.Int("jobs", 100, "the minimum number of stuck jobs")
	record   = flag.String("record", "", "save each round as a recording in this directory")
	update   = flag.Bool("update", false, "rewrite the expected grades in testdata")
)

const (
	privateNodeCount = 6
	jobsPerRound     = 19 // doctor runs checkjob on at most 20 jobs
)

const shellFunctions = `PATH=$PATH:$LAB_KEEP
wait_until() { for _ in $(seq 300); do "$@" >/dev/null 2>&1 && return; sleep 0.3; done; echo "timed out: $*"; exit 1; }
submit_job() { owner=$1; shift; id=$(echo sleep 600 | as-user "$owner" qsub -l walltime=1:00:00 "$@") || exit 1; echo "${id%%.*}"; }
is_running() { qstat -f "$1" | grep 'job_state = R'; }
has_maui_state() { diagnose -n | grep "^$1 *$2 "; }
lacks_maui() { ! showq; }
wait_until has_maui_state n0 Idle
`

// trial is a cause of a stuck job, with values for the placeholders in its strings.
type trial struct {
	stuckCause
	replacer *strings.Replacer
}

// newTrial returns cause with values for its placeholders: the queue qQUEUENUMBER, the node nNODENUMBER, two random users
// and a random number.
func newTrial(random *rand.Rand, cause stuckCause, queueNumber, nodeNumber int) trial {
	const userCount = 6
	user := random.IntN(userCount)
	return trial{stuckCause: cause, replacer: strings.NewReplacer(
		"$NODE", fmt.Sprint("n", nodeNumber),
		"$QUEUE", fmt.Sprint("q", queueNumber),
		"$USER", fmt.Sprintf("user%02d", user+1),
		"$OTHER", fmt.Sprintf("user%02d", (user+1+random.IntN(userCount-1))%userCount+1),
		"$N", fmt.Sprint(2+random.IntN(8)),
	)}
}

// drawRound returns trials for up to jobsPerRound random, distinct jobCauses, which share one booted cluster. At most
// privateNodeCount of them get a node of their own; the others share n0.
func drawRound(random *rand.Rand) []trial {
	var trials []trial
	usedNodeCount := 0
	for _, index := range random.Perm(len(jobCauses)) {
		cause := jobCauses[index]
		if len(trials) == jobsPerRound || cause.usesNode && usedNodeCount == privateNodeCount {
			continue
		}
		nodeNumber := 0
		if cause.usesNode {
			usedNodeCount++
			nodeNumber = usedNodeCount
		}
		trials = append(trials, newTrial(random, cause, len(trials), nodeNumber))
	}
	return trials
}

// buildSite returns the native files of a cluster for trials, with random scheduling settings, and run.sh, which submits the
// jobs and saves doctor's input. Every cluster also has the shared node n0, and the default queue guest, whose jobs are
// preemptible.
func buildSite(random *rand.Rand, trials []trial) map[string]string {
	pickOne := func(values ...string) string { return values[random.IntN(len(values))] }
	files := map[string]string{
		"nodes":       "n0 np=2 n0f\n",
		"server.qmgr": "set server scheduling = True\nset server managers = root@head\nset server default_queue = guest\n" + formatQueue("guest"),
		"maui.cfg": "SERVERHOST head\nADMIN1 root\nRMCFG[head] TYPE=PBS\nRMPOLLINTERVAL 00:00:01\nLOGFILE maui.log\nQOSWEIGHT 1\n" +
			"QOSCFG[guest] QFLAGS=PREEMPTEE\nCLASSCFG[guest] QDEF=guest\n" +
			"BACKFILLPOLICY " + pickOne("FIRSTFIT", "BESTFIT") + "\nRESERVATIONDEPTH " + pickOne("1", "3", "20") + "\n" +
			"NODEALLOCATIONPOLICY " + pickOne("MINRESOURCE", "LASTAVAILABLE", "FIRSTAVAILABLE") + "\n" + pickOne("", "JOBNODEMATCHPOLICY EXACTNODE\n"),
		"run.sh": shellFunctions,
	}
	for _, t := range trials {
		if t.usesNode {
			files["nodes"] += t.replacer.Replace("$NODE np=2 $NODEf\n")
		}
		files["server.qmgr"] += formatQueue(t.replacer.Replace("$QUEUE"))
		files["maui.cfg"] += t.replacer.Replace(t.maui + "\n")
		submit := "JOB=$(submit_job $USER -q $QUEUE -l nodes=1:ppn=2:$NODEf " + t.arguments + ") || exit 1"
		files["run.sh"] += t.replacer.Replace(strings.Join([]string{t.before, submit, t.after, `printf '%s\t` + t.name + `\n' $JOB >>jobs`, ""}, "\n"))
	}
	// A paused or stopped Maui has no iterations to count, so this waits for several RMPOLLINTERVALs.
	files["run.sh"] += "sleep 8\nqpolicy doctor --save saved\ntest $? -le 1\n"
	return files
}

// formatQueue returns the qmgr commands that create an enabled and started execution queue.
func formatQueue(name string) string {
	return strings.ReplaceAll("create queue Q\nset queue Q queue_type = Execution\nset queue Q enabled = True\nset queue Q started = True\n", "Q", name)
}

// runRound boots a cluster on files and runs their run.sh. It returns the files that doctor --save wrote, with the ID and
// cause of each job in the archive's comment.
func runRound(t *testing.T, binaryDirectory string, files map[string]string) *txtar.Archive {
	directory := t.TempDir()
	labtest.WriteFiles(t, directory, files)
	labtest.Site{Directory: directory, KeptDirectory: binaryDirectory}.Run(t, "sh", "run.sh")
	readFile := func(path string) []byte {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	recording := &txtar.Archive{Comment: readFile(filepath.Join(directory, "jobs"))}
	paths, _ := filepath.Glob(filepath.Join(directory, "saved", "*"))
	for _, path := range paths {
		recording.Files = append(recording.Files, txtar.File{Name: filepath.Base(path), Data: readFile(path)})
	}
	return recording
}

func TestDoctor_StuckJobsOnRealDaemons(t *testing.T) {
	labtest.RequireMOMs(t)
	binaryDirectory := t.TempDir()
	labtest.RunShell(t, `go build -o "$1" github.com/qpolicy/qpolicy/cmd/qpolicy`, binaryDirectory)
	random := rand.New(rand.NewPCG(*seed, 0))
	countByGrade := map[string]int{}
	stuckCount := 0
	for round := 0; stuckCount < *jobCount && round < *jobCount+len(clusterCauses); round++ {
		trials := drawRound(random)
		if round < len(clusterCauses) {
			trials = []trial{newTrial(random, clusterCauses[round], 0, 0)}
		}
		recording := runRound(t, binaryDirectory, buildSite(random, trials))
		jobs := gradeRecording(t, recording)
		reportFalseAnswers(t, jobs)
		for _, job := range jobs {
			countByGrade[job.grade]++
			if job.grade != gradeNotStuck {
				stuckCount++
			}
			if job.grade == gradeCannotTell || job.grade == gradeNotStuck {
				t.Logf("round %d, job %s (%s): %s %s", round, job.id, job.causeName, job.grade, job.answer)
			}
		}
		if *record != "" {
			recording.Comment = formatGrades(jobs)
			writeRecording(t, filepath.Join(*record, fmt.Sprintf("seed%d-round%d.txtar", *seed, round)), recording)
		}
	}
	t.Logf("seed %d: %d stuck jobs: %v", *seed, stuckCount, countByGrade)
}
