package torque

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// settingID identifies one setting of one object.
type settingID struct {
	object objectID
	name   string
}

// settingHistory records which statements of a script gave a setting its current value.
type settingHistory struct {
	logIndexes []int           // indexes into the statement log
	items      map[string]bool // the current items, if the value is a list
}

// getOrCreateHistory returns the history of a setting, and creates it on first use.
func (in *interpreter) getOrCreateHistory(object target, name string) *settingHistory {
	id := settingID{object: object.objectID, name: name}
	history := in.histories[id]
	if history == nil {
		history = &settingHistory{items: map[string]bool{}}
		for _, item := range object.settings.List(name) {
			history.items[item] = true
		}
		in.histories[id] = history
	}
	return history
}

// applyUpdate applies an update that the server accepts, to the object's state for a run-time attribute and otherwise to its
// settings. It logs the update, as misread if its value is suspicious or its attribute does not suit the queue's type.
func (in *interpreter) applyUpdate(object target, u update) {
	switch items, isList := u.value.(policy.List); {
	case IsRuntimeState(u.attributeEntry):
		in.updateRuntimeState(object, u)
		in.log.AddApplied(u.getRange())
		return
	case u.value == nil:
		in.unsetValue(object, u)
		in.log.AddApplied(u.getRange())
		return
	case isList && u.Operator == qmgr.Add:
		in.addItems(object, u, items)
	case isList && u.Operator == qmgr.Remove:
		in.removeItems(object, u, items)
	default:
		in.replaceValue(object, u)
	}
	history := in.getOrCreateHistory(object, u.name)
	history.logIndexes = append(history.logIndexes, len(*in.log))
	if finding := cmp.Or(checkQueueTypeMatches(object, u), checkSuspiciousValue(u)); finding != nil {
		in.logStatement(policy.Misread, finding)
	} else {
		in.logStatement(policy.Applied, cmp.Or(u.warning, &diag.Finding{Range: u.getRange()}))
	}
}

// updateRuntimeState stores a run-time attribute as text. "+=" and "-=" treat it as a comma-separated list.
// pbs_version also sets the cluster's version.
func (in *interpreter) updateRuntimeState(object target, u update) {
	text := u.Value.Text
	previous := object.state.Text(u.name)
	if u.Operator != qmgr.Assign && previous != "" {
		items := slices.DeleteFunc(splitList(previous), func(item string) bool { return item == text })
		if u.Operator == qmgr.Add {
			items = append(items, text)
		}
		text = strings.Join(items, ",")
	} else if u.Operator == qmgr.Remove {
		return
	}
	object.state.Set(policy.Setting{Name: u.name, Value: policy.Text(text), Range: u.Value.Range})
	if u.name == setting.Server.PBSVersion.Name && !in.isPBSPro {
		in.cluster.Version = in.cluster.Version.Merge(policy.Version{Number: text, Source: policy.VersionFromServer, Range: u.Value.Range})
	}
}

// unsetValue removes the setting that u names, or every resource of a resource list, and marks the statements that set
// it as overridden.
func (in *interpreter) unsetValue(object target, u update) {
	for _, current := range slices.Clone(*object.settings) {
		if current.Name == u.name || strings.HasPrefix(current.Name, u.name+".") {
			in.markOverridden(settingID{object: object.objectID, name: current.Name}, u.getRange(), diag.Note)
			object.settings.Unset(current.Name)
		}
	}
}

// addItems appends items to the list that u updates, and records them in its history.
func (in *interpreter) addItems(object target, u update, items policy.List) {
	history := in.getOrCreateHistory(object, u.name)
	for _, item := range items {
		history.items[item] = true
	}
	appendToList(object.settings, newSetting(u.name, items, u.Value.Range))
}

// appendToList appends the items of addition, with their ranges, to the list of the same name in settings, or stores addition
// if there is none.
func appendToList(settings *policy.Settings, addition policy.Setting) {
	current := settings.Find(addition.Name)
	if current == nil {
		settings.Set(addition)
		return
	}
	items := settings.List(addition.Name)
	for len(current.ItemRanges) < len(items) {
		current.ItemRanges = append(current.ItemRanges, current.Range)
	}
	items = append(items, policy.ListItemNames(addition.Value)...)
	current.Value = items
	current.ItemRanges = append(current.ItemRanges, addition.ItemRanges...)
}

// removeItems removes the first occurrence of each of items from the list that u updates, and the item from its history. It
// ignores an absent item, and unsets a list that becomes empty.
func (in *interpreter) removeItems(object target, u update, items policy.List) {
	for _, item := range items {
		list := object.settings.List(u.name)
		index := slices.Index(list, item)
		if index < 0 {
			continue
		}
		delete(in.getOrCreateHistory(object, u.name).items, item)
		current := object.settings.Find(u.name)
		current.Value = slices.Delete(list, index, index+1)
		if index < len(current.ItemRanges) {
			current.ItemRanges = slices.Delete(current.ItemRanges, index, index+1)
		}
		if len(list) == 1 {
			object.settings.Unset(u.name)
		}
	}
}

// replaceValue assigns the value of u. For "=", it marks the earlier statements for that setting as overridden, with a
// warning if list items are lost, because "+=" was probably intended.
func (in *interpreter) replaceValue(object target, u update) {
	items, _ := u.value.(policy.List)
	dropsItems := len(items) > 0 && slices.ContainsFunc(object.settings.List(u.name), func(item string) bool { return !slices.Contains(items, item) })
	id := settingID{object: object.objectID, name: u.name}
	switch {
	case u.Operator != qmgr.Assign:
	case !dropsItems:
		in.markOverridden(id, u.getRange(), diag.Note)
	default:
		if first := in.markOverridden(id, u.getRange(), diag.Warning); first != nil {
			// The finding points at the later line, which has the mistake.
			first.Related = []diag.Related{{Range: first.Range, Message: "this is lost"}}
			first.Range = u.getRange()
			first.Message = "= replaces all of " + u.name + ", so what earlier lines listed is lost"
			first.Help = "write += to add to a list"
		}
	}
	object.settings.Set(newSetting(u.name, u.value, u.Value.Range))
}

// markOverridden changes the logged results of the statements that set the setting id to Overridden, by the statement at
// replacement, and discards its history. The first gets firstSeverity and is returned; the others become notes. It returns nil
// if there is none, and changes no result in a PBS Pro file.
func (in *interpreter) markOverridden(id settingID, replacement diag.Range, firstSeverity diag.Severity) (first *policy.StatementResult) {
	history := in.histories[id]
	delete(in.histories, id)
	if history == nil || in.isPBSPro {
		return nil
	}
	for _, index := range history.logIndexes {
		entry := &(*in.log)[index]
		finding := withSeverity(diag.Note, newFinding(RuleOverridden, entry.Range, "a later line replaces this value of %s", id.name))
		finding.Related = []diag.Related{{Range: replacement, Message: "replaced here"}}
		*entry = policy.StatementResult{Status: policy.Overridden, Finding: *finding}
		if first == nil {
			first = entry
			first.Severity = firstSeverity
		}
	}
	return first
}

// checkQueueTypeMatches returns the finding for an attribute of execution queues on a routing queue, or the reverse, or
// nil. pbs_server stores it with a warning. An update of queue_type rechecks all attributes of the queue.
func checkQueueTypeMatches(object target, u update) *diag.Finding {
	queueType := strings.ToLower(string(setting.Queue.QueueType.Get(*object.settings)))
	changesType := u.name == setting.Queue.QueueType.Name
	if queueType == "" || !changesType && u.attributeEntry.QueueType == "" {
		return nil
	}
	for _, current := range *object.settings {
		if !changesType && current.Name != u.name {
			continue
		}
		attribute, _, _ := strings.Cut(current.Name, ".")
		if entry := schema.Lookup(schema.Queue, attribute); entry != nil && entry.QueueType != "" && entry.QueueType != queueType {
			return newFinding(RuleWrongQueueType, u.getRange(), "%s is for %s queues, so it does nothing on %s queue %q", attribute, entry.QueueType, queueType, object.name)
		}
	}
	return nil
}
