package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/qpolicy/qpolicy/compile/lint/siterules"
)

const trySiteRules = "__try-site-rules"

// newTrySiteRulesCommand returns the hidden command that evaluates a site's own lint rules, which are written in CUE,
// under time and memory limits.
func newTrySiteRulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:    trySiteRules,
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return siterules.EvaluateWithLimits(cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

// runSiteRulesSubprocess implements siterules.RunSubprocess by running this executable again, with request as its
// standard input. The error for a child that fails has its exit status or signal, and the first line of its standard error.
func runSiteRulesSubprocess(request io.Reader) (output []byte, err error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	child := exec.Command(executable, trySiteRules) //nolint:noctx // it limits its own time
	child.Stdin = request
	output, err = child.Output()
	if exitError, ok := errors.AsType[*exec.ExitError](err); ok && len(exitError.Stderr) > 0 {
		firstLine, _, _ := strings.Cut(string(exitError.Stderr), "\n")
		err = fmt.Errorf("%w: %s", err, firstLine)
	}
	return output, err
}
