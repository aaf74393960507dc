package format

import (
	"fmt"
	"time"

	"github.com/qpolicy/qpolicy/policy"
)

// RenderRoundedDuration truncates a duration to its two largest units, as in 2h14m or 3d4h.
func RenderRoundedDuration(duration policy.Duration) string {
	switch {
	case duration >= policy.Day:
		duration -= duration % policy.Hour
	case duration >= policy.Hour:
		duration -= duration % policy.Minute
	}
	return duration.FormatPolicySyntax()
}

// RenderElapsedTime renders the time between two Unix times as a rounded duration.
func RenderElapsedTime(startTime, endTime int64) string {
	return RenderRoundedDuration(policy.Duration(endTime - startTime))
}

// RenderPercent renders a fraction as a percentage with one decimal digit.
func RenderPercent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }

// RenderTimestamp renders a Unix time in UTC, the time zone of a simulation.
func RenderTimestamp(unixTime int64) string {
	return time.Unix(unixTime, 0).UTC().Format(time.DateTime)
}
