// Package reservation holds the rules about standing (SRCFG) and dated reservations: which nodes they reserve, when,
// and for which jobs. Moab's reservations behave differently, so none of the rules applies to Moab.
package reservation

import (
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule {
	return []*lint.Rule{
		hostlistNumericRange, hostlistUnanchored, hostlistMatchesNothing,
		reservationEmpty, reservationTaskIsNode, reservationShrinks, reservationTakesEveryHost, tooManyReservations,
		reservationEndsBeforeStart, reservationSkipsNights, reservationIgnoresTimes, reservationDepthShort, resdepthTooSmall,
		reservationAdmitsNobody, reservationAdmitsAllOthers, reservationUnknownName, reservationAccessIsOr, reservationMinusGrants,
		reservationDoesNotConfine, reservationsShutEachOtherOut,
		reservationExpired, datedReservationEmpty,
	}
}

// Incomplete SRCFG lines, which the examples finish.
const (
	withoutHosts  = "SRCFG[a] PERIOD=INFINITY USERLIST=alice "
	withoutACL    = "SRCFG[a] PERIOD=INFINITY HOSTLIST=^node2$ "
	withoutWindow = "SRCFG[a] HOSTLIST=^node2$ USERLIST=alice "
)

// wellFormedReservations are the reservations without a line that Maui skips or misreads. Such a line has
// its own finding, and what the reservation then lacks is only a consequence.
var wellFormedReservations = &lint.Analysis[[]*maui.Reservation]{Compute: func(p *lint.Pass) []*maui.Reservation {
	isFaultyLine := map[diag.Range]bool{}
	hasFaultyStatement := map[string]bool{} // by reservation name
	for _, entry := range p.StatementLog {
		if entry.Rule == "" || entry.Status == policy.Applied || entry.Status == policy.Overridden || !entry.Range.IsValid() {
			continue
		}
		line := entry.Range.Line()
		if isFaultyLine[line] {
			continue
		}
		isFaultyLine[line] = true
		keyword, rest, _ := strings.Cut(strings.TrimSpace(line.Text()), "[")
		if strings.HasPrefix(strings.ToUpper(keyword), "SR") && keyword != "SRNAME" {
			name, _, _ := strings.Cut(rest, "]")
			hasFaultyStatement[name] = true
		}
	}
	isOnFaultyLine := func(s policy.Setting) bool { return s.Range.IsValid() && isFaultyLine[s.Range.Line()] }
	return slices.DeleteFunc(slices.Clone(p.MauiConfig().Reservations), func(r *maui.Reservation) bool {
		return hasFaultyStatement[r.Name] || slices.ContainsFunc(r.Settings, isOnFaultyLine)
	})
}}

// collectReservedNodes returns the nodes of which r reserves all or some processors.
func collectReservedNodes(r *maui.Reservation) *bitset.BitSet {
	nodes := r.Nodes.Clone()
	for index := range r.PartialCores {
		nodes.Set(uint(index))
	}
	return nodes
}

// formatNodes returns a compressed host list, or the node count if that list is too long for a message.
func formatNodes(p *lint.Pass, nodes *bitset.BitSet) string {
	const maxLength = 60
	if list := hostlist.Compress(p.MauiConfig().ListNodeNames(nodes)); len(list) <= maxLength {
		return list
	}
	return diag.FormatCount(int(nodes.Count()), "node")
}
