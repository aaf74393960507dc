package behavior

import (
	"strings"
	"testing"
)

func TestListCauses_GroupsByKindAndEdits(t *testing.T) {
	newChange := func(kind Kind, queue string, subjects ...string) Change {
		change := Change{Kind: kind, Queue: queue, Key: string(kind) + ":" + queue}
		for _, subject := range subjects {
			change.Edits = append(change.Edits, Edit{Subject: subject})
		}
		return change
	}
	for name, test := range map[string]struct {
		changes  []Change
		expected string
	}{
		"same edit":  {changes: []Change{newChange(Stuck, "a", "x"), newChange(Stuck, "b", "x")}, expected: "a,b"},
		"other edit": {changes: []Change{newChange(Stuck, "a", "x"), newChange(Stuck, "b", "y")}, expected: "a b"},
		"other kind": {changes: []Change{newChange(Stuck, "a", "x"), newChange(Moved, "b", "x")}, expected: "a b"},
		"no edit":    {changes: []Change{newChange(Stuck, "a"), newChange(Stuck, "b")}, expected: "a b"},
	} {
		var groups []string
		for _, cause := range (&Result{Changes: test.changes}).ListCauses() {
			groups = append(groups, strings.Join(cause.ListQueues(), ","))
		}
		if actual := strings.Join(groups, " "); actual != test.expected {
			t.Errorf("%s: actual queues %q, expected %q", name, actual, test.expected)
		}
	}
}
