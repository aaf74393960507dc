package source

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// section is a run of consecutive lines of one type.
type section struct {
	fileType       FileType
	text           diag.Range
	lineIndex      int    // of its first line, from 0
	command        string // at the prompt before it
	skipReason     string // for an Unknown section whose content was identified
	hasPromptLine  bool   // its first line is a prompt or a fence
	typedLineCount int    // the lines that show its type
}

// sectionScanner splits a file at each prompt, and wherever another type of output begins.
type sectionScanner struct {
	sections     []section
	isTranscript bool // the file has a prompt or a fence

	lineIndex    int
	previousLine string
	inUserText   bool
	commentRun   section // the blank and comment lines just before the current line; its text is invalid if there is none
}

// scanSections splits file into sections, detects their types, and returns the scanner that holds them.
func scanSections(file *diag.File) *sectionScanner {
	s := &sectionScanner{sections: []section{{text: file.FullRange().Slice(0, 0)}}}
	for rawLine := range file.Lines() {
		line := paste.TrimReplyPrefix(rawLine)
		s.scanLine(rawLine, line)
		current := s.getCurrentSection()
		isComment := line.IsBlankOrComment() && !strings.HasPrefix(line.Text(), "#INCLUDE") && (!current.hasPromptLine || current.lineIndex < s.lineIndex)
		if !isComment || current.fileType == Script {
			s.commentRun = section{}
		} else if s.commentRun.text.File == nil {
			s.commentRun = section{text: rawLine, lineIndex: s.lineIndex}
		}
		s.inUserText = endsInUserText(current.fileType, line.Text(), s.inUserText)
		if current.fileType != Showconfig || !isComment { // a parameter after the last one starts maui.cfg
			s.previousLine = line.Text()
		}
		s.lineIndex++
	}
	for i := range s.sections {
		s.sections[i].resolveType()
	}
	return s
}

func (s *sectionScanner) getCurrentSection() *section { return &s.sections[len(s.sections)-1] }

// scanLine adds rawLine to the current section, or starts a new one. line is rawLine without mail quoting.
func (s *sectionScanner) scanLine(rawLine, line diag.Range) {
	current := s.getCurrentSection()
	text := line.Text()
	following := rawLine.File.Text[rawLine.End:]
	if current.fileType == Qmgr && startsNodeRecord(following) && strings.Contains(text, " = ") {
		s.sections = append(s.sections, section{text: rawLine, lineIndex: s.lineIndex, skipReason: reasonJoinedOutputs})
		return
	}
	isNodeName := current.fileType == NodeListing && startsNodeRecord(following) && !strings.Contains(text, " ")
	if isNodeName || isOrdinaryLine(current.fileType, text) || s.inUserText && (current.fileType == JobXML || !HasWordPrefix(text, "Job Id:")) {
		current.text.End = rawLine.End
		return
	}
	next := section{text: rawLine, lineIndex: s.lineIndex}
	next.fileType = detectLineType(current.fileType, text, following)
	if next.fileType == Maui && isShowconfigCommand(current.command) && current.fileType == Unknown {
		next.fileType = Showconfig // an excerpt has no heading
	}
	if next.fileType == Unknown && current.fileType == Showconfig && strings.HasPrefix(s.previousLine, lastShowconfigParameter) {
		next.fileType = detectLineType(Unknown, text, following)
	}
	switch {
	case next.fileType == current.fileType && next.fileType != Unknown && !strings.HasPrefix(text, "#!/"):
		current.text.End = rawLine.End
		current.typedLineCount++
	case next.fileType != Unknown:
		s.startTypedSection(next)
	case s.tryReadPrompt(line, &next):
		s.sections = append(s.sections, next)
	default:
		if skipReason, startsSection := s.detectUnreadText(text); startsSection {
			next.skipReason = skipReason
			s.sections = append(s.sections, next)
		} else {
			current.text.End = rawLine.End
		}
	}
}

// startsNodeRecord reports whether text, which follows a line, starts with the first attribute that pbsnodes prints.
func startsNodeRecord(text string) bool {
	const maxIndentation = 32
	return strings.HasPrefix(strings.TrimLeft(text[:min(len(text), maxIndentation)], "\r\n> "), "state = ")
}

// isOrdinaryLine reports whether line has the usual form of a line of fileType, so that it continues such a section
// without the costly full detection.
func isOrdinaryLine(fileType FileType, line string) bool {
	switch fileType {
	case Qmgr:
		return strings.HasPrefix(line, "set ") || strings.HasPrefix(line, "create ")
	case NodeListing, QueueListing, JobListing:
		name, _, isField := strings.Cut(strings.TrimLeft(line, " "), " = ")
		return line == "" || isField && line[0] == ' ' && !strings.Contains(name, " ")
	}
	return line == ""
}

// startTypedSection appends next, a section that starts at a line which shows its type. In a configuration file, the comments
// above that line move from the current section to next. next inherits the command of a current section of unknown content.
func (s *sectionScanner) startTypedSection(next section) {
	current := s.getCurrentSection()
	next.typedLineCount = 1
	if isEditable(next.fileType) && next.fileType != Script && s.commentRun.text.File != nil && s.commentRun.lineIndex >= current.lineIndex {
		next.text.Start = s.commentRun.text.Start
		next.lineIndex = s.commentRun.lineIndex
		current.text.End = max(current.text.Start, next.text.Start-1)
	}
	if current.fileType == Unknown && current.skipReason == "" {
		next.command = current.command
	}
	s.sections = append(s.sections, next)
}

// tryReadPrompt returns whether line is a shell prompt, a bare command or a Markdown fence. If so, it stores the
// command in next, the section that starts there, and for a prompt or a fence sets s.isTranscript.
func (s *sectionScanner) tryReadPrompt(line diag.Range, next *section) bool {
	if strings.HasPrefix(line.Text(), "\t") {
		return false
	}
	command, hasPrompt := "", false
	if s.getCurrentSection().fileType != Script {
		command, hasPrompt = paste.FindCommand(line.Text())
	}
	if typed, isPrompt := paste.CutPrompt(line); isPrompt && command == "" {
		command, hasPrompt = paste.TrimCommand(typed.Text()), true
	}
	hasPrompt = hasPrompt || paste.IsFence(line)
	if !hasPrompt && command == "" {
		return false
	}
	s.isTranscript = s.isTranscript || hasPrompt
	next.command = command
	next.hasPromptLine = true
	if hasPrompt && changesServer(command) {
		next.fileType = Qmgr
	}
	return true
}

// detectUnreadText reports whether line ends the current section, and starts prose or output that no reader takes.
// skipReason describes that output, and is "" for prose.
func (s *sectionScanner) detectUnreadText(line string) (skipReason string, startsSection bool) {
	current := s.getCurrentSection()
	trimmed := strings.TrimSpace(line)
	if trimmed == "" || current.fileType == Script {
		return "", false
	}
	if output := findOutputByLine(trimmed); output != nil {
		skipReason = output.describeSkipReason()
		return skipReason, skipReason != current.skipReason
	}
	switch previous := strings.TrimSpace(s.previousLine); current.fileType {
	case Qmgr:
		return "", !continuesQmgrScript(previous, trimmed)
	case Showconfig:
		return "", isProse(trimmed)
	case Maui, Nodes, MOM:
		isSentence := isProse(trimmed) || current.fileType == Nodes && isSentenceAboutNP(strings.Fields(trimmed))
		return "", isSentence && (previous == "" || strings.HasSuffix(trimmed, ":") || strings.HasSuffix(trimmed, "?"))
	case NodeListing, QueueListing, QueueTable, JobListing, JobTable, Showq:
		return "", previous == "" && line == strings.TrimLeft(line, " \t") && isProse(trimmed)
	}
	return "", false
}

// continuesQmgrScript reports whether a line that is no valid statement still belongs to a qmgr script, as a comment,
// a misspelled statement, the wrapped rest of previous or the end of a here-document does.
func continuesQmgrScript(previous, line string) bool {
	words := strings.Fields(line)
	isAssignment := strings.Contains(line, "=")
	switch {
	case line[0] == '#', isQmgrBannerOrQuery(line), len(words) == 1 && !isAssignment && line == strings.ToUpper(line) && unicode.IsLetter(rune(line[0])):
		return true
	case previous != "" && previous[0] != '#' && (strings.ContainsAny(previous[len(previous)-1:], `=,\`) || isAssignment && !strings.Contains(previous, "=")):
		return true
	}
	return isAssignment && len(words) > 2 && (isAbbreviation(words[0], "create", "set", "unset", "delete") || isAbbreviation(words[1], "queue", "server", "node"))
}

// isQmgrBannerOrQuery reports whether line is the banner of an interactive qmgr, or one of its commands that change
// nothing.
func isQmgrBannerOrQuery(line string) bool {
	verb, _, _ := strings.Cut(line, " ")
	return strings.HasPrefix(line, "Max open servers:") || verb == "Qmgr:" || slices.Contains([]string{"quit", "exit", "print", "list", "active"}, verb)
}

// isProse reports whether line looks like part of a sentence, and not like a statement.
func isProse(line string) bool {
	const minSentenceWordCount = 5
	words := strings.Fields(line)
	firstWord := strings.TrimRight(words[0], ",.:!?")
	isWord := firstWord != "" && !strings.ContainsFunc(firstWord, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	isKeyword := len(firstWord) > 1 && firstWord == strings.ToUpper(firstWord) || schema.Lookup(schema.Parameter, strings.ToUpper(firstWord)) != nil
	if !isWord || isKeyword || strings.Contains(line, "=") || strings.HasPrefix(line, "Total Jobs:") {
		return false
	}
	return strings.ContainsAny(line[len(line)-1:], ",.:!?") && (len(words) > 1 || unicode.IsUpper(rune(line[0]))) ||
		len(words) >= minSentenceWordCount && unicode.IsUpper(rune(line[0]))
}

func isShowconfigCommand(command string) bool { return HasWordPrefix(command, "showconfig") }

// changesServer reports whether command passes qmgr a statement that changes the configuration.
func changesServer(command string) bool {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(` "'`, r) })
	if !slices.ContainsFunc(words, func(word string) bool { return path.Base(word) == "qmgr" }) {
		return false
	}
	for i := range len(words) - 1 {
		if isQmgrStatement(words[i:]) {
			return true
		}
	}
	return false
}

// endsInUserText reports whether the line after line is inside a <Job> element of qstat -x or a Variable_List of qstat -f,
// where a user may have put any text. startsInUserText is the result for the previous line.
func endsInUserText(fileType FileType, line string, startsInUserText bool) bool {
	switch fileType {
	case JobXML:
		openIndex := strings.LastIndex(line, "<Job>")
		closeIndex := strings.LastIndex(line, "</Job>")
		return openIndex > closeIndex || startsInUserText && closeIndex < 0
	case JobListing:
		name, _, isField := strings.Cut(line, " = ")
		return strings.TrimSpace(name) == "Variable_List" || startsInUserText && strings.TrimSpace(line) != "" && (!isField || line[0] == '\t')
	}
	return false
}

// getViewedFile returns the base name of the file that the section's command prints whole, or "".
func (s *section) getViewedFile() string {
	if words := strings.Fields(s.command); len(words) == 2 && slices.Contains([]string{"cat", "less", "more"}, words[0]) {
		return path.Base(words[1])
	}
	return ""
}

// resolveType sets the type of a section of Unknown type, from the file that its command prints or from its lines. It changes a
// shell script without #PBS directives to Unknown. It never chooses a qmgr script, a listing of nodes or queues, or a file of
// Slurm.
func (s *section) resolveType() {
	if s.fileType == Script && !strings.Contains(s.text.Text(), "#PBS") && !strings.HasSuffix(s.getViewedFile(), ".pbs") {
		s.fileType = Unknown
		s.skipReason = "a shell script without #PBS directives"
	}
	if s.fileType != Unknown || s.skipReason != "" {
		return
	}
	if _, _, hasContent := s.findContentLines(); !hasContent {
		return
	}
	// Every line of a listing or of a qmgr script starts a section of that type, so here they only resemble one.
	if fileType := DetectType(&diag.File{Name: s.getViewedFile(), Text: s.text.Text()}); !fileType.IsNodeReport() && fileType != QueueListing && fileType != Qmgr && !fileType.IsSlurm() {
		s.fileType = fileType
	}
}

// findContentLines returns the numbers of the first and last line that a reader could miss: one that is not
// blank, a comment, a prompt or the preamble of a table.
func (s *section) findContentLines() (first, last int, hasContent bool) {
	isContent := func(rawLine diag.Range, lineNumber int) bool {
		line := paste.TrimReplyPrefix(rawLine)
		isPrompt := s.hasPromptLine && lineNumber == s.lineIndex+1
		return !isPrompt && !line.IsBlankOrComment() && !isPreamble(line.Trim().Text())
	}
	first = s.lineIndex
	for rawLine := range s.text.Lines() {
		first++
		if hasContent = isContent(rawLine, first); hasContent {
			break
		}
	}
	if !hasContent {
		return 0, 0, false
	}
	text := s.text.Text()
	end := len(text)
	for last = s.lineIndex + 1 + strings.Count(text, "\n"); last > first; last-- {
		start := strings.LastIndexByte(text[:end], '\n') + 1
		if isContent(s.text.Slice(start, end), last) {
			break
		}
		end = start - 1
	}
	return first, last, true
}

// isPreamble reports whether line is one of those that commands print before or between their headings.
func isPreamble(line string) bool {
	isServerName := strings.HasSuffix(line, ":") && !strings.Contains(line, " ") // of qstat -a
	return isServerName || strings.Trim(line, "-=. ") == "" || line == "Reservations" || line == "<Data>" ||
		slices.ContainsFunc([]string{"Req'd", "reservations on ", "Max open servers:", "Qmgr:", "<?xml"}, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}
