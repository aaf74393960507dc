package slurm

import (
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Cluster is the configuration that Slurm's daemons hold, read from native files or generated from a policy.
// Every value keeps its source range, and an absent setting is unset: package setting supplies the defaults.
type Cluster struct {
	Releases    Releases
	LoadedFiles FileSet
	// Files are the native files that were parsed, with the included ones. It is nil for a policy.
	Files []*diag.File
	// OpaqueFiles has each native file of OpaqueFileSet that is among the inputs.
	OpaqueFiles map[FileSet]*diag.File
	// MissingIncludes are the paths of the Include lines whose files are not among the inputs.
	MissingIncludes []policy.Optional[string]

	Parameters policy.Settings // the global parameters of slurm.conf
	Nodes      []*NodeRecord
	NodeIndex  *NodeIndex // of Nodes
	NodeSets   []*NodeSet
	Partitions []*PartitionRecord

	GresRecords      []*GresRecord
	Switches         []*Switch
	OtherRecords     []*Record // the lines that no analysis reads: PowerAction, BlockSizes, and each Prolog or Epilog but the last
	CgroupParameters policy.Settings
	DBDParameters    policy.Settings // slurmdbd.conf
	Database         Database

	// Generated is the origin of a cluster that comes from a policy. It has the parts that are known only
	// then: the rules of job_submit.lua, the enrolment of users and the reservations. It is nil for native files.
	Generated *Deployment
	// Unsupported lists the inputs that could not be read, such as a missing Include file.
	Unsupported []diag.Related
	// IsPartial means that lines of slurm.conf are missing, so an absent setting, node or partition may exist.
	IsPartial bool
}

// CountNodes returns the number of nodes in the cluster.
func (c *Cluster) CountNodes() (nodeCount int) {
	for _, record := range c.Nodes {
		nodeCount += len(record.Names)
	}
	return nodeCount
}

// HasDerivedSettings reports whether build chose settings of the cluster so that it behaves like Torque and Maui.
// Otherwise the admin chose all of them, in native files or in a policy with slurm_mapping = direct.
func (c *Cluster) HasDerivedSettings() bool { return c.Generated != nil && !c.Generated.IsDirect }

// LacksSubmitScript reports whether JobSubmitPlugins lists lua, and job_submit.lua is neither an input nor generated.
func (c *Cluster) LacksSubmitScript() bool {
	plugins := setting.Slurm.JobSubmitPlugins.Get(c.Parameters)
	return !c.LoadedFiles.Has(SubmitScript) && (slices.Contains(plugins, "lua") || slices.Contains(plugins, "job_submit/lua"))
}

// yamlReleases has the first release that reads each YAML file.
var yamlReleases = map[FileSet]Release{TopologyYAML: 2505, ResourcesYAML: 2505, TPUYAML: 2611}

// ReadsYAMLFile reports whether file, one of the YAML files, is among the inputs, and the newest of c.Releases reads it.
func (c *Cluster) ReadsYAMLFile(file FileSet) bool {
	return c.LoadedFiles.Has(file) && c.Releases.Newest >= yamlReleases[file]
}

// ReadsTopologyConf reports whether every release of the cluster reads topology.conf: TopologyPlugin names a plugin
// that does, and no topology.yaml replaces the two.
func (c *Cluster) ReadsTopologyConf() bool {
	if c.ReadsYAMLFile(TopologyYAML) {
		return false
	}
	plugin := setting.Slurm.TopologyPlugin.Get(c.Parameters)
	return plugin == "topology/tree" || plugin == "topology/block" || plugin == "topology/ring"
}

// FileSet is a set of Slurm's configuration files.
type FileSet uint16

// The files.
const (
	SlurmConf FileSet = 1 << iota
	GresConf
	CgroupConf
	TopologyConf
	DBDConf
	DatabaseDump
	SubmitScript // job_submit.lua
	TopologyYAML
	ResourcesYAML
	TPUYAML

	// OpaqueFileSet is the files whose content is not parsed.
	OpaqueFileSet = SubmitScript | TopologyYAML | ResourcesYAML | TPUYAML
)

// Has reports whether the set contains all of files.
func (s FileSet) Has(files FileSet) bool { return s&files == files }

var fileNames = []string{
	"slurm.conf", "gres.conf", "cgroup.conf", "topology.conf", "slurmdbd.conf", "the output of sacctmgr dump", "job_submit.lua",
	"topology.yaml", "resources.yaml", "tpu.yaml",
}

// ListNames returns the name of each file in the set.
func (s FileSet) ListNames() (names []string) {
	for bit, name := range fileNames {
		if s.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return names
}

// NodeRecord is one NodeName line. Its nodes are identical, so an analysis need not visit each.
// The nodes of a line that a DownNodes line names have a record of their own, with that State.
type NodeRecord struct {
	Names    []string
	Range    diag.Range      // the value of NodeName
	Settings policy.Settings // of the line, merged with the NodeName=DEFAULT lines before it

	// The values below are those that slurmctld derives from Settings.
	Layout     CPULayout
	RealMemory int64 // MiB
	Features   []string
	Gres       []Gres // as written: slurmctld drops an item whose name is not in GresTypes
}

// CPULayout is the processors of a node. CPUs is the count of its threads, its cores or its sockets.
type CPULayout struct {
	CPUs, Sockets, CoresPerSocket, ThreadsPerCore int
}

// Gres is one item of a node's Gres setting, such as gpu:a100:2.
type Gres struct {
	Name, Type string
	Count      int64
	NoConsume  bool
	Range      diag.Range
}

// NodeSet is one NodeSet line.
type NodeSet struct {
	Name     string
	Range    diag.Range
	Settings policy.Settings
	Members  []NodeSubset
}

// NodeSubset is some or all of the nodes of one NodeRecord.
type NodeSubset struct {
	Record *NodeRecord
	Names  []string // shares Record.Names if it has all of them
}

// PartitionRecord is one PartitionName line.
type PartitionRecord struct {
	Name     string
	Range    diag.Range      // the value of PartitionName
	Settings policy.Settings // of the line, merged with the PartitionName=DEFAULT lines before it
	Members  []NodeSubset    // Nodes with ALL and node sets resolved, in the order of Cluster.Nodes
}

// CountNodes returns the number of nodes in the partition.
func (p *PartitionRecord) CountNodes() (nodeCount int) {
	for _, member := range p.Members {
		nodeCount += len(member.Names)
	}
	return nodeCount
}

// GresRecord is one line of gres.conf. One that only sets AutoDetect has no Name.
type GresRecord struct {
	NodeNames []string // nil if the line applies to every node
	Range     diag.Range
	Settings  policy.Settings
	Files     []string // File, expanded
}

// Switch is one line of topology.conf: a switch, a block or a ring.
type Switch struct {
	Name            string
	Range           diag.Range
	Settings        policy.Settings
	Nodes, Switches []string
}
