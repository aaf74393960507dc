package golden

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules"
	"github.com/qpolicy/qpolicy/compile/snapshot"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/compile/workload/loader"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/golden/labtest"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// readResult is the model that a reader returned, and its messages to the user.
type readResult struct {
	model    any
	messages []string
}

// reader is one input format. To add one, add a sample to testdata/readers.txtar and a row to readers.
type reader struct {
	sample           string
	read             func(fs.SubFS, string) (readResult, error)
	comment          string // the comment prefix, if the format has one
	command          string // the command that prints the file, if it is usually pasted
	rejectedVariants string // these must produce a message that names the cause; all others must give the same result
}

var readers = []reader{
	{"site.qp", readSite, "#", "cat site.qp", pasteVariants},
	{"rules.cue", readRules, "//", "", "latin1"},
	{"server.qmgr", readSite, "#", `qmgr -c "print server"`, byteOrderMarkVariants + "wrapped quoted-wrapped"},
	{"nodes", readSite, "#", "cat nodes", byteOrderMarkVariants + pasteVariants + "wrapped"},
	{"mom.config", readSite, "#", "cat config", byteOrderMarkVariants + pasteVariants},
	{"maui.cfg", readSite, "#", "cat maui.cfg", byteOrderMarkVariants + pasteVariants + "wrapped indented"},
	{"serverdb", readSite, "", "cat serverdb", ""},
	{"showconfig.txt", readSite, "#", "showconfig", ""},
	{"pbsnodes-a.txt", readSite, "", "pbsnodes -a", ""},
	{"pbsnodes-x.xml", readSite, "", "pbsnodes -x", ""},
	{"qstat-Qf.txt", readSite, "", "qstat -Qf", ""},
	{"job.pbs", readSite, "#", "cat job.pbs", byteOrderMarkVariants + pasteVariants + "crlf"},

	{"showconfig.txt", readSnapshot, "#", "showconfig", ""},
	{"pbsnodes-a.txt", readSnapshot, "", "pbsnodes -a", ""},
	{"qstat.txt", readSnapshot, "", "qstat", ""},
	{"qstat-f.txt", readSnapshot, "", "qstat -f", ""},
	{"qstat-x.xml", readSnapshot, "", "qstat -x", ""},
	{"pestat.txt", readSnapshot, "", "pestat", ""},
	{"showq.txt", readSnapshot, "", "showq", ""},
	{"showres.txt", readSnapshot, "", "showres -n", ""},
	{"checkjob.txt", readSnapshot, "", "checkjob -v 109", ""},
	{"checknode.txt", readSnapshot, "", "checknode node01", ""},
	{"diagnose-j.txt", readSnapshot, "", "diagnose -j", ""},
	{"diagnose-n.txt", readSnapshot, "", "diagnose -n", ""},
	{"diagnose-q.txt", readSnapshot, "", "diagnose -q", ""},
	{"maui.log", readSnapshot, "", "tail maui.log", ""},

	{"jobs.csv", readWorkload, "", "cat jobs.csv", ""},
	{"accounting.log", readWorkload, "", "cat 20270102", ""},
	{"trace.swf", readWorkload, ";", "cat trace.swf", ""},
	{"baseline.json", readStored(lint.ReadBaseline), "", "", ""},
	{"acknowledged", readStored(gate.ParseAcknowledgements), "#", "", ""},
}

// variant is a transformation that editors, terminals or mail clients apply to a file. It leaves a format that it does not apply to unchanged.
type variant struct {
	name         string
	causePattern string // matches a message that names the variant
	transform    func(r reader, text string) string
}

// Groups of variants.
const (
	unreadableVariants    = "cr utf16-unmarked" // every reader rejects these
	byteOrderMarkVariants = "bom utf16 utf16be "
	pasteVariants         = "prompt fence quoted quoted-wrapped "
)

var variants = []variant{
	{"crlf", "CRLF|carriage return", newReplacement("\n", "\r\n")},
	{"cr", "CR alone", newReplacement("\n", "\r")},
	{"bom", "byte order mark", newReplacement(`\A`, "\ufeff")},
	{"utf16", "UTF-16|byte order mark", newUTF16Encoding(unicode.LittleEndian, unicode.UseBOM)},
	{"utf16be", "UTF-16|byte order mark", newUTF16Encoding(unicode.BigEndian, unicode.UseBOM)},
	{"utf16-unmarked", "UTF-16", newUTF16Encoding(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"tabs", "tab", newReplacement(`(\S) {3,}`, "$1\t")},
	{"tabs-expanded", "tab", newReplacement("\t", "        ")},
	{"trailing-blanks", "blank", newReplacement("\n", " \t\n")},
	{"no-final-newline", "newline", newReplacement(`\n\z`, "")},
	{"empty-lines", "empty line", newReplacement(`\A|\z`, "\n\n")},
	{"accents", "ASCII", newCommentSuffix("réglé à Zürich – 日本")},
	{"latin1", "UTF-8", newCommentSuffix("r\xe9gl\xe9 \xe0 Z\xfcrich")},
	{"prompt", "prompt", restrictToPastable(func(r reader, text string) string {
		return "[root@head ~]# " + r.command + "\n" + text + "[root@head ~]# \n"
	})},
	{"fence", "fence", restrictToPastable(newReplacement(`\A|\z`, "```\n"))},
	{"quoted", "mail", restrictToPastable(addMailQuotes)},
	{"indented", "column one", restrictToPastable(newReplacement(`(?m)^(.)`, "    $1"))},
	{"no-break-spaces", "not ASCII", restrictToPastable(newReplacement("  ", "\u00a0 "))},
	{"wrapped", "wrap", restrictToPastable(wrapLines)},
	{"quoted-wrapped", "mail|wrap", restrictToPastable(func(r reader, text string) string { return addMailQuotes(r, wrapLines(r, text)) })},
}

var addMailQuotes = newReplacement(`(?m)^(.*\n)`, "> $1")

// wrapLines wraps lines as a mail client does: at the last space within 72 columns, or else at the next space.
func wrapLines(_ reader, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		for len(strings.TrimRight(line, " \n")) > 72 {
			breakIndex := strings.LastIndexByte(line[:73], ' ')
			if strings.TrimSpace(line[:breakIndex+1]) == "" {
				breakIndex = 72 + strings.IndexByte(line[72:], ' ')
				if breakIndex < 72 {
					break
				}
			}
			out.WriteString(strings.TrimRight(line[:breakIndex], " ") + "\n")
			line = strings.TrimLeft(line[breakIndex:], " ")
		}
		out.WriteString(line)
	}
	return out.String()
}

// newReplacement returns a file transformation that replaces each match of the regular expression pattern.
func newReplacement(pattern, replacement string) func(reader, string) string {
	return func(_ reader, text string) string {
		return regexp.MustCompile(pattern).ReplaceAllString(text, replacement)
	}
}

// newUTF16Encoding returns a file transformation to UTF-16 with CRLF line endings.
func newUTF16Encoding(order unicode.Endianness, mark unicode.BOMPolicy) func(reader, string) string {
	return func(_ reader, text string) string {
		text, _ = unicode.UTF16(order, mark).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return text
	}
}

// newCommentSuffix returns a file transformation that appends words as a comment line, if the format has comments.
func newCommentSuffix(words string) func(reader, string) string {
	return func(r reader, text string) string {
		if r.comment == "" {
			return text
		}
		return text + r.comment + " " + words + "\n"
	}
}

// restrictToPastable returns a file transformation that applies change only to the formats that are pasted from a terminal.
func restrictToPastable(change func(reader, string) string) func(reader, string) string {
	return func(r reader, text string) string {
		if r.command == "" {
			return text
		}
		return change(r, text)
	}
}

// TestReaders_HandleFileVariants gives every reader every variant of its sample. A rejected variant must give a message that
// names the cause, and any other the same result as the sample.
func TestReaders_HandleFileVariants(t *testing.T) {
	samples := readSamples(t)
	for _, r := range readers {
		clean := string(samples[r.sample].Data)
		read := func(text string) (model, messages string) {
			actual, err := r.read(fstest.MapFS{"site.qp": samples["site.qp"], r.sample: {Data: []byte(text)}}, r.sample)
			if err != nil {
				return "", err.Error() + "\n"
			}
			return dumpValue(reflect.ValueOf(actual.model), ""), strings.Join(append(actual.messages, ""), "\n")
		}
		expectedModel, expectedMessages := read(clean)
		if model, messages := read(clean[:len(clean)/4]); expectedModel == "" || model+messages == expectedModel+expectedMessages {
			t.Errorf("%s: the sample shows nothing: %s", r.sample, expectedMessages)
		}
		for _, v := range variants {
			t.Run(r.sample+"/"+v.name, func(t *testing.T) {
				model, messages := read(v.transform(r, clean))
				if slices.Contains(strings.Fields(r.rejectedVariants+" "+unreadableVariants), v.name) && (v.name != "cr" || strings.Count(clean, "\n") > 1) {
					if !regexp.MustCompile(v.causePattern).MatchString(messages) {
						t.Errorf("no message names the cause (%s):\n%.400s", v.causePattern, messages)
					}
				} else if actual, expected := messages+model, expectedMessages+expectedModel; actual != expected {
					t.Errorf("the result differs:\n%.900s", emit.RenderUnifiedDiff(r.sample, expected, actual))
				}
			})
		}
	}
}

// readSamples returns the files of testdata/readers.txtar.
func readSamples(t *testing.T) fstest.MapFS {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/readers.txtar")
	if err != nil {
		t.Fatal(err)
	}
	samples := fstest.MapFS{}
	for _, file := range archive.Files {
		samples[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return samples
}

// readSite loads and lints the named file as a site.
func readSite(files fs.SubFS, name string) (readResult, error) { return checkSite(files, name) }

// readRules loads and lints site.qp together with the named file of custom rules.
func readRules(files fs.SubFS, name string) (readResult, error) {
	return checkSite(files, "site.qp", name)
}

// checkSite loads and lints the named files as one site. It returns the cluster and job scripts as the model, and the
// findings as the messages.
func checkSite(files fs.SubFS, names ...string) (actual readResult, _ error) {
	site, err := compile.Load(files, names...)
	if err != nil {
		return actual, err
	}
	for _, f := range rules.Check(site).Findings {
		actual.messages = append(actual.messages, f.Rule+": "+f.Message+": "+f.Help)
	}
	actual.model = []any{site.Cluster, site.Scripts}
	return actual, nil
}

// readSnapshot loads the named file as doctor does. Its messages are the names of the files that were not recognised. In the
// model, log lines have single spaces and HasAllJobs is false, so that pasted variants compare equal.
func readSnapshot(files fs.SubFS, name string) (readResult, error) {
	c, err := snapshot.Load(files, name)
	if err != nil {
		return readResult{}, err
	}
	var log []string
	for _, line := range c.Snapshot.Log {
		log = append(log, strings.Join(strings.Fields(line.Text()), " "))
	}
	c.Snapshot.HasAllJobs = false // a prompt rightly tells whether qstat was asked for all
	return readResult{[]any{log, c.Snapshot, c.Site.Cluster, c.Showconfig}, c.UnknownFiles}, nil
}

// readWorkload loads the named file as a workload. Its messages are the reasons for skipped records.
func readWorkload(files fs.SubFS, name string) (actual readResult, _ error) {
	w, err := loader.Load(files, name)
	if err != nil {
		return actual, err
	}
	for _, skip := range w.Skipped {
		actual.messages = append(actual.messages, skip.Reason)
	}
	actual.model = w.Jobs
	return actual, nil
}

// readStored adapts read, the parser of a file that qpolicy stores, to the signature of reader.read.
func readStored[T any](read func(*diag.File) (T, error)) func(fs.SubFS, string) (readResult, error) {
	return func(files fs.SubFS, name string) (actual readResult, _ error) {
		file, err := source.ReadFile(files, name)
		if err == nil {
			actual.model, err = read(file)
		}
		return actual, err
	}
}

// dumpValue formats every non-zero value within v as a line "PATH = VALUE", without source ranges and with white space
// collapsed. path is the prefix of each PATH.
func dumpValue(v reflect.Value, path string) string {
	var lines []string
	switch {
	case !v.IsValid() || v.IsZero() || v.Type() == reflect.TypeFor[diag.Range]():
	case v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface:
		return dumpValue(v.Elem(), path)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			lines = append(lines, dumpValue(v.Field(i), path+"."+v.Type().Field(i).Name))
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			lines = append(lines, dumpValue(v.Index(i), fmt.Sprintf("%s[%d]", path, i)))
		}
	case v.Kind() == reflect.Map:
		for key, value := range v.Seq2() {
			lines = append(lines, dumpValue(value, fmt.Sprintf("%s[%v]", path, key)))
		}
		slices.Sort(lines)
	default:
		return path + " = " + strings.Join(strings.Fields(fmt.Sprint(v)), " ") + "\n"
	}
	return strings.Join(lines, "")
}

// TestRewrite_KeepsEncoding runs fmt and check --fix on files in other encodings.
func TestRewrite_KeepsEncoding(t *testing.T) {
	for _, c := range []struct{ command, name, before, after, variants string }{
		{"fmt", "a.qp", "cluster c{\nserver=head\n}\n", "cluster c {\n  server = head\n}\n", "crlf bom utf16 utf16be accents latin1"},
		{"check --fix", "nodes", "n1 np=4 # old\n", "# old\nn1 np=4\n", "crlf bom utf16 utf16be accents latin1"},
	} {
		for _, v := range variants {
			if !slices.Contains(strings.Fields(c.variants), v.name) {
				continue
			}
			directory, r := t.TempDir(), reader{comment: "#"}
			labtest.WriteFiles(t, directory, map[string]string{c.name: v.transform(r, c.before)})
			printed, _ := runInDirectory(directory, exec.Command(filepath.Join(binaryDirectory, "qpolicy"), append(strings.Fields(c.command), c.name)...))
			if actual, _ := os.ReadFile(filepath.Join(directory, c.name)); string(actual) != v.transform(r, c.after) {
				t.Errorf("%s, %s: the file became %q\n%s", c.command, v.name, actual, printed)
			}
		}
	}
}
