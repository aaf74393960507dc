// Package accounting translates the users, groups, accounts, QOS and limits of a policy to Slurm's database.
//
// Slurm has one tree of accounts, in which each Unix group gets an account too. An account that the policy declares or
// refers to is therefore called a project here.
package accounting

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/priority"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Result is what the callers of Lower need besides the deployment.
type Result struct {
	// QOSNames has the Slurm name of each QOS of the policy, followed by those of its copies for single queues. It is
	// empty under slurm_mapping = direct.
	QOSNames map[string][]string
	// HiddenLimits warns of each limit that some jobs can exceed, because Slurm finds a looser value first.
	HiddenLimits diag.Findings
}

// lowering holds the state of one call of Lower.
type lowering struct {
	*translation.State
	credentials      map[credentialKey]*policy.Credential
	qosNames         translation.NameAllocator
	jobQOS           []*jobQOS
	credentialLimits []credentialLimit
	groupLimits      []groupLimit
	hiddenLimits     diag.Findings
}

// Lower sets the Accounting of state.Output or, under slurm_mapping = direct, its Database. It also sets the parameters
// of slurm.conf and the fields of partitions that depend on the database, such as priority and preemption. The
// partitions must exist.
func Lower(state *translation.State) Result {
	l := &lowering{State: state, credentials: indexCredentials(state.Intent), qosNames: translation.NameAllocator{}}
	if l.IsDirect {
		l.lowerDatabase()
		return Result{}
	}
	l.lowerQOS()
	l.lowerPartitionLimits()
	l.lowerCredentials()
	l.lowerAccountTree()
	var jobQOS []priority.QOS
	qosNames := map[string][]string{}
	for _, qos := range l.jobQOS {
		jobQOS = append(jobQOS, priority.QOS{PolicyName: qos.policyName, Record: qos.QOSRecord})
		qosNames[qos.policyName] = append(qosNames[qos.policyName], qos.Name)
	}
	priority.Lower(state, jobQOS)
	l.lowerPreemption()
	l.decideEnforcement()
	return Result{QOSNames: qosNames, HiddenLimits: l.hiddenLimits}
}

// decideEnforcement sets Accounting.IsSlurmOnly, and Accounting.Enforced if any setting needs the database. In that
// case it turns on slurmdbd and AccountingStorageEnforce, adds the remarks on sacctmgr.sh, and logs the limits that
// Slurm overrides. Otherwise it removes PriorityWeightAge and PriorityMaxAge.
func (l *lowering) decideEnforcement() {
	accounting := &l.Output.Accounting
	accounting.IsSlurmOnly = !l.Intent.HasTarget(policy.TorqueTarget)
	accounting.Enforced = len(accounting.QOS) > 1 || hasLimits(accounting.QOS[0]) || l.Output.Parameters.Has("PriorityWeightFairshare") ||
		len(accounting.Users)+len(accounting.Groups)+len(accounting.Projects)+len(accounting.Admins)+len(accounting.Operators) > 0 ||
		len(accounting.DefaultUser.Values.ListSettings())+len(accounting.DefaultGroup.Values.ListSettings()) > 0
	// Without a database Slurm ignores a job's age. If age is the only factor, FIFO order is equivalent.
	accounting.Enforced = accounting.Enforced || l.Output.Parameters.Has("PriorityWeightAge") && slices.ContainsFunc(l.Output.Parameters, func(s policy.Setting) bool {
		return strings.HasPrefix(s.Name, "PriorityWeight") && s.Name != "PriorityWeightAge"
	})
	if !accounting.Enforced {
		l.Output.Parameters.Unset("PriorityWeightAge")
		l.Output.Parameters.Unset("PriorityMaxAge")
		return
	}
	l.logOverriddenLimits()
	l.reportHiddenLimits()
	l.SetParameter("AccountingStorageType", "accounting_storage/slurmdbd", l.Intent.Site.Range, "")
	l.SetParameter("AccountingStorageEnforce", "associations,limits,qos", l.Intent.Site.Range, "else no limit and no list of QOS does anything")
	l.AddRemark("Slurm enforces limits only by refusing users whom its database does not hold. `sacctmgr.sh` enrols every user that " +
		"`getent passwd` lists, except system accounts. Run it whenever users are added or change their primary group, or from cron.")
	l.AddRemark("`sacctmgr.sh` changes only this cluster and what it created. Jobs without a QOS get `" + accounting.QOS[0].Name + "`, not `normal`. " +
		"It stops if a QOS of the policy exists and is not its own, and grants no `AdminLevel` if the database has another cluster.")
	l.AddRemark("`--account` takes only the accounts of the policy. Torque took any word.")
}

// hasLimits reports whether a QOS has a value other than its flags and its priority.
func hasLimits(qos *slurm.QOSRecord) bool {
	return slices.ContainsFunc(qos.ListSettings(), func(s policy.Setting) bool { return s.Name != "Flags" && s.Name != "Priority" })
}
