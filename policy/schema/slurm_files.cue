// The keys of Slurm's other configuration files.
package schema

"gres.conf": {
	AutoDetect: {type: "string", support: "modelled", affects: ["verdict"]}
	CPUs: {type: "string", support: "unsupported", affects: ["verdict"]}
	ChunkOrder: {type: "string", since: "26.11", support: "no-effect"}
	ChunkSizes: {type: "string", since: "26.11", support: "no-effect"}
	Cores: {type: "string", support: "modelled", affects: ["verdict"]}
	Count: {type: "count", support: "modelled", affects: ["verdict"], note: "takes the suffixes K, M, G, T and P"}
	DmemRegion: {type: "string", since: "26.11", support: "no-effect"}
	File: {type: "string", support: "modelled", affects: ["verdict"]}
	Files: {type: "string", alias_of: "File", support: "modelled", affects: ["verdict"]}
	Flags: {type: "string-list", values: ["CountOnly", "explicit", "one_sharing", "all_sharing", "nvidia_gpu_env", "amd_gpu_env", "intel_gpu_env", "opencl_env", "no_gpu_env", "env_uuid"], value_releases: [{values: ["explicit"], since: "23.02"}, {values: ["env_uuid"], since: "26.05"}], lenient: true, support: "unsupported", affects: ["verdict"]}
	Link: {type: "string", alias_of: "Links", support: "no-effect"}
	Links: {type: "string", support: "no-effect"}
	MultipleFiles: {type: "string", support: "modelled", affects: ["verdict"]}
	Name: {type: "string", support: "modelled", affects: ["verdict"]}
	NodeName: {type: "string", support: "modelled", affects: ["verdict"]}
	Type: {type: "string", support: "modelled", affects: ["verdict"]}
	UUID: {type: "string", since: "26.11", support: "no-effect"}
}

"cgroup.conf": {
	AllowedDevicesFile: {type: "string", support: "no-effect"}
	AllowedKmemSpace: {type: "float", until: "23.02", support: "no-effect"}
	AllowedRAMSpace: {type: "float", default: "100", support: "no-effect"}
	AllowedSwapSpace: {type: "float", support: "no-effect"}
	CgroupAutomount: {type: "boolean", ignored_since: "23.11", support: "no-effect"}
	CgroupJobIdPaths: {type: "boolean", since: "26.05", support: "no-effect"}
	CgroupMountpoint: {type: "string", default: "/sys/fs/cgroup", support: "no-effect"}
	CgroupPlugin: {type: "string", default: "autodetect", support: "no-effect"}
	CgroupReleaseAgentDir: {type: "string", until: "21.08", support: "no-effect"}
	CgroupSlice: {type: "string", since: "25.11", support: "no-effect"}
	ConstrainCores: {type: "boolean", support: "no-effect"}
	ConstrainDeviceMemory: {type: "boolean", since: "26.11", support: "no-effect"}
	ConstrainDevices: {type: "boolean", support: "no-effect"}
	ConstrainKmemSpace: {type: "boolean", until: "23.02", support: "no-effect"}
	ConstrainRAMSpace: {type: "boolean", support: "no-effect"}
	ConstrainSwapSpace: {type: "boolean", support: "no-effect"}
	EnableControllers: {type: "boolean", since: "23.02", support: "no-effect"}
	EnableExtraControllers: {type: "string", since: "25.05", support: "no-effect"}
	IgnoreSystemd: {type: "boolean", support: "no-effect"}
	IgnoreSystemdOnFailure: {type: "boolean", support: "no-effect"}
	MaxKmemPercent: {type: "float", until: "23.02", support: "no-effect"}
	MaxRAMPercent: {type: "float", default: "100", support: "no-effect"}
	MaxSwapPercent: {type: "float", default: "100", support: "no-effect"}
	MemoryLimitEnforcement: {type: "boolean", support: "no-effect"}
	MemoryLimitThreshold: {type: "float", support: "no-effect"}
	MemorySwappiness: {type: "integer", bits: 64, support: "no-effect"}
	MinKmemSpace: {type: "megabytes", bits: 64, until: "23.02", support: "no-effect"}
	MinRAMSpace: {type: "megabytes", bits: 64, default: "30", support: "no-effect"}
	RootOwnedCgroups: {type: "boolean", since: "23.02", until: "23.02", support: "no-effect"}
	SignalChildrenProcesses: {type: "boolean", since: "23.11", support: "no-effect"}
	SystemdTimeout: {type: "integer", bits: 64, since: "24.05", support: "no-effect"}
	TaskAffinity: {type: "string", until: "21.08", support: "no-effect", note: "use TaskPlugin=task/affinity in slurm.conf"}
}

"topology.conf": {
	BlockLevels: {type: "string", since: "23.11", until: "23.11", support: "unsupported", affects: ["verdict"]}
	BlockName: {type: "string", since: "23.11", support: "unsupported", affects: ["verdict"]}
	BlockSizes: {type: "string", since: "24.05", support: "unsupported", affects: ["verdict"]}
	LinkSpeed: {type: "integer", bits: 32, support: "no-effect"}
	Nodes: {type: "string", support: "unsupported", affects: ["verdict"]}
	RingName: {type: "string", since: "26.05", support: "unsupported", affects: ["verdict"]}
	SwitchName: {type: "string", support: "unsupported", affects: ["verdict"]}
	Switches: {type: "string", support: "unsupported", affects: ["verdict"]}
}

"slurmdbd.conf": {
	AllResourcesAbsolute: {type: "boolean", since: "23.02", support: "no-effect"}
	AllowNoDefAcct: {type: "boolean", support: "no-effect"}
	ArchiveDir: {type: "string", support: "no-effect"}
	ArchiveEvents: {type: "boolean", support: "no-effect"}
	ArchiveJobEnv: {type: "boolean", since: "26.05", support: "no-effect"}
	ArchiveJobScript: {type: "boolean", since: "26.05", support: "no-effect"}
	ArchiveJobs: {type: "boolean", support: "no-effect"}
	ArchiveResvs: {type: "boolean", support: "no-effect"}
	ArchiveScript: {type: "string", support: "no-effect"}
	ArchiveSteps: {type: "boolean", support: "no-effect"}
	ArchiveSuspend: {type: "boolean", support: "no-effect"}
	ArchiveTXN: {type: "boolean", support: "no-effect"}
	ArchiveUsage: {type: "boolean", support: "no-effect"}
	AuthAltParameters: {type: "string-list", support: "no-effect"}
	AuthAltTypes: {type: "string-list", support: "no-effect"}
	AuthInfo: {type: "string", support: "no-effect"}
	AuthType: {type: "plugin", values: ["auth/jwt", "auth/munge", "auth/none", "auth/slurm"], value_releases: [{values: ["auth/slurm"], since: "23.11"}], default: "auth/munge", support: "no-effect"}
	CommitDelay: {type: "seconds", bits: 16, support: "no-effect"}
	CommunicationParameters: {type: "string-list", support: "no-effect"}
	DbdAddr: {type: "string", support: "no-effect"}
	DbdBackupHost: {type: "string", support: "no-effect"}
	DbdHost: {type: "string", support: "no-effect"}
	DbdPort: {type: "port", bits: 16, default: "6819", support: "no-effect"}
	DebugFlags: {type: "string-list", support: "no-effect"}
	DebugLevel: {type: "enum", values: ["quiet", "fatal", "error", "info", "verbose", "debug", "debug2", "debug3", "debug4", "debug5"], support: "no-effect"}
	DebugLevelSyslog: {type: "enum", values: ["quiet", "fatal", "error", "info", "verbose", "debug", "debug2", "debug3", "debug4", "debug5"], support: "no-effect"}
	DefaultQOS: {type: "string", support: "unsupported", affects: ["verdict"]}
	DisableArchiveAnalyze: {type: "boolean", since: "26.11", support: "no-effect"}
	DisableArchiveCommands: {type: "boolean", since: "25.11", support: "no-effect"}
	DisableCoordDBD: {type: "boolean", since: "24.05", support: "no-effect"}
	DisableRollups: {type: "boolean", since: "26.05", support: "no-effect"}
	HashPlugin: {type: "plugin", since: "24.05", support: "no-effect"}
	HttpAuthParameters: {type: "string-list", since: "26.11", support: "no-effect"}
	JobPurge: {type: "integer", bits: 32, support: "no-effect"}
	LogFile: {type: "string", support: "no-effect"}
	LogTimeFormat: {type: "string", support: "no-effect"}
	MaxPurgeLimit: {type: "integer", bits: 32, since: "25.11", support: "no-effect"}
	MaxQueryTimeRange: {type: "string", support: "no-effect"}
	MessageTimeout: {type: "seconds", bits: 16, default: "10", support: "no-effect"}
	Parameters: {type: "string-list", support: "no-effect"}
	PidFile: {type: "string", support: "no-effect"}
	PluginDir: {type: "string", support: "no-effect"}
	PrivateData: {type: "string-list", support: "no-effect"}
	PurgeEventAfter: {type: "string", support: "no-effect"}
	PurgeEventMonths: {type: "integer", bits: 32, support: "no-effect"}
	PurgeJobAfter: {type: "string", support: "no-effect"}
	PurgeJobEnvAfter: {type: "string", since: "26.05", support: "no-effect"}
	PurgeJobMonths: {type: "integer", bits: 32, support: "no-effect"}
	PurgeJobScriptAfter: {type: "string", since: "26.05", support: "no-effect"}
	PurgeResvAfter: {type: "string", support: "no-effect"}
	PurgeStepAfter: {type: "string", support: "no-effect"}
	PurgeStepMonths: {type: "integer", bits: 32, support: "no-effect"}
	PurgeSuspendAfter: {type: "string", support: "no-effect"}
	PurgeSuspendMonths: {type: "integer", bits: 32, support: "no-effect"}
	PurgeTXNAfter: {type: "string", support: "no-effect"}
	PurgeTXNMonths: {type: "integer", bits: 32, support: "no-effect"}
	PurgeUsageAfter: {type: "string", support: "no-effect"}
	PurgeUsageMonths: {type: "integer", bits: 32, support: "no-effect"}
	SerializerParameters: {type: "string-list", since: "26.11", support: "no-effect"}
	SerializerPlugins: {type: "string-list", since: "26.11", support: "no-effect"}
	SlurmUser: {type: "string", default: "root", support: "no-effect"}
	StepPurge: {type: "integer", bits: 32, support: "no-effect"}
	StorageBackupHost: {type: "string", support: "no-effect"}
	StorageHost: {type: "string", support: "no-effect"}
	StorageLoc: {type: "string", default: "slurm_acct_db", support: "no-effect"}
	StorageParameters: {type: "string-list", support: "no-effect"}
	StoragePass: {type: "string", support: "no-effect"}
	StoragePassScript: {type: "string", since: "25.11", support: "no-effect"}
	StoragePort: {type: "port", bits: 16, support: "no-effect"}
	StorageType: {type: "plugin", values: ["accounting_storage/mysql"], support: "no-effect"}
	StorageUser: {type: "string", support: "no-effect"}
	TCPTimeout: {type: "seconds", bits: 16, default: "2", support: "no-effect"}
	TLSParameters: {type: "string-list", since: "24.05", support: "no-effect"}
	TLSType: {type: "plugin", since: "24.05", support: "no-effect"}
	TrackSlurmctldDown: {type: "boolean", support: "no-effect"}
	TrackWCKey: {type: "boolean", support: "no-effect"}
}
