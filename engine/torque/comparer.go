package torque

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// ComparisonRecorder is called each time that admission tests whether a quantity of the job is above a bound.
type ComparisonRecorder func(quantity string, requested, bound int64)

// comparer compares the values of a request with those of the configuration, as one release of Torque does. In a
// proof it records each comparison.
type comparer struct {
	behavior *policy.TorqueBehavior
	record   ComparisonRecorder // nil outside a proof
}

// isAbove reports whether requested exceeds bound, and records the comparison during a proof. Every comparison of a
// number in the request with one in the configuration must go through it, because the prover derives its regions from
// the recorded comparisons. quantity is a resource name, or "ppn", "gpus" and the like.
func (c comparer) isAbove(quantity string, requested, bound int64) bool {
	if c.record != nil {
		c.record(quantity, requested, bound)
	}
	return requested > bound
}

// violatesLimit reports whether requested is above limit (for code AboveMax) or below it (for
// BelowMin). Node specifications are compared by node count, except in old releases, and other text alphabetically.
func (c comparer) violatesLimit(limit resourceSetting, code reason.Code, requested policy.Value) bool {
	quantity := limit.resource
	amount := toMagnitude(requested)
	bound := toMagnitude(limit.Value)
	if limit.resource == "nodes" && !c.behavior.ComparesNodesAsText {
		quantity = "nodect"
		amount = measureNodeSpec(requested.String()).nodeCount
		bound = measureNodeSpec(limit.Value.String()).nodeCount
	} else if text, isText := requested.(policy.Text); isText {
		c.recordTextComparison(limit, string(text))
		order := strings.Compare(string(text), limit.Value.String())
		return code == reason.AboveMax && order > 0 || code == reason.BelowMin && order < 0
	}
	if code == reason.BelowMin {
		return !c.isAbove(quantity, amount, bound-1)
	}
	return c.isAbove(quantity, amount, bound)
}

// recordTextComparison records a comparison of nodes as text. Its result can change wherever the node
// count gains a digit or passes the leading digits of the limit, and with the first digit of ppn.
func (c comparer) recordTextComparison(limit resourceSetting, requested string) {
	if c.record == nil || limit.resource != "nodes" {
		return
	}
	const maxNodeCount = 1_000_000
	recordBounds := func(quantity, requested, limit string) {
		amount := parseLeadingNumber(requested)
		digits := strconv.FormatInt(parseLeadingNumber(limit), 10)
		for length, power := 1, int64(10); power <= maxNodeCount; length, power = length+1, power*10 {
			bound := parseLeadingNumber((digits + "000000")[:length])
			c.isAbove(quantity, amount, bound-1)
			c.isAbove(quantity, amount, bound)
			c.isAbove(quantity, amount, power-1)
		}
	}
	recordBounds("nodect", requested, limit.Value.String())
	_, requestedPPN, _ := strings.Cut(requested, ":ppn=")
	_, limitPPN, _ := strings.Cut(limit.Value.String(), ":ppn=")
	c.isAbove("ppn", max(parseLeadingNumber(requestedPPN), 1), 1)
	if limitPPN != "" {
		recordBounds("ppn", cmp.Or(requestedPPN, "1"), limitPPN)
	}
}

// exceedsMaximum reports whether requested is above an entry of resources_max in q. Torque ignores that of neednodes.
// An execution queue compares only the leading number of nodes with its own limit, and on some releases ignores that
// of procs.
func (c comparer) exceedsMaximum(q *queue, limit resourceSetting, requested policy.Value) bool {
	switch {
	case limit.resource == "neednodes", limit.resource == "procs" && q.isExecution && !c.behavior.EnforcesMaxProcs:
		return false
	case limit.resource == "nodes" && q.isExecution:
		// Only the queue's own limit applies, and only the leading numbers are compared.
		maximum := limit.Value.String()
		return limit.owner != nil && scan.StartsWithDigit(maximum) && c.isAbove("nodes", parseLeadingNumber(requested.String()), parseLeadingNumber(maximum))
	}
	return c.violatesLimit(limit, reason.AboveMax, requested)
}

// toMagnitude returns a numeric value in its smallest unit, or the leading number of any other value.
func toMagnitude(value policy.Value) int64 {
	if magnitude, isNumeric := policy.GetMagnitude(value); isNumeric {
		return magnitude
	}
	return parseLeadingNumber(value.String())
}
