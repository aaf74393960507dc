// Package maui holds the rules about the settings of maui.cfg that Maui parses correctly but that do not work together.
// Moab's tables, defaults and inheritance differ, so none applies to Moab. Package reservation has the rules about SRCFG.
package maui

import (
	"fmt"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule {
	return []*lint.Rule{
		cpuloadStall, allocationPolicyStartsNothing, nodePolicyStrandsJobs, nodeRankingUnused, nodeUserLimitOffByOne,
		preemptorDeferred, preempteeEnded,
		mauiTableFull, featureNameCut,
		classHasNoQueue, nodecfgHasNoNode, nodeSetHasNoNodes, partitionHasNoNodes, nameNearMiss,
		qosUndefined, qosUnreachable, qosLimitIsNoOverride, qosFlagLiftsTooMuch,
		defaultNotInherited, defaultQOSShadows, partitionListRestrictsNothing, queueLosesReservations, partitionDeadlock,
		limitsContradict, hardLimitNeedsBackfill, idleLimitSpansQueues,
		priorityHasNoWeight, componentWeightZero, negativePriorityFlattened, queueTimeTargetSaturates, priorityWeightSwamps,
		fairshareIncomplete, fairshareTargetIsCap,
		everyoneIsAdmin,
	}
}

// reportCountedGroup reports several instances of one mistake as one finding: the first, with the count of the others' distinct
// locations in its message, and with their locations and edits. causes are further related locations. It reports nothing if
// instances is empty.
func reportCountedGroup(p *lint.Pass, instances []diag.Finding, causes ...diag.Related) {
	if len(instances) == 0 {
		return
	}
	primary := instances[0]
	primary.Related = nil
	isListed := map[diag.Range]bool{primary.Range: true}
	addLocations := func(locations ...diag.Related) {
		for _, location := range locations {
			if location.Range.IsValid() && !isListed[location.Range] {
				isListed[location.Range] = true
				primary.Related = append(primary.Related, location)
			}
		}
	}
	for _, other := range instances[1:] {
		addLocations(diag.Related{Range: other.Range, Message: other.Message})
		primary.Fix = append(primary.Fix, other.Fix...)
	}
	if otherCount := len(primary.Related); otherCount > 0 {
		primary.Message += fmt.Sprintf(" (and %d more)", otherCount)
	}
	for _, instance := range instances {
		addLocations(instance.Related...)
	}
	addLocations(causes...)
	p.Report(primary)
}
