package rootcause

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Rule is a check of a running cluster. Its result depends only on the snapshot and on the results of the
// rules in Requires, never on the order in which the rules run.
type Rule struct {
	lint.Rule // the name, default severity and documentation

	// Requires lists the rules that run first. Through its pass, the rule sees their results and those of their own requirements.
	Requires []*Rule
	// Supersedes names the lint rules whose findings this rule's causes may replace, so that one fault is reported once.
	Supersedes []string
	Run        func(*Pass)
}

// RunRules runs root after its transitive requirements. It returns the causes of all those rules, in descending order of
// severity, and the errors and warnings of check that none of them has superseded or adopted.
func RunRules(state *clusterstate.State, root *Rule) (causes []Cause, otherFindings diag.Findings) {
	runner := ruleRunner{state: state, results: map[*Rule]*ruleResult{}}
	rootResult := runner.runRule(root)
	// Among causes of equal severity, a fault precedes the symptoms that depend on it.
	results := slices.SortedFunc(maps.Values(runner.results), func(a, b *ruleResult) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.rule.Name, b.rule.Name))
	})
	for _, result := range results {
		causes = append(causes, result.causes...)
	}
	slices.SortStableFunc(causes, func(a, b Cause) int { return cmp.Compare(b.Severity, a.Severity) })
	return causes, runner.newPass(rootResult).ListCheckFindings()
}

// ruleResult is what one rule reported.
type ruleResult struct {
	rule          *Rule
	depth         int // the length of the longest chain of Requires below the rule
	causes        []Cause
	explainedJobs map[string]bool // the jobs of its errors and warnings
	superseded    map[int]bool    // indexes into clusterstate.State.CheckFindings
}

// ruleRunner runs each rule once, after its requirements.
type ruleRunner struct {
	state   *clusterstate.State
	results map[*Rule]*ruleResult
}

// runRule runs target after its requirements, and returns its result. A rule that has already run is not run again.
func (r *ruleRunner) runRule(target *Rule) *ruleResult {
	if result := r.results[target]; result != nil {
		return result
	}
	result := &ruleResult{rule: target, explainedJobs: map[string]bool{}, superseded: map[int]bool{}}
	for _, required := range target.Requires {
		result.depth = max(result.depth, r.runRule(required).depth+1)
	}
	r.results[target] = result
	target.Run(r.newPass(result))
	return result
}

// newPass returns a pass that writes to result, and sees the results of its rule's transitive requirements, which
// must have run.
func (r *ruleRunner) newPass(result *ruleResult) *Pass {
	visible := []*ruleResult{result}
	for i := 0; i < len(visible); i++ {
		for _, required := range visible[i].rule.Requires {
			if !slices.Contains(visible, r.results[required]) {
				visible = append(visible, r.results[required])
			}
		}
	}
	return &Pass{State: r.state, result: result, visible: visible}
}

// Pass is one run of one rule: it gives the rule the cluster's state and the results of its requirements, and collects its
// causes.
type Pass struct {
	*clusterstate.State

	result  *ruleResult
	visible []*ruleResult // result, then the results of the rule's transitive requirements
}

// ReportCause adds a cause, by default with the rule's name and severity. An uncertain cause is at most a warning. An
// error or a warning marks its jobs as explained for the rules that require this one.
func (p *Pass) ReportCause(cause Cause) {
	cause.Rule = cmp.Or(cause.Rule, p.result.rule.Name)
	cause.Severity = cmp.Or(cause.Severity, p.result.rule.Severity)
	if cause.RequiredEvidence != "" {
		cause.Severity = min(cause.Severity, diag.Warning)
	}
	cause.Jobs = policy.Deduplicate(cause.Jobs)
	if cause.Severity > diag.Note {
		for _, id := range cause.Jobs {
			p.result.explainedJobs[id] = true
		}
	}
	p.result.causes = append(p.result.causes, cause)
}

// IsExplained reports whether an error or a warning of this rule or a required one names the job.
func (p *Pass) IsExplained(jobID string) bool {
	return slices.ContainsFunc(p.visible, func(result *ruleResult) bool { return result.explainedJobs[jobID] })
}

// HasReported reports whether one of rules, which must be required, has reported an error or a warning.
func (p *Pass) HasReported(rules ...*Rule) bool {
	return slices.ContainsFunc(p.visible, func(result *ruleResult) bool {
		return slices.Contains(rules, result.rule) &&
			slices.ContainsFunc(result.causes, func(cause Cause) bool { return cause.Severity > diag.Note })
	})
}

// IterateCheckFindings yields the errors and warnings of check, with their indexes, except those that
// this rule or a required one has superseded.
func (p *Pass) IterateCheckFindings() iter.Seq2[int, diag.Finding] {
	return func(yield func(int, diag.Finding) bool) {
		for index, finding := range p.CheckFindings {
			isSuperseded := slices.ContainsFunc(p.visible, func(result *ruleResult) bool { return result.superseded[index] })
			if !isSuperseded && !yield(index, finding) {
				return
			}
		}
	}
}

// ListCheckFindings returns the errors and warnings of check that neither this rule nor a required one has
// superseded.
func (p *Pass) ListCheckFindings() diag.Findings {
	var findings diag.Findings
	for _, finding := range p.IterateCheckFindings() {
		findings = append(findings, finding)
	}
	return findings
}

// SupersedeFindings removes check's findings of the rule lintRule from the report, and returns them. It does nothing unless the
// running rule lists lintRule in Supersedes.
func (p *Pass) SupersedeFindings(lintRule string) diag.Findings {
	var findings diag.Findings
	for index, finding := range p.IterateCheckFindings() {
		if finding.Rule == lintRule && slices.Contains(p.result.rule.Supersedes, lintRule) {
			p.result.superseded[index] = true
			findings = append(findings, finding)
		}
	}
	return findings
}

// AdoptFinding returns the check finding with the given index as a root cause, and no longer counts it among the other findings.
func (p *Pass) AdoptFinding(index int) Cause {
	p.result.superseded[index] = true
	finding := p.CheckFindings[index]
	finding.Related = slices.Clone(finding.Related)
	return Cause{Finding: finding}
}
