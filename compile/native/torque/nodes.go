package torque

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/nodes"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// The consequences of errors in the nodes file.
const (
	serverDoesNotStart = "pbs_server refuses to start"
	nodeIsDropped      = "pbs_server leaves the node out"
)

// maxPropertyCount limits memory use: each node of a host range gets its own copy of the properties.
const maxPropertyCount = 40 * hostlist.MaxHosts

// nodesFileReader reads server_priv/nodes.
type nodesFileReader struct {
	reader
	expandedHostCount int // hosts that ranges have expanded to, with duplicates
	propertyCount     int // summed over all hosts
}

// ReadNodes reads the nodes file. A line that would stop pbs_server from starting is logged, and then
// read as it was probably intended, so that the rest of the site can still be checked.
func ReadNodes(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File) error {
	r := nodesFileReader{cluster: cluster, log: log, file: file}
	cluster.LoadedComponents |= policy.NodesComponent
	r.checkByteOrderMark(diag.Error, serverDoesNotStart)
	var previous nodes.Line
	for line := range nodes.Parse(file) {
		entryCount := len(*log)
		if line.IsContinuationOf(previous) {
			finding := newFinding(RuleMangled, line.Name, "this looks like the wrapped end of the line above, and pbs_server takes %.40q for a node", line.Name.Text())
			r.logStatement(policy.Misread, withHelp(withSeverity(diag.Warning, finding), "join the lines; if it is a node, give it np="))
		}
		previous = line
		if err := r.readLine(line); err != nil {
			return fmt.Errorf("%s: %w", line.Range, err)
		}
		if len(*log) == entryCount {
			log.AddApplied(line.Range)
		}
	}
	return nil
}

// newFatalFinding returns the finding for an error that stops pbs_server from starting.
func newFatalFinding(source diag.Range, cause, help string, fix ...diag.Edit) *diag.Finding {
	return withHelp(newFinding(RuleNodesFatal, source, "%s, so "+serverDoesNotStart, cause), help, fix...)
}

// logFatalError logs a fault in the nodes file that stops pbs_server from starting. cause starts the message.
func (r *nodesFileReader) logFatalError(source diag.Range, cause, help string, fix ...diag.Edit) {
	r.logStatement(policy.Refused, newFatalFinding(source, cause, help, fix...))
}

// readLine adds the nodes that one line defines, and logs its faults. It returns an error only if a limit is
// exceeded.
func (r *nodesFileReader) readLine(line nodes.Line) error {
	if line.Comment.IsValid() {
		replacement := line.Comment.Text()
		if body := line.Range.Slice(0, line.Comment.Start-line.Range.Start).Trim(); body.Len() > 0 {
			replacement += "\n" + body.Text()
		}
		r.logFatalError(line.Comment, "a comment must begin in the first column", "give the comment a line of its own", diag.Edit{Range: line.Range, Text: replacement})
	}
	if line.Range.Len() > nodes.MaxLineLength {
		r.logFatalError(line.Name, fmt.Sprintf("the line is longer than %d bytes", nodes.MaxLineLength), "give the node fewer properties")
	}
	if line.Name.Len() == 0 {
		return nil
	}
	pattern, isTimeShared := strings.CutSuffix(line.Name.Text(), ":ts")
	hosts, err := r.expandHosts(pattern, line.Name)
	if hosts == nil {
		return err
	}
	r.propertyCount += len(hosts) * len(line.Properties)
	if r.propertyCount > maxPropertyCount {
		return diag.NewLimitError("the nodes may have at most %d properties in all", maxPropertyCount)
	}
	template := policy.Node{Range: line.Name}
	if isTimeShared {
		template.Set(setting.Node.Ntype.NewSetting("time-shared", line.Name))
	}
	isAccepted := r.readNodeAttributes(&template, line.Attributes)
	r.readProperties(&template, line.Properties)
	if isAccepted {
		r.addNodes(hosts, template)
	}
	return nil
}

// expandHosts expands a node name, and logs one that pbs_server rejects: it supports one range per name, of the form
// [01-16]. The result is nil if the name cannot be expanded. The error is for too many nodes.
func (r *nodesFileReader) expandHosts(pattern string, source diag.Range) ([]string, error) {
	if !nodes.IsValue(strings.ReplaceAll(pattern, ":", ".")) || !qmgr.IsName(pattern[:1]) {
		r.logFatalError(source, fmt.Sprintf("%.40q is not a node's name", source.Text()), "a name begins with a letter, and has letters, digits and - . _")
		return nil, nil
	}
	if !strings.ContainsAny(pattern, "[],") {
		return []string{pattern}, nil
	}
	hosts, err := hostlist.Expand(pattern)
	r.expandedHostCount += len(hosts)
	if r.expandedHostCount > hostlist.MaxHosts || errors.Is(err, hostlist.ErrTooManyHosts) {
		return nil, hostlist.ErrTooManyNodes
	}
	_, afterBracket, _ := strings.Cut(pattern, "[")
	numberRange, _, _ := strings.Cut(afterBracket, "]")
	switch {
	case err != nil:
		r.logStatement(policy.Refused, newFinding(RuleNodeDropped, source, "%v, so these nodes are not defined", err))
	case strings.Contains(pattern, ",") || strings.Count(pattern, "[") != 1 || !strings.Contains(numberRange, "-"):
		r.logFatalError(source, "a name may hold one range such as [01-16], and no comma", "write a line for each range")
	}
	return hosts, nil
}

// readNodeAttributes stores attributes in node, and logs their faults. Run-time attributes such as state go to node.State. It
// returns false, and reads no further, if pbs_server drops the node because of one.
func (r *nodesFileReader) readNodeAttributes(node *policy.Node, attributes []nodes.Attribute) bool {
	for _, attribute := range attributes {
		name := attribute.Name.Text()
		text := attribute.Value.Text()
		entry := schema.Lookup(schema.Node, name)
		releaseFinding, isRefused := r.checkRelease(schema.Node, name, attribute.Name, RuleNodeDropped, nodeIsDropped)
		switch {
		case attribute.HasSpaceBeforeEquals:
			replacement := name + "=" + text
			finding := newFinding(RuleNodeDropped, attribute.Range, "a space comes before =, so "+nodeIsDropped)
			r.logStatement(policy.Refused, withHelp(finding, "write "+replacement, diag.Edit{Range: attribute.Range, Text: replacement}))
			return false
		case entry == nil:
			finding := newUnknownNameFinding(schema.Node, name, attribute.Name, nodeIsDropped)
			finding.Rule = RuleNodeDropped
			r.logStatement(policy.Refused, finding)
			return false
		case isRefused:
			r.logStatement(policy.Refused, releaseFinding)
			return false
		case releaseFinding != nil:
			r.logStatement(policy.Applied, releaseFinding)
		case !isNodesFileValue(entry, text):
			r.logFatalError(attribute.Range, fmt.Sprintf("%.40q is not a value", text), "put spaces between attributes, and no quotes")
			continue
		}
		value, err := decodeValue(entry, text)
		if err == nil {
			err = checkConstraints(entry, value)
		}
		switch {
		case err != nil:
			r.logStatement(policy.Refused, newFinding(RuleNodeDropped, attribute.Value, "%v, so "+nodeIsDropped, err))
			return false
		case IsRuntimeState(entry):
			node.State.Set(policy.Setting{Name: entry.Name, Value: policy.Text(text), Range: attribute.Value})
		default:
			r.setAndLogOverride(&node.Settings, newSetting(entry.Name, value, attribute.Value))
		}
	}
	return true
}

// readProperties stores words as the node's properties. A word with ",", ":" or ";" is a fatal error,
// and is then read as several properties.
func (r *nodesFileReader) readProperties(node *policy.Node, words []diag.Range) {
	var properties policy.List
	var ranges []diag.Range
	for _, word := range words {
		if text := word.Text(); !nodes.IsWord(text) {
			var fix []diag.Edit
			if nodes.IsValue(text) {
				fix = []diag.Edit{{Range: word, Text: strings.TrimSpace(strings.ReplaceAll(text, ",", " "))}}
			}
			r.logFatalError(word, fmt.Sprintf("%.40q is not a property", text), "put spaces between properties, and use only letters, digits and - . _", fix...)
		}
		for _, property := range word.FieldsAny(",:;") {
			if nodes.IsWord(property.Text()) {
				properties = append(properties, property.Text())
				ranges = append(ranges, property)
			}
		}
	}
	if len(properties) > 0 {
		list := setting.Node.Properties.NewSetting(properties, ranges[0].Through(ranges[len(ranges)-1]))
		list.ItemRanges = ranges
		r.setAndLogOverride(&node.Settings, list)
	}
}

// addNodes adds a copy of template for each host. At the first host that the file already defines, it logs a fatal
// error and stops.
func (r *nodesFileReader) addNodes(hosts []string, template policy.Node) {
	for _, host := range hosts {
		if existing := r.cluster.Nodes.Get(host); existing != nil && existing.Range.File == r.file {
			finding := newFatalFinding(template.Range, fmt.Sprintf("node %q is listed twice", host), "keep one line for each node")
			finding.Related = []diag.Related{{Range: existing.Range, Message: "first listed here"}}
			r.logStatement(policy.Refused, finding)
			return
		}
		r.cluster.Nodes.Put(host, &policy.Node{
			Name:     host,
			Range:    template.Range,
			Settings: cloneSettings(template.Settings),
			State:    cloneSettings(template.State),
		})
	}
}

// cloneSettings makes a deep copy, because a later qmgr command may change a list of one node in place.
func cloneSettings(settings policy.Settings) policy.Settings {
	clone := slices.Clone(settings)
	for i := range clone {
		if list, ok := clone[i].Value.(policy.List); ok {
			clone[i].Value = slices.Clone(list)
			clone[i].ItemRanges = slices.Clone(clone[i].ItemRanges)
		}
	}
	return clone
}
