package format

import (
	"strings"

	"github.com/qpolicy/qpolicy/policy"
)

// RenderVersion describes a known release of Torque, with its source, and says if it is untested.
func RenderVersion(version policy.Version) string {
	origin := "from " + version.Range.String()
	switch {
	case version.Source == policy.VersionFromOption:
		origin = "from --torque-version"
	case version.Source == policy.VersionInferred:
		origin = "inferred " + origin
	case !version.Range.IsValid():
		origin = "as the server reports"
	}
	text := "Torque " + version.String() + " (" + origin + ")"
	if !version.IsTested() {
		text += ", which is untested: its behaviour is derived from Torque's history and from " + strings.Join(policy.TestedReleases, ", ")
	}
	return SanitizeText(text)
}
