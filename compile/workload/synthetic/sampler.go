package synthetic

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// requestSampler finds job templates for each queue by evaluating random requests with the engine.
type requestSampler struct {
	engine        *engine.Engine
	cluster       *policy.Cluster
	random        *rand.Rand
	credentials   credentialPool
	routingQueues []string
}

func newRequestSampler(cluster *policy.Cluster, random *rand.Rand) *requestSampler {
	sampler := &requestSampler{engine: engine.New(cluster), cluster: cluster, random: random, credentials: newCredentialPool(cluster)}
	for _, queue := range cluster.Queues.All() {
		if queue.IsRoute() {
			sampler.routingQueues = append(sampler.routingQueues, queue.Name)
		}
	}
	return sampler
}

// buildStreams returns a stream for each execution queue that can run a job. A cluster without queues gets one named batch.
func (s *requestSampler) buildStreams() []jobStream {
	queues := slices.DeleteFunc(slices.Clone(s.cluster.Queues.All()), (*policy.Queue).IsRoute)
	if s.cluster.Queues.Len() == 0 {
		queues = []*policy.Queue{{Name: "batch"}}
	}
	var streams []jobStream
	for _, queue := range queues {
		if stream := s.buildStream(queue); len(stream.templates) > 0 {
			streams = append(streams, stream)
		}
	}
	return streams
}

// buildStream samples up to 200 random requests that can run in queue, as the templates of its jobs. It leaves the arrival rate
// unset. It returns no templates if the queue has no node with cores, or if 1,000 attempts find none.
func (s *requestSampler) buildStream(queue *policy.Queue) jobStream {
	const (
		targetTemplateCount = 200
		maxAttemptCount     = 1000
	)
	config := s.engine.Maui
	stream := jobStream{nodes: config.NewNodeSet()}
	var nodeSizes []int // the core count of each node of the queue that has cores
	for node := range config.ResolveQueue(queue.Name).Nodes.EachSet() {
		if coreCount := config.Nodes[node].Cores; coreCount > 0 {
			nodeSizes = append(nodeSizes, coreCount)
		}
	}
	if len(nodeSizes) == 0 {
		return stream
	}
	for attempt := 0; attempt < maxAttemptCount && len(stream.templates) < targetTemplateCount; attempt++ {
		request := s.credentials.sampleSubmitter(s.random, queue)
		request.Resources = policy.Settings{
			{Name: setting.Resource.Nodes.Name, Value: policy.Text(s.sampleNodeSpec(queue, nodeSizes).String())},
			{Name: setting.Resource.Walltime.Name, Value: s.sampleWalltime(queue)},
		}
		if job, feasibleNodes := s.evaluateRequest(request, queue); feasibleNodes != nil {
			stream.templates = append(stream.templates, job)
			stream.nodes.InPlaceUnion(feasibleNodes)
		}
	}
	return stream
}

// evaluateRequest submits request to queue, directly or through a routing queue, and overwrites request.Queue. It returns the
// resulting job and its feasible nodes, which are nil if it cannot run there. On a cluster without queues, it applies only
// Maui's rules.
func (s *requestSampler) evaluateRequest(request *policy.Request, queue *policy.Queue) (job policy.Job, feasibleNodes *bitset.BitSet) {
	if s.cluster.Queues.Len() == 0 {
		job = pbsjob.Read(request, queue.Name, request.Groups[0], request.Resources)
		return job, s.engine.Feasibility.CheckJob(&job).Nodes
	}
	for _, entryQueue := range append([]string{queue.Name}, s.routingQueues...) {
		request.Queue = entryQueue
		if evaluation := s.engine.Explain(request); evaluation.IsRunnable() && evaluation.Queue == queue {
			return evaluation.Job, evaluation.Nodes
		}
	}
	return policy.Job{}, nil
}

// sampleNodeSpec returns a random request for part of one node or for a few whole nodes, within the queue's nodect limits and
// minimum procct. nodeSizes has the core count of each node of the queue. It requests whole nodes under NODEACCESSPOLICY
// SINGLEJOB, and the request need not be feasible.
func (s *requestSampler) sampleNodeSpec(queue *policy.Queue, nodeSizes []int) policy.NodeSpec {
	cores := nodeSizes[s.random.IntN(len(nodeSizes))]
	minProcessorCount := max(int(setting.ResourcesMin.Procct.Get(queue.Settings)), 1)
	minNodeCount := max(int(setting.ResourcesMin.Nodect.Get(queue.Settings)), (minProcessorCount+cores-1)/cores)
	maxNodeCount := max(len(nodeSizes)/4, min(len(nodeSizes), 2), minNodeCount)
	if limit := int(setting.ResourcesMax.Nodect.Get(queue.Settings)); limit > 0 {
		maxNodeCount = min(maxNodeCount, limit)
	}
	nodesAreShared := setting.Maui.NodeAccessPolicy.Get(s.cluster.Maui.Parameters) != "SINGLEJOB"
	if minNodeCount == 1 && nodesAreShared && s.random.IntN(3) > 0 {
		powerOfTwo := 1 << s.random.IntN(1+int(math.Log2(float64(cores))))
		return policy.NodeSpec{{Count: 1, PPN: max(min(powerOfTwo, cores), minProcessorCount)}}
	}
	nodeCount := s.sampleLogUniform(float64(minNodeCount), float64(maxNodeCount)+1)
	return policy.NodeSpec{{Count: int(nodeCount), PPN: cores}}
}

// sampleWalltime returns a walltime from 1/24 of a maximum up to that maximum, rounded up to a whole minute where the maximum
// allows, and not below the queue's minimum. The maximum is the queue's, or else the server's, or else at least a day; it is
// capped at two weeks.
func (s *requestSampler) sampleWalltime(queue *policy.Queue) policy.Duration {
	const maxWalltime = 2 * policy.Week
	minimum, hasMinimum := setting.ResourcesMin.Walltime.Lookup(queue.Settings)
	if !hasMinimum {
		minimum = policy.Second
	}
	maximum, hasMaximum := setting.ResourcesMax.Walltime.Lookup(queue.Settings)
	if !hasMaximum {
		maximum, hasMaximum = setting.ResourcesMax.Walltime.Lookup(s.cluster.Server)
	}
	if !hasMaximum {
		maximum = 2 * max(minimum, 12*policy.Hour)
	}
	maximum = max(min(maximum, maxWalltime), minimum, 1)
	walltime := policy.Duration(s.sampleLogUniform(float64(max(minimum, maximum/24, 1)), float64(maximum)))
	return min((walltime/policy.Minute+1)*policy.Minute, maximum)
}

// sampleLogUniform returns a number whose logarithm is uniformly distributed, as job sizes and walltimes roughly are.
func (s *requestSampler) sampleLogUniform(minimum, maximum float64) float64 {
	return minimum * math.Pow(maximum/minimum, s.random.Float64())
}
