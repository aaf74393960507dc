package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/qpolicy/qpolicy/cmd/internal/client"
	"github.com/qpolicy/qpolicy/engine/livestate"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// staleSlot is a job that pbsnodes lists on a node, and that qstat does not show as running.
type staleSlot struct{ node, jobID string }

// readConsistentState reads Torque's state until qstat and pbsnodes agree, and fails after three reads. It sets
// s.staleSlots to the jobs that a node lists and that qstat does not show as running. A new one may have started
// between the two commands, so it causes a read of all jobs. One that persists is accepted, and the engine leaves its
// cores unused.
func (s *scheduler) readConsistentState(ctx context.Context) (state client.State, err error) {
	const maxReadCount = 3
	for range maxReadCount {
		if err != nil {
			s.jobCache.Clear()
		}
		state, err = s.Cluster.ReadState(ctx, &s.jobCache)
		if errors.Is(err, client.ErrInconsistentState) {
			continue
		}
		if err != nil {
			return state, err
		}
		previous := s.staleSlots
		s.staleSlots = findStaleSlots(state)
		for slot := range s.staleSlots {
			if !previous[slot] {
				err = fmt.Errorf("node %s lists job %s, which qstat does not show as running", slot.node, slot.jobID)
			}
		}
		if err == nil {
			break
		}
	}
	return state, err
}

// findStaleSlots returns the set of the jobs that a node lists and that qstat does not show on any node.
func findStaleSlots(state client.State) map[staleSlot]bool {
	slots := map[staleSlot]bool{}
	for _, node := range state.Cluster.Nodes.All() {
		for _, nodeJob := range node.ListJobs() {
			if job := state.Jobs.Jobs.Get(nodeJob.Job); job == nil || len(job.Slots) == 0 {
				slots[staleSlot{node: node.Name, jobID: nodeJob.Job}] = true
			}
		}
	}
	return slots
}

// buildClusterView returns the cluster to schedule on: the site, with Torque's node status and with what the site omits
// taken from Torque, as Maui takes it. It also returns the jobs and nodes that this iteration must not use. mauiHolds
// has the type of Maui's hold by job ID. It logs warnings about mismatches and unsupported requests.
func (s *scheduler) buildClusterView(state client.State, mauiHolds map[string]string, now time.Time) (*policy.Cluster, livestate.Exclusions) {
	cluster := new(*s.site)
	if !cluster.LoadedComponents.Has(policy.CompleteServerComponent) {
		cluster.Server = state.Cluster.Server
		cluster.Queues = state.Cluster.Queues
	}
	cluster.LoadedComponents |= policy.ServerComponent | policy.CompleteServerComponent | policy.NodesComponent | policy.NodeStatusComponent
	var downNodes map[string]bool
	cluster.Nodes, downNodes = s.mergeNodes(state.Cluster)
	for _, node := range cluster.Nodes.All() {
		if s.backoff.isNodeInBackoff(node.Name, now) {
			downNodes[node.Name] = true
		}
	}
	for slot := range s.staleSlots {
		s.events.warnOnce("slots are held for a job that does not run", "node", slot.node, "job", slot.jobID)
	}
	s.warnOfUnsupportedDefaults(state.Cluster)
	return cluster, livestate.Exclusions{
		Jobs:      s.findExcludedJobs(cluster, state, mauiHolds, now),
		DownNodes: downNodes,
		BusyNodes: s.findNodesOfUnsupportedJobs(cluster, state.Jobs),
	}
}

// mergeNodes returns the site's nodes with Torque's status, followed by those that only Torque has. downNodes are those
// that must take no job: the site has them offline, or only one side has them, which is logged. A site without nodes
// accepts all of Torque's.
func (s *scheduler) mergeNodes(torque *policy.Cluster) (nodes policy.OrderedMap[policy.Node], downNodes map[string]bool) {
	downNodes = map[string]bool{}
	for _, configured := range s.site.Nodes.All() {
		reported := torque.Nodes.Get(configured.Name)
		if reported == nil {
			s.events.warnOnce("a node of the policy is unknown to Torque", "node", configured.Name)
			downNodes[configured.Name] = true
			nodes.Put(configured.Name, configured)
			continue
		}
		if configured.Text(setting.Node.State.Name) == string(policy.NodeOffline) { // also before apply has marked it
			downNodes[configured.Name] = true
		}
		nodes.Put(configured.Name, mergeNode(*configured, reported))
	}
	for _, reported := range torque.Nodes.All() {
		if nodes.Get(reported.Name) != nil {
			continue
		}
		nodes.Put(reported.Name, reported)
		if s.site.Nodes.Len() > 0 {
			s.events.warnOnce("a node is not in the policy, so it takes no job", "node", reported.Name)
			downNodes[reported.Name] = true
		}
	}
	return nodes, downNodes
}

// mergeNode returns a shallow copy of a configured node with the status that Torque reports, with Torque's memory if the site
// states none, and with no more slots than Torque has.
func mergeNode(node policy.Node, reported *policy.Node) *policy.Node {
	node.State = reported.State
	if node.Memory.Count == 0 {
		node.Memory = reported.Memory
	}
	if reported.Cores() < node.Cores() {
		node.Settings = slices.Clone(node.Settings)
		node.Set(setting.Node.NP.NewSetting(policy.Int(reported.Cores()), reported.Range))
	}
	return &node
}
