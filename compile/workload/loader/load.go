// Package loader reads a workload from a CSV file, from Torque's accounting logs or from a trace in the Standard
// Workload Format (SWF).
package loader

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/lang/accounting"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/swf"
)

// Load reads a workload from a file, which may be compressed, or from a directory of accounting logs.
// It returns an error if the input contains no job.
func Load(fsys fs.FS, name string) (*workload.Workload, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, wrapFileError(name, err)
	}
	load := loadFile
	if info.IsDir() {
		load = loadDirectory
	}
	loaded, err := load(fsys, name)
	if err != nil || len(loaded.Jobs) > 0 {
		return loaded, err
	}
	var details strings.Builder
	for _, skipped := range loaded.Skipped {
		fmt.Fprintf(&details, "; %d skipped: %s (first at %s)", skipped.Count, skipped.Reason, skipped.First)
	}
	return nil, fmt.Errorf("%s: contains no job to simulate%s", getDisplayName(name), &details)
}

// loadFile reads a workload from one file, in the format that it detects.
func loadFile(fsys fs.FS, name string) (*workload.Workload, error) {
	input, err := openInput(fsys, name)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	displayName := getDisplayName(name)
	switch {
	case input.contentErr != nil:
		return nil, fmt.Errorf("%s:1: %w", displayName, input.contentErr)
	case input.format == workload.SWF:
		return readSWF(displayName, input)
	case input.format == workload.CSV:
		return readCSV(displayName, input.Reader)
	}
	reader := newAccountingReader()
	if err := reader.readLog(displayName, input); err != nil {
		return nil, err
	}
	return reader.finishWorkload(), nil
}

// loadDirectory reads the accounting logs in directory, or in its server_priv/accounting subdirectory. It reads them in name
// order, which is date order. It reads subdirectories too, and fails if it finds no log.
func loadDirectory(fsys fs.FS, directory string) (*workload.Workload, error) {
	for _, subdirectory := range []string{"server_priv", "accounting"} {
		if info, err := fs.Stat(fsys, path.Join(directory, subdirectory)); err == nil && info.IsDir() {
			directory = path.Join(directory, subdirectory)
		}
	}
	reader := newAccountingReader()
	if err := reader.readDirectory(fsys, directory, 1); err != nil {
		return nil, err
	}
	if reader.fileCount == 0 {
		return nil, fmt.Errorf("%s: the directory contains no accounting log; to load a CSV file or an SWF trace, name the file", directory)
	}
	return reader.finishWorkload(), nil
}

// readDirectory reads the accounting logs in directory and its subdirectories, down to level maxDepth; depth is the level of directory,
// from 1. It ignores hidden and empty files.
func (r *accountingReader) readDirectory(fsys fs.FS, directory string, depth int) error {
	const maxDepth = 3 // some sites archive their logs by year and month
	entries, err := fs.ReadDir(fsys, directory)
	if err != nil {
		return wrapFileError(directory, err)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		name := path.Join(directory, entry.Name())
		info, err := fs.Stat(fsys, name)
		switch {
		case err != nil:
			err = wrapFileError(name, err)
		case info.IsDir() && depth < maxDepth:
			err = r.readDirectory(fsys, name, depth+1)
		case info.Mode().IsRegular() && info.Size() > 0:
			err = r.readDirectoryEntry(fsys, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readDirectoryEntry reads the file if it is an accounting log, and otherwise counts it as skipped.
func (r *accountingReader) readDirectoryEntry(fsys fs.FS, name string) error {
	input, err := openInput(fsys, name)
	if err != nil {
		return err
	}
	defer input.Close()
	switch {
	case input.contentErr != nil:
		r.skipRecord(input.contentErr.Error(), position{file: name, line: 1})
	case input.format != workload.Accounting:
		r.skipRecord("a file that is not an accounting log", position{file: name, line: 1})
	default:
		return r.readLog(name, input)
	}
	return nil
}

// inputFile is an open file, decoded to UTF-8.
type inputFile struct {
	*bufio.Reader
	io.Closer
	format     workload.Format
	contentErr error // set if the file is not line-oriented text
}

// openInput opens a workload file, decodes it according to any byte order mark, and detects its format. Content that is not lines of text
// sets contentErr, and is no error. The caller must close the file.
func openInput(fsys fs.FS, name string) (*inputFile, error) {
	file, err := source.Open(fsys, name)
	if err != nil {
		return nil, err
	}
	reader := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 1<<16)
	prefix, err := reader.Peek(reader.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(wrapFileError(name, err), file.Close())
	}
	return &inputFile{Reader: reader, Closer: file, format: detectFormat(name, string(prefix)), contentErr: diag.CheckLineOriented(string(prefix))}, nil
}

// detectFormat returns the format of the first accounting or SWF record in prefix, the start of the file. The search ends at a
// CSV header, or after maxHeaderLineNumber other lines. Without such a record, it returns SWF for a name that ends in .swf or
// .swf.gz, and otherwise CSV.
func detectFormat(name, prefix string) workload.Format {
	lineCount := 0
	for traceLine := range joinWrappedTraceLines(strings.Lines(prefix)) {
		line := paste.StripDecorations(traceLine.text)
		if _, _, isComment := swf.ParseComment(line); isComment {
			continue
		}
		if _, err := accounting.Parse(line); err == nil {
			return workload.Accounting
		}
		if _, err := swf.Parse(line); err == nil {
			return workload.SWF
		}
		lineCount++
		if lineCount > maxHeaderLineNumber || parseHeader(line).hasRequiredColumns() {
			break
		}
	}
	if path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) == ".swf" {
		return workload.SWF
	}
	return workload.CSV
}

// getDisplayName returns the name of a file in messages: "<stdin>" for "-".
func getDisplayName(name string) string {
	if name == "-" {
		return "<stdin>"
	}
	return name
}

// wrapFileError is source.WrapFileError with the display name of the file.
func wrapFileError(name string, err error) error {
	return source.WrapFileError(getDisplayName(name), err)
}
