// Package clusterstate joins the outputs of Torque and Maui with the site's files, and answers the queries about nodes
// and jobs that doctor's rules share. It reports nothing.
package clusterstate

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/doctor/mauilog"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/nodeview"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// State is the input that all of doctor's rules share. They do not modify it; only its feasibility cache changes.
type State struct {
	*policy.Snapshot

	Site          *compile.Site
	HasShowconfig bool
	Drift         []plan.Drift    // the parameters that differ between maui.cfg and showconfig
	Cluster       *policy.Cluster // the site's, with the parameters that showconfig reports
	Checker       *feasibility.Checker
	CheckFindings diag.Findings // the errors and warnings of check
	Nodes         []Node
	QueuedJobs    []*QueuedJob
	QueuedJobByID map[string]*QueuedJob
	WaitingJobs   []waiting.Job   // every job that is not running, before the root causes are known
	LogSummary    mauilog.Summary // the current problems in maui.log
	IsIdle        bool            // no output shows a running job
	// UnsupportedInputByJobID holds the UnsupportedInput of those of WaitingJobs that have one.
	UnsupportedInputByJobID map[string]string

	feasibility *feasibility.Cache
}

// New derives the rules' input from a bundle. It runs every lint rule, applies the parameters of
// showconfig, and explains each waiting job.
func New(bundle *snapshot.Bundle) *State {
	s := &State{
		Snapshot:      bundle.Snapshot,
		Site:          bundle.Site,
		HasShowconfig: bundle.Showconfig != nil,
		Drift:         plan.FindDrift(bundle.Site.Cluster, bundle.Showconfig),
		LogSummary:    mauilog.Summarize(bundle.Snapshot.Log, bundle.Snapshot.Now),
	}
	s.CheckFindings = slices.DeleteFunc(rules.Check(s.Site).Findings, func(finding diag.Finding) bool { return finding.Severity == diag.Note })
	s.Cluster = applyParameterDrift(s.Site.Cluster, s.Drift)
	s.Checker = feasibility.New(maui.New(s.Cluster))
	s.feasibility = feasibility.NewCache(s.Checker)
	for _, view := range nodeview.ListViews(s.Snapshot, s.Cluster) {
		node := Node{View: view}
		if view.Torque != nil {
			node.Jobs = view.Torque.ListJobs()
		}
		for _, job := range node.Jobs {
			node.BusyCores += job.Cores
		}
		s.Nodes = append(s.Nodes, node)
	}
	s.IsIdle = !slices.ContainsFunc(s.Nodes, func(node Node) bool { return node.BusyCores > 0 }) &&
		!slices.ContainsFunc(s.MauiJobs.All(), livestate.IsActiveInMaui) &&
		!slices.ContainsFunc(s.Jobs.All(), IsRunning)
	jobs := livestate.ClassifyJobs(s.Cluster, s.Snapshot)
	s.QueuedJobs = s.classifyQueuedJobs(jobs)
	s.QueuedJobByID = make(map[string]*QueuedJob, len(s.QueuedJobs))
	for _, job := range s.QueuedJobs {
		s.QueuedJobByID[job.ID] = job
	}
	s.WaitingJobs = waiting.Explain(s.Snapshot, jobs, s.feasibility)
	s.UnsupportedInputByJobID = map[string]string{}
	for i := range s.WaitingJobs {
		if job := &s.WaitingJobs[i]; job.UnsupportedInput != "" {
			s.UnsupportedInputByJobID[job.ID] = job.UnsupportedInput
		}
	}
	return s
}

// HasComponent reports whether all of components were among the inputs.
func (s *State) HasComponent(components policy.ComponentSet) bool {
	return s.Cluster.LoadedComponents.Has(components)
}

// GetPollInterval returns the RMPOLLINTERVAL of the running Maui.
func (s *State) GetPollInterval() policy.Duration {
	return setting.Maui.RMPollInterval.Get(s.Cluster.Maui.Parameters)
}

// maxCollectionTime is the assumed maximum time between the first and the last command of a snapshot.
const maxCollectionTime = policy.Minute

// PredatesSnapshot reports whether an event is so old that Maui and every command of the snapshot must have seen it. It is
// false for eventTime 0, which means unknown.
func (s *State) PredatesSnapshot(eventTime policy.Timestamp) bool {
	return eventTime > 0 && s.Now.Sub(eventTime) > maxCollectionTime+2*s.GetPollInterval()
}

// IsSchedulerMaui reports whether the inputs include maui.cfg or Maui's nodes or jobs, and do not identify the scheduler as
// Moab.
func (s *State) IsSchedulerMaui() bool {
	return !s.Cluster.Maui.Moab && (s.HasComponent(policy.MauiComponent) || s.MauiNodes.Len() > 0 || s.MauiJobs.Len() > 0)
}

// ListMissingOutputs returns the names of the commands and files whose output the snapshot lacks.
func (s *State) ListMissingOutputs() []string {
	var names []string
	addUnless := func(isPresent bool, name string) {
		if !isPresent {
			names = append(names, name)
		}
	}
	addUnless(s.HasComponent(policy.NodeStatusComponent), "pbsnodes -a")
	addUnless(s.HasAllJobs, "qstat -f -t")
	addUnless(s.HasComponent(policy.ServerComponent), `qmgr -c "print server"`)
	addUnless(s.MauiNodes.Len() > 0 || s.NoMauiProcessors.IsValid(), "diagnose -n")
	addUnless(s.HasAllMauiJobs || s.MauiJobs.Len() > 0, "showq")
	addUnless(s.HasComponent(policy.MauiComponent), "maui.cfg")
	addUnless(s.HasShowconfig, "showconfig")
	return names
}

// applyParameterDrift returns a shallow copy of cluster that has the running value of each drifted parameter.
func applyParameterDrift(cluster *policy.Cluster, drifts []plan.Drift) *policy.Cluster {
	effective := *cluster
	effective.Maui.Parameters = slices.Clone(effective.Maui.Parameters)
	for _, drift := range drifts {
		effective.Maui.Parameters.Unset(drift.Name)
		if drift.Running != nil {
			effective.Maui.Parameters.Set(*drift.Running)
		}
	}
	return &effective
}
