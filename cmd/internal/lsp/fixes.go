package lsp

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/qpolicy/qpolicy/lang/diag"
)

type quickFix struct {
	Title   string
	IsSafe  bool // check --fix would make it; otherwise it is an unsafe fix or a spelling suggestion
	Changes map[uri.URI][]protocol.TextEdit
}

// listQuickFixes returns a finding's fix, or else its spelling suggestions. editable has the text of each file that may
// be edited, by name; an edit made for another text, such as one with redacted secrets, is omitted. hazard, if not
// empty, is why the fix is unsafe.
func listQuickFixes(finding diag.Finding, hazard string, locations locator, editable map[string]string) []quickFix {
	var list []quickFix
	add := func(title string, isSafe bool, edits ...diag.Edit) {
		isReadOnly := func(e diag.Edit) bool { return !e.Range.IsValid() || editable[e.Range.File.Name] != e.Range.File.Text }
		if !slices.ContainsFunc(edits, isReadOnly) && slices.ContainsFunc(edits, func(e diag.Edit) bool { return e.Text != e.Range.Text() }) {
			list = append(list, quickFix{Title: title, IsSafe: isSafe, Changes: locations.toTextEdits(edits)})
		}
	}
	if len(finding.Fix) > 0 {
		title := formatFixTitle(finding)
		if hazard != "" {
			title += " (unsafe: " + hazard + ")"
		}
		add(title, hazard == "", finding.Fix...)
		return list
	}
	for _, edit := range listSuggestedEdits(finding) {
		add("Change to "+edit.Text, false, edit)
	}
	return list
}

// formatFixTitle returns the menu title of a finding's fix: "Change to TEXT" for one short replacement, and otherwise
// its help or its rule.
func formatFixTitle(finding diag.Finding) string {
	if e := finding.Fix[0]; len(finding.Fix) == 1 && e.Range.Len() > 0 && e.Text != "" && len(e.Text) < 60 && !strings.Contains(e.Text, "\n") {
		return "Change to " + e.Text
	}
	if finding.Help != "" {
		return "Fix: " + finding.Help
	}
	return "Fix " + finding.Rule
}

// listSuggestedEdits parses "did you mean" in a finding's help: one quoted name, which replaces the
// closest word in the range, or unquoted values, each of which replaces the whole range.
func listSuggestedEdits(finding diag.Finding) (edits []diag.Edit) {
	_, suggestion, _ := strings.Cut(finding.Help, "did you mean ")
	suggestion, _, isQuestion := strings.Cut(suggestion, "?")
	if !isQuestion || !finding.Range.IsValid() {
		return nil
	}
	name, err := strconv.Unquote(suggestion)
	if err != nil {
		for value := range strings.FieldsSeq(strings.NewReplacer(",", "", " or ", " ").Replace(suggestion)) {
			edits = append(edits, diag.Edit{Range: finding.Range, Text: value})
		}
		return edits
	}
	// The range may be a whole statement, or a list with valid names similar to the misspelled one, which the message contains.
	const separators = diag.Whitespace + `"'=,:[]{}&^+@`
	closeWords := slices.DeleteFunc(append(finding.Range.FieldsAny(separators+"."), finding.Range.FieldsAny(separators)...), func(word diag.Range) bool {
		return diag.FindClosestMatch(word.Text(), []string{name}) == ""
	})
	for _, format := range []func(string) string{strconv.Quote, strings.Clone} {
		if i := slices.IndexFunc(closeWords, func(word diag.Range) bool { return strings.Contains(finding.Message, format(word.Text())) }); i >= 0 {
			return []diag.Edit{{Range: closeWords[i], Text: name}}
		}
	}
	return nil
}

// handleCodeAction waits for the pending check of the document's site, and returns the quick fixes of the problems on the
// requested lines. It returns none if the client does not support code action literals, or requests only other kinds of action.
func (s *server) handleCodeAction(ctx context.Context, p *protocol.CodeActionParams) (any, error) {
	actions := []protocol.CodeAction{}
	d := s.documents[p.TextDocument.URI]
	if d == nil || !s.client.codeActionLiterals || len(p.Context.Only) > 0 && !slices.Contains(p.Context.Only, protocol.CodeActionKindQuickFix) {
		return actions, nil
	}
	pending := s.checker.newResultWaiter(d.directory)
	jsonrpc2.Async(ctx) // edits must fit the text as it is now, and other requests need not wait for them
	for _, found := range pending()[d.uri] {
		if found.Range.End.Line < p.Range.Start.Line || found.Range.Start.Line > p.Range.End.Line {
			continue
		}
		for _, fix := range found.Fixes {
			action := protocol.CodeAction{
				Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{found.toDiagnostic()}, Edit: &protocol.WorkspaceEdit{Changes: fix.Changes},
			}
			if s.client.preferredActions {
				action.IsPreferred = new(fix.IsSafe)
			}
			s.client.removeUnsupportedFields(action.Diagnostics)
			actions = append(actions, action)
		}
	}
	return actions, nil
}
