package slurm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const header = "ClusterName=site\nSlurmctldHost=head\nPartitionName=all Nodes=ALL\n"

// readText reads, for all releases, a slurm.conf that is header (ClusterName, SlurmctldHost and the partition "all") followed
// by text. It discards the statement log, so a refused line is no error.
func readText(text string) (*slurm.Cluster, error) {
	input := source.Input{Type: source.SlurmConf, File: &diag.File{Name: "slurm.conf", Text: header + text}}
	result, err := Read(&policy.StatementLog{}, []source.Input{input}, slurm.AllReleases)
	return result.Cluster, err
}

// mustReadText is readText, but fails the test on an error.
func mustReadText(t *testing.T, text string) *slurm.Cluster {
	t.Helper()
	cluster, err := readText(text)
	if err != nil {
		t.Fatal(err)
	}
	return cluster
}

func TestRead_StoresCanonicalValues(t *testing.T) {
	cluster := mustReadText(t, `enforcepartlimits=yes
SelectTypeParameters=cr_core_memory,cr_lln
TaskPlugin=affinity,task/cgroup
OverTimeLimit=2
SuspendTime=-1
CryptoType=crypto/munge
PartitionName=p MaxTime=1:01 MaxNodes=infinite Shared=force:2 AllowAccounts=Physics AllowGroups=all Priority=3 State=drained
`)
	settings := slices.Concat(cluster.Parameters, cluster.Partitions[1].Settings)
	for name, expected := range map[string]policy.Value{
		"EnforcePartLimits": policy.Text("ANY"), "SelectTypeParameters": policy.List{"CR_Core_Memory", "CR_LLN"},
		"TaskPlugin": policy.List{"task/affinity", "task/cgroup"}, "OverTimeLimit": 2 * policy.Minute,
		"SuspendTime": policy.Duration(setting.Unlimited), "CredType": policy.Text("cred/munge"),
		"MaxTime": 2 * policy.Minute, "MaxNodes": policy.Int(setting.Unlimited), "OverSubscribe": policy.Text("FORCE:2"),
		"AllowAccounts": policy.List{"physics"}, "AllowGroups": policy.List{"ALL"}, "PriorityTier": policy.Int(3), "State": policy.Text("DRAIN"),
	} {
		if actual := settings.Find(name); actual == nil || !policy.AreEqual(actual.Value, expected) {
			t.Errorf("%s: expected %#v, got %+v", name, expected, actual)
		}
	}
}

func TestRead_InfersReleases(t *testing.T) {
	for text, expected := range map[string]string{
		"":                           "22.05 to 26.11",
		"CacheGroups=0":              "22.05 to 26.11",
		"SelectType=select/cons_res": "22.05 to 23.02",
		"HashPlugin=hash/k12\nTopologyPlugin=topology/3d_torus":       "24.05 to 24.11",
		"SelectType=select/cons_res\nMetricsType=metrics/openmetrics": "25.11 to 26.11",
	} {
		if actual := mustReadText(t, text).Releases; actual.String() != expected || actual.IsStated {
			t.Errorf("%q: expected %s, got %+v", text, expected, actual)
		}
	}
}

func TestRead_RepeatedPairsHaveTheirOwnRanges(t *testing.T) {
	cluster := mustReadText(t, "NodeName=n1 CPUs=2 Features=a,b\nNodeName=node2 CPUs=2 Features=a,b\nNodeName=n3 CPUs=24 Features=a,b ,c\n")
	for index, expected := range []string{"2 [a b] 4:31", "2 [a b] 5:34", "24 [a b c] 6:32"} {
		record := cluster.Nodes[index]
		line, column := setting.SlurmNode.Features.Find(record.Settings).GetItemRange(1).Position()
		if actual := fmt.Sprintf("%d %v %d:%d", record.Layout.CPUs, record.Features, line, column); actual != expected {
			t.Errorf("%s: expected %q, got %q", record.Names, expected, actual)
		}
	}
}

func TestRead_DownNodesGetTheirOwnRecord(t *testing.T) {
	var actual []string
	for _, member := range mustReadText(t, "NodeName=n[1-4]\nDownNodes=n2 State=DRAIN\nDownNodes=n4\n").Partitions[0].Members {
		actual = append(actual, fmt.Sprint(member.Names, setting.SlurmNode.State.Get(member.Record.Settings)))
	}
	if expected := "[n1 n3]UNKNOWN [n2]DRAIN [n4]DOWN"; strings.Join(actual, " ") != expected {
		t.Errorf("expected %q, got %q", expected, actual)
	}
}

func TestRead_MissingIncludeMakesClusterPartial(t *testing.T) {
	if cluster := mustReadText(t, "Include nodes.conf"); !cluster.IsPartial || len(cluster.Unsupported) != 1 {
		t.Errorf("IsPartial is %t, Unsupported is %v", cluster.IsPartial, cluster.Unsupported)
	}
}

func TestRead_RefusesInputAboveLimits(t *testing.T) {
	for text, expected := range map[string]string{
		"NodeName=n[1-100001]":                      "slurm.conf:4: a host list may name at most 100000 hosts",
		"NodeName=n[1-60000]\nNodeName=m[1-60000]":  "slurm.conf:5: a site may have at most 100000 nodes",
		strings.Repeat("x\n", diag.MaxErrorCount+1): "after 100000 errors the rest was not read",
	} {
		if _, err := readText(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.30q: expected %q, got %v", text, expected, err)
		}
	}
}

func TestRead_FeatureValidationOptionIsUnsupported(t *testing.T) {
	unsupported := mustReadText(t, "SchedulerParameters=defer,Ignore_Prefer_Validation").Unsupported
	if len(unsupported) != 1 || unsupported[0].Range.Text() != "Ignore_Prefer_Validation" {
		t.Errorf("Unsupported is %v", unsupported)
	}
}

func TestRead_TopologyYAMLReplacesTopologyConf(t *testing.T) {
	for line, expected := range map[string]policy.StatementStatus{
		"":                           policy.Ignored,
		"SelectType=select/cons_res": policy.Refused, // implies a release that does not read topology.yaml
	} {
		var log policy.StatementLog
		_, err := Read(&log, []source.Input{
			{Type: source.SlurmConf, File: &diag.File{Name: "slurm.conf", Text: header + "TopologyPlugin=topology/tree\n" + line}},
			{Type: source.SlurmTopology, File: &diag.File{Name: "topology.conf", Text: "stale text"}},
			{Type: source.SlurmTopologyYAML, File: &diag.File{Name: "topology.yaml"}},
		}, slurm.AllReleases)
		if err != nil {
			t.Fatal(err)
		}
		if actual := log[len(log)-1].Status; actual != expected {
			t.Errorf("%q: the line of topology.conf is %s, expected %s", line, actual, expected)
		}
	}
}
