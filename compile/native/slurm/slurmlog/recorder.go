// Package slurmlog logs the findings of the readers of Slurm's files. A finding can hold for some releases only, so the
// package also infers the releases that a site is for, and withdraws the findings that do not hold for all of them.
package slurmlog

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// ReleaseSet has one bit for each of slurm.KnownReleases.
type ReleaseSet uint32

// AllReleases is the set of a finding that does not depend on the release.
const AllReleases = ^ReleaseSet(0)

// SelectReleases returns the known releases from since to until, inclusive. Each is a release such as "23.11", or ""
// for no bound.
func SelectReleases(since, until string) ReleaseSet {
	if since == "" && until == "" {
		return AllReleases
	}
	var set ReleaseSet
	for index, release := range slurm.KnownReleases {
		if release.IsBetween(since, until) {
			set |= 1 << index
		}
	}
	return set
}

// has reports whether the set has slurm.KnownReleases[index].
func (s ReleaseSet) has(index int) bool { return s&(1<<index) != 0 }

// File says what an error in the file that is being read leads to.
type File struct {
	Daemon          string // the one that exits on an error in the file
	UnusedReason    string // why no daemon reads the file; "" if one does
	AffectsVerdicts bool   // false for cgroup.conf and slurmdbd.conf
}

// Recorder adds findings to Log, each for the releases in which it holds. Call SettleReleases after the last one.
type Recorder struct {
	Log         *policy.StatementLog
	File        File
	Unsupported []diag.Related // see AddUnsupported

	conditional []conditionalEntry
	errorCount  policy.ErrorCounter
}

// CheckErrorLimit returns an error at location if there are so many errors that reading must stop.
func (r *Recorder) CheckErrorLimit(location diag.Range) error {
	return r.errorCount.CheckLimit(location)
}

// conditionalEntry is an entry of the statement log that holds only for some releases.
type conditionalEntry struct {
	logIndex int
	releases ReleaseSet
}

// Report logs a finding that holds for every release.
func (r *Recorder) Report(status policy.StatementStatus, finding diag.Finding) {
	r.ReportIn(AllReleases, status, finding)
}

// ReportIn logs a finding that holds for some releases. It adds the consequence to the message of a refusal. In a
// file that no daemon reads, a refusal becomes a warning.
func (r *Recorder) ReportIn(releases ReleaseSet, status policy.StatementStatus, finding diag.Finding) {
	if releases == 0 {
		return
	}
	switch {
	case status != policy.Refused:
	case r.File.UnusedReason != "":
		status = policy.Ignored
		finding.Severity = diag.Warning
		finding.Message += fmt.Sprintf("; %s would not start, but %s", r.File.Daemon, r.File.UnusedReason)
	default:
		finding.Message += fmt.Sprintf(", so %s does not start", r.File.Daemon)
	}
	if releases != AllReleases {
		r.conditional = append(r.conditional, conditionalEntry{logIndex: len(*r.Log), releases: releases})
	} else {
		r.errorCount.Record(status, &finding)
	}
	r.Log.Add(status, finding)
}

// AddUnsupported appends to r.Unsupported that the model lacks what the text at location was meant to say, which makes
// verdicts unknown. It does nothing for a file that cannot affect a verdict or that no daemon reads.
func (r *Recorder) AddUnsupported(location diag.Range, message string) {
	if r.File.UnusedReason == "" && r.File.AffectsVerdicts {
		r.Unsupported = append(r.Unsupported, diag.Related{Range: location, Message: message})
	}
}

// SettleReleases returns the releases of the cluster, and replaces each finding in r.Log that does not hold for all of them by
// an Applied entry. Unless releases.IsStated, it infers them from the refusals, and adds the line that implies them to the
// release-dependent findings that remain.
func (r *Recorder) SettleReleases(releases slurm.Releases) slurm.Releases {
	releases = r.ResolveReleases(releases)
	candidates := SelectReleases(releases.Oldest.String(), releases.Newest.String())
	allKnown := SelectReleases(slurm.OldestRelease.String(), "")
	for _, entry := range r.conditional {
		switch logged := &(*r.Log)[entry.logIndex]; {
		case candidates&^entry.releases != 0:
			*logged = policy.StatementResult{Status: policy.Applied, Range: logged.Range}
		case !releases.IsStated && releases.Range.IsValid() && allKnown&^entry.releases != 0:
			logged.Related = append(logged.Related, diag.Related{Range: releases.Range, Message: "this line implies Slurm " + releases.String()})
		}
	}
	return releases
}

// ResolveReleases returns releases if they are stated, and otherwise those that refuse the fewest of the lines logged so
// far.
func (r *Recorder) ResolveReleases(releases slurm.Releases) slurm.Releases {
	if releases.IsStated {
		return releases
	}
	return r.inferReleases()
}

// inferReleases returns the newest run of consecutive releases that refuse the fewest lines. If no release
// accepts every line, a refusal therefore holds for the whole run.
func (r *Recorder) inferReleases() slurm.Releases {
	refusals := slices.DeleteFunc(slices.Clone(r.conditional), func(entry conditionalEntry) bool { return (*r.Log)[entry.logIndex].Status != policy.Refused })
	counts := make([]int, len(slurm.KnownReleases))
	for _, entry := range refusals {
		for index := range counts {
			if entry.releases.has(index) {
				counts[index]++
			}
		}
	}
	newest := len(counts) - 1
	for counts[newest] != slices.Min(counts) {
		newest--
	}
	findDifference := func(other int) int {
		return slices.IndexFunc(refusals, func(entry conditionalEntry) bool { return entry.releases.has(other) && !entry.releases.has(newest) })
	}
	oldest := newest
	for oldest > 0 && findDifference(oldest-1) < 0 {
		oldest--
	}
	releases := slurm.Releases{Oldest: slurm.KnownReleases[oldest], Newest: slurm.KnownReleases[newest]}
	for _, neighbour := range []int{oldest - 1, newest + 1} {
		if neighbour >= 0 && neighbour < len(counts) {
			releases.Range = (*r.Log)[refusals[findDifference(neighbour)].logIndex].Range
		}
	}
	return releases
}

// ReportOtherRelease reports a key or a value, named by subject, to the releases that lack it. since and until bound
// the releases that have it, and "" is no bound. finding.Message is appended to the generated message.
func (r *Recorder) ReportOtherRelease(subject, since, until string, status policy.StatementStatus, finding diag.Finding) {
	suffix := finding.Message
	if since != "" {
		tooNew := finding
		tooNew.Message = fmt.Sprintf("%s needs Slurm %s or later%s", subject, since, suffix)
		tooNew.Help = "remove it, or upgrade Slurm"
		tooNew.Fix = nil
		r.ReportIn(^SelectReleases(since, ""), status, tooNew)
	}
	if until == "" {
		return
	}
	removedIn := "before Slurm " + slurm.OldestRelease.String()
	if index := slices.IndexFunc(slurm.KnownReleases, func(release slurm.Release) bool { return !release.IsBetween("", until) }); index > 0 {
		removedIn = "in Slurm " + slurm.KnownReleases[index].String()
	}
	finding.Message = fmt.Sprintf("%s was removed %s%s", subject, removedIn, suffix)
	r.ReportIn(^SelectReleases("", until), status, finding)
}

// KeepNewestFindings logs, as a warning for every release, a copy of each finding that holds for the newest release but
// not for all that accept the files. SettleReleases would withdraw it, although a policy that states no release is
// meant for the newest too.
func (r *Recorder) KeepNewestFindings() {
	inferred := r.inferReleases()
	candidates := SelectReleases(inferred.Oldest.String(), inferred.Newest.String())
	for _, entry := range r.conditional {
		if logged := (*r.Log)[entry.logIndex]; entry.releases.has(len(slurm.KnownReleases)-1) && candidates&^entry.releases != 0 && logged.Status != policy.Overridden {
			logged.Severity = diag.Warning
			logged.Message += " (Slurm " + slurm.NewestRelease.String() + ")"
			logged.Help += fmt.Sprintf("; or state an older release in the cluster block, as in slurm = %q", inferred.Oldest)
			r.Log.Add(logged.Status, logged.Finding)
		}
	}
}
