package gitfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// repository runs read-only git commands in a work tree.
type repository struct {
	ctx  context.Context
	root string
}

// findRepository returns the repository whose work tree contains directory.
func findRepository(ctx context.Context, directory string) (repository, error) {
	root, err := repository{ctx: ctx, root: directory}.runGit("rev-parse", "--show-toplevel")
	return repository{ctx: ctx, root: root}, err
}

// newCommand returns a git command with args for the repository, which takes no optional lock.
func (r repository) newCommand(args ...string) *exec.Cmd {
	return exec.CommandContext(r.ctx, "git", append([]string{"-C", r.root, "--literal-pathspecs", "--no-optional-locks"}, args...)...)
}

// runGit returns a command's output without the trailing newline or NUL. An error holds git's own message.
func (r repository) runGit(args ...string) (string, error) {
	output, err := r.newCommand(args...).Output()
	if exitError, ok := errors.AsType[*exec.ExitError](err); ok && len(exitError.Stderr) > 0 {
		err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(exitError.Stderr)), "fatal: "))
	}
	return strings.TrimRight(string(output), "\n\x00"), err
}

// resolveCommit returns the commit ID of revision.
func (r repository) resolveCommit(revision string) (string, error) {
	commitID, err := r.runGit("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil || strings.HasPrefix(commitID, "^") { // "^REV" is an exclusion, not a commit
		return "", r.newUnknownRevisionError(revision)
	}
	return commitID, nil
}

// newUnknownRevisionError returns the error for a revision that the repository lacks. It runs git to suggest a
// similar ref or a deeper clone; a command that fails gives no hint.
func (r repository) newUnknownRevisionError(revision string) error {
	refList, _ := r.runGit("for-each-ref", "--format=%(refname:short)")
	refs := strings.Fields(refList)
	for _, ref := range refs {
		if strings.HasSuffix(ref, "/"+revision) {
			return fmt.Errorf("the repository has no revision %q: did you mean %q?", revision, ref)
		}
	}
	if isShallow, _ := r.runGit("rev-parse", "--is-shallow-repository"); isShallow == "true" {
		return fmt.Errorf("this shallow clone has no revision %q: fetch it, or clone in full "+
			"(fetch-depth: 0 on GitHub, GIT_DEPTH: 0 on GitLab)", revision)
	}
	return fmt.Errorf("the repository has no revision %q: %s", revision,
		cmp.Or(diag.FormatSuggestion(revision, refs), "name a branch, tag or commit that has been fetched"))
}
