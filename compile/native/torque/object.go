package torque

import (
	"cmp"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// target is the server, queue or node that a command modifies.
type target struct {
	objectID
	definition      diag.Range // where the object was first named
	settings, state *policy.Settings
	isPartial       bool // it may have settings that the input does not show
	isNew           bool // it is added to the cluster only if the command succeeds
	queue           *policy.Queue
	node            *policy.Node
}

// resolveTarget returns the existing object, or a new one that is not yet in the cluster.
func (in *interpreter) resolveTarget(id objectID, source diag.Range) target {
	object := target{objectID: id, settings: &in.cluster.Server, state: new(policy.Settings)}
	switch id.scope {
	case schema.Queue:
		object.queue = in.cluster.Queues.Get(id.name)
		object.isNew = object.queue == nil
		if object.isNew {
			object.queue = &policy.Queue{Name: id.name, Range: source, Partial: true}
		}
		object.definition = object.queue.Range
		object.settings = &object.queue.Settings
		object.isPartial = object.queue.Partial
	case schema.Node:
		object.node = in.cluster.Nodes.Get(id.name)
		object.isNew = object.node == nil
		if object.isNew {
			object.node = &policy.Node{Name: id.name, Range: source}
		}
		object.definition = object.node.Range
		object.settings = &object.node.Settings
		object.state = &object.node.State
	}
	return object
}

// listObjectNames returns the names of the cluster's queues if scope is schema.Queue, and otherwise those of its nodes.
func (in *interpreter) listObjectNames(scope schema.Scope) []string {
	if scope == schema.Queue {
		return in.cluster.Queues.Names()
	}
	return in.cluster.Nodes.Names()
}

// executeOnObject executes a command on one object. Like pbs_server, it applies all attributes of the command or none; if none,
// it returns the reason without logging it. In a transcript that has "print server" twice, the second "create" clears the
// object's settings instead of failing.
func (in *interpreter) executeOnObject(id objectID, source diag.Range, command qmgr.Command) (refusal *diag.Finding) {
	object := in.resolveTarget(id, source)
	isCreate := command.Verb == qmgr.Create
	if in.isPrintOutput && in.isEmbedded && isCreate && !object.isNew && object.definition.File == in.file {
		// The transcript has a second "print server", whose output replaces the first.
		clear(in.histories)
		*object.settings = nil
		in.log.AddApplied(command.Range)
		return nil
	}
	if in.isPrintOutput && in.isEmbedded && id.scope == schema.Server && len(command.Attributes) > 0 && command.Attributes[0].Name.Text == setting.Server.Scheduling.Name {
		clear(in.histories) // "print server" starts the server's attributes with this one, so those that follow may be a second copy
	}
	if refusal := in.checkExistence(object, source, command.Verb); refusal != nil {
		return refusal
	}
	if command.Verb == qmgr.Delete {
		in.deleteObject(object, command.Range)
		return nil
	}
	object.isPartial = object.isPartial && !isCreate
	updates, refusal := in.decodeUpdates(object, command)
	if refusal != nil {
		if isCreate && object.isNew {
			in.missingObjects[id] = alreadyReported
		}
		return refusal
	}
	in.storeObject(object, isCreate)
	if isCreate || len(updates) == 0 {
		in.log.AddApplied(command.Range)
	}
	for _, accepted := range updates {
		in.applyUpdate(object, accepted)
	}
	return nil
}

// checkExistence returns the finding for creating an object that exists or has an invalid name, or for modifying one that is
// known not to exist, and otherwise nil. Only the first finding about a missing object is an error, and deleting one is a note.
// It records in missingObjects that the object has been reported.
func (in *interpreter) checkExistence(object target, source diag.Range, verb qmgr.Verb) *diag.Finding {
	reason := in.missingObjects[object.objectID]
	var nameErr error
	if object.scope == schema.Queue {
		nameErr = checkQueueName(object.name)
	}
	if nameErr != nil && reason != alreadyReported && !in.isPBSPro {
		in.missingObjects[object.objectID] = alreadyReported
		return newFinding(RuleRefused, source, "%v, so the queue is never created", nameErr)
	}
	knowsAllObjects := object.scope == schema.Queue && in.knowsAllQueues || object.scope == schema.Node && in.knowsAllNodes
	switch {
	case verb == qmgr.Create && !object.isNew && object.definition.File == in.file: // another file may describe the same server
		finding := newFinding(RuleRefused, source, "%s %q exists already, so qmgr refuses the command", object.scope, object.name)
		finding.Related = []diag.Related{{Range: object.definition, Message: "first named here"}}
		return finding
	case object.isNew && reason == alreadyReported && (verb != qmgr.Create || nameErr != nil):
		return withSeverity(diag.Note, newFinding(RuleRefused, source, "%s %.40q does not exist, so this command fails too", object.scope, object.name))
	case verb == qmgr.Create || !object.isNew || !knowsAllObjects && reason == 0:
		return nil
	}
	finding := newFinding(RuleRefused, source, "there is no %s %.40q at this point, so qmgr refuses the command", object.scope, object.name)
	finding.Help = "create it first"
	if reason == 0 && object.scope == schema.Queue {
		finding.Help = cmp.Or(diag.FormatSuggestion(object.name, in.listObjectNames(object.scope)), finding.Help)
	}
	if verb == qmgr.Delete { // scripts often delete an object before they create it
		return withSeverity(diag.Note, finding)
	}
	in.missingObjects[object.objectID] = alreadyReported
	return finding
}

// storeObject adds object to the cluster if it is new, and records that it exists. Unless isCreate, a new object is
// assumed to exist on a server that the input does not show. Creating a node marks the cluster's nodes as loaded.
func (in *interpreter) storeObject(object target, isCreate bool) {
	delete(in.missingObjects, object.objectID)
	switch object.scope {
	case schema.Queue:
		object.queue.Partial = object.isPartial
		if object.isNew {
			in.cluster.Queues.Put(object.name, object.queue)
		}
	case schema.Node:
		if object.isNew {
			in.cluster.Nodes.Put(object.name, object.node)
		}
		if isCreate {
			in.cluster.LoadedComponents |= policy.NodesComponent
		}
	}
}

// deleteObject removes a queue or a node from the cluster, records it in missingObjects, logs the command at source, and marks
// the statements that configured it as overridden.
func (in *interpreter) deleteObject(object target, source diag.Range) {
	for _, current := range *object.settings {
		in.markOverridden(settingID{object: object.objectID, name: current.Name}, source, diag.Note)
	}
	if object.scope == schema.Queue {
		in.cluster.Queues.Delete(object.name)
	} else {
		in.cluster.Nodes.Delete(object.name)
	}
	in.missingObjects[object.objectID] = createdLaterOrDeleted
	in.log.AddApplied(source)
}
