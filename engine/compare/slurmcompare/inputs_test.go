package slurmcompare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/compare/slurmcompare"
	"github.com/qpolicy/qpolicy/golden/provetest"
)

const (
	headerConf   = "ClusterName=site\nSlurmctldHost=head\nSelectType=select/cons_tres\n"
	completeConf = headerConf + "NodeName=n[1-2] CPUs=4\nPartitionName=batch Nodes=ALL Default=YES\n"
)

// compareFiles loads two sites from the texts of their files, by file name, and compares them.
func compareFiles(t *testing.T, oldFiles, newFiles map[string]string) *behavior.Result {
	t.Helper()
	return slurmcompare.Clusters(provetest.LoadCluster(t, oldFiles), provetest.LoadCluster(t, newFiles))
}

func TestClusters_ComparesOpaqueFilesByContent(t *testing.T) {
	for _, name := range []string{"topology.yaml", "resources.yaml", "tpu.yaml", "job_submit.lua"} {
		makeFiles := func(text string) map[string]string { return map[string]string{"slurm.conf": completeConf, name: text} }
		if result := compareFiles(t, makeFiles("a"), makeFiles("a")); !result.IsEquivalent() {
			t.Errorf("equal %s: %q", name, summarizeResult(result))
		}
		first, second := compareFiles(t, makeFiles("a"), makeFiles("b")), compareFiles(t, makeFiles("a"), makeFiles("c"))
		if len(first.Unknown) != 1 || len(second.Unknown) != 1 || first.Unknown[0].Subject == second.Unknown[0].Subject {
			t.Errorf("two changes of %s: %+v and %+v, expected one gap each, with different subjects", name, first.Unknown, second.Unknown)
		}
		actual := summarizeResult(compareFiles(t, map[string]string{"slurm.conf": completeConf}, makeFiles("a")))
		if expected := []string{"unknown: the old site lacks " + name}; !slices.Equal(actual, expected) {
			t.Errorf("added %s: %q, expected %q", name, actual, expected)
		}
	}
}

func TestClusters_ReportsFileAbsentFromBothSites(t *testing.T) {
	for line, name := range map[string]string{"Include extra.conf\n": "extra.conf", "JobSubmitPlugins=lua\n": "job_submit.lua"} {
		files := map[string]string{"slurm.conf": completeConf + line}
		actual := summarizeResult(compareFiles(t, files, files))
		if expected := []string{"unknown: " + name + " is among the files of neither site, so it is not compared"}; !slices.Equal(actual, expected) {
			t.Errorf("%q: %q, expected %q", line, actual, expected)
		}
	}
}

func TestClusters_ReportsChangeThatAbsentFileCanUse(t *testing.T) {
	const include = "Include extra.conf\n"
	for _, test := range []struct {
		oldText, newText string
		isReported       bool
	}{
		{oldText: "PartitionName=DEFAULT MaxTime=60\n" + include, newText: "PartitionName=DEFAULT MaxTime=30\n" + include, isReported: true},
		{oldText: include + "PartitionName=p Nodes=n[1-9]\n", newText: include + "PartitionName=p Nodes=n1\n", isReported: true},
		{oldText: "NodeName=n1 CPUs=8\n" + include, newText: "NodeName=n1 CPUs=4\n" + include, isReported: true},
		{oldText: "NodeSet=s Feature=a\n" + include, newText: "NodeSet=s Feature=b\n" + include, isReported: true},
		{oldText: include, newText: include + "DownNodes=n1\n", isReported: true},
		{oldText: "DefMemPerCPU=100\n" + include, newText: include + "DefMemPerCPU=100\n", isReported: true},
		{oldText: include, newText: include + "EnforcePartLimits=NO\n", isReported: true},
		{oldText: "NodeName=n1 CPUs=8\n" + include, newText: "# comment\nNodeName=n1  CPUs=8\n\n" + include},
		{oldText: "SlurmctldLogFile=/a\n" + include, newText: "SlurmctldLogFile=/b\n" + include},
	} {
		result := compareFiles(t, map[string]string{"slurm.conf": headerConf + test.oldText}, map[string]string{"slurm.conf": headerConf + test.newText})
		if isReported := slices.ContainsFunc(result.Unknown, func(edit behavior.Edit) bool { return edit.Topic != behavior.UnreadSlurmFile }); isReported != test.isReported {
			t.Errorf("%q -> %q: %q", test.oldText, test.newText, summarizeResult(result))
		}
	}
}

func TestClusters_ReportsEveryParsedLine(t *testing.T) {
	const blocks = "BlockName=a Nodes=n1\nBlockName=b Nodes=n2\nBlockSizes="
	for _, test := range []struct {
		confs, topologies [2]string
		expected          string // the start of the first line of the summary
	}{
		{confs: [2]string{"Prolog=/a\nProlog=/last\n", "Prolog=/b\nProlog=/last\n"}, expected: "unknown: slurm.conf Prolog (line 1) Prolog: /a -> /b"},
		{confs: [2]string{"TopologyPlugin=topology/block\n", "TopologyPlugin=topology/block\n"}, topologies: [2]string{blocks + "1,2", blocks + "1"}, expected: "unknown: "},
		{
			confs:    [2]string{"PartitionName=a Nodes=n1 Default=YES\nPartitionName=b Nodes=n1 Default=YES\n", "PartitionName=b Nodes=n1 Default=YES\nPartitionName=a Nodes=n1 Default=YES\n"},
			expected: `rerouted: in partition "b", jobs now go to partition "a"`,
		},
	} {
		var files [2]map[string]string
		for side := range files {
			files[side] = map[string]string{"slurm.conf": completeConf + test.confs[side], "topology.conf": test.topologies[side]}
		}
		if actual := summarizeResult(compareFiles(t, files[0], files[1])); len(actual) == 0 || !strings.HasPrefix(actual[0], test.expected) {
			t.Errorf("%q: %q, expected %q", test.confs, actual, test.expected)
		}
	}
}

func TestClusters_MaxTRESMattersUnderBillingLimit(t *testing.T) {
	for _, limit := range []string{"node=3", "node=3,billing=8"} {
		oldFiles, newFiles := map[string]string{}, map[string]string{}
		for name, text := range baseFiles {
			oldFiles[name] = strings.NewReplacer("node=3", limit, "MaxTime=120", "MaxTime=120 TRESBillingWeights=CPU=9").Replace(text)
			newFiles[name] = strings.Replace(oldFiles[name], "ClusterName=site", "ClusterName=site\nPriorityFlags=max_tres", 1)
		}
		if result := compareFiles(t, oldFiles, newFiles); (len(result.Unknown) > 0) != (limit != "node=3") {
			t.Errorf("with the limit %s: %q", limit, summarizeResult(result))
		}
	}
}

func TestClusters_SettingMattersOnlyWithAnother(t *testing.T) {
	for _, test := range []struct{ oldText, newText, conditionText, conditionEdit string }{
		{oldText: "ClusterName=site", newText: "ClusterName=site\nReturnToService=2", conditionText: "RealMemory=32000", conditionEdit: "RealMemory=32000 State=DOWN"},
		{oldText: "MaxTime=120", newText: "MaxTime=120 TRESBillingWeights=CPU=9", conditionText: "node=3", conditionEdit: "node=3,billing=8"},
	} {
		for _, hasCondition := range []bool{false, true} {
			oldFiles, newFiles := map[string]string{}, map[string]string{}
			for name, text := range baseFiles {
				if hasCondition {
					text = strings.Replace(text, test.conditionText, test.conditionEdit, 1)
				}
				oldFiles[name] = text
				newFiles[name] = strings.Replace(text, test.oldText, test.newText, 1)
			}
			if result := compareFiles(t, oldFiles, newFiles); (len(result.Changes)+len(result.Unknown) > 0) != hasCondition {
				t.Errorf("%q, with %s = %t: %q", test.newText, test.conditionEdit, hasCondition, summarizeResult(result))
			}
		}
	}
}
