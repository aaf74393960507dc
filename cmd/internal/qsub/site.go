package qsub

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/filtercache"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// filterSite is the configuration that the filter evaluates jobs against.
type filterSite struct {
	name        string
	cluster     *policy.Cluster
	limitation  string    // a statement that is not modelled, so that no job can be rejected; or ""
	installTime time.Time // the digest's modification time; zero for other files
}

// isDigestPath reports whether paths is one digest, the precompiled site that "build --filter" writes.
func isDigestPath(paths []string) bool {
	return len(paths) == 1 && strings.HasSuffix(paths[0], filtercache.Extension)
}

// loadSite reads a digest, or compiles a policy or native files. It fails for a policy with errors, a site without
// Torque, and files that were not read completely.
func loadSite(paths []string, variant string) (*filterSite, error) {
	if len(paths) == 0 {
		return nil, errors.New("no SITE was given")
	}
	if isDigestPath(paths) && variant != "" {
		return nil, errors.New("a digest has no variants: give --variant to build")
	}
	if isDigestPath(paths) {
		return loadDigest(paths[0])
	}
	site, err := compile.LoadVariant(osfs.FS{}, variant, paths...)
	switch {
	case err != nil:
		return nil, err
	case site.Findings.Count(diag.Error) > 0:
		return nil, errors.New("the policy does not compile")
	case site.IsNativeSlurm():
		return nil, compile.NewNativeSlurmError("filter")
	case !site.RunsTorque():
		return nil, errors.New("the policy's only target is Slurm")
	}
	return &filterSite{name: paths[0], cluster: site.Cluster, limitation: FindUnsupportedStatement(site)}, site.StatementLog.CheckComplete()
}

// loadDigest reads the precompiled site at path. The file's modification time becomes installTime.
func loadDigest(path string) (*filterSite, error) {
	text, err := source.ReadBytes(osfs.FS{}, path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	cluster, err := filtercache.Read(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &filterSite{name: path, cluster: cluster, installTime: info.ModTime()}, nil
}

// FindUnsupportedStatement describes the first line of a site whose effect is unknown, or returns "".
// Such a line is not in the site's Cluster, and could let any job start.
func FindUnsupportedStatement(site *compile.Site) string {
	if unsupported := site.StatementLog.ListUnsupported(); len(unsupported) > 0 {
		return unsupported[0].Range.String() + " is not modelled"
	}
	return ""
}

// FormatDigest returns the contents of site.digest: cluster in the precompiled form that the submit filter reads.
func FormatDigest(cluster *policy.Cluster) (string, error) {
	text, err := filtercache.Write(cluster)
	return emit.Header + text, err
}
