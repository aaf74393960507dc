package gate

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
)

// Earlier releases wrote "unknown:HASH", where HASH was computed from the message of the gap. This file
// reconstructs those messages from a gap's topic and subject, so that such entries keep matching. Its strings
// are hash inputs and are never printed: do not reword them.

const legacyKeyPrefix = "unknown:"

// legacyIndex finds the legacy keys of gaps. The zero value is for a file that has no legacy key.
type legacyIndex struct {
	hasKeys bool
	// messages holds the comments that --acknowledge wrote above legacy keys, where the hash confirms them.
	messages []string
}

// newLegacyIndex notes whether entries have keys of the form that earlier releases wrote, "unknown:HASH", and
// collects the messages above them.
func newLegacyIndex(entries []Acknowledgement) legacyIndex {
	var index legacyIndex
	for _, entry := range entries {
		hash, isUnknown := strings.CutPrefix(entry.Key, legacyKeyPrefix)
		if !isUnknown || strings.Contains(hash, ":") {
			continue
		}
		index.hasKeys = true
		if hashKeyInput(entry.comment) == hash {
			index.messages = append(index.messages, entry.comment)
		}
	}
	return index
}

// listKeys returns the keys that an earlier release can have written for gap. It returns nil if gap is nil, or if the file has
// no key of that form.
func (index legacyIndex) listKeys(gap *behavior.Edit) []string {
	if gap == nil || !index.hasKeys {
		return nil
	}
	messages := []string{reconstructMessage(gap)}
	if gap.Topic == behavior.UnsupportedStatement {
		messages = index.listStatementMessages(gap)
	}
	keys := make([]string, len(messages))
	for i, message := range messages {
		keys[i] = legacyKeyPrefix + hashKeyInput(message)
	}
	return keys
}

// reconstructMessage returns the text that earlier releases hashed into the key of gap, which must not be an unsupported
// statement. It is "" for a topic that they did not have.
func reconstructMessage(gap *behavior.Edit) string {
	missingSuffix := ": not among the files of the " + gap.Side + " site"
	return map[behavior.Topic]string{
		behavior.SettingDifference:   gap.Subject + ", which the proof does not cover",
		behavior.NoServer:            "which jobs are accepted: neither site has the server's queues",
		behavior.MissingServer:       "the server and its queues" + missingSuffix,
		behavior.MissingMaui:         "maui.cfg" + missingSuffix,
		behavior.MissingNodes:        "the nodes" + missingSuffix,
		behavior.MoabConfiguration:   "what Moab does: its file is read only as far as Maui's names go",
		behavior.HiddenProcct:        `whether both sites have this limit: "print server" does not show procct`,
		behavior.IncompletePlacement: fmt.Sprintf("which jobs of queue %q can start, and where: the proof does not cover them all", gap.Subject),
		behavior.TooManyRegions:      fmt.Sprintf("the way of some jobs for queue %q: its limits cut the requests into too many kinds", gap.Subject),
		behavior.PartialQueue:        "the way of some jobs: only part of this queue's settings is known",
		behavior.JobTypeFilter:       "the way of some jobs: this tells jobs apart by their type",
		behavior.SubmitHostFilter:    "the way of some jobs: this tells jobs apart by the host that submits them",
		behavior.NonNumericLimit:     "the way of some jobs: this limit is not a number",
	}[gap.Topic]
}

// statementTemplate is a legacy message for unsupported statements.
type statementTemplate struct {
	rule        string // the rule that reports the statement
	linePattern string // a regular expression that the statement's line matches; "" for any line
	// message may contain {name}, for text that occurs in the line, and {any}, for arbitrary text.
	message string
}

var statementTemplates = []statementTemplate{
	{rule: "", linePattern: `^#?[A-Z]{2}`, message: "this setting is not modelled"},
	{rule: "", linePattern: `^[^A-Z#]|^[A-Z][^A-Z]`, message: "the line is PBS Pro's"},
	{rule: "pbs-pro-file", message: "this file is for PBS Pro or OpenPBS, not Torque: it has {name}"},
	{rule: "pbs-pro-file", message: "this file is for PBS Pro or OpenPBS, not Torque: it has {name} objects"},
	{rule: "torque-unmodelled", linePattern: `\$`, message: "the command depends on a variable, so it was not read"},
	{rule: "torque-unmodelled", message: `"{name}" belongs to another release or build of Torque, and was not read`},
	{rule: "torque-unmodelled", message: "what -= leaves of {name} is not known, so the line was not read"},
	{rule: "torque-unmodelled", message: "{any}, so {name} was not read"},
	{rule: "torque-unmodelled", message: `node "{name}" is reported but not among the site's nodes, so its report was not read`},
	{rule: "moab-file", message: "this file is Moab's: only the settings that Maui shares are read, and its lines are not checked"},
	{rule: "maui-not-modelled", linePattern: `<%|\{[{%]|\$\{|@\w+@`, message: "this line has a template placeholder, so it is not checked"},
	{rule: "maui-not-modelled", linePattern: `^#INCLUDE`, message: "{name} is not read, though its lines override this file's: {any}"},
	{rule: "maui-not-modelled", message: "the operator of {name} in {any} is not modelled: it counts as a plain entry"},
	{rule: "maui-not-modelled", message: "the operator of {name} is not modelled: it counts as ="},
	{rule: "maui-not-modelled", linePattern: `^SR`, message: "showconfig leaves out a reservation's period and the marks of its access lists, so it is not modelled"},
	{rule: "maui-not-modelled", linePattern: `^QOS`, message: "showconfig gives this QOS a number and no name, so it is not modelled"},
	{rule: "maui-not-modelled", linePattern: `^\w+\[\w*\] [^=]*$`, message: "showconfig prints several values under this one index, and only the first is modelled"},
}

// listStatementMessages returns the texts that earlier releases can have hashed into the key of gap, an unsupported statement.
// It fills {name} with each token of the line. Text that it cannot reconstruct is taken from index.messages.
func (index legacyIndex) listStatementMessages(gap *behavior.Edit) []string {
	line := gap.Subject
	tokens := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(` =,"`, r) })
	var messages []string
	for _, template := range statementTemplates {
		if template.rule != gap.Rule || !regexp.MustCompile(template.linePattern).MatchString(line) {
			continue
		}
		message := "only on the " + gap.Side + " site: " + template.message
		if !strings.Contains(message, "{name}") {
			messages = append(messages, message)
			continue
		}
		for _, token := range append(tokens, gap.Range.Text()) {
			messages = append(messages, strings.Replace(message, "{name}", token, 1))
		}
		placeholders := strings.NewReplacer(`\{name\}`, "(.+?)", `\{any\}`, ".*")
		pattern := regexp.MustCompile("^" + placeholders.Replace(regexp.QuoteMeta(message)) + "$")
		for _, recorded := range index.messages {
			if match := pattern.FindStringSubmatch(recorded); match != nil && strings.Contains(strings.ToLower(line), strings.ToLower(match[1])) {
				messages = append(messages, recorded)
			}
		}
	}
	return messages
}
