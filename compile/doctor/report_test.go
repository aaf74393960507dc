package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// liveCluster is the complete output of a cluster of node1 and node2, with the default RMPOLLINTERVAL.
type liveCluster struct {
	maui, qmgr, qstat string
	node1             string // further lines of its pbsnodes report
	node1State        string // "" for free
	showq             []string
	mauiOutput        string // of showres -n, and then of other commands
}

// toExample returns the site with every output that doctor needs, so that none is reported as missing. The base site's maui.cfg
// and server.qmgr precede c.maui and c.qmgr, and diagnose -n always shows node1 with 8 free processors and one reservation.
func (c liveCluster) toExample() lint.Example {
	pbsnodes := strings.Replace(formatNode(1, "loadave=0.00"), "free\n", cmp.Or(c.node1State, "free")+"\n"+c.node1, 1) + formatNode(2, "loadave=0.00")
	mauiOutput := formatMauiNode(8, 0, 1) + "ACTIVE JOBS--------------------\n" + strings.Join(c.showq, " 1:00:00 Tue Nov 14 22:13:20\n") +
		fmt.Sprintf(" 1:00:00 Tue Nov 14 22:13:20\nTotal Jobs: %d\n", len(c.showq)) +
		"NodeName Type ReservationID JobState Task Start Duration StartTime\n" + c.mauiOutput +
		fmt.Sprintf("\nqpolicy gathered at %d\nall jobs listed\n", now)
	base := lint.Example{}.Files()
	return lint.Example{
		Whole: true, Maui: base["maui.cfg"] + c.maui, Qmgr: base["server.qmgr"] + c.qmgr, Nodes: "node1 np=8\nnode2 np=8", Pbsnodes: pbsnodes, Qstat: c.qstat, Diagnose: mauiOutput,
		Showconfig: "# Maui version 3.3.1 (PID: 1)\nSERVERHOST head",
	}
}

// formatAgedJob returns the qstat -f entry of a job of user ana with a walltime of one hour, whose qtime and etime are
// ageSeconds before now.
func formatAgedJob(id int, state, nodes string, ageSeconds int, attributes ...string) string {
	return formatJob(id, state, append(attributes, "euser = ana", "Resource_List.walltime = 01:00:00", "Resource_List.nodes = "+nodes,
		fmt.Sprint("qtime = ", now-ageSeconds), fmt.Sprint("etime = ", now-ageSeconds))...)
}

func TestNewReport_WaitingJob(t *testing.T) {
	const (
		fresh       = 10
		overdue     = 1000
		reservation = "node1 User maint.0 N/A 1 00:10:00 8:00:00 Tue Nov 14\nnode2 User maint.0 N/A 1 00:10:00 8:00:00 Tue Nov 14\n"
		checkjob    = "checking job 7\n\nState: Idle\n"
		rejection   = checkjob + "job cannot run in partition DEFAULT (idle procs do not meet requirements : 0 of 1 procs found)\nRejection Reasons: [ReserveTime  :    2]\n"
	)
	formatACL := func(entries string) string {
		return "Diagnosing Reservations\nmaint.0 User DEF 00:10:00 8:10:00 8:00:00 2 2 16\n    ACL: RES==maint= " + entries + "\n    Task Resources: PROCS: [ALL]\n"
	}
	formatDependent := func(id int, depend string) string {
		return formatAgedJob(id, "H", "1", overdue, "Hold_Types = s", "depend = "+depend)
	}
	idle := []string{"7 ana Idle 1"}
	freshJob := formatAgedJob(7, "Q", "1", fresh)
	overdueJob := formatAgedJob(7, "Q", "1", overdue)
	runningJob := formatAgedJob(6, "R", "1:ppn=8", overdue, "exec_host = node1/0-7", fmt.Sprint("start_time = ", now-overdue))
	for name, test := range map[string]struct {
		cluster  liveCluster
		expected string // a pattern for "[RULE] STATUS CAUSE: MESSAGE" of job 7
	}{
		"not yet polled":   {liveCluster{qstat: freshJob}, `^transient can-start`},
		"never polled":     {liveCluster{qstat: freshJob, maui: "RMPOLLINTERVAL 00:00:02"}, `^\[job-not-started\] uncertain unknown: .*Maui does not list the job`},
		"skipped once":     {liveCluster{qstat: freshJob, showq: idle}, `^uncertain unknown`},
		"skipped for long": {liveCluster{qstat: overdueJob, showq: idle, mauiOutput: rejection}, `^\[job-not-started\] uncertain unknown: .*checkjob says: job cannot run .*ReserveTime`},
		"just started":     {liveCluster{qstat: overdueJob, showq: []string{"7 ana Running 1"}}, `^transient can-start`},
		"nodes freed since the last poll": {
			liveCluster{qstat: formatAgedJob(7, "Q", "node1", overdue), showq: []string{"6 ana Running 8", idle[0]}, mauiOutput: "node1 Job 6 Running 8 -00:20:00 1:00:00 Tue Nov 14\n" + checkjob + "(Time Queued  Total: 00:16:20)"},
			`^transient can-start`,
		},
		"nodes freed, and Maui may be paused": {
			liveCluster{qstat: formatAgedJob(7, "Q", "node1", overdue), showq: []string{"6 ana Running 8", idle[0]}, mauiOutput: "node1 Job 6 Running 8 -00:20:00 1:00:00 Tue Nov 14\n"},
			`^uncertain unknown: .*has not yet seen`,
		},
		"Maui has reserved the node for another job": {
			liveCluster{qstat: formatAgedJob(7, "Q", "node1", overdue), showq: idle, mauiOutput: "node1 Job 5 Idle 8 00:20:00 1:00:00 Tue Nov 14\n" + rejection},
			`^transient job-reservation`,
		},
		"processors of a node in rapid turnover": {
			liveCluster{
				qstat: formatAgedJob(6, "R", "1", overdue, "exec_host = node1/0", fmt.Sprint("start_time = ", now-fresh)) + formatAgedJob(7, "Q", "node1", overdue),
				node1: "     jobs = 0/6.head\n", showq: []string{"6 ana Running 1", idle[0]}, mauiOutput: strings.Replace(rejection, "ReserveTime", "CPU", 1),
			},
			`^transient can-start`,
		},
		"busy nodes": {
			liveCluster{qstat: runningJob + formatAgedJob(7, "Q", "node1", overdue), node1: "     jobs = 0-7/6.head\n", showq: []string{"6 ana Running 8", idle[0]}},
			`^transient nodes-busy`,
		},
		"busy nodes and an unknown resource": {
			liveCluster{qstat: runningJob + formatAgedJob(7, "Q", "node1", overdue, "Resource_List.licence = 1"), node1: "     jobs = 0-7/6.head\n", showq: []string{"6 ana Running 8", idle[0]}},
			`^uncertain nodes-busy: .*licence=1`,
		},
		"busy nodes and a limit that maui.cfg lacks": {
			liveCluster{
				qstat: runningJob + formatAgedJob(7, "Q", "node1", overdue), node1: "     jobs = 0-7/6.head\n", showq: []string{"6 ana Running 8", idle[0]},
				mauiOutput: checkjob + "job 7 violates active HARD MAXJOB limit of 1 for user ana",
			},
			`^uncertain nodes-busy: .*HARD MAXJOB`,
		},
		"unsupported setting": {liveCluster{qstat: freshJob, maui: "AMCFG[bank] TYPE=GOLD"}, `^uncertain unknown: .*AMCFG\[bank\]`},

		"reservation of unknown ACL":       {liveCluster{qstat: overdueJob, showq: idle, mauiOutput: reservation}, `^uncertain unknown: .*"maint.0".*diagnose -r`},
		"reservation that checkjob proves": {liveCluster{qstat: overdueJob, showq: idle, mauiOutput: reservation + rejection}, `^blocked administrative-reservation`},
		"reservation for another user":     {liveCluster{qstat: overdueJob, showq: idle, mauiOutput: reservation + formatACL("USER==bo+")}, `^blocked administrative-reservation`},
		"reservation for the user":         {liveCluster{qstat: freshJob, mauiOutput: reservation + formatACL("USER==bo+:==ana-")}, `^transient can-start`},
		"reservation that denies the user": {liveCluster{qstat: freshJob, mauiOutput: reservation + formatACL("USER==ana+! CLASS==batch+")}, `^blocked administrative-reservation`},
		"unsupported ACL entry":            {liveCluster{qstat: freshJob, mauiOutput: reservation + formatACL("DURATION<=1:00:00+")}, `^uncertain unknown`},
		"endless reservation": {
			liveCluster{qstat: overdueJob, showq: idle, mauiOutput: strings.ReplaceAll(reservation, "00:10:00 8:00:00", "-00:10:00 INFINITE") + rejection},
			`^blocked administrative-reservation: .*has no end`,
		},
		"ADVRES before the reservation": {
			liveCluster{qstat: formatAgedJob(7, "Q", "1", overdue, "x = ADVRES:maint.0"), showq: idle, mauiOutput: reservation + formatACL("USER==ana+")},
			`^blocked required-reservation: .*begins in 10m`,
		},

		"dependency on a queued job": {liveCluster{qstat: formatAgedJob(6, "Q", "1", fresh) + formatDependent(7, "afterok:6.head")}, `^transient dependency`},
		"dependency on a lost job":   {liveCluster{qstat: formatDependent(7, "afterok:6.head@head")}, `^\[dependency-never-met\] blocked unsatisfiable-dependency`},
		"dependency on a failed job": {
			liveCluster{qstat: formatAgedJob(6, "C", "1", overdue, "exit_status = 1", "start_time = 1700003550") + formatDependent(7, "afterok:6.head")},
			`^\[dependency-never-met\] blocked .*has failed`,
		},
		"dependency cycle": {
			liveCluster{qstat: formatDependent(6, "afterok:7.head") + formatDependent(7, "afterany:6.head")},
			`^\[dependency-never-met\] blocked .*cycle`,
		},
		"dependency on another server": {liveCluster{qstat: formatDependent(7, "afterok:6.other")}, `^blocked held`},

		"Maui's system hold":    {liveCluster{qstat: overdueJob, showq: []string{"7 ana SystemHold 1"}}, `^blocked held: .*SystemHold`},
		"node in state reserve": {liveCluster{qstat: formatAgedJob(7, "Q", "node1", fresh), node1State: "reserve"}, `^\[nodes-out-of-service\] blocked nodes-down`},
		"disabled destination": {
			liveCluster{
				qmgr:  "create queue entry queue_type=Route,route_destinations=batch,started=True,enabled=True\nset queue batch enabled = False",
				qstat: strings.Replace(overdueJob, "batch", "entry", 1),
			},
			`^blocked route-queue: .*"batch" is not enabled`,
		},
		"full destination": {
			liveCluster{
				qmgr:  "create queue entry queue_type=Route,route_destinations=batch,started=True,enabled=True\nset queue batch max_queuable = 1",
				qstat: formatAgedJob(6, "Q", "1", fresh) + strings.Replace(overdueJob, "batch", "entry", 1),
			},
			`^transient route-queue: .*max_queuable = 1`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := NewReport(loadExample(t, test.cluster.toExample()))
			isHealthy := report.IsHealthy
			if err := report.SelectJob("7"); err != nil || len(report.WaitingJobs) != 1 {
				t.Fatalf("job 7 does not wait: %v", err)
			}
			var actual string
			for _, cause := range report.Causes {
				if cause.Severity > diag.Note {
					actual += "[" + cause.Rule + "] "
				}
			}
			job := report.WaitingJobs[0]
			actual += fmt.Sprintf("%s %s: %s", job.WaitStatus, job.Cause, job.Message)
			if !regexp.MustCompile(test.expected).MatchString(actual) {
				t.Errorf("actual %q, expected a match of %q", actual, test.expected)
			}
			if expected := strings.HasPrefix(test.expected, "^transient"); isHealthy != expected {
				t.Errorf("IsHealthy is %v, expected %v; missing: %v", isHealthy, expected, report.MissingOutputs)
			}
		})
	}
}

func TestNodesOutOfService_JobScript(t *testing.T) {
	for nodes, expected := range map[string]string{"4:ib": "node1", "3:ib": ""} {
		actual := ""
		for _, cause := range Diagnose(loadExample(t, lint.Example{Pbsnodes: "node1\n  state = offline\n", Job: "#PBS -l nodes=" + nodes + ":ppn=8"})).Causes {
			if _, hosts, found := strings.Cut(cause.Message, "script cannot start without nodes that are down or offline: "); found {
				actual = hosts
			}
		}
		if actual != expected {
			t.Errorf("nodes=%s: the script needs the out-of-service nodes %q, expected %q", nodes, actual, expected)
		}
	}
}
