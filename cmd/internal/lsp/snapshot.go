package lsp

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
)

// directorySnapshot is a site's directory with the editor's unsaved buffers.
type directorySnapshot struct {
	Directory string
	Buffers   map[string]string // the open files in and below it, by name
}

// listOpenFiles returns the open files whose site directory is snapshot.Directory.
func (snapshot directorySnapshot) listOpenFiles() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(snapshot.Buffers)), func(name string) bool { return getSiteDirectory(name) != snapshot.Directory })
}

// collectInputs reads a directory or a file as check does, with the buffers overlaid on the disk. An open file gets the byte
// order mark that it has on disk. It returns no inputs and no error if there is no site.
func (snapshot directorySnapshot) collectInputs(disk fs.FS, name string) ([]source.Input, error) {
	inputs, err := source.CollectInputs(source.NewOverlay(disk, snapshot.Buffers), []string{name})
	if errors.Is(err, source.ErrNoSite) {
		return nil, nil
	}
	for _, input := range inputs {
		if _, open := snapshot.Buffers[input.File.Name]; open && input.File.ByteOrderMark == diag.NoByteOrderMark {
			input.File.ByteOrderMark = readByteOrderMark(disk, input.File.Name)
		}
	}
	return inputs, err
}

// readByteOrderMark returns the byte order mark of a file on disk. Editors hide it from the buffer and write it back on saving,
// and the daemons misparse it. A file that cannot be read has none.
func readByteOrderMark(disk fs.FS, name string) diag.ByteOrderMark {
	file, err := disk.Open(name)
	if err != nil {
		return diag.NoByteOrderMark
	}
	defer file.Close()
	prefix, _ := io.ReadAll(io.LimitReader(file, int64(len(diag.UTF8))))
	return diag.NewFile(name, prefix).ByteOrderMark
}

// appendIncludedFiles returns a copy of inputs, followed by the files that maui.cfg names in #INCLUDE lines, transitively. It
// skips a file that cannot be read or is already listed.
func appendIncludedFiles(inputs []source.Input) []source.Input {
	inputs = slices.Clone(inputs)
	for i := 0; i < len(inputs); i++ {
		if input := inputs[i]; input.Type == source.Maui {
			for _, include := range mauicfg.Parse(input.File).Includes {
				if file, err := input.Include(include.Name); err == nil && !containsFile(inputs, file.Name) {
					inputs = append(inputs, source.Input{Type: source.Maui, File: file, Include: input.Include})
				}
			}
		}
	}
	return inputs
}

// isCompressed reports whether the file is gzipped, so that the editor's buffer differs from file.Text.
func isCompressed(file *diag.File) bool { return path.Ext(file.Name) == ".gz" }

func containsFile(inputs []source.Input, name string) bool {
	return slices.ContainsFunc(inputs, func(input source.Input) bool { return input.File.Name == name })
}
