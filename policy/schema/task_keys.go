package schema

import "slices"

// TaskKeys are the names that may follow req_information_max, req_information_min and req_information_default.
var TaskKeys = []string{"lprocs", "memory", "swap", "disk", "node", "socket", "numanode", "core", "thread"}

// HasMembers reports whether the attribute is written NAME.member, as resources_max.walltime and
// req_information_max.lprocs are.
func (s *Setting) HasMembers() bool {
	return s.Scope.IsTorque() && (s.Type == ResourceList || s.Type == RequestList)
}

// LookupMember returns the entry that gives the type of NAME.member, or nil if there is no such member. HasMembers must be
// true.
func (s *Setting) LookupMember(member string) *Setting {
	switch {
	case s.Type != RequestList:
		return Lookup(Resource, member)
	case member == "memory" || member == "swap" || member == "disk":
		return &Setting{Scope: Resource, Name: member, Type: Size, Support: s.Support}
	case slices.Contains(TaskKeys, member):
		return &Setting{Scope: Resource, Name: member, Type: Integer, Support: s.Support}
	}
	return nil
}
