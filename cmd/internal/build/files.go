// Package build produces the files of qpolicy build, compares them with an output directory, and updates it.
package build

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/qpolicy/qpolicy/cmd/internal/qsub"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/emit/filter"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/engine/submitfilter"
	"github.com/qpolicy/qpolicy/policy"
)

// File is a file to generate. An empty Text means that the site does not need the file.
type File struct{ Name, Text string }

// ListNativeFiles returns the Torque and Maui files for the components that the cluster has.
func ListNativeFiles(cluster *policy.Cluster) []File {
	var files []File
	if cluster.LoadedComponents.Has(policy.ServerComponent) {
		files = append(files, File{Name: "server.qmgr", Text: qmgr.FormatScript(cluster)})
	}
	if cluster.LoadedComponents.Has(policy.NodesComponent) {
		files = append(files, File{Name: "nodes", Text: qmgr.FormatNodesFile(cluster)})
	}
	if cluster.LoadedComponents.Has(policy.MauiComponent) {
		files = append(files, File{Name: "maui.cfg", Text: maui.FormatConfig(cluster)})
		files = append(files, File{Name: "setres.sh", Text: maui.FormatSetresScript(listClusterCalls(cluster))})
	}
	return files
}

// ListFilterFiles returns the submit filter's files, for installation in installDirectory. binary is the name or path of
// qpolicy on the submit hosts. It fails if the site has something that would make the filter admit every job.
func ListFilterFiles(site *compile.Site, installDirectory, binary string) ([]File, error) {
	if limitation := cmp.Or(submitfilter.FindSiteLimitation(site.Cluster), qsub.FindUnsupportedStatement(site)); limitation != "" {
		return nil, fmt.Errorf("a filter would let every job in, so nothing was written: %s", limitation)
	}
	config, err := filter.FormatTorqueConfig(installDirectory)
	if err != nil {
		return nil, err
	}
	digest, err := qsub.FormatDigest(site.Cluster)
	return []File{
		{Name: "torque.cfg", Text: config},
		{Name: filter.WrapperName, Text: filter.FormatWrapper(binary)},
		{Name: filter.DigestName, Text: digest},
	}, err
}

// ListDigestUpdate returns the new site.digest, the submit filter's summary of the site, if an earlier build wrote one
// to outputDirectory. Its Text is empty, for removal, if the site now has a line whose effect is unknown, which a
// digest cannot represent.
func ListDigestUpdate(site *compile.Site, outputDirectory string) ([]File, error) {
	existing, err := readExistingFile(filepath.Join(outputDirectory, filter.DigestName))
	if existing == nil || !IsGenerated(existing) {
		return nil, err
	}
	if qsub.FindUnsupportedStatement(site) != "" {
		return []File{{Name: filter.DigestName}}, nil
	}
	digest, err := qsub.FormatDigest(site.Cluster)
	return []File{{Name: filter.DigestName, Text: digest}}, err
}
