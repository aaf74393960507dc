package qsub

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// qsubProcess is the qsub that called the filter. It puts its arguments into a shell command without
// quoting, so those that reach the filter may have been split, expanded or truncated.
type qsubProcess struct {
	args      []string // as the user gave them
	directory string   // of the executable, where Torque's other clients are; "" if unknown
	// losesScript means that an argument has cut off the redirection at the end of that shell command:
	// the script goes to the terminal, and qsub would submit an empty job.
	losesScript bool
}

// maxAncestorDepth reaches past the wrapper, a site's own filter around it, and qsub's shell.
const maxAncestorDepth = 4

// findQsubProcess returns the nearest ancestor of this process, up to maxAncestorDepth, whose program name starts with "qsub",
// from /proc, or nil if there is none.
func findQsubProcess() *qsubProcess {
	process := fmt.Sprint("/proc/", os.Getppid())
	for range maxAncestorDepth {
		commandLine, _ := os.ReadFile(process + "/cmdline") // an unreadable process is not qsub, and has no parent
		args := strings.Split(strings.TrimSuffix(string(commandLine), "\x00"), "\x00")
		if strings.HasPrefix(filepath.Base(args[0]), "qsub") {
			ownStdout, _ := os.Stdout.Stat()
			qsubStdout, _ := os.Stat(process + "/fd/1")
			executable, _ := os.Readlink(process + "/exe")
			directory, _ := filepath.Split(executable)
			return &qsubProcess{
				args:        args[1:],
				directory:   directory,
				losesScript: os.SameFile(ownStdout, qsubStdout) && strings.ContainsAny(string(commandLine), "#;&\n"),
			}
		}
		status, _ := os.ReadFile(process + "/status")
		_, rest, found := strings.Cut(string(status), "\nPPid:\t")
		if !found {
			break
		}
		parentID, _, _ := strings.Cut(rest, "\n")
		process = "/proc/" + parentID
	}
	return nil
}
