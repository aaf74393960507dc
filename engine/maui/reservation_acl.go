package maui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
)

// AccessRequest is a job's request to run within one instance of a reservation.
type AccessRequest struct {
	// Profile is nil for the probe job of backfill, which matches every credential except a QOS, and has no size.
	Profile *Profile
	Overlap policy.Duration // of the job's walltime with the instance
	Cores   int
}

// CredentialKindByACL maps each SRCFG attribute that lists credentials to their kind.
var CredentialKindByACL = map[string]CredentialKind{
	"USERLIST":    User,
	"GROUPLIST":   Group,
	"ACCOUNTLIST": Account,
	"QOSLIST":     QOS,
	"CLASSLIST":   Class,
}

// aclEntry is one entry of a reservation's ACL, with the name of its SRCFG attribute.
type aclEntry struct {
	policy.ACLEntry
	attribute string
}

// isTimeLimit reports whether the entry limits a job's overlap with the reservation.
func (e aclEntry) isTimeLimit() bool { return e.attribute == "MAXTIME" || e.attribute == "TIMELIMIT" }

// isBound reports whether the entry compares a number (walltime or size) instead of a name.
func (e aclEntry) isBound() bool { return e.Name == "" }

// matches reports whether the request satisfies the entry's condition, regardless of whether the entry grants or
// denies access.
func (e aclEntry) matches(request AccessRequest) bool {
	profile := request.Profile
	switch {
	case e.isTimeLimit():
		return int64(request.Overlap) <= e.Bound
	case e.attribute == "TASKLIMIT": // Maui never compares it with a job
		return false
	case e.attribute == "PROCLIMIT":
		return profile != nil && int64(request.Cores) <= e.Bound
	case e.attribute == "JOBATTRLIST":
		return profile != nil && e.Name == "PREEMPTEE" && profile.HasFlag("PREEMPTEE")
	case profile == nil:
		return e.attribute != "QOSLIST"
	}
	credential := profile.Credentials[CredentialKindByACL[e.attribute]]
	return credential != nil && credential.Name == e.Name
}

// readACL collects the entries of the reservation's ACL attributes, and decides what happens to a job
// that matches no granting entry. Maui looks for denials and alternatives only among the entries before
// MAXTIME. Without MAXTIME it always finds an alternative: the reservation's own name.
func (r *Reservation) readACL() {
	for _, attribute := range r.Settings {
		entries, _ := attribute.Value.(policy.ACL)
		for _, source := range entries {
			entry := aclEntry{ACLEntry: source, attribute: attribute.Name}
			r.acl = append(r.acl, entry)
			if entry.isTimeLimit() {
				r.TimeBounds = append(r.TimeBounds, policy.Duration(entry.Bound))
			}
		}
	}
	maxTimeIndex := slices.IndexFunc(r.acl, func(e aclEntry) bool { return e.attribute == "MAXTIME" })
	if maxTimeIndex < 0 {
		r.requiresGrant = true
		return
	}
	leading := r.acl[:maxTimeIndex]
	r.requiresGrant = slices.ContainsFunc(leading, func(e aclEntry) bool { return !e.Deny && !e.Required })
	r.allowsUnmatched = !r.requiresGrant && slices.ContainsFunc(leading, func(e aclEntry) bool { return e.Deny })
}

// CheckAccess reports whether the job may use the reservation, and with which affinity, which the last matching entry gives.
// The job must match every required entry ("*") and no denial ("!"). It must also match some other entry if the ACL has
// requiresGrant, or else any entry unless the ACL has allowsUnmatched.
func (r *Reservation) CheckAccess(request AccessRequest) (affinity policy.Affinity, isAllowed bool) {
	matchesGrant := false
	matchesRequirement := false
	for _, entry := range r.acl {
		isMatch := entry.matches(request)
		if entry.Deny && isMatch || entry.Required && !isMatch {
			return "", false
		}
		if isMatch {
			affinity = entry.Affinity
			matchesGrant = matchesGrant || !entry.Required
			matchesRequirement = matchesRequirement || entry.Required
		}
	}
	return affinity, matchesGrant || !r.requiresGrant && (matchesRequirement || r.allowsUnmatched)
}

// IsOpenByDefault reports whether the reservation admits every job that matches no denial.
func (r *Reservation) IsOpenByDefault() bool {
	return r.allowsUnmatched && !slices.ContainsFunc(r.acl, func(e aclEntry) bool { return e.Required })
}

// MayAdmit returns false only if CheckAccess refuses every job of profile, whatever its size and walltime.
func (r *Reservation) MayAdmit(profile *Profile) bool {
	_, isAllowed := r.CheckAccess(AccessRequest{Profile: profile})
	return isAllowed || r.HasBoundedDenial()
}

// HasBoundedDenial reports whether the ACL denies jobs by walltime or size, so that it may admit a
// larger job and refuse a smaller one.
func (r *Reservation) HasBoundedDenial() bool {
	return slices.ContainsFunc(r.acl, func(e aclEntry) bool { return e.isBound() && e.Deny })
}

// HasSizeLimit reports whether the ACL has a PROCLIMIT or TASKLIMIT entry.
func (r *Reservation) HasSizeLimit() bool {
	return slices.ContainsFunc(r.acl, func(e aclEntry) bool { return e.attribute == "PROCLIMIT" || e.attribute == "TASKLIMIT" })
}

// DescribeBoundedACL returns a cache key for the ACL as it applies to profile, if it has an entry on
// walltime or size. Otherwise isBounded is false, and CheckAccess gives one result for all jobs of profile.
func (r *Reservation) DescribeBoundedACL(profile *Profile) (key string, isBounded bool) {
	if !slices.ContainsFunc(r.acl, aclEntry.isBound) {
		return "", false
	}
	var text strings.Builder
	for _, entry := range r.acl {
		fmt.Fprint(&text, " ", entry.attribute, entry.Bound, entry.Deny, entry.Required, entry.matches(AccessRequest{Profile: profile}))
	}
	return text.String(), true
}

// ComputeAccessKey returns a cache key that is equal for the profiles that no reservation's ACL distinguishes.
func ComputeAccessKey(reservations []*Reservation, profile *Profile) string {
	var key []byte
	for _, reservation := range reservations {
		for _, entry := range reservation.acl {
			key = strconv.AppendBool(key, entry.matches(AccessRequest{Profile: profile}))
		}
	}
	return string(key)
}
