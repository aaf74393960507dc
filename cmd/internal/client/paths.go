package client

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// FindSpoolDirectory returns the first of $PBS_HOME and Torque's standard spool directories that has server_priv or cannot be
// searched, or "".
func FindSpoolDirectory() string {
	return findDirectoryContaining("server_priv", os.Getenv("PBS_HOME"), "/var/spool/torque", "/var/lib/torque", "/var/spool/pbs")
}

// FindMauiPath returns the path of maui.cfg in the first of $MAUIHOMEDIR and the standard directories that has it or cannot be
// searched, or "".
func FindMauiPath() string {
	directory := findDirectoryContaining("maui.cfg", os.Getenv("MAUIHOMEDIR"), "/var/spool/maui", "/usr/local/maui", "/opt/maui", "/etc/maui", "/etc")
	if directory == "" {
		return ""
	}
	return filepath.Join(directory, "maui.cfg")
}

// findDirectoryContaining returns the first candidate that contains name, or "". It also stops at a
// directory that the caller may not search, because a later one could hold a stale copy.
func findDirectoryContaining(name string, candidates ...string) string {
	for _, directory := range candidates {
		if _, err := os.Stat(filepath.Join(directory, name)); directory != "" && !errors.Is(err, fs.ErrNotExist) {
			return directory
		}
	}
	return ""
}
