package torque

import (
	"math"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// findLimitedResource returns the job's value that a limit on resource checks, and whether it has one. Unless includeDefaults
// is true, a value from resources_default does not count. procct is computed from nodes and procs, with a routing queue's
// defaults for those.
func (j *job) findLimitedResource(resource string, includeDefaults bool) (policy.Setting, bool) {
	if resource == "procct" {
		return j.computeProcct(), includeDefaults || !j.isProcctDefaulted
	}
	resources := j.ownResources
	if includeDefaults {
		resources = j.resources
	}
	if value := resources.Find(resource); value != nil {
		return *value, true
	}
	return policy.Setting{}, false
}

// computeProcct returns the procct setting: the sum of the processors of nodes and procs, even if those are a routing queue's
// defaults, or 0 if both are unset.
func (j *job) computeProcct() policy.Setting {
	var cores int64
	procct := policy.Setting{Name: "procct"}
	if procs := setting.Resource.Procs.Find(j.resources); procs != nil {
		cores = toMagnitude(procs.Value)
		procct.Range = procs.Range
	}
	if nodes := setting.Resource.Nodes.Find(j.resources); nodes != nil {
		cores += j.measureNodes(nodes.Value).coreCount
		procct.Range = nodes.Range
	}
	procct.Value = policy.Int(cores)
	return procct
}

// checkMinimums applies resources_min. Before Torque 6.1, defaults count only under queue_centric_limits.
func (j *job) checkMinimums(q *queue) *failedCheck {
	includeDefaults := j.server.release.behavior.ChecksDefaultsAgainstMin || len(q.minimums) > 0 && bool(setting.Server.QueueCentricLimits.Get(j.server.cluster.Server))
	for _, limit := range q.minimums {
		if requested, exists := j.findLimitedResource(limit.resource, includeDefaults); exists && j.comparer.violatesLimit(limit, reason.BelowMin, requested.Value) {
			return newLimitFailure(reason.BelowMin, limit, requested)
		}
	}
	return nil
}

// checkMaximums applies resources_max. In an execution queue, Torque's error names nodes only if no other resource exceeds its
// limit. It ignores the values that come from resources_default.
func (j *job) checkMaximums(q *queue) *failedCheck {
	var failure *failedCheck
	for _, limit := range q.maximums {
		requested, exists := j.findLimitedResource(limit.resource, false)
		if !exists || !j.comparer.exceedsMaximum(q, limit, requested.Value) {
			continue
		}
		failure = newLimitFailure(reason.AboveMax, limit, requested)
		if limit.resource != "nodes" || !q.isExecution {
			break
		}
	}
	return failure
}

// newLimitFailure returns the failure of the requested value against limit, with the source ranges of both.
func newLimitFailure(code reason.Code, limit resourceSetting, requested policy.Setting) *failedCheck {
	return &failedCheck{
		code:          code,
		queue:         limit.owner,
		source:        limit.Range,
		requestSource: requested.Range,
		resource:      limit.resource,
		requested:     requested.Value,
		limit:         limit.Value,
	}
}

// nodeSpecSize is the size of a node specification.
type nodeSpecSize struct {
	nodeCount, coreCount int64
	// slotCount is coreCount as checkClusterSize counts it: a part that is a bare number inherits the
	// ppn of the part before it.
	slotCount int64
}

// measureNodeSpec returns the node and processor counts of a node specification. Like Torque it does not validate
// spec: a routing queue accepts one that cannot be parsed.
func measureNodeSpec(spec string) nodeSpecSize {
	var size nodeSpecSize
	inheritedPPN := int64(1)
	for part := range strings.SplitSeq(spec, "+") {
		nodeCount := int64(1)
		if scan.StartsWithDigit(part) {
			nodeCount = parseLeadingNumber(part)
		}
		ppn := int64(1)
		if _, ppnText, hasPPN := strings.Cut(part, ":ppn="); hasPPN {
			ppn = parseLeadingNumber(ppnText)
		}
		if !scan.StartsWithDigit(part) || strings.Contains(part, ":") {
			inheritedPPN = ppn
		}
		size.nodeCount += nodeCount
		size.coreCount = min(size.coreCount+max(nodeCount, 1)*ppn, math.MaxInt64/2)
		size.slotCount = min(size.slotCount+nodeCount*inheritedPPN, math.MaxInt64/2)
	}
	return size
}

// parseLeadingNumber returns the decimal number at the start of text, at most math.MaxInt32, or 0 if there is none.
func parseLeadingNumber(text string) int64 {
	if !scan.StartsWithDigit(text) {
		return 0
	}
	number, _, _ := scan.CutUnsigned(text) // it saturates on overflow
	return min(number, math.MaxInt32)
}
