package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// selectVersion returns the release of Torque that runs a plan's commands: the live one, unless that is unknown or only
// inferred and desired has a source of higher precedence.
func selectVersion(live, desired policy.Version) policy.Version {
	if live.IsKnown() && live.Source != policy.VersionInferred {
		return live
	}
	return live.Merge(desired)
}

// findManualNodeEdit returns "NAME = VALUE" for target if qmgr cannot, or cannot safely, change the node attribute from
// current to it. Otherwise it returns "". current is nil if the attribute is unset.
func (c *comparison) findManualNodeEdit(current *policy.Setting, target policy.Setting) string {
	description := fmt.Sprintf("%s = %s", target.Name, target.Value)
	switch {
	case current != nil && policy.AreEqual(current.Value, target.Value):
	case isNodesFileOnly(target.Name):
		return description
	case current != nil && target.Name == setting.Node.Gpus.Name:
		currentCount, _ := current.Value.(policy.Int)
		targetCount, _ := target.Value.(policy.Int)
		if c.behavior.CrashesOnGPUChange(currentCount, targetCount) {
			return fmt.Sprintf("%s (pbs_server %s crashes if qmgr lowers it)", description, c.version)
		}
	}
	return ""
}

// temporaryProperty is added to a node and removed again, to make pbs_server rewrite the nodes file.
const temporaryProperty policy.Text = "qpolicy_save"

// listNodesFileSteps returns two steps that add and remove a temporary property, to make pbs_server save the node changes of
// steps. Some releases rewrite the nodes file only when a node or a property is added or removed. It returns nil if no
// change would be left unsaved.
func (c *comparison) listNodesFileSteps(steps []Step) []Step {
	var unsavedNode *policy.Node
	for _, step := range steps {
		switch {
		case !step.changesNodesFile():
		case step.Verb != qmgr.Set, step.Attribute == setting.Node.Properties.Name && step.Operator != qmgr.Assign:
			unsavedNode = nil
		default:
			unsavedNode = c.after.Nodes.Get(step.Object)
		}
	}
	if unsavedNode == nil || !c.behavior.SavesNodesOnlyOnPropertyCount {
		return nil
	}
	// A running Maui would keep the temporary property of a node that has no other.
	nodes := append([]*policy.Node{unsavedNode}, c.after.Nodes.All()...)
	index := slices.IndexFunc(nodes, func(node *policy.Node) bool { return len(node.Features()) > 0 })
	node := Object{Scope: schema.Node, Name: nodes[max(index, 0)].Name}
	return []Step{
		node.newSetStep(setting.Node.Properties.Name, qmgr.Add, temporaryProperty),
		node.newSetStep(setting.Node.Properties.Name, qmgr.Remove, temporaryProperty),
	}
}

// changesNodesFile reports whether the step changes what the nodes file holds: it applies to a node, but not to its state or
// note.
func (s Step) changesNodesFile() bool {
	return s.Scope == schema.Node && !s.SetsNodeState() && !s.SetsNodeNote()
}

// listVolatileChanges returns notes on those changes of steps that pbs_server does not save, and so loses at its next
// restart.
func (c *comparison) listVolatileChanges(steps []Step) []Note {
	var notes noteList
	if bool(setting.Server.DontWriteNodesFile.Get(c.after.Server)) && slices.ContainsFunc(steps, Step.changesNodesFile) {
		notes.addGlobal("the changes to nodes, because dont_write_nodes_file is set: edit server_priv/nodes too")
	}
	for _, step := range steps {
		_, resource, _ := strings.Cut(step.Attribute, ".")
		isUnsaved := resource == setting.Resource.Cpuclock.Name && step.Scope == schema.Queue ||
			resource == setting.Resource.Procct.Name && c.behavior.LosesProcctAtRestart
		if step.Verb == qmgr.Set && isUnsaved {
			notes.add(step.Scope, step.Object, step.Attribute+" is not saved in server_priv")
		}
	}
	return notes.notes
}

// findMiscountWarning returns a note that lists the nodes on which a restarted Maui would miscount the cores of running jobs,
// or nil if there are none.
func (c *comparison) findMiscountWarning() *Note {
	if !c.behavior.PrintsSlotRanges {
		return nil
	}
	note := &Note{Scope: schema.Node, Text: "after the restart Maui counts one core for each job that runs here, until the job ends"}
	for _, node := range c.live.Nodes.All() {
		if slices.ContainsFunc(node.ListJobs(), func(job policy.NodeJob) bool { return job.Cores > 1 }) {
			note.Objects = append(note.Objects, node.Name)
		}
	}
	if len(note.Objects) == 0 {
		return nil
	}
	return note
}
