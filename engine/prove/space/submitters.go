package space

import (
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// UnlistedSubmitter represents every user, and every group, that the sites do not name.
const UnlistedSubmitter = "(other)"

const rootName = "root"

// SubmitterFilter restricts a proof to some submitters. The zero value selects every user, each with one group.
type SubmitterFilter struct {
	Users, Groups             []string // nil for any
	ExceptUsers, ExceptGroups []string
	// IncludeSecondaryGroups adds the members of several groups, and matches Groups against any of those.
	IncludeSecondaryGroups bool
}

// MatchesUser reports whether the filter selects user.
func (f SubmitterFilter) MatchesUser(user string) bool {
	return (f.Users == nil || slices.Contains(f.Users, user)) && !slices.Contains(f.ExceptUsers, user)
}

// SubtractNames returns a copy of names without those in excluded.
func SubtractNames(names, excluded []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(excluded, name) })
}

// ListNames returns first, and then the sorted, distinct names that have a signature in sources. The name root is last, so that
// it represents no other name.
func ListNames(first string, sources ...Signatures) []string {
	var names []string
	for _, source := range sources {
		names = slices.AppendSeq(names, maps.Keys(source))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if index, hasRoot := slices.BinarySearch(names, rootName); hasRoot {
		names = append(slices.Delete(names, index, index+1), rootName)
	}
	return slices.Insert(names, 0, first)
}

// ListUsers returns UnlistedSubmitter and the users that have a signature in sources, in the order of ListNames. It omits root,
// whose jobs the daemons treat specially, unless f.Users lists it.
func (f SubmitterFilter) ListUsers(sources ...Signatures) []string {
	names := ListNames(UnlistedSubmitter, sources...)
	if slices.Contains(f.Users, rootName) {
		return names
	}
	return SubtractNames(names, []string{rootName})
}

// AddMarkers adds a marker to the signatures of the users and groups that the filter lists or excludes, so that they are
// equivalent only to names that it treats alike. If f.Users lists root, root is equivalent to no other user.
func (f SubmitterFilter) AddMarkers(users, groups Signatures) {
	users.AddMarker("+", f.Users)
	users.AddMarker("-", f.ExceptUsers)
	if slices.Contains(f.Users, rootName) {
		users[rootName] += rootName
	}
	groups.AddMarker("+", f.Groups)
	groups.AddMarker("-", f.ExceptGroups)
}

// GetNamedSubmitter returns identity without the placeholders for a user or group that the site does not name. A list of
// several groups is kept whole, even if it includes the placeholder.
func GetNamedSubmitter(identity policy.Identity) diag.Submitter {
	var submitter diag.Submitter
	if identity.User != UnlistedSubmitter {
		submitter.User = identity.User
	}
	if !slices.Equal(identity.Groups, []string{UnlistedSubmitter}) {
		submitter.Groups = identity.Groups
	}
	return submitter
}
