package daemon

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// formatEndRecord returns the accounting record of a job that ran on four cores for one hour from start.
func formatEndRecord(id int, user string, start time.Time) string {
	end := start.Add(time.Hour)
	return fmt.Sprintf("%s;E;%d.head;user=%s group=staff queue=batch qtime=%d start=%[4]d end=%d Resource_List.nodes=1:ppn=4\n",
		end.Format("01/02/2006 15:04:05"), id, user, start.Unix(), end.Unix())
}

// getCurrentLogPath returns the path of today's accounting log.
func (f *fakeTorque) getCurrentLogPath() string {
	return filepath.Join(f.spoolDirectory, "server_priv", "accounting", time.Now().Format("20060102"))
}

func TestRun_ReadsFairshareFromAccountingLogs(t *testing.T) {
	for heavyUser, states := range map[string]string{"ann": "RQR", "bob": "RRQ"} {
		runWithFakeTorque(t, func(f *fakeTorque) {
			f.policy += "user default { share = 50% }\nfairshare { window = 1d, windows = 2 }\npriority { user_share = 100 }"
			requireNoError(f.T, os.WriteFile(f.getCurrentLogPath(), []byte(formatEndRecord(90, heavyUser, time.Now().Add(-2*time.Hour))), 0o644))
			f.submitJob("cat", 4).startOnHost("n1")
			f.submitJob("ann", 4)
			f.submitJob("bob", 4)
			directory := filepath.Dir(f.getCurrentLogPath())
			requireNoError(f.T, os.Rename(directory, directory+".away"))
			f.startScheduler(true)
			f.advanceTime(interval)
			f.expectJobStates("RQQ")
			requireNoError(f.T, os.Rename(directory+".away", directory))
			f.advanceTime(interval)
			f.expectJobStates(states)
		})
	}
}
