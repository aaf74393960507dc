package keyword

import "github.com/qpolicy/qpolicy/policy"

// The enums and weighted sums of the language.
var (
	Components    = Table{{Name: "server"}, {Name: "unlisted"}, {Name: "nodes"}, {Name: "maui"}}
	Targets       = Table{{Name: policy.TorqueTarget}, {Name: policy.SlurmTarget}}
	SlurmMappings = Table{{Name: "equivalent"}, {Name: policy.DirectMapping}}
	NodeStates    = Table{{Name: "offline", Native: string(policy.NodeOffline)}, {Name: "online", Native: string(policy.NodeFree)}}
	QueueStates   = Table{{Name: "open"}, {Name: "draining"}, {Name: "paused"}, {Name: "closed"}}

	AllocationPolicies = Table{
		{Name: "least_loaded", Native: "PRIORITY"},
		{Name: "packed", Native: "PRIORITY"},
		{Name: "spread", Native: "PRIORITY"},
		{Name: "first", Native: "FIRSTAVAILABLE"},
		{Name: "last", Native: "LASTAVAILABLE"},
		{Name: "smallest", Native: "MINRESOURCE"},
		{Name: "fastest", Native: "FASTEST"},
		{Name: "contiguous", Native: "CONTIGUOUS"},
	}
	NodeAccessPolicies = Table{
		{Name: "shared", Native: "SHARED"},
		{Name: "single_user", Native: "SINGLEUSER"},
		{Name: "single_job", Native: "SINGLEJOB"},
		{Name: "single_task", Native: "SINGLETASK"},
	}
	BackfillPolicies = Table{
		{Name: "first_fit", Native: "FIRSTFIT"},
		{Name: "best_fit", Native: "BESTFIT"},
		{Name: "greedy", Native: "GREEDY"},
		{Name: "off", Native: "NONE"},
	}
	NodeMatchPolicies = Table{
		{Name: "exact_nodes", Native: "EXACTNODE"},
		{Name: "exact_cores", Native: "EXACTPROC"},
		{Name: "tasks"},
	}
	NodeSetPriorities = Table{
		{Name: "best_fit", Native: "BESTFIT"},
		{Name: "worst_fit", Native: "WORSTFIT"},
		{Name: "best_resource", Native: "BESTRESOURCE"},
		{Name: "min_loss", Native: "MINLOSS"},
	}
	PreemptPolicies = Table{
		{Name: "requeue", Native: "REQUEUE"},
		{Name: "suspend", Native: "SUSPEND"},
		{Name: "checkpoint", Native: "CHECKPOINT"},
	}
	FairsharePolicies = Table{
		{Name: "cores", Native: "DEDICATEDPS"},
		{Name: "core_equivalents", Native: "DEDICATEDPES"},
		{Name: "cpu_time", Native: "UTILIZEDPS"},
	}

	NodeScoreTerms = Table{
		{Name: "load", Native: "LOAD", Doc: "the node's load average"},
		{Name: "jobs", Native: "JOBCOUNT", Doc: "its running jobs"},
		{Name: "cores", Native: "CPROCS", Doc: "its cores"},
		{Name: "free_cores", Native: "APROCS", Doc: "its free cores"},
		{Name: "memory", Native: "CMEM", Doc: "its memory, in MiB"},
		{Name: "free_memory", Native: "AMEM", Doc: "its free memory, in MiB"},
		{Name: "priority", Native: "PRIORITY", Doc: "its priority"},
		{Name: "speed", Native: "SPEED", Doc: "its speed"},
		{Name: "usage", Native: "USAGE", Doc: "the fraction of time that it has been busy"},
	}
	PriorityTerms = Table{
		{Name: "queue_time", Native: "QUEUETIMEWEIGHT", Doc: "each minute of queue time"},
		{Name: "expansion", Native: "XFACTORWEIGHT", Doc: "the expansion factor: queue time as a multiple of the walltime"},
		{Name: "bypass", Native: "BYPASSWEIGHT", Doc: "each time that a backfilled job bypassed the job"},
		{Name: "user", Native: "USERWEIGHT", Doc: "the user's priority"},
		{Name: "group", Native: "GROUPWEIGHT", Doc: "the group's priority"},
		{Name: "account", Native: "ACCOUNTWEIGHT", Doc: "the account's priority"},
		{Name: "qos", Native: "QOSWEIGHT", Doc: "the QOS's priority"},
		{Name: "queue", Native: "CLASSWEIGHT", Doc: "the queue's priority"},
		{Name: "user_share", Native: "FSUSERWEIGHT", Doc: "each point by which the user is below its share"},
		{Name: "group_share", Native: "FSGROUPWEIGHT", Doc: "each point by which the group is below its share"},
		{Name: "account_share", Native: "FSACCOUNTWEIGHT", Doc: "each point by which the account is below its share"},
		{Name: "qos_share", Native: "FSQOSWEIGHT", Doc: "each point by which the QOS is below its share"},
		{Name: "queue_share", Native: "FSCLASSWEIGHT", Doc: "each point by which the queue is below its share"},
		{Name: "nodes", Native: "NODEWEIGHT", Doc: "each node requested"},
		{Name: "cores", Native: "PROCWEIGHT", Doc: "each core requested"},
		{Name: "memory", Native: "MEMWEIGHT", Doc: "each MiB requested"},
		{Name: "walltime", Native: "WALLTIMEWEIGHT", Doc: "each second requested"},
		{Name: "core_time", Native: "PSWEIGHT", Doc: "each core-second requested"},
		{Name: "core_equivalents", Native: "PEWEIGHT", Doc: "each processor equivalent requested"},
	}

	// Resources holds the keys of the max, min and default blocks.
	Resources = Table{
		{Name: "walltime", Native: "walltime"},
		{Name: "cpu_time", Native: "cput"},
		{Name: "nodes", Native: "nodect"},
		{Name: "cores", Native: "procct"},
		{Name: "memory", Native: "mem"},
		{Name: "memory_per_core", Native: "pmem"},
		{Name: "virtual_memory", Native: "vmem"},
	}
)
