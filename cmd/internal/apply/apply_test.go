package apply

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/cmd/internal/backup"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
)

// requireRollbackAtEachModification runs test in a parallel subtest, on a new cluster, for each modifying command in the
// apply of newPolicy, with the command's index from 1. It then requires that the cluster is in its initial state, with an empty
// plan to oldPolicy.
func requireRollbackAtEachModification(t *testing.T, test func(f *fakeCluster, index int)) {
	reference := newFakeCluster(t)
	requireNoError(t, reference.applyPolicy(newPolicy))
	if reference.modificationCount < 15 {
		t.Fatalf("only %d modifications", reference.modificationCount)
	}
	for index := 1; index <= reference.modificationCount; index++ {
		t.Run(fmt.Sprint(index), func(t *testing.T) {
			t.Parallel()
			f := newFakeCluster(t)
			initial := f.dumpState()
			test(f, index)
			f.requireState(initial)
			f.requireNoChanges(oldPolicy)
		})
	}
}

// injectFaultAt makes the cluster call fault in place of its faultIndex-th modification. fault may call modify to make that
// modification. faultIndex counts from 1 at the creation of the cluster. It replaces any earlier fault.
func (f *fakeCluster) injectFaultAt(faultIndex int, fault func(modify func() client.Output) client.Output) {
	f.injectFault = func(index int, modify func() client.Output) client.Output {
		if index == faultIndex {
			return fault(modify)
		}
		return modify()
	}
}

// crashAfter calls run, and aborts it with a panic right after the modification with the given index, so that no rollback runs.
// It fails the test if run returns before that modification.
func (f *fakeCluster) crashAfter(index int, run func() error) {
	f.injectFaultAt(index, func(modify func() client.Output) client.Output {
		modify()
		panic(f)
	})
	defer func() {
		if cause := recover(); cause != any(f) {
			f.t.Fatalf("no crash at modification %d: %v", index, cause)
		}
	}()
	requireNoError(f.t, run())
}

func TestApply_FailedCommandRollsBack(t *testing.T) {
	requireRollbackAtEachModification(t, func(f *fakeCluster, index int) {
		f.injectFaultAt(index, func(func() client.Output) client.Output { return newFailure("no") })
		requireError(f.t, f.applyPolicy(newPolicy), "has been rolled back")
	})
}

func TestApply_SilentFailureRollsBack(t *testing.T) {
	requireRollbackAtEachModification(t, func(f *fakeCluster, index int) {
		f.injectFaultAt(index, func(func() client.Output) client.Output { return client.Output{} })
		requireError(f.t, f.applyPolicy(newPolicy), "has been rolled back")
	})
}

func TestApply_InterruptRollsBack(t *testing.T) {
	requireRollbackAtEachModification(t, func(f *fakeCluster, index int) {
		ctx, cancel := context.WithCancel(f.t.Context())
		defer cancel()
		f.injectFaultAt(index, func(modify func() client.Output) client.Output {
			cancel()
			return modify()
		})
		requireError(f.t, f.applyPolicyWithContext(ctx, newPolicy), "interrupted\nThe change was not applied")
	})
}

func TestApply_CrashIsDetectedAndRolledBack(t *testing.T) {
	requireRollbackAtEachModification(t, func(f *fakeCluster, index int) {
		f.crashAfter(index, func() error { return f.applyPolicy(newPolicy) })
		requireError(f.t, f.applyPolicy(newPolicy), "has not finished")
		f.RestartCommand = "" // the backup has it
		requireNoError(f.t, f.rollBack())
	})
}

func TestApply_PersistentFailureReportsState(t *testing.T) {
	f := newFakeCluster(t)
	initial := f.dumpState()
	f.injectFault = func(index int, modify func() client.Output) client.Output {
		if index > 4 {
			return newFailure("cannot connect")
		}
		return modify()
	}
	requireError(t, f.applyPolicy(newPolicy), "may be half changed")
	f.injectFault = nil
	requireNoError(t, f.rollBack())
	f.requireState(initial)
}

func TestApply_ErrorMessageAfterSuccessfulCommand(t *testing.T) {
	f := newFakeCluster(t)
	f.injectFaultAt(3, func(modify func() client.Output) client.Output {
		modify()
		return newFailure("Warning")
	})
	requireNoError(t, f.applyPolicy(newPolicy))
	f.requireNoChanges(newPolicy)
}

// The readers skip an attribute that is not in the catalogue, so only the raw comparison can see this.
func TestApply_SideEffectOutsideCatalogueRollsBack(t *testing.T) {
	f := newFakeCluster(t)
	f.runQmgr("set server vendor_option = a")
	initial := f.dumpState()
	f.injectFaultAt(1, func(modify func() client.Output) client.Output {
		f.runQmgr("set server vendor_option = b")
		return modify()
	})
	requireError(t, f.applyPolicy(newPolicy), `vendor_option is "b", expected "a"`)
	f.requireState(initial)
}

func TestApply_MauiDoesNotStart(t *testing.T) {
	f := newFakeCluster(t)
	initial := f.dumpState()
	otherServer := strings.Replace(oldPolicy, "head", "elsewhere", 1)
	requireError(t, f.applyPolicy(otherServer), "which is you")
	f.Cluster.Caller.User = "another"
	requireError(t, f.applyPolicy(otherServer), "no answer from Maui")
	f.requireState(initial)
	f.RestartCommand = "misspelled"
	requireError(t, f.applyPolicy(newPolicy), "has been rolled back")
	f.requireState(initial)
}

func TestApply_KeepsQueueAndNodeWithJobs(t *testing.T) {
	f := newFakeCluster(t)
	initial := f.dumpState()
	f.jobCounts = map[string]int{"old": 1, "n4": 1}
	requireNoError(t, f.applyPolicy(newPolicy))
	if f.server.Objects["queue old"]["enabled"] != "False" || f.server.Objects["node n4"]["state"] != "offline" ||
		strings.Count(f.log.String(), "Not deleted") != 2 || strings.Contains(f.log.String(), "verified") {
		t.Fatal(&f.log)
	}
	clear(f.jobCounts)
	requireNoError(t, f.applyPolicy(newPolicy))
	f.requireNoChanges(newPolicy)
	requireNoError(t, f.rollBack())
	requireNoError(t, f.rollBack())
	f.requireState(initial)
}

func TestApply_NPChangeRestartsMaui(t *testing.T) {
	f := newFakeCluster(t)
	moreCores := strings.Replace(oldPolicy, `"n3", cores = 4`, `"n3", cores = 8`, 1)
	requireNoError(t, f.applyPolicy(moreCores))
	requireNoError(t, f.rollBack())
	if f.restartCount != 2 {
		t.Errorf("Maui restarted %d times, expected once for the apply and once for the rollback", f.restartCount)
	}
}

func TestApply_ServerRestartIsNotCalledVerified(t *testing.T) {
	f := newFakeCluster(t)
	requireNoError(t, f.applyPolicy(oldPolicy+"torque { max_threads = 9 }"))
	f.requireLog("Applied, with these exceptions:\n  Part of the change takes effect only when pbs_server restarts.")
}

func TestApply_OfflineStateAndNote(t *testing.T) {
	f := newFakeCluster(t)
	initial := f.dumpState()
	retired := oldPolicy + `host "n[1-2]" { torque { state = offline, note = "retired, \"for now\"; it's #1" } }`
	requireNoError(t, f.applyPolicy(retired))
	f.requireLog("Applied and verified.")
	for _, node := range []string{"node n1", "node n2"} {
		if attributes := f.server.Objects[node]; attributes["state"] != "offline" || attributes["note"] != `retired, "for now"; it's #1` {
			t.Errorf("%s: %q", node, attributes)
		}
	}
	f.requireNoChanges(retired)
	requireNoError(t, f.rollBack())
	f.requireState(initial)

	f.injectFaultAt(f.modificationCount+3, func(func() client.Output) client.Output { return newFailure("no") })
	requireError(t, f.applyPolicy(retired), "has been rolled back")
	f.requireState(initial)
}

func TestProposeApply_ChangeparamDrift(t *testing.T) {
	f := newFakeCluster(t)
	f.changeparam = "BACKFILLPOLICY[0] NONE"
	proposal, err := f.proposePolicy(oldPolicy)
	requireNoError(t, err)
	var output strings.Builder
	requireNoError(t, proposal.WriteText(&output))
	if proposal.IsEmpty() || !strings.Contains(output.String(), "BACKFILLPOLICY: NONE -> unset") {
		t.Fatal(&output)
	}
	requireNoError(t, f.applyPolicy(oldPolicy))
	f.requireLog("restarting Maui: restart-maui\nApplied and verified.")
	f.requireNoChanges(oldPolicy)
	requireNoError(t, f.rollBack())
	f.requireLog(`Not restored: Maui ran with "BACKFILLPOLICY[0] NONE"`)
}

func TestProposeApply_UnreadIncludeIsNotDrift(t *testing.T) {
	f := newFakeCluster(t)
	f.writeFile(f.Cluster.MauiPath, f.loadedMauiText+"#INCLUDE ../limits.cfg\n")
	f.changeparam = "BACKFILLPOLICY[0] NONE"
	f.requireNoChanges(oldPolicy)
}

func TestCheck_Refusals(t *testing.T) {
	for expected, prepare := range map[string]func(*fakeCluster){
		"--allow-delete": func(f *fakeCluster) { f.AllowDelete = false },
		"--restart-maui": func(f *fakeCluster) { f.RestartCommand = "" },
		"--maui-cfg":     func(f *fakeCluster) { f.Cluster.MauiPath = "" },
		"which is you": func(f *fakeCluster) {
			f.Cluster.Caller.User = "user05"
			f.runQmgr("set server managers += user05@*")
		},
		"a rollback could not restore server": func(f *fakeCluster) { f.server.Objects["server"]["comment"] = `it's "both"` },
		"another apply is running": func(f *fakeCluster) {
			lock, err := backup.AcquireLock(f.StateDirectory)
			requireNoError(t, err)
			t.Cleanup(func() { requireNoError(t, lock.Close()) })
		},
	} {
		f := newFakeCluster(t)
		prepare(f)
		requireError(t, f.applyPolicy(newPolicy), expected)
		if f.modificationCount > 0 {
			t.Errorf("%s: %d modifications were made", expected, f.modificationCount)
		}
	}
}

func TestExecute_ClusterChangedSincePlan(t *testing.T) {
	for _, modify := range []func(*fakeCluster){
		func(f *fakeCluster) { f.runQmgr("set queue batch resources_max.procct = 3") },
		func(f *fakeCluster) { f.runQmgr("set node n1 np = 9") },
		func(f *fakeCluster) { f.writeFile(f.Cluster.MauiPath, f.loadedMauiText+"# more\n") },
	} {
		f := newFakeCluster(t)
		proposal, err := f.proposePolicy(newPolicy)
		requireNoError(t, err)
		modify(f)
		requireError(t, f.Execute(t.Context(), proposal), "changed since the plan")
		if f.modificationCount > 0 {
			t.Errorf("%d modifications were made", f.modificationCount)
		}
	}
}

func TestExecute_RefreshesFilterDigest(t *testing.T) {
	f := newFakeCluster(t)
	digestPath := filepath.Join(f.Cluster.SpoolDirectory, "site.digest")
	f.writeFile(digestPath, "# Generated by qpolicy.\n{\"format\":1}\n")
	f.writeFile(filepath.Join(f.Cluster.SpoolDirectory, "torque.cfg"), "SUBMITFILTER "+f.Cluster.SpoolDirectory+"/submit_filter\n")
	requireQueue := func(expected, unexpected string) {
		t.Helper()
		digest, err := os.ReadFile(digestPath)
		requireNoError(t, err)
		if !strings.Contains(string(digest), expected) || strings.Contains(string(digest), unexpected) {
			t.Errorf("expected queue %s and not %s in:\n%s", expected, unexpected, digest)
		}
	}
	requireNoError(t, f.applyPolicy(newPolicy))
	requireQueue(`"wide"`, `"old"`)
	requireNoError(t, f.rollBack())
	requireQueue(`"old"`, `"wide"`)
}
