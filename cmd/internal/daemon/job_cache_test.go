package daemon

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
)

// writeServerFile writes a file under server_priv, with the time of the fake clock.
func (f *fakeTorque) writeServerFile(name string) {
	path := filepath.Join(f.spoolDirectory, "server_priv", name)
	requireNoError(f.T, os.MkdirAll(filepath.Dir(path), 0o755))
	requireNoError(f.T, os.WriteFile(path, nil, 0o600))
	requireNoError(f.T, os.Chtimes(path, time.Now(), time.Now()))
}

// saveJob writes a job's file, as pbs_server does after each change.
func (f *fakeTorque) saveJob(job *fakeJob) {
	f.writeServerFile("jobs/" + strings.NewReplacer("[", "-", "]", "").Replace(job.id) + ".head.JB")
}

// startCachedScheduler runs the first iteration on two running jobs, which leave one core free, and two queued jobs
// that do not fit. It returns a list to which a hook appends the commands of later iterations. The hook also saves each
// job that starts.
func (f *fakeTorque) startCachedScheduler() *[]string {
	f.submitJob("ann", 4).startOnHost("n1")
	f.submitJob("ann", 3).startOnHost("n2")
	f.submitJob("bob", 4).id = "3[1]"
	f.submitJob("bob", 4)
	for _, job := range f.jobs {
		job.runtime = 2 * time.Hour
		f.saveJob(job)
	}
	f.writeServerFile("server.lock")
	f.advanceTime(time.Minute)
	f.startScheduler(true)
	f.advanceTime(time.Second)
	commands := new([]string)
	f.hook = func(command string, torque func() client.Output) (client.Output, error) {
		*commands = append(*commands, command)
		output := torque()
		if strings.HasPrefix(command, "qrun") {
			f.saveJob(f.findJob(strings.Fields(command)[3]))
		}
		return output, nil
	}
	return commands
}

func TestRun_ReadsOnlyChangedJobs(t *testing.T) {
	finishFirstJob := func(f *fakeTorque) {
		f.jobs[0].state = "C"
		f.saveJob(f.jobs[0])
	}
	for name, test := range map[string]struct {
		change                        func(f *fakeTorque)
		expectedQuery, expectedStates string
	}{
		"no change":  {change: func(*fakeTorque) {}, expectedStates: "RRQQ"},
		"a job ends": {change: finishFirstJob, expectedQuery: "qstat -x 1.head", expectedStates: "CRRQ"},
		"qalter of an array member": {expectedQuery: "qstat -x 3[1].head", expectedStates: "RRRQ", change: func(f *fakeTorque) {
			f.jobs[2].cores = 1
			f.saveJob(f.jobs[2])
		}},
		"qhold": {expectedQuery: "qstat -x 1.head 3[1].head", expectedStates: "CRHR", change: func(f *fakeTorque) {
			finishFirstJob(f)
			f.jobs[2].state = "H"
			f.saveJob(f.jobs[2])
		}},
		"qdel -p": {expectedQuery: "qstat -x 1.head", expectedStates: "CRR", change: func(f *fakeTorque) {
			finishFirstJob(f)
			f.jobs = slices.Delete(f.jobs, 2, 3)
		}},
		"a new job without a file": {expectedQuery: "qstat -x 5.head", expectedStates: "RRQQQ", change: func(f *fakeTorque) { f.submitJob("bob", 4) }},
		"two files with one ID": {expectedQuery: "qstat -x 4.head", expectedStates: "RRQQ", change: func(f *fakeTorque) {
			f.writeServerFile("jobs/4/4.heae.JB")
		}},
		"many changes": {expectedQuery: "qstat -x -t", expectedStates: "RRQQQQQQQQQQQ", change: func(f *fakeTorque) {
			for range 9 {
				f.saveJob(f.submitJob("bob", 4))
			}
		}},
		"a restart": {expectedQuery: "qstat -x -t", expectedStates: "CRRQ", change: func(f *fakeTorque) {
			f.jobs[0].state = "C"
			f.writeServerFile("server.lock")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeTorque(t, func(f *fakeTorque) {
				commands := f.startCachedScheduler()
				test.change(f)
				f.advanceTime(interval)
				f.expectJobStates(test.expectedStates)
				actualQuery := ""
				if index := slices.IndexFunc(*commands, func(command string) bool { return strings.HasPrefix(command, "qstat -x") }); index >= 0 {
					actualQuery = (*commands)[index]
				}
				if actualQuery != test.expectedQuery {
					t.Errorf("the first job query is %q, expected %q", actualQuery, test.expectedQuery)
				}
				f.expectLogCount(0, "not started")
			})
		})
	}
}

func TestRun_RereadsJobSavedDuringRead(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.startCachedScheduler()
		f.advanceTime(interval - 1500*time.Millisecond)
		f.saveJob(f.jobs[2])
		f.advanceTime(time.Second)
		f.jobs[2].cores = 1 // a second write that leaves the file's mtime unchanged
		f.advanceTime(interval)
		f.expectJobStates("RRRQ")
	})
}

func TestRun_RecoversFromUnsavedChange(t *testing.T) {
	t.Run("a hold is seen before the start", func(t *testing.T) {
		runWithFakeTorque(t, func(f *fakeTorque) {
			f.startCachedScheduler()
			f.jobs[0].state = "C"
			f.saveJob(f.jobs[0])
			f.jobs[2].state = "H"
			f.advanceTime(interval + retryDelay)
			f.expectJobStates("CRHR")
		})
	})
	t.Run("a start is seen on its node", func(t *testing.T) {
		runWithFakeTorque(t, func(f *fakeTorque) {
			f.startCachedScheduler()
			f.jobs[0].state = "C"
			f.saveJob(f.jobs[0])
			f.jobs[3].startOnHost("n1")
			f.advanceTime(interval)
			f.expectJobStates("CRQR")
			f.expectLogCount(0, "level=WARN")
		})
	})
	t.Run("a released job is not overtaken", func(t *testing.T) {
		runWithFakeTorque(t, func(f *fakeTorque) {
			f.startCachedScheduler()
			f.jobs[2].state = "H"
			f.saveJob(f.jobs[2])
			f.advanceTime(2 * interval)
			f.jobs[2].state = "Q"
			f.jobs[0].state = "C"
			f.saveJob(f.jobs[0])
			f.advanceTime(interval)
			f.expectJobStates("CRRQ")
		})
	})
	t.Run("a job that has ended frees its nodes", func(t *testing.T) {
		runWithFakeTorque(t, func(f *fakeTorque) {
			f.startCachedScheduler()
			f.jobs[1].state = "C"
			f.advanceTime(interval)
			f.expectJobStates("RCRQ")
		})
	})
	t.Run("a short job is not taken for a failed start", func(t *testing.T) {
		runWithFakeTorque(t, func(f *fakeTorque) {
			f.startCachedScheduler()
			f.hook = nil // no start is saved
			f.jobs[2].runtime = time.Second
			f.jobs[0].state = "C"
			f.saveJob(f.jobs[0])
			f.advanceTime(2 * interval)
			f.expectJobStates("CRCR")
			f.expectLogCount(0, "start failed")
		})
	})
	t.Run("the cache expires", func(t *testing.T) {
		runWithFakeTorque(t, func(f *fakeTorque) {
			f.startCachedScheduler()
			f.jobs[2].cores = 1
			f.advanceTime(5*time.Minute + interval)
			f.expectJobStates("RRRQ")
		})
	})
}

func TestRun_ReadsAllJobsAfterFaultyQselect(t *testing.T) {
	failure := client.Output{Stderr: "qselect: End of File", Status: 1}
	for name, test := range map[string]struct {
		command string
		output  client.Output
	}{
		"an error":           {command: "qselect", output: failure},
		"a partial list":     {command: "qselect", output: client.Output{Stdout: "1.head\n2.head\n4.head\n"}},
		"an unknown job":     {command: "qselect", output: client.Output{Stdout: "1.head\n2.head\n3[1].head\n4.head\n9.head\n"}},
		"no output lines":    {command: "qselect"},
		"an error for -s Q":  {command: "qselect -s Q", output: failure},
		"no output for -s R": {command: "qselect -s R"},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeTorque(t, func(f *fakeTorque) {
				f.startCachedScheduler()
				f.hook = func(command string, torque func() client.Output) (client.Output, error) {
					if command == test.command {
						return test.output, nil
					}
					return torque(), nil
				}
				f.jobs[0].state = "C"
				f.saveJob(f.jobs[0])
				f.advanceTime(interval)
				f.expectJobStates("CRRQ")
			})
		})
	}
}
