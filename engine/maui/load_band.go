package maui

// loadBandWidth is how many processors a node's unused capacity may be below the best node's for
// NODEALLOCATIONPOLICY CPULOAD to select both.
const loadBandWidth = 0.1

// IsInLoadBand reports whether CPULOAD selects a node together with the best candidate: its score is positive, and at most
// loadBandWidth below bestScore. A score is a node's processor count minus its load.
func IsInLoadBand(score, bestScore float64) bool {
	return score > 0 && score >= bestScore-loadBandWidth
}

// SplitLoadBands returns the two groups of candidates from which CPULOAD tries to allocate a job: those in the band of the best
// one, and those in the band of the best of the rest. Maui never combines the two. A candidate whose score is not positive is
// in neither. The candidates must be sorted by descending score, and the groups are subslices of them.
func SplitLoadBands[T any](candidates []T, getScore func(T) float64) [2][]T {
	var bands [2][]T
	for i := range bands {
		size := 0
		for size < len(candidates) && IsInLoadBand(getScore(candidates[size]), getScore(candidates[0])) {
			size++
		}
		bands[i] = candidates[:size]
		candidates = candidates[size:]
	}
	return bands
}
