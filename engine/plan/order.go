package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// phase is a section of a plan. Anything that other objects refer to is added early and removed late.
type phase int

const (
	addPrivileges        phase = iota // new managers, operators and extra_resc resources
	updateNodes                       // new nodes, attributes and added properties
	updateQueues                      // each queue after its route_destinations
	updateServer                      // default_queue last
	removeNodeProperties              // after the queues stop requiring them
	saveNodesFile                     // see listNodesFileSteps
	bringNodesOnline                  // after the queues' acl_hosts restrict their use
	deleteObjects
	removeOperators // and extra_resc resources
	removeManagers  // last, because the caller may need the privilege until then
	phaseCount
)

// stepList collects steps by phase.
type stepList struct {
	phases            [phaseCount][]Step
	isExact           bool // see ComputeExact
	locksNewNodeState bool // see policy.TorqueBehavior
}

// add appends steps to the phase target.
func (l *stepList) add(target phase, steps ...Step) {
	l.phases[target] = append(l.phases[target], steps...)
}

// orderSteps returns the qmgr commands for the changed objects, in execution order. It disables an enabled queue before
// deleting it. Maui's objects and dated reservations have no commands.
func orderSteps(objects []Object, c *comparison) []Step {
	steps := stepList{isExact: c.isExact, locksNewNodeState: c.behavior.LocksNewNodeState}
	pendingQueues := map[string]Object{}
	for _, object := range objects {
		switch {
		case !object.Scope.IsTorque():
		case object.Kind == clusterdiff.Removed:
			if object.Scope == schema.Queue && setting.Queue.Enabled.Get(c.before.Queues.Get(object.Name).Settings) {
				steps.add(deleteObjects, object.newSetStep(setting.Queue.Enabled.Name, qmgr.Assign, policy.Bool(false)))
			}
			steps.add(deleteObjects, object.newStep(qmgr.Delete))
		case object.Scope == schema.Server:
			steps.addServerSteps(object)
		case object.Scope == schema.Node:
			steps.addNodeSteps(object)
		default:
			pendingQueues[object.Name] = object
		}
	}
	var visitDestinationsFirst func(queueNames []string)
	visitDestinationsFirst = func(queueNames []string) {
		for _, name := range queueNames {
			if object, isPending := pendingQueues[name]; isPending {
				delete(pendingQueues, name)
				after := c.after.Queues.Get(name)
				visitDestinationsFirst(setting.Queue.RouteDestinations.Get(after.Settings))
				steps.addQueueSteps(object, c.before.Queues.Get(name), after)
			}
		}
	}
	visitDestinationsFirst(c.after.Queues.Names())
	steps.add(saveNodesFile, c.listNodesFileSteps(slices.Concat(steps.phases[:saveNodesFile]...))...)
	return slices.Concat(steps.phases[:]...)
}

// addServerSteps adds the steps for the server's edits. Additions to managers, operators and extra_resc go in an early phase, and removals
// from them in late ones.
func (l *stepList) addServerSteps(server Object) {
	for _, edit := range sortEdits(server.Edits) {
		additions, removals := server.convertEdit(edit, l.isExact)
		switch edit.Setting {
		case setting.Server.Managers.Name:
			l.add(addPrivileges, additions...)
			l.add(removeManagers, removals...)
		case setting.Server.Operators.Name, setting.Server.ExtraResc.Name:
			l.add(addPrivileges, additions...)
			l.add(removeOperators, removals...)
		default:
			l.add(updateServer, slices.Concat(additions, removals)...)
		}
	}
}

// addNodeSteps adds the steps that create or edit a node. For a new node they also clear the offline state in which pbs_server
// creates it, unless the site marks it offline or the release clears that itself. For an existing node they clear that state if
// an edit unsets it.
func (l *stepList) addNodeSteps(node Object) {
	isLocked := node.Kind == clusterdiff.Added && l.locksNewNodeState // until pbs_server clears offline itself
	clearsOffline := node.Kind == clusterdiff.Added                   // pbs_server creates every node offline
	if node.Kind == clusterdiff.Added {
		l.add(updateNodes, node.newStep(qmgr.Create))
	}
	for _, edit := range node.Edits {
		if edit.Setting == setting.Node.State.Name {
			clearsOffline = edit.New == nil
		}
		switch {
		case edit.New == nil && edit.Setting == setting.Node.State.Name:
		case isLocked && edit.Setting == setting.Node.State.Name:
			l.add(bringNodesOnline, node.newSetStep(edit.Setting, qmgr.Assign, edit.New))
		case edit.New == nil && edit.Setting == setting.Node.Note.Name:
			l.add(updateNodes, node.newSetStep(edit.Setting, qmgr.Assign, policy.Text("")))
		default:
			additions, removals := node.convertEdit(edit, l.isExact)
			l.add(updateNodes, additions...)
			l.add(removeNodeProperties, removals...)
		}
	}
	if clearsOffline && !isLocked {
		l.add(bringNodesOnline, node.newSetStep(setting.Node.State.Name, qmgr.Remove, policy.Text(policy.NodeOffline)))
	}
}

// addQueueSteps adds the steps for one queue. before is nil for a new queue. An enabled queue is disabled while its queue_type changes.
func (l *stepList) addQueueSteps(queue Object, before, after *policy.Queue) {
	edits := queue.Edits
	enabled := setting.Queue.Enabled
	queueType := setting.Queue.QueueType
	if before == nil {
		l.add(updateQueues, queue.newStep(qmgr.Create))
	} else if enabled.Get(before.Settings) && enabled.Get(after.Settings) && queueType.Get(before.Settings) != queueType.Get(after.Settings) {
		// The queue must not accept jobs while it has attributes of both types.
		edits = slices.Concat(edits, []Edit{{Setting: enabled.Name, New: policy.Bool(false)}, {Setting: enabled.Name, New: policy.Bool(true)}})
	}
	for _, edit := range sortEdits(edits) {
		additions, removals := queue.convertEdit(edit, l.isExact)
		l.add(updateQueues, slices.Concat(additions, removals)...)
	}
}

// sortEdits returns a copy of the edits of a queue or the server, in the order in which qmgr must apply them.
func sortEdits(edits []Edit) []Edit {
	return slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Compare(getSortKey(a), getSortKey(b)) })
}

// The order of the edits of one queue, or of the server.
const (
	disableQueue = iota
	disableACL
	unsetTypeSpecific // attributes that only the old queue_type accepts
	setQueueType
	setDestinations
	setOtherAttribute
	enableACL // after the list has its entries
	enableQueue
	startQueue
	setDefaultQueue
)

// getSortKey returns the rank of edit in the order of application, from disableQueue to setDefaultQueue.
func getSortKey(edit Edit) int {
	attribute, _, _ := strings.Cut(edit.Setting, ".")
	entry := schema.Lookup(schema.Queue, attribute)
	setsTrue := edit.New == policy.Bool(true)
	switch {
	case attribute == setting.Queue.Enabled.Name && setsTrue:
		return enableQueue
	case attribute == setting.Queue.Started.Name && setsTrue:
		return startQueue
	case attribute == setting.Queue.Enabled.Name || attribute == setting.Queue.Started.Name:
		return disableQueue
	case enablesACL(attribute) && setsTrue:
		return enableACL
	case enablesACL(attribute):
		return disableACL
	case edit.New == nil && entry != nil && entry.QueueType != "":
		return unsetTypeSpecific
	case attribute == setting.Queue.QueueType.Name:
		return setQueueType
	case attribute == setting.Queue.RouteDestinations.Name:
		return setDestinations
	case attribute == setting.Server.DefaultQueue.Name:
		return setDefaultQueue
	}
	return setOtherAttribute
}
