package scaffold

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/lang/diag"
)

func TestBuildStarterSite_FailsOnLoadError(t *testing.T) {
	directory := t.TempDir()
	for _, path := range []string{directory, filepath.Join(directory, "missing")} {
		if _, err := BuildStarterSite(path); err != nil {
			t.Errorf("%s has no site, expected no error: %v", path, err)
		}
	}
	for name, createFile := range map[string]func(path string) error{
		"oversized file":   func(path string) error { return os.WriteFile(path, make([]byte, diag.MaxFileSize+1), 0o600) },
		"dangling symlink": func(path string) error { return os.Symlink("missing", path) },
	} {
		directory := t.TempDir()
		if err := createFile(filepath.Join(directory, "maui.cfg")); err != nil {
			t.Fatal(err)
		}
		if _, err := BuildStarterSite(directory); err == nil || !strings.Contains(err.Error(), "maui.cfg") {
			t.Errorf("%s: actual error %v, expected one that names maui.cfg", name, err)
		}
	}
}
