package prove

import (
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// emptyRequest stands for a region's request where only its options matter: it has none, and the outcome has its resources.
var emptyRequest = &policy.Request{}

// MayBeUncertain reports whether the verdict on the region's smallest request can be unknown on site, for any submitter.
func (r *Region) MayBeUncertain(site int) bool {
	return r.proof.sites[site].MayBeUncertain(emptyRequest, &r.Outcomes[site])
}

// FindUncertainJob returns a job of the region whose verdict on site is unknown, or nil. It tries the least demanding requests
// and, if includeLargest is true, the most demanding ones, each by every submitter of ListSubmitters.
func (r *Region) FindUncertainJob(site int, includeLargest bool) *engine.JobEvaluation {
	siteEngine := r.proof.sites[site]
	outcome := &r.Outcomes[site]
	var largest []space.Point
	mayBeUncertain := r.MayBeUncertain(site)
	if includeLargest && outcome.IsSchedulable() {
		largest = qsubspace.ListMaximalShapes(r.box, r.maximizeAmounts())
		largeRequest := r.MakeRequest(largest[0], r.SubmitterClass.getRepresentative())
		mayBeUncertain = mayBeUncertain || siteEngine.MayBeUncertain(largeRequest, new(siteEngine.Torque.Submit(largeRequest)))
	}
	if !mayBeUncertain {
		return nil
	}
	if evaluation := siteEngine.EvaluateAdmittedJob(r.MinRequest(), *outcome); evaluation.Uncertainty != nil {
		return &evaluation
	}
	if !outcome.IsSchedulable() { // Torque treats all jobs of a region alike
		return nil
	}
	points := append(qsubspace.ListMinimalShapes(r.box, r.getMinPoint()), largest...)
	submitters, _ := r.SubmitterClass.ListSubmitters()
	for _, submitter := range submitters {
		for _, p := range points {
			if evaluation := r.evaluatePoint(site, p, submitter); evaluation.Uncertainty != nil {
				return evaluation
			}
		}
	}
	return nil
}
