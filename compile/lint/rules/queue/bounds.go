package queue

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/statements"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// findEffectiveSetting returns the setting called name of queue, or else the server's, or nil. A partly known queue may set it
// in a file that was not read, so it does not inherit.
func findEffectiveSetting(p *lint.Pass, queue *policy.Queue, name string) *policy.Setting {
	if own := queue.Find(name); own != nil || queue.Partial {
		return own
	}
	return p.Cluster.Server.Find(name)
}

// exceeds reports whether both settings exist and the value of a is greater than that of b.
func exceeds(a, b *policy.Setting) bool {
	return a != nil && b != nil && policy.Exceeds(a.Value, b.Value)
}

var minimumAboveMaximum = &lint.Rule{
	Name:               "minimum-above-maximum",
	Severity:           diag.Error,
	Summary:            "A queue's resources_min for a resource is above its resources_max.",
	Effect:             "The queue rejects every job that requests the resource, whatever the amount.",
	Fix:                "Lower resources_min or raise resources_max.",
	Bad:                lint.Example{Qmgr: "set queue batch resources_min.mem = 8gb\nset queue batch resources_max.mem = 4gb"},
	Good:               lint.Example{Qmgr: "set queue batch resources_min.mem = 4gb\nset queue batch resources_max.mem = 8gb"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent,
	Run: func(p *lint.Pass) {
		for _, queue := range p.Cluster.Queues.All() {
			for resource, minimum := range queue.Resources("resources_min") {
				maximum := findEffectiveSetting(p, queue, "resources_max."+resource)
				if !exceeds(minimum, maximum) || statements.IsMisread(p, minimum, maximum) {
					continue
				}
				p.Report(diag.Finding{
					Range:   minimum.Range,
					Message: fmt.Sprintf("queue %q rejects every job that requests %s", queue.Name, resource),
					Label:   fmt.Sprintf("above %s = %s", maximum.Name, maximum.Value),
					Help:    fmt.Sprintf("lower %s or raise %s", minimum.Name, maximum.Name),
					Related: []diag.Related{{Range: maximum.Range, Message: "the maximum"}},
				})
			}
		}
	},
}

var defaultOutOfBounds = &lint.Rule{
	Name:               "default-out-of-bounds",
	Severity:           diag.Warning,
	Summary:            "A resources_default is above the queue's resources_max, or below its resources_min.",
	Effect:             "A job that omits the resource gets an amount that it could not request, or is rejected.",
	Fix:                "Keep resources_default within the limits. A queue without its own default inherits the server's.",
	Bad:                lint.Example{Qmgr: "set queue batch resources_default.mem = 8gb\nset queue batch resources_max.mem = 4gb"},
	Good:               lint.Example{Qmgr: "set queue batch resources_default.mem = 2gb\nset queue batch resources_max.mem = 4gb"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent,
	Run: func(p *lint.Pass) {
		// A server default that violates the limits of several queues is one finding.
		var findings []diag.Finding
		indexByDefault := map[diag.Range]int{}
		for _, queue := range p.Cluster.Queues.All() {
			for _, finding := range findDefaultsOutOfBounds(p, queue) {
				if index, isListed := indexByDefault[finding.Range]; isListed {
					findings[index].Related = append(findings[index].Related, finding.Related...)
					continue
				}
				indexByDefault[finding.Range] = len(findings)
				findings = append(findings, finding)
			}
		}
		for _, finding := range findings {
			p.Report(finding)
		}
	},
}

// findDefaultsOutOfBounds returns a finding for each default of an execution queue that is above its resources_max, and for each of its own
// defaults below its resources_min. It skips misread values, and a minimum that exceeds the maximum.
func findDefaultsOutOfBounds(p *lint.Pass, queue *policy.Queue) []diag.Finding {
	if queue.IsRoute() {
		return nil
	}
	var findings []diag.Finding
	for resource, defaultValue := range resolveDefaults(p, queue).Resources("resources_default") {
		minimum := queue.Find("resources_min." + resource)
		maximum := findEffectiveSetting(p, queue, "resources_max."+resource)
		var limit *policy.Setting
		var relation string
		switch {
		case exceeds(minimum, maximum): // minimum-above-maximum reports it
			continue
		case exceeds(minimum, defaultValue):
			// A server default below the minimum of a queue for large jobs is usual: it is meant for the others.
			if !queue.Has(defaultValue.Name) {
				continue
			}
			limit = minimum
			relation = "below"
		case exceeds(defaultValue, maximum):
			limit = maximum
			relation = "above"
		default:
			continue
		}
		if statements.IsMisread(p, defaultValue, limit) {
			continue
		}
		findings = append(findings, diag.Finding{
			Range:   defaultValue.Range,
			Message: fmt.Sprintf("the default %s of queue %q, %s, is %s its %s", resource, queue.Name, defaultValue.Value, relation, limit.Name),
			Label:   fmt.Sprintf("%s %s = %s", relation, limit.Name, limit.Value),
			Help:    "give the queue a resources_default within its limits, or change " + limit.Name,
			Related: []diag.Related{{Range: limit.Range, Message: fmt.Sprintf("%s of queue %q", limit.Name, queue.Name)}},
		})
	}
	return findings
}

// resolveDefaults returns the settings of queue merged over the server's, with the resources_default.nodect and procct that
// resources_default.nodes implies. A partly known queue inherits nothing.
func resolveDefaults(p *lint.Pass, queue *policy.Queue) policy.Settings {
	merged := slices.Clone(queue.Settings)
	for _, inherited := range p.Cluster.Server {
		if !queue.Partial && !merged.Has(inherited.Name) {
			merged.Set(inherited)
		}
	}
	defaults := &setting.ResourcesDefault
	if spec, err := policy.ParseNodeSpec(string(defaults.Nodes.Get(merged))); err == nil {
		source := defaults.Nodes.GetRange(merged)
		merged.Set(defaults.Nodect.NewSetting(policy.Int(spec.Nodes()), source))
		merged.Set(defaults.Procct.NewSetting(policy.Int(spec.Cores()), source))
	}
	return merged
}

// nestedJobLimits pairs each job-count limit of a queue with one that counts a superset of its jobs.
var nestedJobLimits = []struct{ inner, outer setting.Key[policy.Int] }{
	{inner: setting.Queue.MaxUserQueuable, outer: setting.Queue.MaxQueuable},
	{inner: setting.Queue.MaxUserRun, outer: setting.Queue.MaxRunning},
	{inner: setting.Queue.MaxRunning, outer: setting.Queue.MaxQueuable},
	{inner: setting.Queue.MaxUserRun, outer: setting.Queue.MaxUserQueuable},
}

var queueCapNeverReached = &lint.Rule{
	Name:       "queue-cap-never-reached",
	Severity:   diag.Warning,
	Summary:    "A queue's max_user_queuable, max_user_run or max_running is above a limit that includes the same jobs.",
	Effect:     "The lower limit always applies first. max_queuable and max_user_queuable count running jobs too.",
	Fix:        "Keep a per-user limit below the queue's total, and a limit on running jobs below the limit on queued jobs.",
	Bad:        lint.Example{Qmgr: "set queue batch max_user_queuable = 2000"},
	Good:       lint.Example{Qmgr: "set queue batch max_user_queuable = 200"},
	Schedulers: lint.QueueModel,
	Needs:      policy.ServerComponent,
	Run: func(p *lint.Pass) {
		var instances []diag.Finding
		for _, queue := range p.Cluster.Queues.All() {
			for _, pair := range nestedJobLimits {
				inner := pair.inner.Find(queue.Settings)
				outer := pair.outer.Find(queue.Settings)
				if !exceeds(inner, outer) || pair.outer.Get(queue.Settings) <= 0 {
					continue
				}
				instances = append(instances, diag.Finding{
					Range:   inner.Range,
					Message: fmt.Sprintf("queue %q never reaches %s = %s, because %s = %s", queue.Name, inner.Name, inner.Value, outer.Name, outer.Value),
					Help:    fmt.Sprintf("lower %s, or raise %s", inner.Name, outer.Name),
					Related: []diag.Related{{Range: outer.Range, Message: "this limit applies first"}},
				})
			}
		}
		p.ReportGroup(instances)
	},
}

var noDefaultWalltime = &lint.Rule{
	Name:     "no-default-walltime",
	Severity: diag.Warning,
	Summary:  "A queue has no resources_default.walltime, so it accepts jobs without a walltime.",
	Effect: "resources_max.walltime does not apply to them, and Maui assumes 100 days for each, which prevents backfill. " +
		"It is a note if the queue has no resources_max.walltime.",
	Fix:        "Set resources_default.walltime on the queue or the server.",
	Bad:        lint.Example{Qmgr: "unset queue batch resources_default.walltime"},
	Good:       lint.Example{Qmgr: "unset queue batch resources_default.walltime\nset server resources_default.walltime = 01:00:00"},
	Schedulers: lint.Torque,
	Needs:      policy.CompleteServerComponent,
	Run: func(p *lint.Pass) {
		var instances []diag.Finding
		for _, queue := range probe.ListEnabledExecutionQueues(p) {
			if queue.Partial || findEffectiveSetting(p, queue, setting.ResourcesDefault.Walltime.Name) != nil {
				continue
			}
			witness := probe.FindMinimalJob(p, queue)
			if witness == nil || setting.Resource.Walltime.IsSet(witness.Resources) {
				continue
			}
			finding := diag.Finding{
				Severity: diag.Note,
				Range:    queue.Range,
				Message:  fmt.Sprintf("a job of queue %q that requests no walltime has no time limit", queue.Name),
				Label:    "no resources_default.walltime",
				Help:     "set resources_default.walltime on the queue",
			}
			if maximum := findEffectiveSetting(p, queue, setting.ResourcesMax.Walltime.Name); maximum != nil {
				finding.Severity = diag.Warning
				finding.Range = setting.ResourcesMax.Walltime.GetRange(queue.Settings).Or(queue.Range)
				finding.Message = fmt.Sprintf("a job of queue %q that requests no walltime can run past %s = %s", queue.Name, maximum.Name, maximum.Value)
				finding.Label = "resources_max is not applied as a default"
			}
			instances = append(instances, probe.AddWitness(finding, witness))
		}
		p.ReportGroup(instances)
	},
}

var jobTableOverflow = &lint.Rule{
	Name:       "job-table-overflow",
	Severity:   diag.Warning,
	Summary:    "The execution queues accept more jobs than Maui's job table holds: 4095 in a default build (MMAX_JOB).",
	Effect:     "Further jobs appear in qstat but not in showq, and are not scheduled. It is a note if queues have no max_queuable.",
	Fix:        "Keep the sum of the execution queues' max_queuable below 4096, and hold the other jobs in a routing queue; or rebuild Maui.",
	Bad:        lint.Example{Qmgr: examples.OpenQueue + "set queue q max_queuable = 20000"},
	Good:       lint.Example{Qmgr: examples.OpenQueue + "set queue q max_queuable = 3000"},
	Schedulers: lint.Maui,
	Needs:      policy.ServerComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		maxQueuable := setting.Queue.MaxQueuable
		capacity := p.Cluster.BuildLimits.WithDefaults().Jobs
		help := fmt.Sprintf("keep the sum of the queues' max_queuable at or below %d, unless Maui was built with a larger MMAX_JOB", capacity)
		queues := probe.ListEnabledExecutionQueues(p)
		slices.SortStableFunc(queues, func(a, b *policy.Queue) int {
			return cmp.Compare(maxQueuable.Get(b.Settings), maxQueuable.Get(a.Settings))
		})
		var limited, unlimited []diag.Finding
		total := 0
		for _, queue := range queues {
			if jobCount, isSet := maxQueuable.Lookup(queue.Settings); jobCount > 0 {
				total += int(jobCount)
				limited = append(limited, diag.Finding{
					Range:   maxQueuable.GetRange(queue.Settings),
					Message: fmt.Sprintf("queue %q has max_queuable = %d", queue.Name, jobCount),
					Help:    help,
				})
			} else if !isSet && !queue.Partial {
				unlimited = append(unlimited, diag.Finding{
					Severity: diag.Note,
					Range:    queue.Range,
					Message:  fmt.Sprintf("queue %q has no max_queuable, and Maui's job table holds only %d jobs", queue.Name, capacity),
					Help:     help,
				})
			}
		}
		if total <= capacity || len(limited) == 0 {
			p.ReportGroup(unlimited)
			return
		}
		limited[0].Label = limited[0].Message
		limited[0].Message = fmt.Sprintf("the queues' max_queuable add up to %d jobs, and Maui's job table holds only %d", total, capacity)
		p.ReportGroup(limited)
	},
}
