// Package osfs reads and writes the local file system for the commands. Writes are atomic.
package osfs

import (
	"io/fs"
	"os"
	"path/filepath"
)

// FS is an fs.SubFS that accepts command-line paths: absolute, relative, or "-" for standard input.
type FS struct{}

// Open opens the named file, or standard input for "-".
func (FS) Open(name string) (fs.File, error) {
	if name == "-" {
		return unclosableFile{os.Stdin}, nil
	}
	return os.Open(name)
}

// unclosableFile ignores Close, so that standard input still supports Stat after it has been read.
type unclosableFile struct{ *os.File }

func (unclosableFile) Close() error { return nil }

// Stat describes the named file without opening it.
func (FS) Stat(name string) (fs.FileInfo, error) {
	if name == "-" {
		return os.Stdin.Stat()
	}
	return os.Stat(name)
}

// Sub returns the files below directory. No symbolic link or #INCLUDE leads out of it.
func (FS) Sub(directory string) (fs.FS, error) {
	root, err := os.OpenRoot(directory)
	if err != nil {
		return nil, err
	}
	return root.FS(), nil
}

// FindSiteDirectory returns path if it is a directory, and its parent otherwise.
func FindSiteDirectory(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return path
	}
	return filepath.Dir(path)
}

// ResolveParentDirectory returns the absolute path of the parent of name, with symbolic links resolved.
func ResolveParentDirectory(name string) (string, error) {
	directory := filepath.Dir(name)
	if !filepath.IsAbs(directory) {
		workingDirectory, err := os.Getwd()
		if err != nil {
			return "", err
		}
		// filepath.Join would remove ".." lexically, which is wrong after a symbolic link.
		directory = workingDirectory + string(filepath.Separator) + directory
	}
	return filepath.EvalSymlinks(directory)
}
