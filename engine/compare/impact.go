package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// impact says how a difference can affect jobs. The zero value means that it cannot.
type impact struct {
	needsProof   bool // it can change a job's outcome on an empty cluster, which the proof then finds
	affectsOrder bool // it can change when a job starts among other jobs
	isUnknown    bool // it can have an effect that the proof does not cover
}

// computeImpact classifies a difference, mostly by the support status in the catalogue. A dated reservation only affects the
// order of jobs, and any setting of pbs_mom is unknown.
func (c *comparer) computeImpact(d clusterdiff.Difference) impact {
	if d.Scope == policy.DatedReservationScope { // it ends, so it delays jobs but cannot strand one
		return impact{affectsOrder: true}
	}
	if d.Kind != clusterdiff.Changed {
		return c.computeObjectImpact(d)
	}
	entry := coverage.LookupEntry(d.Scope, cmp.Or(d.New, d.Old).Name)
	switch {
	case d.Scope == schema.MOM:
		return impact{isUnknown: true}
	case d.Scope.IsTorque():
		return c.computeTorqueImpact(d, entry)
	case entry == nil, entry.CanAffect(schema.Operation):
		return impact{needsProof: true, isUnknown: true}
	}
	isSupported := func(s *policy.Setting) bool {
		return s == nil || coverage.FindUnsupportedValue(d.Scope, s, schema.Proof) == ""
	}
	canChangeVerdict := func(s *policy.Setting) bool { return s != nil && entry.CanChangeVerdict(s.Value) }
	isKnown := isSupported(d.Old) && isSupported(d.New) && !c.togglesNodeOvercommit(d)
	return impact{
		needsProof:   canChangeVerdict(d.Old) || canChangeVerdict(d.New),
		affectsOrder: isKnown && entry.CanAffect(schema.Order),
		isUnknown:    !isKnown,
	}
}

// togglesNodeOvercommit reports whether d changes NODEALLOCATIONPOLICY to or from PRIORITY while both clusters have
// ENABLEMULTIREQJOBS. That policy can allocate a node twice to a "+" request, which is not modelled.
func (c *comparer) togglesNodeOvercommit(d clusterdiff.Difference) bool {
	keys := &setting.Maui
	oldParameters := c.clusters[oldSide].Maui.Parameters
	newParameters := c.clusters[newSide].Maui.Parameters
	return d.Scope == schema.Parameter && cmp.Or(d.New, d.Old).Name == keys.NodeAllocationPolicy.Name &&
		bool(keys.EnableMultiReqJobs.Get(oldParameters) && keys.EnableMultiReqJobs.Get(newParameters)) &&
		(keys.NodeAllocationPolicy.Get(oldParameters) == "PRIORITY" || keys.NodeAllocationPolicy.Get(newParameters) == "PRIORITY")
}

// computeObjectImpact classifies an added, removed or reordered object. The settings of an added object are
// separate differences; those of a removed Maui section are classified here.
func (c *comparer) computeObjectImpact(d clusterdiff.Difference) impact {
	if d.Kind == clusterdiff.Reordered {
		return impact{needsProof: true, affectsOrder: c.isOrderSignificant(d.Scope)}
	}
	total := impact{needsProof: true, affectsOrder: d.Scope == schema.Node}
	section := c.clusters[oldSide].Maui.FindSection(d.Scope, d.Object)
	if d.Kind != clusterdiff.Removed || section == nil {
		return total
	}
	for i := range section.Settings {
		removal := c.computeImpact(clusterdiff.Difference{Kind: clusterdiff.Changed, Scope: d.Scope, Object: d.Object, Old: &section.Settings[i]})
		total.affectsOrder = total.affectsOrder || removal.affectsOrder
		total.isUnknown = total.isUnknown || removal.isUnknown
	}
	return total
}

// computeTorqueImpact classifies a changed server, queue or node attribute. entry may be nil.
func (c *comparer) computeTorqueImpact(d clusterdiff.Difference, entry *schema.Setting) impact {
	var settings [2]policy.Settings // of the queue, or else of the server
	for side, cluster := range c.clusters {
		settings[side] = cluster.Server
		if queue := cluster.Queues.Get(d.Object); queue != nil {
			settings[side] = queue.Settings
		} else if d.Scope == schema.Queue || d.Scope == schema.Node && cluster.Nodes.Get(d.Object) == nil {
			return impact{needsProof: true} // an attribute of an added object
		}
	}
	isEnabledOnBoth := func(key setting.Key[policy.Bool]) bool {
		return bool(key.Get(settings[oldSide]) && key.Get(settings[newSide]))
	}
	newCluster := c.clusters[newSide]
	changed := cmp.Or(d.New, d.Old)
	name := changed.Name
	attribute, resource, _ := strings.Cut(name, ".")

	switch {
	case d.Scope == schema.Node && (name == "np" || name == "memory" || name == "properties"):
		return impact{
			needsProof:   true,
			affectsOrder: name != "properties" || setting.Maui.NodeSetPolicy.IsSet(newCluster.Maui.Parameters),
			isUnknown:    !newCluster.LoadedComponents.Has(policy.ServerComponent),
		}
	case name == setting.Queue.ACLHosts.Name && d.Scope == schema.Server:
		return impact{isUnknown: bool(setting.Server.ACLHostEnable.Get(settings[oldSide]) || setting.Server.ACLHostEnable.Get(settings[newSide]))}
	case name == setting.Queue.ACLHosts.Name, name == setting.ResourcesDefault.Neednodes.Name:
		return impact{needsProof: true, isUnknown: !newCluster.LoadedComponents.Has(policy.NodesComponent)}
	case name == setting.Queue.ACLHostEnable.Name: // the proof does not vary the submit host
		return impact{needsProof: true, isUnknown: true}
	case name == setting.Queue.ACLUsers.Name: // nor the host of a user@host entry
		return impact{needsProof: true, isUnknown: !slices.Equal(listHostEntries(d.Old), listHostEntries(d.New))}
	case name == setting.Queue.ACLGroupSloppy.Name: // nor secondary groups
		return impact{needsProof: true, isUnknown: d.Scope == schema.Server || isEnabledOnBoth(setting.Queue.ACLGroupEnable)}
	case name == setting.Queue.ACLGroups.Name: // with a deny entry, the first of a user's groups to match decides
		return impact{needsProof: true, isUnknown: isEnabledOnBoth(setting.Queue.ACLGroupSloppy) && (hasDenyEntry(d.Old) || hasDenyEntry(d.New))}
	case name == setting.Server.Managers.Name:
		return impact{isUnknown: slices.ContainsFunc(settings[:], setting.Server.ACLRoots.IsSet)}
	case entry == nil, entry.Support == schema.Unsupported, slices.Contains(entry.NotModelledIn, schema.Proof),
		attribute == "resources_available" && resource != "nodect":
		return impact{needsProof: true, isUnknown: true}
	}
	_, isNumeric := qsubspace.FindAxis(resource, changed.Value)
	return impact{
		needsProof:   entry.CanAffect(schema.Verdict),
		affectsOrder: entry.CanAffect(schema.Order),
		isUnknown:    !isNumeric && (attribute == "resources_min" || attribute == "resources_max"),
	}
}

// listHostEntries returns the sorted user@host entries of an ACL, which is nil if unset.
func listHostEntries(acl *policy.Setting) []string {
	if acl == nil {
		return nil
	}
	entries, _ := acl.Value.(policy.List)
	return slices.DeleteFunc(slices.Sorted(slices.Values(entries)), func(entry string) bool { return !strings.Contains(entry, "@") })
}

// hasDenyEntry reports whether an ACL, which is nil if unset, has an entry that starts with "-".
func hasDenyEntry(acl *policy.Setting) bool {
	return acl != nil && strings.Contains(","+acl.Value.String(), ",-")
}

// isOrderSignificant reports whether a change in the declaration order of the objects of scope can affect a job: the order of
// some queue's hosts changes, or standing reservations compete for nodes. It is true if that cannot be decided.
func (c *comparer) isOrderSignificant(scope schema.Scope) bool {
	newCluster := c.clusters[newSide]
	if !newCluster.LoadedComponents.Has(policy.ServerComponent | policy.NodesComponent) {
		return true
	}
	newConfig := maui.New(newCluster)
	switch scope {
	case schema.Node:
		oldConfig := maui.New(c.clusters[oldSide])
		return slices.ContainsFunc(newCluster.Queues.All(), func(queue *policy.Queue) bool {
			return queue.IsExecution() && !slices.Equal(listQueueHosts(oldConfig, queue.Name), listQueueHosts(newConfig, queue.Name))
		})
	case schema.SRCfg:
		reservedNodes := newConfig.NewNodeSet()
		for _, reservation := range newConfig.Reservations {
			if len(reservation.PartialCores) > 0 || setting.SRCfg.TaskCount.IsSet(reservation.Settings) || reservedNodes.IntersectionCardinality(reservation.Nodes) > 0 {
				return true
			}
			reservedNodes.InPlaceUnion(reservation.Nodes)
		}
		return false
	default:
		return true
	}
}
