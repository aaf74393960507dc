// Package qmgr formats the Torque part of a cluster as a qmgr script and a nodes file.
package qmgr

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// scriptWriter accumulates a script, and the errors of the commands that a script cannot express.
type scriptWriter struct {
	text   strings.Builder
	errors []error
}

// FormatScript returns the commands that give a new pbs_server the cluster's queues and attributes, in the layout of "print
// server", and the node notes that the nodes file cannot hold. A partial queue gets no create command. A command that
// CheckScript rejects is replaced by a comment.
func FormatScript(cluster *policy.Cluster) string { return buildScript(cluster).text.String() }

// CheckScript fails if the cluster has a name or a value that a qmgr script cannot express.
func CheckScript(cluster *policy.Cluster) error { return errors.Join(buildScript(cluster).errors...) }

// buildScript returns a scriptWriter with the qmgr script of cluster, and an error for each command that it had to leave out.
func buildScript(cluster *policy.Cluster) *scriptWriter {
	w := &scriptWriter{}
	w.text.WriteString(emit.Header)
	for _, queue := range cluster.Queues.All() {
		w.text.WriteString("\n")
		if !queue.Partial {
			w.writeRequest(qmgr.Request{Verb: qmgr.Create, Object: string(schema.Queue), Name: queue.Name})
		}
		w.writeSettings(schema.Queue, queue.Name, queue.Settings)
	}
	if len(cluster.Server) > 0 {
		w.text.WriteString("\n")
		w.writeSettings(schema.Server, "", cluster.Server)
	}
	for _, node := range cluster.Nodes.All() {
		if note := setting.Node.Note.Find(node.Settings); note != nil && needsQmgr(*note) {
			w.writeSettings(schema.Node, node.Name, policy.Settings{*note})
		}
	}
	return w
}

// writeSettings writes one command for each scalar and for each list item. The attributes are in the order of getSortKey, with their
// explanations as comments.
func (w *scriptWriter) writeSettings(scope schema.Scope, name string, settings policy.Settings) {
	ordered := slices.Clone(settings)
	slices.SortStableFunc(ordered, func(a, b policy.Setting) int { return cmp.Compare(getSortKey(a.Name), getSortKey(b.Name)) })
	var previousExplanation string
	for _, current := range ordered {
		if current.Explanation != "" && current.Explanation != previousExplanation {
			w.text.WriteString(FormatComment(current.Explanation))
		}
		previousExplanation = current.Explanation
		items, isList := current.Value.(policy.List)
		if !isList {
			items = policy.List{current.Value.String()}
		}
		operator := qmgr.Assign
		for _, item := range items {
			w.writeRequest(qmgr.Request{Verb: qmgr.Set, Object: string(scope), Name: name, Attribute: current.Name, Operator: operator, Value: item})
			operator = qmgr.Add
		}
	}
}

// writeRequest writes one command. If qmgr's syntax cannot express it, it writes a comment instead, and records the error in w.errors.
func (w *scriptWriter) writeRequest(request qmgr.Request) {
	line, err := request.FormatLine()
	if err != nil {
		w.errors = append(w.errors, err)
		w.text.WriteString(formatOmission(err))
		return
	}
	w.text.WriteString(line + "\n")
}

// Placeholders in attributeOrder.
const (
	otherAttributes = ""
	aclEnableSuffix = "_enable"
)

// attributeOrder makes pbs_server accept each command, fills an access list before it is enabled, and
// sets a queue's limits before it accepts jobs.
var attributeOrder = []string{
	setting.Queue.QueueType.Name,
	setting.Queue.RouteDestinations.Name,
	otherAttributes,
	aclEnableSuffix,
	setting.Queue.Enabled.Name,
	setting.Queue.Started.Name,
	setting.Server.DefaultQueue.Name,
}

// getSortKey returns the index in attributeOrder of attribute, or of its group if it is not listed itself.
func getSortKey(attribute string) int {
	if strings.HasSuffix(attribute, aclEnableSuffix) {
		attribute = aclEnableSuffix
	} else if !slices.Contains(attributeOrder, attribute) {
		attribute = otherAttributes
	}
	return slices.Index(attributeOrder, attribute)
}

// FormatComment formats a comment line, with text truncated to 1000 bytes so that it fits the line buffers of qmgr and
// pbs_server. They would parse the overflow as a statement.
func FormatComment(text string) string {
	const maxLength = 1000
	return emit.FormatComment(text[:min(len(text), maxLength)])
}

// formatOmission returns the comment line that replaces a command or a node's line that cannot be written.
func formatOmission(reason error) string { return FormatComment("Left out: " + reason.Error()) }
