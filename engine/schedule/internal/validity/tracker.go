// Package validity tracks how long the scheduler's computed results stay valid.
package validity

import "github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"

// Tracker records when the result of the last evaluated iteration expires, and a version number for
// cached results about node capacity.
//
// Until the expiry time, an iteration with the same queues would only recreate the same reservations,
// because elapsed time alone does not make a job easier to start. Code that finds an exception
// to that rule must call Invalidate or InvalidateAt.
type Tracker struct {
	validUntil int64
	version    uint64
}

// Reset sets the expiry time at the start of an evaluated iteration.
func (t *Tracker) Reset(validUntil int64) { t.validUntil = validUntil }

// Invalidate forces the evaluation of the next iteration.
func (t *Tracker) Invalidate() { t.validUntil = -simtime.Never }

// InvalidateAt forces the evaluation of the first iteration at or after expiryTime.
func (t *Tracker) InvalidateAt(expiryTime int64) { t.validUntil = min(t.validUntil, expiryTime) }

// ValidUntil returns the time from which an iteration must be evaluated in full again.
func (t *Tracker) ValidUntil() int64 { return t.validUntil }

// IncrementVersion invalidates cached results about node capacity.
func (t *Tracker) IncrementVersion() { t.version++ }

// Version returns the current version. A cached result is valid while its version is current.
func (t *Tracker) Version() uint64 { return t.version }
