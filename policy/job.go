package policy

import (
	"cmp"
	"strings"
)

// Job is one job of a workload. The struct is kept small so that a million jobs fit in memory.
type Job struct {
	ID                               string
	Submit                           int64 // Unix time
	User, Group, Account, Queue, QOS string
	Partition                        string // the requested partition, if any
	Nodes                            NodeSpec
	TaskMemory                       int64    // megabytes per processor
	Walltime                         Duration // 0 if none was requested
	Runtime                          Duration

	Options *JobOptions // nil if all are zero; shared between jobs, and never modified

	Array  *Array       // nil unless the job is an array member
	After  []Dependency // all must be satisfied before the job may start
	Failed bool         // the exit status is not 0
}

// Array is a job array. Each member is a Job, and all members point to the same Array.
type Array struct {
	ID    string
	Slots int // the slot limit (qsub -t ...%N): the maximum number of running members; 0 for no limit
}

// TrimServerName returns a job ID without its server name, as Maui prints it: "12[3]" for "12[3].head.example.org".
func TrimServerName(id string) string {
	shortID, _, _ := strings.Cut(id, ".")
	return shortID
}

// GetArrayID returns "12[]" for the array member "12[3]", and "" for any other job ID.
func GetArrayID(id string) string {
	bracket := strings.IndexByte(id, '[')
	if bracket <= 0 || !strings.HasSuffix(id, "]") || id[bracket:] == "[]" {
		return ""
	}
	return id[:bracket] + "[]"
}

// CompareJobIDs orders job IDs without server names numerically: by job number, then by array index.
func CompareJobIDs(a, b string) int {
	aNumber, aIndex, _ := strings.Cut(a, "[")
	bNumber, bIndex, _ := strings.Cut(b, "[")
	return cmp.Or(compareNumerals(aNumber, bNumber), compareNumerals(aIndex, bIndex))
}

// compareNumerals compares two decimal numbers that have no leading zeros.
func compareNumerals(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
