// Package scaffold generates the files of "qpolicy init": a starter policy, its native files and the CI jobs.
package scaffold

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/qpolicy/qpolicy/cmd/internal/build"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

var (
	//go:embed templates/site.qp
	starterPolicy string
	//go:embed templates/tests.qp
	starterTests string
)

// BuildStarterSite returns the starter policy, its tests and, under out/, its native files. It writes nothing. It fails if
// directory holds native files or cannot be loaded, because a policy would hide native files from every command.
func BuildStarterSite(directory string) ([]*diag.File, error) {
	if err := checkNoNativeFiles(directory); err != nil {
		return nil, err
	}
	site, err := compile.LoadInputs([]source.Input{{Type: source.Policy, File: &diag.File{Name: "site.qp", Text: starterPolicy}}})
	if err != nil {
		return nil, err
	}
	files := []*diag.File{{Name: "site.qp", Text: starterPolicy}, {Name: "tests.qp", Text: starterTests}}
	for _, generated := range build.ListNativeFiles(site.Cluster) {
		files = append(files, &diag.File{Name: filepath.Join("out", generated.Name), Text: generated.Text})
	}
	return files, nil
}

// checkNoNativeFiles returns an error if directory holds Torque, Maui or Slurm files, or if loading it fails for any reason but
// the absence of a site. A directory that does not exist is no error.
func checkNoNativeFiles(directory string) error {
	if _, err := os.Stat(directory); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	site, err := compile.Load(osfs.FS{}, filepath.Clean(directory)+"/")
	switch {
	case errors.Is(err, source.ErrNoSite):
		return nil
	case err != nil:
		return fmt.Errorf("nothing was written: %w", err)
	case site.Cluster.LoadedComponents != 0 || site.IsNativeSlurm():
		return fmt.Errorf(`%s holds Torque, Maui or Slurm files, so nothing was written: convert them with "qpolicy import . -o site.qp" there, then run init again`, directory)
	}
	return nil
}

// CreateMissingFiles creates files in directory, and returns the paths that it created. It skips a file that already has that
// content, or is empty and does not exist. If a file exists with other content, it fails and creates none.
func CreateMissingFiles(directory string, files []*diag.File) ([]string, error) {
	var missing []*diag.File
	var paths []string
	for _, file := range files {
		target := filepath.Join(directory, file.Name)
		content, err := source.ReadBytes(osfs.FS{}, target)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if string(content) != file.Text {
			missing = append(missing, file)
			paths = append(paths, target)
		}
	}
	err := osfs.CreateFiles(directory, missing, osfs.Public)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrExist) && filepath.Ext(pathError.Path) == ".yml" {
		return nil, fmt.Errorf("%w: move it, or omit its service from --ci", err)
	}
	if err != nil {
		return nil, err
	}
	return paths, nil
}
