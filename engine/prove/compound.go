package prove

import (
	"fmt"

	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ListCompoundRequests returns variants of the region's minimum request whose nodes resource has a "+" or names a host. Maui
// reads those differently from a node count: ENABLEMULTIREQJOBS applies to them, and a queue's required features apply only to
// the first part. There is one host for each way in which the sites' queues include or exclude a node. The result is nil unless
// every site queues the region's jobs, and they specify nodes and no feature. Torque may admit a variant differently from the
// region.
func (r *Region) ListCompoundRequests() []*policy.Request {
	if !r.box.IsSet(qsubspace.NodesAxis) || r.Feature != "" {
		return nil
	}
	for site := range r.Outcomes {
		if !r.Outcomes[site].IsSchedulable() {
			return nil
		}
	}
	minimum := r.getMinPoint()
	makePart := func(first any) string {
		if minimum[qsubspace.PPNAxis] > 1 {
			return fmt.Sprintf("%v:ppn=%d", first, minimum[qsubspace.PPNAxis])
		}
		return fmt.Sprint(first)
	}
	otherNodes := makePart(max(minimum[qsubspace.NodesAxis]-1, 1))
	specs := []string{otherNodes + "+" + makePart(1)}
	for _, host := range r.listRepresentativeHosts() {
		specs = append(specs, makePart(host), otherNodes+"+"+makePart(host))
	}
	requests := make([]*policy.Request, len(specs))
	for i, spec := range specs {
		requests[i] = r.MinRequest()
		requests[i].Resources.Set(setting.Resource.Nodes.NewSetting(policy.Text(spec), requests[i].Range))
	}
	return requests
}

// listRepresentativeHosts returns the first node for each combination, over the first two sites, of being in the acl_hosts of
// the region's queue and of having its required features. It omits a node that one of them lacks.
func (r *Region) listRepresentativeHosts() []string {
	type membership struct{ isHost, hasFeatures bool }
	var hosts []string
	isRepresented := map[[2]membership]bool{}
	for _, node := range r.proof.sites[0].Maui.Nodes {
		var key [2]membership
		isShared := true
		for site, siteEngine := range r.proof.sites[:min(len(key), len(r.proof.sites))] {
			queue := siteEngine.Maui.ResolveQueue(r.Outcomes[site].Queue.Name)
			index, exists := siteEngine.Maui.FindNodeIndex(node.Name)
			isShared = isShared && exists
			key[site] = membership{isHost: queue.Hosts.Test(uint(index)), hasFeatures: queue.Nodes.Test(uint(index))}
		}
		if isShared && !isRepresented[key] {
			isRepresented[key] = true
			hosts = append(hosts, node.Name)
		}
	}
	return hosts
}
