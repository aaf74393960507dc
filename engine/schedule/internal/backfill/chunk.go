package backfill

import (
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// chunking is BFCHUNKSIZE and BFCHUNKDURATION. For that duration after any job ends, once a job of at least
// that size has failed to start in a FIRSTFIT window, no smaller job is tried in the rest of the window.
type chunking struct {
	minCores int // 0 if chunking is disabled
	duration int64
	endTime  int64
}

// readChunking reads BFCHUNKSIZE and BFCHUNKDURATION. Chunking is disabled unless both are positive.
func readChunking(parameters policy.Settings) chunking {
	minCores := int(setting.Maui.BFChunkSize.Get(parameters))
	duration := int64(setting.Maui.BFChunkDuration.Get(parameters))
	if minCores <= 0 || duration <= 0 {
		return chunking{}
	}
	return chunking{minCores: minCores, duration: duration}
}

// IsChunkingEnabled reports whether BFCHUNKSIZE applies.
func (b *Backfiller) IsChunkingEnabled() bool { return b.chunking.minCores > 0 }

// Reset ends the current period of BFCHUNKDURATION, before a new simulation.
func (b *Backfiller) Reset() { b.chunking.endTime = -simtime.Never }

// RecordJobEnd starts a period of BFCHUNKDURATION.
func (b *Backfiller) RecordJobEnd() {
	b.chunking.endTime = b.units.Timeline.Clock.Now + b.chunking.duration
}

// isChunkingActive reports whether BFCHUNKSIZE applies and a job has ended within the last BFCHUNKDURATION.
func (b *Backfiller) isChunkingActive() bool {
	return b.IsChunkingEnabled() && b.chunking.endTime > b.units.Timeline.Clock.Now
}
