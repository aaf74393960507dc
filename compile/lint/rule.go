// Package lint is the lint driver. It defines Rule and Pass, runs a set of rules on a site, and applies
// suppression comments, severity overrides and baselines to the findings.
//
// The rules are in package rules, the edits of check --fix in package autofix, and the test harness in
// package linttest.
package lint

import (
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Rule is one check and its documentation. A rule never reads another rule's findings, so the order in
// which rules run does not matter.
type Rule struct {
	Name      string        // the rule id, which baselines and suppression comments store
	Severity  diag.Severity // of each finding that does not set its own
	Summary   string        // what the rule detects, in one sentence
	Effect    string        // what happens to jobs
	Fix       string        // what to change
	Bad, Good Example       // a site with the finding, and the same site without it

	Schedulers SchedulerSet        // the rule is skipped on a site with another scheduler
	Needs      policy.ComponentSet // Run is skipped unless all of these are loaded
	NeedsSlurm slurm.FileSet       // Run is skipped unless Site.Slurm has all of these files

	// CarriesOverToSlurm is true for a rule of Torque whose mistake a migration keeps, and which a rule on Slurm's
	// model reports for a policy.
	CarriesOverToSlurm bool
	// StopsDaemon is true if a finding means that a daemon crashes, hangs, does not start or cannot start jobs.
	StopsDaemon bool
	// IsRepairedOnRead is true if the model holds what the faulty text was meant to say, not what the
	// daemon makes of it. A comparison of models then cannot show what a fix changes.
	IsRepairedOnRead bool

	// Run reports the rule's findings. The driver reports the statement log entries that carry the
	// rule's Name, so Run is nil for a rule that has no others.
	Run func(*Pass)
}

// SchedulerSet is a set of schedulers, each with the model that its rules read.
type SchedulerSet uint8

// The schedulers.
const (
	Maui        SchedulerSet = 1 << iota // Site.Cluster, for Torque with Maui
	Moab                                 // Site.Cluster, for Torque with Moab, which reads many settings that Maui does not
	SlurmPolicy                          // Site.Cluster, for a policy whose only target is Slurm
	Slurm                                // Site.Slurm, native or generated

	Torque        = Maui | Moab
	QueueModel    = Torque | SlurmPolicy // every site that has queues
	AllSchedulers = QueueModel | Slurm
)

// AppliesTo reports whether the rule holds for any of schedulers.
func (r *Rule) AppliesTo(schedulers SchedulerSet) bool { return r.Schedulers&schedulers != 0 }

// detectSchedulers returns the schedulers whose rules apply to site. Native Slurm files, and a policy for Slurm with
// slurm_mapping = direct, get only Slurm.
func detectSchedulers(site *compile.Site) (schedulers SchedulerSet) {
	if site.Slurm != nil {
		schedulers = Slurm
	}
	switch {
	case site.IsNativeSlurm(), site.Slurm != nil && site.Intent.HasDirectMapping(): // its keys do not have Maui's meaning
		return schedulers
	case !site.Intent.HasTarget(policy.TorqueTarget):
		return schedulers | SlurmPolicy
	case site.Cluster.Maui.Moab:
		return schedulers | Moab
	}
	return schedulers | Maui
}
