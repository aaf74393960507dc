package proof

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/prove/slurmprove"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const (
	largeNode          = "NodeName=large1 CPUs=32 Sockets=2 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=120000\n"
	exclusivePartition = "PartitionName=whole Nodes=node[1-4],large1 MaxTime=01:00:00 OverSubscribe=EXCLUSIVE"
)

var hardwareUnreachable = &lint.Rule{
	Name:       "slurm-hardware-unreachable",
	Severity:   diag.Warning,
	Summary:    "No job can use some nodes, or their GPUs or other generic resources, although other jobs run in their partitions.",
	Effect:     "The hardware stays idle.",
	Fix:        "Raise the limit, or add the nodes to a partition that allows such jobs.",
	Bad:        lint.Example{Slurm: largeNode + exclusivePartition, Dump: "QOS - 'normal':MaxTRESPerJob=cpu=16:Flags='DenyOnLimit'"},
	Good:       lint.Example{Slurm: largeNode + exclusivePartition, Dump: "QOS - 'normal':MaxTRESPerJob=cpu=32:Flags='DenyOnLimit'"},
	Schedulers: lint.Slurm,
	NeedsSlurm: slurm.SlurmConf,
	Run:        reportUnreachableHardware,
}

// resource is the nodes of one shape, or one kind of their generic resources.
type resource struct {
	shape *config.Shape
	gres  slurmprove.GresKind
}

// resourceSearch is the search for a job that uses a resource in any of its partitions.
type resourceSearch struct {
	resource
	slurmprove.Runnability
	group *config.NodeGroup // the first that has the resource
}

// hardwareKey is equal for the resources of one partition that differ only in what no limit counts, such as Weight.
type hardwareKey struct {
	layout slurm.CPULayout
	memory int64
	gres   slurmprove.GresKind
}

// reportUnreachableHardware reports the nodes and generic resources that no job can use in any of their partitions.
func reportUnreachableHardware(p *lint.Pass) {
	s := searcherAnalysis.Get(p)
	var searches []*resourceSearch
	searchesByResource := map[resource]*resourceSearch{}
	for _, partition := range s.config.Partitions {
		own := s.byPartition[partition]
		jobsByHardware := map[hardwareKey]*slurmprove.Job{}
		for index := range partition.Groups {
			group := &partition.Groups[index]
			for _, kind := range listGresKinds(group.Shape) {
				key := resource{shape: group.Shape, gres: kind}
				search := searchesByResource[key]
				if search == nil {
					search = &resourceSearch{resource: key, group: group}
					searchesByResource[key] = search
					searches = append(searches, search)
				}
				hardware := hardwareKey{layout: group.CPULayout, memory: group.UsableMemory, gres: kind}
				switch {
				case search.Job != nil || group.Outage != nil:
				case jobsByHardware[hardware] != nil:
					search.Job = jobsByHardware[hardware]
				case !doesRun(own.Job):
					search.IsIncomplete = true // the partition has its own finding, or its verdicts are unknown
				default:
					required := slurmprove.Requirement{Host: group.Members[0].Names[0], Gres: kind, GresCount: int64(min(len(kind.Name), 1))}
					search.Add(s.searchPartition(partition, required, nil))
					jobsByHardware[hardware] = search.Job
				}
			}
		}
	}
	var groups findingGroups
	for _, search := range searches {
		nodes := searchesByResource[resource{shape: search.shape}]
		if search.IsImpossible() && len(search.Failures) > 0 && (search == nodes || nodes.Job != nil) {
			groups.addInstance(makeCauseKey(selectFailure(&search.Runnability)), s.newUnreachableFinding(search))
		}
	}
	groups.reportAll(p)
}

// listGresKinds returns the zero kind, which stands for the node itself, and each generic resource of shape.
func listGresKinds(shape *config.Shape) []slurmprove.GresKind {
	kinds := []slurmprove.GresKind{{}}
	for _, gres := range shape.Gres {
		if kind := (slurmprove.GresKind{Name: gres.Name, Type: gres.Type}); gres.Count > 0 && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// newUnreachableFinding returns the finding for a search which has proved that no job can use some nodes, or one kind of their
// generic resources.
func (s *jobSearcher) newUnreachableFinding(search *resourceSearch) diag.Finding {
	var names []string
	for _, member := range search.group.Members {
		names = append(names, member.Names...)
	}
	hosts := diag.TruncateList(hostlist.Compress(names), maxHostListLength)
	message := "no job can run on " + hosts
	if search.gres.Name != "" {
		message = fmt.Sprintf("no job can use the %s of %s", search.gres, hosts)
	}
	return s.newImpossibilityFinding(&search.Runnability, diag.Related{Range: search.group.Members[0].Record.Range, Message: "the nodes"}, message)
}

// maxHostListLength is the length in bytes above which a message truncates a host list.
const maxHostListLength = 80
