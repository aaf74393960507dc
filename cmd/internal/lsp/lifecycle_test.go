package lsp

import (
	"errors"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// expectErrorCode sends a request with empty parameters, and fails the test unless it gets an error with the expected
// code.
func (e *editor) expectErrorCode(method string, expected jsonrpc2.Code) {
	e.Helper()
	_, err := e.conn.Call(e.Context(), method, struct{}{}, nil)
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); !ok || failure.Code != expected {
		e.Errorf("%s: %v, expected code %d", method, err, expected)
	}
}

func TestServe_EnforcesLifecycle(t *testing.T) {
	e := startEditor(t, newValidSite())
	e.expectErrorCode("textDocument/hover", jsonrpc2.ServerNotInitialized)
	e.sendRequest[protocol.InitializeResult]("initialize", struct{}{})
	e.expectErrorCode("initialize", jsonrpc2.InvalidRequest)
	e.sendNotification("exit", nil)
	if err := e.process.Wait(); e.process.ProcessState.ExitCode() != 1 {
		t.Errorf("exit before shutdown: %v, expected status 1", err)
	}
}

func TestInitialize_OmitsUndeclaredCapabilities(t *testing.T) {
	e := startEditor(t, newValidSite())
	capabilities := e.sendRequest[protocol.InitializeResult]("initialize", struct{}{}).Capabilities
	if capabilities.RenameProvider != protocol.Boolean(true) || capabilities.CodeActionProvider != protocol.Boolean(false) {
		t.Errorf("renameProvider %v, codeActionProvider %v", capabilities.RenameProvider, capabilities.CodeActionProvider)
	}
	position := e.setText("q.qp", "queu‸ a {}\n")
	if actions := e.sendRequest[[]protocol.CodeAction]("textDocument/codeAction", &protocol.CodeActionParams{TextDocument: position.TextDocument}); len(actions) > 0 {
		t.Errorf("code action literals: %v", actions)
	}
}
