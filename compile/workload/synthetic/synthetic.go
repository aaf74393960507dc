// Package synthetic generates a workload that a given cluster accepts and can run.
package synthetic

import (
	"math"
	"math/rand/v2"
	"sort"
	"strconv"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	startTime          = 1704067200 // Monday 1 January 2024, 00:00 UTC
	targetUtilization  = 0.8
	minRuntimeFraction = 0.1 // of a job's walltime
)

// Generate returns jobCount jobs that the cluster accepts and can run. Their arrival rate uses about 80% of
// the cores that the queues can reach, or less where a queue could not sustain that. The result is
// deterministic for a cluster and a seed. It has no jobs if no queue can run any.
func Generate(cluster *policy.Cluster, seed uint64, jobCount int) *workload.Workload {
	result := &workload.Workload{Format: workload.Generated, Admitted: true}
	random := rand.New(rand.NewPCG(seed, 0))
	sampler := newRequestSampler(cluster, random)
	streams := sampler.buildStreams()
	if len(streams) == 0 || jobCount <= 0 {
		return result
	}
	setArrivalRates(sampler.engine.Maui, streams)
	calibrateArrivalRates(cluster, streams, rand.New(rand.NewPCG(seed, 1)), jobCount)
	result.Jobs = generateJobs(streams, random, jobCount)
	return result
}

// jobStream is the Poisson arrival process of one execution queue.
type jobStream struct {
	templates   []policy.Job   // each arrival copies one of these
	nodes       *bitset.BitSet // the feasible nodes of any template
	arrivalRate float64        // jobs per second
}

// generateJobs draws jobCount arrivals from the merged streams, from startTime on. Each job copies a template, and gets a
// sequential ID and a random runtime within its walltime.
func generateJobs(streams []jobStream, random *rand.Rand, jobCount int) []policy.Job {
	cumulativeRates := make([]float64, len(streams))
	totalRate := 0.0
	for i, stream := range streams {
		totalRate += stream.arrivalRate
		cumulativeRates[i] = totalRate
	}
	jobs := make([]policy.Job, jobCount)
	now := float64(startTime)
	for i := range jobs {
		now += random.ExpFloat64() / totalRate
		templates := streams[sort.SearchFloat64s(cumulativeRates, random.Float64()*totalRate)].templates
		job := templates[random.IntN(len(templates))]
		job.ID = strconv.Itoa(i + 1)
		job.Submit = int64(now)
		// The conversion prevents a fused multiply-add, which would round differently on arm64.
		runtimeFraction := minRuntimeFraction + float64((1-minRuntimeFraction)*random.Float64())
		job.Runtime = policy.Duration(math.Ceil(float64(job.Walltime) * runtimeFraction))
		jobs[i] = job
	}
	return jobs
}

// computeMeanCoreSeconds returns the expected core-seconds of one job of the stream.
func (s jobStream) computeMeanCoreSeconds() float64 {
	var sum float64
	for _, job := range s.templates {
		sum += float64(job.Nodes.Cores()) * float64(job.Walltime)
	}
	return sum / float64(len(s.templates)) * (1 + minRuntimeFraction) / 2
}

// setArrivalRates sets the arrival rate of each stream, which must be 0 before, so that together they use targetUtilization of
// each node that they reach. The queues that share a node send it equal numbers of jobs; with equal shares of its time, nearly
// all jobs would be short ones.
func setArrivalRates(config *maui.Config, streams []jobStream) {
	coreSecondsByNode := make([]float64, len(config.Nodes)) // of one job from each queue that reaches the node
	for _, stream := range streams {
		coreSeconds := float64(stream.computeMeanCoreSeconds()) // the conversion prevents a fused multiply-add
		for node := range stream.nodes.EachSet() {
			coreSecondsByNode[node] += coreSeconds
		}
	}
	for i, stream := range streams {
		for node := range stream.nodes.EachSet() {
			streams[i].arrivalRate += targetUtilization * float64(config.Nodes[node].Cores) / coreSecondsByNode[node]
		}
	}
}
