package source

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mom"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/sbatch"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// DetectionPrefixSize is the number of leading bytes that DetectType examines.
const DetectionPrefixSize = 32 << 10

// DetectType returns the type of a site file, from its name or else from its first lines. It returns
// Unknown for every other file, including the output of commands that report jobs.
func DetectType(file *diag.File) FileType {
	name := strings.TrimSuffix(strings.ToLower(path.Base(file.Name)), ".gz")
	text := strings.TrimLeft(file.Text, "\n") // a part of a paste starts with an empty line for each line before it
	prefix := paste.StripEscapes(text[:min(len(text), DetectionPrefixSize)])
	switch {
	case strings.HasSuffix(name, ".qp"):
		return Policy
	case strings.HasSuffix(name, ".cue"):
		return Rules
	case name == "maui-private.cfg", name == "moab-private.cfg", isOtherConfigName(name):
		return Unknown // the first two contain secret keys
	case findSlurmTypeByName(name) != Unknown && (strings.HasSuffix(name, ".lua") || findSlurmOutput(prefix) == nil):
		return findSlurmTypeByName(name)
	case strings.Contains(name, "showconfig"):
		return Showconfig
	case strings.HasSuffix(name, "maui.cfg"), name == "moab.cfg":
		return Maui
	case name == mom.HostMapFileName, name == mom.DefaultFileName, strings.HasPrefix(name, "mom.") && strings.HasSuffix(name, ".config"):
		return MOM
	case name == "serverdb", IsBinaryServerFile(prefix):
		return ServerDB
	case name == "nodes":
		return Nodes
	case strings.HasSuffix(name, ".pbs"):
		return Script
	case hasExtension(name, ".sbatch"), strings.HasPrefix(prefix, "#") && sbatch.HasDirective(prefix) && !strings.Contains(prefix, "\n#PBS") && !hasExtension(name, ".md"):
		return SlurmScript
	case hasForeignFormat(file):
		return Unknown
	case strings.Contains(prefix, "<Node>"):
		return NodeXML
	case strings.Contains(prefix, "<server_db>"), strings.Contains(prefix, "<queue>") && strings.Contains(prefix, "<attributes>"):
		return ServerDB
	}
	if slurmType := detectSlurmType(prefix); slurmType != Unknown {
		return slurmType
	}
	fileType := detectTypeByContent(prefix)
	switch {
	case fileType == Nodes && isDocumentName(name):
		return Unknown
	case fileType != Unknown:
		return fileType
	case strings.HasSuffix(name, ".qmgr"):
		return Qmgr
	case strings.HasSuffix(name, "_nodes"), strings.HasSuffix(name, ".nodes"):
		return Nodes
	}
	return Unknown
}

// detectTypeByContent returns the type of the first conclusive heading, or else the type of most lines. It returns
// Unknown for a report of jobs, and if no line has a known syntax.
func detectTypeByContent(text string) FileType {
	var lineCounts [FileTypeCount]int
	for line := range strings.Lines(text) {
		words := strings.Fields(strings.TrimLeft(line, "> "))
		if len(words) < 2 || isOnlyDecoration(line) && !slices.ContainsFunc(words, isQmgrProgram) {
			continue
		}
		switch heading := MatchHeading(strings.Join(words, " ")); {
		case heading == Script, heading == Showconfig:
			return heading
		case len(words) > 2 && (heading == JobListing || heading == Checkjob || heading == Checknode):
			return Unknown
		case len(words) == 2 && slices.Contains([]string{"Queue:", "Server:", "Queue", "Server"}, words[0]):
			return QueueListing
		case words[0][0] != '#':
			lineCounts[classifyLine(words)]++
		}
	}
	// In the output of Maui's client commands, a few lines start with a parameter name.
	if lineCounts[Maui]*4 < lineCounts[Unknown] {
		lineCounts[Maui] = 0
	}
	// Other programs take np= too, and prose may quote a line.
	if lineCounts[Nodes] < lineCounts[Unknown] || strings.HasPrefix(text, "#!") {
		lineCounts[Nodes] = 0
	}
	lineCounts[Unknown] = 0
	return FileType(slices.Index(lineCounts[:], slices.Max(lineCounts[:])))
}

// classifyLine returns the type whose syntax a line of at least two words has. It returns Unknown if the line has none.
func classifyLine(words []string) FileType {
	parameter, _, _ := strings.Cut(words[0], "[")
	lastWord := words[len(words)-1]
	switch {
	case isQmgrLine(words):
		return Qmgr
	case len(words) > 2 && words[1] == "=" && slices.Contains([]string{"np", "ntype", "state", "pcpus"}, words[0]):
		return NodeListing
	case len(words[0]) > 1 && words[0][0] == '$' && !strings.Contains(words[0], "="):
		return MOM
	case schema.Lookup(schema.Parameter, parameter) != nil:
		return Maui
	case isNodesLine(words):
		return Nodes
	case len(words) == 3 && lastWord == "{" && slices.Contains([]string{"cluster", "nodes", "queue"}, words[0]):
		return Policy
	}
	return Unknown
}

// isQmgrLine reports whether a line is a qmgr command that changes the server, or has qmgr's prompt or an invocation of qmgr
// among its first four words.
func isQmgrLine(words []string) bool {
	if isQmgrStatement(words) {
		return true
	}
	leadingWords := words[:min(len(words)-1, 4)]
	return slices.ContainsFunc(leadingWords, isQmgrProgram)
}

// isQmgrProgram reports whether word is a path of qmgr, or its prompt.
func isQmgrProgram(word string) bool { return word == "Qmgr:" || path.Base(word) == "qmgr" }

// isQmgrStatement reports whether words start with a verb of qmgr that changes the server, and an object type. Both may be
// abbreviated, as in "s q".
func isQmgrStatement(words []string) bool {
	return len(words) > 1 && isAbbreviation(words[0], "create", "set", "unset", "delete") && isAbbreviation(words[1], "queue", "server", "node")
}

// isOnlyDecoration reports whether nothing remains of line after paste.StripDecorations, as for a prompt, a fence or an
// empty line.
func isOnlyDecoration(line string) bool { return paste.StripDecorations(line) == "" }

// isNodesLine reports whether words, up to a comment, are a host name followed by properties and attributes that
// include np. It rejects a command with options, and a sentence that mentions np. Unless np is the second or the last
// word, the line also needs another attribute, or a digit in its host name.
func isNodesLine(words []string) bool {
	words = cutComment(words)
	index := slices.IndexFunc(words, isNPWord)
	if index < 1 {
		return false
	}
	host := strings.TrimSuffix(words[0], ":ts")
	isHost := host != "" && scan.IsAlphanumeric(host[0]) && strings.Trim(host, scan.Alphanumerics+"._-[],") == ""
	if !isHost || isSentenceAboutNP(words) || slices.ContainsFunc(words, func(word string) bool { return word == "=" || word[0] == '-' }) {
		return false
	}
	return index == 1 || index == len(words)-1 || !isAmbiguousNodesLine(words)
}

// proseWords are frequent in English, German, French, Spanish, Portuguese or Italian sentences, and improbable as the name of a
// host or of a property.
var proseWords = []string{
	"and", "are", "but", "for", "from", "had", "has", "have", "is", "my", "not", "of", "our", "set", "should", "that", "the", "this",
	"to", "tried", "try", "using", "was", "we", "when", "with",
	"aber", "auf", "habe", "hat", "ich", "ist", "nicht", "und", "avec", "dans", "est", "mais", "sur",
	"con", "pero", "que", "tengo", "tiene", "mas", "tem", "che", "non",
}

// isSentenceAboutNP reports whether words, up to a comment, are a sentence that mentions np=: one of them is among proseWords,
// ends in ".", "?" or "!", or has a letter outside ASCII; or the first is a capitalized word, and isAmbiguousNodesLine holds.
func isSentenceAboutNP(words []string) bool {
	words = cutComment(words)
	if !slices.ContainsFunc(words, isNPWord) {
		return false
	}
	isCapitalized := unicode.IsUpper(rune(words[0][0])) && !strings.ContainsFunc(words[0][1:], func(r rune) bool { return !unicode.IsLower(r) })
	return isCapitalized && isAmbiguousNodesLine(words) || slices.ContainsFunc(words, func(word string) bool {
		return strings.ContainsAny(word[len(word)-1:], ".?!") || slices.Contains(proseWords, strings.ToLower(word)) ||
			strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	})
}

// isAmbiguousNodesLine reports whether the words of a line, without its comment, could be a sentence in some language as well
// as a node with properties: there are over two, the first has no digit, and none sets a node attribute other than np.
func isAmbiguousNodesLine(words []string) bool {
	return len(words) > 2 && !strings.ContainsAny(words[0], scan.Digits) && !slices.ContainsFunc(words, func(word string) bool {
		name, _, isAssignment := strings.Cut(word, "=")
		return isAssignment && name != "np" && schema.Lookup(schema.Node, name) != nil
	})
}

// isNPWord reports whether word starts with np=, and has no punctuation of source code or of a list.
func isNPWord(word string) bool {
	return strings.HasPrefix(word, "np=") && !strings.ContainsAny(word, `",;)`)
}

// cutComment returns the words before the first that starts with "#".
func cutComment(words []string) []string {
	if end := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); end >= 0 {
		return words[:end]
	}
	return words
}

// foreignExtensions name the formats of other programs, which may quote lines of a site.
var foreignExtensions = []string{
	".json", ".sarif", ".yaml", ".yml", ".toml", ".html", ".htm", ".csv", ".tsv", ".swf", ".py", ".pl", ".rb", ".go", ".c", ".lua", ".js",
	".diff", ".patch", ".pdf", ".png", ".jpg", ".tar", ".zip",
}

// hasForeignFormat reports whether file is JSON or HTML, or has one of foreignExtensions and is not a job script (#! and a #PBS
// directive), which may be in any language.
func hasForeignFormat(file *diag.File) bool {
	prefix := strings.TrimSpace(file.Text[:min(len(file.Text), DetectionPrefixSize)])
	if slices.Contains(foreignExtensions, strings.ToLower(path.Ext(file.Name))) {
		return !strings.HasPrefix(prefix, "#!") || !strings.Contains(prefix, "\n#PBS")
	}
	afterBrackets := strings.TrimLeft(prefix, "[{"+diag.Whitespace)
	isJSON := len(afterBrackets) < len(prefix) && strings.HasPrefix(afterBrackets, `"`)
	return isJSON || HasWordPrefix(prefix, "<!DOCTYPE html>") || strings.HasPrefix(prefix, "<html")
}

// isDocumentName reports whether name is that of documentation, such as README.txt.
func isDocumentName(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(path.Base(name)), ".")
	return slices.Contains([]string{"readme", "install", "changelog", "changes", "license", "todo", "makefile"}, stem) && !hasExtension(name, ".qmgr", ".sh", ".pbs", ".qp", ".cue")
}

// isAbbreviation reports whether word is a case-insensitive prefix of one of the keywords.
func isAbbreviation(word string, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool {
		return len(word) <= len(keyword) && strings.EqualFold(keyword[:len(word)], word)
	})
}

// IsBinaryServerFile reports whether text starts serverdb or a queue's file in the binary format of Torque 2.5.
func IsBinaryServerFile(text string) bool {
	return strings.Contains(text, "\x00") && slices.ContainsFunc([]string{"queue_type", "mtime", "state_count", "log_events"}, func(attribute string) bool {
		return strings.Contains(text, attribute+"\x00")
	})
}

// isOtherConfigName reports whether name is that of torque.cfg or fs.cfg, which have the syntax of maui.cfg and are not part of
// a site.
func isOtherConfigName(name string) bool {
	return path.Base(name) == "torque.cfg" || path.Base(name) == "fs.cfg"
}
