package heapbudget

import "testing"

func TestComputeGCPercent_FallsAsTheHeapFillsTheBudget(t *testing.T) {
	const budget = 1000
	for liveBytes, expected := range map[uint64]int{0: 400, 100: 400, 250: 300, 500: 100, 900: 25, 5000: 25} {
		if actual := computeGCPercent(liveBytes, budget); actual != expected {
			t.Errorf("%d live bytes of %d: actual %d, expected %d", liveBytes, budget, actual, expected)
		}
	}
}
