// Package keyword maps the enum values and term names of the policy language to their native names.
// Type checking, lowering and lifting share these tables.
package keyword

import (
	"slices"

	"github.com/qpolicy/qpolicy/policy"
)

// Keyword is a word of the language and its equivalent in Torque or Maui, if there is one.
type Keyword struct{ Name, Native, Doc string }

// Table lists the values of an enum, or the terms of a weighted sum.
type Table []Keyword

// ToNative returns the native equivalent of name, which must be in the table.
func (t Table) ToNative(name string) string {
	return t[slices.IndexFunc(t, func(k Keyword) bool { return k.Name == name })].Native
}

// FromNative returns the first name whose equivalent is native, or "".
func (t Table) FromNative(native string) string {
	if i := slices.IndexFunc(t, func(k Keyword) bool { return k.Native == native }); i >= 0 {
		return t[i].Name
	}
	return ""
}

// Weekdays holds the day names, indexed by policy.Weekday.
var Weekdays = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}

// LimitMetric is a quantity that a usage limit caps. Native is the suffix of Maui's attribute, as in MAXPROC.
type LimitMetric struct {
	Keyword
	Levels     *policy.LimitLevels
	IsDuration bool
}

// BindLimitMetrics returns each metric with a pointer to its field of limits. jobs and cores come first.
func BindLimitMetrics(limits *policy.Limits) []LimitMetric {
	return []LimitMetric{
		{Name: "jobs", Native: "JOB", Doc: "jobs", Levels: &limits.Jobs},
		{Name: "cores", Native: "PROC", Doc: "cores", Levels: &limits.Cores},
		{Name: "core_equivalents", Native: "PE", Doc: "processor equivalents: cores, with memory converted to cores", Levels: &limits.CoreEquivalents},
		{Name: "core_time", Native: "PS", Doc: "cores times remaining walltime", Levels: &limits.CoreTime, IsDuration: true},
		{Name: "walltime", Native: "WC", Doc: "remaining walltime", Levels: &limits.Walltime, IsDuration: true},
	}
}

// FormatLevel returns a limit on the metric in policy syntax.
func (m LimitMetric) FormatLevel(level policy.Int) string {
	switch {
	case level == policy.Unlimited:
		return "unlimited"
	case m.IsDuration:
		return policy.Duration(level).FormatPolicySyntax()
	}
	return level.String()
}

// AllocationFormulas holds the PRIORITYF of each value of prefer that lowers to NODEALLOCATIONPOLICY PRIORITY.
var AllocationFormulas = map[policy.Text]policy.Term{
	"least_loaded": {Weight: -1, Variable: "LOAD"},
	"packed":       {Weight: -1, Variable: "APROCS"},
	"spread":       {Weight: 1, Variable: "APROCS"},
}
