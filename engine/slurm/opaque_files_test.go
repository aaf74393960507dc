package slurm_test

import (
	"strings"
	"testing"

	slurmengine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/golden/sitetest"
)

// On Slurm 26.11, sbatch rejects a job for a node that topology.yaml or topology.conf omits, even if the job has one
// node, and accepts a resource of resources.yaml in --licenses.
func TestEvaluate_UnknownOnlyIfFileCanChangeVerdict(t *testing.T) {
	const (
		treeConf = "TopologyPlugin=topology/tree\nNodeName=n3 CPUs=16 RealMemory=16000\n"
		tree     = "SwitchName=leaf Nodes=n[1-2]\n"
		tpuConf  = "GresTypes=tpu\nNodeName=t1 CPUs=16 RealMemory=16000 Gres=tpu:v6e:4\n"
	)
	for _, test := range []struct {
		fileName, text, conf, gres, args string
		expected                         string // the outcome; an unknown one must name the file
	}{
		{fileName: "topology.yaml", expected: "unknown"},
		{fileName: "topology.yaml", args: "-N2", conf: "TopologyPlugin=topology/tree\n", expected: "unknown"},
		{fileName: "topology.yaml", args: "-N2", conf: "DownNodes=n2 State=DRAIN\n", expected: "unknown"},
		{fileName: "topology.yaml", args: "-c9", expected: "rejected"},
		{fileName: "topology.yaml", args: "-pmissing", expected: "rejected"},
		{fileName: "topology.yaml", args: "-t61", conf: "EnforcePartLimits=ALL\n", expected: "rejected"},
		{fileName: "topology.yaml", args: "--hold", expected: "pends"},
		{fileName: "topology.yaml", conf: "# qpolicy: slurm 24.11\n", expected: "runs"},

		{fileName: "topology.conf", text: tree, conf: treeConf, expected: "runs"},
		{fileName: "topology.conf", text: tree, conf: treeConf, args: "-N2", expected: "runs"},
		{fileName: "topology.conf", text: tree, conf: treeConf, args: "-N3", expected: "unknown"},
		{fileName: "topology.conf", text: tree, conf: treeConf, args: "-wn3", expected: "unknown"},
		{fileName: "topology.conf", text: tree, conf: treeConf, args: "-c9", expected: "unknown"},
		{fileName: "topology.conf", text: "SwitchName=leaf Nodes=n1\n", conf: treeConf, args: "-wn2", expected: "unknown"},
		{fileName: "topology.conf", text: "SwitchName=leaf Nodes=n1\n", args: "-wn2", expected: "runs"},

		{fileName: "resources.yaml", expected: "runs"},
		{fileName: "resources.yaml", args: "-Lpower:1", expected: "unknown"},
		{fileName: "resources.yaml", args: "-Lsolver:2", conf: "Licenses=solver:2\n", expected: "runs"},
		{fileName: "resources.yaml", args: "-Lsolver:3", conf: "Licenses=solver:2\n", expected: "rejected"},
		{fileName: "resources.yaml", args: "-Lpower:1", conf: "# qpolicy: slurm 24.11\n", expected: "rejected"},

		{fileName: "tpu.yaml", conf: tpuConf, expected: "runs"},
		{fileName: "tpu.yaml", conf: tpuConf, args: "--gres=tpu:4", expected: "unknown"},
		{fileName: "tpu.yaml", conf: tpuConf, args: "-c9", expected: "unknown"},
		{fileName: "tpu.yaml", conf: tpuConf, args: "--gres=tpu:5", expected: "rejected"},
		{fileName: "tpu.yaml", conf: tpuConf, args: "--gres=tpu:4", gres: "AutoDetect=off\n", expected: "runs"},
	} {
		files := map[string]string{"slurm.conf": baseConf + test.conf, test.fileName: test.text}
		if test.gres != "" {
			files["gres.conf"] = test.gres
		}
		verdict := slurmengine.New(sitetest.Load(t, files).Slurm).Evaluate(parseRequest(t, test.args))
		if verdict.Outcome.String() != test.expected || verdict.Outcome == slurmengine.Unknown && !strings.Contains(verdict.Reason.Message, test.fileName) {
			t.Errorf("%+v: %v (%s)", test, verdict.Outcome, verdict.Reason.Message)
		}
	}
}
