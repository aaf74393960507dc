// Package decisions renders the table in which "qpolicy run" compares its scheduling decisions with Maui's.
package decisions

import (
	"cmp"
	"fmt"
	"time"

	"github.com/qpolicy/qpolicy/emit/format"
)

// Diff holds the decisions of the engine and of Maui for one job.
type Diff struct {
	JobID       string
	EngineHosts string // the hosts on which the engine would start the job; "" if it would wait
	MauiHosts   string // the same for Maui
	Reason      string // for the engine's decision
}

// RenderTable renders the decisions of one scheduling iteration, with qpolicy's hosts for each job beside Maui's. waitingCount is the
// number of jobs that would wait.
func RenderTable(iterationTime time.Time, diffs []Diff, waitingCount int) string {
	heading := fmt.Sprintf("%s: %d would wait", iterationTime.Format(time.DateTime), waitingCount)
	if len(diffs) == 0 {
		return heading + ", and none would start\n"
	}
	rows := [][]string{{"job", "qpolicy", "Maui", "", "why"}}
	for _, diff := range diffs {
		agreement := "differs"
		if diff.EngineHosts == diff.MauiHosts {
			agreement = "same"
		}
		rows = append(rows, []string{diff.JobID, cmp.Or(diff.EngineHosts, "waits"), cmp.Or(diff.MauiHosts, "waits"), agreement, diff.Reason})
	}
	return heading + "\n" + format.RenderTable(rows, len(rows[0]))
}
