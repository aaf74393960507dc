package golden

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output")

// binaryDirectory contains the qpolicy binary under test.
var binaryDirectory string

func TestMain(m *testing.M) {
	if err := buildAndRunTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// buildAndRunTests builds qpolicy into a temporary binaryDirectory, runs the tests, and removes the directory.
func buildAndRunTests(m *testing.M) (err error) {
	if binaryDirectory, err = os.MkdirTemp("", "qpolicy"); err != nil {
		return err
	}
	defer os.RemoveAll(binaryDirectory)
	if output, err := exec.Command("go", "build", "-o", binaryDirectory, "../cmd/qpolicy").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	m.Run()
	return nil
}

// TestScripts runs each .txtar file of this directory as a testscript.
func TestScripts(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           ".",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", binaryDirectory+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("TZ", "UTC")
			return os.Symlink(filepath.Join(root, "examples"), filepath.Join(env.WorkDir, "examples"))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": assertExitStatus},
	})
}

// assertExitStatus implements "exits STATUS COMMAND...": exec with an exact expected exit status. It ignores a "!" prefix.
func assertExitStatus(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, expected %s", status, args[0])
	}
}
