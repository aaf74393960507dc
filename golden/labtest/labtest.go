// Package labtest runs tests on the head node of a temporary cluster of real Torque and Maui daemons.
//
// Such tests need root, and are skipped unless TORQUE_PREFIX and MAUI_PREFIX name the directories in
// which the daemons are installed. The command in the lab subdirectory boots them.
package labtest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// RequireDaemons skips the test unless TORQUE_PREFIX and MAUI_PREFIX, the directories of the real daemons, are set.
func RequireDaemons(t *testing.T) {
	t.Helper()
	if os.Getenv("TORQUE_PREFIX") == "" || os.Getenv("MAUI_PREFIX") == "" {
		t.Skip("set TORQUE_PREFIX and MAUI_PREFIX to run the real daemons")
	}
}

// RequireMOMs skips the test unless the real daemons are installed and can run jobs. For Torque 2.5 the lab starts no
// pbs_mom.
func RequireMOMs(t *testing.T) {
	t.Helper()
	RequireDaemons(t)
	if _, err := os.Stat(filepath.Join(os.Getenv("TORQUE_PREFIX"), "sbin/trqauthd")); err != nil {
		t.Skip("this release of Torque runs no jobs in the lab")
	}
}

// Site is a cluster to boot.
type Site struct {
	Directory     string   // contains nodes, server.qmgr and maui.cfg; commands start in it
	KeptDirectory string   // another directory under /tmp that stays visible on the head node
	Env           []string // added to the environment
}

// Run builds the lab command, boots a new cluster on the site, runs command on its head node, and returns the combined output
// once the cluster has stopped. It fails the test if the boot or command fails or times out.
func (s Site) Run(t *testing.T, command ...string) string {
	t.Helper()
	harness := filepath.Join(t.TempDir(), "lab")
	installCommand(t, "golden/labtest/lab", filepath.Dir(harness))
	boot := exec.Command(harness, append([]string{s.Directory}, command...)...)
	boot.Dir = s.Directory
	boot.Env = slices.Concat(os.Environ(), []string{"LAB_KEEP=" + s.KeptDirectory}, s.Env)
	out, err := boot.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// installCommand builds a command of this module in directory, or copies it from $LAB_BINARIES if that is set.
func installCommand(t *testing.T, packagePath, directory string) {
	t.Helper()
	if binaries := os.Getenv("LAB_BINARIES"); binaries != "" {
		RunShell(t, `cp "$1" "$2"`, filepath.Join(binaries, filepath.Base(packagePath)), directory)
		return
	}
	RunShell(t, `CGO_ENABLED=0 go build -o "$1" "github.com/qpolicy/qpolicy/$2"`, directory, packagePath)
}

// EnterLab reports whether the calling test is on a head node. If it is not, prepare fills a directory that
// contains the qpolicy binary, that site is booted, and the test is run again there. That first call skips the test
// without the daemons, marks it as parallel and returns false; env is added to the environment of the second run.
func EnterLab(t *testing.T, prepare func(directory string), env ...string) bool {
	t.Helper()
	if os.Getenv("IN_LAB") != "" {
		return true
	}
	RequireDaemons(t)
	t.Parallel()
	site := Site{Directory: t.TempDir(), KeptDirectory: filepath.Dir(os.Args[0]), Env: env}
	installCommand(t, "cmd/qpolicy", site.Directory)
	prepare(site.Directory)
	t.Log(site.Run(t, os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$"))
	return false
}

// WriteFiles writes files, by relative path, into directory. It creates missing subdirectories.
func WriteFiles(t *testing.T, directory string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(directory, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// TryShell runs a shell script, with arguments from $1 on, and returns its combined output.
func TryShell(script string, args ...string) (string, error) {
	out, err := exec.Command("sh", append([]string{"-c", script, "sh"}, args...)...).CombinedOutput()
	return string(out), err
}

// RunShell runs a shell script, with arguments from $1 on, and returns its combined output. It fails the test if the script
// fails.
func RunShell(t *testing.T, script string, args ...string) string {
	t.Helper()
	out, err := TryShell(script, args...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return out
}
