// Package slurm decides whether slurmctld rejects an sbatch request, runs it on an idle cluster, or leaves it
// pending for ever, and names the deciding line.
package slurm

import (
	"fmt"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/generated"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Engine evaluates requests on one cluster. It is safe for concurrent use.
type Engine struct {
	Config *config.Config
	// Extension is nil unless Cluster.Generated is set.
	Extension Extension
}

// Extension supplies the behaviour that a cluster generated from a policy has outside slurm.conf and the dump.
type Extension interface {
	// ApplySubmitRules does what job_submit.lua does. It may assign to the fields of request, which is a copy.
	// It returns nil unless it rejects the request.
	ApplySubmitRules(request *slurm.Request) *reason.Reason
	// FindUser returns the associations that enrolment gives the submitter, or nil to use Config.FindUser.
	FindUser(request *slurm.Request) *config.User
	// CheckReservations is called for a job that runs if there are no reservations, and returns its outcome.
	// canRunWithout reports whether the job still runs if the given nodes are excluded.
	CheckReservations(request *slurm.Request, verdict *Verdict, canRunWithout func(nodeNames []string) bool) (Outcome, reason.Reason)
}

// New returns the engine for a cluster. Its cost is linear in the cluster's lines.
func New(cluster *slurm.Cluster) *Engine {
	e := &Engine{Config: config.New(cluster)}
	if cluster.Generated != nil {
		e.Extension = generatedSite{Site: generated.New(e.Config)}
	}
	return e
}

// Evaluate returns the verdict that holds for every release in Cluster.Releases; it is Unknown if their outcomes differ, or if
// an input that is not modelled could change it. It does not modify request.
func (e *Engine) Evaluate(request *slurm.Request) Verdict {
	return e.evaluateReleases(request, config.NewBehavior(e.Config.Cluster.Releases))
}

// evaluateReleases returns the verdict under behavior. It is Unknown if the outcome differs under an older behaviour,
// or without the nodes that have a PossibleOutage.
func (e *Engine) evaluateReleases(request *slurm.Request, behavior config.Behavior) Verdict {
	run := newEvaluation(e, request, behavior)
	verdict := run.decideVerdict()
	if e.Config.PossibleOutage != nil && (verdict.Outcome == Runs || verdict.Outcome == Pends) {
		// Having fewer nodes never makes slurmctld accept a job that it rejects.
		run = newEvaluation(e, request, run.behavior)
		run.assumesOutages = true
		if run.decideVerdict().Outcome != verdict.Outcome {
			verdict.MarkUnknown(e.findPossibleOutage(verdict.Candidates))
		}
	}
	if verdict.Outcome == Unknown {
		return verdict
	}
	verdict.NeverRuns = verdict.Outcome != Runs
	for _, alternative := range run.behavior.ListAlternatives() {
		other := e.evaluateReleases(request, alternative.Behavior)
		verdict.NeverRuns = verdict.NeverRuns && other.NeverRuns
		if verdict.Outcome != Unknown && other.Outcome != verdict.Outcome {
			verdict.MarkUnknown(e.explainReleases(alternative.Subject))
		}
		if verdict.Outcome == Unknown && !verdict.NeverRuns {
			break
		}
	}
	return verdict
}

// findPossibleOutage returns the first PossibleOutage among candidates, or else the first of the cluster.
func (e *Engine) findPossibleOutage(candidates []*config.NodeGroup) *reason.Reason {
	for _, group := range candidates {
		if group.PossibleOutage != nil {
			return group.PossibleOutage
		}
	}
	return e.Config.PossibleOutage
}

// explainReleases returns the reason for a verdict that is unknown because the behaviour that subject describes depends
// on the release.
func (e *Engine) explainReleases(subject string) *reason.Reason {
	releases := e.Config.Cluster.Releases
	if releases.Oldest == releases.Newest {
		return &reason.Reason{
			Code: reason.ReleaseDependent, Range: releases.Range,
			Message: fmt.Sprintf("the verdict depends on %s, which is not known for Slurm %s", subject, releases.Oldest),
		}
	}
	return &reason.Reason{
		Code:    reason.ReleaseDependent,
		Message: fmt.Sprintf("the verdict depends on %s, which differs between Slurm %s and %s", subject, releases.Oldest, releases.Newest),
		Help:    fmt.Sprintf(`state the release with --slurm-version, or with a line "# qpolicy: slurm %s" in slurm.conf`, releases.Newest),
	}
}
