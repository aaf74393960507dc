// Package pbsjob reads a Torque job's resources and its "-W x=" extensions as Maui does. The result does not
// depend on Maui's configuration.
package pbsjob

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Read returns the job that Maui reads from Torque, once Torque has put request into queue with the given effective group and
// resources. A job without a walltime gets one from cput. The QOS and the partition are the fields of request; "-W x=" supplies
// only Options, and its unsupported items are ignored.
func Read(request *policy.Request, queue, group string, resources policy.Settings) policy.Job {
	keys := &setting.Resource
	job := policy.Job{
		User:      request.User,
		Group:     group,
		Account:   request.Account,
		Queue:     queue,
		QOS:       request.QOS,
		Partition: request.Partition,
		Walltime:  keys.Walltime.Get(resources),
	}
	options := ParseExtensions(request.Options.Text("-W x")).Options
	job.Nodes = readNodeSpec(resources, &options)
	share := ReadAmounts(resources).Divide(job.Nodes, options.IsNcpusTask)
	job.TaskMemory = share.Memory
	job.Walltime = cmp.Or(job.Walltime, share.Walltime)
	options.TaskSwap = share.Swap
	options.TaskDisk = share.Disk
	options.Arch = string(keys.Arch.Get(resources))
	options.Opsys = string(keys.Opsys.Get(resources))
	options.Software = string(keys.Software.Get(resources))
	options.NotRerunnable = request.NotRerunnable
	if options != (policy.JobOptions{}) {
		job.Options = new(options)
	}
	return job
}

// FindNodeSpec returns the resource from which Maui reads a job's node specification: nodes, or else a neednodes that begins
// with a node count. A job has neednodes without nodes from a default for neednodes, or from a routing queue's default for
// nodes. The result is nil if there is neither.
func FindNodeSpec(resources policy.Settings) *policy.Setting {
	if nodes := setting.Resource.Nodes.Find(resources); nodes != nil {
		return nodes
	}
	neednodes := setting.Resource.Neednodes.Find(resources)
	if neednodes == nil {
		return nil
	}
	firstWord := neednodes.Value.String()
	if end := strings.IndexAny(firstWord, ":+#"); end >= 0 {
		firstWord = firstWord[:end]
	}
	if !scan.IsDigits(firstWord) {
		return nil
	}
	return neednodes
}

// UsesNeednodes reports whether Maui reads the node specification of a job with resources from neednodes: see FindNodeSpec.
func UsesNeednodes(resources policy.Settings) bool {
	spec := FindNodeSpec(resources)
	return spec != nil && spec.Name == setting.Resource.Neednodes.Name
}

// readNodeSpec returns the node specification that Maui derives from the result of FindNodeSpec, host and ncpus, with gpus and
// mics as features. If the first, or without it host, cannot be parsed, it uses nodect nodes, at least 1, of one processor.
// Maui does not read procs. It sets options.Host unless the specification names a host, and options.IsNcpusTask if ncpus
// replaces a request for one processor.
func readNodeSpec(resources policy.Settings, options *policy.JobOptions) policy.NodeSpec {
	host := string(setting.Resource.Host.Get(resources))
	text := host
	if source := FindNodeSpec(resources); source != nil {
		text = source.Value.String()
	}
	spec, err := policy.ParseNodeSpec(text)
	if err != nil {
		spec = policy.NodeSpec{{Count: max(int(setting.Resource.Nodect.Get(resources)), 1), PPN: 1}}
	}
	if !slices.ContainsFunc(spec, func(chunk policy.Chunk) bool { return chunk.Host != "" }) {
		options.Host = host
	}
	// ncpus above 1 overrides nodes, and means that many processors on one host.
	if ncpus := int(setting.Resource.Ncpus.Get(resources)); ncpus > 1 {
		options.IsNcpusTask = spec.Cores() == 1
		spec[0].Count = 1
		spec[0].PPN = ncpus
	}
	// Maui reads every word except ppn as a feature, so "gpus=1" is a feature that no node has.
	for i := range spec {
		chunk := &spec[i]
		if chunk.GPUs > 0 {
			chunk.Features = append(slices.Clip(chunk.Features), "gpus="+strconv.Itoa(chunk.GPUs))
		}
		if chunk.MICs > 0 {
			chunk.Features = append(slices.Clip(chunk.Features), "mics="+strconv.Itoa(chunk.MICs))
		}
	}
	return spec
}
