package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// reportUnknownVerdicts records as unknown each input that leaves a verdict unknown: the verdict on a change's witness, or on
// the simplest job of a queue that some difference can affect. regions has the simplest requests first.
func (c *comparer) reportUnknownVerdicts(regions []*prove.Region) {
	for _, change := range c.result.Changes {
		c.reportUncertainty(evaluationPair{change.Old, change.New})
	}
	isSampled := map[string]bool{}
	for _, region := range regions {
		queue := findFinalQueue(region)
		if isSampled[queue] || !reachesMaui(region, oldSide) || !reachesMaui(region, newSide) {
			continue
		}
		isSampled[queue] = true
		sample := c.evaluateRequest(region.MinRequest())
		canAffectSample := func(d *difference) bool { return d.needsProof && (d.Scope != schema.Queue || sample.usesObject(d)) }
		if slices.ContainsFunc(c.differences, canAffectSample) {
			c.reportUncertainty(sample)
		}
	}
}

// compareUncertainties records as unknown the inputs that leave a verdict unknown on one cluster but not on the other, where the
// model shows no change. It tries the smallest request of each region. regions has the simplest requests first: if a cluster
// has unsupported settings, every submitter tries the first region for each pair of final queues and class of submitters.
func (c *comparer) compareUncertainties(regions []*prove.Region) {
	type sampleKey struct {
		queues     [2]*policy.Queue
		submitters *prove.SubmitterClass
	}
	isSampled := map[sampleKey]bool{}
	hasUnsupportedSettings := c.engines[oldSide].Coverage.HasUnsupportedSettings() || c.engines[newSide].Coverage.HasUnsupportedSettings()
	for _, region := range regions {
		if !region.MayBeUncertain(oldSide) && !region.MayBeUncertain(newSide) {
			continue
		}
		request := region.MinRequest()
		var evaluations evaluationPair
		for side, siteEngine := range c.engines {
			evaluations[side] = new(siteEngine.EvaluateAdmittedJob(request, region.Outcomes[side]))
		}
		c.reportChangedUncertainty(evaluations)

		key := sampleKey{queues: [2]*policy.Queue{region.Outcomes[oldSide].Queue, region.Outcomes[newSide].Queue}, submitters: region.SubmitterClass}
		if !hasUnsupportedSettings || isSampled[key] || !reachesMaui(region, oldSide) || !reachesMaui(region, newSide) || c.isEqualToMaui(region) {
			continue
		}
		isSampled[key] = true
		submitters, _ := region.SubmitterClass.ListSubmitters() // comparePlacement reports an incomplete list
		for _, submitter := range submitters {
			c.reportChangedUncertainty(c.evaluateRequest(region.MakeMinRequest(submitter)))
		}
	}
}

// reportChangedUncertainty records why a job's verdict is unknown, if it is so on only one cluster, or for different reasons. It
// does nothing if the model runs the job on only one cluster, which is a Change.
func (c *comparer) reportChangedUncertainty(evaluations evaluationPair) {
	getMessage := func(side int) string { return cmp.Or(evaluations[side].Uncertainty, &reason.Reason{}).Message }
	if evaluations[oldSide].IsRunnable() == evaluations[newSide].IsRunnable() && getMessage(oldSide) != getMessage(newSide) {
		c.reportUncertainty(evaluations)
	}
}

// reportUncertainty records as unknown why a job's verdict is unknown on either cluster, unless that input is already reported.
// An input that is merely missing counts only if the job is certain to run on the other cluster. It skips a cluster whose
// scheduler is Moab.
func (c *comparer) reportUncertainty(evaluations evaluationPair) {
	for _, side := range []int{newSide, oldSide} {
		uncertainty := evaluations[side].Uncertainty
		if uncertainty == nil || c.clusters[side].Maui.Moab { // alignClusters reports Moab
			continue
		}
		if uncertainty.Code == reason.MissingInput && evaluations[oppositeSide(side)].Verdict() != engine.Runnable {
			continue
		}
		source := uncertainty.Range.Or(uncertainty.RequestRange)
		isReportedAsDifference := slices.ContainsFunc(c.differences, func(d *difference) bool { return d.isUnknown && d.hasRange(source) })
		isRecorded := slices.ContainsFunc(c.result.Unknown, func(edit behavior.Edit) bool { return edit.Subject == uncertainty.Message })
		if !isReportedAsDifference && !isRecorded {
			c.addUnknown(behavior.Edit{
				Range:   source,
				Topic:   behavior.UnknownVerdict,
				Subject: uncertainty.Message,
				Message: fmt.Sprintf("whether some affected jobs run on the %s site is unknown: %s", sideNames[side], uncertainty.Message),
			})
		}
	}
}
