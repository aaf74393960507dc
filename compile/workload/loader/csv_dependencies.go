package loader

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
)

// dependentRow is a row with dependencies. They are validated last, because a target may be on a later row.
type dependentRow struct {
	source       position
	dependencies []policy.Dependency
}

// storeRelations stores the row's array and dependencies, and returns their compactJob.relationsNumber, or 0 if it has neither.
func (r *csvReader) storeRelations() int32 {
	relations := jobRelations{array: r.internArray(), dependencies: r.parseDependencies()}
	if relations.array == nil && relations.dependencies == nil {
		return 0
	}
	return r.addRelations(relations)
}

// internArray returns the array that the array cell names or, failing that, the one that an ID such as 12[3] implies. It returns nil if
// there is none. Members share one policy.Array, whose Slots it sets from the slots cell.
func (r *csvReader) internArray() *policy.Array {
	id := cmp.Or(r.getCell(arrayColumn), policy.GetArrayID(r.getCell(idColumn)))
	slotLimit := int(r.parseInteger(slotsColumn, 0, maxCompactValue))
	if id == "" {
		if slotLimit > 0 {
			r.rejectCell(slotsColumn, "the job is in no array")
		}
		return nil
	}
	array := r.arrays[id]
	if array == nil {
		array = &policy.Array{ID: strings.Clone(id)}
		r.arrays[array.ID] = array
	}
	if array.Slots > 0 && slotLimit > 0 && slotLimit != array.Slots {
		r.rejectCell(slotsColumn, fmt.Sprintf("an earlier member of the array has %d", array.Slots))
	}
	array.Slots = max(array.Slots, slotLimit)
	return array
}

// parseDependencies parses the depend cell: the syntax of qsub -W depend=, with ";" and " " as further separators. It records them for
// validateDependencies, and rejects the cell if one is unsupported.
func (r *csvReader) parseDependencies() []policy.Dependency {
	cell := r.getCell(dependColumn)
	if cell == "" {
		return nil
	}
	value := strings.ReplaceAll(strings.ReplaceAll(strings.Clone(cell), ";", ","), " ", ",")
	dependencies, unsupported := policy.ParseDependencies(value)
	if len(unsupported) > 0 {
		r.rejectCell(dependColumn, "write after, afterok, afterany or afternotok, then ids, as in afterok:12:13")
		return nil
	}
	r.dependentRows = append(r.dependentRows, dependentRow{source: r.getPosition(), dependencies: dependencies})
	return dependencies
}

// validateDependencies returns an error for a dependency whose target is not exactly one job or array.
func (r *csvReader) validateDependencies() error {
	if len(r.dependentRows) == 0 {
		return nil
	}
	jobCountByTarget := map[string]int{}
	for _, row := range r.dependentRows {
		for _, dependency := range row.dependencies {
			jobCountByTarget[dependency.TargetID] = 0
		}
	}
	for i := range r.countJobs() {
		id := r.getJob(i).id
		if _, isTarget := jobCountByTarget[id]; isTarget {
			jobCountByTarget[id]++
		}
	}
	for _, row := range r.dependentRows {
		for _, dependency := range row.dependencies {
			switch jobCount := jobCountByTarget[dependency.TargetID]; {
			case jobCount > 1:
				return fmt.Errorf("%s: depend names %q, which is the id of %d jobs", row.source, dependency.TargetID, jobCount)
			case jobCount == 0 && r.arrays[dependency.TargetID] == nil:
				return fmt.Errorf("%s: depend names %q, which is no job or array of the file", row.source, dependency.TargetID)
			}
		}
	}
	return nil
}
