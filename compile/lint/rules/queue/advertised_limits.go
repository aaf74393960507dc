package queue

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// listAdvertisedLimits returns the settings that tell users how large a job of queue may be: its default walltime, and its
// resources_max for the resources that Maui reads. The server's maximum walltime stands in if the queue has none.
func listAdvertisedLimits(p *lint.Pass, queue *policy.Queue) []*policy.Setting {
	maximum := &setting.ResourcesMax
	limits := []*policy.Setting{
		setting.ResourcesDefault.Walltime.Find(queue.Settings),
		maximum.Walltime.Find(queue.Settings),
		maximum.Nodect.Find(queue.Settings),
		maximum.Nodes.Find(queue.Settings),
		maximum.Procct.Find(queue.Settings),
		maximum.Ncpus.Find(queue.Settings),
		maximum.Mem.Find(queue.Settings),
		maximum.Pmem.Find(queue.Settings),
	}
	if !maximum.Walltime.IsSet(queue.Settings) {
		limits = append(limits, maximum.Walltime.Find(p.Cluster.Server))
	}
	return slices.DeleteFunc(limits, func(limit *policy.Setting) bool { return limit == nil })
}

// findUnreachableLimits returns a cause for each advertised limit of queue (a resources_max, or the default walltime) at which
// Torque accepts a job and no user's job can run. It skips a resources_max.procct unless a Maui limit blocks the job, or
// isProcctMisleading holds. A cause has a limitation if its search was incomplete.
func findUnreachableLimits(p *lint.Pass, queue *policy.Queue) []*stuckCause {
	var causes []*stuckCause
	regions := probe.ListRegions(p, queue)
	for _, limit := range listAdvertisedLimits(p, queue) {
		_, resource, _ := strings.Cut(limit.Name, ".")
		axis, _ := qsubspace.FindAxis(resource, limit.Value)
		regionsAtLimit := restrictRegions(regions, axis, qsubspace.ToAmount(limit.Value))
		isRunnable, isExhaustive := searchRunnableJob(regionsAtLimit)
		if isRunnable || regionsAtLimit == nil {
			continue
		}
		witness := probe.EvaluateRegion(p, regionsAtLimit[0])
		if limit.Name == setting.ResourcesMax.Procct.Name && !probe.IsInfeasibleBy(witness, reason.AboveHardLimit) &&
			!isProcctMisleading(p, queue, witness.Job.Nodes.Cores()) {
			continue
		}
		cause := &stuckCause{scope: jobsAtLimit, witness: witness, limit: limit, limitation: probe.SiteLimitation.Get(p)}
		if !isExhaustive {
			cause.limitation = probe.SearchLimitation
		}
		if probe.IsInfeasibleBy(witness, reason.Reserved) && witness.Infeasibility.Resource == "walltime" {
			cause.scope = jobsLongerThanGap
		}
		causes = append(causes, cause)
	}
	return causes
}

// restrictRegions returns the parts of regions whose value on axis, one requested resource, is amount. If no region reaches
// amount, it uses the largest value that one does. It returns nil if no region has that value.
func restrictRegions(regions []*prove.Region, axis qsubspace.Axis, amount int64) []*prove.Region {
	var maxAccepted int64
	for _, region := range regions {
		maxAccepted = max(maxAccepted, region.MaxValue(axis))
	}
	amount = min(amount, maxAccepted)
	var restricted []*prove.Region
	for _, region := range regions {
		if part := region.Restrict(axis, amount, amount); part != nil {
			restricted = append(restricted, part)
		}
	}
	return restricted
}

// isProcctMisleading reports whether resources_max.procct is the only limit of queue on a job's size, and
// allows coreCount processors although its nodes have fewer. A procct that equals one of Maui's MAXPROC
// limits only mirrors that limit.
func isProcctMisleading(p *lint.Pass, queue *policy.Queue, coreCount int) bool {
	availableCores := countCores(p, p.MauiConfig().ResolveQueue(queue.Name).Nodes)
	procct := int64(setting.ResourcesMax.Procct.Get(queue.Settings))
	mirrorsMaxProc := slices.ContainsFunc(p.Cluster.Maui.Sections.All(), func(section *policy.Section) bool {
		return setting.Credential.MaxProc.Get(section.Settings).Hard == procct
	})
	hasNodeLimit := setting.ResourcesMax.Nodect.IsSet(queue.Settings) || setting.ResourcesMax.Nodes.IsSet(queue.Settings)
	return coreCount > availableCores && !hasNodeLimit && !mirrorsMaxProc
}

var maxNCPUsHoldsJobs = &lint.Rule{
	Name:     "max-ncpus-holds-jobs",
	Severity: diag.Warning,
	Summary:  "resources_max.ncpus, or MAXPROCPERJOB, is below the processor count that Torque lets a job request.",
	Effect: "Torque does not compare ncpus with nodes and ppn, but Maui reads it as a limit on a job's processors. " +
		"A larger job runs if it can start at once, and gets a permanent hold if it has to wait.",
	Fix:        "Set resources_max.procct as well, so that qsub rejects the job.",
	Bad:        lint.Example{Qmgr: "set queue batch resources_max.ncpus = 2"},
	Good:       lint.Example{Qmgr: "set queue batch resources_max.ncpus = 2\nset queue batch resources_max.procct = 2"},
	Schedulers: lint.Torque,
	Needs:      policy.ServerComponent | policy.NodesComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, queue := range probe.ListEnabledExecutionQueues(p) {
			limit := setting.Credential.MaxProcPerJob.Find(p.MauiConfig().ResolveCredential(maui.Class, queue.Name).Settings)
			if limit == nil || qsubspace.ToAmount(limit.Value) <= 0 {
				continue
			}
			witness := findRunnableJobAbove(p, queue, qsubspace.ToAmount(limit.Value))
			if witness == nil {
				continue
			}
			finding := probe.AddWitness(diag.Finding{
				Range:   limit.Range,
				Message: fmt.Sprintf("queue %q accepts jobs of more than %s processors, and Maui holds those that cannot start at once", queue.Name, limit.Value),
				Label:   "Maui's MAXPROCPERJOB for the class",
				Help:    fmt.Sprintf("set queue %s resources_max.procct = %s", queue.Name, limit.Value),
			}, witness)
			finding.Outcome = strings.Replace(finding.Outcome, witness.FormatOutcome(), "accepted, then held unless it starts at once", 1)
			p.Report(probe.ApplyProofLimitations(p, finding))
		}
	},
}

// findRunnableJobAbove returns a runnable job of queue with more than coreCount processors, or nil.
func findRunnableJobAbove(p *lint.Pass, queue *policy.Queue, coreCount int64) *engine.JobEvaluation {
	axis, _ := qsubspace.FindAxis(setting.Resource.Procct.Name, policy.Int(0))
	for _, region := range probe.ListRegions(p, queue) {
		larger := region.Restrict(axis, coreCount+1, region.MaxValue(axis))
		if larger == nil {
			continue
		}
		if evaluation, _ := larger.FindRunnableJob(probe.SiteIndex); evaluation != nil && int64(evaluation.Job.Nodes.Cores()) > coreCount {
			return evaluation
		}
	}
	return nil
}
