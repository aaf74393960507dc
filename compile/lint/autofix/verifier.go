package autofix

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// A trial compiles, lints and compares the whole site. One search makes as many trials as fit in
// trialByteBudget bytes of input, within these bounds, so that its cost is linear in the site's size.
const (
	trialByteBudget = 2 << 20
	minTrialCount   = 24
	maxTrialCount   = 256
)

const unverifiedHazard = "it was not verified, because the site has too many other fixes to verify"

// verifier finds the candidates whose edits are safe, by comparing edited revisions with the original.
type verifier struct {
	linter           lint.Linter
	rulesByName      map[string]*lint.Rule
	original         *revision
	originalFindings diag.Findings // cache for findNewFindings; nil until the first trial needs it
	remainingTrials  int
}

// newVerifier returns a verifier that compares edited sites with original. It has no trials until resetTrialBudget is called.
func newVerifier(linter lint.Linter, original *revision) *verifier {
	v := &verifier{linter: linter, original: original, rulesByName: map[string]*lint.Rule{}}
	for _, rule := range linter.Rules {
		v.rulesByName[rule.Name] = rule
	}
	return v
}

// resetTrialBudget sets remainingTrials to trialByteBudget divided by the size of the site's files, within minTrialCount and maxTrialCount.
func (v *verifier) resetTrialBudget() {
	byteCount := 1
	for _, file := range v.original.files {
		byteCount += len(file.Text)
	}
	v.remainingTrials = min(max(trialByteBudget/byteCount, minTrialCount), maxTrialCount)
}

// selectSafe returns some of candidates that do not overlap and that are safe to apply to base together. It sets the hazard of
// those that it rejects, and resets the trial budget first. An empty result means that every candidate was rejected.
func (v *verifier) selectSafe(base *revision, candidates []*candidate) []*candidate {
	v.resetTrialBudget()
	pending := v.rejectUnobservable(candidates)
	for len(pending) > 0 {
		disjoint, overlapping := splitOverlapping(pending)
		if safe := v.extendSafeSet(base, nil, disjoint); len(safe) > 0 {
			return safe
		}
		pending = overlapping
	}
	return nil
}

// verifyIndividually sets the hazard of each candidate that is not safe as the only edit of the original. If there are more candidates than
// trials, one joint trial rejects some first, and those that get no trial are rejected as unverified.
func (v *verifier) verifyIndividually(candidates []*candidate) {
	v.resetTrialBudget()
	pending := v.rejectUnobservable(candidates)
	if len(pending) > v.remainingTrials {
		// One joint trial rejects most unsafe candidates, which leaves the budget to the others.
		disjoint, _ := splitOverlapping(pending)
		v.runTrial(v.original, nil, disjoint)
		pending = removeRejected(pending)
	}
	for _, c := range pending {
		v.runTrial(v.original, nil, []*candidate{c})
	}
}

// rejectUnobservable sets the hazard of each candidate whose rule has IsRepairedOnRead, since no comparison of models can show
// its effect. It returns the other candidates.
func (v *verifier) rejectUnobservable(candidates []*candidate) []*candidate {
	for _, c := range candidates {
		if rule := v.rulesByName[c.finding.Rule]; rule != nil && rule.IsRepairedOnRead {
			c.hazard = "it makes the daemon accept a statement that qpolicy already reads as intended, so its effect cannot be compared"
		}
	}
	return removeRejected(candidates)
}

// extendSafeSet returns safe plus those of pending that can be applied to base with it, and sets the hazard of the others. It
// tries all of pending at once and drops the candidates that the hazards point at. If they point at none, it bisects.
func (v *verifier) extendSafeSet(base *revision, safe, pending []*candidate) []*candidate {
	for len(pending) > 0 {
		if v.runTrial(base, safe, pending) {
			return slices.Concat(safe, pending)
		}
		remaining := removeRejected(pending)
		if len(remaining) == len(pending) {
			middle := len(pending) / 2
			safe = v.extendSafeSet(base, safe, pending[:middle])
			remaining = pending[middle:]
		}
		pending = remaining
	}
	return safe
}

// runTrial applies safe and pending to base, and reports whether the result has no hazard. Otherwise it
// rejects each of pending that edits the line of a hazard, or the only one if pending has one element. It uses one trial of the budget;
// with none left, it rejects all of pending as unverified.
func (v *verifier) runTrial(base *revision, safe, pending []*candidate) bool {
	if v.remainingTrials == 0 {
		for _, c := range pending {
			c.hazard = unverifiedHazard
		}
		return false
	}
	v.remainingTrials--
	var hazards []hazard
	edited, candidatesByLine, err := base.applyEdits(slices.Concat(safe, pending))
	if err != nil {
		hazards = []hazard{{reason: "it makes the site unreadable: " + err.Error()}}
	} else {
		hazards = v.findHazards(edited.site)
	}
	if len(hazards) == 0 {
		return true
	}
	reasons := map[*candidate]string{}
	for _, h := range hazards {
		for _, source := range h.sources {
			for _, c := range candidatesByLine[locateLine(source)] {
				reasons[c] = cmp.Or(reasons[c], h.reason)
			}
		}
	}
	for _, c := range pending {
		c.hazard = reasons[c]
	}
	if len(pending) == 1 {
		pending[0].hazard = cmp.Or(pending[0].hazard, hazards[0].reason)
	}
	return false
}

// removeRejected returns a copy of candidates without those that have a hazard.
func removeRejected(candidates []*candidate) []*candidate {
	return slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return c.hazard != "" })
}
