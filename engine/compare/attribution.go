package compare

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// evaluationPair holds the evaluations of a witness on the old and the new cluster.
type evaluationPair [2]*engine.JobEvaluation

// attributeChange returns the differences responsible for the change of group, and sets their isAttributed. witness is what
// both clusters do with its example job. It tries four tests, from the most to the least specific, and uses the first that
// selects a difference. The settings of an added queue or node are marked, but not returned.
func (c *comparer) attributeChange(group *changeGroup, witness evaluationPair) []*difference {
	citedRanges := listCitedRanges(group, witness)
	affectedHosts := c.collectAffectedHosts(group, witness)
	isRelevant := func(d *difference) bool {
		return (group.cause.isFromMaui || d.Scope.IsTorque()) && witness.usesObject(d)
	}
	isDirectCause := func(d *difference) bool {
		isCited := slices.ContainsFunc(citedRanges, d.hasRange)
		dependsOnNodes := group.cause.isFromMaui || group.cause.dependsOnNodeList()
		return isCited && isRelevant(d) || dependsOnNodes && c.affectsNodeAccess(d, witness, affectedHosts)
	}
	addsOrRemovesQueue := func(d *difference) bool {
		return d.Kind != clusterdiff.Changed && d.Scope == schema.Queue && witness.usesObject(d)
	}
	isRelevantSetting := func(d *difference) bool { return d.Scope != schema.Node && isRelevant(d) }
	isAnyDifference := func(*difference) bool { return true }

	for _, isResponsible := range []func(*difference) bool{isDirectCause, addsOrRemovesQueue, isRelevantSetting, isAnyDifference} {
		var responsible []*difference
		for _, d := range c.differences {
			if !d.needsProof || !isResponsible(d) {
				continue
			}
			d.isAttributed = true
			if !c.isSettingOfAddedObject(d) {
				responsible = append(responsible, d)
			}
		}
		if len(responsible) > 0 {
			return responsible
		}
	}
	return nil
}

// removeOpposingDifferences returns responsible without the node changes that point the other way: added or enlarged nodes if
// the witness stops running, and removed or shrunk ones if it begins to run. If nothing else remains, it returns all of
// responsible.
func removeOpposingDifferences(responsible []*difference, witness evaluationPair) []*difference {
	if witness[oldSide].IsRunnable() == witness[newSide].IsRunnable() {
		return responsible
	}
	opposingSign := -1
	if witness[oldSide].IsRunnable() {
		opposingSign = 1
	}
	remaining := slices.DeleteFunc(slices.Clone(responsible), func(d *difference) bool { return d.compareCapacity() == opposingSign })
	if len(remaining) == 0 {
		return responsible
	}
	return remaining
}

// isSettingOfAddedObject reports whether d is a setting of a queue or node that only the new cluster has. The addition is
// reported instead.
func (c *comparer) isSettingOfAddedObject(d *difference) bool {
	oldCluster := c.clusters[oldSide]
	return d.Kind == clusterdiff.Changed &&
		(d.Scope == schema.Queue && oldCluster.Queues.Get(d.Object) == nil || d.Scope == schema.Node && oldCluster.Nodes.Get(d.Object) == nil)
}

// listCitedRanges returns the source ranges of the settings that the engine gives as reasons for the witness's outcomes on the
// two clusters.
func listCitedRanges(group *changeGroup, witness evaluationPair) []diag.Range {
	var ranges []diag.Range
	if rejection := findDivergingRejection(&witness[oldSide].Outcome, &witness[newSide].Outcome); rejection != nil {
		ranges = append(ranges, rejection.Range)
	}
	for _, evaluation := range witness {
		if group.kind == behavior.Defaulted {
			ranges = append(ranges, evaluation.Resources.GetRange(group.cause.resource))
		} else if evaluation.Infeasibility != nil && group.cause.isFromMaui {
			ranges = append(ranges, evaluation.Infeasibility.Range, evaluation.Reason().RequestRange)
		}
	}
	return slices.DeleteFunc(ranges, func(cited diag.Range) bool { return !cited.IsValid() })
}

// collectAffectedHosts returns the hosts on which the change of group may depend: those that a Moved change removes or adds,
// those of the witness's queue for another Maui cause, and all nodes for a Torque check of the cluster's size. Otherwise it is
// empty.
func (c *comparer) collectAffectedHosts(group *changeGroup, witness evaluationPair) nameSet {
	if group.kind == behavior.Moved {
		return policy.NewNameSet(slices.Concat(group.listChangedHosts()))
	}
	hosts := nameSet{}
	for side, evaluation := range witness {
		if evaluation.Profile != nil && group.cause.isFromMaui {
			hosts.addAll(c.engines[side].Maui.ListNodeNames(evaluation.Profile.Queue.Nodes))
		} else if group.cause.dependsOnNodeList() {
			hosts.addAll(c.clusters[side].Nodes.Names()) // Torque checks a request against the whole cluster
		}
	}
	return hosts
}

// affectsNodeAccess reports whether d may explain on which of hosts the witness can run: it changes one of those nodes, a
// standing reservation on them, the job's partitions, or its queue's nodes. It is false if the witness is blocked for an
// unrelated reason, such as a limit.
func (c *comparer) affectsNodeAccess(d *difference, witness evaluationPair, hosts nameSet) bool {
	if d.Scope == schema.Node || d.Scope == schema.NodeCfg {
		return hosts[d.Object] && !witness.exceedsLimit()
	}
	if witness[oldSide].Profile == nil || witness[newSide].Profile == nil {
		return false // Torque stops the witness before Maui sees it
	}
	if d.Scope == schema.SRCfg {
		return witness.isBlockedOnlyBy(reason.Reserved) && slices.ContainsFunc(c.engines[:], func(e *engine.Engine) bool {
			return reservesAnyHost(e.Maui, d.Object, hosts)
		})
	}
	switch d.getSetting().Name {
	case "PLIST", "PDEF":
		return witness.isBlockedOnlyBy(reason.NoPartition, reason.SpansPartitions) && witness.usesObject(d)
	case "acl_hosts", "resources_default.neednodes", "DEFAULT.FEATURES":
		return !witness.exceedsLimit() && (d.Object == witness[oldSide].Queue.Name || d.Object == witness[newSide].Queue.Name)
	default:
		return false
	}
}

// reservesAnyHost reports whether the named standing reservation includes one of hosts.
func reservesAnyHost(config *maui.Config, reservationName string, hosts nameSet) bool {
	for _, reservation := range config.Reservations {
		if reservation.Name == reservationName {
			return slices.ContainsFunc(config.ListNodeNames(reservation.Nodes), func(host string) bool { return hosts[host] })
		}
	}
	return false
}

// usesObject reports whether the job passes through the queue, or has the credential, that d changes, on either cluster. A
// DEFAULT section counts for every credential of its kind. It is true if d is of neither a queue nor a credential.
func (p evaluationPair) usesObject(d *difference) bool {
	return slices.ContainsFunc(p[:], func(evaluation *engine.JobEvaluation) bool {
		if d.Scope == schema.Queue {
			visitsQueue := func(step torque.Step) bool { return step.Queue != nil && step.Queue.Name == d.Object }
			return d.Object == evaluation.Request.Queue || slices.ContainsFunc(evaluation.Steps, visitsQueue)
		}
		for kind := range maui.CredentialKindCount {
			if d.Scope != kind.Scope() {
				continue
			}
			if evaluation.Profile == nil {
				return false
			}
			credential := evaluation.Profile.Credentials[kind]
			return credential != nil && (d.Object == policy.Default || d.Object == credential.Name)
		}
		return true
	})
}

// listInfeasibilityCodes returns the code of each evaluation in which Maui never starts the job.
func (p evaluationPair) listInfeasibilityCodes() []reason.Code {
	var codes []reason.Code
	for _, evaluation := range p {
		if evaluation.Infeasibility != nil {
			codes = append(codes, evaluation.Infeasibility.Code)
		}
	}
	return codes
}

// isBlockedOnlyBy reports whether, on each cluster, Maui either finds the job feasible or blocks it with one of the allowed
// codes.
func (p evaluationPair) isBlockedOnlyBy(allowed ...reason.Code) bool {
	return !slices.ContainsFunc(p.listInfeasibilityCodes(), func(code reason.Code) bool { return !slices.Contains(allowed, code) })
}

// exceedsLimit reports whether the job exceeds a Maui hard limit or walltime limit on either cluster.
func (p evaluationPair) exceedsLimit() bool {
	codes := p.listInfeasibilityCodes()
	return slices.Contains(codes, reason.AboveHardLimit) || slices.Contains(codes, reason.AboveWalltime)
}
