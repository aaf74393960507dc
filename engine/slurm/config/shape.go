package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Shape is a set of nodes that node selection cannot tell apart, except by name: they have the same resources,
// features, Weight and availability.
type Shape struct {
	Index   int // in Config.Shapes
	Records []*slurm.NodeRecord

	slurm.CPULayout
	UsableCPUs   int64 // without the specialised cores
	UsableMemory int64 // RealMemory without MemSpecLimit, in MiB
	TmpDisk      int64
	Weight       int64
	Features     []string
	Gres         []slurm.Gres // those that GresTypes lists
	// GPUsBySocket is the number of GPUs whose Cores in gres.conf are on each socket. It is nil without Cores.
	GPUsBySocket []int64

	// Outage says why the nodes start no job: their State, or a mismatch with gres.conf. It is nil if they do.
	Outage *reason.Reason
	// PossibleOutage names an input that can keep jobs off the nodes in a way that is not modelled, or is nil.
	PossibleOutage *reason.Reason
	// Unsupported names a setting of the nodes that is not modelled, or is nil.
	Unsupported *reason.Reason

	subsets []slurm.NodeSubset
}

// NodeGroup is the nodes of one shape in one partition.
type NodeGroup struct {
	*Shape
	Position  int // in Partition.Groups
	NodeCount int64
	Members   []slurm.NodeSubset
}

// GetCPUsPerCore returns the number of CPUs that Slurm counts for each core.
func (s *Shape) GetCPUsPerCore() int64 {
	return int64(max(s.CPUs/max(s.Sockets*s.CoresPerSocket, 1), 1))
}

// CountGres returns the count of a GRES on each node. An empty gresType matches every type.
func (s *Shape) CountGres(name, gresType string) (count int64) {
	for _, gres := range s.Gres {
		if gres.Name == name && (gresType == "" || gres.Type == gresType) {
			count += gres.Count
		}
	}
	return count
}

// shapeBuilder merges node records into shapes.
type shapeBuilder struct {
	config  *Config
	gres    gresIndex
	outages outageFinder
	byKey   map[string]*Shape
	key     []byte

	byRecord map[*slurm.NodeRecord]*Shape // for a record whose nodes all have one shape
	byNode   map[string]*Shape            // for the nodes of the other records
}

// resolveShapes merges identical nodes of the cluster into c.Shapes, and sets c.GresListings and c.PossibleOutage. It
// returns the builder, which can group the nodes of a partition.
func (c *Config) resolveShapes() *shapeBuilder {
	b := &shapeBuilder{
		config: c, gres: newGresIndex(c.Cluster), outages: newOutageFinder(c.Cluster), byKey: map[string]*Shape{},
		byRecord: make(map[*slurm.NodeRecord]*Shape, len(c.Cluster.Nodes)), byNode: map[string]*Shape{},
	}
	for _, record := range c.Cluster.Nodes {
		b.addRecord(record)
	}
	c.shapesByNode = sync.OnceValue(func() map[string]*Shape {
		shapes := map[string]*Shape{}
		for _, shape := range c.Shapes {
			for _, subset := range shape.subsets {
				for _, name := range subset.Names {
					shapes[name] = shape
				}
			}
		}
		return shapes
	})
	return b
}

// addRecord adds the nodes of a record. They can differ in shape if different lines of gres.conf describe them, or if
// topology.conf omits some.
func (b *shapeBuilder) addRecord(record *slurm.NodeRecord) {
	for names := record.Names; len(names) > 0; {
		lines := b.gres.byNode[names[0]]
		length := 1
		for length < len(names) && slices.Equal(b.gres.byNode[names[length]], lines) && b.outages.isInTopology[names[length]] == b.outages.isInTopology[names[0]] {
			length++
		}
		listing := GresListing{Record: record, Names: names[:length], Lines: slices.Concat(b.gres.common, lines)}
		shape := b.addShape(b.newShape(listing), listing.NodeSubset)
		if b.gres.isLoaded && len(record.Gres)+len(lines) > 0 {
			b.config.GresListings = append(b.config.GresListings, listing)
		}
		if length == len(record.Names) {
			b.byRecord[record] = shape
			return
		}
		for _, name := range names[:length] {
			b.byNode[name] = shape
		}
		names = names[length:]
	}
}

// newShape returns the shape of the nodes of listing, without Index and Records.
func (b *shapeBuilder) newShape(listing GresListing) Shape {
	record := listing.Record
	keys := &setting.SlurmNode
	shape := Shape{
		CPULayout:    record.Layout,
		UsableMemory: max(record.RealMemory-int64(keys.MemSpecLimit.Get(record.Settings)), 0),
		TmpDisk:      int64(keys.TmpDisk.Get(record.Settings)),
		Weight:       getLimit(keys.Weight, record.Settings).Value,
		Features:     record.Features,
		Unsupported:  findUnsupportedSetting(schema.SlurmNode, record.Settings),
	}
	shape.UsableCPUs = max(int64(shape.CPUs)-countSpecialisedCores(record)*shape.GetCPUsPerCore(), 0)
	for _, gres := range record.Gres {
		if b.config.HasGresType(gres.Name) {
			shape.Gres = append(shape.Gres, gres)
		}
	}
	if b.gres.isLoaded && len(shape.Gres) > 0 {
		listing.applyTo(&shape)
	}
	shape.PossibleOutage = b.outages.findPossibleOutage(listing.Names[0], &shape, listing)
	if state := keys.State.Get(record.Settings); b.config.isOutOfService(state) {
		shape.Outage = &reason.Reason{
			Code: reason.NodesDown, Range: keys.State.GetRange(record.Settings), Message: fmt.Sprintf("they have State=%s", state),
		}
	}
	return shape
}

// isOutOfService reports whether a node in a configured state starts no job once its slurmd has registered.
func (c *Config) isOutOfService(state policy.Text) bool {
	if state == "DOWN" {
		return setting.Slurm.ReturnToService.Get(c.Cluster.Parameters) != 2
	}
	return slices.Contains([]policy.Text{"DRAIN", "FAIL", "FAILING", "FUTURE", "EXTERNAL"}, state)
}

// countSpecialisedCores returns the number of cores that CoreSpecCount or CpuSpecList keeps from jobs.
func countSpecialisedCores(record *slurm.NodeRecord) int64 {
	if count := setting.SlurmNode.CoreSpecCount.Get(record.Settings); count > 0 {
		return int64(count)
	}
	cores := map[int]bool{}
	for _, cpu := range expandIndexes(setting.SlurmNode.CpuSpecList.Get(record.Settings), record.Layout.CPUs) {
		cores[cpu/max(record.Layout.ThreadsPerCore, 1)] = true
	}
	return int64(len(cores))
}

// expandIndexes returns the numbers below limit in items such as "0-3" and "8". It skips a malformed item.
func expandIndexes(items []string, limit int) (indexes []int) {
	for _, item := range items {
		firstText, lastText, isRange := strings.Cut(strings.Trim(item, "[]"), "-")
		first, err := strconv.Atoi(firstText)
		last := first
		if isRange && err == nil {
			last, err = strconv.Atoi(lastText)
		}
		for index := first; err == nil && index <= min(last, limit-1); index++ {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// addShape adds nodes to the element of Config.Shapes that equals shape, or else appends a new one. It returns that
// element.
func (b *shapeBuilder) addShape(shape Shape, nodes slurm.NodeSubset) *Shape {
	b.key = b.key[:0]
	for _, number := range append([]int64{
		int64(shape.CPUs), int64(shape.Sockets), int64(shape.CoresPerSocket), int64(shape.ThreadsPerCore),
		shape.UsableCPUs, nodes.Record.RealMemory, shape.UsableMemory, shape.TmpDisk, shape.Weight,
	}, shape.GPUsBySocket...) {
		b.key = append(strconv.AppendInt(b.key, number, 10), ' ')
	}
	b.key = append(b.key, strings.Join(shape.Features, ",")...)
	for _, gres := range shape.Gres {
		b.key = fmt.Append(b.key, " ", gres.Name, ":", gres.Type, ":", gres.Count, gres.NoConsume)
	}
	for _, cause := range []*reason.Reason{shape.Outage, shape.PossibleOutage, shape.Unsupported} {
		if cause != nil {
			b.key = append(b.key, cause.Message...)
		}
	}
	known := b.byKey[string(b.key)]
	if known == nil {
		known = new(shape)
		known.Index = len(b.config.Shapes)
		b.config.Shapes = append(b.config.Shapes, known)
		b.byKey[string(b.key)] = known
		b.config.PossibleOutage = cmp.Or(b.config.PossibleOutage, known.PossibleOutage)
	}
	if count := len(known.Records); count == 0 || known.Records[count-1] != nodes.Record {
		known.Records = append(known.Records, nodes.Record)
	}
	known.subsets = append(known.subsets, nodes)
	return known
}

// groupMembers divides the members of a partition into groups of identical nodes, in the order of their first nodes.
func (b *shapeBuilder) groupMembers(members []slurm.NodeSubset) (groups []NodeGroup) {
	groupNumbers := make([]int, len(b.config.Shapes)) // the index in groups, plus 1
	add := func(shape *Shape, nodes slurm.NodeSubset) {
		if groupNumbers[shape.Index] == 0 {
			groups = append(groups, NodeGroup{Shape: shape})
			groupNumbers[shape.Index] = len(groups)
		}
		group := &groups[groupNumbers[shape.Index]-1]
		group.NodeCount += int64(len(nodes.Names))
		group.Members = append(group.Members, nodes)
	}
	for _, member := range members {
		if shape := b.byRecord[member.Record]; shape != nil {
			add(shape, member)
			continue
		}
		for index, name := range member.Names {
			add(b.byNode[name], slurm.NodeSubset{Record: member.Record, Names: member.Names[index : index+1]})
		}
	}
	return groups
}
