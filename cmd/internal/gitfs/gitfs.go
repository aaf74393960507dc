// Package gitfs presents one commit of a git repository as a read-only fs.FS, addressed by work tree paths.
package gitfs

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing/fstest"

	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// FS holds the files of one commit. It is not safe for concurrent use.
type FS struct {
	repository
	commitID string
	// treeID is set for an FS that Sub returned. Git follows no symbolic link out of the tree at which a
	// lookup starts, which confines reads to it.
	treeID string

	// lookup is a "git cat-file --batch-check" process that resolves paths to objects.
	lookup    *exec.Cmd
	requests  io.WriteCloser
	responses *bufio.Reader
}

// Open opens revision in the repository that contains sitePath. The caller must call Close.
func Open(ctx context.Context, sitePath, revision string) (*FS, error) {
	repo, err := findRepository(ctx, osfs.FindSiteDirectory(sitePath))
	if err != nil {
		return nil, fmt.Errorf("--against needs git, and %s in a repository: %w", sitePath, err)
	}
	commitID, err := repo.resolveCommit(revision)
	if err != nil {
		return nil, err
	}
	lookup := repo.newCommand("cat-file", "--batch-check", "--follow-symlinks")
	requests, err := lookup.StdinPipe()
	if err != nil {
		return nil, err
	}
	responses, err := lookup.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := lookup.Start(); err != nil {
		return nil, err
	}
	return &FS{repository: repo, commitID: commitID, lookup: lookup, requests: requests, responses: bufio.NewReader(responses)}, nil
}

// Close stops the git process.
func (f *FS) Close() error { return errors.Join(f.requests.Close(), f.lookup.Wait()) }

// Sub returns the files below directory. No symbolic link leads out of it. It shares the git process of f.
func (f *FS) Sub(directory string) (fs.FS, error) {
	tree, err := f.findObject(directory)
	if err != nil {
		return nil, err
	}
	sub := *f
	sub.treeID = tree.id
	return &sub, nil
}

// Open opens a file or a directory. The entries of a directory have only names.
func (f *FS) Open(name string) (fs.File, error) {
	found, err := f.findObject(name)
	if err != nil {
		return nil, err
	}
	if found.isBlob {
		return &blobFile{object: found, command: f.newCommand("cat-file", "blob", found.id)}, nil
	}
	listing, err := f.runGit("ls-tree", "-z", "--name-only", found.id)
	if err != nil {
		return nil, err
	}
	entries := fstest.MapFS{}
	for entry := range strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 }) {
		entries[entry] = &fstest.MapFile{}
	}
	return entries.Open(".")
}

// object is a git blob or tree.
type object struct {
	id     string
	isBlob bool
	size   int64
}

// findObject looks up the object at a path, following symbolic links. It returns fs.ErrNotExist for a missing path, a dangling
// link or a submodule, and another error for a path or a link that leads outside the tree.
func (f *FS) findObject(name string) (object, error) {
	treePath, err := f.resolvePath(name)
	switch {
	case err != nil:
		return object{}, err
	case strings.ContainsAny(treePath, "\r\n"): // the protocol is line-based
		return object{}, fs.ErrInvalid
	case treePath == ".":
		treePath = ""
	}
	if _, err := fmt.Fprintf(f.requests, "%s:%s\n", cmp.Or(f.treeID, f.commitID), treePath); err != nil {
		return object{}, err
	}
	return f.readResponse()
}

// readResponse parses one response of git cat-file: "ID TYPE SIZE" for an object, "NAME missing" for none, or
// "PROBLEM SIZE" followed by a line of SIZE bytes for a symbolic link that it cannot follow.
func (f *FS) readResponse() (object, error) {
	header, err := f.responses.ReadString('\n')
	if err != nil {
		return object{}, fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(header)
	size, err := strconv.Atoi(fields[len(fields)-1])
	switch {
	case err != nil:
	case len(fields) == 2:
		if _, err := f.responses.Discard(size + 1); err != nil {
			return object{}, err
		}
		if fields[0] == "symlink" {
			return object{}, errors.New("symbolic link points outside the site")
		}
	case fields[1] == "blob", fields[1] == "tree":
		return object{id: fields[0], isBlob: fields[1] == "blob", size: int64(size)}, nil
	}
	return object{}, fs.ErrNotExist
}

// resolvePath converts a work tree path to one relative to the repository root. After Sub, paths are already
// relative to the subtree.
func (f *FS) resolvePath(name string) (string, error) {
	if f.treeID != "" {
		if !fs.ValidPath(name) {
			return "", fs.ErrInvalid
		}
		return name, nil
	}
	if osfs.FindSiteDirectory(name) == name {
		name += "/." // resolve a symbolic link to a directory on disk, since the link may be outside the repository
	}
	parent, err := osfs.ResolveParentDirectory(name)
	if err != nil {
		return "", err
	}
	relativePath, err := filepath.Rel(f.root, filepath.Join(parent, filepath.Base(name)))
	if err != nil || !filepath.IsLocal(relativePath) {
		return "", fmt.Errorf("path is outside the repository at %s", f.root)
	}
	return relativePath, nil
}

// VerifySiteIsNew returns nil if the site at sitePath, which the commit lacks, was added afterwards. It fails if git does not
// track the site, or if any policy or native configuration file has been deleted since, because the site may have moved, and
// passing it as new would skip the comparison.
func (f *FS) VerifySiteIsNew(sitePath string) error {
	relativePath, err := f.resolvePath(sitePath)
	if err != nil {
		return err
	}
	trackedFiles, err := f.runGit("ls-files", "-z", "--", relativePath)
	if err != nil {
		return err
	}
	if trackedFiles == "" {
		return errors.New("git does not track it: add it, or give compare two sites")
	}
	deletedFiles, err := f.runGit("diff-index", "--cached", "-z", "--name-only", "--diff-filter=D", f.commitID)
	if err != nil {
		return err
	}
	for name := range strings.SplitSeq(deletedFiles, "\x00") {
		if fileType := source.DetectType(diag.NewFile(name, nil)); fileType != source.Unknown && fileType < source.Script {
			return fmt.Errorf("%s was deleted since: if the site has moved, check out the old one and give compare both", name)
		}
	}
	return nil
}
