package maui_test

import (
	"slices"
	"testing"

	"github.com/qpolicy/qpolicy/engine/maui"
)

func TestResolveProfile_SelectsQOS(t *testing.T) {
	for _, test := range []struct {
		mauiConfig, requested, expected string
		expectedRefused                 bool
	}{
		{expected: "DEFAULT"},
		{mauiConfig: "USERCFG[ana] QDEF=low\nCLASSCFG[batch] QDEF=high", expected: "low"},
		{mauiConfig: "USERCFG[ana] QDEF=low\nGROUPCFG[lab] QLIST=high", requested: "high", expected: "high"},
		{mauiConfig: "USERCFG[ana] QDEF=low", requested: "high", expected: "low", expectedRefused: true},
		{mauiConfig: "USERCFG[ana] QLIST=high\nCLASSCFG[batch] QLIST=low&", requested: "high", expected: "low", expectedRefused: true},
		{mauiConfig: "USERCFG[ana] QLIST=high^\nCLASSCFG[batch] QLIST=low&", expected: "high"},
	} {
		job := newJob(t, "1")
		job.QOS = test.requested
		profile := loadFourNodes(t, test.mauiConfig, "").ResolveProfile(job)
		if actual := profile.Credentials[maui.QOS].Name; actual != test.expected || profile.QOSRefused != test.expectedRefused {
			t.Errorf("%+v: actual %q, refused %v", test, actual, profile.QOSRefused)
		}
	}
}

// The partitions are DEFAULT (0), east (1) and west (2).
func TestResolveProfile_SelectsPartitions(t *testing.T) {
	for _, test := range []struct {
		mauiConfig, requested string
		expected              []int
		expectedDefault       int
	}{
		{expected: []int{0, 1, 2}, expectedDefault: -1},
		{requested: "west", expected: []int{2}, expectedDefault: -1},
		{mauiConfig: "USERCFG[ana] PLIST=east", expected: []int{0, 1, 2}, expectedDefault: -1},
		{mauiConfig: "USERCFG[ana] PLIST=east&", requested: "west", expectedDefault: -1},
		{mauiConfig: "SYSCFG PLIST=east\nUSERCFG[ana] PDEF=west", expected: []int{1, 2}, expectedDefault: 2},
		{mauiConfig: "SYSCFG PLIST=east\nCLASSCFG[batch] PDEF=west", expected: []int{1, 2}, expectedDefault: -1},
	} {
		job := newJob(t, "1")
		job.Partition = test.requested
		profile := loadFourNodes(t, "NODECFG[a1] PARTITION=east\nNODECFG[a2] PARTITION=west\n"+test.mauiConfig, "").ResolveProfile(job)
		if !slices.Equal(profile.Partitions, test.expected) || profile.DefaultPartition != test.expectedDefault {
			t.Errorf("%+v: actual %v, default %d", test, profile.Partitions, profile.DefaultPartition)
		}
	}
}
