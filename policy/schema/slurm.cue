// The global parameters of slurm.conf, from Slurm 22.05 to 26.11.
package schema

"slurm.conf": {
	AccountingStorageBackupHost: {type: "string", support: "no-effect", note: "the host of a second slurmdbd"}
	AccountingStorageEnforce: {type: "flag-list", values: ["all", "associations", "limits", "nojobs", "nosteps", "qos", "safe", "wckeys"], support: "modelled", affects: ["verdict"], note: "limits of users, accounts and QOS do nothing without it"}
	AccountingStorageExternalHost: {type: "string-list", support: "no-effect", note: "other slurmdbd hosts to register with"}
	AccountingStorageHost: {type: "string", default: "localhost", support: "no-effect", note: "the host of slurmdbd"}
	AccountingStorageLoc: {type: "string", until: "20.02", support: "no-effect"}
	AccountingStorageParameters: {type: "string-list", support: "no-effect"}
	AccountingStoragePass: {type: "string", support: "no-effect", note: "the socket of the munge daemon that slurmdbd uses; every user can read slurm.conf"}
	AccountingStoragePort: {type: "port", bits: 16, default: "6819", support: "no-effect", note: "the port of slurmdbd"}
	AccountingStorageTRES: {type: "string-list", support: "modelled", affects: ["verdict"], note: "what is counted beside cores, memory and nodes"}
	AccountingStorageType: {type: "plugin", values: ["accounting_storage/none", "accounting_storage/slurmdbd", "accounting_storage/filetxt", "accounting_storage/mysql"], value_releases: [{values: ["accounting_storage/filetxt", "accounting_storage/mysql"], until: "20.02"}], default: "accounting_storage/none", support: "modelled", affects: ["verdict"]}
	AccountingStorageUser: {type: "string", ignored_since: "25.11", support: "no-effect"}
	AccountingStoreFlags: {type: "flag-list", values: ["job_comment", "job_env", "job_extra", "job_kv", "job_script", "no_stdio", "resv_kv"], value_releases: [{values: ["job_extra"], since: "23.02"}, {values: ["no_stdio"], since: "24.05"}, {values: ["job_kv", "resv_kv"], since: "26.11"}], lenient: true, support: "no-effect"}
	AccountingStoreJobComment: {type: "boolean", until: "20.11", support: "no-effect", note: "use AccountingStoreFlags=job_comment"}
	AcctGatherEnergyType: {type: "plugin", values: ["acct_gather_energy/gpu", "acct_gather_energy/ibmaem", "acct_gather_energy/ipmi", "acct_gather_energy/none", "acct_gather_energy/pm_counters", "acct_gather_energy/rapl", "acct_gather_energy/rsmi", "acct_gather_energy/xcc"], support: "no-effect"}
	AcctGatherFilesystemType: {type: "plugin", values: ["acct_gather_filesystem/lustre", "acct_gather_filesystem/none"], support: "no-effect"}
	AcctGatherInfinibandType: {type: "plugin", alias_of: "AcctGatherInterconnectType", support: "no-effect"}
	AcctGatherInterconnectType: {type: "plugin", support: "no-effect"}
	AcctGatherNodeFreq: {type: "seconds", bits: 16, support: "no-effect"}
	AcctGatherProfileType: {type: "plugin", values: ["acct_gather_profile/hdf5", "acct_gather_profile/influxdb", "acct_gather_profile/none"], support: "no-effect"}
	AllowSpecResourcesUsage: {type: "boolean", support: "no-effect"}
	AuthAltParameters: {type: "string-list", support: "no-effect"}
	AuthAltTypes: {type: "string-list", support: "no-effect", note: "such as auth/jwt"}
	AuthInfo: {type: "string-list", support: "no-effect", note: "such as socket=PATH, for a munge daemon in another place"}
	AuthType: {type: "plugin", values: ["auth/jwt", "auth/munge", "auth/none", "auth/slurm"], value_releases: [{values: ["auth/slurm"], since: "23.11"}], default: "auth/munge", support: "no-effect"}
	BackupAddr: {type: "string", alias_of: "SlurmctldHost", support: "no-effect"}
	BackupController: {type: "string", alias_of: "SlurmctldHost", support: "no-effect"}
	BatchStartTimeout: {type: "seconds", bits: 16, default: "10", support: "no-effect"}
	BcastExclude: {type: "string-list", support: "no-effect"}
	BcastParameters: {type: "string-list", values: ["Compression=", "DestDir=", "send_libs"], lenient: true, support: "no-effect"}
	BurstBufferParameters: {type: "string-list", support: "no-effect"}
	BurstBufferType: {type: "plugin", values: ["burst_buffer/datawarp", "burst_buffer/lua"], support: "no-effect"}
	CacheGroups: {type: "string", until: "21.08", support: "no-effect"}
	CertgenParameters: {type: "string-list", since: "25.05", support: "no-effect"}
	CertgenType: {type: "plugin", since: "25.05", support: "no-effect"}
	CertmgrParameters: {type: "string-list", since: "24.11", support: "no-effect"}
	CertmgrType: {type: "plugin", since: "24.11", support: "no-effect"}
	CheckpointType: {type: "string", until: "21.08", support: "no-effect"}
	CliFilterParameters: {type: "string-list", since: "25.11", support: "no-effect"}
	CliFilterPlugins: {type: "string-list", support: "unsupported", affects: ["verdict"]}
	ClusterName: {type: "string", support: "no-effect", note: "its name in the accounting database"}
	CommunicationParameters: {type: "string-list", values: ["block_null_hash", "block_zero_hash", "buffer_alloc_exponential", "buffer_alloc_geometric", "buffer_alloc_linear", "CheckGhalQuiesce", "disable_http", "DisableIPv4", "EnableIPv6", "getnameinfo_cache_timeout=", "host_unreach_retry_count=", "http_max_token=", "keepaliveinterval=", "keepaliveprobes=", "keepalivetime=", "NoAddrCache", "NoCtldInAddrAny", "NoInAddrAny"], value_releases: [{values: ["NoAddrCache"], until: "23.02"}, {values: ["CheckGhalQuiesce"], until: "23.11"}, {values: ["block_null_hash", "block_zero_hash"], until: "26.05"}, {values: ["getnameinfo_cache_timeout="], since: "23.02"}, {values: ["host_unreach_retry_count="], since: "25.05"}, {values: ["disable_http"], since: "25.11"}, {values: ["http_max_token="], since: "26.05"}, {values: ["buffer_alloc_exponential", "buffer_alloc_geometric", "buffer_alloc_linear"], since: "26.11"}], lenient: true, support: "no-effect"}
	CompleteWait: {type: "seconds", bits: 16, support: "unsupported", affects: ["order"]}
	ControlAddr: {type: "string", alias_of: "SlurmctldHost", support: "no-effect"}
	ControlMachine: {type: "string", alias_of: "SlurmctldHost", support: "no-effect"}
	CoreSpecPlugin: {type: "plugin", ignored_since: "24.05", support: "no-effect"}
	CpuFreqDef: {type: "string", support: "no-effect"}
	CpuFreqGovernors: {type: "flag-list", values: ["Conservative", "OnDemand", "Performance", "PowerSave", "SchedUtil", "UserSpace"], lenient: true, support: "no-effect"}
	CredType: {type: "plugin", values: ["cred/munge", "cred/none", "cred/slurm"], value_releases: [{values: ["cred/slurm"], since: "23.11"}], default: "cred/munge", support: "no-effect"}
	CryptoType: {type: "plugin", alias_of: "CredType", support: "no-effect"}
	DataParserParameters: {type: "string-list", since: "24.11", support: "no-effect"}
	DebugFlags: {type: "flag-list", values: ["Accrue", "Agent", "AuditRPCs", "AuditTLS", "Backfill", "BackfillMap", "BurstBuffer", "cgroup", "ConMgr", "CPU_Bind", "CpuFrequency", "Data", "DB_Archive", "DB_Assoc", "DB_Event", "DB_Job", "DB_QOS", "DB_Query", "DB_Reservation", "DB_Resource", "DB_Step", "DB_TRES", "DB_Usage", "DB_WCKey", "DBD_Agent", "Dependency", "Elasticsearch", "Energy", "ExtSensors", "Federation", "FrontEnd", "Gang", "GLOB_SILENCE", "Gres", "Hetjob", "Interconnect", "JAG", "JobAccountGather", "JobComp", "JobContainer", "License", "Metrics", "MPI", "Namespace", "Net", "NetRaw", "Network", "NetworkRaw", "NO_CONF_HASH", "NodeFeatures", "Power", "PowerSave", "Priority", "Profile", "Protocol", "Reservation", "Route", "Sack", "Script", "SelectType", "Steps", "Switch", "Task", "thread", "threads", "TimeCray", "TLS", "TraceJobs", "Trigger", "Triggers", "WorkQ", "WorkQueue"], value_releases: [{values: ["ExtSensors", "TimeCray"], until: "23.11"}, {values: ["FrontEnd"], until: "24.11"}, {values: ["JobComp"], since: "23.02"}, {values: ["GLOB_SILENCE", "Sack"], since: "23.11"}, {values: ["AuditRPCs", "DBD_Agent", "TLS"], since: "24.05"}, {values: ["ConMgr"], since: "24.11"}, {values: ["AuditTLS"], since: "25.05"}, {values: ["Metrics", "Namespace"], since: "25.11"}, {values: ["thread", "threads"], since: "26.05"}], support: "no-effect"}
	DefCpuPerGPU: {type: "integer", bits: 64, support: "modelled", affects: ["verdict"]}
	DefMemPerCPU: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"], note: "without a default, a job that names no memory takes all of its node's"}
	DefMemPerGPU: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"]}
	DefMemPerNode: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"]}
	DefRuntimePlugin: {type: "plugin", since: "26.11", support: "no-effect"}
	DefSegmentSize: {type: "integer", bits: 16, since: "26.11", support: "unsupported", affects: ["verdict"]}
	DefaultStorageHost: {type: "string", until: "21.08", support: "no-effect", note: "use AccountingStorageHost"}
	DefaultStorageLoc: {type: "string", until: "21.08", support: "no-effect"}
	DefaultStoragePass: {type: "string", until: "21.08", support: "no-effect", note: "use AccountingStoragePass"}
	DefaultStoragePort: {type: "string", until: "21.08", support: "no-effect", note: "use AccountingStoragePort"}
	DefaultStorageType: {type: "string", until: "21.08", support: "no-effect", note: "use AccountingStorageType"}
	DefaultStorageUser: {type: "string", until: "21.08", support: "no-effect"}
	DependencyParameters: {type: "string-list", values: ["disable_remote_singleton", "kill_invalid_depend", "max_depend_depth="], lenient: true, support: "unsupported", affects: ["order"]}
	DisableRootJobs: {type: "boolean", support: "modelled", affects: ["verdict"]}
	EioTimeout: {type: "seconds", bits: 16, default: "60", support: "no-effect"}
	EnforcePartLimits: {type: "enum", values: ["ALL", "ANY", "NO"], default: "NO", support: "modelled", affects: ["verdict"], note: "with NO, a job past its partition's limits is accepted and waits for ever"}
	Epilog: {type: "string", repeatable_since: "24.05", support: "no-effect", note: "run on each node after a job"}
	EpilogMsgTime: {type: "integer", bits: 32, default: "2000", support: "no-effect", note: "microseconds"}
	EpilogSlurmctld: {type: "string", repeatable_since: "24.05", support: "no-effect", note: "run on the controller after a job"}
	EpilogTimeout: {type: "seconds", bits: 16, since: "25.05", support: "no-effect"}
	ExtSensorsFreq: {type: "seconds", bits: 16, ignored_since: "23.11", support: "no-effect"}
	ExtSensorsType: {type: "plugin", ignored_since: "23.11", support: "no-effect"}
	FairShareDampeningFactor: {type: "integer", bits: 16, default: "1", support: "unsupported", affects: ["order"]}
	FastSchedule: {type: "integer", bits: 16, ignored_since: "22.05", support: "no-effect", note: "1 is ignored and any other value is fatal; SlurmdParameters=config_overrides replaces 2"}
	FederationParameters: {type: "string-list", values: ["fed_display", "fed_enable"], value_releases: [{values: ["fed_enable"], since: "26.11"}], lenient: true, support: "no-effect"}
	FirstJobId: {type: "integer", bits: 32, min: 1, default: "1", support: "no-effect"}
	GetEnvTimeout: {type: "seconds", bits: 16, ignored_since: "25.05", support: "no-effect"}
	GpuFreqDef: {type: "string-list", support: "no-effect"}
	GresTypes: {type: "string-list", support: "modelled", affects: ["verdict"]}
	GroupUpdateForce: {type: "integer", bits: 16, default: "1", support: "no-effect"}
	GroupUpdateTime: {type: "seconds", bits: 16, default: "600", support: "no-effect", note: "how often the members of AllowGroups are looked up"}
	HashPlugin: {type: "plugin", since: "24.05", support: "no-effect"}
	HealthCheckInterval: {type: "seconds", bits: 16, support: "no-effect"}
	HealthCheckNodeState: {type: "flag-list", values: ["ALLOC", "ANY", "CYCLE", "IDLE", "MIXED", "NONDRAINED_IDLE", "REBOOT_ONLY", "START_ONLY"], value_releases: [{values: ["NONDRAINED_IDLE"], since: "23.02"}, {values: ["START_ONLY"], since: "25.11"}, {values: ["REBOOT_ONLY"], since: "26.05"}], lenient: true, default: "ANY", support: "no-effect"}
	HealthCheckProgram: {type: "string", support: "no-effect"}
	HealthCheckTimeout: {type: "seconds", bits: 16, default: "60", since: "26.05", support: "no-effect"}
	HttpParserType: {type: "plugin", since: "25.11", support: "no-effect"}
	InactiveLimit: {type: "seconds", bits: 16, support: "no-effect"}
	InteractiveStepOptions: {type: "string", support: "no-effect"}
	JobAcctGatherFrequency: {type: "string-list", support: "no-effect"}
	JobAcctGatherParams: {type: "string-list", values: ["DisableGPUAcct", "no_file_cache", "NoShared", "OverMemoryKill", "UsePss", "NoOverMemoryKill"], value_releases: [{values: ["DisableGPUAcct"], since: "23.02"}, {values: ["no_file_cache"], since: "25.11"}, {values: ["NoOverMemoryKill"], until: "21.08"}], lenient: true, support: "no-effect"}
	JobAcctGatherType: {type: "plugin", values: ["jobacct_gather/cgroup", "jobacct_gather/linux", "jobacct_gather/none"], default: "jobacct_gather/none", support: "no-effect"}
	JobCheckpointDir: {type: "string", until: "21.08", support: "no-effect"}
	JobCompHost: {type: "string", support: "no-effect"}
	JobCompLoc: {type: "string", support: "no-effect"}
	JobCompParams: {type: "string-list", support: "no-effect"}
	JobCompPass: {type: "string", support: "no-effect", note: "every user can read slurm.conf"}
	JobCompPassScript: {type: "string", since: "25.11", support: "no-effect"}
	JobCompPort: {type: "port", bits: 32, support: "no-effect"}
	JobCompType: {type: "plugin", values: ["jobcomp/elasticsearch", "jobcomp/filetxt", "jobcomp/kafka", "jobcomp/lua", "jobcomp/mysql", "jobcomp/none", "jobcomp/script"], value_releases: [{values: ["jobcomp/kafka"], since: "23.02"}], default: "jobcomp/none", support: "no-effect"}
	JobCompUser: {type: "string", support: "no-effect"}
	JobContainerType: {type: "plugin", support: "no-effect"}
	JobCredentialPrivateKey: {type: "string", ignored_since: "23.11", support: "no-effect"}
	JobCredentialPublicCertificate: {type: "string", ignored_since: "23.11", support: "no-effect"}
	JobFileAppend: {type: "integer", bits: 16, support: "no-effect"}
	JobRequeue: {type: "integer", bits: 16, default: "1", support: "no-effect"}
	JobSubmitPlugins: {type: "string-list", support: "unsupported", affects: ["verdict"]}
	KeepAliveTime: {type: "seconds", bits: 32, support: "no-effect"}
	KillOnBadExit: {type: "integer", bits: 16, support: "no-effect"}
	KillWait: {type: "seconds", bits: 16, default: "30", support: "no-effect", note: "between SIGTERM and SIGKILL at the time limit"}
	LaunchParameters: {type: "string-list", values: ["batch_step_set_cpu_freq", "cray_net_exclusive", "disable_send_gids", "enable_nss_slurm", "interactive_step_set_cpu_freq", "lustre_no_flush", "mem_sort", "mpir_use_nodeaddr", "slurmstepd_memlock", "slurmstepd_memlock_all", "srun_exclusive_allocation", "test_exec", "ulimit_pam_adopt", "use_interactive_step"], value_releases: [{values: ["mem_sort"], until: "25.11"}, {values: ["ulimit_pam_adopt"], since: "23.02"}, {values: ["interactive_step_set_cpu_freq"], since: "25.11"}, {values: ["srun_exclusive_allocation"], since: "26.05"}], lenient: true, support: "no-effect"}
	LaunchType: {type: "plugin", support: "no-effect"}
	Layouts: {type: "string", until: "21.08", support: "no-effect"}
	LicenseParameters: {type: "string-list", since: "26.05", support: "no-effect"}
	Licenses: {type: "string-list", support: "modelled", affects: ["verdict"], note: "each NAME:COUNT"}
	LogTimeFormat: {type: "string", support: "no-effect"}
	MCSParameters: {type: "string", support: "no-effect"}
	MCSPlugin: {type: "plugin", values: ["mcs/account", "mcs/group", "mcs/label", "mcs/none", "mcs/user"], value_releases: [{values: ["mcs/label"], since: "24.11"}], support: "unsupported", affects: ["verdict"]}
	MailDomain: {type: "string", support: "no-effect"}
	MailProg: {type: "string", support: "no-effect"}
	MaxArraySize: {type: "integer", bits: 32, default: "1001", support: "modelled", affects: ["verdict"]}
	MaxBatchRequeue: {type: "integer", bits: 32, default: "5", since: "23.02", support: "no-effect"}
	MaxDBDMsgs: {type: "integer", bits: 32, min: 10000, support: "no-effect"}
	MaxJobCount: {type: "integer", bits: 32, min: 1, default: "10000", support: "unsupported", affects: ["order"], note: "the jobs that the controller holds at one time"}
	MaxJobId: {type: "integer", bits: 32, default: "67043328", support: "no-effect"}
	MaxMemPerCPU: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"]}
	MaxMemPerNode: {type: "megabytes", bits: 64, support: "modelled", affects: ["verdict"]}
	MaxNodeCount: {type: "integer", bits: 32, support: "no-effect"}
	MaxStepCount: {type: "integer", bits: 32, min: 1, default: "40000", support: "no-effect"}
	MaxTasksPerNode: {type: "integer", bits: 16, default: "512", support: "modelled", affects: ["verdict"]}
	MemLimitEnforce: {type: "string", until: "21.08", support: "no-effect", note: "use JobAcctGatherParams=OverMemoryKill"}
	MessageTimeout: {type: "seconds", bits: 16, default: "10", support: "no-effect"}
	MetricsAuthUsers: {type: "string-list", since: "26.05", support: "no-effect"}
	MetricsParameters: {type: "string-list", since: "26.05", support: "no-effect"}
	MetricsType: {type: "plugin", since: "25.11", support: "no-effect"}
	MinJobAge: {type: "seconds", bits: 32, default: "300", support: "no-effect", note: "how long a finished job stays listed"}
	MpiDefault: {type: "string", support: "no-effect"}
	MpiParams: {type: "string-list", support: "no-effect"}
	MsgAggregationParams: {type: "string", until: "21.08", support: "no-effect"}
	NamespaceType: {type: "plugin", since: "25.11", support: "no-effect"}
	NodeFeaturesPlugins: {type: "string-list", support: "unsupported", affects: ["verdict"]}
	OverTimeLimit: {type: "minutes", bits: 16, support: "unsupported", affects: ["order"], note: "how long a job may run past its limit"}
	PlugStackConfig: {type: "string", support: "no-effect"}
	PluginDir: {type: "string", support: "no-effect"}
	PowerParameters: {type: "string-list", ignored_since: "24.05", support: "no-effect"}
	PowerPlugin: {type: "plugin", ignored_since: "24.05", support: "no-effect"}
	PrEpParameters: {type: "string-list", support: "no-effect"}
	PrEpPlugins: {type: "string-list", support: "no-effect"}
	PreemptExemptTime: {type: "slurm-time", support: "unsupported", affects: ["order"]}
	PreemptMode: {type: "flag-list", values: ["OFF", "CANCEL", "GANG", "REQUEUE", "SUSPEND", "WITHIN", "PRIORITY"], value_releases: [{values: ["PRIORITY"], since: "25.05"}], default: "OFF", support: "unsupported", affects: ["order"]}
	PreemptParameters: {type: "string-list", values: ["min_exempt_priority=", "reclaim_licenses", "reorder_count=", "send_user_signal", "strict_order", "suspend_grace_time=", "youngest_first"], value_releases: [{values: ["min_exempt_priority=", "reclaim_licenses", "reorder_count=", "send_user_signal", "strict_order", "youngest_first"], since: "23.02"}, {values: ["suspend_grace_time="], since: "23.11"}], lenient: true, since: "23.02", support: "unsupported", affects: ["order"]}
	PreemptType: {type: "plugin", values: ["preempt/none", "preempt/partition_prio", "preempt/qos"], default: "preempt/none", support: "unsupported", affects: ["order"]}
	PriorityCalcPeriod: {type: "minutes", default: "5", support: "unsupported", affects: ["order"]}
	PriorityDecayHalfLife: {type: "slurm-time", default: "7-0", support: "unsupported", affects: ["order"]}
	PriorityFavorSmall: {type: "boolean", support: "unsupported", affects: ["order"]}
	PriorityFlags: {type: "flag-list", values: ["ACCRUE_ALWAYS", "CALCULATE_RUNNING", "DEPTH_OBLIVIOUS", "NO_FAIR_TREE", "INCR_ONLY", "MAX_TRES", "NO_NORMAL_ALL", "NO_NORMAL_ASSOC", "NO_NORMAL_PART", "NO_NORMAL_QOS", "NO_NORMAL_TRES", "SMALL_RELATIVE_TO_TIME", "MAX_TRES_GRES", "FAIR_TREE"], value_releases: [{values: ["MAX_TRES_GRES"], since: "25.05"}], lenient: true, support: "unsupported", affects: ["order"]}
	PriorityMaxAge: {type: "slurm-time", default: "7-0", support: "unsupported", affects: ["order"], note: "the wait after which a job gains no more priority"}
	PriorityParameters: {type: "string", support: "unsupported", affects: ["order"]}
	PrioritySiteFactorParameters: {type: "string", support: "no-effect"}
	PrioritySiteFactorPlugin: {type: "plugin", support: "unsupported", affects: ["order"]}
	PriorityType: {type: "plugin", values: ["priority/basic", "priority/multifactor"], default: "priority/basic", default_since: {"23.11": "priority/multifactor"}, support: "unsupported", affects: ["order"]}
	PriorityUsageResetPeriod: {type: "enum", values: ["NONE", "NOW", "DAILY", "WEEKLY", "MONTHLY", "QUARTERLY", "YEARLY"], default: "NONE", support: "unsupported", affects: ["order"]}
	PriorityWeightAge: {type: "integer", bits: 32, support: "unsupported", affects: ["order"]}
	PriorityWeightAssoc: {type: "integer", bits: 32, support: "unsupported", affects: ["order"]}
	PriorityWeightFairshare: {type: "integer", bits: 32, support: "unsupported", affects: ["order"]}
	PriorityWeightJobSize: {type: "integer", bits: 32, support: "unsupported", affects: ["order"]}
	PriorityWeightPartition: {type: "integer", bits: 32, support: "unsupported", affects: ["order"]}
	PriorityWeightQOS: {type: "integer", bits: 32, support: "unsupported", affects: ["order"]}
	PriorityWeightTRES: {type: "string-list", support: "unsupported", affects: ["order"]}
	PrivateData: {type: "flag-list", values: ["accounts", "all", "cloud", "events", "jobs", "nodes", "partitions", "reservations", "usage", "users"], value_releases: [{values: ["cloud"], until: "22.05"}], lenient: true, support: "no-effect", note: "what users see only of their own"}
	ProctrackType: {type: "plugin", values: ["proctrack/cgroup", "proctrack/cray_aries", "proctrack/linuxproc", "proctrack/pgid"], value_releases: [{values: ["proctrack/cray_aries"], until: "23.11"}], default: "proctrack/cgroup", support: "no-effect", note: "how a job's processes are found"}
	Prolog: {type: "string", repeatable_since: "24.05", support: "no-effect", note: "run on each node before a job"}
	PrologEpilogTimeout: {type: "seconds", bits: 16, support: "no-effect"}
	PrologFlags: {type: "flag-list", values: ["Alloc", "Contain", "DeferBatch", "ForceRequeueOnFail", "NoHold", "RunInJob", "Serial", "X11"], value_releases: [{values: ["ForceRequeueOnFail"], since: "23.02"}, {values: ["RunInJob"], since: "24.05"}], support: "no-effect"}
	PrologSlurmctld: {type: "string", repeatable_since: "24.05", support: "no-effect", note: "run on the controller before a job"}
	PrologTimeout: {type: "seconds", bits: 16, since: "25.05", support: "no-effect"}
	PropagatePrioProcess: {type: "integer", bits: 16, max: 2, support: "no-effect"}
	PropagateResourceLimits: {type: "flag-list", values: ["ALL", "NONE", "AS", "CORE", "CPU", "DATA", "FSIZE", "MEMLOCK", "NOFILE", "NPROC", "RSS", "STACK"], support: "no-effect"}
	PropagateResourceLimitsExcept: {type: "flag-list", values: ["ALL", "NONE", "AS", "CORE", "CPU", "DATA", "FSIZE", "MEMLOCK", "NOFILE", "NPROC", "RSS", "STACK"], support: "no-effect"}
	RebootProgram: {type: "string", support: "no-effect"}
	ReconfigFlags: {type: "flag-list", values: ["KeepPartInfo", "KeepPartState", "KeepPowerSaveSettings"], value_releases: [{values: ["KeepPowerSaveSettings"], since: "23.02"}], lenient: true, support: "no-effect"}
	RelayIODefaultEnabled: {type: "boolean", since: "26.11", support: "no-effect"}
	RelayIOParameters: {type: "string-list", since: "26.11", support: "no-effect"}
	RelayIOPlugin: {type: "plugin", since: "26.11", support: "no-effect"}
	RequeueExit: {type: "string-list", support: "no-effect"}
	RequeueExitHold: {type: "string-list", support: "no-effect"}
	ResumeFailProgram: {type: "string", support: "no-effect"}
	ResumeProgram: {type: "string", support: "no-effect"}
	ResumeRate: {type: "integer", bits: 16, default: "300", support: "no-effect"}
	ResumeTimeout: {type: "seconds", bits: 32, default: "60", support: "no-effect"}
	ResvEpilog: {type: "string", support: "no-effect"}
	ResvOverRun: {type: "minutes", bits: 16, support: "no-effect", note: "how long a job may outlast its reservation"}
	ResvProlog: {type: "string", support: "no-effect"}
	ReturnToService: {type: "integer", bits: 16, support: "no-effect", note: "whether a node that was down comes back by itself"}
	RoutePlugin: {type: "plugin", support: "no-effect", note: "since 23.11, route/topology stands for TopologyParam=RouteTree"}
	SallocDefaultCommand: {type: "string", until: "20.02", support: "no-effect", note: "use LaunchParameters=use_interactive_step"}
	SbcastParameters: {type: "string-list", alias_of: "BcastParameters", support: "no-effect"}
	SchedulerAuth: {type: "string", until: "23.11", ignored_since: "22.05", support: "no-effect"}
	SchedulerParameters: {type: "string-list", values: ["allow_zero_lic", "assoc_limit_stop", "balance_interval=", "batch_sched_delay=", "bb_array_stage_cnt=", "bf_allow_magnetic_slot", "bf_busy_nodes", "bf_continue", "bf_hetjob_immediate", "bf_hetjob_prio=", "bf_interval=", "bf_job_part_count_reserve=", "bf_licenses", "bf_max_job_array_resv=", "bf_max_job_assoc=", "bf_max_job_part=", "bf_max_job_start=", "bf_max_job_test=", "bf_max_job_user=", "bf_max_job_user_part=", "bf_max_time=", "bf_min_age_reserve=", "bf_min_prio_reserve=", "bf_node_space_size=", "bf_node_unavail_exit", "bf_one_resv_per_job", "bf_resolution=", "bf_running_job_reserve", "bf_topopt_enable", "bf_topopt_iterations=", "bf_window=", "bf_window_linear=", "bf_yield_interval=", "bf_yield_rpc_cnt=", "bf_yield_rpc_count=", "bf_yield_sleep=", "build_queue_timeout=", "cap_watts=", "capmc_path=", "correspond_after_task_cnt=", "decrease_rate=", "default_queue_depth=", "defer", "defer_batch", "delay_boot=", "disable_hetero_steps", "disable_hetjob_steps", "disable_job_shrink", "enable_hetjob_steps", "enable_job_state_cache", "enable_user_top", "extra_constraints", "get_timeout=", "ignore_constraint_validation", "Ignore_NUMA", "ignore_prefer_validation", "increase_rate=", "job_level", "job_no_level", "jobs_per_user_per_hour=", "lower_threshold=", "max_array_tasks=", "max_job_bf=", "max_rpc_cnt=", "max_rpc_count=", "max_sched_time=", "max_script_size=", "max_submit_line_size=", "max_switch_wait=", "no_backup_scheduling", "no_env_cache", "nohold_on_prolog_fail", "pack_serial_at_end", "partition_job_depth=", "permit_job_expansion", "preempt_reorder_count=", "preempt_strict_order", "preempt_youngest_first", "recent_job=", "reduce_completing_frag", "requeue_delay=", "requeue_on_resume_failure", "requeue_setup_env_fail", "salloc_wait_nodes", "sbatch_wait_nodes", "sched_interval=", "sched_max_job_start=", "sched_min_interval=", "set_timeout=", "set_watts=", "spec_cores_first", "step_retry_count=", "step_retry_time=", "time_min_as_soft_limit", "upper_threshold=", "whole_hetjob", "whole_pack"], value_releases: [{values: ["balance_interval=", "cap_watts=", "capmc_path=", "decrease_rate=", "get_timeout=", "increase_rate=", "job_level", "job_no_level", "lower_threshold=", "recent_job=", "set_timeout=", "set_watts=", "upper_threshold="], until: "23.11"}, {values: ["no_env_cache", "requeue_setup_env_fail"], until: "24.11"}, {values: ["defer_batch"], since: "23.02"}, {values: ["extra_constraints", "max_submit_line_size=", "time_min_as_soft_limit"], since: "23.11"}, {values: ["enable_job_state_cache"], since: "23.11", until: "25.11"}, {values: ["bf_allow_magnetic_slot", "bf_topopt_enable", "bf_topopt_iterations=", "ignore_constraint_validation"], since: "24.11"}, {values: ["bf_yield_rpc_cnt=", "bf_yield_rpc_count=", "requeue_on_resume_failure"], since: "25.05"}, {values: ["requeue_delay="], since: "25.11"}, {values: ["bf_node_unavail_exit"], since: "26.11"}], lenient: true, support: "unsupported", affects: ["order"]}
	SchedulerPort: {type: "string", until: "21.08", support: "no-effect"}
	SchedulerRootFilter: {type: "string", until: "21.08", support: "no-effect"}
	SchedulerTimeSlice: {type: "seconds", bits: 16, default: "30", support: "unsupported", affects: ["order"]}
	SchedulerType: {type: "plugin", values: ["sched/backfill", "sched/builtin", "sched/hold", "sched/wiki", "sched/wiki2"], value_releases: [{values: ["sched/wiki", "sched/wiki2"], until: "16.05"}, {values: ["sched/hold"], until: "21.08"}], default: "sched/backfill", support: "unsupported", affects: ["order"]}
	ScronParameters: {type: "string-list", values: ["enable", "explicit_scancel"], value_releases: [{values: ["explicit_scancel"], since: "23.02"}], lenient: true, support: "no-effect"}
	SelectType: {type: "plugin", values: ["select/cons_res", "select/cons_tres", "select/cray_aries", "select/linear", "select/serial"], value_releases: [{values: ["select/serial"], until: "18.08"}, {values: ["select/cons_res"], until: "23.02"}, {values: ["select/cray_aries"], until: "23.11"}], default: "select/linear", default_since: {"23.11": "select/cons_tres"}, support: "modelled", affects: ["verdict"]}
	SelectTypeParameters: {type: "flag-list", values: ["OTHER_CONS_RES", "OTHER_CONS_TRES", "CR_CPU", "CR_CPU_Memory", "CR_Core", "CR_Core_Memory", "CR_ONE_TASK_PER_CORE", "CR_CORE_DEFAULT_DIST_BLOCK", "CR_LLN", "CR_Pack_Nodes", "CR_Socket", "CR_Socket_Memory", "CR_Memory", "LL_SHARED_GRES", "MULTIPLE_SHARING_GRES_PJ", "ENFORCE_BINDING_GRES", "ONE_TASK_PER_SHARING_GRES", "CR_NO_DIST_TOPO_BLOCK", "CR_NO_DIST_TOPO"], value_releases: [{values: ["OTHER_CONS_RES", "OTHER_CONS_TRES"], until: "23.11"}, {values: ["LL_SHARED_GRES", "MULTIPLE_SHARING_GRES_PJ", "ENFORCE_BINDING_GRES", "ONE_TASK_PER_SHARING_GRES"], since: "23.11"}, {values: ["CR_NO_DIST_TOPO_BLOCK"], since: "26.05"}, {values: ["CR_NO_DIST_TOPO"], since: "26.11"}], default_note: "CR_Core_Memory with select/cons_tres, since 23.11", support: "modelled", affects: ["verdict"]}
	SerializerParameters: {type: "string-list", since: "26.11", support: "no-effect"}
	SerializerPlugins: {type: "string-list", since: "26.11", support: "no-effect"}
	SlurmSchedLogFile: {type: "string", support: "no-effect"}
	SlurmSchedLogLevel: {type: "integer", bits: 16, support: "no-effect"}
	SlurmUser: {type: "string", default: "root", support: "no-effect", note: "the user that slurmctld runs as"}
	SlurmctldAddr: {type: "string", support: "no-effect"}
	SlurmctldDebug: {type: "enum", values: ["quiet", "fatal", "error", "info", "verbose", "debug", "debug2", "debug3", "debug4", "debug5"], default: "info", support: "no-effect"}
	SlurmctldHost: {type: "string-list", repeatable_since: "22.05", support: "no-effect", note: "the controller, then its backups; each HOST or HOST(ADDRESS)"}
	SlurmctldHttpAuthParameters: {type: "string-list", since: "26.05", support: "no-effect"}
	SlurmctldLogFile: {type: "string", support: "no-effect"}
	SlurmctldParameters: {type: "string-list", values: ["allow_user_triggers", "cloud_dns", "cloud_reg_addrs", "conmgr_connect_timeout=", "conmgr_max_connections=", "conmgr_quiesce_timeout=", "conmgr_read_timeout=", "conmgr_threads=", "conmgr_use_poll", "conmgr_wait_write_delay=", "conmgr_write_timeout=", "disable_triggers", "drain_absent_gres", "dynamic_node_dns", "enable_async_reply", "enable_configless", "enable_deferred_user_lookup", "enable_expedited_requeue", "enable_job_state_cache", "enable_rpc_queue", "enable_stepmgr", "expedited_requeue_node_fail_only", "fast_power_up_launch", "health_check_report", "idle_on_node_suspend", "max_dbd_msg_action=", "max_powered_nodes=", "no_quick_restart", "node_reg_mem_percent=", "power_save_interval=", "power_save_min_interval=", "preempt_send_user_signal", "reboot_from_controller", "reconfig_on_restart", "rl_bucket_size=", "rl_enable", "rl_log_freq=", "rl_refill_period=", "rl_refill_rate=", "rl_table_size=", "switch_drain_on_failure=", "switch_retries=", "switch_timeout=", "threadpool=", "threadpool_preallocate=", "threadpool_preserve=", "user_resv_delete", "validate_nodeaddr_threads=", "workerpool_threads="], value_releases: [{values: ["rl_bucket_size=", "rl_enable", "rl_refill_period=", "rl_refill_rate=", "rl_table_size=", "validate_nodeaddr_threads="], since: "23.02"}, {values: ["disable_triggers", "no_quick_restart", "rl_log_freq="], since: "23.11"}, {values: ["enable_job_state_cache"], since: "23.11", until: "25.11"}, {values: ["enable_stepmgr", "max_powered_nodes="], since: "24.05"}, {values: ["conmgr_connect_timeout=", "conmgr_max_connections=", "conmgr_read_timeout=", "conmgr_threads=", "conmgr_use_poll", "conmgr_wait_write_delay=", "conmgr_write_timeout="], since: "24.11"}, {values: ["conmgr_quiesce_timeout="], since: "25.05"}, {values: ["enable_expedited_requeue", "reconfig_on_restart"], since: "25.11"}, {values: ["enable_async_reply"], since: "25.11", until: "26.05"}, {values: ["health_check_report", "threadpool=", "threadpool_preallocate=", "threadpool_preserve="], since: "26.05"}, {values: ["drain_absent_gres", "dynamic_node_dns", "enable_deferred_user_lookup", "expedited_requeue_node_fail_only", "fast_power_up_launch", "switch_drain_on_failure=", "switch_retries=", "switch_timeout=", "workerpool_threads="], since: "26.11"}], lenient: true, support: "no-effect"}
	SlurmctldPidFile: {type: "string", default: "/var/run/slurmctld.pid", support: "no-effect"}
	SlurmctldPlugstack: {type: "string-list", until: "22.05", support: "no-effect"}
	SlurmctldPort: {type: "port-range", default: "6817", support: "no-effect"}
	SlurmctldPrimaryOffProg: {type: "string", support: "no-effect"}
	SlurmctldPrimaryOnProg: {type: "string", support: "no-effect"}
	SlurmctldSyslogDebug: {type: "enum", values: ["quiet", "fatal", "error", "info", "verbose", "debug", "debug2", "debug3", "debug4", "debug5"], support: "no-effect"}
	SlurmctldTimeout: {type: "seconds", bits: 16, default: "120", support: "no-effect", note: "before a backup takes over"}
	SlurmdDebug: {type: "enum", values: ["quiet", "fatal", "error", "info", "verbose", "debug", "debug2", "debug3", "debug4", "debug5"], default: "info", support: "no-effect"}
	SlurmdHttpAuthParameters: {type: "string-list", since: "26.05", support: "no-effect"}
	SlurmdLogFile: {type: "string", support: "no-effect"}
	SlurmdParameters: {type: "string-list", values: ["allow_ecores", "config_overrides", "conmgr_connect_timeout=", "conmgr_max_connections=", "conmgr_quiesce_timeout=", "conmgr_read_timeout=", "conmgr_threads=", "conmgr_use_poll", "conmgr_wait_write_delay=", "conmgr_write_timeout=", "contain_spank", "l3cache_as_socket", "numa_node_as_socket", "shutdown_on_reboot", "workerpool_threads="], value_releases: [{values: ["allow_ecores"], since: "23.02"}, {values: ["contain_spank"], since: "24.05"}, {values: ["conmgr_connect_timeout=", "conmgr_max_connections=", "conmgr_read_timeout=", "conmgr_threads=", "conmgr_use_poll", "conmgr_wait_write_delay=", "conmgr_write_timeout="], since: "24.11"}, {values: ["conmgr_quiesce_timeout="], since: "25.05"}, {values: ["workerpool_threads="], since: "26.11"}], lenient: true, support: "no-effect"}
	SlurmdPidFile: {type: "string", default: "/var/run/slurmd.pid", support: "no-effect"}
	SlurmdPort: {type: "port", bits: 32, default: "6818", support: "no-effect"}
	SlurmdSpoolDir: {type: "string", default: "/var/spool/slurmd", support: "no-effect"}
	SlurmdSyslogDebug: {type: "enum", values: ["quiet", "fatal", "error", "info", "verbose", "debug", "debug2", "debug3", "debug4", "debug5"], support: "no-effect"}
	SlurmdTimeout: {type: "seconds", bits: 16, default: "300", support: "no-effect", note: "before a silent node is marked down"}
	SlurmdUser: {type: "string", default: "root", support: "no-effect"}
	SlurmrestdHttpAuthParameters: {type: "string-list", since: "26.11", support: "no-effect"}
	SlurmrestdParameters: {type: "string-list", since: "26.11", support: "no-effect"}
	SlurmstepdParameters: {type: "string-list", since: "26.11", support: "no-effect"}
	SrunEpilog: {type: "string", support: "no-effect"}
	SrunPortRange: {type: "port-range", support: "no-effect"}
	SrunProlog: {type: "string", support: "no-effect"}
	StateSaveLocation: {type: "string", default: "/var/spool", support: "no-effect", note: "where the controller keeps its jobs and reservations"}
	SuspendExcNodes: {type: "string-list", support: "no-effect"}
	SuspendExcParts: {type: "string-list", support: "no-effect"}
	SuspendExcStates: {type: "string-list", since: "23.02", support: "no-effect"}
	SuspendProgram: {type: "string", support: "no-effect"}
	SuspendRate: {type: "integer", bits: 16, default: "60", support: "no-effect"}
	SuspendTime: {type: "seconds", default: "INFINITE", support: "unsupported", affects: ["order"], note: "idle time before a node is powered down"}
	SuspendTimeout: {type: "seconds", bits: 16, default: "30", support: "no-effect"}
	SwitchParameters: {type: "string-list", support: "no-effect"}
	SwitchType: {type: "plugin", values: ["switch/cray_aries", "switch/hpe_slingshot", "switch/lua", "switch/none", "switch/nvidia_imex"], value_releases: [{values: ["switch/cray_aries"], until: "23.11"}, {values: ["switch/nvidia_imex"], since: "24.05"}, {values: ["switch/lua"], since: "26.11"}], support: "no-effect"}
	TCPTimeout: {type: "seconds", bits: 16, default: "2", support: "no-effect"}
	TLSParameters: {type: "string-list", since: "24.05", support: "no-effect"}
	TLSType: {type: "plugin", since: "24.05", support: "no-effect"}
	TaskEpilog: {type: "string", support: "no-effect"}
	TaskPlugin: {type: "string-list", values: ["task/affinity", "task/cgroup", "task/cray_aries", "task/none", "task/resctrl"], value_releases: [{values: ["task/cray_aries"], until: "23.11"}, {values: ["task/resctrl"], since: "26.11"}], support: "no-effect", note: "what confines a job to its cores and memory"}
	TaskPluginParam: {type: "string-list", values: ["None", "Sockets", "Cores", "Threads", "Verbose", "Autobind=", "SlurmdOffSpec", "OOMKillStep", "SlurmdSpecOverride", "Sched", "Cpusets"], value_releases: [{values: ["Sched", "Cpusets"], until: "21.08"}, {values: ["OOMKillStep"], since: "24.11"}, {values: ["SlurmdSpecOverride"], since: "25.05"}], support: "no-effect"}
	TaskProlog: {type: "string", support: "no-effect"}
	TmpFS: {type: "string", default: "/tmp", support: "no-effect"}
	TopologyParam: {type: "string-list", values: ["BlockAsNodeRank", "Dragonfly", "RoutePart", "RouteTree", "SwitchAsNodeRank", "TopoMaxSizeUnroll=", "TopoOptional"], value_releases: [{values: ["SwitchAsNodeRank"], since: "23.02"}, {values: ["RoutePart", "RouteTree"], since: "23.11"}, {values: ["TopoMaxSizeUnroll="], since: "24.11"}, {values: ["BlockAsNodeRank"], since: "25.11"}], lenient: true, support: "no-effect"}
	TopologyPlugin: {type: "plugin", values: ["topology/3d_torus", "topology/block", "topology/default", "topology/flat", "topology/hypercube", "topology/none", "topology/ring", "topology/torus3d", "topology/tree"], value_releases: [{values: ["topology/hypercube"], until: "23.02"}, {values: ["topology/3d_torus"], until: "24.11"}, {values: ["topology/block", "topology/default"], since: "23.11"}, {values: ["topology/flat"], since: "25.05"}, {values: ["topology/ring", "topology/torus3d"], since: "26.05"}], support: "unsupported", affects: ["verdict"]}
	TrackWCKey: {type: "boolean", support: "no-effect"}
	TreeWidth: {type: "integer", bits: 16, default: "50", default_since: {"23.11": "16"}, support: "no-effect"}
	UnkillableStepProgram: {type: "string", support: "no-effect"}
	UnkillableStepTimeout: {type: "seconds", bits: 16, default: "60", support: "no-effect"}
	UrlParserType: {type: "plugin", since: "25.11", support: "no-effect"}
	UsePAM: {type: "boolean", support: "no-effect"}
	VSizeFactor: {type: "integer", bits: 16, support: "no-effect", note: "virtual memory, as a percentage of a job's memory"}
	WaitTime: {type: "seconds", bits: 16, support: "no-effect"}
	X11Parameters: {type: "string-list", values: ["home_xauthority"], lenient: true, support: "no-effect"}
}
