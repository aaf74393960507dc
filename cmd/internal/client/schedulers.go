package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ListMauiHomes returns the directories in which Maui may keep its state: that of mauiPath, the live maui.cfg, unless it is "",
// and then $MAUIHOMEDIR or, if that is unset, the standard directories. They need not exist.
func ListMauiHomes(mauiPath string) []string {
	homes := []string{"/var/spool/maui", "/usr/local/maui", "/opt/maui"}
	if home := os.Getenv("MAUIHOMEDIR"); home != "" {
		homes = []string{home}
	}
	if mauiPath == "" {
		return homes
	}
	return append([]string{filepath.Dir(mauiPath)}, homes...)
}

// FindOtherScheduler describes an active Maui, Moab or pbs_sched, or returns "". It searches this host's processes, which finds
// a Maui that hangs, and runs showconfig, if that is installed, which finds one on another host. It fails if ps fails or
// showconfig times out.
func (c Cluster) FindOtherScheduler(ctx context.Context) (string, error) {
	processes, err := c.RunQuery(ctx, "ps", "-A", "-o", "pid=", "-o", "stat=", "-o", "comm=")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(processes) {
		fields := strings.Fields(line)
		if len(fields) != 3 {
			continue
		}
		pid, state, command := fields[0], fields[1], fields[2]
		isZombie := strings.HasPrefix(state, "Z")
		if !isZombie && slices.Contains([]string{"maui", "moab", "pbs_sched"}, command) {
			return fmt.Sprintf("%s (process %s)", command, pid), nil
		}
	}
	output, err := c.Run(ctx, "showconfig")
	if errors.Is(err, errProgramNotFound) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("cannot tell whether Maui is active: %w", err)
	}
	// A Maui that denies the caller access is active too.
	if output.Status == 0 && output.Stdout != "" || strings.Contains(output.Stderr, "not authorized") {
		return "Maui (it answers showconfig)", nil
	}
	return "", nil
}
