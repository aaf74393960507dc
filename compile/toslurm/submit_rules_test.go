package toslurm

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestLower_SubmitScriptOnlyIfNeeded(t *testing.T) {
	const site = "cluster c { server = head, default_queue = q }\nnodes n { hosts = \"n[1-4]\", cores = 8 }\n"
	for _, c := range []struct {
		text, key       string
		status          migrationlog.Status
		script, refused bool
	}{
		{`queue q { max { walltime = 1h } }`, "max.walltime", migrationlog.Carried, false, false},
		{`queue q { allow { groups = [a] } }`, "allow.groups", migrationlog.Carried, false, false},
		{`queue q { allow { users = [a] } }`, "allow.users", migrationlog.Carried, true, false},
		{`queue q { min { walltime = 1h } }`, "min.walltime", migrationlog.Carried, true, false},
		{`queue q { min { walltime = 90s } }`, "min.walltime", migrationlog.Approximated, true, false},
		{`queue q { default { cores_per_node = 2 } }`, "default.cores_per_node", migrationlog.Carried, true, false},
		{`queue q { torque { acl_user_enable = true, acl_users = ["a@*"] } }`, "torque.acl_users", migrationlog.Carried, true, false},
		{`queue q { torque { acl_user_enable = true, acl_users = ["a@login"] } }`, "torque.acl_users", migrationlog.Lost, true, true},
		{"route q { to = [r] }\nqueue r {}", "to", migrationlog.Carried, true, false},
		{"route q { to = [r] }\nqueue r { max_queued = 5 }", "to", migrationlog.Approximated, true, false},
		{"route q { to = [r], torque { acl_host_enable = true, acl_hosts = [login] } }\nqueue r {}", "torque.acl_hosts", migrationlog.Lost, true, true},
	} {
		out, found := lowerText(t, site+c.text)
		status := out.Log[slices.IndexFunc(out.Log, func(entry *migrationlog.Entry) bool { return entry.Key == c.key })].Status
		if script, refused := len(out.Submit.Queues) > 0, found.Count(diag.Error) > 0; status != c.status || script != c.script || refused != c.refused {
			t.Errorf("%s: %s is %s; script %v; refused %v", c.text, c.key, status, script, refused)
		}
	}
}
