package slurm

import (
	"errors"
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// TestRequest is the parsed request of a job of a policy's test. Exactly one field is set.
type TestRequest struct {
	Qsub   *policy.Request
	Sbatch *Request
}

// TranslateQsub returns the sbatch request that asks for the same as a qsub request. It fails for one that it
// cannot express in full. It rounds walltime up to minutes, and divides mem among the nodes.
func TranslateQsub(qsub *policy.Request) (*Request, error) {
	if len(qsub.Tasks) > 0 || qsub.Group != "" || qsub.Partition != "" {
		return nil, errors.New("sbatch has no option for -L, -W group_list or -W x=PARTITION")
	}
	request := &Request{Identity: qsub.Identity, Account: qsub.Account, QOS: qsub.QOS, Held: qsub.Held}
	if qsub.Queue != "" {
		request.Partitions = []string{qsub.Queue}
	}
	if qsub.Array > 0 {
		count := int64(qsub.Array)
		request.Array = &ArrayRequest{Text: fmt.Sprintf("1-%d", count), TaskCount: count, MaxIndex: count}
	}
	for _, requestError := range qsub.Errors {
		request.Errors = append(request.Errors, diag.Related{Range: requestError.Range, Message: requestError.Message})
	}
	keys := &setting.Resource
	if text := qsub.Resources.Text(keys.Nodes.Name); text != "" {
		if err := request.setNodes(text); err != nil {
			return nil, err
		}
	}
	for _, resource := range qsub.Resources {
		amount, _ := policy.GetMagnitude(resource.Value)
		switch size, _ := resource.Value.(policy.Size); {
		case resource.Name == keys.Nodes.Name:
		case resource.Name == keys.Walltime.Name:
			request.Minutes = (amount + 59) / 60
		case resource.Name == keys.Procs.Name && request.MinNodes == 0:
			request.Tasks = amount
		case resource.Name == keys.Mem.Name && request.Memory.Basis == NoMemory:
			request.Memory = Memory{Basis: PerNode, MiB: max(size.MB()/max(request.MinNodes, 1), 1)}
		case resource.Name == keys.Pmem.Name && request.Memory.Basis == NoMemory:
			request.Memory = Memory{Basis: PerCPU, MiB: max(size.MB(), 1)}
		default:
			return nil, fmt.Errorf("sbatch has no option for %s=%s in this request", resource.Name, resource.Value)
		}
	}
	return request, nil
}

// setNodes sets the options that correspond to the value of -l nodes. It fails for several chunks, a named host or
// MICs.
func (r *Request) setNodes(text string) error {
	spec, err := policy.ParseNodeSpec(text)
	if err != nil || len(spec) != 1 || spec[0].Host != "" || spec[0].MICs > 0 {
		return fmt.Errorf("sbatch has no option for nodes=%s", text)
	}
	chunk := spec[0]
	r.MinNodes = int64(chunk.Count)
	r.MaxNodes = r.MinNodes
	r.TasksPerNode = int64(chunk.PPN)
	r.Constraint = strings.Join(chunk.Features, "&")
	if chunk.GPUs > 0 {
		r.Gres = []GresRequest{{Name: "gpu", Count: int64(chunk.GPUs)}}
	}
	return nil
}
