package fuzz

import (
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lift"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/emit/qp"
	checkreport "github.com/qpolicy/qpolicy/emit/report/check"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
)

func FuzzPolicy(f *testing.F) {
	addSeeds(f, []source.FileType{source.Policy}, func(_ uint8, text string) { f.Add(text) })
	f.Fuzz(func(t *testing.T, text string) {
		inputFile := newFile("site.qp", text)
		if once, found := lang.Format(inputFile); len(found) == 0 {
			if twice, found := lang.Format(&diag.File{Text: once}); len(found) > 0 || twice != once {
				t.Errorf("fmt gives %q, then %q %v", once, twice, found)
			}
			if before, after := listComments(inputFile.Text), listComments(once); !slices.Equal(before, after) {
				t.Errorf("fmt turns the comments %q into %q", before, after)
			}
		}
		compileAndCheck(t, []source.Input{{Type: source.Policy, File: inputFile}})
	})
}

// listComments returns the comments of a policy without syntax errors. It is independent of the lexer, which it checks.
func listComments(text string) (list []string) {
	for line := range strings.Lines(text) {
		for i, quoted := 0, false; i < len(line); i++ {
			switch {
			case line[i] == '\\':
				i++
			case line[i] == '"':
				quoted = !quoted
			case line[i] == '#' && !quoted:
				list = append(list, strings.TrimSpace(line[i:]))
				i = len(line)
			}
		}
	}
	return list
}

func FuzzQmgr(f *testing.F)        { fuzzNative(f, source.Qmgr) }
func FuzzNodesAndMOM(f *testing.F) { fuzzNative(f, source.Nodes, source.MOM) }
func FuzzListings(f *testing.F) {
	fuzzNative(f, source.NodeListing, source.NodeXML, source.QueueListing)
}
func FuzzServerDB(f *testing.F) { fuzzNative(f, source.ServerDB) }
func FuzzMaui(f *testing.F)     { fuzzNative(f, source.Maui, source.Showconfig) }

// fuzzNative fuzzes a native file of one of kinds: it compiles and lints each input as part of an otherwise valid site.
func fuzzNative(f *testing.F, kinds ...source.FileType) {
	addSeeds(f, kinds, func(typeIndex uint8, text string) { f.Add(typeIndex, text) })
	f.Fuzz(func(t *testing.T, typeIndex uint8, text string) {
		compileAndCheck(t, addToValidSite(kinds[int(typeIndex)%len(kinds)], text))
	})
}

// addToValidSite returns the inputs of a small valid Torque and Maui site, followed by text as a file of type kind, which
// may include itself. A serverdb, a queue listing or showconfig output replaces the file that it stands for.
func addToValidSite(kind source.FileType, text string) []source.Input {
	inputFile := newFile("input", text)
	source.DetectType(inputFile) // only to fuzz the detection too
	inputs := []source.Input{{Type: kind, File: inputFile, Include: func(name string) (*diag.File, error) {
		if name != inputFile.Name {
			return nil, fs.ErrNotExist
		}
		return inputFile, nil
	}}}
	replaced := map[source.FileType]source.FileType{source.ServerDB: source.Qmgr, source.QueueListing: source.Qmgr, source.Showconfig: source.Maui}[kind]
	validSite := lint.Example{}.Files()
	for _, name := range []string{"server.qmgr", "nodes", "maui.cfg"} {
		if other := newFile(name, validSite[name]); source.DetectType(other) != replaced {
			inputs = slices.Insert(inputs, len(inputs)-1, source.Input{Type: source.DetectType(other), File: other})
		}
	}
	return inputs
}

// maxNodeCount is the largest site that is linted. A short host range can make a site so large that the
// instrumented run looks like a hang.
const maxNodeCount = 500

// compileAndCheck runs the library code of check, build and import on inputs. It fails the test on a load error that does not
// start with "input:", an invalid finding, or an imported policy that does not parse. It skips a site of over maxNodeCount
// nodes, and only checks one that has errors.
func compileAndCheck(t *testing.T, inputs []source.Input) {
	site, err := compile.LoadInputs(inputs)
	if err != nil {
		if !strings.HasPrefix(err.Error(), "input:") {
			t.Errorf("the error names no file: %v", err)
		}
		return
	} else if site.Cluster.Nodes.Len() > maxNodeCount {
		return
	}
	result := rules.Check(site)
	assertValidFindings(t, result.Findings...)
	if err := checkreport.WriteText(io.Discard, result, true); err != nil {
		t.Error(err)
	}
	if site.Findings.Count(diag.Error) > 0 {
		return
	}
	qmgr.FormatScript(site.Cluster)
	qmgr.FormatNodesFile(site.Cluster)
	maui.FormatConfig(site.Cluster)
	if site.Intent == nil {
		if _, found := lang.Parse(newFile("imported.qp", qp.FormatPolicy(lift.ToIntent(site.Cluster)))); len(found) > 0 {
			t.Errorf("the imported policy does not parse:\n%s", format.RenderFindings(found))
		}
	}
}

// assertValidFindings fails the test for each finding without a message, or with a range outside its file.
func assertValidFindings(t *testing.T, findings ...diag.Finding) {
	for _, f := range findings {
		if f.Message == "" || f.Range.IsValid() && (f.Range.Start < 0 || f.Range.Start > f.Range.End || f.Range.End > len(f.Range.File.Text)) {
			t.Errorf("%s: %q at %d to %d", f.Rule, f.Message, f.Range.Start, f.Range.End)
		}
	}
}
