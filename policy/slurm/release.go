package slurm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Release is a major release of Slurm, as its year and month: 2205 is 22.05.
type Release int

// The releases that were tested with real daemons.
const (
	OldestRelease Release = 2205
	NewestRelease Release = 2611
)

// KnownReleases lists the major releases, oldest first.
var KnownReleases = []Release{OldestRelease, 2302, 2311, 2405, 2411, 2505, 2511, 2605, NewestRelease}

func (r Release) String() string { return fmt.Sprintf("%02d.%02d", r/100, r%100) }

// ParseRelease parses a known release, such as "26.11" or "26.11.2".
func ParseRelease(text string) (Release, error) {
	names := make([]string, len(KnownReleases))
	for i, release := range KnownReleases {
		names[i] = release.String()
		if text == names[i] || strings.HasPrefix(text, names[i]+".") {
			return release, nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a known release of Slurm: choose from %s", text, strings.Join(names, ", "))
}

// IsBetween reports whether the release is from since to until, inclusive. Each is a release such as "23.11", or "" for
// no bound.
func (r Release) IsBetween(since, until string) bool {
	if since == "" && until == "" {
		return true
	}
	name := r.String()
	return since <= name && (until == "" || name <= until)
}

// HasSetting reports whether the release accepts a setting of the catalogue, even if it then ignores it.
func (r Release) HasSetting(entry *schema.Setting) bool { return r.IsBetween(entry.Since, entry.Until) }

// IgnoresSetting reports whether a setting of the catalogue is defunct in the release.
func (r Release) IgnoresSetting(entry *schema.Setting) bool {
	return entry.IgnoredSince != "" && r.IsBetween(entry.IgnoredSince, entry.Until)
}

// Releases is the range of releases that a site could be for. A finding or a verdict must hold for all of them.
type Releases struct {
	Oldest, Newest Release    // inclusive; equal if the site states its release
	Range          diag.Range // the statement of the release, or the setting that narrows the range
	IsStated       bool       // by --slurm-version, a comment or the policy; otherwise the range is inferred
}

// AllReleases is the range of a site that says nothing about its release.
var AllReleases = Releases{Oldest: OldestRelease, Newest: NewestRelease}

// String returns "26.11" or "22.05 to 23.02".
func (r Releases) String() string {
	if r.Oldest == r.Newest {
		return r.Oldest.String()
	}
	return fmt.Sprintf("%s to %s", r.Oldest, r.Newest)
}

// List returns the known releases in the range, oldest first.
func (r Releases) List() []Release {
	return slices.DeleteFunc(slices.Clone(KnownReleases), func(release Release) bool { return release < r.Oldest || release > r.Newest })
}
