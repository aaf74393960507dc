package daemon

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

// formatOutage returns the policy text of a reservation of all nodes that admits nobody, starts after delay, and lasts one
// hour.
func formatOutage(delay time.Duration) string {
	from := time.Now().Add(delay)
	return `reservation outage { classes = [cpu], from = "` + from.Format(time.DateTime) + `", until = "` +
		from.Add(time.Hour).Format(time.DateTime) + "\", allow { nobody = true } }\n"
}

func TestRun_DrainedNodeTakesNoJob(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.policy += "host n2 { state = offline }\n"
		f.submitJob("ann", 4)
		f.submitJob("bob", 4)
		requireNoError(t, f.runOnce())
		f.expectJobStates("RQ")
	})
}

func TestRun_TakeoverAcceptsOnlyDeclaredReservations(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.policy += formatOutage(2 * time.Hour)
		name := setres.ListCalls(maui.New(sitetest.LoadPolicy(t, f.policy).Cluster))[0].Name
		f.writeMauiFile("maui.ck", strings.ReplaceAll(formatReservationRecord(3*time.Hour), "maint", name))
		requireNoError(t, f.runOnce())
		f.policy = fakePolicy + formatOutage(3*time.Hour)
		if err := f.runOnce(); !errors.Is(err, ErrRefused) {
			t.Errorf("error is %v, expected a refusal for %s", err, name)
		}
	})
}
