package lsp

import (
	"testing"

	"go.lsp.dev/protocol"

	"github.com/qpolicy/qpolicy/policy/policytest"
)

// BenchmarkResponse measures the time from an edit of a one-file policy to the server's diagnostics, completion or
// hover.
func BenchmarkResponse(b *testing.B) {
	for _, site := range []struct{ name, text, class string }{
		{"campus", readFile(b, "../../../examples/campus/campus.qp"), "gpu"},
		{"tenth", policytest.GenerateLargePolicy(10), "rack0"},
		{"large", policytest.GenerateLargePolicy(100), "rack0"},
	} {
		for _, handle := range []struct {
			name  string
			await func(*editor, protocol.TextDocumentPositionParams) bool
		}{
			{"findings", func(e *editor, _ protocol.TextDocumentPositionParams) bool {
				return len(e.waitForDiagnostics("a.qp")) == 0
			}},
			{"completion", func(e *editor, at protocol.TextDocumentPositionParams) bool {
				return len(e.sendRequest[protocol.CompletionList]("textDocument/completion", &protocol.CompletionParams{TextDocumentPositionParams: at}).Items) > 1
			}},
			{"hover", func(e *editor, at protocol.TextDocumentPositionParams) bool {
				return e.sendRequest[*protocol.Hover]("textDocument/hover", &protocol.HoverParams{TextDocumentPositionParams: at}) != nil
			}},
		} {
			b.Run(handle.name+"/"+site.name, func(b *testing.B) {
				e := newEditor(b, files{"a.qp": site.text})
				for i := 0; b.Loop(); i++ {
					if !handle.await(e, e.setText("a.qp", site.text+"template t { runs_on = ‸"+site.class+" } # "+"ab"[i%2:])) {
						b.Fatal("a wrong answer")
					}
				}
				// Unlike the clock, the server's processor time, which includes its checks', holds on a busy machine.
				if err := e.shutDown(); err != nil {
					b.Fatal(err)
				}
				used := e.process.ProcessState.UserTime() + e.process.ProcessState.SystemTime()
				b.ReportMetric(used.Seconds()*1000/float64(b.N), "cpu-ms/op")
			})
		}
	}
}
