package loader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/lang/accounting"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// Indexes into shapeResources.
const (
	nodesIndex = iota
	ncpusIndex
	nodectIndex
	hostIndex
	memIndex
)

// shapeResources are the resources that determine a job's nodes and memory.
var shapeResources = [...]string{nodesIndex: "nodes", ncpusIndex: "ncpus", nodectIndex: "nodect", hostIndex: "host", memIndex: "mem", "pmem"}

// shapeKey holds the logged value of each of shapeResources.
type shapeKey [len(shapeResources)]string

// shape is a job's node request and memory, as Maui derives them from a shapeKey.
type shape struct {
	nodeSpecIndex int32 // into builder.nodeSpecs
	taskMemory    int32 // in MiB
}

// convertRequest returns a job with the run's credentials and its resource request, as Maui interprets it. It also records the run's use of
// hosts, and counts it for the notes on resized jobs and ignored resources.
func (r *accountingReader) convertRequest(run *accounting.Run, entryQueue string) (compactJob, error) {
	var key shapeKey
	for i, name := range shapeResources {
		key[i] = run.GetResource(name)
	}
	if chunks := run.GetResource("select"); chunks != "" && run.GetResource("place") != "" {
		key[nodesIndex] = convertSelectToNodes(chunks)
		key[ncpusIndex] = "" // in PBS Pro it is the total over all chunks, but in Torque the count on one host
	}
	if key[nodesIndex] != "" {
		key[nodectIndex] = "" // pbs_server derives it from nodes
	}
	jobShape, isResized, err := r.resolveShape(key, run)
	if err != nil {
		return compactJob{}, err
	}
	walltime, err := parseWalltime(cmp.Or(run.GetResource("walltime"), "0"))
	if err != nil {
		return compactJob{}, newUnreadableResourceError("walltime")
	}
	if isResized {
		r.resizedCount++
	}
	r.countIgnoredResources(run)
	names := credentials{user: run.User, group: run.Group, account: run.Account, queue: run.Queue, qos: run.GetResource("qos"), entryQueue: entryQueue}
	return compactJob{
		credentialsIndex: r.internCredentials(names),
		nodeSpecIndex:    jobShape.nodeSpecIndex,
		taskMemory:       jobShape.taskMemory,
		walltime:         clampCompactValue(int64(walltime)),
	}, nil
}

var (
	errUnknownTaskSize      = errors.New("it was submitted with -L, and the record has no exec_host")
	errUnreadableTaskMemory = errors.New("the memory in its -L request cannot be read")
)

// resolveShape returns the shape of a run's request, and records the run's use of hosts. If the request uses -L, cannot be
// read, or is for fewer cores than exec_host lists, it returns the shape of the allocation instead, and isResized is true. For
// a request that names hosts, it also records an equivalent without them.
func (r *accountingReader) resolveShape(key shapeKey, run *accounting.Run) (resolved shape, isResized bool, err error) {
	slots, coreCount := parseAllocation(run.ExecHost)
	r.addHostUse(slots, run)
	if len(run.TaskRequests) > 0 {
		if coreCount == 0 {
			return shape{}, false, errUnknownTaskSize
		}
		memory, err := sumTaskMemory(run.TaskRequests)
		if err != nil {
			return shape{}, false, err
		}
		key[memIndex] = cmp.Or(memory, key[memIndex])
		resolved, err = r.internAllocatedShape(key, slots, nil)
		return resolved, true, err
	}
	requested, err := r.internShape(key)
	if err != nil {
		if coreCount > 0 {
			resolved, err = r.internAllocatedShape(key, slots, nil)
		}
		return resolved, true, err
	}
	spec := r.nodeSpecs[requested.nodeSpecIndex]
	var features []string
	if len(spec) == 1 {
		features = spec[0].Features
	}
	if coreCount > spec.Cores() {
		resolved, err = r.internAllocatedShape(key, slots, features)
		return resolved, true, err
	}
	if hasHostName(spec) {
		r.addHostlessNodeSpec(requested.nodeSpecIndex, coreCount < spec.Cores() && key[ncpusIndex] == "", slots)
	}
	return requested, false, nil
}

// internAllocatedShape is internShape for key with its node request replaced by the size of slots, on any hosts with
// the features.
func (r *accountingReader) internAllocatedShape(key shapeKey, slots []policy.Slots, features []string) (shape, error) {
	key[nodesIndex] = convertSlotsToSpec(slots, features).String()
	key[ncpusIndex] = ""
	key[nodectIndex] = ""
	key[hostIndex] = ""
	return r.internShape(key)
}

// addHostlessNodeSpec records the equivalent without host names of the NodeSpec at index. wasReduced means that
// slots has fewer cores than the request, as when Maui takes a leading feature for a host. The request's own
// size takes precedence as soon as one run was allocated all of it.
func (r *accountingReader) addHostlessNodeSpec(index int32, wasReduced bool, slots []policy.Slots) {
	requested := r.nodeSpecs[index]
	if previous, found := r.hostlessNodeSpecs[index]; found && (wasReduced || previous.Cores() == requested.Cores()) {
		return
	}
	spec := slices.Clone(requested)
	for i := range spec {
		spec[i].Host = ""
	}
	if wasReduced && len(slots) > 0 {
		spec = convertSlotsToSpec(slots, nil)
	}
	r.hostlessNodeSpecs[index] = mergeEqualChunks(spec)
}

// internShape returns the node request and the memory for each task that Maui derives from the resources in key. It
// stores the request on first use, and fails if a resource cannot be parsed.
func (r *accountingReader) internShape(key shapeKey) (shape, error) {
	if cached, found := r.shapes[key]; found {
		return cached, nil
	}
	var resources policy.Settings
	for i, name := range shapeResources {
		if key[i] == "" {
			continue
		}
		key[i] = strings.Clone(key[i]) // the cache must not retain the input line
		value, err := job.ParseReportedResource(name, key[i])
		if count, isCount := value.(policy.Int); err != nil || isCount && count > maxNodeCount {
			return shape{}, newUnreadableResourceError(name)
		}
		resources.Set(policy.Setting{Name: name, Value: value})
	}
	mauiJob := pbsjob.Read(&policy.Request{}, "", "", resources)
	r.shapes[key] = shape{nodeSpecIndex: r.addNodeSpec(mauiJob.Nodes), taskMemory: clampCompactValue(mauiJob.TaskMemory)}
	return r.shapes[key], nil
}

// parseWalltime parses a duration in the syntax of Torque's walltime resource.
func parseWalltime(text string) (policy.Duration, error) {
	value, err := job.ParseReportedResource("walltime", text)
	walltime, _ := value.(policy.Duration)
	return walltime, err
}

func newUnreadableResourceError(name string) error {
	return fmt.Errorf("its Resource_List.%s cannot be read", name)
}

// convertSelectToNodes converts PBS Pro's "2:ncpus=8:mem=4gb+ncpus=1" to Torque's "2:ppn=8+1:ppn=1". It drops every resource
// other than ncpus.
func convertSelectToNodes(chunks string) string {
	var parts []string
	for chunk := range strings.SplitSeq(chunks, "+") {
		nodeCount, ppn := "1", "1"
		for item := range strings.SplitSeq(chunk, ":") {
			if cores, ok := strings.CutPrefix(item, "ncpus="); ok && cores != "0" {
				ppn = cores
			} else if scan.IsDigits(item) {
				nodeCount = item
			}
		}
		parts = append(parts, nodeCount+":ppn="+ppn)
	}
	return strings.Join(parts, "+")
}
