package source

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// NewOverlay returns base with the contents of some files replaced by unsaved text. contents is keyed
// by the path that findings use. The files need not exist in base.
func NewOverlay(base fs.FS, contents map[string]string) fs.SubFS {
	return overlayFS{base: base, contents: contents}
}

type overlayFS struct {
	base      fs.FS
	directory string // the path of base, relative to the keys of contents
	contents  map[string]string
}

// Open returns the unsaved text of name if there is one, and otherwise the file in base.
func (o overlayFS) Open(name string) (fs.File, error) {
	if text, ok := o.contents[path.Join(o.directory, name)]; ok {
		return memoryFile{Reader: strings.NewReader(text), info: newTextFileInfo(name, text)}, nil
	}
	return o.base.Open(name)
}

// Stat describes the file in base. Only for a file that is not there does it describe the unsaved text.
func (o overlayFS) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(o.base, name)
	if text, ok := o.contents[path.Join(o.directory, name)]; ok && errors.Is(err, fs.ErrNotExist) {
		return newTextFileInfo(name, text), nil
	}
	return info, err
}

// ReadDir lists the entries of base, and the unsaved files that are not among them.
func (o overlayFS) ReadDir(directory string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(o.base, directory)
	for name, text := range o.contents {
		if path.Dir(name) == path.Join(o.directory, directory) {
			entries = append(entries, fs.FileInfoToDirEntry(newTextFileInfo(name, text)))
		}
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
}

// Sub returns the overlay of a subdirectory. It fails unless base is an fs.SubFS.
func (o overlayFS) Sub(directory string) (fs.FS, error) {
	base, ok := o.base.(fs.SubFS) // fs.Sub would reject ".." and would not confine "."
	if !ok {
		return nil, errors.ErrUnsupported
	}
	subtree, err := base.Sub(directory)
	return overlayFS{base: subtree, directory: path.Join(o.directory, directory), contents: o.contents}, err
}

// memoryFile is an open file of an overlayFS.
type memoryFile struct {
	io.Reader
	info fs.FileInfo
}

func (f memoryFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (memoryFile) Close() error                 { return nil }

func newTextFileInfo(name, text string) fs.FileInfo {
	return NewFileInfo(path.Base(name), int64(len(text)), 0o644)
}

// NewFileInfo describes a file that is not on disk. Its modification time is zero.
func NewFileInfo(name string, size int64, mode fs.FileMode) fs.FileInfo {
	return fileInfo{name: name, size: size, mode: mode}
}

type fileInfo struct {
	name string
	size int64
	mode fs.FileMode
}

func (i fileInfo) Name() string      { return i.name }
func (i fileInfo) Size() int64       { return i.size }
func (i fileInfo) Mode() fs.FileMode { return i.mode }
func (i fileInfo) IsDir() bool       { return i.mode.IsDir() }
func (fileInfo) ModTime() time.Time  { return time.Time{} }
func (fileInfo) Sys() any            { return nil }
