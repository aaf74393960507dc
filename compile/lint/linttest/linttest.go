// Package linttest tests lint rules against txtar case files.
//
// A case file holds one or more sites. The sections "SITE/FILE" give a site's files, and the section
// "SITE/expected" gives the rule's findings with their position, severity, texts and edits. Each text is
// added to the base site of lint.Example, Torque's or Slurm's. Options follow the section name:
//
//	-- SITE/FILE replace --   the text replaces the base file
//	-- SITE/FILE quoted --    each line is a Go string literal, for CR and other special bytes
//
// A line that contains {1..N} is repeated N times, with each number in place of the pattern.
package linttest

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
)

const (
	expectedFileName = "expected"
	noFindings       = "no findings\n"
)

// NewFS returns a file system with files, which maps names to contents, in its root directory.
func NewFS(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

// LoadSite compiles the site that consists of files.
func LoadSite(t testing.TB, files map[string]string) *compile.Site {
	t.Helper()
	site, err := compile.Load(NewFS(files), ".")
	if err != nil {
		t.Fatal(err)
	}
	return site
}

// RunCase checks each site of the case file at path with linter, and compares the findings of the rule
// ruleName with the expected ones. If update is true, it rewrites the expected sections instead. It fails
// unless some site has a finding and some site has none.
func RunCase(t *testing.T, linter lint.Linter, ruleName, path string, update bool) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatalf("rule %s needs a case file: %v", ruleName, err)
	}
	var outputs []string
	for i, section := range archive.Files {
		siteName, isExpected := strings.CutSuffix(section.Name, "/"+expectedFileName)
		if !isExpected {
			continue
		}
		findings := linter.Check(LoadSite(t, collectFiles(t, archive, siteName))).Findings
		actual := formatFindings(slices.DeleteFunc(findings, func(finding diag.Finding) bool { return finding.Rule != ruleName }))
		outputs = append(outputs, actual)
		if update {
			archive.Files[i].Data = []byte(actual)
		} else if expected := string(section.Data); actual != expected {
			t.Errorf("%s: site %s (-update rewrites it)\nexpected:\n%s\nactual:\n%s", path, siteName, expected, actual)
		}
	}
	if !slices.Contains(outputs, noFindings) || !slices.ContainsFunc(outputs, func(output string) bool { return output != noFindings }) {
		t.Errorf("%s: expected one site with a finding of %s, and one site without", path, ruleName)
	}
	if update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// collectFiles returns the files of the site siteName: the base site, changed by its sections.
func collectFiles(t *testing.T, archive *txtar.Archive, siteName string) map[string]string {
	t.Helper()
	var texts []lint.ExampleText
	var replacedNames []string
	for _, section := range archive.Files {
		header, isInSite := strings.CutPrefix(section.Name, siteName+"/")
		if !isInSite || header == expectedFileName {
			continue
		}
		name, options, _ := strings.Cut(header, " ")
		text := string(section.Data)
		for option := range strings.FieldsSeq(options) {
			switch option {
			case "replace":
				replacedNames = append(replacedNames, name)
			case "quoted":
				text = unquoteLines(t, text)
			default:
				t.Fatalf("section %q: unknown option %q", section.Name, option)
			}
		}
		texts = append(texts, lint.ExampleText{Name: name, Text: expandRepetitions(text)})
	}
	files := lint.NewBaseFiles(texts)
	for _, name := range replacedNames {
		delete(files, name)
	}
	for _, text := range texts {
		files.Add(text)
	}
	return files
}

// unquoteLines concatenates the values of the Go string literals in text, one on each line, and adds no newline.
func unquoteLines(t *testing.T, text string) string {
	t.Helper()
	var output strings.Builder
	for line := range strings.Lines(text) {
		unquoted, err := strconv.Unquote(strings.TrimSpace(line))
		if err != nil {
			t.Fatalf("line %q is not a Go string literal: %v", line, err)
		}
		output.WriteString(unquoted)
	}
	return output.String()
}

var repetitionPattern = regexp.MustCompile(`\{1\.\.(\d+)\}`)

// expandRepetitions replaces each line that contains {1..N} with N copies, in which that text becomes 1 to N.
func expandRepetitions(text string) string {
	var output strings.Builder
	for line := range strings.Lines(text) {
		match := repetitionPattern.FindStringSubmatch(line)
		if match == nil {
			output.WriteString(line)
			continue
		}
		count, _ := strconv.Atoi(match[1]) // the pattern matches only digits
		for i := range count {
			output.WriteString(strings.ReplaceAll(line, match[0], strconv.Itoa(i+1)))
		}
	}
	return output.String()
}

// formatFindings returns findings in the format of a case file's "expected" section.
func formatFindings(findings diag.Findings) string {
	if len(findings) == 0 {
		return noFindings
	}
	var output strings.Builder
	writeField := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&output, "\t%s: %s\n", name, value)
		}
	}
	for _, finding := range findings {
		fmt.Fprintf(&output, "%s: %s: %s\n", formatRange(finding.Range), finding.Severity, finding.Message)
		writeField("label", finding.Label)
		writeField("help", finding.Help)
		writeField("witness", finding.Witness)
		writeField("outcome", finding.Outcome)
		for _, related := range finding.Related {
			writeField("related", formatRange(related.Range)+": "+related.Message)
		}
		for _, edit := range finding.Fix {
			writeField("fix", fmt.Sprintf("%s: %q -> %q", formatRange(edit.Range), edit.Range.Text(), edit.Text))
		}
	}
	return output.String()
}

// formatRange returns "FILE:LINE:COLUMN+LENGTH", with the length in bytes.
func formatRange(source diag.Range) string {
	if !source.IsValid() {
		return "(no position)"
	}
	_, column := source.Position()
	return fmt.Sprintf("%s:%d+%d", source, column, source.Len())
}
