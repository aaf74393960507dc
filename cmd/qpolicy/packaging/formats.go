package main

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.49.1"

// getFileStem returns the name of the release's files without an extension: qpolicy_VERSION_OS_ARCH.
func (r release) getFileStem() string {
	return fmt.Sprintf("qpolicy_%s_%s_%s", r.getVersionNumber(), r.os, r.arch)
}

// getEpochVariable returns the environment entry "SOURCE_DATE_EPOCH=..." with the release's time.
func (r release) getEpochVariable() string {
	return fmt.Sprint("SOURCE_DATE_EPOCH=", r.time.Unix())
}

// formatPackageVersion returns the version for dpkg and rpm, in which "-" is a separator and "~" sorts before the release.
func (r release) formatPackageVersion() string {
	return strings.ReplaceAll(strings.Replace(r.getVersionNumber(), "-", "~", 1), "-", ".")
}

// writeArchive writes the .tar.gz. It has no directory entries, so extracting it over /usr/local keeps their modes and owners.
func (r release) writeArchive(directory string) error {
	file, err := os.Create(filepath.Join(directory, r.getFileStem()+".tar.gz"))
	if err != nil {
		return err
	}
	zip := gzip.NewWriter(file)
	archive := tar.NewWriter(zip)
	err = fs.WalkDir(os.DirFS(r.stagingDirectory), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(r.stagingDirectory, name))
		if err != nil {
			return err
		}
		header := tar.Header{Name: r.getFileStem() + "/" + name, Mode: 0o644, Size: int64(len(content)), ModTime: r.time}
		if strings.HasPrefix(name, "bin/") {
			header.Mode = 0o755
		}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		_, err = archive.Write(content)
		return err
	})
	return errors.Join(err, archive.Close(), zip.Close(), file.Close())
}

// writePackage sets the times of the staged files to the release's, and runs nfpm to write a package in directory.
// format is "deb" or "rpm".
func (r release) writePackage(directory, format string) error {
	config, err := filepath.Abs(filepath.Join(sourceDirectory, "nfpm.yaml"))
	if err != nil {
		return err
	}
	// nfpm uses the modification times on disk, regardless of SOURCE_DATE_EPOCH.
	err = filepath.WalkDir(r.stagingDirectory, func(name string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(name, r.time, r.time))
	})
	if err != nil {
		return err
	}
	tool := host.newGoCommand("run", nfpm, "package", "--config", config, "--target", filepath.Join(directory, r.getFileStem()+"."+format))
	tool.Dir = r.stagingDirectory
	tool.Env = append(tool.Env, "ARCH="+r.arch, "VERSION="+r.formatPackageVersion(), r.getEpochVariable())
	_, err = captureOutput(tool)
	return err
}
