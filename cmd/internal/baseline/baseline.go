// Package baseline reads and updates the file of accepted findings that "qpolicy check --baseline" names.
package baseline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// File is the baseline file of one run of check. Call Load before Apply.
type File struct {
	Path   string // --baseline; "" for none
	Update bool   // --update-baseline

	directory string // of Path; absolute, with symbolic links resolved
	baseline  lint.Baseline
}

// Load reads the file at f.Path, if that is set. The file may be absent only if f.Update is set. Call Load before
// anything is written, so that an update never overwrites a file of another kind.
func (f *File) Load() (err error) {
	if f.Path == "" {
		return nil
	}
	if f.directory, err = osfs.ResolveParentDirectory(f.Path); err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	file, err := source.ReadFile(osfs.FS{}, f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.Update:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w (--update-baseline writes it)", err)
	case err != nil:
		return err
	}
	f.baseline, err = lint.ReadBaseline(file)
	return err
}

// Apply returns result without the findings that the baseline lists, or unchanged if f.Path is "". If f.Update is set, it first
// merges the current findings into the baseline, removes the entries of deleted files, rewrites the file, and reports that to
// progress.
func (f *File) Apply(result lint.Result, progress io.Writer) (_ lint.Result, err error) {
	if f.Path == "" {
		return result, nil
	}
	if f.Update {
		f.baseline.Findings = slices.DeleteFunc(f.baseline.Findings, f.isFileDeleted)
		if f.baseline, err = f.baseline.MergeResult(result, f.toStoredPath); err != nil {
			return result, err
		}
		if err := osfs.WriteFile(f.Path, []byte(f.baseline.Format())); err != nil {
			return result, err
		}
		fmt.Fprintln(progress, "wrote", f.Path, "with", diag.FormatCount(len(f.baseline.Findings), "finding"))
	}
	return f.baseline.FilterResult(result, f.toStoredPath), nil
}

const standardInput = "<stdin>"

// isFileDeleted reports whether the source file of a baseline entry no longer exists. It is false for standard input.
func (f *File) isFileDeleted(entry lint.Identity) bool {
	_, err := os.Stat(filepath.Join(f.directory, entry.File))
	return entry.File != standardInput && errors.Is(err, fs.ErrNotExist)
}

// toStoredPath returns a file's path relative to the baseline, which does not depend on the working directory. It returns name
// unchanged for standard input, or if its directory cannot be resolved.
func (f *File) toStoredPath(name string) string {
	directory, err := osfs.ResolveParentDirectory(name)
	if err == nil {
		directory, err = filepath.Rel(f.directory, directory)
	}
	if err != nil || name == standardInput {
		return name
	}
	return filepath.ToSlash(filepath.Join(directory, filepath.Base(name)))
}
