package feasibility

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

// ConstraintIndex assigns ConstraintKeys that are comparable across Checkers. The zero value is ready to use.
type ConstraintIndex struct {
	idByDescription map[string]int
	poolByKey       map[nodePoolKey]*nodePool
	poolByNodes     map[nodeSetKey]*nodePool
}

type nodePoolKey struct {
	checker         *Checker
	queue, features string
}

type nodeSetKey struct {
	checker *Checker
	nodes   string // the bytes of a bit set
}

// nodePool describes the nodes that match a queue and feature list, whoever submits the job.
type nodePool struct {
	id         int // of their names and partitions
	sizesID    int
	coreCounts map[int]bool // the distinct processor counts
	// permanent and recurring hold the reservations on the nodes, ordered by ID.
	permanent, recurring []poolReservation
	hasPartialNodes      bool // a reservation holds only some processors of a node
	getLongestGap        func() policy.Duration
}

// poolReservation is a reservation with an ID of its schedule, and of the nodes that it has in one nodePool.
type poolReservation struct {
	*maui.Reservation
	id int
}

// ComputeKey returns the ConstraintKey of a single-part job that names no host, or the zero key if Maui holds it or no node
// matches its queue and features. It ignores the job's size. If the job has a walltime, the key is for all walltimes up to that
// one, and otherwise for jobs without one.
func (x *ConstraintIndex) ComputeKey(checker *Checker, job *policy.Job) ConstraintKey {
	if x.idByDescription == nil {
		x.idByDescription = map[string]int{}
		x.poolByKey = map[nodePoolKey]*nodePool{}
		x.poolByNodes = map[nodeSetKey]*nodePool{}
	}
	untimed := *job
	untimed.Walltime = 0
	pool := x.getNodePool(checker, job.Queue, job.Nodes[0].Features)
	areNodesKnown := checker.Cluster.LoadedComponents.Has(policy.NodesComponent)
	if areNodesKnown && len(pool.coreCounts) == 0 || checker.FindHoldReason(&untimed) != nil {
		return ConstraintKey{}
	}
	check := checker.newJobCheck(job)
	hasLoadBands := checker.usesCPULoad() && len(pool.coreCounts) > 1
	key := ConstraintKey{IsNonMonotonic: hasLoadBands && len(pool.coreCounts) > 2, nodeSizesID: pool.sizesID, comparesNodes: hasLoadBands || checker.hasNodeSets}
	check.setLimits(&key)
	facts := []string{fmt.Sprint("nodes ", pool.id, areNodesKnown, checker.ExactNode, hasLoadBands, checker.hasNodeSets, checker.maxTasks)}
	for _, partition := range check.profile.Partitions {
		facts = append(facts, "partition "+checker.Partitions[partition])
	}
	if rareFacts := check.describeRareConstraints(); rareFacts != nil {
		facts = append(facts, rareFacts...)
		key.dependsOnCores = true
		key.IsNonMonotonic = key.IsNonMonotonic || checker.ExactProc || checker.isContiguous
	}
	usesAffinity := hasLoadBands || checker.isContiguous
	facts = append(facts, check.describeReservations(&key, pool.permanent, usesAffinity))
	// Otherwise the recurring reservations matter only by blocking nodes, and none does at some time.
	mayDependOnAllocation := usesAffinity || checker.hasNodeSets || pool.hasPartialNodes || job.GetOptions().RequiresReservation
	if len(pool.recurring) > 0 && (mayDependOnAllocation || check.walltime > pool.getLongestGap()) {
		facts = append(facts, "recurring "+check.describeReservations(&key, pool.recurring, usesAffinity))
		key.hasTimedConstraint = true
	}
	key.id = x.internFacts(facts)
	return key
}

// describeReservations returns a text that is equal for the profiles that reservations admit alike, and sets the flags of key
// that their ACLs imply. If usesAffinity, it also distinguishes the reservations whose nodes Maui allocates first.
func (c *jobCheck) describeReservations(key *ConstraintKey, reservations []poolReservation, usesAffinity bool) string {
	fact := []byte("reservations")
	for _, reservation := range reservations {
		acl, isBounded := reservation.DescribeBoundedACL(c.profile)
		if usesAffinity && reservation.MayAdmit(c.profile) {
			fact = strconv.AppendInt(append(fact, '+'), int64(reservation.id), 10)
		}
		if isBounded || !c.hasAccess(reservation.Reservation, 0) {
			fact = strconv.AppendInt(append(fact, '-'), int64(reservation.id), 10)
			fact = append(fact, acl...)
		}
		if isBounded {
			key.IsNonMonotonic = key.IsNonMonotonic || reservation.HasBoundedDenial()
			key.hasTimedConstraint = true
		}
		key.dependsOnCores = key.dependsOnCores || isBounded && reservation.HasSizeLimit() || len(reservation.PartialCores) > 0
	}
	return string(fact)
}

// internFacts returns a positive ID that is equal for equal sets of strings. It sorts facts in place.
func (x *ConstraintIndex) internFacts(facts []string) int {
	slices.Sort(facts)
	description := strings.Join(facts, "\n")
	if x.idByDescription[description] == 0 {
		x.idByDescription[description] = len(x.idByDescription) + 1
	}
	return x.idByDescription[description]
}

// getNodePool returns the cached description of the nodes that a job of queue with the given features can use.
func (x *ConstraintIndex) getNodePool(checker *Checker, queue string, features []string) *nodePool {
	key := nodePoolKey{checker: checker, queue: queue, features: strings.Join(features, ":")}
	if pool := x.poolByKey[key]; pool != nil {
		return pool
	}
	nodes := checker.MatchNodes(checker.ResolveQueue(queue), maui.RequestPart{Features: features})
	nodeBytes, _ := nodes.MarshalBinary() // it writes to memory, and cannot fail
	setKey := nodeSetKey{checker: checker, nodes: string(nodeBytes)}
	if x.poolByNodes[setKey] == nil {
		x.poolByNodes[setKey] = x.newNodePool(checker, nodes)
	}
	x.poolByKey[key] = x.poolByNodes[setKey]
	return x.poolByKey[key]
}

// newNodePool describes nodes, and the standing reservations on them, by IDs that are comparable across Checkers.
func (x *ConstraintIndex) newNodePool(checker *Checker, nodes *bitset.BitSet) *nodePool {
	names, sizes := checker.describeNodes(nodes)
	pool := &nodePool{id: x.internFacts(names), sizesID: x.internFacts(sizes), coreCounts: map[int]bool{}}
	for i := range nodes.EachSet() {
		pool.coreCounts[checker.Nodes[i].Cores] = true
	}
	var recurring []*maui.Reservation
	for _, reservation := range checker.Reservations {
		reservedNames := checker.ListNodeNames(reservation.Nodes.Intersection(nodes))
		for nodeIndex, cores := range reservation.PartialCores {
			if nodes.Test(uint(nodeIndex)) {
				reservedNames = append(reservedNames, checker.Nodes[nodeIndex].Name+":"+strconv.Itoa(cores))
				pool.hasPartialNodes = true
			}
		}
		if len(reservedNames) == 0 {
			continue
		}
		member := poolReservation{Reservation: reservation, id: x.internFacts(append(reservedNames, reservation.DescribeSchedule()))}
		if reservation.IsPermanent() {
			pool.permanent = append(pool.permanent, member)
		} else {
			pool.recurring = append(pool.recurring, member)
			recurring = append(recurring, reservation)
		}
	}
	for _, members := range [][]poolReservation{pool.permanent, pool.recurring} {
		slices.SortStableFunc(members, func(a, b poolReservation) int { return a.id - b.id })
	}
	pool.getLongestGap = sync.OnceValue(func() policy.Duration { return findLongestGap(recurring) })
	return pool
}

// describeNodes returns two strings for each of nodes: its name with its partition, and its name with its processors, usable
// processors and memory.
func (c *Checker) describeNodes(nodes *bitset.BitSet) (names, sizes []string) {
	for i := range nodes.EachSet() {
		node := &c.Nodes[i]
		size := strconv.Itoa(node.Cores) + " " + strconv.Itoa(node.UsableCores()) + " " + strconv.FormatInt(node.Memory, 10)
		names = append(names, node.Name+" "+c.Partitions[node.Partition])
		sizes = append(sizes, node.Name+" "+size)
	}
	return names, sizes
}

// describeRareConstraints returns a string for each of EXACTPROC or CONTIGUOUS, SINGLETASK and the job's options that applies
// to it, to become part of its ConstraintKey. It returns nil if none does.
func (c *jobCheck) describeRareConstraints() []string {
	var facts []string
	if c.ExactProc || c.isContiguous {
		facts = append(facts, fmt.Sprint("policies ", c.ExactProc, c.isContiguous, c.job.Nodes[0].HasUnitPPN))
	}
	if c.IsSingleTask(c.job, c.profile) {
		facts = append(facts, fmt.Sprint("single task ", c.CountSingleTaskCores(1), c.TotalCores))
	}
	if options := c.job.Options; options != nil {
		facts = append(facts, fmt.Sprint("options ", *options, c.total, c.CheckOptions(c.job) == nil))
	}
	return facts
}

// setLimits stores in key the limits of the job's profile, and the rules by which its usage is measured against them. It omits
// limits on the number of jobs, and counts MAX_MTASK as a limit on processors except under SINGLETASK.
func (c *jobCheck) setLimits(key *ConstraintKey) {
	for metric := range key.MaxUsage {
		key.MaxUsage[metric] = noLimit
	}
	if c.IsSingleTask(c.job, c.profile) {
		key.usageRules.coresPerTask = c.CountSingleTaskCores(1)
	} else {
		key.MaxUsage[maui.Cores] = int64(c.maxTasks) // so that all limits above MAX_MTASK are equal
	}
	for _, limit := range c.profile.Limits {
		if limit.Metric != maui.Jobs {
			key.MaxUsage[limit.Metric] = min(key.MaxUsage[limit.Metric], limit.GetMaximum())
		}
	}
	if key.MaxUsage[maui.ProcessorEquivalents] != noLimit {
		key.usageRules.totalCores = c.TotalCores
		key.usageRules.totalMemory = c.TotalMemory
	}
	if c.job.Walltime == 0 {
		key.usageRules.defaultWalltime = c.walltime
	}
	key.maxWalltime = c.profile.FindMaxWalltime()
}
