package lint

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Identity identifies a finding without its line number or its message, so that it survives moved lines
// and reworded messages. Baselines store it and CI fingerprints hash it, so Identify must never change.
type Identity struct {
	File string `json:"file"`
	Rule string `json:"rule"`
	In   string `json:"in,omitempty"` // in a policy, the line that opens the enclosing top-level block
	Text string `json:"text"`         // the source line, with whitespace normalised
}

// maxIdentityText is the longest line that an Identity holds, in bytes. A longer one, such as the single
// line of serverdb, is likely to change elsewhere, so the text of the finding's own range is used.
const maxIdentityText = 400

// Identify returns what identifies finding in a baseline: its file, rule and line text and, in a policy, the enclosing top-level block. It
// does not depend on line numbers or on the message, and withholds the secrets that those lines show by themselves.
func Identify(finding diag.Finding) Identity {
	source := finding.Range
	if !source.IsValid() {
		return Identity{Rule: finding.Rule}
	}
	identity := Identity{File: source.File.Name, Rule: finding.Rule, Text: normalizeText(source.Line())}
	if len(identity.Text) > maxIdentityText {
		identity.Text = normalizeText(source.Slice(0, min(source.Len(), maxIdentityText)))
	}
	if strings.HasSuffix(identity.File, ".qp") {
		identity.In = findBlockHeader(source.Line())
	}
	return redactIdentity(identity)
}

// findBlockHeader returns the nearest line above line that starts in column 1 and is not a comment. It
// returns "" if line is itself such a line.
func findBlockHeader(line diag.Range) string {
	header := ""
	for line.Start > 0 && (line.Len() == 0 || strings.ContainsAny(line.Text()[:1], " \t#")) {
		line = line.File.FullRange().From(line.Start - 1).Line()
		header = normalizeText(line)
	}
	return header
}

// normalizeText collapses whitespace and replaces invalid UTF-8, which would not survive a JSON round trip.
func normalizeText(source diag.Range) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(source.Text(), "?")), " ")
}

// compareIdentities orders identities by file, rule, block and text, which is their order in a baseline file.
func compareIdentities(a, b Identity) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.In, b.In), cmp.Compare(a.Text, b.Text))
}
