package valuetype

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// maxExpandedHosts bounds the total length of a policy's host lists.
const maxExpandedHosts = 10 * hostlist.MaxHosts

// ParseHosts parses a host list, or a list of host lists. It reports the first error, and then returns false.
func ParseHosts(c *Context, value *lang.Value) (policy.List, bool) {
	if !c.CheckList(value) {
		return nil, false
	}
	return c.ExpandHosts(value.Terms...)
}

// ExpandHosts expands host lists, and checks that their names are valid and distinct. It reports the first error and returns
// false, and aborts the check once the policy's lists exceed maxExpandedHosts in all. A name in odd_names is exempt from the
// naming rule.
func (c *Context) ExpandHosts(lists ...lang.Term) (policy.List, bool) {
	var allHosts policy.List
	isListed := map[string]bool{}
	for _, list := range lists {
		c.ExpandedHostCount += hostlist.Count(list.Text)
		if c.ExpandedHostCount > maxExpandedHosts {
			c.Abort(list.Range, "the host lists of a policy may name at most %d hosts in all", maxExpandedHosts)
			return nil, false
		}
		hosts, err := hostlist.Expand(list.Text)
		if err != nil {
			c.ReportError(errorlist.RuleWrongType, list.Range, `write it as "node[01-16],login"`, "%v", err)
			return nil, false
		}
		if !c.addUniqueHosts(hosts, isListed, list.Range) {
			return nil, false
		}
		allHosts = append(allHosts, hosts...)
	}
	return allHosts, true
}

// addUniqueHosts adds hosts to isListed. It reports the first that is invalid or already listed, and then returns false.
func (c *Context) addUniqueHosts(hosts []string, isListed map[string]bool, location diag.Range) bool {
	for _, host := range hosts {
		if violation := naming.Host.DescribeViolation(host); violation != "" && !c.isIrregularName[host] {
			c.ReportError(errorlist.RuleBadName, location, "", "the host name %.70q %s", host, violation)
			return false
		}
		key := c.MakeHostKey(host)
		if isListed[key] {
			c.ReportError(errorlist.RuleDuplicate, location, "", "host %q is listed twice", host)
			return false
		}
		isListed[key] = true
	}
	return true
}

// MakeHostKey returns a key that is equal for duplicate hosts. Host names and HOSTLIST patterns are
// case-insensitive, but a name in odd_names equals only itself.
func (c *Context) MakeHostKey(host string) string {
	if c.isIrregularName[host] {
		return " " + host
	}
	return strings.ToLower(host)
}
