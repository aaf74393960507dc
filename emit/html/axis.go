package html

import (
	"math"
	"slices"
	"time"

	"github.com/qpolicy/qpolicy/engine/metrics/chart"
	"github.com/qpolicy/qpolicy/policy"
)

// tick is a label on an axis.
type tick struct {
	Position float64 // from 0 to 1, unless stated otherwise
	Label    string
}

// maxTimeTickCount is the number of time labels that fit in a narrow window.
const maxTimeTickCount = 6

// tickIntervals are the intervals, shorter than a month, between time labels.
var tickIntervals = []policy.Duration{
	policy.Minute, 5 * policy.Minute, 15 * policy.Minute,
	policy.Hour, 3 * policy.Hour, 6 * policy.Hour, 12 * policy.Hour,
	policy.Day, 2 * policy.Day, 4 * policy.Day, 7 * policy.Day, 14 * policy.Day,
}

// buildTimeTicks returns the labels of the time axis for period, at the multiples of the shortest of tickIntervals that divides
// it into at most maxTimeTickCount parts. A period too long for any interval gets months.
func buildTimeTicks(period chart.Period) []tick {
	index := slices.IndexFunc(tickIntervals, func(interval policy.Duration) bool {
		return period.EndTime-period.StartTime <= maxTimeTickCount*int64(interval)
	})
	if index < 0 {
		return buildMonthTicks(period)
	}
	interval := int64(tickIntervals[index])
	var ticks []tick
	for tickTime := (period.StartTime + interval - 1) / interval * interval; tickTime <= period.EndTime; tickTime += interval {
		layout := "15:04"
		if tickTime%int64(policy.Day) == 0 {
			layout = "2 Jan"
		}
		ticks = append(ticks, tick{Position: period.Normalize(tickTime), Label: formatTime(tickTime, layout)})
	}
	return ticks
}

// buildMonthTicks returns the labels of the time axis for a long period, at the first days of evenly spaced months.
func buildMonthTicks(period chart.Period) []tick {
	monthsPerTick := int((period.EndTime-period.StartTime)/int64(30*policy.Day))/maxTimeTickCount + 1
	year, month, _ := time.Unix(period.StartTime, 0).UTC().Date()
	var ticks []tick
	for i := range maxTimeTickCount + 1 {
		tickTime := time.Date(year, month+time.Month(1+i*monthsPerTick), 1, 0, 0, 0, 0, time.UTC).Unix()
		if tickTime <= period.EndTime {
			ticks = append(ticks, tick{Position: period.Normalize(tickTime), Label: formatTime(tickTime, "Jan ’06")})
		}
	}
	return ticks
}

// formatTime formats a Unix time in UTC.
func formatTime(unixTime int64, layout string) string {
	return time.Unix(unixTime, 0).UTC().Format(layout)
}

// roundAxisMaximum rounds value up to a round, even number of at least 2, so that the middle label of the axis is an
// integer.
func roundAxisMaximum(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(max(value, 1))))
	if unit > 1 && value < 4*unit {
		unit /= 5
	}
	return max(math.Ceil(value/unit/2)*unit*2, 2)
}
