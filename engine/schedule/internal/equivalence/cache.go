// Package equivalence caches the results of wait reason queries for jobs that the timeline treats alike.
package equivalence

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// Cache shares results between jobs with equal timeline.EquivalenceKey, of which a live queue
// may have tens of thousands. A nil cache computes every result.
type Cache struct {
	timeline  *timeline.Timeline
	fits      map[fitKey]bool
	shortages map[timeline.EquivalenceKey][]shortageRange
}

// FitQuery identifies a test of whether a job fits.
type FitQuery struct {
	Kind     FitKind
	Walltime int64 // 0 if the result does not depend on it
}

// FitKind is the set of bookings beside which a job must fit.
type FitKind uint8

// The kinds of FitQuery.
const (
	BesideRunningJobs    FitKind = iota // now, without any reservation
	BesideUntrackedCores                // once all known jobs have ended
	OnEmptyNodes
)

type fitKey struct {
	class timeline.EquivalenceKey
	query FitQuery
}

// shortageRange is the walltimes, both inclusive, for which equivalent jobs have the same shortage.
type shortageRange struct {
	minWalltime, maxWalltime int64
	shortage                 reason.Reason
}

// NewCache returns an empty cache, which is valid until the bookings of t change.
func NewCache(t *timeline.Timeline) *Cache {
	return &Cache{timeline: t, fits: map[fitKey]bool{}, shortages: map[timeline.EquivalenceKey][]shortageRange{}}
}

// GetFit returns the cached answer to query for the jobs that are equivalent to j. If there is none, it calls compute
// and caches its result.
func (c *Cache) GetFit(j *job.Job, query FitQuery, compute func() bool) bool {
	if c == nil {
		return compute()
	}
	key := fitKey{class: c.timeline.MakeEquivalenceKey(j), query: query}
	fits, isCached := c.fits[key]
	if !isCached {
		fits = compute()
		c.fits[key] = fits
	}
	return fits
}

// GetShortage returns why the nodes have no capacity for j now. It reuses the reason if a shorter and a longer
// equivalent job had the same one, and otherwise calls compute and caches its result.
func (c *Cache) GetShortage(j *job.Job, compute func(*job.Job) reason.Reason) reason.Reason {
	if c == nil {
		return compute(j)
	}
	key := c.timeline.MakeEquivalenceKey(j)
	ranges := c.shortages[key]
	for i := range ranges {
		if ranges[i].minWalltime <= j.Walltime && j.Walltime <= ranges[i].maxWalltime {
			return ranges[i].shortage
		}
	}
	shortage := compute(j)
	if i := slices.IndexFunc(ranges, func(r shortageRange) bool { return r.shortage == shortage }); i >= 0 {
		ranges[i].minWalltime = min(ranges[i].minWalltime, j.Walltime)
		ranges[i].maxWalltime = max(ranges[i].maxWalltime, j.Walltime)
	} else {
		c.shortages[key] = append(ranges, shortageRange{minWalltime: j.Walltime, maxWalltime: j.Walltime, shortage: shortage})
	}
	return shortage
}
