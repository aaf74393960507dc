package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
)

const testTime = 1000

func TestRenderWaitingJobs_GroupsByReason(t *testing.T) {
	var jobs []waiting.Job
	for i, id := range []string{"9", "12[10]", "10", "12[9]", "8", "20"} {
		jobs = append(jobs, waiting.Job{ID: id, Cause: "nodes-busy", Message: "busy", QueuePosition: i + 1, EstimatedStart: int64(9000 - 880*i)})
	}
	jobs = append(jobs, waiting.Job{ID: "7[1]", Cause: "held", Message: "held\x1b", Help: "qrls JOB releases it"})
	for i := range 10 {
		jobs = append(jobs, waiting.Job{ID: fmt.Sprint(30 + i), Cause: "dependency", Message: fmt.Sprint("after ", i)})
	}
	var expected strings.Builder
	expected.WriteString(`17 waiting jobs
  6 jobs (8-10, 12[9-10], 20): busy
    the first has queue position 1; estimated start in 1h
  job 7[1]: held�
    help: qrls '7[1]' releases it
`)
	for i := range maxMessagesPerCause {
		fmt.Fprintf(&expected, "  job %d: after %d\n", 30+i, i)
	}
	expected.WriteString("  2 jobs (38-39): other reasons of the type \"dependency\"\n")
	if actual := renderWaitingJobs(jobs, testTime); actual != expected.String() {
		t.Errorf("actual:\n%sexpected:\n%s", actual, &expected)
	}
}

func TestRenderJobDetails_PositionAndEstimate(t *testing.T) {
	const expected = `job 20 of an unknown user
  reason           busy
  queue position   6
  estimated start  in 1h, if every job uses all its walltime
`
	if actual := renderJobDetails(waiting.Job{ID: "20", Message: "busy", QueuePosition: 6, EstimatedStart: 4600}, testTime); actual != expected {
		t.Errorf("actual:\n%sexpected:\n%s", actual, expected)
	}
}
