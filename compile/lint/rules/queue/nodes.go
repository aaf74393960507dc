package queue

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var queueHasNoNodes = &lint.Rule{
	Name:     "queue-has-no-nodes",
	Severity: diag.Error,
	Summary:  "No node has all the features in a queue's resources_default.neednodes, or is in its acl_hosts.",
	Effect: "Torque accepts its jobs, and Maui defers them indefinitely. Maui requires every word of neednodes as a node feature, " +
		"and reads acl_hosts as the queue's node list unless acl_host_enable = True.",
	Fix:                "List features that one node has together, and write host names exactly as in the nodes file.",
	Bad:                lint.Example{Qmgr: examples.OpenQueue + "set queue q resources_default.neednodes = bigmen"},
	Good:               lint.Example{Qmgr: examples.BigmemQueue},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		if p.Cluster.Nodes.Len() == 0 { // a server without nodes is still being set up
			return
		}
		for _, queue := range probe.ListEnabledExecutionQueues(p) {
			if cause := p.MauiConfig().CheckQueue(queue.Name); cause != nil {
				p.Report(probe.AddWitness(diag.Finding{
					Range:   cause.Range,
					Message: fmt.Sprintf("queue %q accepts jobs that no node can run", queue.Name),
					Label:   cause.Message,
					Help:    cause.Help,
				}, probe.FindMinimalJob(p, queue)))
			}
		}
	},
}

var queueDefaultsCannotRun = &lint.Rule{
	Name:     "queue-defaults-cannot-run",
	Severity: diag.Error,
	Summary:  "A job that uses a queue's resources_default, or requests its resources_min, can never run.",
	Effect: "Torque compares neither with the queue's nodes or with Maui's limits, so it accepts such jobs and they stay queued; " +
		"a request for more than the whole cluster is rejected. " +
		"It is a warning for a minimum node count above the cluster's, since jobs that request no nodes still run, and for a default arch or file, which a node satisfies only if its MOM is configured to report it, unless the input shows what the nodes report.",
	Fix:                "Lower resources_default or resources_min, or give the queue more or larger nodes.",
	Bad:                lint.Example{Qmgr: examples.BigmemQueue + "set queue q resources_default.nodes = 5:ppn=8"},
	Good:               lint.Example{Qmgr: examples.BigmemQueue + "set queue q resources_default.nodes = 4:ppn=8"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		for _, queue := range probe.ListEnabledExecutionQueues(p) {
			evaluation := findInfeasibleMinimalJob(p, queue)
			if evaluation == nil {
				reportUnconfirmedDefault(p, queue)
				reportMinimumAboveClusterSize(p, queue)
				continue
			}
			request := "uses its resources_default"
			if len(evaluation.Request.Resources) > 0 {
				request = "requests the minimum resources"
			}
			finding := probe.NewBlockedJobFinding(fmt.Sprintf("a job of queue %q that %s can never run", queue.Name, request), evaluation)
			finding.Range = finding.Range.Or(queue.Range)
			p.Report(probe.ApplyUncertainty(probe.AddWitness(finding, evaluation), evaluation))
		}
	},
}

// reportMinimumAboveClusterSize reports a resources_min.nodes, nodect or procct of queue that exceeds the node or processor
// count of the cluster, if Torque therefore rejects nodes=N for every N. A minimum node count gives only a warning, because
// the queue still runs a job that requests no nodes, or that names a host several times.
func reportMinimumAboveClusterSize(p *lint.Pass, queue *policy.Queue) {
	for resource, minimum := range queue.Resources("resources_min") {
		finding := diag.Finding{Range: minimum.Range, Help: fmt.Sprintf("lower %s, or add nodes", minimum.Name)}
		var available int
		switch resource {
		case setting.Resource.Nodect.Name, setting.Resource.Nodes.Name:
			available = p.Cluster.Nodes.Len()
			finding.Severity = diag.Warning
			finding.Message = fmt.Sprintf("queue %q rejects -l nodes=N for every N, because of %s = %s", queue.Name, minimum.Name, minimum.Value)
			finding.Label = "the cluster has " + diag.FormatCount(available, "node")
		case setting.Resource.Procct.Name:
			available = countCores(p, p.MauiConfig().AllNodes())
			finding.Message = fmt.Sprintf("a job of queue %q that requests %s = %s can never run", queue.Name, minimum.Name, minimum.Value)
			finding.Label = "the cluster has " + diag.FormatCount(available, "processor")
		}
		amount := qsubspace.ToAmount(minimum.Value)
		if available == 0 || amount <= int64(available) {
			continue
		}
		axis, _ := qsubspace.FindAxis(resource, minimum.Value)
		if slices.ContainsFunc(probe.ListRegions(p, queue), func(region *prove.Region) bool { return region.MaxValue(axis) >= amount }) {
			continue // as under resources_available.nodect
		}
		evaluateNodes := func(spec string) *engine.JobEvaluation {
			request := probe.EvaluateSubmission(p, queue).Request
			request.Resources.Set(setting.Resource.Nodes.NewSetting(policy.Text(spec), diag.Range{}))
			return probe.EvaluateRequest(p, request)
		}
		// Old releases compare resources_min.nodes as text, so "9" is above "13". The greatest count in that order is
		// the cluster's size, or the longest run of nines below it.
		size := strconv.Itoa(available)
		nines := cmp.Or(strings.Repeat("9", len(size)-1), size)
		if resource == setting.Resource.Nodes.Name && (evaluateNodes(size).StopCode() != reason.BelowMin || evaluateNodes(nines).StopCode() != reason.BelowMin) {
			continue
		}
		finding = probe.AddWitness(finding, evaluateNodes(minimum.Value.String()))
		p.Report(probe.ApplyProofLimitations(p, finding, queue.Name))
	}
}

// countCores returns the total processor count of nodes.
func countCores(p *lint.Pass, nodes *bitset.BitSet) int {
	config := p.MauiConfig()
	coreCount := 0
	for index := range nodes.EachSet() {
		coreCount += config.Nodes[index].Cores
	}
	return coreCount
}

// reportUnconfirmedDefault warns about a default arch or file of queue, if the input has neither the output of pbsnodes nor a
// MOM setting that reports it. It reports nothing unless the verdict on the queue's minimal job is unknown.
func reportUnconfirmedDefault(p *lint.Pass, queue *policy.Queue) {
	evaluation := probe.FindMinimalJob(p, queue)
	if evaluation == nil || evaluation.Uncertainty == nil || p.Cluster.LoadedComponents.Has(policy.NodeStatusComponent) {
		return
	}
	for _, required := range []struct{ resource, momParameter string }{
		{resource: setting.Resource.Arch.Name, momParameter: "arch"},
		{resource: setting.Resource.File.Name, momParameter: "size"},
	} {
		resource := evaluation.Resources.Find(required.resource)
		isReported := func(s policy.Setting) bool { return strings.HasPrefix(s.Name, required.momParameter) }
		if resource != nil && resource.Range.IsValid() && !slices.ContainsFunc(p.Cluster.MOM, isReported) {
			p.Report(diag.Finding{
				Severity: diag.Warning,
				Range:    resource.Range,
				Message:  fmt.Sprintf("jobs of queue %q get the default %s=%s, and no node is known to satisfy it", queue.Name, resource.Name, resource.Value),
				Label:    fmt.Sprintf("they never start unless mom_priv/config sets %s", required.momParameter),
				Help:     "add the output of pbsnodes -a to the input, or remove the default",
			})
		}
	}
}

// otherRuleCodes are the reasons for which other rules report that a queue's default job never starts.
var otherRuleCodes = []reason.Code{
	reason.NotScheduling, reason.NoQueueHosts, reason.NoQueueFeature, reason.NoPartition, reason.Reserved, reason.LoadBands,
	reason.QOSForbidden, reason.AboveHardLimit, reason.AboveWalltime, reason.TooManyTasks,
}

// findInfeasibleMinimalJob returns a job of queue that uses its defaults or requests its resources_min, and that its nodes
// cannot run, or nil. It ignores the causes in otherRuleCodes, and a request for resources_min.procct if any other job of the
// queue may run.
func findInfeasibleMinimalJob(p *lint.Pass, queue *policy.Queue) *engine.JobEvaluation {
	isRouteOnly := bool(setting.Queue.FromRouteOnly.Get(queue.Settings))
	for evaluation := range probe.IterateMinimalJobs(p, queue, nil) {
		hasResources := len(evaluation.Request.Resources) > 0
		// A routing queue may forward only the jobs that are too large for its other destinations.
		isTypical := evaluation.Request.Queue == queue.Name || isRouteOnly || !hasResources
		if isTypical && p.Cluster.Nodes.Len() > 0 && evaluation.Infeasibility != nil && !probe.IsInfeasibleBy(evaluation, otherRuleCodes...) {
			// Many combinations of nodes and ppn satisfy resources_min.procct, and none of them is the smallest.
			if setting.ResourcesMin.Procct.IsSet(queue.Settings) && hasResources && !runsNoJob(p, queue) {
				continue
			}
			return evaluation
		}
		if evaluation.IsRunnable() && probe.ListMinimumResources(queue) == nil {
			break
		}
	}
	return nil
}

const reservedBigmemNodes = "SRCFG[owners] PERIOD=INFINITY HOSTLIST=^node(9|1[0-2])$ "

var queueNodesReserved = &lint.Rule{
	Name:               "queue-nodes-reserved",
	Severity:           diag.Error,
	Summary:            "Every node of a queue is always in a standing reservation that its jobs cannot access.",
	Effect:             "Its jobs stay queued while the nodes are idle, whatever their user and walltime.",
	Fix:                "Add the queue to the reservation's CLASSLIST, or leave some of its nodes unreserved.",
	Bad:                lint.Example{Qmgr: examples.BigmemQueue, Maui: reservedBigmemNodes + "CLASSLIST=batch"},
	Good:               lint.Example{Qmgr: examples.BigmemQueue, Maui: reservedBigmemNodes + "CLASSLIST=batch,q"},
	Schedulers:         lint.Torque,
	CarriesOverToSlurm: true,
	Needs:              policy.ServerComponent | policy.NodesComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, queue := range probe.ListEnabledExecutionQueues(p) {
			evaluation := probe.FindMinimalJob(p, queue)
			if evaluation == nil || !probe.IsInfeasibleBy(evaluation, reason.Reserved) || !runsNoJob(p, queue) {
				continue
			}
			p.Report(probe.AddWitness(diag.Finding{
				Range:   evaluation.Infeasibility.Range,
				Message: fmt.Sprintf("every node of queue %q is in a standing reservation that its jobs cannot access", queue.Name),
				Label:   evaluation.Infeasibility.Message,
				Help:    evaluation.Infeasibility.Help,
				Related: []diag.Related{{Range: queue.Range, Message: "the queue"}},
			}, evaluation))
		}
	},
}

// runsNoJob reports whether it is proved that no job of an execution queue can run.
func runsNoJob(p *lint.Pass, queue *policy.Queue) bool {
	found, isExhaustive := searchRunnableJob(probe.ListRegions(p, queue))
	return !found && isExhaustive
}

// searchRunnableJob reports whether some request in regions can run, and whether that answer is certain.
func searchRunnableJob(regions []*prove.Region) (found, isExhaustive bool) {
	isExhaustive = true
	for _, region := range regions {
		evaluation, isCovered := region.FindRunnableJob(probe.SiteIndex)
		if evaluation != nil {
			return true, true
		}
		isExhaustive = isExhaustive && isCovered
	}
	return false, isExhaustive
}

const (
	batchOnInfiniband  = "set queue batch resources_default.neednodes = ib\n"
	singlePartRequests = "ENABLEMULTIREQJOBS FALSE"
)

var nodesUnreached = &lint.Rule{
	Name:       "nodes-unreached",
	Severity:   diag.Warning,
	Summary:    "No job of any queue can run on some nodes.",
	Effect:     "They stay idle while jobs are queued. It is a note if they are in a standing reservation, belong to a disabled or stopped queue, or are open to the later parts of a \"+\" request.",
	Fix:        "Give them the features in a queue's resources_default.neednodes, or add them to its acl_hosts.",
	Bad:        lint.Example{Qmgr: batchOnInfiniband, Maui: singlePartRequests},
	Good:       lint.Example{Qmgr: batchOnInfiniband + examples.OpenQueue, Maui: singlePartRequests},
	Schedulers: lint.QueueModel,
	Needs:      policy.CompleteServerComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		config := p.MauiConfig()
		unreached := config.AllNodes().Clone()
		isExhaustive := true
		for _, region := range probe.Proof.Get(p).Regions {
			if unreached.None() {
				return
			}
			isCovered := region.RemoveReachableNodes(probe.SiteIndex, unreached)
			isExhaustive = isExhaustive && isCovered
		}
		// If no job runs at all, or a queue has no nodes, another rule reports the cause.
		hasNoNodes := func(queue *policy.Queue) bool { return config.CheckQueue(queue.Name) != nil }
		if unreached.Equal(config.AllNodes()) || slices.ContainsFunc(probe.ListEnabledExecutionQueues(p), hasNoNodes) {
			return
		}
		laterPartNodes := unreached.Intersection(collectLaterPartNodes(p))
		unreached.InPlaceDifference(laterPartNodes)
		excluded := collectDeliberatelyExcludedNodes(p)
		reportUnreachedNodes(p, unreached.Difference(excluded), noJobClaim, diag.Warning, isExhaustive)
		reportUnreachedNodes(p, unreached.Intersection(excluded), noJobClaim, diag.Note, isExhaustive)
		reportUnreachedNodes(p, laterPartNodes, laterPartClaim, diag.Note, isExhaustive)
	},
}

// reachClaim is the wording of a finding of nodes-unreached. "run on" and the nodes follow subject in its message.
type reachClaim struct{ subject, label string }

var (
	noJobClaim     = reachClaim{subject: "no job can", label: "no queue can use this node"}
	laterPartClaim = reachClaim{subject: `only the later parts of a "+" request may`, label: "no request with one part can use this node"}
)

// collectLaterPartNodes returns a new set of the nodes that only its required features keep from some enabled and started queue,
// or an empty set without ENABLEMULTIREQJOBS. Those features do not apply to the later parts of a "+" request.
func collectLaterPartNodes(p *lint.Pass) *bitset.BitSet {
	config := p.MauiConfig()
	nodes := config.NewNodeSet()
	if !setting.Maui.EnableMultiReqJobs.Get(p.Cluster.Maui.Parameters) {
		return nodes
	}
	for _, queue := range probe.ListEnabledExecutionQueues(p) {
		if resolved := config.ResolveQueue(queue.Name); probe.IsStarted(queue) {
			nodes.InPlaceUnion(resolved.Hosts.Difference(resolved.Nodes))
		}
	}
	return nodes
}

// collectDeliberatelyExcludedNodes returns the nodes of standing reservations and of disabled or stopped queues.
func collectDeliberatelyExcludedNodes(p *lint.Pass) *bitset.BitSet {
	config := p.MauiConfig()
	nodes := config.NewNodeSet()
	for _, queue := range p.Cluster.Queues.All() {
		if queue.IsExecution() && (!probe.IsEnabled(queue) || !probe.IsStarted(queue)) {
			nodes.InPlaceUnion(config.ResolveQueue(queue.Name).Nodes)
		}
	}
	for _, reservation := range config.Reservations {
		nodes.InPlaceUnion(reservation.Nodes)
	}
	return nodes
}

// reportUnreachedNodes reports claim about nodes, unless the set is empty, with the settings that exclude the first of them.
// The finding becomes an "unknown whether" note if isExhaustive is false or the proof has a limitation.
func reportUnreachedNodes(p *lint.Pass, nodes *bitset.BitSet, claim reachClaim, severity diag.Severity, isExhaustive bool) {
	first, exists := nodes.NextSet(0)
	if !exists {
		return
	}
	config := p.MauiConfig()
	finding := diag.Finding{
		Severity: severity,
		Range:    p.Cluster.Nodes.All()[first].Range,
		Message:  fmt.Sprintf("%s run on %s: %s", claim.subject, diag.FormatCount(int(nodes.Count()), "node"), config.FormatHostList(nodes)),
		Label:    claim.label,
	}
	var entryQueues []string // set if the claim depends on which jobs Torque admits
	for _, queue := range probe.ListEnabledExecutionQueues(p) {
		switch resolved := config.ResolveQueue(queue.Name); {
		case !resolved.Hosts.Test(first):
			finding = lint.AddRelated(finding, resolved.HostList.Range, fmt.Sprintf("acl_hosts of queue %q excludes it", queue.Name))
		case !resolved.Nodes.Test(first):
			finding = lint.AddRelated(finding, resolved.RequiredFeatures[0].Setting.Range, fmt.Sprintf("the features that queue %q requires", queue.Name))
		default:
			finding = lint.AddRelated(finding, setting.NodeCfg.Partition.GetRange(config.Nodes[first].Settings), "its PARTITION")
			entryQueues = p.Cluster.Queues.Names()
		}
	}
	for _, reservation := range config.Reservations {
		if reservation.Nodes.Test(first) {
			finding = lint.AddRelated(finding, reservation.HostsRange(), fmt.Sprintf("standing reservation %q reserves it", reservation.Name))
		}
	}
	if isExhaustive {
		p.Report(probe.ApplyProofLimitations(p, finding, entryQueues...))
	} else {
		p.Report(probe.ApplyLimitation(finding, probe.SearchLimitation))
	}
}
