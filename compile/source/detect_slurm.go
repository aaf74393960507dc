package source

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// slurmLineTypes are the types that isSlurmLine tells apart. The first wins a tie.
var slurmLineTypes = []FileType{SlurmConf, SlurmGres, SlurmCgroup, SlurmTopology, SlurmDBD, SlurmDump}

// findSlurmTypeByName returns the type that Slurm gives a file with that base name, or Unknown.
func findSlurmTypeByName(name string) FileType {
	for fileType := SlurmConf; fileType.IsSlurm(); fileType++ {
		if name == fileType.FileName() {
			return fileType
		}
	}
	return Unknown
}

// detectSlurmType returns the Slurm type that more than half of the first 100 statements of text have. It returns
// Unknown if there is none, and for a shell script or the output of a command.
func detectSlurmType(text string) FileType {
	const maxLineCount = 100
	if strings.HasPrefix(text, "#!") {
		return Unknown
	}
	var lineCounts [FileTypeCount]int
	lineCount := 0
	for line := range slurmconf.Lines(&diag.File{Text: text}) {
		if _, _, isInclude := slurmconf.CutInclude(line); isInclude || isOnlyDecoration(line.Text) {
			continue
		}
		line = line.From(len(line.Text) - len(paste.StripDecorations(line.Text)))
		for _, fileType := range slurmLineTypes {
			if isSlurmLine(fileType, line) {
				lineCounts[fileType]++
			}
		}
		lineCount++
		if lineCount == maxLineCount {
			break
		}
	}
	if mostLines := slices.Max(lineCounts[:]); 2*mostLines > lineCount && findSlurmOutput(text) == nil {
		return FileType(slices.Index(lineCounts[:], mostLines))
	}
	return Unknown
}

// containsSlurmText reports whether a file of no known type has at least two lines in the syntax of Slurm's files, or
// the output of one of its commands. A shell script or a README never does.
func containsSlurmText(file *diag.File) bool {
	const minLineCount = 2
	lineCount := 0
	for line := range file.Lines() {
		text := slurmconf.NewSpan(paste.TrimReplyPrefix(line).Text(), line)
		if slices.ContainsFunc(slurmLineTypes, func(fileType FileType) bool { return isSlurmLine(fileType, text) }) {
			lineCount++
		}
	}
	return (lineCount >= minLineCount || findSlurmOutput(file.Text) != nil) && !strings.HasPrefix(file.Text, "#!") && !isDocumentName(file.Name)
}

// findSlurmOutput returns the description of the Slurm command whose output is in text, or nil. It looks at the first
// occurrence of each marker text of slurmOutputs, and ignores one in a comment.
func findSlurmOutput(text string) *unreadOutput {
	for index := range slurmOutputs {
		for _, marker := range slurmOutputs[index].markers {
			if offset := strings.Index(text, marker); offset >= 0 && !strings.Contains(text[strings.LastIndexByte(text[:offset], '\n')+1:offset], "#") {
				return &slurmOutputs[index]
			}
		}
	}
	return nil
}

// isSlurmLine reports whether line starts as a line of a file of the given type does.
func isSlurmLine(fileType FileType, line slurmconf.Span) bool {
	if fileType == SlurmDump {
		entity, name, _ := strings.Cut(strings.TrimSpace(line.Text), " - ")
		return slices.Contains([]string{"QOS", "Cluster", "Parent", "Account", "User"}, entity) && (strings.HasPrefix(name, "'") || name != "" && !strings.Contains(name, " "))
	}
	pair, rest, isPair := slurmconf.CutPair(line)
	if !isPair {
		return false
	}
	key := pair.Key.Text
	startsWith := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(other string) bool { return strings.EqualFold(key, other) })
	}
	// Only a record has a second key, which tells the NodeName of gres.conf from that of slurm.conf.
	secondPair, _, hasSecondPair := slurmconf.CutPair(rest)
	hasGresKey := hasSecondPair && schema.Lookup(schema.SlurmGres, secondPair.Key.Text) != nil && schema.Lookup(schema.SlurmNode, secondPair.Key.Text) == nil
	// Shell scripts and other programs have keys such as LOGFILE and pidfile.
	hasParameter := func(scope schema.Scope) bool {
		return key != strings.ToUpper(key) && key != strings.ToLower(key) && schema.Lookup(scope, key) != nil
	}
	switch fileType {
	case SlurmConf:
		return schema.FindSlurmRecord(key) != "" && !hasGresKey || hasParameter(schema.SlurmConf)
	case SlurmGres:
		return startsWith("AutoDetect") || startsWith("NodeName", "Name") && hasGresKey
	case SlurmCgroup:
		return hasParameter(schema.SlurmCgroup)
	case SlurmTopology:
		return startsWith("SwitchName", "BlockName", "BlockSizes", "RingName")
	}
	return hasParameter(schema.SlurmDBD)
}
