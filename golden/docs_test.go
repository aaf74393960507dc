package golden

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/emit"
)

var (
	consoleBlock = regexp.MustCompile("(?ms)^```console\n.*?^```$")
	// A command, with any continuation lines or here-document, then its output.
	consoleCommand = regexp.MustCompile(`(?m)^\$ (.*<<'EOF'\n(?s:.*?)^EOF|(?:.*\\\n)*.*)\n`)
)

// TestDocs runs every command in the console blocks of the manual and the README, and compares the documented output with the
// actual one; -update rewrites the page instead. The commands of a page share a directory, which starts with a copy of
// examples/.
func TestDocs(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			shown, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			directory := t.TempDir()
			if err := os.CopyFS(filepath.Join(directory, "examples"), os.DirFS("../examples")); err != nil {
				t.Fatal(err)
			}
			environment := installFakeCluster(t, directory, page)
			actual := consoleBlock.ReplaceAllStringFunc(string(shown), func(block string) string { return runConsoleBlock(t, directory, environment, block) })
			if diff := emit.RenderUnifiedDiff(page, string(shown), actual); diff != "" && !*update {
				t.Errorf("the page is stale; run go test ./golden -update\n%s", diff)
			} else if diff != "" {
				if err := os.WriteFile(page, []byte(actual), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// installFakeCluster extracts testdata/docs/PAGE.txtar, if a page has one, into directory. It returns the environment
// under which qpolicy finds the archive's programs in bin, and the daemons' directories in torque and maui.
func installFakeCluster(t *testing.T, directory, page string) (environment []string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata/docs", strings.TrimSuffix(filepath.Base(page), ".md")+".txtar"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		path := filepath.Join(directory, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, 0o755)); err != nil {
			t.Fatal(err)
		}
	}
	searchPath := strings.Join([]string{filepath.Join(directory, "bin"), binaryDirectory, os.Getenv("PATH")}, string(os.PathListSeparator))
	return []string{"PATH=" + searchPath, "PBS_HOME=" + filepath.Join(directory, "torque"), "MAUIHOMEDIR=" + filepath.Join(directory, "maui")}
}

// runConsoleBlock runs the commands of a Markdown console block in directory, with TZ=UTC, the qpolicy under test on PATH, and
// then environment. It returns the block with their actual output. An exit status other than 0 or 1 fails the test.
func runConsoleBlock(t *testing.T, directory string, environment []string, block string) string {
	var actual strings.Builder
	for _, command := range consoleCommand.FindAllStringSubmatch(block, -1) {
		shell := exec.Command("sh", "-c", command[1])
		shell.Dir = directory
		shell.Env = append(os.Environ(), "TZ=UTC", "PATH="+binaryDirectory+string(os.PathListSeparator)+os.Getenv("PATH"))
		shell.Env = append(shell.Env, environment...)
		output, _ := shell.CombinedOutput()
		if status := shell.ProcessState.ExitCode(); status != 0 && status != 1 {
			t.Errorf("%s: exit status %d\n%s", command[1], status, output)
		}
		actual.WriteString(command[0] + string(output))
	}
	return "```console\n" + actual.String() + "```"
}
