// The keys of the lines of slurm.conf that define nodes, partitions and other records.
package schema

NodeName: {
	BcastAddr: {type: "string", not_inherited: true, support: "no-effect"}
	Boards: {type: "integer", bits: 16, default: "1", support: "modelled", affects: ["verdict"]}
	CPUs: {type: "integer", bits: 16, support: "modelled", affects: ["verdict"]}
	CoreSpecCount: {type: "integer", bits: 16, support: "modelled", affects: ["verdict"], note: "cores that are kept for the system"}
	CoresPerSocket: {type: "integer", bits: 16, default: "1", support: "modelled", affects: ["verdict"]}
	CpuBind: {type: "enum", values: ["none", "socket", "ldom", "core", "thread"], lenient: true, support: "no-effect"}
	CpuSpecList: {type: "string-list", support: "modelled", affects: ["verdict"]}
	Feature: {type: "string-list", alias_of: "Features", support: "modelled", affects: ["verdict"]}
	Features: {type: "string-list", support: "modelled", affects: ["verdict"]}
	Gres: {type: "string-list", support: "modelled", affects: ["verdict"]}
	GresConf: {type: "string", since: "25.11", not_inherited: true, support: "unsupported", affects: ["verdict"]}
	HRES: {type: "string", since: "26.11", support: "unsupported", affects: ["verdict"]}
	MaxDrainedTres: {type: "string", since: "26.11", support: "no-effect"}
	MemSpecLimit: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"], note: "memory that is kept for the system"}
	NodeAddr: {type: "string", not_inherited: true, support: "no-effect", note: "a host list, with one address for each host"}
	NodeHostname: {type: "string", not_inherited: true, support: "no-effect", note: "a host list, with one name for each host"}
	Parameters: {type: "string-list", since: "25.11", support: "no-effect"}
	Port: {type: "string", support: "no-effect", note: "a port, or a list with one for each host"}
	Procs: {type: "integer", bits: 16, alias_of: "CPUs", support: "modelled", affects: ["verdict"]}
	RealMemory: {type: "megabytes", bits: 64, default: "1", support: "modelled", affects: ["verdict"], note: "a node that reports less is drained"}
	Reason: {type: "string", support: "no-effect"}
	RestrictedCoresPerGPU: {type: "integer", bits: 16, since: "24.05", support: "unsupported", affects: ["verdict"]}
	Sockets: {type: "integer", bits: 16, support: "modelled", affects: ["verdict"]}
	SocketsPerBoard: {type: "integer", bits: 16, support: "modelled", affects: ["verdict"]}
	State: {type: "enum", values: ["CLOUD", "DOWN", "DRAIN", "FAIL", "FAILING", "FUTURE", "UNKNOWN", "IDLE", "ALLOCATED", "MIXED", "EXTERNAL"], value_releases: [{values: ["EXTERNAL"], since: "25.05"}], default: "UNKNOWN", support: "modelled", affects: ["verdict"]}
	SuspendTime: {type: "seconds", since: "26.05", support: "no-effect"}
	TRESWeights: {type: "string-list", support: "no-effect"}
	ThreadsPerCore: {type: "integer", bits: 16, default: "1", support: "modelled", affects: ["verdict"]}
	TmpDisk: {type: "megabytes", bits: 32, support: "modelled", affects: ["verdict"]}
	Topology: {type: "string", since: "25.05", support: "unsupported", affects: ["verdict"]}
	Weight: {type: "integer", bits: 32, default: "1", support: "modelled", affects: ["verdict"], note: "lighter nodes are chosen first"}
}

PartitionName: {
	AllocNodes: {type: "string-list", support: "modelled", affects: ["verdict"], note: "the hosts that may submit"}
	AllowAccounts: {type: "string-list", support: "modelled", affects: ["verdict"]}
	AllowGroups: {type: "string-list", support: "modelled", affects: ["verdict"]}
	AllowQos: {type: "string-list", support: "modelled", affects: ["verdict"]}
	Alternate: {type: "string", support: "modelled", affects: ["verdict"], note: "takes the jobs while this one is drained or inactive"}
	CpuBind: {type: "enum", values: ["none", "socket", "ldom", "core", "thread"], lenient: true, support: "no-effect"}
	DefCpuPerGPU: {type: "integer", bits: 64, support: "modelled", affects: ["verdict"]}
	DefMemPerCPU: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"]}
	DefMemPerGPU: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"]}
	DefMemPerNode: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"]}
	DefSegmentSize: {type: "integer", bits: 16, since: "26.11", support: "unsupported", affects: ["verdict"]}
	Default: {type: "boolean", support: "modelled", affects: ["verdict"]}
	DefaultTime: {type: "slurm-time", support: "modelled", affects: ["verdict"]}
	DenyAccounts: {type: "string-list", support: "modelled", affects: ["verdict"], note: "ignored beside AllowAccounts"}
	DenyQos: {type: "string-list", support: "modelled", affects: ["verdict"], note: "ignored beside AllowQos"}
	DisableRootJobs: {type: "boolean", not_inherited: true, support: "modelled", affects: ["verdict"]}
	Exclusive: {type: "enum", values: ["NO", "NONE", "NODE", "USER", "TOPO"], since: "26.05", support: "modelled", affects: ["verdict"]}
	ExclusiveTopo: {type: "boolean", since: "24.05", not_inherited: true, support: "unsupported", affects: ["order"]}
	ExclusiveUser: {type: "boolean", not_inherited: true, support: "unsupported", affects: ["order"]}
	GraceTime: {type: "seconds", bits: 32, support: "unsupported", affects: ["order"], note: "left to a preempted job"}
	Hidden: {type: "boolean", support: "no-effect"}
	LLN: {type: "boolean", support: "unsupported", affects: ["order"], note: "the node with most free cores is chosen first"}
	MaxCPUsPerNode: {type: "integer", bits: 32, default: "UNLIMITED", support: "modelled", affects: ["verdict"]}
	MaxCPUsPerSocket: {type: "integer", bits: 32, default: "UNLIMITED", since: "23.02", support: "modelled", affects: ["verdict"]}
	MaxMemPerCPU: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"]}
	MaxMemPerNode: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"]}
	MaxNodes: {type: "integer", bits: 32, default: "UNLIMITED", support: "modelled", affects: ["verdict"]}
	MaxTime: {type: "slurm-time", default: "UNLIMITED", support: "modelled", affects: ["verdict"]}
	MinNodes: {type: "integer", bits: 32, support: "modelled", affects: ["verdict"]}
	Nodes: {type: "string", support: "modelled", affects: ["verdict"], note: "host lists, node sets or ALL"}
	OverSubscribe: {type: "string", default: "NO", support: "modelled", affects: ["verdict"], note: "NO, EXCLUSIVE, YES[:COUNT] or FORCE[:COUNT]"}
	OverTimeLimit: {type: "minutes", support: "unsupported", affects: ["order"]}
	PowerDownOnIdle: {type: "boolean", since: "23.02", not_inherited: true, support: "no-effect"}
	PreemptMode: {type: "flag-list", values: ["OFF", "CANCEL", "GANG", "REQUEUE", "SUSPEND", "WITHIN", "PRIORITY"], value_releases: [{values: ["PRIORITY"], since: "25.05"}], support: "unsupported", affects: ["order"]}
	Priority: {type: "integer", bits: 16, support: "unsupported", affects: ["order"], note: "sets both PriorityJobFactor and PriorityTier"}
	PriorityJobFactor: {type: "integer", bits: 16, default: "1", support: "unsupported", affects: ["order"]}
	PriorityTier: {type: "integer", bits: 16, default: "1", support: "unsupported", affects: ["order"], note: "jobs of a higher tier are always tried first"}
	QOS: {type: "string", support: "modelled", affects: ["verdict"]}
	ReqResv: {type: "boolean", support: "modelled", affects: ["verdict"]}
	ResumeTimeout: {type: "seconds", bits: 32, support: "no-effect"}
	RootOnly: {type: "boolean", support: "modelled", affects: ["verdict"]}
	SelectTypeParameters: {type: "flag-list", values: ["CR_Core", "CR_Core_Memory", "CR_Socket", "CR_Socket_Memory"], not_inherited: true, support: "modelled", affects: ["verdict"]}
	Shared: {type: "string", alias_of: "OverSubscribe", support: "modelled", affects: ["verdict"]}
	State: {type: "enum", values: ["UP", "DOWN", "DRAIN", "INACTIVE"], default: "UP", support: "modelled", affects: ["verdict"]}
	SuspendTime: {type: "seconds", not_inherited: true, support: "no-effect"}
	SuspendTimeout: {type: "seconds", bits: 16, support: "no-effect"}
	TRESBillingWeights: {type: "string-list", support: "unsupported", affects: ["order"]}
	Topology: {type: "string", since: "25.05", support: "unsupported", affects: ["verdict"]}
}

NodeSet: {
	Feature: {type: "string", support: "modelled", affects: ["verdict"]}
	Nodes: {type: "string", support: "modelled", affects: ["verdict"]}
}

DownNodes: {
	Reason: {type: "string", support: "no-effect"}
	State: {type: "enum", values: ["CLOUD", "DOWN", "DRAIN", "FAIL", "FAILING", "FUTURE", "UNKNOWN", "IDLE", "ALLOCATED", "MIXED", "EXTERNAL"], value_releases: [{values: ["EXTERNAL"], since: "25.05"}], lenient: true, default: "DOWN", support: "modelled", affects: ["verdict"]}
}

PowerAction: {
	Location: {type: "string", since: "26.05", support: "no-effect"}
	Program: {type: "string", since: "26.05", support: "no-effect"}
}

FrontendName: {
	AllowGroups: {type: "string", until: "24.11", support: "no-effect"}
	AllowUsers: {type: "string", until: "24.11", support: "no-effect"}
	DenyGroups: {type: "string", until: "24.11", support: "no-effect"}
	DenyUsers: {type: "string", until: "24.11", support: "no-effect"}
	FrontendAddr: {type: "string", until: "24.11", support: "no-effect"}
	Port: {type: "integer", bits: 16, until: "24.11", support: "no-effect"}
	Reason: {type: "string", until: "24.11", support: "no-effect"}
	State: {type: "string", until: "24.11", support: "no-effect"}
}
