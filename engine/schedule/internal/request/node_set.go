package request

import (
	"cmp"
	"strings"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/nodemask"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// resolveNodeSets returns the node sets that apply to a job with the given NODESET, which may be zero, or nil if none
// do. It caches the result.
func (r *Resolver) resolveNodeSets(request policy.NodeSetRequest) *job.NodeSets {
	sets, isCached := r.nodeSets[request]
	if !isCached {
		sets = r.newNodeSets(request)
		r.nodeSets[request] = sets
	}
	return sets
}

// newNodeSets returns the node sets of request, completed from the NODESET parameters, or nil if they have no effect.
// Maui narrows the feasible nodes by the job's own members or else by every feature, never by NODESETLIST.
func (r *Resolver) newNodeSets(request policy.NodeSetRequest) *job.NodeSets {
	keys := &setting.Maui
	parameters := r.timeline.Config.Cluster.Maui.Parameters
	setPolicy := cmp.Or(request.Policy, string(keys.NodeSetPolicy.Get(parameters)))
	attribute := cmp.Or(request.Attribute, string(keys.NodeSetAttribute.Get(parameters)))
	sets := &job.NodeSets{IsMandatory: keys.NodeSetDelay.Get(parameters) > 0, IsAnyOf: setPolicy == "ANYOF"}
	hasEffect := setPolicy == "ONEOF" || setPolicy == "FIRSTOF" || sets.IsAnyOf && sets.IsMandatory
	if !hasEffect || attribute != "FEATURE" {
		return nil
	}
	if request.Members == "" {
		sets.Listed = r.listFeatureMasks(keys.NodeSetList.Get(parameters))
		sets.Filtering = r.listFeatureMasks(nil)
	} else {
		sets.Listed = r.listFeatureMasks(strings.Split(request.Members, ":"))
		sets.Filtering = sets.Listed
	}
	return sets
}

// listFeatureMasks returns the nodes that are up for each of features or, if there are none, for every feature.
func (r *Resolver) listFeatureMasks(features []string) []nodemask.Mask {
	var masks []nodemask.Mask
	for _, nodes := range r.timeline.Config.ListFeatureSets(features) {
		masks = append(masks, r.timeline.ToUpMask(nodes))
	}
	return masks
}
