package workload

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

func getDefaultQueue(cluster *policy.Cluster) string {
	return string(setting.Server.DefaultQueue.Get(cluster.Server))
}

// ApplySiteDefaults fills in what the source does not specify, in place. A job without a queue gets default_queue. A
// job of an SWF trace also gets it if the cluster lacks the job's queue, or the first execution queue if there is no
// default_queue, and its processor count becomes a node request. A logged job loses the names of hosts that the cluster
// lacks.
func (w *Workload) ApplySiteDefaults(cluster *policy.Cluster) {
	w.replaceMissingHosts(cluster)
	defaultQueue := getDefaultQueue(cluster)
	if w.Format == SWF && defaultQueue == "" && cluster.Queues.Len() > 0 {
		firstExecutionQueue := slices.IndexFunc(cluster.Queues.All(), (*policy.Queue).IsExecution)
		defaultQueue = cluster.Queues.Names()[max(firstExecutionQueue, 0)]
	}
	for i := range w.Jobs {
		job := &w.Jobs[i]
		if job.Queue == "" || w.Format == SWF && cluster.Queues.Get(job.Queue) == nil {
			job.Queue = defaultQueue
		}
	}
	if w.Format == SWF {
		assignNodeSpecs(w.Jobs, cluster)
	}
}

// assignNodeSpecs replaces the Nodes of each job, in place, with a request for its processor count that the cluster can run, if
// there is one. The request may round that count up. Jobs share equal requests.
func assignNodeSpecs(jobs []policy.Job, cluster *policy.Cluster) {
	type cacheKey struct {
		queue          string
		processorCount int
		walltime       policy.Duration // only for a routing queue, where it may select the destination
	}
	siteEngine := engine.New(cluster)
	var nodeSizes []int
	for _, node := range siteEngine.Maui.Nodes {
		nodeSizes = append(nodeSizes, max(node.Cores, 1))
	}
	slices.Sort(nodeSizes)
	nodeSizes = slices.Compact(nodeSizes)
	cache := map[cacheKey]policy.NodeSpec{}
	for i := range jobs {
		job := &jobs[i]
		key := cacheKey{queue: job.Queue, processorCount: job.Nodes.Cores()}
		if queue := cluster.Queues.Get(job.Queue); queue != nil && queue.IsRoute() {
			key.walltime = job.Walltime
		}
		if cache[key] == nil {
			candidates := listNodeSpecs(key.processorCount, nodeSizes, siteEngine.Maui.ExactNode)
			cache[key] = selectNodeSpec(siteEngine, policy.Job{Queue: key.queue, Walltime: key.walltime}, candidates)
		}
		job.Nodes = cache[key]
	}
}

// listNodeSpecs returns the node requests for processorCount processors, in order of preference: packed
// tasks, an even division over nearly the fewest nodes, and a division that is rounded up. nodeSizes are
// the cluster's distinct core counts, in ascending order. exactNode is JOBNODEMATCHPOLICY EXACTNODE.
func listNodeSpecs(processorCount int, nodeSizes []int, exactNode bool) []policy.NodeSpec {
	var exact, rounded []policy.NodeSpec
	if !exactNode || len(nodeSizes) == 0 {
		exact = append(exact, policy.NodeSpec{{Count: processorCount, PPN: 1}})
	}
	for _, nodeSize := range slices.Backward(nodeSizes) {
		minNodeCount := (processorCount + nodeSize - 1) / nodeSize
		for nodeCount := minNodeCount; nodeCount <= min(2*minNodeCount, processorCount); nodeCount++ {
			if processorCount%nodeCount == 0 {
				exact = append(exact, policy.NodeSpec{{Count: nodeCount, PPN: processorCount / nodeCount}})
				break
			}
		}
		rounded = append(rounded, policy.NodeSpec{{Count: minNodeCount, PPN: (processorCount + minNodeCount - 1) / minNodeCount}})
	}
	return append(exact, rounded...)
}

// selectNodeSpec returns the first candidate that Torque accepts and Maui can run; failing that, the first that Maui can run;
// failing that, the first. job supplies the queue and the walltime. candidates must not be empty.
func selectNodeSpec(siteEngine *engine.Engine, job policy.Job, candidates []policy.NodeSpec) policy.NodeSpec {
	for _, spec := range candidates {
		request := &policy.Request{Queue: job.Queue, Resources: policy.Settings{{Name: setting.Resource.Nodes.Name, Value: policy.Text(spec.String())}}}
		if job.Walltime > 0 {
			request.Resources.Set(policy.Setting{Name: setting.Resource.Walltime.Name, Value: job.Walltime})
		}
		if evaluation := siteEngine.Explain(request); evaluation.IsRunnable() {
			return spec
		}
	}
	for _, spec := range candidates {
		job.Nodes = spec
		if siteEngine.Feasibility.CheckJob(&job).Infeasibility == nil {
			return spec
		}
	}
	return candidates[0]
}

// replaceMissingHosts changes each logged job that requests a host which cluster lacks to request its logged size on
// any hosts, and adds a note. Maui would otherwise give it one processor for each node.
func (w *Workload) replaceMissingHosts(cluster *policy.Cluster) {
	if len(w.HostlessNodes) == 0 {
		return
	}
	config := maui.New(cluster)
	isMissing := func(chunk policy.Chunk) bool {
		_, isNode := config.FindNodeIndex(chunk.Host)
		return chunk.Host != "" && !isNode
	}
	replacedCount := 0
	for index, spec := range w.HostlessNodes {
		if slices.ContainsFunc(w.Jobs[index].Nodes, isMissing) {
			w.Jobs[index].Nodes = spec
			replacedCount++
		}
	}
	if replacedCount > 0 {
		w.Notes = append(w.Notes, fmt.Sprintf("a job that requests a host which the site lacks is replayed with its logged size on any hosts (%s)", diag.FormatCount(replacedCount, "job")))
	}
}
