package doctor

import (
	"fmt"
	"strings"
)

// formatExampleNode returns the pbsnodes report of a free node, for a rule's example.
func formatExampleNode(host, status string) string {
	return host + "\n     state = free\n     np = 8\n     status = " + status + "\n\n"
}

// formatExampleJob returns the qstat -f entry of a queued job, for a rule's example.
func formatExampleJob(id, nodes string) string {
	return "Job Id: " + id + ".head\n    job_state = Q\n    queue = batch\n    Resource_List.nodes = " + nodes + "\n"
}

// formatExampleMauiNode returns the diagnose -n report of node1, idle with 8 processors, for a rule's example.
func formatExampleMauiNode(classes string) string {
	return "diagnosing node table (5120 slots)\nnode1 Idle 8:8 15932:15932 1:1 32046:32319 1.00 linux [NONE] DEF 0.00 000 " + classes + " [DEFAULT] [ib]"
}

// exampleHealthyLog is the line that maui.log has after a successful job query.
const exampleHealthyLog = "01/02 16:04:04 INFO:     211 PBS jobs detected on RM head"

// formatExampleNodes returns the pbsnodes report of all 12 nodes of the example site, each free and with the given status
// attribute.
func formatExampleNodes(status string) string {
	const nodeCount = 12
	var text strings.Builder
	for number := 1; number <= nodeCount; number++ {
		text.WriteString(formatExampleNode(fmt.Sprint("node", number), status))
	}
	return text.String()
}

// formatExampleShowq returns the first table of showq on an idle cluster, for a rule's example.
func formatExampleShowq(processorCount int) string {
	return fmt.Sprintf("ACTIVE JOBS--------------------\n     0 Active Jobs       0 of %4d Processors Active (0.00%%)", processorCount)
}
