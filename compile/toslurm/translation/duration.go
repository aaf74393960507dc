package translation

import (
	"fmt"

	"github.com/qpolicy/qpolicy/policy"
)

// RoundUpToMinutes converts a duration to minutes, rounding up as Slurm does.
func RoundUpToMinutes(d policy.Duration) int64 { return int64((d + policy.Minute - 1) / policy.Minute) }

// FormatDuration returns duration, rounded up to minutes, in Slurm's days-hours:minutes:seconds format.
func FormatDuration(duration policy.Duration) string {
	minutes := RoundUpToMinutes(duration)
	return fmt.Sprintf("%d-%02d:%02d:00", minutes/(24*60), minutes/60%24, minutes%60)
}
