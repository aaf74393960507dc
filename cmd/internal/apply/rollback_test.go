package apply

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/importer"
	"github.com/qpolicy/qpolicy/lang"
)

// importPolicy returns the policy that import writes for the cluster's current state.
func (f *fakeCluster) importPolicy() string {
	site, err := f.readLive().LoadSite()
	requireNoError(f.t, err)
	result, err := importer.Import(site)
	requireNoError(f.t, err)
	return result.Text
}

func TestRollback_AwkwardValueSurvivesImportApplyAndRollback(t *testing.T) {
	for _, value := range awkwardValues {
		t.Run(value, func(t *testing.T) {
			t.Parallel()
			f := newFakeCluster(t)
			f.server.Objects["server"]["mail_subject_fmt"] = value
			initial := f.dumpState()
			imported := f.importPolicy()
			f.requireNoChanges(imported)
			if !strings.Contains(imported, lang.Quote(value)) {
				t.Fatal(imported)
			}
			requireNoError(t, f.applyPolicy(oldPolicy+`torque { mail_subject_fmt = "new" }`))
			requireNoError(t, f.applyPolicy(imported))
			f.requireState(initial)
			requireNoError(t, f.rollBack())
			requireNoError(t, f.rollBack())
			f.requireState(initial)
		})
	}
}

func TestImport_UnreadableAttributesStayUnknown(t *testing.T) {
	f := newFakeCluster(t)
	f.runQmgr("set queue batch resources_default.neednodes = slow")
	importedByRoot := f.importPolicy()
	root := f.Cluster
	f.Cluster.Caller.User = "user01"
	f.Cluster.SpoolDirectory = ""
	f.requireNoChanges(importedByRoot)
	importedByUser := f.importPolicy()
	if !strings.HasPrefix(importedByUser, "# qpolicy: unknown procct, neednodes") {
		t.Fatal(importedByUser)
	}
	f.Cluster = root
	f.requireNoChanges(importedByUser)
}

func TestRollback_CrashAtEachModification(t *testing.T) {
	t.Parallel()
	reference := newFakeCluster(t)
	requireNoError(t, reference.applyPolicy(newPolicy))
	firstIndex := reference.modificationCount + 1
	requireNoError(t, reference.rollBack())
	for index := firstIndex; index <= reference.modificationCount; index++ {
		f := newFakeCluster(t)
		initial := f.dumpState()
		requireNoError(t, f.applyPolicy(newPolicy))
		f.crashAfter(index, f.rollBack)
		requireNoError(t, f.rollBack())
		f.requireState(initial)
	}
}

func TestRollback_KeepsLaterObjectsAndNodeMarks(t *testing.T) {
	f := newFakeCluster(t)
	f.runQmgr("set node n4 state = offline")
	f.runQmgr(`set node n4 note = "bad fan"`)
	initial := f.dumpState()
	requireNoError(t, f.applyPolicy(newPolicy))
	f.runQmgr("create queue later")
	f.runQmgr("set node n1 state = offline")
	f.log.Reset()
	requireNoError(t, f.rollBack())
	f.requireLog("with these exceptions:\n  Kept: the state of node n1 was changed after the backup.\n  Kept: queue later was created after the backup.\n")
	if output := f.runQmgr("delete queue later"); output.Status != 0 || f.server.Objects["node n1"]["state"] != "offline" {
		t.Fatal("the rollback undid a later change")
	}
	f.runQmgr("set node n1 state -= offline")
	f.requireState(initial)
}

func TestRollback_SavesReplacedState(t *testing.T) {
	f := newFakeCluster(t)
	initial := f.dumpState()
	requireNoError(t, f.applyPolicy(newPolicy))
	f.runQmgr("set server keep_completed = 77")
	f.writeFile(f.Cluster.MauiPath, f.readMauiConfig()+"USERCFG[user05] MAXJOB=9\n")
	f.restartMaui()
	edited := f.dumpState()
	requireNoError(t, f.rollBack())
	f.requireState(initial)

	proposal, err := f.ProposeRestore(t.Context(), filepath.Join(f.StateDirectory, "replaced-000001.json"))
	requireNoError(t, err)
	requireNoError(t, f.Check(proposal))
	requireNoError(t, f.Execute(t.Context(), proposal))
	f.requireState(edited)
	requireNoError(t, f.rollBack())
	f.requireState(initial)
}

func TestRollback_ReportsWhatQmgrCannotRestore(t *testing.T) {
	for expected, policyText := range map[string]string{
		`Not restored: node n3: gpus is "2", expected unset.`: strings.Replace(oldPolicy, `"n3", cores = 4`, `"n3", cores = 4, gpus = 2`, 1),
		"Not restored: the order of the nodes.":               strings.Replace(oldPolicy, `"n[1-2]"`, "n2", 1),
	} {
		f := newFakeCluster(t)
		requireNoError(t, f.applyPolicy(policyText))
		f.log.Reset()
		requireError(t, f.rollBack(), "still differs from the backup")
		if strings.Contains(f.log.String(), "verified") {
			t.Error(&f.log)
		}
		f.requireLog(expected)
	}
}

func TestRollback_TruncatedValueIsNotVerified(t *testing.T) {
	f := newFakeCluster(t)
	f.runQmgr(`set server comment = "a, b"`)
	requireNoError(t, f.applyPolicy(oldPolicy))
	f.injectFault = func(int, func() client.Output) client.Output { return f.runQmgr("set server comment = a") }
	requireError(t, f.rollBack(), "the rollback failed")
}
