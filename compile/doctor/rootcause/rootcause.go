// Package rootcause is the driver of doctor's rules. It defines Cause, Rule and Pass, and runs each rule after those that
// it requires, so that a fault is reported once and not again through its symptoms.
package rootcause

import (
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Cause is a finding about a running cluster. Its Range and Related ranges are the evidence.
type Cause struct {
	diag.Finding
	Jobs                []string // the IDs of the affected jobs
	RemediationCommands []string // shell lines; a manual step is a comment
	RequiredEvidence    string   // if the cause is not certain: the output that would confirm it
}

// maxRelatedCount is the maximum number of evidence lines after the first.
const maxRelatedCount = 6

// AddEvidence adds a line of evidence, unless source is invalid. The first one becomes the finding's Range. It keeps
// at most maxRelatedCount further lines.
func (c *Cause) AddEvidence(source diag.Range, label string) {
	if !c.Range.IsValid() && source.IsValid() {
		c.Range = source
		c.Label = label
	} else if len(c.Related) < maxRelatedCount {
		c.Finding = lint.AddRelated(c.Finding, source, label)
	}
}

// AddNodeEvidence adds an attribute of a node's pbsnodes report. If that is the first evidence, it also adds the node's name.
func (c *Cause) AddNodeEvidence(node *policy.Node, attribute setting.Key[policy.Text], label string) {
	isFirst := !c.Range.IsValid()
	source := attribute.GetRange(node.State).Or(node.Range)
	c.AddEvidence(source, label)
	if isFirst && node.Range.File == source.File && node.Range.Line() != source.Line() {
		c.AddEvidence(node.Range, "the node")
	}
}
