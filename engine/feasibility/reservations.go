package feasibility

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sort"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
)

// filterByReservations returns those of classes on which the standing reservations let the job start at some time, or the
// reason that names the blocking reservation. The nodes of classes must be able to hold the job. If several recurring
// reservations block the job together, the reason names the first that denies it.
func (c *jobCheck) filterByReservations(classes *bitset.BitSet) (*bitset.BitSet, *reason.Reason) {
	var permanent, recurring []reservedClasses // those that deny the job
	for _, reservation := range c.candidates.reservations {
		switch {
		case !reservation.IsPermanent() && c.walltime <= c.candidates.getLongestGap():
		case reservation.classes.IntersectionCardinality(classes) == 0 || c.hasAccess(reservation.Reservation, c.walltime):
		case reservation.IsPermanent():
			permanent = append(permanent, reservation)
		default:
			recurring = append(recurring, reservation)
		}
	}
	unreserved := subtractReserved(classes, permanent)
	if len(permanent) > 0 && !c.canHoldJob(unreserved) {
		index := sort.Search(len(permanent), func(i int) bool { return !c.canHoldJob(subtractReserved(classes, permanent[:i+1])) })
		blocking := permanent[index].Reservation
		return nil, c.newReservedReason(blocking, "nodes",
			fmt.Sprintf("job needs nodes of the permanent standing reservation SRCFG[%s], whose ACL does not admit it", blocking.Name))
	}
	if len(recurring) == 0 {
		return unreserved, nil
	}
	usable := c.findUsableBetweenInstances(unreserved, recurring)
	if usable.None() {
		blocking := recurring[0].Reservation
		return nil, c.newReservedReason(blocking, "walltime",
			fmt.Sprintf("job walltime %s fits in no gap between the instances of standing reservation SRCFG[%s], whose ACL does not admit it", c.walltime, blocking.Name))
	}
	return usable, nil
}

// findLongestGap returns a walltime up to which a job can start at a time when it overlaps no instance of the
// recurring reservations. It searches only the first week, which the cycle of any subset of them includes.
func findLongestGap(recurring []*maui.Reservation) policy.Duration {
	var distinct []*maui.Reservation
	isListed := map[string]bool{}
	for _, reservation := range recurring {
		if schedule := reservation.DescribeSchedule(); !isListed[schedule] {
			isListed[schedule] = true
			distinct = append(distinct, reservation)
		}
	}
	var longest int64
	for _, startTime := range listCandidateStartTimes(distinct) {
		if startTime >= int64(policy.Week) {
			break
		}
		gap := int64(policy.Forever)
		for i := 0; i < len(distinct) && gap > longest; i++ {
			for instance := range distinct[i].IteratePlacedInstances(startTime) {
				if instance.End > startTime {
					gap = min(gap, instance.Start-startTime)
				}
			}
		}
		longest = max(longest, gap)
	}
	return policy.Duration(longest)
}

// findUsableBetweenInstances returns the union, over all start times at which the job fits, of those
// of classes that no instance of the recurring reservations blocks.
func (c *jobCheck) findUsableBetweenInstances(classes *bitset.BitSet, recurring []reservedClasses) *bitset.BitSet {
	usable := c.candidates.newClassSet()
	available := c.candidates.newClassSet()
	for _, blocked := range c.listBlockedClasses(recurring) {
		classes.Copy(available)
		available.InPlaceDifference(blocked)
		if !c.canHoldJob(available) {
			continue
		}
		usable.InPlaceUnion(available)
		if usable.Equal(classes) {
			break
		}
	}
	return usable
}

// blockedClassesKey holds all that listBlockedClasses reads of a job.
type blockedClassesKey struct {
	reservations string // their indexes
	walltime     policy.Duration
	// These are set only if some reservation may admit the job for a shorter overlap.
	profile *maui.Profile
	cores   int
	name    string // of ADVRES
}

// listBlockedClasses returns the sets of classes that recurring blocks at the job's possible start times,
// without those that contain another. It caches them, because they do not depend on the job's nodes.
func (c *jobCheck) listBlockedClasses(recurring []reservedClasses) []*bitset.BitSet {
	key := blockedClassesKey{walltime: c.walltime}
	var indexes []byte
	for _, reservation := range recurring {
		indexes = binary.AppendUvarint(indexes, uint64(reservation.index))
		if reservation.TimeBounds != nil {
			key.profile = c.profile
			key.cores = c.spec.Cores()
			key.name = c.job.GetOptions().Reservation
		}
	}
	key.reservations = string(indexes)
	cache := c.candidates.blockedClasses
	if sets, isCached := cache[key]; isCached {
		return sets
	}
	var sets []*bitset.BitSet
	for _, startTime := range listCandidateStartTimes(listRecurring(recurring)) {
		blocked := c.candidates.newClassSet()
		for _, reservation := range recurring {
			if c.isBlockedAt(startTime, reservation.Reservation) {
				blocked.InPlaceUnion(reservation.classes)
			}
		}
		if !slices.ContainsFunc(sets, blocked.IsSuperSet) {
			sets = append(slices.DeleteFunc(sets, func(other *bitset.BitSet) bool { return other.IsSuperSet(blocked) }), blocked)
		}
		if blocked.None() {
			break
		}
	}
	if len(cache) == maxCacheEntries {
		clear(cache)
	}
	cache[key] = sets
	return sets
}

// listRecurring returns those of reservations that are not permanent.
func listRecurring(reservations []reservedClasses) []*maui.Reservation {
	var recurring []*maui.Reservation
	for _, reservation := range reservations {
		if !reservation.IsPermanent() {
			recurring = append(recurring, reservation.Reservation)
		}
	}
	return recurring
}

// listCandidateStartTimes returns the sorted times, within the longest cycle of the reservations, at which it is enough to try
// starting a job. They are seconds from the start of the cycle.
func listCandidateStartTimes(reservations []*maui.Reservation) []int64 {
	var longestCycle policy.Duration
	for _, reservation := range reservations {
		longestCycle = max(longestCycle, reservation.CycleLength())
	}
	var times []int64
	for _, reservation := range reservations {
		for cycleStart := policy.Duration(0); cycleStart < longestCycle; cycleStart += reservation.CycleLength() {
			for _, offset := range reservation.ListCandidateStarts() {
				times = append(times, int64(cycleStart)+offset)
			}
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// isBlockedAt reports whether an instance of reservation denies its nodes to the job if that starts at startTime. The
// reservation's ACL must not admit the job for its whole walltime. Instances that Maui has not yet created at that time block
// nothing.
func (c *jobCheck) isBlockedAt(startTime int64, reservation *maui.Reservation) bool {
	run := recurrence.Interval{Start: startTime, End: startTime + int64(c.walltime)}
	for instance := range reservation.IteratePlacedInstances(startTime) {
		if overlap := instance.Overlap(run); overlap > 0 && (reservation.TimeBounds == nil || !c.hasAccess(reservation, overlap)) {
			return true
		}
	}
	return false
}

// hasAccess reports whether the reservation's ACL admits the job if its run overlaps an instance for the duration overlap. A
// job whose ADVRES names a reservation has access to no other.
func (c *jobCheck) hasAccess(reservation *maui.Reservation, overlap policy.Duration) bool {
	_, isAllowed := reservation.CheckAccess(maui.AccessRequest{Profile: c.profile, Overlap: overlap, Cores: c.spec.Cores()})
	return isAllowed && reservation.MatchesName(c.job.GetOptions().Reservation)
}

// subtractReserved returns a new set of those of classes that none of reservations reserves.
func subtractReserved(classes *bitset.BitSet, reservations []reservedClasses) *bitset.BitSet {
	remaining := classes.Clone()
	for _, reservation := range reservations {
		remaining.InPlaceDifference(reservation.classes)
	}
	return remaining
}

// newReservedReason returns a Reserved reason that points at the reservation's hosts. It caches their formatted list.
func (c *Checker) newReservedReason(reservation *maui.Reservation, resource, message string) *reason.Reason {
	if c.hostsByReservation[reservation] == "" {
		c.hostsByReservation[reservation] = c.FormatHostList(reservation.Nodes)
	}
	return &reason.Reason{
		Code:     reason.Reserved,
		Range:    reservation.HostsRange(),
		Resource: resource,
		Message:  message,
		Help:     "the reservation holds " + c.hostsByReservation[reservation],
	}
}
