package secret

import (
	"slices"
	"sort"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// RedactFindings returns copies of findings that are safe to print.
//
// A range on a line that contains a secret is moved to the redacted copy of its file, so that neither the
// source excerpt nor the column reveals the secret's length. The secret is also removed from the messages,
// which may quote it without its context. A fix that edits such a line is dropped.
func RedactFindings(findings diag.Findings) diag.Findings {
	files := fileCache{}
	redacted := slices.Clone(findings)
	for i := range redacted {
		files.redactFinding(&redacted[i])
	}
	return redacted
}

// RedactQuotation returns text with Placeholder for each secret that Redact recognises in it, and for each word that it
// quotes from a secret on the line of source. source may be invalid.
func RedactQuotation(text string, source diag.Range) string {
	if !source.IsValid() {
		return Redact(text)
	}
	line := source.Line()
	context := getContext(line) // only this is scanned, so that the cost does not grow with the file
	return fileCache{}.redactMessage(text, diag.Range{
		File:  &diag.File{Text: context.Text()},
		Start: line.Start - context.Start,
		End:   line.End - context.Start,
	})
}

// redactedFile holds the secrets of one file, and a copy of the file with Placeholder in place of each.
type redactedFile struct {
	spans  []span
	shifts []int // shifts[i] is the change in length caused by spans[:i]
	copy   *diag.File
}

// fileCache scans each file once.
type fileCache map[*diag.File]*redactedFile

// getRedactedFile returns the secrets and the redacted copy of file. The first call for a file scans it and caches the
// result.
func (c fileCache) getRedactedFile(file *diag.File) *redactedFile {
	if c[file] != nil {
		return c[file]
	}
	spans := findSecrets(file.Text)
	shifts := make([]int, len(spans)+1)
	for i, s := range spans {
		shifts[i+1] = shifts[i] + len(Placeholder) - (s.end - s.start)
	}
	c[file] = &redactedFile{spans: spans, shifts: shifts, copy: &diag.File{Name: file.Name, Text: replaceSpans(file.Text, spans)}}
	return c[file]
}

// redactFinding removes secrets from the texts and ranges of finding, in place, and drops its fix if that edits a line with
// a secret.
func (c fileCache) redactFinding(finding *diag.Finding) {
	for _, text := range []*string{&finding.Message, &finding.Label, &finding.Help, &finding.Witness, &finding.Outcome} {
		*text = c.redactMessage(*text, finding.Range)
	}
	finding.Range = c.redactRange(finding.Range)
	finding.Related = slices.Clone(finding.Related)
	for i, related := range finding.Related {
		finding.Related[i] = diag.Related{Range: c.redactRange(related.Range), Message: c.redactMessage(related.Message, related.Range)}
	}
	if slices.ContainsFunc(finding.Fix, func(edit diag.Edit) bool { return len(c.findNearbySpans(edit.Range)) > 0 }) {
		finding.Fix = nil
	}
}

// getContext returns the range in which a secret in r can be recognised: the lines of r and the few before them, up to a
// bounded length on each side. Most ranges then need no scan of their whole file.
func getContext(r diag.Range) diag.Range {
	const (
		maxContextLength  = 1024
		maxPrecedingLines = 4 // a keyword's value may be on a following line
	)
	text := r.File.Text
	start := max(r.Start-maxContextLength, 0)
	lineEnd := r.Start
	for range maxPrecedingLines + 1 {
		lineEnd = start + strings.LastIndexByte(text[start:max(lineEnd, start)], '\n')
	}
	rest, _, _ := strings.Cut(text[r.End:min(r.End+maxContextLength, len(text))], "\n")
	return diag.Range{File: r.File, Start: lineEnd + 1, End: r.End + len(rest)}
}

// findNearbySpans returns the byte ranges of the secrets on the lines that r covers.
func (c fileCache) findNearbySpans(r diag.Range) []span {
	if !r.IsValid() || !Contains(getContext(r).Text()) {
		return nil
	}
	spans := c.getRedactedFile(r.File).spans
	if len(spans) == 0 {
		return nil
	}
	start := r.Line().Start
	end := r.From(r.Len()).Line().End
	first := sort.Search(len(spans), func(i int) bool { return spans[i].start >= start })
	last := sort.Search(len(spans), func(i int) bool { return spans[i].start >= end })
	return spans[first:max(first, last)]
}

// redactMessage returns message with Placeholder for each secret that Redact recognises in it, and for each quotation of a
// secret that lies within the source range r.
func (c fileCache) redactMessage(message string, r diag.Range) string {
	message = Redact(message)
	for _, s := range c.findNearbySpans(r) {
		if start, end := max(s.start, r.Start), min(s.end, r.End); start < end {
			message = replaceWord(message, r.File.Text[start:end])
		}
	}
	return message
}

// replaceWord replaces with Placeholder each occurrence of word in text that is not part of a longer word.
func replaceWord(text, word string) string {
	var spans []span
	for offset := 0; ; {
		index := strings.Index(text[offset:], word)
		if index < 0 {
			return replaceSpans(text, spans)
		}
		start := offset + index
		offset = start + len(word)
		if (start == 0 || !isWordByte(text[start-1])) && (offset == len(text) || !isWordByte(text[offset])) {
			spans = append(spans, span{start: start, end: offset})
		}
	}
}

// redactRange returns the corresponding range in the redacted copy of the file if r is on a line with a secret, and
// r otherwise.
func (c fileCache) redactRange(r diag.Range) diag.Range {
	if len(c.findNearbySpans(r)) == 0 {
		return r
	}
	file := c.getRedactedFile(r.File)
	return diag.Range{File: file.copy, Start: file.mapOffset(r.Start, 0), End: file.mapOffset(r.End, len(Placeholder))}
}

// mapOffset converts an offset in the original file to one in the copy. An offset inside a secret becomes
// placeholderOffset bytes after the start of its placeholder.
func (f *redactedFile) mapOffset(offset, placeholderOffset int) int {
	index := sort.Search(len(f.spans), func(i int) bool { return f.spans[i].end > offset })
	if index < len(f.spans) && f.spans[index].start < offset {
		return f.spans[index].start + f.shifts[index] + placeholderOffset
	}
	return offset + f.shifts[index]
}
