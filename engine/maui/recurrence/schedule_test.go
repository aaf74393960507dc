package recurrence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

const (
	hour   = int64(policy.Hour)
	sunday = recurrence.FirstSunday + 1000*int64(policy.Week)
)

// readSchedule returns the schedule of an SRCFG statement with the given attributes.
func readSchedule(attributes string) *recurrence.Schedule {
	section := scheduletest.ReadSite("", "SRCFG[r] "+attributes).Maui.FindSection(schema.SRCfg, "r")
	return new(recurrence.ReadSchedule(section.Settings, nil))
}

// formatHours returns instances as a list such as "8-18 32-42", in hours from sunday.
func formatHours(instances []recurrence.Interval) string {
	var items []string
	for _, instance := range instances {
		items = append(items, fmt.Sprint((instance.Start-sunday)/hour, "-", (instance.End-sunday)/hour))
	}
	return strings.Join(items, " ")
}

// The time is 01:00 on Sunday.
func TestListInstances_BySchedule(t *testing.T) {
	for attributes, expected := range map[string]string{
		"STARTTIME=08:00:00 ENDTIME=18:00:00":                   "8-18 32-42",
		"STARTTIME=08:00:00 DEPTH=1":                            "8-24",
		"STARTTIME=08:00:00 ENDTIME=18:00:00 DAYS=TUE DEPTH=3":  "56-66",
		"STARTTIME=20:00:00 ENDTIME=30:00:00 DEPTH=1":           "-4-6 20-30",
		"STARTTIME=20:00:00 ENDTIME=06:00:00":                   "",
		"PERIOD=WEEK WSTARTTIME=1:00:00:00 WENDTIME=2:00:00:00": "24-48 192-216",
	} {
		if actual := formatHours(readSchedule(attributes).ListInstances(sunday + hour)); actual != expected {
			t.Errorf("%s: actual %q, expected %q", attributes, actual, expected)
		}
	}
}

func TestNewSingleSchedule_ListsInstanceUntilItEnds(t *testing.T) {
	schedule := recurrence.NewSingleSchedule(recurrence.Interval{Start: sunday + hour, End: sunday + 2*hour})
	for now, expected := range map[int64]string{sunday: "1-2", sunday + 2*hour: ""} {
		if actual := formatHours(schedule.ListInstances(now)); actual != expected || schedule.IsPermanent() {
			t.Errorf("at %d: actual %q, expected %q; permanent %v", now, actual, expected, schedule.IsPermanent())
		}
	}
	if !readSchedule("PERIOD=INFINITY").IsPermanent() {
		t.Error("PERIOD=INFINITY is not permanent")
	}
}

// The calendar starts on Sunday at midnight, and advances by three days.
func TestCalendar_ShiftsSlotsAtMidnight(t *testing.T) {
	for attributes, expected := range map[string]string{
		"STARTTIME=08:00:00 ENDTIME=18:00:00":                   "80-90 104-114",
		"PERIOD=WEEK WSTARTTIME=1:00:00:00 WENDTIME=2:00:00:00": "192-216 192-216", // Maui creates the last instance twice
	} {
		calendar := readSchedule(attributes).NewCalendar(sunday, 60)
		calendar.Advance(sunday + 72*hour)
		if actual := formatHours(calendar.ListInstances()); actual != expected {
			t.Errorf("%s: actual %q, expected %q", attributes, actual, expected)
		}
	}
}

// For a window that spans midnight, Maui omits one instance in every DEPTH + 1.
func TestComputeRecurrenceStats_CountsMissedWindows(t *testing.T) {
	for attributes, expected := range map[string][2]int{
		"STARTTIME=08:00:00 ENDTIME=18:00:00":              {0, 7},
		"STARTTIME=08:00:00 ENDTIME=18:00:00 DAYS=MON,TUE": {0, 2},
		"STARTTIME=20:00:00 ENDTIME=30:00:00 DEPTH=2":      {7, 21},
	} {
		if missedCount, windowCount, _ := readSchedule(attributes).ComputeRecurrenceStats(); [2]int{missedCount, windowCount} != expected {
			t.Errorf("%s: %d of %d windows are missed, expected %v", attributes, missedCount, windowCount, expected)
		}
	}
}

// With a TASKCOUNT, Maui refills the slot of an ended instance before the next midnight.
func TestDescribeSchedule_DiffersWhereInstancesDiffer(t *testing.T) {
	const attributes = "STARTTIME=20:00:00 ENDTIME=30:00:00"
	var keys, instances [2]string
	for i, schedule := range []*recurrence.Schedule{readSchedule(attributes), readSchedule(attributes + " TASKCOUNT=1")} {
		calendar := schedule.NewCalendar(sunday, 60)
		calendar.Advance(sunday + 36*hour)
		instances[i] = formatHours(calendar.ListInstances())
		keys[i] = schedule.DescribeSchedule()
	}
	if instances[0] == instances[1] || keys[0] == keys[1] {
		t.Errorf("actual instances %q and keys %q, expected both to differ", instances, keys)
	}
}
