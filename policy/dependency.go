package policy

import "strings"

// Dependency is a condition on one job, or on one whole array, that must be met before another job starts.
type Dependency struct {
	TargetID string // the ID of a Job or of an Array
	Type     DependencyType
}

// DependencyType is the event of the target job that satisfies a Dependency.
type DependencyType uint8

// The dependency types of qsub -W depend=.
const (
	AfterStart DependencyType = iota // after
	AfterOK                          // afterok
	AfterAny                         // afterany
	AfterNotOK                       // afternotok
)

// String returns the keyword of qsub -W depend=.
func (t DependencyType) String() string {
	return [...]string{AfterStart: "after", AfterOK: "afterok", AfterAny: "afterany", AfterNotOK: "afternotok"}[t]
}

// ParseDependencies parses the value of qsub -W depend= or of a job's depend attribute, such as
// "afterok:12.head:13.head,afteranyarray:14[]". Each TargetID is returned as written.
//
// unsupported holds the comma-separated items that yield no Dependency: those of another type
// (beforeok, on, syncwith), and those without a job ID.
func ParseDependencies(value string) (dependencies []Dependency, unsupported []string) {
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' }) {
		keyword, targetIDs, _ := strings.Cut(item, ":")
		dependencyType, isKnown := parseDependencyType(keyword)
		if !isKnown || targetIDs == "" {
			unsupported = append(unsupported, item)
			continue
		}
		for targetID := range strings.SplitSeq(targetIDs, ":") {
			dependencies = append(dependencies, Dependency{TargetID: targetID, Type: dependencyType})
		}
	}
	return dependencies, unsupported
}

// parseDependencyType parses a keyword such as afterok, or its array form afterokarray.
func parseDependencyType(keyword string) (DependencyType, bool) {
	switch strings.TrimSuffix(strings.ToLower(keyword), "array") {
	case "after", "afterstart":
		return AfterStart, true
	case "afterok":
		return AfterOK, true
	case "afterany":
		return AfterAny, true
	case "afternotok":
		return AfterNotOK, true
	}
	return 0, false
}
