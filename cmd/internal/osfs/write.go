package osfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

// WriteFile is WriteFiles for one file.
func WriteFile(name string, content []byte) error {
	return WriteFiles(map[string]string{name: string(content)})
}

// WriteFiles creates or replaces each named file atomically. It renames no file until every temporary file is written. It
// preserves modes and owners, follows symbolic links, and makes a new script executable. It fails for a name that exists and does
// not lead to a regular file, because the rename would replace a device, a pipe or a dangling symbolic link. A failure to
// preserve the owner is ignored.
func WriteFiles(contents map[string]string) error {
	var pendingFiles []*renameio.PendingFile
	for name, content := range contents {
		if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
			return &fs.PathError{Op: "cannot write", Path: name, Err: errors.New("not a regular file")}
		}
		if target, err := filepath.EvalSymlinks(name); err == nil {
			name = target
		} else if target, err := os.Readlink(name); err == nil {
			return &fs.PathError{Op: "cannot write", Path: name, Err: fmt.Errorf("a dangling symbolic link to %q", target)}
		}
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		file, err := renameio.NewPendingFile(name,
			renameio.WithTempDir(filepath.Dir(name)), renameio.WithPermissions(mode), renameio.WithExistingPermissions())
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			// Report the destination, not the temporary file.
			return &fs.PathError{Op: "cannot write", Path: name, Err: pathError.Err}
		}
		if err != nil {
			return err
		}
		defer file.Cleanup() //nolint:errcheck // a failure only leaves a temporary file
		copyOwner(file.File, name)
		if _, err := file.WriteString(content); err != nil {
			return err
		}
		pendingFiles = append(pendingFiles, file)
	}
	for _, file := range pendingFiles {
		if err := file.CloseAtomicallyReplace(); err != nil {
			return err
		}
	}
	return nil
}

// copyOwner gives file the owner and group of replacedPath, so that a daemon can still read a file that root
// has rewritten. An unprivileged user cannot change the owner, and sets only the group if permitted.
func copyOwner(file *os.File, replacedPath string) {
	info, err := os.Stat(replacedPath)
	if err != nil {
		return
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return
	}
	if err := file.Chown(int(stat.Uid), int(stat.Gid)); err != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
