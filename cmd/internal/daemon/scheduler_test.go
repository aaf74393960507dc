package daemon

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
)

var (
	serverDown = client.Output{Stderr: "Cannot connect to specified server host 'head'.\nqstat: cannot connect to server head (errno=111) Connection refused\n", Status: 111}
	momRejects = client.Output{Stderr: "qrun: Execution server rejected request MSG=cannot send job to mom, state=TRNOUT 1.head\n", Status: 2}
)

// interceptCommand passes each command that contains pattern to hook, which can call torque for the fake's own answer. The fake
// answers the other commands. It replaces any earlier hook.
func (f *fakeTorque) interceptCommand(pattern string, hook func(torque func() client.Output) (client.Output, error)) {
	f.hook = func(command string, torque func() client.Output) (client.Output, error) {
		if strings.Contains(command, pattern) {
			return hook(torque)
		}
		return torque(), nil
	}
}

// stubCommand makes each command that contains pattern return output. It replaces any earlier hook.
func (f *fakeTorque) stubCommand(pattern string, output client.Output) {
	f.interceptCommand(pattern, func(func() client.Output) (client.Output, error) { return output, nil })
}

func TestRun_DrainsQueueAcrossRestarts(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.policy += "user default { limit { cores = 5 } }"
		random := rand.New(rand.NewPCG(6, 0))
		peak := 0
		for range 60 {
			f.submitJob(fmt.Sprint("user", random.IntN(2)), 1+random.IntN(4)).runtime = time.Duration(5+random.IntN(30)) * time.Second
		}
		f.startScheduler(true)
		for round := range 200 {
			f.advanceTime(interval)
			cores := map[string]int{}
			for _, job := range f.jobs {
				if job.state == "R" {
					cores[job.user] += job.cores
					peak = max(peak, cores[job.user])
				}
			}
			switch round {
			case 5:
				requireNoError(f.T, f.stopScheduler())
				f.startScheduler(true)
			case 15:
				f.stubCommand("q", serverDown)
			case 20:
				f.hook = nil
			}
		}
		f.expectJobStates(strings.Repeat("C", 60))
		f.expectLogCount(60, "msg=started")
		f.expectLogCount(1, "msg=paused")
		f.expectLogCount(1, "msg=resumed")
		if peak != 5 {
			f.Errorf("a user had %d cores at most, expected 5", peak)
		}
	})
}

func TestRun_PausesOnPartialState(t *testing.T) {
	for name, test := range map[string]struct {
		command, why string
		corrupt      func(string) string
	}{
		"jobs cut short":  {"qstat -x -t", "cut short", func(s string) string { return s[:strings.Index(s, "</Job>")+6] }},
		"a job left out":  {"qstat -x -t", "lists 1 jobs, and the server counts 2", func(s string) string { return s[:strings.Index(s, "</Job>")+6] + "</Data>" }},
		"no jobs":         {"qstat -x -t", "lists 0 jobs", func(string) string { return "" }},
		"nodes cut short": {"pbsnodes", "cut short", func(s string) string { return s[:strings.Index(s, "</Node>")+7] }},
		"no nodes":        {"pbsnodes", "found no", func(string) string { return "" }},
		"no queues":       {"qstat -Qf", "found no", func(string) string { return "" }},
		"no totals":       {"qstat -Bf", "no total_jobs", func(string) string { return "Server: head\n" }},
		"shutting down":   {"qstat -Bf", "Terminating", func(s string) string { return strings.Replace(s, "Active", "Terminating", 1) }},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeTorque(t, func(f *fakeTorque) {
				f.submitJob("ann", 1)
				f.submitJob("ann", 1)
				f.interceptCommand(test.command, func(torque func() client.Output) (client.Output, error) {
					return client.Output{Stdout: test.corrupt(torque().Stdout)}, nil
				})
				f.startScheduler(true)
				f.advanceTime(3 * interval)
				f.expectJobStates("QQ")
				f.expectLogCount(1, test.why)
				f.hook = nil
				f.advanceTime(interval)
				f.expectJobStates("RR")
			})
		})
	}
}

func TestRun_ToleratesSubmissionsDuringRead(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.interceptCommand("qstat -", func(torque func() client.Output) (client.Output, error) {
			f.submitJob("ann", 4)
			return torque(), nil
		})
		f.startScheduler(true)
		f.advanceTime(time.Second)
		f.expectLogCount(2, "msg=started")
	})
}

func TestRun_CountsJobStartedDuringRead(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.policy += "user default { limit { jobs = 1 } }"
		f.submitJob("ann", 1)
		manuallyStarted := f.submitJob("ann", 1)
		f.interceptCommand("pbsnodes", func(torque func() client.Output) (client.Output, error) {
			manuallyStarted.startOnHost("n1")
			return torque(), nil
		})
		f.startScheduler(true)
		f.advanceTime(interval)
		f.expectJobStates("QR")
	})
}

func TestRun_LeavesStaleSlotsUnused(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.staleSlots = map[string]string{"n1": "900"}
		for _, cores := range []int{4, 3, 1} {
			f.submitJob("ann", cores)
		}
		f.startScheduler(true)
		f.advanceTime(3 * interval)
		f.expectJobStates("RRQ")
		f.expectLogCount(1, "node=n1 job=900")
	})
}

func TestRun_SkipsJobChangedAfterRead(t *testing.T) {
	for states, change := range map[string]func(*fakeJob){"HR": func(j *fakeJob) { j.state = "H" }, "QR": func(j *fakeJob) { j.cores = 5 }} {
		runWithFakeTorque(t, func(f *fakeTorque) {
			job := f.submitJob("ann", 1)
			f.submitJob("bob", 1)
			f.interceptCommand("pbsnodes", func(torque func() client.Output) (client.Output, error) {
				change(job)
				return torque(), nil
			})
			f.startScheduler(true)
			f.advanceTime(interval)
			f.expectJobStates(states)
			f.expectLogCount(1, "the job has changed")
		})
	}
}

func TestRun_RereadsExpiredState(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		for range 3 {
			f.submitJob("ann", 1)
		}
		f.interceptCommand("qrun", func(torque func() client.Output) (client.Output, error) {
			time.Sleep(20 * time.Second)
			return torque(), nil
		})
		f.startScheduler(true)
		f.advanceTime(75 * time.Second)
		f.expectJobStates("RRR")
		f.expectLogCount(1, "too old")
	})
}

func TestRun_BacksOffRejectedStart(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		for range 3 {
			f.submitJob("ann", 4).runtime = time.Minute
		}
		f.hook = func(command string, torque func() client.Output) (client.Output, error) {
			if strings.HasPrefix(command, "qrun") && strings.HasSuffix(command, " 1.head") {
				return momRejects, nil
			}
			return torque(), nil
		}
		f.startScheduler(true)
		f.advanceTime(2 * time.Second)
		f.expectJobStates("QRR")
		f.advanceTime(time.Hour)
		f.expectLogCount(7, `msg="start failed" job=1`)
		f.expectLogCount(0, "node set aside")
		f.hook = nil
		f.advanceTime(time.Hour)
		f.expectJobStates("CCC")
	})
}

func TestRun_ExcludesNodeThatFailsTwoUsers(t *testing.T) {
	for failingNode, healthyNode := range map[string]string{"n1": "n2", "n2": "n1"} {
		runWithFakeTorque(t, func(f *fakeTorque) {
			for range 4 {
				f.submitJob("ann", 1).runtime = time.Second
				f.submitJob("bob", 1).runtime = time.Second
			}
			f.stubCommand("qrun -H "+failingNode, momRejects)
			f.startScheduler(true)
			f.advanceTime(time.Minute)
			f.expectJobStates("CCCCCCCC")
			f.expectLogCount(1, `msg="node set aside" node=`+failingNode)
			f.expectLogCount(8, `queue=batch nodes="`+healthyNode)
		})
	}
}

func TestRun_BacksOffRequeuedJob(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.submitJob("ann", 4).startOnHost("n1")
		f.submitJob("ann", 4)
		f.submitJob("ann", 4)
		f.stubCommand("ppn=4 2.head", client.Output{}) // as when its prologue fails
		f.startScheduler(true)
		f.advanceTime(2 * interval)
		f.expectJobStates("RQR")
		f.expectLogCount(1, `msg="start failed" job=2`)
	})
}

func TestRun_CountsUnconfirmedStartAsRunning(t *testing.T) {
	for name, answer := range map[string]func() (client.Output, error){
		"timeout": func() (client.Output, error) { return client.Output{}, errors.New("qrun: no answer in 1m0s") },
		"connection closed": func() (client.Output, error) {
			return client.Output{Stderr: "qrun: End of File 1.head\n", Status: 2}, nil
		},
	} {
		for _, startsLate := range []bool{true, false} {
			t.Run(fmt.Sprint(name, startsLate), func(t *testing.T) {
				runWithFakeTorque(t, func(f *fakeTorque) {
					f.policy += "user default { limit { jobs = 1 } }"
					first := f.submitJob("ann", 1)
					f.submitJob("ann", 1)
					f.submitJob("bob", 1)
					f.interceptCommand("ppn=1 1.head", func(func() client.Output) (client.Output, error) { return answer() })
					f.startScheduler(true)
					f.advanceTime(3 * interval)
					f.expectJobStates("QQR")
					if startsLate {
						first.startOnHost("n1")
					}
					f.advanceTime(confirmationTimeout)
					f.expectJobStates(map[bool]string{true: "RQR", false: "QRR"}[startsLate])
				})
			})
		}
	}
}

func TestRun_SkipsStoppedQueue(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.isQueueStopped = true
		f.submitJob("ann", 1)
		f.submitJob("ann", 1)
		f.startScheduler(true)
		f.advanceTime(5 * interval)
		f.expectJobStates("QQ")
		f.expectLogCount(1, `why="queue batch is not started" jobs=1,2`)
		f.expectLogCount(1, "msg=waiting")
	})
}

func TestRun_YieldsToOtherScheduler(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		expectRefusal := func(why string) {
			f.Helper()
			if err := f.runOnce(); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), why) {
				f.Errorf("error is %v, expected a refusal for %q", err, why)
			}
		}
		f.submitJob("ann", 1)
		f.stubCommand("showconfig", client.Output{Stdout: "# Maui version 3.3.1 (PID: 77)\n"})
		expectRefusal("answers showconfig")
		f.interceptCommand("showconfig", func(func() client.Output) (client.Output, error) { return client.Output{}, errors.New("no answer") })
		expectRefusal("cannot tell")
		f.hook = nil
		f.processes = "   77 T    maui\n"
		expectRefusal("maui (process 77)")
		f.expectJobStates("Q")

		f.processes = ""
		f.startScheduler(true)
		f.advanceTime(interval)
		expectRefusal("another qpolicy run")
		f.processes = "   78 S    maui\n"
		f.submitJob("ann", 1)
		f.advanceTime(3 * interval)
		f.expectJobStates("RQ")
		f.expectLogCount(1, "maui (process 78)")
		f.processes = ""
		f.advanceTime(interval)
		f.expectJobStates("RR")
	})
}

func TestRun_ReloadRejectsInvalidSite(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.policy += "user default { limit { jobs = 1 } }"
		f.submitJob("ann", 1)
		f.submitJob("ann", 1)
		f.startScheduler(true)
		f.advanceTime(interval)
		for i, bad := range []string{"queue {", "maui { BFCHUNKSIZE = 4 }", "qos urgent { preempts = true }", "priority { bypass = 1 }", "maui { RESERVATIONPOLICY = HIGHEST }"} {
			f.policy = fakePolicy + bad
			f.reloadSite()
			f.expectLogCount(i+1, "keeping the old policy")
			f.expectJobStates("RQ")
		}
		f.expectLogCount(4, "run does not model")
		f.expectLogCount(1, "site.qp:4: BFCHUNKSIZE 4")
		f.expectLogCount(1, "QOSCFG[urgent] QFLAGS=PREEMPTOR")
		f.policy = fakePolicy
		f.reloadSite()
		f.expectJobStates("RR")
	})
}

func TestRun_ComparisonPrintsEachRowOnce(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.policy += "user default { limit { jobs = 1 } }\nallocation { prefer = first }"
		f.processes = "   77 S    maui\n"
		f.startScheduler(false)
		f.advanceTime(interval)
		f.submitJob("ann", 4).startOnHost("n1")
		f.submitJob("ann", 1).startOnHost("n2")
		f.submitJob("bob", 1)
		f.advanceTime(5 * interval)
		f.expectJobStates("RRQ")
		printed := strings.Join(strings.Fields(f.output.String()), " ")
		for _, row := range []string{"1 n1:ppn=4 n1:ppn=4 same priority", `2 waits n2:ppn=1 differs job would exceed the hard limit MAXJOB=1`, "3 n2:ppn=1 waits differs"} {
			if strings.Count(printed, row) != 1 {
				f.Errorf("expected once: %s\n%s", row, &f.output)
			}
		}
	})
}
