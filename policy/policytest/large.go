package policytest

import (
	"fmt"
	"strings"
)

// GenerateLargePolicy returns a valid policy with 13 queues, the maximum for a default Maui build. At 100 percent it has 5,000
// nodes of five classes, 1,500 users in 50 groups, and 100 reservations. percent scales those counts, except that there are
// never more than 100 reservations. Above 100, it adds a maui_build block.
func GenerateLargePolicy(percent int) string {
	var text strings.Builder
	writeLine := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	build := ""
	if percent > 100 {
		build = fmt.Sprintf(", maui_build { nodes = %d, users = %d }", 100*percent, 30*percent)
	}
	writeLine("cluster large { server = head, admins = [root], default_queue = batch%s }", build)
	writeLine("route batch { to = [short0, long0] }")
	for class := range 5 {
		writeLine(`nodes rack%d { hosts = "r%[1]dn[0001-%04d]", cores = %d, memory = %dGiB }`, class, 10*percent, 16+8*class, 64<<class)
		writeLine("queue short%d { runs_on = [rack%[1]d], max { walltime = 4h, nodes = 32 }, default { walltime = 1h } }", class)
		writeLine("queue long%d { runs_on = [rack%[1]d], max { walltime = 7d, nodes = 16 }, default { walltime = 1d } }", class)
	}
	writeLine("queue debug { runs_on = [rack0, rack1], max { walltime = 30m, nodes = 2 }, default { walltime = 10m } }")
	writeLine("queue owners { runs_on = [rack4], max { walltime = 2d, nodes = 8 }, default { walltime = 1d }, allow { groups = [group0] } }")
	for group := range percent / 2 {
		writeLine("group group%d { share = 2%% }", group)
	}
	for user := range 15 * percent {
		writeLine("user user%04d {\n  priority = %d\n  limit { jobs = %d, cores = %d }\n}", user, user%10, 20+user%7*10, 1024+user%4*256)
	}
	for i := range min(percent, 100) { // more would overflow Maui's standing reservation table
		writeLine(`reservation course%03d { hosts = "r%dn[%04d-%04d]", days = mon..fri, hours = %02d:00..18:00, allow { users = [user%04d] } }`,
			i, i%5, i/5*4+1, i/5*4+4, 8+i%4, i)
	}
	writeLine("fairshare { window = 1d, windows = 7, decay = 0.8 }")
	return text.String()
}
