// Package compile loads a site from its files. A policy is type-checked to a policy.Intent and lowered
// to a policy.Cluster; native files are read directly into a policy.Cluster.
package compile

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/toslurm"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Site is the result of loading a site's files.
type Site struct {
	Intent       *policy.Intent // nil for native files
	Cluster      *policy.Cluster
	Slurm        *slurm.Cluster      // nil unless the files are Slurm's, or the policy targets Slurm
	Migration    *toslurm.Migration  // what build writes for Slurm; nil unless the policy targets it
	StatementLog policy.StatementLog // of the native files
	Scripts      []*policy.Request   // the job scripts among the files
	SlurmScripts []*slurm.Request    // those with #SBATCH directives, on a site that has Slurm
	Findings     diag.Findings       // a policy's syntax and type errors
	Rules        []*diag.File        // site-specific lint rules, in CUE
	Files        []*diag.File
	Skipped      []source.Skip // the files and lines among the inputs that were not read
	Variant      string        // the one that was compiled, or expand.BaseVariant
	Variants     []string      // those that the policy declares

	statedSlurmReleases slurm.Releases // by --slurm-version or a comment
}

// IsNativeSlurm reports whether the site is Slurm's own files. Its Cluster is then empty, and only Slurm describes it.
func (site *Site) IsNativeSlurm() bool { return site.Slurm != nil && site.Intent == nil }

// CheckNotNativeSlurm returns an error for the native files of Slurm, which command cannot use.
func (site *Site) CheckNotNativeSlurm(command string) error {
	if !site.IsNativeSlurm() {
		return nil
	}
	return NewNativeSlurmError(command)
}

// NewNativeSlurmError returns the error of a command that has been given the native files of Slurm, and cannot use them.
func NewNativeSlurmError(command string) error {
	return fmt.Errorf("%s does not take the native files of Slurm; check, explain, test, compare, export and import do", command)
}

// RunsTorque reports whether Torque's model of jobs applies to Cluster: the site is the native files of Torque
// and Maui, or a policy that has Torque among its targets.
func (site *Site) RunsTorque() bool {
	return !site.IsNativeSlurm() && site.Intent.HasTarget(policy.TorqueTarget)
}

// ListUnsupportedMauiStatements returns the statements of maui.cfg and its includes that may have an effect
// but are not in the cluster, and so are missing from a generated maui.cfg.
func (site *Site) ListUnsupportedMauiStatements() []policy.StatementResult {
	isInputName := map[string]bool{}
	for _, file := range site.Files {
		isInputName[file.Name] = true
	}
	typeByFile := map[*diag.File]source.FileType{} // not by name, which the parts of a paste share
	return slices.DeleteFunc(site.StatementLog.ListUnsupported(), func(statement policy.StatementResult) bool {
		file := statement.Range.File
		if file == nil {
			return true
		}
		fileType, isCached := typeByFile[file]
		if !isCached {
			fileType = source.DetectType(file)
			typeByFile[file] = fileType
		}
		return isInputName[file.Name] && fileType != source.Maui && fileType != source.Unknown // a live maui.cfg may have any name
	})
}
