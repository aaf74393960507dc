package baseline

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestLoad_MissingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "baseline.json")
	if err := (&File{Path: path}).Load(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("actual %v without Update, expected fs.ErrNotExist", err)
	}
	if err := (&File{Path: path, Update: true}).Load(); err != nil {
		t.Errorf("actual %v with Update, expected no error", err)
	}
}

func TestToStoredPath_RelativeToBaseline(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("ci", 0o700); err != nil {
		t.Fatal(err)
	}
	file := &File{Path: "ci/baseline.json", Update: true}
	if err := file.Load(); err != nil {
		t.Fatal(err)
	}
	for name, expected := range map[string]string{"site.qp": "../site.qp", "ci/tests.qp": "tests.qp", standardInput: standardInput} {
		if actual := file.toStoredPath(name); actual != expected {
			t.Errorf("%s: actual %s, expected %s", name, actual, expected)
		}
	}
}
