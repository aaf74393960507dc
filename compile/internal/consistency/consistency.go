// Package consistency checks the constraints between the values of a policy, once each has been type-checked alone.
package consistency

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/literal"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Checker reports the inconsistencies of one intent.
type Checker struct {
	*errorlist.List
	Intent      *policy.Intent
	HasErrors   map[diag.Range]bool // by the range of a declaration's heading
	ClassByHost map[string]*policy.NodeClass
}

// CheckIntent reports missing required keys, and violated constraints between values. It skips declarations with
// errors, in which a key that failed to parse would be reported as missing. It also modifies the jobs of each test, as
// checkAndResolveTest describes.
func (c *Checker) CheckIntent() {
	intent := c.Intent
	isErrorFree := func(heading diag.Range) bool { return heading.IsValid() && !c.HasErrors[heading] }
	if isErrorFree(intent.Site.Range) {
		c.checkCluster()
	}
	for _, class := range intent.Classes.All() {
		if isErrorFree(class.Range) {
			c.checkRequired(class.Hosts.IsSet, class.Range, "hosts")
		}
	}
	c.checkHostsHaveCores()
	nodes := CollectNodeAttributes(intent)
	for _, queue := range intent.Queues.All() {
		if isErrorFree(queue.Range) {
			c.checkQueue(queue)
			c.CheckFeaturesExist(queue.RunsOnFeatures, nodes)
			c.CheckHostsExist(queue.RunsOnHosts)
			c.CheckCredentialPolicy(&queue.CredentialPolicy, nodes)
		}
	}
	for _, credential := range intent.Credentials {
		if isErrorFree(credential.Range) {
			c.checkCredential(credential)
			c.CheckCredentialPolicy(&credential.CredentialPolicy, nodes)
		}
	}
	for _, reservation := range intent.Reservations.All() {
		if isErrorFree(reservation.Range) {
			c.checkReservation(reservation)
			c.CheckFeaturesExist(reservation.Features, nodes)
		}
	}
	if isErrorFree(intent.NodeSets.Range) {
		c.checkRequired(intent.NodeSets.Features.IsSet, intent.NodeSets.Range, "features")
		c.CheckFeaturesExist(intent.NodeSets.Features, nodes)
	}
	c.checkWeights()
	if len(c.HasErrors) == 0 {
		c.checkHealthChecks()
	}
	for _, test := range intent.Tests {
		if isErrorFree(test.Range) {
			c.checkAndResolveTest(test)
		}
	}
}

// checkRequired reports that the block at heading lacks the described keys, unless isPresent.
func (c *Checker) checkRequired(isPresent bool, heading diag.Range, description string) {
	if !isPresent {
		c.ReportError(errorlist.RuleMissingKey, heading, "", "%.80s needs %s", heading.Text(), description)
	}
}

// checkExclusive reports a conflict at second if both ranges are valid. The range of an unset key is invalid.
func (c *Checker) checkExclusive(first, second diag.Range, message string) {
	if first.IsValid() && second.IsValid() {
		c.ReportConflict(errorlist.RuleConflict, second, diag.Related{Range: first, Message: "conflicts with this"}, "", "%s", message)
	}
}

// checkCluster reports undefined hosts in node_order, a default request above the maximum, and a missing server. The server is
// optional if Maui is unmanaged, if a raw SERVERHOST (or, without Torque, SlurmctldHost) names it, or with slurm_mapping =
// direct.
func (c *Checker) checkCluster() {
	site := &c.Intent.Site
	isServerOptional := !c.Intent.GetManagedComponents().Has(policy.MauiComponent) ||
		policy.HasRawSetting(c.Intent.Raw.Maui, setting.Maui.ServerHost.Name) ||
		!c.Intent.HasTarget(policy.TorqueTarget) && policy.HasRawSetting(c.Intent.Raw.Slurm, "SlurmctldHost") || c.Intent.HasDirectMapping()
	c.checkRequired(site.Server.IsSet || isServerOptional, site.Range, "server")
	c.CheckHostsExist(site.NodeOrder)
	c.CheckJobSizes(policy.JobSize{}, site.Default, site.Max)
}

// checkQueue reports a route without destinations, conflicting job sizes, per-user limits and access lists, and a queue
// without runs_on when every node class is dedicated.
func (c *Checker) checkQueue(queue *policy.QueueIntent) {
	hasDestinations := queue.To.IsSet || policy.HasRawSetting(queue.Raw.Torque, setting.Queue.RouteDestinations.Name)
	c.checkRequired(hasDestinations || !queue.IsRoute, queue.Range, "to")
	c.CheckJobSizes(queue.Min, queue.Default, queue.Max)
	c.CheckLimits(&queue.PerUser)
	c.checkExclusive(queue.Allow.Accounts.Range, queue.Deny.Accounts.Range, "Slurm ignores DenyAccounts beside AllowAccounts")
	c.checkExclusive(queue.Allow.QOS.Range, queue.Deny.QOS.Range, "Slurm ignores DenyQos beside AllowQos")
	if queue.IsRoute || queue.GetRunsOnRange().IsValid() {
		return
	}
	classes := c.Intent.Classes.All()
	hasSharedClass := slices.ContainsFunc(classes, func(class *policy.NodeClass) bool { return !bool(class.Dedicated.Value) })
	if len(classes) > 0 && !hasSharedClass {
		c.ReportError(errorlist.RuleMissingKey, queue.Range, "add runs_on", "every node class is dedicated, so queue %q has no nodes", queue.Name)
	}
}

// CheckJobSizes checks minimum <= defaults <= maximum for each resource.
func (c *Checker) CheckJobSizes(minimum, defaults, maximum policy.JobSize) {
	c.checkSizeOrder(minimum, maximum, "min", "max")
	c.checkSizeOrder(defaults, maximum, "default", "max")
	c.checkSizeOrder(minimum, defaults, "min", "default")
}

// checkSizeOrder reports each resource whose value in low exceeds its value in high.
func (c *Checker) checkSizeOrder(low, high policy.JobSize, lowName, highName string) {
	bounds := high.ListResources()
	for _, resource := range low.ListResources() {
		if bound := bounds.Find(resource.Name); bound != nil && policy.Exceeds(resource.Value, bound.Value) {
			c.ReportConflict(errorlist.RuleConflict, resource.Range, diag.Related{Range: bound.Range, Message: "the " + highName}, "",
				"the %s %s (%s) exceeds the %s (%s)", lowName, keyword.Resources.FromNative(resource.Name), literal.FormatAtom(resource.Value), highName, literal.FormatAtom(bound.Value))
		}
	}
}

// CheckCredentialPolicy checks the shares, the limits and the partitions of a credential or a queue.
func (c *Checker) CheckCredentialPolicy(credential *policy.CredentialPolicy, nodes NodeAttributes) {
	const message = "Maui has one FSTARGET for each credential: choose share, min_share or max_share"
	c.checkExclusive(credential.Share.Range, credential.MinShare.Range.Or(credential.MaxShare.Range), message)
	c.checkExclusive(credential.MinShare.Range, credential.MaxShare.Range, message)
	c.CheckLimits(&credential.Limits)
	partitions := append(slices.Clone(credential.AllowedPartitions.Value), credential.DefaultPartition)
	c.checkNamesExist(partitions, nodes.partitions, "no node is in partition %q")
}

// checkCredential reports conflicting limits, job sizes and shares of a credential, and a QOS or partition on the
// default group or account, which Maui does not inherit.
func (c *Checker) checkCredential(credential *policy.Credential) {
	c.CheckLimits(&credential.Override)
	c.checkExclusive(credential.Override.Jobs.Hard.Range, credential.PerUser.Jobs.Hard.Range, "on Slurm, both are MaxJobsPerUser")
	c.checkExclusive(credential.Override.Cores.Hard.Range, credential.PerUser.Cores.Hard.Range, "on Slurm, both are MaxTRESPerUser")
	c.CheckJobSizes(credential.Min, policy.JobSize{}, credential.Max)
	c.checkExclusive(credential.Share.Range.Or(credential.MinShare.Range).Or(credential.MaxShare.Range), credential.Shares.Range, "choose a percentage or a number of shares")
	if credential.Name != policy.Default || credential.Scope == schema.UserCfg {
		return
	}
	location := credential.DefaultQOS.Range.Or(credential.DefaultPartition.Range).Or(credential.AllowedPartitions.Range)
	if location.IsValid() {
		c.ReportError(errorlist.RuleConflict, location, "set it on user default", "Maui does not inherit QDEF, PDEF or PLIST from %s[DEFAULT]", credential.Scope)
	}
}

// CheckLimits reports each soft limit that lacks a hard limit or exceeds it, that is paired with unlimited, or that has
// no effect because backfill is off.
func (c *Checker) CheckLimits(limits *policy.Limits) {
	backfill := c.Intent.Allocation.Backfill
	for _, metric := range keyword.BindLimitMetrics(limits) {
		soft, hard := metric.Levels.Soft, metric.Levels.Hard
		switch {
		case !soft.IsSet:
		case !hard.IsSet:
			c.ReportError(errorlist.RuleMissingKey, soft.Range, "add "+metric.Name+" = ...", "a soft limit needs a hard limit")
		case hard.Value == policy.Unlimited || soft.Value == policy.Unlimited:
			c.checkExclusive(hard.Range, soft.Range, "a soft limit and its hard limit must both be numbers")
		case soft.Value > hard.Value:
			c.checkExclusive(hard.Range, soft.Range, fmt.Sprintf("the soft limit %s exceeds the hard limit %s", metric.FormatLevel(soft.Value), metric.FormatLevel(hard.Value)))
		case soft.Value < hard.Value && backfill.Value == "off":
			c.checkExclusive(backfill.Range, soft.Range, "only backfill starts jobs above a soft limit, and backfill is off")
		}
	}
}

// checkWeights reports prefer beside node_score, node priorities that the allocation policy ignores and, if the policy targets
// Torque, a priority weight of -1, which Maui discards.
func (c *Checker) checkWeights() {
	allocation := &c.Intent.Allocation
	if len(allocation.Score) > 0 {
		c.checkExclusive(allocation.Prefer.Range, allocation.Score[0].Range, "choose prefer or node_score")
	}
	for _, weight := range c.Intent.Priority {
		if weight.Value == -1 && c.Intent.HasTarget(policy.TorqueTarget) {
			c.ReportError(errorlist.RuleWrongType, weight.Range, "double every weight", "Maui discards a weight of exactly -1")
		}
	}
	priorityRange := c.Intent.FindNodePriority()
	hasExplicitOrder := allocation.Prefer.IsSet || len(allocation.Score) > 0
	if priorityRange.IsValid() && hasExplicitOrder && !allocation.ScoresNodePriority() {
		c.ReportError(errorlist.RuleConflict, priorityRange, "in allocation, write node_score { priority = 1, ... } in place of prefer", "the node allocation policy ignores node priority")
	}
}
