// Package examples holds the configuration fragments that the Bad and Good examples of several rules share.
package examples

import "fmt"

// Fragments of a qmgr script. Each creates the execution queue q.
const (
	NewQueue = "create queue q\nset queue q queue_type = Execution\nset queue q resources_default.walltime = 01:00:00\n"
	// OpenQueue is enabled and started.
	OpenQueue = NewQueue + "set queue q enabled = True\nset queue q started = True\n"
	// BigmemQueue is open, and runs only on the four nodes with the feature bigmem.
	BigmemQueue = OpenQueue + "set queue q resources_default.neednodes = bigmem\n"
)

// MinimalMaui is the shortest maui.cfg with which Maui schedules jobs.
const MinimalMaui = "SERVERHOST head\nADMIN1 root\nRMCFG[head] TYPE=PBS"

// FormatRoutingQueue returns the qmgr commands that create an enabled and started routing queue.
func FormatRoutingQueue(name, destinations string) string {
	return fmt.Sprintf("create queue %[1]s\nset queue %[1]s queue_type = Route\nset queue %[1]s route_destinations = %[2]q\n"+
		"set queue %[1]s enabled = True\nset queue %[1]s started = True\n", name, destinations)
}
