package autofix

import (
	"fmt"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine/compare"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// hazard is one reason why an edited site is not a safe replacement for the original.
type hazard struct {
	reason  string       // a clause that starts with "it"
	sources []diag.Range // the lines that are responsible, where they are known
}

// findHazards returns the ways in which edited is worse than the original site: the hazards of the first check that finds any, the cheapest
// first. For native Slurm files it returns both the changed settings and the new findings.
func (v *verifier) findHazards(edited *compile.Site) []hazard {
	if edited.IsNativeSlurm() {
		return append(findSlurmChanges(v.original.site.Slurm, edited.Slurm), v.findNewFindings(edited)...)
	}
	if hazards := findRestrictions(v.original.site.Cluster, edited.Cluster); len(hazards) > 0 {
		return hazards
	}
	if hazards := v.findNewFindings(edited); len(hazards) > 0 {
		return hazards
	}
	return findBehaviorChanges(v.original.site.Cluster, edited.Cluster)
}

// findNewFindings returns a hazard for each harmful finding of edited whose rule has more findings of that severity than in the
// original. Only a finding with a new message gives its hazard a source line. The first call caches the original's findings.
func (v *verifier) findNewFindings(edited *compile.Site) []hazard {
	if v.originalFindings == nil {
		v.originalFindings = v.listHarmfulFindings(v.original.site)
	}
	type ruleSeverity struct {
		rule     string
		severity diag.Severity
	}
	countChanges := map[ruleSeverity]int{}
	originalMessageCounts := map[string]int{}
	for _, finding := range v.originalFindings {
		countChanges[ruleSeverity{rule: finding.Rule, severity: finding.Severity}]--
		originalMessageCounts[finding.Message]++
	}
	findings := v.listHarmfulFindings(edited)
	for _, finding := range findings {
		countChanges[ruleSeverity{rule: finding.Rule, severity: finding.Severity}]++
	}
	var hazards []hazard
	for _, finding := range findings {
		if countChanges[ruleSeverity{rule: finding.Rule, severity: finding.Severity}] <= 0 {
			continue
		}
		h := hazard{reason: fmt.Sprintf("it causes %s[%s]: %s", finding.Severity, finding.Rule, finding.Message)}
		originalMessageCounts[finding.Message]--
		if originalMessageCounts[finding.Message] < 0 {
			h.sources = []diag.Range{finding.Range}
		}
		hazards = append(hazards, h)
	}
	return hazards
}

// listHarmfulFindings returns the errors and warnings of site, suppressed ones included, and the findings about unsupported
// statements. Unless it stops a daemon, it leaves out a finding about a statement that has no effect: one fix often uncovers
// another mistake on a line that the daemon still skips. The result is never nil.
func (v *verifier) listHarmfulFindings(site *compile.Site) diag.Findings {
	type findingKey struct {
		rule   string
		source diag.Range
	}
	statuses := map[findingKey]policy.StatementStatus{}
	for _, entry := range site.StatementLog {
		if entry.Rule != "" {
			statuses[findingKey{rule: entry.Rule, source: entry.Range}] = entry.Status
		}
	}
	harmful := diag.Findings{}
	for _, finding := range v.linter.RunRules(site).Findings {
		isHarmful := finding.Severity > diag.Note
		switch statuses[findingKey{rule: finding.Rule, source: finding.Range}] {
		case policy.Unsupported:
			isHarmful = true
		case policy.Ignored, policy.Refused, policy.Overridden:
			rule := v.rulesByName[finding.Rule]
			isHarmful = rule != nil && rule.StopsDaemon
		default:
		}
		if isHarmful {
			harmful = append(harmful, finding)
		}
	}
	return harmful
}

// findBehaviorChanges compares two clusters, and returns a hazard for each change on which the compare command fails: stuck
// jobs, lost access, and unknown effects.
func findBehaviorChanges(original, edited *policy.Cluster) []hazard {
	result := compare.Clusters(original, edited)
	var hazards []hazard
	for _, change := range result.Changes {
		var h hazard
		switch change.Kind {
		case behavior.Stuck:
			h.reason = "it leaves jobs stuck: " + change.Message
		case behavior.Rejected:
			h.reason = "it removes access: " + change.Message
		default:
			continue
		}
		for _, line := range change.Edits {
			h.sources = append(h.sources, line.Range)
		}
		hazards = append(hazards, h)
	}
	for _, unknown := range result.Unknown {
		hazards = append(hazards, hazard{reason: "it has an unknown effect: " + unknown.Message, sources: []diag.Range{unknown.Range}})
	}
	return hazards
}
