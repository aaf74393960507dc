package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// The releases of Torque that were tested with real daemons.
const (
	OldestTestedRelease = "2.5.13"
	DefaultRelease      = "4.2.10" // assumed if the release is unknown
	NewestTestedRelease = "6.1.3"
)

// TestedReleases lists the tested releases, oldest first.
var TestedReleases = []string{OldestTestedRelease, DefaultRelease, NewestTestedRelease}

// Version is a release of Torque. The zero Version is unknown, and behaves as DefaultRelease.
type Version struct {
	Number string // "4.2.10"; anything after the leading numbers is ignored in comparisons
	Source VersionSource
	Range  diag.Range
}

// VersionSource is where a Version comes from.
type VersionSource uint8

// The sources, in ascending order of precedence.
const (
	VersionAssumed    VersionSource = iota
	VersionInferred                 // from a setting or an option that only some releases have
	VersionFromNode                 // the version in a node's status
	VersionFromServer               // pbs_version
	VersionFromSite                 // a policy's torque, or a "# qpolicy: torque" comment
	VersionFromOption               // --torque-version
)

var getVersionSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[1-9]\d?(\.\d{1,2}){0,2}([-.][-.\w]+)?$`)
})

// CheckVersionNumber returns an error unless number names a release, as "6.1.3", "6.1" and "4.2.6.h1" do.
func CheckVersionNumber(number string) error {
	if !getVersionSyntax().MatchString(number) {
		return fmt.Errorf("%.40q is not a release of Torque such as %s", number, NewestTestedRelease)
	}
	return nil
}

// IsKnown reports whether the version has a release number.
func (v Version) IsKnown() bool { return scan.StartsWithDigit(v.Number) }

// Merge returns the version whose Source has precedence, or v if both have the same. A known version takes precedence over
// an unknown one.
func (v Version) Merge(other Version) Version {
	if other.IsKnown() && (!v.IsKnown() || other.Source > v.Source) {
		return other
	}
	return v
}

// String returns the release that is modelled: Number, or DefaultRelease.
func (v Version) String() string {
	if !v.IsKnown() {
		return DefaultRelease
	}
	return v.Number
}

// IsTested reports whether the version is one of TestedReleases, or a series that contains one, such as "6.1". An unknown
// version counts as DefaultRelease.
func (v Version) IsTested() bool {
	return slices.ContainsFunc(TestedReleases, func(tested string) bool {
		return v.toOrdinal() == parseOrdinal(tested, 0) || strings.HasPrefix(tested, v.Number+".")
	})
}

// IsDefault reports whether the version is DefaultRelease or unknown.
func (v Version) IsDefault() bool { return v.String() == DefaultRelease }

// HasSetting reports whether the release has a setting of the catalogue.
func (v Version) HasSetting(entry *schema.Setting) bool {
	return v.isInRange(releaseRange{since: entry.Since, until: entry.Until, except: entry.AbsentIn})
}

// GetDefault returns the default of a setting of the catalogue in this release, or "" if it has none.
func (v Version) GetDefault(entry *schema.Setting) string {
	if !v.HasSetting(entry) {
		return ""
	}
	value := entry.Default
	latestOrdinal := -1
	for release, text := range entry.DefaultSince {
		if ordinal := parseOrdinal(release, 0); ordinal > latestOrdinal && ordinal <= v.toOrdinal() {
			latestOrdinal = ordinal
			value = text
		}
	}
	return value
}

// releaseRange is a set of releases. Both bounds are inclusive, and "" is no bound. except lists the
// releases within the bounds that branched off before the change. A series such as "4.5" covers all its releases.
type releaseRange struct {
	since, until string
	except       []string
}

// isInRange reports whether the version is one of releases. A range without bounds contains every version, whatever its
// except list.
func (v Version) isInRange(releases releaseRange) bool {
	if releases.since == "" && releases.until == "" {
		return true
	}
	ordinal := v.toOrdinal()
	isBetween := func(first, last string) bool {
		return parseOrdinal(first, 0) <= ordinal && ordinal <= parseOrdinal(last, maxReleaseField)
	}
	return isBetween(releases.since, releases.until) &&
		!slices.ContainsFunc(releases.except, func(release string) bool { return isBetween(release, release) })
}

const maxReleaseField = 99

// toOrdinal returns a number that orders releases. A series such as "4.2" stands for its last release.
func (v Version) toOrdinal() int { return parseOrdinal(v.String(), maxReleaseField) }

// parseOrdinal combines the three leading numbers of release: 40202 for "4.2.2-snap.1". A missing
// number counts as missingField.
func parseOrdinal(release string, missingField int) int {
	ordinal := 0
	for range 3 {
		digits, rest := scan.CutDigits(release)
		field := missingField
		if digits != "" {
			field, _ = strconv.Atoi(digits) // it saturates on overflow
		}
		ordinal = ordinal*(maxReleaseField+1) + min(field, maxReleaseField)
		release = strings.TrimPrefix(rest, ".")
	}
	return ordinal
}

// GetVersion returns the release of Torque that the policy states, or the zero Version.
func (in *Intent) GetVersion() Version {
	if !in.Site.Version.IsSet {
		return Version{}
	}
	return Version{Number: string(in.Site.Version.Value), Source: VersionFromSite, Range: in.Site.Version.Range}
}
