package lower

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lowerRunsOn restricts a queue's jobs to the nodes that runs_on selects, or else to all that are not dedicated. It sets
// acl_hosts, and resources_default.neednodes if one feature selects exactly those nodes. It sets nothing if there is neither
// runs_on nor a dedicated class, and reports an error if no node matches.
func (l *lowerer) lowerRunsOn(settings *policy.Settings, queue *policy.QueueIntent) {
	location := queue.GetRunsOnRange().Or(l.findDedicatedRange())
	if !location.IsValid() {
		return
	}
	classNames := l.listQueueClasses(queue)
	features := policy.ListNames(queue.RunsOnFeatures)
	isListedHost := map[string]bool{}
	for _, host := range queue.RunsOnHosts.Value {
		isListedHost[host] = true
	}
	feature, explanation := "", "the feature of its node class"
	if len(features) == 1 {
		feature, explanation = features[0], "the feature of its nodes"
	} else if len(classNames) == 1 {
		feature = classNames[0]
	}
	var hosts policy.List
	isSelectedByFeature := feature != "" // exactly these hosts have it
	for _, node := range l.cluster.Nodes.All() {
		nodeFeatures := l.listNodeFeatures(node)
		isMember := slices.Contains(classNames, node.Class) && containsAll(nodeFeatures, features) && (isListedHost[node.Name] || !queue.RunsOnHosts.IsSet)
		if isMember {
			hosts = append(hosts, node.Name)
		}
		isSelectedByFeature = isSelectedByFeature && isMember == slices.Contains(nodeFeatures, feature)
	}
	if len(hosts) == 0 {
		l.ReportError(errorlist.RuleConflict, location, "a node of a dedicated class matches only if runs_on names its class or its host", "no node matches the runs_on of queue %q", queue.Name)
	}
	if isSelectedByFeature {
		setDerived(settings, setting.ResourcesDefault.Neednodes, policy.Text(feature), location, explanation)
	}
	setDerived(settings, setting.Queue.ACLHostEnable, false, location, "so that Maui takes acl_hosts as the nodes of the queue")
	setDerived(settings, setting.Queue.ACLHosts, hosts, location, "")
}

// findDedicatedRange returns the range of the first "dedicated = true", or the zero range.
func (l *lowerer) findDedicatedRange() diag.Range {
	for _, class := range l.intent.Classes.All() {
		if class.Dedicated.Value {
			return class.Dedicated.Range
		}
	}
	return diag.Range{}
}

// listQueueClasses returns the node classes that a queue's nodes may belong to: those that runs_on names, or else all that are
// not dedicated. A dedicated class is included if runs_on has its name as a feature, or lists any hosts.
func (l *lowerer) listQueueClasses(queue *policy.QueueIntent) []string {
	if queue.RunsOn.IsSet {
		return policy.ListNames(queue.RunsOn)
	}
	features := policy.ListNames(queue.RunsOnFeatures)
	var names []string
	for _, class := range l.intent.Classes.All() {
		if !bool(class.Dedicated.Value) || queue.RunsOnHosts.IsSet || slices.Contains(features, class.Name) {
			names = append(names, class.Name)
		}
	}
	return names
}
