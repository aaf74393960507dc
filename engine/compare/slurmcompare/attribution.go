package slurmcompare

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
)

// differenceIndex finds the differences that can change the verdict on a submission.
type differenceIndex struct {
	engines [2]*engine.Engine
	prover  *slurmprove.Prover

	global            []*difference
	byObject          map[objectID][]*difference
	byNode            map[string][]*difference
	hasNodeDifference bool // in a node, or in the nodes of a partition

	// Caches of listForEntry and listForSubmitter.
	byEntry     map[string][]*difference
	bySubmitter map[*slurmprove.Submitter][]*difference
}

// newDifferenceIndex indexes the differences that can change a verdict, by the node or object that each belongs to.
func newDifferenceIndex(differences []*difference, engines [2]*engine.Engine, prover *slurmprove.Prover) *differenceIndex {
	index := &differenceIndex{
		engines:     engines,
		prover:      prover,
		byObject:    map[objectID][]*difference{},
		byNode:      map[string][]*difference{},
		byEntry:     map[string][]*difference{},
		bySubmitter: map[*slurmprove.Submitter][]*difference{},
	}
	for _, d := range differences {
		if !d.impact.has(needsProof) {
			continue
		}
		index.hasNodeDifference = index.hasNodeDifference || d.kind == nodeObject || d.kind == partitionObject && strings.HasPrefix(d.text, "Nodes:")
		switch d.kind {
		case nodeObject:
			for _, name := range d.nodeNames {
				index.byNode[name] = append(index.byNode[name], d)
			}
		case partitionObject, queueObject, qosObject, associationObject, userObject:
			index.byObject[d.objectID] = append(index.byObject[d.objectID], d)
		default:
			index.global = append(index.global, d)
		}
	}
	return index
}

// appendUnique appends the differences that list lacks.
func appendUnique(list []*difference, added ...*difference) []*difference {
	for _, d := range added {
		if !slices.Contains(list, d) {
			list = append(list, d)
		}
	}
	return list
}

// listForEntry returns the differences in the queues, partitions, nodes, QOS and listed accounts that a request with
// --partition=entry can reach on either site. It caches the result.
func (x *differenceIndex) listForEntry(entry string) []*difference {
	differences, isCached := x.byEntry[entry]
	if isCached {
		return differences
	}
	for side := range x.engines {
		for _, name := range x.prover.ListReachableNames(side, entry) {
			differences = appendUnique(differences, x.byObject[objectID{kind: queueObject, name: name}]...)
			differences = appendUnique(differences, x.byObject[objectID{kind: partitionObject, name: name}]...)
		}
		for _, name := range x.prover.ListAssignedQOS(side, entry) {
			differences = appendUnique(differences, x.listForQOS(name)...)
		}
		for _, partition := range x.prover.ListReachablePartitions(side, entry) {
			for _, member := range partition.Members {
				for _, name := range member.Names {
					differences = appendUnique(differences, x.byNode[name]...)
				}
			}
			// A name in these lists counts only if the account exists.
			for _, account := range slices.Concat(partition.AllowAccounts, partition.DenyAccounts) {
				for _, d := range x.byObject[objectID{kind: associationObject, name: strings.ToLower(account)}] {
					if d.isExistence {
						differences = appendUnique(differences, d)
					}
				}
			}
		}
	}
	x.byEntry[entry] = differences
	return differences
}

// listForQOS returns the differences in the named QOS.
func (x *differenceIndex) listForQOS(name string) []*difference {
	return x.byObject[objectID{kind: qosObject, name: strings.ToLower(name)}]
}

// listForSubmitter returns the differences in the submitter's user, associations and their ancestors. It caches the
// result.
func (x *differenceIndex) listForSubmitter(submitter *slurmprove.Submitter) []*difference {
	differences, isCached := x.bySubmitter[submitter]
	if isCached {
		return differences
	}
	differences = slices.Clone(x.byObject[objectID{kind: userObject, name: submitter.User}])
	for _, association := range submitter.Associations {
		for ; association != nil; association = association.Parent {
			differences = appendUnique(differences, x.byObject[identifyAssociation(association.Record)]...)
		}
	}
	if len(submitter.Associations) == 0 { // the user may have gained or lost one with another account
		for _, site := range x.engines {
			if user := site.Config.FindUser(submitter.User); user != nil {
				differences = appendUnique(differences, x.byObject[identifyAssociation(user.Associations[0].Record)]...)
			}
		}
	}
	x.bySubmitter[submitter] = differences
	return differences
}

// listCandidates returns the lists of differences that can affect a submission by submitter.
func (x *differenceIndex) listCandidates(submission slurmprove.Submission, submitter *slurmprove.Submitter) [][]*difference {
	return append([][]*difference{x.listForEntry(submission.Partition)}, x.listForCredentials(submitter, submission.QOS)...)
}

// listForCredentials returns the lists of differences that can affect submitter's requests for qos in any partition:
// those in its associations, in that QOS (for "", its default ones), and in global settings.
func (x *differenceIndex) listForCredentials(submitter *slurmprove.Submitter, qos string) [][]*difference {
	lists := [][]*difference{x.listForSubmitter(submitter), x.global}
	if qos != "" {
		return append(lists, x.listForQOS(qos))
	}
	if len(submitter.Associations) == 0 {
		return append(lists, x.listForQOS(config.NormalQOS))
	}
	for _, association := range submitter.Associations {
		lists = append(lists, x.listForQOS(association.GetDefaultQOS()))
	}
	return lists
}

// canAffect reports whether some difference can change the verdict on a submission by submitter.
func (x *differenceIndex) canAffect(submission slurmprove.Submission, submitter *slurmprove.Submitter) bool {
	return hasDifference(x.listCandidates(submission, submitter))
}

// canAffectSubmitter reports whether a difference in the submitter's associations, in a QOS that it may use, or in a
// global setting can change the verdict on its requests.
func (x *differenceIndex) canAffectSubmitter(submitter *slurmprove.Submitter) bool {
	return slices.ContainsFunc(submitter.QOSNames, func(qos string) bool { return hasDifference(x.listForCredentials(submitter, qos)) })
}

// hasDifference reports whether any of lists is not empty.
func hasDifference(lists [][]*difference) bool {
	return slices.ContainsFunc(lists, func(list []*difference) bool { return len(list) > 0 })
}

// isSizeIrrelevant reports whether the differences that can affect a submission change only checks of the submitter or of
// the time limit, and none of a job's CPUs, memory or nodes.
func (x *differenceIndex) isSizeIrrelevant(submission slurmprove.Submission, submitter *slurmprove.Submitter) bool {
	return !slices.ContainsFunc(x.listCandidates(submission, submitter), func(list []*difference) bool {
		return slices.ContainsFunc(list, func(d *difference) bool { return !d.impact.has(ignoresSize) })
	})
}

// attributeChange returns the differences that are responsible for a change: those at the line that decides its
// witness's verdict; or else, for a change of nodes or allocation, those that affect placement; or else all that can
// affect the witness.
func (x *differenceIndex) attributeChange(group *changeGroup) []*difference {
	var candidates []*difference
	for _, list := range x.listCandidates(group.target.Submission, group.target.submitter) {
		candidates = appendUnique(candidates, list...)
	}
	filters := []func(*difference) bool{
		func(d *difference) bool {
			return decidesVerdict(d, oldSide, &group.witness[oldSide]) || decidesVerdict(d, newSide, &group.witness[newSide])
		},
		func(d *difference) bool { return group.concernsNodes() && d.impact.has(affectsPlacement) },
	}
	for _, isResponsible := range filters {
		if slices.ContainsFunc(candidates, isResponsible) {
			return slices.DeleteFunc(candidates, func(d *difference) bool { return !isResponsible(d) })
		}
	}
	return candidates
}

// decidesVerdict reports whether the setting that decides evaluation, a verdict of the site with index side, is within
// the text of the difference on that site.
func decidesVerdict(d *difference, side int, evaluation *slurmprove.Evaluation) bool {
	source := d.sources[side]
	deciding := evaluation.GetCheck().Range
	return source.IsValid() && deciding.File == source.File && source.Start <= deciding.Start && deciding.End <= source.End
}
