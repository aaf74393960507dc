package siteload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/cmd/internal/gitfs"
	"github.com/qpolicy/qpolicy/cmd/internal/osfs"
	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/comparison"
	"github.com/qpolicy/qpolicy/compile/source"
)

// ErrNewSite reports that a site was added after the revision that --against names.
var ErrNewSite = errors.New("the site is new, so there is nothing to compare")

// loadComparisonInput loads one side of a comparison from fsys, and prints the files that it skips. namePrefix, such as
// "main:", precedes the file names in messages.
func (l Loader) loadComparisonInput(fsys fs.SubFS, namePrefix string, paths ...string) (*comparison.Input, error) {
	loader := comparison.Loader{
		FS:         fsys,
		NamePrefix: namePrefix,
		Compile:    l.compileComparedSite,
	}
	input, err := loader.Load(paths, osfs.FindSiteDirectory(paths[0]))
	if err == nil {
		l.PrintSkips(input.Site.Skipped)
	}
	return input, err
}

// LoadPathPair loads the two sites that the arguments OLD and NEW of compare name. If they share an acknowledgement
// file, only the new one gets its entries.
func (l Loader) LoadPathPair(paths []string) (oldInput, newInput *comparison.Input, err error) {
	if len(paths) != 2 {
		return nil, nil, errors.New("name two sites, OLD and NEW, or one and --against REVISION; for a site of several files, name their directory")
	}
	if paths[0] == "-" && paths[1] == "-" {
		return nil, nil, errors.New("only one of the sites can come from standard input")
	}
	if oldInput, err = l.loadComparisonInput(osfs.FS{}, "", paths[0]); err != nil {
		return nil, nil, err
	}
	if newInput, err = l.loadComparisonInput(osfs.FS{}, "", paths[1]); err != nil {
		return nil, nil, err
	}
	// Two sites in one directory share the acknowledgement file, so none of its entries is stale.
	oldInfo, oldErr := os.Stat(oldInput.AcknowledgementPath)
	newInfo, newErr := os.Stat(newInput.AcknowledgementPath)
	if oldErr == nil && newErr == nil && os.SameFile(oldInfo, newInfo) {
		oldInput.Acknowledgements = nil
	}
	return oldInput, newInput, nil
}

// LoadRevisionPair loads a site from a git revision and from the work tree. The error wraps ErrNewSite if the site was
// added after the revision.
func (l Loader) LoadRevisionPair(ctx context.Context, paths []string, revision string) (oldInput, newInput *comparison.Input, err error) {
	if revision == "" {
		return nil, nil, errors.New("--against is empty: name a branch, tag or commit")
	}
	if slices.Contains(paths, "-") {
		return nil, nil, errors.New("--against cannot read standard input: name the site's files")
	}
	if newInput, err = l.loadComparisonInput(osfs.FS{}, "", paths...); err != nil {
		return nil, nil, err
	}
	revisionFS, err := gitfs.Open(ctx, paths[0], revision)
	if err != nil {
		return nil, nil, err
	}
	defer revisionFS.Close()
	shortRevision := regexp.MustCompile(`^([0-9a-f]{12})[0-9a-f]{28,}$`).ReplaceAllString(revision, "$1")

	// A path that the revision lacks was added by the change.
	oldPaths := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := fs.Stat(revisionFS, path)
		return errors.Is(err, fs.ErrNotExist)
	})
	if len(oldPaths) > 0 {
		oldInput, err = l.loadComparisonInput(revisionFS, shortRevision+":", oldPaths...)
		if !errors.Is(err, source.ErrNoSite) {
			return oldInput, newInput, err
		}
	}
	cause := cmp.Or(revisionFS.VerifySiteIsNew(paths[0]), ErrNewSite)
	return nil, nil, fmt.Errorf("%s has no site at %s, and %w", newInput.Name, shortRevision, cause)
}

// compileComparedSite compiles one side of a comparison. A side that lacks the selected variant is compiled without it.
func (l Loader) compileComparedSite(inputs []source.Input) (*compile.Site, error) {
	inputs = l.WithStatedVersions(inputs)
	site, err := l.Compile(compile.SelectVariant(inputs, l.Variant))
	if _, isUnknown := errors.AsType[*compile.UnknownVariantError](err); isUnknown {
		return l.Compile(inputs)
	}
	return site, err
}

// CheckComparedVariants fails if neither site has the variant that --variant selects. It prints a note if only one has
// it, or if the sites have variants and none is selected.
func (l Loader) CheckComparedVariants(oldSite, newSite *compile.Site) error {
	variant := l.Variant
	declared := slices.Compact(slices.Sorted(slices.Values(slices.Concat(oldSite.Variants, newSite.Variants))))
	switch {
	case variant == "" && len(declared) > 0:
		fmt.Fprintf(l.Stderr, "note: variants are compared only with --variant: %s\n", strings.Join(declared, ", "))
	case variant != "" && oldSite.Variant != variant && newSite.Variant != variant:
		return &compile.UnknownVariantError{Name: variant, Declared: declared}
	case oldSite.Variant != newSite.Variant:
		fmt.Fprintf(l.Stderr, "note: only one site has variant %s; the other is compared without a variant\n", variant)
	}
	return nil
}
