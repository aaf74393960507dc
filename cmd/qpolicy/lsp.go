package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/cmd/internal/heapbudget"
	"github.com/qpolicy/qpolicy/cmd/internal/lsp"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
)

func newLSPCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server: diagnostics, completion, renaming and more",
		Long: `Serve the Language Server Protocol on standard input and output, for .qp policies,
maui.cfg, qmgr scripts, nodes files and Slurm's files. The editor starts this command;
see docs/editors.md for its configuration.`,
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.Bool("stdio", true, "accepted for editors that pass it; it is the only transport")
	isCheckSubprocess := flags.Bool("check-once", false, "internal: run one check in a subprocess of the server")
	flags.Lookup("check-once").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *isCheckSubprocess {
			heapbudget.SetBudget(defaultHeapBudget)
			return lsp.CheckOnce(osfs.FS{}, cmd.InOrStdin(), cmd.OutOrStdout())
		}
		executablePath, err := os.Executable()
		if err != nil {
			return err
		}
		stream := struct {
			io.ReadCloser
			io.Writer
		}{io.NopCloser(cmd.InOrStdin()), cmd.OutOrStdout()}
		err = lsp.Serve(cmd.Context(), stream, lsp.Config{
			Files: osfs.FS{}, Checker: []string{executablePath, "lsp", "--check-once"}, Version: getVersion(), Log: cmd.ErrOrStderr(),
		})
		if errors.Is(err, lsp.ErrExitBeforeShutdown) {
			cmd.PrintErrln("qpolicy:", err)
			return errCheckFailed
		}
		return err
	}
	return cmd
}
