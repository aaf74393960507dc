package toslurm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// lowerReservation returns the migration of a site with the 8-core nodes n1 to n4, the queue batch, and a reservation r with
// the given body. It fails the test on a type error, but not on an error in the migration's Findings.
func lowerReservation(t *testing.T, body string) *Migration {
	t.Helper()
	in, found := typecheck.Check([]*diag.File{{Name: "p.qp", Text: `cluster c { server = head }
nodes cpu { hosts = "n[1-4]", cores = 8 }
queue batch {}
reservation r { ` + body + " }"}})
	if found.Count(diag.Error) > 0 {
		t.Fatal(found)
	}
	return Lower(in)
}

func TestLower_ReservationCalendar(t *testing.T) {
	for when, expected := range map[string]string{
		`depth = 2`:                                "[] 0 for 0",
		`days = sun..sat`:                          "[] 0 for 0",
		`hours = 20:00..06:00`:                     "DAILY[0 1 2 3 4 5 6] 20 for 10",
		`days = mon..fri, hours = 20:00..06:00`:    "WEEKDAY[1 2 3 4 5] 20 for 10",
		`days = [sat, sun]`:                        "WEEKEND[0 6] 0 for 24",
		`days = [tue, sat], hours = 22:00..02:00`:  "WEEKLY[2] 22 for 4, WEEKLY[6] 22 for 4",
		`starts = "fri 18:00", ends = "mon 06:00"`: "WEEKLY[5] 18 for 60",
	} {
		var actual []string
		for _, r := range lowerReservation(t, `hosts = "n1", allow { users = [ann] }, `+when).Reservations[0].Recurrences {
			actual = append(actual, fmt.Sprintf("%s%v %d for %d", r.Repeat, r.Days, r.Start/3600, r.Length/3600))
		}
		if strings.Join(actual, ", ") != expected {
			t.Errorf("%s: actual %q, expected %s", when, actual, expected)
		}
	}
}

func TestLower_ReservationNodesAndAccess(t *testing.T) {
	for body, expected := range map[string]string{
		`nodes = 2, allow { users = [ann] }`:                                "[n3 n4] [] [ann] [] <nil>",
		`cores = 10, allow { groups = [bio] }`:                              "[n3 n4] [2 8] [] [bio] <nil>",
		`hosts = "n1", allow { accounts = [group-bio, Lab] }`:               "[n1] [] [] [] &{[batch] [{account account-group-bio} {account lab}] [] []}",
		`hosts = "n1", allow { nobody = true }`:                             "[n1] [] [] [] <nil>",
		`hosts = "n1", allow { users = [ann], walltime = 1h }`:              "[n1] [] [] [] &{[batch] [{user ann} {minutes 60}] [] []}",
		`hosts = "n1", allow { groups = [bio] }, deny { users = [ann] }`:    "[n1] [] [] [] &{[batch] [{group bio}] [] [{user ann}]}",
		`maui { HOSTLIST = "n[12]", CLASSLIST = "batch*", USERLIST = ann }`: "[n1 n2] [] [] [] &{[batch] [{user ann}] [{partition batch}] []}",
	} {
		site := lowerReservation(t, body)
		r := site.Reservations[0]
		if actual := fmt.Sprint(r.Hosts, r.Cores, r.Users, r.Groups, r.Access); actual != expected {
			t.Errorf("%s: actual %s, expected %s", body, actual, expected)
		}
		for _, entry := range site.Log {
			if entry.Subject == "reservation r" && entry.Status == migrationlog.Lost {
				t.Errorf("%s: %s is lost", body, entry.Key)
			}
		}
	}
}
