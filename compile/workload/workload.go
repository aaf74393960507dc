// Package workload holds the jobs to simulate, and adapts them to a site. Package loader reads them from files, and
// package synthetic generates them.
package workload

import "github.com/qpolicy/qpolicy/policy"

// Workload is a list of jobs, with information about its source.
type Workload struct {
	Jobs       []policy.Job // jobs with equal node requests share one NodeSpec, which must not be modified
	StartTimes []int64      // the recorded start time of each job, which is before its Submit if unknown; nil if the source has none
	Format     Format
	Skipped    []SkippedRecords
	Notes      []string // messages for the user about ignored input and assumptions

	// Admitted means that Job.Queue is the execution queue in which Torque accepted the job. A queue with
	// from_route_only would reject such a job if it were submitted there directly.
	Admitted bool
	// EntryQueues is the first queue of each admitted job, or nil if no job is known to have been routed.
	EntryQueues []string
	// Groups holds the known secondary groups of each user.
	Groups map[string][]string
	// HostUse holds the times at which each host of an accounting log ran jobs. They may be unsorted and may overlap.
	HostUse map[string][]Interval
	// HostlessNodes holds, by job index, a request of equal size on any hosts for each logged job that names hosts.
	HostlessNodes map[int]policy.NodeSpec
}

// Format is the type of a workload's source, as reports print it.
type Format string

// The formats.
const (
	CSV        Format = "CSV"
	Accounting Format = "accounting log"
	SWF        Format = "SWF"
	Generated  Format = "synthetic"
)

// SkippedRecords counts the input records that were skipped for one reason.
type SkippedRecords struct {
	Reason     string
	Count      int
	First      string // file:line
	MayHaveRun bool   // the records may belong to jobs that occupied nodes, and that the workload lacks
}

// Interval is the time from Start up to End.
type Interval struct{ Start, End int64 }
