package mauiscenario

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/workload/loader"
	"github.com/qpolicy/qpolicy/emit/report/simulation"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// ReadJobs parses a workload from CSV text, and panics if it is invalid.
func ReadJobs(csv string) []policy.Job {
	loaded, err := loader.Load(sitetest.NewFS(map[string]string{"jobs.csv": csv}), "jobs.csv")
	if err != nil {
		panic(err)
	}
	return loaded.Jobs
}

// FormatSchedule simulates jobs, and returns the schedule as CSV.
func FormatSchedule(cluster *policy.Cluster, jobs []policy.Job, options schedule.Options) string {
	var text strings.Builder
	_ = simulation.WriteCSV(&text, cluster, jobs, schedule.New(maui.New(cluster)).Simulate(jobs, options)) // a Builder cannot fail
	return text.String()
}

// FindFirstDifference returns, of two schedules in CSV, the differing rows with the earliest start time, which are closest to
// the cause. It returns two empty strings if the schedules are equal, and both whole if their row counts differ.
func FindFirstDifference(a, b string) (rowA, rowB string) {
	rowsA, rowsB := strings.Split(a, "\n"), strings.Split(b, "\n")
	if len(rowsA) != len(rowsB) {
		return a, b
	}
	getStart := func(row string) string { return strings.Split(row, ",")[1] + "~" } // "~" sorts an empty start last
	earliest := ""
	for i := range rowsA {
		if rowsA[i] == rowsB[i] {
			continue
		}
		if start := min(getStart(rowsA[i]), getStart(rowsB[i])); earliest == "" || start < earliest {
			earliest = start
			rowA, rowB = rowsA[i], rowsB[i]
		}
	}
	return rowA, rowB
}
