package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/scaffold"
	"github.com/qpolicy/qpolicy/lang/diag"
)

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Create a starter policy, its tests and CI jobs",
		Long: `Create a starter policy, its tests, its server.qmgr, nodes and maui.cfg, and GitHub
and GitLab jobs that check every change. DIR (default: the working directory) is
the root of a git repository. If it already has a policy, only the jobs are added.
No file is overwritten, and after an error none is created.

The jobs build qpolicy from the git repository that --install-from names. Without
it they fail until you set QPOLICY_REPOSITORY in them.`,
		Example: `  qpolicy init cluster --install-from https://git.example.org/hpc/qpolicy.git
  qpolicy import -o site.qp && qpolicy init --ci gitlab`,
		Args: cobra.MaximumNArgs(1),
	}
	var installation scaffold.Installation
	flags := cmd.Flags()
	services := flags.StringSlice("ci", []string{"github", "gitlab"}, "the CI `SERVICES` to write jobs for: github, gitlab or none")
	flags.StringVar(&installation.Repository, "install-from", "", "the git `URL` from which the jobs install qpolicy")
	flags.StringVar(&installation.Version, "install-version", "", "the `VERSION` that the jobs install: a release tag or a full commit ID (default: this binary's)")
	registerFlagCompletions(cmd, "ci", "github", "gitlab", "none")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Another version may generate different files, which would fail the jobs' "build --check".
		installation.Version = cmp.Or(installation.Version, findPinnedVersion())
		jobs, err := scaffold.RenderJobs(*services, installation)
		if err != nil {
			return err
		}
		if err := initializeDirectory(cmd, defaultToWorkingDirectory(args)[0], jobs); err != nil {
			return err
		}
		if len(jobs) > 0 && (installation.Repository == "" || installation.Version == "") {
			cmd.PrintErrln("The CI jobs fail until QPOLICY_REPOSITORY and QPOLICY_VERSION in them name a git URL and a version of qpolicy.")
		}
		return nil
	}
	return cmd
}

// initializeDirectory creates the CI files ciFiles in directory, and the starter site too if the directory has no policy. It
// skips the files that exist, and prints what it wrote and the next step. It fails if ciFiles is empty and the directory has a
// policy.
func initializeDirectory(cmd *cobra.Command, directory string, ciFiles []*diag.File) error {
	files := ciFiles
	nextStep := `run "qpolicy test ." and "qpolicy build . -o out", as the jobs will, and commit`
	if len(listPolicyFiles(directory)) == 0 {
		starter, err := scaffold.BuildStarterSite(directory)
		if err != nil {
			return err
		}
		files = slices.Concat(starter, ciFiles)
		nextStep = `put your own hosts and limits in site.qp, run "qpolicy build . -o out", and commit`
	}
	if len(files) == 0 {
		return fmt.Errorf("nothing was written: %s already has a policy", directory)
	}
	createdPaths, err := scaffold.CreateMissingFiles(directory, files)
	if err != nil {
		return fmt.Errorf("nothing was written: %w", err)
	}
	for _, path := range createdPaths {
		cmd.PrintErrln("wrote", path)
	}
	if len(createdPaths) == 0 {
		cmd.PrintErrln(directory, "already has its policy and its jobs")
	}
	if directory != "." {
		nextStep = "in " + directory + ", " + nextStep
	}
	cmd.PrintErrf("Next: %s.\n", nextStep)
	return nil
}
