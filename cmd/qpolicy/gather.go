package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/build"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/cmd/internal/siteload"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/compile/snapshot/anonymize"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// bundleFlags select the source of a cluster's state, and whether it is anonymized and saved.
type bundleFlags struct {
	live          *liveFlags
	saveDirectory string
	anonymize     bool
}

// addBundleFlags adds --save, --anonymize and the flags that locate the running cluster.
func addBundleFlags(cmd *cobra.Command) *bundleFlags {
	flags := &bundleFlags{live: addLiveFlags(cmd)}
	cmd.Flags().StringVar(&flags.saveDirectory, "save", "", "save what was read in a new `directory`")
	cmd.Flags().BoolVar(&flags.anonymize, "anonymize", false, "replace all names and remove free text, in the report and in what is saved")
	return flags
}

// prepareBundle loads the cluster's state from paths, or from the running cluster if there are none, then anonymizes and saves
// it as the flags request. It prints the errors of a policy that does not compile, and fails. It also applies --torque-version,
// and fails if the directory of --save is not empty.
func (f *bundleFlags) prepareBundle(cmd *cobra.Command, paths []string) (*snapshot.Bundle, error) {
	if entries, _ := os.ReadDir(f.saveDirectory); len(entries) > 0 {
		return nil, fmt.Errorf("%s is not empty, and --save overwrites nothing: choose a new directory", f.saveDirectory)
	}
	bundle, err := f.loadBundle(cmd, paths)
	if err != nil {
		return nil, err
	}
	newSiteLoader(cmd).PrintSkips(bundle.Skipped)
	if bundle.Site.Findings.Count(diag.Error) > 0 {
		cmd.PrintErr(format.RenderFindings(bundle.Site.Findings))
		return nil, siteload.ErrCompileFailed
	}
	cluster := bundle.Site.Cluster
	cluster.Version = cluster.Version.Merge(getTorqueVersion(cmd))
	if !f.anonymize { // the note names a file
		newSiteLoader(cmd).PrintVersionNote(cluster.Version)
	}
	if f.anonymize {
		var nativeFiles []*diag.File
		for _, file := range build.ListNativeFiles(bundle.Site.Cluster) {
			nativeFiles = append(nativeFiles, &diag.File{Name: file.Name, Text: file.Text})
		}
		if bundle, err = anonymize.Anonymize(bundle, nativeFiles); err != nil {
			return nil, err
		}
	}
	if f.saveDirectory != "" {
		if err := osfs.CreateFiles(f.saveDirectory, bundle.Files(), osfs.Private); err != nil {
			return nil, err
		}
		cmd.PrintErrln("saved in", f.saveDirectory)
	}
	return bundle, nil
}

// loadBundle reads paths or, if there are none, queries the running cluster. --variant without paths is an error.
func (f *bundleFlags) loadBundle(cmd *cobra.Command, paths []string) (*snapshot.Bundle, error) {
	if len(paths) > 0 {
		return snapshot.LoadVariant(osfs.FS{}, getVariant(cmd), paths...)
	}
	if getVariant(cmd) != "" {
		return nil, errors.New("--variant needs a policy among the arguments")
	}
	if err := client.CheckCommandsInstalled(); err != nil {
		return nil, err
	}
	inputs, err := f.live.newCluster().Gather(cmd.Context())
	if err != nil {
		return nil, err
	}
	return snapshot.Read(inputs)
}
