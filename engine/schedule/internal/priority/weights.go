package priority

import (
	"math"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// factor is a pair of parameters such as QUEUETIMEWEIGHT and QUEUETIMECAP.
type factor struct{ weight, maxValue float64 }

// apply caps value and then weights it. The conversion prevents fused multiply-add, which would round
// differently on some architectures.
func (f factor) apply(value float64) float64 {
	if value > f.maxValue {
		value = f.maxValue
	}
	return float64(f.weight * value)
}

// Weights are the priority parameters of maui.cfg. Each component has a factor, which applies to the
// sum of its subcomponents.
type Weights struct {
	service, queueTime, expansion, bypass factor
	minWalltime                           int64 // XFMINWCLIMIT

	credential       factor
	credentialByKind [maui.CredentialKindCount]factor

	fairshare       factor
	fairshareByKind [maui.CredentialKindCount]factor

	resource, nodes, cores, memory, coreSeconds, processorEquivalents, walltime factor

	target, queueTimeTarget, expansionTarget factor

	minPriority       float64 // depends on ENABLENEGJOBPRIORITY and REJECTNEGPRIOJOBS
	ranksBySubmitTime bool    // USESYSTEMQUEUETIME FALSE
}

// ReadWeights reads the priority parameters.
func ReadWeights(parameters policy.Settings) Weights {
	readFactor := func(weightKey, capKey setting.Key[policy.Int]) factor {
		f := factor{weight: float64(weightKey.Get(parameters)), maxValue: math.Inf(1)}
		if maxValue := capKey.Get(parameters); maxValue > 0 {
			f.maxValue = float64(maxValue)
		}
		return f
	}
	keys := &setting.Maui
	w := Weights{
		service:     readFactor(keys.ServiceWeight, keys.ServiceWCap),
		queueTime:   readFactor(keys.QueueTimeWeight, keys.QueueTimeCap),
		expansion:   readFactor(keys.XFactorWeight, keys.XFactorCap),
		bypass:      readFactor(keys.BypassWeight, keys.BypassCap),
		minWalltime: int64(keys.XFMinWCLimit.Get(parameters)),

		credential: readFactor(keys.CredWeight, keys.CredCap),
		credentialByKind: [...]factor{
			maui.User:    readFactor(keys.UserWeight, keys.UserCap),
			maui.Group:   readFactor(keys.GroupWeight, keys.GroupCap),
			maui.Account: readFactor(keys.AccountWeight, keys.AccountCap),
			maui.QOS:     readFactor(keys.QOSWeight, keys.QOSCap),
			maui.Class:   readFactor(keys.ClassWeight, keys.ClassCap),
		},

		fairshare: readFactor(keys.FSWeight, keys.FSCap),
		fairshareByKind: [...]factor{
			maui.User:    readFactor(keys.FSUserWeight, keys.FSUserCap),
			maui.Group:   readFactor(keys.FSGroupWeight, keys.FSGroupCap),
			maui.Account: readFactor(keys.FSAccountWeight, keys.FSAccountCap),
			maui.QOS:     readFactor(keys.FSQOSWeight, keys.FSQOSCap),
			maui.Class:   readFactor(keys.FSClassWeight, keys.FSClassCap),
		},

		resource:             readFactor(keys.ResWeight, keys.ResCap),
		nodes:                readFactor(keys.NodeWeight, keys.NodeCap),
		cores:                readFactor(keys.ProcWeight, keys.ProcCap),
		memory:               readFactor(keys.MemWeight, keys.MemCap),
		coreSeconds:          readFactor(keys.PSWeight, keys.PSCap),
		processorEquivalents: readFactor(keys.PEWeight, keys.PECap),
		walltime:             readFactor(keys.WalltimeWeight, keys.WalltimeCap),

		target:          readFactor(keys.TargetWeight, keys.TargetCap),
		queueTimeTarget: readFactor(keys.TargetQueueTimeWeight, keys.TargetQueueTimeCap),
		expansionTarget: readFactor(keys.TargetXFactorWeight, keys.TargetXFactorCap),

		minPriority:       1,
		ranksBySubmitTime: !bool(keys.UseSystemQueueTime.Get(parameters)),
	}
	if keys.EnableNegJobPriority.Get(parameters) || keys.RejectNegPrioJobs.Get(parameters) {
		w.minPriority = -job.MaxPriority
	}
	return w
}

// HasBypassWeight reports whether BYPASSWEIGHT is non-zero, so that bypasses must be counted.
func (w *Weights) HasBypassWeight() bool { return w.bypass.weight != 0 }

// RanksBySubmitTime reports whether a job without a CachedWait is ranked by the time since its submission,
// and not since its EligibleTime.
func (w *Weights) RanksBySubmitTime() bool { return w.ranksBySubmitTime }

// clampPriority truncates a raw priority to an integer within Maui's range.
func (w *Weights) clampPriority(raw float64) int64 {
	switch {
	case raw < w.minPriority:
		return int64(w.minPriority)
	case raw > job.MaxPriority:
		return job.MaxPriority
	default:
		return int64(raw)
	}
}
