// Package priority translates Maui's priority weights, credential priorities and fairshare targets to the settings of
// Slurm's priority/multifactor plugin.
package priority

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lowering holds the state of one call of Lower.
type lowering struct{ *translation.State }

// QOS is a Slurm QOS that jobs run under, with the name of the policy's QOS that it implements.
type QOS struct {
	PolicyName string
	Record     *slurm.QOSRecord
}

const (
	// maxAge is the PriorityMaxAge: the wait after which a job gains no more priority.
	maxAge = 60 * 24 * policy.Hour
	// maxTerm keeps the sum of all the terms within Slurm's 32 bits.
	maxTerm = 400_000_000
)

// lowerWeight returns the product of two maui.cfg parameters, the subcomponent weight name (such as PROCWEIGHT) and the
// weight of its component (RESWEIGHT), clamped to 0..maxTerm. It logs that the policy key keyword becomes slurmName, or
// is lost if the product is negative; note describes any difference.
func (l *lowering) lowerWeight(keyword, name, component, slurmName, note string) int64 {
	parameters := l.Native.Maui.Parameters
	s := l.ResolveParameter("priority", keyword, name)
	w := float64(parameters.GetOrDefault(name, policy.Int(0))) * float64(parameters.GetOrDefault(component, policy.Int(1)))
	l.RawBlocks.MarkCarried("maui."+component, "the PriorityWeight settings")
	switch {
	case w < 0:
		s.Subject.MarkLost(s.Key, "Slurm's weights cannot be negative.")
	case note != "" && w > 0:
		s.Subject.MarkApproximated(s.Key, slurmName, note)
	default:
		s.Subject.MarkCarried(s.Key, slurmName)
	}
	return int64(min(max(w, 0), maxTerm))
}

// setWeight sets the slurm.conf parameter name to weight, capped at maxTerm. It does nothing unless weight is positive.
func (l *lowering) setWeight(name string, weight int64) {
	if weight > 0 {
		l.SetParameter(name, policy.Int(min(weight, maxTerm)).String(), l.Intent.Site.Range, "")
	}
}

// Lower makes Slurm approximate Maui's priority sum, by turning off the normalisation of its factors, and logs the terms that
// Slurm lacks as lost. It sets the Priority parameters of slurm.conf, the priorities of jobQOS and of the partitions and
// credentials in state.Output, and the shares of those credentials.
func Lower(state *translation.State, jobQOS []QOS) {
	l := &lowering{State: state}
	l.SetParameter("PriorityType", "priority/multifactor", l.Intent.Site.Range, "")
	flags := "NO_NORMAL_ALL"
	if UsesProcessorEquivalents(state) {
		flags += ",MAX_TRES"
	}
	l.SetParameter("PriorityFlags", flags, l.Intent.Site.Range, "priorities add up as they are stated")
	perMinute := l.lowerWeight("queue_time", "QUEUETIMEWEIGHT", "SERVICEWEIGHT", "PriorityWeightAge", "A job gains nothing after 60 days, or sooner under a very large weight.")
	if !setting.Maui.QueueTimeWeight.IsSet(l.Native.Maui.Parameters) {
		perMinute = max(int64(setting.Maui.ServiceWeight.Get(l.Native.Maui.Parameters)), 0)
	}
	if perMinute > 0 {
		age := max(min(translation.RoundUpToMinutes(maxAge), maxTerm/perMinute), 1)
		l.SetParameter("PriorityMaxAge", translation.FormatDuration(policy.Duration(age)*policy.Minute), l.Intent.Site.Range, "")
		l.setWeight("PriorityWeightAge", perMinute*age)
	}
	l.lowerQueuePriorities()
	l.lowerQOSPriorities(jobQOS)
	l.lowerCredentialPriorities()
	l.lowerFairshare()
	var sizes []string
	for _, size := range []struct{ keyword, parameter, tres string }{
		{keyword: "cores", parameter: "PROCWEIGHT", tres: "CPU"},
		{keyword: "memory", parameter: "MEMWEIGHT", tres: "Mem"},
		{keyword: "nodes", parameter: "NODEWEIGHT", tres: "Node"},
	} {
		weight := l.lowerWeight(size.keyword, size.parameter, "RESWEIGHT", "PriorityWeightTRES", "It counts what Slurm gives a job by default too.")
		if weight > 0 {
			sizes = append(sizes, fmt.Sprintf("%s=%d", size.tres, weight))
		}
	}
	if sizes != nil {
		l.SetParameter("PriorityWeightTRES", strings.Join(sizes, ","), l.Intent.Site.Range, "")
	}
	for _, keyword := range []string{"expansion", "bypass", "walltime", "core_time", "core_equivalents", "qos_share", "queue_share"} {
		l.GetSubject("priority", "").MarkLost(keyword, "Slurm's priority has no such term.")
	}
}

// lowerWeightedPriorities returns the weighted PRIORITY of each named credential, clamped to half of maxTerm in either
// direction and shifted so that none is negative. It returns nil if all are equal. It logs that the priorities and their
// weight, the policy key keyword, become slurmName.
func (l *lowering) lowerWeightedPriorities(kind maui.CredentialKind, keyword, slurmName string, names []string) []int64 {
	scope := kind.Scope()
	weight := l.lowerWeight(keyword, strings.TrimSuffix(string(scope), "CFG")+"WEIGHT", "CREDWEIGHT", slurmName, "")
	points := make([]int64, len(names))
	for i, name := range names {
		if kind != maui.Account || name != policy.Default { // a job without an account inherits nothing
			points[i] = l.Maui.ResolveCredential(kind, name).Priority * weight
		}
		s := l.GetSection(scope, name).Resolve("priority", "PRIORITY")
		for _, key := range []string{s.Key, "torque.Priority"} {
			s.Subject.MarkCarried(key, slurmName)
			if weight == 0 {
				s.Subject.RecordStatus(key, migrationlog.Carried, "", "Its weight is 0, so it counts for nothing.")
			} else if max(points[i], -points[i]) > maxTerm/2 {
				s.Subject.MarkApproximated(key, slurmName, "It is cut to fit Slurm's 32 bits.")
			}
		}
		points[i] = max(min(points[i], maxTerm/2), -maxTerm/2)
	}
	if len(points) == 0 || slices.Min(points) == slices.Max(points) {
		return nil
	}
	lowest := min(slices.Min(points), 0)
	for i := range points {
		points[i] -= lowest
	}
	return points
}

// lowerQueuePriorities sets PriorityWeightPartition to the greatest common divisor of the queues' weighted priorities, and each
// PriorityJobFactor to the quotient plus 1. If a factor would be too large, it raises the divisor and logs the rounding. It
// sets nothing if all priorities are equal.
func (l *lowering) lowerQueuePriorities() {
	queues := l.Output.Partitions.Names()
	points := l.lowerWeightedPriorities(maui.Class, "queue", "PriorityJobFactor", queues)
	if points == nil {
		return
	}
	var unit int64
	for _, n := range points {
		for n != 0 {
			unit, n = n, unit%n
		}
	}
	unit = max(unit, slices.Max(points)/(slurm.MaxPriorityJobFactor-1)+1)
	l.setWeight("PriorityWeightPartition", unit)
	for i, name := range queues {
		l.Output.Partitions.Get(name).PriorityJobFactor = points[i]/unit + 1 // an unset factor is 1
		if points[i]%unit != 0 {
			l.GetSubject("queue", name).MarkApproximated("priority", "", fmt.Sprintf("It is rounded down to a multiple of %d.", unit))
		}
	}
}

// lowerQOSPriorities sets the Priority of each job QOS to its weighted Maui priority, and PriorityWeightQOS to 1,
// unless all are equal.
func (l *lowering) lowerQOSPriorities(jobQOS []QOS) {
	var names []string
	for _, qos := range jobQOS {
		names = append(names, qos.PolicyName)
	}
	for i, n := range l.lowerWeightedPriorities(maui.QOS, "qos", "the Priority of a QOS", names) {
		jobQOS[i].Record.Priority = policy.NewOptional(n, jobQOS[i].Record.Range)
		l.setWeight("PriorityWeightQOS", 1)
	}
}

// credentialList is the credentials of one kind. The last stands for all those that the policy does not name.
type credentialList struct {
	kind        maui.CredentialKind
	credentials []*slurm.Credential
}

// listCredentialsByKind returns the users, the groups and the accounts of l.Output.Accounting. Each list ends with the
// credential that stands for those that the policy does not name.
func (l *lowering) listCredentialsByKind() []credentialList {
	a := &l.Output.Accounting
	return []credentialList{
		{kind: maui.User, credentials: append(slices.Clone(a.Users), &a.DefaultUser)},
		{kind: maui.Group, credentials: append(slices.Clone(a.Groups), &a.DefaultGroup)},
		{kind: maui.Account, credentials: append(slices.Clone(a.Projects), &a.NoProject)},
	}
}

// lowerCredentialPriorities sets the Priority of each user, group and account to its weighted Maui priority, and
// PriorityWeightAssoc to 1. It skips a kind whose priorities are all equal.
func (l *lowering) lowerCredentialPriorities() {
	for _, list := range l.listCredentialsByKind() {
		var names []string
		for _, credential := range list.credentials {
			names = append(names, credential.Name)
		}
		for i, n := range l.lowerWeightedPriorities(list.kind, list.kind.String(), "the Priority of associations", names) {
			list.credentials[i].Priority = n
			l.setWeight("PriorityWeightAssoc", 1)
		}
	}
}

// UsesProcessorEquivalents reports whether FSPOLICY is DEDICATEDPES, under which memory counts as usage too.
func UsesProcessorEquivalents(state *translation.State) bool {
	return setting.Maui.FSPolicy.Get(state.Native.Maui.Parameters) == "DEDICATEDPES"
}
