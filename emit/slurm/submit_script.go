package slurm

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// submitScriptBody is the site-independent part of job_submit.lua. It reads the tables site, queues and
// reservations.
//
//go:embed job_submit.lua
var submitScriptBody string

// formatSubmitScript returns job_submit.lua, or "" if the site needs none.
func formatSubmitScript(site *slurm.Deployment) string {
	submit := site.Submit
	if len(submit.Queues) == 0 {
		return ""
	}
	text := &strings.Builder{}
	siteTable := luaTable{}
	siteTable.addString("default_queue", submit.DefaultQueue)
	siteTable.addString("default_qos", site.Accounting.CommonQOS.Default)
	siteTable.addAccessList("users", submit.Users)
	siteTable.addAccessList("managers", submit.Managers)
	siteTable.addJobSize(submit.DefaultSize)
	fmt.Fprintf(text, "--%s-- It routes jobs, and applies the rules of each queue that slurm.conf cannot state.\n\nlocal site = %s\n\nlocal queues = {\n",
		strings.TrimPrefix(emit.Header, "#"), siteTable)
	for _, rules := range submit.Queues {
		fmt.Fprintf(text, "  [%s] = %s,\n", quoteForLua(rules.Name), newQueueTable(rules))
	}
	return text.String() + "}\n\n" + formatReservationTable(site) + submitScriptBody
}

// newQueueTable returns the Lua table with the routing, access and size rules that job_submit.lua applies to one queue.
func newQueueTable(rules *slurm.QueueRules) (t luaTable) {
	if rules.IsRoute {
		var to luaTable
		for _, name := range rules.Destinations {
			to = append(to, quoteForLua(name))
		}
		t.addFieldIf("to", to, true)
	}
	t.addFieldIf("closed", true, rules.Closed)
	t.addFieldIf("route_only", true, rules.RouteOnly)
	t.addAccessList("users", rules.Users)
	t.addAccessList("groups", rules.Groups)
	t.addFieldIf("primary_only", true, rules.PrimaryOnly)
	t.addFieldIf("either", true, rules.ACLLogicOr)
	t.addBounds("min", rules.Min)
	t.addBounds("max", rules.Max)
	t.addJobSize(rules.DefaultSize)
	t.addString("qos", rules.QOS)
	return t
}

// luaTable is the fields of a table constructor.
type luaTable []string

func (t luaTable) String() string {
	if len(t) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(t, ", ") + " }"
}

// addFieldIf appends the field "key = value" if condition is true. value is formatted with %v, and not quoted.
func (t *luaTable) addFieldIf(key string, value any, condition bool) {
	if condition {
		*t = append(*t, fmt.Sprintf("%s = %v", key, value))
	}
}

// addString appends the field key with value as a Lua string, unless value is empty.
func (t *luaTable) addString(key, value string) { t.addFieldIf(key, quoteForLua(value), value != "") }

// addJobSize appends the field shape, with the default nodes and cores per node, unless size has no nodes.
func (t *luaTable) addJobSize(size slurm.JobSize) {
	t.addFieldIf("shape", fmt.Sprintf("{ nodes = %d, cores = %d }", size.Nodes, size.CoresPerNode), size.Nodes > 0)
}

// addBounds appends the field key with a table of bounds by resource, unless there are none.
func (t *luaTable) addBounds(key string, bounds []slurm.Bound) {
	var fields luaTable
	for _, b := range bounds {
		fields.addFieldIf(b.Resource, b.Value, true)
	}
	t.addFieldIf(key, fields, len(fields) > 0)
}

// addAccessList appends the field key with the names of list, and whether it admits others, unless list is nil.
func (t *luaTable) addAccessList(key string, list *slurm.AccessList) {
	if list == nil {
		return
	}
	var names, fields luaTable
	for _, name := range slices.Sorted(maps.Keys(list.Names)) {
		names.addFieldIf("["+quoteForLua(name)+"]", list.Names[name], true)
	}
	fields.addFieldIf("names", names, true)
	fields.addFieldIf("open", true, list.AllowsUnlisted)
	t.addFieldIf(key, fields, true)
}

// quoteForLua quotes text for Lua 5.1, which lacks the \x and \u of Go's own quoting.
func quoteForLua(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&out, `\%03d`, b)
		} else {
			out.WriteByte(b)
		}
	}
	return `"` + out.String() + `"`
}
