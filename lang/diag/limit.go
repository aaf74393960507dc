package diag

import "fmt"

// The limits that every reader shares. docs/limits.md lists them all.
const (
	MaxFileSize   = 64 << 20  // of a configuration file, after decompression
	MaxStatements = 2_000_000 // in one file; comments and blank lines do not count
	MaxErrorCount = 100_000   // in one file; reading stops there
)

// ErrTooLarge is the error for a file that exceeds MaxFileSize.
var ErrTooLarge = NewLimitError("a configuration file may be at most %d MiB", MaxFileSize>>20)

// LimitError reports input that exceeds a limit. Callers must fail on it, not skip the input.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// NewLimitError returns a LimitError with a formatted message.
func NewLimitError(format string, args ...any) error { return LimitError(fmt.Sprintf(format, args...)) }
