package compile

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"

	"github.com/qpolicy/qpolicy/compile/expand"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/compile/lower"
	"github.com/qpolicy/qpolicy/compile/native"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Load reads the site at paths: .qp files, native files, or directories of either. The contents of a
// directory and included files are read through fsys.Sub, which should confine them.
//
// The error is for unreadable input. Errors in readable input are in the Site.
func Load(fsys fs.SubFS, paths ...string) (*Site, error) {
	return LoadVariant(fsys, "", paths...)
}

// LoadInputs is Load for files in memory, with overrides applied. An invalid override is reported in the site's Findings, or as
// the error. It also fails for an undeclared variant, for a native file that cannot be read, or if inputs mix a policy with
// native configuration, or Slurm's files with Torque's. The site may be incomplete or nil after an error.
func LoadInputs(inputs []source.Input, overrides ...Override) (*Site, error) {
	site := &Site{Cluster: &policy.Cluster{}, Variant: cmp.Or(getSelectedVariant(inputs), expand.BaseVariant)}
	var policyInputs []source.Input
	var nativeConfiguration, momConfiguration, torqueConfiguration, slurmConfiguration *diag.File
	site.Skipped = native.ListSkips(inputs)
	inputs = slices.Clone(inputs)
	for i, input := range inputs {
		input = native.StripPasteArtifacts(input, &site.StatementLog)
		inputs[i] = input
		if input.Type.IsSlurm() {
			slurmConfiguration = input.File
		} else {
			site.Files = append(site.Files, input.File)
		}
		if input.Type.IsTorqueConfiguration() {
			torqueConfiguration = input.File
		}
		switch input.Type {
		case source.Policy:
			policyInputs = append(policyInputs, input)
		case source.Rules:
			site.Rules = append(site.Rules, input.File)
		case source.Script:
			site.Scripts = append(site.Scripts, job.ParseScript(input.File, &site.StatementLog))
		case source.MOM:
			momConfiguration = input.File
		case source.NodeListing, source.NodeXML, source.QueueTable, source.SlurmScript: // a policy does not describe these, so they may accompany one
		default:
			nativeConfiguration = input.File
		}
	}
	site.Cluster.Version = findStatedVersion(inputs)
	site.statedSlurmReleases = findStatedSlurmReleases(inputs)
	if len(policyInputs) > 0 {
		if nativeConfiguration != nil {
			return nil, fmt.Errorf("%s is a policy and %s is a native file: a site is one or the other", policyInputs[0].File.Name, nativeConfiguration.Name)
		}
		site.compilePolicy(policyInputs, overrides)
		if momConfiguration != nil && site.Cluster.LoadedComponents.Has(policy.MOMComponent) {
			return nil, fmt.Errorf("the policy has a mom block and %s configures pbs_mom too: a site has one or the other", momConfiguration.Name)
		}
		if site.Intent.HasTarget(policy.SlurmTarget) && site.Findings.Count(diag.Error) == 0 {
			if err := site.lowerToSlurm(); err != nil {
				return site, err
			}
		}
		overrides = nil
	}
	if err := site.checkVariant(); err != nil {
		return nil, err
	}
	if slurmConfiguration != nil {
		if torqueConfiguration != nil {
			return nil, fmt.Errorf("%s is Slurm's and %s is Torque's or Maui's: a site is one or the other", slurmConfiguration.Name, torqueConfiguration.Name)
		}
		err := site.readSlurm(inputs, overrides)
		site.readSlurmScripts(inputs)
		return site, err
	}
	site.readSlurmScripts(inputs)
	if err := native.Read(site.Cluster, &site.StatementLog, inputs); err != nil {
		return site, err
	}
	site.inferVersion()
	site.logReleaseErrors()
	for _, override := range overrides {
		if err := site.applyNativeOverride(override); err != nil {
			return site, err
		}
	}
	return site, nil
}

// compilePolicy expands and type-checks the files of a policy, with overrides applied, and sets the site's Intent, Findings and
// Variants. If there is no error, it lowers the intent to site.Cluster. It also adds the inventory files to site.Files.
func (site *Site) compilePolicy(inputs []source.Input, overrides []Override) {
	files := make([]*diag.File, len(inputs))
	for i, input := range inputs {
		files[i] = input.File
	}
	expander := &expand.Expander{Variant: site.Variant, ReadFile: func(policyFile *diag.File, name string) (*diag.File, error) {
		if i := slices.Index(files, policyFile); i >= 0 && inputs[i].Include != nil {
			return inputs[i].Include(name)
		}
		return nil, fmt.Errorf("%s: the policy is not in a directory", name)
	}}
	rewriters := []typecheck.Rewriter{expander.Rewrite}
	for _, override := range overrides {
		if override.Path[0] == "constants" {
			rewriters = slices.Insert(rewriters, 0, override.newConstantRewriter(expander))
		} else {
			rewriters = append(rewriters, override.applyToPolicy)
		}
	}
	site.Intent, site.Findings = typecheck.Check(files, rewriters...)
	expander.AnnotateFindings(site.Findings)
	site.Variants = expander.Variants
	site.Files = append(site.Files, expander.Files...)
	if site.Findings.Count(diag.Error) == 0 {
		version := site.Intent.GetVersion().Merge(site.Cluster.Version)
		cluster, findings := lower.ToCluster(withVersion(site.Intent, version))
		cluster.Version = version
		site.Cluster = cluster
		site.Findings = append(site.Findings, findings...)
	}
	site.Findings.Sort()
}
