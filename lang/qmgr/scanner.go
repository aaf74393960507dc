package qmgr

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
)

// Script is the commands found in a file.
type Script struct {
	Commands      []Command
	IsEmbedded    bool // the file is a shell script, transcript, email or Markdown page, not qmgr input
	IsPrintOutput bool // the file has the section comments of "print server"; it may have been edited
}

const (
	prompt       = "Qmgr:"
	maxLineWraps = 4 // the maximum number of line breaks that a mail client is assumed to add to one command
)

// scanner splits a file into commands.
type scanner struct {
	Script
	lines        []diag.Range // unread lines
	sessionIndex int
	hereDocument invocation // the invocation whose here-document is being read
}

// Parse finds the commands in a file: qmgr input or output, a shell script that runs qmgr, or a
// transcript, email or Markdown page that shows either.
func Parse(file *diag.File) Script {
	var s scanner
	s.collectLines(file)
	if !s.IsEmbedded { // nearly every line is a command
		s.Commands = slices.Grow(s.Commands, len(s.lines))
	}
	for len(s.lines) > 0 {
		s.scanLine(s.readLogicalLine())
	}
	return s.Script
}

// collectLines stores the lines that may contain commands, without mail quoting, and sets IsEmbedded and IsPrintOutput. If the
// file has Markdown code blocks, and all are closed, only their lines are kept. Of consecutive blank or comment lines it keeps
// only the first.
func (s *scanner) collectLines(file *diag.File) {
	var fencedLines []diag.Range
	var isInFence, isAfterBlank bool
	s.IsEmbedded = strings.HasPrefix(file.Text, "#!") && !strings.Contains(file.FullRange().Line().Text(), "qmgr")
	for rawLine := range file.Lines() {
		line := paste.TrimReplyPrefix(rawLine)
		text := line.Trim().Text()
		invokesQmgr := len(findInvocations(line)) > 0
		if line != rawLine || paste.IsFenceOrPrompt(line) || strings.HasPrefix(text, prompt) || invokesQmgr && !hasObjectType(line) {
			s.IsEmbedded = true
		}
		if isSectionTitle(text) {
			s.IsPrintOutput = true
		}
		if paste.IsFence(line) {
			isInFence = !isInFence
			isAfterBlank = false
			continue
		}
		// Of consecutive blank or comment lines only the first matters: it ends the command above.
		isBlank := line.IsBlankOrComment() && !invokesQmgr
		if isBlank && isAfterBlank {
			continue
		}
		isAfterBlank = isBlank && !strings.HasSuffix(line.Text(), `\`)
		s.lines = append(s.lines, line)
		if isInFence {
			fencedLines = append(fencedLines, line)
		}
	}
	if len(fencedLines) > 0 && !isInFence {
		s.lines = fencedLines
	}
}

// hasObjectType reports whether line starts with a qmgr verb and an object type.
func hasObjectType(line diag.Range) bool { return parseCommand(newSource(line)).Object != "" }

// readLogicalLine consumes one line and the lines that trailing backslashes join to it. A comment line is never continued.
func (s *scanner) readLogicalLine() diag.Range {
	first := s.lines[0]
	count := 1
	for count < len(s.lines) && strings.HasSuffix(s.lines[count-1].Text(), `\`) && !strings.HasPrefix(first.Trim().Text(), "#") {
		count++
	}
	line := first.Through(s.lines[count-1])
	s.lines = s.lines[count:]
	return line
}

// scanLine adds the commands of one logical line, which may be qmgr input, a here-document or a shell command. It
// may consume following lines that continue the command.
func (s *scanner) scanLine(untrimmed diag.Range) {
	line := untrimmed.Trim()
	isInHereDocument := s.hereDocument.terminator != ""
	switch text := line.Text(); {
	case isInHereDocument && text == s.hereDocument.terminator:
		s.hereDocument = invocation{}
		s.sessionIndex++
	case strings.HasPrefix(text, "Max open servers:"): // qmgr's banner
	case strings.HasPrefix(text, prompt):
		s.scanInput(joinContinuations(line.From(len(prompt))), true)
	case isInHereDocument:
		input := joinContinuations(line)
		input.hasVariable = s.hereDocument.expandsVariables && strings.ContainsAny(text, "$`")
		s.scanInput(input, true)
	default:
		if s.IsPrintOutput && s.scanPrintedValue(untrimmed.From(line.Start-untrimmed.Start)) {
			return
		}
		if s.IsEmbedded && s.scanShellLine(line) {
			return
		}
		s.scanInput(joinContinuations(line), !s.IsEmbedded)
	}
}

// scanPrintedValue handles a line of saved "print server" output that sets a free-text attribute. The
// value is the rest of the line, joined with commas to the "+=" lines below it. It returns false,
// and consumes nothing, for any other line and for a value that someone has put in quotes.
func (s *scanner) scanPrintedValue(line diag.Range) bool {
	command, ok := parseReportLine(line)
	if !ok || command.Verb != Set {
		return false
	}
	attribute := &command.Attributes[0]
	if attribute.Operator != Assign || !isFreeText(attribute.Name.Text) || isQuoted(attribute.Value.Text) {
		return false
	}
	pieces := []string{attribute.Value.Text}
	for len(s.lines) > 0 {
		nextLine := s.lines[0].From(s.lines[0].Trim().Start - s.lines[0].Start)
		next, ok := parseReportLine(nextLine)
		if !ok || !isContinuation(command, next) {
			break
		}
		pieces = append(pieces, next.Attributes[0].Value.Text)
		extendRange(&command, nextLine)
		s.lines = s.lines[1:]
	}
	attribute.Value.Text = strings.Join(pieces, ",")
	command.NeedsQuotes = strings.ContainsAny(attribute.Value.Text, diag.Whitespace+`,;#"'`)
	s.addCommand(command)
	return true
}

// scanShellLine adds the commands that a shell line passes to qmgr, each invocation under a new SessionIndex. If the line opens
// a here-document, the following lines are read as qmgr's input. It returns false if the line has no shell prompt and does not
// invoke qmgr, or if it is itself a qmgr command that mentions qmgr.
func (s *scanner) scanShellLine(line diag.Range) bool {
	line, hasPrompt := paste.CutPrompt(line)
	invocations := findInvocations(line)
	if len(invocations) > 0 && hasObjectType(line) {
		return false
	}
	for _, call := range invocations {
		s.sessionIndex++
		switch {
		case call.argument != nil:
			s.scanArgument(*call.argument)
		case call.standardInput != nil:
			s.scanInput(*call.standardInput, true)
		default:
			s.hereDocument = call
		}
	}
	return hasPrompt || len(invocations) > 0
}

// scanArgument adds the argument of "qmgr -c", which is a single command.
func (s *scanner) scanArgument(argument source) {
	command := parseCommand(argument)
	if first, _, separator := argument.cutUnquoted(";"); separator != 0 && command.Error != nil {
		command.Error = &SyntaxError{
			Range:   argument.getWord(len(first.text), len(first.text)+1).Range,
			Message: "qmgr -c takes one command",
			Help:    "run qmgr once for each",
		}
	}
	s.addCommand(command)
}

// scanInput adds the ";"-separated commands of a line, up to a "#" comment. It may consume following lines that complete the
// last command. Unless isQmgrInput is true, the line may be prose, and only text that resembles a command is added.
func (s *scanner) scanInput(line source, isQmgrInput bool) {
	for separator := byte(';'); separator == ';'; {
		var statement source
		statement, line, separator = line.cutUnquoted(";#")
		if strings.Trim(statement.text, diag.Whitespace) == "" {
			continue
		}
		command := parseCommand(statement)
		if separator == 0 {
			command = s.joinWrappedLines(command)
		}
		resemblesCommand := command.Object != "" && (command.Error == nil || strings.Contains(statement.text, "="))
		if isQmgrInput || resemblesCommand || hasMisspelledKeyword(command) {
			s.addCommand(command)
		}
	}
}

// hasMisspelledKeyword reports whether a line is an assignment with a typo in its verb or object type.
func hasMisspelledKeyword(command Command) bool {
	text := command.Range.Text()
	words := strings.Fields(strings.ToLower(text))
	if len(words) < 3 || command.Error == nil || command.Error.Help == "" {
		return false
	}
	return (slices.Contains(verbs, words[0]) || slices.Contains(objectTypes, words[1])) && strings.Contains(text, "=")
}

// joinWrappedLines completes an incomplete command with the following lines, if a mail client
// wrapped it. If that does not give a valid command, it returns command and consumes nothing.
func (s *scanner) joinWrappedLines(command Command) Command {
	pieces := []diag.Range{command.Range}
	joined := command
	var wraps []diag.Range
	for _, line := range s.lines[:min(maxLineWraps, len(s.lines))] {
		line = line.Trim()
		if joined.Error == nil || !joined.Error.isIncomplete || line.Len() == 0 || line.Text()[0] == '#' || hasObjectType(line) {
			break
		}
		wrap := diag.Range{File: line.File, Start: pieces[len(pieces)-1].End, End: line.Start}
		wraps = append(wraps, wrap)
		pieces = append(pieces, wrap.Slice(0, 1), line)
		joined = parseCommand(concatenate(pieces))
	}
	if wraps == nil || joined.Error != nil {
		return command
	}
	s.lines = s.lines[len(wraps):]
	joined.LineWraps = wraps
	return joined
}

// addCommand appends command to the script, with the index of the qmgr process that reads it.
func (s *scanner) addCommand(command Command) {
	command.SessionIndex = s.sessionIndex
	s.Commands = append(s.Commands, command)
}
