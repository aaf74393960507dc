package client

import (
	"context"
	"testing"
	"time"
)

func TestReadReservations_StandingInstancesAreOmitted(t *testing.T) {
	const heading = "Diagnosing Reservations\nResID\n----- ----\n"
	outputs := map[string]string{
		"showconfig": "# Maui version 3.3.1 (PID: 7)\nADMIN1                          maui root\n",
		"showres": `night.1.0           User -     9:24:33    10:24:33     1:00:00    1/8    Sun Jan 10 01:00:00
night.2.0           User -  1:09:24:33  1:10:24:33     1:00:00    1/8    Mon Jan 11 01:00:00
repair.2027.0       User -     5:00:01     6:00:01     1:00:00    2/16   Sat Jan  9 20:11:50

3 reservations located
`,
		"night.1.0":     heading + "night.1.0 User DEF\n    Flags: STANDINGRES\n",
		"repair.2027.0": heading + "repair.2027.0 User DEF\n    Flags: PREEMPTEE\n    Attributes (HostList='node0[34]')\n",
	}
	run := func(_ context.Context, program string, args ...string) (Output, error) {
		if program == "diagnose" {
			program = args[1]
		}
		if outputs[program] == "" {
			t.Errorf("unexpected query for %s", program)
		}
		return Output{Stdout: outputs[program]}, nil
	}
	report, err := Cluster{Run: run, Caller: Caller{User: "root"}}.ReadReservations(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if actual := report.ListUnowned(); len(actual) != 1 || actual[0].HostExpression != "node0[34]" {
		t.Errorf("the unowned reservations are %v, expected only repair.2027.0", actual)
	}
}

func TestInferServerLocation_OffsetOfStartTime(t *testing.T) {
	start := time.Date(2034, time.December, 31, 23, 0, 2, 0, time.UTC).Local()
	for startTime, expected := range map[string]int{"Sun Dec 31 23:00:00": 0, "Mon Jan 1 04:30:00": 19800, "Sun Dec 31 15:00:00": -28800} {
		location := AdministrativeReservation{Start: start, StartTime: startTime}.inferServerLocation()
		if _, actual := start.In(location).Zone(); actual != expected {
			t.Errorf("StartTime %q: the offset is %d, expected %d", startTime, actual, expected)
		}
	}
}
