package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const (
	torqueVersionFlagName = "torque-version"
	slurmVersionFlagName  = "slurm-version"
)

// versionFlag is the value of --torque-version or --slurm-version.
type versionFlag struct {
	number string
	check  func(number string) error
}

func (v *versionFlag) String() string { return v.number }
func (v *versionFlag) Type() string   { return "string" }

// Set stores number, and returns an error if it is not a valid release.
func (v *versionFlag) Set(number string) error {
	v.number = number
	return v.check(number)
}

// checkSlurmVersion returns an error unless number is a release of Slurm that qpolicy supports.
func checkSlurmVersion(number string) error {
	_, err := slurm.ParseRelease(number)
	return err
}

// addVersionFlags adds --torque-version and --slurm-version to the subcommands of root that read a site.
func addVersionFlags(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "check", "test", "build", "explain", "simulate", "compare", "plan", "apply", "import", "doctor", "run", "export":
			cmd.Flags().Var(&versionFlag{check: policy.CheckVersionNumber}, torqueVersionFlagName, "the `RELEASE` of Torque that the site is for (default: from its files, or "+policy.DefaultRelease+")")
			cmd.Flags().Var(&versionFlag{check: checkSlurmVersion}, slurmVersionFlagName, "the `RELEASE` of Slurm that the site is for (default: every release that its files could be for)")
		}
	}
}

// getTorqueVersion returns the value of --torque-version, which is unknown if the flag was not given.
func getTorqueVersion(cmd *cobra.Command) policy.Version {
	return policy.Version{Number: cmd.Flag(torqueVersionFlagName).Value.String(), Source: policy.VersionFromOption}
}

// printAssumedVersionNote prints a note if the cluster's release of Torque is only assumed, and another release treats
// request differently.
func printAssumedVersionNote(cmd *cobra.Command, cluster *policy.Cluster, request *policy.Request) {
	if cluster.Version.IsKnown() {
		return
	}
	if releases := torque.ListDifferingReleases(cluster, request); len(releases) > 0 {
		cmd.PrintErrf("note: Torque %s is assumed, and %s would treat this job differently (see --%s)\n",
			policy.DefaultRelease, strings.Join(releases, " and "), torqueVersionFlagName)
	}
}

// printLiveVersionNote prints a note if live, the release of Torque that a plan is for, differs from site, the one that
// the site was checked for.
func printLiveVersionNote(cmd *cobra.Command, live, site policy.Version) {
	if live.String() != site.String() {
		cmd.PrintErrf("note: the commands are for %s; the site was checked for Torque %s\n", format.RenderVersion(live), site)
	}
}
