package queue

import (
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
)

// noKey is an empty slot. No job has this sort key.
const noKey job.SortKey = math.MaxUint64

// rankSorter sorts keys that are mostly in the order of the previous ranking, in nearly linear time.
type rankSorter struct {
	byLastRank []job.SortKey
	unordered  []job.SortKey
	merged     []job.SortKey
}

// minHintedCount is the fewest keys for which the previous order saves more than it costs.
const minHintedCount = 64

// reset removes all keys. lastCount is the number of jobs in the previous ranking.
func (s *rankSorter) reset(lastCount int) {
	if lastCount < minHintedCount {
		lastCount = 0
	}
	s.byLastRank = slices.Grow(s.byLastRank[:0], lastCount)[:lastCount]
	for i := range s.byLastRank {
		s.byLastRank[i] = noKey
	}
	s.unordered = s.unordered[:0]
}

// add adds the key of a job whose position in the previous ranking was lastRank. That counts from 1, and may be stale
// or 0.
func (s *rankSorter) add(key job.SortKey, lastRank int32) {
	if i := uint(lastRank - 1); i < uint(len(s.byLastRank)) && s.byLastRank[i] == noKey {
		s.byLastRank[i] = key
	} else {
		s.unordered = append(s.unordered, key)
	}
}

// sortKeys returns all keys in ascending order. It sorts only the new keys and both keys of each inversion.
func (s *rankSorter) sortKeys() []job.SortKey {
	ordered := s.byLastRank[:0]
	for _, key := range s.byLastRank {
		switch last := len(ordered) - 1; {
		case key == noKey:
		case last >= 0 && key < ordered[last]:
			s.unordered = append(s.unordered, key, ordered[last])
			ordered = ordered[:last]
		default:
			ordered = append(ordered, key)
		}
	}
	slices.Sort(s.unordered)
	if len(ordered) == 0 {
		return s.unordered
	}
	s.merged = s.merged[:0]
	for _, key := range s.unordered {
		count := 0
		for count < len(ordered) && ordered[count] < key {
			count++
		}
		s.merged = append(append(s.merged, ordered[:count]...), key)
		ordered = ordered[count:]
	}
	s.merged = append(s.merged, ordered...)
	return s.merged
}
