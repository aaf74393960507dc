package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/limits"
	"github.com/qpolicy/qpolicy/engine/slurm/selection"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// checkOptions rejects a request that sbatch itself refuses, and otherwise derives e.size. An unsupported option, or an
// unsupported input that affects all jobs, makes the verdict unknown.
func (e *evaluation) checkOptions() *refusal {
	r := &e.request
	for _, option := range r.Unsupported {
		// An error is certain, unless its own option is unsupported: one that a SPANK plugin could add.
		if len(r.Errors) == 0 || r.Errors[0].Range == option.Range {
			e.noteUncertainty(&reason.Reason{Code: reason.UnsupportedRequest, Message: option.Message, RequestRange: option.Range})
		}
	}
	if len(r.Errors) > 0 {
		return &refusal{Code: reason.InvalidRequest, Message: r.Errors[0].Message, RequestRange: r.Errors[0].Range}
	}
	e.noteUncertainty(e.Config.Unsupported.AllJobs)
	return e.size.deriveCounts()
}

// applySubmitPlugins applies the generated job_submit.lua, which can modify or reject e.request, and derives the size
// again. Any other plugin, or --reservation, makes the verdict unknown.
func (e *evaluation) applySubmitPlugins() *refusal {
	if e.request.Reservation != "" {
		e.noteUnsupportedOption("reservation", "reservations are not in Slurm's configuration files")
	}
	if deployment := e.Config.Cluster.Generated; deployment == nil || len(deployment.Submit.Queues) == 0 {
		e.noteUncertainty(e.Config.Unsupported.SubmitPlugins)
		return nil
	}
	if cause := e.Extension.ApplySubmitRules(&e.request); cause != nil {
		return &refusal{Reason: *cause}
	}
	return e.size.deriveCounts()
}

// parseFeatures parses --constraint and --prefer into e.constraint and e.prefer, and rejects an invalid one.
func (e *evaluation) parseFeatures() *refusal {
	if refused := e.parseConstraint(&e.constraint, "constraint", e.request.Constraint, errorFeature); refused != nil {
		return refused
	}
	return e.parseConstraint(&e.prefer, "prefer", e.request.Prefer, errorPrefer)
}

// parseConstraint parses text, the value of the named option, into constraint. It rejects with slurmError a syntax
// error, or a feature that no node of the cluster has, even as an alternative. A form that is not modelled makes the
// verdict unknown.
func (e *evaluation) parseConstraint(constraint *selection.Constraint, option, text, slurmError string) *refusal {
	if text == "" {
		return nil
	}
	e.noteUncertainty(e.Config.Unsupported.JobsWithFeature)
	parsed, ok := selection.ParseConstraint(text)
	if !ok {
		if problem := selection.FindSyntaxError(text); problem != "" {
			return newRefusal(slurmError, reason.BadNodeSpec, diag.Range{}, "--%s=%s is invalid: %s", option, text, problem).forOption(option)
		}
		e.noteUnsupportedOption(option, "this form of --"+option+" is not modelled")
		return nil
	}
	if parsed.HasCounts() && e.request.NodeList != "" {
		e.noteUnsupportedOption(option, "a count in --"+option+" beside --nodelist is not modelled")
	}
	*constraint = parsed
	for _, name := range parsed.Names {
		if !slices.ContainsFunc(e.Config.Shapes, func(shape *config.Shape) bool { return slices.Contains(shape.Features, name) }) {
			return newRefusal(slurmError, reason.UnknownFeature, diag.Range{}, "no node has the feature %q", name).forOption(option)
		}
	}
	return nil
}

// selectArrayError returns specificError on a release that has one error for each fault of --array, and otherwise errorArray.
func (e *evaluation) selectArrayError(specificError string) string {
	if e.behavior.Assumes(config.NamesArrayErrors) {
		return specificError
	}
	return errorArray
}

// checkArray rejects a job array that exceeds MaxArraySize, max_array_tasks or MaxJobCount.
func (e *evaluation) checkArray() *refusal {
	array, c := e.request.Array, e.Config
	if array == nil {
		return nil
	}
	switch maxJobCount := setting.Slurm.MaxJobCount; {
	case array.MaxStep > 0 && array.MaxStep >= c.MaxArraySize.Value:
		return newRefusal(e.selectArrayError(errorArrayStep), reason.ArrayTooLarge, c.MaxArraySize.Range,
			"the array step %d is not below MaxArraySize=%d", array.MaxStep, c.MaxArraySize.Value).forOption("array")
	case array.MaxIndex >= c.MaxArraySize.Value:
		return newRefusal(e.selectArrayError(errorArrayIndex), reason.ArrayTooLarge, c.MaxArraySize.Range,
			"the array index %d is not below MaxArraySize=%d", array.MaxIndex, c.MaxArraySize.Value).forOption("array")
	case array.TaskCount > c.MaxArrayTasks.Value:
		return newRefusal(errorArrayTasks, reason.ArrayTooLarge, c.MaxArrayTasks.Range,
			"the array has %d tasks, above max_array_tasks=%d", array.TaskCount, c.MaxArrayTasks.Value).forOption("array")
	case array.TaskCount > int64(maxJobCount.Get(c.Cluster.Parameters)):
		return newRefusal(errorJobCount, reason.ArrayTooLarge, maxJobCount.GetRange(c.Cluster.Parameters),
			"the array has %d tasks, above MaxJobCount=%d", array.TaskCount, maxJobCount.Get(c.Cluster.Parameters)).forOption("array")
	}
	return nil
}

// checkNodeNames rejects unknown nodes in --nodelist and --exclude. A --nodelist with more nodes than the job needs only
// restricts the choice, so it moves from e.size.requiredNodes to allowedNodes; in an older release it makes the verdict
// unknown.
func (e *evaluation) checkNodeNames() *refusal {
	s := &e.size
	for i, name := range slices.Concat(s.requiredNodes, s.excludedNodes) {
		if e.Config.FindShape(name) != nil {
			continue
		}
		option := "nodelist"
		if i >= len(s.requiredNodes) {
			option = "exclude"
		}
		return newRefusal(errorNodeName, reason.BadNodeSpec, diag.Range{}, "there is no node %q", name).forOption(option)
	}
	switch nodeCount := int64(len(s.requiredNodes)); {
	case nodeCount == 0 || nodeCount <= s.minNodes && s.maxNodes <= s.minNodes:
	case !e.behavior.Consult(config.ChoosesFromNodeList):
		e.noteUnsupportedOption("nodelist", "--nodelist beside a smaller --nodes or a range is not modelled for this release")
	case nodeCount > s.minNodes:
		s.allowedNodes, s.requiredNodes = s.requiredNodes, nil
	}
	return nil
}

// resolveCredentials sets the job's account, association and QOS, in e.credentials and in the verdict. It rejects a
// missing association and a QOS that the job may not use.
func (e *evaluation) resolveCredentials() *refusal {
	refused := e.credentials.resolveAssociation(e.partitions)
	if refused == nil {
		refused = e.credentials.resolveQOS()
	}
	e.verdict.Account = e.credentials.account
	e.verdict.Association = e.credentials.association
	e.verdict.QOS = e.credentials.qos
	return refused
}

// resolveLicenses sets e.licenses from --licenses. It rejects a malformed count, a license that Licenses lacks, and
// more of one than Licenses has. The verdict is unknown if another source could have a missing license.
func (e *evaluation) resolveLicenses() *refusal {
	parameters := e.Config.Cluster.Parameters
	for item := range strings.FieldsFuncSeq(e.request.Licenses, func(r rune) bool { return r == ',' }) {
		name, count, isValid := slurm.ParseLicense(item)
		total, isLocal := e.Config.Licenses[name]
		if !isLocal {
			e.noteUncertainty(e.Config.Unsupported.OtherLicenses)
			if setting.Slurm.LicenseParameters.IsSet(parameters) {
				e.noteUnsupportedOption("licenses", "LicenseParameters can match a license of slurmdbd, which is not in the output of sacctmgr dump")
			}
			if isValid && count == 0 {
				e.noteUnsupportedOption("licenses", "only some releases reject a count of 0 of an unknown license")
			}
		}
		if !isValid {
			return newRefusal(errorLicense, reason.InvalidRequest, diag.Range{}, "%q in --licenses is not NAME or NAME:COUNT", item).forOption("licenses")
		}
		if earlier := e.licenses.Find("license/" + name); earlier != nil { // slurmctld adds up the counts of one license
			earlier.Count += count
			count = earlier.Count
		} else {
			e.licenses = append(e.licenses, slurm.TRESCount{Name: "license/" + name, Count: count})
		}
		if count > total || !isLocal {
			return newRefusal(errorLicense, reason.NoSoftware, setting.Slurm.Licenses.GetRange(parameters),
				"the job needs %d of license %q, and Licenses has %d", count, name, total).forOption("licenses")
		}
	}
	return nil
}

// checkGresSupport rejects a GPU option that needs select/cons_tres on a site without it, and a job with fewer GPUs
// than nodes. Several GPU types in --gpus make the verdict unknown.
func (e *evaluation) checkGresSupport() *refusal {
	r := &e.request
	perJobCount, hasSocketCount := 0, false
	for _, gres := range e.size.gres {
		hasSocketCount = hasSocketCount || gres.PerSocket > 0
		if gres.PerJob > 0 {
			perJobCount++
		}
		if 0 < gres.PerJob && gres.PerJob < e.size.minNodes {
			return newRefusal(errorGres, reason.BelowMin, e.partitions[0].MinNodes.Range, "the job has fewer GPUs than MinNodes=%d", e.size.minNodes).forOption("gres")
		}
	}
	if perJobCount > 1 {
		e.noteUnsupportedOption("gpus", "several GPU types in --gpus or --gpus-per-task are not modelled")
	}
	if (perJobCount > 0 || hasSocketCount || r.CPUsPerGPU > 0 || r.Memory.Basis == slurm.PerGPU) && !e.partitions[0].GetSelection(&e.behavior).HasGPUOptions {
		if r.TasksPerGPU > 0 && len(r.Gres) == 0 {
			e.noteUnsupportedOption("ntasks-per-gpu", "--ntasks-per-gpu without select/cons_tres is not modelled")
		}
		return newRefusal(errorGresOption, reason.UnknownGres, setting.Slurm.SelectType.GetRange(e.Config.Cluster.Parameters),
			"--gpus, --gpus-per-socket, --gpus-per-task, --cpus-per-gpu and --mem-per-gpu need SelectType=select/cons_tres").forOption("gres")
	}
	return nil
}

// checkMemoryMaximum rejects a --mem or --mem-per-cpu above MaxMemPerNode under EnforcePartLimits: with ALL in one of
// the job's partitions, with ANY in all. It does not test a default.
func (e *evaluation) checkMemoryMaximum() (refused *refusal) {
	mode := e.Config.Enforcement.PartitionLimits
	if mode == config.EnforceNone || !e.hasOwnMemory() {
		return nil
	}
	for _, partition := range e.partitions {
		job := e.size.newJob(partition)
		if refused = e.applyMemoryMaximum(&job); (refused != nil) == (mode == config.EnforceAll) {
			break
		}
	}
	return refused
}

// checkSubmissionLimits rejects a job that violates a limit of a QOS or of its association at submission, in any of its
// partitions; without DenyOnLimit only limits on submitted jobs do. It tests the counts of the request, before any rounding. A
// limit can set or lower e.time for a job without a time limit, and one that is not modelled makes the verdict unknown.
func (e *evaluation) checkSubmissionLimits() *refusal {
	if !e.Config.Enforcement.Limits {
		return nil
	}
	job := e.size.newJob(e.partitions[0])
	usage := e.time
	usage.TRES, usage.JobCount = e.listTRES(job.EstimateAllocation()), e.request.JobCount()
	for _, partition := range e.partitions {
		holders := e.credentials.newHolders(partition)
		e.noteUncertainty(holders.FindUnsupported(setting.SlurmPartition.TRESBillingWeights.IsSet(partition.Settings)))
		if violation := holders.Check(limits.Submission, &usage); violation != nil {
			return newLimitRefusal(violation, partition)
		}
	}
	e.time = limits.Usage{Minutes: usage.Minutes, HasDerivedTime: usage.HasDerivedTime}
	return nil
}

func newLimitRefusal(violation *limits.Violation, partition *config.Partition) *refusal {
	return &refusal{Reason: violation.Reason, slurmError: errorAccountingPolicy, slurmReason: violation.SlurmReason, partition: partition}
}

// listTRES returns allocation and the requested licenses as the TRES that limits count. It gives billing the CPU count,
// which is right without TRESBillingWeights.
func (e *evaluation) listTRES(allocation selection.Allocation) slurm.TRES {
	list := append(slurm.TRES{
		{Name: "cpu", Count: allocation.CPUs}, {Name: "mem", Count: allocation.Memory},
		{Name: "node", Count: allocation.Nodes}, {Name: slurm.BillingTRES, Count: allocation.CPUs},
	}, allocation.Gres...)
	return append(list, e.licenses...)
}

// checkNodeCounts rejects a node that is in both --nodelist and --exclude, and a job with too few nodes or tasks for
// MinNodes.
func (e *evaluation) checkNodeCounts() *refusal {
	s := &e.size
	for _, name := range s.requiredNodes {
		if _, isExcluded := slices.BinarySearch(s.excludedNodes, name); isExcluded {
			return newRefusal(errorNodeName, reason.BadNodeSpec, diag.Range{}, "node %s is in both --nodelist and --exclude", name).forOption("exclude")
		}
	}
	minNodes := e.partitions[0].MinNodes
	switch {
	case s.maxNodes > 0 && s.maxNodes < s.minNodes:
		return newRefusal(errorNodeCount, reason.BelowMin, minNodes.Range, "the job has at most %d of MinNodes=%d", s.maxNodes, s.minNodes).forOption("nodes")
	case e.hasTooFewTasks(s.minNodes):
		return newRefusal(errorTaskCount, reason.BelowMin, minNodes.Range, "the job has %s for MinNodes=%d", diag.FormatCount(int(s.tasks), "task"), s.minNodes).forOption("ntasks")
	}
	return nil
}

// hasTooFewTasks reports whether slurmctld rejects the job for having fewer tasks than minNodes.
func (e *evaluation) hasTooFewTasks(minNodes int64) bool {
	return e.size.tasks > 0 && e.size.tasks < minNodes && e.behavior.Consult(config.RejectsFewerTasksThanNodes)
}

// checkFeasibility rejects a job that the nodes of none of its partitions can hold, and one that their limits or access lists
// exclude as EnforcePartLimits says. slurmctld does not select nodes for a job that a limit or a hold already stops, so it
// accepts such a job whatever its size.
func (e *evaluation) checkFeasibility() *refusal {
	mode := e.Config.Enforcement.PartitionLimits
	var last *refusal // of the last partition that was tested; it decides unless one accepts the job
	isAccepted := false
	for index, partition := range e.partitions {
		job := e.size.newJob(partition)
		limit := e.applyPartitionLimits(&job, e.time.Minutes)
		isDown := limit != nil && limit.Code == reason.QueueNotStarted
		if isDown && len(e.partitions) == 1 {
			return e.checkDownPartition(&job)
		}
		isAccepted = isAccepted || isDown && (mode == config.EnforceAll || index == len(e.partitions)-1)
		if limit != nil {
			limit.slurmError = errorPartitionConfig
			if mode == config.EnforceAll && !isDown {
				return limit
			}
			if mode == config.EnforceAny || e.skipsSelection(limit) {
				last = cmp.Or(last, limit)
				continue
			}
		}
		last = e.selectAtSubmission(&job)
		switch {
		case last == nil && mode != config.EnforceAll:
			return nil
		case last == nil:
			isAccepted = true
		case last.slurmError == errorPartitionConfig && mode == config.EnforceAll:
			return last
		}
	}
	if isAccepted || last.slurmError == errorPartitionConfig && mode == config.EnforceNone {
		return nil
	}
	return last
}

// checkDownPartition returns the rejection of a job whose only partition is DOWN, or nil if sbatch accepts it. Under
// EnforcePartLimits=ALL an access list or a node limit rejects it, and only older releases reject it for fitting no node.
func (e *evaluation) checkDownPartition(job *selection.Job) *refusal {
	refused := e.selectAtSubmission(job)
	switch {
	case refused == nil:
	case refused.slurmError == errorPartitionConfig && e.Config.Enforcement.PartitionLimits == config.EnforceAll:
		return refused
	case refused.slurmError == errorNodeConfig && !e.behavior.Consult(config.TestsNodesOfBlockedJobs):
		return refused
	}
	return nil
}

// skipsSelection reports whether slurmctld omits node selection at submission in a partition whose limit stops the job.
// Newer releases omit it for a limit on size or access, and older ones unless the job has several partitions.
func (e *evaluation) skipsSelection(limit *refusal) bool {
	if limit.Code == reason.QueueNotStarted {
		return false
	}
	newerSkips := limit.Resource != "time" && limit.Resource != "memory"
	olderSkips := len(e.partitions) == 1
	if newerSkips == olderSkips || e.behavior.Consult(config.TestsNodesOfBlockedJobs) {
		return newerSkips
	}
	return olderSkips
}

// selectAtSubmission runs the node selection with which slurmctld tests a new job, and narrows the node range of job. It
// returns a refusal if the job fits no nodes, or if the partition's access lists or node limits exclude it. It returns nil,
// whatever the job's size, if a hold or an accounting limit already keeps it pending. It also does if --nodelist names suitable
// nodes of which one is out of service.
func (e *evaluation) selectAtSubmission(job *selection.Job) *refusal {
	holders := e.credentials.newHolders(job.Partition)
	if holders.Check(limits.BeforeSelection, new(e.time)) != nil {
		return nil
	}
	if refused := e.credentials.checkAccessLists(job.Partition); refused != nil {
		refused.slurmError = errorPartitionConfig
		return refused
	}
	if e.request.Held {
		return nil
	}
	constraint := &e.constraint
	if e.prefer.Text != "" {
		constraint = &e.prefer
	}
	nodeLimit := e.applyNodeLimits(job, &holders)
	result := e.selectNodes(job, constraint, selection.AtSubmission)
	switch {
	case nodeLimit != nil && result.HasSuitableNodes():
		if nodeLimit.slurmError == errorAccountingPolicy {
			return nil
		}
		return nodeLimit
	case result.Failure == nil || e.requiresNodeOutOfService() && result.HasSuitableNodes():
		return nil
	}
	return &refusal{Reason: *result.Failure, slurmError: errorNodeConfig, partition: job.Partition}
}

// requiresNodeOutOfService reports whether --nodelist names a node that is out of service.
func (e *evaluation) requiresNodeOutOfService() bool {
	return slices.ContainsFunc(e.size.requiredNodes, func(name string) bool { return e.Config.FindShape(name).Outage != nil })
}
