// Command packaging builds a release: "make dist" runs it at the top of the source tree. It needs no
// program but Go.
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	mainPackage     = "./cmd/qpolicy"
	sourceDirectory = "cmd/qpolicy/packaging"
	outputDirectory = "dist"
)

// platform is a GOOS and GOARCH pair.
type platform struct{ os, arch string }

var host = platform{os: runtime.GOOS, arch: runtime.GOARCH}

func main() {
	if err := buildRelease(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "packaging:", err)
		os.Exit(1)
	}
}

// buildRelease builds the archives and packages for the named platforms, such as "linux/amd64", and replaces the output
// directory with them.
func buildRelease(names []string) error {
	var platforms []platform
	for _, name := range names {
		system, arch, found := strings.Cut(name, "/")
		if !found {
			return fmt.Errorf("%q is not a platform such as linux/amd64", name)
		}
		platforms = append(platforms, platform{os: system, arch: arch})
	}
	if len(platforms) == 0 {
		return errors.New("name the platforms, such as linux/amd64")
	}
	// Build outside the source tree, so that intermediate files do not mark the version as dirty.
	temporaryDirectory, err := os.MkdirTemp("", "qpolicy-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temporaryDirectory)
	common := filepath.Join(temporaryDirectory, "common")
	artifactDirectory := filepath.Join(temporaryDirectory, outputDirectory)
	if err := errors.Join(os.Mkdir(artifactDirectory, 0o755), stageCommon(common, filepath.Join(temporaryDirectory, "qpolicy"))); err != nil {
		return err
	}
	for _, p := range platforms {
		fmt.Fprintf(os.Stderr, "building for %s/%s\n", p.os, p.arch)
		stagingDirectory := filepath.Join(temporaryDirectory, p.os+"_"+p.arch)
		r, err := stagePlatform(stagingDirectory, common, p)
		if err != nil {
			return err
		}
		if err := r.writeArchive(artifactDirectory); err != nil {
			return err
		}
		if p.os == "linux" {
			if err := errors.Join(r.writePackage(artifactDirectory, "deb"), r.writePackage(artifactDirectory, "rpm")); err != nil {
				return err
			}
		}
	}
	return publishRelease(artifactDirectory)
}

// publishRelease replaces the output directory with the files of artifactDirectory and their SHA256SUMS. It writes SHA256SUMS
// to artifactDirectory too, and prints the path of each other file.
func publishRelease(artifactDirectory string) error {
	files, err := os.ReadDir(artifactDirectory)
	if err != nil {
		return err
	}
	var sums strings.Builder
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(artifactDirectory, file.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(content), file.Name())
		fmt.Println(filepath.Join(outputDirectory, file.Name()))
	}
	if err := writeFile(filepath.Join(artifactDirectory, "SHA256SUMS"), sums.String()); err != nil {
		return err
	}
	if err := os.RemoveAll(outputDirectory); err != nil {
		return err
	}
	return os.CopyFS(outputDirectory, os.DirFS(artifactDirectory))
}

// newGoCommand returns a go command that builds for the platform, without cgo.
func (p platform) newGoCommand(args ...string) *exec.Cmd {
	tool := exec.Command("go", args...)
	tool.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch)
	return tool
}

// captureOutput runs program, and returns its standard output. Its standard error goes to this process's.
func captureOutput(program *exec.Cmd) (string, error) {
	program.Stderr = os.Stderr
	text, err := program.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, text)
	}
	return string(text), nil
}

// writeFile writes a file, and creates its missing parent directories.
func writeFile(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, []byte(text), 0o644)
}
