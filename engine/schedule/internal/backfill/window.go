package backfill

import (
	"math/bits"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/timeline"
)

// window is a backfill window: the nodes whose free cores stay free until at least endTime.
type window struct {
	nodes   nodemask.Mask
	endTime int64
	cores   int

	timeline     *timeline.Timeline
	scanner      timeline.Scanner
	probe        job.Job       // one task for one second, without credentials, with which Maui measures each node
	probeResults []probeResult // by node
	changedNodes nodemask.Mask
}

// probeResult is what a node offers the probe.
type probeResult struct {
	availableUntil int64
	cores          int32
}

// newWindow returns a backfill window with no nodes, which probePartition fills.
func newWindow(t *timeline.Timeline) window {
	return window{
		nodes:        t.NewMask(),
		timeline:     t,
		scanner:      timeline.NewScanner(t),
		probe:        job.Job{Tasks: 1, TasksPerNode: 1, Walltime: 1, ID: job.NoIndex, UserID: job.NoIndex},
		probeResults: make([]probeResult, len(t.Nodes)),
		changedNodes: t.NewMask(),
	}
}

// probePartition resets the window's nodes to the partition's free nodes that are not overloaded, and measures again those
// whose bookings have changed. advancePast must follow, to set cores and endTime.
func (w *window) probePartition(partition *timeline.Partition) {
	w.nodes.Intersect(partition.Nodes, w.timeline.FreeNodes)
	w.nodes.RemoveAll(w.timeline.OverloadedNodes)
	for node := range w.timeline.TakeChangedNodes(w.changedNodes, w.nodes).All() {
		w.probeNode(node)
	}
}

// probeNode records how many cores a node has free now, and until when.
func (w *window) probeNode(node int32) {
	cores, availableUntil := w.scanner.ProbeNode(&w.timeline.Nodes[node], &w.probe)
	if cores == 0 {
		availableUntil = 0
	}
	w.probeResults[node] = probeResult{availableUntil: availableUntil, cores: cores}
}

// advancePast removes the nodes whose free cores last only until t or less. It sets cores to the sum over the remaining nodes,
// and endTime to the first time at which one of those stops being free, or simtime.Never.
func (w *window) advancePast(t int64) {
	endTime := int64(simtime.Never)
	cores := 0
	for i, word := range w.nodes {
		for remaining := word; remaining != 0; remaining &= remaining - 1 {
			result := w.probeResults[i<<6+bits.TrailingZeros64(remaining)]
			isExpired := (result.availableUntil - t - 1) >> 63 // all bits or none: a branch here is unpredictable
			endTime = min(endTime, max(result.availableUntil, isExpired&simtime.Never))
			cores += int(int64(result.cores) &^ isExpired)
			word &^= remaining & -remaining & uint64(isExpired)
		}
		w.nodes[i] = word
	}
	w.endTime = endTime
	w.cores = cores
}

// getDuration returns the seconds from now to the end of the window.
func (w *window) getDuration() int64 { return w.endTime - w.timeline.Clock.Now }

// fits reports whether a job is no longer than the window and requests no more cores than it has.
func (w *window) fits(a *job.Attributes) bool {
	return a.Walltime <= w.getDuration() && a.RequestedCores() <= w.cores
}
