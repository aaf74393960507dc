package submitfilter

import (
	"cmp"
	"slices"
	"sort"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Suggestion is a change with which a rejected job can run. The engine has evaluated each one.
type Suggestion struct {
	Change policy.Request // the queue and the resources to request instead; the rest of the request stays
	Queue  string         // the queue that the job then runs in
	// Walltime is that queue's default, if the job requests none and would now get a different one.
	Walltime policy.Duration
}

// maxSuggestionsPerKind limits the suggested sizes, and separately the suggested queues.
const maxSuggestionsPerKind = 3

// suggestionSearch tries requests that are close to a rejected one.
type suggestionSearch struct {
	engine      *engine.Engine
	rejected    *engine.JobEvaluation
	suggestions []Suggestion
}

// findSuggestions returns changes with which the rejected request can run: up to maxSuggestionsPerKind smaller sizes, and then
// up to as many execution queues to name with -q.
func findSuggestions(siteEngine *engine.Engine, rejected *engine.JobEvaluation) []Suggestion {
	search := &suggestionSearch{engine: siteEngine, rejected: rejected}
	search.suggestSizes()
	search.suggestions = search.suggestions[:min(len(search.suggestions), maxSuggestionsPerKind)]
	maxCount := len(search.suggestions) + maxSuggestionsPerKind
	for _, queue := range siteEngine.Maui.Cluster.Queues.All() {
		if queue.IsExecution() && len(search.suggestions) < maxCount {
			search.addIfRunnable(policy.Request{Queue: queue.Name})
		}
	}
	return search.suggestions
}

// evaluateChange evaluates the rejected request with the queue and resources of change.
func (s *suggestionSearch) evaluateChange(change policy.Request) engine.JobEvaluation {
	request := *s.rejected.Request
	request.Queue = cmp.Or(change.Queue, request.Queue)
	request.Resources = slices.Clone(request.Resources)
	for _, resource := range change.Resources {
		request.Resources.Set(resource)
	}
	return s.engine.Explain(&request)
}

// addIfRunnable adds change as a suggestion if it is new and the rejected request can run with it. It disregards Uncertainty
// and Outage.
func (s *suggestionSearch) addIfRunnable(change policy.Request) {
	if slices.ContainsFunc(s.suggestions, func(existing Suggestion) bool { return existing.Change.String() == change.String() }) {
		return
	}
	evaluation := s.evaluateChange(change)
	if !evaluation.IsRunnable() {
		return
	}
	suggestion := Suggestion{Change: change, Queue: evaluation.Queue.Name}
	if !setting.Resource.Walltime.IsSet(evaluation.Request.Resources) && evaluation.Job.Walltime != s.rejected.Job.Walltime {
		suggestion.Walltime = evaluation.Job.Walltime
	}
	s.suggestions = append(s.suggestions, suggestion)
}

// jobSize holds the quantities of a request that can be reduced. One that the job does not request is 0.
type jobSize [dimensionCount]int

// The indexes of a jobSize.
const (
	walltimeMinutes = iota
	coresPerNode
	nodeCount
	memMegabytes
	pmemMegabytes
	dimensionCount
)

// suggestSizes adds suggestions with a smaller nodes, ppn, walltime, mem, pmem or ncpus. If no size fits, it also drops the
// hosts and features of the node specification. It adds none if the node specification is invalid.
func (s *suggestionSearch) suggestSizes() {
	resources := s.rejected.Resources
	spec, err := policy.ParseNodeSpec(cmp.Or(string(setting.Resource.Nodes.Get(resources)), "1"))
	if err != nil {
		return
	}
	requested := jobSize{
		walltimeMinutes: int(setting.Resource.Walltime.Get(resources) / policy.Minute),
		coresPerNode:    spec[0].PPN,
		nodeCount:       spec[0].Count,
		memMegabytes:    int(setting.Resource.Mem.Get(resources).MB()),
		pmemMegabytes:   int(setting.Resource.Pmem.Get(resources).MB()),
	}
	s.suggestResized(resizer{spec: spec, requested: requested})
	if len(s.suggestions) == 0 { // no size fits on the hosts or features that the job names
		s.suggestResized(resizer{spec: policy.NodeSpec{{}}, requested: requested, replacesSpec: true})
	}
	if ncpus := int(setting.Resource.Ncpus.Get(resources)); ncpus > 1 {
		makeChange := func(count int) policy.Request {
			return policy.Request{Resources: policy.Settings{{Name: setting.Resource.Ncpus.Name, Value: policy.Int(count)}}}
		}
		s.addIfRunnable(makeChange(s.findLargestAmount(ncpus, makeChange)))
	}
}

// suggestResized adds the runnable reductions of the requested size: of one dimension at a time or, if there is still no
// suggestion, of several together. It also tries the same processors on more nodes. Only the first part of the node
// specification is resized.
func (s *suggestionSearch) suggestResized(r resizer) {
	narrowed := s.maximizeDimension(r, r.requested, coresPerNode)
	if narrowed[coresPerNode] < r.requested[coresPerNode] && r.spec[0].Host == "" {
		// The same number of cores, on more nodes.
		cores := r.requested[nodeCount] * r.requested[coresPerNode]
		spread := narrowed
		spread[nodeCount] = divideRoundingUp(cores, narrowed[coresPerNode])
		spread[coresPerNode] = divideRoundingUp(cores, spread[nodeCount])
		s.addIfRunnable(r.makeChange(spread))
	}
	s.addIfRunnable(r.makeChange(narrowed))
	for _, dimension := range []int{nodeCount, walltimeMinutes, memMegabytes, pmemMegabytes} {
		s.addIfRunnable(r.makeChange(s.maximizeDimension(r, r.requested, dimension)))
	}
	if len(s.suggestions) > 0 {
		return
	}
	// Several quantities are too large, so grow each in turn from the smallest job.
	var size jobSize
	for dimension := range dimensionCount {
		size[dimension] = min(r.requested[dimension], 1)
	}
	for dimension := range dimensionCount {
		size = s.maximizeDimension(r, size, dimension)
	}
	s.addIfRunnable(r.makeChange(size))
}

// maximizeDimension returns size with one dimension, such as nodeCount, set to the largest amount up to the requested one
// with which the job can run, or to the smallest amount if there is none. Memory above 1024 MB is searched in steps of 128
// MB.
func (s *suggestionSearch) maximizeDimension(r resizer, size jobSize, dimension int) jobSize {
	requested := r.requested[dimension]
	stepSize := 1
	if dimension >= memMegabytes && requested > 1024 {
		stepSize = 128 // gives round numbers, and fewer evaluations
	}
	resize := func(stepCount int) jobSize {
		resized := size
		resized[dimension] = min(stepCount*stepSize, requested)
		return resized
	}
	makeChange := func(stepCount int) policy.Request { return r.makeChange(resize(stepCount)) }
	return resize(s.findLargestAmount(divideRoundingUp(requested, stepSize), makeChange))
}

// findLargestAmount returns, by binary search, the largest amount up to maximum for which the change from makeChange is runnable or only
// below resources_min. It returns 1 if there is none, and maximum if that is at most 1.
func (s *suggestionSearch) findLargestAmount(maximum int, makeChange func(amount int) policy.Request) int {
	if maximum <= 1 {
		return maximum
	}
	return max(1, sort.Search(maximum, func(i int) bool {
		evaluation := s.evaluateChange(makeChange(i + 1))
		return !evaluation.IsRunnable() && evaluation.StopCode() != reason.BelowMin
	}))
}

func divideRoundingUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }

// resizer converts a jobSize to resources.
type resizer struct {
	spec         policy.NodeSpec
	requested    jobSize
	replacesSpec bool // spec is not the job's own, so every change includes it
}

// makeChange returns a request with only the resources in which size differs from the requested size. With r.replacesSpec it
// always includes nodes.
func (r resizer) makeChange(size jobSize) policy.Request {
	var change policy.Request
	if r.replacesSpec || size[nodeCount] != r.requested[nodeCount] || size[coresPerNode] != r.requested[coresPerNode] {
		spec := slices.Clone(r.spec)
		spec[0].Count = size[nodeCount]
		spec[0].PPN = size[coresPerNode]
		change.Resources.Set(policy.Setting{Name: setting.Resource.Nodes.Name, Value: policy.Text(spec.String())})
	}
	setIfChanged := func(dimension int, name string, value policy.Value) {
		if size[dimension] != r.requested[dimension] {
			change.Resources.Set(policy.Setting{Name: name, Value: value})
		}
	}
	toSize := func(megabytes int) policy.Size {
		return policy.Size{Count: uint64(megabytes), Unit: policy.MiB}.Normalize()
	}
	setIfChanged(walltimeMinutes, setting.Resource.Walltime.Name, policy.Duration(size[walltimeMinutes])*policy.Minute)
	setIfChanged(memMegabytes, setting.Resource.Mem.Name, toSize(size[memMegabytes]))
	setIfChanged(pmemMegabytes, setting.Resource.Pmem.Name, toSize(size[pmemMegabytes]))
	return change
}
