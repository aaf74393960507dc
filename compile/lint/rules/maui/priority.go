package maui

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/statements"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// credentialPriority is the non-zero PRIORITY of one credential.
type credentialPriority struct {
	name   string
	value  policy.Int
	source diag.Range
}

// listPriorities returns the non-zero priorities of one kind of credential. For classes it omits CLASSCFG[DEFAULT], and adds
// the Priority of each execution queue whose CLASSCFG has no PRIORITY.
func listPriorities(p *lint.Pass, kind maui.CredentialKind) []credentialPriority {
	var priorities []credentialPriority
	addPriority := func(name string, key setting.Key[policy.Int], settings policy.Settings) {
		if value := key.Get(settings); value != 0 {
			priorities = append(priorities, credentialPriority{name: name, value: value, source: key.GetRange(settings)})
		}
	}
	for _, section := range p.Cluster.Maui.ListSections(kind.Scope()) {
		if kind != maui.Class || section.Name != policy.Default {
			addPriority(section.Name, setting.Credential.Priority, section.Settings)
		}
	}
	if kind != maui.Class {
		return priorities
	}
	for _, queue := range p.Cluster.Queues.All() {
		if !queue.IsRoute() && setting.Credential.Priority.Get(p.Cluster.Maui.GetSettings(schema.ClassCfg, queue.Name)) == 0 {
			addPriority(queue.Name, setting.Queue.Priority, queue.Settings)
		}
	}
	return priorities
}

const weightedUserPriority = "USERWEIGHT 1\nUSERCFG[alice] PRIORITY=1000"

var priorityHasNoWeight = &lint.Rule{
	Name:       "priority-has-no-weight",
	Severity:   diag.Warning,
	Summary:    "A credential has a PRIORITY, or a queue a Priority, and its weight is 0.",
	Effect:     "USERWEIGHT, CLASSWEIGHT and the other credential weights default to 0, so the value does not affect job order. CREDWEIGHT alone changes nothing.",
	Fix:        "Set the weight for that kind of credential.",
	Bad:        lint.Example{Maui: "USERCFG[alice] PRIORITY=1000"},
	Good:       lint.Example{Maui: weightedUserPriority},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		parameters := p.Cluster.Maui.Parameters
		for kind := range maui.CredentialKindCount {
			weight := credentialTerms[kind].weight
			if weight.Get(parameters) != 0 || statements.HasParseIssue(p, weight.Name) {
				continue
			}
			var instances []diag.Finding
			for _, priority := range listPriorities(p, kind) {
				instances = append(instances, diag.Finding{
					Range:   priority.source,
					Message: fmt.Sprintf("priority %d of %s %q has no effect, because %s is 0", priority.value, kind, priority.name, weight.Name),
					Help:    fmt.Sprintf("add %s 1", weight.Name),
				})
			}
			reportCountedGroup(p, instances, diag.Related{Range: weight.GetRange(parameters), Message: "the weight"})
		}
	},
}

var componentWeightZero = &lint.Rule{
	Name:       "component-weight-zero",
	Severity:   diag.Warning,
	Summary:    "A priority component has weight 0, which cancels the weights of its subcomponents.",
	Effect:     "FSWEIGHT multiplies FSUSERWEIGHT, CREDWEIGHT multiplies USERWEIGHT, and so on. At 0, the subcomponents do not affect job order.",
	Fix:        "Remove the line: a component weight defaults to 1.",
	Bad:        lint.Example{Maui: "CREDWEIGHT 0\n" + weightedUserPriority},
	Good:       lint.Example{Maui: weightedUserPriority},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		parameters := p.Cluster.Maui.Parameters
		for _, component := range componentWeights {
			if component.weight.Get(parameters) != 0 || statements.HasParseIssue(p, component.weight.Name) {
				continue
			}
			var cancelled []diag.Related
			for _, subweight := range component.subweights {
				if value, _ := subweight.Lookup(parameters); value != 0 {
					cancelled = append(cancelled, diag.Related{Range: subweight.GetRange(parameters), Message: subweight.Name + " is multiplied by 0"})
				}
			}
			if cancelled != nil {
				p.Report(diag.Finding{
					Range:   component.weight.GetRange(parameters),
					Message: fmt.Sprintf("%s 0 cancels %s", component.weight.Name, diag.FormatCount(len(cancelled), "subcomponent weight")),
					Help:    "remove it, or remove the subcomponent weights",
					Related: cancelled,
				})
			}
		}
	},
}

var negativePriorityFlattened = &lint.Rule{
	Name:       "negative-priority-flattened",
	Severity:   diag.Warning,
	Summary:    "A credential's weighted priority is negative, and ENABLENEGJOBPRIORITY is FALSE.",
	Effect:     "Maui raises every job priority below 1 to 1, so such jobs tie with each other and with new jobs, although diagnose -p prints the negative values.",
	Fix:        "Add ENABLENEGJOBPRIORITY TRUE.",
	Bad:        lint.Example{Maui: "USERWEIGHT 1\nUSERCFG[alice] PRIORITY=-500"},
	Good:       lint.Example{Maui: "USERWEIGHT 1\nENABLENEGJOBPRIORITY TRUE\nUSERCFG[alice] PRIORITY=-500"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		parameters := p.Cluster.Maui.Parameters
		if key := setting.Maui.EnableNegJobPriority; bool(key.Get(parameters)) || statements.HasParseIssue(p, key.Name) {
			return
		}
		var instances []diag.Finding
		for kind := range maui.CredentialKindCount {
			weight := float64(credentialComponent.weight.Get(parameters)) * float64(credentialTerms[kind].weight.Get(parameters))
			for _, priority := range listPriorities(p, kind) {
				if weight*float64(priority.value) < 0 {
					instances = append(instances, diag.Finding{
						Range:   priority.source,
						Message: fmt.Sprintf("the weighted priority of %s %q is negative, and Maui raises every job priority below 1 to 1", kind, priority.name),
						Help:    "add ENABLENEGJOBPRIORITY TRUE",
					})
				}
			}
		}
		reportCountedGroup(p, instances)
	},
}

var queueTimeTargetSaturates = &lint.Rule{
	Name:       "queue-time-target-saturates",
	Severity:   diag.Warning,
	Summary:    "A QOS has a QTTARGET, and TARGETQUEUETIMEWEIGHT is not 0.",
	Effect:     "Jobs of that QOS gain 100000000 priority points at submission, however distant the target is, and overtake all other jobs.",
	Fix:        "Use QTWEIGHT, which gives their queue time more weight.",
	Bad:        lint.Example{Maui: "TARGETQUEUETIMEWEIGHT 1\nQOSCFG[hi] QTTARGET=14400\nUSERCFG[alice] QDEF=hi"},
	Good:       lint.Example{Maui: "QOSCFG[hi] QTWEIGHT=10\nUSERCFG[alice] QDEF=hi"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		parameters := p.Cluster.Maui.Parameters
		weight := setting.Maui.TargetQueueTimeWeight
		key := setting.Credential.QTTarget
		if setting.Maui.TargetWeight.Get(parameters) == 0 || weight.Get(parameters) == 0 || statements.HasParseIssue(p, key.Name) {
			return
		}
		var instances []diag.Finding
		for _, target := range listAttributes(p, makeScopeFilter(schema.QOSCfg), key.Name) {
			if key.Get(target.section.Settings) > 0 {
				instances = append(instances, diag.Finding{
					Range:   target.Range,
					Message: fmt.Sprintf("%s gives its jobs the maximum priority boost at submission, not as the target nears", target),
					Help:    "use QTWEIGHT",
				})
			}
		}
		reportCountedGroup(p, instances, diag.Related{Range: weight.GetRange(parameters), Message: "this weight enables it"})
	},
}

// The extremes of ordinary jobs, for estimating how much each priority term can separate two of them.
const (
	typicalQueueMinutes = 7 * 24 * 60
	typicalCores        = 64
	typicalMemoryMB     = typicalCores * 1024
	typicalWalltime     = 24 * 60 * 60
	typicalRatio        = 100 // of expansion factor, bypass count and fairshare percentage
)

// priorityFactor is a subcomponent of the priority sum, and the largest difference it makes between two jobs.
type priorityFactor struct {
	term, component priorityTerm
	spread          float64
}

// listPriorityFactors returns the subcomponents of job priority that have an effect, each with the largest difference that it
// makes between two ordinary jobs after weights and caps. The largest is first.
func listPriorityFactors(p *lint.Pass) []priorityFactor {
	keys := &setting.Maui
	factors := []priorityFactor{
		{term: priorityTerm{weight: keys.QueueTimeWeight, limit: keys.QueueTimeCap}, component: serviceComponent, spread: typicalQueueMinutes},
		{term: priorityTerm{weight: keys.XFactorWeight, limit: keys.XFactorCap}, component: serviceComponent, spread: typicalRatio},
		{term: priorityTerm{weight: keys.BypassWeight, limit: keys.BypassCap}, component: serviceComponent, spread: typicalRatio},
		{term: priorityTerm{weight: keys.ProcWeight, limit: keys.ProcCap}, component: resourceComponent, spread: typicalCores},
		{term: priorityTerm{weight: keys.PEWeight, limit: keys.PECap}, component: resourceComponent, spread: typicalCores},
		{term: priorityTerm{weight: keys.MemWeight, limit: keys.MemCap}, component: resourceComponent, spread: typicalMemoryMB},
		{term: priorityTerm{weight: keys.WalltimeWeight, limit: keys.WalltimeCap}, component: resourceComponent, spread: typicalWalltime},
		{term: priorityTerm{weight: keys.PSWeight, limit: keys.PSCap}, component: resourceComponent, spread: typicalCores * typicalWalltime},
	}
	for kind := range maui.CredentialKindCount {
		var lowest, highest policy.Int
		for _, priority := range listPriorities(p, kind) {
			lowest = min(lowest, priority.value)
			highest = max(highest, priority.value)
		}
		factors = append(factors, priorityFactor{term: credentialTerms[kind], component: credentialComponent, spread: float64(highest - lowest)})
		if targets, _ := listFairshareTargets(p, kind); isFairshareEnabled(p) && len(targets) > 0 {
			factors = append(factors, priorityFactor{term: fairshareTerms[kind], component: fairshareComponent, spread: typicalRatio})
		}
	}
	parameters := p.Cluster.Maui.Parameters
	for i, factor := range factors {
		factors[i].spread = factor.component.scaleSpread(factor.term.scaleSpread(factor.spread, parameters), parameters)
	}
	slices.SortStableFunc(factors, func(a, b priorityFactor) int { return cmp.Compare(b.spread, a.spread) })
	return slices.DeleteFunc(factors, func(factor priorityFactor) bool { return factor.spread == 0 })
}

var priorityWeightSwamps = &lint.Rule{
	Name:     "priority-weight-swamps",
	Severity: diag.Warning,
	Summary:  "One term of the job priority outweighs all the others together.",
	Effect: "The others only break ties, so a job that is behind on that term never catches up by waiting. " +
		"It is reported if the term is worth 100 times the others, or if one minute of queue time is worth more than the others.",
	Fix:        "Scale the weights against queue time, which adds QUEUETIMEWEIGHT points per minute, or set the term's cap.",
	Bad:        lint.Example{Maui: "USERWEIGHT 100000\nUSERCFG[alice] PRIORITY=1000"},
	Good:       lint.Example{Maui: weightedUserPriority},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		factors := listPriorityFactors(p)
		if len(factors) < 2 {
			return
		}
		parameters := p.Cluster.Maui.Parameters
		var otherSpread float64
		var otherWeights []diag.Related
		for _, factor := range factors[1:] {
			otherSpread += factor.spread
			if source := factor.term.weight.GetRange(parameters); source.IsValid() {
				otherWeights = append(otherWeights, diag.Related{Range: source, Message: fmt.Sprintf("worth up to %.0f points", factor.spread)})
			}
		}
		dominant := factors[0]
		maxRatio := 100.0
		if dominant.term.weight == setting.Maui.QueueTimeWeight {
			maxRatio = typicalQueueMinutes
		}
		source := dominant.term.weight.GetRange(parameters).Or(dominant.component.weight.GetRange(parameters))
		if source.IsValid() && dominant.spread > maxRatio*otherSpread {
			p.Report(diag.Finding{
				Range: source,
				Message: fmt.Sprintf("%s is worth up to %.0f priority points, and all other terms only %.0f over a week of queue time",
					dominant.term.weight.Name, dominant.spread, otherSpread),
				Help:    "lower it, or raise the other weights",
				Related: otherWeights,
			})
		}
	},
}
