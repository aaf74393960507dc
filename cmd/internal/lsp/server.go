// Package lsp is the editor server: the Language Server Protocol on top of compile and lint.
package lsp

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// Config contains the dependencies of a server.
type Config struct {
	Files   fs.SubFS // the disk, under absolute names
	Checker []string // a command that calls CheckOnce on its standard input and output
	Version string
	Log     io.Writer
}

// server handles messages one at a time, in order. Only its check processes run concurrently.
type server struct {
	Config
	documents      map[uri.URI]*document
	referenceCache map[string]fileReferences // by file name, for the site indexed last
	checker        *checkScheduler
	client         clientCapabilities
	isInitialized  bool
	isShutDown     bool
	exit           chan error
}

// Serve handles one client until it sends exit or closes the stream.
func Serve(ctx context.Context, stream io.ReadWriteCloser, config Config) error {
	conn := jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(stream), jsonrpc2.WithCodec(codec{}))
	s := &server{Config: config, documents: map[uri.URI]*document{}, exit: make(chan error, 1)}
	s.checker = newCheckScheduler(ctx, config.Checker, func(params *protocol.PublishDiagnosticsParams) {
		s.client.removeUnsupportedFields(params.Diagnostics)
		_ = conn.Notify(ctx, protocol.MethodTextDocumentPublishDiagnostics, params) // a broken stream ends Serve
	})
	defer s.checker.stop()
	conn.Go(ctx, s.newDispatcher(s.listHandlers()))
	select {
	case err := <-s.exit:
		return err
	case <-conn.Done():
		return conn.Err()
	}
}

// codec uses the protocol package's JSON functions, which handle its union types.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

// listHandlers returns the handler of each supported method, by method name.
func (s *server) listHandlers() map[string]jsonrpc2.Handler {
	return map[string]jsonrpc2.Handler{
		protocol.MethodInitialize:                     newRequestHandler(s.handleInitialize),
		protocol.MethodShutdown:                       s.handleShutdown,
		protocol.MethodExit:                           s.handleExit,
		protocol.MethodTextDocumentDidOpen:            newNotificationHandler(s.handleDidOpen),
		protocol.MethodTextDocumentDidChange:          newNotificationHandler(s.handleDidChange),
		protocol.MethodTextDocumentDidSave:            newNotificationHandler(s.handleDidSave),
		protocol.MethodTextDocumentDidClose:           newNotificationHandler(s.handleDidClose),
		protocol.MethodWorkspaceDidChangeWatchedFiles: newNotificationHandler(s.handleWatchedFilesChange),
		protocol.MethodTextDocumentCompletion:         newRequestHandler(s.handleCompletion),
		protocol.MethodTextDocumentHover:              newRequestHandler(s.handleHover),
		protocol.MethodTextDocumentDefinition:         newRequestHandler(s.handleDefinition),
		protocol.MethodTextDocumentReferences:         newRequestHandler(s.handleReferences),
		protocol.MethodTextDocumentPrepareRename:      newRequestHandler(s.handlePrepareRename),
		protocol.MethodTextDocumentRename:             newRequestHandler(s.handleRename),
		protocol.MethodTextDocumentCodeAction:         newRequestHandler(s.handleCodeAction),
		protocol.MethodTextDocumentFormatting:         newRequestHandler(s.handleFormatting),
	}
}

// newRequestHandler adapts a function with typed parameters to jsonrpc2.Handler.
func newRequestHandler[P any](handle func(context.Context, *P) (any, error)) jsonrpc2.Handler {
	return func(ctx context.Context, req *jsonrpc2.Request) (any, error) {
		var params P
		if err := protocol.Unmarshal(req.Params(), &params); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
		}
		return handle(ctx, &params)
	}
}

// newNotificationHandler adapts a function with typed parameters and no result to jsonrpc2.Handler.
func newNotificationHandler[P any](handle func(*P)) jsonrpc2.Handler {
	return newRequestHandler(func(_ context.Context, params *P) (any, error) {
		handle(params)
		return nil, nil
	})
}

// newDispatcher returns a handler that calls the one in methods for a message's method, if the server's lifecycle allows it. It
// logs a panic or a failed notification, because jsonrpc2 would close the connection on either.
func (s *server) newDispatcher(methods map[string]jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, req *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				fmt.Fprintf(s.Log, "%s: %v\n%s", req.Method(), cause, debug.Stack())
				result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "qpolicy has a bug: %v", cause)
			}
			if err != nil && !req.IsCall() {
				fmt.Fprintf(s.Log, "%s: %v\n", req.Method(), err)
				err = nil
			}
		}()
		lifecycleErr := s.checkLifecycle(req.Method())
		switch handle := methods[req.Method()]; {
		case lifecycleErr != nil && req.IsCall():
			return nil, lifecycleErr
		case lifecycleErr != nil: // the specification drops such a notification
		case handle != nil:
			return handle(ctx, req)
		case req.IsCall():
			return jsonrpc2.MethodNotFoundHandler(ctx, req)
		}
		return nil, nil
	}
}
