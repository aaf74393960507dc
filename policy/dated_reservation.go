package policy

import (
	"time"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// DateTime is a wall-clock time in the server's time zone, as seconds since 1970-01-01 00:00 on that clock.
// Every day has 86400 seconds, so it equals the Unix time only on a server that runs in UTC.
type DateTime int64

// NewDateTime returns the wall-clock time that instant has in its own location.
func NewDateTime(instant time.Time) DateTime {
	_, utcOffset := instant.Zone()
	return DateTime(instant.Unix() + int64(utcOffset))
}

// ParseDateTime parses "2035-03-05 08:00", with optional seconds.
func ParseDateTime(text string) (DateTime, bool) {
	if len(text) < len(time.DateTime) {
		text += ":00"
	}
	instant, err := time.Parse(time.DateTime, text)
	return NewDateTime(instant), err == nil && len(text) == len(time.DateTime)
}

// Add returns the wall-clock time t + d.
func (t DateTime) Add(d Duration) DateTime { return t + DateTime(d) }

// In returns the instant at which the clock of location shows t.
func (t DateTime) In(location *time.Location) time.Time {
	return time.Date(1970, time.January, 1, 0, 0, int(t), 0, location)
}

// GetWeekTime returns the time since the last Sunday 00:00.
func (t DateTime) GetWeekTime() Duration {
	return (Duration(t) + Duration(time.Thursday)*Day) % Week
}

// Format formats t with a layout of package time.
func (t DateTime) Format(layout string) string { return t.In(time.UTC).Format(layout) }

// String is the inverse of ParseDateTime. It omits the seconds if they are zero.
func (t DateTime) String() string {
	if Duration(t)%Minute == 0 {
		return t.Format("2006-01-02 15:04")
	}
	return t.Format(time.DateTime)
}

// DatedReservation is an administrative reservation: one call of Maui's setres, which maui.cfg cannot hold.
// A policy's recurring reservation with from and until becomes one for each occurrence, named NAME-YYYYMMDD.
type DatedReservation struct {
	Name        string
	Declaration string // the name of its reservation block in a policy
	Range       diag.Range
	From, Until Optional[DateTime] // both are set; Until is exclusive

	// Settings select its nodes and its jobs, as the attributes of an SRCFG do: HOSTLIST, or TASKCOUNT with RESOURCES
	// and NODEFEATURES; then USERLIST and the other access lists. It admits no job if it has no access list.
	Settings
}

// DatedReservationScope is the scope of an administrative reservation where it is represented as a Section, or
// appears in a comparison or a plan. The catalogue has no entries for it.
const DatedReservationScope schema.Scope = "reservation"
