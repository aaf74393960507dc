package fairshare_test

import (
	"math"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

// In each case ana runs on 6 cores and ben on 2 for an hour, so ana has 75% of the usage.
func TestComputeDeviation_ByTargetKind(t *testing.T) {
	for _, test := range []struct {
		policy, target string
		expected       float64
	}{
		{"DEDICATEDPS", "50", -25},
		{"DEDICATEDPS", "50+", 0},
		{"DEDICATEDPS", "80+", 5},
		{"DEDICATEDPS", "50-", -25},
		{"DEDICATEDPS", "80-", 0},
		{"DEDICATEDPS%", "50", -0.5},
	} {
		site := fixture.New(scheduletest.ReadSite("n1 np=8", "FSPOLICY "+test.policy+"\nUSERCFG[ana] FSTARGET="+test.target))
		owner := site.NewJob("ana", "1", 1).Owner
		record := site.Ledger.TrackCredential(owner, owner.Profile.Credentials[maui.User])
		site.RunJob("ana", 0, 6, fixture.Hour)
		site.RunJob("ben", 0, 2, fixture.Hour)
		if actual := site.Ledger.ComputeDeviation(record, fixture.Now+fixture.Hour); actual != test.expected {
			t.Errorf("%+v: actual %v", test, actual)
		}
	}
}

// ana's usage in the previous window equals ben's in the current one, whether it is charged or restored.
func TestRotateWindow_DecaysAndDropsUsage(t *testing.T) {
	for config, expectedShare := range map[string]float64{"FSDECAY 1": 50, "FSDECAY 0.25": 20, "FSDEPTH 1": 0} {
		for _, isHistorical := range []bool{false, true} {
			site := fixture.New(scheduletest.ReadSite("n1 np=8", "FSPOLICY DEDICATEDPS\nFSINTERVAL 01:00:00\nUSERCFG[ana] FSTARGET=50\n"+config))
			j := site.NewJob("ana", "4", fixture.Hour)
			j.HeldCores = 4
			record := site.Ledger.TrackCredential(j.Owner, j.Owner.Profile.Credentials[maui.User])
			run := recurrence.Interval{Start: fixture.Now - fixture.Hour, End: fixture.Now}
			if !isHistorical {
				site.Ledger.StartCharge(j, run.Start)
				site.Ledger.StopCharge(j, run.End)
			}
			site.Ledger.RotateWindow(fixture.Now)
			if isHistorical {
				site.Ledger.AddHistoricalUsage(j, run, fixture.Now)
			}
			site.RunJob("ben", 0, 4, fixture.Hour)
			if actual := 50 - site.Ledger.ComputeDeviation(record, fixture.Now+fixture.Hour); math.Abs(actual-expectedShare) > 1e-9 {
				t.Errorf("%s, isHistorical %v: actual share %v, expected %v", config, isHistorical, actual, expectedShare)
			}
		}
	}
}
