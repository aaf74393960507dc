package compile

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/job"
	nativetorque "github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// StateTorqueVersion returns a copy of inputs that LoadInputs reads for the given release of Torque,
// whatever they state themselves. An empty release states none.
func StateTorqueVersion(inputs []source.Input, release string) []source.Input {
	inputs = slices.Clone(inputs)
	for i := range inputs {
		inputs[i].TorqueVersion = release
	}
	return inputs
}

// findStatedVersion returns the release of Torque that --torque-version or a comment in inputs states, or that a
// daemon's output among them shows. It returns the zero Version if there is none.
func findStatedVersion(inputs []source.Input) policy.Version {
	var version policy.Version
	for _, input := range inputs {
		version = version.Merge(policy.Version{Number: input.TorqueVersion, Source: policy.VersionFromOption})
		version = version.Merge(findVersionComment(input.File))
		if slices.Contains([]source.FileType{source.ServerDB, source.Qmgr, source.QueueListing, source.NodeListing, source.NodeXML}, input.Type) {
			version = version.Merge(nativetorque.FindReportedVersion(input.File))
		}
	}
	return version
}

// StateSlurmVersion returns a copy of inputs that LoadInputs reads for the given release of Slurm, whatever they state
// themselves. An empty release states none.
func StateSlurmVersion(inputs []source.Input, release string) []source.Input {
	inputs = slices.Clone(inputs)
	for i := range inputs {
		inputs[i].SlurmVersion = release
	}
	return inputs
}

// findStatedSlurmReleases returns the release of --slurm-version, or else that of the first valid
// "# qpolicy: slurm 26.11" comment, or else slurm.AllReleases.
func findStatedSlurmReleases(inputs []source.Input) slurm.Releases {
	for _, input := range inputs {
		if release, err := slurm.ParseRelease(input.SlurmVersion); err == nil {
			return slurm.Releases{Oldest: release, Newest: release, IsStated: true}
		}
	}
	for _, input := range inputs {
		for text, comment := range source.FindReleaseComments(input.File, "slurm") {
			if release, err := slurm.ParseRelease(text); err == nil {
				return slurm.Releases{Oldest: release, Newest: release, Range: comment, IsStated: true}
			}
		}
	}
	return slurm.AllReleases
}

// findVersionComment returns the release of the first valid "# qpolicy: torque 6.1.3" line of file. It returns the zero Version
// if there is none.
func findVersionComment(file *diag.File) policy.Version {
	for text, comment := range source.FindReleaseComments(file, "torque") {
		if policy.CheckVersionNumber(text) == nil {
			return policy.Version{Number: text, Source: policy.VersionFromSite, Range: comment}
		}
	}
	return policy.Version{}
}

// withVersion returns a shallow copy of intent that states version, if that is known.
func withVersion(intent *policy.Intent, version policy.Version) *policy.Intent {
	stated := *intent
	if version.IsKnown() {
		stated.Site.Version = policy.NewOptional(policy.Text(version.Number), version.Range)
	}
	return &stated
}

// inferVersion sets an unknown release of Torque from a binary serverdb, from the site's settings, or else from the
// qsub options of its job scripts. It ignores the scripts if the server's configuration is complete.
func (site *Site) inferVersion() {
	cluster := site.Cluster
	for _, file := range site.Files {
		if source.IsBinaryServerFile(file.Text) {
			cluster.Version = cluster.Version.Merge(policy.Version{Number: policy.OldestTestedRelease, Source: policy.VersionInferred, Range: file.FullRange().Slice(0, 0)})
		}
	}
	if !cluster.Version.IsKnown() {
		cluster.Version = nativetorque.InferVersion(cluster)
	}
	if cluster.Version.IsKnown() || cluster.LoadedComponents.Has(policy.CompleteServerComponent) {
		return
	}
	for _, flag := range cluster.Version.GetBehavior().MissingQsubOptions {
		for _, script := range site.Scripts {
			if option := script.Options.Find(flag); option != nil {
				cluster.Version = policy.Version{Number: policy.NewestTestedRelease, Source: policy.VersionInferred, Range: option.Range}
				return
			}
		}
	}
}

// logReleaseErrors adds to site.StatementLog the #PBS directives of the job scripts that the site's Torque release rejects.
func (site *Site) logReleaseErrors() {
	release := torque.NewRelease(site.Cluster)
	for _, script := range site.Scripts {
		for _, requestError := range release.ListErrors(script) {
			finding := diag.Finding{Rule: job.RuleRefused, Range: requestError.Range, Message: requestError.Message, Help: requestError.Help}
			if requestError.Kind == policy.RejectedByQueue {
				finding.Rule = job.RuleUnknownResource
			}
			site.StatementLog.Add(policy.Refused, finding)
		}
	}
}
