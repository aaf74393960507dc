package selection

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// explainFailure returns why no choice of nodes holds the job. If too few nodes qualify, it names the shortage of the
// node that is closest to fitting.
func (r *Result) explainFailure() *reason.Reason {
	var closest *offer
	var nodeCount, gresCount int64
	for index := range r.offers {
		candidate := &r.offers[index]
		if candidate.shortage == noShortage {
			nodeCount += candidate.nodeCount
			gresCount += candidate.nodeCount * candidate.jobGres
		} else if closest == nil || candidate.shortage > closest.shortage || candidate.shortage == closest.shortage && candidate.available > closest.available {
			closest = candidate
		}
	}
	job, total := r.job, r.getDemand()
	cause := &reason.Reason{Code: reason.TooFewNodes, Resource: "nodes", Range: setting.SlurmPartition.Nodes.GetRange(job.Partition.Settings).Or(job.Partition.Range)}
	name := job.Partition.Name
	switch {
	case nodeCount == 0 && closest != nil:
		cause = r.explainShortage(closest)
		cause.Message = fmt.Sprintf("no node of partition %q %s", name, cause.Message)
	case nodeCount < total.nodes && closest != nil:
		cause = r.explainShortage(closest)
		cause.Message = fmt.Sprintf("the job needs %d nodes, and can use %d of partition %q: no other %s", total.nodes, nodeCount, name, cause.Message)
	case nodeCount < total.nodes:
		cause.Message = fmt.Sprintf("the job needs %s, and can use %d of partition %q", diag.FormatCount(int(total.nodes), "node"), nodeCount, name)
	case gresCount < total.gres:
		cause.Code, cause.Resource = reason.TooFewGres, "gres"
		cause.Message = fmt.Sprintf("the job needs %d GPUs, and can use %d in partition %q", total.gres, gresCount, name)
	default:
		cause.Code, cause.Resource = reason.TooFewCores, "cpus"
		cause.Message = fmt.Sprintf("the job's %s do not fit on %s of partition %q",
			describeDemand(job, total), diag.FormatCount(int(min(nodeCount, job.MaxNodes)), "node"), name)
		if job.MaxNodes < nodeCount && job.MaxNodes == job.Partition.MaxNodes.Value {
			cause.Range, cause.Message = job.Partition.MaxNodes.Range, fmt.Sprintf("%s, which has MaxNodes=%d", cause.Message, job.MaxNodes)
		}
	}
	return cause
}

// describeDemand describes what the whole job needs, as in "8 CPUs with 500 MiB each and 2 GPUs".
func describeDemand(job *Job, total demand) string {
	text := diag.FormatCount(int(total.cpus), "CPU")
	if job.Memory.Basis == slurm.PerCPU && job.Selection.TracksMemory {
		text += fmt.Sprintf(" with %d MiB each", job.Memory.MiB)
	}
	if total.gres > 0 {
		text += " and " + diag.FormatCount(int(total.gres), "GPU")
	}
	return text
}

// explainShortage returns why the nodes of candidate cannot hold a part of the job. Its Message is a predicate that
// they fail, such as "has 8 CPUs", for the caller to complete.
func (r *Result) explainShortage(candidate *offer) *reason.Reason {
	job, keys, record := r.job, &setting.SlurmNode, candidate.group.Members[0].Record
	newReason := func(code reason.Code, resource string, source diag.Range, format string, args ...any) *reason.Reason {
		return &reason.Reason{Code: code, Resource: resource, Range: source.Or(record.Range), Message: fmt.Sprintf(format, args...)}
	}
	needed, available := candidate.needed, candidate.available
	switch candidate.shortage {
	case lacksFeature:
		return newReason(reason.NoFeature, "constraint", keys.Features.GetRange(record.Settings), "has the features %q", r.constraint.Text)
	case lacksDisk:
		return newReason(reason.TooLittleDisk, "tmp", keys.TmpDisk.GetRange(record.Settings), "has %d MiB of TmpDisk (the most is %d)", needed, available)
	case lacksLayout:
		return newReason(reason.NodesTooSmall, "cpus", diag.Range{}, "has the sockets, cores and threads that the job requests")
	case lacksGres:
		return newReason(reason.TooFewGres, "gres", keys.Gres.GetRange(record.Settings), "has %d of gres/%s (the most is %d)",
			needed, strings.TrimSuffix(candidate.gres.Name+":"+candidate.gres.Type, ":"), available)
	case lacksCPUs:
		return newReason(reason.NodesTooSmall, "cpus", keys.CPUs.GetRange(record.Settings), "has %d CPUs for the job (the most is %d)", needed, available)
	case aboveMaxCPUsPerNode:
		return newReason(reason.AboveMax, "cpus", job.Partition.MaxCPUsPerNode.Range, "gives a job %d CPUs under MaxCPUsPerNode=%d", needed, available)
	case lacksCPUsForGPUs:
		return newReason(reason.NodesTooSmall, "cpus", job.CPUsPerGPU.Range, "has %d CPUs, at %d for each GPU (the most is %d)", needed, job.CPUsPerGPU.Value, available)
	case lacksBoundCPUs:
		return newReason(reason.NodesTooSmall, "cpus", diag.Range{}, "has %d CPUs among the Cores of the job's GPUs (the most is %d)", needed, available)
	case lacksMemoryForGPUs:
		return newReason(reason.TooLittleMemory, "memory", job.MemoryPerGPU.Range, "has %d MiB of memory, at %d for each GPU (the most is %d)", needed, job.MemoryPerGPU.Value, available)
	case lacksMemory:
		return newReason(reason.TooLittleMemory, "memory", job.Memory.Range.Or(keys.RealMemory.GetRange(record.Settings)),
			"has %d MiB of memory%s (the most is %d)", needed, describeMemoryRate(job), available)
	}
	return newReason(reason.TooFewNodes, "nodes", job.Partition.Range, "is in service and not excluded")
}

// describeMemoryRate returns the clause that gives the job's memory per CPU, or "" if its memory is per node.
func describeMemoryRate(job *Job) string {
	if job.Memory.Basis != slurm.PerCPU {
		return ""
	}
	return fmt.Sprintf(", at %d for each allocated CPU", job.Memory.MiB)
}

// explainRequiredNode says why a node of --nodelist is unusable. candidate is nil if it is outside the partition.
func (r *Result) explainRequiredNode(name string, candidate *offer) *reason.Reason {
	if candidate == nil {
		return &reason.Reason{
			Code: reason.HostOutsideQueue, Resource: "nodelist", Range: setting.SlurmPartition.Nodes.GetRange(r.job.Partition.Settings),
			Message: fmt.Sprintf("node %s of --nodelist is not in partition %q", name, r.job.Partition.Name),
		}
	}
	cause := r.explainShortage(candidate)
	cause.Message = fmt.Sprintf("node %s of --nodelist is not one that %s", name, cause.Message)
	return cause
}

// explainFeatureCount returns the reason for a term such as ib*2 in --constraint that needs neededCount nodes where
// only availableCount are usable.
func (r *Result) explainFeatureCount(neededCount, availableCount int64) *reason.Reason {
	return &reason.Reason{
		Code: reason.NoFeature, Resource: "constraint", Range: r.job.Partition.Range,
		Message: fmt.Sprintf("the constraint %q needs %s with one feature, and the job can use %d in partition %q",
			r.constraint.Text, diag.FormatCount(int(neededCount), "node"), availableCount, r.job.Partition.Name),
	}
}
