package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/qpolicy/qpolicy/cmd/internal/siteload"
)

// choice is the value of a flag that accepts one of a fixed set of strings.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose from %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// addChoiceFlag adds a flag that accepts one of the allowed values, and returns a pointer to its value. The first is
// the default.
func addChoiceFlag(cmd *cobra.Command, name, usage string, allowed ...string) *string {
	flag := &choice{value: allowed[0], allowed: allowed}
	cmd.Flags().Var(flag, name, usage)
	registerFlagCompletions(cmd, name, allowed...)
	return &flag.value
}

// registerFlagCompletions sets the shell completions for the value of the named flag.
func registerFlagCompletions(cmd *cobra.Command, name string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// addFormatFlag adds --format. The first of formatNames is the default.
func addFormatFlag(cmd *cobra.Command, formatNames ...string) *string {
	return addChoiceFlag(cmd, "format", "output format", formatNames...)
}

// formatWriters maps each value of a command's --format flag to the function that writes that format.
type formatWriters map[string]func(io.Writer) error

// writeFormatted writes a command's result to standard output in the format that --format selects.
func writeFormatted(cmd *cobra.Command, writers formatWriters) error {
	return writers[cmd.Flag("format").Value.String()](cmd.OutOrStdout())
}

// switchValue hides the IsBoolFlag method of a Boolean flag's value. pflag prints "[=true|false]" after the
// name of a flag that has that method.
type switchValue struct{ pflag.Value }

// hideSwitchValues makes the usage text of root and its subcommands show Boolean flags as plain switches.
// It acts when the text is printed, which is after cobra has added --help and --version.
func hideSwitchValues(root *cobra.Command) {
	printUsage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				flag.Value = switchValue{flag.Value}
			}
		})
		return printUsage(cmd)
	})
}

// defaultToWorkingDirectory returns paths, or "." if there are none.
func defaultToWorkingDirectory(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

// requireSiteArgument fails if args is empty. It is for apply, run and filter, which act on a cluster, and so must not
// default to the working directory.
func requireSiteArgument(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name a site: %s", cmd.UseLine())
	}
	return nil
}

// newSiteLoader returns the loader for cmd, with those of --variant, --torque-version and --slurm-version that it has.
func newSiteLoader(cmd *cobra.Command) siteload.Loader {
	getValue := func(name string) string {
		if flag := cmd.Flag(name); flag != nil {
			return flag.Value.String()
		}
		return ""
	}
	return siteload.Loader{
		Command:       cmd.Name(),
		Stderr:        cmd.ErrOrStderr(),
		Variant:       getValue(variantFlagName),
		TorqueVersion: getValue(torqueVersionFlagName),
		SlurmVersion:  getValue(slurmVersionFlagName),
	}
}
