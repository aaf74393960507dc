package allocation

import (
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Policy is a NODEALLOCATIONPOLICY.
type Policy uint8

// The policies.
const (
	LastAvailable Policy = iota
	FirstAvailable
	MinResource
	Priority
	CPULoad
	Fastest
	MaxBalance
	ReverseOrder // not configurable: Maui's fallback, which takes the last nodes first
)

// readPolicy returns NODEALLOCATIONPOLICY, or LastAvailable for a value that is not modelled.
func readPolicy(parameters policy.Settings) Policy {
	switch setting.Maui.NodeAllocationPolicy.Get(parameters) {
	case "FIRSTAVAILABLE":
		return FirstAvailable
	case "MINRESOURCE":
		return MinResource
	case "PRIORITY":
		return Priority
	case "CPULOAD":
		return CPULoad
	case "FASTEST":
		return Fastest
	case "MAXBALANCE":
		return MaxBalance
	default:
		return LastAvailable
	}
}

// prefersLastNode reports whether the later of two equal nodes is allocated first.
func (p Policy) prefersLastNode() bool {
	return p != FirstAvailable && p != Priority && p != Fastest && p != MaxBalance
}

// ForReservation returns the policy that Maui applies in place of p to allocate a reservation.
func (p Policy) ForReservation(startsInFuture bool) Policy {
	switch {
	case p == LastAvailable:
		return ReverseOrder
	case p == CPULoad && startsInFuture:
		return MinResource
	default:
		return p
	}
}

// ForNamedPartition returns the policy of a named partition, which does not inherit
// NODEALLOCATIONPOLICY. Only LASTAVAILABLE still applies, because it sorts the candidates beforehand.
func (p Policy) ForNamedPartition() Policy {
	if p == LastAvailable {
		return p
	}
	return ReverseOrder
}
