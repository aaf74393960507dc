package allocation

import (
	"math"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// nodeScoreWeights holds a node's MINRESOURCE memory band, its speed and its PRIORITYF coefficients.
type nodeScoreWeights struct {
	memoryBand     int8
	processorSpeed int32   // PROCSPEED
	constant       float64 // the sum of the terms that never change

	availableCores  float64 // APROCS
	jobCount        float64 // JOBCOUNT
	load            float64 // LOAD
	availableMemory float64 // AMEM

	cachedSum       float64 // of the LOAD and AMEM terms
	cachedIteration uint64  // for which cachedSum is valid
}

// readScoreWeights reads a node's memory band, PROCSPEED and PRIORITYF. The float64 conversions of products prevent
// fused multiply-add, which would round differently on some architectures.
func readScoreWeights(node *maui.Node) nodeScoreWeights {
	w := nodeScoreWeights{memoryBand: int8(node.MemoryBand()), processorSpeed: int32(setting.NodeCfg.ProcSpeed.Get(node.Settings))}
	nodePriority := float64(setting.NodeCfg.Priority.Get(node.Settings))
	formula, hasFormula := setting.NodeCfg.PriorityF.Lookup(node.Settings)
	if !hasFormula {
		w.constant = nodePriority
	}
	for _, term := range formula {
		switch term.Variable {
		case "PRIORITY":
			w.constant += float64(term.Weight * nodePriority)
		case "CPROCS":
			w.constant += float64(term.Weight * float64(node.Cores))
		case "CMEM":
			w.constant += float64(term.Weight * float64(node.Memory))
		case "SPEED":
			w.constant += float64(term.Weight * readSpeed(node.Settings))
		case "APROCS":
			w.availableCores = term.Weight
		case "JOBCOUNT":
			w.jobCount = term.Weight
		case "LOAD":
			w.load = term.Weight
		case "AMEM":
			w.availableMemory = term.Weight
		}
	}
	return w
}

// readSpeed returns a node's SPEED, which is relative to 1.
func readSpeed(settings policy.Settings) float64 {
	if speed, isSet := setting.NodeCfg.Speed.Lookup(settings); isSet {
		return float64(speed)
	}
	return 1
}

// computeScore returns a node's score under policy; higher is better. availableUntil is when the node's capacity
// ends, which only LASTAVAILABLE reads. The score is 0 under PRIORITY, which scoreByPriority handles.
func (a *Allocator) computeScore(index int32, policy Policy, availableUntil int64) float64 {
	switch policy {
	case MinResource:
		return -float64(a.scoreWeights[index].memoryBand)
	case Fastest:
		return float64(a.scoreWeights[index].processorSpeed)
	case MaxBalance:
		return -float64(a.scoreWeights[index].processorSpeed)
	case LastAvailable:
		return float64(availableUntil)
	case CPULoad:
		node := &a.timeline.Nodes[index]
		return float64(node.Cores) - max(float64(node.Used.Cores), a.stats.GetLoadAverage(index))
	default:
		return 0
	}
}

// getMaxScore returns a score that no node exceeds under policy, or infinity if every candidate must be collected: with node
// sets, PRIORITY or FASTEST.
func (a *Allocator) getMaxScore(j *job.Job, policy Policy) float64 {
	switch {
	case j.Pool.NodeSets != nil || policy == Priority || policy == Fastest:
		return math.Inf(1)
	case policy == MinResource:
		return -float64(a.minMemoryBand)
	case policy == LastAvailable:
		return simtime.Never
	case policy == CPULoad:
		return float64(a.maxNodeCores)
	default:
		return 0
	}
}

// scoreByPriority sets the score of candidates to their PRIORITYF. Like Maui, it scores only as many
// affinity classes as cover the job, which matters because scoring caches terms for the iteration.
func (a *Allocator) scoreByPriority(j *job.Job, candidates []candidate) {
	var total job.ResourceCount
	for class := timeline.PositiveAffinity; class <= timeline.PreemptedNode && !total.Covers(j.ResourceCount); class++ {
		for i := range candidates {
			if c := &candidates[i]; c.affinity == class {
				c.score = a.evaluatePriorityFormula(c.node)
				total.Add(job.CountSingleNode(c.taskCount))
			}
		}
	}
}

// evaluatePriorityFormula returns a node's PRIORITYF, and caches its LOAD and AMEM terms for the iteration. For a
// future start, the terms that change are 0.
func (a *Allocator) evaluatePriorityFormula(node int32) float64 {
	t := a.timeline
	w := &a.scoreWeights[node]
	if a.startsInFuture {
		return w.constant
	}
	// Maui evaluates LOAD and AMEM once in an iteration, when it first needs them.
	if w.cachedIteration != t.Clock.Iteration {
		freeMemory := max(t.Config.Nodes[node].Memory-t.Nodes[node].Used.Memory, 0)
		w.cachedSum = float64(w.availableMemory*float64(freeMemory)) + float64(w.load*a.stats.GetLoadAverage(node))
		w.cachedIteration = t.Clock.Iteration
	}
	score := w.constant + w.cachedSum + float64(w.availableCores*float64(a.stats.CountAvailableCores(node)))
	if w.jobCount != 0 {
		score += float64(w.jobCount * float64(a.stats.CountJobs(node)))
	}
	return score
}
