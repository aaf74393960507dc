// Package explanation implements "qpolicy explain": it reads one job, and gives the engine's verdict on it, which is
// unknown if the site's files have something that the engine does not see.
package explanation

import (
	"io/fs"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/sbatch"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/reason"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// ParseQsubRequest parses qsubArgs and the job script in fsys that they name, and adds the script's faults to
// site.StatementLog. Without arguments, it returns the site's job script if there is exactly one.
func ParseQsubRequest(fsys fs.FS, site *compile.Site, qsubArgs []string) (*policy.Request, error) {
	if len(qsubArgs) == 0 && len(site.Scripts) == 1 {
		return site.Scripts[0], nil
	}
	request, err := job.ParseArgs(qsubArgs)
	if err != nil || request.Script == "" {
		return request, err
	}
	script, err := source.ReadFile(fsys, request.Script)
	if err != nil {
		return nil, err
	}
	return job.ParseArgsWithScript(qsubArgs, script, &site.StatementLog)
}

// ParseSbatchRequest parses sbatchArgs and the job script in fsys that they name. Without arguments, it returns the
// site's sbatch script if there is exactly one.
func ParseSbatchRequest(fsys fs.FS, site *compile.Site, sbatchArgs []string) (*slurm.Request, error) {
	if len(sbatchArgs) == 0 && len(site.SlurmScripts) == 1 {
		return site.SlurmScripts[0], nil
	}
	request, err := sbatch.ParseArgs(sbatchArgs, nil)
	if err != nil || request.Script == "" {
		return request, err
	}
	script, err := source.ReadFile(fsys, request.Script)
	if err != nil {
		return nil, err
	}
	return sbatch.ParseArgs(sbatchArgs, script)
}

// EvaluateOnTorque returns how Torque and Maui treat request. cluster is the engine for site. If the job would run but
// the site has an unsupported statement, or an error that stops a daemon, the verdict is unknown and points at the first.
func EvaluateOnTorque(site *compile.Site, cluster *engine.Engine, request *policy.Request) engine.JobEvaluation {
	evaluation := cluster.Explain(request)
	if !evaluation.IsSchedulable() || evaluation.Uncertainty != nil {
		return evaluation
	}
	if unsupported := site.StatementLog.ListUnsupported(); len(unsupported) > 0 {
		evaluation.Uncertainty = &reason.Reason{Code: reason.UnsupportedSetting, Range: unsupported[0].Range, Message: "this statement is not modelled"}
	} else {
		evaluation.Uncertainty = findDaemonFailure(site)
	}
	return evaluation
}

// EvaluateOnSlurm returns Slurm's verdict on request, which is unknown if the site's native files stop a daemon. If request has
// a User and no Host, it first sets Host to the first SlurmctldHost. A request with Errors keeps its verdict even then.
func EvaluateOnSlurm(site *compile.Site, request *slurm.Request) slurmengine.Verdict {
	if hosts := setting.Slurm.SlurmctldHost.Get(site.Slurm.Parameters); request.User != "" && request.Host == "" && len(hosts) > 0 {
		request.Host, _, _ = strings.Cut(hosts[0], "(") // an address may follow the name
	}
	verdict := slurmengine.New(site.Slurm).Evaluate(request)
	if !site.IsNativeSlurm() || len(request.Errors) > 0 {
		return verdict
	}
	if failure := findDaemonFailure(site); failure != nil {
		verdict.MarkUnknown(failure)
	}
	return verdict
}

// findDaemonFailure returns the first error of site that stops a daemon, as the reason for an unknown verdict, or nil. It
// omits a crash in routing, which depends on the request, and is in the engine's verdict.
func findDaemonFailure(site *compile.Site) *reason.Reason {
	for _, failure := range rules.FindDaemonFailures(site, "route-crashes-server") {
		if failure.Severity == diag.Error {
			return &reason.Reason{Code: reason.UnsupportedSetting, Range: failure.Range, Message: failure.Message, Help: failure.Help}
		}
	}
	return nil
}
