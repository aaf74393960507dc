package fairshare

import "github.com/qpolicy/qpolicy/engine/maui"

// Record is the usage of one credential.
type Record struct {
	Credential *maui.Credential

	rate           float64 // usage per second
	rateChangeTime int64
	currentWindow  float64   // the usage in the current window up to rateChangeTime
	pastWindows    []float64 // newest first
	decayedSum     float64   // the sum of pastWindows, weighted by FSDECAY
}

// addRate charges the usage up to changeTime, and then changes the usage per second by delta.
func (r *Record) addRate(delta float64, changeTime int64) {
	r.currentWindow = r.computeWindowUsage(changeTime)
	r.rateChangeTime = changeTime
	r.rate += delta
}

// computeWindowUsage returns the usage of the current fairshare window up to now.
func (r *Record) computeWindowUsage(now int64) float64 {
	return r.currentWindow + float64(r.rate*float64(now-r.rateChangeTime))
}

// computeUsage returns the usage of all windows up to now, weighted by FSDECAY.
func (r *Record) computeUsage(now int64) float64 { return r.computeWindowUsage(now) + r.decayedSum }

// rotate closes the current window at now, drops the oldest one, and weights the past windows by decays.
func (r *Record) rotate(now int64, decays []float64) {
	if len(r.pastWindows) > 0 {
		copy(r.pastWindows[1:], r.pastWindows)
		r.pastWindows[0] = r.computeWindowUsage(now)
	}
	r.currentWindow = 0
	r.rateChangeTime = now
	r.decayedSum = 0
	for i, usage := range r.pastWindows {
		r.decayedSum += float64(usage * decays[i])
	}
}

// addUsage adds usage to the window of the given age, where 0 is the current window.
func (r *Record) addUsage(usage float64, age int, decays []float64) {
	if age == 0 {
		r.currentWindow += usage
		return
	}
	r.pastWindows[age-1] += usage
	r.decayedSum += float64(usage * decays[age-1])
}
