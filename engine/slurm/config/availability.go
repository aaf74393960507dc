package config

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// explainYAMLFile returns the reason for a verdict that one YAML file makes unknown; effect says what that file can do.
// It returns nil if the cluster lacks the file, or if none of its releases reads it.
func explainYAMLFile(cluster *slurm.Cluster, file slurm.FileSet, effect string) *reason.Reason {
	if !cluster.ReadsYAMLFile(file) {
		return nil
	}
	return &reason.Reason{
		Code:    reason.UnsupportedSetting,
		Range:   cluster.OpaqueFiles[file].FullRange().Slice(0, 0).Line(),
		Message: fmt.Sprintf("%s is not read, and %s", file.ListNames()[0], effect),
	}
}

// outageFinder finds the inputs that can keep jobs off a node in a way that is not modelled.
type outageFinder struct {
	topologyYAML, tpuYAML *reason.Reason // nil without the file

	// Both are nil unless slurmctld uses a topology.conf that is among the inputs.
	isInTopology    map[string]bool // by node name
	outsideTopology *reason.Reason
}

// newOutageFinder returns the finder for the cluster's topology.yaml, tpu.yaml and topology.conf. An outage is a condition
// under which a node starts no job.
func newOutageFinder(cluster *slurm.Cluster) outageFinder {
	finder := outageFinder{
		topologyYAML: explainYAMLFile(cluster, slurm.TopologyYAML, "can keep a job of any size off the nodes that fit it"),
		tpuYAML:      explainYAMLFile(cluster, slurm.TPUYAML, "decides which TPUs slurmd finds, and so whether slurmctld drains the nodes that the job needs"),
	}
	if len(cluster.Switches) == 0 || !cluster.ReadsTopologyConf() {
		return finder
	}
	finder.isInTopology = map[string]bool{}
	for _, record := range cluster.Switches {
		for _, name := range record.Nodes {
			finder.isInTopology[name] = true
		}
	}
	finder.outsideTopology = &reason.Reason{
		Code:    reason.UnsupportedSetting,
		Range:   setting.Slurm.TopologyPlugin.GetRange(cluster.Parameters),
		Message: "the job needs nodes that topology.conf omits, and whether the topology plugin selects those is not modelled",
	}
	return finder
}

// findPossibleOutage returns why jobs may be kept off the named node in a way that is not modelled, or nil: the cluster has a
// topology.yaml, topology.conf omits the node, or tpu.yaml decides its TPUs. shape has the node's resources, and listing its
// lines of gres.conf.
func (f *outageFinder) findPossibleOutage(nodeName string, shape *Shape, listing GresListing) *reason.Reason {
	switch {
	case f.topologyYAML != nil:
		return f.topologyYAML
	case f.outsideTopology != nil && !f.isInTopology[nodeName]:
		return f.outsideTopology
	case shape.CountGres("tpu", "") > 0 && !listing.disablesDetection():
		return f.tpuYAML
	}
	return nil
}

// disablesDetection reports whether the lines set AutoDetect=off. slurmd looks for TPUs even without AutoDetect.
func (l GresListing) disablesDetection() bool {
	return !l.IsDetected() && slices.ContainsFunc(l.Lines, func(line *slurm.GresRecord) bool { return setting.SlurmGres.AutoDetect.IsSet(line.Settings) })
}
