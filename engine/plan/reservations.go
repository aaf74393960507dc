package plan

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
)

// OwnedReservation is an administrative reservation that qpolicy created.
type OwnedReservation struct {
	ID   string // "" if it was read from a script
	Call setres.Call
	// Defect says how the daemon's report differs from the dates and the checksum in the name, or is "".
	Defect string
}

// ReservationChanges are the calls that make the owned reservations match a site. The creations must
// precede the releases, so that no node is unprotected in between.
type ReservationChanges struct {
	Creations []setres.Call
	Releases  []OwnedReservation
}

// IsEmpty reports whether there is nothing to create or release.
func (r ReservationChanges) IsEmpty() bool { return len(r.Creations)+len(r.Releases) == 0 }

// CompareReservations returns the reservations to create and release so that live has exactly one for each setres call of
// desired. It replaces one that has a defect or too few nodes, if the call has arguments, and ignores those that have ended by
// now without a defect.
func CompareReservations(live []OwnedReservation, desired []setres.Call, now policy.DateTime) ReservationChanges {
	missing := map[string]setres.Call{}
	for _, call := range desired {
		if call.Reservation.Until.Value > now {
			missing[call.Name] = call
		}
	}
	var changes ReservationChanges
	for _, reservation := range live {
		call, isMissing := missing[reservation.Call.Name]
		if count := reservation.Call.NodeCount; isMissing && reservation.ID != "" && count < call.NodeCount {
			reservation.Defect = fmt.Sprintf("it has %d of its %d nodes", count, call.NodeCount)
		}
		switch {
		case reservation.Defect == "" && reservation.Call.Reservation.Until.Value <= now:
		case isMissing && (reservation.Defect == "" || call.Arguments == nil): // without arguments it cannot be replaced
			delete(missing, call.Name)
		default:
			changes.Releases = append(changes.Releases, reservation)
		}
	}
	for _, call := range desired {
		if _, isMissing := missing[call.Name]; isMissing {
			changes.Creations = append(changes.Creations, call)
			delete(missing, call.Name)
		}
	}
	return changes
}

// AddReservations adds reservation changes to the plan. A creation and a release with the same reservation name
// are one changed object.
func (c *Changes) AddReservations(changes ReservationChanges) {
	c.Reservations = changes
	releases := slices.Clone(changes.Releases)
	for _, call := range changes.Creations {
		var before, after policy.Cluster
		name := call.Reservation.Name
		after.DatedReservations.Put(name, call.Reservation)
		index := slices.IndexFunc(releases, func(release OwnedReservation) bool { return release.Call.Reservation.Name == name })
		if index < 0 {
			c.Objects = append(c.Objects, groupByObject(clusterdiff.Compare(&before, &after))...)
			continue
		}
		before.DatedReservations.Put(name, releases[index].Call.Reservation)
		object := Object{Kind: clusterdiff.Changed, Scope: policy.DatedReservationScope, Name: name}
		if defect := releases[index].Defect; defect != "" {
			object.Edits = append(object.Edits, Edit{Setting: "state", Old: policy.Text(defect), New: policy.Text("created again")})
		}
		for _, difference := range clusterdiff.Compare(&before, &after) {
			object.Edits = append(object.Edits, newEdit(difference.Old, difference.New))
		}
		c.Objects = append(c.Objects, object)
		releases = slices.Delete(releases, index, index+1)
	}
	for _, release := range releases {
		c.Objects = append(c.Objects, Object{Kind: clusterdiff.Removed, Scope: policy.DatedReservationScope, Name: release.Call.Reservation.Name})
	}
}
