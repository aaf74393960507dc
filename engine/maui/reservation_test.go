package maui_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

// Each expected value shows whether Maui 3.3.1 admitted (#) jobs of 2 cores for 10 minutes, 4 for an hour and 8 for two: ben's, then ana's.
func TestCheckAccess_ACLCombinations(t *testing.T) {
	for acl, expected := range map[string]string{
		"PROCLIMIT=4":                                 "##. ##.",
		"PROCLIMIT<=4":                                "##. ##.",
		"PROCLIMIT>4":                                 "##. ##.",
		"PROCLIMIT=4* USERLIST=ben":                   "##. ...",
		"TASKLIMIT=4 USERLIST=ben":                    "### ...",
		"TIMELIMIT<=1:00:00":                          "##. ##.",
		"TIMELIMIT=1:00:00*":                          "... ...",
		"MAXTIME=1:00:00*":                            "##. ##.",
		"USERLIST+=ben":                               "... ...",
		"USERLIST=!ben":                               "... ...",
		"USERLIST=ben*":                               "... ...",
		"USERLIST=ben* GROUPLIST=phys*":               "... ...",
		"USERLIST=ben* MAXTIME=1:00:00":               "### ...",
		"USERLIST=ben* MAXTIME=1:00:00*":              "##. ...",
		"USERLIST=!ben GROUPLIST=phys":                "... ###",
		"USERLIST=!ben MAXTIME=1:00:00":               "... ###",
		"USERLIST=!ben MAXTIME=1:00:00*":              "... ##.",
		"USERLIST=!ben TIMELIMIT=1:00:00":             "... ##.",
		"MAXTIME=1:00:00 USERLIST=!ben":               "... ##.",
		"USERLIST=!ben GROUPLIST=bio MAXTIME=1:00:00": "... ##.",
		"USERLIST=!ben MAXTIME=1:00:00 GROUPLIST=bio": "... ###",
	} {
		config, actual := loadConfig(t, "SRCFG[a] PERIOD=INFINITY HOSTLIST=n1 "+acl), ""
		for _, user := range []string{"ben", "ana"} {
			profile := config.ResolveProfile(&policy.Job{User: user, Group: "phys", Queue: "batch"})
			for i, walltime := range []policy.Duration{600, 3600, 7200} {
				_, admitted := config.Reservations[0].CheckAccess(maui.AccessRequest{Profile: profile, Overlap: walltime, Cores: 2 << i})
				actual += map[bool]string{true: "#", false: "."}[admitted]
			}
			actual += " "
		}
		if actual = strings.TrimSpace(actual); actual != expected {
			t.Errorf("%s admits %s, expected %s", acl, actual, expected)
		}
	}
}

func TestNew_AllocatesReservedNodes(t *testing.T) {
	for attributes, expected := range map[string]string{
		"HOSTLIST=a":                                "[a1 a2] map[]",
		"HOSTLIST=a TASKCOUNT=1":                    "[a1 a2] map[]",
		"TASKCOUNT=3":                               "[a2 b1 b2] map[]",
		"TASKCOUNT=1 NODEFEATURES=big":              "[a2] map[]",
		"HOSTLIST=a1 TASKCOUNT=1 RESOURCES=PROCS:2": "[] map[0:2]",
		"HOSTLIST=none":                             "[] map[]",
		"HOSTLIST=ALL\nNODECFG[a1] PARTITION=west":  "[a2 b1 b2] map[]",
	} {
		config := loadFourNodes(t, "SRCFG[r] PERIOD=INFINITY "+attributes, "")
		reservation := config.Reservations[0]
		if actual := fmt.Sprint(config.ListNodeNames(reservation.Nodes), reservation.PartialCores); actual != expected {
			t.Errorf("%s: actual %s, expected %s", attributes, actual, expected)
		}
	}
}
