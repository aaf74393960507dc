package paste

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/qpolicy/qpolicy/lang/diag"
)

// getEscapePattern matches the end of a bracketed paste, a CSI sequence such as a colour, a window title, and a character set selection.
var getEscapePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[\?2004l\r|\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|\([0B])`)
})

// StripEscapes removes the terminal escape sequences from text. It preserves line numbers.
func StripEscapes(text string) string {
	if strings.IndexByte(text, '\x1b') < 0 {
		return text
	}
	var stripped strings.Builder
	stripped.Grow(len(text))
	for line := range strings.Lines(text) {
		if strings.IndexByte(line, '\x1b') >= 0 {
			line = getEscapePattern().ReplaceAllLiteralString(line, "")
		}
		stripped.WriteString(line)
	}
	return stripped.String()
}

// StripFileEscapes returns a copy of file without terminal escape sequences, or file itself if it has none. It preserves
// line numbers.
func StripFileEscapes(file *diag.File) *diag.File {
	text := StripEscapes(file.Text)
	if len(text) == len(file.Text) {
		return file
	}
	return &diag.File{Name: file.Name, Text: text, ByteOrderMark: file.ByteOrderMark}
}

// clusterPrograms are the client commands of Torque and Maui whose output gets pasted.
var clusterPrograms = []string{
	"checkjob", "checknode", "diagnose", "mdiag", "momctl", "pbsnodes", "pestat", "qmgr", "qnodes", "qstat", "qsub",
	"showbf", "showconfig", "showq", "showres", "showstart", "showstate", "showstats", "tracejob",
}

// fileViewers print a file.
var fileViewers = []string{"cat", "less", "more", "grep", "egrep", "head", "tail"}

// TrimCommand removes sudo and the program's directory from a command line.
func TrimCommand(command string) string {
	command = strings.TrimSpace(strings.TrimPrefix(command, "sudo "))
	program, _, _ := strings.Cut(command, " ")
	if program == "" {
		return ""
	}
	return path.Base(program) + command[len(program):]
}

// FindCommand returns the command on a line of a terminal transcript, without its prompt, sudo and the program's directory.
// It returns "" unless the command runs a client of Torque or Maui, or prints a file. hasPrompt is false if the line could
// also be a comment ("# showq") or part of a script ("showq").
func FindCommand(line string) (command string, hasPrompt bool) {
	const maxPromptLength = 120
	line = strings.TrimSpace(line)
	if bare := TrimCommand(strings.TrimLeft(line, "#+ ")); isCommand(bare, line != "" && line[0] == '#') {
		return bare, false
	}
	hasSymbol := false // a prompt such as "➜  ~" ends in a directory
	for index, character := range line {
		if index > maxPromptLength || strings.ContainsRune(`="'|`, character) || index == 0 && character == '#' {
			break
		}
		isMarker := strings.ContainsRune("$#%>»❯›λ", character) || character > unicode.MaxLatin1 && unicode.IsSymbol(character) && character != utf8.RuneError
		hasSymbol = hasSymbol || isMarker && character > unicode.MaxASCII
		isComment := character == '#' && line[index-1] == ' ' && !strings.ContainsAny(line[:index], "@~")
		if isMarker && !isComment || hasSymbol && character == ' ' {
			if rest := TrimCommand(strings.TrimSpace(line[index+utf8.RuneLen(character):])); isCommand(rest, true) {
				return rest, true
			}
		}
	}
	return "", false
}

// isCommand reports whether text runs one of clusterPrograms or, if allowsViewer is set, one of fileViewers. A
// sentence that starts with the name of a program is not a command.
func isCommand(text string, allowsViewer bool) bool {
	const maxPlainArgumentCount = 2
	program, arguments, _ := strings.Cut(text, " ")
	if !slices.Contains(clusterPrograms, program) && (!allowsViewer || arguments == "" || !slices.Contains(fileViewers, program)) {
		return false
	}
	return !strings.HasSuffix(arguments, ":") && !strings.HasPrefix(arguments, "np=") &&
		(strings.HasPrefix(arguments, "-") || strings.ContainsAny(arguments, "|<") || len(strings.Fields(arguments)) <= maxPlainArgumentCount)
}
