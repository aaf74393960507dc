package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Showconfig is the output of Maui's showconfig: its process id and its current parameters.
type Showconfig string

// ReadShowconfig queries the running Maui. It fails if Maui does not answer or refuses the caller.
func (c Cluster) ReadShowconfig(ctx context.Context) (Showconfig, error) {
	output, err := c.RunQuery(ctx, "showconfig")
	if err != nil {
		return "", err
	}
	if Showconfig(output).GetPID() == "" {
		return "", errors.New("showconfig printed no configuration")
	}
	return Showconfig(output), nil
}

// GetPID returns the process id that Maui reports for itself, or "".
func (s Showconfig) GetPID() string {
	_, rest, _ := strings.Cut(string(s), "(PID: ")
	pid, _, _ := strings.Cut(rest, ")")
	return pid
}

// LoadCluster parses s into a cluster that has only the running Maui's parameters.
func (s Showconfig) LoadCluster() (*policy.Cluster, error) {
	cluster := &policy.Cluster{}
	return cluster, maui.ReadShowconfig(cluster, &policy.StatementLog{}, diag.Decode("<showconfig>", string(s)))
}

// RestartMaui runs command with sh, and fails for a non-zero exit status. It does not check that Maui restarted. The command
// comes from the admin, never from a policy.
func (c Cluster) RestartMaui(ctx context.Context, command string) error {
	output, err := c.Run(ctx, "sh", "-c", command)
	if err == nil && output.Status != 0 {
		err = fmt.Errorf("%q: %s", command, output.ErrorMessage())
	}
	return err
}
