package policy

// Timestamp is a Unix time in seconds. Zero means that the time is unknown.
type Timestamp int64

// Add returns the time t + d.
func (t Timestamp) Add(d Duration) Timestamp { return t + Timestamp(d) }

// Sub returns the duration t - earlier.
func (t Timestamp) Sub(earlier Timestamp) Duration { return Duration(t - earlier) }

// Unix returns the time as seconds since the epoch, the type of Job.Submit and of the scheduler's clock.
func (t Timestamp) Unix() int64 { return int64(t) }
