package daemon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// formatReservationRecord returns the line that Maui 3.3.1 writes to maui.ck for the reservation maint.0 on n2, which
// ends after remaining.
func formatReservationRecord(remaining time.Duration) string {
	return fmt.Sprintf(`RESERVATION              maint.0 %d <res ACL="RES=%%=maint=;" HostExp="n2" MaxTasks="1" Name="maint.0" NodeCount="1" `+
		`Resources="PROCS=[ALL]" Type="2" endtime="%d" flags="32" starttime="1"></res>`+"\n", time.Now().Unix(), time.Now().Add(remaining).Unix())
}

// formatJobRecord returns the line of maui.ck that Maui 3.3.1 wrote for a job age ago. holdBits is its mask of holds.
func formatJobRecord(id string, holdBits int, age time.Duration) string {
	return fmt.Sprintf(`JOB                          %s %d <job AWDuration="0" EEWDuration="0" Hold="%d" ReqSMinTime="00:00:00" StartCount="0" `+
		`SuspendDuration="0" SysPrio="0" SysSMinTime="00:00:00"></job>`+"\n", id, time.Now().Add(-age).Unix(), holdBits)
}

// writeMauiFile writes a file in Maui's home directory, and returns its path.
func (f *fakeTorque) writeMauiFile(name, text string) string {
	path := filepath.Join(f.mauiHome, name)
	requireNoError(f.T, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestRun_TakeoverChecksMauiCheckpoint(t *testing.T) {
	for name, test := range map[string]struct {
		formatRecord func() string
		refusal      string // "" if the takeover succeeds
	}{
		"reservation":         {func() string { return formatReservationRecord(time.Hour) }, "reservation maint.0 on n2"},
		"expired reservation": {func() string { return formatReservationRecord(-time.Hour) }, ""},
		"user hold":           {func() string { return formatJobRecord("1", 2, 0) }, "user hold on job 1"},
		"system hold":         {func() string { return formatJobRecord("1", 4, 0) }, "system hold on job 1"},
		"batch hold":          {func() string { return formatJobRecord("1", 8, 0) }, "batch hold on job 1"},
		"deferral":            {func() string { return formatJobRecord("1", 16, 0) }, ""},
		"deleted job":         {func() string { return formatJobRecord("7", 8, 0) }, ""},
		"reused job ID":       {func() string { return formatJobRecord("1", 8, time.Hour) }, ""},
		"truncated record":    {func() string { return formatReservationRecord(time.Hour)[:60] }, "maui.ck:2: the RESERVATION record has no valid endtime"},
	} {
		t.Run(name, func(t *testing.T) {
			runWithFakeTorque(t, func(f *fakeTorque) {
				f.submitJob("ann", 1)
				f.writeMauiFile("maui.ck", "SRES  night 1799502559   0.00   0.00   0  [NONE]  0  0\n"+test.formatRecord())
				err := f.runOnce()
				if test.refusal == "" {
					requireNoError(t, err)
					f.expectJobStates("R")
					return
				}
				if !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), test.refusal) {
					t.Errorf("error is %v, expected a refusal with %q", err, test.refusal)
				}
				f.expectJobStates("Q")
			})
		})
	}
}

func TestRun_TakeoverFollowsCheckpointFileParameter(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.writeMauiFile("state.ck", formatReservationRecord(time.Hour))
		options := f.newOptions(true)
		options.Cluster.MauiPath = f.writeMauiFile("maui.cfg", "CHECKPOINTFILE state.ck\n")
		f.mutex.Unlock()
		defer f.mutex.Lock()
		if err := Run(f.Context(), options, nil); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "state.ck") {
			t.Errorf("error is %v, expected a refusal that names state.ck", err)
		}
	})
}

// Maui can be started, given reservations and holds, and stopped again while run is active.
func TestRun_HonoursCheckpointWrittenAfterTakeover(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.startScheduler(true)
		f.advanceTime(interval)
		f.submitJob("ann", 1)
		f.submitJob("bob", 1)
		f.writeMauiFile("maui.ck", formatReservationRecord(time.Minute)+formatJobRecord("1", 8, 0))
		f.advanceTime(3 * interval)
		f.expectJobStates("QQ")
		f.expectLogCount(1, "msg=paused")
		f.advanceTime(time.Minute)
		f.expectJobStates("QR")
		f.expectLogCount(1, "cause=held")
		requireNoError(t, os.Remove(filepath.Join(f.mauiHome, "maui.ck")))
		f.advanceTime(interval)
		f.expectJobStates("RR")
	})
}

func TestRun_HonoursDatedReservationOfPolicy(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		const layout = "2006-01-02 15:04"
		now := time.Now()
		f.policy += fmt.Sprintf("reservation maint { hosts = \"n[1-2]\", from = %q, until = %q, allow { nobody = true } }", now.Add(10*time.Minute).Format(layout), now.Add(time.Hour).Format(layout))
		f.writeMauiFile("maui.ck", formatReservationRecord(time.Hour))
		f.submitJob("ann", 1)
		f.startScheduler(true)
		f.advanceTime(59 * time.Minute)
		f.expectJobStates("Q")
		f.expectLogCount(1, "cause=administrative-reservation")
		f.advanceTime(2 * time.Minute)
		f.expectJobStates("R")
	})
}

func TestRun_ComparisonIncludesMauiHoldsAndReservations(t *testing.T) {
	runWithFakeTorque(t, func(f *fakeTorque) {
		f.mauiOutputs = map[string]string{
			"showq": "BLOCKED JOBS----------------\n2 bob BatchHold 1 1:00:00 Sat Jan 1 00:00:00\n",
			"showres -n": "NodeName Type ReservationID JobState Task Start Duration StartTime\n" +
				"n1 User maint.0 N/A 1 00:10:00 8:00:00 Sat Jan 1 00:10:00\nn2 User maint.0 N/A 1 00:10:00 8:00:00 Sat Jan 1 00:10:00\n",
			"diagnose -r": "Diagnosing Reservations\nmaint.0 User DEF 00:10:00 8:10:00 8:00:00 2 2 8\n" +
				"    ACL: RES==maint= USER==bob+:==cho+\n    Task Resources: PROCS: [ALL]\n",
		}
		for _, user := range []string{"ann", "bob", "cho"} {
			f.submitJob(user, 1)
		}
		f.startScheduler(false)
		f.advanceTime(interval)
		f.expectLogCount(1, "cause=administrative-reservation")
		f.expectLogCount(1, "cause=held")
		if output := f.output.String(); !strings.Contains(output, "2 would wait") || !strings.Contains(output, "\n3 ") {
			t.Errorf("the comparison is %q, expected a start of job 3 only", output)
		}
	})
}
