package source

import (
	"path"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/lang/paste"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// detectLineType returns the type of output that line must belong to, or Unknown if it may continue an output of
// currentType. following is the text after the line.
func detectLineType(currentType FileType, line, following string) FileType {
	text := strings.TrimLeft(line, " ")
	switch {
	case text == "" || text[0] == '\t':
		return Unknown
	case outputline.HasLogTime(text):
		return MauiLog
	case outputline.HasLogLevel(text) && !currentType.IsMauiReport(), outputline.IsFunctionTrace(text) && currentType != Script:
		return MauiLog
	case text[0] == '<':
		return detectXMLType(text, following)
	case strings.HasPrefix(text, "#!/"):
		return Script
	case outputline.ParseShowqSection(text) != "" && (currentType != MauiLog || strings.Contains(text, "JOBS")): // the log has "Active Jobs---"
		return Showq
	}
	if heading := MatchHeading(text); heading != Unknown {
		return heading
	}
	if startsWithQmgr(text) && (currentType != Script || strings.HasPrefix(text, "Qmgr:")) {
		return Qmgr
	}
	if strings.Contains(text, " = ") {
		return Unknown
	}
	return detectTypeByShape(currentType, strings.Fields(text), following)
}

// lastShowconfigParameter starts the last line of showconfig.
const lastShowconfigParameter = "SIMEXITITERATION"

// startsWithQmgr reports whether line is a statement that changes the server, alone or after "qmgr -c" or qmgr's prompt.
func startsWithQmgr(line string) bool {
	firstWord, rest, _ := strings.Cut(line, " ")
	switch {
	case firstWord == "Qmgr:":
		return changesServer("qmgr " + rest)
	case firstWord == "sudo" || path.Base(firstWord) == "qmgr" || firstWord == "echo":
		return changesServer(line)
	}
	return isAbbreviation(firstWord, "create", "set", "unset", "delete") && isQmgrStatement(strings.Fields(line))
}

// StartsOtherOutput reports whether a line of maui.log would be detected as the start of another output. following
// is the text after the line.
func StartsOtherOutput(line, following string) bool {
	lineType := detectLineType(MauiLog, line, following)
	command, _ := paste.FindCommand(line)
	return lineType != Unknown && lineType != MauiLog || lineType == Unknown && (command != "" || findOutputByLine(strings.TrimSpace(line)) != nil)
}

// detectTypeByShape returns the type of output that a line must belong to, judged by the form of its words and of the
// text following it. It returns Unknown if the line may continue an output of currentType.
func detectTypeByShape(currentType FileType, words []string, following string) FileType {
	if len(words) == 0 {
		return Unknown
	}
	next := strings.TrimLeft(following, " \t\r\n>")
	name, _, _ := strings.Cut(words[0], "[")
	_, isQueueRow := outputline.ParseQueueRow(words)
	switch {
	case len(words) == 1 && strings.HasPrefix(next, "state = "):
		return NodeListing
	case len(words) == 2 && (strings.TrimSuffix(name, ":") == "Queue" || strings.TrimSuffix(name, ":") == "Server") && strings.Contains(getFirstLine(next), " = "):
		return QueueListing
	case len(words) == 2 && name == "server:" && HasWordPrefix(next, "Queue Memory"), isQueueRow:
		return QueueTable
	case len(words) == 1 || currentType == MauiLog && name != strings.ToUpper(name) && !strings.HasPrefix(words[1], "np="):
	case outputline.IsDiagnoseNodeRow(words):
		return DiagnoseNodes
	case outputline.IsShowqRow(words) && currentType != MauiLog:
		return Showq
	case isNodesLine(words) && currentType != Script:
		return Nodes
	case name != "" && name[0] == '$' && schema.Lookup(schema.MOM, name) != nil:
		return MOM
	case currentType != Showconfig && schema.Lookup(schema.Parameter, name) != nil:
		return Maui
	}
	return Unknown
}

func getFirstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// detectXMLType returns JobXML if line starts the output of qstat -x, NodeXML for pbsnodes -x, and otherwise Unknown.
// following is the text after the line.
func detectXMLType(line, following string) FileType {
	const prefixLength = 200
	prefix := line[:min(len(line), prefixLength)]
	if strings.HasPrefix(line, "<?xml") || strings.TrimSpace(prefix) == "<Data>" {
		prefix += following[:min(len(following), prefixLength)]
	}
	switch {
	case strings.Contains(prefix, "<Job>"):
		return JobXML
	case strings.Contains(prefix, "<Node>"):
		return NodeXML
	}
	return Unknown
}
