// Package submitfilter decides whether a job can certainly never run, and suggests similar requests that
// can. It needs more evidence than engine.Explain, because a false "never" here blocks a user's job.
package submitfilter

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
)

// Verdict is the filter's decision on one submission.
type Verdict struct {
	IsRejected  bool
	Message     string // why the job can never run, or why it is accepted
	Help        string
	Queue       string // the queue that a rejected job would reach
	Suggestions []Suggestion
}

// CheckSubmission decides whether the submit filter rejects request, which it does only if Torque would accept a job that can never run.
// server is the server that qsub addresses, or "" for the site's own.
func CheckSubmission(cluster *policy.Cluster, request *policy.Request, server string) Verdict {
	siteEngine := engine.New(cluster)
	evaluation := siteEngine.Explain(request)
	if message := findAcceptReason(siteEngine, &evaluation, server); message != "" {
		return Verdict{Message: message}
	}
	why := evaluation.Reason()
	if evaluation.Infeasibility != nil { // it takes precedence over a stopped queue
		why = *evaluation.Infeasibility
	}
	return Verdict{
		IsRejected:  true,
		Message:     why.Message,
		Help:        why.Help,
		Queue:       evaluation.Queue.Name,
		Suggestions: findSuggestions(siteEngine, &evaluation),
	}
}

// findAcceptReason returns why the filter must accept a job, or "" if it may reject it. server is the server that qsub
// addresses, or "" for the site's own.
func findAcceptReason(siteEngine *engine.Engine, evaluation *engine.JobEvaluation, server string) string {
	switch {
	case evaluation.Verdict() == engine.Runnable:
		return "it can run"
	case evaluation.Verdict() == engine.Unknown:
		return "unsure: " + evaluation.Uncertainty.Message
	case evaluation.Outage != nil:
		return "it only waits: " + evaluation.Outage.Message
	case evaluation.Status == torque.Rejected:
		return "Torque will reject it: " + evaluation.StopReason().Message
	case evaluation.Status == torque.Forwarded, isForOtherServer(siteEngine, evaluation.Request, server):
		return "it goes to another server"
	case !isPermanentlyStopped(evaluation):
		return "it only waits: " + evaluation.StopReason().Message
	}
	cluster := siteEngine.Maui.Cluster
	limitation := cmp.Or(
		findInfeasibilityLimitation(siteEngine.Maui, evaluation.Infeasibility),
		FindSiteLimitation(cluster),
		findRequestLimitation(evaluation.Request),
		findOptionLimitation(siteEngine.Maui, evaluation.Job.GetOptions()),
		findMultiPartLimitation(evaluation),
		findRouteLimitation(cluster, evaluation),
	)
	if limitation != "" {
		return "unsure: " + limitation
	}
	return ""
}

// isPermanentlyStopped reports whether Maui can never start the job, a routing queue deletes it or
// loops, or it crashes pbs_server.
func isPermanentlyStopped(evaluation *engine.JobEvaluation) bool {
	return evaluation.Infeasibility != nil || evaluation.Status == torque.Dropped || evaluation.Status == torque.Cycling ||
		evaluation.StopCode() == reason.CrashesServer
}

// isForOtherServer reports whether server, qsub's default server, is set and is not the site's, while -q names no server.
func isForOtherServer(siteEngine *engine.Engine, request *policy.Request, server string) bool {
	if server == "" || strings.Contains(request.Queue, "@") {
		return false
	}
	return siteEngine.Torque.Submit(&policy.Request{Queue: "@" + server}).Status == torque.Forwarded
}
