package slurmprove

import (
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// ListAllowedGroups returns the Unix groups, except those in excluded, that are named by an access list which a request
// with --partition=entry can meet. They are divided into classes of groups that those lists treat alike.
func (p *Prover) ListAllowedGroups(entry string, excluded ...string) (classes [][]string) {
	signatures := space.Signatures{}
	for site := range p.sites {
		for index, partition := range p.ListReachablePartitions(site, entry) {
			signatures.AddMarker(formatInts(int64(site), int64(index)), partition.AllowGroups)
		}
		if generated := p.sites[site].Config.Cluster.Generated; generated != nil {
			for _, reservation := range generated.Reservations {
				signatures.AddMarker(formatInts(int64(site))+reservation.Name+"\n", reservation.Groups)
			}
		}
		names := p.ListReachableNames(site, entry)
		for index, queue := range getSubmitRules(p.sites[site]).Queues {
			if slices.Contains(names, queue.Name) {
				addAccessList(signatures, formatInts(int64(site), int64(index)), queue.Groups)
			}
		}
	}
	return signatures.GroupEquivalent(space.SubtractNames(slices.Sorted(maps.Keys(signatures)), excluded))
}

// GroupVariant is a submission by a member of one of some equivalent groups.
type GroupVariant struct {
	Submission
	EquivalentGroups []string
}

// ListGroupVariants returns the submitter's submission to partition with qos, followed by one for each of classes (from
// ListAllowedGroups) with that class's first group added by AddGroup. It skips a class whose first group the submitter has
// already.
func (p *Prover) ListGroupVariants(submitter *Submitter, partition, qos string, classes [][]string) []GroupVariant {
	submission := submitter.MakeSubmission(partition, qos)
	variants := []GroupVariant{{Submission: submission, EquivalentGroups: submitter.PrimaryGroups}}
	for _, class := range classes {
		if !slices.Contains(submission.Groups, class[0]) {
			variants = append(variants, GroupVariant{Submission: p.AddGroup(submission, class[0]), EquivalentGroups: class})
		}
	}
	return variants
}

// AddGroup returns submission with its submitter also in group. group replaces the placeholder for an unlisted group,
// unless a site has a policy's enrolment or job_submit.lua, which distinguish the primary group.
func (p *Prover) AddGroup(submission Submission, group string) Submission {
	if slices.ContainsFunc(p.sites, isGenerated) || !slices.Equal(submission.Groups, []string{space.UnlistedSubmitter}) {
		submission.Groups = policy.Deduplicate(append(slices.Clip(submission.Groups), group))
	} else {
		submission.Groups = []string{group}
	}
	return submission
}
