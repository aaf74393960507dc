package plan

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// IsEquivalent reports whether a changed setting keeps its meaning: one side states the default and
// the other is unset, or a list whose order is ignored is reordered.
func IsEquivalent(version policy.Version, difference clusterdiff.Difference) bool {
	switch {
	case difference.Kind != clusterdiff.Changed:
		return false
	case difference.Old == nil:
		return isDefault(version, difference.Scope, *difference.New)
	case difference.New == nil:
		return isDefault(version, difference.Scope, *difference.Old)
	}
	return areEquivalent(difference.Scope, difference.New.Name, difference.Old.Value, difference.New.Value)
}

// preserveEquivalent returns settings that mean the same as desired and differ from live as little as possible: wherever the
// meaning is equal, the live form is kept. A live Torque attribute that desired lacks is set to its default, if it has one,
// because qmgr's unset does not restore that.
func preserveEquivalent(version policy.Version, scope schema.Scope, live, desired policy.Settings) policy.Settings {
	var result policy.Settings
	for _, target := range desired {
		switch current := live.Find(target.Name); {
		case current != nil && areEquivalent(scope, target.Name, current.Value, target.Value):
			result = append(result, *current)
		case current != nil || !isDefault(version, scope, target):
			result = append(result, target)
		}
	}
	for _, current := range live {
		switch {
		case desired.Has(current.Name):
		case isDefault(version, scope, current):
			result = append(result, current)
		case scope.IsTorque() && getDefault(version, scope, current.Name) != nil: // qmgr's unset does not restore a default
			result = append(result, policy.Setting{Name: current.Name, Value: getDefault(version, scope, current.Name)})
		}
	}
	return result
}

// areEquivalent reports whether two values of a setting have the same effect.
func areEquivalent(scope schema.Scope, name string, a, b policy.Value) bool {
	if policy.AreEqual(a, b) {
		return true
	}
	switch first := a.(type) {
	case policy.List:
		second, _ := b.(policy.List)
		return !isOrderSignificant(scope, name, second) && haveSameItems(first, second)
	case policy.ACL:
		second, _ := b.(policy.ACL)
		hasNumericBound := slices.ContainsFunc(first, func(entry policy.ACLEntry) bool { return entry.Name == "" })
		return !hasNumericBound && haveSameItems(first, second)
	}
	return false
}

// isOrderSignificant reports whether a daemon's behaviour depends on the order of a list's items.
func isOrderSignificant(scope schema.Scope, name string, items policy.List) bool {
	switch {
	case name == setting.Queue.ACLGroups.Name: // the first match decides, which matters only if an entry denies
		return slices.ContainsFunc(items, func(item string) bool { return strings.HasPrefix(item, "-") })
	case scope.IsTorque():
		return name == setting.Queue.RouteDestinations.Name
	}
	entry := schema.Lookup(scope, name)
	return entry == nil || entry.Type != schema.FlagList
}

// haveSameItems reports whether a and b have the same items, ignoring order and duplicates.
func haveSameItems[S ~[]E, E comparable](a, b S) bool {
	return len(subtractItems(a, b)) == 0 && len(subtractItems(b, a)) == 0
}

// subtractItems returns the items that are not in excluded, in order and without duplicates.
func subtractItems[S ~[]E, E comparable](items, excluded S) S {
	seen := make(map[E]bool, len(excluded))
	for _, item := range excluded {
		seen[item] = true
	}
	var result S
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			result = append(result, item)
		}
	}
	return result
}

// isDefault reports whether a setting has the same effect as leaving it unset.
func isDefault(version policy.Version, scope schema.Scope, current policy.Setting) bool {
	if scope == schema.Node && (current.Name == setting.Node.Gpus.Name || current.Name == setting.Node.Mics.Name) {
		return current.Value == policy.Int(0) // not in getDefault, because qmgr refuses to set 0
	}
	if current.Name == setting.Credential.QFlags.Name && current.Value.String() == "" { // Maui recognised none of the flags
		return true
	}
	defaultValue := getDefault(version, scope, current.Name)
	return defaultValue != nil && defaultValue.String() == current.Value.String()
}

// nodeDefaults are the attributes that pbs_server gives a new node.
var nodeDefaults = map[string]policy.Value{
	setting.Node.NP.Name:             policy.Int(1),
	setting.Node.Ntype.Name:          policy.Text("cluster"),
	setting.Node.MOMServicePort.Name: policy.Int(15002),
	setting.Node.MOMManagerPort.Name: policy.Int(15003),
}

// getDefault returns the value that is equivalent to leaving a setting unset, or nil if there is none.
// Maui's credentials and NODECFG have none, because there unset means inherited.
func getDefault(version policy.Version, scope schema.Scope, name string) policy.Value {
	entry := schema.Lookup(scope, name)
	if scope == schema.SRCfg || scope == schema.RMCfg { // the catalogue has the default under the old name: SRDEPTH, RMTYPE
		entry = schema.Lookup(schema.Parameter, strings.TrimSuffix(string(scope), "CFG")+name)
	}
	switch {
	case entry == nil || scope.IsCredential() || scope == schema.NodeCfg:
		return nil
	case scope == schema.Node:
		return nodeDefaults[name]
	case scope.IsTorque() && isFalseWhenUnset(name):
		return policy.Bool(false)
	}
	return parseDefault(entry, version.GetDefault(entry))
}

// isFalseWhenUnset reports whether pbs_server treats an unset boolean attribute as False.
func isFalseWhenUnset(name string) bool {
	switch name {
	case setting.Queue.Enabled.Name, setting.Queue.Started.Name, setting.Queue.FromRouteOnly.Name,
		setting.Queue.ACLGroupSloppy.Name, setting.Queue.ACLLogicOr.Name,
		setting.Server.Scheduling.Name, setting.Server.QueryOtherJobs.Name:
		return true
	}
	return enablesACL(name)
}

// enablesACL reports whether an attribute is one of acl_user_enable, acl_group_enable and acl_host_enable.
func enablesACL(name string) bool {
	return strings.HasPrefix(name, "acl_") && strings.HasSuffix(name, "_enable")
}
