package golden

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/golden/slurmtest"
)

// loadReservations restarts Slurm on a site with the nodes n1 to n9 of 4 cores, the queues batch and debug, a maximum walltime
// of one day, and the policy text reservations. It runs sacctmgr.sh, if any, and then reservations.sh twice. It fails the test
// if the second run prints anything or changes the reservations.
func loadReservations(t *testing.T, lab *slurmtest.Lab, reservations string) {
	t.Helper()
	dir := slurmtest.Build(t, `cluster c { server = head, default_queue = batch, max { walltime = 1d } }
nodes cpu { hosts = "n[1-9]", cores = 4, memory = 8GiB }
queue batch {}
queue debug {}
`+reservations)
	lab.Load(t, dir)
	const show = "scontrol show reservations | grep -v CoreIDs" // Slurm 22.05 adds those lines after some seconds
	first := runShellOnSlurm(t, lab, "{ [ ! -e sacctmgr.sh ] || sh sacctmgr.sh; } >/dev/null && sh reservations.sh >/dev/null && "+show)
	if second := runShellOnSlurm(t, lab, "sh reservations.sh && "+show); second != first {
		t.Errorf("a second run made\n%s\nof\n%s", second, first)
	}
}

// runShellOnSlurm runs a shell command in lab, and returns its output. It fails the test if the command fails.
func runShellOnSlurm(t *testing.T, lab *slurmtest.Lab, command string) string {
	t.Helper()
	out, err := lab.Run("sh", "-c", command)
	if err != nil {
		t.Fatalf("%s: %v\n%s\n%s", command, err, out, lab.Errors())
	}
	return out
}

// expectStarts checks with sbatch --test-only whether each job would start within ten minutes; a rejected job would not. jobs
// maps "USER OPTION..." to the expected answer. The time limit is 10 minutes unless an option sets it.
func expectStarts(t *testing.T, lab *slurmtest.Lab, jobs map[string]bool) {
	t.Helper()
	for job, expected := range jobs {
		user, options, _ := strings.Cut(job, " ")
		out, _ := lab.RunAs(user, append([]string{"sbatch", "--test-only", "--time=10", "--wrap=true"}, strings.Fields(options)...)...)
		_, rest, _ := strings.Cut(out, "to start at ")
		start, err := time.ParseInLocation("2006-01-02T15:04:05", strings.SplitN(rest, " ", 2)[0], time.Local)
		if actual := err == nil && time.Until(start) < 10*time.Minute; actual != expected {
			t.Errorf("%s: starts now is %v, expected %v: %s", job, actual, expected, out)
		}
	}
}

// expectPlacements submits each job, with a default time limit of 10 minutes, and fails the test unless it gets the expected
// host within about 15 seconds. jobs maps "USER OPTION..." to that host. The jobs are not cancelled. With --test-only, Slurm
// would not apply a magnetic reservation, or on 26.11 one of several.
func expectPlacements(t *testing.T, lab *slurmtest.Lab, jobs map[string]string) {
	t.Helper()
	hosts := map[string]string{}
	for job, host := range jobs {
		user, options, _ := strings.Cut(job, " ")
		id, err := lab.RunAs(user, append([]string{"sbatch", "--parsable", "--time=10", "--wrap=true"}, strings.Fields(options)...)...)
		if err != nil {
			t.Fatalf("%s: %s", job, id)
		}
		hosts[strings.TrimSpace(id)] = host
	}
	for id, host := range hosts {
		for tries := 0; strings.TrimSpace(runShellOnSlurm(t, lab, "squeue -h -o %N -j "+id)) != host; tries++ {
			if tries == 150 {
				t.Fatalf("job %s did not get %s:\n%s", id, host, runShellOnSlurm(t, lab, "squeue"))
			}
			time.Sleep(100 * time.Millisecond)
		}
	}
}

func TestReservationsOnSlurm(t *testing.T) {
	t.Parallel()
	lab := slurmtest.Start(t)
	lab.AddUser(t, "ann", "bio")
	lab.AddUser(t, "bob", "bio")
	lab.AddUser(t, "cat", "chem")
	lab.AddUser(t, "dan", "chem")
	formatClockTime := func(hours time.Duration) string { return time.Now().Add(hours * time.Hour).Format("15:04") }
	formatWeekday := func(days int) string { return strings.ToLower(time.Now().AddDate(0, 0, days).Format("Mon")) }
	now := formatClockTime(-2) + ".." + formatClockTime(2)
	later := formatClockTime(3) + ".." + formatClockTime(5)

	wholeHost, partialHost := "n9", "n8"
	if lab.GetRelease(t) >= 2311 { // CoreCnt is a sum, which fills the first node first
		wholeHost, partialHost = partialHost, wholeHost
	}
	loadReservations(t, lab, fmt.Sprintf(`
reservation owned { hosts = "n1", allow { users = [ann] } }
reservation daily { hosts = "n2", hours = %s, allow { groups = [bio] } }
reservation later { hosts = "n3", hours = %s, allow { nobody = true } }
reservation weekly { hosts = "n4", starts = "%s 08:00", ends = "%s 08:00", allow { nobody = true } }
reservation nights { hosts = "n5", days = [%s, %s], hours = 22:00..02:00, allow { users = [ann] } }
reservation counted { cores = 6, allow { users = [ann] } }`, now, later, formatWeekday(-1), formatWeekday(2), formatWeekday(2), formatWeekday(4)))
	expectStarts(t, lab, map[string]bool{
		"cat -w n1": false, "cat -w n2": false, "cat -w n3": true, "cat -w n3 --time=240": false, "ann -w n4": false, "cat -w n5": true,
		"cat -w " + wholeHost: false, "cat -n 2 -w " + partialHost: true, "cat -N 1 -n 3 -w " + partialHost: false,
	})
	expectPlacements(t, lab, map[string]string{"ann -w n1": "n1", "bob -w n2": "n2", "ann -w n6": "n6"})

	loadReservations(t, lab, fmt.Sprintf(`
reservation debugging { hosts = "n1", hours = %s, allow { queues = [debug] } }
reservation owned { hosts = "n2", allow { groups = [bio], walltime = 5m }, deny { users = [bob] } }
reservation some_days { hosts = "n6", days = [%s, %s, %s], allow { users = [dan] } }
reservation works { hosts = "n3", allow { nobody = true } }`, now, formatWeekday(0), formatWeekday(3), formatWeekday(5)))
	expectStarts(t, lab, map[string]bool{
		"cat -p debug -w n1": true, "cat -w n1": false, "cat -p debug -w n2": false, "cat -p debug -w n3": false, "cat -p debug -w n4": true,
		"cat -p debug,batch -w n1": false, "ann -w n2": true, "bob -w n2": false, "cat -w n2 --time=5": true, "ann -w n1": false,
		"cat -w n6": false,
	})
	expectPlacements(t, lab, map[string]string{"bob -p debug -w n1": "n1", "ann -p debug -w n5": "n5", "dan -w n6": "n6"})
	if listing := runShellOnSlurm(t, lab, "scontrol show reservations"); !strings.Contains(listing, "EndTime=2100-") {
		t.Errorf("the permanent reservations end:\n%s", listing)
	}

	// Neither asking for a reservation nor moving a job that holds one bypasses its access rule.
	name := strings.TrimSpace(runShellOnSlurm(t, lab, `scontrol show reservations | grep -o 'qp.debugging[^ ]*first'`))
	if out, err := lab.RunAs("cat", "sbatch", "--reservation="+name, "--wrap=true"); err == nil {
		t.Errorf("a job of another queue was given reservation %s: %s", name, out)
	}
	id, err := lab.RunAs("cat", "sbatch", "--parsable", "--hold", "-p", "debug", "--time=10", "--wrap=true")
	if err != nil {
		t.Fatal(id)
	}
	move := []string{"scontrol", "update", "JobId=" + strings.TrimSpace(id), "Partition=batch"}
	if _, err := lab.RunAs("cat", move...); err == nil {
		t.Error("a job took its reservation to another queue")
	}
	if out, err := lab.RunAs("cat", append(move, "Reservation=")...); err != nil {
		t.Errorf("a job cannot give its reservation up: %s", out)
	}

	// The script deletes what the policy has dropped, and leaves an admin's own alone.
	listing := runShellOnSlurm(t, lab, `scancel -u cat && scontrol create reservation ReservationName=own Nodes=n7 Users=root StartTime=now Duration=60 &&
scontrol create reservation ReservationName=qp.dropped.0 Nodes=n8 Users=root StartTime=now Duration=60 >/dev/null &&
sh reservations.sh && scontrol show reservations`)
	if !strings.Contains(listing, "ReservationName=own") || strings.Contains(listing, "qp.dropped") {
		t.Errorf("after a third run:\n%s", listing)
	}
}

func TestSlurm_DatedReservationsAndDrainedNode(t *testing.T) {
	t.Parallel()
	lab := slurmtest.Start(t)
	lab.AddUser(t, "ann", "staff")
	lab.AddUser(t, "bob", "staff")
	loadReservations(t, lab, `host n9 { state = offline, note = "bad DIMM, ticket 4711" }
reservation ended { hosts = n1, from = "2020-03-05 08:00", until = "2020-03-05 18:00", allow { nobody = true } }
reservation active { hosts = n2, from = "2020-03-05 08:00", until = "2035-03-05 18:00", allow { nobody = true } }
reservation course { hosts = n3, days = [tue], hours = 09:00..12:00, from = "2035-04-02 00:00", until = "2035-04-21 00:00", allow { users = [ann] } }`)
	listing := runShellOnSlurm(t, lab, "scontrol --oneliner show reservations; sinfo --list-reasons --format='%N %E'")
	for _, expected := range []string{
		"StartTime=2035-04-03T09:00:00 EndTime=2035-04-03T12:00:00", "StartTime=2035-04-17T09:00:00", "EndTime=2035-03-05T18:00:00", "n9 bad DIMM, ticket 4711",
	} {
		if !strings.Contains(listing, expected) {
			t.Errorf("expected %q in:\n%s", expected, listing)
		}
	}
	expectStarts(t, lab, map[string]bool{"bob -w n1": true, "bob -w n2": false, "bob -w n3": true})
}

func TestSlurm_ReservationMustAdmitEachQOS(t *testing.T) {
	t.Parallel()
	lab := slurmtest.Start(t)
	lab.AddUser(t, "ann", "staff")
	loadReservations(t, lab, `qos high { priority = 100 }
qos low { priority = 1 }
user default { qos_list = [high, low] }
reservation urgent { hosts = n1, allow { qos = [high] } }
reservation short { hosts = n2, allow { walltime = 2h }, deny { qos = [low] } }`)
	expectedCounts := map[string]int{"high": 2, "low": 0}
	if lab.GetRelease(t) >= 2411 { // the first release that takes a list
		expectedCounts["high,low"] = 0
	}
	for qos, expected := range expectedCounts {
		job := lab.Submit(t, "ann", "--time=30", "--qos="+qos)
		if job.ID == "" {
			t.Fatalf("--qos=%s: %s", qos, job.Output)
		}
		if listing := lab.MustRun(t, "scontrol", "show", "job", job.ID); strings.Count(listing, "qp.") != expected {
			t.Errorf("--qos=%s: expected %d reservations in:\n%s", qos, expected, listing)
		}
	}
}
