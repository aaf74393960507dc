package compile

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/toslurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// WithSlurmTarget returns a shallow copy of the site with its Migration and, for a policy, its Slurm cluster, even if Slurm is
// not among its targets. It returns site itself if that has errors or already has a Migration.
func (site *Site) WithSlurmTarget() (*Site, error) {
	if site.Migration != nil || site.Findings.Count(diag.Error) > 0 {
		return site, nil
	}
	copied := *site
	copied.StatementLog = slices.Clip(site.StatementLog)
	if site.Intent != nil {
		return &copied, copied.lowerToSlurm()
	}
	copied.Migration = toslurm.LowerTorqueCluster(site.Cluster, site.StatementLog)
	copied.Migration.Releases = site.statedSlurmReleases
	return &copied, nil
}

// lowerToSlurm sets Migration and Slurm from a policy without errors, and appends to StatementLog. The release is that of
// --slurm-version, or else of the cluster's slurm key, or else of a comment.
func (site *Site) lowerToSlurm() (err error) {
	releases := site.statedSlurmReleases
	if stated := site.Intent.Site.SlurmVersion; stated.IsSet && (!releases.IsStated || releases.Range.IsValid()) {
		release, _ := slurm.ParseRelease(string(stated.Value))
		releases = slurm.Releases{Oldest: release, Newest: release, Range: stated.Range, IsStated: true}
	}
	site.Migration = toslurm.Lower(site.Intent)
	site.Slurm, err = site.Migration.Resolve(&site.StatementLog, releases)
	return err
}
