package slurm

import (
	"strings"

	"github.com/qpolicy/qpolicy/policy/slurm"
)

// formatReservationTable returns the Lua statement that defines reservations: the names and the access conditions of
// each reservation to which job_submit.lua assigns jobs.
func formatReservationTable(site *slurm.Deployment) string {
	var text strings.Builder
	for _, reservation := range site.Reservations {
		if reservation.Access == nil {
			continue
		}
		var t, names, partitions luaTable
		for _, recurrence := range reservation.Recurrences {
			if recurrence.Repeat != "" {
				names = append(names, quoteForLua(recurrence.Name+".first"))
			}
			names = append(names, quoteForLua(recurrence.Name))
		}
		for _, name := range reservation.Access.Partitions {
			partitions.addFieldIf("["+quoteForLua(name)+"]", true, true)
		}
		t.addFieldIf("names", names, true)
		t.addFieldIf("partitions", partitions, true)
		t.addFieldIf("allow", newConditionTable(reservation.Access.Allow), true)
		t.addFieldIf("require", newConditionTable(reservation.Access.Require), true)
		t.addFieldIf("deny", newConditionTable(reservation.Access.Deny), true)
		text.WriteString("  " + t.String() + ",\n")
	}
	return "local reservations = {\n" + text.String() + "}\n\n"
}

// newConditionTable returns a Lua list with a pair of attribute and value for each condition.
func newConditionTable(conditions []slurm.Condition) (t luaTable) {
	for _, c := range conditions {
		t = append(t, luaTable{quoteForLua(c.Attribute), quoteForLua(c.Value)}.String())
	}
	return t
}
