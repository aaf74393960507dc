package maui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// storeAttribute stores an attribute of section, and applies its effect on the earlier attributes. It merges a list
// that Maui accumulates with its earlier value, truncates the access lists at MaxACLEntries, and logs the result
// with issue, which may be nil.
func (r *reader) storeAttribute(section *policy.Section, attribute policy.Setting, issue *parseIssue) {
	if attribute.Value == nil || issue != nil && r.isLenient {
		r.storeSetting(&section.Settings, attribute, issue)
		return
	}
	if attribute.Name == "GRES" && setting.NodeCfg.GRES.IsSet(section.Settings) { // each adds a resource, as RESOURCES does
		attribute.Name = "RESOURCES"
		attribute.Value = policy.List{attribute.Value.String()}
	}
	location := attribute.Range
	attribute.ItemRanges = findItemRanges(attribute.Value, location)
	if earlier := section.Find(attribute.Name); earlier != nil {
		isPreserved := accumulateValue(section.Scope, *earlier, &attribute)
		if isPreserved {
			r.suppressOverride(section, attribute.Name)
		}
	}
	if acl, ok := attribute.Value.(policy.ACL); ok && attribute.Name != "MAXTIME" {
		if capacity := MaxACLEntries - countOtherACLEntries(section, attribute.Name); len(acl) > capacity {
			attribute.Value = acl[:capacity]
			attribute.ItemRanges = attribute.ItemRanges[:capacity]
			issue = newACLOverflowIssue()
		}
	}
	eraseIssue := eraseDependentAttribute(section, attribute)
	r.storeSetting(&section.Settings, attribute, cmp.Or(issue, eraseIssue))
}

// suppressOverride keeps the next assignment of name from being logged as overriding the previous one.
func (r *reader) suppressOverride(section *policy.Section, name string) {
	delete(r.lastEntryIndex, settingKey{settings: &section.Settings, name: name})
}

// accumulateValue prepends the items of earlier to attribute, if Maui accumulates its repeated values. It returns
// whether the earlier value is preserved.
func accumulateValue(scope schema.Scope, earlier policy.Setting, attribute *policy.Setting) bool {
	switch value := attribute.Value.(type) {
	case policy.ACL:
		if attribute.Name == "MAXTIME" {
			return false
		}
		attribute.Value, attribute.ItemRanges = mergeItems(earlier, value, attribute.ItemRanges, func(policy.ACLEntry, policy.ACLEntry) bool { return false })
	case policy.Formula:
		attribute.Value, attribute.ItemRanges = mergeItems(earlier, value, attribute.ItemRanges, func(a, b policy.Term) bool { return a.Variable == b.Variable })
	case policy.List:
		if scope != schema.NodeCfg && attribute.Name != "JOBFLAGS" && !strings.HasSuffix(attribute.Name, "FEATURES") {
			return false
		}
		attribute.Value, attribute.ItemRanges = mergeItems(earlier, value, attribute.ItemRanges, func(a, b string) bool { return a == b })
	case policy.AllowList: // repeating the list with a suffix preserves it
		return value.Mode != policy.Adds && policy.AreEqual(earlier.Value, policy.AllowList{Names: value.Names})
	default:
		return false
	}
	return true
}

// mergeItems returns the items of earlier that are not in later, then later, with their ranges.
func mergeItems[L ~[]E, E any](earlier policy.Setting, later L, laterRanges []diag.Range, isSame func(E, E) bool) (L, []diag.Range) {
	earlierItems, _ := earlier.Value.(L)
	var list L
	var ranges []diag.Range
	for i, item := range earlierItems {
		if !slices.ContainsFunc(later, func(other E) bool { return isSame(item, other) }) {
			list = append(list, item)
			ranges = append(ranges, earlier.GetItemRange(i))
		}
	}
	return append(list, later...), append(ranges, laterRanges...)
}

// countOtherACLEntries counts the entries in the access lists of a reservation other than name and MAXTIME, up to
// MaxACLEntries.
func countOtherACLEntries(section *policy.Section, name string) int {
	entryCount := 0
	for _, other := range section.Settings {
		if acl, ok := other.Value.(policy.ACL); ok && other.Name != name && other.Name != "MAXTIME" {
			entryCount += len(acl)
		}
	}
	return min(entryCount, MaxACLEntries)
}

// eraseDependentAttribute applies the side effects of attribute: QDEF and PDEF clear the suffix of their list, and
// FLAGS clears ACCESS=DEDICATED. It returns the issue if it cleared something, and nil otherwise.
func eraseDependentAttribute(section *policy.Section, attribute policy.Setting) *parseIssue {
	switch attribute.Name {
	case "QDEF", "PDEF":
		name := attribute.Name[:1] + "LIST"
		if allowList, _ := (setting.Key[policy.AllowList]{Name: name}).Lookup(section.Settings); allowList.Mode != policy.Adds {
			section.Find(name).Value = policy.AllowList{Names: allowList.Names}
			return newIssue(RuleAttributeOrder, "%s removes the %s from the %s before it, so the list restricts nothing", attribute.Name, allowList.Mode, name).
				withHelp("put " + attribute.Name + " before " + name)
		}
	case "FLAGS":
		if setting.SRCfg.Access.Get(section.Settings) == "DEDICATED" {
			section.Unset(setting.SRCfg.Access.Name)
			return newIssue(RuleAttributeOrder, "FLAGS erases the ACCESS=DEDICATED before it").withHelp("put FLAGS before ACCESS")
		}
	}
	return nil
}
