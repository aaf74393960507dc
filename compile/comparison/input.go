package comparison

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// Input is a site with its acknowledgements.
type Input struct {
	Name string // the paths that the user gave
	Site *compile.Site

	AcknowledgementPath string // need not exist
	Acknowledgements    []gate.Acknowledgement
	acknowledgementFile *diag.File // empty if it does not exist
}

// Loader reads one side of a comparison.
type Loader struct {
	FS fs.SubFS
	// NamePrefix is prepended to every file name, as in "main:" for a git revision.
	NamePrefix string
	// Compile builds a site from its files, and returns an error if they have errors.
	Compile func([]source.Input) (*compile.Site, error)
}

// Load reads and compiles the site at paths, and reads the acknowledgement file in directory, which need not exist. The
// error wraps source.ErrNoSite if the files have no configuration.
func (l Loader) Load(paths []string, directory string) (*Input, error) {
	files, err := source.CollectInputs(l.FS, paths)
	if err != nil {
		return nil, fmt.Errorf("%s%w", l.NamePrefix, err)
	}
	for i, file := range files {
		file.File.Name = l.NamePrefix + file.File.Name
		files[i].Include = func(name string) (*diag.File, error) { return l.addNamePrefix(file.Include(name)) }
	}
	input := &Input{
		Name:                l.NamePrefix + strings.Join(paths, " "),
		AcknowledgementPath: filepath.Join(directory, gate.FileName),
		acknowledgementFile: &diag.File{},
	}
	input.Site, err = l.Compile(files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name, err)
	}
	if input.Site.Cluster.LoadedComponents == 0 && input.Site.Slurm == nil {
		return nil, fmt.Errorf("%s: %w", input.Name, source.ErrNoSite)
	}
	file, err := l.addNamePrefix(source.ReadWithin(l.FS, directory, gate.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return input, nil
	}
	if err != nil {
		return nil, err
	}
	return input, input.parseAcknowledgements(file)
}

// addNamePrefix passes on the results of a read, with NamePrefix prepended to the file's name.
func (l Loader) addNamePrefix(file *diag.File, err error) (*diag.File, error) {
	if err != nil {
		return nil, err
	}
	file.Name = l.NamePrefix + file.Name
	return file, nil
}

// parseAcknowledgements makes file the acknowledgement file of input, and sets input.Acknowledgements to its entries.
func (input *Input) parseAcknowledgements(file *diag.File) (err error) {
	input.acknowledgementFile = file
	input.Acknowledgements, err = gate.ParseAcknowledgements(file)
	return err
}
