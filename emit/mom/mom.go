// Package mom formats the configuration files of pbs_mom, and the map from hosts to those files.
package mom

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/lang/mom"
	"github.com/qpolicy/qpolicy/policy"
)

// File is one generated file.
type File struct{ Name, Text string }

// FormatFiles returns one file for each distinct MOM configuration, followed by the host map. It returns nil if the
// cluster has none. A configuration other than the common one is named after a class whose hosts all have it, or
// else after its first host.
func FormatFiles(cluster *policy.Cluster) []File {
	var files []File
	nameByKey := map[string]string{}
	addFile := func(name string, settings policy.Settings) {
		nameByKey[policy.FormatMOMKey(settings)] = name
		files = append(files, File{Name: name, Text: formatConfig(settings)})
	}
	if len(cluster.MOM) > 0 {
		addFile(mom.DefaultFileName, cluster.MOM)
	}
	isMixedClass := findMixedClasses(cluster)
	for _, isNamedByHost := range []bool{false, true} { // a class's name takes precedence over a host's
		for _, node := range cluster.Nodes.All() {
			settings := cluster.GetMOMSettings(node)
			switch {
			case len(settings) == 0 || nameByKey[policy.FormatMOMKey(settings)] != "":
			case isNamedByHost:
				addFile("mom.host-"+node.Name+".config", settings)
			case node.Class != "" && !isMixedClass[node.Class]:
				addFile("mom.class-"+node.Class+".config", settings)
			}
		}
	}
	var hostMap strings.Builder
	for _, node := range cluster.Nodes.All() {
		if name := nameByKey[policy.FormatMOMKey(cluster.GetMOMSettings(node))]; name != "" {
			fmt.Fprintln(&hostMap, node.Name, name)
		}
	}
	if len(files) == 0 {
		return nil
	}
	return append(files, File{Name: mom.HostMapFileName, Text: emit.Header + "# Each host, and the file to install there as mom_priv/config.\n" + hostMap.String()})
}

// findMixedClasses returns the node classes whose hosts have different configurations.
func findMixedClasses(cluster *policy.Cluster) map[string]bool {
	isMixed := map[string]bool{}
	firstKeyByClass := map[string]string{}
	for _, node := range cluster.Nodes.All() {
		key := "=" + policy.FormatMOMKey(cluster.GetMOMSettings(node)) // never empty
		firstKeyByClass[node.Class] = cmp.Or(firstKeyByClass[node.Class], key)
		isMixed[node.Class] = isMixed[node.Class] || key != firstKeyByClass[node.Class]
	}
	return isMixed
}

// formatConfig returns a mom_priv/config. A list directive has one line for each item.
func formatConfig(settings policy.Settings) string {
	var text strings.Builder
	text.WriteString(emit.Header)
	for _, s := range settings {
		if s.Explanation != "" {
			text.WriteString(emit.FormatComment(s.Explanation))
		}
		values := policy.List{s.Value.String()}
		switch value := s.Value.(type) {
		case policy.List:
			values = value
		case policy.Bool:
			values[0] = strings.ToLower(values[0])
		}
		for _, value := range values {
			text.WriteString(mom.FormatLine(s.Name, value) + "\n")
		}
	}
	return text.String()
}
