package native

import (
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// readQueueTable adds the queues of qstat -q or qstat -Q to cluster, as partial queues, because the tables show few
// attributes. It does not read the columns for memory, CPU time and max_running, which are rounded or truncated, and
// logs a truncated walltime as unsupported.
func readQueueTable(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File) {
	for line := range file.Lines() {
		row, isRow := outputline.ParseQueueRow(strings.Fields(line.Text()))
		if !isRow {
			continue
		}
		line = line.Trim()
		cluster.LoadedComponents |= policy.ServerComponent
		if cluster.Queues.Get(row.Name) == nil {
			cluster.Queues.Put(row.Name, &policy.Queue{Name: row.Name, Range: line.Slice(0, len(row.Name)), Partial: true})
		}
		queue := cluster.Queues.Get(row.Name)
		setValue := func(name string, value policy.Value) {
			queue.Set(policy.Setting{Name: name, Value: value, Range: line})
		}
		if queueType := map[string]policy.Text{"E": "Execution", "R": "Route"}[row.TypeCell[:min(len(row.TypeCell), 1)]]; queueType != "" {
			setValue(setting.Queue.QueueType.Name, queueType)
		}
		setValue(setting.Queue.Enabled.Name, policy.Bool(row.IsEnabled))
		setValue(setting.Queue.Started.Name, policy.Bool(row.IsStarted))
		if nodeCount, err := strconv.ParseInt(row.MaxNodeCount, 10, 32); err == nil {
			setValue(setting.ResourcesMax.Nodect.Name, policy.Int(nodeCount))
		}
		walltime, err := job.ParseReportedResource(setting.Resource.Walltime.Name, row.MaxWalltime)
		switch isWhole := len(row.MaxWalltime) == len("HH:MM:SS") && row.MaxWalltime[len("HH")] == ':'; {
		case row.MaxWalltime == "":
		case isWhole && err == nil:
			setValue(setting.ResourcesMax.Walltime.Name, walltime)
		default:
			log.Add(policy.Unsupported, diag.Finding{
				Rule: torque.RuleUnmodelled, Range: line, Message: "qstat -q truncates a walltime of 100 hours or more, so it was not read",
				Help: `give the output of qmgr -c "print server"`,
			})
			continue
		}
		log.AddApplied(line)
	}
}
