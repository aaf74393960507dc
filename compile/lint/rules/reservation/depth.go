package reservation

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	nativemaui "github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// The values to which Maui clamps a reservation's DEPTH, and RESDEPTH.
const (
	maxDepth    = 64
	maxResDepth = 512
)

const fourDayWalltime = "set queue batch resources_max.walltime = 96:00:00"

var reservationDepthShort = &lint.Rule{
	Name:     "reservation-depth-short",
	Severity: diag.Warning,
	Summary:  "resources_max.walltime is longer than the time for which DEPTH creates a standing reservation in advance.",
	Effect: "Only DEPTH daily or weekly instances exist, two by default, and for PERIOD=WEEK often one fewer. " +
		"A long job starts before a later instance exists, and runs through it. It is a note if DEPTH is set and the queue has no resources_max.walltime.",
	Fix:        "Set DEPTH above resources_max.walltime, counted in days or weeks.",
	Bad:        lint.Example{Qmgr: fourDayWalltime, Maui: withoutWindow + "STARTTIME=8:00:00 ENDTIME=17:00:00"},
	Good:       lint.Example{Qmgr: fourDayWalltime, Maui: withoutWindow + "STARTTIME=8:00:00 ENDTIME=17:00:00 DEPTH=5"},
	Schedulers: lint.Maui,
	Needs:      policy.ServerComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			reportShortDepth(p, r)
		}
	},
}

// reportShortDepth reports a recurring reservation whose DEPTH does not reach as far ahead as the longest walltime of a queue
// that it excludes, so that a job can start and run into it. It skips a reservation that already has the maximum DEPTH, or an
// empty window.
func reportShortDepth(p *lint.Pass, r *maui.Reservation) {
	period, start, end := r.Window()
	if r.IsPermanent() || end <= start || r.Depth >= maxDepth {
		return
	}
	queue, maxWalltime := findLongestExcludedQueue(p, r)
	if queue == nil {
		return
	}
	// A job that starts at the end of this period must finish before the first instance that does not exist yet.
	leadTime := policy.Duration(r.Depth-1)*period + start
	requiredDepth := (maxWalltime+period-1)/period + 1
	periodName := "day"
	if period == policy.Week { // Maui creates the next instance only after one has ended
		_, _, leadTime = r.ComputeRecurrenceStats()
		requiredDepth++
		periodName = "week"
	}
	if maxWalltime <= leadTime {
		return
	}
	finding := diag.Finding{
		Range:   setting.SRCfg.Depth.GetRange(r.Settings).Or(r.Range),
		Message: fmt.Sprintf("long jobs of queue %q can run into reservation %q", queue.Name, r.Name),
		Label:   fmt.Sprintf("DEPTH=%d covers %s, including the current one", r.Depth, diag.FormatCount(r.Depth, periodName)),
		Help:    fmt.Sprintf("set DEPTH to %d", min(requiredDepth, maxDepth)),
	}
	walltimeNote := "its resources_max.walltime is " + maxWalltime.FormatPolicySyntax()
	if maxWalltime == policy.Forever {
		walltimeNote = "it has no resources_max.walltime"
		finding.Help = "set resources_max.walltime on the queue, and set DEPTH above it"
		if setting.SRCfg.Depth.IsSet(r.Settings) {
			finding.Severity = diag.Note
		}
	}
	finding.Related = []diag.Related{{Range: setting.ResourcesMax.Walltime.GetRange(queue.Settings).Or(queue.Range), Message: walltimeNote}}
	p.Report(finding)
}

// findLongestExcludedQueue returns the enabled execution queue with the highest resources_max.walltime among those that can use
// the nodes of r and are not in its CLASSLIST, and that walltime. The queue is nil if there is none. A queue without that limit
// has the server's, or else policy.Forever.
func findLongestExcludedQueue(p *lint.Pass, r *maui.Reservation) (longest *policy.Queue, maxWalltime policy.Duration) {
	reserved := collectReservedNodes(r)
	grants := listGrants(r)
	serverWalltime, isSet := setting.ResourcesMax.Walltime.Lookup(p.Cluster.Server)
	if !isSet {
		serverWalltime = policy.Forever
	}
	for _, queue := range probe.ListEnabledExecutionQueues(p) {
		if slices.ContainsFunc(grants, func(entry aclEntry) bool { return entry.isClass() && entry.Name == queue.Name }) {
			continue
		}
		if p.Cluster.Nodes.Len() > 0 && reserved.IntersectionCardinality(p.MauiConfig().ResolveQueue(queue.Name).Nodes) == 0 {
			continue
		}
		walltime, isSet := setting.ResourcesMax.Walltime.Lookup(queue.Settings)
		if !isSet {
			walltime = serverWalltime
		}
		if walltime > maxWalltime {
			longest = queue
			maxWalltime = walltime
		}
	}
	return longest, maxWalltime
}

var resdepthTooSmall = &lint.Rule{
	Name:     "resdepth-too-small",
	Severity: diag.Warning,
	Summary:  "A node can need more reservations than RESDEPTH allows, 24 by default.",
	Effect: "Each running job, each priority reservation and each instance of a standing reservation uses one slot of the node. " +
		"When none is free, a job that waits for the whole node gets no reservation, is deferred, and can starve.",
	Fix:        "Set RESDEPTH above the node's np, plus RESERVATIONDEPTH, plus the DEPTH of its standing reservations.",
	Bad:        lint.Example{Nodes: "node13 np=64"},
	Good:       lint.Example{Nodes: "node13 np=64", Maui: "RESDEPTH 80"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		// That rule reports a RESDEPTH that was meant as RESERVATIONDEPTH.
		if slices.ContainsFunc(p.StatementLog, func(entry policy.StatementResult) bool { return entry.Rule == nativemaui.RuleResDepth }) {
			return
		}
		parameters := p.Cluster.Maui.Parameters
		capacity := int(setting.Maui.ResDepth.Get(parameters))
		priorityCount := int(setting.Maui.ReservationDepth.Get(parameters))
		peak, found := findPeakSlotUsage(p)
		required := peak.runningCount + priorityCount + peak.standingCount
		if !found || required <= capacity || capacity >= maxResDepth {
			return
		}
		node := p.Cluster.Nodes.All()[peak.nodeIndex]
		// Without a RESDEPTH line, point at the setting that uses up the slots.
		cause := setting.Node.NP.GetRange(node.Settings).Or(node.Range)
		switch {
		case peak.runningCount >= capacity:
		case peak.runningCount+priorityCount > capacity:
			cause = setting.Maui.ReservationDepth.GetRange(parameters)
		default:
			for _, r := range p.MauiConfig().Reservations {
				if collectReservedNodes(r).Test(uint(peak.nodeIndex)) {
					cause = setting.SRCfg.Depth.GetRange(r.Settings).Or(r.Range)
				}
			}
		}
		p.Report(diag.Finding{
			Range:   setting.Maui.ResDepth.GetRange(parameters).Or(cause),
			Message: fmt.Sprintf("node %q can need %d reservations, above RESDEPTH %d, so a job that needs the whole node can starve", node.Name, required, capacity),
			Label:   fmt.Sprintf("%d for running jobs, %d for RESERVATIONDEPTH and %d for standing reservations", peak.runningCount, priorityCount, peak.standingCount),
			Help:    fmt.Sprintf("set RESDEPTH %d in maui.cfg", min(required+1, maxResDepth)),
		})
	},
}

// slotUsage is the largest number of reservations that one node can hold at once, by kind.
type slotUsage struct {
	nodeIndex     int
	runningCount  int
	standingCount int
}

// findPeakSlotUsage returns the node that can need the most reservation slots (RESDEPTH), with its counts of running jobs and of standing
// reservation instances. found is false if no node needs one.
func findPeakSlotUsage(p *lint.Pass) (peak slotUsage, found bool) {
	config := p.MauiConfig()
	standingCounts := make([]int, len(config.Nodes))
	for _, r := range config.Reservations {
		instanceCount := 0
		for day := range int64(len(recurrence.Weekdays)) {
			instanceCount = max(instanceCount, len(r.ListInstances(recurrence.FirstSunday+day*int64(policy.Day))))
		}
		for index := range collectReservedNodes(r).EachSet() {
			standingCounts[index] += instanceCount
		}
	}
	accessPolicy := setting.Maui.NodeAccessPolicy.Get(p.Cluster.Maui.Parameters)
	for index, node := range config.Nodes {
		runningCount := node.Cores
		if accessPolicy == "SINGLEJOB" || accessPolicy == "SINGLETASK" {
			runningCount = 1
		} else if maxJobs := int(setting.NodeCfg.MaxJob.Get(node.Settings)); maxJobs > 0 {
			runningCount = min(runningCount, maxJobs)
		}
		if runningCount+standingCounts[index] > peak.runningCount+peak.standingCount {
			peak = slotUsage{nodeIndex: index, runningCount: runningCount, standingCount: standingCounts[index]}
			found = true
		}
	}
	return peak, found
}
