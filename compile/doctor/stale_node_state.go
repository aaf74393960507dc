package doctor

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/doctor/internal/clusterstate"
	"github.com/qpolicy/qpolicy/compile/doctor/internal/remediation"
	"github.com/qpolicy/qpolicy/compile/doctor/rootcause"
	"github.com/qpolicy/qpolicy/compile/doctor/waiting"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const exampleFailedNodeQuery = "01/02 16:06:53 ERROR:    cannot get node info: End of File"

var staleNodeStateRule = &rootcause.Rule{
	Name:     "stale-node-state",
	Severity: diag.Error,
	Summary:  "Maui's node states no longer follow Torque's.",
	Effect: "Nodes stay Running with no job, while jobs wait or are deferred. Torque 4 before 4.2.3 closes a connection that is idle for tcp_timeout. " +
		"Maui's node query then fails on the closed socket at every poll, while its job query reconnects.",
	Fix:        "Raise tcp_timeout above RMPOLLINTERVAL and restart pbs_server, or upgrade Torque; then release the deferred jobs.",
	Bad:        lint.Example{Log: exampleFailedNodeQuery},
	Good:       lint.Example{Log: exampleFailedNodeQuery + "\n01/02 16:07:53 INFO:     12 PBS resources detected on RM head"},
	Requires:   []*rootcause.Rule{daemonNotAnsweringRule},
	Supersedes: []string{lintTCPTimeout},
	Run:        reportStaleNodeState,
}

// reportStaleNodeState reports failed node queries in maui.log, and nodes whose state in Maui is out of date, unless
// a daemon does not respond. If tcp_timeout explains them, the cause supersedes check's finding about it.
func reportStaleNodeState(p *rootcause.Pass) {
	var cause rootcause.Cause
	failures := p.LogSummary.FailedNodeQueries
	var lastFailure diag.Range
	if len(failures) > 0 {
		lastFailure = failures[len(failures)-1]
		cause.AddEvidence(lastFailure, fmt.Sprintf("Maui's node query has failed for %s", diag.FormatCount(len(failures), "poll")))
	}
	hosts, isContradicted := recordStaleNodes(p.State, &cause)
	if len(failures) == 0 && len(hosts) == 0 || p.HasReported(daemonNotAnsweringRule) {
		return
	}
	timeoutSetting := setting.Server.TCPTimeout.Find(p.Cluster.Server)
	isTimeoutShort := policy.Duration(setting.Server.TCPTimeout.Get(p.Cluster.Server)) < p.GetPollInterval()
	version := p.Cluster.Version
	mayCloseIdleConnections := !version.IsKnown() || version.GetBehavior().ClosesIdleConnections
	dropsConnection := timeoutSetting != nil && isTimeoutShort && mayCloseIdleConnections

	switch {
	case len(failures) > 0 && (len(hosts) > 0 || dropsConnection), isContradicted && dropsConnection, len(failures) > 1 && !p.HasBothNodeReports():
		// Two independent observations agree.
	case len(failures) > 0:
		cause.RequiredEvidence = "pbsnodes -a and diagnose -n after a job has ended, and whether maui.log repeats this at every poll"
		if p.HasBothNodeReports() && len(failures) == 1 {
			cause.Severity = diag.Note
		}
	default:
		cause.RequiredEvidence = `maui.log, for "cannot get node info"; or diagnose -n after the next poll, since a job may have just ended`
		// On a large, busy cluster some job has always just ended.
		if !p.IsIdle && (len(hosts)*10 < len(p.Nodes) || !isContradicted && p.HasAllMauiJobs) {
			cause.Severity = diag.Note
		}
	}
	cause.Message = "Maui cannot query the nodes from pbs_server, so it schedules with their old state"
	if len(hosts) > 0 {
		cause.Message = fmt.Sprintf("Maui's state of %s is out of date, so it starts no job on idle nodes", waiting.FormatHosts(hosts))
	}
	cause.Jobs = clusterstate.ListJobIDs(append(p.ListJobsRequiringNodes(hosts), p.FilterQueuedJobs(func(job *clusterstate.QueuedJob) bool {
		return job.Infeasibility == nil && (p.IsIdle || livestate.IsDeferredInMaui(job.Maui))
	})...))

	cause.RemediationCommands = []string{remediation.RestartMaui}
	sawClosedSocket := lastFailure.IsValid() && strings.Contains(lastFailure.Text(), "End of File")
	if dropsConnection || sawClosedSocket && (isTimeoutShort || timeoutSetting == nil) {
		if timeoutSetting != nil {
			cause.Related = append(cause.Related, diag.Related{Range: timeoutSetting.Range, Message: fmt.Sprintf("RMPOLLINTERVAL is %d seconds", p.GetPollInterval())})
		}
		cause.RemediationCommands = []string{
			"# Torque 4.2.3 and later keep the connection open; for earlier releases:",
			remediation.FormatQmgrCommand("set server tcp_timeout = %d", max(int64(setting.Server.TCPTimeout.Default), 2*int64(p.GetPollInterval()))),
			remediation.RestartServer,
		}
		p.SupersedeFindings(lintTCPTimeout)
	}
	cause.RemediationCommands = append(cause.RemediationCommands, remediation.ListReleaseCommands(p.Snapshot, cause.Jobs)...)
	p.ReportCause(cause)
}

// recordStaleNodes returns the nodes that Maui treats as unavailable without a reason, and adds the evidence to
// cause. isContradicted means that pbsnodes shows one of them as free and empty.
func recordStaleNodes(s *clusterstate.State, cause *rootcause.Cause) (hosts []string, isContradicted bool) {
	const maxQuotedNodeCount = 2
	hasDirectEvidence := map[string]bool{}
	for _, node := range s.Nodes {
		hasDirectEvidence[node.Name] = node.Maui != nil || node.BusyCores > 0
		if node.Maui == nil || !isNodeStateStale(s, node) {
			continue
		}
		hosts = append(hosts, node.Name)
		isContradicted = isContradicted || node.Torque != nil
		if len(hosts) > maxQuotedNodeCount {
			continue
		}
		cause.AddEvidence(node.Maui.Range, fmt.Sprintf("Maui reports %s as %s, with no job", node.Name, node.Maui.State))
		if node.Torque != nil {
			cause.AddEvidence(setting.NodeReport.State.GetRange(node.Torque.State), fmt.Sprintf("Torque reports %s as free and empty", node.Name))
		}
	}
	// Either log warning alone is common on a healthy cluster.
	for i, host := range s.LogSummary.UnexpectedStateNodes.Names() {
		if undedicated := s.LogSummary.UndedicatedNodes.Get(host); undedicated != nil && !hasDirectEvidence[host] {
			hosts = append(hosts, host)
			cause.AddEvidence(*s.LogSummary.UnexpectedStateNodes.All()[i], "Maui expects this node to be Idle")
			cause.AddEvidence(*undedicated, "and has no job on it")
		}
	}
	return hosts, isContradicted
}

// isNodeStateStale reports whether Maui has a node in use with no job, and Torque either does not report the node or shows it
// free without a load that explains that. It also holds if Maui has the node Down and Torque shows it free. node.Maui must not
// be nil.
func isNodeStateStale(s *clusterstate.State, node clusterstate.Node) bool {
	// The Res column also counts reservations of waiting jobs, but then Maui warns that no processor is dedicated.
	hasNoJob := node.Maui.ReservationCount == 0 || s.LogSummary.UndedicatedNodes.Get(node.Name) != nil
	isInUseWithoutJob := node.Maui.State.IsInUse() && hasNoJob
	switch {
	case node.Torque == nil:
		return isInUseWithoutJob
	case node.BusyCores > 0 || !node.Torque.HasState(policy.NodeFree) || node.Torque.IsOutOfService():
		return false
	case isInUseWithoutJob:
		load, _ := node.Torque.Load()
		return load < 1 || load <= node.Maui.Load/2 // a real load explains the state
	default:
		return node.Maui.State == policy.MauiNodeDown
	}
}
