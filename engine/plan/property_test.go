package plan_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	mauiwriter "github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/policytest"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// drawRelatedClusters draws two clusters that share some objects, and some settings and list items of those.
func drawRelatedClusters(t *rapid.T) (a, b *policy.Cluster) {
	a = policytest.NewTorqueGenerator().Draw(t, "a")
	drawn := policytest.NewTorqueGenerator().Draw(t, "b")
	b = &policy.Cluster{LoadedComponents: drawn.LoadedComponents, Server: mergeRandomly(t, a.Server, drawn.Server)}
	for i, queue := range drawn.Queues.All() {
		if i < a.Queues.Len() && rapid.Bool().Draw(t, "same queue") {
			old := a.Queues.All()[i]
			queue.Name = old.Name
			if queue.IsRoute() == old.IsRoute() {
				queue.Settings = mergeRandomly(t, old.Settings, queue.Settings)
			}
		}
		b.Queues.Put(queue.Name, queue)
	}
	for i, node := range drawn.Nodes.All() {
		if i < a.Nodes.Len() && rapid.Bool().Draw(t, "same node") {
			node.Name = a.Nodes.All()[i].Name
			node.Settings = mergeRandomly(t, a.Nodes.All()[i].Settings, node.Settings)
		}
		b.Nodes.Put(node.Name, node)
	}
	return a, b
}

// mergeRandomly sets a random subset of old in settings, which it may modify in place, and returns the result. A list gets a
// random selection of the items of both.
func mergeRandomly(t *rapid.T, old, settings policy.Settings) policy.Settings {
	for _, setting := range old {
		if !rapid.Bool().Draw(t, "inherits") {
			continue
		}
		if list, ok := setting.Value.(policy.List); ok {
			items := slices.Compact(slices.Sorted(slices.Values(slices.Concat(list, settings.List(setting.Name)))))
			setting.Value = policy.List(rapid.Permutation(items).Draw(t, "items")[:rapid.IntRange(1, len(items)).Draw(t, "kept")])
		}
		settings.Set(setting)
	}
	return settings
}

func TestCompute_StepsReachDesiredCluster(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawRelatedClusters(t)
		current := &policy.Cluster{}
		if err := errors.Join(
			torque.ReadNodes(current, &policy.StatementLog{}, diag.NewFile("nodes", []byte(qmgr.FormatNodesFile(a)))),
			torque.ReadScript(current, &policy.StatementLog{}, diag.NewFile("server.qmgr", []byte(qmgr.FormatScript(a)))),
		); err != nil {
			t.Fatal(err)
		}
		current.LoadedComponents = a.LoadedComponents
		for _, step := range plan.Compute(a, b).Steps {
			executeStep(t, current, step)
			checkAccess(t, a.Server, current.Server, b.Server)
			for _, queue := range current.Queues.All() {
				if desired := b.Queues.Get(queue.Name); desired != nil {
					old := a.Queues.Get(queue.Name)
					if old == nil {
						old = &policy.Queue{}
					}
					checkAccess(t, old.Settings, queue.Settings, desired.Settings)
				}
			}
		}
		if secondPlan := plan.Compute(current, b); !secondPlan.IsEmpty() || len(secondPlan.Steps)+len(secondPlan.Restarts) > 0 {
			t.Fatalf("a second plan: %+v", secondPlan)
		}
		for _, difference := range clusterdiff.Compare(current, b) {
			if !isAllowedDifference(difference) {
				t.Fatalf("remaining difference: %s", difference)
			}
		}
	})
}

// executeStep applies a step to cluster through the reader of qmgr scripts. It fails the test unless the step is applied as
// written, and IsAppliedTo then holds.
func executeStep(t *rapid.T, cluster *policy.Cluster, step plan.Step) {
	line := formatStep(t, step)
	t.Log(line)
	var log policy.StatementLog
	if err := torque.ReadScript(cluster, &log, diag.NewFile("plan", []byte(line))); err != nil {
		t.Fatal(err)
	}
	for _, entry := range log {
		if entry.Status != policy.Applied || entry.Rule != "" {
			t.Fatalf("%s: %s", entry.Status, entry.Message)
		}
	}
	if !step.IsAppliedTo(cluster) {
		t.Fatal("IsAppliedTo is false after the step")
	}
}

// checkAccess fails the test if current, the state between two steps, has an access list that is enabled and empty, or lacks
// a manager, although neither before nor after does.
func checkAccess(t *rapid.T, before, current, after policy.Settings) {
	for _, kind := range []string{"acl_user", "acl_group", "acl_host"} {
		isEnabledAndEmpty := func(setting policy.Settings) bool { return setting.IsEnabled(kind+"_enable") && !setting.Has(kind+"s") }
		if isEnabledAndEmpty(current) && !isEnabledAndEmpty(before) && !isEnabledAndEmpty(after) {
			t.Fatalf("%ss is enabled and empty", kind)
		}
	}
	for _, admin := range before.List("managers") {
		if slices.Contains(after.List("managers"), admin) && !slices.Contains(current.List("managers"), admin) {
			t.Fatalf("%s is temporarily not a manager", admin)
		}
	}
}

// isAllowedDifference reports whether a difference may remain after a plan, such as an unset default or the order of a list.
// It does not use the planner's rules of equivalence, which it checks.
func isAllowedDifference(difference clusterdiff.Difference) bool {
	if difference.Kind != clusterdiff.Changed {
		return difference.Kind == clusterdiff.Reordered
	}
	if difference.Old != nil && difference.Scope == schema.Server && difference.Old.Name == "acl_hosts" { // may be assumed to be the server's own entry
		absent, extra := plan.Edit{Old: difference.Old.Value, New: getValue(difference.New)}.DiffItems()
		return len(extra) <= 1 && len(absent) == 0
	}
	if difference.Old != nil && difference.New != nil {
		added, removed := plan.Edit{Old: difference.Old.Value, New: difference.New.Value}.DiffItems()
		_, isList := difference.Old.Value.(policy.List)
		return isList && len(added)+len(removed) == 0 && difference.Old.Name != "route_destinations"
	}
	setting := difference.Old
	if setting == nil {
		setting = difference.New
	}
	attribute, _, _ := strings.Cut(setting.Name, ".")
	return setting.Value.String() == schema.Lookup(difference.Scope, attribute).Default || setting.Value == policy.Bool(false) ||
		setting.Name == "np" && setting.Value == policy.Int(1) || setting.Name == "gpus" && difference.New == nil
}

// getValue returns the setting's value, or nil for a nil setting.
func getValue(setting *policy.Setting) policy.Value {
	if setting == nil {
		return nil
	}
	return setting.Value
}

func TestCompute_MauiConfigReachesDesiredCluster(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := policytest.NewMauiGenerator().Draw(t, "a"), policytest.NewMauiGenerator().Draw(t, "b")
		if plan.Compute(a, b).ChangesMaui() != plan.Compute(b, a).ChangesMaui() {
			t.Fatal("ChangesMaui is not symmetric")
		}
		current := a
		if changes := plan.Compute(a, b); changes.ChangesMaui() {
			current = &policy.Cluster{}
			if !changes.NeedsRestart(plan.Maui) || len(changes.Steps) > 0 {
				t.Fatalf("%+v", changes)
			}
			_ = maui.ReadConfig(current, &policy.StatementLog{}, diag.NewFile("maui.cfg", []byte(mauiwriter.FormatConfig(b))), nil)
		}
		if secondPlan := plan.Compute(current, b); !secondPlan.IsEmpty() || !current.LoadedComponents.Has(policy.MauiComponent) {
			t.Fatalf("a second plan: %+v", secondPlan)
		}
	})
}
