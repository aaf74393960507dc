package feasibility

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// WithAssumptions returns a Checker for the same configuration, with assumptions in place of those of c. It is cached, and so
// shared.
func (c *Checker) WithAssumptions(assumptions maui.Assumptions) *Checker {
	if c.variants[assumptions] == nil {
		c.variants[assumptions] = newChecker(c.Config, assumptions, c.variants)
	}
	return c.variants[assumptions]
}

// FindUncertainty returns why a feasible job may still never start, or nil. It adds the unfavourable assumptions about missing
// or unsupported input one at a time, and reports the first under which the job is infeasible. It also reports a "+" request
// that may overcommit a node.
func (c *Checker) FindUncertainty(job *policy.Job) *reason.Reason {
	assumptions := c.assumptions
	relevant := c.selectRelevantAssumptions(job)
	for assumption := maui.LowMemory; assumption != 0; assumption <<= 1 {
		if relevant&assumption == 0 {
			continue
		}
		assumptions |= assumption
		if c.WithAssumptions(assumptions).CheckJob(job).Infeasibility != nil {
			return c.explainAssumption(assumption, job)
		}
	}
	return c.findOvercommitUncertainty(job)
}

// MayBeUncertain reports, without checking job, whether FindUncertainty or FindSharingUncertainty can return a reason for it,
// or IncludeSharedNodes can add a node.
func (c *Checker) MayBeUncertain(job *policy.Job) bool {
	return len(job.Nodes) > 1 || c.selectRelevantAssumptions(job) != 0
}

// selectRelevantAssumptions returns the assumptions that can change the result for job.
func (c *Checker) selectRelevantAssumptions(job *policy.Job) maui.Assumptions {
	var relevant maui.Assumptions
	addIf := func(isRelevant bool, assumption maui.Assumptions) {
		if isRelevant {
			relevant |= assumption
		}
	}
	options := job.GetOptions()
	addIf(job.TaskMemory > 0 && c.hasUnknownMemory, maui.LowMemory)
	addIf(options.TaskSwap > 0, maui.LowSwap)
	addIf(options.TaskDisk > 0, maui.LowDisk)
	addIf(options.Arch != "" || options.Opsys != "", maui.OtherPlatform)
	addIf(c.getNodeLimit() != nil, maui.StrictNodeLimits)
	addIf(options.RequiresReservation, maui.NoUsableInstance)
	addIf(c.isContiguous, maui.StrictContiguity)
	return relevant
}

// explainAssumption returns the reason for an unknown verdict when job is infeasible under one unfavourable assumption: it
// names the input that is missing or not modelled.
func (c *Checker) explainAssumption(assumption maui.Assumptions, job *policy.Job) *reason.Reason {
	options := job.GetOptions()
	cause := &reason.Reason{Code: reason.MissingInput, Help: "add the output of pbsnodes -a, taken while the nodes are up"}
	switch assumption {
	case maui.LowMemory:
		cause.Resource = "memory"
		cause.Message = fmt.Sprintf("job requests %d MB per processor, and the input does not give the nodes' memory", job.TaskMemory)
		cause.Help += ", or set memory in the policy's nodes blocks"
	case maui.LowSwap:
		cause.Resource = "vmem"
		cause.Message = fmt.Sprintf("job requests %d MB of virtual memory per processor, and the input does not show that the nodes have that much available (availmem)", options.TaskSwap)
	case maui.LowDisk:
		cause.Resource = "file"
		cause.Message = fmt.Sprintf("job requests %d MB of disk per processor, and the input does not show that the nodes have that much available (size)", options.TaskDisk)
	case maui.OtherPlatform:
		cause.Message = fmt.Sprintf("job requests %s, and the input does not give what the nodes report", strings.Join(listPlatformRequests(&options), " and "))
	case maui.StrictNodeLimits:
		limit := c.getNodeLimit()
		cause = &reason.Reason{Code: reason.UnsupportedSetting, Range: limit.Range}
		cause.Message = fmt.Sprintf("job exceeds a node limit such as %s=%s, which Maui does not apply to every start", limit.Name, limit.Value)
	case maui.NoUsableInstance:
		cause = &reason.Reason{Code: reason.UnsupportedRequest, Message: "ADVRES is not modelled for a reservation that recurs, has dates or holds part of a node"}
	default:
		cause = &reason.Reason{Code: reason.UnsupportedSetting, Range: setting.Maui.NodeAllocationPolicy.GetRange(c.Cluster.Maui.Parameters)}
		cause.Message = "NODEALLOCATIONPOLICY CONTIGUOUS is not modelled for a job that prefers named hosts or reserved nodes"
	}
	return cause
}

// findNodeLimit returns the first per-node limit of the configuration (MAXPROCPERUSER, MAXPEPERJOB, MAXLOAD, MAXJOBPERUSER or
// MAXJOB of a NODECFG, or else NODEMAXLOAD), or nil.
func (c *Checker) findNodeLimit() *policy.Setting {
	keys := &setting.NodeCfg
	for i := range c.Nodes {
		for _, name := range [...]string{keys.MaxProcPerUser.Name, keys.MaxPEPerJob.Name, keys.MaxLoad.Name, keys.MaxJobPerUser.Name, keys.MaxJob.Name} {
			if limit := c.Nodes[i].Settings.Find(name); limit != nil {
				return limit
			}
		}
	}
	return setting.Maui.NodeMaxLoad.Find(c.Cluster.Maui.Parameters)
}
