package osfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// Permissions for CreateFiles. Directories get them as they are, and files without the execute bits.
// The umask applies to both.
const (
	Public  fs.FileMode = 0o777
	Private fs.FileMode = 0o700 // accessible only to the owner
)

// CreateFiles creates files, whose names are relative to directory, and their missing parent directories.
// If a path exists, even as a dangling symbolic link, the error matches fs.ErrExist. After any error it
// removes everything that it created.
func CreateFiles(directory string, files []*diag.File, permissions fs.FileMode) error {
	transaction := createTransaction{permissions: permissions}
	for _, file := range files {
		if err := transaction.createFile(filepath.Join(directory, file.Name), file.Text); err != nil {
			return errors.Join(err, transaction.rollBack())
		}
	}
	return nil
}

// createTransaction records the paths that it creates, in order, so that it can remove them.
type createTransaction struct {
	permissions  fs.FileMode
	createdPaths []string
}

// createFile creates a file and its missing parent directories, and records them for rollBack. It fails if path exists.
func (t *createTransaction) createFile(path, content string) error {
	if err := t.createDirectory(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, t.permissions&^0o111)
	if err != nil {
		return err
	}
	t.createdPaths = append(t.createdPaths, path)
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

// createDirectory creates path and its missing parents, and records each for rollBack. An existing path is not an
// error.
func (t *createTransaction) createDirectory(path string) error {
	parent := filepath.Dir(path)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == parent {
		return err
	}
	if err := t.createDirectory(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, t.permissions); err != nil {
		return err
	}
	t.createdPaths = append(t.createdPaths, path)
	return nil
}

// rollBack removes the files and directories that t has created, last first.
func (t *createTransaction) rollBack() error {
	var errs []error
	for _, path := range slices.Backward(t.createdPaths) {
		errs = append(errs, os.Remove(path))
	}
	return errors.Join(errs...)
}
