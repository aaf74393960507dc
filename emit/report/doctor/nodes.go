package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/emit/format"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/nodeview"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// nodeJSON is one node as Torque and Maui report it.
type nodeJSON struct {
	Name     string            `json:"name"`
	Torque   *daemonViewJSON   `json:"torque,omitempty"`
	Maui     *daemonViewJSON   `json:"maui,omitempty"`
	Mismatch nodeview.Mismatch `json:"disagree"`
}

// daemonViewJSON is one daemon's report of a node. A value that its output lacks is nil.
type daemonViewJSON struct {
	State            string   `json:"state"`
	Cores            *int     `json:"cores,omitempty"`
	BusyCores        *int     `json:"cores_in_use,omitempty"`
	Load             *float64 `json:"load,omitempty"`
	MemoryMB         *int64   `json:"memory_mb,omitempty"`
	Jobs             []string `json:"jobs,omitempty"`
	ReservationCount *int     `json:"reservations,omitempty"`
}

func newNodeJSON(view nodeview.View) nodeJSON {
	return nodeJSON{Name: view.Name, Torque: newTorqueView(view.Torque), Maui: newMauiView(view.Maui), Mismatch: view.Mismatch}
}

// newTorqueView returns what pbsnodes reports about a node, or nil if node is nil.
func newTorqueView(node *policy.Node) *daemonViewJSON {
	if node == nil {
		return nil
	}
	view := &daemonViewJSON{State: string(setting.NodeReport.State.Get(node.State)), Cores: new(node.Cores()), BusyCores: new(node.BusyCores())}
	if load, isReported := node.Load(); isReported {
		view.Load = &load
	}
	if node.Memory.Count > 0 {
		view.MemoryMB = new(node.Memory.MB())
	}
	for _, job := range node.ListJobs() {
		view.Jobs = append(view.Jobs, job.Job)
	}
	return view
}

// newMauiView returns what Maui reports about a node, or nil if node is nil.
func newMauiView(node *policy.MauiNode) *daemonViewJSON {
	if node == nil {
		return nil
	}
	view := &daemonViewJSON{
		State: string(node.State), Cores: omitNegative(node.Cores), Load: omitNegative(node.Load),
		MemoryMB: omitNegative(node.Memory), ReservationCount: omitNegative(node.ReservationCount),
	}
	if node.Cores >= 0 && node.FreeCores >= 0 {
		view.BusyCores = new(node.Cores - node.FreeCores)
	}
	return view
}

// omitNegative returns a pointer to value, or nil if value is negative, which means unknown.
func omitNegative[T int | int64 | float64](value T) *T {
	if value < 0 {
		return nil
	}
	return &value
}

// renderNodeTable shows both daemons' reports side by side, with "!" where they disagree. Nodes with equal
// cells share a row. It returns "" if there are no nodes.
func renderNodeTable(views []nodeview.View) string {
	if len(views) == 0 {
		return ""
	}
	hasTorque := slices.ContainsFunc(views, func(view nodeview.View) bool { return view.Torque != nil })
	hasMaui := slices.ContainsFunc(views, func(view nodeview.View) bool { return view.Maui != nil })
	header := []string{"node"}
	if hasTorque {
		header = append(header, "Torque", "in use", "load", "memory", "jobs")
	}
	if hasMaui {
		header = append(header, "Maui", "in use", "load", "memory", "reservations")
	}
	rows := [][]string{header}
	hostsByRow := [][]string{nil}
	rowIndexByCells := map[string]int{}
	for _, view := range views {
		row := []string{""}
		if hasTorque {
			row = append(row, renderDaemonCells(newTorqueView(view.Torque), nodeview.Mismatch{})...)
		}
		if hasMaui {
			row = append(row, renderDaemonCells(newMauiView(view.Maui), view.Mismatch)...)
		}
		key := strings.Join(row, "\x00")
		if rowIndexByCells[key] == 0 {
			rowIndexByCells[key] = len(rows)
			rows = append(rows, row)
			hostsByRow = append(hostsByRow, nil)
		}
		hostsByRow[rowIndexByCells[key]] = append(hostsByRow[rowIndexByCells[key]], view.Name)
	}
	for i := 1; i < len(rows); i++ {
		rows[i][0] = renderHostCell(hostsByRow[i])
	}
	table := format.RenderTable(rows, len(header))
	if slices.ContainsFunc(views, func(view nodeview.View) bool { return view.Mismatch != nodeview.Mismatch{} }) {
		table += "! Maui disagrees with Torque\n"
	}
	return table
}

// renderHostCell returns a compressed host list or, if that would widen the table, the first host and a count.
func renderHostCell(hosts []string) string {
	const maxWidth = 32
	if list := hostlist.Compress(hosts); len(list) <= maxWidth || len(hosts) == 1 {
		return list
	}
	return fmt.Sprintf("%s and %d more", hosts[0], len(hosts)-1)
}

// renderDaemonCells returns the table cells of one daemon's report on a node: state, cores in use, load, memory, and
// jobs or reservations. Those in mismatch are marked. view is nil if the daemon does not list the node.
func renderDaemonCells(view *daemonViewJSON, mismatch nodeview.Mismatch) []string {
	const maxListedJobCount = 3
	if view == nil {
		return []string{"not listed", "", "", "", ""}
	}
	var cores, load, memory, jobs string
	if view.BusyCores != nil {
		cores = fmt.Sprintf("%d/%d", *view.BusyCores, *view.Cores)
	}
	if view.Load != nil {
		load = fmt.Sprintf("%.1f", *view.Load)
	}
	if view.MemoryMB != nil {
		memory = fmt.Sprintf("%.1fgb", float64(*view.MemoryMB)/1024)
	}
	switch {
	case view.ReservationCount != nil:
		jobs = strconv.Itoa(*view.ReservationCount)
	case len(view.Jobs) > maxListedJobCount:
		jobs = fmt.Sprintf("%d jobs", len(view.Jobs))
	default:
		jobs = strings.Join(view.Jobs, ",")
	}
	return []string{markMismatch(view.State, mismatch.State), markMismatch(cores, mismatch.Cores), load, markMismatch(memory, mismatch.Memory), jobs}
}

// markMismatch appends " !" to cell if differs is true.
func markMismatch(cell string, differs bool) string {
	if differs {
		return cell + " !"
	}
	return cell
}
