package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// NewNodeRecord returns a record with the values that slurmctld derives from settings. It omits a malformed item of Gres.
func NewNodeRecord(names []string, source diag.Range, settings policy.Settings) *NodeRecord {
	record := &NodeRecord{
		Names:      names,
		Range:      source,
		Settings:   settings,
		Layout:     deriveLayout(settings),
		RealMemory: int64(setting.SlurmNode.RealMemory.Get(settings)),
		Features:   setting.SlurmNode.Features.Get(settings),
	}
	for index, item := range setting.SlurmNode.Gres.Get(settings) {
		if gres, ok := ParseGres(item); ok {
			gres.Range = setting.SlurmNode.Gres.Find(settings).GetItemRange(index)
			record.Gres = append(record.Gres, gres)
		}
	}
	return record
}

// deriveLayout completes a layout as slurmctld does. A count of 0 is 1. SocketsPerBoard overrides Sockets, and
// without either the sockets follow from CPUs. A CPUs value that counts neither sockets, cores nor threads is replaced.
func deriveLayout(settings policy.Settings) CPULayout {
	const maxCount = 1<<16 - 1
	getCount := func(key setting.Key[policy.Int]) int { // 0 if unset
		if count, isSet := key.Lookup(settings); isSet {
			return min(max(int(count), 1), maxCount)
		}
		return 0
	}
	keys := &setting.SlurmNode
	layout := CPULayout{
		CPUs:           getCount(keys.CPUs),
		Sockets:        getCount(keys.Sockets),
		CoresPerSocket: cmp.Or(getCount(keys.CoresPerSocket), 1),
		ThreadsPerCore: cmp.Or(getCount(keys.ThreadsPerCore), 1),
	}
	boardCount := cmp.Or(getCount(keys.Boards), 1)
	threadsPerSocket := layout.CoresPerSocket * layout.ThreadsPerCore
	switch socketsPerBoard := getCount(keys.SocketsPerBoard); {
	case socketsPerBoard > 0:
		layout.Sockets = min(boardCount*socketsPerBoard, maxCount)
	case layout.Sockets > 0:
	case layout.CPUs > 0 && layout.CPUs%threadsPerSocket == 0:
		layout.Sockets = layout.CPUs / threadsPerSocket
	default:
		layout.Sockets = boardCount
	}
	if layout.CPUs != layout.Sockets && layout.CPUs != layout.Sockets*layout.CoresPerSocket {
		layout.CPUs = min(layout.Sockets*threadsPerSocket, maxCount)
	}
	return layout
}

// ParseGres parses one item of a node's Gres: name[:type][:no_consume][:count]. The count defaults to 1, and text from "(" on
// is ignored. ok is false if the name is empty, or if the last field starts with a digit and is not a count.
func ParseGres(item string) (gres Gres, ok bool) {
	item, _, _ = strings.Cut(item, "(") // the sockets, as scontrol prints them
	fields := strings.Split(item, ":")
	gres = Gres{Name: fields[0], Count: 1}
	fields = fields[1:]
	if last := len(fields) - 1; last >= 0 && scan.StartsWithDigit(fields[last]) {
		if gres.Count, ok = slurmconf.ParseCount(fields[last]); !ok {
			return Gres{}, false
		}
		fields = fields[:last]
	}
	if index := slices.Index(fields, "no_consume"); index >= 0 {
		gres.NoConsume = true
		fields = slices.Delete(fields, index, index+1)
	}
	if len(fields) > 0 {
		gres.Type = fields[0]
	}
	return gres, gres.Name != ""
}

// AddressKeys are the settings of a NodeName line that may have one item for each of its nodes.
var AddressKeys = []setting.Key[policy.Text]{setting.SlurmNode.NodeAddr, setting.SlurmNode.NodeHostname, setting.SlurmNode.BcastAddr, setting.SlurmNode.Port}
