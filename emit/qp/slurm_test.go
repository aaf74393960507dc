package qp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

func TestFormatPolicy_PreservesSlurmBlocks(t *testing.T) {
	printed := FormatPolicy(sitetest.LoadPolicy(t, `cluster c { server = head, targets = [slurm] }
slurm { KillWait = 2m, OverTimeLimit = 1h, PriorityMaxAge = 36h, RebootProgram = "/sbin/reboot -f", PrivateData = "JOBS, usage" }
slurm override { DefMemPerCPU = 2GiB, MpiDefault = none }
nodes a { hosts = "a[1-2]", cores = 2, slurm { Sockets = 2 } }
host a2 { slurm { State = drain } }
queue q { slurm { Hidden = true } }`).Intent)
	intent := sitetest.LoadPolicy(t, printed).Intent
	var actual []string
	for _, block := range [][]policy.RawSetting{intent.Raw.Slurm, intent.Classes.Get("a").Raw.Slurm, intent.Hosts[0].Raw.Slurm, intent.Queues.Get("q").Raw.Slurm} {
		for _, s := range block {
			actual = append(actual, fmt.Sprint(s.Name, "=", s.Value, map[bool]string{true: "!"}[s.Override]))
		}
	}
	const expected = `KillWait=120 OverTimeLimit=60 PriorityMaxAge=1-12:00:00 RebootProgram=/sbin/reboot -f PrivateData=jobs,usage ` +
		`DefMemPerCPU=2048! MpiDefault=<nil>! Sockets=2 Sockets=2 State=DRAIN Hidden=YES`
	if strings.Join(actual, " ") != expected || intent.HasTarget(policy.TorqueTarget) {
		t.Errorf("actual %s from\n%s", actual, printed)
	}
}
