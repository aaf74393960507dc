// Package rules is the registry of lint rules, and the entry point that checks a site with all of them.
// The rules are in its subpackages, one for each subject.
package rules

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/job"
	"github.com/qpolicy/qpolicy/compile/lint/rules/maui"
	"github.com/qpolicy/qpolicy/compile/lint/rules/maui/syntax"
	"github.com/qpolicy/qpolicy/compile/lint/rules/queue"
	"github.com/qpolicy/qpolicy/compile/lint/rules/reservation"
	"github.com/qpolicy/qpolicy/compile/lint/rules/route"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm"
	"github.com/qpolicy/qpolicy/compile/lint/rules/slurm/build"
	"github.com/qpolicy/qpolicy/compile/lint/rules/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// All returns the rules of the check command, in the order of the manual.
func All() []*lint.Rule {
	return slices.Concat(
		queue.Rules(),
		route.Rules(),
		reservation.Rules(),
		job.Rules(),
		torque.Rules(),
		maui.Rules(),
		syntax.Rules(),
		slurm.Rules(),
		[]*lint.Rule{siteRule},
		lint.DirectiveRules(),
	)
}

// otherRuleNames are the rule ids that other packages report: the type checker's only warning, and the
// rules of package doctor, which imports this one. Comments and --severity accept them.
var otherRuleNames = []string{
	"no-effect",
	"daemon-not-answering", "stale-node-state", "ghost-slots", "scheduler-missing-jobs", "impossible-memory-report",
	"stale-class-slots", "stale-mom-report", "np-differs-from-cpus", "load-with-no-job", "maui-table-nearly-full", "maui-config-not-in-force",
	"waiting-job-cannot-run", "nodes-out-of-service", "deadlocked-jobs", "deferred-by-past-fault", "idle-cluster-starts-nothing",
	"scheduler-paused", "scheduler-sees-no-nodes", "maui-miscounts-cores", "dependency-never-met", "preemption-fails", "job-not-started",
}

// NewLinter returns a linter with every rule.
func NewLinter() lint.Linter {
	return lint.Linter{
		Rules:                 All(),
		OtherRuleNames:        otherRuleNames,
		CheckTarget:           build.CheckPolicy,
		ListTorqueLimitations: listLimitations,
		ListSlurmLimitations:  slurm.ListLimitations,
	}
}

// Check runs every rule on site, and applies the site's qpolicy comments.
func Check(site *compile.Site) lint.Result { return NewLinter().Check(site) }

// CheckForTorque is Check for a site that is about to be built for Torque, whatever its declared targets.
func CheckForTorque(site *compile.Site) lint.Result {
	return Check(replaceTarget(site, policy.TorqueTarget))
}

// CheckForSlurm is Check for a site that is about to be built for Slurm. Native files are migrated as the
// daemons read them, mistakes included, so for those it reports only what prevents the migration.
func CheckForSlurm(site *compile.Site) lint.Result {
	if site.Intent == nil {
		return lint.Result{Site: site, Findings: build.CheckMigration(site)}
	}
	return Check(replaceTarget(site, policy.SlurmTarget))
}

// ListInheritedErrors returns the errors of native files that a migration carries over to Slurm.
// CheckForSlurm does not report them. For a policy, whose errors it does report, the result is nil.
func ListInheritedErrors(site *compile.Site) diag.Findings {
	if site.Intent != nil {
		return nil
	}
	appliesToSlurm := map[string]bool{}
	for _, rule := range All() {
		appliesToSlurm[rule.Name] = rule.CarriesOverToSlurm || rule.AppliesTo(lint.SlurmPolicy)
	}
	return slices.DeleteFunc(Check(site).Findings, func(finding diag.Finding) bool {
		return finding.Severity < diag.Error || !appliesToSlurm[finding.Rule]
	})
}

// replaceTarget returns a shallow copy of a policy's site whose only target is scheduler. A site of native files is returned unchanged.
func replaceTarget(site *compile.Site, scheduler policy.Text) *compile.Site {
	if site.Intent == nil {
		return site
	}
	intent := *site.Intent
	targets := []policy.Optional[policy.Text]{{Value: scheduler, IsSet: true}}
	intent.Site.Targets = policy.NewOptional(targets, intent.Site.Targets.Range)
	copied := *site
	copied.Intent = &intent
	if scheduler != policy.SlurmTarget {
		copied.Slurm = nil
	}
	return &copied
}
