package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/lang/sbatch"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// CheckLimits returns an error if file has too many statements, tokens, nodes or hosts. Of a job script it counts only the
// directives. It makes one pass and stores nothing for other lines. Parsing allocates hundreds of bytes for each statement, so
// a limit on the file size alone does not bound memory.
func (t FileType) CheckLimits(file *diag.File) error {
	if t.IsSlurm() && len(file.Text) < diag.MaxStatements { // each statement and token takes at least a byte
		return nil
	}
	counter := sizeCounter{fileType: t, hostListLengths: map[string]int{}}
	lines := file.Lines()
	if t == Script {
		lines = slices.Values(qsub.ParseScript(file).Directives)
	}
	if t == SlurmScript {
		lines = slices.Values(sbatch.ParseScript(file).Directives)
	}
	for line := range lines {
		if line.IsBlankOrComment() && !t.IsScript() {
			continue
		}
		if err := counter.addLine(strings.TrimSpace(line.Text())); err != nil {
			lineNumber := strings.Count(file.Text[:line.Start], "\n") + 1 // line.String would index every line of the file
			return fmt.Errorf("%s:%d: %w", file.Name, lineNumber, err)
		}
	}
	return nil
}

// sizeCounter holds the running totals that CheckLimits compares with the limits.
type sizeCounter struct {
	fileType        FileType
	statementCount  int
	tokenCount      int
	nodeCount       int
	hostListLengths map[string]int // by the text before the assignment operator
}

// addLine adds a line to the totals, and returns an error if one then exceeds its limit.
func (c *sizeCounter) addLine(line string) error {
	c.statementCount++
	switch c.fileType {
	case Nodes:
		c.nodeCount++
	case NodeListing, NodeXML:
		c.nodeCount += strings.Count(line, "<Node>")
		if strings.HasPrefix(line, "np =") {
			c.nodeCount++
		}
	case Qmgr:
		c.statementCount += strings.Count(line, ";")
		c.nodeCount += countCreatedNodes(line)
		if err := c.updateHostList(line); err != nil {
			return err
		}
	}
	maxTokens := cmp.Or(fileTypes[c.fileType].maxTokens, defaultMaxTokens)
	if maxTokens != unlimitedTokens {
		c.tokenCount += countTokens(line)
	}
	switch {
	case c.tokenCount > maxTokens:
		return diag.NewLimitError("a file of this type may contain at most %d tokens outside comments", maxTokens)
	case c.nodeCount > hostlist.MaxHosts:
		return hostlist.ErrTooManyNodes
	case c.statementCount > diag.MaxStatements:
		return diag.NewLimitError("a configuration file may contain at most %d statements", diag.MaxStatements)
	}
	return nil
}

// updateHostList tracks the length of acl_hosts or submit_hosts through a qmgr "=", "+=" or "-=", and fails if it exceeds
// hostlist.MaxHosts. It ignores any other line.
func (c *sizeCounter) updateHostList(line string) error {
	target, value, _ := strings.Cut(line, "=")
	if !strings.Contains(target, "_hosts") {
		return nil
	}
	name := strings.TrimRight(target, " \t+-")
	hostCount := strings.Count(value, ",") + 1
	switch target[len(target)-1] {
	case '+':
		c.hostListLengths[name] += hostCount
	case '-':
		c.hostListLengths[name] -= hostCount
	default:
		c.hostListLengths[name] = hostCount
	}
	if c.hostListLengths[name] > hostlist.MaxHosts {
		return hostlist.ErrTooManyHosts
	}
	return nil
}

// countCreatedNodes counts the names after "create node", which may be abbreviated or inside qmgr -c "...".
func countCreatedNodes(line string) int {
	var verb, object string
	command, _, _ := strings.Cut(line, "=")
	for word := range strings.FieldsSeq(command) {
		if verb != "" && isAbbreviation(verb, "create") && isAbbreviation(object, "node") {
			return strings.Count(word, ",") + 1
		}
		verb = strings.TrimLeft(object, `"'`)
		object = word
	}
	return 0
}

// countTokens counts each name, number and punctuation character.
func countTokens(line string) int {
	tokenCount := 0
	inWord := false
	for i := range len(line) {
		c := line[i]
		isWordByte := scan.IsAlphanumeric(c) || c == '_' || c == '-' || c == '.'
		if isWordByte && !inWord || !isWordByte && c != ' ' && c != '\t' {
			tokenCount++
		}
		inWord = isWordByte
	}
	return tokenCount
}
