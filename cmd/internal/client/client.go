// Package client accesses a running cluster. It runs the client programs of Torque and Maui, each with
// a timeout, and reads the daemons' files. Only the admin's own restart command goes through a shell.
package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// Cluster is a handle to the cluster that this host's client programs connect to.
type Cluster struct {
	Run            Runner
	SpoolDirectory string // Torque's spool directory; "" if this host has none
	MauiPath       string // the path of maui.cfg; "" if this host has none
	Caller         Caller // determines which attributes pbs_server shows
}

// Caller is the account that runs the client programs.
type Caller struct{ User, Host string }

// String returns "user@host".
func (c Caller) String() string { return c.User + "@" + c.Host }

// Runner runs a program and waits for it. It returns an error only if the program could not start or
// did not finish; a non-zero exit status is reported in Output. It must be safe for concurrent use.
type Runner func(ctx context.Context, program string, args ...string) (Output, error)

// Output is the result of a program that ran to completion.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// ErrorMessage returns Stderr on one line. If Stderr is empty, it returns "exit status N" for a
// non-zero Status, and "" otherwise.
func (o Output) ErrorMessage() string {
	message := strings.Join(strings.Fields(o.Stderr), " ")
	if message == "" && o.Status != 0 {
		return fmt.Sprintf("exit status %d", o.Status)
	}
	return message
}

var errProgramNotFound = errors.New("is not on PATH: run this on the cluster's head node")

// NewRunner returns a Runner that finds programs on PATH, and kills each one after timeout.
func NewRunner(timeout time.Duration) Runner {
	return func(ctx context.Context, program string, args ...string) (Output, error) {
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %s", timeout))
		defer cancel()
		var stdout, stderr bytes.Buffer
		command := exec.CommandContext(ctx, program, args...)
		command.Stdout = &stdout
		command.Stderr = &stderr
		// A daemon that the program starts may inherit its output pipes and keep them open.
		command.WaitDelay = time.Second
		// A separate process group keeps a Ctrl-C for qpolicy from interrupting the program.
		command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		err := command.Run()
		_, hasExited := errors.AsType[*exec.ExitError](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return Output{}, fmt.Errorf("%s: %w", program, context.Cause(ctx))
		case errors.Is(err, exec.ErrNotFound):
			return Output{}, fmt.Errorf("%s %w", program, errProgramNotFound)
		case err != nil && !hasExited && !errors.Is(err, exec.ErrWaitDelay):
			return Output{}, err
		}
		return Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: command.ProcessState.ExitCode()}, nil
	}
}

// RunQuery runs a program and returns its standard output. A non-zero exit status is an error.
func (c Cluster) RunQuery(ctx context.Context, program string, args ...string) (string, error) {
	output, err := c.Run(ctx, program, args...)
	if err == nil && output.Status != 0 {
		err = fmt.Errorf("%s %s: %s", program, strings.Join(args, " "), output.ErrorMessage())
	}
	return output.Stdout, err
}

// RunQmgrCommand runs one qmgr command, and returns qmgr's error message as an error. The caller must
// read the result back: qmgr can report an error after a successful change, and none after a failure.
func (c Cluster) RunQmgrCommand(ctx context.Context, command string) error {
	output, err := c.Run(ctx, "qmgr", "-c", command)
	if message := output.ErrorMessage(); err == nil && message != "" {
		return errors.New(message)
	}
	return err
}

// SetNodeNote sets a node's note with pbsnodes, which, unlike qmgr, needs no quoting.
func (c Cluster) SetNodeNote(ctx context.Context, node, note string) error {
	_, err := c.RunQuery(ctx, "pbsnodes", "-N", note, node)
	return err
}

// MarkOffline adds offline to a node's state with pbsnodes, because qmgr rejects "state += offline".
func (c Cluster) MarkOffline(ctx context.Context, node string) error {
	_, err := c.RunQuery(ctx, "pbsnodes", "-o", node)
	return err
}
