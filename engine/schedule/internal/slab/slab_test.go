package slab

import "testing"

func TestNew_ReturnsDistinctZeroObjects(t *testing.T) {
	var pool Pool[int]
	isLive := map[*int]bool{}
	for i := range 4 * blockLength {
		object := pool.New()
		if isLive[object] || *object != 0 {
			t.Fatalf("object %d is in use, or has the value %d", i, *object)
		}
		*object = 1
		isLive[object] = i%3 != 0
		if !isLive[object] {
			pool.Release(object)
		}
	}
}

func TestNew_ReusesReleasedObject(t *testing.T) {
	var pool Pool[int]
	released := pool.New()
	pool.Release(released)
	if pool.New() != released {
		t.Error("New allocated an object although one was released")
	}
}
