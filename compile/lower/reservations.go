package lower

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lowerReservation adds the SRCFG of a standing reservation or, if r has from, its dated occurrences.
func (l *lowerer) lowerReservation(r *policy.Reservation) {
	if r.From.IsSet {
		l.lowerDatedReservation(r)
		return
	}
	var attributes policy.Settings
	l.lowerRecurrence(&attributes, r)
	attributes = append(attributes, l.lowerExtentAndACL(r, countInstancesPerHost(attributes, r))...)
	l.addSection(schema.SRCfg, r.Name, r.Range, attributes, r.Raw.Maui)
}

// lowerExtentAndACL returns the attributes that select the nodes and the jobs of r. It counts instanceCount
// reservations on each of those nodes, for RESDEPTH.
func (l *lowerer) lowerExtentAndACL(r *policy.Reservation, instanceCount int) policy.Settings {
	var attributes policy.Settings
	hosts := slices.Clone(r.Hosts.Value)
	for _, className := range policy.ListNames(r.Classes) {
		hosts = append(hosts, l.intent.Classes.Get(className).Hosts.Value...)
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	if len(hosts) > 0 {
		setDerived(&attributes, setting.SRCfg.HostList, policy.List{hostlist.FormatRegexp(hosts)}, r.Hosts.Range.Or(r.Classes.Range), "anchored, or node1 would match node10")
	} else {
		l.floatingInstances += instanceCount
	}
	for _, host := range hosts {
		l.instancesByHost[host] += instanceCount
	}
	setOptional(&attributes, setting.SRCfg.TaskCount, r.Nodes)
	if r.Cores.IsSet {
		taskCount, coresPerTask := l.divideIntoTasks(r)
		setDerived(&attributes, setting.SRCfg.TaskCount, policy.Int(taskCount), r.Cores.Range, "")
		setDerived(&attributes, setting.SRCfg.Resources, policy.List{fmt.Sprint("PROCS:", coresPerTask)}, r.Cores.Range, "one task to a node, or Maui would keep only one of them")
	}
	setNames(&attributes, setting.SRCfg.NodeFeatures, r.Features)
	return append(attributes, lowerReservationACL(r.Allow, r.Deny)...)
}

// allCores is the PROCS of a task that occupies a whole node.
const allCores = -1

// divideIntoTasks returns the TASKCOUNT and the PROCS of a reservation that counts cores. The tasks are so large that
// no node fits two, because Maui reduces several tasks on a node to one when a job runs there. It rounds up, to whole
// nodes if too few are large enough, and coresPerTask is then allCores. For Slurm, or if no node has the features, each
// task is one core.
func (l *lowerer) divideIntoTasks(r *policy.Reservation) (taskCount, coresPerTask int) {
	requiredFeatures := policy.ListNames(r.Features)
	var nodeSizes []int
	for _, node := range l.cluster.Nodes.All() {
		if containsAll(l.listNodeFeatures(node), requiredFeatures) {
			nodeSizes = append(nodeSizes, max(node.Cores(), 1))
		}
	}
	coreCount := int(r.Cores.Value)
	if len(nodeSizes) == 0 || l.isSlurmOnly {
		return coreCount, 1
	}
	slices.Sort(nodeSizes)
	taskCount = divideRoundingUp(coreCount, nodeSizes[len(nodeSizes)-1])
	coresPerTask = divideRoundingUp(coreCount, taskCount)
	if taskCount <= len(nodeSizes) && nodeSizes[len(nodeSizes)-taskCount] >= coresPerTask {
		return taskCount, coresPerTask
	}
	return divideRoundingUp(coreCount, nodeSizes[0]), allCores
}

func divideRoundingUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }

func containsAll(list, elements []string) bool {
	return !slices.ContainsFunc(elements, func(element string) bool { return !slices.Contains(list, element) })
}

// lowerReservationACL returns USERLIST and the other access lists, each with its denials first, and MAXTIME for an allowed
// walltime. MAXTIME is a required entry if the lists have only denials.
func lowerReservationACL(allow, deny policy.AccessList) policy.Settings {
	var attributes policy.Settings
	hasGrant := false
	addList := func(key setting.Key[policy.ACL], allowed, denied policy.Names) {
		var acl policy.ACL
		for _, name := range policy.ListNames(denied) {
			acl = append(acl, policy.ACLEntry{Name: name, Deny: true})
		}
		for _, name := range policy.ListNames(allowed) {
			acl = append(acl, policy.ACLEntry{Name: name})
			hasGrant = true
		}
		if acl != nil {
			attributes.Set(policy.Setting{Name: key.Name, Value: acl, Range: allowed.Range.Or(denied.Range), ItemRanges: append(listRanges(denied), listRanges(allowed)...)})
		}
	}
	addList(setting.SRCfg.UserList, allow.Users, deny.Users)
	addList(setting.SRCfg.GroupList, allow.Groups, deny.Groups)
	addList(setting.SRCfg.AccountList, allow.Accounts, deny.Accounts)
	addList(setting.SRCfg.ClassList, allow.Queues, deny.Queues)
	addList(setting.SRCfg.QOSList, allow.QOS, deny.QOS)
	if allow.Walltime.IsSet {
		entry := policy.ACLEntry{Bound: int64(allow.Walltime.Value)}
		explanation := ""
		if len(attributes) > 0 && !hasGrant {
			entry.Required = true
			explanation = "required, or beside denials alone it would admit jobs of any length"
		}
		setDerived(&attributes, setting.SRCfg.MaxTime, policy.ACL{entry}, allow.Walltime.Range, explanation)
	}
	return attributes
}

// deriveResDepth sets RESDEPTH, if Maui's default is too low, to the most reservations that one node may need: one for
// a job on each core, one for each priority reservation, one for each instance of a standing or dated reservation, and
// one spare. It warns if that exceeds Maui's maximum.
func (l *lowerer) deriveResDepth() {
	required := 0
	var location diag.Range
	for _, node := range l.cluster.Nodes.All() {
		if count := node.Cores() + l.instancesByHost[node.Name]; count > required {
			required = count
			location = setting.Node.NP.GetRange(node.Settings).Or(node.Range)
		}
	}
	parameters := &l.cluster.Maui.Parameters
	required += l.floatingInstances + int(setting.Maui.ReservationDepth.Get(*parameters)) + 1
	if required > int(setting.Maui.ResDepth.Default) {
		setDerived(parameters, setting.Maui.ResDepth, policy.Int(min(required, policy.MaxReservationsPerNode)), location, "the default of 24 reservations a node would starve whole-node jobs")
	}
	if required > policy.MaxReservationsPerNode && !l.isSlurmOnly {
		l.AddFinding(diag.Finding{
			Rule:     errorlist.RulePastLimit,
			Severity: diag.Warning,
			Range:    location,
			Message:  fmt.Sprintf("this node may need %d reservations, above Maui's maximum RESDEPTH of %d", required, policy.MaxReservationsPerNode),
			Help:     "when it is full of small jobs, a large job can starve",
		})
	}
}
