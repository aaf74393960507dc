package reservation

import (
	"fmt"
	"time"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// makeOutageExample returns a policy with a reservation on 5 March of year. selection holds the keys that select its nodes.
func makeOutageExample(selection, year string) lint.Example {
	return lint.Example{Policy: fmt.Sprintf(`cluster c { server = head, default_queue = batch }
nodes cpu { hosts = "n[1-4]", cores = 8, features = [ib] }
nodes old { hosts = "o1", cores = 8, features = [eth] }
queue batch { max { walltime = 1d } }
reservation outage { %s, from = "%s-03-05 08:00", until = "%[2]s-03-05 18:00", allow { nobody = true } }`, selection, year)}
}

var reservationExpired = &lint.Rule{
	Name:       "reservation-expired",
	Severity:   diag.Note,
	Summary:    "A dated reservation has ended.",
	Effect:     "It reserves nothing any more, and neither apply nor the built script creates it. This is the only rule that reads the clock.",
	Fix:        "Delete it from the policy.",
	Bad:        makeOutageExample("classes = [cpu]", "2020"),
	Good:       makeOutageExample("classes = [cpu]", "2037"),
	Schedulers: lint.Maui | lint.SlurmPolicy,
	Run: func(p *lint.Pass) {
		if p.Intent == nil {
			return
		}
		now := policy.NewDateTime(time.Now())
		for _, r := range p.Intent.Reservations.All() {
			if r.Until.IsSet && r.Until.Value <= now {
				p.Report(diag.Finding{Range: r.Until.Range, Message: fmt.Sprintf("reservation %q ended at %s", r.Name, r.Until.Value), Help: "delete it"})
			}
		}
	},
}

var datedReservationEmpty = &lint.Rule{
	Name:       "dated-reservation-empty",
	Severity:   diag.Error,
	Summary:    "A dated reservation selects no node.",
	Effect:     "It is not created, so jobs run on every node during its window.",
	Fix:        "Name its hosts, or request only as many nodes as have all of its features.",
	Bad:        makeOutageExample("nodes = 1, features = [ib, eth]", "2037"),
	Good:       makeOutageExample("nodes = 1, features = [ib]", "2037"),
	Schedulers: lint.Maui | lint.SlurmPolicy,
	Needs:      policy.NodesComponent,
	Run: func(p *lint.Pass) {
		reported := map[diag.Range]bool{} // the occurrences of one declaration share its range
		for _, r := range p.MauiConfig().ListDatedReservations(0) {
			if r.Nodes.Any() || len(r.PartialCores) > 0 || reported[r.Range] {
				continue
			}
			reported[r.Range] = true
			name := p.Cluster.DatedReservations.Get(r.Name).Declaration
			p.Report(diag.Finding{Range: r.HostsRange(), Message: fmt.Sprintf("reservation %q selects no node", name)})
		}
	},
}
