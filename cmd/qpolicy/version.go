package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/scaffold"
)

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "qpolicy %s\n", formatPlatformVersion())
			return err
		},
	}
}

// formatPlatformVersion returns the version of qpolicy and its platform, such as "v1.2.0 linux/amd64".
func formatPlatformVersion() string { return getVersion() + " " + runtime.GOOS + "/" + runtime.GOARCH }

// getVersion returns the version that the Go toolchain derived from the git tag or commit, or "(devel)".
func getVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// findPinnedVersion returns the release tag or commit ID of this binary. It returns "" for a build without
// version control information, or with uncommitted changes.
func findPinnedVersion() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	if scaffold.IsPinnedVersion(info.Main.Version) {
		return info.Main.Version
	}
	settings := map[string]string{}
	for _, buildSetting := range info.Settings {
		settings[buildSetting.Key] = buildSetting.Value
	}
	if settings["vcs.modified"] == "true" {
		return ""
	}
	return settings["vcs.revision"]
}
