// Package slurmtest runs a real Slurm controller, with its accounting database, for tests.
//
// The daemons get network, mount, host-name and process namespaces of their own. So they see no
// network but loopback, where every port is free; the users that a test creates exist only for
// them; and they all end with the one process that Start starts. Jobs run only after LoadWithNodes,
// which starts a slurmd for each node.
//
// Slurm's programs come from the bin and sbin directories of $SLURM_PREFIX, or else from $PATH.
package slurmtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/policy/slurm"
)

// waitTimeout limits each wait, so that a daemon that hangs fails its test with the logs.
const waitTimeout = 60 * time.Second

// A Lab is munged and MariaDB, and the slurmdbd and slurmctld that Load last started.
type Lab struct {
	dir, searchPath        string
	initPID                int // the first process of the namespaces
	users                  users
	accounting, controller *daemon
	loadCount              int
}

// Start starts munged and MariaDB, and ends everything when the test ends. Without the programs
// or the rights it skips the test, or fails it if QPOLICY_NEED_ALL is set.
func Start(t testing.TB) *Lab {
	t.Helper()
	programs := []string{"munged", "mariadbd", "mariadb-install-db", "unshare", "nsenter", "setpriv", "ip", "ss"}
	searchPath := os.Getenv("PATH")
	if prefix := os.Getenv("SLURM_PREFIX"); prefix != "" {
		_, err := os.Stat(filepath.Join(prefix, "sbin", "slurmctld"))
		requireNoError(t, err)
		searchPath = fmt.Sprintf("%s/bin:%[1]s/sbin:%s", prefix, searchPath)
	} else {
		programs = append(programs, "slurmdbd", "slurmctld", "sacctmgr", "scontrol", "sbatch")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			skipOrFail(t, "%s is not installed", program)
		}
	}
	if out, err := exec.CommandContext(t.Context(), "unshare", append(listNamespaceFlags(), "true")...).CombinedOutput(); err != nil {
		skipOrFail(t, "namespaces need root: %s", out)
	}
	// t.TempDir is closed to other users, and its name can be too long for a socket.
	dir, err := os.MkdirTemp("", "slurm")
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, os.RemoveAll(dir)) })
	requireNoError(t, os.Chmod(dir, 0o755))
	l := &Lab{dir: dir, searchPath: searchPath}
	for _, directory := range []string{"db", "etc", "log", "tmp"} {
		requireNoError(t, os.Mkdir(l.getPath(directory), 0o755))
	}
	requireNoError(t, os.Chmod(l.getPath("tmp"), 0o777))
	l.createNamespaces(t)

	l.writeFile(t, "munge.key", strings.Repeat("for tests ", 8), 0o600)
	munge := l.startDaemon(t, "munged", "--foreground", "--force", "--key-file="+l.getPath("munge.key"), "--socket="+l.getPath("munge"),
		"--pid-file="+l.getPath("munge.pid"), "--seed-file="+l.getPath("munge.seed"))
	// slurmdbd reads associations through a stored procedure, which needs the system tables.
	if out, err := l.Run("mariadb-install-db", "--no-defaults", "--user=root", "--datadir="+l.getPath("db"), "--skip-test-db", "--force",
		"--innodb-log-file-size=8M", "--innodb-flush-method=nosync", "--debug-no-sync"); err != nil {
		t.Fatalf("mariadb-install-db: %s", out)
	}
	database := l.startDaemon(t, "mariadbd", "--no-defaults", "--user=root", "--datadir="+l.getPath("db"), "--socket="+l.getPath("mariadb"),
		"--bind-address=127.0.0.1", "--skip-grant-tables", "--skip-name-resolve", "--innodb-log-file-size=8M",
		"--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync", "--innodb-file-per-table=0", "--debug-no-sync")
	munge.waitUntilSuccess(t, "test", "-S", l.getPath("munge"))
	database.waitUntilSuccess(t, "test", "-S", l.getPath("mariadb"))
	return l
}

// GetRelease returns the release of the lab's Slurm.
func (l *Lab) GetRelease(t testing.TB) slurm.Release {
	t.Helper()
	_, version, _ := strings.Cut(strings.TrimSpace(l.MustRun(t, "slurmctld", "-V")), " ")
	release, err := slurm.ParseRelease(version)
	requireNoError(t, err)
	return release
}

// skipOrFail skips the test, or fails it if QPOLICY_NEED_ALL is set.
func skipOrFail(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("QPOLICY_NEED_ALL") != "" {
		t.Fatalf("no real Slurm: "+format, args...)
	}
	t.Skipf("no real Slurm: "+format, args...)
}

// listNamespaceFlags returns the options of unshare that create the lab's namespaces.
func listNamespaceFlags() []string {
	return []string{"--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--mount-proc"}
}

// createNamespaces starts the first process of the namespaces, with the lab's own hosts, passwd and group files and the user
// root, and sets l.initPID. That process waits for its input to close, when the test ends or crashes; the kernel then ends
// every other process in them. If the setup fails, it calls skipOrFail.
func (l *Lab) createNamespaces(t testing.TB) {
	t.Helper()
	l.writeFile(t, "hosts", "127.0.0.1 localhost\n", 0o644)
	l.writeFile(t, "nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n", 0o644)
	l.AddUser(t, "root", "root")
	// With no address but 127.0.0.1, getaddrinfo takes a machine to have no IPv4.
	// Without quickack, each message to slurmdbd waits 40 ms for a delayed acknowledgement.
	const script = `ip link set lo up; ip address add 127.0.0.2/8 dev lo; hostname localhost
		ip route replace local 127.0.0.1 dev lo table local quickack 1
		for file in hosts nsswitch.conf passwd group; do mount --bind "$0/$file" "/etc/$file"; done
		echo; read -r _`
	cmd := exec.CommandContext(context.Background(), "unshare", append(listNamespaceFlags(), "sh", "-ec", script, l.dir)...)
	var errorOutput strings.Builder
	cmd.Stderr = &errorOutput
	input, err := cmd.StdinPipe()
	requireNoError(t, err)
	output, err := cmd.StdoutPipe()
	requireNoError(t, err)
	requireNoError(t, cmd.Start())
	end := func() { _, _ = input.Close(), cmd.Wait() }
	if _, err := output.Read(make([]byte, 1)); err != nil {
		end()
		skipOrFail(t, "cannot set the namespaces up: %s", &errorOutput)
	}
	t.Cleanup(end)
	child, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", cmd.Process.Pid))
	requireNoError(t, err)
	l.initPID, err = strconv.Atoi(strings.TrimSpace(string(child)))
	requireNoError(t, err)
}

// newCommand returns a command that runs args inside the lab's namespaces, in the directory of the loaded files, with
// only the lab's environment.
func (l *Lab) newCommand(ctx context.Context, args ...string) *exec.Cmd {
	enter := []string{"--target", strconv.Itoa(l.initPID), "--net", "--mount", "--uts", "--ipc", "--pid", "env", "--chdir", l.getPath("etc")}
	cmd := exec.CommandContext(ctx, "nsenter", append(enter, args...)...)
	// A MariaDB that starts deletes the temporary tables of any other in the same directory.
	cmd.Env = []string{"PATH=" + l.searchPath, "SLURM_CONF=" + l.getPath("etc/slurm.conf"), "TZ=UTC", "TMPDIR=" + l.getPath("tmp")}
	cmd.WaitDelay = time.Second
	return cmd
}

// Run runs a program as root, in the directory of the loaded files, and returns all that it printed. It kills the
// program after waitTimeout.
func (l *Lab) Run(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), waitTimeout)
	defer cancel()
	out, err := l.newCommand(ctx, args...).CombinedOutput()
	return string(out), err
}

// MustRun is Run for a command that must succeed.
func (l *Lab) MustRun(t testing.TB, args ...string) string {
	t.Helper()
	out, err := l.Run(args...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", args, err, out)
	}
	return out
}

// A daemon is a program that runs in the foreground, with its output in a file.
type daemon struct {
	lab   *Lab
	name  string
	ended chan struct{}
}

// startDaemon starts args in the background inside the namespaces, with its output in a new file log/PROGRAM. It does
// not wait until the daemon is ready.
func (l *Lab) startDaemon(t testing.TB, args ...string) *daemon {
	t.Helper()
	d := &daemon{lab: l, name: args[0], ended: make(chan struct{})}
	log, err := os.Create(l.getPath("log", d.name))
	requireNoError(t, err)
	cmd := l.newCommand(context.Background(), args...)
	cmd.Stdout = log
	cmd.Stderr = log
	requireNoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		_ = log.Close()
		close(d.ended)
	}()
	return d
}

// readLog returns the daemon's output so far, or "" if its log cannot be read.
func (d *daemon) readLog() string {
	text, _ := os.ReadFile(d.lab.getPath("log", d.name))
	return string(text)
}

// stop kills the daemon with SIGKILL and waits for it to exit, unless it has already exited. The daemon must have written its
// process ID inside the namespace to NAME.pid.
func (d *daemon) stop(t testing.TB) {
	t.Helper()
	select {
	case <-d.ended: // which has failed its own test, and need not fail the next
		return
	default:
	}
	out, err := d.lab.Run("sh", "-c", `kill -KILL "$(cat "$0")"`, d.lab.getPath(d.name+".pid"))
	if err != nil {
		t.Errorf("%s had ended: %s\n%s", d.name, out, d.readLog())
	}
	<-d.ended
}

// waitForPort waits until the daemon listens, because a client sleeps for a second or more after a refused
// connection.
func (d *daemon) waitForPort(t testing.TB, port string) {
	t.Helper()
	d.waitUntilSuccess(t, "sh", "-c", `ss -Hltn "sport = $0" | grep -q .`, port)
}

// waitUntilSuccess repeats a command until it succeeds. It fails the test if the daemon exits first, or after
// waitTimeout.
func (d *daemon) waitUntilSuccess(t testing.TB, probe ...string) {
	t.Helper()
	deadline := time.After(waitTimeout)
	for {
		out, err := d.lab.Run(probe...)
		if err == nil {
			return
		}
		select {
		case <-d.ended:
			t.Fatalf("%s ended:\n%s", d.name, d.readLog())
		case <-deadline:
			t.Fatalf("%s does not answer: %s\n%s", d.name, out, d.readLog())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// getPath returns the path of a file in the lab's temporary directory.
func (l *Lab) getPath(names ...string) string {
	return filepath.Join(append([]string{l.dir}, names...)...)
}

// writeFile writes a file in the lab's temporary directory.
func (l *Lab) writeFile(t testing.TB, name, text string, mode os.FileMode) {
	t.Helper()
	requireNoError(t, os.WriteFile(l.getPath(name), []byte(text), mode))
}

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
