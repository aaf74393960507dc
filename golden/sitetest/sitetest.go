// Package sitetest loads sites for tests from in-memory files.
package sitetest

import (
	"testing/fstest"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// T is the common interface of testing.T and rapid.T.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// NewFS returns a file system with the given contents, by file name.
func NewFS(texts map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

// Load loads the given files as a site, and fails the test on a load error or a compiler finding of severity error. It runs no
// lint rule.
func Load(t T, texts map[string]string) *compile.Site {
	t.Helper()
	site, err := compile.Load(NewFS(texts), ".")
	if err != nil {
		t.Fatalf("%v\n%v", err, texts)
	}
	if site.Findings.Count(diag.Error) > 0 {
		t.Fatalf("%v\n%v", site.Findings, texts)
	}
	return site
}

// LoadPolicy loads text as a site's only file, site.qp, and fails the test on any error.
func LoadPolicy(t T, text string) *compile.Site {
	t.Helper()
	return Load(t, map[string]string{"site.qp": text})
}
