package loader

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

const noon = 1709553600 // 4 March 2024, 12:00 UTC

// formatRecord returns a line of an accounting log, written elapsed seconds after noon by a server whose UTC offset is hours.
// It appends ".head.example" to id.
func formatRecord(hours, elapsed int64, kind, id, message string) string {
	return fmt.Sprintf("%s;%s;%s.head.example;%s\n", time.Unix(noon+elapsed+hours*3600, 0).UTC().Format("01/02/2006 15:04:05"), kind, id, message)
}

// formatTimes returns the fields of a record of user ana in queue batch, with the given times in seconds after noon.
func formatTimes(queued, eligible, start int64) string {
	return fmt.Sprintf("user=ana group=bio queue=batch ctime=%d qtime=%[1]d etime=%d start=%d ", noon+queued, noon+eligible, noon+start)
}

// formatEndRecord returns an Ended record of user ana in queue batch, with the given times in seconds after noon, and the
// further fields in more. hours is the server's UTC offset.
func formatEndRecord(hours int64, id string, queued, eligible, start, end int64, more string) string {
	return formatRecord(hours, end, "E", id, fmt.Sprintf("%s%s end=%d", formatTimes(queued, eligible, start), more, noon+end))
}

// formatHistory returns each job's id, submit, real start and runtime, in seconds from noon.
func formatHistory(loaded *workload.Workload) (lines []string) {
	for i, job := range loaded.Jobs {
		lines = append(lines, fmt.Sprintf("%s %d %d %d", job.ID, job.Submit-noon, loaded.StartTimes[i]-noon, job.Runtime))
	}
	return lines
}

var sampleLog = formatRecord(0, 0, "Q", "1", "queue=batch") +
	formatRecord(0, 0, "Q", "2", "queue=batch") +
	formatRecord(0, 5, "D", "2", "requestor=ana@head") +
	formatRecord(0, 10, "S", "1", formatTimes(0, 0, 10)) +
	formatRecord(0, 70, "R", "1", "") +
	formatRecord(0, 80, "S", "1", formatTimes(0, 0, 80)) +
	formatEndRecord(0, "1", 0, 0, 80, 200, "Exit_status=0") +
	formatRecord(0, 201, "D", "1", "requestor=ana@head") +
	"03/04/2024 12:0\n" +
	formatRecord(0, 300, "Q", "3[]", "queue=batch") +
	formatEndRecord(0, "3[10]", 300, 300, 310, 320, "Exit_status=271") +
	formatEndRecord(0, "3[9]", 300, 300, 310, 330, "Resource_List.nodes=2:ppn=4 Resource_List.walltime=01:00:00") +
	formatEndRecord(0, "4", 100, 400, 410, 500, "") +
	formatEndRecord(0, "4", 100, 400, 410, 500, "") +
	formatRecord(0, 600, "Q", "5", "queue=batch") + formatRecord(0, 601, "A", "5", "Job deleted as result of dependency") +
	formatRecord(0, 610, "S", "6", formatTimes(600, 600, 610)) +
	formatRecord(0, 620, "Q", "7", "queue=batch") +
	formatRecord(0, 630, "E", "8", fmt.Sprintf("qtime=%d start=0 end=%d", noon, noon+630))

func TestLoad_AccountingJobLifecycle(t *testing.T) {
	loaded := must(loadText(sampleLog))
	assertEqual(t, formatHistory(loaded), []string{"1~1 0 10 60", "1 70 80 120", "3[9] 300 310 20", "3[10] 300 310 10", "4 400 410 90"})
	assertEqual(t, loaded.Skipped, []workload.SkippedRecords{
		{Reason: "not an accounting record", Count: 1, First: "in:9", MayHaveRun: true},
		{Reason: "it repeats an earlier record", Count: 1, First: "in:14"},
		{Reason: "deleted before it started", Count: 2, First: "in:19"},
		{Reason: "aborted before it started", Count: 1, First: "in:15"},
		{Reason: "started, but the log has no end for it", Count: 1, First: "in:17", MayHaveRun: true},
		{Reason: "queued, but the log has no start for it", Count: 1, First: "in:18"},
	})
	if member := loaded.Jobs[3]; !member.Failed || member.Array.ID != "3[]" || member.Array != loaded.Jobs[2].Array || !loaded.Admitted {
		t.Errorf("the member of the array is %+v", member)
	}
}

func TestLoad_AccountingResources(t *testing.T) {
	for resources, expected := range map[string]string{
		"":                                       "1 0 00:00:00",
		"nodes=2:ppn=4:ib mem=8gb walltime=1:00": "2:ppn=4:ib 1024 00:01:00",
		"nodes=1 ncpus=8 pmem=500mb":             "1:ppn=8 62 00:00:00", // ncpus makes one task, and pmem is per task
		"nodes=n01:ppn=2+n02":                    "n01:ppn=2+n02 0 00:00:00",
		"nodect=3":                               "3 0 00:00:00",
		"ncpus=17 place=free select=2:ncpus=8:mpiprocs=8+ncpus=1": "2:ppn=8+1 0 00:00:00",
		"mem=much": "its Resource_List.mem cannot be read (first at in:1)",
		"nodes=2:": "its Resource_List.nodes cannot be read (first at in:1)",
	} {
		loaded, err := loadText(formatEndRecord(0, "1", 0, 0, 0, 9, strings.ReplaceAll(" "+resources, " ", " Resource_List.")+" "))
		actual := fmt.Sprint(err)
		if err == nil {
			actual = fmt.Sprint(loaded.Jobs[0].Nodes, loaded.Jobs[0].TaskMemory, loaded.Jobs[0].Walltime)
		}
		if actual != expected && (err == nil || !strings.HasSuffix(actual, expected)) {
			t.Errorf("%s: actual %s, expected %s", resources, actual, expected)
		}
	}
}

func TestLoad_AccountingUTCOffsets(t *testing.T) {
	lateRecord := formatRecord(1, 1620, "E", "2", fmt.Sprintf("%send=%d", formatTimes(100, 100, 100), noon+200))
	loaded := must(loadText(formatEndRecord(1, "1", 0, 0, 10, 20, "") + lateRecord + formatRecord(2, 5000, "S", "3", formatTimes(300, 300, 5000)) +
		formatEndRecord(2, "3", 300, 300, 5000, 9000, "") + formatEndRecord(2, "4", 6000, 6000, 6010, 9100, "")))
	assertEqual(t, formatHistory(loaded), []string{"1 3600 3610 10", "2 3700 3700 100", "3 3900 8600 4000", "4 13200 13210 3090"})
}

func TestLoad_AccountingDirectory(t *testing.T) {
	first, second, _ := strings.Cut(sampleLog, formatRecord(0, 70, "R", "1", ""))
	fsys := sitetest.NewFS(map[string]string{
		"spool/server_priv/nodes":                       "n01 np=4\n",
		"spool/server_priv/accounting/2024/20240304.gz": compressText(first),
		"spool/server_priv/accounting/20240305":         formatRecord(0, 70, "R", "1", "") + second,
		"spool/server_priv/accounting/20240306":         "",
		"other/notes":                                   "none",
	})
	for _, directory := range []string{"spool", "spool/server_priv", "spool/server_priv/accounting"} {
		assertEqual(t, formatHistory(must(Load(fsys, directory))), formatHistory(must(loadText(sampleLog))))
	}
	if _, err := Load(fsys, "other"); err == nil || !strings.Contains(err.Error(), "contains no accounting log") {
		t.Errorf("actual %v", err)
	}
}

func FuzzLog(f *testing.F) { fuzzLoad(f, sampleLog) }

func BenchmarkLog(b *testing.B) {
	benchmarkLoad(b, "", func(i int) string {
		id, elapsed := fmt.Sprint(i), int64(i)
		resources := fmt.Sprintf("exec_host=n01/0 Resource_List.nodes=%d:ppn=4 Resource_List.walltime=01:00:00", 1+i%8)
		return formatRecord(0, elapsed, "Q", id, "queue=batch") + formatRecord(0, elapsed, "S", id, formatTimes(elapsed, elapsed, elapsed)+resources) + formatEndRecord(0, id, elapsed, elapsed, elapsed, elapsed+9, resources)
	})
}
