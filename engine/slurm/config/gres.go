package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// gresIndex has the lines of gres.conf by the nodes that they describe.
type gresIndex struct {
	isLoaded bool
	common   []*slurm.GresRecord
	byNode   map[string][]*slurm.GresRecord
}

// newGresIndex indexes the lines of gres.conf by node name; a line without NodeName goes in common.
func newGresIndex(cluster *slurm.Cluster) gresIndex {
	index := gresIndex{isLoaded: cluster.LoadedFiles.Has(slurm.GresConf), byNode: map[string][]*slurm.GresRecord{}}
	for _, record := range cluster.GresRecords {
		if record.NodeNames == nil {
			index.common = append(index.common, record)
		}
		for _, name := range record.NodeNames {
			index.byNode[name] = append(index.byNode[name], record)
		}
	}
	return index
}

// GresListing is some nodes of one NodeName line, and the lines of gres.conf that slurmd reads on them.
type GresListing struct {
	slurm.NodeSubset
	Lines []*slurm.GresRecord
}

// IsDetected reports whether AutoDetect is on, so that slurmd can find GPUs that the lines do not list.
func (l GresListing) IsDetected() (isDetected bool) {
	for _, line := range l.Lines {
		if detection, isSet := setting.SlurmGres.AutoDetect.Lookup(line.Settings); isSet {
			isDetected = !strings.EqualFold(string(detection), "off")
		}
	}
	return isDetected
}

// FindShortage returns the first of items, a node's Gres in slurm.conf, of which slurmd reports a lower count, with
// both counts. gres is nil if there is none. It ignores GPUs under AutoDetect.
func (l GresListing) FindShortage(items []slurm.Gres) (gres *slurm.Gres, reportedCount, expectedCount int64) {
	shape := Shape{Gres: items}
	for index, item := range items {
		expectedCount = shape.CountGres(item.Name, item.Type)
		if reportedCount = l.CountReportedGres(item); reportedCount < expectedCount && (item.Name != "gpu" || !l.IsDetected()) {
			return &items[index], reportedCount, expectedCount
		}
	}
	return nil, 0, 0
}

// applyTo sets the GPUsBySocket of shape from the lines, its Unsupported if their Cores are not modelled, and its Outage if
// FindShortage finds a GRES of which slurmd reports fewer than slurm.conf has.
func (l GresListing) applyTo(shape *Shape) {
	for _, line := range l.Lines {
		addGPUBinding(shape, line)
	}
	if gres, count, expectedCount := l.FindShortage(shape.Gres); gres != nil {
		shape.Outage = &reason.Reason{
			Code: reason.NodesDown, Range: gres.Range,
			Message: fmt.Sprintf("slurmctld drains them, as gres.conf gives them %d of their %d gres/%s", count, expectedCount, gres.Name),
		}
	}
}

// CountReportedGres returns the count that slurmd reports for an item of Gres, from the lines of gres.conf. A GPU line
// without File counts as 0. Only gpu, and mps or shard with a File, are counted from gres.conf: for any other GRES it
// returns slurm.Unlimited.
func (l GresListing) CountReportedGres(gres slurm.Gres) (count int64) {
	keys := &setting.SlurmGres
	isListed := gres.Name == "gpu"
	for _, line := range l.Lines {
		if string(keys.Name.Get(line.Settings)) != gres.Name {
			continue
		}
		lineCount, hasCount := keys.Count.Lookup(line.Settings)
		hasFiles := len(line.Files) > 0 || keys.MultipleFiles.IsSet(line.Settings)
		isListed = isListed || hasFiles && (gres.Name == "mps" || gres.Name == "shard")
		switch {
		case gres.Type != "" && !strings.EqualFold(string(keys.Type.Get(line.Settings)), gres.Type):
		case gres.Name == "gpu" && !hasFiles:
		case hasCount:
			count += int64(lineCount)
		default:
			count += int64(max(len(line.Files), 1))
		}
	}
	if !isListed {
		return slurm.Unlimited
	}
	return count
}

// addGPUBinding adds the GPUs of a line whose Cores are one socket to shape.GPUsBySocket. It sets shape.Unsupported if
// the Cores are neither one socket nor the whole node.
func addGPUBinding(shape *Shape, line *slurm.GresRecord) {
	coreList, isSet := setting.SlurmGres.Cores.Lookup(line.Settings)
	if !isSet || setting.SlurmGres.Name.Get(line.Settings) != "gpu" {
		return
	}
	coreCount := shape.Sockets * shape.CoresPerSocket
	cores := expandIndexes(strings.Split(string(coreList), ","), 2*coreCount*max(shape.ThreadsPerCore, 1))
	if len(cores) == coreCount && slices.Max(cores) < coreCount && shape.Sockets > 1 {
		return
	}
	if len(cores) != shape.CoresPerSocket || slices.Max(cores) >= coreCount || slices.Min(cores)/len(cores) != slices.Max(cores)/len(cores) {
		shape.Unsupported = &reason.Reason{
			Code: reason.UnsupportedSetting, Range: setting.SlurmGres.Cores.GetRange(line.Settings),
			Message: fmt.Sprintf("Cores=%s is neither one socket nor the whole node, so slurmctld may drain the node", coreList),
		}
		return
	}
	if shape.GPUsBySocket == nil {
		shape.GPUsBySocket = make([]int64, shape.Sockets)
	}
	shape.GPUsBySocket[cores[0]/shape.CoresPerSocket] += int64(max(len(line.Files), 1))
}
