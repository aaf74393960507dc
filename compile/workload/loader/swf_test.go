package loader

import (
	"fmt"
	"testing"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/policy"
)

// formatTraceLine returns an SWF record of user 3 and group 4 that requests 2048 KiB for each processor.
func formatTraceLine(id, submit, wait, runtime, processors, walltime, status, queue int) string {
	return fmt.Sprintf("%d %d %d %d %d 1.5 -1 -1 %d 2048 %d 3 4 -1 %d -1 -1 -1\n", id, submit, wait, runtime, processors, walltime, status, queue)
}

var sampleTrace = fmt.Sprintf("; UnixStartTime: %d\n; TimeZone: 0\n; TimeZoneString: Europe/Stockholm\n; Queue: 1 long (days)\n\n", noon) +
	formatTraceLine(1, 0, 5, 100, 6, 600, 1, 1) +
	formatTraceLine(2, 10, 5, -1, 1, 600, 5, 1) +
	formatTraceLine(3, 20, 5, 50, 1, 600, 2, 1) +
	"4 30 5\n" +
	formatTraceLine(5, 40*86400, 0, 70, 7, -1, 0, 2)

func TestLoad_SWF(t *testing.T) {
	loaded := must(loadText(sampleTrace))
	assertEqual(t, formatHistory(loaded), []string{"1 3600 3605 100", fmt.Sprintf("5 %d %[1]d 70", 40*86400+7200)})
	assertEqual(t, loaded.Jobs[1], policy.Job{
		ID: "5", Submit: loaded.Jobs[1].Submit, User: "user3", Group: "group4", Queue: "2",
		Nodes: policy.NodeSpec{{Count: 7, PPN: 1}}, TaskMemory: 2, Walltime: 70, Runtime: 70, Failed: true,
	})
	assertEqual(t, loaded.Skipped, []workload.SkippedRecords{
		{Reason: "cancelled before it started", Count: 1, First: "in:7"},
		{Reason: "part of a job that has a line for the whole", Count: 1, First: "in:8"},
		{Reason: "not a line of 18 numbers", Count: 1, First: "in:9", MayHaveRun: true},
	})
	assertEqual(t, must(loadText(formatTraceLine(1, 0, -1, 5, 1, 9, 1, 1))).StartTimes, nil)
}

func FuzzSWF(f *testing.F) { fuzzLoad(f, sampleTrace) }

func BenchmarkSWF(b *testing.B) {
	benchmarkLoad(b, "", func(i int) string { return formatTraceLine(i, i, 5, i%3600, 1+i%64, 3600, 1, 1) })
}
