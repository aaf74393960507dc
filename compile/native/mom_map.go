package native

import (
	"fmt"
	"path"
	"slices"

	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/mom"
	"github.com/qpolicy/qpolicy/policy"
)

// extractMappedMOMs divides inputs into hostMap, the file in which build names each host's MOM configuration; mapped, the MOM
// files beside it except the common one; and others. Without such a map, hostMap.File is nil and others is inputs.
func extractMappedMOMs(inputs []source.Input) (others []source.Input, hostMap source.Input, mapped []source.Input) {
	index := slices.IndexFunc(inputs, func(input source.Input) bool {
		return input.Type == source.MOM && path.Base(input.File.Name) == mom.HostMapFileName
	})
	if index < 0 {
		return inputs, source.Input{}, nil
	}
	hostMap = inputs[index]
	for i, input := range inputs {
		directory, name := path.Split(input.File.Name)
		switch {
		case i == index:
		case input.Type == source.MOM && name != mom.DefaultFileName && path.Clean(directory) == path.Dir(hostMap.File.Name):
			mapped = append(mapped, input)
		default:
			others = append(others, input)
		}
	}
	return others, hostMap, mapped
}

// readMOMHostMap reads the MOM files in mapped, and gives each node the configuration that hostMap names for it. If the cluster
// has a common MOM configuration, a node that the map omits gets an empty one. It fails for an unknown node or file. A node
// that is mapped to the common file gets no configuration of its own.
func readMOMHostMap(cluster *policy.Cluster, log *policy.StatementLog, hostMap source.Input, mapped []source.Input) error {
	settingsByName := map[string]policy.Settings{}
	for _, input := range mapped {
		var single policy.Cluster
		if err := torque.ReadMOM(&single, log, input.File); err != nil {
			return err
		}
		settingsByName[path.Base(input.File.Name)] = single.MOM
	}
	if cluster.LoadedComponents.Has(policy.MOMComponent) {
		settingsByName[mom.DefaultFileName] = cluster.MOM
		for _, node := range cluster.Nodes.All() {
			node.MOM = policy.NewOptional(policy.Settings(nil), hostMap.File.FullRange().Line())
		}
	}
	for line := range hostMap.File.Lines() {
		if line.IsBlankOrComment() {
			continue
		}
		fields := line.Fields()
		if len(fields) != 2 {
			return fmt.Errorf("%s: expected a host and the name of its MOM configuration file", line)
		}
		node, name := cluster.Nodes.Get(fields[0].Text()), fields[1].Text()
		settings, isRead := settingsByName[name]
		switch {
		case node == nil:
			return fmt.Errorf("%s: the site has no node %.70q; give the nodes file too", line, fields[0].Text())
		case !isRead:
			return fmt.Errorf("%s: the MOM configuration %.70q is not among the site's files", line, name)
		case name == mom.DefaultFileName:
			node.MOM = policy.Optional[policy.Settings]{}
		default:
			node.MOM = policy.NewOptional(settings, line)
		}
	}
	return nil
}
