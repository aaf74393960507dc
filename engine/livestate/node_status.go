package livestate

import (
	"fmt"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

// checkStart returns why the status of one of its nodes does not allow start, or nil. The scheduler counts swap and
// disk against a node's totals, and Maui also requires that the MOM reports them as available.
func (s *State) checkStart(config *maui.Config, start schedule.Start) *reason.Reason {
	options := s.Jobs[start.Job].GetOptions()
	for _, allocation := range start.Nodes {
		if why := checkNodeStatus(&config.Nodes[allocation.Node], &options, int64(allocation.Cores)); why != nil {
			return why
		}
	}
	return nil
}

// checkNodeStatus returns why a node cannot take coreCount processors of a job with options: its MOM reports too little swap or
// disk as available, or the job requests vmem, file, arch or opsys and the status is unknown. Otherwise it returns nil.
func checkNodeStatus(node *maui.Node, options *policy.JobOptions, coreCount int64) *reason.Reason {
	const format = "the job needs %d MB of %s on %s, which reports %d MB as available"
	needsStatus := options.TaskSwap > 0 || options.TaskDisk > 0 || options.Arch != "" || options.Opsys != ""
	switch swap, disk := options.TaskSwap*coreCount, options.TaskDisk*coreCount; {
	case needsStatus && !node.IsComplete:
		return newMissingInputReason(fmt.Sprintf("the job requests vmem, file, arch or opsys, and the status of %s is unknown", node.Name), "pbsnodes -a")
	case swap > node.AvailableSwap:
		return newReason(reason.TooLittleSwap, fmt.Sprintf(format, swap, "virtual memory", node.Name, node.AvailableSwap), "")
	case disk > node.AvailableDisk:
		return newReason(reason.TooLittleDisk, fmt.Sprintf(format, disk, "disk", node.Name, node.AvailableDisk), "")
	}
	return nil
}
