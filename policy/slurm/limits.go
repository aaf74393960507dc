package slurm

import (
	"iter"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Limit is one limit that an association or a QOS sets.
type Limit struct {
	Name     string // as sacctmgr prints it
	Resource string // the name of the TRES; empty for a count of jobs or a time
	Value    int64
	Range    diag.Range
}

// IsLimit reports whether the field is a limit, or a list of limits on TRES.
func (f Field) IsLimit() bool {
	switch f.Value.(type) {
	case *TRES:
		return true
	case *Count:
		return f.Name != "Fairshare" && f.Name != "Priority"
	}
	return false
}

// IterateLimits yields each limit among fields that is set.
func IterateLimits(fields []Field) iter.Seq[Limit] {
	return func(yield func(Limit) bool) {
		for _, field := range fields {
			switch value := field.Value.(type) {
			case *Count:
				if value.IsSet && field.IsLimit() && !yield(Limit{Name: field.Name, Value: value.Value, Range: value.Range}) {
					return
				}
			case *TRES:
				for _, item := range *value {
					if !yield(Limit{Name: field.Name, Resource: item.Name, Value: item.Count, Range: item.Range}) {
						return
					}
				}
			}
		}
	}
}
