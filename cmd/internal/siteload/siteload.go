// Package siteload reads and compiles the site that a command names, and prints its notes and errors.
package siteload

import (
	"errors"
	"fmt"
	"io"

	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/native"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// ErrCompileFailed reports that a policy has errors, which are printed already.
var ErrCompileFailed = errors.New("the policy does not compile")

// Loader loads sites from the disk for one command.
type Loader struct {
	Command string // its name, for messages
	Stderr  io.Writer

	Variant, TorqueVersion, SlurmVersion string // --variant, --torque-version and --slurm-version; "" if not given
}

// ReadInputs reads the files at paths, and prints which ones it skips. It applies none of the flags.
func (l Loader) ReadInputs(paths []string) ([]source.Input, error) {
	inputs, err := source.CollectInputs(osfs.FS{}, paths)
	l.PrintSkips(native.ListSkips(inputs))
	return inputs, err
}

// ReadSiteInputs is ReadInputs with --variant, --torque-version and --slurm-version applied to the result.
func (l Loader) ReadSiteInputs(paths []string) ([]source.Input, error) {
	inputs, err := l.ReadInputs(paths)
	return l.WithStatedVersions(compile.SelectVariant(inputs, l.Variant)), err
}

// WithStatedVersions returns a copy of inputs that has the values of --torque-version and --slurm-version.
func (l Loader) WithStatedVersions(inputs []source.Input) []source.Input {
	inputs = compile.StateTorqueVersion(inputs, l.TorqueVersion)
	return compile.StateSlurmVersion(inputs, l.SlurmVersion)
}

// Load reads and compiles the site at paths, and prints its notes. It fails if the site was not read completely, or is
// a policy that does not compile, whose errors it prints.
func (l Loader) Load(paths []string) (*compile.Site, error) {
	site, err := l.LoadUnchecked(paths)
	if err != nil {
		return nil, err
	}
	return site, l.RejectCompileErrors(site)
}

// LoadForMaui is Load for a command that needs the model of Torque and Maui. It also fails for Slurm's native files.
func (l Loader) LoadForMaui(paths []string) (*compile.Site, error) {
	site, err := l.Load(paths)
	if err != nil {
		return nil, err
	}
	return site, site.CheckNotNativeSlurm(l.Command)
}

// LoadUnchecked reads and compiles the site at paths, and prints its notes. It does not fail for the errors of a
// policy, which are left in its Findings.
func (l Loader) LoadUnchecked(paths []string) (*compile.Site, error) {
	inputs, err := l.ReadSiteInputs(paths)
	if err != nil {
		return nil, err
	}
	site, err := compile.LoadInputs(inputs)
	if err == nil {
		l.PrintSiteNotes(site)
	}
	return site, err
}

// Compile builds a site from files that are already read, with overrides applied, and fails as RejectCompileErrors
// does. It prints no notes.
func (l Loader) Compile(inputs []source.Input, overrides ...compile.Override) (*compile.Site, error) {
	site, err := compile.LoadInputs(inputs, overrides...)
	if err != nil {
		return nil, err
	}
	return site, l.RejectCompileErrors(site)
}

// RejectCompileErrors fails if site was not read completely or does not compile. It prints the compile errors.
func (l Loader) RejectCompileErrors(site *compile.Site) error {
	if err := site.StatementLog.CheckComplete(); err != nil {
		return err
	}
	if site.Findings.Count(diag.Error) == 0 {
		return nil
	}
	fmt.Fprint(l.Stderr, format.RenderFindings(site.Findings))
	if site.Intent == nil { // native files have such findings only for an override
		return errors.New("invalid value; pbs_server or Maui would reject or misparse it")
	}
	return ErrCompileFailed
}
