package torque

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// acl is a Torque access control list. The first matching entry decides.
type acl struct {
	isEnabled       bool
	source          diag.Range
	entries         []aclEntry
	entriesByName   map[string][]aclEntry
	allowsByDefault bool // a bare "+" allows whatever matches no entry
}

// aclEntry is [+|-]NAME[@HOST].
type aclEntry struct {
	name, host string
	isDenial   bool
	hasSign    bool
	source     diag.Range
}

// readSwitchedACL reads a list that applies only if its _enable attribute is true.
func readSwitchedACL(attributes policy.Settings, listKey setting.Key[policy.List], enableKey setting.Key[policy.Bool]) acl {
	if !enableKey.Get(attributes) {
		return acl{}
	}
	list := readACL(listKey.Find(attributes))
	list.isEnabled = true
	list.source = list.source.Or(enableKey.GetRange(attributes))
	return list
}

// readACL reads a list that applies whenever it is set. attribute is nil if it is not. The entries are sorted with the most literal
// characters first, and a bare "+" or "-" sets allowsByDefault.
func readACL(attribute *policy.Setting) acl {
	if attribute == nil {
		return acl{}
	}
	list := acl{isEnabled: true, source: attribute.Range, entriesByName: map[string][]aclEntry{}}
	items, _ := attribute.Value.(policy.List)
	for i, item := range items {
		sign, text := scan.CutSign(item)
		if text == "" {
			list.allowsByDefault = sign != "-"
			continue
		}
		name, host, _ := strings.Cut(text, "@")
		list.entries = append(list.entries, aclEntry{name: name, host: host, isDenial: sign == "-", hasSign: sign != "", source: attribute.GetItemRange(i)})
	}
	// pbs_server sorts the entries: a longer host pattern precedes a shorter one that could match the same host.
	slices.SortStableFunc(list.entries, func(a, b aclEntry) int { return b.countLiteralCharacters() - a.countLiteralCharacters() })
	for _, entry := range list.entries {
		list.entriesByName[entry.name] = append(list.entriesByName[entry.name], entry)
	}
	return list
}

// countLiteralCharacters returns the length of the entry's name and host without "*". Entries with more are matched
// first.
func (e aclEntry) countLiteralCharacters() int {
	return len(strings.ReplaceAll(e.name+e.host, "*", ""))
}

// evaluate returns the decision of the first of entries that matches, or the list's default, and the
// source range that decides.
func (a *acl) evaluate(entries []aclEntry, isMatch func(aclEntry) bool) (isAllowed bool, source diag.Range) {
	if i := slices.IndexFunc(entries, isMatch); i >= 0 {
		return !entries[i].isDenial, entries[i].source
	}
	return a.allowsByDefault, a.source
}

// matchSubmitHost reports whether the submit host matches pattern, the host pattern of entry. If the job comes from the
// server's host and that has no known name, every entry matches but a denial.
func (u *submitter) matchSubmitHost(pattern string, entry aclEntry) bool {
	switch {
	case u.Host != "":
		return matchHost(pattern, u.Host)
	case len(u.server.hostNames) == 0:
		return !entry.isDenial
	}
	return slices.ContainsFunc(u.server.hostNames, func(name string) bool { return matchHost(pattern, name) })
}

// matchHost matches host against a Torque host pattern, ignoring case. "*" matches any text before a
// literal suffix, and "[1-20]" matches a number in that range.
func matchHost(pattern, host string) bool {
	for pattern != "" {
		switch bounds, afterRange, hasBracket := strings.Cut(pattern, "]"); {
		case pattern[0] == '*':
			return strings.HasSuffix(strings.ToLower(host), strings.ToLower(pattern[1:]))
		case host == "":
			return false
		case pattern[0] == '[' && hasBracket:
			minimum, maximum, _ := strings.Cut(bounds[1:], "-")
			if number := parseLeadingNumber(host); number < parseLeadingNumber(minimum) || number > parseLeadingNumber(maximum) {
				return false
			}
			pattern = afterRange
			_, host = scan.CutDigits(host)
		case !strings.EqualFold(pattern[:1], host[:1]):
			return false
		default:
			pattern = pattern[1:]
			host = host[1:]
		}
	}
	return host == ""
}

// evaluateUserACL reports whether list allows the job's user on its submit host, and the source range that decides. It allows any job if
// list is disabled or the user is unknown.
func (u *submitter) evaluateUserACL(list *acl) (isAllowed bool, source diag.Range) {
	if !list.isEnabled || u.User == "" {
		return true, list.source
	}
	return list.evaluate(list.entriesByName[u.User], func(e aclEntry) bool { return e.host == "" || u.matchSubmitHost(e.host, e) })
}

// evaluateHostACL reports whether an enabled acl_hosts allows the submit host, and the source range that decides. An empty list
// allows only the server's host.
func (u *submitter) evaluateHostACL(list *acl) (isAllowed bool, source diag.Range) {
	if len(list.entries) == 0 && !list.allowsByDefault {
		return u.server.isServerHost(u.Host), list.source
	}
	return list.evaluate(list.entries, func(e aclEntry) bool { return u.matchSubmitHost(e.name, e) })
}

// evaluateGroupACL reports whether the acl_groups of q allows the job's effective group, and the source range that decides. It
// allows any job if the list is disabled, q is not an execution queue, or the group is unknown. Under acl_group_sloppy and
// without group_list, a secondary group that is listed without a sign is enough.
func (u *submitter) evaluateGroupACL(q *queue) (isAllowed bool, source diag.Range) {
	list := &q.groupACL
	if !list.isEnabled || !q.isExecution || u.effectiveGroup == "" {
		return true, list.source
	}
	isAllowed, source = list.evaluate(list.entriesByName[u.effectiveGroup], func(e aclEntry) bool { return e.host == "" })
	if !isAllowed && q.checksSecondaryGroups && u.Group == "" {
		isAllowed = slices.ContainsFunc(u.Groups[1:], func(group string) bool {
			return slices.ContainsFunc(list.entriesByName[group], func(e aclEntry) bool { return !e.hasSign })
		})
	}
	return isAllowed, source
}
