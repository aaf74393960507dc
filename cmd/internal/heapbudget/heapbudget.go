// Package heapbudget sets the garbage collector's pace for a short-lived command. Most of such a command's heap stays
// live, so collection frees little, and pays only when memory runs short. debug.SetMemoryLimit does not suit: it
// collects without pause once the live heap alone exceeds the limit.
package heapbudget

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// The bounds of GOGC.
const (
	minGCPercent = 25
	maxGCPercent = 400
)

var currentBudget atomic.Uint64

// SetBudget makes the process collect garbage rarely while its heap stays within budgetBytes, and more often as the
// live heap approaches that size. The budget is not a limit. It replaces any earlier one.
func SetBudget(budgetBytes uint64) {
	if currentBudget.Swap(budgetBytes) == 0 {
		adjustAfterEachCollection(struct{}{})
	} else {
		adjustGCPercent()
	}
}

// adjustAfterEachCollection calls adjustGCPercent now, and after every later collection.
func adjustAfterEachCollection(struct{}) {
	adjustGCPercent()
	runtime.AddCleanup(new(*byte), adjustAfterEachCollection, struct{}{})
}

// adjustGCPercent sets GOGC from the budget and the live heap of the last collection.
func adjustGCPercent() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	debug.SetGCPercent(computeGCPercent(sample[0].Value.Uint64(), currentBudget.Load()))
}

// computeGCPercent returns the GOGC with which a heap of liveBytes grows to budgetBytes, within the bounds.
func computeGCPercent(liveBytes, budgetBytes uint64) int {
	percent := 100*float64(budgetBytes)/float64(max(liveBytes, 1)) - 100
	return int(min(max(percent, minGCPercent), maxGCPercent))
}
