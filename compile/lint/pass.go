package lint

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// Pass is one run of one rule on a site. A rule must not modify the site.
type Pass struct {
	*compile.Site

	rule     *Rule
	findings *diag.Findings
	results  map[any]any // by *Analysis; shared by all passes on the site

	isForSlurmPolicy bool // the rule reads Site.Cluster, although no Torque runs the site
}

// Analysis is a result that several rules share. It is computed at most once for each site.
type Analysis[T any] struct {
	Compute func(*Pass) T // must not report findings
}

// Get returns the result for the site of p, and computes it on the first call.
func (a *Analysis[T]) Get(p *Pass) T {
	result, isCached := p.results[a].(T)
	if !isCached {
		result = a.Compute(p)
		p.results[a] = result
	}
	return result
}

var engineAnalysis = &Analysis[*engine.Engine]{
	Compute: func(p *Pass) *engine.Engine { return engine.New(p.Cluster) },
}

// Engine returns the model of Torque and Maui for the site. Rules ask it what the daemons do with a job.
func (p *Pass) Engine() *engine.Engine { return engineAnalysis.Get(p) }

// MauiConfig returns Maui's resolved view of the site: its nodes, queues, credentials and reservations.
func (p *Pass) MauiConfig() *maui.Config { return p.Engine().Maui }

var slurmEngineAnalysis = &Analysis[*slurm.Engine]{
	Compute: func(p *Pass) *slurm.Engine { return slurm.New(p.Slurm) },
}

// SlurmEngine returns the model of slurmctld for Site.Slurm. Rules ask it what happens to a request.
func (p *Pass) SlurmEngine() *slurm.Engine { return slurmEngineAnalysis.Get(p) }

// SlurmConfig returns slurmctld's resolved view of Site.Slurm: its nodes, partitions and associations.
func (p *Pass) SlurmConfig() *config.Config { return p.SlurmEngine().Config }

// Report adds a finding under the rule's name. A zero Severity becomes the rule's. For a policy whose only target is Slurm, it
// removes a qsub witness.
func (p *Pass) Report(finding diag.Finding) {
	finding.Rule = p.rule.Name
	finding.Severity = p.ResolveSeverity(finding)
	if p.isForSlurmPolicy { // the witness is a qsub command, with Torque's outcome
		finding.Witness, finding.Outcome, finding.Submitter = "", "", diag.Submitter{}
	}
	*p.findings = append(*p.findings, finding)
}

// ReportGroup reports several instances of one mistake as one finding: the first of the most severe instances, with the others
// as its related locations. It reports nothing if instances is empty. It sorts instances in place. An instance with the same
// range as the reported one is dropped.
func (p *Pass) ReportGroup(instances []diag.Finding) {
	if len(instances) == 0 {
		return
	}
	slices.SortStableFunc(instances, func(a, b diag.Finding) int {
		return cmp.Compare(p.ResolveSeverity(b), p.ResolveSeverity(a))
	})
	primary := instances[0]
	for _, other := range instances[1:] {
		if other.Range != primary.Range {
			primary.Related = append(primary.Related, diag.Related{Range: other.Range, Message: other.Message})
		}
	}
	p.Report(primary)
}

// ResolveSeverity returns the severity of finding, or else that of the rule.
func (p *Pass) ResolveSeverity(finding diag.Finding) diag.Severity {
	return cmp.Or(finding.Severity, p.rule.Severity)
}

// MakeReplacementEdit returns the edit that replaces oldText at target with newText. It returns nil if target is invalid or
// holds other text, or if the site is a policy, whose source does not use the daemons' syntax.
func (p *Pass) MakeReplacementEdit(target diag.Range, oldText, newText string) []diag.Edit {
	if p.Intent != nil || !target.IsValid() || target.Text() != oldText {
		return nil
	}
	return []diag.Edit{{Range: target, Text: newText}}
}

// AddRelated returns finding with one more related location. It skips a location that is invalid or
// that the finding already has.
func AddRelated(finding diag.Finding, location diag.Range, message string) diag.Finding {
	isListed := slices.ContainsFunc(finding.Related, func(related diag.Related) bool { return related.Range == location })
	if location.IsValid() && location != finding.Range && !isListed {
		finding.Related = append(finding.Related, diag.Related{Range: location, Message: message})
	}
	return finding
}
