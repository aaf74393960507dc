package check

import (
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// The subset of SARIF 2.1.0 that findings need. Linking go-sarif would compile its schema validator's regular
// expressions at the start of every command, so only the tests import it.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID      string    `json:"id"`
		Short   sarifText `json:"shortDescription"`
		Full    sarifText `json:"fullDescription"`
		Help    sarifText `json:"help"`
		Default struct {
			Level diag.Severity `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		Level        diag.Severity     `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations,omitempty"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Fixes        []sarifFix        `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitzero"`
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   sarifRegion   `json:"region"`
		} `json:"physicalLocation"`
		Message sarifText `json:"message,omitzero"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
	sarifFix struct {
		Changes []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
)

// WriteSARIF writes a SARIF 2.1.0 log that includes the description of each rule with a finding. Notes are omitted unless verbose is true.
func WriteSARIF(w io.Writer, result lint.Result, verbose bool, toolVersion string) error {
	findings := selectVisibleFindings(result.Findings, verbose)
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(findings))}
	hasFinding := map[string]bool{}
	for i, fingerprint := range computeFingerprints(findings) {
		run.Results[i] = newSARIFResult(findings[i], fingerprint)
		hasFinding[findings[i].Rule] = true
	}
	run.Tool.Driver = sarifDriver{Name: "qpolicy", Version: toolVersion, Rules: []sarifRule{}}
	for _, rule := range rules.All() {
		if !hasFinding[rule.Name] {
			continue
		}
		entry := sarifRule{
			ID:    rule.Name,
			Short: newSARIFMessage(rule.Summary),
			Full:  newSARIFMessage(rule.Effect),
			Help:  newSARIFMessage(rule.Fix),
		}
		entry.Default.Level = rule.Severity
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, entry)
	}
	return format.WriteJSON(w, sarifLog{
		Schema:  "https://json.schemastore.org/sarif-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	})
}

func newSARIFResult(finding diag.Finding, fingerprint string) sarifResult {
	result := sarifResult{
		RuleID:       finding.Rule,
		Level:        finding.Severity,
		Message:      newSARIFMessage(format.RenderFullMessage(finding)),
		Fingerprints: map[string]string{"qpolicy/v1": fingerprint},
	}
	if finding.Range.IsValid() {
		result.Locations = []sarifLocation{newSARIFLocation(0, finding.Range, finding.Label)}
	}
	for i, related := range finding.Related {
		if related.Range.IsValid() {
			result.Related = append(result.Related, newSARIFLocation(i+1, related.Range, related.Message))
		}
	}
	if len(finding.Fix) > 0 {
		result.Fixes = []sarifFix{newSARIFFix(finding.Fix)}
	}
	return result
}

// newSARIFFix groups the edits of one fix by file.
func newSARIFFix(edits []diag.Edit) sarifFix {
	var changes []sarifChange
	for _, edit := range edits {
		artifact := newSARIFArtifact(edit.Range.File)
		index := slices.IndexFunc(changes, func(change sarifChange) bool { return change.Artifact == artifact })
		if index < 0 {
			index = len(changes)
			changes = append(changes, sarifChange{Artifact: artifact})
		}
		replacement := sarifReplacement{Deleted: newSARIFRegion(edit.Range), Inserted: sarifText{Text: edit.Text}}
		changes[index].Replacements = append(changes[index].Replacements, replacement)
	}
	return sarifFix{Changes: changes}
}

// newSARIFMessage escapes the braces that SARIF would parse as a placeholder (section 3.11.5), and the brackets that
// it would parse as an embedded link (3.11.6).
func newSARIFMessage(text string) sarifText {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{Text: strings.ReplaceAll(strings.ReplaceAll(text, "{", "{{"), "}", "}}")}
}

// newSARIFLocation returns the SARIF form of sourceRange. id numbers a related location from 1, and is 0 for a result's
// own.
func newSARIFLocation(id int, sourceRange diag.Range, message string) sarifLocation {
	location := sarifLocation{ID: id, Message: newSARIFMessage(format.SanitizeText(message))}
	location.Physical.Artifact = newSARIFArtifact(sourceRange.File)
	location.Physical.Region = newSARIFRegion(sourceRange)
	return location
}

// newSARIFArtifact returns the URI of file: relative, or with the scheme "file" if its name is absolute.
func newSARIFArtifact(file *diag.File) sarifArtifact {
	uri := url.URL{Path: file.Name}
	if path.IsAbs(file.Name) {
		uri.Scheme = "file"
	}
	return sarifArtifact{URI: uri.String()}
}

func newSARIFRegion(sourceRange diag.Range) sarifRegion {
	var region sarifRegion
	region.StartLine, region.StartColumn = sourceRange.Position()
	region.EndLine, region.EndColumn = sourceRange.From(sourceRange.Len()).Position()
	return region
}
