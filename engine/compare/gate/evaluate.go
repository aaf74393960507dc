package gate

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/metrics"
)

// Evidence holds the known effects of a change.
type Evidence struct {
	Proof *behavior.Result

	// The other fields are nil without a workload.
	Replay         *metrics.RunComparison
	OldRun, NewRun *engine.SimulationResult
}

// Violation is one effect of a change that matches a condition.
type Violation struct {
	Condition Condition
	Key       string // stored in acknowledgements, so its derivation must not change
	Message   string
	Reason    string // of its acknowledgement, if any

	unredactedKey string         // Key as earlier releases derived it, with any secrets in its input; may be ""
	gap           *behavior.Edit // for Unknown
}

// isEnabledBy reports whether conditions fail on the violation. A daemon that fails on the new site leaves jobs stuck.
func (v Violation) isEnabledBy(conditions Conditions) bool {
	stopsNewSite := v.gap != nil && v.gap.Topic == behavior.DaemonFailure && v.gap.Side == behavior.NewSide
	return conditions.isEnabled(v.Condition) || stopsNewSite && conditions.isEnabled(Stuck)
}

// Verdict is the result of evaluating a change.
type Verdict struct {
	Failing      []Violation
	Acknowledged []Violation
	Unused       []Acknowledgement // added by this change, but matching nothing in it
	Stale        []Acknowledgement // also in the old site, so written for an earlier change
	Recurring    []Acknowledgement // those of Stale that match a failing violation
}

// IsPassing reports whether every violation is acknowledged.
func (v Verdict) IsPassing() bool { return len(v.Failing) == 0 }

// Evaluate finds the violations of the conditions and applies the new site's acknowledgements. An entry whose key and reason
// the old site also has is stale, and acknowledges nothing.
func (c Conditions) Evaluate(evidence Evidence, oldAcknowledgements, newAcknowledgements []Acknowledgement) Verdict {
	active, stale := separateStale(oldAcknowledgements, newAcknowledgements)
	activeIndex := newKeyIndex(active)
	staleIndex := newKeyIndex(stale)
	usedKeys := map[string]bool{}
	recurringKeys := map[string]bool{}
	verdict := Verdict{Stale: stale}

	for _, violation := range slices.Concat(listProvedViolations(evidence.Proof, activeIndex), listLostJobViolations(evidence), c.listWaitViolations(evidence.Replay)) {
		violation.Key = replaceSpaces(violation.Key, "_")
		for _, match := range activeIndex.findMatches(violation) {
			usedKeys[match.Key] = true
			violation.Reason = match.Reason
		}
		switch {
		case !violation.isEnabledBy(c):
		case violation.Reason != "":
			verdict.Acknowledged = append(verdict.Acknowledged, violation)
		default:
			verdict.Failing = append(verdict.Failing, violation)
			for _, match := range staleIndex.findMatches(violation) {
				recurringKeys[match.Key] = true
			}
		}
	}
	verdict.Unused = slices.DeleteFunc(slices.Clone(active), func(entry Acknowledgement) bool { return usedKeys[entry.Key] })
	verdict.Recurring = slices.DeleteFunc(slices.Clone(stale), func(entry Acknowledgement) bool { return !recurringKeys[entry.Key] })
	return verdict
}

// separateStale splits newEntries into those that the change adds and those that oldEntries also has. It
// counts duplicates, so repeating an entry adds an active one.
func separateStale(oldEntries, newEntries []Acknowledgement) (active, stale []Acknowledgement) {
	type identity struct{ key, reason string }
	oldCounts := map[identity]int{}
	for _, entry := range oldEntries {
		oldCounts[identity{key: entry.Key, reason: entry.Reason}]++
	}
	for _, entry := range newEntries {
		id := identity{key: entry.Key, reason: entry.Reason}
		if oldCounts[id] > 0 {
			oldCounts[id]--
			stale = append(stale, entry)
		} else {
			active = append(active, entry)
		}
	}
	return active, stale
}

// keyIndex looks up acknowledgements by violation.
type keyIndex struct {
	byKey  map[string]Acknowledgement // the last entry with each key
	legacy legacyIndex
}

func newKeyIndex(entries []Acknowledgement) keyIndex {
	index := keyIndex{byKey: map[string]Acknowledgement{}, legacy: newLegacyIndex(entries)}
	for _, entry := range entries {
		index.byKey[entry.Key] = entry
	}
	return index
}

// hasEntry reports whether some entry has the Key or the UnredactedKey of change.
func (index keyIndex) hasEntry(change behavior.Change) bool {
	_, hasKey := index.byKey[change.Key]
	_, hasUnredactedKey := index.byKey[change.UnredactedKey]
	return hasKey || hasUnredactedKey
}

// findMatches returns the entries that acknowledge violation: under a key of an earlier release, then under its current key. An
// entry may occur twice.
func (index keyIndex) findMatches(violation Violation) []Acknowledgement {
	var matches []Acknowledgement
	for _, key := range append(index.legacy.listKeys(violation.gap), violation.unredactedKey, violation.Key) {
		if entry, ok := index.byKey[key]; ok {
			matches = append(matches, entry)
		}
	}
	return matches
}
