package slurmlog

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

func TestSettleReleases_KeepsFindingsThatHoldForAll(t *testing.T) {
	for _, test := range []struct {
		bounds           [][2]string // the first and the last release that have each key
		stated           slurm.Releases
		expectedReleases string
		expectedMessages []string
	}{
		{expectedReleases: "22.05 to 26.11"},
		{bounds: [][2]string{{"24.05", ""}}, expectedReleases: "24.05 to 26.11"},
		{bounds: [][2]string{{"23.02", ""}, {"", "23.11"}}, expectedReleases: "23.02 to 23.11"},
		{
			bounds:           [][2]string{{"25.11", ""}, {"", "23.02"}},
			expectedReleases: "25.11 to 26.11",
			expectedMessages: []string{"Key was removed in Slurm 23.11, so slurmctld does not start"},
		},
		{
			bounds:           [][2]string{{"24.05", ""}},
			stated:           slurm.Releases{Oldest: 2205, Newest: 2205, IsStated: true},
			expectedReleases: "22.05",
			expectedMessages: []string{"Key needs Slurm 24.05 or later, so slurmctld does not start"},
		},
	} {
		recorder := Recorder{Log: &policy.StatementLog{}, File: File{Daemon: "slurmctld"}}
		for _, bounds := range test.bounds {
			recorder.ReportOtherRelease("Key", bounds[0], bounds[1], policy.Refused, diag.Finding{})
		}
		releases := recorder.SettleReleases(test.stated)
		var messages []string
		for _, entry := range *recorder.Log {
			if entry.Status != policy.Applied {
				messages = append(messages, entry.Message)
			}
		}
		if releases.String() != test.expectedReleases || !slices.Equal(messages, test.expectedMessages) {
			t.Errorf("%v: %s with %q, expected %s with %q", test.bounds, releases, messages, test.expectedReleases, test.expectedMessages)
		}
	}
}

func TestReport_RefusalInUnusedFileIsWarning(t *testing.T) {
	recorder := Recorder{Log: &policy.StatementLog{}, File: File{Daemon: "slurmd", UnusedReason: "it does not read the file", AffectsVerdicts: true}}
	recorder.Report(policy.Refused, diag.Finding{Message: "bad line"})
	recorder.AddUnsupported(diag.Range{}, "bad line")
	if entry := (*recorder.Log)[0]; entry.Status != policy.Ignored || entry.Severity != diag.Warning || recorder.Unsupported != nil {
		t.Errorf("the entry is %+v, and Unsupported is %v", entry, recorder.Unsupported)
	}
}
