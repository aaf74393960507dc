package daemon

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

const (
	fakePolicy = `cluster c { server = head, default_queue = batch }
nodes cpu { hosts = "n[1-2]", cores = 4 }
queue batch { default { walltime = 1h } }
`
	interval = 10 * time.Second
)

// fakeTorque simulates Torque's client programs under synctest's clock, with the queue batch and the
// nodes n1 and n2 of 4 cores each. A qrun on busy slots fails the test.
type fakeTorque struct {
	*testing.T
	spoolDirectory string
	mauiHome       string
	policy         string
	jobs           []*fakeJob
	staleSlots     map[string]string // the ID of a job that a node lists and qstat does not, by node
	nodeStatuses   map[string]string // further items of status, each after a comma, by node
	nodeNote       string            // of n2
	queueDefaults  string            // further lines of qstat -Qf
	isQueueStopped bool
	processes      string            // further lines of ps
	mauiOutputs    map[string]string // by command; without them, Maui is down

	// hook, if set, receives each command. Calling torque returns the fake's own answer.
	hook func(command string, torque func() client.Output) (client.Output, error)

	mutex         sync.Mutex // held by the test, except while the scheduler runs
	log, output   bytes.Buffer
	reload        chan os.Signal
	stopScheduler func() error
}

type fakeJob struct {
	id, user, state       string
	cores                 int
	host                  string
	queueTime, startTime  int64
	runtime               time.Duration
	resources, attributes string // further XML inside and after Resource_List
}

// runWithFakeTorque runs test under synctest's clock with a new fakeTorque that has fakePolicy, no jobs and an empty accounting
// directory. It then stops the scheduler that test started last, which must return no error.
func runWithFakeTorque(t *testing.T, test func(f *fakeTorque)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fakeTorque{
			T:              t,
			spoolDirectory: t.TempDir(),
			mauiHome:       t.TempDir(),
			policy:         fakePolicy,
			stopScheduler:  func() error { return nil },
		}
		requireNoError(t, os.MkdirAll(filepath.Join(f.spoolDirectory, "server_priv", "accounting"), 0o755))
		f.mutex.Lock()
		defer func() { requireNoError(t, f.stopScheduler()) }()
		test(f)
	})
}

// newOptions returns the options of a scheduler that uses the fake's programs, policy and log.
func (f *fakeTorque) newOptions(startJobs bool) Options {
	return Options{
		Cluster:   client.Cluster{Run: f.runProgram, SpoolDirectory: f.spoolDirectory},
		MauiHomes: []string{f.mauiHome},
		StartJobs: startJobs,
		Interval:  interval,
		Log:       slog.New(slog.NewTextHandler(&f.log, nil)),
		Output:    &f.output,
		LoadSite: func() (*compile.Site, error) {
			site, err := compile.LoadInputs([]source.Input{{Type: source.Policy, File: diag.NewFile("site.qp", []byte(f.policy))}})
			if err == nil && site.Findings.Count(diag.Error) > 0 {
				err = fmt.Errorf("the policy does not compile: %v", site.Findings)
			}
			return site, err
		},
	}
}

// runOnce runs one iteration with StartJobs.
func (f *fakeTorque) runOnce() error {
	options := f.newOptions(true)
	options.Once = true
	f.mutex.Unlock()
	defer f.mutex.Lock()
	return Run(f.Context(), options, nil)
}

// startScheduler starts Run in the background, with startJobs as StartJobs, and sets f.stopScheduler. The first iteration runs
// when advanceTime is called.
func (f *fakeTorque) startScheduler(startJobs bool) {
	ctx, cancel := context.WithCancel(f.Context())
	options := f.newOptions(startJobs)
	done := make(chan error, 1)
	f.reload = make(chan os.Signal, 1)
	go func() {
		time.Sleep(time.Millisecond)
		done <- Run(ctx, options, f.reload)
	}()
	f.stopScheduler = sync.OnceValue(func() error {
		cancel()
		f.advanceTime(time.Second)
		return <-done
	})
}

// advanceTime advances the fake clock, and lets the scheduler run during that time.
func (f *fakeTorque) advanceTime(duration time.Duration) {
	f.mutex.Unlock()
	time.Sleep(duration)
	synctest.Wait()
	f.mutex.Lock()
}

// reloadSite sends SIGHUP to the scheduler, and waits until it is idle again.
func (f *fakeTorque) reloadSite() {
	f.mutex.Unlock()
	f.reload <- syscall.SIGHUP
	synctest.Wait()
	f.mutex.Lock()
}

// submitJob adds a queued job that requests cores on one node for an hour, and returns it. Once started, it completes after its
// runtime, which is an hour too.
func (f *fakeTorque) submitJob(user string, cores int) *fakeJob {
	job := &fakeJob{id: strconv.Itoa(len(f.jobs) + 1), user: user, state: "Q", cores: cores, queueTime: time.Now().Unix(), runtime: time.Hour}
	f.jobs = append(f.jobs, job)
	return job
}

func (j *fakeJob) startOnHost(host string) {
	j.state = "R"
	j.host = host
	j.startTime = time.Now().Unix()
}

// expectJobStates fails the test unless expected is the job_state letter of each job, in order of submission.
func (f *fakeTorque) expectJobStates(expected string) {
	f.Helper()
	var actual strings.Builder
	for _, job := range f.jobs {
		actual.WriteString(job.state)
	}
	if actual.String() != expected {
		f.Fatalf("the job states are %s, expected %s\n%s", &actual, expected, &f.log)
	}
}

// expectLogCount fails the test unless text occurs exactly expected times in the scheduler's log.
func (f *fakeTorque) expectLogCount(expected int, text string) {
	f.Helper()
	if actual := strings.Count(f.log.String(), text); actual != expected {
		f.Fatalf("%q is logged %d times, expected %d\n%s", text, actual, expected, &f.log)
	}
}

// runProgram implements client.Runner. It passes the command to hook, if that is set.
func (f *fakeTorque) runProgram(ctx context.Context, program string, args ...string) (client.Output, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if ctx.Err() != nil {
		return client.Output{}, ctx.Err()
	}
	command := strings.Join(append([]string{program}, args...), " ")
	if f.hook != nil {
		return f.hook(command, func() client.Output { return f.answerCommand(command) })
	}
	return f.answerCommand(command), nil
}

// answerCommand completes the jobs whose runtime has passed, and then executes a command line and returns its output. Its ps
// always lists a zombie Maui. It treats an unknown command as "qstat -x" with job IDs.
func (f *fakeTorque) answerCommand(command string) client.Output {
	for _, job := range f.jobs {
		if job.state == "R" && time.Since(time.Unix(job.startTime, 0)) >= job.runtime {
			job.state = "C"
		}
	}
	switch args := strings.Fields(command); {
	case args[0] == "ps":
		return client.Output{Stdout: "    1 Ss   systemd\n   30 Z    maui\n" + f.processes}
	case f.mauiOutputs[command] != "":
		return client.Output{Stdout: f.mauiOutputs[command]}
	case args[0] == "showconfig" || args[0] == "showq":
		return client.Output{Stderr: "ERROR:    cannot send request to server head:42559 (server may not be running)\n", Status: 1}
	case args[0] == "qrun":
		return f.runQrun(args[2], f.findJob(args[3]))
	case command == "qstat -Bf":
		const format = "Server: head\n    server_state = Active\n    total_jobs = %d\n    next_job_number = %d\n\n"
		return client.Output{Stdout: fmt.Sprintf(format, len(f.jobs), len(f.jobs)+1)}
	case command == "qstat -Qf":
		started := map[bool]string{false: "True", true: "False"}[f.isQueueStopped]
		return client.Output{Stdout: "Queue: batch\n    queue_type = Execution\n" + f.queueDefaults + "    enabled = True\n    started = " + started + "\n\n"}
	case command == "qstat -x -t":
		return formatJobs(f.jobs...)
	case command == "pbsnodes -x":
		return client.Output{Stdout: "<Data>" + f.formatNode("n1", "") + f.formatNode("n2", f.nodeNote) + "</Data>\n"}
	case args[0] == "qselect":
		var ids strings.Builder
		for _, job := range f.jobs {
			if command == "qselect" || command == "qselect -s "+job.state {
				ids.WriteString(job.id + ".head\n")
			}
		}
		return client.Output{Stdout: ids.String()}
	default:
		return f.queryJobs(args[2:])
	}
}

// queryJobs answers qstat -x with job IDs, which prints one XML document for each.
func (f *fakeTorque) queryJobs(fullIDs []string) (output client.Output) {
	for _, fullID := range fullIDs {
		if job := f.findJob(fullID); job != nil {
			output.Stdout += formatJobs(job).Stdout
		} else {
			output.Stderr += "qstat: Unknown Job Id Error " + fullID + "\n"
			output.Status = 153
		}
	}
	return output
}

func (f *fakeTorque) findJob(fullID string) *fakeJob {
	if index := slices.IndexFunc(f.jobs, func(job *fakeJob) bool { return job.id+".head" == fullID }); index >= 0 {
		return f.jobs[index]
	}
	return nil
}

// runQrun starts job on the host of hostList. It fails the test unless the job is queued, and the cores are those
// requested and are free.
func (f *fakeTorque) runQrun(hostList string, job *fakeJob) client.Output {
	host, cores, _ := strings.Cut(hostList, ":ppn=")
	if job.state != "Q" || cores != strconv.Itoa(job.cores) || len(f.listSlots(host))+job.cores > 4 {
		f.Errorf("qrun -H %s for %+v, with %v in use", hostList, job, f.listSlots(host))
	}
	job.startOnHost(host)
	return client.Output{}
}

// listSlots returns the items of a node's jobs attribute, such as "0/7.head".
func (f *fakeTorque) listSlots(host string) []string {
	var slots []string
	if id := f.staleSlots[host]; id != "" {
		slots = append(slots, "0/"+id+".head")
	}
	for _, job := range f.jobs {
		if job.state != "R" || job.host != host {
			continue
		}
		for range job.cores {
			slots = append(slots, fmt.Sprintf("%d/%s.head", len(slots), job.id))
		}
	}
	return slots
}

// formatNode returns a node's element in the output of "pbsnodes -x".
func (f *fakeTorque) formatNode(host, note string) string {
	slots := f.listSlots(host)
	state := "free"
	if len(slots) == 4 {
		state = "job-exclusive"
	}
	return fmt.Sprintf("<Node><name>%s</name><state>%s</state><np>4</np><jobs>%s</jobs><status>loadave=0.00,physmem=32876308kb%s</status><note>%s</note></Node>",
		host, state, strings.Join(slots, ","), f.nodeStatuses[host], note)
}

// formatJobs returns the output of "qstat -x" for jobs. Every job is in the queue batch and the group staff, with a walltime of
// one hour.
func formatJobs(jobs ...*fakeJob) client.Output {
	if len(jobs) == 0 {
		return client.Output{}
	}
	var text strings.Builder
	for _, job := range jobs {
		fmt.Fprintf(&text, "<Job><Job_Id>%s.head</Job_Id><job_state>%s</job_state><queue>batch</queue><euser>%s</euser><egroup>staff</egroup><qtime>%d</qtime>",
			job.id, job.state, job.user, job.queueTime)
		fmt.Fprintf(&text, "<Resource_List><nodes>1:ppn=%d</nodes><walltime>01:00:00</walltime>%s</Resource_List>%s", job.cores, job.resources, job.attributes)
		if job.state == "R" {
			fmt.Fprintf(&text, "<exec_host>%s/0-%d</exec_host><start_time>%d</start_time>", job.host, job.cores-1, job.startTime)
		}
		text.WriteString("</Job>")
	}
	return client.Output{Stdout: "<Data>" + text.String() + "</Data>\n"}
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
