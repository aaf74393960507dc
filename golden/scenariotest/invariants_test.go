package scenariotest

import (
	"fmt"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
	"github.com/qpolicy/qpolicy/policy"
)

// failureRecorder records the message of Fatalf, and does not stop the test.
type failureRecorder struct{ message string }

func (r *failureRecorder) Fatalf(format string, arguments ...any) {
	r.message = fmt.Sprintf(format, arguments...)
}

func TestCheckLimits_CountsJobsOfCredential(t *testing.T) {
	jobs := []policy.Job{{ID: "1", User: "ana", Group: "lab"}, {ID: "2", User: "ben", Group: "lab"}, {ID: "3", User: "ana", Group: "arts"}}
	running := schedule.Outcome{Result: schedule.Ran, Start: Monday, End: Monday + 60}
	for mauiConfig, isExceeded := range map[string]bool{
		"GROUPCFG[lab] MAXJOB=1": true,
		"GROUPCFG[lab] MAXJOB=2": false,
		"USERCFG[ben] MAXJOB=1":  false,
	} {
		site := maui.New(scheduletest.ReadCluster(map[string]string{"maui.cfg": mauiConfig + "\n"}))
		var recorder failureRecorder
		CheckLimits(&recorder, site, jobs, []schedule.Outcome{running, running, running}, 1)
		if (recorder.message != "") != isExceeded {
			t.Errorf("%s: actual failure %q, expected a failure: %t", mauiConfig, recorder.message, isExceeded)
		}
	}
}
