package snapshot

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/outputline"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// newMauiNode returns a node whose counts, sizes and load are -1, which means unknown.
func newMauiNode(name string, line diag.Range) *policy.MauiNode {
	return &policy.MauiNode{Name: name, Range: line, Cores: -1, FreeCores: -1, Memory: -1, Swap: -1, Load: -1, ReservationCount: -1}
}

// readDiagnoseNodes adds the nodes of diagnose -n to MauiNodes. A count, size or load that a row lacks is -1.
func (r *stateReader) readDiagnoseNodes(file *diag.File) {
	const swap, load, reservationCount, classes, features = 5, 10, 11, 12, 14
	for line, words := range r.iterateRows(file) {
		if !outputline.IsDiagnoseNodeRow(words) {
			continue
		}
		words = append(words, make([]string, max(features+1-len(words), 0))...)
		node := newMauiNode(words[0], line)
		node.State = policy.MauiNodeState(words[1])
		node.Load = parseDecimal(words[load])
		node.ReservationCount = parseCount(words[reservationCount])
		node.FreeCores, node.Cores = parseRatio(words[2])
		_, memory := parseRatio(words[3])
		_, swapSize := parseRatio(words[swap])
		node.Memory = int64(memory)
		node.Swap = int64(swapSize)
		node.Classes = parseClassSlots(words[classes])
		node.Features = parseBracketedList(words[features])
		r.MauiNodes.Put(node.Name, node)
	}
}

// parseClassSlots parses "[long_0:8][short_8:8]" of diagnose -n and "[long 0:8]" of checknode.
func parseClassSlots(text string) (classes []policy.ClassSlots) {
	for _, item := range parseBracketedList(text) {
		if i := strings.LastIndexAny(item, "_ "); i > 0 {
			if free, total := parseRatio(item[i+1:]); total >= 0 {
				classes = append(classes, policy.ClassSlots{Queue: item[:i], Free: free, Total: total})
			}
		}
	}
	return classes
}

// readChecknode adds the nodes and reservations of checknode to the snapshot. Of a node that diagnose -n lists, it
// takes only the features, classes and reservations, which that table truncates or omits, because checknode rounds
// sizes.
func (r *stateReader) readChecknode(file *diag.File) {
	var node *policy.MauiNode
	isOnlyInChecknode := false // diagnose -n does not list the node
	for line, words := range r.iterateRows(file) {
		if source.HasWordPrefix(line.Text(), "checking node") && len(words) > 2 {
			node = r.MauiNodes.Get(words[2])
			if node == nil || node.Range.File == file {
				node = newMauiNode(words[2], line)
				r.MauiNodes.Put(node.Name, node)
			}
			isOnlyInChecknode = node.Range.File == file
		}
		switch {
		case node == nil:
		case words[0] == "Features:":
			node.Features = parseBracketedList(line.Text())
		case words[0] == "Classes:":
			node.Classes = parseClassSlots(line.Text())
		case slices.Contains(words, "->") && strings.Contains(line.Text(), "'(x"):
			r.readChecknodeReservation(node.Name, line, words)
			if isOnlyInChecknode {
				node.ReservationCount = max(node.ReservationCount, 0) + 1
			}
		case isOnlyInChecknode:
			applyChecknodeLine(node, words)
		}
	}
}

// applyChecknodeLine stores the node's state, size, free cores or load from the words of one line of checknode. The free cores
// are set only if Cores is known. The heading "Reservations:" resets ReservationCount to 0.
func applyChecknodeLine(node *policy.MauiNode, words []string) {
	switch words[0] {
	case "State:":
		node.State = policy.MauiNodeState(findWordAfter(words, "State:"))
	case "Configured":
		node.Cores = parseCount(findWordAfter(words, "PROCS:"))
		node.Memory = parseMegabytes(findWordAfter(words, "MEM:"))
		node.Swap = parseMegabytes(findWordAfter(words, "SWAP:"))
	case "Dedicated":
		if node.Cores >= 0 {
			node.FreeCores = max(node.Cores-max(parseCount(findWordAfter(words, "PROCS:")), 0), 0)
		}
	case "Speed:":
		node.Load = parseDecimal(findWordAfter(words, "Load:"))
	case "Reservations:":
		node.ReservationCount = 0
	}
}
