package conf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// Bounds on the size of one finding.
const (
	maxInstanceCount  = 6
	maxHostListLength = 60
)

// Report reports one finding. One without a range takes that of its first related location, or else the first
// line of the site. An error becomes a warning unless IsComplete holds, as the input that was not read could correct it.
func Report(p *lint.Pass, finding diag.Finding) {
	if !finding.Range.IsValid() && len(finding.Related) > 0 {
		finding.Range = finding.Related[0].Range
		finding.Related = finding.Related[1:]
	}
	if !finding.Range.IsValid() && len(p.Files) > 0 {
		finding.Range = p.Files[0].FullRange().Slice(0, 0).Line()
	}
	if !IsComplete(p.Slurm) && p.ResolveSeverity(finding) == diag.Error {
		finding.Severity = diag.Warning
		finding = lint.AddRelated(finding, p.Slurm.Unsupported[0].Range, "this input was not read, and could change the finding")
	}
	p.Report(finding)
}

// Group collects the instances of one mistake, to report them as one finding: the first, with the next few as
// related locations and a count of all. The zero value is an empty group.
type Group struct {
	instances []diag.Finding
	count     int
}

// Add counts an instance of the mistake. It calls build at once, but only for the first maxInstanceCount instances, which the
// finding shows.
func (g *Group) Add(build func() diag.Finding) {
	g.count++
	if g.count <= maxInstanceCount {
		g.instances = append(g.instances, build())
	}
}

// Report reports the group as one finding, unless it is empty: the first instance, with the next few as related locations. Like
// the function Report, it lowers an error to a warning if some input was not read.
func (g *Group) Report(p *lint.Pass) {
	if g.count == 0 {
		return
	}
	primary := g.instances[0]
	for _, other := range g.instances[1:] {
		primary = lint.AddRelated(primary, other.Range, other.Message)
	}
	if g.count > maxInstanceCount {
		primary.Message += fmt.Sprintf(" (%d such cases in all)", g.count)
	}
	Report(p, primary)
}

// ReportAs reports the group with the given severity instead of the rule's, unless the group is empty. An error still becomes a
// warning if some input was not read.
func (g *Group) ReportAs(p *lint.Pass, severity diag.Severity) {
	if g.count > 0 {
		g.instances[0].Severity = severity
	}
	g.Report(p)
}

// AddSettings returns finding with each of settings that is not nil as a related location.
func AddSettings(finding diag.Finding, settings ...*policy.Setting) diag.Finding {
	for _, s := range settings {
		if s != nil {
			finding = lint.AddRelated(finding, s.Range, s.Name+" is set here")
		}
	}
	return finding
}

// NewFinding returns a finding at the first of settings that is not nil and has a valid range, with the others as related
// locations.
func NewFinding(message, help string, settings ...*policy.Setting) diag.Finding {
	finding := diag.Finding{Message: message, Help: help}
	if index := slices.IndexFunc(settings, func(s *policy.Setting) bool { return s != nil && s.Range.IsValid() }); index >= 0 {
		finding.Range = settings[index].Range
	}
	return AddSettings(finding, settings...)
}

// ReportSettings reports a finding with the rule's severity at the first of settings that is not nil, with the others as
// related locations. Like Report, it lowers an error to a warning if some input was not read.
func ReportSettings(p *lint.Pass, message, help string, settings ...*policy.Setting) {
	Report(p, NewFinding(message, help, settings...))
}

// AsNote returns finding as a note if condition holds, and otherwise unchanged.
func AsNote(finding diag.Finding, condition bool) diag.Finding {
	if condition {
		finding.Severity = diag.Note
	}
	return finding
}

// ReportNote reports a note at the first of settings that is not nil, with the others as related locations.
func ReportNote(p *lint.Pass, message, help string, settings ...*policy.Setting) {
	Report(p, AsNote(NewFinding(message, help, settings...), true))
}

// FormatNodes returns names as a compressed host list, truncated to maxHostListLength.
func FormatNodes(names []string) string {
	return diag.TruncateList(hostlist.Compress(names), maxHostListLength)
}

// FormatPartitions returns `partition "a"` or "partitions a,b", short enough for a message.
func FormatPartitions(names []string) string {
	if len(names) == 1 {
		return fmt.Sprintf("partition %q", names[0])
	}
	return "partitions " + diag.TruncateList(strings.Join(names, ","), maxHostListLength)
}

// IsEmpty reports whether the group has no instance.
func (g *Group) IsEmpty() bool { return g.count == 0 }
