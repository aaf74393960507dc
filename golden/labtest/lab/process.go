//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"time"
)

// startupTimeout bounds the wait for each daemon.
const startupTimeout = 60 * time.Second

// runScript runs a shell script that stops at its first error, with arguments from $1 on, and returns its combined output. If
// the script fails, the output is in the error instead.
func runScript(script string, arguments ...string) (string, error) {
	output, err := exec.Command("sh", append([]string{"-ec", script, "sh"}, arguments...)...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %s", err.Error(), output)
	}
	return string(output), nil
}

// startDaemon starts a program in the background, appending its output to /tmp/LOGNAME.out.
func startDaemon(logName, program string, arguments ...string) (*exec.Cmd, error) {
	logFile, err := os.OpenFile("/tmp/"+logName+".out", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer logFile.Close()
	command := exec.Command(program, arguments...)
	command.Dir = "/tmp"
	command.Stdout = logFile
	command.Stderr = logFile
	return command, command.Start()
}

// waitUntil repeats a shell script until it succeeds. After startupTimeout it returns an error with pbs_server's output.
func waitUntil(script string) error {
	for deadline := time.Now().Add(startupTimeout); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if _, err := runScript(script); err == nil {
			return nil
		}
	}
	serverOutput, _ := os.ReadFile("/tmp/server.out") // only for the message
	return fmt.Errorf("%q did not succeed within %s\n%s", script, startupTimeout, serverOutput)
}
