package main

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/build"
	"github.com/qpolicy/qpolicy/cmd/internal/importer"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/emit/format"
)

func newImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import [SITE...] [-o FILE]",
		Short: "Convert native files, or the running cluster, to a policy",
		Long: `Import writes a policy that changes no behaviour, even bad behaviour. It keeps
your comments, and keeps as comments the lines that the daemons ignore. With no
SITE it reads the running cluster. It compiles the result, and writes nothing
unless that gives the same configuration.`,
		Example: `  qpolicy import -o cluster.qp
  qpolicy import server.qmgr nodes maui.cfg -o cluster.qp
  qpolicy import /etc/slurm sacctmgr.dump -o cluster.qp`,
	}
	var outputPath string
	cmd.Flags().StringVarP(&outputPath, "output", "o", "", "the `file` to write (default: standard output)")
	force := cmd.Flags().Bool("force", false, "replace the file if it exists")
	live := addLiveFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, inputPaths []string) error {
		if outputPath == "-" {
			outputPath = ""
		}
		if _, err := os.Lstat(outputPath); err == nil && !*force {
			return fmt.Errorf("%s exists, so nothing was written: choose another name, or replace it with --force", outputPath)
		}
		site, err := loadImportSource(cmd, inputPaths, live)
		if err != nil {
			return err
		}
		newSiteLoader(cmd).PrintVersionNote(site.Cluster.Version)
		result, err := importer.Import(site)
		if err != nil {
			return err
		}
		if outputPath == "" {
			_, err = io.WriteString(cmd.OutOrStdout(), result.Text)
		} else {
			err = result.WriteFile(outputPath)
		}
		if err != nil {
			return err
		}
		cmd.PrintErr(result.FormatSummary(outputPath, inputPaths))
		return nil
	}
	return cmd
}

// loadImportSource reads the native files at paths, with that of --maui-cfg, or the running cluster if paths is empty. It adds
// the dated reservations that qpolicy created, from setres.sh or the running Maui, and prints a warning for each that it omits.
func loadImportSource(cmd *cobra.Command, paths []string, live *liveFlags) (*compile.Site, error) {
	if len(paths) == 0 {
		configuration, err := live.readConfiguration(cmd)
		if err != nil {
			return nil, err
		}
		configuration.Version = configuration.Version.Merge(getTorqueVersion(cmd))
		site, err := configuration.LoadSite()
		if err == nil && configuration.MauiPath != "" {
			printImportWarnings(cmd, importer.AddLiveReservations(cmd.Context(), live.newCluster(), site.Cluster))
		}
		return site, err
	}
	if live.mauiPath != "" {
		paths = slices.Concat(paths, []string{live.mauiPath})
	}
	inputs, err := newSiteLoader(cmd).ReadInputs(paths)
	if err != nil {
		return nil, err
	}
	site, err := importer.LoadNativeSite(newSiteLoader(cmd).WithStatedVersions(inputs))
	if err != nil {
		return nil, err
	}
	calls, _, err := build.ListSetresCalls(site)
	printImportWarnings(cmd, importer.AddReservations(site.Cluster, calls))
	return site, err
}

// printImportWarnings prints each of warnings to standard error, sanitized and after "warning:".
func printImportWarnings(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", format.SanitizeText(warning))
	}
}
