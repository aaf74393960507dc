// Package queue holds the rules about execution queues: their state, their limits and defaults, and the
// jobs that they accept and Maui never starts.
package queue

import "github.com/qpolicy/qpolicy/compile/lint"

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule {
	return []*lint.Rule{
		queueHasNoType, queueNotEnabled, queueNotStarted, schedulerModeStartsNothing, ghostQueue,
		queueHasNoNodes, queueDefaultsCannotRun, queueNodesReserved, nodesUnreached, nodesNotExclusive,
		queueRunsNothing, maximumCannotRun, walltimeFitsNoGap, acceptedJobCannotRun, maxNCPUsHoldsJobs,
		minimumAboveMaximum, defaultOutOfBounds, queueCapNeverReached, noDefaultWalltime, jobTableOverflow,
	}
}
