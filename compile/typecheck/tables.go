package typecheck

import (
	"math"
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/internal/rawsetting"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// The key tables. Each binds the keys of one kind of block to the fields of one object.

// bindClusterKeys returns the keys of the cluster block, except its raw blocks, bound to the fields of site.
func bindClusterKeys(site *policy.SiteIntent) []Key {
	return []Key{
		newScalarKey("server", &site.Server, valuetype.NewName(naming.Host), "the host of pbs_server and Maui, by the name that it resolves to"),
		newScalarKey("torque", &site.Version, valuetype.TorqueVersion, "the release of Torque"),
		newScalarKey("slurm", &site.SlurmVersion, valuetype.SlurmRelease, "the release of Slurm"),
		newScalarKey("slurm_mapping", &site.SlurmMapping, valuetype.NewEnum(keyword.SlurmMappings), "with direct, each key becomes one setting of Slurm, and build adds none").requireSlurm(),
		newListKey("targets", &site.Targets, valuetype.NewEnum(keyword.Targets), "the schedulers that the policy is for; torque by default"),
		newListKey("admins", &site.Admins, valuetype.NewName(naming.User), "who manages both daemons; Maui runs as the first"),
		newListKey("operators", &site.Operators, valuetype.NewName(naming.User), "who may manage jobs, but not the configuration"),
		newScalarKey("default_queue", &site.DefaultQueue, valuetype.NewReference("queue", "route"), "the queue of a job that names none"),
		newHostsKey("submit_hosts", &site.SubmitHosts, "the other hosts on which qsub works"),
		newHostsKey("node_order", &site.NodeOrder, "the hosts that come first in the nodes file"),
		newListKey("partition_order", &site.PartitionOrder, valuetype.UncheckedName, "the order in which Maui tries the partitions"),
		newListKey("unmanaged", &site.Unmanaged, valuetype.NewEnum(keyword.Components), "the components that the policy does not configure"),
		newListKey("odd_names", &site.IrregularNames, valuetype.IrregularName, "existing names that are exempt from the naming rules"),
		newScalarKey("max_queued_per_user", &site.MaxQueuedPerUser, valuetype.PositiveInteger, "the maximum number of jobs of one user on the server"),
		newBlockKey("max", "the maximum request, in queues that set none", func() []Key { return bindBoundKeys(&site.Max) }),
		newBlockKey("default", "the default request, in queues that set none", func() []Key { return bindDefaultKeys(&site.Default) }),
		newBlockKey("maui_build", "the table sizes of a recompiled Maui", func() []Key { return bindBuildKeys(&site.Build) }),
	}
}

// bindBuildKeys returns the keys of the maui_build block, the table sizes of a recompiled Maui.
func bindBuildKeys(build *policy.MauiBuild) []Key {
	return []Key{
		newScalarKey("queues", &build.Queues, valuetype.PositiveInteger, "queues and routes; 13 in a default build"),
		newScalarKey("nodes", &build.Nodes, valuetype.PositiveInteger, "nodes; 5120 in a default build"),
		newScalarKey("features", &build.Features, valuetype.PositiveInteger, "node features; 127 in a default build"),
		newScalarKey("partitions", &build.Partitions, valuetype.PositiveInteger, "named partitions; 2 in a default build"),
		newScalarKey("qos", &build.QOS, valuetype.PositiveInteger, "QOS; 126 in a default build"),
		newScalarKey("users", &build.Users, valuetype.PositiveInteger, "users, and as many groups and accounts; 1790 in a default build"),
		newScalarKey("reservations", &build.Reservations, valuetype.PositiveInteger, "standing reservations; 128 in a default build"),
	}
}

// bindNodeClassKeys returns the keys of a nodes block, bound to the fields of class.
func bindNodeClassKeys(class *policy.NodeClass) []Key {
	return append([]Key{
		newHostsKey("hosts", &class.Hosts, "the hosts of the class"),
		newScalarKey("dedicated", &class.Dedicated, valuetype.Boolean, "only queues that name the class may use it"),
		newScalarKey("class_feature", &class.ClassFeature, valuetype.Boolean, "false keeps the class's name out of its hosts' features"),
	}, bindHardwareKeys(&class.Hardware)...)
}

// bindHardwareKeys returns the keys that nodes and host blocks share, bound to the fields of hardware.
func bindHardwareKeys(hardware *policy.Hardware) []Key {
	return append([]Key{
		newScalarKey("cores", &hardware.Cores, valuetype.NewInteger(1, 1<<16), "job slots on each host"),
		newScalarKey("gpus", &hardware.GPUs, valuetype.NewInteger(0, 1<<10), "GPUs on each host"),
		newScalarKey("gpu_type", &hardware.GPUType, valuetype.NewName(naming.Block), "the type by which a Slurm job can request the GPUs"),
		newScalarKey("memory", &hardware.Memory, valuetype.Size, "memory available to jobs on each host"),
		newListKey("features", &hardware.Features, valuetype.NewName(naming.Feature), "node features, which a job can request in its node specification"),
		newScalarKey("partition", &hardware.Partition, valuetype.NewName(naming.Partition), "no job spans two partitions"),
		newScalarKey("priority", &hardware.Priority, valuetype.SignedInteger, "hosts with a higher value are allocated first"),
		newScalarKey("speed", &hardware.Speed, valuetype.NewDecimal(0.01, 100), "relative to a normal host"),
		newScalarKey("state", &hardware.State, valuetype.NewEnum(keyword.NodeStates), "offline starts no new job; without this key the state is the operator's"),
		newScalarKey("note", &hardware.Note, rawsetting.NoteType, "the note that pbsnodes shows"),
		newMOMKey(&hardware.MOM),
	}, bindRawKeys(&hardware.Raw, schema.Node, schema.NodeCfg, schema.SlurmNode)...)
}

// bindResourceKeys returns the keys that the max, min and default blocks share.
func bindResourceKeys(size *policy.JobSize) []Key {
	return []Key{
		newScalarKey("walltime", &size.Walltime, valuetype.PositiveDuration, "elapsed time"),
		newScalarKey("cpu_time", &size.CPUTime, valuetype.PositiveDuration, "processor time over the whole job"),
		newScalarKey("nodes", &size.Nodes, valuetype.PositiveInteger, "hosts"),
		newScalarKey("memory", &size.Memory, valuetype.Size, "memory over the whole job"),
		newScalarKey("memory_per_core", &size.MemoryPerCore, valuetype.Size, "memory for each core"),
		newScalarKey("virtual_memory", &size.VirtualMemory, valuetype.Size, "virtual memory over the whole job"),
	}
}

// bindBoundKeys returns the keys of a max or min block.
func bindBoundKeys(size *policy.JobSize) []Key {
	return append(bindResourceKeys(size),
		newScalarKey("cores", &size.Cores, valuetype.PositiveInteger, "cores over the whole job"),
		newScalarKey("gpus", &size.GPUs, valuetype.NonNegativeInteger, "GPUs over the whole job").requireSlurm())
}

// bindDefaultKeys returns the keys of a default block, bound to the fields of size.
func bindDefaultKeys(size *policy.JobSize) []Key {
	return append(bindResourceKeys(size), newScalarKey("cores_per_node", &size.CoresPerNode, valuetype.PositiveInteger, "cores on each host"))
}

// bindAccessListKeys returns the ListKeys function of an allow or deny block that has the named keys.
func bindAccessListKeys(access *policy.AccessList, names ...string) func() []Key {
	return func() []Key {
		return filterKeys([]Key{
			newListKey("users", &access.Users, valuetype.NewName(naming.User), "jobs of these users"),
			newListKey("groups", &access.Groups, valuetype.NewName(naming.Group), "jobs of these groups"),
			newListKey("accounts", &access.Accounts, valuetype.NewName(naming.Account), "jobs of these accounts"),
			newListKey("queues", &access.Queues, valuetype.NewReference("queue"), "jobs of these queues"),
			newListKey("qos", &access.QOS, valuetype.NewReference("qos"), "jobs of these QOS"),
			newScalarKey("walltime", &access.Walltime, valuetype.PositiveDuration, "any job that is no longer than this"),
			newScalarKey("nobody", &access.Nobody, valuetype.Boolean, "no job at all, as for maintenance"),
		}, names...)
	}
}

// bindAdmissionKeys returns the keys that queues and routes share.
func bindAdmissionKeys(queue *policy.QueueIntent) []Key {
	return slices.Concat([]Key{
		newScalarKey("state", &queue.State, valuetype.NewEnum(keyword.QueueStates), "draining takes no new jobs, paused starts none, closed does neither"),
		newBlockKey("max", "the maximum request", func() []Key { return bindBoundKeys(&queue.Max) }),
		newBlockKey("min", "the minimum request", func() []Key { return bindBoundKeys(&queue.Min) }),
		newBlockKey("allow", "who may submit; everyone by default", func() []Key { return bindQueueAllowKeys(queue) }),
		newScalarKey("partial", &queue.Partial, valuetype.Boolean, "it exists already, and the policy sets only what it states"),
		newScalarKey("route_only", &queue.RouteOnly, valuetype.Boolean, "it takes jobs from routes only"),
	}, bindQueuedJobKeys(&queue.CredentialPolicy), bindRawKeys(&queue.Raw, schema.Queue, schema.ClassCfg, schema.SlurmPartition))
}

// bindQueuedJobKeys returns the keys max_queued and max_queued_per_user, bound to the fields of credential.
func bindQueuedJobKeys(credential *policy.CredentialPolicy) []Key {
	return []Key{
		newScalarKey("max_queued", &credential.MaxQueued, valuetype.PositiveInteger, "the maximum number of queued and running jobs"),
		newScalarKey("max_queued_per_user", &credential.MaxQueuedPerUser, valuetype.PositiveInteger, "the same, for one user"),
	}
}

// bindRouteKeys returns the keys of a route block, bound to the fields of queue.
func bindRouteKeys(queue *policy.QueueIntent) []Key {
	keys := slices.DeleteFunc(bindAdmissionKeys(queue), func(k Key) bool { return k.Scope.IsSlurm() }) // Slurm has no routes
	return append(keys, newListKey("to", &queue.To, valuetype.NewReference("queue", "route"), "the queues to try, in order"))
}

// bindQueueKeys returns the keys of a queue block, bound to the fields of queue.
func bindQueueKeys(queue *policy.QueueIntent) []Key {
	return slices.Concat(bindAdmissionKeys(queue), bindCredentialPolicyKeys(&queue.CredentialPolicy), bindQOSSelectionKeys(&queue.CredentialPolicy), bindRunsOnKeys(queue), []Key{
		newBlockKey("default", "the default request", func() []Key { return bindDefaultKeys(&queue.Default) }),
		newBlockKey("limit_per_user", "usage limits for each user in the queue", func() []Key {
			return filterKeys(bindLimitKeys(&queue.PerUser), "jobs", "soft_jobs", "cores", "soft_cores", "nodes", "gpus", "memory")
		}),
		newBlockKey("deny", "the accounts and QOS that may not use it", bindAccessListKeys(&queue.Deny, "accounts", "qos")).requireSlurm(),
		newScalarKey("exclusive", &queue.Exclusive, valuetype.Boolean, "its jobs share no node"),
		newScalarKey("preemptible", &queue.Preemptible, valuetype.Boolean, "its jobs may be preempted"),
	})
}

// bindCredentialPolicyKeys returns the priority, fairshare, limit and partition keys that queues and credentials share.
func bindCredentialPolicyKeys(credential *policy.CredentialPolicy) []Key {
	return []Key{
		newScalarKey("priority", &credential.Priority, valuetype.SignedInteger, "added to its jobs' priority"),
		newScalarKey("share", &credential.Share, valuetype.Percentage, "its fairshare target"),
		newScalarKey("min_share", &credential.MinShare, valuetype.Percentage, "a target that only raises priority"),
		newScalarKey("max_share", &credential.MaxShare, valuetype.Percentage, "a target that only lowers priority"),
		newLimitBlockKey(&credential.Limits),
		newScalarKey("partition", &credential.DefaultPartition, valuetype.NewName(naming.Partition), "the default partition of its jobs"),
		newListKey("partitions", &credential.AllowedPartitions, valuetype.NewName(naming.Partition), "the only partitions that its jobs may use"),
	}
}

// bindQOSSelectionKeys returns the keys qos and qos_list, bound to the fields of credential.
func bindQOSSelectionKeys(credential *policy.CredentialPolicy) []Key {
	return []Key{
		newScalarKey("qos", &credential.DefaultQOS, valuetype.NewReference("qos"), "the default QOS of its jobs"),
		newListKey("qos_list", &credential.AllowedQOS, valuetype.NewReference("qos"), "the QOS that its jobs may request"),
	}
}

// bindCredentialKeys returns the keys of a user, group, account or qos block, as credential.Scope selects, bound to the
// fields of credential.
func bindCredentialKeys(credential *policy.Credential) []Key {
	keys := append(bindCredentialPolicyKeys(&credential.CredentialPolicy), newRawKey("maui", &credential.Raw.Maui, credential.Scope))
	keys = append(keys, bindSlurmCredentialKeys(credential)...)
	switch credential.Scope {
	case schema.QOSCfg:
		return append(keys,
			newBlockKey("override_limit", "limits that replace those of a job's user, group, account and queue", func() []Key {
				return slices.DeleteFunc(bindLimitKeys(&credential.Override), func(key Key) bool { return key.requiresSlurm })
			}),
			newScalarKey("preempts", &credential.Preempts, valuetype.Boolean, "its jobs may stop preemptible jobs of lower priority"),
			newScalarKey("preemptible", &credential.Preemptible, valuetype.Boolean, "its jobs may be preempted"),
			newScalarKey("backfill", &credential.Backfills, valuetype.Boolean, "false keeps its jobs from being backfilled"))
	case schema.UserCfg, schema.GroupCfg:
		keys = append(keys, newScalarKey("account", &credential.Account, valuetype.NewName(naming.Account), "the default account of its jobs"))
	}
	return append(keys, bindQOSSelectionKeys(&credential.CredentialPolicy)...)
}

// newLimitBlockKey returns the key of the limit block of a credential or queue.
func newLimitBlockKey(limits *policy.Limits) Key {
	return newBlockKey("limit", "usage limits for all its jobs", func() []Key { return bindLimitKeys(limits) })
}

// bindLimitKeys returns the hard, soft_ and idle_ key of each of Maui's metrics, and the Slurm-only nodes, gpus and
// memory.
func bindLimitKeys(limits *policy.Limits) []Key {
	metrics := keyword.BindLimitMetrics(limits)
	keys := make([]Key, 0, 3*len(metrics))
	for _, metric := range metrics {
		limitType := valuetype.NewLimit(metric, valuetype.PositiveInteger)
		if metric.IsDuration {
			limitType = valuetype.NewLimit(metric, valuetype.NewDuration(1, math.MaxInt32))
		}
		keys = append(keys,
			newScalarKey(metric.Name, &metric.Levels.Hard, limitType, metric.Doc+", of running jobs"),
			newScalarKey("soft_"+metric.Name, &metric.Levels.Soft, limitType, "the soft limit, which backfill exceeds only if no other job can use the nodes"),
			newScalarKey("idle_"+metric.Name, &metric.Levels.Idle, limitType, metric.Doc+", of the queued jobs that are eligible for scheduling"))
	}
	return append(keys, requireSlurmForAll(
		newScalarKey("nodes", &limits.Nodes, valuetype.PositiveInteger, "nodes, of running jobs"),
		newScalarKey("gpus", &limits.GPUs, valuetype.NonNegativeInteger, "GPUs, of running jobs"),
		newScalarKey("memory", &limits.Memory, valuetype.Size, "memory, of running jobs"))...)
}

// bindPriorityKeys returns the keys of the priority block, each of which sets one term of weights.
func bindPriorityKeys(weights *policy.Factors[policy.Int]) []Key {
	return bindFactorKeys(weights, keyword.PriorityTerms, valuetype.SignedInteger)
}

// bindReservationKeys returns the keys of a reservation block, bound to the fields of r.
func bindReservationKeys(r *policy.Reservation) []Key {
	return []Key{
		newHostsKey("hosts", &r.Hosts, "the hosts to reserve"),
		newListKey("classes", &r.Classes, valuetype.NewReference("nodes"), "the node classes to reserve"),
		newScalarKey("nodes", &r.Nodes, valuetype.PositiveInteger, "reserve this many whole nodes"),
		newScalarKey("cores", &r.Cores, valuetype.PositiveInteger, "reserve this many cores"),
		newListKey("features", &r.Features, valuetype.NewName(naming.Feature), "the features that the counted nodes must have"),
		newDaysKey("days", &r.Days, "the days on which it starts"),
		newHoursKey("hours", &r.Hours, "its hours, in the server's time zone"),
		newScalarKey("starts", &r.Starts, valuetype.WeekTime, "the start of a weekly reservation"),
		newScalarKey("ends", &r.Ends, valuetype.WeekTime, "the end of a weekly reservation"),
		newScalarKey("from", &r.From, valuetype.DateTime, "the start of a dated reservation, in the server's time zone"),
		newScalarKey("until", &r.Until, valuetype.DateTime, "the end of a dated reservation"),
		newScalarKey("depth", &r.Depth, valuetype.NewInteger(1, policy.MaxStandingReservationDepth), "how many days or weeks ahead it is placed"),
		newBlockKey("allow", "the jobs that may use it", bindAccessListKeys(&r.Allow, "users", "groups", "accounts", "queues", "qos", "walltime", "nobody")),
		newBlockKey("deny", "the exceptions to allow", bindAccessListKeys(&r.Deny, "users", "groups", "accounts", "queues", "qos")),
		newRawKey("maui", &r.Raw.Maui, schema.SRCfg),
	}
}

// bindAllocationKeys returns the keys of the allocation block, bound to the fields of allocation.
func bindAllocationKeys(allocation *policy.Allocation) []Key {
	return []Key{
		newScalarKey("prefer", &allocation.Prefer, valuetype.NewEnum(keyword.AllocationPolicies), "the node allocation policy"),
		newBlockKey("node_score", "in place of prefer: a weighted sum, highest first", func() []Key {
			return bindFactorKeys(&allocation.Score, keyword.NodeScoreTerms, valuetype.NewDecimal(-1e9, 1e9))
		}),
		newScalarKey("access", &allocation.Access, valuetype.NewEnum(keyword.NodeAccessPolicies), "who may share a node"),
		newScalarKey("backfill", &allocation.Backfill, valuetype.NewEnum(keyword.BackfillPolicies), "the backfill policy"),
		newScalarKey("reserve", &allocation.Reserve, valuetype.NewInteger(0, policy.MaxReservationsPerNode), "the number of queued jobs that get a priority reservation"),
		newScalarKey("node_match", &allocation.NodeMatch, valuetype.NewEnum(keyword.NodeMatchPolicies), "with tasks, nodes=2 may run on one host"),
		newScalarKey("multi_part", &allocation.MultiPart, valuetype.Boolean, "false holds requests such as nodes=1+2:ppn=8"),
	}
}

// bindNodeSetKeys returns the keys of the node_sets block, bound to the fields of sets.
func bindNodeSetKeys(sets *policy.NodeSets) []Key {
	return []Key{
		newListKey("features", &sets.Features, valuetype.NewName(naming.Feature), "each feature defines one node set"),
		newScalarKey("choose", &sets.Choose, valuetype.NewEnum(keyword.NodeSetPriorities), "how one of the feasible sets is selected"),
	}
}

// bindFairshareKeys returns the keys of the fairshare block, bound to the fields of fairshare.
func bindFairshareKeys(fairshare *policy.Fairshare) []Key {
	return []Key{
		newScalarKey("usage", &fairshare.Usage, valuetype.NewEnum(keyword.FairsharePolicies), "the usage metric"),
		newScalarKey("window", &fairshare.Window, valuetype.PositiveDuration, "the length of one window of history"),
		newScalarKey("windows", &fairshare.Windows, valuetype.NewInteger(1, 24), "how many windows are kept"),
		newScalarKey("decay", &fairshare.Decay, valuetype.NewDecimal(0.01, 1), "the weight of each window relative to the next newer one"),
	}
}
