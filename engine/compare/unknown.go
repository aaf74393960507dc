package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// addUnknown records a gap in the proof, unless it is already recorded.
func (c *comparer) addUnknown(edit behavior.Edit) {
	if !slices.Contains(c.result.Unknown, edit) {
		c.result.Unknown = append(c.result.Unknown, edit)
	}
}

// reportIncompletePlacement records that the proof examined only some of a region's placements.
func (c *comparer) reportIncompletePlacement(region *prove.Region) {
	queue := findFinalQueue(region)
	c.addUnknown(behavior.Edit{
		Topic:   behavior.IncompletePlacement,
		Subject: queue,
		Message: fmt.Sprintf("node placement in queue %q is only partly compared: the proof does not cover all of its jobs", queue),
	})
}

// reportLimitation records as unknown what the proof does not cover for one entry queue, if a difference can affect jobs
// submitted to that queue.
func (c *comparer) reportLimitation(entryQueue string) {
	limitation := c.proof.Limitations[entryQueue]
	if limitation == nil {
		return
	}
	queues := c.proof.ListReachableQueues(entryQueue)
	canAffectQueues := func(d *difference) bool {
		return d.needsProof && (d.Scope != schema.Queue || slices.ContainsFunc(queues, func(queue *policy.Queue) bool { return queue.Name == d.Object }))
	}
	if !slices.ContainsFunc(c.differences, canAffectQueues) {
		return
	}
	topic, queueName := classifyLimitation(limitation, queues)
	queueName = cmp.Or(queueName, entryQueue)
	c.addUnknown(behavior.Edit{
		Range:   limitation.Range,
		Topic:   topic,
		Subject: queueName,
		Message: fmt.Sprintf("admission to queue %q is only partly compared: %s", queueName, limitation.Message),
	})
}

// classifyLimitation returns the topic of a limitation, and the name of the one of queues whose setting it points at, or "". A
// limitation without a source range is TooManyRegions.
func classifyLimitation(limitation *prove.Limitation, queues []*policy.Queue) (topic behavior.Topic, queueName string) {
	if !limitation.Range.IsValid() {
		return behavior.TooManyRegions, ""
	}
	for _, queue := range queues {
		isSource := func(s policy.Setting) bool { return s.Range == limitation.Range }
		switch {
		case queue.Partial && queue.Range == limitation.Range:
			return behavior.PartialQueue, queue.Name
		case setting.Queue.DisallowedTypes.GetRange(queue.Settings) == limitation.Range:
			return behavior.JobTypeFilter, queue.Name
		case setting.Queue.ACLHostEnable.GetRange(queue.Settings) == limitation.Range:
			return behavior.SubmitHostFilter, queue.Name
		case slices.ContainsFunc(queue.Settings, isSource):
			return behavior.NonNumericLimit, queue.Name
		}
	}
	return behavior.NonNumericLimit, ""
}

// markMultiRequestHostChanges marks as unknown each acl_hosts difference that changes a queue's hosts but
// affects no single-part request. With ENABLEMULTIREQJOBS, the later parts of "nodes=a+b" bypass the queue's
// resources_default.neednodes, so they can still be affected.
func (c *comparer) markMultiRequestHostChanges() {
	if !setting.Maui.EnableMultiReqJobs.Get(c.clusters[newSide].Maui.Parameters) {
		return
	}
	for _, d := range c.differences {
		if d.Scope != schema.Queue || d.getSetting().Name != setting.Queue.ACLHosts.Name || d.isAttributed || c.isSettingOfAddedObject(d) {
			continue
		}
		oldHosts := policy.NewNameSet(listQueueHosts(c.engines[oldSide].Maui, d.Object))
		newHosts := policy.NewNameSet(listQueueHosts(c.engines[newSide].Maui, d.Object))
		if !maps.Equal(oldHosts, newHosts) {
			d.isUnknown = true
		}
	}
}

// listQueueHosts returns the nodes that a queue's acl_hosts allows, in the order of the nodes file.
func listQueueHosts(config *maui.Config, queueName string) []string {
	return config.ListNodeNames(config.ResolveQueue(queueName).Hosts)
}

// ListUnsupportedStatements returns the unsupported statements that only one of two sites has. They are not
// in the cluster model, so Clusters cannot see them.
func ListUnsupportedStatements(oldLog, newLog policy.StatementLog) []behavior.Edit {
	statements := [2][]policy.StatementResult{oldLog.ListUnsupported(), newLog.ListUnsupported()}
	var edits []behavior.Edit
	for side, sideName := range sideNames {
		otherLines := nameSet{}
		for _, statement := range statements[oppositeSide(side)] {
			otherLines[normalizeLine(statement.Range)] = true
		}
		for _, statement := range statements[side] {
			line := normalizeLine(statement.Range)
			if otherLines[line] {
				continue
			}
			edits = append(edits, behavior.Edit{
				Range:   statement.Range,
				Message: fmt.Sprintf("only in the %s site: %s", sideName, cmp.Or(statement.Message, "unsupported statement")),
				Topic:   behavior.UnsupportedStatement,
				Subject: line,
				Side:    sideName,
				Rule:    statement.Rule,
			})
		}
	}
	return edits
}

// normalizeLine returns the line that contains sourceRange, with each run of white space as one space.
func normalizeLine(sourceRange diag.Range) string {
	return strings.Join(strings.Fields(sourceRange.Line().Text()), " ")
}
