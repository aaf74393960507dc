package loader

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// utcOffsetHistory is the server's UTC offset over time. An accounting log does not name its time zone,
// but a record gives one event both in local time and in Unix time.
type utcOffsetHistory []utcOffsetChange

type utcOffsetChange struct{ unixTime, offset int64 }

// addSample appends the offset between localTime and unixTime, if it differs from the last one. It returns false, and ignores
// the sample, for a difference that is not the offset of any time zone, which means that the record was written late.
func (h *utcOffsetHistory) addSample(unixTime, localTime int64) (isValid bool) {
	const (
		granularity = 15 * 60
		maxDelay    = 30
		maxOffset   = 14 * 3600
	)
	offset := int64(math.Round(float64(localTime-unixTime)/granularity)) * granularity
	delay := localTime - unixTime - offset
	if max(delay, -delay) > maxDelay || max(offset, -offset) > maxOffset {
		return false
	}
	if len(*h) == 0 || (*h)[len(*h)-1].offset != offset {
		*h = append(*h, utcOffsetChange{unixTime: unixTime, offset: offset})
	}
	return true
}

// unknownOffset is not the offset of any time zone.
const unknownOffset = math.MinInt32

// getLatestOffset returns the offset of the last sample, or fallback if there is none.
func (h utcOffsetHistory) getLatestOffset(fallback int64) int64 {
	if len(h) == 0 {
		return fallback
	}
	return h[len(h)-1].offset
}

func (h utcOffsetHistory) sortByTime() {
	slices.SortStableFunc(h, func(a, b utcOffsetChange) int { return cmp.Compare(a.unixTime, b.unixTime) })
}

// findOffset returns the last offset seen up to unixTime, the first offset for an earlier time, or 0 if h is empty. h must be
// sorted.
func (h utcOffsetHistory) findOffset(unixTime int64) int64 {
	if len(h) == 0 {
		return 0
	}
	next := sort.Search(len(h), func(i int) bool { return h[i].unixTime > unixTime })
	return h[max(next-1, 0)].offset
}
