package maui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/statements"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// listQOSGrants returns the QDEF and QLIST attributes that give a QOS to a credential.
func listQOSGrants(p *lint.Pass) []attribute {
	isGrantee := func(section *policy.Section) bool { return isCredential(section) && section.Scope != schema.QOSCfg }
	return listAttributes(p, isGrantee, setting.Credential.QDef.Name, setting.Credential.QList.Name)
}

// hasQOSGrantParseIssue reports whether a line with QLIST or QDEF is ignored, misread or unsupported, so that the QOS of a
// credential are not all known.
func hasQOSGrantParseIssue(p *lint.Pass) bool {
	return statements.HasParseIssue(p, setting.Credential.QList.Name, setting.Credential.QDef.Name)
}

// collectUndefinedQOS returns the names in QDEF and QLIST that have no QOSCFG. It omits those in a QOSLIST or in
// RESERVATIONQOSLIST, which have an effect without one.
func collectUndefinedQOS(p *lint.Pass) *orderedNameSet {
	defined := collectSectionNames(p, schema.QOSCfg)
	defined.addValues(listAttributes(p, makeScopeFilter(schema.SRCfg), setting.SRCfg.QOSList.Name))
	defined.addValues([]attribute{{Setting: setting.Maui.ReservationQOSList.Find(p.Cluster.Maui.Parameters)}})
	granted := collectValues(listQOSGrants(p))
	undefined := &orderedNameSet{}
	for _, name := range granted.names {
		if !defined.contains(name) {
			undefined.addName(name, granted.sources[name])
		}
	}
	return undefined
}

// listSuggestionCandidates returns the first 128 names of set. The bound keeps the pairwise search for the closest name linear.
func listSuggestionCandidates(set *orderedNameSet) []string {
	const maxCandidateCount = 128
	return set.names[:min(len(set.names), maxCandidateCount)]
}

var qosUndefined = &lint.Rule{
	Name:       "qos-undefined",
	Severity:   diag.Warning,
	Summary:    "QDEF or QLIST names a QOS that has no QOSCFG.",
	Effect:     "Maui creates an empty QOS of that name, so its jobs get none of the intended priority, limits or flags.",
	Fix:        "Correct the name, or add a QOSCFG.",
	Bad:        lint.Example{Maui: "QOSCFG[high] MAXJOB=9\nUSERCFG[alice] QDEF=hihg"},
	Good:       lint.Example{Maui: "QOSCFG[high] MAXJOB=9\nUSERCFG[alice] QDEF=high"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		if hasQOSGrantParseIssue(p) {
			return
		}
		undefined := collectUndefinedQOS(p)
		candidates := listSuggestionCandidates(collectSectionNames(p, schema.QOSCfg))
		var instances []diag.Finding
		for _, name := range undefined.names {
			instances = append(instances, diag.Finding{
				Range:   undefined.sources[name],
				Message: fmt.Sprintf("QOS %q has no QOSCFG, so Maui creates an empty one", name),
				Help:    cmp.Or(diag.FormatSuggestion(name, candidates), fmt.Sprintf("define it with QOSCFG[%s]", name)),
			})
		}
		reportCountedGroup(p, instances)
	},
}

var qosUnreachable = &lint.Rule{
	Name:       "qos-unreachable",
	Severity:   diag.Warning,
	Summary:    "A QOS has a QOSCFG, but is in no QDEF or QLIST.",
	Effect:     "No job can have it, so its priority, limits and flags have no effect.",
	Fix:        "Add it to the QDEF or QLIST of a user, group, account or class, or delete it.",
	Bad:        lint.Example{Maui: "QOSCFG[high] MAXJOB=9"},
	Good:       lint.Example{Maui: "QOSCFG[high] MAXJOB=9\nUSERCFG[alice] QLIST=high"},
	Schedulers: lint.Maui | lint.SlurmPolicy,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		if hasQOSGrantParseIssue(p) {
			return
		}
		granted := collectValues(listQOSGrants(p))
		undefinedNames := listSuggestionCandidates(collectUndefinedQOS(p))
		var instances []diag.Finding
		for _, qos := range p.Cluster.Maui.ListSections(schema.QOSCfg) {
			isDefault := qos.Name == policy.Default || qos.Name == "0" // 0 is the old name of DEFAULT, which every job may have
			// The rule qos-undefined reports a grant with a typo in this name.
			if isDefault || granted.contains(qos.Name) || diag.FindClosestMatch(qos.Name, undefinedNames) != "" {
				continue
			}
			instances = append(instances, diag.Finding{
				Range:   qos.Range,
				Message: fmt.Sprintf("QOS %q is in no QDEF or QLIST, so no job can have it", qos.Name),
				Help:    "give it to a user, group, account or queue, or delete it",
			})
		}
		reportCountedGroup(p, instances)
	},
}

var qosLimitIsNoOverride = &lint.Rule{
	Name:       "qos-limit-is-no-override",
	Severity:   diag.Warning,
	Summary:    "A QOSCFG has a higher limit than the USERCFG of its users, as if to override it.",
	Effect:     "Both limits apply, so each user still stops at the lower one. It is a note if several users share the QOS, where the limit may be meant as a total.",
	Fix:        "Use OMAXJOB, OMAXPROC and the other override limits.",
	Bad:        lint.Example{Maui: "USERCFG[DEFAULT] MAXJOB=4\nQOSCFG[hi] MAXJOB=12\nUSERCFG[alice] QDEF=hi"},
	Good:       lint.Example{Maui: "USERCFG[DEFAULT] MAXJOB=4\nQOSCFG[hi] OMAXJOB=12\nUSERCFG[alice] QDEF=hi"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		granteesByQOS := map[string][]*policy.Section{}
		for _, grant := range listQOSGrants(p) {
			for name := range iterateNames(grant.Setting) {
				// The QDEF and QLIST of one section are adjacent, and may name the same QOS.
				if grantees := granteesByQOS[name]; len(grantees) == 0 || grantees[len(grantees)-1] != grant.section {
					granteesByQOS[name] = append(grantees, grant.section)
				}
			}
		}
		for _, qosLimit := range listAttributes(p, makeScopeFilter(schema.QOSCfg), usageLimitNames...) {
			qos := qosLimit.section
			grantees := granteesByQOS[qos.Name]
			hasSingleUser := len(grantees) == 1 && grantees[0].Scope == schema.UserCfg
			userLimit := p.Cluster.Maui.GetSettings(schema.UserCfg, policy.Default).Find(qosLimit.Name)
			if hasSingleUser {
				userLimit = cmp.Or(grantees[0].Find(qosLimit.Name), userLimit)
			}
			userValue := getHardLimit(userLimit)
			if userValue <= 0 || getHardLimit(qosLimit.Setting) <= userValue || qos.Has(toOverrideName(qosLimit.Name)) || qos.Name == policy.Default {
				continue
			}
			finding := diag.Finding{
				Range:   qosLimit.Range,
				Message: fmt.Sprintf("%s does not override the user's %s=%d: both apply", qosLimit, userLimit.Name, userValue),
				Help:    "to override it, write " + toOverrideName(qosLimit.Name),
				Related: []diag.Related{{Range: userLimit.Range, Message: "this limit still applies"}},
			}
			if p.Intent != nil || len(grantees) > 0 && !hasSingleUser {
				finding.Severity = diag.Note
			}
			p.Report(finding)
		}
	},
}

var (
	isSharedCredential = makeScopeFilter(schema.GroupCfg, schema.AccountCfg, schema.ClassCfg)
	isNonQOSCredential = makeScopeFilter(schema.UserCfg, schema.GroupCfg, schema.AccountCfg, schema.ClassCfg)
)

// broadQOSFlags are the QFLAGS that disable a limit on credentials that their name does not mention.
var broadQOSFlags = []struct {
	name       string
	limit      setting.Key[policy.Limit]
	isAffected sectionFilter
}{
	{name: "IGNJOBPERUSER", limit: setting.Credential.MaxJob, isAffected: isSharedCredential},
	{name: "IGNPROCPERUSER", limit: setting.Credential.MaxProc, isAffected: isSharedCredential},
	{name: "IGNPSPERUSER", limit: setting.Credential.MaxPS, isAffected: isSharedCredential},
	{name: "IGNNODEPERUSER", limit: setting.Credential.MaxProc, isAffected: isNonQOSCredential},
	{name: "IGNSYSTEM", limit: setting.Credential.MaxProc, isAffected: isNonQOSCredential},
	{name: "IGNSYSTEM", limit: setting.Credential.MaxPS, isAffected: isNonQOSCredential},
	{name: "IGNSYSMAXPROC", limit: setting.Credential.MaxProc, isAffected: isNonQOSCredential},
	{name: "IGNSYSMAXPS", limit: setting.Credential.MaxPS, isAffected: isNonQOSCredential},
}

var qosFlagLiftsTooMuch = &lint.Rule{
	Name:       "qos-flag-lifts-too-much",
	Severity:   diag.Warning,
	Summary:    "An IGN flag in QFLAGS disables a limit that its name does not mention.",
	Effect:     "IGNJOBPERUSER disables every MAXJOB, including those of the class and the QOS. IGNSYSMAXPROC disables every MAXPROC. Jobs of the QOS exceed them.",
	Fix:        "Set the limit that should apply with OMAXJOB, OMAXPROC or OMAXPS.",
	Bad:        lint.Example{Maui: "CLASSCFG[batch] MAXJOB=50\nQOSCFG[hi] QFLAGS=IGNJOBPERUSER\nUSERCFG[alice] QDEF=hi"},
	Good:       lint.Example{Maui: "CLASSCFG[batch] MAXJOB=50\nQOSCFG[hi] OMAXJOB=50\nUSERCFG[alice] QDEF=hi"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		flagLists := listAttributes(p, makeScopeFilter(schema.QOSCfg), setting.Credential.QFlags.Name)
		if len(flagLists) == 0 {
			return
		}
		for _, flag := range broadQOSFlags {
			otherLimits := listActiveLimits(p, flag.isAffected, flag.limit.Name)
			var instances []diag.Finding
			for _, flags := range flagLists {
				qos := flags.section
				disabled := otherLimits
				if ownLimit := flag.limit.Find(qos.Settings); getHardLimit(ownLimit) > 0 {
					disabled = []attribute{{Setting: ownLimit, section: qos}}
				}
				index := slices.Index(setting.Credential.QFlags.Get(qos.Settings), flag.name)
				if index < 0 || len(disabled) == 0 {
					continue
				}
				instances = append(instances, diag.Finding{
					Range:   flags.GetItemRange(index),
					Message: fmt.Sprintf("%s on QOS %q also disables %s", flag.name, qos.Name, disabled[0]),
					Help:    "set the limit that should apply with " + toOverrideName(flag.limit.Name),
					Related: []diag.Related{{Range: disabled[0].Range, Message: "jobs of the QOS can exceed this limit"}},
				})
			}
			reportCountedGroup(p, instances)
		}
	},
}
