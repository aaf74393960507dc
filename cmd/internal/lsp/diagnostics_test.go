package lsp

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

const (
	cluster = "cluster c { server = head, admins = [root], default_queue = batch }\n"
	classes = "nodes small { hosts = \"n[1-4]\", cores = 8, memory = 16GiB }\n"
	batch   = "queue batch { runs_on = [small], max { walltime = 2d }, default { walltime = 1h } }\n"
)

// newValidSite returns the files of a policy that has no errors.
func newValidSite() files {
	return files{"cluster.qp": cluster, "nodes.qp": classes, "queues.qp": batch}
}

func TestDiagnostics_PublishedAndClearedInOtherFile(t *testing.T) {
	e := newEditor(t, newValidSite())
	broken := strings.Replace(classes, "small", "tiny", 1)
	for _, revertEdit := range []func(){
		func() { e.setText("nodes.qp", classes) },
		func() {
			e.sendNotification("textDocument/didClose", &protocol.DidCloseTextDocumentParams{TextDocument: e.getDocumentID("nodes.qp")})
		},
	} {
		e.setText("nodes.qp", broken)
		if actual := e.waitForHighlightedText("queues.qp", "undefined"); actual != "small" {
			t.Errorf("marked %q", actual)
		}
		revertEdit()
		if remaining := e.waitForDiagnostics("queues.qp"); len(remaining) > 0 {
			t.Errorf("left %v", remaining)
		}
	}
}

func TestDiagnostics_HighlightSourceRange(t *testing.T) {
	const misspelledTest = `test "😀é" { submit = "-q batch", expect { queue = bacth } }`
	for _, c := range []struct {
		title                    string
		site                     files
		name, text, rule, marked string
	}{
		{"a new file, in UTF-16 columns", newValidSite(), "t.qp", misspelledTest, "undefined", "bacth"},
		{"CRLF", newValidSite(), "t.qp", "# é\r\n\r\n" + misspelledTest + "\r\n", "undefined", "bacth"},
		{"a mark in the buffer", newValidSite(), "t.qp", "\ufeff" + misspelledTest, "undefined", "bacth"},
		{"a mark on disk alone", files{"t.qp": "\ufeff" + cluster}, "t.qp", misspelledTest, "undefined", "bacth"},
		{"maui.cfg beside a policy", newValidSite(), "maui.cfg", "SERVERHOST head\nbackfillpolicy NONE\n", "maui-wrong-case", "backfillpolicy"},
		{"an included file", files{"maui.cfg": "SERVERHOST head\n#INCLUDE more\n", "more": "\n"}, "more", "backfillpolicy NONE\n", "maui-wrong-case", "backfillpolicy"},
		{"an unsaved inventory", files{"a.qp": cluster + batch + `inventory { nodes = "n.csv" }`, "n.csv": "host,class,cores\nn1,small,8\n"}, "n.csv", "host,class,cores\nn1,small,many\n", "wrong-type", "many"},
		{"a variant", newValidSite(), "t.qp", "variant v { queue batch { runs_on = tiny } }", "undefined", "tiny"},
		{"qmgr", files{"nodes": "n1 np=8\n"}, "s.qmgr", "create queue a\nSET queue a enabled = true\n", "qmgr-syntax", "SET"},
		{"a site that cannot be read", files{"nodes": "n1 np=8\n"}, "maui.cfg", "SERVERHOST head\rADMIN1 root\r", "unreadable", ""},
		{"a site rule", files{"a.qp": "", "r.cue": `queue: short: require: max: walltime: <=12*hour`}, "a.qp", cluster + classes + batch, "site-rule", "walltime = 2d"},
	} {
		t.Run(c.title, func(t *testing.T) {
			e := newEditor(t, c.site)
			e.setText(c.name, c.text)
			if actual := e.waitForHighlightedText(c.name, c.rule); actual != c.marked {
				t.Errorf("marked %q, expected %q", actual, c.marked)
			}
		})
	}
}

func TestDiagnostics_NodesFileInSpoolDirectory(t *testing.T) {
	e := newEditor(t, files{"server_priv/nodes": "n1 np=8 fast\n", "s.qmgr": "create queue a\nset queue a queue_type = e\n" +
		"set queue a resources_default.neednodes = fast\nset queue a enabled = true\nset queue a started = true\n"})
	e.setText("server_priv/nodes", "n1 np=8\n")
	if actual := e.waitForHighlightedText("s.qmgr", "queue-has-no-nodes"); actual != "fast" {
		t.Errorf("marked %q", actual)
	}
}

func TestScheduleCheck_DebouncesEdits(t *testing.T) {
	published := make(chan *protocol.PublishDiagnosticsParams, 100)
	c := newCheckScheduler(t.Context(), []string{getBinaryPath(t), "lsp", "--check-once"}, func(p *protocol.PublishDiagnosticsParams) { published <- p })
	directory := writeSite(t, files{"a.qp": ""})
	text := cluster + classes + batch
	for i := len(text) - 30; i <= len(text); i++ {
		c.scheduleCheck(directorySnapshot{directory, files{directory + "/a.qp": text[:i]}})
	}
	found := c.newResultWaiter(directory)()
	c.stop()
	if len(published) != 1 || found == nil {
		t.Fatalf("published %d times", len(published))
	}
	for _, d := range (<-published).Diagnostics {
		if d.Severity == protocol.DiagnosticSeverityError {
			t.Errorf("an outdated finding: %v", d.Message)
		}
	}
}

func TestServe_SurvivesNonTerminatingSiteRule(t *testing.T) {
	site := newValidSite()
	site["rules.cue"] = "import \"list\"\n_n: list.Range(0, 1000, 1)\n_all: [for a in _n for b in _n for c in _n {a}]\nqueue: r: require: max: nodes: <=len(_all)\n"
	e := newEditor(t, site)
	at := e.setText("queues.qp", "‸"+batch)
	e.waitForHighlightedText("rules.cue", "site-rule")
	if e.sendRequest[*protocol.Hover]("textDocument/hover", &protocol.HoverParams{TextDocumentPositionParams: at}) == nil {
		t.Error("no answer")
	}
}

func TestDispatcher_RecoversFromPanic(t *testing.T) {
	clientEnd, serverEnd := net.Pipe()
	s := &server{isInitialized: true, Log: io.Discard}
	jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(serverEnd)).Go(t.Context(), s.newDispatcher(map[string]jsonrpc2.Handler{
		"bug":  func(context.Context, *jsonrpc2.Request) (any, error) { panic("oops") },
		"fine": func(context.Context, *jsonrpc2.Request) (any, error) { return 1, nil },
	}))
	client := jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(clientEnd))
	client.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
	defer client.Close()
	if _, err := client.Call(t.Context(), "bug", nil, nil); err == nil || !strings.Contains(err.Error(), "oops") {
		t.Errorf("the panic gives %v", err)
	}
	_ = client.Notify(t.Context(), "bug", nil)
	if _, err := client.Call(t.Context(), "fine", nil, nil); err != nil {
		t.Error(err)
	}
}

func TestServe_ExitsAfterShutdown(t *testing.T) {
	e := newEditor(t, newValidSite())
	e.setText("nodes.qp", classes)
	if err := e.shutDown(); err != nil {
		t.Error(err)
	}
}

func TestCodeAction_AppliesQuickFix(t *testing.T) {
	e := newEditor(t, files{"cluster.qp": cluster, "nodes.qp": classes, "native/nodes": "n1 np=1\n"})
	for _, c := range []struct{ name, text, expected string }{
		{"q.qp", "queue batch { runs_on = [small, smal‸] }", "queue batch { runs_on = [small, small] }"},
		{"q.qp", "queue batch { max { waltime‸ = 1h } }", "queue batch { max { walltime = 1h } }"},
		{"q.qp", "queue batch { max { walltime = 24‸ } }", "queue batch { max { walltime = 24h } }"},
		{"q.qp", "queue batch { torque { resources_max.waltime‸ = 1h } }", "queue batch { torque { resources_max.walltime = 1h } }"},
		{"native/maui.cfg", "SERVERHOST head\r\nbackfillpolicy‸ NONE\r\n", "SERVERHOST head\r\nBACKFILLPOLICY NONE\r\n"},
		{"native/maui.cfg", "SERVERHOST head\nBACKFILLPOLICY FIRSTFTI‸\n", "SERVERHOST head\nBACKFILLPOLICY FIRSTFIT\n"},
		{"native/maui.cfg", "SERVERHOST head\nUSERCFG[a] MAXJBO=1‸\n", "SERVERHOST head\nUSERCFG[a] MAXJOB=1\n"},
		{"native/s.qmgr", "create queue a\nset queue a enabeld = true‸\n", "create queue a\nset queue a enabled = true\n"},
	} {
		at := e.setText(c.name, c.text)
		actions := e.sendRequest[[]protocol.CodeAction]("textDocument/codeAction", &protocol.CodeActionParams{TextDocument: at.TextDocument, Range: protocol.Range{Start: at.Position, End: at.Position}})
		if len(actions) > 0 {
			e.applyEdits(actions[0].Edit.Changes)
		}
		if e.texts[c.name] != c.expected {
			t.Errorf("%q becomes %q", c.text, e.texts[c.name])
		}
	}
}

func TestCodeAction_UnsafeFixIsNotPreferred(t *testing.T) {
	e := newEditor(t, files{"native/nodes": "n1 np=1\n"})
	for line, expectedSafe := range map[string]bool{"backfillpolicy‸ BESTFIT": true, "USERCFG[DEFAULT] maxproc‸=1": false} {
		at := e.setText("native/maui.cfg", "SERVERHOST head\n"+line+"\n")
		actions := e.sendRequest[[]protocol.CodeAction]("textDocument/codeAction", &protocol.CodeActionParams{TextDocument: at.TextDocument, Range: protocol.Range{Start: at.Position, End: at.Position}})
		if len(actions) != 1 || *actions[0].IsPreferred != expectedSafe || strings.Contains(actions[0].Title, "unsafe") == expectedSafe {
			t.Errorf("%s: expected one action with IsPreferred %t, got %+v", line, expectedSafe, actions)
		}
	}
}

func TestFormatting_KeepsEncoding(t *testing.T) {
	e := newEditor(t, newValidSite())
	for text, expected := range map[string]string{
		"# a\nqos low{priority=1} # é\n# b\n": "# a\nqos low { priority = 1 } # é\n# b\n",
		"qos low{\r\npriority=1\r\n}":         "qos low {\r\n  priority = 1\r\n}\r\n",
		"\ufeffqos low{priority=1}\n":         "\ufeffqos low { priority = 1 }\n",
		"qos low{priority=":                   "qos low{priority=",
	} {
		id := e.setText("a.qp", text).TextDocument
		e.applyEdits(map[uri.URI][]protocol.TextEdit{id.URI: e.sendRequest[[]protocol.TextEdit]("textDocument/formatting", &protocol.DocumentFormattingParams{TextDocument: id})})
		if e.texts["a.qp"] != expected {
			t.Errorf("%q becomes %q", text, e.texts["a.qp"])
		}
	}
}
