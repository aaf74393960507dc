package client

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/policy"
)

// ReservationReport is what Maui prints about its reservations at one time.
type ReservationReport struct {
	Time        time.Time
	Showres     string
	Diagnostics string // the output of "diagnose -r ID" for each reservation of type User, but for only one instance of an SRCFG
}

// AdministrativeReservation is a reservation that setres created.
type AdministrativeReservation struct {
	ID             string
	StartTime      string    // in the server's time zone, with single spaces and no year: "Mon Mar 5 08:00:00"
	Start, End     time.Time // zero if showres prints INFINITY, which it does from 100 days on
	Duration       string    // as showres prints it
	NodeCount      int
	ACL            string // as diagnose prints it
	HostExpression string

	length policy.Duration // the value of Duration
}

func (r AdministrativeReservation) String() string {
	return fmt.Sprintf("%s (start %s, duration %s, hosts '%s', ACL %s)", r.ID, r.StartTime, r.Duration, r.HostExpression, r.ACL)
}

var (
	adminLinePattern = regexp.MustCompile(`(?m)^ADMIN[12][ \t]+(.*)$`)
	aclLinePattern   = regexp.MustCompile(`(?m)^ +ACL: (.*)$`)
	hostListPattern  = regexp.MustCompile(`HostList='([^'\n]*)`)
	standingPattern  = regexp.MustCompile(`(?m)^ +Flags: .*STANDINGRES`)

	instanceSuffixPattern = regexp.MustCompile(`\.\d+\.\d+$`)
)

// ReadReservations queries the running Maui. It fails unless the caller is in ADMIN1 or ADMIN2, because showres
// silently omits reservations for anyone else. It runs "diagnose -r" for each reservation separately, because Maui
// truncates the output for all of them at 256 KiB.
func (c Cluster) ReadReservations(ctx context.Context) (*ReservationReport, error) {
	showconfig, err := c.ReadShowconfig(ctx)
	if err != nil {
		return nil, err
	}
	isAdmin := slices.ContainsFunc(adminLinePattern.FindAllStringSubmatch(string(showconfig), -1), func(match []string) bool {
		return slices.ContainsFunc(strings.Fields(match[1]), func(user string) bool { return user == c.Caller.User || user == "ALL" })
	})
	if !isAdmin {
		return nil, fmt.Errorf("user %q is not in Maui's ADMIN1 or ADMIN2", c.Caller.User)
	}
	report := &ReservationReport{Time: time.Now()}
	if report.Showres, err = c.RunQuery(ctx, "showres"); err != nil {
		return nil, err
	}
	if !strings.HasSuffix(strings.TrimSpace(report.Showres), " located") {
		return nil, errors.New("the output of showres is truncated")
	}
	var diagnostics strings.Builder
	isStanding := map[string]bool{}
	for _, row := range report.listUserRows() {
		if isStanding[getSeriesName(row.ID)] {
			continue
		}
		output, err := c.RunQuery(ctx, "diagnose", "-r", row.ID)
		if err != nil {
			return nil, err
		}
		isStanding[getSeriesName(row.ID)] = standingPattern.MatchString(output)
		diagnostics.WriteString(output)
	}
	report.Diagnostics = diagnostics.String()
	return report, nil
}

// getSeriesName returns a key that is equal for all instances of one SRCFG, whose IDs are NAME.DAY.INDEX. It returns an ID of
// any other form unchanged.
func getSeriesName(id string) string { return instanceSuffixPattern.ReplaceAllLiteralString(id, " ") }

// CreateReservation runs setres.
func (c Cluster) CreateReservation(ctx context.Context, call setres.Call) error {
	_, err := c.RunQuery(ctx, "setres", call.Arguments...)
	return err
}

// ReleaseReservation runs releaseres. The caller must read the result back: releaseres can exit with 0 after an error.
func (c Cluster) ReleaseReservation(ctx context.Context, id string) error {
	_, err := c.RunQuery(ctx, "releaseres", id)
	return err
}

// listAdministrative returns the reservations that belong neither to a job nor to an SRCFG.
func (r *ReservationReport) listAdministrative() []AdministrativeReservation {
	diagnosticsByID := map[string]string{}
	isStanding := map[string]bool{}
	for output := range strings.SplitSeq(r.Diagnostics, "Diagnosing Reservations") {
		_, body, _ := strings.Cut(output, "----\n")
		id, _, _ := strings.Cut(strings.TrimSpace(body), " ")
		diagnosticsByID[id] = body
		isStanding[getSeriesName(id)] = standingPattern.MatchString(body)
	}
	var reservations []AdministrativeReservation
	for _, row := range r.listUserRows() {
		diagnostics := diagnosticsByID[row.ID]
		if isStanding[getSeriesName(row.ID)] {
			continue
		}
		reservations = append(reservations, AdministrativeReservation{
			ID:             row.ID,
			StartTime:      row.StartTime,
			Start:          r.resolveOffset(row.Start),
			End:            r.resolveOffset(row.End),
			Duration:       row.DurationText,
			length:         row.Duration,
			NodeCount:      row.NodeCount,
			ACL:            findSubmatch(aclLinePattern, diagnostics),
			HostExpression: findSubmatch(hostListPattern, diagnostics),
		})
	}
	return reservations
}

// findSubmatch returns the first capture group of pattern in text, trimmed, or "".
func findSubmatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}

// listUserRows returns the rows of showres for the reservations of type User.
func (r *ReservationReport) listUserRows() []snapshot.ReservationRow {
	var rows []snapshot.ReservationRow
	for line := range strings.Lines(r.Showres) {
		if row, isRow := snapshot.ParseReservationRow(strings.Fields(line)); isRow && row.Type == "User" {
			rows = append(rows, row)
		}
	}
	return rows
}

// resolveOffset converts a Start or End of showres to a time. It returns the zero time for INFINITY.
func (r *ReservationReport) resolveOffset(offset policy.Duration) time.Time {
	if max(offset, -offset) == policy.Forever {
		return time.Time{}
	}
	return r.Time.Add(time.Duration(offset) * time.Second)
}

// ListUnowned returns the administrative reservations that qpolicy did not create.
func (r *ReservationReport) ListUnowned() []AdministrativeReservation {
	return slices.DeleteFunc(r.listAdministrative(), func(reservation AdministrativeReservation) bool {
		_, isOwned := reservation.recoverCall()
		return isOwned
	})
}

// ListOwned returns the reservations that qpolicy created.
func (r *ReservationReport) ListOwned() []plan.OwnedReservation {
	var owned []plan.OwnedReservation
	for _, reservation := range r.listAdministrative() {
		if call, isOwned := reservation.recoverCall(); isOwned {
			owned = append(owned, plan.OwnedReservation{ID: reservation.ID, Call: call, Defect: reservation.findDefect(call, r.Time)})
		}
	}
	return owned
}

// ListOwnedCalls returns the setres call of each reservation that qpolicy created. A call has nil Arguments if its definition
// cannot be recovered from Maui's output.
func (r *ReservationReport) ListOwnedCalls() []setres.Call {
	var calls []setres.Call
	for _, reservation := range r.ListOwned() {
		calls = append(calls, reservation.Call)
	}
	return calls
}

// setresOptions maps the types of ACL entry that diagnose prints to the options of setres.
var setresOptions = map[string]string{"USER": "-u", "GROUP": "-g", "ACCT": "-a", "CLASS": "-q"}

// recoverCall derives the setres call that created r from its ID, its host expression, and an ACL such as
// "USER==ann+:==bob+". isOwned is false if qpolicy did not create it.
func (r AdministrativeReservation) recoverCall() (call setres.Call, isOwned bool) {
	aclOptions := map[string][]string{}
	for entry := range strings.FieldsSeq(r.ACL) {
		entryType, names, _ := strings.Cut(entry, "==")
		for name := range strings.SplitSeq(names, ":==") {
			option := setresOptions[entryType]
			aclOptions[option] = append(aclOptions[option], strings.TrimSuffix(name, "+"))
		}
	}
	call, isOwned = setres.RecoverCall(setres.TrimCounter(r.ID), aclOptions, r.HostExpression)
	call.NodeCount = r.NodeCount
	return call, isOwned
}

// inferServerLocation returns the server's time zone at the reservation's start: showres prints that time both
// as an offset from now and on the server's clock. It returns time.Local if that agrees, or if there is no offset.
func (r AdministrativeReservation) inferServerLocation() *time.Location {
	const zoneGranularity = 15 * time.Minute
	for _, year := range []int{r.Start.Year(), r.Start.Year() - 1, r.Start.Year() + 1} {
		wallTime, err := time.Parse("2006 Mon Jan 2 15:04:05", fmt.Sprint(year, " ", r.StartTime))
		offset := wallTime.Sub(r.Start).Round(zoneGranularity)
		_, localOffset := r.Start.Zone()
		if !r.Start.IsZero() && err == nil && offset.Abs() < 24*time.Hour && int(offset.Seconds()) != localOffset {
			return time.FixedZone("server", int(offset.Seconds()))
		}
	}
	return time.Local
}

// findDefect describes the first way in which r, as Maui prints it, differs from call, the setres call that was recovered from
// its ID: in its start, duration, end, hosts or ACL, or by having no nodes. It returns "" if there is none. now is the time of
// Maui's output.
func (r AdministrativeReservation) findDefect(call setres.Call, now time.Time) string {
	const (
		tolerance          = 5 * time.Minute // for relative times
		maxPrintedDuration = 99 * 24 * time.Hour
		maxPrintedLength   = 900 // diagnose truncates the ACL and the host expression near 1024 characters
	)
	location := r.inferServerLocation()
	from := call.Reservation.From.Value.In(location)
	until := call.Reservation.Until.Value.In(location)
	duration := time.Duration(r.length) * time.Second
	isFinite := r.length != policy.Forever
	switch {
	case from.After(now) && r.StartTime != from.Format("Mon Jan 2 15:04:05"):
		return "it starts on " + r.StartTime + " in the server's time zone"
	case from.After(now) && (isFinite && duration != until.Sub(from) || !isFinite && until.Sub(from) < maxPrintedDuration):
		return "its duration is " + r.Duration
	case !from.After(now) && r.Start.Sub(now) > tolerance: // setres replaces a start in the past with the current time
		return "it has not started"
	case r.End.IsZero() && until.Sub(now) < maxPrintedDuration, !r.End.IsZero() && r.End.Sub(until).Abs() > tolerance:
		return "it ends at another time"
	case call.Arguments == nil && max(len(r.ACL), len(r.HostExpression)) < maxPrintedLength:
		return "its hosts or its ACL do not match the checksum in its name"
	case r.NodeCount == 0:
		return "it has no nodes"
	}
	return ""
}
