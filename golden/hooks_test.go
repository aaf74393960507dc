package golden

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// createEditedStarter returns a temporary directory in which "qpolicy init --ci none" has run, followed by the shell command
// edit. It fails the test if either fails.
func createEditedStarter(t *testing.T, edit string) string {
	directory := t.TempDir()
	if output, err := runInDirectory(directory, exec.Command("sh", "-c", "qpolicy init --ci none && "+edit)); err != nil {
		t.Fatal(err, output)
	}
	return directory
}

// TestPreCommitHooks_DetectFaults runs each hook's command line as pre-commit would, before and after a fault of its kind.
func TestPreCommitHooks_DetectFaults(t *testing.T) {
	var hooks []struct {
		ID, Entry, Files string
		Args             []string
	}
	readYAML(t, "../.pre-commit-hooks.yaml", &hooks)
	faults := map[string]struct{ edit, expectedOutput string }{
		"qpolicy-fmt":   {"echo 'qos   low{}' >> site.qp", "site.qp"},
		"qpolicy-check": {"echo 'route lost { to = [nowhere] }' >> site.qp", "nowhere"},
		"qpolicy-test":  {"sed -i.bak '/allow {/d' site.qp", "nobody else reaches"},
		"qpolicy-build": {"sed -i.bak 's/walltime = 7d/walltime = 3d/' site.qp", "72:00:00"},
	}
	if len(hooks) != len(faults) {
		t.Fatalf("%d hooks, and faults for %d", len(hooks), len(faults))
	}
	for _, hook := range hooks {
		args := append(strings.Fields(hook.Entry), hook.Args...)
		rewrites := hook.Files != "" // pre-commit fails such a hook for the change that it makes
		if rewrites && regexp.MustCompile(hook.Files).MatchString("site.qp") {
			args = append(args, "site.qp")
		}
		line := strings.Join(args, " ")
		fault := faults[hook.ID]
		if output, err := runInDirectory(createEditedStarter(t, ":"), exec.Command("sh", "-c", line)); err != nil || rewrites && output != "" {
			t.Errorf("%s on a valid site: %v\n%s", line, err, output)
		}
		if output, err := runInDirectory(createEditedStarter(t, fault.edit), exec.Command("sh", "-c", line)); (err == nil) != rewrites || !strings.Contains(output, fault.expectedOutput) {
			t.Errorf("%s after %s: %v\n%s", line, fault.edit, err, output)
		}
	}
}

// TestAction_ChecksSite runs the last step of the GitHub Action as the runner would.
func TestAction_ChecksSite(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	readYAML(t, "../action.yml", &action)
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is pasted into shell code:\n%s", step.Run)
		}
	}
	step := action.Runs.Steps[len(action.Runs.Steps)-1]
	const cpuload = "echo 'NODEALLOCATIONPOLICY CPULOAD' > maui.cfg"
	for _, test := range []struct {
		name, edit     string
		inputs         map[string]string
		status         int
		expectedOutput string
	}{
		{"defaults", ":", nil, 0, ""},
		{"error", "echo 'route lost { to = [nowhere] }' >> site.qp", nil, 1, "::error file=site.qp"},
		{"warning", cpuload, map[string]string{"site": "maui.cfg"}, 0, "::warning file=maui.cfg"},
		{"fail-on", cpuload, map[string]string{"site": "maui.cfg", "fail-on": "warning"}, 1, "cpuload-stall"},
		{"baseline", cpuload + " && qpolicy check maui.cfg --baseline 'old one' --update-baseline",
			map[string]string{"site": "maui.cfg", "fail-on": "warning", "baseline": "old one"}, 0, ""},
		{"special characters", `mkdir -- '--fix' 'a b$(>leaked)' && mv -- out/nodes --fix && ` + cpuload + ` && mv maui.cfg a\ b*`,
			map[string]string{"site": "--fix\r\n\n a b$(>leaked)\n"}, 0, "cpuload-stall"},
		{"no site", "echo 'route lost { to = [nowhere] }' >> site.qp", map[string]string{"site": ""}, 1, "::error file=site.qp"},
	} {
		t.Run(test.name, func(t *testing.T) {
			directory := createEditedStarter(t, test.edit)
			script := exec.Command("bash", "-eo", "pipefail", "-c", step.Run)
			for variable, expression := range step.Env {
				input := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
				value, isSet := test.inputs[input]
				if !isSet {
					value = action.Inputs[input].Default
				}
				script.Env = append(script.Env, variable+"="+value)
			}
			if output, _ := runInDirectory(directory, script); script.ProcessState.ExitCode() != test.status || !strings.Contains(output, test.expectedOutput) {
				t.Errorf("expected status %d and %q; actual status %d:\n%s", test.status, test.expectedOutput, script.ProcessState.ExitCode(), output)
			}
			if _, err := os.Stat(filepath.Join(directory, "leaked")); err == nil {
				t.Error("an input ran as a command")
			}
		})
	}
}
