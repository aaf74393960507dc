package qp

import (
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/lower"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/emit/mom"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
)

// nativeFile is an imported file, with the results of its statements.
type nativeFile struct {
	*diag.File
	kind        source.FileType
	results     map[int][]policy.StatementResult // by line number, except those with the status Applied
	endsInValue map[int]bool                     // by line number: qmgr reported the line's "#" and the rest as part of a value
	generated   map[string]bool                  // the lines that build would write, if build wrote the file
}

// listNativeFiles returns the files of site and those that maui.cfg includes, each with the statement log's entries for
// its lines that do not take effect as written. intent is used to recognise the comments that build wrote.
func listNativeFiles(site *compile.Site, intent *policy.Intent) []*nativeFile {
	var files []*nativeFile
	filesByName := map[string][]*nativeFile{} // the parts of a paste share one name
	add := func(file *diag.File, kind source.FileType) *nativeFile {
		native := &nativeFile{File: file, kind: kind, results: map[int][]policy.StatementResult{}, endsInValue: map[int]bool{}}
		files = append(files, native)
		filesByName[file.Name] = append(filesByName[file.Name], native)
		return native
	}
	findFile := func(file *diag.File) *nativeFile {
		candidates := filesByName[file.Name]
		if len(candidates) == 0 {
			return add(file, source.Maui)
		}
		// A copy with masked keys has the length of its original.
		return candidates[max(slices.IndexFunc(candidates, func(native *nativeFile) bool { return len(native.Text) == len(file.Text) }), 0)]
	}
	for _, file := range site.Files {
		if !slices.ContainsFunc(filesByName[file.Name], func(native *nativeFile) bool { return native.Text == file.Text }) {
			kind := source.DetectType(file)
			if site.IsNativeSlurm() && kind == source.Unknown { // an included file may have any name
				kind = source.SlurmConf
			}
			add(file, kind)
		}
	}
	for _, entry := range site.StatementLog {
		if !entry.Range.IsValid() {
			continue
		}
		file := findFile(entry.Range.File)
		if entry.Status != policy.Applied {
			line := getLineLocation(entry.Range).line
			file.results[line] = append(file.results[line], entry)
		} else if file.kind == source.Qmgr && strings.Contains(entry.Range.Text(), "#") && entry.Range.End >= entry.Range.Line().Trim().End {
			file.endsInValue[getLineLocation(entry.Range).line] = true
		}
	}
	var generated map[string]bool
	for _, file := range files {
		if strings.HasPrefix(file.Text, strings.TrimSpace(emit.Header)) {
			if generated == nil {
				generated = listGeneratedLines(intent)
			}
			file.generated = generated
		}
	}
	return files
}

// listGeneratedLines returns the set of the lines that build would write for intent in the files of Torque, Maui and the MOMs,
// without leading or trailing "#" and spaces. It ignores errors in intent.
func listGeneratedLines(intent *policy.Intent) map[string]bool {
	lines := map[string]bool{}
	c, _ := lower.ToCluster(intent)
	for line := range strings.Lines(qmgr.FormatScript(c) + qmgr.FormatNodesFile(c) + maui.FormatConfig(c)) {
		lines[strings.Trim(line, "# \n")] = true
	}
	for _, file := range mom.FormatFiles(c) {
		for line := range strings.Lines(file.Text) {
			lines[strings.Trim(line, "# \n")] = true
		}
	}
	return lines
}

// sourceLine is a line of a native file, with nothing secret in it.
type sourceLine struct {
	lineLocation
	statement, comment string
	isBlank, hasSecret bool
}

// formatAsComment returns the line as a comment, after its file name and line number.
func (l sourceLine) formatAsComment() string {
	text := strings.Join(strings.Fields(l.statement), " ")
	if l.comment != "" {
		text += " # " + l.comment
	}
	return formatComment("  " + l.String() + ": " + text)
}

// listLines returns the file's lines with their secrets withheld. In a key file, every line is withheld whole.
func (f *nativeFile) listLines() []sourceLine {
	var lines []sourceLine
	redactedLines := strings.Split(secret.Redact(f.Text), "\n")
	for lineRange := range f.Lines() {
		original := lineRange.Trim().Text()
		text := strings.TrimSpace(redactedLines[len(lines)])
		if secret.IsKeyFile(f.Name) && original != "" {
			text = strings.TrimSpace(original[:len(original)-len(strings.TrimLeft(original, "#"))] + " " + secret.Placeholder)
		}
		line := sourceLine{file: f.Name, line: len(lines) + 1, isBlank: text == "", hasSecret: strings.Contains(text, secret.Placeholder)}
		line.statement, line.comment = cutComment(text, f.kind)
		if f.endsInValue[line.line] {
			line.statement, line.comment = text, ""
		}
		lines = append(lines, line)
	}
	return lines
}

// cutComment splits a line of a file of the given type into its statement and the text of its comment. To qmgr and a shell, a
// "#" within double quotes or a word starts no comment, nor does "\#" to Slurm. Maui's #INCLUDE is a statement.
func cutComment(text string, kind source.FileType) (statement, comment string) {
	quoted := false
	for i, c := range text {
		quoted = quoted != (c == '"')
		if c == '#' && (kind == source.Maui || kind.IsSlurm() && !strings.HasSuffix(text[:i], `\`) || !quoted && (i == 0 || text[i-1] <= ' ')) {
			if !kind.IsSlurm() && strings.HasPrefix(text[i:], "#INCLUDE") {
				return text, ""
			}
			return strings.TrimSpace(text[:i]), strings.Trim(text[i:], "# \t")
		}
	}
	return text, ""
}

// isBoilerplate reports whether a comment is a separator, or was written by a program or shipped in the sample
// maui.cfg.
func (f *nativeFile) isBoilerplate(comment string) bool {
	if !strings.ContainsFunc(comment, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) ||
		f.generated[comment] || f.generated != nil && strings.HasPrefix(comment, "Class ") {
		return true
	}
	text := strings.Join(strings.Fields(comment), " ")
	begins := func(start string) bool { return strings.HasPrefix(text, start) }
	if f.kind != source.Maui {
		return slices.ContainsFunc([]string{"!/", "Create queues and set", "Create and define ", "Create nodes and set", "Create node ", "Set server attributes"}, begins)
	}
	if title, address, ok := strings.Cut(text, "http://"); ok && len(title) < 30 && !strings.Contains(address, " ") && title != "" {
		return slices.ContainsFunc([]string{"supercluster.org", "clusterresources.com", "adaptivecomputing.com"}, func(site string) bool { return strings.Contains(address, site) })
	}
	return slices.ContainsFunc([]string{"maui.cfg 3.", "maui.cfg.tmpl", "primary admin must", "use the 'schedctl -l'", "Resource Manager Def", "Allocation Manager Def", "NONE SPECIFIED"}, begins)
}

// removeSampleSettings returns the comment lines of a paragraph without the commented-out settings of the sample maui.cfg. It
// returns all of lines if the admin has added fairshare settings to them.
func removeSampleSettings(lines []string) []string {
	own := slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		return slices.Contains(sampleSettings, strings.Join(strings.Fields(line)[1:], " "))
	})
	if slices.ContainsFunc(own, func(line string) bool { return strings.HasPrefix(line, "# FS") }) {
		return lines
	}
	return own
}

var sampleSettings = []string{
	"FSPOLICY PSDEDICATED", "FSDEPTH 7", "FSINTERVAL 86400", "FSDECAY 0.80",
	"QOSCFG[hi] PRIORITY=100 XFTARGET=100 FLAGS=PREEMPTOR:IGNMAXJOB", "QOSCFG[low] PRIORITY=-1000 FLAGS=PREEMPTEE",
	"SRSTARTTIME[test] 8:00:00", "SRENDTIME[test] 17:00:00", "SRDAYS[test] MON TUE WED THU FRI", "SRTASKCOUNT[test] 20", "SRMAXTIME[test] 0:30:00",
	"USERCFG[DEFAULT] FSTARGET=25.0", "USERCFG[john] PRIORITY=100 FSTARGET=10.0-", "GROUPCFG[staff] PRIORITY=1000 QLIST=hi:low QDEF=hi",
	"CLASSCFG[batch] FLAGS=PREEMPTEE", "CLASSCFG[interactive] FLAGS=PREEMPTOR",
}
