package qp

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/mom"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// annotator copies the comments of native files, and the results of their ineffective lines, into the comments of
// a policy.
type annotator struct {
	hasMOM bool // the policy holds the MOM configuration
	ImportResult
	lineIndex
	heading []string
	footer  []string // comments that belong to no item
	ignores []ignoreDirective
}

// formatComment returns text as one comment line, without control characters. Text that would be read as a "# qpolicy:"
// directive gets a prefix that disables it.
func formatComment(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
	if strings.HasPrefix(strings.TrimSpace(text), directivePrefix) {
		text = "(not in force) " + text
	}
	return "# " + text
}

// formatParagraph wraps text into comment lines.
func formatParagraph(text string) []string {
	lines := wrapWords(strings.Fields(text), " ", maxLineWidth-len("  # "))
	for i, line := range lines {
		lines[i] = formatComment(line)
	}
	return lines
}

// annotateFile copies the comments of file into the policy, with a comment for each line that does not take effect as written.
// For a file that a policy cannot hold, it adds a comment that says so. It skips mom.hosts, and slurmdbd.conf and
// job_submit.lua, which the heading names.
func (a *annotator) annotateFile(file *nativeFile) {
	switch file.kind {
	case source.MOM:
		switch {
		case !a.hasMOM:
			a.quoteUnimportedFile(file, "Not carried: a mom block cannot hold every line of the MOM's config. Keep "+file.Name+" as it is.")
		case path.Base(file.Name) != mom.HostMapFileName:
			a.annotateLines(file)
		}
	case source.SlurmDBD, source.SlurmSubmitScript: // the heading names them
	case source.Script, source.SlurmScript, source.Rules:
		a.addComments(nil, formatParagraph("Not carried: "+file.Name+" is not part of a policy."))
	default:
		a.annotateLines(file)
	}
}

// quoteUnimportedFile adds reason and each statement of file as comments at the end of the policy, and counts the
// statements in UnsupportedLineCount.
func (a *annotator) quoteUnimportedFile(file *nativeFile, reason string) {
	lines := formatParagraph(reason)
	for _, line := range file.listLines() {
		if line.statement != "" {
			lines = append(lines, line.formatAsComment())
			a.UnsupportedLineCount++
		}
	}
	a.addComments(nil, lines)
}

// annotateLines attaches each comment of file, and an explanation of each line that does not take effect as written, to
// the item that its statement became. It also records the "# qpolicy:" directives. It drops boilerplate, and the
// comments of command output and of key files.
func (a *annotator) annotateLines(file *nativeFile) {
	// Other types are command output, so their comments are not the admin's.
	isHandWritten := slices.Contains([]source.FileType{source.Qmgr, source.Nodes, source.Maui, source.MOM}, file.kind) && (file.kind != source.MOM || file.generated == nil) ||
		file.kind.IsSlurm() && file.kind != source.SlurmDump && file.generated == nil
	isHandWritten = isHandWritten && !secret.IsKeyFile(file.Name)
	var disabledLines []string         // the commented-out lines of a Slurm file
	var pending, commentBlock []string // comments for the next statement; those since the last blank line
	hasSeenStatement := false
	for _, line := range file.listLines() {
		isDirective := false
		if isHandWritten && line.statement == "" {
			isDirective = a.recordDirective(line)
		}
		if !isHandWritten || isDirective || file.isBoilerplate(line.comment) {
			line.comment = ""
		}
		if file.kind.IsSlurm() && line.statement == "" {
			var disabled string
			if line.comment, disabled = classifySlurmComment(line.comment); disabled != "" {
				disabledLines = append(disabledLines, commentBlock...)
				disabledLines = append(disabledLines, formatComment(disabled))
				commentBlock = nil
			}
		}
		switch {
		case line.statement != "":
			if !hasSeenStatement && (file.kind == source.Maui || file.kind == source.SlurmConf) && len(commentBlock) > 1 { // probably the file's header, not a comment on the first setting
				commentBlock = a.attachParagraph(file, removeSampleSettings(commentBlock), hasSeenStatement)
			}
			a.annotateStatement(file, line, append(pending, removeSampleSettings(commentBlock)...))
			pending = nil
			commentBlock = nil
			hasSeenStatement = true
		case line.comment != "":
			commentBlock = append(commentBlock, formatComment(line.comment))
		case line.isBlank && len(commentBlock) > 0:
			pending = append(pending, a.attachParagraph(file, removeSampleSettings(commentBlock), hasSeenStatement)...)
			commentBlock = nil
		}
	}
	if rest := slices.Concat(pending, removeSampleSettings(commentBlock)); len(rest) > 0 {
		a.addComments(a.findCommentedOutDeclaration(file, rest), rest)
	}
	a.addComments(nil, disabledLines)
}

// attachParagraph adds the comment lines of a paragraph to the declaration that its commented-out statements name, to
// the footer, or, before the file's first statement, to the heading. It returns lines if they belong to the next
// statement instead, and otherwise nil.
func (a *annotator) attachParagraph(file *nativeFile, lines []string, hasSeenStatement bool) []string {
	switch subject := a.findCommentedOutDeclaration(file, lines); {
	case len(lines) == 0:
	case subject != nil:
		a.addComments(subject, lines)
	case isCommentedOut(lines[len(lines)-1]):
		a.addComments(nil, lines)
	case !hasSeenStatement && file.kind != source.Nodes:
		a.heading = slices.Concat(a.heading, []string{"#", formatComment("From " + path.Base(file.Name) + ":")}, lines)
	default:
		return lines
	}
	return nil
}

// isCommentedOut reports whether a comment line, which must start with "# ", looks like a statement of qmgr, maui.cfg or the
// nodes file rather than prose.
func isCommentedOut(line string) bool {
	words := strings.Fields(line)[1:]
	if len(words) < 2 {
		return false
	}
	name, _, _ := strings.Cut(words[0], "[")
	isQmgrCommand := slices.Contains([]string{"set", "unset", "create", "delete"}, words[0]) && slices.Contains([]string{"queue", "server", "node"}, words[1])
	isParameter := schema.Lookup(schema.Parameter, name) != nil && (len(words) < 5 || name != words[0])
	return isQmgrCommand || isParameter || strings.HasSuffix(name, "CFG") || strings.HasPrefix(words[1], "np=")
}

// findCommentedOutDeclaration returns the declaration that all the commented-out statements in lines name, or nil. Lines of prose are
// ignored.
func (a *annotator) findCommentedOutDeclaration(file *nativeFile, lines []string) (subject *item) {
	for _, line := range lines {
		if isCommentedOut(line) {
			object := a.findDeclaration(line[len("# "):], file.kind)
			if object == nil || subject != nil && object != subject {
				return nil
			}
			subject = object
		}
	}
	return subject
}

// annotateStatement attaches leadingComments, the line's own comment, and why it does not take effect as written, if so, to the
// item that line became, or else to the footer. It counts such a line, and binds the preceding ignore directives to this
// statement.
func (a *annotator) annotateStatement(file *nativeFile, line sourceLine, leadingComments []string) {
	node := a.findItem(line, file.kind)
	results := a.reportIneffectiveLine(file, line, node)
	for i := len(a.ignores) - 1; i >= 0 && a.ignores[i].file == file.Name && a.ignores[i].line == 0; i-- {
		a.ignores[i].lineLocation = line.lineLocation
		a.ignores[i].nearestItem = node
	}
	switch trailingComment := formatComment(line.comment); {
	case line.comment == "" || len(results) > 0: // results quote the line, with its comment
	case file.kind == source.Nodes:
		leadingComments = append(leadingComments, formatComment(strings.Fields(line.statement)[0]+": "+line.comment))
	case node != nil && node.trailingComment == "" && a.paths[line.lineLocation] != nil:
		node.trailingComment = trailingComment
	default:
		leadingComments = append(leadingComments, trailingComment)
	}
	if node == nil && len(leadingComments) > 0 && len(results) == 0 {
		leadingComments = append(leadingComments, sourceLine{lineLocation: line.lineLocation, statement: line.statement}.formatAsComment())
	}
	a.addComments(node, append(leadingComments, results...))
}

// reportIneffectiveLine returns comment lines that give the reasons why line does not take effect as written, and then quote
// it. It counts such a line in IneffectiveLineCount or UnsupportedLineCount. It returns nil for any other line, and for one
// whose faulty text is in the policy, where check reports it. node is the item that the line became, or nil.
func (a *annotator) reportIneffectiveLine(file *nativeFile, line sourceLine, node *item) []string {
	var reasons []string
	count := &a.IneffectiveLineCount
	for _, entry := range file.results[line.line] {
		if entry.Status != policy.Misread && entry.Status != policy.Overridden && a.isImported(entry.Range) &&
			(!file.kind.IsSlurm() || node != nil && strings.Contains(node.formatInline(), entry.Range.Text())) { // Slurm's reader repairs some values
			continue // check reports it in the policy
		}
		label := strings.ToUpper(string(entry.Status[:1])) + string(entry.Status[1:])
		if entry.Status == policy.Unsupported {
			label = "Not carried"
			count = &a.UnsupportedLineCount
		}
		if line.hasSecret { // the message may quote the line
			entry.Message = ""
		}
		entry.Message = strings.ReplaceAll(entry.Message, file.Name+":", path.Base(file.Name)+":")
		if reason := label + ": " + cmp.Or(entry.Message, "check the original file for the reason"); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	*count++
	var lines []string
	for _, reason := range reasons {
		lines = append(lines, formatParagraph(reason)...)
	}
	return append(lines, line.formatAsComment())
}

// addComments adds comment lines above an item, or at the end of the policy if there is none.
func (a *annotator) addComments(node *item, lines []string) {
	switch {
	case len(lines) == 0:
	case node == nil:
		a.footer = append(append(a.footer, ""), lines...)
	default:
		node.leadingComments = append(node.leadingComments, lines...)
	}
}
