package source

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

const (
	maxOutputSize  = 1 << 30 // of the saved output of a command
	chunkSize      = 1 << 20
	copyBufferSize = 64 << 10
)

var errOutputTooLarge = diag.NewLimitError("a command's output may be at most %d MiB", maxOutputSize>>20)

// Open opens a file, and decompresses it if its name ends in .gz.
func Open(fsys fs.FS, name string) (io.ReadCloser, error) {
	file, err := fsys.Open(name)
	if err != nil || !strings.HasSuffix(name, ".gz") {
		return file, err
	}
	decompressed, err := gzip.NewReader(file)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{Reader: decompressed, Closer: file}, nil
}

// ReadFile reads and decodes a configuration file or a job script, and checks its limits.
func ReadFile(fsys fs.FS, name string) (*diag.File, error) {
	return fileReader{fsys: fsys}.readFile(name)
}

// ReadBytes reads a configuration file, within the size limit, without decoding its text.
func ReadBytes(fsys fs.FS, name string) ([]byte, error) {
	raw, err := fileReader{fsys: fsys}.readRaw(name, math.MaxInt64)
	return []byte(raw), err
}

// ReadWithin reads the file name relative to directory. It follows no path or symbolic link out of directory.
func ReadWithin(fsys fs.SubFS, directory, name string) (*diag.File, error) {
	subtree, err := fsys.Sub(directory)
	if err != nil {
		return nil, WrapFileError(directory, err)
	}
	return fileReader{fsys: subtree, directory: directory}.readIncluded(name)
}

// fileReader reads the files of one directory within the size limits.
type fileReader struct {
	fsys       fs.FS
	directory  string // the path of fsys in messages and ranges
	isSnapshot bool   // a file may be command output, which has a larger size limit
}

// readIncluded reads a file that another file names. It accepts only regular files, because a pipe or a device may never end.
func (r fileReader) readIncluded(name string) (*diag.File, error) {
	name = path.Clean(name)
	switch {
	case path.IsAbs(name):
		return nil, fmt.Errorf("%s: absolute paths are not followed; put the file in the site directory, and use a relative path", name)
	case !fs.ValidPath(name):
		return nil, fmt.Errorf("%s: the path is outside the site directory", name)
	case r.isNonRegularFile(name):
		return nil, fmt.Errorf("%s: not a regular file", path.Join(r.directory, name))
	}
	return r.readFile(name)
}

// readFile reads and decodes a file, and checks the limits of its detected type.
func (r fileReader) readFile(name string) (*diag.File, error) {
	file, err := r.decodeFile(name)
	if err != nil {
		return nil, err
	}
	if err := DetectType(file).CheckLimits(file); err != nil {
		return nil, err
	}
	return file, nil
}

// decodeFile reads a file within the size limit, and decodes its text. It fails unless the file is lines of text or a
// binary serverdb. It does not check the limits that depend on the type, which apply to each part of a paste.
func (r fileReader) decodeFile(name string) (*diag.File, error) {
	raw, err := r.readRaw(name, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	file := diag.Decode(r.getDisplayName(name), raw)
	if err := diag.CheckLineOriented(file.Text); err != nil && !IsBinaryServerFile(file.Text) {
		return nil, fmt.Errorf("%s:1: %w", file.Name, err)
	}
	return file, nil
}

// containsLiveState reports whether a chunk of a large file is node or job state. It examines only the chunk's
// start, which suffices where output fills whole chunks.
func containsLiveState(chunk *diag.File) bool {
	prefix := &diag.File{Text: chunk.Text[:min(len(chunk.Text), DetectionPrefixSize)]}
	return slices.ContainsFunc(scanSections(prefix).sections, func(s section) bool { return s.fileType.IsLiveState() }) ||
		strings.Contains(chunk.Text, "<Job>") || strings.Contains(chunk.Text, "<Node>") // XML is a single line
}

// readPrefix reads enough of a file for DetectType. On a read error it returns an empty file with
// that name, because the error matters only if the name identifies a site file. The error is fs.ErrInvalid if name
// is not a regular file.
func (r fileReader) readPrefix(name string) (*diag.File, error) {
	if r.isNonRegularFile(name) {
		return &diag.File{}, fs.ErrInvalid
	}
	raw, err := r.readRaw(name, DetectionPrefixSize)
	if err != nil {
		return diag.NewFile(name, nil), err
	}
	return diag.Decode(r.getDisplayName(name), raw), nil
}

// readRaw reads at most maxBytes of a file. It fails if the file exceeds its size limit.
func (r fileReader) readRaw(name string, maxBytes int64) (string, error) {
	stream, err := Open(r.fsys, name)
	if err != nil {
		return "", WrapFileError(r.getDisplayName(name), err)
	}
	defer stream.Close()
	raw, err := r.readStream(name, stream, maxBytes)
	if err != nil {
		return "", WrapFileError(r.getDisplayName(name), err)
	}
	return raw, nil
}

// readStream returns at most maxBytes of stream, and fails if the file exceeds its size limit, which is larger for a
// snapshot's node or job state. It reads into one buffer if the size is known, and otherwise into separate chunks,
// so that oversized input is rejected before anything is copied. Capacity that is never written is not resident.
func (r fileReader) readStream(name string, stream io.Reader, maxBytes int64) (string, error) {
	size := min(getStreamSize(stream), maxBytes)
	switch {
	case size > diag.MaxFileSize && !r.mayBeOutput(name):
		return "", diag.ErrTooLarge
	case size > maxOutputSize:
		return "", errOutputTooLarge
	}
	containsState := func(chunk string) bool { return containsLiveState(diag.Decode(name, chunk)) }
	var text strings.Builder
	text.Grow(int(size))
	var chunks []string
	buffer := make([]byte, min(cmp.Or(size, chunkSize), copyBufferSize))
	isConfirmedOutput := false
	for total := int64(0); total < maxBytes; {
		chunkLimit := min(chunkSize, maxBytes-total)
		if size == 0 {
			text.Reset()
			text.Grow(int(chunkLimit))
		}
		byteCount, err := io.CopyBuffer(&text, io.LimitReader(stream, chunkLimit), buffer)
		chunks = append(chunks, text.String()[text.Len()-int(byteCount):])
		total += byteCount
		if total > maxOutputSize {
			return "", errOutputTooLarge
		}
		if total > diag.MaxFileSize && !isConfirmedOutput {
			if !r.mayBeOutput(name) || !slices.ContainsFunc(chunks, containsState) {
				return "", diag.ErrTooLarge
			}
			isConfirmedOutput = true
		}
		if err != nil {
			return "", err
		}
		if byteCount < chunkSize {
			break
		}
	}
	if size == 0 {
		return strings.Join(chunks, ""), nil
	}
	return text.String(), nil
}

// getStreamSize returns the size of a file, or 0 for a pipe or a decompressed stream. It also returns 0 if Stat fails.
func getStreamSize(stream io.Reader) int64 {
	if file, isFile := stream.(fs.File); isFile {
		if info, err := file.Stat(); err == nil {
			return info.Size()
		}
	}
	return 0
}

// isNonRegularFile reports whether name exists and is not a regular file.
func (r fileReader) isNonRegularFile(name string) bool {
	info, err := fs.Stat(r.fsys, name)
	return err == nil && !info.Mode().IsRegular()
}

// mayBeOutput reports whether command output is accepted, and name does not identify a site file.
func (r fileReader) mayBeOutput(name string) bool { return r.isSnapshot && !isSiteFileName(name) }

// getDisplayName returns the name of a file in messages and ranges.
func (r fileReader) getDisplayName(name string) string {
	if name == "-" {
		return "<stdin>"
	}
	return path.Join(r.directory, name)
}

// WrapFileError prefixes err with name, in place of the system call and path of an fs.PathError.
func WrapFileError(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
