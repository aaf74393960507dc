package lsp

import (
	"encoding/json"
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint/autofix"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// problem is a finding converted to protocol types.
type problem struct {
	Range         protocol.Range
	Severity      protocol.DiagnosticSeverity
	Rule, Message string
	Related       []protocol.DiagnosticRelatedInformation
	Fixes         []quickFix
}

// problemsByFile holds the problems of one site.
type problemsByFile map[uri.URI][]problem

// severities maps a note to a hint, the least prominent level, because many healthy sites have notes.
var severities = [...]protocol.DiagnosticSeverity{
	diag.Note: protocol.DiagnosticSeverityHint, diag.Warning: protocol.DiagnosticSeverityWarning, diag.Error: protocol.DiagnosticSeverityError,
}

func (p problem) toDiagnostic() protocol.Diagnostic {
	return protocol.Diagnostic{
		Range: p.Range, Severity: p.Severity, Code: protocol.String(p.Rule), Source: protocol.NewOptional("qpolicy"),
		Message: protocol.String(p.Message), RelatedInformation: p.Related,
	}
}

// CheckOnce is the subprocess that Config.Checker runs. It reads a directorySnapshot as JSON, checks its site and, separately,
// each open file outside that site, and writes the problems as JSON. The process must exit afterwards, because a site rule that
// does not terminate cannot be interrupted. If the site cannot be read, that is a problem in each open file, and no error. A
// file outside the site is skipped if it cannot be read, or holds site rules.
func CheckOnce(disk fs.SubFS, in io.Reader, out io.Writer) error {
	var snapshot directorySnapshot
	if err := json.NewDecoder(in).Decode(&snapshot); err != nil {
		return err
	}
	found := problemsByFile{}
	inputs, err := snapshot.collectInputs(disk, snapshot.Directory)
	if err != nil {
		found.addReadError(snapshot, err)
		return json.NewEncoder(out).Encode(found)
	}
	found.addSiteFindings(snapshot, inputs)
	members := appendIncludedFiles(inputs)
	for _, name := range snapshot.listOpenFiles() { // a file that is not part of the site, such as maui.cfg beside a policy, is checked alone
		if containsFile(members, name) {
			continue
		}
		if standalone, err := snapshot.collectInputs(disk, name); err == nil && len(standalone) > 0 && standalone[0].Type != source.Rules {
			found.addSiteFindings(snapshot, standalone)
		}
	}
	return json.NewEncoder(out).Encode(found)
}

// addSiteFindings compiles and lints every variant of the site in inputs, and adds each finding with its quick fixes. A failure
// to load is added as a problem of each open file. A finding without a range is reported on the first line of the first input.
func (found problemsByFile) addSiteFindings(snapshot directorySnapshot, inputs []source.Input) {
	if len(inputs) == 0 {
		return
	}
	sites, err := compile.LoadAllVariants(inputs)
	if err != nil {
		found.addReadError(snapshot, err)
		return
	}
	locations := newLocator(snapshot.Buffers)
	editable := map[string]string{}
	for _, in := range appendIncludedFiles(inputs) {
		if !isCompressed(in.File) && !in.IsPasted {
			editable[in.File.Name] = in.File.Text
		}
	}
	linter := rules.NewLinter()
	findings := linter.CheckVariants(sites).Findings
	hazards, err := autofix.ListHazards(linter, inputs, findings)
	if err != nil {
		found.addReadError(snapshot, err)
		return
	}
	for i, finding := range findings {
		at := locations.toLocation(finding.Range.Or(inputs[0].File.FullRange().Line()))
		p := problem{Range: at.Range, Severity: severities[finding.Severity], Rule: finding.Rule, Message: formatMessage(finding), Fixes: listQuickFixes(finding, hazards[i], locations, editable)}
		for _, related := range finding.Related {
			if related.Range.IsValid() {
				p.Related = append(p.Related, protocol.DiagnosticRelatedInformation{Location: locations.toLocation(related.Range), Message: related.Message})
			}
		}
		found[at.URI] = append(found[at.URI], p)
	}
}

// formatMessage returns the full message of a finding without its related locations, for which the protocol has a
// separate field.
func formatMessage(finding diag.Finding) string {
	finding.Related = nil
	return format.RenderFullMessage(finding)
}

// addReadError reports err in each open file of the snapshot's site: on the line that err names if it starts with that file's
// name, and otherwise on the first.
func (found problemsByFile) addReadError(snapshot directorySnapshot, err error) {
	for _, name := range snapshot.listOpenFiles() {
		var start protocol.Position
		if match := regexp.MustCompile(`^:(\d+):`).FindStringSubmatch(strings.TrimPrefix(err.Error(), name)); match != nil {
			line, _ := strconv.Atoi(match[1])
			start.Line = uint32(max(line, 1) - 1)
		}
		found[uri.File(name)] = append(found[uri.File(name)], problem{
			Range: protocol.Range{Start: start, End: start}, Severity: protocol.DiagnosticSeverityError, Rule: "unreadable", Message: err.Error(),
		})
	}
}
