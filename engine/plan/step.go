package plan

import (
	"slices"

	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Step is one qmgr command.
type Step struct {
	Verb      qmgr.Verb
	Scope     schema.Scope
	Object    string        // "" for the server
	Attribute string        // for set and unset
	Operator  qmgr.Operator // for set
	Value     policy.Value  // for set; with += and -=, one list item as Text
}

// ToRequest converts the step to the form that package qmgr formats.
func (s Step) ToRequest() qmgr.Request {
	request := qmgr.Request{Verb: s.Verb, Object: string(s.Scope), Name: s.Object, Attribute: s.Attribute, Operator: s.Operator}
	if s.Value != nil {
		request.Value = s.Value.String()
	}
	return request
}

// IsDeletion reports whether the step deletes a queue or a node. An earlier step disables the queue.
func (s Step) IsDeletion() bool { return s.Verb == qmgr.Delete }

// SetsNodeState reports whether the step marks a node offline (Assign) or clears that mark (Remove).
func (s Step) SetsNodeState() bool {
	return s.Scope == schema.Node && s.Attribute == setting.Node.State.Name
}

// SetsNodeNote reports whether the step sets or clears a node's note.
func (s Step) SetsNodeNote() bool {
	return s.Scope == schema.Node && s.Attribute == setting.Node.Note.Name
}

// IsAppliedTo reports whether a cluster that was read after the step shows its result. A value that qmgr does not print counts
// as set. qmgr's exit status cannot be used: it can be 0 after an error, and 2 after a successful change.
func (s Step) IsAppliedTo(cluster *policy.Cluster) bool {
	settings, exists := s.findObject(cluster)
	if s.IsDeletion() {
		return !exists
	}
	if s.Verb == qmgr.Create || !exists {
		return exists
	}
	switch current := settings.Find(s.Attribute); {
	case s.SetsNodeState():
		return isOffline(cluster.Nodes.Get(s.Object)) == (s.Operator == qmgr.Assign)
	case s.SetsNodeNote():
		return getRuntimeText(cluster.Nodes.Get(s.Object), s.Attribute) == s.Value.String()
	case s.Verb == qmgr.Unset:
		return current == nil
	case s.Operator != qmgr.Assign:
		return slices.Contains(settings.List(s.Attribute), s.Value.String()) == (s.Operator == qmgr.Add)
	case current == nil:
		return IsUnreadable(cluster, s.Attribute) || isDefault(cluster.Version, s.Scope, policy.Setting{Name: s.Attribute, Value: s.Value})
	default:
		return areEquivalent(s.Scope, s.Attribute, current.Value, s.Value)
	}
}

// findObject returns the settings that cluster has for the server, queue or node of the step, and whether that object exists.
// For a node they exclude state and note.
func (s Step) findObject(cluster *policy.Cluster) (settings policy.Settings, exists bool) {
	if queue := cluster.Queues.Get(s.Object); s.Scope == schema.Queue && queue != nil {
		return queue.Settings, true
	}
	if node := cluster.Nodes.Get(s.Object); s.Scope == schema.Node && node != nil {
		return getNodeConfiguration(node), true
	}
	return cluster.Server, s.Scope == schema.Server
}

// newStep returns the qmgr command that applies verb, create or delete, to the object.
func (o Object) newStep(verb qmgr.Verb) Step { return Step{Verb: verb, Scope: o.Scope, Object: o.Name} }

// newSetStep returns the qmgr command "set OBJECT attribute operator value".
func (o Object) newSetStep(attribute string, operator qmgr.Operator, value policy.Value) Step {
	return Step{Verb: qmgr.Set, Scope: o.Scope, Object: o.Name, Attribute: attribute, Operator: operator, Value: value}
}

// convertEdit returns the qmgr commands for one edit of the object: additions sets a value or adds list items, and removals
// unsets it or removes items. The additions must run first, so that a list is never empty in between. If isExact is true,
// the order of every list that pbs_server does not sort is reproduced.
func (o Object) convertEdit(edit Edit, isExact bool) (additions, removals []Step) {
	oldItems, _ := edit.Old.(policy.List)
	newItems, isList := edit.New.(policy.List)
	switch {
	case edit.New == nil && o.Scope != schema.Node:
		return nil, []Step{{Verb: qmgr.Unset, Scope: o.Scope, Object: o.Name, Attribute: edit.Setting}}
	case edit.New != nil && !isList:
		return []Step{o.newSetStep(edit.Setting, qmgr.Assign, edit.New)}, nil
	}
	added, removed := edit.DiffItems()
	entry := schema.Lookup(o.Scope, edit.Setting)
	keepsOrder := isOrderSignificant(o.Scope, edit.Setting, newItems) || isExact && (entry == nil || !entry.Sorted)
	if keepsOrder && !slices.Equal(append(subtractItems(oldItems, removed), added...), newItems) {
		return []Step{o.newSetStep(edit.Setting, qmgr.Assign, newItems)}, nil
	}
	if distinct := subtractItems(oldItems, nil); len(distinct) < len(oldItems) { // -= removes only one of two equal items
		additions = append(additions, o.newSetStep(edit.Setting, qmgr.Assign, distinct))
	}
	for _, item := range added {
		additions = append(additions, o.newSetStep(edit.Setting, qmgr.Add, policy.Text(item)))
	}
	for _, item := range removed {
		removals = append(removals, o.newSetStep(edit.Setting, qmgr.Remove, policy.Text(item)))
	}
	return additions, removals
}
