package apply

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/apply/internal/daemontest"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/planner"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/engine/plan"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// The change from oldPolicy to newPolicy has a step of every kind.
const (
	oldPolicy = `cluster lab { server = head, admins = [root], default_queue = batch }
nodes small { hosts = "n[1-2]", cores = 2, features = [slow] }
nodes big { hosts = "n3", cores = 4 }
nodes spare { hosts = "n4", cores = 2 }
queue batch { runs_on = [small, big], max { walltime = 2h, cores = 4 }, default { walltime = 1h } }
queue old { runs_on = [spare], max { cores = 2 } }
maui { RMPOLLINTERVAL = 2s }
`
	newPolicy = `cluster lab { server = head, admins = [root, user01], default_queue = batch }
nodes small { hosts = "n[1-2]", cores = 2, features = [fast] }
nodes big { hosts = "n3", cores = 4 }
queue batch { runs_on = [small, big], max { walltime = 4h }, default { walltime = 1h } }
queue wide { runs_on = [big], max { cores = 4 } }
maui { RMPOLLINTERVAL = 3s }
`
)

// fakeCluster is a head node with a fake pbs_server and a fake Maui, and a Session that uses them.
type fakeCluster struct {
	*Session
	t         *testing.T
	server    *daemontest.Server
	jobCounts map[string]int // by queue or node name
	log       strings.Builder

	mauiPID        int    // 0 if Maui is down
	loadedMauiText string // maui.cfg as Maui read it at its last start
	changeparam    string // a line of showconfig that overrides maui.cfg until the next restart
	restartCount   int
	reservations   daemontest.Reservations
	checkpoint     daemontest.Reservations // the reservations after a restart, as after kill -9
	setresOffset   time.Duration           // added to the times of setres, as in another time zone

	modificationCount int
	// injectFault, if set, is called in place of each modification. It may call modify to make it.
	injectFault func(index int, modify func() client.Output) client.Output
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireError(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Fatalf("actual error %v, expected one with %q", err, expected)
	}
}

// newFakeCluster returns a cluster that runs oldPolicy, with a Session for root that has AllowDelete and a RestartCommand. Its
// maui.cfg starts with a comment that is not valid UTF-8.
func newFakeCluster(t *testing.T) *fakeCluster {
	f := &fakeCluster{t: t, server: daemontest.NewServer(), jobCounts: map[string]int{}, mauiPID: 100}
	directory := t.TempDir()
	f.Session = &Session{
		Cluster: client.Cluster{
			Run:            f.runProgram,
			SpoolDirectory: directory,
			MauiPath:       filepath.Join(directory, "maui.cfg"),
			Caller:         client.Caller{User: "root", Host: "head"},
		},
		StateDirectory: filepath.Join(directory, "state"),
		RestartCommand: "restart-maui",
		RestartTimeout: time.Millisecond,
		AllowDelete:    true,
		ReplaceFile:    f.replaceFile,
		Progress:       &f.log,
	}
	requireNoError(t, os.MkdirAll(filepath.Join(directory, "server_priv", "queues"), 0o700))
	initial := sitetest.LoadPolicy(t, oldPolicy).Cluster
	for _, step := range plan.ComputeExact(&policy.Cluster{LoadedComponents: initial.LoadedComponents}, initial).Steps {
		command, err := planner.FormatCommand(step)
		requireNoError(t, err)
		f.runQmgr(command)
	}
	f.loadedMauiText = "# caf\xe9, in Latin-1\n" + maui.FormatConfig(initial)
	f.writeFile(f.Cluster.MauiPath, f.loadedMauiText)
	return f
}

// newFailure returns the output of a program that prints message to standard error, and exits with 2.
func newFailure(message string) client.Output { return client.Output{Stderr: message, Status: 2} }

// runModification counts a modification, and makes it unless injectFault intervenes.
func (f *fakeCluster) runModification(modify func() client.Output) client.Output {
	f.modificationCount++
	if f.injectFault != nil {
		return f.injectFault(f.modificationCount, modify)
	}
	return modify()
}

// replaceFile writes a file as one modification, so that a fault can be injected. An injected failure is returned as
// os.ErrPermission.
func (f *fakeCluster) replaceFile(path string, content []byte) error {
	output := f.runModification(func() client.Output {
		f.writeFile(path, string(content))
		return client.Output{}
	})
	if output.Status != 0 {
		return os.ErrPermission
	}
	return nil
}

// runProgram implements client.Runner for the client programs of Torque and Maui, and for the restart command. Any other
// program exits with status 2. Each command that changes state goes through runModification.
func (f *fakeCluster) runProgram(_ context.Context, program string, args ...string) (client.Output, error) {
	switch {
	case program == "qmgr" && args[1] == "print server":
		return client.Output{Stdout: f.server.FormatServer(f.Cluster.Caller.User == "root")}, nil
	case program == "qmgr":
		return f.runModification(func() client.Output { return f.runQmgr(args[1]) }), nil
	case program == "pbsnodes" && args[0] == "-a":
		return f.listNodes(args[1:]), nil
	case program == "pbsnodes" && args[0] == "-o":
		return f.runModification(func() client.Output { return f.runQmgr("set node " + args[1] + " state = offline") }), nil
	case program == "pbsnodes" && args[0] == "-N":
		return f.runModification(func() client.Output { return f.runQmgr("set node " + args[2] + ` note = "` + args[1] + `"`) }), nil
	case program == "qstat":
		var report strings.Builder
		for _, queue := range f.server.ListQueueNames() {
			fmt.Fprintf(&report, "Queue: %s\n    total_jobs = %d\n\n", queue, f.jobCounts[queue])
		}
		return client.Output{Stdout: report.String()}, nil
	case program == "showconfig" && f.mauiPID == 0:
		return newFailure("cannot connect"), nil
	case program == "showconfig": // the reader takes the first value of a parameter
		return client.Output{Stdout: fmt.Sprintf("# Maui version 3.3.1 (PID: %d)\n%s\n%s", f.mauiPID, f.changeparam, f.loadedMauiText)}, nil
	case slices.Contains([]string{"showres", "diagnose", "setres", "releaseres"}, program):
		return f.runReservationProgram(program, args), nil
	case program == "sh" && args[1] == "restart-maui":
		return f.runModification(f.restartMaui), nil
	}
	return newFailure("not found"), nil
}

// runReservationProgram runs showres, diagnose, setres or releaseres. All fail while Maui is down, and the last two count as
// modifications.
func (f *fakeCluster) runReservationProgram(program string, args []string) client.Output {
	switch {
	case f.mauiPID == 0:
		return newFailure("cannot connect")
	case program == "showres":
		return client.Output{Stdout: f.reservations.FormatShowres()}
	case program == "diagnose":
		return client.Output{Stdout: f.reservations.FormatDiagnose(args[1])}
	}
	return f.runModification(func() client.Output {
		if program == "setres" {
			f.createReservation(args...)
		} else {
			f.reservations.Release(args[0])
		}
		return client.Output{}
	})
}

// createReservation runs setres without counting it as a modification.
func (f *fakeCluster) createReservation(setresArguments ...string) {
	f.reservations.Create(setresArguments, f.server.NodeNames, f.setresOffset)
}

// restartMaui simulates a restart after kill -9: Maui gets a new process id, reads maui.cfg, loses any changeparam, and has the
// reservations of its checkpoint. If maui.cfg contains "elsewhere", Maui stays down, without an error.
func (f *fakeCluster) restartMaui() client.Output {
	f.restartCount++
	f.loadedMauiText = f.readMauiConfig()
	f.changeparam = ""
	f.reservations = slices.Clone(f.checkpoint)
	f.mauiPID = 100 + f.restartCount
	if strings.Contains(f.loadedMauiText, "elsewhere") {
		f.mauiPID = 0
	}
	return client.Output{}
}

// runQmgr executes one qmgr command, and rewrites the files of server_priv. It does not count as a modification. The
// deletion of an object that has jobs fails the test.
func (f *fakeCluster) runQmgr(command string) client.Output {
	if words := strings.Fields(command); words[0] == "delete" && f.jobCounts[words[2]] > 0 {
		f.t.Errorf("%s: it has jobs", command)
	}
	if err := f.server.Execute(command); err != nil {
		return newFailure(err.Error())
	}
	for name, content := range f.server.FormatStateFiles() {
		f.writeFile(filepath.Join(filepath.Dir(f.StateDirectory), "server_priv", name), content)
	}
	return client.Output{}
}

// listNodes returns the output of "pbsnodes -a" for the named nodes, or for all nodes if names is empty. It omits unknown
// nodes, and returns a failure if none remains.
func (f *fakeCluster) listNodes(names []string) client.Output {
	if len(names) == 0 {
		names = f.server.NodeNames
	}
	if report := f.server.FormatNodes(names, f.jobCounts); report != "" {
		return client.Output{Stdout: report}
	}
	return newFailure("pbsnodes: Unknown node")
}

// writeFile replaces a file, unless it has that content already. It removes the file instead of truncating it, because
// ext4 would then flush it to disk on close.
func (f *fakeCluster) writeFile(path, content string) {
	if existing, err := os.ReadFile(path); err == nil && string(existing) == content {
		return
	}
	requireNoError(f.t, os.RemoveAll(path))
	requireNoError(f.t, os.WriteFile(path, []byte(content), 0o600))
}

func (f *fakeCluster) readMauiConfig() string {
	content, err := os.ReadFile(f.Cluster.MauiPath)
	requireNoError(f.t, err)
	return string(content)
}

// dumpState returns, as text, everything that a rollback must restore: Torque's configuration, maui.cfg on disk and as Maui
// loaded it, whether Maui runs, and its reservations.
func (f *fakeCluster) dumpState() string {
	return fmt.Sprintln(f.server.FormatServer(true), f.server.FormatStateFiles(), f.server.FormatNodes(f.server.NodeNames, nil),
		f.readMauiConfig(), f.loadedMauiText, f.mauiPID != 0, f.reservations.FormatDefinitions())
}

// requireState fails the test unless dumpState returns expected.
func (f *fakeCluster) requireState(expected string) {
	f.t.Helper()
	if actual := f.dumpState(); actual != expected {
		f.t.Fatalf("%s\n%s", emit.RenderUnifiedDiff("state", expected, actual), &f.log)
	}
}

// requireNoChanges fails the test unless the plan from the cluster to policyText is empty.
func (f *fakeCluster) requireNoChanges(policyText string) {
	f.t.Helper()
	proposal, err := f.proposePolicy(policyText)
	requireNoError(f.t, err)
	if !proposal.IsEmpty() {
		f.t.Fatalf("the plan is not empty: %+v\n%s", proposal.Changes, &f.log)
	}
}

// requireLog fails unless the progress output has the expected text, and then clears that output.
func (f *fakeCluster) requireLog(expected string) {
	f.t.Helper()
	if !strings.Contains(f.log.String(), expected) {
		f.t.Fatalf("expected %q in:\n%s", expected, &f.log)
	}
	f.log.Reset()
}

// readLive returns the fake's current configuration, as f.Cluster.Caller can read it.
func (f *fakeCluster) readLive() client.Configuration {
	live, err := f.Cluster.ReadConfiguration(f.t.Context())
	requireNoError(f.t, err)
	return live
}

func (f *fakeCluster) proposePolicy(policyText string) (*planner.Proposal, error) {
	return f.ProposeApply(f.t.Context(), f.readLive(), sitetest.LoadPolicy(f.t, policyText))
}

// applyPolicyWithContext proposes, checks and executes the apply of policyText, and returns the first error.
func (f *fakeCluster) applyPolicyWithContext(ctx context.Context, policyText string) error {
	proposal, err := f.proposePolicy(policyText)
	if err == nil {
		err = f.Check(proposal)
	}
	if err != nil {
		return err
	}
	return f.Execute(ctx, proposal)
}

// applyPolicy is applyPolicyWithContext with the test's context.
func (f *fakeCluster) applyPolicy(policyText string) error {
	return f.applyPolicyWithContext(f.t.Context(), policyText)
}

// rollBack proposes and executes a rollback of the last apply.
func (f *fakeCluster) rollBack() error {
	proposal, err := f.ProposeRollback(f.t.Context())
	if err != nil {
		return err
	}
	return f.Execute(f.t.Context(), proposal)
}
