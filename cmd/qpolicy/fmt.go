package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang"
)

func newFmtCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fmt [PATH...]",
		Short: "Format policy files, preserving comments",
		Long: `Format .qp files in place, and print the name of each that changed. A PATH is a file
or a directory (default: the working directory). "-" formats standard input to
standard output. A file with a syntax error is not changed.`,
	}
	isCheckOnly := cmd.Flags().Bool("check", false, "write nothing; print a diff, and exit with status 1 if there is one")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		names, err := expandPolicyPaths(defaultToWorkingDirectory(args))
		if err != nil {
			return err
		}
		allPassed := true
		for _, name := range names {
			passed, err := formatFile(cmd, name, *isCheckOnly)
			if err != nil {
				return err
			}
			allPassed = allPassed && passed
		}
		return toExitError(allPassed, nil)
	}
	return cmd
}

// expandPolicyPaths replaces each directory in paths with its policy files, of which there must be at least one. It keeps "-"
// and each path that ends in .qp, and fails for any other file.
func expandPolicyPaths(paths []string) ([]string, error) {
	var names []string
	for _, path := range paths {
		if path == "-" || filepath.Ext(path) == ".qp" {
			names = append(names, path)
			continue
		}
		files := listPolicyFiles(path)
		if len(files) == 0 {
			return nil, fmt.Errorf("%s: not a .qp file, or a directory that contains one", path)
		}
		names = append(names, files...)
	}
	return names, nil
}

// listPolicyFiles returns the regular, non-hidden .qp files in directory, or nil if it cannot be read.
func listPolicyFiles(directory string) []string {
	entries, _ := os.ReadDir(directory)
	var names []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".qp" && !strings.HasPrefix(entry.Name(), ".") && entry.Type().IsRegular() {
			names = append(names, filepath.Join(directory, entry.Name()))
		}
	}
	return names
}

// formatFile rewrites one file in place and prints its name if it changes; for "-" it prints the text, and with
// isCheckOnly a diff. passed is false for a syntax error, or for a difference if isCheckOnly is set.
func formatFile(cmd *cobra.Command, name string, isCheckOnly bool) (passed bool, err error) {
	file, err := source.ReadFile(osfs.FS{}, name)
	if err != nil {
		return false, err
	}
	formatted, syntaxErrors := lang.Format(file)
	out := cmd.OutOrStdout()
	switch {
	case len(syntaxErrors) > 0:
		cmd.PrintErr(format.RenderFindings(syntaxErrors))
		return false, nil
	case isCheckOnly:
		_, err = io.WriteString(out, emit.RenderUnifiedDiff(name, file.Text, formatted))
		return formatted == file.Text, err
	case name == "-":
		_, err = io.WriteString(out, file.Encode(formatted))
	case formatted != file.Text:
		if err := osfs.WriteFile(name, []byte(file.Encode(formatted))); err != nil {
			return false, err
		}
		_, err = fmt.Fprintln(out, name)
	}
	return true, err
}
