package lift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// classNamer chooses a unique name for each node class.
type classNamer struct {
	classes            *policy.OrderedMap[policy.NodeClass] // those already named
	nodeCount          int
	hostCountByFeature map[string]int
	lastSerialByStem   map[string]int
}

// allocateName returns an unused name for the class of hostCount hosts that consists of groups, of which primary
// defines the class. isFeature is true if the name is a feature of exactly these hosts. A feature that other hosts have
// too is never chosen, because a job that requests it could run outside the class. The last resort is a numbered name,
// which advances lastSerialByStem.
func (n *classNamer) allocateName(primary *nodeGroup, groups []*nodeGroup, hostCount int) (name string, isFeature bool) {
	commonFeatures := slices.DeleteFunc(policy.ListNames(primary.Features), func(feature string) bool {
		return slices.ContainsFunc(groups, func(group *nodeGroup) bool { return !slices.Contains(policy.ListNames(group.Features), feature) })
	})
	slices.SortStableFunc(commonFeatures, func(a, b string) int { return cmp.Compare(n.hostCountByFeature[a], n.hostCountByFeature[b]) })
	if len(commonFeatures) > 0 && n.hostCountByFeature[commonFeatures[0]] == hostCount {
		return commonFeatures[0], true
	}
	selectiveFeatures := slices.DeleteFunc(commonFeatures, func(feature string) bool { return n.hostCountByFeature[feature] == n.nodeCount })
	for _, candidate := range listCandidateNames(primary, selectiveFeatures) {
		if n.isAvailable(candidate) {
			return candidate, false
		}
	}
	stem := getHostStem(primary.hosts[0])
	for !n.isAvailable(name) {
		n.lastSerialByStem[stem]++
		name = fmt.Sprintf("%s_%d", stem, n.lastSerialByStem[stem]+1)
	}
	return name, false
}

// isAvailable reports whether name is valid, and is neither a class nor a feature.
func (n *classNamer) isAvailable(name string) bool {
	return n.classes.Get(name) == nil && n.hostCountByFeature[name] == 0 && naming.NodeClass.IsValid(name)
}

// listCandidateNames returns names in order of preference: the rarest feature or the stem of the hosts,
// alone and then with a partition, a core count or a feature as suffix. features is sorted, the rarest first.
func listCandidateNames(primary *nodeGroup, features []string) []string {
	base := getHostStem(primary.hosts[0])
	if len(features) > 0 && !slices.Contains(features, base) {
		base = features[0]
	}
	names := []string{base}
	for _, suffix := range slices.Concat([]string{string(primary.Partition.Value), fmt.Sprintf("%dcore", primary.Cores.Value)}, features) {
		if suffix != "" && suffix != base {
			names = append(names, base+"_"+suffix)
		}
	}
	return names
}

// getHostStem returns a host name up to its first digit or dot, such as compute for compute-0-1.local.
// It returns "node" if that is not a short, valid class name.
func getHostStem(host string) string {
	if end := strings.IndexAny(host, scan.Digits+"."); end >= 0 {
		host = host[:end]
	}
	stem := strings.TrimRight(host, "-_")
	if len(stem) > 16 || !naming.NodeClass.IsValid(stem) || stem == "default" || stem == "none" {
		return "node"
	}
	return stem
}
