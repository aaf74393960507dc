package value

import (
	"testing"

	"github.com/qpolicy/qpolicy/compile/native/slurm/slurmlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

func TestParseSetting_GivesValueAndStatus(t *testing.T) {
	for _, test := range []struct {
		scope     schema.Scope
		key, text string
		expected  policy.Value // nil if the model gets no value
		status    policy.StatementStatus
	}{
		{scope: schema.SlurmNode, key: "RealMemory", text: "1000", expected: policy.Int(1000), status: policy.Applied},
		{scope: schema.SlurmNode, key: "RealMemory", text: "2k", expected: policy.Int(2048), status: policy.Misread},
		{scope: schema.SlurmNode, key: "RealMemory", text: "30GB", expected: policy.Int(30720), status: policy.Refused},
		{scope: schema.SlurmNode, key: "CPUs", text: "010", expected: policy.Int(8), status: policy.Misread},
		{scope: schema.SlurmNode, key: "CPUs", text: "-1", status: policy.Refused},
		{scope: schema.SlurmNode, key: "Gres", text: "gpu:2,gpu:2x", expected: policy.List{"gpu:2"}, status: policy.Ignored},
		{scope: schema.SlurmPartition, key: "MaxTime", text: "1:01", expected: 2 * policy.Minute, status: policy.Applied},
		{scope: schema.SlurmPartition, key: "MaxTime", text: "infinite", expected: policy.Duration(setting.Unlimited), status: policy.Applied},
		{scope: schema.SlurmPartition, key: "MaxTime", text: "36h", expected: 36 * policy.Hour, status: policy.Refused},
		{scope: schema.SlurmPartition, key: "Default", text: "maybe", status: policy.Refused},
		{scope: schema.SlurmPartition, key: "OverSubscribe", text: "yes:1", expected: policy.Text("NO"), status: policy.Misread},
		{scope: schema.SlurmConf, key: "EnforcePartLimits", text: "yes", expected: policy.Text("ANY"), status: policy.Applied},
		{scope: schema.SlurmConf, key: "SchedulerType", text: "sched/backfil", expected: policy.Text("sched/backfill"), status: policy.Refused},
	} {
		var log policy.StatementLog
		parser := Parser{Recorder: &slurmlog.Recorder{Log: &log}}
		parsed, ok := parser.ParseSetting(schema.Lookup(test.scope, test.key), slurmconf.NewSpan(test.text, diag.Range{}))
		status := policy.Applied
		if len(log) > 0 {
			status = log[0].Status
		}
		if ok != (test.expected != nil) || ok && !policy.AreEqual(parsed.Value, test.expected) || status != test.status {
			t.Errorf("%s=%s: %v (%t) with status %v, expected %v with %v", test.key, test.text, parsed.Value, ok, status, test.expected, test.status)
		}
	}
}
