package daemon

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/golden/labtest"
	"github.com/qpolicy/qpolicy/policy"
)

const labPolicy = `cluster lab { server = head, default_queue = batch }
nodes cpu { hosts = "n[1-5]", cores = 8 }
nodes gpu { hosts = "g1", cores = 8, dedicated = true }
queue short { runs_on = [cpu], max { walltime = 1h }, default { walltime = 10m } }
queue long { runs_on = [cpu], max { walltime = 1d }, default { walltime = 2h }, limit_per_user { jobs = 2 } }
queue cuda { runs_on = [gpu], default { walltime = 10m } }
route batch { to = [short, long] }
user default { limit { cores = 16 } }
group group01 { share = 50% }
fairshare { window = 1h, windows = 4, decay = 0.8 }
priority { queue_time = 1, group_share = 10 }
allocation { prefer = least_loaded, backfill = first_fit, reserve = 2 }
torque { keep_completed = 5 }
maui { RMPOLLINTERVAL = 5s, LOGLEVEL = 2, LOGFILE = "maui.log", LOGFILEMAXSIZE = 1000000000 }
`

// lab is the head node of a temporary cluster of real daemons, with labPolicy and no Maui.
type lab struct{ *testing.T }

// enterLab runs the calling test again on the head node of a temporary cluster, and returns nil in the outer process. The
// working directory has labPolicy as site.qp, and its maui.cfg as maui.later, so that Maui does not start.
func enterLab(t *testing.T) *lab {
	if !labtest.EnterLab(t, func(directory string) {
		labtest.WriteFiles(t, directory, map[string]string{"site.qp": labPolicy})
		labtest.RunShell(t, `cd "$1" && ./qpolicy build site.qp -o . && mv maui.cfg maui.later`, directory)
	}, "LAB_TIMEOUT=540") {
		return nil
	}
	return &lab{t}
}

func (l *lab) runShell(script string) string {
	l.Helper()
	return labtest.RunShell(l.T, script)
}

// waitForLines reruns a shell command until it prints at least lineCount lines, and fails the test after about four
// minutes.
func (l *lab) waitForLines(lineCount int, command string) {
	l.Helper()
	l.runShell(fmt.Sprintf(`for i in $(seq 480); do [ $(%s | wc -l) -ge %d ] && exit; sleep 0.5; done; tail -30 run.log; qstat -t | head -40; exit 1`, command, lineCount))
}

// startProcess starts a shell command in the background, and appends its standard output and error to the file at logPath.
func (l *lab) startProcess(logPath, command string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", "exec "+command+" >>"+logPath+" 2>&1")
	requireNoError(l.T, cmd.Start())
	return cmd
}

// stopProcess sends SIGTERM, and fails the test unless the process then exits with 0.
func (l *lab) stopProcess(cmd *exec.Cmd) {
	requireNoError(l.T, cmd.Process.Signal(syscall.SIGTERM))
	requireNoError(l.T, cmd.Wait())
}

const (
	runCommand     = "./qpolicy run site.qp --start-jobs --interval 500ms -v"
	accountingLogs = "/var/spool/torque/server_priv/accounting/*"
	listEndRecords = "grep -h ';E;' " + accountingLogs
	startMaui      = "cp maui.later /var/spool/maui/maui.cfg && restart-maui"
)

func TestRun_DrainOnRealDaemons(t *testing.T) {
	l := enterLab(t)
	if l == nil {
		return
	}
	const jobs = 300
	shapes := []string{"", "-l nodes=1:ppn=2", "-l nodes=1:ppn=4,mem=2gb", "-l nodes=2:ppn=3", "-l nodes=1:ppn=8", "-l nodes=1:ppn=2+1:ppn=1",
		"-l walltime=3:00:00", "-q long -l nodes=1:ppn=2", "-q cuda -l nodes=1:ppn=3", "-l nodes=n2:ppn=2"}
	random := rand.New(rand.NewPCG(6, 0))
	script := "set -e; echo sleep 1 | as-user user02 qsub -t 1-10%3; first=$(echo sleep 1 | as-user user03 qsub)\n"
	script += "echo sleep 1 | as-user user03 qsub -W depend=afterok:$first\n"
	var lines strings.Builder
	for range jobs - 12 {
		fmt.Fprintf(&lines, "echo sleep %d | as-user user0%d qsub %s\n", 1+random.IntN(3), 1+random.IntN(6), shapes[random.IntN(len(shapes))])
	}
	l.runShell(script + lines.String())

	first := l.startProcess("run.log", runCommand)
	l.waitForLines(50, listEndRecords)
	l.runShell("./qpolicy run site.qp --start-jobs --once 2>&1 | grep 'another qpolicy run is active'")
	requireNoError(t, first.Process.Kill())
	_ = first.Wait() // it reports the kill
	second := l.startProcess("run.log", runCommand)
	l.waitForLines(140, listEndRecords)
	l.runShell("qterm -t quick")
	l.waitForLines(1, "grep msg=paused run.log")
	l.runShell("while ps -A -o stat= -o comm= | grep -q '^[^Z].*pbs_server'; do sleep 0.2; done")
	l.startProcess("server.log", "pbs_server -D")
	l.waitForLines(jobs, listEndRecords)
	l.stopProcess(second)
	l.Log(l.runShell("grep -v -e level=DEBUG -e msg=waiting -e msg=started run.log; grep -c msg=started run.log; grep -c msg=waiting run.log"))
	l.auditAccountingLog(jobs)
}

// auditAccountingLog fails the test unless the accounting log has jobCount jobs, each with exit status 0 and on the nodes
// that it requested, and unless each limit of labPolicy and the array's slot limit of 3 was reached and never exceeded. It uses
// none of the scheduler's code.
func (l *lab) auditAccountingLog(jobCount int) {
	type usageKey struct {
		owner  string
		second int
	}
	limits := map[string]int{"cores of node": 8, "cores of user": 16, "long jobs of user": 2, "members of array": 3}
	used := map[string]map[usageKey]int{}
	peaks := map[string]int{}
	ended := map[string]bool{}
	for line := range strings.Lines(l.runShell(listEndRecords)) {
		parts := strings.SplitN(line, ";", 4)
		job := map[string]string{}
		for field := range strings.FieldsSeq(parts[3]) {
			name, value, _ := strings.Cut(field, "=")
			job[name] = value
		}
		ended[parts[2]] = true
		if job["Exit_status"] != "0" {
			l.Errorf("the job failed: %s", line)
		}
		start, _ := strconv.Atoi(job["start"])
		end, _ := strconv.Atoi(job["end"])
		if start == 0 { // counting each second since 1970 would not finish
			l.Fatalf("the record has no start time: %s", line)
		}
		charge := func(limit, owner string) {
			if used[limit] == nil {
				used[limit] = map[usageKey]int{}
			}
			for second := start; second < end; second++ {
				used[limit][usageKey{owner: owner, second: second}]++
				peaks[limit] = max(peaks[limit], used[limit][usageKey{owner: owner, second: second}])
			}
		}
		coresByHost := map[string]int{}
		for _, slots := range policy.ParseExecHost(job["exec_host"]) { // Torque 6.1 prints slot ranges
			host := slots.Host
			coresByHost[host] += slots.Cores
			for range slots.Cores {
				charge("cores of node", host)
				charge("cores of user", job["user"])
			}
			if (host == "g1") != (job["queue"] == "cuda") || strings.HasPrefix(job["Resource_List.nodes"], "n2") && host != "n2" {
				l.Errorf("the job ran on the wrong node: %s", line)
			}
		}
		cores := 0
		requestedCores := map[string]int{"": 1, "1": 1, "1:ppn=2": 2, "1:ppn=3": 3, "1:ppn=4": 4, "1:ppn=8": 8, "2:ppn=3": 6, "1:ppn=2+1:ppn=1": 3, "n2:ppn=2": 2}
		for n := range maps.Values(coresByHost) {
			cores += n
		}
		if spec := job["Resource_List.nodes"]; cores != requestedCores[spec] || spec == "2:ppn=3" && len(coresByHost) != 2 || strings.HasPrefix(spec, "1:") && !strings.Contains(spec, "+") && len(coresByHost) != 1 {
			l.Errorf("the allocation differs from the request: %s", line)
		}
		if job["queue"] == "long" {
			charge("long jobs of user", job["user"])
		}
		if strings.Contains(parts[2], "[") {
			charge("members of array", "")
		}
	}
	// A limit that was never reached was not tested.
	l.Logf("%d jobs ended; peaks: %v", len(ended), peaks)
	if len(ended) != jobCount || !maps.Equal(peaks, limits) {
		l.Errorf("expected %d jobs, and peaks of exactly %v", jobCount, limits)
	}
}

// submitArrays submits jobCount jobs, which must be a multiple of 100, to the queue short. They run command, in arrays of
// 100 with varying users, ppn and walltimes. It waits until they are queued.
func (l *lab) submitArrays(jobCount int, command string) {
	queuedCount := strings.Count(l.runShell("qstat -t"), " Q ")
	for i := range jobCount / 100 {
		l.runShell(fmt.Sprintf("echo %s | as-user user0%d qsub -q short -t 1-100 -l nodes=1:ppn=%d,walltime=%d:00", command, 1+i%6, 1<<(i%4), 20+i%7))
	}
	l.waitForLines(queuedCount+jobCount, "qstat -t | grep ' Q '")
}

func TestRun_LongQueueOnRealDaemons(t *testing.T) {
	l := enterLab(t)
	if l == nil {
		return
	}
	l.submitArrays(6200, "sleep 1")
	l.runShell("echo true | as-user user01 qsub -q cuda") // far past the end of Maui's table
	run := l.startProcess("run.log", runCommand)
	l.waitForLines(100, listEndRecords)
	l.waitForLines(1, listEndRecords+" | grep queue=cuda")
	l.stopProcess(run)
	l.waitForLines(6000, "qstat -t | grep ' Q '")
	l.Log(l.runShell("! grep -e level=WARN -e level=ERROR run.log && grep msg=iteration run.log | tail -3"))
}

// TestRun_BesideMauiOnRealDaemons also logs the iteration times of both, with 3,000 jobs queued.
func TestRun_BesideMauiOnRealDaemons(t *testing.T) {
	l := enterLab(t)
	if l == nil {
		return
	}
	run := l.startProcess("run.log", runCommand)
	l.waitForLines(1, "grep msg=iteration run.log")
	l.runShell(startMaui)
	l.waitForLines(1, "grep 'msg=paused.*maui' run.log")
	l.stopProcess(run)
	l.runShell("./qpolicy run site.qp --start-jobs 2>&1 | grep 'maui .* is active'")

	comparison := l.startProcess("watch.log", "./qpolicy run site.qp --interval 1s")
	l.waitForLines(1, "grep 'would wait' watch.log")
	for user := range 5 {
		l.runShell(fmt.Sprintf("echo sleep 900 | as-user user0%d qsub -q short -l nodes=1:ppn=8,walltime=1:00:00", user+1))
	}
	l.waitForLines(5, "grep -E '^[0-9]+ +[^ ]+ +n[1-5]:ppn=8' watch.log")
	l.stopProcess(comparison)
	l.Log(l.runShell("cat watch.log"))

	l.runShell("kill -9 $(cat /tmp/maui.pid)")
	l.submitArrays(3000, "sleep 900")
	const rounds = 9
	run = l.startProcess("timed.log", "./qpolicy run site.qp --start-jobs --interval 5s -v") // Maui's RMPOLLINTERVAL
	idle, starting := l.timeIterations(rounds, "grep msg=iteration timed.log")
	l.stopProcess(run)
	l.runShell("rm /var/spool/maui/log/*; " + startMaui)
	mauiIdle, mauiStarting := l.timeIterations(rounds, "grep 'scheduling time' /var/spool/maui/log/maui.log")
	l.Log(idle, starting, mauiIdle, mauiStarting, l.runShell("showq | tail -1"))
	if count := strings.Count(starting, "started=1 "); count != rounds {
		l.Errorf("%d timed iterations started a job, expected %d", count, rounds)
	}
	for name, logs := range map[string][2]string{"no start": {idle, mauiIdle}, "one start": {starting, mauiStarting}} {
		own := l.computeMedian(logs[0], `total=(\S+)`, "")
		maui := l.computeMedian(logs[1], `time: +(\S+)`, "s")
		l.Logf("medians with %s: qpolicy %s (read %s, decide %s), Maui %s, ratio %.2f", name, own,
			l.computeMedian(logs[0], `read=(\S+)`, ""), l.computeMedian(logs[0], `decide=(\S+)`, ""), maui, own.Seconds()/maui.Seconds())
	}
}

// timeIterations returns the log lines of rounds iterations in which no job can start, then of as many that follow the
// submission of a job that can. listIterations prints one line for each iteration so far. It submits those jobs itself, to the
// queue cuda.
func (l *lab) timeIterations(rounds int, listIterations string) (idle, starting string) {
	l.waitForLines(rounds+1, listIterations) // the first reads every job
	idle = l.runShell(fmt.Sprintf("%s | tail -%d", listIterations, rounds))
	for i := range rounds {
		count := strings.Count(l.runShell(listIterations), "\n")
		l.runShell(fmt.Sprintf("echo true | as-user user0%d qsub -q cuda", 1+i%6))
		l.waitForLines(count+1, listIterations)
		starting += l.runShell(listIterations + " | tail -1")
	}
	return idle, starting
}

// computeMedian returns the median of the durations that the first group of pattern matches in log. unit is appended to each
// before it is parsed. There must be at least one match.
func (l *lab) computeMedian(log, pattern, unit string) time.Duration {
	var times []time.Duration
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(log, -1) {
		d, err := time.ParseDuration(match[1] + unit)
		requireNoError(l.T, err)
		times = append(times, d)
	}
	slices.Sort(times)
	return times[len(times)/2].Round(time.Millisecond)
}
