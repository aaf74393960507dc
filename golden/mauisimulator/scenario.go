package mauisimulator

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const (
	secondsPerDay    = 24 * 60 * 60
	defaultMemoryMiB = 16384 // of a node whose memory the scenario does not state
	emptyField       = "[NONE]"
)

// scenario is a site and a workload, converted to the simulator's input.
type scenario struct {
	cluster      *policy.Cluster
	config       string // maui.cfg, with the queue attributes that Maui would read from Torque
	jobs         []policy.Job
	isExactNode  bool // JOBNODEMATCHPOLICY EXACTNODE
	pollInterval int64
}

var exactNodePattern = regexp.MustCompile(`(?m)^JOBNODEMATCHPOLICY\s+EXACTNODE\b.*$`)

// newScenario converts the native files of a site, by name, and jobs to the input of Maui's simulator. A queue's max_running,
// and its Priority unless CLASSCFG sets one, become CLASSCFG lines. The simulator misapplies EXACTNODE, so that policy is
// removed from maui.cfg and expressed in each job's node count. It panics if a Torque file has an error.
func newScenario(files map[string]string, jobs []policy.Job) *scenario {
	s := &scenario{
		cluster:     scheduletest.ReadCluster(files),
		config:      exactNodePattern.ReplaceAllString(files["maui.cfg"], ""),
		jobs:        jobs,
		isExactNode: exactNodePattern.MatchString(files["maui.cfg"]),
	}
	s.pollInterval = int64(setting.Maui.RMPollInterval.Get(s.cluster.Maui.Parameters))
	for _, queue := range s.cluster.Queues.All() {
		hasClassPriority := regexp.MustCompile(`CLASSCFG\[` + regexp.QuoteMeta(queue.Name) + `\].* PRIORITY=`).MatchString(s.config)
		if priority, isSet := setting.Queue.Priority.Lookup(queue.Settings); isSet && !hasClassPriority {
			s.config += fmt.Sprintf("\nCLASSCFG[%s] PRIORITY=%d", queue.Name, priority)
		}
		if jobCount, isSet := setting.Queue.MaxRunning.Lookup(queue.Settings); isSet {
			s.config += fmt.Sprintf("\nCLASSCFG[%s] MAXJOB=%d", queue.Name, jobCount)
		}
	}
	return s
}

func (s *scenario) hasStandingReservation() bool { return strings.Contains(s.config, "SRCFG") }

// getStartTime returns the time of iteration 0, which loads no job. Maui first places a standing
// reservation at a change of day, so a scenario that has one starts before the preceding midnight.
func (s *scenario) getStartTime() int64 {
	firstSubmit := slices.MinFunc(s.jobs, compareSubmitTimes).Submit
	if s.hasStandingReservation() {
		firstSubmit = firstSubmit/secondsPerDay*secondsPerDay - 1
	}
	return (firstSubmit/s.pollInterval - 1) * s.pollInterval
}

func compareSubmitTimes(a, b policy.Job) int { return cmp.Compare(a.Submit, b.Submit) }

// formatConfig returns maui.cfg for SERVERMODE SIMULATION. Maui ignores SIMSTARTTIME under SIMJOBSUBMISSIONPOLICY NORMAL, so
// it starts with an empty queue of constant depth and pauses; startScript then changes the policy.
func (s *scenario) formatConfig() string {
	return fmt.Sprintf(`SERVERHOST localhost
SERVERMODE SIMULATION
ADMIN1 root
RMCFG[base] TYPE=PBS
LOGFILE maui.log
LOGFILEMAXSIZE 2000000000
LOGLEVEL 4
LOGFACILITY fSCHED
STATDIR %s/stats/
SIMRESOURCETRACEFILE traces/resource
SIMWORKLOADTRACEFILE traces/workload
SIMJOBSUBMISSIONPOLICY CONSTANTJOBDEPTH
SIMINITIALQUEUEDEPTH 0
SIMSTARTTIME %d
SIMSTOPITERATION 0
SIMAUTOSHUTDOWN FALSE
%s
`, spoolDirectory, s.getStartTime(), s.config)
}

// formatResourceTrace returns the simulator's SIMRESOURCETRACEFILE: one record for each node, with np slots in each queue
// that may use it.
func (s *scenario) formatResourceTrace() string {
	var trace strings.Builder
	for _, node := range s.cluster.Nodes.All() {
		var classes []string
		for _, queue := range s.cluster.Queues.All() {
			if isQueueOnNode(queue, node.Name) {
				classes = append(classes, fmt.Sprintf("%s:%d", queue.Name, node.Cores()))
			}
		}
		memory := getMemoryMiB(node)
		fmt.Fprintln(&trace, "COMPUTENODE AVAILABLE 0", node.Name, "PBS", memory, memory, 1, node.Cores(), "-1 -1 1 linux", emptyField,
			formatList(node.Features()), formatList(classes), strings.Repeat(emptyField+" ", 5))
	}
	return trace.String()
}

// formatWorkloadTrace returns the simulator's SIMWORKLOADTRACEFILE: one record for each job, in order of submission. A job's
// name is its index plus 1. Every job is restartable, and its runtime is limited to its walltime.
func (s *scenario) formatWorkloadTrace() string {
	indexes := make([]int, len(s.jobs))
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, func(a, b int) int { return compareSubmitTimes(s.jobs[a], s.jobs[b]) })
	var trace strings.Builder
	for _, i := range indexes {
		job := &s.jobs[i]
		request := job.Nodes[0]
		nodeCount := 0 // without a count, Maui may pack the tasks
		if s.isExactNode || request.PPN > 1 {
			nodeCount = request.Count
		}
		taskCount := job.Nodes.Cores()
		endTime := job.Submit + int64(min(job.Runtime, job.Walltime))
		fmt.Fprintln(&trace, i+1, nodeCount, taskCount, job.User, job.Group, int64(job.Walltime), "Completed", "["+job.Queue+":1]",
			job.Submit, job.Submit, job.Submit, endTime, emptyField, emptyField, emptyField, ">=", job.TaskMemory, ">= 0",
			formatList(s.listRequiredFeatures(job)), job.Submit, taskCount, request.PPN, cmp.Or(job.QOS, emptyField),
			"[RESTARTABLE]", cmp.Or(job.Account, emptyField), "job", emptyField, "0 0 DEFAULT 1", job.TaskMemory,
			"0 0 0 2140000000", emptyField, "PBS", strings.Repeat(emptyField+" ", 5))
	}
	return trace.String()
}

// listRequiredFeatures returns the features of the job's request and of its queue's neednodes.
func (s *scenario) listRequiredFeatures(job *policy.Job) []string {
	neednodes := setting.ResourcesDefault.Neednodes.Get(s.cluster.Queues.Get(job.Queue).Settings)
	return slices.Concat(job.Nodes[0].Features, strings.FieldsFunc(string(neednodes), func(r rune) bool { return r == ':' }))
}

// getMemoryMiB returns the node's memory, or defaultMemoryMiB if the scenario does not state it.
func getMemoryMiB(node *policy.Node) int64 { return cmp.Or(node.Memory.Bytes()>>20, defaultMemoryMiB) }

// isQueueOnNode reports whether the queue may use the node. Without acl_host_enable, acl_hosts confines it.
func isQueueOnNode(queue *policy.Queue, nodeName string) bool {
	hosts, isSet := setting.Queue.ACLHosts.Lookup(queue.Settings)
	if !isSet || bool(setting.Queue.ACLHostEnable.Get(queue.Settings)) {
		return true
	}
	return slices.Contains(strings.Split(strings.Join(hosts, "+"), "+"), nodeName)
}

// formatList returns items in the trace's syntax: "[a][b]".
func formatList(items []string) string {
	if len(items) == 0 {
		return emptyField
	}
	return "[" + strings.Join(items, "][") + "]"
}
