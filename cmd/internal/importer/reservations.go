package importer

import (
	"context"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/policy"
)

// AddLiveReservations adds to target the dated reservations that qpolicy created in the running Maui. It returns a
// warning for each administrative reservation that it does not add, or one if Maui's reservations cannot be read.
func AddLiveReservations(ctx context.Context, cluster client.Cluster, target *policy.Cluster) (warnings []string) {
	report, err := cluster.ReadReservations(ctx)
	if err != nil {
		return []string{fmt.Sprintf("Maui's dated reservations are unknown, so none is imported (%v)", err)}
	}
	for _, reservation := range report.ListUnowned() {
		warnings = append(warnings, fmt.Sprintf("reservation %s is not imported: qpolicy did not create it, and leaves it alone", reservation.ID))
	}
	return append(warnings, AddReservations(target, report.ListOwnedCalls())...)
}

// AddReservations adds to target the dated reservation of each call that a policy for target can reproduce. It
// returns a warning for each other call.
func AddReservations(target *policy.Cluster, calls []setres.Call) (warnings []string) {
	if len(calls) == 0 {
		return nil
	}
	candidate := *target
	candidate.DatedReservations = policy.OrderedMap[policy.DatedReservation]{}
	for _, call := range calls {
		if call.Arguments != nil {
			candidate.DatedReservations.Put(call.Reservation.Name, call.Reservation)
		}
	}
	isImported := map[string]bool{}
	for _, call := range setres.ListCalls(maui.New(&candidate)) {
		if slices.ContainsFunc(calls, func(original setres.Call) bool { return original.Name == call.Name }) {
			target.DatedReservations.Put(call.Reservation.Name, call.Reservation)
			isImported[call.Name] = true
		}
	}
	for _, call := range calls {
		if !isImported[call.Name] {
			warnings = append(warnings, fmt.Sprintf("reservation %s is not imported, so apply would release it: "+
				"its definition is incomplete, names an unknown host, or has a later version", call.Name))
		}
	}
	return warnings
}
