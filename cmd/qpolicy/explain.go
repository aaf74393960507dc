package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/explanation"
	"github.com/qpolicy/qpolicy/emit/report/explain"
	"github.com/qpolicy/qpolicy/engine"
	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [SITE...] -- ARGS",
		Short: "Show one job's defaults, routing and feasible nodes, or the setting that stops it",
		Long: `Show how Torque admits and routes one job, and on which nodes Maui can start it,
with all nodes idle. The job is the qsub arguments after "--", which may end
with a job script, or else the only job script among the site's files.
On a Slurm site the arguments are sbatch's, and the verdict is slurmctld's.

Without --user and --group, access lists reject nothing. The exit status
is 1 unless the job can run, so also if that is unknown.`,
		Example: `  qpolicy explain policy/ -- -q gpushort -l nodes=2:ppn=8
  qpolicy explain policy/ --user ana --group vision -- job.pbs
  qpolicy explain /etc/slurm --user ana -- --partition=gpu --gpus=2 --time=4:00:00`,
	}
	addFormatFlag(cmd, "text", "json")
	var submitter policy.Identity
	cmd.Flags().StringVar(&submitter.User, "user", "", "the `USER` who submits the job")
	cmd.Flags().StringSliceVar(&submitter.Groups, "group", nil, "the user's `GROUPS`, the primary group first")
	cmd.Flags().StringVar(&submitter.Host, "host", "", "the submit `HOST` (default: the host of pbs_server or slurmctld)")
	target := cmd.Flags().String("target", "", "the `scheduler` of a policy with two targets: torque or slurm (default: torque)")
	registerFlagCompletions(cmd, "target", policy.TorqueTarget, policy.SlurmTarget)
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf(`%w (the job's arguments go after "--"; see %s --help)`, err, cmd.CommandPath())
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		pathCount := len(args)
		if cmd.ArgsLenAtDash() >= 0 {
			pathCount = cmd.ArgsLenAtDash()
		}
		site, err := newSiteLoader(cmd).Load(defaultToWorkingDirectory(args[:pathCount]))
		if err != nil {
			return err
		}
		isSlurmOnly := !site.RunsTorque()
		switch {
		case *target == policy.SlurmTarget && site.Slurm != nil, *target == "" && isSlurmOnly:
			return explainSlurmRequest(cmd, site, submitter, args[pathCount:])
		case *target != "" && (*target != policy.TorqueTarget || isSlurmOnly):
			return fmt.Errorf("--target %q is not a scheduler of this site", *target)
		}
		return explainTorqueRequest(cmd, site, submitter, args[pathCount:])
	}
	return cmd
}

// explainTorqueRequest prints how Torque and Maui treat one job. It returns errCheckFailed unless the job runs.
func explainTorqueRequest(cmd *cobra.Command, site *compile.Site, submitter policy.Identity, qsubArgs []string) error {
	if site.Cluster.Queues.Len() == 0 && !site.Cluster.LoadedComponents.Has(policy.ServerComponent) {
		return errors.New(`explain needs the queues: add the output of qmgr -c "print server"`)
	}
	request, err := explanation.ParseQsubRequest(osfs.FS{}, site, qsubArgs)
	if err != nil {
		return err
	}
	request.Identity = submitter
	printAssumedVersionNote(cmd, site.Cluster, request)
	cluster := engine.New(site.Cluster)
	evaluation := explanation.EvaluateOnTorque(site, cluster, request)
	return toExitError(evaluation.Verdict() == engine.Runnable, writeFormatted(cmd, formatWriters{
		"text": func(w io.Writer) error {
			_, err := io.WriteString(w, explain.RenderText(cluster.Maui, &evaluation))
			return err
		},
		"json": func(w io.Writer) error { return explain.WriteJSON(w, cluster.Maui, &evaluation) },
	}))
}

// explainSlurmRequest prints Slurm's verdict on one job. It returns errCheckFailed unless the job runs.
func explainSlurmRequest(cmd *cobra.Command, site *compile.Site, submitter policy.Identity, sbatchArgs []string) error {
	if !site.Slurm.LoadedFiles.Has(slurm.SlurmConf) {
		return errors.New("explain needs the partitions: add slurm.conf")
	}
	request, err := explanation.ParseSbatchRequest(osfs.FS{}, site, sbatchArgs)
	if err != nil {
		return err
	}
	request.Identity = submitter
	verdict := explanation.EvaluateOnSlurm(site, request)
	return toExitError(verdict.Outcome == slurmengine.Runs, writeFormatted(cmd, formatWriters{
		"text": func(w io.Writer) error {
			_, err := io.WriteString(w, explain.RenderSlurmText(request, &verdict))
			return err
		},
		"json": func(w io.Writer) error { return explain.WriteSlurmJSON(w, &verdict) },
	}))
}
