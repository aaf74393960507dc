package osfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func assertFile(t *testing.T, path, expectedContent string, expectedMode fs.FileMode) {
	t.Helper()
	content, readErr := os.ReadFile(path)
	info, statErr := os.Stat(path)
	if err := errors.Join(readErr, statErr); err != nil {
		t.Fatal(err)
	}
	if string(content) != expectedContent || info.Mode() != expectedMode {
		t.Errorf("%s: actual %q %v, expected %q %v", path, content, info.Mode(), expectedContent, expectedMode)
	}
}

func TestWriteFile_FollowsLinkAndPreservesMode(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("target", nil, 0o600), os.Symlink("target", "link"), WriteFile("link", []byte("new"))); err != nil {
		t.Fatal(err)
	}
	assertFile(t, "target", "new", 0o600)
}

func TestWriteFiles_ReplacesNothingOnError(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("nodes", []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := WriteFiles(map[string]string{"nodes": "new", "missing/maui.cfg": "new"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("actual error %v, expected fs.ErrNotExist", err)
	}
	assertFile(t, "nodes", "old", 0o600)
}

func TestWriteFile_RejectsNamedPipe(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(syscall.Mkfifo("pipe", 0o600), os.Symlink("pipe", "link")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"pipe", "link"} {
		if err := WriteFile(name, []byte("new")); err == nil {
			t.Errorf("%s: expected an error", name)
		}
		if info, err := os.Stat(name); err != nil || info.Mode().Type() != fs.ModeNamedPipe {
			t.Errorf("%s is no longer a named pipe: %v, %v", name, info, err)
		}
	}
}

func TestWriteFile_RejectsDanglingLink(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, target := range map[string]string{"link": "missing", "loop": "loop"} {
		if err := os.Symlink(target, name); err != nil {
			t.Fatal(err)
		}
		expected := "cannot write " + name + `: a dangling symbolic link to "` + target + `"`
		if err := WriteFile(name, []byte("new")); err == nil || err.Error() != expected {
			t.Errorf("actual error %v, expected %s", err, expected)
		}
		if actual, err := os.Readlink(name); actual != target {
			t.Errorf("%s is no longer a link to %s: %v", name, target, err)
		}
	}
}

func TestCreateFiles_RollsBackWhenPathExists(t *testing.T) {
	directory := t.TempDir()
	existing := &diag.File{Name: "existing", Text: "old"}
	if err := CreateFiles(directory, []*diag.File{existing}, Private); err != nil {
		t.Fatal(err)
	}
	err := CreateFiles(directory, []*diag.File{{Name: "a/b/new"}, {Name: "existing", Text: "new"}}, Public)
	if !errors.Is(err, fs.ErrExist) {
		t.Errorf("actual error %v, expected fs.ErrExist", err)
	}
	assertFile(t, filepath.Join(directory, "existing"), "old", 0o600)
	if _, err := os.Stat(filepath.Join(directory, "a")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("directory a was not removed: %v", err)
	}
}
