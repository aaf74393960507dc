package apply

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/apply/internal/daemontest"
	"github.com/qpolicy/qpolicy/cmd/internal/backup"
	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/cmd/internal/importer"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

const outagePolicy = oldPolicy + `host n4 { state = offline, note = "bad DIMM" }
reservation outage { classes = [small, big], from = "2035-03-05 08:00", until = "2035-03-05 18:00", allow { nobody = true } }
reservation active { hosts = n3, from = "2020-01-01 00:00", until = "2036-01-01 00:00", allow { users = [ann, bob], queues = [batch] } }
reservation ended { hosts = n1, from = "2020-03-05 08:00", until = "2020-03-05 18:00", allow { nobody = true } }
`

var (
	movedOutagePolicy      = strings.ReplaceAll(outagePolicy, "2035-03-05", "2035-03-06")
	restartingOutagePolicy = strings.Replace(outagePolicy, "2s", "3s", 1)
)

// newClusterWithOutage returns a fake cluster to which outagePolicy has been applied. It has two reservations, which are not in
// its checkpoint, and an empty log.
func newClusterWithOutage(t *testing.T) *fakeCluster {
	f := newFakeCluster(t)
	requireNoError(t, f.applyPolicy(outagePolicy))
	f.requireLog("Applied and verified.")
	f.requireReservationCount(2)
	return f
}

func (f *fakeCluster) requireReservationCount(expected int) {
	f.t.Helper()
	if len(f.reservations) != expected {
		f.t.Fatalf("expected %d reservations, actual:\n%s\n%s", expected, f.reservations.FormatDefinitions(), &f.log)
	}
}

// addUnownedReservation creates the reservation repair.0, as an admin would with setres.
func (f *fakeCluster) addUnownedReservation() {
	f.createReservation("-n", "repair", "-s", "08:00:00_01/05/2035", "-e", "09:00:00_01/05/2035", "n2")
}

func TestApply_CreatesReservationsAndDrainsNode(t *testing.T) {
	f := newFakeCluster(t)
	f.addUnownedReservation()
	f.checkpoint = slices.Clone(f.reservations)
	f.runQmgr("set node n1 state = offline")
	initial := f.dumpState()
	requireNoError(t, f.applyPolicy(outagePolicy))
	f.requireLog("Applied and verified.")
	f.requireReservationCount(3)
	if n1, n4 := f.server.Objects["node n1"], f.server.Objects["node n4"]; n1["state"] != "offline" || n4["state"] != "offline" || n4["note"] != "bad DIMM" {
		t.Fatalf("n1 is %v and n4 is %v, expected both offline", n1, n4)
	}
	f.requireNoChanges(outagePolicy)
	requireNoError(t, f.rollBack())
	f.requireLog("The old state is back, and verified.")
	f.requireState(initial)
}

func TestApply_MovedReservationIsCreatedBeforeRelease(t *testing.T) {
	f := newClusterWithOutage(t)
	initial := f.dumpState()
	requireNoError(t, f.applyPolicy(movedOutagePolicy))
	if log := f.log.String(); !slices.IsSorted([]int{0, strings.Index(log, "setres -n"), strings.Index(log, "releaseres")}) {
		t.Fatalf("expected setres, then releaseres:\n%s", log)
	}
	f.requireNoChanges(movedOutagePolicy)
	requireNoError(t, f.rollBack())
	f.requireState(initial)
}

func TestApply_FailedReservationCommandRollsBack(t *testing.T) {
	for _, output := range []client.Output{newFailure("refused"), {}} {
		for _, offset := range []int{1, 2} { // setres, releaseres
			f := newClusterWithOutage(t)
			initial := f.dumpState()
			f.injectFaultAt(f.modificationCount+offset, func(func() client.Output) client.Output { return output })
			requireError(t, f.applyPolicy(movedOutagePolicy), "has been rolled back")
			f.requireState(initial)
		}
	}
}

func TestApply_SetresInAnotherTimeZoneRollsBack(t *testing.T) {
	f := newFakeCluster(t)
	initial := f.dumpState()
	f.setresOffset = time.Hour
	requireError(t, f.applyPolicy(outagePolicy), "it starts on Mon Mar 5 09:00:00 in the server's time zone")
	f.requireState(initial)
}

func TestApply_RestartKeepsOwnedReservations(t *testing.T) {
	f := newClusterWithOutage(t)
	expected := f.reservations.FormatDefinitions()
	f.createReservation("-n", "qp.released.1-zzzzzz-00000000", "-s", "08:00:00_01/05/2035", "-e", "09:00:00_01/05/2035", "n2")
	f.reservations, f.checkpoint = f.reservations[:2], f.reservations[2:]
	requireNoError(t, f.applyPolicy(restartingOutagePolicy))
	f.requireLog("Applied and verified.")
	if actual := f.reservations.FormatDefinitions(); actual != expected {
		t.Fatalf("actual:\n%sexpected:\n%s", actual, expected)
	}
}

func TestApply_NativeSiteKeepsOwnedReservations(t *testing.T) {
	f := newClusterWithOutage(t)
	site := sitetest.Load(t, map[string]string{"maui.cfg": maui.FormatConfig(sitetest.LoadPolicy(t, restartingOutagePolicy).Cluster)})
	proposal, err := f.ProposeApply(t.Context(), f.readLive(), site)
	requireNoError(t, err)
	requireNoError(t, f.Execute(t.Context(), proposal))
	f.requireNoChanges(restartingOutagePolicy)
}

func TestApply_LostUnownedReservationIsNotVerified(t *testing.T) {
	f := newClusterWithOutage(t)
	f.addUnownedReservation()
	requireNoError(t, f.applyPolicy(restartingOutagePolicy))
	f.requireLog("Applied, with these exceptions:\n  Lost in Maui's restart, and not qpolicy's to create: reservation repair.0 (start Fri Jan 5 08:00:00")
	requireNoError(t, f.rollBack())
	f.requireLog("The backup is restored, with these exceptions:\n  Lost in Maui's restart")
}

func TestApply_DefectiveReservationIsReplaced(t *testing.T) {
	for name, damage := range map[string]func(r *daemontest.Reservation){
		"missing node": func(r *daemontest.Reservation) { r.NodeCount-- },
		"early end":    func(r *daemontest.Reservation) { r.End = r.End.Add(-time.Hour) },
		"other ACL":    func(r *daemontest.Reservation) { r.ACL = "USER==eve+" },
	} {
		t.Run(name, func(t *testing.T) {
			f := newClusterWithOutage(t)
			expected := f.dumpState()
			damage(&f.reservations[0])
			requireNoError(t, f.applyPolicy(outagePolicy))
			f.requireLog("releaseres qp.outage.")
			f.requireState(expected)
		})
	}
}

func TestCheck_UnreadableReservationsRefuse(t *testing.T) {
	f := newClusterWithOutage(t)
	f.Cluster.Caller.User = "ann"
	requireError(t, f.applyPolicy(movedOutagePolicy), `user "ann" is not in Maui's ADMIN1 or ADMIN2`)
	f.Cluster.Caller.User = "root"
	f.mauiPID = 0
	requireError(t, f.applyPolicy(movedOutagePolicy), "Maui's cannot be read")
}

func TestRollback_BackupWithoutReservationsKeepsThem(t *testing.T) {
	f := newClusterWithOutage(t)
	requireNoError(t, f.applyPolicy(restartingOutagePolicy))
	saved, err := backup.FindLast(f.StateDirectory)
	requireNoError(t, err)
	saved.Reservations = nil
	requireNoError(t, saved.Save())
	requireNoError(t, f.rollBack())
	f.requireNoChanges(outagePolicy)
}

func TestImport_OwnedReservationsGiveEmptyPlan(t *testing.T) {
	f := newClusterWithOutage(t)
	f.addUnownedReservation()
	site, err := f.readLive().LoadSite()
	requireNoError(t, err)
	if warnings := importer.AddLiveReservations(t.Context(), f.Cluster, site.Cluster); len(warnings) != 1 || !strings.Contains(warnings[0], "repair.0") {
		t.Fatalf("warnings are %q, expected one for repair.0", warnings)
	}
	result, err := importer.Import(site)
	requireNoError(t, err)
	f.requireNoChanges(result.Text)
}
