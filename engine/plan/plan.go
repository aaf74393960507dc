// Package plan computes how to get from one cluster configuration to another: the settings that
// differ in meaning, the qmgr commands in a safe order, and the daemons that must restart.
package plan

import (
	"slices"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Changes is a plan.
type Changes struct {
	Version      policy.Version     // the release of Torque that the steps are for
	Objects      []Object           // the server, queues and nodes, then maui.cfg, then dated reservations
	Steps        []Step             // in execution order
	Drift        []Drift            // set by AddDrift
	Reservations ReservationChanges // set by AddReservations
	Restarts     []Restart
	ManualEdits  []Note // differences that no qmgr command can remove; they are not in Objects
	Volatile     []Note // changes that pbs_server loses when it restarts
	Skipped      []Note // what could not be compared, and is not changed

	miscountWarning *Note // goes with any restart of Maui; may be nil
}

// Object is the change to one object. Name is "" for the server, for Maui's parameters, and if Kind
// is clusterdiff.Reordered.
type Object struct {
	Kind  clusterdiff.Kind
	Scope schema.Scope
	Name  string
	Edits []Edit
}

// Edit is the change to one setting. A nil value means unset.
type Edit struct {
	Setting  string
	Old, New policy.Value
}

// DiffItems returns the items that an edit of a list adds and removes.
func (e Edit) DiffItems() (added, removed policy.List) {
	oldItems, _ := e.Old.(policy.List)
	newItems, _ := e.New.(policy.List)
	return subtractItems(newItems, oldItems), subtractItems(oldItems, newItems)
}

// Note is a message about some objects of one scope, or about the whole site if Scope is "".
type Note struct {
	Scope   schema.Scope
	Objects []string
	Text    string
}

// Compute returns the smallest plan after which live means the same as desired. It modifies neither.
func Compute(live, desired *policy.Cluster) *Changes {
	return computeChanges(&comparison{live: live, desired: desired})
}

// ComputeExact returns the plan after which pbs_server reports what saved holds. Unlike Compute, it
// distinguishes an unset attribute from its default value, and restores the order of list items.
func ComputeExact(live, saved *policy.Cluster) *Changes {
	return computeChanges(&comparison{live: live, desired: saved, isExact: true})
}

// computeChanges compares c.live with c.desired, which fills the other fields of c, and returns the plan.
func computeChanges(c *comparison) *Changes {
	c.version = selectVersion(c.live.Version, c.desired.Version)
	c.behavior = c.version.GetBehavior()
	c.compareComponents()
	changes := &Changes{
		Version:     c.version,
		Objects:     groupByObject(clusterdiff.Compare(&c.before, &c.after)),
		ManualEdits: c.manualEdits.notes,
		Skipped:     c.skipped.notes,
	}
	changes.Steps = orderSteps(changes.Objects, c)
	changes.Volatile = c.listVolatileChanges(changes.Steps)
	changes.miscountWarning = c.findMiscountWarning()
	changes.Restarts = listRestarts(changes)
	return changes
}

// IsEmpty reports whether the plan changes nothing. It ignores ManualEdits and Skipped.
func (c *Changes) IsEmpty() bool { return len(c.Objects) == 0 && len(c.Drift) == 0 }

// ChangesMaui reports whether maui.cfg must be replaced.
func (c *Changes) ChangesMaui() bool {
	return slices.ContainsFunc(c.Objects, func(object Object) bool {
		return !object.Scope.IsTorque() && object.Scope != policy.DatedReservationScope
	})
}

// ListDeletions returns the steps that delete a queue or a node.
func (c *Changes) ListDeletions() []Step {
	return slices.DeleteFunc(slices.Clone(c.Steps), func(step Step) bool { return !step.IsDeletion() })
}

// ListAdded returns the names of the objects of scope, such as queues or nodes, that the plan creates.
func (c *Changes) ListAdded(scope schema.Scope) []string {
	var names []string
	for _, object := range c.Objects {
		if object.Kind == clusterdiff.Added && object.Scope == scope {
			names = append(names, object.Name)
		}
	}
	return names
}

// CountObjects returns the number of objects with one of the given kinds of change.
func (c *Changes) CountObjects(kinds ...clusterdiff.Kind) int {
	count := 0
	for _, object := range c.Objects {
		if slices.Contains(kinds, object.Kind) {
			count++
		}
	}
	return count
}

// groupByObject merges differences into objects. The differences of one object must be consecutive.
func groupByObject(differences []clusterdiff.Difference) []Object {
	var objects []Object
	for _, difference := range differences {
		count := len(objects)
		isSameObject := count > 0 && objects[count-1].Scope == difference.Scope && objects[count-1].Name == difference.Object
		if difference.Kind != clusterdiff.Changed || !isSameObject {
			objects = append(objects, Object{Kind: difference.Kind, Scope: difference.Scope, Name: difference.Object})
		}
		if difference.Kind == clusterdiff.Changed {
			last := &objects[len(objects)-1]
			last.Edits = append(last.Edits, newEdit(difference.Old, difference.New))
		}
	}
	return objects
}

// newEdit returns the edit between two versions of a setting, of which one may be nil.
func newEdit(before, after *policy.Setting) Edit {
	var edit Edit
	if before != nil {
		edit.Setting = before.Name
		edit.Old = before.Value
	}
	if after != nil {
		edit.Setting = after.Name
		edit.New = after.Value
	}
	return edit
}

// noteList merges notes that have the same scope and text.
type noteList struct {
	notes   []Note
	indexes map[noteKey]int
}

type noteKey struct {
	scope schema.Scope
	text  string
}

// add adds object to the note with the same scope and text, which it creates if there is none. object may be "".
func (l *noteList) add(scope schema.Scope, object, text string) {
	if l.indexes == nil {
		l.indexes = map[noteKey]int{}
	}
	key := noteKey{scope: scope, text: text}
	index, exists := l.indexes[key]
	if !exists {
		index = len(l.notes)
		l.indexes[key] = index
		l.notes = append(l.notes, Note{Scope: scope, Text: text})
	}
	if object != "" {
		l.notes[index].Objects = append(l.notes[index].Objects, object)
	}
}

// addGlobal adds a note about the whole site.
func (l *noteList) addGlobal(text string) { l.add("", "", text) }
