package daemontest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Reservation is an administrative reservation, which the fake Maui prints as Maui 3.3.1 does.
type Reservation struct {
	ID, ACL, HostExpression string
	Start, End              time.Time
	NodeCount               int
}

// Reservations are the administrative reservations of a fake Maui.
type Reservations []Reservation

// FormatShowres returns the output of showres.
func (list Reservations) FormatShowres() string {
	var report strings.Builder
	for _, r := range list {
		fmt.Fprintf(&report, "%-18s  User - %11s %11s %11s %4d/8    %s\n", r.ID, formatMauiDuration(time.Until(r.Start)),
			formatMauiDuration(time.Until(r.End)), formatMauiDuration(r.End.Sub(r.Start)), r.NodeCount, r.Start.Format("Mon Jan _2 15:04:05"))
	}
	return fmt.Sprintf("Reservations\n\n%s\n%d reservations located\n\n", &report, len(list))
}

// FormatDiagnose returns the output of "diagnose -r ID". The reservation must exist.
func (list Reservations) FormatDiagnose(id string) string {
	r := list[list.findIndex(id)]
	return fmt.Sprintf("Diagnosing Reservations\nResID Type Par\n----- ---- ----\n%s User DEF\n    Flags: PREEMPTEE\n"+
		"    ACL: RES==%[1]s= %s\n    Attributes (HostList='%s')\n", r.ID, r.ACL, r.HostExpression)
}

// Release removes a reservation, as releaseres does.
func (list *Reservations) Release(id string) {
	*list = slices.DeleteFunc(*list, func(r Reservation) bool { return r.ID == id })
}

// formatMauiDuration formats a duration as showres does: D:HH:MM:SS, or INFINITY from 100 days on.
func formatMauiDuration(duration time.Duration) string {
	seconds := int(duration.Seconds())
	switch {
	case seconds < 0:
		return "-" + formatMauiDuration(-duration)
	case seconds >= 100*86400:
		return "INFINITY"
	}
	return fmt.Sprintf("%d:%02d:%02d:%02d", seconds/86400, seconds/3600%24, seconds/60%60, seconds%60)
}

func (list Reservations) findIndex(id string) int {
	return slices.IndexFunc(list, func(r Reservation) bool { return r.ID == id })
}

// Create adds a reservation, as setres does with args on a cluster with nodeNames. timeOffset is added to the times in args, as
// in another time zone. It appends a counter to the name, and moves a start in the past to the current time.
func (list *Reservations) Create(args, nodeNames []string, timeOffset time.Duration) {
	r := Reservation{HostExpression: args[len(args)-1]}
	for pair := range slices.Chunk(args[:len(args)-1], 2) {
		instant, _ := time.ParseInLocation("15:04:05_01/02/2006", pair[1], time.Local)
		switch pair[0] {
		case "-n":
			for counter := 0; r.ID == "" || list.findIndex(r.ID) >= 0; counter++ {
				r.ID = fmt.Sprint(pair[1], ".", counter)
			}
		case "-s":
			r.Start = slices.MaxFunc([]time.Time{instant.Add(timeOffset), time.Now()}, time.Time.Compare)
		case "-e":
			r.End = instant.Add(timeOffset)
		default:
			entryType := map[string]string{"-u": "USER", "-g": "GROUP", "-a": "ACCT", "-q": "CLASS"}[pair[0]]
			r.ACL += entryType + "==" + strings.ReplaceAll(pair[1], ":", "+:==") + "+ "
		}
	}
	hostPattern := regexp.MustCompile(r.HostExpression)
	for _, node := range nodeNames {
		if hostPattern.MatchString(node) {
			r.NodeCount++
		}
	}
	*list = append(*list, r)
}

// FormatDefinitions returns the reservations without their counters and start times, which a rollback need not restore.
func (list Reservations) FormatDefinitions() string {
	var lines []string
	for _, r := range list {
		name, _, _ := strings.CutLast(r.ID, ".")
		lines = append(lines, fmt.Sprintln(name, r.End.Format(time.DateTime), r.HostExpression, r.ACL))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
