package rawstate

import (
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// NewStepKey returns the key of the attribute that step changes, or of the object that it creates or deletes.
func NewStepKey(step plan.Step) Key {
	return Key{Scope: step.Scope, Object: step.Object, Attribute: step.Attribute}
}

// CompareAfterSteps returns the differences of after from the state that steps should make of before. Every attribute that a
// step sets must have exactly that text, and every other attribute must have its bytes from before. The exceptions are offline
// marks and notes of nodes, and attributes of new objects, unless a step sets them. retainedObjects are those whose deletion
// was skipped. A list that a step modifies is compared as a set.
func CompareAfterSteps(before, after client.Configuration, steps []plan.Step, retainedObjects map[Key]bool) []Difference {
	expected := Parse(before)
	actual := Parse(after)
	modified := map[Key]bool{}
	lists := map[Key]map[string]bool{} // the expected items of each list that a step modifies
	for _, step := range steps {
		key := NewStepKey(step)
		modified[key] = true
		switch entry := key.LookupEntry(); {
		case step.IsDeletion() && retainedObjects[key]:
		case step.IsDeletion(), step.Verb == qmgr.Unset, step.SetsNodeState() && step.Operator == qmgr.Remove, step.SetsNodeNote() && step.Value.String() == "":
			delete(expected.values, key)
		case entry == nil || entry.Type != schema.StringList || key.IsNodeMark():
			expected.values[key] = step.ToRequest().Value
		default:
			if lists[key] == nil {
				lists[key] = splitRawList(expected.values[key])
			}
			applyListStep(lists[key], step)
		}
	}
	for key, items := range lists { // a list is compared as a set; a new plan checks its order
		expected.values[key] = joinSorted(items)
		actual.values[key] = joinSorted(splitRawList(actual.values[key]))
	}
	maps.DeleteFunc(expected.values, func(key Key, _ string) bool { // the attributes of deleted objects
		return key.Scope != schema.Server && expected.findValue(key.GetObjectKey()) == nil
	})
	return slices.DeleteFunc(Compare(expected, actual), func(difference Difference) bool {
		isNewObject := modified[difference.GetObjectKey()] && !retainedObjects[difference.GetObjectKey()]
		return !modified[difference.Key] && (difference.IsNodeMark() || isNewObject) // pbs_server fills in a new node
	})
}

// splitRawList returns the set of non-empty comma-separated items of a list. It removes every backslash first, so an escaped
// comma separates items too.
func splitRawList(value string) map[string]bool {
	items := map[string]bool{}
	for item := range strings.SplitSeq(strings.ReplaceAll(value, `\`, ""), ",") {
		items[item] = true
	}
	delete(items, "")
	return items
}

// applyListStep applies the step's "=", "+=" or "-=" to the set items, in place.
func applyListStep(items map[string]bool, step plan.Step) {
	if step.Operator == qmgr.Assign {
		clear(items)
	}
	for item := range splitRawList(step.Value.String()) {
		if step.Operator == qmgr.Remove {
			delete(items, item)
		} else {
			items[item] = true
		}
	}
}

// joinSorted returns the keys of items, sorted and separated by commas.
func joinSorted(items map[string]bool) string {
	return strings.Join(slices.Sorted(maps.Keys(items)), ",")
}
