package golden

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
)

// nullCommitID is what both CI services give as the previous commit on a branch's first push.
const nullCommitID = "0000000000000000000000000000000000000000"

// defaultBranch creates the file "leaked" if a shell evaluates its name.
const defaultBranch = "main$(>leaked)"

// ciEvent is a push after previousCommit, or a request to merge into defaultBranch, which is at targetCommit.
type ciEvent struct{ previousCommit, targetCommit string }

// ciJob holds a job's scripts as its service would run them.
type ciJob struct {
	scripts        []*exec.Cmd // the first installs qpolicy
	comparisonPath string      // the file that receives the output of compare
}

// ciJobLoaders reads the job file of each service from a directory.
var ciJobLoaders = map[string]func(t *testing.T, directory string, event ciEvent) ciJob{"github": loadGitHubJob, "gitlab": loadGitLabJob}

// readYAML decodes the file at path into document.
func readYAML(t *testing.T, path string, document any) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(content, document)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// loadGitHubJob returns the run steps of the job "policy" in the GitHub Actions workflow that init wrote to directory, as
// commands for event. It omits the steps that use an action.
func loadGitHubJob(t *testing.T, directory string, event ciEvent) ciJob {
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	readYAML(t, filepath.Join(directory, ".github/workflows/qpolicy.yml"), &workflow)
	baseRef := ""
	if event.targetCommit != "" {
		baseRef = defaultBranch
	}
	expandExpressions := strings.NewReplacer("${{ github.base_ref }}", baseRef, "${{ github.event.before }}", event.previousCommit).Replace
	job := ciJob{comparisonPath: filepath.Join(t.TempDir(), "summary")}
	for _, step := range workflow.Jobs["policy"].Steps {
		if step.Run == "" {
			continue
		}
		script := exec.Command("bash", "-eo", "pipefail", "-c", expandExpressions(step.Run))
		script.Env = []string{"GITHUB_STEP_SUMMARY=" + job.comparisonPath}
		for name, value := range step.Env {
			script.Env = append(script.Env, name+"="+expandExpressions(value))
		}
		job.scripts = append(job.scripts, script)
	}
	return job
}

// loadGitLabJob returns the script of the GitLab pipeline that init wrote to directory, as commands for event.
func loadGitLabJob(t *testing.T, directory string, event ciEvent) ciJob {
	var pipeline map[string]struct {
		Variables map[string]string
		Script    []string
		Artifacts struct{ Paths []string }
	}
	readYAML(t, filepath.Join(directory, ".gitlab-ci.yml"), &pipeline)
	definition := pipeline["qpolicy"]
	if event.targetCommit != "" {
		event.previousCommit = nullCommitID
	}
	job := ciJob{comparisonPath: filepath.Join(directory, definition.Artifacts.Paths[0])}
	for _, line := range definition.Script {
		script := exec.Command("bash", "-ec", line)
		script.Env = []string{"CI_COMMIT_BEFORE_SHA=" + event.previousCommit, "CI_MERGE_REQUEST_DIFF_BASE_SHA=" + event.targetCommit}
		for name, value := range definition.Variables {
			script.Env = append(script.Env, name+"="+value)
		}
		job.scripts = append(job.scripts, script)
	}
	return job
}

// runInDirectory runs command in directory, and returns the combined output. It sets command.Dir, and adds to command.Env a
// PATH with the qpolicy under test and a git identity. No other variable is inherited, so git reads no configuration of the
// user or the system.
func runInDirectory(directory string, command *exec.Cmd) (string, error) {
	command.Dir = directory
	command.Env = append(command.Env, "PATH="+binaryDirectory+string(os.PathListSeparator)+os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=admin", "GIT_AUTHOR_EMAIL=admin@example.org", "GIT_COMMITTER_NAME=admin", "GIT_COMMITTER_EMAIL=admin@example.org")
	output, err := command.CombinedOutput()
	return string(output), err
}

// commitEdit runs shellCommand in directory, with defaultBranch as $1, commits all files, even if none changed, and returns the
// commit ID. It fails the test on an error.
func commitEdit(t *testing.T, directory, shellCommand string) string {
	t.Helper()
	script := shellCommand + " && git add -A && git commit -q --allow-empty -m edit && git rev-parse HEAD"
	output, err := runInDirectory(directory, exec.Command("sh", "-c", script, "sh", defaultBranch))
	if err != nil {
		t.Fatal(err, output)
	}
	fields := strings.Fields(output)
	return fields[len(fields)-1]
}

// runScripts runs scripts until one fails. It returns the text of that script, or "", and all output.
func runScripts(directory string, scripts []*exec.Cmd) (failedScript, output string) {
	for _, script := range scripts {
		scriptOutput, err := runInDirectory(directory, script)
		output += scriptOutput
		if err != nil {
			return script.Args[len(script.Args)-1], output
		}
	}
	return "", output
}

func skipWithoutGitAndBash(t *testing.T) {
	for _, tool := range []string{"git", "bash"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip(err)
		}
	}
}

// TestInitJobs_InstallPinnedVersion runs the install step against a local repository whose cmd/qpolicy prints
// which commit it was built from.
func TestInitJobs_InstallPinnedVersion(t *testing.T) {
	skipWithoutGitAndBash(t)
	repository := t.TempDir()
	writeProgram := func(name string) string {
		return `echo 'package main; func main() { print("built from ` + name + `") }' > cmd/qpolicy/main.go`
	}
	commitEdit(t, repository, "git init -q -b main && mkdir -p cmd/qpolicy && printf 'module example.org/qpolicy\ngo 1.27\n' > go.mod && "+writeProgram("the tag"))
	secondCommit := commitEdit(t, repository, "git tag v1.2.3 && "+writeProgram("the commit"))
	commitEdit(t, repository, "git branch v2.0.0 && "+writeProgram("the branch"))
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}

	initCommand := "qpolicy init --install-from file://" + repository + " --install-version "
	tests := []struct {
		name, setup     string
		expectedProgram string // the output of the installed program; "" if the step must fail
		expectedError   string
	}{
		{name: "tag", setup: initCommand + "v1.2.3", expectedProgram: "built from the tag"},
		{name: "commit", setup: initCommand + secondCommit, expectedProgram: "built from the commit"},
		{name: "no repository", setup: "qpolicy init --install-version v1.2.3", expectedError: "set QPOLICY_REPOSITORY"},
		{name: "branch named like a tag", setup: initCommand + "v2.0.0", expectedError: "refs/tags/v2.0.0"},
		{
			name:          "edited to a branch",
			setup:         initCommand + `v1.2.3 && sed -i.bak 's/"v1.2.3"/main/' .gitlab-ci.yml .github/workflows/qpolicy.yml`,
			expectedError: "set QPOLICY_VERSION",
		},
	}
	for service, loadJob := range ciJobLoaders {
		for _, test := range tests {
			t.Run(service+"/"+test.name, func(t *testing.T) {
				t.Parallel()
				directory := t.TempDir()
				goPath := t.TempDir()
				commitEdit(t, directory, "git init -q && "+test.setup)
				install := loadJob(t, directory, ciEvent{}).scripts[0]
				install.Env = append(install.Env, "GOPATH="+goPath, "TMPDIR="+goPath, "GOCACHE="+strings.TrimSpace(string(buildCache)), "GOPROXY=off")
				output, err := runInDirectory(directory, install)
				if (err == nil) != (test.expectedError == "") || !strings.Contains(output, test.expectedError) {
					t.Fatalf("actual error %v, expected %q:\n%s", err, test.expectedError, output)
				}
				actual, _ := exec.Command(filepath.Join(goPath, "bin", "qpolicy")).CombinedOutput()
				if string(actual) != test.expectedProgram {
					t.Errorf("the installed program printed %q, expected %q", actual, test.expectedProgram)
				}
			})
		}
	}
}

// TestInitJobs_CheckChanges runs the steps that follow the installation, in a git repository.
func TestInitJobs_CheckChanges(t *testing.T) {
	skipWithoutGitAndBash(t)
	const (
		rebuild       = " && qpolicy build . -o out"
		addComment    = "echo '# more' >> site.qp"
		lowerWalltime = "sed -i.bak 's/walltime = 7d/walltime = 3d/' site.qp"
	)
	// Events may name these, which stand for the commits before and after init.
	const readmeCommit, starterCommit = "HEAD~2", "HEAD~1"
	push := ciEvent{previousCommit: starterCommit}
	mergeRequest := ciEvent{targetCommit: starterCommit}
	tests := []struct {
		name, edit     string
		event          ciEvent
		failingCommand string // "" if the job must pass
		expectedOutput string
	}{
		{name: "first push", edit: ":", event: ciEvent{previousCommit: nullCommitID}, expectedOutput: "No earlier policy"},
		{name: "first policy", edit: ":", event: ciEvent{previousCommit: readmeCommit}, expectedOutput: "No earlier policy"},
		{name: "missing base", edit: ":", event: ciEvent{previousCommit: strings.Repeat("1", 40)}, failingCommand: "compare", expectedOutput: "fatal"},
		{name: "harmless push", edit: addComment, event: push, expectedOutput: "o change in behaviour"},
		{name: "harmless merge request", edit: addComment, event: mergeRequest, expectedOutput: "o change in behaviour"},
		{name: "harmful push", edit: lowerWalltime + rebuild, event: push, failingCommand: "compare", expectedOutput: "qsub"},
		{name: "harmful merge request", edit: lowerWalltime + rebuild, event: mergeRequest, failingCommand: "compare", expectedOutput: "qsub"},
		{name: "acknowledged", edit: lowerWalltime + rebuild + " && qpolicy compare . --against HEAD --acknowledge announced", event: mergeRequest, expectedOutput: "announced"},
		{name: "unformatted", edit: "echo 'qos   low{}' >> site.qp", event: mergeRequest, failingCommand: "fmt", expectedOutput: "+qos low"},
		{name: "error", edit: "echo 'route lost { to = [nowhere] }' >> site.qp", event: mergeRequest, failingCommand: "qpolicy check", expectedOutput: "nowhere"},
		{name: "failing test", edit: "sed -i.bak '/allow {/d' site.qp" + rebuild, event: mergeRequest, failingCommand: "qpolicy test", expectedOutput: "nobody else reaches"},
		{name: "stale output", edit: lowerWalltime, event: mergeRequest, failingCommand: "build", expectedOutput: "72:00:00"},
	}
	for service, loadJob := range ciJobLoaders {
		for _, test := range tests {
			t.Run(service+"/"+test.name, func(t *testing.T) {
				t.Parallel()
				directory := t.TempDir()
				resolveCommit := strings.NewReplacer(
					readmeCommit, commitEdit(t, directory, "git init -q && echo cluster > README.md"),
					starterCommit, commitEdit(t, directory, "qpolicy init"),
				).Replace
				commitEdit(t, directory, `git update-ref "refs/remotes/origin/$1" HEAD && `+test.edit)

				job := loadJob(t, directory, ciEvent{previousCommit: resolveCommit(test.event.previousCommit), targetCommit: resolveCommit(test.event.targetCommit)})
				failedScript, output := runScripts(directory, job.scripts[1:])
				if (failedScript == "") != (test.failingCommand == "") || !strings.Contains(failedScript, test.failingCommand) || !strings.Contains(output, test.expectedOutput) {
					t.Errorf("actual failing script %q, expected %q with output %q:\n%s", failedScript, test.failingCommand, test.expectedOutput, output)
				}
				writesComparison := test.failingCommand == "" || test.expectedOutput == "qsub"
				if comparison, _ := os.ReadFile(job.comparisonPath); writesComparison && !strings.Contains(string(comparison), test.expectedOutput) {
					t.Errorf("the saved comparison %q lacks %q", comparison, test.expectedOutput)
				}
				if _, err := os.Stat(filepath.Join(directory, "leaked")); err == nil {
					t.Error("the shell evaluated the branch name")
				}
			})
		}
	}
}
