package siterules_test

import (
	"os"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/compile/lint/siterules"
	"github.com/qpolicy/qpolicy/compile/lower"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestCheck_CampusExample(t *testing.T) {
	file, err := source.ReadFile(os.DirFS("../../../examples/campus"), "campus.qp")
	if err != nil {
		t.Fatal(err)
	}
	intent, _ := typecheck.Check([]*diag.File{file})
	cluster, _ := lower.ToCluster(intent)
	site := export.NewSite(maui.New(cluster))
	for _, c := range []struct {
		rule          string
		expectedCount int
		expectedText  string // in the first finding
	}{
		{`queue: a: require: max: walltime: <=7*day`, 0, ""},
		{`queue: a: require: max: walltime: <=(1.5*day)`, 2, "at most 1d12h"},
		{`queue: a: require: max: {walltime: <=day, nodes: <8}`, 4, "max.walltime is 7d"},
		{`queue: a: require: max: memory: <=64*GiB`, 5, "is unlimited"},
		{`queue: a: require: max: memory?: <=64*GiB`, 0, ""},
		{`queue: a: require: default: walltime: <=this.max.walltime/4`, 3, "at most 1d18h"},
		{`queue: a: require: {if this.gpus > 0 {restricted: true}}`, 1, `"gpushort"`},
		{`queue: a: require: {restricted: true} | {max: walltime: <=day}`, 1, `"optlong"`},
		{`queue: a: require: settings: max_queuable: <=100`, 5, "is not set"},
		{`queue: a: require: settings: max_queuable: <=100 | null`, 0, ""},
		{`route: a: require: to: [_]`, 1, "[optshort, optlong]"},
		{`node_class: a: require: memory: >=16*GiB`, 1, "memory is 15GiB"},
		{`reservation: a: require: allow: queues: []`, 1, "[debug]"},
		{`credential: a: {where: kind: "group", require: share: <=25}`, 1, "share is 30"},
		{`credential: a: {where: kind: "qos", require: priority: >=0}`, 1, "priority is -500"},
		{`cluster: a: require: server: keep_completed: >=hour`, 1, "keep_completed is 300"},

		{`queue: a: {where: name: "none", require: max: waltime: 1}`, 1, `did you mean "walltime"`},
		{`queue: a: require: default: walltime: <=this.max.waltime`, 1, `did you mean "walltime"`},
		{`queue: a: require: settings: "resources_max.walltim": _`, 1, `did you mean "resources_max.walltime"`},
		{`queues: a: require: enabled: true`, 1, `did you mean "queue"`},
		{`queue: a: requires: enabled: true`, 1, `did you mean "require"`},
		{`queue: a: {severity: "warnng", require: enabled: true}`, 1, `did you mean "warning"`},
		{`queue: a: message: "x"`, 1, "requires nothing"},
		{`queue: a: require: max: 3`, 1, "expected fields"},
		{`queue: a: require: max: [string]: <3`, 1, "[pattern]"},
		{`queue: a: require: max: walltime: <="7d"`, 1, "is of type int"},
		{`queue: a: require: max: walltime: <=7d`, 1, "7*day"},
		{`queue: a: require: name: "x"*1000`, 1, "invalid operation"},
		{`import "tool/file"`, 1, "cannot import"},
	} {
		findings := siterules.Check([]*diag.File{diag.NewFile("rules.cue", []byte(c.rule))}, site)
		if len(findings) != c.expectedCount || c.expectedCount > 0 && !strings.Contains(findings[0].Message+findings[0].Label+findings[0].Help, c.expectedText) {
			t.Errorf("%s: expected %d findings, the first with %q; got", c.rule, c.expectedCount, c.expectedText)
			for _, f := range findings {
				t.Log(f.Message, f.Label, f.Help)
			}
		}
	}
}
