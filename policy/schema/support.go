package schema

import (
	"fmt"
	"slices"
)

// Support says whether the engine accounts for a setting. A setting that is not in the catalogue is Unsupported.
type Support string

// The support statuses.
const (
	// Modelled means that the engine reproduces the daemon's behaviour.
	Modelled Support = "modelled"
	// NoEffectOnJobs means that the setting cannot change whether, when or where a job runs while the
	// daemons and nodes are healthy. A cap or detail of an unsupported feature has this status too:
	// the setting that enables the feature is the unsupported one.
	NoEffectOnJobs Support = "no-effect"
	// Unsupported means that the setting can change what happens to a job, and the engine ignores it.
	Unsupported Support = "unsupported"
)

// Impact is a kind of result that a setting can change.
type Impact string

// The impacts.
const (
	// Verdict is whether and where a job runs on an empty cluster.
	Verdict Impact = "verdict"
	// Order is when a job starts among other jobs.
	Order Impact = "order"
	// Operation is how the daemons connect to each other, or handle failures and walltime overruns.
	Operation Impact = "operation"
)

// Analysis is a use of the engine, which may model fewer settings than the engine as a whole.
type Analysis string

// The analyses.
const (
	Explanation    Analysis = "explain"    // the verdict on one request on an empty cluster
	Proof          Analysis = "proof"      // statements about all requests, in check, test and compare
	Simulation     Analysis = "simulation" // scheduling a workload over time
	LiveScheduling Analysis = "run"        // one iteration on a live cluster, with no state from earlier ones
)

// CanAffect reports whether a change of the setting's value can have the given impact.
func (s *Setting) CanAffect(impact Impact) bool { return slices.Contains(s.Affects, impact) }

// CanChangeVerdict reports whether a job's verdict can depend on the setting having the given value.
func (s *Setting) CanChangeVerdict(value fmt.Stringer) bool {
	return s.CanAffect(Verdict) || s.VerdictValues != nil && slices.Contains(s.VerdictValues, value.String())
}
