package slurmprove

import (
	"fmt"
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// addSelectedIdentities adds to the classifier each user that filter selects among those that some site names and an
// unlisted one, once for each class of equivalent primary groups. Those matter to a filter, and to a site that enrols
// every user under the account of the primary group. It adds root only if filter lists it.
func (c *submitterClassifier) addSelectedIdentities(filter space.SubmitterFilter) {
	users := space.Signatures{} // without their associations, which addIdentity adds
	groups := space.Signatures{}
	for index, site := range c.sites {
		marker := formatInts(int64(index))
		for _, partition := range site.Config.Partitions {
			groups.AddMarker(marker+partition.Name+"\n", partition.AllowGroups)
		}
		if generated := site.Config.Cluster.Generated; generated != nil {
			c.addEnrolment(users, groups, marker, &generated.Accounting)
			addAccessRules(users, groups, marker, generated)
		}
	}
	users.AddMarker("", listAssociatedUsers(c.sites))
	filter.AddMarkers(users, groups)
	selectedGroups := groups.ListRepresentatives(space.SubtractNames(filter.Groups, filter.ExceptGroups))
	groupClasses := groups.GroupEquivalent(space.SubtractNames(space.ListNames(space.UnlistedSubmitter, groups), filter.ExceptGroups))
	for _, user := range filter.ListUsers(users) {
		if !filter.MatchesUser(user) {
			continue
		}
		for _, class := range groupClasses {
			addIdentity := func(memberships ...string) {
				c.addIdentity(policy.Identity{User: user, Groups: memberships}, class, fmt.Sprint(users[user], memberships))
			}
			if filter.Groups == nil || slices.Contains(filter.Groups, class[0]) {
				addIdentity(class[0])
				continue
			}
			for _, group := range selectedGroups {
				addIdentity(class[0], group)
			}
		}
	}
}

// addEnrolment adds the users that accounting names as keys of users, and appends each group's account, QOS and limits
// to its signature in groups. marker is a text that identifies the site.
func (c *submitterClassifier) addEnrolment(users, groups space.Signatures, marker string, accounting *slurm.Accounting) {
	for _, user := range accounting.Users {
		users.AddMarker("", []string{user.Name})
	}
	for _, project := range accounting.Projects {
		users.AddMarker("", project.Members.Value)
	}
	for _, group := range accounting.Groups {
		signature := fmt.Appendln(nil, marker, group.Project, group.QOS.Allowed, group.QOS.Default, c.accountLists[group.Account])
		groups[group.Name] += string(appendLimits(signature, slices.Collect(slurm.IterateLimits(group.Values.ListFields()))))
	}
}

// addAccessRules appends each mention of a user or a group by job_submit.lua or a reservation to that name's signature
// in users or groups. marker is a text that identifies the site.
func addAccessRules(users, groups space.Signatures, marker string, generated *slurm.Deployment) {
	addAccessList(users, marker, generated.Submit.Users)
	for _, queue := range generated.Submit.Queues {
		addAccessList(users, marker+queue.Name, queue.Users)
		addAccessList(groups, marker+queue.Name, queue.Groups)
	}
	for _, reservation := range generated.Reservations {
		users.AddMarker(marker+reservation.Name+"\n", reservation.Users)
		groups.AddMarker(marker+reservation.Name+"\n", reservation.Groups)
		for index, condition := range listConditions(reservation) {
			if signatures := map[string]space.Signatures{"user": users, "group": groups}[condition.Attribute]; signatures != nil {
				signatures[condition.Value] += fmt.Sprintln(marker, reservation.Name, index)
			}
		}
	}
}

// addAccessList appends to the signature of each name in list, which may be nil, whether list allows it. marker is a
// text that identifies the list.
func addAccessList(signatures space.Signatures, marker string, list *slurm.AccessList) {
	if list == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(list.Names)) {
		signatures[name] += fmt.Sprintln(marker, list.Names[name])
	}
}
