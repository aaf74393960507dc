// Package reason defines the one type that says why a job is rejected, waits or can never run.
package reason

import (
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Reason says why a job does not run. Every field but Code and Message is optional. Reasons are
// comparable, and the zero Reason means that nothing stops the job.
type Reason struct {
	Code    Code
	Message string // one line that names the parameter and the values
	Help    string // how to fix it

	Range        diag.Range // the configuration line that stops the job
	RequestRange diag.Range // the part of the request at fault, or the default that replaces it

	Queue    *policy.Queue // the Torque queue whose setting stops the job
	Resource string        // the resource at fault, such as "nodes", "walltime" or "memory"
	Subject  string        // the name of the job, array, limit or reservation that the job waits for
}
