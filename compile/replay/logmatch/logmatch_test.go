package logmatch_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

const firstSubmit = 1704067200 // midnight

// site is a cluster of nodes with 4 cores, and one queue.
type site struct {
	nodeCount  int
	mauiConfig string // further lines; "-" omits maui.cfg
}

// loadCluster returns the cluster of s, with the nodes n1, n2 and so on, and no server configuration. Unless maui.cfg is
// omitted, that starts with RMPOLLINTERVAL 00:00:10 and NODEALLOCATIONPOLICY FIRSTAVAILABLE.
func (s site) loadCluster(t *testing.T) *policy.Cluster {
	t.Helper()
	var nodes strings.Builder
	for i := range s.nodeCount {
		fmt.Fprintf(&nodes, "n%d np=4\n", i+1)
	}
	inputs := []source.Input{{Type: source.Nodes, File: diag.NewFile("nodes", []byte(nodes.String()))}}
	if s.mauiConfig != "-" {
		config := "RMPOLLINTERVAL 00:00:10\nNODEALLOCATIONPOLICY FIRSTAVAILABLE\n" + s.mauiConfig + "\n"
		inputs = append(inputs, source.Input{Type: source.Maui, File: diag.NewFile("maui.cfg", []byte(config))})
	}
	loaded, err := compile.LoadInputs(inputs)
	if err != nil {
		t.Fatal(err)
	}
	return loaded.Cluster
}

// generateJobs returns bursts of jobs of six users in three groups, over about 25 days. They use about 10 cores.
func generateJobs(seed uint64) []policy.Job {
	random := rand.New(rand.NewPCG(seed, 0))
	var jobs []policy.Job
	submitTime := int64(firstSubmit)
	for range 150 {
		user := random.IntN(6)
		submitTime += random.Int64N(8 * 3600)
		for range 1 + random.IntN(8) {
			runtime := policy.Duration(1800 + random.IntN(5*3600))
			jobs = append(jobs, policy.Job{
				ID: fmt.Sprint(len(jobs) + 1), Submit: submitTime, User: fmt.Sprint("user", user), Group: fmt.Sprint("group", user/2), Queue: "batch",
				Nodes: policy.NodeSpec{{Count: 1, PPN: 1 << random.IntN(3)}}, Runtime: runtime, Walltime: runtime + policy.Hour,
			})
		}
	}
	return jobs
}

// formatLog returns the accounting log of a run, with only an Ended record for each job, in queue batch. jobs holds the submit
// times to log. Every job must have run.
func formatLog(run *engine.SimulationResult, jobs []policy.Job) string {
	var log strings.Builder
	for i, job := range jobs {
		outcome := run.Outcomes[i]
		var slots []string
		for _, allocation := range outcome.Nodes {
			slots = append(slots, fmt.Sprintf("%s/0-%d", run.Config.Nodes[allocation.Node].Name, allocation.Cores-1))
		}
		fmt.Fprintf(&log, "%s;E;%s.head;user=%s group=%s queue=batch qtime=%d start=%d end=%d exec_host=%s Resource_List.nodes=%s Resource_List.walltime=%d\n",
			time.Unix(outcome.End, 0).UTC().Format("01/02/2006 15:04:05"), job.ID, job.User, job.Group, job.Submit, outcome.Start, outcome.End,
			strings.Join(slots, "+"), job.Nodes, job.Walltime)
	}
	return log.String()
}

// matchLog replays the text of a log on the site replayed, and returns the comparison of simulated and logged waits.
func matchLog(t *testing.T, replayed site, log string, scenario replay.Scenario) *logmatch.Report {
	t.Helper()
	workload := replay.Source{FS: fstest.MapFS{"log": {Data: []byte(log)}}, Path: "log", Scenario: scenario}
	result, err := workload.Simulate(replayed.loadCluster(t), "")
	if err != nil {
		t.Fatal(err)
	}
	return result.MatchLog()
}

// delayJobs returns a function that postpones each job's submit time, in place, to the time that getRelease returns for it,
// if that is later.
func delayJobs(getRelease func(submitTime int64) int64) func([]policy.Job) {
	return func(jobs []policy.Job) {
		for i := range jobs {
			jobs[i].Submit = max(jobs[i].Submit, getRelease(jobs[i].Submit))
		}
	}
}

// chainJobs makes each job depend on the end of the previous one, if both were submitted at the same time.
func chainJobs(jobs []policy.Job) {
	for i := 1; i < len(jobs); i++ {
		if jobs[i].Submit == jobs[i-1].Submit {
			jobs[i].After = []policy.Dependency{{Type: policy.AfterAny, TargetID: jobs[i-1].ID}}
		}
	}
}

// TestCompare_NamesTheDifference logs the schedule of one site, and replays that log on another.
func TestCompare_NamesTheDifference(t *testing.T) {
	const day = int64(policy.Day)
	for name, test := range map[string]struct {
		logged, replayed site
		changeJobs       func([]policy.Job) // in ways that the log does not record
		appendedLog      string
		expectedCodes    []string
		expectedText     string
	}{
		"the same site": {logged: site{nodeCount: 5}, replayed: site{nodeCount: 5}},
		"a limit on jobs": {
			logged: site{nodeCount: 12, mauiConfig: "USERCFG[DEFAULT] MAXJOB=2"}, replayed: site{nodeCount: 12},
			expectedCodes: []string{"user-limit-in-log"}, expectedText: " at 2 jobs",
		},
		"a limit on a group's cores": {
			logged: site{nodeCount: 12, mauiConfig: "GROUPCFG[DEFAULT] MAXPROC=8"}, replayed: site{nodeCount: 12},
			expectedCodes: []string{"group-limit-in-log"}, expectedText: " at 8 cores",
		},
		"a new limit": {
			logged: site{nodeCount: 12}, replayed: site{nodeCount: 12, mauiConfig: "USERCFG[user3] MAXPROC=4"},
			expectedCodes: []string{"user-limit-in-replay"}, expectedText: "(user3 at 4 cores)",
		},
		"added nodes": {logged: site{nodeCount: 4}, replayed: site{nodeCount: 7}, expectedCodes: []string{"idle-nodes"}, expectedText: "n[5-7] ran nothing"},
		"removed nodes": {
			logged: site{nodeCount: 8}, replayed: site{nodeCount: 4}, expectedCodes: []string{"more-cores", "unknown-hosts"}, expectedText: "the site's 16 (up to 32)",
		},
		"dependencies": {logged: site{nodeCount: 12}, replayed: site{nodeCount: 12}, changeJobs: chainJobs, expectedCodes: []string{"chained-starts"}},
		"downtime": {
			logged: site{nodeCount: 40}, replayed: site{nodeCount: 40}, expectedCodes: []string{"downtime"}, expectedText: "and 2024-01-13",
			changeJobs: delayJobs(func(submitTime int64) int64 {
				if submitTime < firstSubmit+9*day {
					return 0
				}
				return firstSubmit + 12*day
			}),
		},
		"no starts by day": {
			logged: site{nodeCount: 40}, replayed: site{nodeCount: 40}, expectedCodes: []string{"time-of-day"}, expectedText: "of 18:00,",
			changeJobs: delayJobs(func(submitTime int64) int64 {
				if submitTime%day < 8*3600 {
					return 0
				}
				return submitTime/day*day + 18*3600
			}),
		},
		"holds of random length": {
			logged: site{nodeCount: 12}, replayed: site{nodeCount: 12}, expectedCodes: []string{"idle-cores-in-log"},
			changeJobs: func(jobs []policy.Job) {
				for i := range jobs {
					jobs[i].Submit += int64(i * 7919 % 36000)
				}
			},
		},
		"no maui.cfg, and damaged records": {
			logged: site{nodeCount: 12, mauiConfig: "USERCFG[DEFAULT] MAXJOB=2"}, replayed: site{nodeCount: 12, mauiConfig: "-"},
			appendedLog:   strings.Repeat("01/30/2024 00:00:00;E;9999.head;user=user1\n", 20),
			expectedCodes: []string{"user-limit-in-log", "skipped-records", "no-maui-config"},
		},
		"a smaller limit than a job": {
			logged: site{nodeCount: 12}, replayed: site{nodeCount: 12, mauiConfig: "CLASSCFG[batch] MAX.WCLIMIT=6:00:00"},
			expectedCodes: []string{"never-started"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(3) {
				jobs := generateJobs(seed)
				changed := slices.Clone(jobs)
				if test.changeJobs != nil {
					test.changeJobs(changed)
				}
				run := engine.Simulate(test.logged.loadCluster(t), changed, engine.Options{})
				report := matchLog(t, test.replayed, formatLog(run, jobs)+test.appendedLog, replay.Scenario{})
				codes := listCodes(report)
				if !slices.Equal(codes, test.expectedCodes) || (report.Grade == logmatch.Good) != (codes == nil) {
					t.Errorf("seed %d: the grade is %s with the causes %+v, expected %q", seed, report.Grade, report.Causes, test.expectedCodes)
				} else if codes != nil && !strings.Contains(report.Causes[0].Message, test.expectedText) {
					t.Errorf("seed %d: %q lacks %q", seed, report.Causes[0].Message, test.expectedText)
				}
			}
		})
	}
}

// formatCSV returns a CSV workload of 2,000 jobs of one core and one user, 20 seconds apart. Each runs for runtime seconds, and
// requests 60 more. getWait returns the logged wait, in seconds, of the job at index.
func formatCSV(runtime int, getWait func(index int) int) string {
	text := []byte("id,user,submit,runtime,walltime,wait\n")
	for i := range 2000 {
		text = fmt.Appendf(text, "%d,ann,%d,%d,%d,%d\n", i, firstSubmit+20*i, runtime, runtime+60, getWait(i))
	}
	return string(text)
}

// listCodes returns the code of each cause in report.
func listCodes(report *logmatch.Report) []string {
	var codes []string
	for _, cause := range report.Causes {
		codes = append(codes, cause.Code)
	}
	return codes
}

func TestCompare_CausesWithoutHosts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for name, test := range map[string]struct {
		replayed      site
		log           string
		expectedCodes []string
	}{
		"random waits fit no pattern": {
			replayed: site{nodeCount: 100}, log: formatCSV(4000, func(int) int { return random.IntN(3000) }), expectedCodes: []string{"idle-cores-in-log"},
		},
		"waits at the start": {
			replayed: site{nodeCount: 100}, log: formatCSV(4000, func(i int) int { return min(i, 1) * max(3000-20*i, 0) }), expectedCodes: []string{"warm-up"},
		},
		"four cores, and a setting that is not modelled": {
			replayed:      site{nodeCount: 100, mauiConfig: "BACKFILLPOLICY PREEMPT"},
			log:           formatCSV(400, func(i int) int { return i / 4 * 320 }),
			expectedCodes: []string{"fewer-cores", "not-modelled"},
		},
		"jobs overtake only in the log": {
			replayed: site{nodeCount: 1}, log: formatCSV(400, func(i int) int { return (1999-i)/4*400 + 40000 - 20*i }), expectedCodes: []string{"start-order"},
		},
	} {
		if report := matchLog(t, test.replayed, test.log, replay.Scenario{}); !slices.Equal(listCodes(report), test.expectedCodes) {
			t.Errorf("%s: %+v, expected %q", name, report, test.expectedCodes)
		}
	}
}

func TestCompare_PeriodAndLoadKeepTheMatch(t *testing.T) {
	busy := site{nodeCount: 4}
	jobs := generateJobs(1)
	log := formatLog(engine.Simulate(busy.loadCluster(t), jobs, engine.Options{}), jobs)
	for day := range int64(20) {
		from := firstSubmit + day*int64(policy.Day)
		scenario := replay.Scenario{From: &from, Until: new(from + 3*int64(policy.Day)), Load: float64(1 + day%2)}
		if report := matchLog(t, busy, log, scenario); report.Grade != logmatch.Good || report.IsExtraRun != (day%2 == 1) {
			t.Errorf("from day %d: %+v, expected a good match", day, report)
		}
	}
}
