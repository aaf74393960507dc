package prove

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// selectSubmitterClasses returns the classes that the ACLs of queues distinguish among the submitters that filter selects. With
// filter.IncludeSecondaryGroups, it adds a copy of each class for each distinct group of those ACLs as a secondary group.
func (p *Prover) selectSubmitterClasses(filter space.SubmitterFilter, queues []*policy.Queue) []*SubmitterClass {
	users, groups := computeTorqueSignatures(p.sites, queues)
	aclGroups := groups.ListRepresentatives(space.SubtractNames(space.ListNames(space.UnlistedSubmitter, groups), filter.ExceptGroups))
	filter.AddMarkers(users, groups)
	selectedGroups := groups.ListRepresentatives(space.SubtractNames(filter.Groups, filter.ExceptGroups))

	var classes []*SubmitterClass
	for _, class := range p.classifySubmitters(filter, users, groups) {
		primaryGroup := class.Groups[0]
		switch {
		case !filter.MatchesUser(class.Users[0]) || slices.Contains(filter.ExceptGroups, primaryGroup):
		case filter.Groups == nil || slices.Contains(filter.Groups, primaryGroup):
			classes = append(classes, class)
		case filter.IncludeSecondaryGroups:
			for _, group := range selectedGroups {
				classes = append(classes, class.withSecondaryGroup(group))
			}
		}
	}
	if !filter.IncludeSecondaryGroups {
		return classes
	}
	// A secondary group can only grant access, so one is enough to reach any queue that several would.
	for _, class := range classes {
		for _, group := range aclGroups {
			if group != space.UnlistedSubmitter && !slices.Contains(class.secondaryGroups, group) && !slices.Equal(class.Groups, []string{group}) {
				classes = append(classes, class.withSecondaryGroup(group))
			}
		}
	}
	return classes
}

// listCandidateUsers returns space.UnlistedSubmitter, and then the users that filter lists or, if it lists none, all that
// Torque's ACLs or maui.cfg name. It includes root only if filter lists it.
func (p *Prover) listCandidateUsers(filter space.SubmitterFilter, torqueSignatures space.Signatures) []string {
	if filter.Users == nil {
		return filter.ListUsers(torqueSignatures, p.mauiSignatures[maui.User])
	}
	named := space.Signatures{}
	named.AddMarker("+", filter.Users)
	return filter.ListUsers(named)
}
