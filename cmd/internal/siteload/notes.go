package siteload

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile"
	nativeslurm "github.com/qpolicy/qpolicy/compile/native/slurm"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/policy"
)

// PrintSkips prints which input files are not read, and why.
func (l Loader) PrintSkips(skips []source.Skip) { fmt.Fprint(l.Stderr, format.RenderSkips(skips)) }

// PrintSiteNotes prints the release of Torque that site is read for, unless it is the default, or for Slurm's native files the
// releases that were inferred from one of their lines. It also prints the Slurm files that were skipped while the site was
// compiled.
func (l Loader) PrintSiteNotes(site *compile.Site) {
	l.PrintSkips(slices.DeleteFunc(slices.Clone(site.Skipped), func(skip source.Skip) bool {
		return skip.Reason != nativeslurm.ReasonNotIncluded && skip.Reason != compile.ReasonNeedsSlurm
	}))
	if !site.IsNativeSlurm() {
		l.PrintVersionNote(site.Cluster.Version)
		return
	}
	if releases := site.Slurm.Releases; !releases.IsStated && releases.Range.IsValid() {
		fmt.Fprintf(l.Stderr, "note: Slurm %s (inferred from %s; see --slurm-version)\n", releases, format.SanitizeText(releases.Range.String()))
	}
}

// PrintVersionNote prints which release of Torque the result is for, unless it is the default.
func (l Loader) PrintVersionNote(version policy.Version) {
	if !version.IsDefault() {
		fmt.Fprintln(l.Stderr, "note:", format.RenderVersion(version))
	}
}
