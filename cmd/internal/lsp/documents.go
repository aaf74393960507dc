package lsp

import (
	"path"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// document is a file that the editor has open.
type document struct {
	*positionMapper
	buffer    string          // as the editor sent it
	language  source.FileType // from the editor's language identifier
	directory string          // of its site; "" for a buffer without a file
}

// fileTypesByLanguage maps the language identifiers defined in cmd/lsp/editors to file types.
var fileTypesByLanguage = map[protocol.LanguageKind]source.FileType{
	"qpolicy": source.Policy, "mauicfg": source.Maui, "qmgr": source.Qmgr, "pbsnodes": source.Nodes, "slurmconf": source.SlurmConf,
}

// newDocument returns the document at address with the editor's text buffer. language is the type that the editor's
// language identifier gives.
func newDocument(address uri.URI, language source.FileType, buffer string) *document {
	d := &document{buffer: buffer, language: language}
	name := string(address)
	if address.IsFile() {
		name = address.Path()
		d.directory = getSiteDirectory(name)
	}
	d.positionMapper = newPositionMapper(diag.Decode(name, buffer), buffer)
	d.uri = address
	return d
}

// getSiteDirectory returns the directory of a file or, if that is server_priv, server_priv/queues or mom_priv, Torque's spool
// directory.
func getSiteDirectory(name string) string {
	directory := path.Dir(name)
	for _, inner := range []string{"/server_priv/queues", "/server_priv", "/mom_priv"} {
		if spool, ok := strings.CutSuffix(directory, inner); ok {
			return path.Clean(spool + "/")
		}
	}
	return directory
}

// detectType returns the file type from the name and content, or else from the editor's language identifier.
func (d *document) detectType() source.FileType {
	if kind := source.DetectType(d.File); kind != source.Unknown {
		return kind
	}
	return d.language
}

// handleDidOpen stores the document, and schedules a check of its site.
func (s *server) handleDidOpen(p *protocol.DidOpenTextDocumentParams) {
	s.storeDocument(newDocument(p.TextDocument.URI, fileTypesByLanguage[p.TextDocument.LanguageID], p.TextDocument.Text))
}

// handleDidChange applies the edits to the stored document, and schedules a check of its site.
func (s *server) handleDidChange(p *protocol.DidChangeTextDocumentParams) {
	d := s.documents[p.TextDocument.URI]
	if d == nil {
		return
	}
	for _, change := range p.ContentChanges {
		switch change := change.(type) {
		case *protocol.TextDocumentContentChangeWholeDocument:
			d = newDocument(d.uri, d.language, change.Text)
		case *protocol.TextDocumentContentChangePartial:
			mark := strings.TrimSuffix(d.buffer, d.Text)
			d = newDocument(d.uri, d.language, mark+d.Text[:d.toOffset(change.Range.Start)]+change.Text+d.Text[d.toOffset(change.Range.End):])
		}
	}
	s.storeDocument(d)
}

// storeDocument stores d, and schedules a check of its site.
func (s *server) storeDocument(d *document) {
	s.documents[d.uri] = d
	s.recheckDirectory(d.directory)
}

// handleDidSave schedules a check of the document's site.
func (s *server) handleDidSave(p *protocol.DidSaveTextDocumentParams) {
	if d := s.documents[p.TextDocument.URI]; d != nil {
		s.recheckDirectory(d.directory)
	}
}

// handleDidClose removes the document from s.documents, and calls recheckDirectory for its site, which clears the diagnostics
// if no file of the site remains open.
func (s *server) handleDidClose(p *protocol.DidCloseTextDocumentParams) {
	if d := s.documents[p.TextDocument.URI]; d != nil {
		delete(s.documents, d.uri)
		s.recheckDirectory(d.directory)
	}
}

// handleWatchedFilesChange schedules a check of the site of each file that changed on disk.
func (s *server) handleWatchedFilesChange(p *protocol.DidChangeWatchedFilesParams) {
	directories := map[string]bool{}
	for _, change := range p.Changes {
		directories[getSiteDirectory(change.URI.Path())] = true
	}
	for directory := range directories {
		s.recheckDirectory(directory)
	}
}

// recheckDirectory schedules a check of the site in changed, and of the open sites in its parent directories, whose maui.cfg
// may include its files. It does nothing if changed is "".
func (s *server) recheckDirectory(changed string) {
	if changed == "" {
		return
	}
	directories := map[string]bool{changed: true}
	for _, d := range s.documents {
		if d.directory != "" && strings.HasPrefix(changed, d.directory+"/") {
			directories[d.directory] = true
		}
	}
	for directory := range directories {
		s.checker.scheduleCheck(s.snapshotDirectory(directory))
	}
}

// snapshotDirectory returns the open buffers in and below directory.
func (s *server) snapshotDirectory(directory string) directorySnapshot {
	snapshot := directorySnapshot{Directory: directory, Buffers: map[string]string{}}
	for _, d := range s.documents {
		if d.directory != "" && strings.HasPrefix(d.Name, strings.TrimSuffix(directory, "/")+"/") {
			snapshot.Buffers[d.Name] = d.buffer
		}
	}
	return snapshot
}
