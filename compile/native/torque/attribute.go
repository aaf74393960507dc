package torque

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const qmgrRefuses = "qmgr refuses the command"

// update is one attribute of a command, resolved against the catalogue and decoded.
type update struct {
	qmgr.Attribute
	name           string          // the catalogue's spelling, with the resource
	attributeEntry *schema.Setting // the server, queue or node attribute
	valueEntry     *schema.Setting // gives the value's type: the resource in a resource list, else attributeEntry
	value          policy.Value    // nil for unset
	warning        *diag.Finding   // logged although the update is applied
}

// getRange returns the range of the whole "name.resource = value" clause.
func (u update) getRange() diag.Range {
	if u.Operator != "" {
		return u.Name.Range.Through(u.Value.Range)
	}
	return u.Name.Range.Through(u.Resource.Range.Or(u.Name.Range))
}

// decodeUpdates returns the updates that a command makes, or the reason why the whole command is refused. It logs and omits an
// attribute that is unsupported, or that pbs_server accepts without storing it. In a PBS Pro file it treats every refused
// attribute as unsupported.
func (in *interpreter) decodeUpdates(object target, command qmgr.Command) ([]update, *diag.Finding) {
	if command.Verb == qmgr.Unset && object.scope == schema.Node {
		finding := newFinding(RuleRefused, command.Range, "a node's attributes cannot be unset, so "+qmgrRefuses)
		return nil, withHelp(finding, "use set, with -= for a property")
	}
	if crash := in.checkCrash(object, command); crash != nil {
		return nil, crash
	}
	var updates []update
	for _, attribute := range command.Attributes {
		if in.isPrintOutput && attribute.Name.Text == setting.Node.Gpus.Name && attribute.Value.Text == "0" { // printed for a node without GPUs
			continue
		}
		if finding := in.checkRequestListSetting(attribute); finding != nil {
			in.logStatement(policy.Ignored, finding)
			continue
		}
		next := update{Attribute: attribute}
		refusal := in.resolveAttribute(&next, object.scope, command)
		if refusal == nil && attribute.Value.Text != "" {
			refusal = in.evaluateValue(&next, object, command)
		}
		switch {
		case refusal == nil:
			updates = append(updates, next)
		case in.isPBSPro || refusal.Rule == RuleUnmodelled:
			in.logStatement(policy.Unsupported, refusal)
		default:
			return nil, refusal
		}
	}
	return updates, in.checkQueueCanBeEnabled(object, updates, command.Verb)
}

// resolveAttribute sets the name and the catalogue entries of u, and checks that the attribute is writable. It
// returns the refusal, or nil; a mere difference between releases goes to u.warning.
func (in *interpreter) resolveAttribute(u *update, scope schema.Scope, command qmgr.Command) *diag.Finding {
	attribute := schema.Lookup(scope, u.Name.Text)
	if attribute == nil {
		return in.classifyUnknownName(scope, u.Name)
	}
	u.name = attribute.Name
	u.attributeEntry = attribute
	u.valueEntry = attribute
	// qmgr tells an attribute from an object name case-sensitively; pbs_server ignores case.
	if len(command.Names) == 0 && u.Name == command.Attributes[0].Name && u.Name.Text != u.name {
		finding := newFinding(RuleSyntax, u.Name.Range, "qmgr takes %q for the name of a %s, and refuses the command", u.Name.Text, scope)
		return withHelp(finding, "write "+u.name, diag.Edit{Range: u.Name.Range, Text: u.name})
	}
	if resource := u.Resource.Text; resource != "" && attribute.HasMembers() {
		u.name += "." + resource
		u.valueEntry = attribute.LookupMember(resource)
		if u.valueEntry == nil {
			if attribute.Type == schema.ResourceList && !slices.Contains(in.extraResources, resource) {
				return in.classifyUnknownName(schema.Resource, u.Resource)
			}
			u.valueEntry = &schema.Setting{Scope: schema.Resource, Name: resource}
		}
	}
	isVersionLine := u.name == setting.Server.PBSVersion.Name && strings.Contains(u.Value.Text, ".")
	releaseRule := RuleUnknown
	if in.isPrintOutput {
		releaseRule = RuleOtherRelease
	}
	releaseFinding, isRefused := in.checkRelease(scope, u.name, u.Name.Range, releaseRule, qmgrRefuses)
	switch {
	case isRefused:
		return releaseFinding
	case attribute.ReadOnly && (in.isPrintOutput || isVersionLine): // older releases print read-only attributes
	case attribute.ReadOnly || u.valueEntry.ReadOnly && !in.isPrintOutput:
		return newFinding(RuleRefused, u.Name.Range, "%s is read-only, so "+qmgrRefuses, u.name)
	case releaseFinding != nil:
		u.warning = releaseFinding
	case attribute.Refused != "":
		u.warning = newFinding(RuleOtherRelease, u.Name.Range, "a default build of Torque %s refuses %s (%s); other builds accept it", in.cluster.Version, u.name, attribute.Refused)
	}
	return nil
}

// classifyUnknownName returns an error finding for a name that is not in the catalogue. If a server
// printed the name and it does not look like a typo, the finding says "unsupported" instead.
func (in *interpreter) classifyUnknownName(scope schema.Scope, name qmgr.Word) *diag.Finding {
	finding := newUnknownNameFinding(scope, name.Text, name.Range, qmgrRefuses)
	if in.isPrintOutput && finding.Help == "" {
		return newUnsupportedNameFinding(name.Text, name.Range)
	}
	return finding
}

// evaluateValue sets u.value to the value that the update assigns, adds or removes. It returns the refusal, or nil. For "+=" or
// "-=" on a scalar, u.value is the resulting value. In "print server" output, a node limit that only older releases accept sets
// u.warning.
func (in *interpreter) evaluateValue(u *update, object target, command qmgr.Command) *diag.Finding {
	value, err := decodeValue(u.valueEntry, u.Value.Text)
	if err == nil && u.Operator != qmgr.Remove {
		err = checkConstraints(u.valueEntry, value)
	}
	if err != nil {
		return newInvalidValueFinding(u.valueEntry, u.Value, err)
	}
	u.value = value
	if refusal := checkNodeLimitIsNumeric(u, object, command); refusal != nil && !in.behavior.AcceptsTextNodeLimit {
		if !in.isPrintOutput {
			return refusal
		}
		u.warning = withHelp(newFinding(RuleOtherRelease, refusal.Range, "Torque %s takes only a number as %s; older releases took this", in.cluster.Version, u.name), refusal.Help)
	}
	items, isList := value.(policy.List)
	switch {
	case u.Operator == qmgr.Assign || IsRuntimeState(u.attributeEntry) && (in.isPrintOutput || u.Operator == qmgr.Remove):
		return nil
	case isList && u.Operator == qmgr.Add:
		return in.checkDuplicateItems(object, u, items)
	case isList:
		return nil
	case u.Operator == qmgr.Add:
		return in.appendPrintedText(u, object)
	}
	return subtractValue(u, object)
}

// appendPrintedText evaluates "+=" on a scalar. pbs_server refuses that, so it returns the refusal. But "print server"
// writes it for each piece of a string after a comma, so in such output it sets u.value to the joined text, and returns
// nil.
func (in *interpreter) appendPrintedText(u *update, object target) *diag.Finding {
	previous, isText := object.settings.Get[policy.Text](u.name)
	if !in.isPrintOutput || !isText {
		finding := newFinding(RuleRefused, u.OperatorRange, "+= works only on lists, so "+qmgrRefuses)
		return withHelp(finding, "write = and the whole value")
	}
	u.value = previous + "," + policy.Text(u.Value.Text)
	return nil
}

// checkNodeLimitIsNumeric returns qmgr's refusal of a queue's resources_max.nodes or resources_min.nodes that is not a
// number, or nil. qmgr checks only the last attribute of a set command.
func checkNodeLimitIsNumeric(u *update, object target, command qmgr.Command) *diag.Finding {
	isNodeLimit := u.name == setting.ResourcesMax.Nodes.Name || u.name == setting.ResourcesMin.Nodes.Name
	isLastAttribute := u.Name == command.Attributes[len(command.Attributes)-1].Name
	if !isNodeLimit || !isLastAttribute || object.scope != schema.Queue || command.Verb != qmgr.Set || scan.IsDigits(u.Value.Text) {
		return nil
	}
	finding := newFinding(RuleValue, u.Value.Range, "%s must be a number, so "+qmgrRefuses, u.name)
	return withHelp(finding, "limit nodes with nodect, and cores with procct")
}

// checkDuplicateItems returns the refusal of "+=" of an item that an access list already has, or nil. Other lists accept
// duplicates. It creates the setting's history if there is none.
func (in *interpreter) checkDuplicateItems(object target, u *update, items policy.List) *diag.Finding {
	if !u.valueEntry.Sorted {
		return nil
	}
	existing := in.getOrCreateHistory(object, u.name).items
	for _, item := range items {
		if !existing[item] {
			continue
		}
		finding := newFinding(RuleRefused, u.Value.Range, "%q is in %s already, so "+qmgrRefuses, item, u.name)
		if len(items) == 1 { // the refusal loses no other item
			finding.Severity = diag.Warning
		}
		return finding
	}
	return nil
}

// subtractValue evaluates "-=" on a number, time or size, and sets u.value to the difference. It returns a finding
// instead if the result is unknown or a negative size.
func subtractValue(u *update, object target) *diag.Finding {
	unknownResult := newFinding(RuleUnmodelled, u.getRange(), "what -= leaves of %s is not known, so the line was not read", u.name)
	current := *object.settings
	if !current.Has(u.name) {
		return unknownResult
	}
	switch subtrahend := u.value.(type) {
	case policy.Int:
		u.value = current.GetOrDefault(u.name, policy.Int(0)) - subtrahend
	case policy.Duration:
		u.value = current.GetOrDefault(u.name, policy.Duration(0)) - subtrahend
	case policy.Size:
		byteCount := current.GetOrDefault(u.name, policy.Size{}).Bytes() - subtrahend.Bytes()
		if byteCount < 0 {
			return newFinding(RuleValue, u.Value.Range, "%s would fall below zero, so "+qmgrRefuses, u.name)
		}
		u.value = policy.Size{Count: uint64(byteCount)}.Normalize()
	default:
		return unknownResult
	}
	return nil
}

// checkQueueCanBeEnabled returns the refusal of "enabled = True" on a queue that has no queue_type after updates, or on
// a routing queue without route_destinations. It returns nil otherwise, and for a partial queue.
func (in *interpreter) checkQueueCanBeEnabled(object target, updates []update, verb qmgr.Verb) *diag.Finding {
	index := slices.IndexFunc(updates, func(u update) bool { return u.name == setting.Queue.Enabled.Name && u.value == policy.Bool(true) })
	if index < 0 || object.isPartial {
		return nil
	}
	updated := policy.Queue{Settings: slices.Clone(*object.settings)}
	for _, u := range updates {
		updated.Unset(u.name)
		if u.value != nil {
			updated.Set(policy.Setting{Name: u.name, Value: u.value})
		}
	}
	required := setting.Queue.QueueType.Name
	if updated.IsRoute() {
		required = setting.Queue.RouteDestinations.Name
	}
	if updated.Has(required) {
		return nil
	}
	finding := newFinding(RuleEnabledEarly, updates[index].getRange(), "queue %q has no %s yet, so qmgr refuses to enable it", object.name, required)
	if verb == qmgr.Create && updated.IsRoute() && in.behavior.CrashesOnEnabledEmptyRoute {
		finding = in.newCrashFinding(RuleEnabledEarly, finding.Range, "it creates an enabled routing queue without route_destinations")
	}
	return withHelp(finding, "set "+required+" before enabled")
}
