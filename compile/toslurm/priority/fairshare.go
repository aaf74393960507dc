package priority

import (
	"math"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lowerFairshare converts the fairshare targets of users, groups and accounts to shares, their weights to
// PriorityWeightFairshare, and FSINTERVAL, FSDEPTH and FSDECAY to PriorityDecayHalfLife. If no share has an effect it
// sets no parameter, and logs the fairshare block as lost.
func (l *lowering) lowerFairshare() {
	const rankingNote = "Slurm ranks accounts by their use against their shares, then the users in each, and spreads 100 times the weights over the ranks."
	parameters := l.Native.Maui.Parameters
	usage := l.ResolveParameter("fairshare", "usage", "FSPOLICY")
	isEnabled := usage.Setting != nil && usage.FormatValue() != "NONE"
	var total int64
	for _, list := range l.listCredentialsByKind() {
		keyword := list.kind.String()
		weight := l.lowerWeight(keyword+"_share", "FS"+strings.ToUpper(keyword)+"WEIGHT", "FSWEIGHT", "PriorityWeightFairshare", rankingNote)
		hasShares := slices.ContainsFunc(list.credentials, func(credential *slurm.Credential) bool { return credential.Values.Fairshare.IsSet })
		hasTarget := l.assignShares(list, isEnabled && weight > 0)
		if hasTarget || hasShares {
			total += max(weight, 1)
		}
	}
	for _, scope := range []schema.Scope{schema.ClassCfg, schema.QOSCfg} {
		for _, s := range l.Native.Maui.ListSections(scope) {
			for _, key := range []string{"share", "min_share", "max_share", "maui.FSTARGET"} {
				l.GetCredentialSubject(scope, s.Name).MarkLost(key, "Slurm has shares only for accounts and users.")
			}
		}
	}
	history := []translation.SourceSetting{
		l.ResolveParameter("fairshare", "window", "FSINTERVAL"),
		l.ResolveParameter("fairshare", "windows", "FSDEPTH"),
		l.ResolveParameter("fairshare", "decay", "FSDECAY"),
	}
	if total == 0 {
		for _, s := range append(history, usage) {
			s.Subject.MarkLost(s.Key, "No share of a user, group or account counts, so fairshare is off.")
		}
		return
	}
	l.setWeight("PriorityWeightFairshare", 100*total)
	// Choose the half-life whose exponential decay retains the same total usage as Maui's windows.
	var decaySum float64
	for i := range min(setting.Maui.FSDepth.Get(parameters), 24) {
		decaySum += math.Pow(min(float64(setting.Maui.FSDecay.Get(parameters)), 1), float64(i))
	}
	halfLife := max(policy.Duration(decaySum*math.Ln2*float64(setting.Maui.FSInterval.Get(parameters))), policy.Minute)
	l.SetParameter("PriorityDecayHalfLife", translation.FormatDuration(halfLife), l.Intent.Fairshare.Range.Or(l.Intent.Site.Range), "")
	for _, s := range history {
		s.Subject.MarkApproximated(s.Key, "PriorityDecayHalfLife", "Past use fades steadily, not window by window, and is never quite forgotten.")
	}
	switch usage.FormatValue() {
	case "DEDICATEDPS":
		usage.Subject.MarkCarried(usage.Key, "")
	case "DEDICATEDPES":
		usage.Subject.MarkApproximated(usage.Key, "TRESBillingWeights", "Memory is weighed against the cores of the job's partition, not of the cluster.")
	default:
		usage.Subject.MarkApproximated(usage.Key, "", "Slurm counts the cores that a job holds, busy or not.")
	}
}

// assignShares gives each credential of list without shares 100 shares per percent of its FSTARGET, and reports whether
// any target has an effect. If so, those without a target get 100 shares, and the account of the unnamed groups the
// remainder. If isWeighted is false, because fairshare is off or its weight is 0, it only logs the targets.
func (l *lowering) assignShares(list credentialList, isWeighted bool) (hasTarget bool) {
	remainingShares := int64(100 * 100)
	for _, credential := range list.credentials {
		share := l.Maui.ResolveCredential(list.kind, credential.Name).FairshareTarget
		keyword := "share"
		switch share.Kind {
		case policy.Floor:
			keyword = "min_share"
		case policy.Ceiling:
			keyword = "max_share"
		}
		s := l.GetSection(list.kind.Scope(), credential.Name).Resolve(keyword, "FSTARGET")
		switch {
		case !isWeighted:
			s.Subject.RecordStatus(s.Key, migrationlog.Carried, "", "Fairshare is off or its weight is 0, so it counts for nothing.")
			continue
		case share.Amount <= 0:
			continue
		case share.Kind == policy.RelativeCap || share.Kind == policy.AbsoluteCap:
			s.Subject.MarkLost(s.Key, "Slurm's fairshare blocks no job.")
			continue
		case share.Kind != policy.Target:
			s.Subject.MarkApproximated(s.Key, "Fairshare", "It both raises and lowers priority.")
		}
		s.Subject.MarkApproximated(s.Key, "Fairshare", "It counts against the shares of its siblings: groups and accounts side by side, users within each.")
		shares := max(int64(math.Round(min(share.Amount, 1e6)*100)), 1)
		credential.Values.Fairshare = credential.Values.Fairshare.Or(policy.NewOptional(shares, credential.Values.Range))
		hasTarget = true
		remainingShares -= shares
	}
	for _, credential := range list.credentials {
		if hasTarget && !credential.Values.Fairshare.IsSet {
			credential.Values.Fairshare = policy.NewOptional[int64](100, credential.Values.Range)
		}
	}
	if others := &l.Output.Accounting.DefaultGroup; hasTarget && list.kind != maui.User && others.Account != "" {
		others.Values.Fairshare = policy.NewOptional(max(remainingShares, 100), others.Values.Range)
	}
	return hasTarget
}
