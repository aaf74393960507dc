package lsp

import (
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// ErrExitBeforeShutdown is the result of Serve for which the specification requires exit status 1.
var ErrExitBeforeShutdown = errors.New("the client sent exit before shutdown")

// clientCapabilities are the optional parts of the protocol that the client has declared.
type clientCapabilities struct {
	prepareRename, codeActionLiterals, preferredActions, relatedInformation bool
}

func newClientCapabilities(declared *protocol.TextDocumentClientCapabilities) (client clientCapabilities) {
	if declared == nil {
		return client
	}
	isTrue := func(flag *bool) bool { return flag != nil && *flag }
	if declared.Rename != nil {
		client.prepareRename = isTrue(declared.Rename.PrepareSupport)
	}
	if declared.CodeAction != nil {
		client.codeActionLiterals = declared.CodeAction.CodeActionLiteralSupport.CodeActionKind.ValueSet != nil
		client.preferredActions = isTrue(declared.CodeAction.IsPreferredSupport)
	}
	if declared.PublishDiagnostics != nil {
		client.relatedInformation = isTrue(declared.PublishDiagnostics.RelatedInformation)
	}
	return client
}

// removeUnsupportedFields clears RelatedInformation in diagnostics, in place, unless the client supports it.
func (c clientCapabilities) removeUnsupportedFields(diagnostics []protocol.Diagnostic) {
	if c.relatedInformation {
		return
	}
	for i := range diagnostics {
		diagnostics[i].RelatedInformation = nil
	}
}

// checkLifecycle returns an error if the server's state does not allow method.
func (s *server) checkLifecycle(method string) error {
	switch {
	case method == protocol.MethodExit:
	case s.isShutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case s.isInitialized && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case !s.isInitialized && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "the server is not initialized")
	}
	return nil
}

// initializeParams is the part of protocol.InitializeParams that the server uses.
type initializeParams struct {
	Capabilities protocol.ClientCapabilities `json:"capabilities"`
}

// handleInitialize stores the client's capabilities, marks the server as initialized, and returns the server's
// capabilities.
func (s *server) handleInitialize(_ context.Context, params *initializeParams) (any, error) {
	s.isInitialized = true
	s.client = newClientCapabilities(params.Capabilities.TextDocument)
	yes := protocol.Boolean(true)
	capabilities := protocol.ServerCapabilities{
		TextDocumentSync:           &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: yes},
		CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{"=", "[", "."}},
		RenameProvider:             yes,
		HoverProvider:              yes,
		DefinitionProvider:         yes,
		ReferencesProvider:         yes,
		CodeActionProvider:         protocol.Boolean(s.client.codeActionLiterals),
		DocumentFormattingProvider: yes,
	}
	if s.client.prepareRename {
		capabilities.RenameProvider = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	return &protocol.InitializeResult{
		ServerInfo:   protocol.ServerInfo{Name: "qpolicy", Version: protocol.NewOptional(s.Version)},
		Capabilities: capabilities,
	}, nil
}

// handleShutdown cancels all checks, and makes the server refuse every further request except exit.
func (s *server) handleShutdown(context.Context, *jsonrpc2.Request) (any, error) {
	s.isShutDown = true
	s.checker.stop()
	return nil, nil
}

// handleExit makes Serve return, with ErrExitBeforeShutdown if no shutdown came first.
func (s *server) handleExit(context.Context, *jsonrpc2.Request) (any, error) {
	var err error
	if !s.isShutDown {
		err = ErrExitBeforeShutdown
	}
	select {
	case s.exit <- err:
	default: // exit was already received
	}
	return nil, nil
}
