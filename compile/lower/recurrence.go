package lower

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// unlimitedWalltime is the duration that Maui assumes for a job without a walltime.
const unlimitedWalltime = 100 * policy.Day

// lowerRecurrence sets the PERIOD, the times and the DEPTH of a reservation, or only PERIOD=INFINITY if it has no days, hours
// or start. The default DEPTH covers the longest walltime, so the queues must be lowered first.
func (l *lowerer) lowerRecurrence(attributes *policy.Settings, r *policy.Reservation) {
	period := policy.Day
	switch {
	case r.Starts.IsSet:
		period = policy.Week
		setDerived(attributes, setting.SRCfg.Period, "WEEK", r.Starts.Range, "")
		setDerived(attributes, setting.SRCfg.WStartTime, r.Starts.Value, r.Starts.Range, "")
		setEndTime(attributes, setting.SRCfg.WEndTime, policy.Window{From: r.Starts.Value, To: r.Ends.Value}, period, r.Ends.Range)
	case r.Days.IsSet || r.Hours.IsSet:
		setDerived(attributes, setting.SRCfg.Period, "DAY", r.Days.Range.Or(r.Hours.Range), "")
		if r.Days.IsSet {
			setDerived(attributes, setting.SRCfg.Days, formatDays(r.Days.Value), r.Days.Range, "")
		}
		hours := r.Hours.Or(policy.NewOptional(policy.Window{To: policy.Day}, r.Days.Range))
		setDerived(attributes, setting.SRCfg.StartTime, hours.Value.From, hours.Range, "")
		setEndTime(attributes, setting.SRCfg.EndTime, hours.Value, period, hours.Range)
	default:
		setDerived(attributes, setting.SRCfg.Period, "INFINITY", r.Range, "")
		return
	}
	depth := min(divideRoundingUp(int(l.findLongestWalltime()), int(period))+2, policy.MaxStandingReservationDepth)
	setDerived(attributes, setting.SRCfg.Depth, policy.Int(depth), r.Range, "placed further ahead than the longest job can reach")
	setOptional(attributes, setting.SRCfg.Depth, r.Depth)
}

// setEndTime sets key to the end of window, plus period if the end is not after the start.
func setEndTime(attributes *policy.Settings, key setting.Key[policy.Duration], window policy.Window, period policy.Duration, location diag.Range) {
	if window.To <= window.From {
		setDerived(attributes, key, window.To+period, location, "an end before the start would reserve nothing")
	} else {
		setDerived(attributes, key, window.To, location, "")
	}
}

// formatDays returns days as the upper-case names of SRCFG DAYS.
func formatDays(days []policy.Weekday) policy.List {
	var names policy.List
	for _, day := range days {
		names = append(names, strings.ToUpper(keyword.Weekdays[day]))
	}
	return names
}

// findLongestWalltime returns the largest resources_max.walltime of the execution queues lowered so far, or 0 if there is none.
// A queue without one has the server's, or else unlimitedWalltime.
func (l *lowerer) findLongestWalltime() policy.Duration {
	serverMaximum, ok := setting.ResourcesMax.Walltime.Lookup(l.cluster.Server)
	if !ok {
		serverMaximum = unlimitedWalltime
	}
	var longest policy.Duration
	for _, queue := range l.cluster.Queues.All() {
		maximum, ok := setting.ResourcesMax.Walltime.Lookup(queue.Settings)
		if !ok {
			maximum = serverMaximum
		}
		if queue.IsExecution() {
			longest = max(longest, maximum)
		}
	}
	return longest
}

// CountInstances returns the number of instances of an SRCFG that exist at a time: its DEPTH, or 1 if that is unset.
func CountInstances(attributes policy.Settings) int {
	if depth, ok := setting.SRCfg.Depth.Lookup(attributes); ok {
		return int(depth)
	}
	return 1
}

// countInstancesPerHost returns the number of instances on each host of r, whose SRCFG has attributes. For a reservation that
// splitReservations will split at midnight, it estimates the total over its segments.
func countInstancesPerHost(attributes policy.Settings, r *policy.Reservation) int {
	switch {
	case explainSplit(attributes, r) == "":
		return CountInstances(attributes)
	case r.Starts.IsSet:
		return convertDepthToDays(attributes) + 2
	}
	return 2 * CountInstances(attributes)
}

// convertDepthToDays returns the DEPTH of a weekly reservation in days, up to Maui's maximum DEPTH.
func convertDepthToDays(attributes policy.Settings) int {
	return min(7*int(setting.SRCfg.Depth.Get(attributes)), policy.MaxStandingReservationDepth)
}

// explainSplit returns why the SRCFG attributes of r must be split at each midnight, or "". That applies to daily hours that
// cross midnight, and to a weekly reservation of cores. One with raw times is never split.
func explainSplit(attributes policy.Settings, r *policy.Reservation) string {
	endTime := setting.SRCfg.EndTime
	switch setting.SRCfg.Period.Get(attributes) {
	case "DAY":
		hasDerivedEnd := r.Hours.IsSet && !policy.HasRawSetting(r.Raw.Maui, endTime.Name) && endTime.GetRange(attributes) == r.Hours.Range
		if hasDerivedEnd && endTime.Get(attributes) > policy.Day {
			return "cut at midnight, or Maui would leave out one night in DEPTH + 1"
		}
	case "WEEK":
		if r.Starts.IsSet && r.Cores.IsSet && !policy.HasRawSetting(r.Raw.Maui, setting.SRCfg.WStartTime.Name, setting.SRCfg.WEndTime.Name) {
			return "by the day, or Maui would place a week twice and hold twice the cores"
		}
	}
	return ""
}

// dailySegment is the part of a reservation that covers the same hours on each of some days.
type dailySegment struct {
	hours policy.Window
	days  []policy.Weekday
}

// listDailySegments splits the time windows of a reservation at each midnight.
func listDailySegments(attributes policy.Settings) []dailySegment {
	var segments []dailySegment
	addWindow := func(start, end policy.Duration) {
		for start < end {
			midnight := start - start%policy.Day
			hours := policy.Window{From: start - midnight, To: min(end-midnight, policy.Day)}
			index := slices.IndexFunc(segments, func(segment dailySegment) bool { return segment.hours == hours })
			if index < 0 {
				index = len(segments)
				segments = append(segments, dailySegment{hours: hours})
			}
			segments[index].days = append(segments[index].days, policy.Weekday(start/policy.Day%7))
			start = midnight + policy.Day
		}
	}
	if setting.SRCfg.Period.Get(attributes) == "WEEK" {
		addWindow(setting.SRCfg.WStartTime.Get(attributes), setting.SRCfg.WEndTime.Get(attributes))
		return segments
	}
	days, hasDays := setting.SRCfg.Days.Lookup(attributes)
	for i, name := range keyword.Weekdays {
		if !hasDays || slices.ContainsFunc(days, func(day string) bool { return day == "ALL" || strings.EqualFold(day, name) }) {
			midnight := policy.Duration(i) * policy.Day
			addWindow(midnight+setting.SRCfg.StartTime.Get(attributes), midnight+setting.SRCfg.EndTime.Get(attributes))
		}
	}
	return segments
}

// splitReservations replaces each reservation that explainSplit selects with one daily SRCFG for each segment.
// The first keeps the name.
func (l *lowerer) splitReservations() {
	for _, r := range l.intent.Reservations.All() {
		original := l.cluster.Maui.GetSettings(schema.SRCfg, r.Name)
		explanation := explainSplit(original, r)
		if explanation == "" {
			continue
		}
		for i, segment := range listDailySegments(original) {
			name := r.Name
			if i > 0 {
				name = l.findUnusedName(r.Name, i+1)
				explanation = "the rest of reservation " + r.Name
			}
			l.cluster.Maui.GetOrCreateSection(schema.SRCfg, name, r.Range).Settings = lowerSegment(segment, original, r, explanation)
		}
	}
}

// lowerSegment returns a copy of original, the SRCFG attributes of r, as a daily reservation with the days and hours of
// segment. A weekly DEPTH is converted to days. explanation becomes the comment on PERIOD.
func lowerSegment(segment dailySegment, original policy.Settings, r *policy.Reservation, explanation string) policy.Settings {
	location := r.Hours.Range.Or(r.Starts.Range)
	days := slices.Compact(slices.Sorted(slices.Values(segment.days)))
	var attributes policy.Settings
	setDerived(&attributes, setting.SRCfg.Period, "DAY", location, explanation)
	setDerived(&attributes, setting.SRCfg.Days, formatDays(days), setting.SRCfg.Days.GetRange(original).Or(location), "")
	setDerived(&attributes, setting.SRCfg.StartTime, segment.hours.From, location, "")
	setDerived(&attributes, setting.SRCfg.EndTime, segment.hours.To, location, "")
	for _, attribute := range original {
		if attribute.Name == setting.SRCfg.Depth.Name && r.Starts.IsSet {
			attribute.Value = policy.Int(convertDepthToDays(original))
		}
		if !attributes.Has(attribute.Name) && attribute.Name != setting.SRCfg.WStartTime.Name && attribute.Name != setting.SRCfg.WEndTime.Name {
			attributes = append(attributes, attribute)
		}
	}
	return attributes
}

// findUnusedName returns "base-N" for the first N from number that names no SRCFG, with base truncated to fit Maui's limit.
func (l *lowerer) findUnusedName(base string, number int) string {
	for ; ; number++ {
		suffix := fmt.Sprint("-", number)
		name := base[:min(len(base), naming.Reservation.MaxLength-len(suffix))] + suffix
		if l.cluster.Maui.GetSettings(schema.SRCfg, name) == nil {
			return name
		}
	}
}
