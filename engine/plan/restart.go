package plan

import (
	"slices"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Daemon is a program that may need a restart.
type Daemon string

// The daemons.
const (
	Maui   Daemon = "maui"
	Server Daemon = "pbs_server"
)

// Restart says that part of a plan takes effect only after Daemon restarts.
type Restart struct {
	Daemon  Daemon
	Reasons []Note
}

// NeedsRestart reports whether daemon must restart after the plan's commands.
func (c *Changes) NeedsRestart(daemon Daemon) bool {
	return slices.ContainsFunc(c.Restarts, func(restart Restart) bool { return restart.Daemon == daemon })
}

var (
	// queueAttributesCachedByMaui are those whose changes a running Maui does not reliably follow.
	queueAttributesCachedByMaui = []string{
		setting.Queue.QueueType.Name,
		setting.Queue.ACLHosts.Name,
		setting.Queue.ACLHostEnable.Name,
		setting.ResourcesDefault.Neednodes.Name,
		setting.ResourcesDefault.Select.Name,
		setting.ResourcesMax.Ncpus.Name,
		setting.ResourcesMax.Nodect.Name,
	}
	// queueAttributesRetainedByMaui are read at every poll, but keep their last value when they are unset.
	queueAttributesRetainedByMaui = []string{setting.Queue.MaxRunning.Name, setting.Queue.MaxUserRun.Name, setting.Queue.Priority.Name}
	// serverStartupAttributes are read by pbs_server only when it starts.
	serverStartupAttributes = []string{
		setting.Server.ServerName.Name,
		setting.Server.LockFile.Name,
		setting.Server.MinThreads.Name,
		setting.Server.MaxThreads.Name,
		setting.Server.ThreadIdleSeconds.Name,
	}
)

// listRestarts returns the daemons that must restart for changes to take effect, pbs_server first, each with its reasons.
func listRestarts(changes *Changes) []Restart {
	var server, maui noteList
	if changes.ChangesMaui() {
		maui.addGlobal("maui.cfg is read only at start")
	}
	if len(changes.Drift) > 0 {
		maui.addGlobal("the running parameters differ from maui.cfg")
	}
	for _, object := range changes.Objects {
		if object.Scope.IsTorque() && object.Kind == clusterdiff.Removed {
			maui.add(object.Scope, object.Name, "Maui keeps deleted objects")
		}
		for _, edit := range object.Edits {
			if object.Scope == schema.Server && slices.Contains(serverStartupAttributes, edit.Setting) {
				server.add(object.Scope, object.Name, edit.Setting+" is read only at start")
			}
			if reason := findMauiRestartReason(object, edit); reason != "" {
				maui.add(object.Scope, object.Name, reason)
			}
		}
	}
	if len(maui.notes) > 0 && changes.miscountWarning != nil {
		maui.notes = append(maui.notes, *changes.miscountWarning)
	}
	restarts := []Restart{{Daemon: Server, Reasons: server.notes}, {Daemon: Maui, Reasons: maui.notes}}
	return slices.DeleteFunc(restarts, func(restart Restart) bool { return len(restart.Reasons) == 0 })
}

// findMauiRestartReason returns why a running Maui would not follow an edit in Torque, or "".
func findMauiRestartReason(object Object, edit Edit) string {
	isQueue := object.Scope == schema.Queue
	isNode := object.Scope == schema.Node
	switch {
	case object.Kind == clusterdiff.Added && edit.Setting == setting.Queue.QueueType.Name && edit.New == policy.Execution:
		return "" // Maui assumes this of a new queue
	case isQueue && slices.Contains(queueAttributesCachedByMaui, edit.Setting):
		return edit.Setting + " is read only at start"
	case isNode && edit.Setting == setting.Node.NP.Name:
		// This includes a new node: Maui may poll between "create node" and "set node np".
		return "Maui keeps the class slot counts of the old np"
	case edit.New == nil && isQueue && slices.Contains(queueAttributesRetainedByMaui, edit.Setting),
		edit.New == nil && isNode && edit.Setting == setting.Node.Properties.Name:
		return "Maui keeps the old " + edit.Setting
	}
	return ""
}
