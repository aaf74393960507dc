package slurmcompare_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/compare/slurmcompare"
	"github.com/qpolicy/qpolicy/golden/provetest"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

var baseFiles = map[string]string{
	"slurm.conf": `# qpolicy: slurm 26.11
ClusterName=site
SlurmctldHost=head
SlurmctldLogFile=/var/log/old
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=2000
EnforcePartLimits=ALL
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=associations,limits,qos
NodeName=a[1-2] CPUs=4 Sockets=1 CoresPerSocket=4 RealMemory=16000 Features=intel
NodeName=b[1-2] CPUs=4 Sockets=1 CoresPerSocket=4 RealMemory=32000
PartitionName=batch Nodes=a[1-2],b[1-2] Default=YES DefaultTime=60 MaxTime=1440
PartitionName=lab Nodes=b[1-2] MaxTime=120 DefaultTime=30 AllowGroups=x,y,z
`,
	"sacctmgr.dump": `QOS - 'normal':Flags='DenyOnLimit':MaxJobsPerUser=10
Cluster - 'site':Fairshare=1:QOS='normal'
Parent - 'root'
Account - 'physics':Fairshare=10:MaxWallDurationPerJob=2880
Parent - 'physics'
User - 'ana':DefaultAccount='physics':MaxTRESPerJob=node=3
User - 'ben':DefaultAccount='physics'
`,
}

// compareWithEdit compares baseFiles with a copy in which newText replaces the first oldText of each file.
func compareWithEdit(t *testing.T, oldText, newText string) *behavior.Result {
	t.Helper()
	edited := maps.Clone(baseFiles)
	for name, text := range edited {
		edited[name] = strings.Replace(text, oldText, newText, 1)
	}
	if maps.Equal(edited, baseFiles) {
		t.Fatalf("no file has %q", oldText)
	}
	return slurmcompare.Clusters(provetest.LoadCluster(t, baseFiles), provetest.LoadCluster(t, edited))
}

// summarizeResult returns a line "KIND: MESSAGE" for each change, followed by those for the result's Reorders, Unknown and
// Harmless, whose KIND is order, unknown or harmless.
func summarizeResult(result *behavior.Result) (lines []string) {
	for _, change := range result.Changes {
		lines = append(lines, string(change.Kind)+": "+change.Message)
	}
	for index, edits := range [][]behavior.Edit{result.Reorders, result.Unknown, result.Harmless} {
		for _, edit := range edits {
			lines = append(lines, []string{"order: ", "unknown: ", "harmless: "}[index]+edit.Message)
		}
	}
	return lines
}

func TestClusters_ClassifiesEdits(t *testing.T) {
	for _, test := range []struct {
		oldText, newText string
		expected         []string
	}{
		{oldText: "MaxTime=1440", newText: "MaxTime=1-0"},
		{oldText: "Nodes=a[1-2],b[1-2]", newText: "Nodes=ALL"},
		{oldText: "Default=YES", newText: "Default=YES State=UP"},
		{oldText: "MaxWallDurationPerJob=2880", newText: "MaxWallDurationPerJob=1440"}, // MaxTime masks it
		{oldText: "MaxTime=1440", newText: "MaxTime=600", expected: []string{`rejected: in partition "batch", jobs with --time above 10:00:00 are now rejected`}},
		{oldText: "MaxTime=1440", newText: "MaxTime=2000", expected: []string{`accepted: in partition "batch", jobs with --time above 1-00:00:00 are now accepted`}},
		{oldText: "DefaultTime=60", newText: "DefaultTime=30", expected: []string{`defaults: in partition "batch", jobs now get the time limit 00:30:00 instead of 01:00:00`}},
		{oldText: "x,y,z", newText: "x", expected: []string{`rejected: in partition "lab", jobs in group y,z are now rejected`}},
		{oldText: "node=3", newText: "node=3:MaxWallDurationPerJob=600", expected: []string{
			`rejected: in partition "batch", jobs with --time above 10:00:00 by user ana are now rejected`,
		}},
		{oldText: "Nodes=b[1-2] ", newText: "Nodes=b1,a1 ", expected: []string{
			`rejected: in partition "lab", some jobs are now rejected`,
			`moved: in partition "lab", jobs can no longer run on b2, and can now run on a1`,
			`accepted: in partition "lab", some jobs are now accepted`,
		}},
		{oldText: "MaxJobsPerUser=10", newText: "MaxJobsPerUser=5", expected: []string{"order: QOS normal MaxJobsPerUser: 10 -> 5"}},
		{oldText: "Fairshare=10", newText: "Fairshare=20", expected: []string{"order: association physics Fairshare: 10 -> 20"}},
		{oldText: "ClusterName=site", newText: "ClusterName=site\nPriorityWeightAge=10", expected: []string{"order: PriorityWeightAge: unset -> 10"}},
		{oldText: "=ALL", newText: "=ANY", expected: []string{"unknown: EnforcePartLimits: ALL -> ANY (not covered by the proof)"}},
		{oldText: "ClusterName=site", newText: "ClusterName=site\nMaxArraySize=5", expected: []string{"unknown: MaxArraySize: unset -> 5 (not covered by the proof)"}},
		{oldText: "ClusterName=site", newText: "ClusterName=site\nMaxJobCount=5", expected: []string{"unknown: MaxJobCount: unset -> 5 (not covered by the proof)"}},
		{oldText: "ClusterName=site", newText: "ClusterName=site\nSchedulerParameters=bf_continue", expected: []string{"order: SchedulerParameters: unset -> bf_continue"}},
		{oldText: "ClusterName=site", newText: "ClusterName=site\nSchedulerParameters=max_array_tasks=5", expected: []string{
			"order: SchedulerParameters: unset -> max_array_tasks=5", "unknown: max_array_tasks: unset -> 5 (not covered by the proof)",
		}},
		{oldText: "node=3", newText: "node=3,license/x=1", expected: []string{"unknown: association physics/ana MaxTRESPerJob license/x: unset -> 1 (not covered by the proof)"}},
		{oldText: "/log/old", newText: "/log/new", expected: []string{"harmless: SlurmctldLogFile: /var/log/old -> /var/log/new"}},
	} {
		actual := summarizeResult(compareWithEdit(t, test.oldText, test.newText))
		if !slices.Equal(actual, test.expected) {
			t.Errorf("%s -> %s:\ngot      %q\nexpected %q", test.oldText, test.newText, actual, test.expected)
		}
	}
}

func TestClusters_KeyDependsOnExtentAndNotOnLines(t *testing.T) {
	getKey := func(newText string) string {
		return compareWithEdit(t, "PartitionName=lab Nodes=b[1-2] MaxTime=120", newText).Changes[0].Key
	}
	key := getKey("PartitionName=lab Nodes=b[1-2] MaxTime=60")
	if moved := getKey("\n\nPartitionName=lab  MaxTime=1:00:00 Nodes=b1,b2"); moved != key {
		t.Errorf("the key is %s, and %s after the line moves", key, moved)
	}
	if wider := getKey("PartitionName=lab Nodes=b[1-2] MaxTime=59"); wider == key {
		t.Errorf("a wider change has the same key %s", key)
	}
}

func TestClusters_ReportsNonDefaultQOSInUnchangedPartitions(t *testing.T) {
	var clusters []*slurm.Cluster
	for _, minutes := range []string{"600", "300"} {
		files := maps.Clone(baseFiles)
		dump := strings.Replace(files["sacctmgr.dump"], "User - 'ben':", "User - 'ben':QOS='normal,short':DefaultQOS='normal':", 1)
		files["sacctmgr.dump"] = "QOS - 'short':Flags='DenyOnLimit':MaxWallDurationPerJob=" + minutes + "\n" + dump
		clusters = append(clusters, provetest.LoadCluster(t, files))
	}
	actual := summarizeResult(slurmcompare.Clusters(clusters[0], clusters[1]))
	expected := []string{`rejected: in partition "batch", jobs with --time above 05:00:00 by user ben with --qos short are now rejected`}
	if !slices.Equal(actual, expected) {
		t.Errorf("got      %q\nexpected %q", actual, expected)
	}
}
