package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/secret"
)

// maxPastedScriptCount bounds the job scripts of one file, each of which is padded to keep its line numbers.
const maxPastedScriptCount = 100

// Split separates an input into the files and outputs that were pasted into it: one part for each type, and one for each job
// script. Lines keep their numbers. A file that holds nothing else is returned as the only part, and a key file or another
// program's format gives none. skips covers the text that belongs to no part.
func Split(input Input) (parts []Input, skips []Skip) {
	if secret.IsKeyFile(input.File.Name) {
		return nil, []Skip{{File: input.File.Name, Reason: reasonSecretKeys}}
	}
	if isOtherConfigName(input.File.Name) {
		return nil, []Skip{{File: input.File.Name, Reason: reasonUnknownFile}}
	}
	if input.Type == Unknown {
		input.Type = DetectType(input.File)
	}
	typeByName := DetectType(&diag.File{Name: input.File.Name})
	switch {
	case input.Type == ServerDB, input.Type == Policy, input.Type == SlurmScript, typeByName == input.Type && !slices.Contains([]FileType{Unknown, Showconfig, Qmgr}, input.Type):
		return []Input{input}, nil
	case hasForeignFormat(input.File):
		return nil, []Skip{{File: input.File.Name, Reason: reasonUnknownFile}}
	}
	cleaned := input
	withoutEscapes := paste.StripFileEscapes(input.File)
	cleaned.File = paste.NormalizeSpaces(withoutEscapes)
	if input.Type.IsSlurm() {
		return splitSlurm(input, cleaned)
	}
	scanner := scanSections(cleaned.File)
	sections := scanner.sections
	for i := range sections {
		sections[i].applyFileName(input)
	}
	skips = listSkippedSections(input.File.Name, sections)
	sections = slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.fileType == Unknown })
	isOtherType := func(s section) bool { return s.fileType != input.Type }
	switch {
	case input.Type == Unknown && len(sections) == 0 && containsSlurmText(cleaned.File):
		return splitSlurm(input, cleaned)
	case input.Type != Unknown && len(sections) == 0:
		return []Input{cleaned}, nil
	case isEditable(input.Type) && withoutEscapes == input.File && scanner.isOneFile(input, sections, skips):
		return []Input{input}, nil
	case input.Type.IsNodeReport() && len(sections) == 1 && !isOtherType(sections[0]) && len(skips) == 0:
		return []Input{cleaned}, nil
	}
	return groupSections(cleaned, sections, skips)
}

// isEditable reports whether the type is one of Torque or Maui that people write by hand: a qmgr script, maui.cfg, the nodes
// file, a MOM configuration or a #PBS job script. Text in them that a daemon would reject is a finding.
func isEditable(fileType FileType) bool {
	return slices.Contains([]FileType{Qmgr, Maui, Nodes, MOM, Script}, fileType)
}

// isOneFile reports whether input, which has an editable type, is one file rather than a paste, so that its reader must see
// every line. It is false if another type of output occurs, or if a terminal transcript has skipped text, several scripts or an
// unusual prompt. sections are those of a known type, and skips cover the others.
func (s *sectionScanner) isOneFile(input Input, sections []section, skips []Skip) bool {
	isShellScript := input.Type == Script || strings.HasPrefix(input.File.Text, "#!")
	isOtherOutput := func(other section) bool {
		switch {
		case other.fileType == input.Type:
			return false
		case isShellScript && other.command == "": // its commands and here-documents may resemble anything
			return other.fileType != MauiLog && (!isEditable(other.fileType) || input.Type == Script && other.typedLineCount > 1)
		}
		return true
	}
	hasUnusualPrompt := func(other section) bool {
		return other.hasPromptLine && !paste.IsFenceOrPrompt(paste.TrimReplyPrefix(other.text.Slice(0, 0).Line()))
	}
	isRecognised := func(skip Skip) bool { return skip.Reason != reasonUnknownText }
	scriptCount := 0
	for _, other := range sections {
		if other.fileType == Script {
			scriptCount++
		}
	}
	switch {
	case slices.ContainsFunc(sections, isOtherOutput):
		return false
	case !s.isTranscript:
		return isShellScript || !slices.ContainsFunc(skips, isRecognised)
	}
	return len(skips) == 0 && scriptCount <= 1 && !slices.ContainsFunc(s.sections, hasUnusualPrompt)
}

// applyFileName corrects the type of a section with what the name of its file, or its command, implies. A section
// that shows a key file, torque.cfg or fs.cfg becomes Unknown, and so do lines of a nodes file in a document such as README.
// In a file of another type and without a command, those also become Unknown unless showsNodesFile holds.
func (s *section) applyFileName(input Input) {
	switch {
	case slices.ContainsFunc(strings.Fields(s.command), secret.IsKeyFile):
		s.fileType = Unknown
		s.skipReason = reasonSecretKeys
	case s.fileType == Maui && input.Type == Showconfig && s.command == "" && !strings.Contains(input.File.Text[:min(len(input.File.Text), DetectionPrefixSize)], "(PID:"):
		s.fileType = Showconfig
	case s.fileType == Nodes && isDocumentName(input.File.Name), isOtherConfigName(s.getViewedFile()):
		s.fileType = Unknown
	case s.fileType == Nodes && input.Type != Nodes && s.command == "" && !s.showsNodesFile():
		s.fileType = Unknown
	}
}

// showsNodesFile reports whether the section has a line of a nodes file that cannot be a sentence, or several lines
// of a nodes file.
func (s *section) showsNodesFile() bool {
	nodeCount := 0
	for line := range s.text.Lines() {
		if words := cutComment(strings.Fields(paste.TrimReplyPrefix(line).Text())); isNodesLine(words) {
			nodeCount++
			if nodeCount > 1 || !isAmbiguousNodesLine(words) {
				return true
			}
		}
	}
	return false
}

// listSkippedSections returns a skip for the content lines of each section of Unknown type, and none for a section
// without content. Consecutive skips with the same reason are merged into one line range.
func listSkippedSections(fileName string, sections []section) []Skip {
	var skips []Skip
	isAfterSkip := false
	for _, s := range sections {
		if s.fileType != Unknown {
			isAfterSkip = false
			continue
		}
		first, last, hasContent := s.findContentLines()
		if !hasContent {
			continue
		}
		reason := cmp.Or(s.skipReason, describeCommandOutput(s.command))
		if isAfterSkip && skips[len(skips)-1].Reason == reason {
			skips[len(skips)-1].LastLine = last
		} else {
			skips = append(skips, Skip{File: fileName, FirstLine: first, LastLine: last, Reason: reason})
		}
		isAfterSkip = true
	}
	return skips
}

// groupSections returns one part for each type among sections, and one for each job script. It also returns skips,
// with the scripts after maxPastedScriptCount added. Text that only quotes a nodes file gives no part, and is
// skipped whole.
func groupSections(input Input, sections []section, skips []Skip) ([]Input, []Skip) {
	var parts []Input
	var builders []*partBuilder
	scriptCount := 0
	for _, s := range sections {
		first, last, _ := s.findContentLines()
		if s.fileType == Script {
			scriptCount++
			if scriptCount > maxPastedScriptCount {
				reason := fmt.Sprintf("one file may contain at most %d job scripts", maxPastedScriptCount)
				skips = append(skips, Skip{File: input.File.Name, FirstLine: s.lineIndex + 1, LastLine: max(last, s.lineIndex+1), Reason: reason})
				continue
			}
		}
		index := slices.IndexFunc(parts, func(part Input) bool { return part.Type == s.fileType })
		if index < 0 || s.fileType == Script {
			index = len(parts)
			part := input
			part.Type = s.fileType
			part.IsPasted = true
			part.Skipped = nil
			parts = append(parts, part)
			builders = append(builders, &partBuilder{text: prefixBuilder{original: input.File.Text}})
		}
		if s.command != "" && s.getViewedFile() == "" {
			parts[index].Commands = append(parts[index].Commands, s.command)
		}
		if first > 0 {
			parts[index].lineSpans = append(parts[index].lineSpans, [2]int{first, last})
		}
		builders[index].addSection(s)
	}
	for i, builder := range builders {
		builder.text.writeString("\n")
		if parts[i].Type == Qmgr { // a prompt tells the reader that nobody feeds this text to qmgr
			builder.text.writeString("$\n")
		}
		parts[i].File = &diag.File{Name: input.File.Name, Text: builder.text.String()}
	}
	if len(parts) == 1 && len(skips) == 0 {
		parts[0].lineSpans = nil
	}
	isLoneExample := len(parts) == 1 && parts[0].Type == Nodes && input.Type != Nodes && !slices.ContainsFunc(sections, func(s section) bool { return s.command != "" })
	if isLoneExample { // text that quotes a line of a nodes file
		return nil, []Skip{{File: input.File.Name, Reason: reasonUnknownFile}}
	}
	return parts, skips
}

// CheckLimits returns an error if the input exceeds the size limits of its type, which also hold when it is pasted
// among other output.
func (input Input) CheckLimits() error {
	if !input.Type.IsLiveState() && len(input.File.Text) > diag.MaxFileSize {
		return fmt.Errorf("%s: %w", input.File.Name, diag.ErrTooLarge)
	}
	return input.Type.CheckLimits(input.File)
}
