package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/listing"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/lang/secret"
)

// Removed replaces a value that is omitted from saved files.
const Removed = "removed"

// Files returns the bundle as the files of one directory, from which Load produces an equivalent bundle. They contain no
// secret, and no job's environment or arguments, where users keep passwords. Included files get generated names, and
// gathered.txt is regenerated.
func (b *Bundle) Files() []*diag.File {
	var files FileSet
	for _, input := range b.Inputs() {
		switch input.Type {
		case source.JobListing, source.JobXML:
			files.Add(input.Type, removeEnvironments(input.File))
		case source.Maui:
			files.AddMauiConfig(input, func(text string) string { return text })
		case source.MauiLog:
			files.Add(input.Type, removeAttributeDumps(input.File.Text))
		case source.CollectionMetadata: // replaced below
		default:
			files.Add(input.Type, input.File.Text)
		}
	}
	files.Add(source.CollectionMetadata, b.GetMetadata().String())
	return files.files
}

// Inputs returns the text of each type that was read, in read order. The slice is a copy, but the files are shared.
func (b *Bundle) Inputs() []source.Input { return slices.Clone(b.parts) }

// FileSet builds the files of a saved bundle: one for each type, except that each job script and each set
// of site rules has its own. It redacts the secrets in everything that is added. The zero value is empty.
type FileSet struct {
	files          []*diag.File
	lastFileByType [source.FileTypeCount]*diag.File
	countByType    [source.FileTypeCount]int
	includeNames   map[string]string // the saved name of each file that maui.cfg includes
}

const includePrefix = "included"

// unreadableDirectory precedes the saved name of an include that could not be read. Load follows no absolute path, so the effect
// of that include stays unknown, whereas a missing file has none.
const unreadableDirectory = "/unreadable/"

// Add appends text, without its secrets, to the file of its type. A job script or a set of site rules gets a new file. Maui's
// reports and log lose their leading empty lines, and a missing final newline is added.
func (s *FileSet) Add(fileType source.FileType, text string) {
	text = secret.Redact(text)
	if fileType.IsMauiReport() || fileType == source.MauiLog {
		text = strings.TrimLeft(text, "\n")
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	s.countByType[fileType]++
	if file := s.lastFileByType[fileType]; file != nil && !fileType.IsScript() && fileType != source.Rules {
		file.Text += "\n" + text
		return
	}
	name := fileType.FileName()
	if count := s.countByType[fileType]; count > 1 {
		name = fmt.Sprint(strings.TrimSuffix(name, path.Ext(name)), count, path.Ext(name))
	}
	s.lastFileByType[fileType] = &diag.File{Name: name, Text: text}
	s.files = append(s.files, s.lastFileByType[fileType])
}

// AddMauiConfig adds maui.cfg, and the files that it includes under generated names. It applies rewrite to all text except the
// #INCLUDE directives. An included key file is saved empty, and a missing or unreadable one stays so in the copy.
func (s *FileSet) AddMauiConfig(input source.Input, rewrite func(string) string) {
	s.Add(source.Maui, s.rewriteMauiFile(input, input.File, rewrite))
}

// rewriteMauiFile returns the text of file, redacted and passed through rewrite, with generated names in its
// #INCLUDE directives. It adds the included files to s; root is the maui.cfg that resolves their names.
func (s *FileSet) rewriteMauiFile(root source.Input, file *diag.File, rewrite func(string) string) string {
	var text strings.Builder
	copiedEnd := 0
	for _, include := range mauicfg.Parse(file).Includes {
		before := rewrite(secret.Redact(file.Text[copiedEnd:include.Range.Start]))
		text.WriteString(before)
		if strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], "#") {
			text.WriteByte('\n') // otherwise redaction of that comment could remove the directive
		}
		text.WriteString("#INCLUDE " + s.addInclude(root, include.Name, rewrite))
		copiedEnd = include.Range.Line().End
	}
	return text.String() + rewrite(secret.Redact(file.Text[copiedEnd:]))
}

// addInclude adds the file that "#INCLUDE name" refers to, once, with its text redacted and passed through rewrite, and returns
// its generated name. It also adds the files which that one includes. A key file is saved empty. If root cannot read the file,
// nothing is added: the returned name refers to no file if the file is missing, and is otherwise a path that no reader follows.
func (s *FileSet) addInclude(root source.Input, name string, rewrite func(string) string) string {
	if savedName, found := s.includeNames[name]; found {
		return savedName
	}
	if s.includeNames == nil {
		s.includeNames = map[string]string{}
	}
	saved := &diag.File{Name: fmt.Sprintf("%s%d.cfg", includePrefix, len(s.includeNames)+1)}
	s.includeNames[name] = saved.Name
	file, err := root.Include(name)
	if errors.Is(err, fs.ErrNotExist) {
		return saved.Name // the file is missing from the copy too
	}
	if err != nil {
		s.includeNames[name] = unreadableDirectory + saved.Name
		return s.includeNames[name]
	}
	if !secret.IsKeyFile(name) {
		saved.Text = s.rewriteMauiFile(root, file, rewrite)
	}
	s.files = append(s.files, saved)
	return saved.Name
}

// Read parses the files as Load would.
func (s *FileSet) Read() (*Bundle, error) {
	include := func(name string) (*diag.File, error) {
		if index := slices.IndexFunc(s.files, func(file *diag.File) bool { return file.Name == name }); index >= 0 {
			return s.files[index], nil
		}
		if strings.HasPrefix(name, unreadableDirectory) {
			return nil, errors.New("the original file could not be read")
		}
		return nil, fs.ErrNotExist
	}
	var inputs []source.Input
	for _, file := range s.files {
		if !strings.HasPrefix(file.Name, includePrefix) {
			inputs = append(inputs, source.Input{File: file, Include: include})
		}
	}
	return Read(inputs)
}

// removeAttributeDumps empties the lines in which maui.log, at a high LOGLEVEL, repeats a job's attributes.
func removeAttributeDumps(log string) string {
	var kept strings.Builder
	for line := range strings.Lines(log) {
		if strings.Contains(line, "Variable_List") || strings.Contains(line, "PBS attribute") {
			line = "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// removeEnvironments returns qstat's output with each job's environment and arguments replaced by Removed. Of a job whose XML
// is malformed, it removes all of the unparsed rest, which may contain them.
func removeEnvironments(file *diag.File) string {
	var text strings.Builder
	copiedEnd := 0
	_ = listing.ParseJobs(file, func(job listing.Record) { // Read has already parsed the file without error
		for _, field := range job.Fields {
			if isEnvironment(field.Name) {
				text.WriteString(file.Text[copiedEnd:field.Range.Start] + Removed)
				copiedEnd = field.Range.End
			}
		}
		if job.Malformed.IsValid() { // the unmatched tag keeps the job malformed
			text.WriteString(file.Text[copiedEnd:job.Malformed.Start] + "</" + Removed + "></Job>")
			copiedEnd = job.Malformed.End
		}
	})
	return text.String() + file.Text[copiedEnd:]
}

// ListNameColumns reports whether words are a data row of a table of the given type, and returns the indexes
// of the cells that consist of a name.
func ListNameColumns(fileType source.FileType, words []string) (indexes []int, isRow bool) {
	switch {
	case fileType == source.QueueTable:
		_, isRow = outputline.ParseQueueRow(words)
		return []int{0}, isRow
	case fileType == source.Showq && outputline.IsShowqRow(words):
		return []int{1}, true
	case fileType == source.DiagnoseNodes && outputline.IsDiagnoseNodeRow(words):
		return []int{0, 7, 8}, true
	case fileType == source.DiagnoseJobs && outputline.IsDiagnoseJobRow(words):
		return []int{8, 9, 10, 13, 14}, true
	case fileType == source.JobTable && isNarrowJobRow(words):
		return []int{1, 2, 5}, true
	case fileType == source.JobTable && isWideJobRow(words):
		return []int{1, 2, 3}, true
	case fileType == source.Showres && isNodeReservationRow(words):
		return []int{0}, true
	case fileType == source.Showres:
		_, isRow := ParseReservationRow(words)
		return nil, isRow
	case fileType == source.DiagnoseReservations && outputline.IsDiagnoseReservationRow(words):
		return nil, true
	case fileType == source.Pestat && isPestatRow(words):
		indexes = []int{0}
		for index := pestatTasksColumn + 2; index < len(words); index += 2 { // the user after each job ID
			indexes = append(indexes, index)
		}
		return indexes, true
	}
	return nil, false
}
