package golden

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	markdownhtml "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"

	"github.com/qpolicy/qpolicy/golden/labtest"
)

// Texts with special characters. If one were interpreted, it would create the file "canary", the element "zq", a link to
// "zq", or a line or command that begins with FORGED.
const (
	specialWord   = "zq;FORGED|`>canary`$(>canary)<zq>&*"
	specialPath   = "/" + specialWord + " x"
	specialValue  = specialWord + ` # [a](zq) ]]> --> %0A it's \`
	specialString = specialValue + ` "q" \n`
	specialText   = specialString + " \x1b[2J\x1b]0;zq\a\u009b"
	specialLines  = specialText + "\n::FORGED\r\nFORGED"
)

// writeEscapingFixtures writes the files of testdata/escaping.txtar to a temporary directory, with special characters in
// place of their placeholders. controls is appended to each {word}. specialSitePath is the relative path of a copy of the
// site "native", and contains special characters too.
func writeEscapingFixtures(t *testing.T, controls string) (directory, specialSitePath string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/escaping.txtar")
	if err != nil {
		t.Fatal(err)
	}
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	directory = t.TempDir()
	specialSitePath = specialLines
	files := map[string]string{}
	for _, file := range archive.Files {
		value := specialValue
		if strings.HasSuffix(file.Name, ".qp") {
			value = escaped(value)
		}
		files[file.Name] = strings.NewReplacer("{name}", specialWord, "{word}", specialWord+controls, "{text}", specialText, "{string}", escaped(specialString), "{value}", value,
			"{xml}", html.EscapeString(specialLines), "{xmlword}", html.EscapeString(specialWord+"\u009b"),
			"{setting}", specialPath, "{cell}", strings.ReplaceAll(specialLines, `"`, `""`)).Replace(string(file.Data))
		if name, ok := strings.CutPrefix(file.Name, "native/"); ok {
			files[specialSitePath+"/"+name] = files[file.Name]
		}
	}
	labtest.WriteFiles(t, directory, files)
	return directory, specialSitePath
}

// TestEscaping_InReports runs each command on fixtures with special characters, and checks that they stay text in the report's
// format.
func TestEscaping_InReports(t *testing.T) {
	directory, specialSitePath := writeEscapingFixtures(t, "\x1b[2J")
	for command, assertEscaped := range map[string]func(*testing.T, string){
		"check -v NAMED":                 assertTerminalSafe,
		"check -v native":                assertTerminalSafe,
		"check -v NAMED --format json":   assertValidJSON,
		"check -v NAMED --format sarif":  assertValidJSON,
		"check -v NAMED --format gitlab": assertValidJSON,
		"check -v NAMED --format github": assertAnnotationsEscaped,
		"check -v NAMED --html PAGE":     assertHTMLEscaped,
		"check WORD/missing":             assertTerminalSafe,
		"fmt --check policy":             assertTerminalSafe,
		"export NAMED":                   assertValidJSON,

		"explain NAMED --user TEXT --group WORD -- -q far -N TEXT":  assertTerminalSafe,
		"explain NAMED --user TEXT --group WORD -- -q door":         assertTerminalSafe,
		"explain NAMED --user TEXT --format json -- -q far -N TEXT": assertValidJSON,
		"explain NAMED -- -q TEXT":                                  assertTerminalSafe,

		"test policy --coverage":     assertTerminalSafe,
		"test policy --format json":  assertValidJSON,
		"test policy --format junit": assertXMLEscaped,

		"simulate NAMED --jobs jobs.csv":                                         assertTerminalSafe,
		"simulate NAMED --jobs jobs.csv --why @TEXT":                             assertTerminalSafe,
		"simulate NAMED --jobs jobs.csv --format json":                           assertValidJSON,
		"simulate NAMED --jobs jobs.csv --format csv":                            assertCSVEscaped,
		"simulate NAMED --jobs jobs.csv --html PAGE":                             assertHTMLEscaped,
		"simulate plain --jobs jobs.csv --vary LOGFILE=@zq,=zq --format csv":     assertCSVEscaped,
		"compare plain NAMED --jobs jobs.csv":                                    assertTerminalSafe,
		"compare plain NAMED --jobs jobs.csv --format json":                      assertValidJSON,
		"compare plain NAMED --jobs jobs.csv --format markdown":                  assertMarkdownEscaped,
		"compare plain NAMED --jobs jobs.csv --html PAGE":                        assertHTMLEscaped,
		"compare NAMED plain --fail-on any --acknowledge TEXT --format markdown": assertMarkdownEscaped,
		"compare native NAMED --jobs jobs.csv --fail-on any --acknowledge TEXT":  assertTerminalSafe,
		"plan policy --from NAMED":                                               assertTerminalSafe,
		"plan policy --from NAMED --format json":                                 assertValidJSON,
		"plan policy --from NAMED --format markdown":                             assertMarkdownEscaped,
		"plan policy --from NAMED --format qmgr":                                 assertTerminalSafe,
		"doctor -v state NAMED":                                                  assertTerminalSafe,
		"doctor -v state NAMED --format json":                                    assertRemediesQuoted,
	} {
		t.Run(command, func(t *testing.T) {
			args, page := strings.Fields(command), filepath.Join(t.TempDir(), "page.html")
			for i, arg := range args {
				args[i] = strings.NewReplacer("NAMED", specialSitePath, "TEXT", strings.ReplaceAll(specialLines, "\r", ""), "WORD", specialWord+"\x1b[2J", "PAGE", page).Replace(arg)
			}
			output, errorOutput := runQpolicy(t, directory, args...)
			if text, err := os.ReadFile(page); err == nil {
				output = string(text)
			}
			if !strings.Contains(output+errorOutput, "zq") || output == "" && !strings.Contains(command, "missing") {
				t.Fatalf("the special text does not reach the output:\n%s%s", output, errorOutput)
			}
			assertTerminalSafe(t, errorOutput)
			assertEscaped(t, output)
		})
	}
}

// TestEscaping_InBuiltFiles parses the files that build and import write, and runs the scripts among them with fake programs.
// It runs job_submit.lua only if lua is installed.
func TestEscaping_InBuiltFiles(t *testing.T) {
	directory, specialSitePath := writeEscapingFixtures(t, "")
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	mustRun := func(args ...string) {
		t.Helper()
		if printed, err := runInDirectory(directory, exec.Command(filepath.Join(binaryDirectory, "qpolicy"), args...)); err != nil {
			t.Fatalf("%q: %v\n%s", args, err, printed)
		} else {
			assertTerminalSafe(t, printed)
		}
	}
	mustRun("build", "policy", "-o", "built", "--filter", "--filter-binary", specialLines)
	mustRun("plan", "policy", "--from", "built", "--exit-code")
	mustRun("import", "built", "-o", "again.qp")
	mustRun("plan", "again.qp", "--from", "built", "--exit-code")
	mustRun("import", specialSitePath+"/server.qmgr", specialSitePath+"/nodes", "-o", "lifted.qp")
	mustRun("plan", "lifted.qp", "--from", specialSitePath+"/server.qmgr", specialSitePath+"/nodes", "--exit-code", "--force")
	mustRun("build", specialSitePath, "-o", "rebuilt", "--force")
	for _, site := range []string{"built", "rebuilt"} {
		for _, name := range []string{"server.qmgr", "nodes", "maui.cfg"} {
			assertTerminalSafe(t, read(site+"/"+name))
		}
		if report, _ := runQpolicy(t, directory, "check", "-v", site); regexp.MustCompile(`qmgr-syntax|nodes-file-fatal|maui-(stray-text|unknown-name|backslash)`).MatchString(report) {
			t.Errorf("%s has a line that a daemon would not read as it was meant:\n%s", site, report)
		}
	}
	if !strings.Contains(read("built/server.qmgr"), specialValue) {
		t.Error("server.qmgr has lost the comment")
	}
	runWithFakePrograms(t, read("built/submit_filter"))

	mustRun("build", "policy", "-o", "slurm", "--target", "slurm")
	mustRun("build", specialSitePath, "-o", "moved", "--target", "slurm", "--force")
	if expected := `JobCompLoc="` + specialPath + `"`; !strings.Contains(read("slurm/slurm.conf"), expected) {
		t.Errorf("slurm.conf lacks %s", expected)
	}
	for _, site := range []string{"slurm", "moved"} {
		assertTerminalSafe(t, read(site+"/slurm.conf"))
		assertMarkdownEscaped(t, read(site+"/MIGRATION.md"))
	}
	for _, name := range []string{"sacctmgr.sh", "reservations.sh"} {
		if calls := runWithFakePrograms(t, read("moved/"+name)); !strings.Contains(calls, "zq") {
			t.Errorf("%s passed the special names to no program:\n%s", name, calls)
		}
	}
	if lua, err := exec.LookPath("lua"); err == nil {
		script := "slurm = {}\n" + strings.Replace(read("moved/job_submit.lua"), "local queues =", "queues =", 1)
		script = "(function() " + script + " end)(); assert(queues.near.users.names[os.getenv('WORD')] ~= nil)\n"
		command := exec.Command(lua, "-")
		command.Stdin = strings.NewReader(script)
		command.Env = []string{"WORD=" + specialWord}
		if printed, err := command.CombinedOutput(); err != nil {
			t.Errorf("job_submit.lua: %v\n%s", err, printed)
		}
	}
}

// runQpolicy runs the binary under test in directory, and returns its standard output and standard error. It ignores the
// exit status.
func runQpolicy(t *testing.T, directory string, args ...string) (output, errorOutput string) {
	var stdout, stderr strings.Builder
	command := exec.CommandContext(t.Context(), filepath.Join(binaryDirectory, "qpolicy"), args...)
	command.Dir = directory
	command.Stdout = &stdout
	command.Stderr = &stderr
	_ = command.Run() // findings give status 1
	return stdout.String(), stderr.String()
}

// assertTerminalSafe fails the test if text has a control character other than a newline or a tab, or a line that begins
// with the marker FORGED of the fixtures.
func assertTerminalSafe(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		hasControlCharacter := strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
		if hasControlCharacter || strings.HasPrefix(strings.TrimLeft(line, ": "), "FORGED") {
			t.Errorf("a user's text contains a control character, or begins a line: %q", line)
		}
	}
}

func assertValidJSON(t *testing.T, text string) {
	t.Helper()
	if !json.Valid([]byte(text)) {
		t.Errorf("not JSON:\n%s", text)
	}
}

// assertXMLEscaped fails the test if text is not well-formed XML, or the fixtures' marker <zq> has become an element.
func assertXMLEscaped(t *testing.T, text string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return
		} else if element, _ := token.(xml.StartElement); err != nil || element.Name.Local == "zq" {
			t.Fatalf("%v in:\n%s", err, text)
		}
	}
}

// assertCSVEscaped fails the test if text is not valid CSV, or has a cell that a spreadsheet would evaluate as a formula.
func assertCSVEscaped(t *testing.T, text string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		for _, cell := range row {
			if strings.IndexAny(cell, "=+-@\t\r") == 0 {
				t.Errorf("a spreadsheet would take %q for a formula", cell)
			}
		}
	}
}

// assertAnnotationsEscaped fails the test unless text is safe for a terminal, and each line with the fixtures' marker "zq"
// is one well-formed GitHub Actions annotation.
func assertAnnotationsEscaped(t *testing.T, text string) {
	t.Helper()
	assertTerminalSafe(t, text)
	annotation := regexp.MustCompile(`^::(error|warning|notice) (file=[^,:]*,line=\d+,col=\d+,)?title=[^,:]*::`)
	for line := range strings.Lines(text) {
		if strings.Contains(line, "zq") && !annotation.MatchString(line) {
			t.Errorf("not an annotation: %q", line)
		}
	}
}

// assertMarkdownEscaped fails the test unless text is safe for a terminal, and the fixtures' marker "zq" stays text when it
// is rendered as GitHub's Markdown.
func assertMarkdownEscaped(t *testing.T, text string) {
	t.Helper()
	var page bytes.Buffer
	source := []byte(text)
	github := markdownhtml.New(markdownhtml.WithUnsafe(), markdownhtml.WithExtensions(extension.NewGFMHTMLRenderer()))
	if err := github.Render(&page, source, parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse(source)); err != nil {
		t.Fatal(err)
	}
	assertTerminalSafe(t, text)
	assertHTMLEscaped(t, page.String())
}

// assertHTMLEscaped fails the test if the fixtures' marker "zq" has become an element or a link of the page text.
func assertHTMLEscaped(t *testing.T, text string) {
	t.Helper()
	page, err := html.Parse(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	for node := range page.Descendants() {
		if node.Type == html.ElementNode && (node.Data == "zq" || len(node.Attr) > 0 && node.Attr[0] == html.Attribute{Key: "href", Val: "zq"}) {
			var parent strings.Builder
			_ = html.Render(&parent, node.Parent)
			t.Errorf("a user's text has become markup: %.300s", &parent)
		}
	}
}

// runWithFakePrograms runs a shell script with fakes of the cluster's programs, and returns their names and arguments, one
// to a line. It fails the test if the shell executes the fixtures' special text, or reports a syntax error.
func runWithFakePrograms(t *testing.T, script string) (calls string) {
	t.Helper()
	directory := t.TempDir()
	for program := range strings.FieldsSeq("FORGED sacctmgr scontrol getent id pbsnodes pbs_server qmgr qdel qstart qterm releasehold schedctl maui ssh sleep") {
		if err := os.WriteFile(filepath.Join(directory, program), []byte("#!/bin/sh\nprintf '%s\\n' \"${0##*/}\" \"$@\" >>calls\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", script)
	command.Dir = directory
	command.Env = []string{"PATH=" + directory + ":/usr/bin:/bin"}
	printed, _ := command.CombinedOutput() // the fakes print nothing
	logged, _ := os.ReadFile(filepath.Join(directory, "calls"))
	_, canaryErr := os.Stat(filepath.Join(directory, "canary"))
	ranMarker := strings.Contains("\n"+string(logged), "\nFORGED\n")
	if canaryErr == nil || ranMarker || bytes.Contains(printed, []byte("yntax error")) {
		t.Errorf("a user's text was run:\n%s\n%s", script, printed)
	}
	return string(logged)
}

// assertRemediesQuoted runs the cure commands of text, a JSON report of doctor, with fake programs. It fails the test if the
// shell executes the fixtures' special names, or if no command passes one as an argument.
func assertRemediesQuoted(t *testing.T, text string) {
	t.Helper()
	var report struct{ Findings []struct{ Cure []string } }
	if err := json.Unmarshal([]byte(text), &report); err != nil {
		t.Fatal(err)
	}
	var calls string
	for _, f := range report.Findings {
		calls += runWithFakePrograms(t, strings.Join(f.Cure, "\n"))
	}
	if !strings.Contains(calls, "zq;FORGED") {
		t.Errorf("no cure passes a special name whole:\n%s", calls)
	}
}
