package maui

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// usageLimitNames are the limits on running jobs that Maui enforces for every kind of credential.
var usageLimitNames = []string{
	setting.Credential.MaxJob.Name, setting.Credential.MaxProc.Name, setting.Credential.MaxPE.Name,
	setting.Credential.MaxPS.Name, setting.Credential.MaxWC.Name,
}

// toOverrideName returns the QOSCFG attribute that overrides a usage limit, such as OMAXJOB for MAXJOB.
func toOverrideName(limitName string) string { return "O" + limitName }

// getHardLimit returns the hard value of a limit or a walltime. It is 0 if limit is nil, and negative if
// it is explicitly unlimited.
func getHardLimit(limit *policy.Setting) int64 {
	if limit == nil {
		return 0
	}
	switch value := limit.Value.(type) {
	case policy.Limit:
		return value.Hard
	case policy.Duration:
		return int64(value)
	}
	return 0
}

// listActiveLimits returns the limits called name, in the sections that filter selects, that have a positive hard value.
func listActiveLimits(p *lint.Pass, filter sectionFilter, name string) []attribute {
	return slices.DeleteFunc(listAttributes(p, filter, name), func(limit attribute) bool { return getHardLimit(limit.Setting) <= 0 })
}

// iterateSoftHardLimits yields each enforced limit on running jobs whose soft and hard values differ.
func iterateSoftHardLimits(p *lint.Pass) iter.Seq2[attribute, policy.Limit] {
	names := []string{setting.Credential.MaxJobPerUser.Name, setting.Credential.MaxProcPerUser.Name}
	for _, name := range usageLimitNames {
		names = append(names, name, toOverrideName(name))
	}
	return func(yield func(attribute, policy.Limit) bool) {
		for _, limit := range listAttributes(p, isCredential, names...) {
			value, _ := limit.Value.(policy.Limit)
			if value.Soft <= 0 || value.Hard <= 0 || value.Soft == value.Hard || schema.Lookup(limit.section.Scope, limit.Name).HasNoEffect() {
				continue
			}
			if !yield(limit, value) {
				return
			}
		}
	}
}

// nestedClassLimits pairs each CLASSCFG attribute with the one that bounds it.
var nestedClassLimits = []struct{ inner, outer string }{
	{inner: setting.Credential.MaxJobPerUser.Name, outer: setting.Credential.MaxJob.Name},
	{inner: setting.Credential.MaxProcPerUser.Name, outer: setting.Credential.MaxProc.Name},
	{inner: setting.Credential.DefaultWCLimit.Name, outer: setting.Credential.MaxWCLimit.Name},
}

var limitsContradict = &lint.Rule{
	Name:     "limits-contradict",
	Severity: diag.Warning,
	Summary:  "One of Maui's limits can never be reached, because of another.",
	Effect: "A soft limit above its hard limit lets jobs exceed the hard one. A per-user limit above that of the class, or of every group, is never reached. " +
		"A DEFAULT.WCLIMIT above MAX.WCLIMIT holds the jobs that use it.",
	Fix:        "Write soft,hard in that order, and keep each limit within the one that includes it.",
	Bad:        lint.Example{Maui: "USERCFG[alice] MAXJOB=30,10"},
	Good:       lint.Example{Maui: "USERCFG[alice] MAXJOB=10,30"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		reportCountedGroup(p, findReversedLimits(p))
		reportCountedGroup(p, findUnreachableLimits(p))
	},
}

// findReversedLimits returns a finding for each enforced limit on running jobs whose soft value exceeds its hard one, and for
// native files an edit that swaps them.
func findReversedLimits(p *lint.Pass) []diag.Finding {
	var findings []diag.Finding
	for limit, value := range iterateSoftHardLimits(p) {
		if value.Soft < value.Hard {
			continue
		}
		replacement := policy.Limit{Soft: value.Hard, Hard: value.Soft}.String()
		findings = append(findings, diag.Finding{
			Range:   limit.Range,
			Message: fmt.Sprintf("%s has its soft limit above its hard limit, so it allows %d", limit, value.Soft),
			Help:    "the soft limit comes first: write " + replacement,
			Fix:     p.MakeReplacementEdit(limit.Range, value.String(), replacement),
		})
	}
	return findings
}

// findUnreachableLimits returns a finding for each limit that an enclosing one makes unreachable: within a CLASSCFG, or a user's limit
// above that of every group.
func findUnreachableLimits(p *lint.Pass) []diag.Finding {
	var findings []diag.Finding
	checkNesting := func(inner, outer attribute) {
		if bound := getHardLimit(outer.Setting); bound > 0 && getHardLimit(inner.Setting) > bound {
			findings = append(findings, diag.Finding{
				Range:   inner.Range,
				Message: fmt.Sprintf("%s is more than %s allows", inner, outer),
				Help:    "lower the first limit, or raise the second",
				Related: []diag.Related{{Range: outer.Range, Message: "the lower limit"}},
			})
		}
	}
	for _, class := range p.Cluster.Maui.ListSections(schema.ClassCfg) {
		for _, pair := range nestedClassLimits {
			checkNesting(attribute{Setting: class.Find(pair.inner), section: class}, attribute{Setting: class.Find(pair.outer), section: class})
		}
	}
	for _, name := range usageLimitNames {
		if groupLimit, found := findHighestGroupLimit(p, name); found {
			for _, userLimit := range listAttributes(p, makeScopeFilter(schema.UserCfg), name) {
				checkNesting(userLimit, groupLimit)
			}
		}
	}
	return findings
}

// findHighestGroupLimit returns the GROUPCFG attribute called name that has the highest hard value. The bool is false if some
// group has no such limit, which is so unless GROUPCFG[DEFAULT] sets one, or if a QOS overrides it.
func findHighestGroupLimit(p *lint.Pass, name string) (attribute, bool) {
	if getHardLimit(p.Cluster.Maui.GetSettings(schema.GroupCfg, policy.Default).Find(name)) <= 0 {
		return attribute{}, false
	}
	limits := listAttributes(p, makeScopeFilter(schema.GroupCfg), name)
	hasUnlimitedGroup := slices.ContainsFunc(limits, func(limit attribute) bool { return getHardLimit(limit.Setting) < 0 })
	if hasUnlimitedGroup || len(listAttributes(p, makeScopeFilter(schema.QOSCfg), toOverrideName(name))) > 0 {
		return attribute{}, false
	}
	return slices.MaxFunc(limits, func(a, b attribute) int { return cmp.Compare(getHardLimit(a.Setting), getHardLimit(b.Setting)) }), true
}

var hardLimitNeedsBackfill = &lint.Rule{
	Name:       "hard-limit-needs-backfill",
	Severity:   diag.Warning,
	Summary:    "A limit has a soft and a hard value, and BACKFILLPOLICY is NONE.",
	Effect:     "Only backfill starts jobs above a soft limit, so jobs stop at the soft limit even on an idle cluster.",
	Fix:        "Enable backfill, or write a single value.",
	Bad:        lint.Example{Maui: "BACKFILLPOLICY NONE\nUSERCFG[alice] MAXJOB=10,30"},
	Good:       lint.Example{Maui: "BACKFILLPOLICY FIRSTFIT\nUSERCFG[alice] MAXJOB=10,30"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		key := setting.Maui.BackfillPolicy
		backfillPolicy := key.Get(p.Cluster.Maui.Parameters)
		if backfillPolicy != "NONE" && backfillPolicy != "GREEDY" { // GREEDY starts no job
			return
		}
		var instances []diag.Finding
		for limit, value := range iterateSoftHardLimits(p) {
			if value.Soft < value.Hard {
				instances = append(instances, diag.Finding{
					Range:   limit.Range,
					Message: fmt.Sprintf("with BACKFILLPOLICY %s, %s never exceeds its soft limit", backfillPolicy, limit),
					Help:    "enable backfill, or write a single value",
				})
			}
		}
		reportCountedGroup(p, instances, diag.Related{Range: key.GetRange(p.Cluster.Maui.Parameters), Message: "backfill is disabled here"})
	},
}

const bigmemArrayScript = "#!/bin/sh\n#PBS -q q\n#PBS -t 1-40\n#PBS -l nodes=1:ppn=8"

var idleLimitSpansQueues = &lint.Rule{
	Name:     "idle-limit-spans-queues",
	Severity: diag.Warning,
	Summary:  "MAXIJOB counts idle jobs across queues that run on different nodes.",
	Effect: "Jobs that wait for one queue's nodes use up the limit, and the same owner's other jobs are blocked while nodes are idle. " +
		"It is a note unless a job script has an array that is large enough.",
	Fix:        "Raise MAXIJOB above the array sizes in use, or give arrays a slot limit.",
	Bad:        lint.Example{Qmgr: examples.BigmemQueue, Maui: "USERCFG[DEFAULT] MAXIJOB=4", Job: bigmemArrayScript},
	Good:       lint.Example{Qmgr: examples.BigmemQueue, Maui: "USERCFG[DEFAULT] MAXIJOB=200", Job: bigmemArrayScript},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.ServerComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		limits := listActiveLimits(p, makeScopeFilter(schema.UserCfg, schema.GroupCfg, schema.AccountCfg), setting.Credential.MaxIJob.Name)
		if len(limits) == 0 {
			return
		}
		confinedQueues := listConfinedQueues(p)
		if len(confinedQueues) == 0 {
			return
		}
		queueName := confinedQueues[0]
		severity := diag.Note
		array := findLargestArray(p, confinedQueues)
		if array.jobCount > 0 {
			queueName = array.queueName
			severity = diag.Warning
		}
		var instances []diag.Finding
		for _, limit := range limits {
			if len(p.Scripts) == 0 || getHardLimit(limit.Setting) < int64(array.jobCount) {
				instances = append(instances, diag.Finding{
					Severity: severity,
					Range:    limit.Range,
					Message:  fmt.Sprintf("idle jobs in queue %q can use up %s, and block their owner's other jobs while nodes are idle", queueName, limit),
					Help:     "raise MAXIJOB above the number of jobs that one owner queues at once",
				})
			}
		}
		reportCountedGroup(p, instances, diag.Related{Range: array.source, Message: fmt.Sprintf("this array has %d jobs", array.jobCount)})
	},
}

// jobArray is a job script with -t.
type jobArray struct {
	queueName string
	jobCount  int // that can be idle at once
	source    diag.Range
}

// findLargestArray returns the array with the most jobs that can be idle at once, under its slot limit, that a script submits
// to one of queueNames. It returns the zero value if none has more than one.
func findLargestArray(p *lint.Pass, queueNames []string) jobArray {
	var largest jobArray
	for _, script := range p.Scripts {
		queueName := cmp.Or(script.Queue, string(setting.Server.DefaultQueue.Get(p.Cluster.Server)))
		jobCount := min(script.JobCount(), cmp.Or(script.Slots, script.JobCount()))
		if jobCount > max(largest.jobCount, 1) && slices.Contains(queueNames, queueName) {
			largest = jobArray{queueName: queueName, jobCount: jobCount, source: script.Options.GetRange("-t").Or(script.Range)}
		}
	}
	return largest
}

// listConfinedQueues returns the names of the enabled execution queues that can use some nodes, but not all those that the
// other such queues can.
func listConfinedQueues(p *lint.Pass) []string {
	config := p.MauiConfig()
	queues := probe.ListEnabledExecutionQueues(p)
	usable := config.NewNodeSet()
	for _, queue := range queues {
		usable.InPlaceUnion(config.ResolveQueue(queue.Name).Nodes)
	}
	var names []string
	for _, queue := range queues {
		if nodes := config.ResolveQueue(queue.Name).Nodes; nodes.Any() && nodes.Count() < usable.Count() {
			names = append(names, queue.Name)
		}
	}
	return names
}
