package source

import (
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// splitSlurm is Split for text that has lines of Slurm's files and none of Torque's. cleaned is input without escape
// sequences and with normalised spaces.
func splitSlurm(input, cleaned Input) (parts []Input, skips []Skip) {
	scanner := slurmScanner{}
	for line := range cleaned.File.Lines() {
		scanner.scanLine(line)
	}
	skips = listSkippedSections(input.File.Name, scanner.sections)
	sections := slices.DeleteFunc(scanner.sections, func(s section) bool { return s.fileType == Unknown })
	isOneType := !slices.ContainsFunc(sections, func(s section) bool { return s.fileType != input.Type })
	isPlain := input.Type.IsSlurm() && !scanner.isTranscript && !strings.Contains(input.File.Text, "\x1b")
	if isPlain && (hasExtension(input.File.Name, ".conf") || isOneType && len(skips) == 0) {
		return []Input{input}, nil
	}
	return groupSections(cleaned, sections, skips)
}

// slurmScanner splits a paste at each prompt, at each line that names a file, and at a paragraph of another file.
// A block is the text between two prompts or such lines.
type slurmScanner struct {
	sections     []section
	isTranscript bool // the text has a prompt, a fence or mail quoting

	lineIndex    int
	fileType     FileType // of the current block; Unknown until a line shows it
	isOneFile    bool     // the command at the prompt prints the whole block
	skipReason   string   // of the rest of the block
	previousLine string
}

// scanLine adds a line to the sections. A prompt, or a heading that names a file, starts a new block.
func (s *slurmScanner) scanLine(rawLine diag.Range) {
	line := paste.TrimReplyPrefix(rawLine)
	text := line.Trim().Text()
	next := section{text: rawLine, lineIndex: s.lineIndex}
	command, isPrompt := findSlurmPrompt(line)
	s.isTranscript = s.isTranscript || isPrompt || line != rawLine
	switch namedType := findNamedSlurmType(text); {
	case isPrompt:
		next.command = command
		next.hasPromptLine = true
		s.startBlock(findSlurmTypeByName(next.getViewedFile()))
		s.isOneFile = s.fileType != Unknown
		if output := findOutputByCommand(command); output != nil {
			s.skipReason = output.describeSkipReason()
		}
	case line.IsBlankOrComment():
		next.fileType = s.fileType
	case namedType != Unknown:
		next.hasPromptLine = true
		s.startBlock(namedType)
	default:
		next.fileType = s.updateBlockType(text, rawLine.File.Text[rawLine.Start:])
	}
	next.skipReason = s.skipReason
	s.addLine(next)
	s.previousLine = text
	s.lineIndex++
}

// startBlock resets the state for a block whose file has namedType, which may be Unknown.
func (s *slurmScanner) startBlock(namedType FileType) {
	s.fileType = namedType
	s.isOneFile = false
	s.skipReason = ""
}

// updateBlockType returns the type of text, a line that is not a comment: that of the current block, or Unknown for prose and
// skipped output. rest is the file from the start of that line. At the start of a paragraph, it may change the type or the skip
// reason of the block.
func (s *slurmScanner) updateBlockType(text, rest string) FileType {
	startsParagraph := s.previousLine == "" || s.previousLine[0] == '#' || s.fileType == Unknown
	if startsParagraph && s.skipReason == "" {
		if output := findSlurmOutput(cutParagraph(rest)); output != nil {
			s.startBlock(Unknown)
			s.skipReason = output.describeSkipReason()
		}
	}
	line := slurmconf.NewSpan(text, diag.Range{})
	switch {
	case s.skipReason != "":
		return Unknown
	case strings.HasSuffix(s.previousLine, `\`), s.fileType != Unknown && isSlurmLine(s.fileType, line):
	case isProse(text), s.previousLine == "" && !strings.ContainsAny(text, "=:-") && !HasWordPrefix(text, "include"):
		return Unknown
	case startsParagraph && !s.isOneFile:
		if fileType := detectSlurmType(cutParagraph(rest)); fileType != Unknown {
			s.fileType = fileType
		}
	}
	return s.fileType
}

// cutParagraph returns at most the first 16 lines of text, up to a blank line or a prompt.
func cutParagraph(text string) string {
	const maxLineCount = 16
	length := 0
	lineCount := 0
	for line := range strings.Lines(text) {
		lineCount++
		if lineCount > maxLineCount || isOnlyDecoration(line) || strings.Trim(line, "> \t\r\n") == "" {
			break
		}
		length += len(line)
	}
	return text[:length]
}

// addLine appends next, a section of one line, or merges it into the last section if their types and skip reasons
// are equal. The comments before the first typed line of a block get its type.
func (s *slurmScanner) addLine(next section) {
	if len(s.sections) == 0 || next.hasPromptLine {
		s.sections = append(s.sections, next)
		return
	}
	current := &s.sections[len(s.sections)-1]
	if current.fileType == Unknown && next.fileType != Unknown {
		if _, _, hasContent := current.findContentLines(); !hasContent {
			current.fileType = next.fileType
		}
	}
	if current.fileType == next.fileType && current.skipReason == next.skipReason {
		current.text.End = next.text.End
	} else {
		s.sections = append(s.sections, next)
	}
}

// findSlurmPrompt returns whether line is a prompt, a fence or a command such as "cat gres.conf", and the command on
// it, if any.
func findSlurmPrompt(line diag.Range) (command string, isPrompt bool) {
	if typed, hasPrompt := paste.CutPrompt(line); hasPrompt {
		return paste.TrimCommand(typed.Text()), true
	}
	command, hasPrompt := paste.FindCommand(line.Text())
	isViewer := findSlurmTypeByName((&section{command: command}).getViewedFile()) != Unknown // "# cat gres.conf"
	return command, hasPrompt || isViewer || paste.IsFence(line)
}

// findNamedSlurmType returns the type of the file that a heading such as "==> gres.conf <==" or "My slurm.conf:" names. It
// returns Unknown for any other line, and for one that names several files.
func findNamedSlurmType(line string) FileType {
	words := strings.Fields(strings.Trim(line, "=<>-*` "))
	if len(words) == 0 || strings.Contains(words[0], "=") || HasWordPrefix(line, "include") || len(words) > 1 && !strings.HasSuffix(line, ":") {
		return Unknown
	}
	namedType := Unknown
	for _, word := range words {
		if fileType := findSlurmTypeByName(path.Base(strings.Trim(word, ":,`*"))); fileType != Unknown && namedType != Unknown {
			return Unknown
		} else if fileType != Unknown {
			namedType = fileType
		}
	}
	return namedType
}

// continuesSlurmLine reports whether line is the wrapped rest of the record that starts with previous.
func continuesSlurmLine(fileType FileType, previous, line string) bool {
	if strings.HasSuffix(previous, `\`) || strings.Contains(previous, "#") {
		return false
	}
	recordKey, _ := slurmconf.CutKey(slurmconf.NewSpan(previous, diag.Range{}))
	scope := schema.FindSlurmRecord(recordKey.Text)
	key, _, _ := strings.Cut(line, "=")
	switch {
	case fileType == SlurmGres && !isSlurmLine(fileType, slurmconf.NewSpan(line, diag.Range{})):
		scope = schema.SlurmGres
	case fileType == SlurmTopology && !isSlurmLine(fileType, slurmconf.NewSpan(line, diag.Range{})):
		scope = schema.SlurmTopology
	case fileType != SlurmConf, !strings.Contains(line, " ") && schema.Lookup(schema.SlurmConf, key) != nil:
		return false
	}
	return schema.Lookup(scope, key) != nil
}
