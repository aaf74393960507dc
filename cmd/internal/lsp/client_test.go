package lsp

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

var binaryDirectory string

func TestMain(m *testing.M) {
	var err error
	if binaryDirectory, err = os.MkdirTemp("", "qpolicy-lsp"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryDirectory)
	m.Run()
}

var buildBinary = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-ldflags=-s -w", "-o", binaryDirectory, "../../qpolicy").CombinedOutput()
})

// getBinaryPath builds qpolicy at its first call, and returns the path of the binary.
func getBinaryPath(t testing.TB) string {
	t.Helper()
	if output, err := buildBinary(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(binaryDirectory, "qpolicy")
}

type files = map[string]string

// writeSite writes the files of site to a temporary directory whose name has a space and a non-ASCII letter, and
// returns its path.
func writeSite(t testing.TB, site files) string {
	t.Helper()
	directory := filepath.Join(t.TempDir(), "my sité")
	for name, text := range site {
		name = filepath.Join(directory, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}

// editor is a client of the real program.
type editor struct {
	testing.TB
	conn      jsonrpc2.Conn
	process   *exec.Cmd
	directory string
	texts     files
	open      map[string]bool
	published chan protocol.PublishDiagnosticsParams
}

// allCapabilities declares every optional part of the protocol that the server uses.
var allCapabilities = map[string]any{"textDocument": map[string]any{
	"rename":             map[string]any{"prepareSupport": true},
	"publishDiagnostics": map[string]any{"relatedInformation": true},
	"codeAction": map[string]any{
		"isPreferredSupport":       true,
		"codeActionLiteralSupport": map[string]any{"codeActionKind": map[string]any{"valueSet": []string{}}},
	},
}}

// newEditor writes site to disk, starts a language server, and initializes it with allCapabilities.
func newEditor(t testing.TB, site files) *editor {
	e := startEditor(t, site)
	e.sendRequest[protocol.InitializeResult]("initialize", map[string]any{"capabilities": allCapabilities})
	return e
}

// startEditor writes site to disk and starts a language server, which ends with the test. It does not initialize the server, or
// open any file.
func startEditor(t testing.TB, site files) *editor {
	e := &editor{TB: t, directory: writeSite(t, site), texts: files{}, open: map[string]bool{}, published: make(chan protocol.PublishDiagnosticsParams, 1000)}
	for name, text := range site {
		e.texts[name] = strings.TrimPrefix(text, "\ufeff")
	}
	e.process = exec.Command(getBinaryPath(t), "lsp")
	in, _ := e.process.StdinPipe()
	out, _ := e.process.StdoutPipe()
	e.process.Stderr = os.Stderr
	if err := e.process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = in.Close()
		_ = e.process.Wait()
	})
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(struct {
		io.Reader
		io.WriteCloser
	}{out, in}), jsonrpc2.WithCodec(codec{}))
	e.conn.Go(context.Background(), newNotificationHandler(func(p *protocol.PublishDiagnosticsParams) { e.published <- *p }))
	return e
}

// sendRequest sends a request, and returns its result decoded as R. An error fails the test.
func (e *editor) sendRequest[R any](method string, params any) (result R) {
	e.Helper()
	if _, err := e.conn.Call(e.Context(), method, params, &result); err != nil {
		e.Fatalf("%s: %v", method, err)
	}
	return result
}

func (e *editor) sendNotification(method string, params any) {
	e.Helper()
	if err := e.conn.Notify(e.Context(), method, params); err != nil {
		e.Fatal(err)
	}
}

// shutDown sends shutdown and exit, and returns the result of waiting for the server's process.
func (e *editor) shutDown() error {
	e.sendRequest[*int]("shutdown", nil)
	e.sendNotification("exit", nil)
	return e.process.Wait()
}

func (e *editor) getDocumentID(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: uri.File(filepath.Join(e.directory, name))}
}

// setText opens the named file in the server, or replaces its text, with marked less its ‸ marker. It returns the position of
// the marker, or of the end if there is none. The file on disk is unchanged.
func (e *editor) setText(name, marked string) protocol.TextDocumentPositionParams {
	before, after, _ := strings.Cut(marked, "‸")
	e.texts[name] = before + after
	if e.open[name] {
		e.sendNotification("textDocument/didChange", &protocol.DidChangeTextDocumentParams{
			TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: e.getDocumentID(name)},
			ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: before + after}},
		})
	} else {
		e.sendNotification("textDocument/didOpen", &protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: e.getDocumentID(name).URI, Text: before + after}})
	}
	e.open[name] = true
	column := len(utf16.Encode([]rune(before[strings.LastIndex(before, "\n")+1:])))
	return protocol.TextDocumentPositionParams{TextDocument: e.getDocumentID(name), Position: protocol.Position{Line: uint32(strings.Count(before, "\n")), Character: uint32(column)}}
}

// waitForDiagnostics returns the next diagnostics published for a file, without hints. It discards earlier notifications for
// other files, and fails the test after a minute without a notification.
func (e *editor) waitForDiagnostics(name string) []protocol.Diagnostic {
	e.Helper()
	for {
		select {
		case p := <-e.published:
			if p.URI == e.getDocumentID(name).URI {
				return slices.DeleteFunc(p.Diagnostics, func(d protocol.Diagnostic) bool { return d.Severity == protocol.DiagnosticSeverityHint })
			}
		case <-time.After(time.Minute):
			e.Fatalf("nothing was published for %s", name)
		}
	}
}

// waitForHighlightedText waits for the next diagnostics of a file, and returns the text in the range of the first with the
// given rule. It fails the test if there is none.
func (e *editor) waitForHighlightedText(name, rule string) string {
	e.Helper()
	found := e.waitForDiagnostics(name)
	for _, d := range found {
		if d.Code == protocol.String(rule) {
			_, inside, _ := splitAtRange(e.texts[name], d.Range)
			return inside
		}
	}
	e.Fatalf("%s has no %s among %v", name, rule, found)
	return ""
}

// splitAtRange splits text around a range, independently of positionMapper.
func splitAtRange(text string, r protocol.Range) (before, inside, after string) {
	units := utf16.Encode([]rune(text))
	offset := func(p protocol.Position) int {
		return len(utf16.Encode([]rune(strings.Join(strings.SplitAfter(text, "\n")[:p.Line], "")))) + int(p.Character)
	}
	from, to := offset(r.Start), offset(r.End)
	return string(utf16.Decode(units[:from])), string(utf16.Decode(units[from:to])), string(utf16.Decode(units[to:]))
}

// applyEdits applies changes to the editor's texts. It does not notify the server. The edits of each file must be in ascending
// order.
func (e *editor) applyEdits(changes map[uri.URI][]protocol.TextEdit) {
	for name := range e.texts {
		for _, edit := range slices.Backward(changes[e.getDocumentID(name).URI]) {
			before, _, after := splitAtRange(e.texts[name], edit.Range)
			e.texts[name] = before + edit.NewText + after
		}
	}
}
