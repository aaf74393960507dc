package coverage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// condition reports whether an unsupported setting in a job's scope could change its verdict.
type condition func(job *EvaluatedJob) bool

func matchEveryJob(*EvaluatedJob) bool { return true }

// selectCondition returns a predicate for the jobs whose verdict an unsupported setting could change. That is every job, unless a narrower
// condition is known. It returns nil if the setting cannot matter on an empty cluster, or if package feasibility accounts for it although
// the scheduler does not.
func selectCondition(config *maui.Config, unsupported UnsupportedSetting) condition {
	name, _, _ := strings.Cut(unsupported.Name, "[")
	switch scope := unsupported.Scope; {
	case scope == schema.Server:
		return selectServerCondition(config, name)
	case scope.IsTorque():
		if name == setting.Node.State.Name || name == setting.Node.Status.Name || name == setting.Queue.RequiredLoginProperty.Name {
			return nil // the last needs cray_enabled, which is unsupported
		}
		return matchEveryJob
	case strings.HasSuffix(name, "WEIGHT") || strings.HasSuffix(name, "CAP"):
		return nil // a priority stops a job only through REJECTNEGPRIOJOBS
	case name == setting.Maui.BackfillPolicy.Name: // of one partition; only backfill lets a job exceed a soft limit
		return func(job *EvaluatedJob) bool {
			return slices.ContainsFunc(job.Profile.Limits, func(limit maui.Limit) bool { return limit.Soft < limit.Hard })
		}
	case scope == schema.Parameter:
		return selectParameterCondition(config, unsupported)
	case scope == schema.NodeCfg:
		return selectNodeCondition(unsupported)
	case scope == schema.SchedCfg && name == setting.SchedCfg.Mode.Name:
		return nil
	case name == setting.Credential.MaxProcPerJob.Name:
		limit, _ := strconv.Atoi(unsupported.Value)
		return func(job *EvaluatedJob) bool { return job.Job.Nodes.Cores() > limit }
	case name == setting.Credential.QFlags.Name || name == setting.Credential.JobFlags.Name:
		return selectFlagCondition(unsupported.Value)
	}
	return matchEveryJob
}

// selectServerCondition returns a predicate for the jobs whose verdict the unsupported server attribute name could
// change, or nil if it changes none.
func selectServerCondition(config *maui.Config, name string) condition {
	keys := &setting.Server
	switch name {
	case keys.ACLRoots.Name:
		return func(job *EvaluatedJob) bool { return job.Request.User == "root" }
	case keys.AllowProxyUser.Name: // findUnsupportedOption finds the jobs that use it
		return nil
	case keys.NodeSubmitExceptions.Name:
		return func(job *EvaluatedJob) bool { return job.Request.Host != "" }
	case keys.InteractiveJobsCanRoam.Name, keys.Nppcu.Name: // they need cray_enabled, which is unsupported
		return nil
	case keys.AutoNodeNP.Name, keys.NPDefault.Name:
		if config.Cluster.LoadedComponents.Has(policy.NodeStatusComponent) { // pbsnodes shows the resulting np
			return nil
		}
	}
	return matchEveryJob
}

// selectParameterCondition returns a predicate for the jobs whose verdict an unsupported global parameter of maui.cfg
// could change, or nil if it changes none.
func selectParameterCondition(config *maui.Config, unsupported UnsupportedSetting) condition {
	keys := &setting.Maui
	switch unsupported.Name {
	case keys.ServerMode.Name, keys.JobNodeMatchPolicy.Name, keys.NodeMaxLoad.Name:
		return nil
	case keys.BFChunkSize.Name, keys.JobMaxStartTime.Name, keys.JobPrioAccrualPolicy.Name, keys.UseSystemQueueTime.Name,
		keys.NodeAvailabilityPolicy.Name, keys.FeatureProcSpeedHeader.Name:
		return nil
	case keys.NodeAllocationPolicy.Name:
		return selectAllocationCondition(config, unsupported.Value)
	case keys.RejectNegPrioJobs.Name:
		if !mayHaveNegativePriority(config.Cluster) {
			return nil
		}
	case keys.IgnPBSGroupList.Name:
		return func(job *EvaluatedJob) bool { return job.Request.Group != "" }
	case keys.NodeMemOvercommitFactor.Name:
		return func(job *EvaluatedJob) bool { return job.Job.TaskMemory > 0 || job.Job.GetOptions().TaskSwap > 0 }
	case keys.NodeCPUOvercommitFactor.Name:
		if factor, _ := strconv.ParseFloat(unsupported.Value, 64); factor >= 1 {
			return func(job *EvaluatedJob) bool { return job.Infeasibility != nil }
		}
	case keys.EnableMultiNodeJobs.Name, keys.AllocLocalityPolicy.Name:
		return func(job *EvaluatedJob) bool { return job.Job.Nodes.Nodes() > 1 }
	case keys.NodeSetPolicy.Name, keys.NodeSetAttribute.Name, keys.NodeSetDelay.Name:
		return func(job *EvaluatedJob) bool {
			return keys.NodeSetPolicy.IsSet(config.Cluster.Maui.Parameters) || job.Job.GetOptions().NodeSet.Policy != ""
		}
	case keys.NodeAllocMaxPS.Name:
		return func(job *EvaluatedJob) bool {
			return slices.ContainsFunc(job.Profile.Limits, func(limit maui.Limit) bool { return limit.Metric == maui.CoreSeconds })
		}
	}
	return matchEveryJob
}

// selectAllocationCondition returns nil if an unsupported value of NODEALLOCATIONPOLICY changes no verdict on this
// cluster, and otherwise a predicate that matches every job.
func selectAllocationCondition(config *maui.Config, allocationPolicy string) condition {
	switch allocationPolicy {
	case "FASTEST", "FIRSTSET":
		return nil
	case "CONTIGUOUS":
		hasSlots := slices.ContainsFunc(config.Nodes, func(node maui.Node) bool { return setting.NodeCfg.Slot.IsSet(node.Settings) })
		if !hasSlots {
			return nil
		}
	}
	return matchEveryJob
}

// mayHaveNegativePriority reports whether FSPOLICY is set, or a queue's Priority or the value of any global parameter or
// credential attribute of Maui is negative.
func mayHaveNegativePriority(cluster *policy.Cluster) bool {
	config := &cluster.Maui
	isNegative := func(s policy.Setting) bool { return strings.HasPrefix(s.Value.String(), "-") }
	return setting.Maui.FSPolicy.IsSet(config.Parameters) || slices.ContainsFunc(config.Parameters, isNegative) ||
		slices.ContainsFunc(cluster.Queues.All(), func(queue *policy.Queue) bool { return setting.Queue.Priority.Get(queue.Settings) < 0 }) ||
		slices.ContainsFunc(config.Sections.All(), func(section *policy.Section) bool {
			return section.Scope.IsCredential() && slices.ContainsFunc(section.Settings, isNegative)
		})
}

// selectNodeCondition returns a predicate for the jobs whose verdict an unsupported NODECFG attribute could change,
// or nil if it changes none.
func selectNodeCondition(unsupported UnsupportedSetting) condition {
	keys := &setting.NodeCfg
	switch unsupported.Name {
	case keys.Speed.Name, keys.MaxProc.Name, keys.MaxJobPerUser.Name, keys.MaxProcPerUser.Name, keys.MaxPEPerJob.Name, keys.MaxLoad.Name:
		return nil
	case keys.GRES.Name, keys.Resources.Name:
		return func(job *EvaluatedJob) bool {
			software := job.Job.GetOptions().Software
			return software != "" && strings.Contains(unsupported.Value, software)
		}
	case keys.CfgMem.Name:
		return func(job *EvaluatedJob) bool { return job.Job.TaskMemory > 0 }
	case keys.CfgSwap.Name:
		return func(job *EvaluatedJob) bool { return job.Job.GetOptions().TaskSwap > 0 }
	case keys.CfgDisk.Name, keys.RADisk.Name:
		return func(job *EvaluatedJob) bool { return job.Job.GetOptions().TaskDisk > 0 }
	}
	return matchEveryJob
}

// selectFlagCondition returns nil if each of the comma-separated flags of QFLAGS or JOBFLAGS matters only when jobs
// compete, and otherwise a predicate that matches every job.
func selectFlagCondition(flags string) condition {
	for flag := range strings.SplitSeq(flags, ",") {
		if !slices.Contains([]string{"RESERVEALWAYS", "PREEMPTSPV", "BACKFILL", "NOQUEUE"}, flag) {
			return matchEveryJob
		}
	}
	return nil
}
