// Package parameters reads the Maui parameters that the scheduling loop uses itself, or passes to its units.
package parameters

import (
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/fairshare"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/priority"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Values holds the parameters of one cluster.
type Values struct {
	DefaultQueue string
	DeferTime    int64 // DEFERTIME
	DeferCount   int   // DEFERCOUNT
	IsSingleJob  bool  // NODEACCESSPOLICY lets no job share a node

	AccrualPolicy           policy.Text // JOBPRIOACCRUALPOLICY
	RejectsNegativePriority bool        // REJECTNEGPRIOJOBS
	HasFairshareCaps        bool

	// StarvationTimeout is the idle time, in seconds, after which waiting jobs are marked unschedulable.
	// It lets a deferral expire, every standing reservation complete a cycle, and capped usage decay.
	StarvationTimeout int64

	Weights   priority.Weights
	Fairshare fairshare.Settings
}

// ReadValues returns the scheduler's parameters, with their defaults, and the values that it derives from config.
func ReadValues(config *maui.Config) Values {
	parameters := config.Cluster.Maui.Parameters
	accessPolicy := setting.Maui.NodeAccessPolicy.Get(parameters)
	deferTime := setting.Maui.DeferTime.Get(parameters)
	var longestCycle policy.Duration
	for _, reservation := range config.Reservations {
		longestCycle = max(longestCycle, reservation.CycleLength())
	}
	fairshareSettings := fairshare.ReadSettings(parameters)
	hasFairshareCaps := fairshareSettings.ComputeSpan() > 0 && fairshare.HasCaps(config.Cluster)
	if hasFairshareCaps {
		longestCycle += policy.Duration(fairshareSettings.ComputeSpan())
	}
	return Values{
		AccrualPolicy:           setting.Maui.JobPrioAccrualPolicy.Get(parameters),
		RejectsNegativePriority: bool(setting.Maui.RejectNegPrioJobs.Get(parameters)),
		HasFairshareCaps:        hasFairshareCaps,
		DefaultQueue:            string(setting.Server.DefaultQueue.Get(config.Cluster.Server)),
		DeferTime:               int64(deferTime),
		DeferCount:              int(setting.Maui.DeferCount.Get(parameters)),
		IsSingleJob:             accessPolicy == "SINGLEJOB" || accessPolicy == "SINGLETASK",
		StarvationTimeout:       int64(2*policy.Day + min(deferTime, policy.Week) + longestCycle),
		Weights:                 priority.ReadWeights(parameters),
		Fairshare:               fairshareSettings,
	}
}

// The values of JOBPRIOACCRUALPOLICY. They determine which blocks reset a job's EligibleTime.
const (
	AccrueAlways      policy.Text = "ALWAYS"      // none
	AccrueQueuePolicy policy.Text = "QUEUEPOLICY" // exclusion from the hard queue by a limit
	AccrueFullPolicy  policy.Text = "FULLPOLICY"  // also every failed filter but one for a soft limit
)
