package siterules

import (
	"errors"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// Time is counted in the ticks that the watchdog receives, so a stalled machine does not make a rule time out.
const (
	tickInterval    = 4 * time.Millisecond
	ticksPerStep    = int(600 * time.Millisecond / tickInterval)
	ticksPerObject  = 1 // added for each object, so that a large site does not time out
	maxMemoryGrowth = 96 << 20

	gcPercent = 100 // low, so that garbage does not count as growth
)

// watchdog limits the time of each step of an evaluation. The methods of a nil watchdog do nothing.
type watchdog struct {
	mutex          sync.Mutex
	progress       io.Writer // gets stepMarker for each step begun
	remainingTicks int
}

// runWithWatchdog runs evaluate, and writes limitMarker to progress and returns an error as soon as it exceeds the time or memory
// limit. evaluate then keeps running. It also changes the GC percentage of the process.
func runWithWatchdog(progress io.Writer, evaluate func(*watchdog)) error {
	debug.SetGCPercent(gcPercent)
	w := &watchdog{progress: progress, remainingTicks: ticksPerStep}
	done := make(chan struct{})
	memoryLimit := readMemoryUsage() + maxMemoryGrowth
	go func() {
		evaluate(w)
		close(done)
	}()
	for clock := time.Tick(tickInterval); ; {
		select {
		case <-done:
			return nil
		case <-clock:
			remainingTicks := w.addTicks(-1)
			if remainingTicks <= 0 || readMemoryUsage() > memoryLimit {
				_, _ = io.WriteString(progress, limitMarker) // if the parent has exited, nothing needs the result
				return errors.New("a site rule exceeded its time or memory limit")
			}
		}
	}
}

// addTicks adds to the time budget, up to ticksPerStep, and returns the remaining ticks.
func (w *watchdog) addTicks(ticks int) int {
	if w == nil {
		return ticksPerStep
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.remainingTicks = min(w.remainingTicks+ticks, ticksPerStep)
	return w.remainingTicks
}

// beginStep resets the time budget, and writes stepMarker to progress.
func (w *watchdog) beginStep() {
	if w != nil {
		w.addTicks(ticksPerStep)
		_, _ = io.WriteString(w.progress, stepMarker) // if the parent has exited, nothing needs the result
	}
}

// readMemoryUsage returns the size of the heap and the stacks, in bytes.
func readMemoryUsage() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}
