// Package recurrence computes when a Maui reservation is active. A Schedule has the instances that the
// configuration specifies, and a Calendar those that a running Maui really creates. Times are Unix times, and
// days are UTC days: a caller in another time zone shifts its clock.
package recurrence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const (
	secondsPerDay  = int64(policy.Day)
	secondsPerWeek = int64(policy.Week)

	// FirstSunday is the Unix time of the first Sunday 00:00 after the epoch.
	FirstSunday = 3 * secondsPerDay

	defaultDepth = 2
	maxDepth     = 64
)

// Interval is a half-open range of Unix times: it includes Start and excludes End.
type Interval struct{ Start, End int64 }

// Overlap returns the length of the intersection of two intervals.
func (i Interval) Overlap(other Interval) policy.Duration {
	return policy.Duration(max(min(i.End, other.End)-max(i.Start, other.Start), 0))
}

// Weekdays holds the day names of SRCFG DAYS, from Sunday.
var Weekdays = []string{"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"}

// Schedule holds the times of a reservation's instances: one in each day or week, or a single one.
type Schedule struct {
	Depth          int      // DEPTH: the number of periods for which Maui creates instances
	SingleInstance Interval // set for PERIOD=INFINITY and for an administrative reservation

	period      policy.Duration // 0 if it has a SingleInstance
	startOffset policy.Duration // of an instance, from the start of its period
	endOffset   policy.Duration
	activeDays  [7]bool // from Sunday

	// refillsAtAnyIteration is true if Maui fills an empty slot of the Calendar at once, as it does with a
	// TASKCOUNT, and not only when it shifts the slots.
	refillsAtAnyIteration bool
	timeBounds            []policy.Duration // see ReadSchedule
	cachedCycle           *cycle            // see getCycle
}

// NewSingleSchedule returns the schedule of a reservation that has only the given instance.
func NewSingleSchedule(instance Interval) Schedule {
	return Schedule{Depth: 1, SingleInstance: instance}
}

// ReadSchedule reads DEPTH, PERIOD, the start and end times for that period, and DAYS from the attributes of an
// SRCFG statement. timeBounds has the reservation's MAXTIME and TIMELIMIT values, for ListCandidateStarts.
func ReadSchedule(attributes policy.Settings, timeBounds []policy.Duration) Schedule {
	keys := &setting.SRCfg
	s := Schedule{Depth: defaultDepth, refillsAtAnyIteration: keys.TaskCount.Get(attributes) > 0, timeBounds: timeBounds}
	if depth, isSet := keys.Depth.Lookup(attributes); isSet {
		s.Depth = min(int(depth), maxDepth)
	}
	switch keys.Period.Get(attributes) {
	case "INFINITY":
		s.SingleInstance = Interval{End: int64(policy.Forever)}
	case "WEEK":
		s.period = policy.Week
		s.startOffset = keys.WStartTime.Get(attributes)
		s.endOffset = cmp.Or(keys.WEndTime.Get(attributes), s.period)
	default:
		s.period = policy.Day
		s.startOffset = keys.StartTime.Get(attributes)
		s.endOffset = cmp.Or(keys.EndTime.Get(attributes), s.period)
	}
	ignoresDays := s.period == policy.Week || !keys.Days.IsSet(attributes)
	for i, weekday := range Weekdays {
		s.activeDays[i] = ignoresDays || slices.ContainsFunc(keys.Days.Get(attributes), func(day string) bool {
			return day == "ALL" || strings.EqualFold(day, weekday)
		})
	}
	return s
}

// IsPermanent reports whether the reservation has one endless instance, as with PERIOD=INFINITY.
func (s *Schedule) IsPermanent() bool { return s.SingleInstance.End >= int64(policy.Forever) }

// Window returns the length of the reservation's period, and the offsets in it at which an instance starts and ends.
// The period is 0 for PERIOD=INFINITY and for an administrative reservation.
func (s *Schedule) Window() (period, start, end policy.Duration) {
	return s.period, s.startOffset, s.endOffset
}

// DescribeSchedule returns a cache key that is equal only for standing reservations whose Calendars hold the same instances at
// all times.
func (s *Schedule) DescribeSchedule() string {
	return fmt.Sprint(s.period, s.startOffset, s.endOffset, s.activeDays, s.Depth, s.refillsAtAnyIteration)
}

// ListInstances returns, in order, the instances that the configuration specifies at time now: those of
// the current and following periods up to DEPTH, and any earlier one that has not ended. A Calendar
// holds the instances that a running Maui really has.
func (s *Schedule) ListInstances(now int64) []Interval {
	var instances []Interval
	earlierPeriodCount := min(int64(s.endOffset/max(s.period, 1)), maxDepth)
	for offset := -earlierPeriodCount; offset < int64(max(s.Depth, 1)); offset++ {
		if instance, exists := s.computeInstance(now, offset); exists && (instance.End > now || s.IsPermanent()) {
			instances = append(instances, instance)
		}
	}
	return instances
}

// computeInstance returns the reservation's window periodOffset periods after the one that contains
// now, and whether DEPTH and DAYS give it an instance there. A SingleInstance is at offset 0.
func (s *Schedule) computeInstance(now, periodOffset int64) (instance Interval, exists bool) {
	if s.period == 0 {
		return s.SingleInstance, periodOffset == 0
	}
	period := int64(s.period)
	periodStart := now - (now-FirstSunday+secondsPerWeek)%period + periodOffset*period
	weekday := ((periodStart-FirstSunday)/secondsPerDay%7 + 7) % 7
	instance = Interval{Start: periodStart + int64(s.startOffset), End: periodStart + int64(s.endOffset)}
	return instance, periodOffset < int64(s.Depth) && s.startOffset < s.endOffset && s.activeDays[weekday]
}
