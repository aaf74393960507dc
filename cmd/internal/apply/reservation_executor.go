package apply

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/planner"
	"github.com/qpolicy/qpolicy/emit/format"
	planreport "github.com/qpolicy/qpolicy/emit/plan"
	"github.com/qpolicy/qpolicy/engine/maui/setres"
)

// updateReservations creates and releases Maui reservations until those that qpolicy created match the proposal, and verifies
// the result. It compares again instead of following the plan, because a killed Maui restarts with the reservations of its last
// checkpoint. If the backup of an apply has no reservations yet, it saves them there first. A failure to read them is an error
// only if some may have to change. A reservation whose definition is unknown is added to the final report.
func (e *executor) updateReservations(ctx context.Context) error {
	state := &e.proposal.Reservations
	if state.Live == nil && !state.IsManaged {
		return nil
	}
	report, err := e.Cluster.ReadReservations(ctx)
	if err != nil {
		if len(state.ListPending()) > 0 || !e.proposal.Changes.Reservations.IsEmpty() {
			return fmt.Errorf("cannot read Maui's reservations: %w", err)
		}
		if e.proposal.Showconfig != "" && e.backup.IsMauiModified {
			e.addException("Not verified, because they cannot be read: Maui's reservations (%v).", err)
		}
		return nil
	}
	if e.backup.Reservations == nil && !e.proposal.IsRollback { // Maui did not answer before its restart
		e.backup.SetReservations(report)
		if err := e.backup.Save(); err != nil {
			return err
		}
	}
	changes := planner.CompareReservations(report.ListOwned(), state.Desired)
	if changes.IsEmpty() {
		return nil
	}
	var desired []setres.Call // without those that cannot be created
	for _, call := range state.Desired {
		if call.Arguments != nil || !slices.ContainsFunc(changes.Creations, func(missing setres.Call) bool { return missing.Name == call.Name }) {
			desired = append(desired, call)
			continue
		}
		e.addResidualDifference("Not restored: reservation %s, whose definition diagnose -r did not show. Apply its policy again.", call.Name)
	}
	if err := e.createReservations(ctx, report, desired); err != nil {
		return err
	}
	return e.releaseReservations(ctx, desired)
}

// createReservations runs setres for each call of desired that report lacks.
func (e *executor) createReservations(ctx context.Context, report *client.ReservationReport, desired []setres.Call) error {
	for _, call := range planner.CompareReservations(report.ListOwned(), desired).Creations {
		e.logProgress("%s", planreport.FormatSetresCommand(call))
		if err := e.Cluster.CreateReservation(ctx, call); err != nil {
			return err
		}
	}
	return nil
}

// releaseReservations releases the reservations that qpolicy created and that desired lacks, and verifies that. It
// fails, and releases none, unless Maui reports every reservation of desired.
func (e *executor) releaseReservations(ctx context.Context, desired []setres.Call) error {
	report, err := e.Cluster.ReadReservations(ctx)
	if err != nil {
		return err
	}
	changes := planner.CompareReservations(report.ListOwned(), desired)
	if len(changes.Creations) > 0 {
		missing := changes.Creations[0]
		defect := "showres does not list it"
		for _, release := range changes.Releases {
			if release.Call.Name == missing.Name && release.Defect != "" {
				defect = release.Defect
			}
		}
		return fmt.Errorf("reservation %q is not as planned after setres: %s", missing.Reservation.Name, defect)
	}
	if len(changes.Releases) == 0 {
		return nil
	}
	for _, release := range changes.Releases {
		e.logProgress("%s", planreport.FormatReleaseCommand(release))
		if err := e.Cluster.ReleaseReservation(ctx, release.ID); err != nil {
			return err
		}
	}
	if report, err = e.Cluster.ReadReservations(ctx); err != nil {
		return err
	}
	if remaining := planner.CompareReservations(report.ListOwned(), desired); !remaining.IsEmpty() {
		return fmt.Errorf("read back, Maui's reservations are not as planned; still needed: %s", format.JoinTruncated(planreport.FormatReservationCommands(remaining)))
	}
	return nil
}

// recordLostReservations logs, and adds to the backup's LostReservations, each reservation of before that qpolicy did not
// create and that Maui no longer has after a restart. before is nil if Maui did not answer; the backup's reservations then
// replace it. It omits a reservation that has ended, and does not save the backup. If Maui cannot be read, it only adds a line
// to the final report.
func (e *executor) recordLostReservations(ctx context.Context, before *client.ReservationReport) {
	if before == nil {
		before = e.backup.GetReservations()
	}
	if before == nil || len(before.ListUnowned()) == 0 {
		return
	}
	after, err := e.Cluster.ReadReservations(ctx)
	if err != nil {
		e.addException("Check with showres that Maui's restart kept the reservations that qpolicy does not own (%v).", err)
		return
	}
	formatKey := func(reservation client.AdministrativeReservation) string {
		return strings.Join([]string{reservation.ID, reservation.StartTime, reservation.Duration}, " ")
	}
	isKept := map[string]bool{}
	for _, reservation := range after.ListUnowned() {
		isKept[formatKey(reservation)] = true
	}
	for _, reservation := range before.ListUnowned() {
		hasEnded := !reservation.End.IsZero() && !reservation.End.After(after.Time)
		if !isKept[formatKey(reservation)] && !hasEnded && !slices.Contains(e.backup.LostReservations, reservation.String()) {
			e.logProgress("Maui's restart lost reservation %s", reservation)
			e.backup.LostReservations = append(e.backup.LostReservations, reservation.String())
		}
	}
}

// addLostReservationExceptions adds a line to the final report for each reservation that a restart of Maui by this
// apply, or by its rollback, has lost.
func (e *executor) addLostReservationExceptions() {
	for _, description := range e.backup.LostReservations {
		e.addException("Lost in Maui's restart, and not qpolicy's to create: reservation %s. Run setres again, "+
			"and restart Maui with SIGTERM or schedctl -k, which save its reservations.", description)
	}
}
