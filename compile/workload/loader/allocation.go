package loader

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/policy"
)

// parseAllocation returns the slots of a logged exec_host, and their total. PBS Pro writes 8 slots as "n1/0*8".
func parseAllocation(execHost string) (slots []policy.Slots, coreCount int) {
	if strings.Contains(execHost, "*") {
		var counter policy.SlotCounter
		for entry := range strings.SplitSeq(execHost, "+") {
			host, _, _ := strings.Cut(entry, "/")
			_, multiplier, _ := strings.Cut(entry, "*")
			cores, _ := strconv.ParseInt(multiplier, 10, 24)
			counter.Add(host, max(int(cores), 1))
		}
		slots = counter.Slots
	} else {
		slots = policy.ParseExecHost(execHost)
	}
	for _, hostSlots := range slots {
		coreCount += hostSlots.Cores
	}
	return slots, coreCount
}

// convertSlotsToSpec returns a request for as many hosts and cores as slots has, on any hosts with the features.
func convertSlotsToSpec(slots []policy.Slots, features []string) policy.NodeSpec {
	spec := make(policy.NodeSpec, len(slots))
	for i, hostSlots := range slots {
		spec[i] = policy.Chunk{Count: 1, PPN: hostSlots.Cores, Features: features}
	}
	slices.SortStableFunc(spec, func(a, b policy.Chunk) int { return b.PPN - a.PPN })
	return mergeEqualChunks(spec)
}

// mergeEqualChunks joins the adjacent chunks of spec that have equal PPN and Features, because Maui limits the parts of
// a request. No chunk may name a host.
func mergeEqualChunks(spec policy.NodeSpec) policy.NodeSpec {
	var merged policy.NodeSpec
	for _, chunk := range spec {
		if last := len(merged) - 1; last >= 0 && merged[last].PPN == chunk.PPN && slices.Equal(merged[last].Features, chunk.Features) {
			merged[last].Count += chunk.Count
		} else {
			merged = append(merged, chunk)
		}
	}
	return merged
}

// sumTaskMemory returns the total memory of "qsub -L" requests such as "2:lprocs=8:memory=10GB", as a value for
// mem=. It returns "" if they request none.
func sumTaskMemory(taskRequests []string) (string, error) {
	var totalMB int64
	for _, request := range taskRequests {
		countText, options, _ := strings.Cut(request, ":")
		taskCount, countErr := strconv.ParseInt(countText, 10, 24)
		for option := range strings.SplitSeq(options, ":") {
			text, isMemory := strings.CutPrefix(option, "memory=")
			if !isMemory {
				continue
			}
			value, err := job.ParseReportedResource("mem", text)
			size, isSize := value.(policy.Size)
			if countErr != nil || err != nil || !isSize {
				return "", errUnreadableTaskMemory
			}
			totalMB += taskCount * min(size.MB(), maxCompactValue)
		}
	}
	if totalMB == 0 {
		return "", nil
	}
	return fmt.Sprintf("%dmb", totalMB), nil
}

func hasHostName(spec policy.NodeSpec) bool {
	return slices.ContainsFunc(spec, func(chunk policy.Chunk) bool { return chunk.Host != "" })
}
