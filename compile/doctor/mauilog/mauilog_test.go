package mauilog

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

func TestSummarize_ProblemsEnd(t *testing.T) {
	const (
		bufferFull     = "01/02 16:04:04 ERROR:    job buffer is full  (ignoring job '31.head')\n"
		jobsPolled     = "01/02 16:04:05 INFO:     4000 PBS jobs detected on RM head\n"
		queryFailed    = "01/02 16:04:06 ERROR:    cannot get node info: End of File\n"
		nodesPolled    = "01/02 16:04:07 INFO:     12 PBS resources detected on RM head\n"
		underallocated = "01/02 16:04:08 ALERT:    inadequate tasks to allocate to job 7:0 (1 < 2)\n"
		started        = "01/02 16:04:09 INFO:     job '7' successfully started\n"
		hoursLater     = "01/02 19:00:00 INFO:     queue is empty\n"
	)
	for log, expected := range map[string]string{
		bufferFull + jobsPolled:                   "[31] [] 0",
		bufferFull + jobsPolled + jobsPolled:      "[] [] 0",
		queryFailed + queryFailed:                 "[] [] 2",
		queryFailed + nodesPolled:                 "[] [] 0",
		underallocated + jobsPolled + jobsPolled:  "[] [7] 0",
		underallocated + started:                  "[] [] 0",
		queryFailed + underallocated + hoursLater: "[] [] 0",
	} {
		summary := Summarize(slices.Collect((&diag.File{Text: log}).Lines()), 0)
		actual := fmt.Sprint(summary.IgnoredJobs.Names(), summary.UnderallocatedJobs.Names(), len(summary.FailedNodeQueries))
		if actual != expected {
			t.Errorf("%sactual %s, expected %s", log, actual, expected)
		}
	}
}

func TestSummarize_ExpiryAcrossDates(t *testing.T) {
	makeTimestamp := func(year, hour int) policy.Timestamp {
		return policy.Timestamp(time.Date(year, time.March, 1, hour, 30, 0, 0, time.UTC).Unix())
	}
	for name, test := range map[string]struct {
		errorTime, lastTime string
		now                 policy.Timestamp
		expectedCount       int
	}{
		"365-day year":             {errorTime: "02/28 23:30:00", lastTime: "03/01 00:30:00", now: makeTimestamp(2027, 0), expectedCount: 1},
		"365-day year, by now":     {errorTime: "02/28 23:30:00", lastTime: "02/28 23:40:00", now: makeTimestamp(2027, 14), expectedCount: 1},
		"365-day year, four hours": {errorTime: "02/28 23:30:00", lastTime: "03/01 03:30:00", now: makeTimestamp(2027, 3)},
		"unknown year":             {errorTime: "02/28 23:30:00", lastTime: "03/01 00:30:00", expectedCount: 1},
		"366-day year":             {errorTime: "02/28 23:30:00", lastTime: "03/01 00:30:00", now: makeTimestamp(2028, 0)},
		"from 29 February":         {errorTime: "02/29 23:30:00", lastTime: "03/01 00:30:00", expectedCount: 1},
		"to 29 February":           {errorTime: "02/28 23:30:00", lastTime: "02/29 03:30:00"},
		"new year":                 {errorTime: "12/31 23:30:00", lastTime: "01/01 00:30:00", expectedCount: 1},
	} {
		log := test.errorTime + " ERROR:    cannot get node info: End of File\n" + test.lastTime + " INFO:     queue is empty\n"
		summary := Summarize(slices.Collect((&diag.File{Text: log}).Lines()), test.now)
		if actual := len(summary.FailedNodeQueries); actual != test.expectedCount {
			t.Errorf("%s: %d failed node queries, expected %d", name, actual, test.expectedCount)
		}
	}
}
