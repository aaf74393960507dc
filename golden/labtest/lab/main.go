//go:build linux

// Command lab boots installed Torque and Maui daemons on a site, and runs a command on the head node.
//
//	lab SITE_DIRECTORY COMMAND [ARGUMENT...]
//
// SITE_DIRECTORY contains nodes and, optionally, server.qmgr and maui.cfg. The server is named head.
// The daemons come from $TORQUE_PREFIX and $MAUI_PREFIX, and must be built to keep their state in
// /var/spool/torque and /var/spool/maui. Torque 2.5 gets no pbs_mom, so it runs no jobs. If $LAB_MOM_FILES names
// the output directory of a build, each pbs_mom starts on the configuration that mom.hosts gives it.
//
// It needs root. Everything runs in private namespaces with only a loopback interface, and ends when
// COMMAND exits or after $LAB_TIMEOUT seconds (300). /tmp is private, except for SITE_DIRECTORY, the
// working directory, and the colon-separated directories in $LAB_KEEP. COMMAND can use:
//
//	as-user user01 qsub ...   users user01 to user06, two in each of group01 to group03
//	restart-maui              after a change to /var/spool/maui/maui.cfg
//	/tmp/fake/NODE/loadavg    and meminfo: rewrite in place to change what a node reports
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const defaultTimeout = 300 * time.Second

func main() {
	log.SetFlags(0)
	log.SetPrefix("lab: ")
	if len(os.Args) < 3 || os.Getenv("TORQUE_PREFIX") == "" || os.Getenv("MAUI_PREFIX") == "" {
		log.Fatal("usage: TORQUE_PREFIX=... MAUI_PREFIX=... lab SITE_DIRECTORY COMMAND [ARGUMENT...]")
	}
	run := reexecuteInNamespaces
	if os.Getenv("IN_LAB") != "" {
		run = bootAndRunCommand
	}
	err := run()
	if exit, isExit := errors.AsType[*exec.ExitError](err); isExit && exit.Exited() {
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		log.Fatal(err)
	}
}

// reexecuteInNamespaces runs this program again in new namespaces, with IN_LAB=1 and TZ=UTC, and kills it after $LAB_TIMEOUT
// seconds or defaultTimeout. The kernel kills every daemon when it exits.
func reexecuteInNamespaces() error {
	timeout := defaultTimeout
	if seconds := os.Getenv("LAB_TIMEOUT"); seconds != "" {
		var err error
		if timeout, err = time.ParseDuration(seconds + "s"); err != nil {
			return fmt.Errorf("LAB_TIMEOUT: %w", err)
		}
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	// The shell stays process 1, and reaps orphaned daemons.
	arguments := []string{"--net", "--uts", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", `"$@"; exit $?`, "sh", executable}
	command := exec.CommandContext(ctx, "unshare", append(arguments, os.Args[1:]...)...)
	command.Env = append(os.Environ(), "IN_LAB=1", "TZ=UTC")
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // the cluster ends with this process
	err = runAttached(command)
	if ctx.Err() != nil {
		return fmt.Errorf("timed out after %s (LAB_TIMEOUT)", timeout)
	}
	return err
}

// bootAndRunCommand sets up the head node, starts Torque and Maui on the site in os.Args[1], and runs the remaining
// arguments as a command. It must run inside the new namespaces.
func bootAndRunCommand() error {
	siteDirectory, err := filepath.Abs(os.Args[1])
	if err != nil {
		return err
	}
	workingDirectory, err := os.Getwd()
	if err != nil {
		return err
	}
	nodes, err := readNodes(filepath.Join(siteDirectory, "nodes"))
	if err != nil {
		return err
	}
	path := os.ExpandEnv("/tmp/bin:$TORQUE_PREFIX/bin:$TORQUE_PREFIX/sbin:$MAUI_PREFIX/bin:$MAUI_PREFIX/sbin:$PATH")
	if err := os.Setenv("PATH", path); err != nil {
		return err
	}
	keptDirectories := append(strings.Split(os.Getenv("LAB_KEEP"), ":"), siteDirectory, workingDirectory)
	if err := setUpHost(keptDirectories, nodes); err != nil {
		return err
	}
	if err := startTorque(siteDirectory, nodes); err != nil {
		return err
	}
	if err := startMaui(siteDirectory); err != nil {
		return err
	}
	command := exec.Command(os.Args[2], os.Args[3:]...)
	command.Dir = workingDirectory
	return runAttached(command)
}

// runAttached runs command with this process's standard streams.
func runAttached(command *exec.Cmd) error {
	command.Stdin = os.Stdin
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	return command.Run()
}
