package main

import (
	"bytes"
	"compress/gzip"
	"debug/buildinfo"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// documentationDirectory is relative to a staging directory, which has the layout of /usr and /usr/local.
const documentationDirectory = "share/doc/qpolicy"

// release is the staging directory of one platform, with the version and commit time of its binary.
type release struct {
	platform
	stagingDirectory, version string
	time                      time.Time
}

// stageCommon writes to stagingDirectory the files that are the same on every platform. It builds qpolicy for this host
// at the path binary, to generate the shell completions.
func stageCommon(stagingDirectory, binary string) error {
	if err := host.buildBinary(binary); err != nil {
		return err
	}
	for shell, name := range map[string]string{
		"bash": "share/bash-completion/completions/qpolicy",
		"zsh":  "share/zsh/site-functions/_qpolicy",
		"fish": "share/fish/vendor_completions.d/qpolicy.fish",
	} {
		script, err := captureOutput(exec.Command(binary, "completion", shell))
		if err != nil {
			return err
		}
		if err := writeFile(filepath.Join(stagingDirectory, name), script); err != nil {
			return err
		}
	}
	r, err := readBuildInfo(binary)
	if err != nil {
		return err
	}
	return errors.Join(
		r.stageManual(filepath.Join(stagingDirectory, "share/man/man1")),
		os.CopyFS(filepath.Join(stagingDirectory, documentationDirectory, "docs"), os.DirFS("docs")),
		os.CopyFS(filepath.Join(stagingDirectory, documentationDirectory, "examples"), os.DirFS("examples")),
		copyFiles(filepath.Join(stagingDirectory, documentationDirectory), "README.md", "CHANGELOG.md", "LICENSE"),
		stageEditors(filepath.Join(stagingDirectory, "share/qpolicy/editors")),
	)
}

// stageEditors copies the files for Vim, Neovim and VS Code, without npm's artifacts.
func stageEditors(directory string) error {
	if err := os.CopyFS(directory, os.DirFS("cmd/lsp/editors")); err != nil {
		return err
	}
	var err error
	for _, name := range []string{".gitignore", "node_modules", "package-lock.json"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(directory, name)))
	}
	return err
}

// stageManual writes the compressed man pages to directory. A test generates them, because it has access to the
// commands without linking the generator into the binary.
func (r release) stageManual(directory string) error {
	if err := os.MkdirAll(directory, 0o755); err != nil {
		return err
	}
	test := host.newGoCommand("test", "-trimpath", "-vet=off", "-count=1", "-run=^TestManual$", mainPackage, "-manual", directory, "-release", r.version)
	test.Env = append(test.Env, r.getEpochVariable(), "TZ=UTC")
	if _, err := captureOutput(test); err != nil {
		return err
	}
	pages, err := os.ReadDir(directory)
	if err != nil {
		return err
	}
	for _, page := range pages {
		if err := compressFile(filepath.Join(directory, page.Name())); err != nil {
			return err
		}
	}
	return nil
}

// compressFile replaces the named file with NAME.gz.
func compressFile(name string) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	var compressed bytes.Buffer
	zip := gzip.NewWriter(&compressed)
	_, err = zip.Write(text)
	return errors.Join(err, zip.Close(), writeFile(name+".gz", compressed.String()), os.Remove(name))
}

// stagePlatform builds the binary for p, and adds it and the platform's files to a copy of common.
func stagePlatform(stagingDirectory, common string, p platform) (release, error) {
	binary := filepath.Join(stagingDirectory, "bin/qpolicy")
	if err := errors.Join(os.CopyFS(stagingDirectory, os.DirFS(common)), p.buildBinary(binary)); err != nil {
		return release{}, err
	}
	if p.os == "linux" {
		if err := copyFiles(filepath.Join(stagingDirectory, "lib/systemd/system"), filepath.Join(sourceDirectory, "qpolicy-run.service")); err != nil {
			return release{}, err
		}
	}
	texts, err := collectLicences(p)
	if err != nil {
		return release{}, err
	}
	r, err := readBuildInfo(binary)
	r.platform = p
	r.stagingDirectory = stagingDirectory
	return r, errors.Join(err, writeFile(filepath.Join(stagingDirectory, documentationDirectory, "THIRD-PARTY-LICENSES"), texts))
}

// buildBinary builds qpolicy for the platform, stripped, at the path binary.
func (p platform) buildBinary(binary string) error {
	_, err := captureOutput(p.newGoCommand("build", "-trimpath", "-ldflags=-s -w", "-o", binary, mainPackage))
	return err
}

// readBuildInfo returns a release with only the version and the time of the binary, so that a package's version always matches
// it. The time is the commit time, which makes a release reproducible, or the current time if the binary has none.
func readBuildInfo(binary string) (release, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return release{}, err
	}
	r := release{version: info.Main.Version, time: time.Now()}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.time" {
			r.time, err = time.Parse(time.RFC3339, setting.Value)
		}
	}
	return r, err
}

// getVersionNumber returns the version as it appears in file names: without its "v", or "0.0.0-devel" if the binary has none.
func (r release) getVersionNumber() string {
	if number, known := strings.CutPrefix(r.version, "v"); known {
		return number
	}
	return "0.0.0-devel"
}

// copyFiles copies each named file into directory, under its base name.
func copyFiles(directory string, names ...string) error {
	for _, name := range names {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if err := writeFile(filepath.Join(directory, filepath.Base(name)), string(text)); err != nil {
			return err
		}
	}
	return nil
}
