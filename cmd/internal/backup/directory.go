package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// File names are PREFIX-NNNNNN.json. They are numbered, not dated, because a clock can be set back.
const (
	applyBackupPrefix    = "backup"
	rollbackBackupPrefix = "replaced"
)

// listBackupPaths returns the paths of the backups in directory with the given prefix, oldest first. A missing directory has
// none.
func listBackupPaths(directory, prefix string) ([]string, error) {
	entries, err := os.ReadDir(directory)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		if isMatch, _ := filepath.Match(prefix+"-[0-9][0-9][0-9][0-9][0-9][0-9].json", entry.Name()); isMatch { // the pattern is valid
			paths = append(paths, filepath.Join(directory, entry.Name()))
		}
	}
	return paths, err
}

// getNextBackupPath returns the path in directory whose number is one above that of the newest backup with prefix.
func getNextBackupPath(directory, prefix string) (string, error) {
	paths, err := listBackupPaths(directory, prefix)
	lastNumber := 0
	if err == nil && len(paths) > 0 {
		_, err = fmt.Sscanf(filepath.Base(paths[len(paths)-1]), prefix+"-%d.json", &lastNumber)
	}
	return filepath.Join(directory, fmt.Sprintf("%s-%06d.json", prefix, lastNumber+1)), err
}

// FindLast returns the newest backup of an apply that has not been rolled back, or nil. It fails if that backup or a newer one
// cannot be read.
func FindLast(directory string) (*Backup, error) {
	paths, err := listBackupPaths(directory, applyBackupPrefix)
	for _, path := range slices.Backward(paths) {
		if candidate, err := Read(path); err != nil || candidate.Stage != Restored {
			return candidate, err
		}
	}
	return nil, err
}

// AcquireLock creates directory if needed, and locks it without waiting: it fails if another apply holds the lock.
// The kernel releases the lock if the process dies.
func AcquireLock(directory string) (*flock.Flock, error) {
	const message = "cannot keep backups: %w (choose a directory with --state-dir)"
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return nil, fmt.Errorf(message, err)
	}
	lock := flock.New(filepath.Join(directory, "lock"))
	isAcquired, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf(message, err)
	}
	if !isAcquired {
		return nil, fmt.Errorf("another apply is running: it holds %s", lock.Path())
	}
	return lock, nil
}
