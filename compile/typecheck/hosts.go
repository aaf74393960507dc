package typecheck

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// newHostsKey returns a key whose value is a host list, or a list of host lists.
func newHostsKey(name string, field *policy.Optional[policy.List], doc string) Key {
	return newValueKey(name, doc, "a host list", field, valuetype.ParseHosts)
}

// indexHostClasses fills classByHost, and reports hosts that are in two classes.
func (c *checker) indexHostClasses() {
	classByKey := map[string]*policy.NodeClass{}
	for _, class := range c.intent.Classes.All() {
		var duplicates []string
		var otherClass *policy.NodeClass
		for _, host := range class.Hosts.Value {
			key := c.MakeHostKey(host)
			if first := classByKey[key]; first != nil {
				duplicates = append(duplicates, host)
				otherClass = first
			} else {
				classByKey[key] = class
				c.classByHost[host] = class
			}
		}
		if otherClass != nil {
			c.ReportConflict(errorlist.RuleDuplicate, class.Hosts.Range, diag.Related{Range: otherClass.Hosts.Range, Message: "also listed here"},
				"a host has one class; use features for overlapping sets", "%.200s cannot be in two classes", hostlist.Compress(duplicates))
		}
	}
}

// defineHostExceptions reads each host block into a copy of its class's hardware, and adds it to the intent. It reports
// hosts that are undefined, in two blocks, or of different classes.
func (c *checker) defineHostExceptions() {
	definitions := map[string]diag.Range{}
	for _, item := range c.Declarations["host"].All() {
		hosts, _ := c.ExpandHosts(lang.Term{Atom: *item.Name})
		exception := &policy.HostException{Hosts: policy.NewOptional(hosts, item.Range)}
		if c.newConsistencyChecker().CheckHostsExist(exception.Hosts) && len(hosts) > 0 {
			class := c.classByHost[hosts[0]]
			for _, host := range hosts {
				if !c.AddUniqueName(definitions, "host "+host, item.Range) {
					break
				}
				if c.classByHost[host] != class {
					c.ReportError(errorlist.RuleConflict, item.Name.Range, "write a host block for each class", "these hosts belong to more than one node class")
				}
			}
			exception.Hardware = class.Hardware
			exception.MOM = class.MOM.Clone()
			exception.Raw = policy.Raw{Torque: slices.Clone(class.Raw.Torque), Maui: slices.Clone(class.Raw.Maui), Slurm: slices.Clone(class.Raw.Slurm)}
		}
		c.readWithTemplates("host", bindHardwareKeys(&exception.Hardware), item)
		c.intent.Hosts = append(c.intent.Hosts, exception)
	}
}
