// Package slurmcompare proves how a change of a Slurm site affects sbatch requests. Its result has the form of
// package compare's.
//
// It lists the differences between the sites' settings, and then explores with package slurmprove each target: a
// submitter, partition and QOS that some difference can affect. A side is the index of the old or the new site, and a
// job is one request's evaluation on each side.
package slurmcompare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Indexes into the pairs that hold one value for each site.
const (
	oldSide = iota
	newSide
)

var sideNames = [...]string{oldSide: behavior.OldSide, newSide: behavior.NewSide}

// evaluationBudget bounds the verdicts that one comparison computes.
const evaluationBudget = 3_000_000

// comparer holds the state of one comparison.
type comparer struct {
	result      behavior.Result
	differences []*difference
	// impact is the union of the impacts of the differences.
	impact impact

	// The other fields are set only if some difference needs a proof.
	engines           [2]*engine.Engine
	prover            *slurmprove.Prover
	index             *differenceIndex
	placements        placementCache
	groups            []*changeGroup
	groupsByKey       map[groupKey]*changeGroup
	submitters        []*slurmprove.Submitter
	submittersByEntry map[string]submitterSet // see collectAllSubmitters
}

// Clusters compares how two clusters treat sbatch requests. A difference or an input that the proof does not cover is listed in
// the result's Unknown. If only one cluster has a single release, both are compared under that release.
func Clusters(oldCluster, newCluster *slurm.Cluster) *behavior.Result {
	clusters := [2]*slurm.Cluster{inheritReleases(oldCluster, newCluster), inheritReleases(newCluster, oldCluster)}
	c := &comparer{differences: listDifferences(clusters)}
	c.compareInputs(clusters)
	for _, d := range c.differences {
		c.impact |= d.impact
	}
	if c.impact.has(needsProof) {
		c.proveChanges(clusters)
	}
	c.reportRemainingDifferences()
	return &c.result
}

// inheritReleases returns cluster or, if it has a range of releases and other has a single one, a shallow copy with that
// release.
func inheritReleases(cluster, other *slurm.Cluster) *slurm.Cluster {
	if cluster.Releases.Oldest == cluster.Releases.Newest || other.Releases.Oldest != other.Releases.Newest {
		return cluster
	}
	clone := *cluster
	clone.Releases = other.Releases
	return &clone
}

// compareInputs adds a difference if the sites state different releases, and a gap in the proof for each input whose
// content is not in the model and may differ.
func (c *comparer) compareInputs(clusters [2]*slurm.Cluster) {
	oldReleases := clusters[oldSide].Releases
	newReleases := clusters[newSide].Releases
	if oldReleases.Oldest == oldReleases.Newest && oldReleases.Oldest != newReleases.Oldest {
		text := fmt.Sprintf("release of Slurm: %s -> %s", oldReleases.Oldest, newReleases.Oldest)
		c.differences = append(c.differences, &difference{text: text, sources: [2]diag.Range{oldReleases.Range, newReleases.Range}, impact: unknownImpact})
	}
	for _, gap := range listInputGaps(clusters) {
		c.addUnknown(gap)
	}
}

// addUnknown appends edit to the result's Unknown, unless one with the same Topic and Subject is there.
func (c *comparer) addUnknown(edit behavior.Edit) {
	if !slices.ContainsFunc(c.result.Unknown, func(other behavior.Edit) bool { return other.Topic == edit.Topic && other.Subject == edit.Subject }) {
		c.result.Unknown = append(c.result.Unknown, edit)
	}
}

// target is a submitter, partition and QOS whose requests some difference can affect, with the regions of those
// requests.
type target struct {
	slurmprove.GroupVariant
	submitter   *slurmprove.Submitter
	regions     []slurmprove.Region
	isUndecided bool // see markUndecided
}

// proveChanges sets the result's Changes by comparing the sites on all requests that a difference can affect, and adds
// a gap in the proof if the budget runs out. It takes the simplest region of every target first, so that the simplest
// witnesses are found even then.
func (c *comparer) proveChanges(clusters [2]*slurm.Cluster) {
	c.engines = [2]*engine.Engine{engine.New(clusters[oldSide]), engine.New(clusters[newSide])}
	c.prover = slurmprove.New(evaluationBudget, c.engines[:]...)
	c.index = newDifferenceIndex(c.differences, c.engines, c.prover)
	c.groupsByKey = map[groupKey]*changeGroup{}
	c.submittersByEntry = map[string]submitterSet{}
	c.submitters = c.prover.ListSubmitters(space.SubmitterFilter{})
	targets := c.listTargets()
	for regionIndex := 0; len(targets) > 0 && c.prover.RemainingBudget > 0; regionIndex++ {
		targets = slices.DeleteFunc(targets, func(t *target) bool { return c.compareRegion(t, regionIndex) && regionIndex == len(t.regions)-1 })
	}
	c.result.Changes = c.buildChanges()
	if len(targets) > 0 {
		var entries []string
		for _, t := range targets {
			c.markUndecided(t)
			entries = append(entries, t.Partition)
		}
		subject := strings.Join(slices.DeleteFunc(policy.Deduplicate(entries), func(entry string) bool { return entry == "" }), ",")
		message := "the jobs of partition " + diag.TruncateList(subject, maxListLength) + " are only partly compared: there are too many classes of request and submitter"
		c.addUnknown(behavior.Edit{Topic: behavior.TooManyRegions, Subject: "slurm " + subject, Message: message})
	}
}

// listTargets returns the combinations of submitter, partition and QOS that some difference can affect, and that some site does
// not always refuse. It omits those that repeat another: no --partition if the sites have the same default, and a --qos that
// names the submitter's default unless job_submit.lua can assign another.
func (c *comparer) listTargets() (targets []*target) {
	options := slurmprove.Options{Gres: true, Exclusive: true, Features: c.index.hasNodeDifference}
	affectedSubmitters := slices.DeleteFunc(slices.Clone(c.submitters), func(submitter *slurmprove.Submitter) bool {
		return !c.index.canAffectSubmitter(submitter)
	})
	for _, entry := range c.prover.ListEntries() {
		if entry == "" && c.prover.HaveSameDefaultEntry() {
			continue
		}
		var regions []slurmprove.Region
		groups := c.prover.ListAllowedGroups(entry)
		submitters := c.submitters
		if len(c.index.listForEntry(entry)) == 0 {
			submitters = affectedSubmitters
		}
		for _, submitter := range submitters {
			for _, qos := range submitter.QOSNames {
				submission := submitter.MakeSubmission(entry, qos)
				if submitter.IsDefaultQOS(qos) && !c.prover.HasSubmitRules() || !c.index.canAffect(submission, submitter) {
					continue
				}
				if regions == nil {
					regions = c.prover.ListRegions(entry, options)
				}
				for _, variant := range c.prover.ListGroupVariants(submitter, entry, qos, groups) {
					if c.prover.RemainingBudget <= 0 || !c.prover.IsDeniedEverywhere(variant.Submission) {
						targets = append(targets, &target{GroupVariant: variant, submitter: submitter, regions: regions})
					}
				}
			}
		}
	}
	return targets
}

// reportRemainingDifferences adds each difference that the proof does not cover to the result's Unknown, and each other
// that no change lists to Reorders or Harmless. It omits one that is proved to change no verdict and that cannot change
// the order of jobs.
func (c *comparer) reportRemainingDifferences() {
	for _, d := range c.differences {
		switch edit := d.toEdit(); {
		case d.impact.has(isUncovered) || d.impact.has(isPartlyCovered) && !d.isAttributed:
			edit.Message += " (not covered by the proof)"
			c.result.Unknown = append(c.result.Unknown, edit)
		case d.isAttributed:
		case d.impact.has(affectsOrder):
			c.result.Reorders = append(c.result.Reorders, edit)
		case d.impact == 0:
			c.result.Harmless = append(c.result.Harmless, edit)
		}
	}
}
