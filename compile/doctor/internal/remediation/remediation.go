// Package remediation formats the shell lines that doctor advises an administrator to run. It quotes every name that
// comes from the input, and writes a manual step as a comment.
package remediation

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// These commands restart a daemon however it was started. Running jobs continue.
const (
	RestartMaui   = "schedctl -k; sleep 5; maui"
	RestartServer = "qterm -t quick; sleep 5; pbs_server"
)

// FormatQmgrCommand returns the shell line "qmgr -c COMMAND", where fmt.Sprintf(format, args...) gives the command.
func FormatQmgrCommand(format string, args ...any) string {
	return qsub.Join("qmgr", "-c", fmt.Sprintf(format, args...))
}

// FormatForEach returns a shell line that runs command for each of values. command refers to the value as "$variable", in
// double quotes; for a single value the line has no loop.
func FormatForEach(variable string, values []string, command string) string {
	if len(values) == 1 {
		return strings.ReplaceAll(command, `"$`+variable+`"`, qsub.Quote(values[0]))
	}
	return fmt.Sprintf("for %s in %s; do %s; done", variable, qsub.Join(values...), command)
}

// ListReleaseCommands returns the one shell line that runs releasehold on those of jobIDs that Maui has deferred, or nil if
// there are none.
func ListReleaseCommands(snapshot *policy.Snapshot, jobIDs []string) []string {
	var patterns []string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(jobIDs))) {
		if livestate.IsDeferredInMaui(snapshot.MauiJobs.Get(id)) {
			patterns = append(patterns, regexp.QuoteMeta(id)) // releasehold takes a regular expression, and array IDs contain brackets
		}
	}
	if len(patterns) == 0 {
		return nil
	}
	return []string{FormatForEach("job", patterns, `releasehold "$job"`)}
}

// ListNoteComments returns the notes of nodes as shell comments. They precede any advice to return a node to service.
func ListNoteComments(nodes []*policy.Node) []string {
	lines := clusterstate.DescribeNotes(nodes)
	for i := range lines {
		lines[i] = "# " + lines[i]
	}
	return lines
}

// FormatPbsnodesCommand returns the shell line that runs pbsnodes with flag, such as -o or -c, on nodes.
func FormatPbsnodesCommand(flag string, nodes []*policy.Node) string {
	return "pbsnodes " + flag + " " + qsub.Join(clusterstate.ListNodeNames(nodes)...)
}

// ListDrainCommands returns the command that marks nodes offline and, commented out, the one that clears the mark once the
// jobs that Maui miscounts have ended. It returns nil if nodes is empty.
func ListDrainCommands(nodes []*policy.Node) []string {
	if len(nodes) == 0 {
		return nil
	}
	return []string{FormatPbsnodesCommand("-o", nodes), "# when the miscounted jobs have ended:", "# " + FormatPbsnodesCommand("-c", nodes)}
}

// ListQueueLimitCommands returns the commands that stop Maui, move the largest queue's excess jobs to a new routing queue,
// which Maui does not read, and start Maui again. They also set that queue's max_queuable, and move default_queue if it names
// that queue. All held jobs are moved, because they would use up max_queuable; each is routed back when it is released. If no
// move is needed or none frees enough slots, it returns only advice and a restart of Maui.
func ListQueueLimitCommands(cluster *policy.Cluster, counts clusterstate.JobTableCounts) []string {
	tableSize := cluster.BuildLimits.WithDefaults().Jobs
	targetTotal := tableSize * 8 / 10
	queue := counts.LargestQueue
	maxQueuable := targetTotal - (counts.Total - counts.ByQueue[queue])
	if counts.Total <= targetTotal || maxQueuable <= 0 || queue == "" {
		advice := fmt.Sprintf("# keep the sum of the execution queues' max_queuable below %d, with routing queues in front; qmove the excess jobs there", tableSize+1)
		return []string{advice, RestartMaui}
	}
	route := "overflow"
	for suffix := 2; cluster.Queues.Get(route) != nil; suffix++ {
		route = "overflow" + strconv.Itoa(suffix)
	}
	commands := []string{
		"# afterwards the full queue rejects jobs, and jobs sent to the routing queue wait there",
		"schedctl -k; sleep 5",
		FormatQmgrCommand("create queue %s queue_type = Route", route),
		FormatQmgrCommand("set queue %s route_destinations = %s", route, queue),
		FormatQmgrCommand("set queue %s enabled = True", route),
		FormatQmgrCommand("set queue %s max_queuable = %d", queue, maxQueuable),
		fmt.Sprintf("%s | xargs -r -n 1 qmove %s", qsub.Join("qselect", "-q", queue, "-s", "HW"), route),
		fmt.Sprintf("%s | tail -n +%d | xargs -r -n 1 qmove %s", qsub.Join("qselect", "-q", queue, "-s", "Q"), maxQueuable, route),
		FormatQmgrCommand("set queue %s started = True", route),
	}
	if string(setting.Server.DefaultQueue.Get(cluster.Server)) == queue {
		commands = append(commands, FormatQmgrCommand("set server default_queue = %s", route))
	}
	return append(commands, "maui")
}

// ListReturnToServiceCommands returns the commands that return down, unhealthy or offline nodes to service. The nodes' notes
// come first, and the command for an offline node with a note is commented out. For a down or unhealthy node there is only a
// comment with the manual step.
func ListReturnToServiceCommands(nodes []*policy.Node) []string {
	var down, unhealthy, offline, offlineWithNote []*policy.Node
	for _, node := range nodes {
		if node.HasState(policy.NodeDown, policy.NodeStateUnknown, policy.NodeUnknown) {
			down = append(down, node)
		}
		if !node.IsOutOfService() {
			unhealthy = append(unhealthy, node)
		}
		if node.HasState(policy.NodeOffline) && clusterstate.GetNote(node) == "" {
			offline = append(offline, node)
		} else if node.HasState(policy.NodeOffline) {
			offlineWithNote = append(offlineWithNote, node)
		}
	}
	commands := ListNoteComments(nodes)
	if len(down) > 0 {
		commands = append(commands, fmt.Sprintf("# start pbs_mom on %q; momctl -d 1 there shows whether it reaches pbs_server", hostlist.Compress(clusterstate.ListNodeNames(down))))
	}
	if len(unhealthy) > 0 {
		commands = append(commands, fmt.Sprintf("# on %q, clear the state reserve, or resolve the ERROR message of the MOM's health check", hostlist.Compress(clusterstate.ListNodeNames(unhealthy))))
	}
	if len(offline) > 0 {
		commands = append(commands, "# when the offline nodes are ready for jobs:", FormatPbsnodesCommand("-c", offline))
	}
	if len(offlineWithNote) > 0 {
		commands = append(commands, "# only when the problem in the note is resolved:", "# "+FormatPbsnodesCommand("-c", offlineWithNote))
	}
	return commands
}
