package snapshot

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// isNodeReservationRow reports whether words are a row of showres -n: NodeName Type ReservationID JobState Task Start Duration.
func isNodeReservationRow(words []string) bool {
	return len(words) >= 7 && parseCount(words[4]) >= 0 && outputline.IsDuration(words[5]) && outputline.IsDuration(words[6])
}

// ReservationRow is a row of showres: ReservationID Type S Start End Duration N/P StartTime.
type ReservationRow struct {
	ID, Type             string
	IsRunning            bool
	Start, End, Duration policy.Duration // Start and End are relative to now; INFINITY is policy.Forever, with its sign
	DurationText         string
	NodeCount, CoreCount int
	StartTime            string // in the server's time zone, with single spaces and no year: "Mon Mar 5 08:00:00"
}

// ParseReservationRow parses the words of one line of showres.
func ParseReservationRow(words []string) (row ReservationRow, isRow bool) {
	if len(words) < 7 || !outputline.IsDuration(words[3]) || !outputline.IsDuration(words[4]) {
		return row, false
	}
	nodeCount, coreCount, isRow := strings.Cut(words[6], "/")
	return ReservationRow{
		ID: words[0], Type: words[1], IsRunning: words[2] == "R" || words[2] == "S",
		Start: parseDuration(words[3]), End: parseDuration(words[4]), Duration: parseDuration(words[5]), DurationText: words[5],
		NodeCount: max(parseCount(nodeCount), 0), CoreCount: max(parseCount(coreCount), 0), StartTime: strings.Join(words[7:], " "),
	}, isRow
}

// readShowres adds the reservations of showres to the snapshot, or completes them. That output has a row for each reservation,
// or with -n for each reserved node.
func (r *stateReader) readShowres(file *diag.File) {
	for line, words := range r.iterateRows(file) {
		switch row, isRow := ParseReservationRow(words); {
		case isNodeReservationRow(words):
			start := parseDuration(words[5])
			r.addReservedNode(policy.LiveReservation{
				Name: words[2], Range: line, IsJobReservation: words[1] == "Job", Running: words[3] == "Running" || words[3] == "Starting",
				Start: start, End: min(start+parseDuration(words[6]), policy.Forever),
			}, policy.Slots{Host: words[0], Cores: parseCount(words[4])})
		case isRow:
			reservation := r.getOrCreateReservation(policy.LiveReservation{
				Name: row.ID, Range: line, IsJobReservation: row.Type == "Job", Running: row.IsRunning, Start: row.Start, End: row.End,
			})
			reservation.Nodes = row.NodeCount
			reservation.Cores = row.CoreCount
			r.hasReservationTotals[reservation.Name] = true
		}
	}
}

// readChecknodeReservation adds host to the reservation on a line of checknode, such as "Job '110'(x1)  -00:00:20 -> 00:29:40
// (00:30:00)". It stores the reservation if that is new. A line without a name and a start before "->" is ignored.
func (r *stateReader) readChecknodeReservation(host string, line diag.Range, words []string) {
	arrowIndex := slices.Index(words, "->")
	if arrowIndex < 2 {
		return
	}
	name, taskCount, _ := strings.Cut(strings.Trim(words[1], "')"), "'(x")
	reservation := policy.LiveReservation{Name: name, Range: line, IsJobReservation: words[0] == "Job", Start: parseDuration(words[arrowIndex-1]), End: parseDuration(findWordAfter(words, "->"))}
	reservation.Running = reservation.IsJobReservation && reservation.Start <= 0
	r.addReservedNode(reservation, policy.Slots{Host: host, Cores: max(parseCount(taskCount), 0)})
}

// getOrCreateReservation returns the stored reservation with the name of parsed, and stores parsed if there is none.
// The pointer is valid until the next reservation is added.
func (r *stateReader) getOrCreateReservation(parsed policy.LiveReservation) *policy.LiveReservation {
	index, found := r.reservationIndexes[parsed.Name]
	if !found {
		index = len(r.Reservations)
		r.reservationIndexes[parsed.Name] = index
		r.Reservations = append(r.Reservations, parsed)
	}
	return &r.Reservations[index]
}

// addReservedNode adds one node to a reservation, unless another output has already added it. It stores parsed if
// the reservation is new, and updates the totals unless showres has reported them.
func (r *stateReader) addReservedNode(parsed policy.LiveReservation, slots policy.Slots) {
	key := [2]string{parsed.Name, slots.Host}
	if r.seenReservedNodes[key] {
		return
	}
	r.seenReservedNodes[key] = true
	reservation := r.getOrCreateReservation(parsed)
	reservation.Slots = append(reservation.Slots, slots)
	if !r.hasReservationTotals[parsed.Name] {
		reservation.Nodes++
		reservation.Cores += slots.Cores
	}
}
