package format

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
)

// WriteJSON writes one indented JSON document, with the secrets in its strings withheld.
func WriteJSON[T any](w io.Writer, document T) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := io.WriteString(w, secret.RedactJSON(encoded.String()))
	return err
}

// MapSlice applies transform to each item. The result is never nil, so JSON encodes it as an array.
func MapSlice[From, To any](items []From, transform func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = transform(item)
	}
	return results
}

// Location is the JSON form of the start of a source range.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// NewLocation returns the start of sourceRange, or the zero Location if the range is invalid.
func NewLocation(sourceRange diag.Range) Location {
	if !sourceRange.IsValid() {
		return Location{}
	}
	line, column := sourceRange.Position()
	return Location{File: sourceRange.File.Name, Line: line, Column: column}
}

// Annotation is the JSON form of a message with a source location.
type Annotation struct {
	Location
	Message string `json:"message"`
}

// NewAnnotation returns the JSON form of a message about sourceRange.
func NewAnnotation(sourceRange diag.Range, message string) Annotation {
	return Annotation{Location: NewLocation(sourceRange), Message: message}
}

// NewAnnotations returns the JSON form of related locations.
func NewAnnotations(related []diag.Related) []Annotation {
	return MapSlice(related, func(item diag.Related) Annotation { return NewAnnotation(item.Range, item.Message) })
}

// FindingJSON is the JSON form of a finding.
type FindingJSON struct {
	Rule     string        `json:"rule"`
	Severity diag.Severity `json:"severity"`
	Message  string        `json:"message"`
	Help     string        `json:"help"`
	Location
	Witness string       `json:"witness"`
	User    string       `json:"witness_user,omitempty"`
	Groups  []string     `json:"witness_groups,omitempty"`
	Outcome string       `json:"outcome,omitempty"`
	Related []Annotation `json:"related"`
}

// NewFindingsJSON returns the JSON form of findings, with secrets withheld.
func NewFindingsJSON(findings diag.Findings) []FindingJSON {
	return MapSlice(secret.RedactFindings(findings), func(finding diag.Finding) FindingJSON {
		return FindingJSON{
			Rule:     finding.Rule,
			Severity: finding.Severity,
			Message:  finding.Message,
			Help:     finding.Help,
			Location: NewLocation(finding.Range),
			Witness:  finding.Witness,
			User:     finding.Submitter.User,
			Groups:   finding.Submitter.Groups,
			Outcome:  finding.Outcome,
			Related:  NewAnnotations(finding.Related),
		}
	})
}
