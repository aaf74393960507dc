// Package swf parses the lines of a trace in the Standard Workload Format of the Parallel Workloads
// Archive: comments that begin with ";", and job records of 18 numbers.
package swf

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Record is one job's line. An unknown field is -1.
type Record [fieldCount]int64

// The indexes of a Record's fields. Times are in seconds, and memory is in kilobytes per processor.
const (
	Number = iota
	Submit // relative to the start of the trace
	Wait
	Runtime
	Processors
	CPUTime
	Memory
	RequestedProcessors
	RequestedTime
	RequestedMemory
	Status
	User
	Group
	Executable
	Queue
	Partition
	PrecedingJob
	ThinkTime
	fieldCount
)

// The values of the Status field. A value between Completed and Cancelled marks one partial execution
// of a job that was swapped out; such a job also has a summary record.
const (
	Failed    = 0
	Completed = 1
	Cancelled = 5
)

// ErrSyntax is returned for a line that is not a job record.
var ErrSyntax = errors.New("not a line of 18 numbers")

// Parse parses a job record. Fractions are rounded to the nearest integer.
func Parse(line string) (Record, error) {
	const maxMagnitude = 1 << 40
	var record Record
	index := 0
	for word := range strings.FieldsSeq(line) {
		value, err := strconv.ParseFloat(word, 64)
		if err != nil || index == fieldCount || math.IsNaN(value) || math.Abs(value) > maxMagnitude {
			return Record{}, ErrSyntax
		}
		record[index] = int64(math.Round(value))
		index++
	}
	if index < fieldCount {
		return Record{}, ErrSyntax
	}
	return record, nil
}

// CountMissingFields returns how many numbers line lacks to be a job record. The result is negative if
// line has too many fields, or a character that occurs in no number.
func CountMissingFields(line string) int {
	missingCount := fieldCount
	inField := false
	for i := range len(line) {
		switch c := line[i]; {
		case c <= ' ':
			inField = false
		case (c < '0' || c > '9') && !strings.ContainsRune("-+.eE", rune(c)):
			return -1
		case !inField:
			missingCount--
			inField = true
		}
	}
	return missingCount
}

// ParseComment splits a header comment such as "; MaxProcs: 128". ok is true for any comment or blank line.
func ParseComment(line string) (label, value string, ok bool) {
	line = strings.TrimSpace(line)
	if line != "" && line[0] != ';' {
		return "", "", false
	}
	label, value, _ = strings.Cut(strings.TrimLeft(line, ";"), ":")
	return strings.TrimSpace(label), strings.TrimSpace(value), true
}
