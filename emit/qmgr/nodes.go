package qmgr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/emit"
	"github.com/qpolicy/qpolicy/lang/nodes"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// FormatNodesFile returns server_priv/nodes, with one line for each node in the cluster's order. A line that pbs_server could not read is
// replaced by a comment.
func FormatNodesFile(cluster *policy.Cluster) string {
	var text strings.Builder
	text.WriteString(emit.Header)
	var previousComments []string
	for _, node := range cluster.Nodes.All() {
		if comments := listNodeComments(node); !slices.Equal(comments, previousComments) {
			previousComments = comments
			text.WriteString("\n")
			for _, comment := range comments {
				text.WriteString(FormatComment(comment))
			}
		}
		if line, err := formatNodeLine(node); err != nil {
			text.WriteString(formatOmission(err))
		} else {
			text.WriteString(line + "\n")
		}
	}
	return text.String()
}

// listNodeComments returns the comments above a node's line: its class, and the distinct explanations of its settings.
func listNodeComments(node *policy.Node) []string {
	var comments []string
	if node.Class != "" {
		comments = append(comments, "Class "+node.Class)
	}
	for _, current := range node.Settings {
		if current.Explanation != "" && !slices.Contains(comments, current.Explanation) {
			comments = append(comments, current.Explanation)
		}
	}
	return comments
}

// needsQmgr reports whether a node setting is a note that the nodes file cannot hold. The script sets it.
func needsQmgr(nodeSetting policy.Setting) bool {
	return nodeSetting.Name == setting.Node.Note.Name && !nodes.IsValue(nodeSetting.Value.String())
}

// formatNodeLine returns a node's line of the nodes file, without a note that needs qmgr. It returns an error if pbs_server could not read
// the line.
func formatNodeLine(node *policy.Node) (string, error) {
	words := []string{node.Name}
	isValid := qmgr.IsName(node.Name)
	for _, current := range node.Settings {
		if current.Name == setting.Node.Properties.Name || needsQmgr(current) {
			continue
		}
		words = append(words, current.Name+"="+current.Value.String())
		isValid = isValid && nodes.IsWord(current.Name) && nodes.IsValue(current.Value.String())
	}
	for _, property := range node.Features() {
		words = append(words, property)
		isValid = isValid && nodes.IsWord(property)
	}
	line := strings.Join(words, " ")
	if !isValid || len(line) > nodes.MaxLineLength {
		return "", fmt.Errorf("pbs_server cannot read the line %.200q", line)
	}
	return line, nil
}
