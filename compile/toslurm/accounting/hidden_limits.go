package accounting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/directmap"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

const ruleLimitOverridden = "slurm-limit-overridden"

// credentialLimit is a numeric key of a user, group, account or QOS that is copied straight to Slurm's database,
// because Maui's configuration does not hold it.
type credentialLimit struct {
	directmap.Binding
	owner migrationlog.Subject
}

// reportHiddenLimits adds a warning to l.hiddenLimits for each of l.credentialLimits that some jobs can exceed, and
// logs it as approximated. Slurm applies only the first value that it finds for a limit: that of the partition's QOS,
// then that of the job's QOS, then the association's.
func (l *lowering) reportHiddenLimits() {
	type qosLimit struct {
		value       slurm.Count
		isPartition bool
	}
	// MaxJobsPerUser of a QOS takes the place of MaxJobs of an association.
	getName := func(binding directmap.Binding) string { return strings.TrimSuffix(binding.Setting, "PerUser") }
	qosLimits := map[string][]qosLimit{}
	for i, qos := range l.Output.Accounting.QOS {
		for _, binding := range directmap.BindQOS(&policy.CredentialPolicy{}, qos) {
			if value := binding.GetTarget(); value.IsSet {
				qosLimits[getName(binding)] = append(qosLimits[getName(binding)], qosLimit{value: value, isPartition: i >= len(l.jobQOS)})
			}
		}
	}
	isReported := map[diag.Range]bool{}
	for _, limit := range l.credentialLimits {
		value := limit.GetValue()
		index := slices.IndexFunc(qosLimits[getName(limit.Binding)], func(other qosLimit) bool {
			isLooser := other.value.Value > value.Value
			if strings.HasPrefix(limit.Key, "min.") {
				isLooser = other.value.Value < value.Value
			}
			return isLooser && (other.isPartition || !strings.HasPrefix(limit.owner.Name, "qos "))
		})
		if index < 0 || isReported[value.Range] {
			continue
		}
		isReported[value.Range] = true
		limit.owner.MarkApproximated(limit.Key, limit.Setting, "Slurm does not apply it to the jobs of a queue or QOS that has a "+limit.Setting+" of its own.")
		l.hiddenLimits = append(l.hiddenLimits, diag.Finding{
			Rule: ruleLimitOverridden, Severity: diag.Warning, Range: value.Range, Help: "state this limit on only one of the two",
			Message: fmt.Sprintf("some jobs escape %s of %s: Slurm applies only the first %s that it finds", limit.Key, limit.owner.Name, limit.Setting),
			Related: []diag.Related{{Range: qosLimits[getName(limit.Binding)][index].value.Range, Message: "this comes first"}},
		})
	}
}
