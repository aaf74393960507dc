// Package generated models what only a cluster that was built from a policy has: the routing and admission of its
// job_submit.lua, the associations that its sacctmgr.sh gives any user, and its reservations.
package generated

import (
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Site is the generated part of one cluster. It is immutable after New.
type Site struct {
	config     *config.Config
	deployment *slurm.Deployment

	queues        map[string]*slurm.QueueRules
	users, groups map[string]*slurm.Credential

	longestGaps      []policy.Duration // for each reservation, the longest period of a week in which it is inactive
	longestCommonGap policy.Duration   // the longest period of a week in which no repeating reservation is active
}

// New returns the Site of resolved, which must come from a policy (Cluster.Generated is set).
func New(resolved *config.Config) *Site {
	deployment := resolved.Cluster.Generated
	s := &Site{
		config:     resolved,
		deployment: deployment,
		queues:     map[string]*slurm.QueueRules{},
		users:      indexCredentials(deployment.Accounting.Users),
		groups:     indexCredentials(deployment.Accounting.Groups),
	}
	for _, queue := range deployment.Submit.Queues {
		s.queues[queue.Name] = queue
	}
	s.measureReservationGaps()
	return s
}

func indexCredentials(credentials []*slurm.Credential) map[string]*slurm.Credential {
	index := make(map[string]*slurm.Credential, len(credentials))
	for _, credential := range credentials {
		index[credential.Name] = credential
	}
	return index
}

// getPrimaryGroup returns the submitter's primary group, or "" if it is not known.
func getPrimaryGroup(request *slurm.Request) string {
	if len(request.Groups) == 0 {
		return ""
	}
	return request.Groups[0]
}
