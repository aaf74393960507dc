package planner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/build"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/policy"
)

// ReservationState holds the reservations of the running Maui, and those that a proposal leads to.
type ReservationState struct {
	Live    *client.ReservationReport // nil if they were not read, or could not be
	ReadErr error

	Desired []setres.Call
	// IsManaged is false if the target does not specify reservations. Desired then has the live ones, so
	// that a restart of Maui does not lose them.
	IsManaged bool
}

// ListPending returns the desired reservations that have not ended.
func (r *ReservationState) ListPending() []setres.Call {
	return CompareReservations(nil, r.Desired).Creations
}

// CompareReservations returns the reservations to create and to release, so that live, those that qpolicy created
// earlier, becomes desired. It omits those that have ended by now.
func CompareReservations(live []plan.OwnedReservation, desired []setres.Call) plan.ReservationChanges {
	return plan.CompareReservations(live, desired, policy.NewDateTime(time.Now()))
}

// addLiveReservations reads the running Maui's reservations into p. If isManaged, it adds to the plan the changes that
// lead to desired; otherwise the live ones become the desired ones. A failed read is stored in ReadErr, and noted in
// the plan if reservations might have to change.
func (p *Proposal) addLiveReservations(ctx context.Context, cluster client.Cluster, desired []setres.Call, isManaged bool) {
	state := &p.Reservations
	state.Desired = desired
	state.IsManaged = isManaged
	state.Live, state.ReadErr = cluster.ReadReservations(ctx)
	switch {
	case state.ReadErr != nil:
		if len(state.ListPending()) > 0 || isManaged && p.Showconfig != "" {
			p.skipReservations(fmt.Sprintf("Maui's are unknown (%v)", state.ReadErr))
		}
	case isManaged:
		p.Changes.AddReservations(CompareReservations(state.Live.ListOwned(), desired))
	default:
		state.Desired = state.Live.ListOwnedCalls()
		if len(state.Desired) > 0 {
			p.skipReservations("not in the site or the backup")
		}
	}
}

// addFileReservations adds to the plan the changes from the dated reservations of live to those of desired. If there are
// changes, and either site does not state its reservations, it adds a note instead.
func (p *Proposal) addFileReservations(live, desired *compile.Site) error {
	liveCalls, isLiveKnown, err := build.ListSetresCalls(live)
	if err != nil {
		return err
	}
	desiredCalls, isDesiredKnown, err := build.ListSetresCalls(desired)
	if err != nil {
		return err
	}
	var owned []plan.OwnedReservation
	for _, call := range liveCalls {
		owned = append(owned, plan.OwnedReservation{Call: call})
	}
	switch changes := CompareReservations(owned, desiredCalls); {
	case changes.IsEmpty():
	case !isLiveKnown:
		p.skipReservations("not compared, because the live state has no setres.sh from qpolicy build beside its maui.cfg")
	case !isDesiredKnown:
		p.skipReservations("not in the site")
	default:
		p.Changes.AddReservations(changes)
	}
	return nil
}

// skipReservations notes in the plan why dated reservations are not changed.
func (p *Proposal) skipReservations(reason string) {
	p.Changes.Skipped = append(p.Changes.Skipped, plan.Note{Text: "dated reservations: " + reason})
}

// refreshReservations reads Maui's reservations again into p, and reports whether those that qpolicy created still have the IDs
// that the proposal was computed from. It ignores those that have ended, and a failed read counts as no reservations.
func (p *Proposal) refreshReservations(ctx context.Context, cluster client.Cluster) (isUnchanged bool) {
	listIDs := func(report *client.ReservationReport) (ids []string) {
		if report != nil {
			for _, reservation := range CompareReservations(report.ListOwned(), nil).Releases {
				ids = append(ids, reservation.ID)
			}
		}
		return slices.Sorted(slices.Values(ids))
	}
	state := &p.Reservations
	previous := state.Live
	state.Live, state.ReadErr = cluster.ReadReservations(ctx)
	return slices.Equal(listIDs(previous), listIDs(state.Live))
}
