package maui_test

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/policy"
)

// Each expected value lists the limits that the QOS disabled on Maui 3.3.1.
func TestResolveProfile_QOSFlagsDisableLimits(t *testing.T) {
	const limits = "USERCFG[DEFAULT] MAXJOB=1 MAXPROC=2 MAXPS=100 MAXPE=2 MAXWC=100 MAXIJOB=1 MAXIPROC=2 MAXIPS=100 QDEF=own\n" +
		"SYSTEMMAXPROCPERJOB 2\nSYSTEMMAXPROCSECONDPERJOB 100\nSYSTEMMAXJOBWALLTIME 100\nQOSCFG[own] "
	const cores, seconds = " MAXPROC SYSTEMMAXPROCPERJOB", " MAXPS SYSTEMMAXPROCSECONDPERJOB"
	listLimitNames := func(qos string) map[string]bool {
		found := map[string]bool{}
		for _, l := range loadConfig(t, limits+qos).ResolveProfile(&policy.Job{User: "ben", Group: "phys", Queue: "batch"}).Limits {
			found[l.Setting.Name] = true
		}
		return found
	}
	for qos, disabled := range map[string]string{
		"QFLAGS=IGNALL":              "MAXJOB MAXIJOB" + cores + seconds,
		"QFLAGS=IGNUSER":             "MAXJOB MAXIJOB" + cores + seconds,
		"QFLAGS=IGNSYSTEM":           cores + seconds,
		"QFLAGS=IGNJOBPERUSER":       "MAXJOB",
		"QFLAGS=IGNJOBQUEUEDPERUSER": "MAXIJOB",
		"QFLAGS=IGNPROCPERUSER":      "MAXPROC",
		"QFLAGS=IGNNODEPERUSER":      cores,
		"QFLAGS=IGNSYSMAXPROC":       cores,
		"QFLAGS=IGNPSPERUSER":        seconds,
		"QFLAGS=IGNSYSMAXPS":         seconds,
		"QFLAGS=IGNSYSMAXTIME":       "",
		"OMAXJWC=9000":               "",
		"OMAXWC=-1":                  "MAXWC",
	} {
		remaining := listLimitNames(qos)
		for name := range listLimitNames("PRIORITY=1") {
			if expected := !strings.Contains(" "+disabled+" ", " "+name+" "); remaining[name] != expected {
				t.Errorf("with %s, %s holds: %v, expected %v", qos, name, remaining[name], expected)
			}
		}
	}
}

// The job requests 8 processors for two hours.
func TestCheckHardLimits_NamesTheLimit(t *testing.T) {
	for mauiConfig, expected := range map[string]string{
		"USERCFG[ana] MAXPROC=4,8":                            "",
		"USERCFG[DEFAULT] MAXPROC=4":                          "job requests 8 processors, above the hard limit USERCFG[DEFAULT] MAXPROC=4",
		"USERCFG[DEFAULT] MAXPROC=4\nUSERCFG[ana] MAXPROC=8":  "",
		"USERCFG[ana] MAXPROC=8 QDEF=q\nQOSCFG[q] OMAXPROC=2": "job requests 8 processors, above the hard limit QOSCFG[q] OMAXPROC=2",
		"SYSTEMMAXJOBWALLTIME 1:00:00":                        "job requests walltime 02:00:00, above the hard limit SYSTEMMAXJOBWALLTIME 01:00:00",
		"GROUPCFG[lab] MAXPROC=4,8\nBACKFILLPOLICY NONE":      "job requests 8 processors, above the soft limit of GROUPCFG[lab] MAXPROC=4,8, which only backfill can exceed",
	} {
		config := loadFourNodes(t, mauiConfig, "")
		actual := ""
		if cause := config.ResolveProfile(newJob(t, "8")).CheckHardLimits(config.ComputeUsage(8, 0, 2*policy.Hour)); cause != nil {
			actual = cause.Message
		}
		if actual != expected {
			t.Errorf("%q: actual %q, expected %q", mauiConfig, actual, expected)
		}
	}
}
