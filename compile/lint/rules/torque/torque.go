// Package torque holds the rules about Torque's own files: statements that qmgr, pbs_server or pbs_mom
// reject, ACLs, settings that Maui ignores, and the connections between the daemons.
package torque

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/lint"
)

// Rules returns the rules of this package, in the order of the manual.
func Rules() []*lint.Rule {
	return slices.Concat([]*lint.Rule{
		torqueLimitIgnored, procctNotSaved, queueAndClassDisagree, schedulingOffIgnored, gpusNotScheduled,
		accessListOff, accessListEmpty, primaryGroupOnly, queueHostUnknown, hostListFiltersSubmitters,
		mauiLineMissing, serverHostMismatch, schedulerNotManager, tcpTimeoutBelowPoll, momReportsElsewhere,
	}, statementRules)
}
