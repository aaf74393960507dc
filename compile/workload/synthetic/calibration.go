package synthetic

import (
	"math/rand/v2"
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

const (
	trialDivisor     = 5 // a trial has this fraction of the workload's jobs, within the bounds below
	minTrialJobCount = 2000
	maxTrialJobCount = 30000
	maxTrialCount    = 4

	minTrialPollInterval = 30 * policy.Second // shorter ones change no throughput, and can multiply the iterations

	minStartedFraction = 0.95 // a queue that starts less of its submitted core-seconds is overloaded
	overloadRateFactor = 0.7  // an overloaded queue's new rate, as a fraction of its measured throughput
	minRateFactor      = 0.2  // the largest reduction in one trial
)

// calibrateArrivalRates lowers the rate of each stream whose queue is overloaded in a trial simulation. Core counts cannot
// predict that: limits delay jobs, and other queues' jobs may fill a queue's only nodes. In an overloaded queue, wait times
// would only reflect the length of the workload. It repeats the trial until no queue is overloaded, but at most maxTrialCount
// times.
func calibrateArrivalRates(cluster *policy.Cluster, streams []jobStream, random *rand.Rand, jobCount int) {
	trialJobCount := min(max(jobCount/trialDivisor, minTrialJobCount), maxTrialJobCount)
	trialEngine := engine.New(withMinPollInterval(cluster))
	for range maxTrialCount {
		trial := trialEngine.Simulate(generateJobs(streams, random, trialJobCount), engine.Options{Admitted: true})
		submitted, started := measureThroughput(trial)
		isStable := true
		for i, stream := range streams {
			queue := stream.templates[0].Queue
			if started[queue] < minStartedFraction*submitted[queue] {
				streams[i].arrivalRate *= max(overloadRateFactor*started[queue]/submitted[queue], minRateFactor)
				isStable = false
			}
		}
		if isStable {
			return
		}
	}
}

// withMinPollInterval returns a shallow copy of cluster whose RMPOLLINTERVAL is at least minTrialPollInterval.
func withMinPollInterval(cluster *policy.Cluster) *policy.Cluster {
	key := setting.Maui.RMPollInterval
	changed := *cluster
	changed.Maui.Parameters = slices.Clone(cluster.Maui.Parameters)
	changed.Maui.Parameters.Set(key.NewSetting(max(key.Get(cluster.Maui.Parameters), minTrialPollInterval), diag.Range{}))
	return &changed
}

// measureThroughput returns the core-seconds submitted to, and started in, each queue while the second half
// of the jobs arrived. The first half is the warm-up. It omits the jobs that never start, which no rate would help.
func measureThroughput(result *engine.SimulationResult) (submitted, started map[string]float64) {
	submitted = map[string]float64{}
	started = map[string]float64{}
	windowStart := result.Jobs[len(result.Jobs)/2].Submit
	windowEnd := result.Jobs[len(result.Jobs)-1].Submit
	for i := range result.Jobs {
		if result.Outcomes[i].Result != schedule.Ran {
			continue
		}
		job := &result.Jobs[i]
		coreSeconds := float64(job.Nodes.Cores()) * float64(job.Runtime)
		if job.Submit >= windowStart {
			submitted[job.Queue] += coreSeconds
		}
		if start := result.Outcomes[i].Start; windowStart <= start && start <= windowEnd {
			started[job.Queue] += coreSeconds
		}
	}
	return submitted, started
}
