package simulation

import (
	"bufio"
	"io"
	"slices"
	"strconv"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/csvrow"
	"github.com/qpolicy/qpolicy/policy"
)

// WriteCSV writes id,start,end,nodes for each job. A job that never starts has only its ID.
func WriteCSV(w io.Writer, cluster *policy.Cluster, jobs []policy.Job, outcomes []schedule.Outcome) error {
	writer := bufio.NewWriterSize(w, 1<<16)
	nodeNames := cluster.Nodes.Names()
	needsEscaping := slices.ContainsFunc(nodeNames, func(name string) bool { return string(appendTextCell(nil, name)) != name })
	row := []byte("id,start,end,nodes\n")
	_, _ = writer.Write(row) // Flush returns the first error
	for i := range outcomes {
		row = append(appendTextCell(row[:0], jobs[i].ID), ',')
		if outcome := &outcomes[i]; outcome.Result == schedule.Ran {
			row = append(strconv.AppendInt(row, outcome.Start, 10), ',')
			row = append(strconv.AppendInt(row, outcome.End, 10), ',')
			offset := len(row)
			row = appendAllocations(row, outcome.Nodes, nodeNames)
			if needsEscaping {
				row = appendTextCell(row[:offset], string(row[offset:]))
			}
		} else {
			row = append(row, ",,"...)
		}
		row = append(row, '\n')
		_, _ = writer.Write(row)
	}
	return writer.Flush()
}

// appendTextCell appends text to row as a CSV cell, escaped so that a spreadsheet does not evaluate it.
func appendTextCell(row []byte, text string) []byte {
	return csvrow.AppendCell(row, format.EscapeCSVCell(text))
}

// appendAllocations appends "node1*4+node2*4" to buffer.
func appendAllocations(buffer []byte, allocations []schedule.NodeAllocation, nodeNames []string) []byte {
	for i, allocation := range allocations {
		if i > 0 {
			buffer = append(buffer, '+')
		}
		buffer = append(buffer, nodeNames[allocation.Node]...)
		buffer = append(buffer, '*')
		buffer = strconv.AppendInt(buffer, int64(allocation.Cores), 10)
	}
	return buffer
}
