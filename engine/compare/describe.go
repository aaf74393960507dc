package compare

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// constraint is one property that all jobs of a change share.
type constraint struct {
	description string // for messages
	key         string // for Change.Key: a stored format
}

// maxMessageListLength is the length in bytes above which a message truncates a list of names.
const maxMessageListLength = 80

// describeChange sets the Key, Message and Scope of a change. queueBox bounds all jobs of its queue.
func describeChange(group *changeGroup, queueBox *boundingBox, change *behavior.Change) {
	resourceConstraints := group.listResourceConstraints(queueBox)
	submissionConstraints := group.listSubmissionConstraints(queueBox)
	if group.isCompound {
		resourceConstraints = []constraint{{description: `"+" or a host name in nodes`, key: "compound"}}
		submissionConstraints = nil
	}
	constraints := slices.Concat(resourceConstraints, submissionConstraints)

	subject := "jobs"
	isSubset := group.isCompound || group.cause.isFromMaui && (group.cause.resource != "" || group.hosts.IsMixed)
	if isSubset || !group.cause.isDescribedByConstraints() {
		subject = "some jobs"
	}
	if len(resourceConstraints) > 0 {
		subject += " with " + joinDescriptions(resourceConstraints, " and ")
	}
	if len(submissionConstraints) > 0 {
		subject += " " + joinDescriptions(submissionConstraints, " ")
	}
	change.Scope = joinDescriptions(constraints, ", ")
	change.SetMessage(subject, group.describeOutcome(change))
	setChangeKeys(group, constraints, change)
}

func joinDescriptions(constraints []constraint, separator string) string {
	descriptions := make([]string, len(constraints))
	for i, constraint := range constraints {
		descriptions[i] = constraint.description
	}
	return strings.Join(descriptions, separator)
}

// describeOutcome returns what now happens to the jobs of change, as the end of a sentence: "are now rejected", for example.
func (g *changeGroup) describeOutcome(change *behavior.Change) string {
	switch g.kind {
	case behavior.Rejected:
		if change.New.IsAccepted() {
			return "are now deleted after submission"
		}
		return "are now rejected"
	case behavior.Stuck:
		if change.Old.IsRunnable() {
			return "now stay queued and never start"
		}
		return "are now accepted, but never start"
	case behavior.Rerouted:
		if change.New.Status == torque.Forwarded {
			return "are now routed to another server"
		}
		return fmt.Sprintf("are now routed to queue %q", change.New.Queue.Name)
	case behavior.Moved:
		return g.describeHostChange()
	case behavior.Defaulted:
		resource := g.cause.resource
		return fmt.Sprintf("now get the default %s %s instead of %s", resource, formatResource(change.New, resource), formatResource(change.Old, resource))
	case behavior.Accepted:
		return "are now accepted"
	case behavior.Unstuck:
		return "can now start"
	default:
		return "never started, and are now rejected"
	}
}

// describeHostChange returns a phrase that names the hosts that the group's jobs lose and gain.
func (g *changeGroup) describeHostChange() string {
	var clauses []string
	lostHosts, gainedHosts := g.listChangedHosts()
	if len(lostHosts) > 0 {
		clauses = append(clauses, "can no longer run on "+diag.TruncateList(hostlist.Compress(lostHosts), maxMessageListLength))
	}
	if len(gainedHosts) > 0 {
		clauses = append(clauses, "can now run on "+diag.TruncateList(hostlist.Compress(gainedHosts), maxMessageListLength))
	}
	return strings.Join(clauses, ", and ")
}

// selectShapeAxis returns the one of nodes, ppn and procct by which to describe the group: the one that its cause depends on,
// else the first whose minimum is above 1, else nodes. Since procct is nodes times ppn, bounds on the other two would be
// redundant.
func (g *changeGroup) selectShapeAxis() string {
	switch g.cause.code {
	case reason.TooFewCores, reason.AboveHardLimit, reason.TooManyTasks:
		return "procct"
	case reason.NodesTooSmall:
		return "ppn"
	}
	if g.cause.resource == "procct" {
		return "procct"
	}
	for _, axis := range shapeAxes {
		if g.ranges[axis].Min > 1 {
			return axis
		}
	}
	return "nodes"
}

var shapeAxes = []string{"nodes", "ppn", "procct"}

// listResourceConstraints returns a constraint for each axis on which the group is narrower than queueBox, with only one of
// nodes, ppn and procct. If the change depends on memory, it adds one for the memory per node. For a Maui cause it omits upper
// bounds.
func (g *changeGroup) listResourceConstraints(queueBox *boundingBox) []constraint {
	var constraints []constraint
	for _, axis := range slices.Sorted(maps.Keys(g.ranges)) {
		values := *g.ranges[axis]
		isUnbounded := values.regionCount < g.regionCount
		if isUnbounded || slices.Contains(shapeAxes, axis) && axis != g.selectShapeAxis() {
			continue
		}
		queueValues := queueBox.ranges[axis]
		if g.cause.isFromMaui && values.Min != 0 {
			values.Max = queueValues.Max // the group's upper bound only marks where another cause takes over
		}
		if constraint, isNarrower := values.toConstraint(queueValues); isNarrower {
			constraints = append(constraints, constraint)
		}
	}

	const megabyte = 1 << policy.MiB
	requestsMemory := setting.Resource.Mem.IsSet(g.witness.Resources) || setting.Resource.Pmem.IsSet(g.witness.Resources)
	dependsOnMemory := g.cause.resource == "memory" || g.kind == behavior.Moved && len(constraints) == 0 && requestsMemory
	if dependsOnMemory && g.minNodeMemory > megabyte {
		threshold := policy.Size{Count: uint64(g.minNodeMemory - megabyte)}.Normalize().FormatPolicySyntax()
		constraints = append(constraints, constraint{description: "more than " + threshold + " of memory per node", key: "node-memory>" + threshold})
	}
	return constraints
}

// toConstraint describes the bounds of r that are tighter than queueValues, the range of all the queue's jobs, and reports
// whether there are any. It prefers a bound that is a multiple of the axis's step size: "below 2h", not "up to 1h59m59s".
func (r axisRange) toConstraint(queueValues *axisRange) (result constraint, isNarrower bool) {
	name := r.Name
	if name == "procct" {
		name = "cores"
	}
	if r.Min == 0 {
		return constraint{description: "no " + name + " requested", key: "no-" + name}, queueValues.Min != 0
	}
	var descriptions []string
	key := name
	addBound := func(relation, operator string, value int64) {
		descriptions = append(descriptions, relation+" "+r.FormatPolicySyntax(value))
		key += operator + r.FormatPolicySyntax(value)
	}
	isRound := func(value int64) bool { return r.StepSize() > 1 && value%r.StepSize() == 0 }
	if r.Min > max(queueValues.Min, 1) {
		if isRound(r.Min) {
			addBound("at least", ">=", r.Min)
		} else {
			addBound("above", ">", r.Min-1)
		}
	}
	if r.Max < queueValues.Max {
		if isRound(r.Max + 1) {
			addBound("below", "<", r.Max+1)
		} else {
			addBound("up to", "<=", r.Max)
		}
	}
	result = constraint{description: name + " " + strings.Join(descriptions, " and "), key: key}
	if r.includesUnset {
		result.description += " or unset"
		result.key += "/unstated"
	}
	return result, len(descriptions) > 0
}

// listSubmissionConstraints returns the users, groups, accounts, QOS, features and entry queues to which the
// group is restricted, compared with queueBox.
func (g *changeGroup) listSubmissionConstraints(queueBox *boundingBox) []constraint {
	var constraints []constraint
	addConstraint := func(template, keyPrefix string, names []string) {
		joined := strings.Join(names, ",")
		list := diag.TruncateList(joined, maxMessageListLength)
		if list != joined {
			list += " (" + diag.FormatCount(len(names), "name") + ")"
		}
		constraints = append(constraints, constraint{description: fmt.Sprintf(template, list), key: keyPrefix + behavior.EncodeNames(names)})
	}
	addCredential := func(credential string, affected, all nameSet) {
		unaffected := all.subtract(affected)
		switch {
		case len(unaffected) == 0:
		case affected[space.UnlistedSubmitter]:
			addConstraint("of any "+credential+" except %s", credential+"!=", unaffected)
		default:
			addConstraint("of "+credential+" %s", credential+"=", affected.listSorted())
		}
	}
	all := queueBox.collectCredentials(credentialSets{})
	affected := g.collectCredentials(all)
	addCredential("user", affected.users, all.users)
	addCredential("group", affected.groups, all.groups)
	if !affected.accounts[""] {
		addConstraint("for an account such as %s", "account=", affected.accounts.listSorted())
	}
	if !affected.qosNames[""] {
		addConstraint("that request QOS %s", "qos=", affected.qosNames.listSorted())
	}
	if !g.features[""] {
		addConstraint("that request the feature %s", "feature=", g.features.listSorted())
	}
	if len(queueBox.entryQueues.subtract(g.entryQueues)) == 0 {
		return constraints
	}
	if queues := g.entryQueues.subtract(nameSet{"": true}); len(queues) > 0 {
		addConstraint("submitted to %s", "via=", queues)
	} else {
		constraints = append(constraints, constraint{description: "submitted without -q", key: "no-queue"})
	}
	return constraints
}
