package lsp

import (
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestCompletion_DependsOnContext(t *testing.T) {
	site := newValidSite()
	site["more.qp"], site["n/s.qmgr"], site["n/nodes"] = "template base {}\nqos low {}\n", "create queue work\n", "n1 np=1 ib\n"
	e := newEditor(t, site)
	for _, c := range []struct{ name, text, with, without string }{
		{"a.qp", "‸", "reservation", "runs_on"},
		{"a.qp", "queue q {\n  ru‸", "runs_on", "cluster"},
		{"a.qp", "queue q { max { nodes = 1, ‸", "walltime", "runs_on"},
		{"a.qp", "queue q {\n  runs_on = [‸\n  max { nodes = 1 }\n}", "small", "batch"},
		{"a.qp", "queue q {\n  state =\n  qos = ‸\n", "low", "small"},
		{"a.qp", "queue open {\nqos q {\n}\n‸", "template", "runs_on"},
		{"a.qp", "queue q ‸", "extends", "base"},
		{"a.qp", "queue q extends ‸", "base", "low"},
		{"a.qp", "template t { allow { ‸ } }", "queues", "runs_on"},
		{"a.qp", "allocation { backfill = f‸ }", "first_fit", "packed"},
		{"a.qp", "reservation r { days = mon..‸", "fri", "hours"},
		{"a.qp", "queue q { torque { resources_max.‸", "walltime", "enabled"},
		{"a.qp", "maui { RMCFG head { ‸", "TYPE", "RMPOLLINTERVAL"},
		{"a.qp", "maui { BACKFILLPOLICY = ‸ }", "BESTFIT", "TYPE"},
		{"a.qp", "constants { week = 7d }\nqueue q { max { walltime = $w‸", "week", "none"},
		{"a.qp", "constants { week = 7d }\nqueue q { max { walltime = $‸", "week", "none"},
		{"a.qp", "variant v { queue q { runs_on { ‸", "features", "max"},
		{"a.qp", "group [a, b] { ‸", "share", "queue"},
		{"a.qp", "host n1 { mom { ‸", "max_load", "cores"},
		{"a.qp", "# qu‸", "", "queue"},
		{"n/maui.cfg", "BACK‸", "BACKFILLPOLICY", "MAXJOB"},
		{"n/maui.cfg", "BACKFILLPOLICY ‸\r\n", "FIRSTFIT", "BACKFILLPOLICY"},
		{"n/maui.cfg", "USERCFG[a] PRIORITY=1 \\\n  MAX‸", "MAXJOB", "BACKFILLPOLICY"},
		{"n/maui.cfg", "SRCFG[a] PERIOD=‸", "WEEK", "PERIOD"},
		{"n/maui.cfg", "CLASSCFG[‸", "work", "MAXJOB"},
		{"s/slurm.conf", "Sched‸", "SchedulerParameters", "CacheGroups"},
		{"s/slurm.conf", "No‸", "NodeName", "RealMemory"},
		{"s/slurm.conf", "nodename=n1 CPUs=2 \\\n  Real‸", "RealMemory", "MaxTime"},
		{"s/slurm.conf", "PartitionName=p State=‸", "INACTIVE", "FUTURE"},
		{"s/slurm.conf", "SelectType=select/c‸", "select/cons_tres", "select/cons_res"},
		{"s/slurm.conf", "SchedulerParameters=bf_window=60,bf_‸", "bf_interval", "SchedulerType"},
		{"s/cgroup.conf", "ConstrainCores=‸", "YES", "ConstrainCores"},
		{"n/t.qmgr", "set ‸", "queue", "set"},
		{"n/t.qmgr", "set queue ‸", "work", "enabled"},
		{"n/t.qmgr", "s q work ‸", "enabled", "total_jobs"},
		{"n/t.qmgr", "set queue work enabled = ‸", "True", "enabled"},
		{"n/t.qmgr", `qmgr -c "set server default_queue = ‸`, "work", "True"},
		{"n/t.qmgr", "set server resources_default.w‸", "walltime", "scheduling"},
		{"n/nodes", "n1 ib\nn2 ‸", "np", "n1"},
		{"n/nodes", "n1 ib\nn2 np=1 i‸", "ib", "i"},
	} {
		items := e.sendRequest[protocol.CompletionList]("textDocument/completion", &protocol.CompletionParams{TextDocumentPositionParams: e.setText(c.name, c.text)}).Items
		has := func(word string) bool {
			return slices.ContainsFunc(items, func(item protocol.CompletionItem) bool { return item.Label == word })
		}
		if c.with != "" && !has(c.with) || has(c.without) {
			t.Errorf("%q: expected %q and no %q among %d", c.text, c.with, c.without, len(items))
		}
	}
}

func TestHover_ShowsDocumentation(t *testing.T) {
	e := newEditor(t, newValidSite())
	for _, c := range []struct{ name, text, expected string }{
		{"a.qp", "queue q { max { wall‸time =", "walltime: a duration\n\nelapsed time"},
		{"a.qp", "cluster c { tor‸que = 4", "the release of Torque"},
		{"a.qp", "cluster c { tor‸que {", "native settings"},
		{"a.qp", "queue q { runs_on = sm‸all", "small: nodes.qp:1\n\nnodes small {"},
		{"a.qp", "maui { RMPOLL‸INTERVAL", "Default: "},
		{"maui.cfg", "BACKFILL‸POLICY", "Values: "},
		{"s.qmgr", "set queue a Total_‸jobs = 1", "read-only"},
		{"nodes", "n1 n‸p=8", "np: "},
	} {
		actual := e.sendRequest[*protocol.Hover]("textDocument/hover", &protocol.HoverParams{TextDocumentPositionParams: e.setText(c.name, c.text)})
		if actual == nil {
			t.Errorf("%q: nothing", c.text)
		} else if text := actual.Contents.(*protocol.MarkupContent).Value; !strings.Contains(text, c.expected) {
			t.Errorf("%q: %q", c.text, text)
		}
	}
}

// Whatever has been typed so far, and wherever the cursor is, the word to replace lies at the cursor.
func TestFindCompletionContext_WordIsAtCursor(t *testing.T) {
	for _, site := range sameNameSites {
		for name, text := range removeMarkers(site) {
			for i := range text {
				for _, typedText := range []string{text[:i], text} {
					d := newDocument("untitled:a", source.DetectType(diag.NewFile(name, []byte(text))), typedText)
					findSymbolReferences(source.Input{Type: d.detectType(), File: d.File})
					if at := d.findCompletionContext(i).wordRange; at.IsValid() && (i < at.Start-1 || i > at.End+1) {
						t.Fatalf("%q: at %d the word is %d-%d", typedText, i, at.Start, at.End)
					}
				}
			}
		}
	}
}
