package maui

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/statements"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// isFairshareEnabled reports whether FSPOLICY is set to a value other than NONE.
func isFairshareEnabled(p *lint.Pass) bool {
	fsPolicy := setting.Maui.FSPolicy.Get(p.Cluster.Maui.Parameters)
	return fsPolicy != "" && fsPolicy != "NONE"
}

// listFairshareTargets returns the non-zero FSTARGET attributes of one kind of credential: the targets,
// which affect priority, and the caps, which block jobs.
func listFairshareTargets(p *lint.Pass, kind maui.CredentialKind) (targets, caps []attribute) {
	key := setting.Credential.FSTarget
	for _, a := range listAttributes(p, makeScopeFilter(kind.Scope()), key.Name) {
		switch value := key.Get(a.section.Settings); {
		case value.Amount == 0:
		case value.Kind == policy.RelativeCap, value.Kind == policy.AbsoluteCap:
			caps = append(caps, a)
		default:
			targets = append(targets, a)
		}
	}
	return targets, caps
}

var fairshareIncomplete = &lint.Rule{
	Name:       "fairshare-incomplete",
	Severity:   diag.Warning,
	Summary:    "Fairshare lacks FSPOLICY, an FSTARGET, or the weight for that target.",
	Effect:     "Past usage does not affect job order. FSWEIGHT alone is not sufficient. An unused weight is a note if fairshare otherwise works.",
	Fix:        "Set FSPOLICY, an FSTARGET, and the weight for that kind of credential, such as FSUSERWEIGHT.",
	Bad:        lint.Example{Maui: "FSPOLICY DEDICATEDPS\nFSWEIGHT 100\nUSERCFG[DEFAULT] FSTARGET=10"},
	Good:       lint.Example{Maui: "FSPOLICY DEDICATEDPS\nFSUSERWEIGHT 100\nUSERCFG[DEFAULT] FSTARGET=10"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		switch {
		case statements.HasParseIssue(p, setting.Maui.FSPolicy.Name, setting.Credential.FSTarget.Name):
		case isFairshareEnabled(p):
			reportUnpairedTargets(p)
		default:
			reportSettingsWithoutPolicy(p)
		}
	},
}

// reportSettingsWithoutPolicy reports the targets and weights of a site that has no FSPOLICY.
func reportSettingsWithoutPolicy(p *lint.Pass) {
	var instances []diag.Finding
	addInstance := func(source diag.Range, subject string) {
		instances = append(instances, diag.Finding{
			Range:   source,
			Message: subject + " has no effect: without FSPOLICY, fairshare is disabled",
			Help:    "add FSPOLICY DEDICATEDPS",
		})
	}
	for kind := range maui.CredentialKindCount {
		for _, target := range slices.Concat(listFairshareTargets(p, kind)) {
			addInstance(target.Range, target.String())
		}
		if weight := fairshareTerms[kind].weight; weight.Get(p.Cluster.Maui.Parameters) != 0 {
			addInstance(weight.GetRange(p.Cluster.Maui.Parameters), weight.Name)
		}
	}
	reportCountedGroup(p, instances)
}

// reportUnpairedTargets reports the FSTARGET attributes whose fairshare weight is 0, and the weights without an FSTARGET. If no
// target, cap or weight is set, it reports that FSPOLICY has no effect. A weight whose line has a parse issue is skipped.
func reportUnpairedTargets(p *lint.Pass) {
	parameters := p.Cluster.Maui.Parameters
	var withoutWeight, withoutTarget []diag.Finding
	hasEffect := false
	for kind := range maui.CredentialKindCount {
		weight := fairshareTerms[kind].weight
		hasWeight := weight.Get(parameters) != 0
		targets, caps := listFairshareTargets(p, kind)
		hasEffect = hasEffect || len(caps) > 0 // a cap needs no weight
		switch {
		case hasWeight && len(targets)+len(caps) > 0, statements.HasParseIssue(p, weight.Name):
			hasEffect = true
		case hasWeight:
			withoutTarget = append(withoutTarget, diag.Finding{
				Range:   weight.GetRange(parameters),
				Message: fmt.Sprintf("%s has no effect, because no %s has an FSTARGET", weight.Name, kind),
				Help:    fmt.Sprintf("set a target, as in %s[DEFAULT] FSTARGET=10", kind.Scope()),
			})
		default:
			for _, target := range targets {
				withoutWeight = append(withoutWeight, diag.Finding{
					Range:   target.Range,
					Message: fmt.Sprintf("%s has no effect, because %s is 0", target, weight.Name),
					Help:    fmt.Sprintf("add %s 100", weight.Name),
				})
			}
		}
	}
	instances := slices.Concat(withoutWeight, withoutTarget)
	switch {
	case !hasEffect && len(instances) == 0:
		finding := diag.Finding{
			Range:   setting.Maui.FSWeight.GetRange(parameters).Or(setting.Maui.FSPolicy.GetRange(parameters)),
			Message: "FSPOLICY records usage, but without an FSTARGET and its weight, usage never affects priority",
			Help:    "set FSUSERWEIGHT and USERCFG[DEFAULT] FSTARGET",
		}
		if explicitWeight, _ := setting.Maui.FSWeight.Lookup(parameters); explicitWeight == 0 {
			finding.Severity = diag.Note
		}
		p.Report(finding)
	case hasEffect && len(withoutWeight) == 0 && len(instances) > 0:
		instances[0].Severity = diag.Note
	}
	reportCountedGroup(p, instances)
}

var fairshareTargetIsCap = &lint.Rule{
	Name:       "fairshare-target-is-cap",
	Severity:   diag.Warning,
	Summary:    "An FSTARGET ends in % or ^.",
	Effect:     "That makes it a cap, not a target: above it, jobs are blocked even on an idle cluster. With ^ the value is in processor-seconds.",
	Fix:        "Write the number alone, or with + for a floor or - for a ceiling.",
	Bad:        lint.Example{Maui: "FSPOLICY DEDICATEDPS\nFSUSERWEIGHT 10\nUSERCFG[DEFAULT] FSTARGET=10%"},
	Good:       lint.Example{Maui: "FSPOLICY DEDICATEDPS\nFSUSERWEIGHT 10\nUSERCFG[DEFAULT] FSTARGET=10"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		if !isFairshareEnabled(p) {
			return
		}
		var instances []diag.Finding
		for kind := range maui.CredentialKindCount {
			_, caps := listFairshareTargets(p, kind)
			for _, limit := range caps {
				value := setting.Credential.FSTarget.Get(limit.section.Settings)
				amount := policy.FairshareTarget{Amount: value.Amount}.String()
				finding := diag.Finding{Range: limit.Range, Help: "for a target, write " + amount}
				switch {
				case value.Kind == policy.RelativeCap:
					finding.Message = fmt.Sprintf("%s is a cap that blocks jobs, even on an idle cluster", limit)
					finding.Fix = p.MakeReplacementEdit(limit.Range, value.String(), amount)
				case value.Amount <= 100:
					finding.Message = fmt.Sprintf("%s blocks jobs after %s processor-seconds", limit, amount)
				default: // too large to be meant as a percentage
					continue
				}
				instances = append(instances, finding)
			}
		}
		reportCountedGroup(p, instances)
	},
}
