// Package native reads a set of Torque's and Maui's own files into one cluster.
package native

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// Read adds the native files of Torque and Maui among inputs to cluster, in the order of their types, and logs each statement.
// It skips the output of qstat or showconfig if inputs also have the configuration that it shows, and a binary serverdb beside
// a qmgr script. It fails for an unreadable file or an exceeded limit.
func Read(cluster *policy.Cluster, log *policy.StatementLog, inputs []source.Input) error {
	inputs, momHostMap, mappedMOMs := extractMappedMOMs(slices.Clone(inputs))
	slices.SortStableFunc(inputs, func(a, b source.Input) int { return cmp.Compare(a.Type, b.Type) })
	hasType := collectTypes(inputs)
	for _, input := range inputs {
		if isSuperseded(input.Type, hasType) {
			continue
		}
		var err error
		switch input.Type {
		case source.ServerDB:
			if source.IsBinaryServerFile(input.File.Text) && hasType[source.Qmgr] {
				torque.LogBinaryFile(log, input.File)
			} else {
				err = torque.ReadServerDB(cluster, log, input.File)
			}
		case source.Nodes:
			err = torque.ReadNodes(cluster, log, input.File)
		case source.Qmgr:
			err = torque.ReadScript(cluster, log, input.File)
		case source.QueueListing:
			err = torque.ReadListing(cluster, log, input.File)
		case source.QueueTable:
			readQueueTable(cluster, log, input.File)
		case source.NodeListing, source.NodeXML:
			err = torque.ReadListing(cluster, log, input.File)
		case source.MOM:
			err = torque.ReadMOM(cluster, log, input.File)
		case source.Maui:
			err = maui.ReadConfig(cluster, log, input.File, input.Include)
		case source.Showconfig:
			err = maui.ReadShowconfig(cluster, log, input.File)
		}
		if err != nil {
			return err
		} else if cluster.Nodes.Len() > hostlist.MaxHosts {
			return fmt.Errorf("%s: %w", cluster.Nodes.All()[hostlist.MaxHosts].Range, hostlist.ErrTooManyNodes)
		}
	}
	if momHostMap.File != nil {
		return readMOMHostMap(cluster, log, momHostMap, mappedMOMs)
	}
	return nil
}

// supersedingTypes lists, for each output that shows configuration, the types that give that configuration more completely.
var supersedingTypes = map[source.FileType][]source.FileType{
	source.QueueListing: {source.Qmgr, source.ServerDB},
	source.QueueTable:   {source.Qmgr, source.ServerDB, source.QueueListing, source.Policy},
	source.Showconfig:   {source.Maui},
}

func collectTypes(inputs []source.Input) map[source.FileType]bool {
	hasType := map[source.FileType]bool{}
	for _, input := range inputs {
		hasType[input.Type] = true
	}
	return hasType
}

// isSuperseded reports whether hasType includes a type that gives the configuration in fileType more completely.
func isSuperseded(fileType source.FileType, hasType map[source.FileType]bool) bool {
	return slices.ContainsFunc(supersedingTypes[fileType], func(other source.FileType) bool { return hasType[other] })
}

// ListSkips returns the text that was skipped while inputs were collected, and the inputs that Read skips. It omits a binary
// serverdb, which Read logs itself.
func ListSkips(inputs []source.Input) []source.Skip {
	var skips []source.Skip
	hasType := collectTypes(inputs)
	for _, input := range inputs {
		skips = append(skips, input.Skipped...)
		if isSuperseded(input.Type, hasType) {
			skips = append(skips, input.ListSkips("output that shows configuration which is also given directly")...)
		}
	}
	return skips
}
