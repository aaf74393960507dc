package slurm

import "github.com/qpolicy/qpolicy/lang/diag"

// SubmitRules are the rules that job_submit.lua applies. Without Queues, the script is not needed.
type SubmitRules struct {
	Queues          []*QueueRules
	DefaultQueue    string
	Users, Managers *AccessList
	DefaultSize     JobSize // the size that routing assumes for a job that requests none
}

// QueueRules are the admission checks and defaults of one execution or routing queue.
type QueueRules struct {
	Name                       string
	Range                      diag.Range
	IsRoute, Closed, RouteOnly bool
	Destinations               []string
	Users, Groups              *AccessList // nil allows all
	ACLLogicOr                 bool        // a match in either list suffices
	PrimaryOnly                bool        // only the primary group is checked
	Min, Max                   []Bound
	DefaultSize                JobSize // for a job that states no size
	QOS                        string
}

// AccessList allows or denies each of Names. AllowsUnlisted decides for all other names.
type AccessList struct {
	Names          map[string]bool
	AllowsUnlisted bool
	Range          diag.Range
}

// Bound is a limit on minutes, nodes, cores, memory or memory_per_core; memory is in MiB.
type Bound struct {
	Resource string
	Value    int64
	Range    diag.Range
}

// JobSize is a node count with the cores per node. The zero value means unset.
type JobSize struct{ Nodes, CoresPerNode int }
