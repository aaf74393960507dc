package loader

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/lang/accounting"
	"github.com/qpolicy/qpolicy/policy"
)

// hostUseResolution is the shortest idle time, in seconds, that Workload.HostUse records.
const hostUseResolution = 3600

// addHostUse records that a run used the hosts of slots. Runs arrive nearly in the order of their ends, so
// merging with the last intervals keeps the lists short.
func (r *accountingReader) addHostUse(slots []policy.Slots, run *accounting.Run) {
	for _, hostSlots := range slots {
		intervals := r.hostUse[hostSlots.Host]
		if intervals == nil {
			intervals = new([]workload.Interval)
			r.hostUse[strings.Clone(hostSlots.Host)] = intervals
		}
		merged := workload.Interval{Start: run.StartTime, End: run.EndTime}
		count := len(*intervals)
		for ; count > 0; count-- {
			last := (*intervals)[count-1]
			if merged.Start-last.End >= hostUseResolution || last.Start-merged.End >= hostUseResolution {
				break
			}
			merged = workload.Interval{Start: min(merged.Start, last.Start), End: max(merged.End, last.End)}
		}
		*intervals = append((*intervals)[:count], merged)
	}
}

// finishHostUse converts the recorded intervals in place to the server's local time, and returns them as the value of
// Workload.HostUse. It must be called only once.
func (r *accountingReader) finishHostUse() map[string][]workload.Interval {
	hostUse := make(map[string][]workload.Interval, len(r.hostUse))
	for host, intervals := range r.hostUse {
		for i, interval := range *intervals {
			offset := r.utcOffsets.findOffset(interval.Start)
			(*intervals)[i] = workload.Interval{Start: interval.Start + offset, End: interval.End + offset}
		}
		hostUse[host] = *intervals
	}
	return hostUse
}
