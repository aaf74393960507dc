package prove

import (
	"slices"
	"sort"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

// FindInfeasibleJobs returns jobs that a site puts into queue and that Maui never starts: a minimal one for each cause that the
// search meets, except a forbidden QOS. One cause can mask another, but an empty, exhaustive result proves that there is no
// such job.
func (p *Proof) FindInfeasibleJobs(site int, queue *policy.Queue) (evaluations []*engine.JobEvaluation, isExhaustive bool) {
	search := newInfeasibilitySearch(site)
	regions := p.RegionsQueuedIn(site, queue)
	for _, region := range regions {
		// Regions with more resources, or from another entry, are searched only if these yield nothing.
		if simplest := regions[0]; region.Entry == simplest.Entry && qsubspace.CountResources(region.box) <= qsubspace.CountResources(simplest.box)+1 {
			search.searchAlongAxes(region)
		}
	}
	search.searchFeatures(regions)
	isExhaustive = true
	for _, region := range regions {
		if len(search.witnesses) == 0 {
			isExhaustive = search.searchMostDemanding(region) && isExhaustive
		}
	}
	return search.witnesses, isExhaustive
}

// FindUnrunnableJob returns a job of the region that never starts on site, for a reason other than a forbidden QOS. If it
// returns nil, isExhaustive says whether the search covered all jobs. If Torque stops the region's jobs, it returns the
// smallest.
func (r *Region) FindUnrunnableJob(site int) (evaluation *engine.JobEvaluation, isExhaustive bool) {
	if !r.Outcomes[site].IsSchedulable() {
		return r.evaluateMinRequest(site), true
	}
	search := newInfeasibilitySearch(site)
	search.searchAlongAxes(r)
	if len(search.witnesses) == 0 {
		isExhaustive = search.searchMostDemanding(r)
	}
	if len(search.witnesses) > 0 {
		return search.witnesses[0], true
	}
	return nil, isExhaustive
}

// causeKey identifies the infeasibilities that count as one cause.
type causeKey struct {
	code     reason.Code
	resource string
}

// getCauseKey returns the code and resource of the job's infeasibility, or the zero key if it is feasible.
func getCauseKey(evaluation *engine.JobEvaluation) causeKey {
	if evaluation.Infeasibility == nil {
		return causeKey{}
	}
	return causeKey{code: evaluation.Infeasibility.Code, resource: evaluation.Infeasibility.Resource}
}

// infeasibilitySearch collects one witness for each cause.
type infeasibilitySearch struct {
	site      int
	witnesses []*engine.JobEvaluation
}

func newInfeasibilitySearch(site int) *infeasibilitySearch { return &infeasibilitySearch{site: site} }

// hasNewCause reports whether the job is infeasible for a cause that has no witness yet. A request for
// a forbidden QOS is the submitter's error, not the configuration's, and does not count.
func (s *infeasibilitySearch) hasNewCause(evaluation *engine.JobEvaluation) bool {
	key := getCauseKey(evaluation)
	return key != causeKey{} && key.code != reason.QOSForbidden &&
		!slices.ContainsFunc(s.witnesses, func(witness *engine.JobEvaluation) bool { return getCauseKey(witness) == key })
}

// searchFromPoint evaluates the job at p, and reports whether it is feasible. If it is infeasible for a cause that has no
// witness yet, searchFromPoint adds a minimal one, and then searches the next smaller jobs for further causes.
func (s *infeasibilitySearch) searchFromPoint(region *Region, p space.Point, submitter Submitter) (isFeasible bool) {
	evaluation := region.evaluatePoint(s.site, p, submitter)
	if !s.hasNewCause(evaluation) {
		return evaluation.Infeasibility == nil
	}
	p, evaluation = s.shrinkWitness(region, p, submitter, evaluation)
	s.witnesses = append(s.witnesses, evaluation)
	// A slightly smaller job may be infeasible for a cause that this one masks.
	for axis, value := range p {
		if smaller := qsubspace.WithValue(p, axis, value-1); axis != qsubspace.CoresAxis && value > 1 && region.box.Contains(smaller) {
			s.searchFromPoint(region, smaller, submitter)
		}
	}
	return false
}

// searchAlongAxes adds the witnesses that it finds among the region's minimum request, the largest request that differs from it
// on each single axis, and the request with the most nodes. It tries only the representative submitter.
func (s *infeasibilitySearch) searchAlongAxes(region *Region) {
	minimum := region.getMinPoint()
	submitter := region.SubmitterClass.getRepresentative()
	s.searchFromPoint(region, minimum, submitter)
	for axis := range region.axes {
		if minimum[axis] != space.Unset && axis != qsubspace.CoresAxis {
			values, _ := qsubspace.IntersectLine(region.box, minimum, axis)
			s.searchFromPoint(region, qsubspace.WithValue(minimum, axis, values.High), submitter)
		}
	}
	if minimum[qsubspace.NodesAxis] != space.Unset {
		s.searchFromPoint(region, qsubspace.ListMaximalShapes(region.box, minimum)[0], submitter)
	}
}

// searchFeatures adds a witness if a job of regions can request a feature that Torque accepts because some node has it, while
// no node of the job's queue does. It tries only the minimum request of the first region that specifies nodes.
func (s *infeasibilitySearch) searchFeatures(regions []*Region) {
	index := slices.IndexFunc(regions, func(region *Region) bool { return region.box.IsSet(qsubspace.NodesAxis) })
	if index < 0 {
		return
	}
	region := *regions[index]
	config := region.proof.sites[s.site].Maui
	queue := region.Outcomes[s.site].Queue
	for _, feature := range config.Features() {
		if config.NodesWithFeature(feature).IntersectionCardinality(config.ResolveQueue(queue.Name).Nodes) > 0 {
			continue
		}
		region.Feature = feature
		if evaluation := region.evaluateMinRequest(s.site); evaluation.Queue == queue && evaluation.Infeasibility != nil {
			if s.hasNewCause(evaluation) {
				s.witnesses = append(s.witnesses, evaluation)
			}
			return
		}
	}
}

// searchMostDemanding adds the witnesses that it finds among the region's maximal requests, by every submitter. It reports
// whether those requests cover the region.
func (s *infeasibilitySearch) searchMostDemanding(region *Region) (isExhaustive bool) {
	maximum := region.maximizeAmounts()
	points := qsubspace.ListMaximalShapes(region.box, maximum)
	hasAllPoints := true
	if region.hasDividedMemory(s.site) {
		points, hasAllPoints = qsubspace.ListAllShapes(region.box, maximum)
	}
	submitters, hasAllSubmitters := region.SubmitterClass.ListSubmitters()
	isFeasible := make([]bool, len(points))
	for i, p := range points {
		isFeasible[i] = s.searchFromPoint(region, p, submitters[0])
	}
	if len(submitters) == 1 {
		return hasAllPoints && hasAllSubmitters
	}
	queued := region.listQueuedPoints(s.site, points)
	baseline := region.proof.sites[s.site].Feasibility.NewBaseline(&queued[0].job)
	for _, submitter := range submitters[1:] {
		for i, q := range queued {
			if !isFeasible[i] || !baseline.ImpliesFeasible(submitter.MakeJob(q.job)) {
				s.searchFromPoint(region, q.point, submitter)
			}
		}
	}
	return hasAllPoints && hasAllSubmitters
}

// shrinkWitness lowers each coordinate of p by binary search, as far as the job stays in the region and
// infeasible for the same cause. It returns the resulting point and its evaluation.
func (s *infeasibilitySearch) shrinkWitness(region *Region, p space.Point, submitter Submitter, witness *engine.JobEvaluation) (space.Point, *engine.JobEvaluation) {
	cause := getCauseKey(witness)
	for axis := range slices.Backward(region.axes) {
		if p[axis] == space.Unset || axis == qsubspace.CoresAxis {
			continue
		}
		values, _ := qsubspace.IntersectLine(region.box, p, axis)
		lowest := region.axes[axis].SelectMinimum(values)
		stepSize := int64(1)
		if region.axes[axis].IsSize() {
			stepSize = qsubspace.Megabyte
		}
		makePoint := func(stepCount int) space.Point { return qsubspace.WithValue(p, axis, lowest+int64(stepCount)*stepSize) }
		hasSameCause := func(stepCount int) bool {
			return getCauseKey(region.evaluatePoint(s.site, makePoint(stepCount), submitter)) == cause
		}
		currentSteps := int((p[axis] - lowest) / stepSize)
		minSteps := 0
		if currentSteps > 0 && !hasSameCause(0) {
			minSteps = sort.Search(currentSteps, hasSameCause)
		}
		if minSteps < currentSteps {
			p = makePoint(minSteps)
			witness = region.evaluatePoint(s.site, p, submitter)
		}
	}
	return p, witness
}
