// Code generated from policy/schema/*.cue by go generate. DO NOT EDIT.

package setting

import "github.com/qpolicy/qpolicy/policy"

// Server has the keys of the attributes of pbs_server.
var Server = struct {
	AccountingKeepDays       Key[policy.Int]
	ACLGroupHosts            Key[policy.List]
	ACLGroupSloppy           Key[policy.Bool]
	ACLHostEnable            Key[policy.Bool]
	ACLHosts                 Key[policy.List]
	ACLLogicOr               Key[policy.Bool]
	ACLRoots                 Key[policy.List]
	ACLUserEnable            Key[policy.Bool]
	ACLUserHosts             Key[policy.List]
	ACLUsers                 Key[policy.List]
	AllowNodeSubmit          Key[policy.Bool]
	AllowProxyUser           Key[policy.Bool]
	AuthorizedUsers          Key[policy.List]
	AutoNodeNP               Key[policy.Bool]
	AutomaticRequeueExitCode Key[policy.Int]
	CgroupPerTask            Key[policy.Bool]
	CheckpointDir            Key[policy.Text]
	CloneBatchDelay          Key[policy.Int]
	CloneBatchSize           Key[policy.Int]
	Comment                  Key[policy.Text]
	CopyOnRerun              Key[policy.Bool]
	CrayEnabled              Key[policy.Bool]
	CredentialLifetime       Key[policy.Int]
	DefaultGPUMode           Key[policy.Text]
	DefaultNode              Key[policy.Text]
	DefaultQueue             Key[policy.Text]
	DisableAutomaticRequeue  Key[policy.Bool]
	DisableServerIDCheck     Key[policy.Bool]
	DisplayJobServerSuffix   Key[policy.Bool]
	DontWriteNodesFile       Key[policy.Bool]
	DownOnError              Key[policy.Bool]
	EmailBatchSeconds        Key[policy.Int]
	ExitCodeCanceledJob      Key[policy.Int]
	ExtraResc                Key[policy.List]
	GhostArrayRecovery       Key[policy.Bool]
	GresModifiers            Key[policy.List]
	IdleSlotLimit            Key[policy.Int]
	InteractiveJobsCanRoam   Key[policy.Bool]
	JobExclusiveOnUse        Key[policy.Bool]
	JobForceCancelTime       Key[policy.Int]
	JobFullReportTime        Key[policy.Int]
	JobLogFileMaxSize        Key[policy.Int]
	JobLogFileRollDepth      Key[policy.Int]
	JobLogKeepDays           Key[policy.Int]
	JobMustReport            Key[policy.Bool]
	JobNanny                 Key[policy.Bool]
	JobStartTimeout          Key[policy.Int]
	JobStatRate              Key[policy.Int]
	JobSuffixAlias           Key[policy.Text]
	JobSyncTimeout           Key[policy.Int]
	KeepCompleted            Key[policy.Int]
	KillDelay                Key[policy.Int]
	LegacyVmem               Key[policy.Bool]
	LockFile                 Key[policy.Text]
	LockFileCheckTime        Key[policy.Int]
	LockFileUpdateTime       Key[policy.Int]
	LogEvents                Key[policy.Int]
	LogFileMaxSize           Key[policy.Int]
	LogFileRollDepth         Key[policy.Int]
	LogKeepDays              Key[policy.Int]
	LogLevel                 Key[policy.Int]
	MailBodyFmt              Key[policy.Text]
	MailDomain               Key[policy.Text]
	MailFrom                 Key[policy.Text]
	MailSubjectFmt           Key[policy.Text]
	Managers                 Key[policy.List]
	MaxGroupRun              Key[policy.Int]
	MaxJobArraySize          Key[policy.Int]
	MaxRunning               Key[policy.Int]
	MaxSlotLimit             Key[policy.Int]
	MaxThreads               Key[policy.Int]
	MaxUserQueuable          Key[policy.Int]
	MaxUserRun               Key[policy.Int]
	MinThreads               Key[policy.Int]
	MoabArrayCompatible      Key[policy.Bool]
	MOMJobSync               Key[policy.Bool]
	NetCounter               Key[policy.Text]
	NextJobNumber            Key[policy.Int]
	NoMailForce              Key[policy.Bool]
	NodeCheckRate            Key[policy.Int]
	NodePack                 Key[policy.Bool]
	NodePingRate             Key[policy.Int]
	NodeSubmitExceptions     Key[policy.List]
	NodeSuffix               Key[policy.Text]
	NoteAppendOnError        Key[policy.Bool]
	NPDefault                Key[policy.Int]
	Nppcu                    Key[policy.Int]
	Operators                Key[policy.List]
	OwnerPurge               Key[policy.Bool]
	PassCPUClock             Key[policy.Bool]
	PBSVersion               Key[policy.Text]
	PollJobs                 Key[policy.Bool]
	QueryOtherJobs           Key[policy.Bool]
	QueueCentricLimits       Key[policy.Bool]
	RecordJobInfo            Key[policy.Bool]
	RecordJobScript          Key[policy.Bool]
	SchedVersion             Key[policy.Text]
	SchedulerIteration       Key[policy.Int]
	Scheduling               Key[policy.Bool]
	SendmailPath             Key[policy.Text]
	ServerName               Key[policy.Text]
	ServerState              Key[policy.Text]
	StateCount               Key[policy.Text]
	SubmitHosts              Key[policy.List]
	SystemCost               Key[policy.Int]
	TCPIncomingTimeout       Key[policy.Int]
	TCPTimeout               Key[policy.Int]
	ThreadIdleSeconds        Key[policy.Int]
	TimeoutForJobDelete      Key[policy.Int]
	TimeoutForJobRequeue     Key[policy.Int]
	Tokens                   Key[policy.List]
	TotalJobs                Key[policy.Int]
	UseJobsSubdirs           Key[policy.Bool]
}{
	AccountingKeepDays:       Key[policy.Int]{Name: "accounting_keep_days"},
	ACLGroupHosts:            Key[policy.List]{Name: "acl_group_hosts"},
	ACLGroupSloppy:           Key[policy.Bool]{Name: "acl_group_sloppy"},
	ACLHostEnable:            Key[policy.Bool]{Name: "acl_host_enable"},
	ACLHosts:                 Key[policy.List]{Name: "acl_hosts"},
	ACLLogicOr:               Key[policy.Bool]{Name: "acl_logic_or"},
	ACLRoots:                 Key[policy.List]{Name: "acl_roots"},
	ACLUserEnable:            Key[policy.Bool]{Name: "acl_user_enable"},
	ACLUserHosts:             Key[policy.List]{Name: "acl_user_hosts"},
	ACLUsers:                 Key[policy.List]{Name: "acl_users"},
	AllowNodeSubmit:          Key[policy.Bool]{Name: "allow_node_submit"},
	AllowProxyUser:           Key[policy.Bool]{Name: "allow_proxy_user"},
	AuthorizedUsers:          Key[policy.List]{Name: "authorized_users"},
	AutoNodeNP:               Key[policy.Bool]{Name: "auto_node_np"},
	AutomaticRequeueExitCode: Key[policy.Int]{Name: "automatic_requeue_exit_code"},
	CgroupPerTask:            Key[policy.Bool]{Name: "cgroup_per_task"},
	CheckpointDir:            Key[policy.Text]{Name: "checkpoint_dir"},
	CloneBatchDelay:          Key[policy.Int]{Name: "clone_batch_delay"},
	CloneBatchSize:           Key[policy.Int]{Name: "clone_batch_size"},
	Comment:                  Key[policy.Text]{Name: "comment"},
	CopyOnRerun:              Key[policy.Bool]{Name: "copy_on_rerun"},
	CrayEnabled:              Key[policy.Bool]{Name: "cray_enabled"},
	CredentialLifetime:       Key[policy.Int]{Name: "credential_lifetime"},
	DefaultGPUMode:           Key[policy.Text]{Name: "default_gpu_mode"},
	DefaultNode:              Key[policy.Text]{Name: "default_node"},
	DefaultQueue:             Key[policy.Text]{Name: "default_queue"},
	DisableAutomaticRequeue:  Key[policy.Bool]{Name: "disable_automatic_requeue"},
	DisableServerIDCheck:     Key[policy.Bool]{Name: "disable_server_id_check"},
	DisplayJobServerSuffix:   Key[policy.Bool]{Name: "display_job_server_suffix"},
	DontWriteNodesFile:       Key[policy.Bool]{Name: "dont_write_nodes_file"},
	DownOnError:              Key[policy.Bool]{Name: "down_on_error"},
	EmailBatchSeconds:        Key[policy.Int]{Name: "email_batch_seconds"},
	ExitCodeCanceledJob:      Key[policy.Int]{Name: "exit_code_canceled_job"},
	ExtraResc:                Key[policy.List]{Name: "extra_resc"},
	GhostArrayRecovery:       Key[policy.Bool]{Name: "ghost_array_recovery"},
	GresModifiers:            Key[policy.List]{Name: "gres_modifiers"},
	IdleSlotLimit:            Key[policy.Int]{Name: "idle_slot_limit"},
	InteractiveJobsCanRoam:   Key[policy.Bool]{Name: "interactive_jobs_can_roam"},
	JobExclusiveOnUse:        Key[policy.Bool]{Name: "job_exclusive_on_use"},
	JobForceCancelTime:       Key[policy.Int]{Name: "job_force_cancel_time"},
	JobFullReportTime:        Key[policy.Int]{Name: "job_full_report_time"},
	JobLogFileMaxSize:        Key[policy.Int]{Name: "job_log_file_max_size"},
	JobLogFileRollDepth:      Key[policy.Int]{Name: "job_log_file_roll_depth"},
	JobLogKeepDays:           Key[policy.Int]{Name: "job_log_keep_days"},
	JobMustReport:            Key[policy.Bool]{Name: "job_must_report"},
	JobNanny:                 Key[policy.Bool]{Name: "job_nanny"},
	JobStartTimeout:          Key[policy.Int]{Name: "job_start_timeout"},
	JobStatRate:              Key[policy.Int]{Name: "job_stat_rate", Default: 45},
	JobSuffixAlias:           Key[policy.Text]{Name: "job_suffix_alias"},
	JobSyncTimeout:           Key[policy.Int]{Name: "job_sync_timeout"},
	KeepCompleted:            Key[policy.Int]{Name: "keep_completed"},
	KillDelay:                Key[policy.Int]{Name: "kill_delay"},
	LegacyVmem:               Key[policy.Bool]{Name: "legacy_vmem"},
	LockFile:                 Key[policy.Text]{Name: "lock_file"},
	LockFileCheckTime:        Key[policy.Int]{Name: "lock_file_check_time"},
	LockFileUpdateTime:       Key[policy.Int]{Name: "lock_file_update_time"},
	LogEvents:                Key[policy.Int]{Name: "log_events", Default: 511},
	LogFileMaxSize:           Key[policy.Int]{Name: "log_file_max_size"},
	LogFileRollDepth:         Key[policy.Int]{Name: "log_file_roll_depth"},
	LogKeepDays:              Key[policy.Int]{Name: "log_keep_days"},
	LogLevel:                 Key[policy.Int]{Name: "log_level"},
	MailBodyFmt:              Key[policy.Text]{Name: "mail_body_fmt"},
	MailDomain:               Key[policy.Text]{Name: "mail_domain"},
	MailFrom:                 Key[policy.Text]{Name: "mail_from", Default: "adm"},
	MailSubjectFmt:           Key[policy.Text]{Name: "mail_subject_fmt"},
	Managers:                 Key[policy.List]{Name: "managers"},
	MaxGroupRun:              Key[policy.Int]{Name: "max_group_run"},
	MaxJobArraySize:          Key[policy.Int]{Name: "max_job_array_size"},
	MaxRunning:               Key[policy.Int]{Name: "max_running"},
	MaxSlotLimit:             Key[policy.Int]{Name: "max_slot_limit"},
	MaxThreads:               Key[policy.Int]{Name: "max_threads"},
	MaxUserQueuable:          Key[policy.Int]{Name: "max_user_queuable"},
	MaxUserRun:               Key[policy.Int]{Name: "max_user_run"},
	MinThreads:               Key[policy.Int]{Name: "min_threads"},
	MoabArrayCompatible:      Key[policy.Bool]{Name: "moab_array_compatible", Default: true},
	MOMJobSync:               Key[policy.Bool]{Name: "mom_job_sync", Default: true},
	NetCounter:               Key[policy.Text]{Name: "net_counter"},
	NextJobNumber:            Key[policy.Int]{Name: "next_job_number"},
	NoMailForce:              Key[policy.Bool]{Name: "no_mail_force"},
	NodeCheckRate:            Key[policy.Int]{Name: "node_check_rate", Default: 150},
	NodePack:                 Key[policy.Bool]{Name: "node_pack"},
	NodePingRate:             Key[policy.Int]{Name: "node_ping_rate"},
	NodeSubmitExceptions:     Key[policy.List]{Name: "node_submit_exceptions"},
	NodeSuffix:               Key[policy.Text]{Name: "node_suffix"},
	NoteAppendOnError:        Key[policy.Bool]{Name: "note_append_on_error"},
	NPDefault:                Key[policy.Int]{Name: "np_default"},
	Nppcu:                    Key[policy.Int]{Name: "nppcu", Default: 1},
	Operators:                Key[policy.List]{Name: "operators"},
	OwnerPurge:               Key[policy.Bool]{Name: "owner_purge"},
	PassCPUClock:             Key[policy.Bool]{Name: "pass_cpu_clock"},
	PBSVersion:               Key[policy.Text]{Name: "pbs_version"},
	PollJobs:                 Key[policy.Bool]{Name: "poll_jobs", Default: true},
	QueryOtherJobs:           Key[policy.Bool]{Name: "query_other_jobs"},
	QueueCentricLimits:       Key[policy.Bool]{Name: "queue_centric_limits"},
	RecordJobInfo:            Key[policy.Bool]{Name: "record_job_info"},
	RecordJobScript:          Key[policy.Bool]{Name: "record_job_script"},
	SchedVersion:             Key[policy.Text]{Name: "sched_version"},
	SchedulerIteration:       Key[policy.Int]{Name: "scheduler_iteration", Default: 600},
	Scheduling:               Key[policy.Bool]{Name: "scheduling"},
	SendmailPath:             Key[policy.Text]{Name: "sendmail_path"},
	ServerName:               Key[policy.Text]{Name: "server_name"},
	ServerState:              Key[policy.Text]{Name: "server_state"},
	StateCount:               Key[policy.Text]{Name: "state_count"},
	SubmitHosts:              Key[policy.List]{Name: "submit_hosts"},
	SystemCost:               Key[policy.Int]{Name: "system_cost"},
	TCPIncomingTimeout:       Key[policy.Int]{Name: "tcp_incoming_timeout"},
	TCPTimeout:               Key[policy.Int]{Name: "tcp_timeout", Default: 300},
	ThreadIdleSeconds:        Key[policy.Int]{Name: "thread_idle_seconds"},
	TimeoutForJobDelete:      Key[policy.Int]{Name: "timeout_for_job_delete"},
	TimeoutForJobRequeue:     Key[policy.Int]{Name: "timeout_for_job_requeue"},
	Tokens:                   Key[policy.List]{Name: "tokens"},
	TotalJobs:                Key[policy.Int]{Name: "total_jobs"},
	UseJobsSubdirs:           Key[policy.Bool]{Name: "use_jobs_subdirs"},
}

// Queue has the keys of the attributes of a queue.
var Queue = struct {
	Priority              Key[policy.Int]
	ACLGroupEnable        Key[policy.Bool]
	ACLGroupSloppy        Key[policy.Bool]
	ACLGroups             Key[policy.List]
	ACLHostEnable         Key[policy.Bool]
	ACLHosts              Key[policy.List]
	ACLLogicOr            Key[policy.Bool]
	ACLUserEnable         Key[policy.Bool]
	ACLUsers              Key[policy.List]
	AltRouter             Key[policy.Bool]
	CheckpointDefaults    Key[policy.Text]
	CheckpointDir         Key[policy.Text]
	CheckpointMin         Key[policy.Int]
	DisallowedTypes       Key[policy.List]
	Enabled               Key[policy.Bool]
	FeaturesRequired      Key[policy.Text]
	FromRouteOnly         Key[policy.Bool]
	GhostQueue            Key[policy.Bool]
	Hostlist              Key[policy.List]
	IsTransit             Key[policy.Bool]
	KeepCompleted         Key[policy.Int]
	KillDelay             Key[policy.Int]
	MaxGroupRun           Key[policy.Int]
	MaxQueuable           Key[policy.Int]
	MaxReport             Key[policy.Int]
	MaxRunning            Key[policy.Int]
	MaxUserQueuable       Key[policy.Int]
	MaxUserRun            Key[policy.Int]
	Mtime                 Key[policy.Int]
	QueueType             Key[policy.Text]
	RendezvousRetry       Key[policy.Int]
	RequiredLoginProperty Key[policy.Text]
	ReservedExpedite      Key[policy.Int]
	ReservedSync          Key[policy.Int]
	Restartable           Key[policy.Bool]
	RouteDestinations     Key[policy.List]
	RouteHeldJobs         Key[policy.Bool]
	RouteLifetime         Key[policy.Int]
	RouteRetryTime        Key[policy.Int]
	RouteWaitingJobs      Key[policy.Bool]
	Started               Key[policy.Bool]
	StateCount            Key[policy.Text]
	TotalJobs             Key[policy.Int]
}{
	Priority:              Key[policy.Int]{Name: "Priority"},
	ACLGroupEnable:        Key[policy.Bool]{Name: "acl_group_enable"},
	ACLGroupSloppy:        Key[policy.Bool]{Name: "acl_group_sloppy"},
	ACLGroups:             Key[policy.List]{Name: "acl_groups"},
	ACLHostEnable:         Key[policy.Bool]{Name: "acl_host_enable"},
	ACLHosts:              Key[policy.List]{Name: "acl_hosts"},
	ACLLogicOr:            Key[policy.Bool]{Name: "acl_logic_or"},
	ACLUserEnable:         Key[policy.Bool]{Name: "acl_user_enable"},
	ACLUsers:              Key[policy.List]{Name: "acl_users"},
	AltRouter:             Key[policy.Bool]{Name: "alt_router"},
	CheckpointDefaults:    Key[policy.Text]{Name: "checkpoint_defaults"},
	CheckpointDir:         Key[policy.Text]{Name: "checkpoint_dir"},
	CheckpointMin:         Key[policy.Int]{Name: "checkpoint_min"},
	DisallowedTypes:       Key[policy.List]{Name: "disallowed_types"},
	Enabled:               Key[policy.Bool]{Name: "enabled"},
	FeaturesRequired:      Key[policy.Text]{Name: "features_required"},
	FromRouteOnly:         Key[policy.Bool]{Name: "from_route_only"},
	GhostQueue:            Key[policy.Bool]{Name: "ghost_queue"},
	Hostlist:              Key[policy.List]{Name: "hostlist"},
	IsTransit:             Key[policy.Bool]{Name: "is_transit"},
	KeepCompleted:         Key[policy.Int]{Name: "keep_completed"},
	KillDelay:             Key[policy.Int]{Name: "kill_delay"},
	MaxGroupRun:           Key[policy.Int]{Name: "max_group_run"},
	MaxQueuable:           Key[policy.Int]{Name: "max_queuable"},
	MaxReport:             Key[policy.Int]{Name: "max_report"},
	MaxRunning:            Key[policy.Int]{Name: "max_running"},
	MaxUserQueuable:       Key[policy.Int]{Name: "max_user_queuable"},
	MaxUserRun:            Key[policy.Int]{Name: "max_user_run"},
	Mtime:                 Key[policy.Int]{Name: "mtime"},
	QueueType:             Key[policy.Text]{Name: "queue_type"},
	RendezvousRetry:       Key[policy.Int]{Name: "rendezvous_retry"},
	RequiredLoginProperty: Key[policy.Text]{Name: "required_login_property"},
	ReservedExpedite:      Key[policy.Int]{Name: "reserved_expedite"},
	ReservedSync:          Key[policy.Int]{Name: "reserved_sync"},
	Restartable:           Key[policy.Bool]{Name: "restartable"},
	RouteDestinations:     Key[policy.List]{Name: "route_destinations"},
	RouteHeldJobs:         Key[policy.Bool]{Name: "route_held_jobs"},
	RouteLifetime:         Key[policy.Int]{Name: "route_lifetime"},
	RouteRetryTime:        Key[policy.Int]{Name: "route_retry_time"},
	RouteWaitingJobs:      Key[policy.Bool]{Name: "route_waiting_jobs"},
	Started:               Key[policy.Bool]{Name: "started"},
	StateCount:            Key[policy.Text]{Name: "state_count"},
	TotalJobs:             Key[policy.Int]{Name: "total_jobs"},
}

// Node has the keys of the attributes of a node in Torque.
var Node = struct {
	TTL                Key[policy.Text]
	ACL                Key[policy.List]
	DedicatedCores     Key[policy.Int]
	DedicatedNUMANodes Key[policy.Int]
	DedicatedSockets   Key[policy.Int]
	DedicatedThreads   Key[policy.Int]
	GPUStatus          Key[policy.List]
	Gpus               Key[policy.Int]
	Jobs               Key[policy.Text]
	MicStatus          Key[policy.List]
	Mics               Key[policy.Int]
	MOMManagerPort     Key[policy.Int]
	MOMServicePort     Key[policy.Int]
	Note               Key[policy.Text]
	NP                 Key[policy.Int]
	Ntype              Key[policy.Text]
	NumNodeBoards      Key[policy.Int]
	NUMABoardStr       Key[policy.Text]
	NUMAGPUNodeStr     Key[policy.Text]
	PowerState         Key[policy.Text]
	Properties         Key[policy.List]
	Requestid          Key[policy.Text]
	State              Key[policy.Text]
	Status             Key[policy.List]
	TotalCores         Key[policy.Int]
	TotalNUMANodes     Key[policy.Int]
	TotalSockets       Key[policy.Int]
	TotalThreads       Key[policy.Int]
}{
	TTL:                Key[policy.Text]{Name: "TTL"},
	ACL:                Key[policy.List]{Name: "acl"},
	DedicatedCores:     Key[policy.Int]{Name: "dedicated_cores"},
	DedicatedNUMANodes: Key[policy.Int]{Name: "dedicated_numa_nodes"},
	DedicatedSockets:   Key[policy.Int]{Name: "dedicated_sockets"},
	DedicatedThreads:   Key[policy.Int]{Name: "dedicated_threads"},
	GPUStatus:          Key[policy.List]{Name: "gpu_status"},
	Gpus:               Key[policy.Int]{Name: "gpus"},
	Jobs:               Key[policy.Text]{Name: "jobs"},
	MicStatus:          Key[policy.List]{Name: "mic_status"},
	Mics:               Key[policy.Int]{Name: "mics"},
	MOMManagerPort:     Key[policy.Int]{Name: "mom_manager_port"},
	MOMServicePort:     Key[policy.Int]{Name: "mom_service_port"},
	Note:               Key[policy.Text]{Name: "note"},
	NP:                 Key[policy.Int]{Name: "np"},
	Ntype:              Key[policy.Text]{Name: "ntype"},
	NumNodeBoards:      Key[policy.Int]{Name: "num_node_boards"},
	NUMABoardStr:       Key[policy.Text]{Name: "numa_board_str"},
	NUMAGPUNodeStr:     Key[policy.Text]{Name: "numa_gpu_node_str"},
	PowerState:         Key[policy.Text]{Name: "power_state"},
	Properties:         Key[policy.List]{Name: "properties"},
	Requestid:          Key[policy.Text]{Name: "requestid"},
	State:              Key[policy.Text]{Name: "state"},
	Status:             Key[policy.List]{Name: "status"},
	TotalCores:         Key[policy.Int]{Name: "total_cores"},
	TotalNUMANodes:     Key[policy.Int]{Name: "total_numa_nodes"},
	TotalSockets:       Key[policy.Int]{Name: "total_sockets"},
	TotalThreads:       Key[policy.Int]{Name: "total_threads"},
}

// Resource has the keys of the resources of a job (qsub -l).
var Resource = struct {
	Advres         Key[policy.Text]
	Arch           Key[policy.Text]
	Cpaadmincookie Key[policy.Text]
	Cpaalloccookie Key[policy.Text]
	Cpapartitionid Key[policy.Text]
	Cpuclock       Key[policy.Text]
	Cpupercent     Key[policy.Int]
	Cput           Key[policy.Duration]
	Ddisk          Key[policy.Text]
	Deadline       Key[policy.Text]
	Depend         Key[policy.Text]
	Dmem           Key[policy.Text]
	EnergyUsed     Key[policy.Int]
	Epilogue       Key[policy.Text]
	Feature        Key[policy.Text]
	File           Key[policy.Size]
	Flags          Key[policy.Text]
	Gattr          Key[policy.Text]
	Geometry       Key[policy.Text]
	Gmetric        Key[policy.Text]
	Gpus           Key[policy.Int]
	Gres           Key[policy.Text]
	Host           Key[policy.Text]
	Hostlist       Key[policy.Text]
	Image          Key[policy.Text]
	Jgroup         Key[policy.Text]
	Jobflags       Key[policy.Text]
	Latency        Key[policy.Text]
	Loglevel       Key[policy.Text]
	Maxmem         Key[policy.Size]
	Mem            Key[policy.Size]
	Mics           Key[policy.Int]
	Minpreempttime Key[policy.Text]
	Minprocspeed   Key[policy.Text]
	Minwclimit     Key[policy.Text]
	Mpparch        Key[policy.Text]
	Mppdepth       Key[policy.Int]
	Mppe           Key[policy.Int]
	Mpphost        Key[policy.Text]
	Mpplabel       Key[policy.Text]
	Mpplabels      Key[policy.Text]
	Mppmem         Key[policy.Size]
	Mppnodect      Key[policy.Int]
	Mppnodes       Key[policy.Text]
	Mppnppn        Key[policy.Int]
	Mppt           Key[policy.Duration]
	Mpptime        Key[policy.Duration]
	Mppwidth       Key[policy.Int]
	Mta            Key[policy.Int]
	Mtb            Key[policy.Int]
	Mtc            Key[policy.Int]
	Mtd            Key[policy.Int]
	Mte            Key[policy.Int]
	Mtf            Key[policy.Int]
	Mtg            Key[policy.Int]
	Mth            Key[policy.Int]
	Naccesspolicy  Key[policy.Text]
	Nallocpolicy   Key[policy.Text]
	Ncpus          Key[policy.Int]
	Neednodes      Key[policy.Text]
	Nice           Key[policy.Int]
	Nodect         Key[policy.Int]
	Nodemask       Key[policy.Int]
	Nodes          Key[policy.Text]
	Nodeset        Key[policy.Text]
	Opsys          Key[policy.Text]
	Os             Key[policy.Text]
	Other          Key[policy.Text]
	Partition      Key[policy.Text]
	Pcput          Key[policy.Duration]
	PeMask         Key[policy.Text]
	Pf             Key[policy.Size]
	Pmem           Key[policy.Size]
	Pmppt          Key[policy.Duration]
	Ppf            Key[policy.Size]
	Pref           Key[policy.Text]
	Procct         Key[policy.Int]
	Procs          Key[policy.Int]
	ProcsBitmap    Key[policy.Text]
	Prologue       Key[policy.Text]
	Psds           Key[policy.Size]
	Pvmem          Key[policy.Size]
	QOS            Key[policy.Text]
	Queuejob       Key[policy.Text]
	Reqattr        Key[policy.Text]
	Retrycc        Key[policy.Text]
	Retrycount     Key[policy.Text]
	Rmtype         Key[policy.Text]
	Sds            Key[policy.Size]
	Select         Key[policy.Text]
	Sid            Key[policy.Text]
	Signal         Key[policy.Text]
	Size           Key[policy.Int]
	Software       Key[policy.Text]
	Spriority      Key[policy.Text]
	SrfsAssist     Key[policy.Bool]
	SrfsBig        Key[policy.Size]
	SrfsFast       Key[policy.Size]
	SrfsTmp        Key[policy.Size]
	Stagein        Key[policy.Text]
	Subnode        Key[policy.Text]
	SubnodeList    Key[policy.Text]
	Taskdistpolicy Key[policy.Text]
	Taskspn        Key[policy.Int]
	Template       Key[policy.Text]
	Termsig        Key[policy.Text]
	Termtime       Key[policy.Text]
	Tid            Key[policy.Text]
	Tokens         Key[policy.Text]
	Tpn            Key[policy.Text]
	Trig           Key[policy.Text]
	Trl            Key[policy.Text]
	Var            Key[policy.Text]
	Vcores         Key[policy.Text]
	Vmem           Key[policy.Size]
	Walltime       Key[policy.Duration]
	Wcrequeue      Key[policy.Text]
}{
	Advres:         Key[policy.Text]{Name: "advres"},
	Arch:           Key[policy.Text]{Name: "arch"},
	Cpaadmincookie: Key[policy.Text]{Name: "cpaadmincookie"},
	Cpaalloccookie: Key[policy.Text]{Name: "cpaalloccookie"},
	Cpapartitionid: Key[policy.Text]{Name: "cpapartitionid"},
	Cpuclock:       Key[policy.Text]{Name: "cpuclock"},
	Cpupercent:     Key[policy.Int]{Name: "cpupercent"},
	Cput:           Key[policy.Duration]{Name: "cput"},
	Ddisk:          Key[policy.Text]{Name: "ddisk"},
	Deadline:       Key[policy.Text]{Name: "deadline"},
	Depend:         Key[policy.Text]{Name: "depend"},
	Dmem:           Key[policy.Text]{Name: "dmem"},
	EnergyUsed:     Key[policy.Int]{Name: "energy_used"},
	Epilogue:       Key[policy.Text]{Name: "epilogue"},
	Feature:        Key[policy.Text]{Name: "feature"},
	File:           Key[policy.Size]{Name: "file"},
	Flags:          Key[policy.Text]{Name: "flags"},
	Gattr:          Key[policy.Text]{Name: "gattr"},
	Geometry:       Key[policy.Text]{Name: "geometry"},
	Gmetric:        Key[policy.Text]{Name: "gmetric"},
	Gpus:           Key[policy.Int]{Name: "gpus"},
	Gres:           Key[policy.Text]{Name: "gres"},
	Host:           Key[policy.Text]{Name: "host"},
	Hostlist:       Key[policy.Text]{Name: "hostlist"},
	Image:          Key[policy.Text]{Name: "image"},
	Jgroup:         Key[policy.Text]{Name: "jgroup"},
	Jobflags:       Key[policy.Text]{Name: "jobflags"},
	Latency:        Key[policy.Text]{Name: "latency"},
	Loglevel:       Key[policy.Text]{Name: "loglevel"},
	Maxmem:         Key[policy.Size]{Name: "maxmem"},
	Mem:            Key[policy.Size]{Name: "mem"},
	Mics:           Key[policy.Int]{Name: "mics"},
	Minpreempttime: Key[policy.Text]{Name: "minpreempttime"},
	Minprocspeed:   Key[policy.Text]{Name: "minprocspeed"},
	Minwclimit:     Key[policy.Text]{Name: "minwclimit"},
	Mpparch:        Key[policy.Text]{Name: "mpparch"},
	Mppdepth:       Key[policy.Int]{Name: "mppdepth"},
	Mppe:           Key[policy.Int]{Name: "mppe"},
	Mpphost:        Key[policy.Text]{Name: "mpphost"},
	Mpplabel:       Key[policy.Text]{Name: "mpplabel"},
	Mpplabels:      Key[policy.Text]{Name: "mpplabels"},
	Mppmem:         Key[policy.Size]{Name: "mppmem"},
	Mppnodect:      Key[policy.Int]{Name: "mppnodect"},
	Mppnodes:       Key[policy.Text]{Name: "mppnodes"},
	Mppnppn:        Key[policy.Int]{Name: "mppnppn"},
	Mppt:           Key[policy.Duration]{Name: "mppt"},
	Mpptime:        Key[policy.Duration]{Name: "mpptime"},
	Mppwidth:       Key[policy.Int]{Name: "mppwidth"},
	Mta:            Key[policy.Int]{Name: "mta"},
	Mtb:            Key[policy.Int]{Name: "mtb"},
	Mtc:            Key[policy.Int]{Name: "mtc"},
	Mtd:            Key[policy.Int]{Name: "mtd"},
	Mte:            Key[policy.Int]{Name: "mte"},
	Mtf:            Key[policy.Int]{Name: "mtf"},
	Mtg:            Key[policy.Int]{Name: "mtg"},
	Mth:            Key[policy.Int]{Name: "mth"},
	Naccesspolicy:  Key[policy.Text]{Name: "naccesspolicy"},
	Nallocpolicy:   Key[policy.Text]{Name: "nallocpolicy"},
	Ncpus:          Key[policy.Int]{Name: "ncpus"},
	Neednodes:      Key[policy.Text]{Name: "neednodes"},
	Nice:           Key[policy.Int]{Name: "nice"},
	Nodect:         Key[policy.Int]{Name: "nodect"},
	Nodemask:       Key[policy.Int]{Name: "nodemask"},
	Nodes:          Key[policy.Text]{Name: "nodes"},
	Nodeset:        Key[policy.Text]{Name: "nodeset"},
	Opsys:          Key[policy.Text]{Name: "opsys"},
	Os:             Key[policy.Text]{Name: "os"},
	Other:          Key[policy.Text]{Name: "other"},
	Partition:      Key[policy.Text]{Name: "partition"},
	Pcput:          Key[policy.Duration]{Name: "pcput"},
	PeMask:         Key[policy.Text]{Name: "pe_mask"},
	Pf:             Key[policy.Size]{Name: "pf"},
	Pmem:           Key[policy.Size]{Name: "pmem"},
	Pmppt:          Key[policy.Duration]{Name: "pmppt"},
	Ppf:            Key[policy.Size]{Name: "ppf"},
	Pref:           Key[policy.Text]{Name: "pref"},
	Procct:         Key[policy.Int]{Name: "procct"},
	Procs:          Key[policy.Int]{Name: "procs"},
	ProcsBitmap:    Key[policy.Text]{Name: "procs_bitmap"},
	Prologue:       Key[policy.Text]{Name: "prologue"},
	Psds:           Key[policy.Size]{Name: "psds"},
	Pvmem:          Key[policy.Size]{Name: "pvmem"},
	QOS:            Key[policy.Text]{Name: "qos"},
	Queuejob:       Key[policy.Text]{Name: "queuejob"},
	Reqattr:        Key[policy.Text]{Name: "reqattr"},
	Retrycc:        Key[policy.Text]{Name: "retrycc"},
	Retrycount:     Key[policy.Text]{Name: "retrycount"},
	Rmtype:         Key[policy.Text]{Name: "rmtype"},
	Sds:            Key[policy.Size]{Name: "sds"},
	Select:         Key[policy.Text]{Name: "select"},
	Sid:            Key[policy.Text]{Name: "sid"},
	Signal:         Key[policy.Text]{Name: "signal"},
	Size:           Key[policy.Int]{Name: "size"},
	Software:       Key[policy.Text]{Name: "software"},
	Spriority:      Key[policy.Text]{Name: "spriority"},
	SrfsAssist:     Key[policy.Bool]{Name: "srfs_assist"},
	SrfsBig:        Key[policy.Size]{Name: "srfs_big"},
	SrfsFast:       Key[policy.Size]{Name: "srfs_fast"},
	SrfsTmp:        Key[policy.Size]{Name: "srfs_tmp"},
	Stagein:        Key[policy.Text]{Name: "stagein"},
	Subnode:        Key[policy.Text]{Name: "subnode"},
	SubnodeList:    Key[policy.Text]{Name: "subnode_list"},
	Taskdistpolicy: Key[policy.Text]{Name: "taskdistpolicy"},
	Taskspn:        Key[policy.Int]{Name: "taskspn"},
	Template:       Key[policy.Text]{Name: "template"},
	Termsig:        Key[policy.Text]{Name: "termsig"},
	Termtime:       Key[policy.Text]{Name: "termtime"},
	Tid:            Key[policy.Text]{Name: "tid"},
	Tokens:         Key[policy.Text]{Name: "tokens"},
	Tpn:            Key[policy.Text]{Name: "tpn"},
	Trig:           Key[policy.Text]{Name: "trig"},
	Trl:            Key[policy.Text]{Name: "trl"},
	Var:            Key[policy.Text]{Name: "var"},
	Vcores:         Key[policy.Text]{Name: "vcores"},
	Vmem:           Key[policy.Size]{Name: "vmem"},
	Walltime:       Key[policy.Duration]{Name: "walltime"},
	Wcrequeue:      Key[policy.Text]{Name: "wcrequeue"},
}

// ResourcesMax has the keys of resources_max.
var ResourcesMax = struct {
	Advres         Key[policy.Text]
	Arch           Key[policy.Text]
	Cpaadmincookie Key[policy.Text]
	Cpaalloccookie Key[policy.Text]
	Cpapartitionid Key[policy.Text]
	Cpuclock       Key[policy.Text]
	Cpupercent     Key[policy.Int]
	Cput           Key[policy.Duration]
	Ddisk          Key[policy.Text]
	Deadline       Key[policy.Text]
	Depend         Key[policy.Text]
	Dmem           Key[policy.Text]
	EnergyUsed     Key[policy.Int]
	Epilogue       Key[policy.Text]
	Feature        Key[policy.Text]
	File           Key[policy.Size]
	Flags          Key[policy.Text]
	Gattr          Key[policy.Text]
	Geometry       Key[policy.Text]
	Gmetric        Key[policy.Text]
	Gpus           Key[policy.Int]
	Gres           Key[policy.Text]
	Host           Key[policy.Text]
	Hostlist       Key[policy.Text]
	Image          Key[policy.Text]
	Jgroup         Key[policy.Text]
	Jobflags       Key[policy.Text]
	Latency        Key[policy.Text]
	Loglevel       Key[policy.Text]
	Maxmem         Key[policy.Size]
	Mem            Key[policy.Size]
	Mics           Key[policy.Int]
	Minpreempttime Key[policy.Text]
	Minprocspeed   Key[policy.Text]
	Minwclimit     Key[policy.Text]
	Mpparch        Key[policy.Text]
	Mppdepth       Key[policy.Int]
	Mppe           Key[policy.Int]
	Mpphost        Key[policy.Text]
	Mpplabel       Key[policy.Text]
	Mpplabels      Key[policy.Text]
	Mppmem         Key[policy.Size]
	Mppnodect      Key[policy.Int]
	Mppnodes       Key[policy.Text]
	Mppnppn        Key[policy.Int]
	Mppt           Key[policy.Duration]
	Mpptime        Key[policy.Duration]
	Mppwidth       Key[policy.Int]
	Mta            Key[policy.Int]
	Mtb            Key[policy.Int]
	Mtc            Key[policy.Int]
	Mtd            Key[policy.Int]
	Mte            Key[policy.Int]
	Mtf            Key[policy.Int]
	Mtg            Key[policy.Int]
	Mth            Key[policy.Int]
	Naccesspolicy  Key[policy.Text]
	Nallocpolicy   Key[policy.Text]
	Ncpus          Key[policy.Int]
	Neednodes      Key[policy.Text]
	Nice           Key[policy.Int]
	Nodect         Key[policy.Int]
	Nodemask       Key[policy.Int]
	Nodes          Key[policy.Text]
	Nodeset        Key[policy.Text]
	Opsys          Key[policy.Text]
	Os             Key[policy.Text]
	Other          Key[policy.Text]
	Partition      Key[policy.Text]
	Pcput          Key[policy.Duration]
	PeMask         Key[policy.Text]
	Pf             Key[policy.Size]
	Pmem           Key[policy.Size]
	Pmppt          Key[policy.Duration]
	Ppf            Key[policy.Size]
	Pref           Key[policy.Text]
	Procct         Key[policy.Int]
	Procs          Key[policy.Int]
	ProcsBitmap    Key[policy.Text]
	Prologue       Key[policy.Text]
	Psds           Key[policy.Size]
	Pvmem          Key[policy.Size]
	QOS            Key[policy.Text]
	Queuejob       Key[policy.Text]
	Reqattr        Key[policy.Text]
	Retrycc        Key[policy.Text]
	Retrycount     Key[policy.Text]
	Rmtype         Key[policy.Text]
	Sds            Key[policy.Size]
	Select         Key[policy.Text]
	Sid            Key[policy.Text]
	Signal         Key[policy.Text]
	Size           Key[policy.Int]
	Software       Key[policy.Text]
	Spriority      Key[policy.Text]
	SrfsAssist     Key[policy.Bool]
	SrfsBig        Key[policy.Size]
	SrfsFast       Key[policy.Size]
	SrfsTmp        Key[policy.Size]
	Stagein        Key[policy.Text]
	Subnode        Key[policy.Text]
	SubnodeList    Key[policy.Text]
	Taskdistpolicy Key[policy.Text]
	Taskspn        Key[policy.Int]
	Template       Key[policy.Text]
	Termsig        Key[policy.Text]
	Termtime       Key[policy.Text]
	Tid            Key[policy.Text]
	Tokens         Key[policy.Text]
	Tpn            Key[policy.Text]
	Trig           Key[policy.Text]
	Trl            Key[policy.Text]
	Var            Key[policy.Text]
	Vcores         Key[policy.Text]
	Vmem           Key[policy.Size]
	Walltime       Key[policy.Duration]
	Wcrequeue      Key[policy.Text]
}{
	Advres:         Key[policy.Text]{Name: "resources_max.advres"},
	Arch:           Key[policy.Text]{Name: "resources_max.arch"},
	Cpaadmincookie: Key[policy.Text]{Name: "resources_max.cpaadmincookie"},
	Cpaalloccookie: Key[policy.Text]{Name: "resources_max.cpaalloccookie"},
	Cpapartitionid: Key[policy.Text]{Name: "resources_max.cpapartitionid"},
	Cpuclock:       Key[policy.Text]{Name: "resources_max.cpuclock"},
	Cpupercent:     Key[policy.Int]{Name: "resources_max.cpupercent"},
	Cput:           Key[policy.Duration]{Name: "resources_max.cput"},
	Ddisk:          Key[policy.Text]{Name: "resources_max.ddisk"},
	Deadline:       Key[policy.Text]{Name: "resources_max.deadline"},
	Depend:         Key[policy.Text]{Name: "resources_max.depend"},
	Dmem:           Key[policy.Text]{Name: "resources_max.dmem"},
	EnergyUsed:     Key[policy.Int]{Name: "resources_max.energy_used"},
	Epilogue:       Key[policy.Text]{Name: "resources_max.epilogue"},
	Feature:        Key[policy.Text]{Name: "resources_max.feature"},
	File:           Key[policy.Size]{Name: "resources_max.file"},
	Flags:          Key[policy.Text]{Name: "resources_max.flags"},
	Gattr:          Key[policy.Text]{Name: "resources_max.gattr"},
	Geometry:       Key[policy.Text]{Name: "resources_max.geometry"},
	Gmetric:        Key[policy.Text]{Name: "resources_max.gmetric"},
	Gpus:           Key[policy.Int]{Name: "resources_max.gpus"},
	Gres:           Key[policy.Text]{Name: "resources_max.gres"},
	Host:           Key[policy.Text]{Name: "resources_max.host"},
	Hostlist:       Key[policy.Text]{Name: "resources_max.hostlist"},
	Image:          Key[policy.Text]{Name: "resources_max.image"},
	Jgroup:         Key[policy.Text]{Name: "resources_max.jgroup"},
	Jobflags:       Key[policy.Text]{Name: "resources_max.jobflags"},
	Latency:        Key[policy.Text]{Name: "resources_max.latency"},
	Loglevel:       Key[policy.Text]{Name: "resources_max.loglevel"},
	Maxmem:         Key[policy.Size]{Name: "resources_max.maxmem"},
	Mem:            Key[policy.Size]{Name: "resources_max.mem"},
	Mics:           Key[policy.Int]{Name: "resources_max.mics"},
	Minpreempttime: Key[policy.Text]{Name: "resources_max.minpreempttime"},
	Minprocspeed:   Key[policy.Text]{Name: "resources_max.minprocspeed"},
	Minwclimit:     Key[policy.Text]{Name: "resources_max.minwclimit"},
	Mpparch:        Key[policy.Text]{Name: "resources_max.mpparch"},
	Mppdepth:       Key[policy.Int]{Name: "resources_max.mppdepth"},
	Mppe:           Key[policy.Int]{Name: "resources_max.mppe"},
	Mpphost:        Key[policy.Text]{Name: "resources_max.mpphost"},
	Mpplabel:       Key[policy.Text]{Name: "resources_max.mpplabel"},
	Mpplabels:      Key[policy.Text]{Name: "resources_max.mpplabels"},
	Mppmem:         Key[policy.Size]{Name: "resources_max.mppmem"},
	Mppnodect:      Key[policy.Int]{Name: "resources_max.mppnodect"},
	Mppnodes:       Key[policy.Text]{Name: "resources_max.mppnodes"},
	Mppnppn:        Key[policy.Int]{Name: "resources_max.mppnppn"},
	Mppt:           Key[policy.Duration]{Name: "resources_max.mppt"},
	Mpptime:        Key[policy.Duration]{Name: "resources_max.mpptime"},
	Mppwidth:       Key[policy.Int]{Name: "resources_max.mppwidth"},
	Mta:            Key[policy.Int]{Name: "resources_max.mta"},
	Mtb:            Key[policy.Int]{Name: "resources_max.mtb"},
	Mtc:            Key[policy.Int]{Name: "resources_max.mtc"},
	Mtd:            Key[policy.Int]{Name: "resources_max.mtd"},
	Mte:            Key[policy.Int]{Name: "resources_max.mte"},
	Mtf:            Key[policy.Int]{Name: "resources_max.mtf"},
	Mtg:            Key[policy.Int]{Name: "resources_max.mtg"},
	Mth:            Key[policy.Int]{Name: "resources_max.mth"},
	Naccesspolicy:  Key[policy.Text]{Name: "resources_max.naccesspolicy"},
	Nallocpolicy:   Key[policy.Text]{Name: "resources_max.nallocpolicy"},
	Ncpus:          Key[policy.Int]{Name: "resources_max.ncpus"},
	Neednodes:      Key[policy.Text]{Name: "resources_max.neednodes"},
	Nice:           Key[policy.Int]{Name: "resources_max.nice"},
	Nodect:         Key[policy.Int]{Name: "resources_max.nodect"},
	Nodemask:       Key[policy.Int]{Name: "resources_max.nodemask"},
	Nodes:          Key[policy.Text]{Name: "resources_max.nodes"},
	Nodeset:        Key[policy.Text]{Name: "resources_max.nodeset"},
	Opsys:          Key[policy.Text]{Name: "resources_max.opsys"},
	Os:             Key[policy.Text]{Name: "resources_max.os"},
	Other:          Key[policy.Text]{Name: "resources_max.other"},
	Partition:      Key[policy.Text]{Name: "resources_max.partition"},
	Pcput:          Key[policy.Duration]{Name: "resources_max.pcput"},
	PeMask:         Key[policy.Text]{Name: "resources_max.pe_mask"},
	Pf:             Key[policy.Size]{Name: "resources_max.pf"},
	Pmem:           Key[policy.Size]{Name: "resources_max.pmem"},
	Pmppt:          Key[policy.Duration]{Name: "resources_max.pmppt"},
	Ppf:            Key[policy.Size]{Name: "resources_max.ppf"},
	Pref:           Key[policy.Text]{Name: "resources_max.pref"},
	Procct:         Key[policy.Int]{Name: "resources_max.procct"},
	Procs:          Key[policy.Int]{Name: "resources_max.procs"},
	ProcsBitmap:    Key[policy.Text]{Name: "resources_max.procs_bitmap"},
	Prologue:       Key[policy.Text]{Name: "resources_max.prologue"},
	Psds:           Key[policy.Size]{Name: "resources_max.psds"},
	Pvmem:          Key[policy.Size]{Name: "resources_max.pvmem"},
	QOS:            Key[policy.Text]{Name: "resources_max.qos"},
	Queuejob:       Key[policy.Text]{Name: "resources_max.queuejob"},
	Reqattr:        Key[policy.Text]{Name: "resources_max.reqattr"},
	Retrycc:        Key[policy.Text]{Name: "resources_max.retrycc"},
	Retrycount:     Key[policy.Text]{Name: "resources_max.retrycount"},
	Rmtype:         Key[policy.Text]{Name: "resources_max.rmtype"},
	Sds:            Key[policy.Size]{Name: "resources_max.sds"},
	Select:         Key[policy.Text]{Name: "resources_max.select"},
	Sid:            Key[policy.Text]{Name: "resources_max.sid"},
	Signal:         Key[policy.Text]{Name: "resources_max.signal"},
	Size:           Key[policy.Int]{Name: "resources_max.size"},
	Software:       Key[policy.Text]{Name: "resources_max.software"},
	Spriority:      Key[policy.Text]{Name: "resources_max.spriority"},
	SrfsAssist:     Key[policy.Bool]{Name: "resources_max.srfs_assist"},
	SrfsBig:        Key[policy.Size]{Name: "resources_max.srfs_big"},
	SrfsFast:       Key[policy.Size]{Name: "resources_max.srfs_fast"},
	SrfsTmp:        Key[policy.Size]{Name: "resources_max.srfs_tmp"},
	Stagein:        Key[policy.Text]{Name: "resources_max.stagein"},
	Subnode:        Key[policy.Text]{Name: "resources_max.subnode"},
	SubnodeList:    Key[policy.Text]{Name: "resources_max.subnode_list"},
	Taskdistpolicy: Key[policy.Text]{Name: "resources_max.taskdistpolicy"},
	Taskspn:        Key[policy.Int]{Name: "resources_max.taskspn"},
	Template:       Key[policy.Text]{Name: "resources_max.template"},
	Termsig:        Key[policy.Text]{Name: "resources_max.termsig"},
	Termtime:       Key[policy.Text]{Name: "resources_max.termtime"},
	Tid:            Key[policy.Text]{Name: "resources_max.tid"},
	Tokens:         Key[policy.Text]{Name: "resources_max.tokens"},
	Tpn:            Key[policy.Text]{Name: "resources_max.tpn"},
	Trig:           Key[policy.Text]{Name: "resources_max.trig"},
	Trl:            Key[policy.Text]{Name: "resources_max.trl"},
	Var:            Key[policy.Text]{Name: "resources_max.var"},
	Vcores:         Key[policy.Text]{Name: "resources_max.vcores"},
	Vmem:           Key[policy.Size]{Name: "resources_max.vmem"},
	Walltime:       Key[policy.Duration]{Name: "resources_max.walltime"},
	Wcrequeue:      Key[policy.Text]{Name: "resources_max.wcrequeue"},
}

// ResourcesMin has the keys of resources_min.
var ResourcesMin = struct {
	Advres         Key[policy.Text]
	Arch           Key[policy.Text]
	Cpaadmincookie Key[policy.Text]
	Cpaalloccookie Key[policy.Text]
	Cpapartitionid Key[policy.Text]
	Cpuclock       Key[policy.Text]
	Cpupercent     Key[policy.Int]
	Cput           Key[policy.Duration]
	Ddisk          Key[policy.Text]
	Deadline       Key[policy.Text]
	Depend         Key[policy.Text]
	Dmem           Key[policy.Text]
	EnergyUsed     Key[policy.Int]
	Epilogue       Key[policy.Text]
	Feature        Key[policy.Text]
	File           Key[policy.Size]
	Flags          Key[policy.Text]
	Gattr          Key[policy.Text]
	Geometry       Key[policy.Text]
	Gmetric        Key[policy.Text]
	Gpus           Key[policy.Int]
	Gres           Key[policy.Text]
	Host           Key[policy.Text]
	Hostlist       Key[policy.Text]
	Image          Key[policy.Text]
	Jgroup         Key[policy.Text]
	Jobflags       Key[policy.Text]
	Latency        Key[policy.Text]
	Loglevel       Key[policy.Text]
	Maxmem         Key[policy.Size]
	Mem            Key[policy.Size]
	Mics           Key[policy.Int]
	Minpreempttime Key[policy.Text]
	Minprocspeed   Key[policy.Text]
	Minwclimit     Key[policy.Text]
	Mpparch        Key[policy.Text]
	Mppdepth       Key[policy.Int]
	Mppe           Key[policy.Int]
	Mpphost        Key[policy.Text]
	Mpplabel       Key[policy.Text]
	Mpplabels      Key[policy.Text]
	Mppmem         Key[policy.Size]
	Mppnodect      Key[policy.Int]
	Mppnodes       Key[policy.Text]
	Mppnppn        Key[policy.Int]
	Mppt           Key[policy.Duration]
	Mpptime        Key[policy.Duration]
	Mppwidth       Key[policy.Int]
	Mta            Key[policy.Int]
	Mtb            Key[policy.Int]
	Mtc            Key[policy.Int]
	Mtd            Key[policy.Int]
	Mte            Key[policy.Int]
	Mtf            Key[policy.Int]
	Mtg            Key[policy.Int]
	Mth            Key[policy.Int]
	Naccesspolicy  Key[policy.Text]
	Nallocpolicy   Key[policy.Text]
	Ncpus          Key[policy.Int]
	Neednodes      Key[policy.Text]
	Nice           Key[policy.Int]
	Nodect         Key[policy.Int]
	Nodemask       Key[policy.Int]
	Nodes          Key[policy.Text]
	Nodeset        Key[policy.Text]
	Opsys          Key[policy.Text]
	Os             Key[policy.Text]
	Other          Key[policy.Text]
	Partition      Key[policy.Text]
	Pcput          Key[policy.Duration]
	PeMask         Key[policy.Text]
	Pf             Key[policy.Size]
	Pmem           Key[policy.Size]
	Pmppt          Key[policy.Duration]
	Ppf            Key[policy.Size]
	Pref           Key[policy.Text]
	Procct         Key[policy.Int]
	Procs          Key[policy.Int]
	ProcsBitmap    Key[policy.Text]
	Prologue       Key[policy.Text]
	Psds           Key[policy.Size]
	Pvmem          Key[policy.Size]
	QOS            Key[policy.Text]
	Queuejob       Key[policy.Text]
	Reqattr        Key[policy.Text]
	Retrycc        Key[policy.Text]
	Retrycount     Key[policy.Text]
	Rmtype         Key[policy.Text]
	Sds            Key[policy.Size]
	Select         Key[policy.Text]
	Sid            Key[policy.Text]
	Signal         Key[policy.Text]
	Size           Key[policy.Int]
	Software       Key[policy.Text]
	Spriority      Key[policy.Text]
	SrfsAssist     Key[policy.Bool]
	SrfsBig        Key[policy.Size]
	SrfsFast       Key[policy.Size]
	SrfsTmp        Key[policy.Size]
	Stagein        Key[policy.Text]
	Subnode        Key[policy.Text]
	SubnodeList    Key[policy.Text]
	Taskdistpolicy Key[policy.Text]
	Taskspn        Key[policy.Int]
	Template       Key[policy.Text]
	Termsig        Key[policy.Text]
	Termtime       Key[policy.Text]
	Tid            Key[policy.Text]
	Tokens         Key[policy.Text]
	Tpn            Key[policy.Text]
	Trig           Key[policy.Text]
	Trl            Key[policy.Text]
	Var            Key[policy.Text]
	Vcores         Key[policy.Text]
	Vmem           Key[policy.Size]
	Walltime       Key[policy.Duration]
	Wcrequeue      Key[policy.Text]
}{
	Advres:         Key[policy.Text]{Name: "resources_min.advres"},
	Arch:           Key[policy.Text]{Name: "resources_min.arch"},
	Cpaadmincookie: Key[policy.Text]{Name: "resources_min.cpaadmincookie"},
	Cpaalloccookie: Key[policy.Text]{Name: "resources_min.cpaalloccookie"},
	Cpapartitionid: Key[policy.Text]{Name: "resources_min.cpapartitionid"},
	Cpuclock:       Key[policy.Text]{Name: "resources_min.cpuclock"},
	Cpupercent:     Key[policy.Int]{Name: "resources_min.cpupercent"},
	Cput:           Key[policy.Duration]{Name: "resources_min.cput"},
	Ddisk:          Key[policy.Text]{Name: "resources_min.ddisk"},
	Deadline:       Key[policy.Text]{Name: "resources_min.deadline"},
	Depend:         Key[policy.Text]{Name: "resources_min.depend"},
	Dmem:           Key[policy.Text]{Name: "resources_min.dmem"},
	EnergyUsed:     Key[policy.Int]{Name: "resources_min.energy_used"},
	Epilogue:       Key[policy.Text]{Name: "resources_min.epilogue"},
	Feature:        Key[policy.Text]{Name: "resources_min.feature"},
	File:           Key[policy.Size]{Name: "resources_min.file"},
	Flags:          Key[policy.Text]{Name: "resources_min.flags"},
	Gattr:          Key[policy.Text]{Name: "resources_min.gattr"},
	Geometry:       Key[policy.Text]{Name: "resources_min.geometry"},
	Gmetric:        Key[policy.Text]{Name: "resources_min.gmetric"},
	Gpus:           Key[policy.Int]{Name: "resources_min.gpus"},
	Gres:           Key[policy.Text]{Name: "resources_min.gres"},
	Host:           Key[policy.Text]{Name: "resources_min.host"},
	Hostlist:       Key[policy.Text]{Name: "resources_min.hostlist"},
	Image:          Key[policy.Text]{Name: "resources_min.image"},
	Jgroup:         Key[policy.Text]{Name: "resources_min.jgroup"},
	Jobflags:       Key[policy.Text]{Name: "resources_min.jobflags"},
	Latency:        Key[policy.Text]{Name: "resources_min.latency"},
	Loglevel:       Key[policy.Text]{Name: "resources_min.loglevel"},
	Maxmem:         Key[policy.Size]{Name: "resources_min.maxmem"},
	Mem:            Key[policy.Size]{Name: "resources_min.mem"},
	Mics:           Key[policy.Int]{Name: "resources_min.mics"},
	Minpreempttime: Key[policy.Text]{Name: "resources_min.minpreempttime"},
	Minprocspeed:   Key[policy.Text]{Name: "resources_min.minprocspeed"},
	Minwclimit:     Key[policy.Text]{Name: "resources_min.minwclimit"},
	Mpparch:        Key[policy.Text]{Name: "resources_min.mpparch"},
	Mppdepth:       Key[policy.Int]{Name: "resources_min.mppdepth"},
	Mppe:           Key[policy.Int]{Name: "resources_min.mppe"},
	Mpphost:        Key[policy.Text]{Name: "resources_min.mpphost"},
	Mpplabel:       Key[policy.Text]{Name: "resources_min.mpplabel"},
	Mpplabels:      Key[policy.Text]{Name: "resources_min.mpplabels"},
	Mppmem:         Key[policy.Size]{Name: "resources_min.mppmem"},
	Mppnodect:      Key[policy.Int]{Name: "resources_min.mppnodect"},
	Mppnodes:       Key[policy.Text]{Name: "resources_min.mppnodes"},
	Mppnppn:        Key[policy.Int]{Name: "resources_min.mppnppn"},
	Mppt:           Key[policy.Duration]{Name: "resources_min.mppt"},
	Mpptime:        Key[policy.Duration]{Name: "resources_min.mpptime"},
	Mppwidth:       Key[policy.Int]{Name: "resources_min.mppwidth"},
	Mta:            Key[policy.Int]{Name: "resources_min.mta"},
	Mtb:            Key[policy.Int]{Name: "resources_min.mtb"},
	Mtc:            Key[policy.Int]{Name: "resources_min.mtc"},
	Mtd:            Key[policy.Int]{Name: "resources_min.mtd"},
	Mte:            Key[policy.Int]{Name: "resources_min.mte"},
	Mtf:            Key[policy.Int]{Name: "resources_min.mtf"},
	Mtg:            Key[policy.Int]{Name: "resources_min.mtg"},
	Mth:            Key[policy.Int]{Name: "resources_min.mth"},
	Naccesspolicy:  Key[policy.Text]{Name: "resources_min.naccesspolicy"},
	Nallocpolicy:   Key[policy.Text]{Name: "resources_min.nallocpolicy"},
	Ncpus:          Key[policy.Int]{Name: "resources_min.ncpus"},
	Neednodes:      Key[policy.Text]{Name: "resources_min.neednodes"},
	Nice:           Key[policy.Int]{Name: "resources_min.nice"},
	Nodect:         Key[policy.Int]{Name: "resources_min.nodect"},
	Nodemask:       Key[policy.Int]{Name: "resources_min.nodemask"},
	Nodes:          Key[policy.Text]{Name: "resources_min.nodes"},
	Nodeset:        Key[policy.Text]{Name: "resources_min.nodeset"},
	Opsys:          Key[policy.Text]{Name: "resources_min.opsys"},
	Os:             Key[policy.Text]{Name: "resources_min.os"},
	Other:          Key[policy.Text]{Name: "resources_min.other"},
	Partition:      Key[policy.Text]{Name: "resources_min.partition"},
	Pcput:          Key[policy.Duration]{Name: "resources_min.pcput"},
	PeMask:         Key[policy.Text]{Name: "resources_min.pe_mask"},
	Pf:             Key[policy.Size]{Name: "resources_min.pf"},
	Pmem:           Key[policy.Size]{Name: "resources_min.pmem"},
	Pmppt:          Key[policy.Duration]{Name: "resources_min.pmppt"},
	Ppf:            Key[policy.Size]{Name: "resources_min.ppf"},
	Pref:           Key[policy.Text]{Name: "resources_min.pref"},
	Procct:         Key[policy.Int]{Name: "resources_min.procct"},
	Procs:          Key[policy.Int]{Name: "resources_min.procs"},
	ProcsBitmap:    Key[policy.Text]{Name: "resources_min.procs_bitmap"},
	Prologue:       Key[policy.Text]{Name: "resources_min.prologue"},
	Psds:           Key[policy.Size]{Name: "resources_min.psds"},
	Pvmem:          Key[policy.Size]{Name: "resources_min.pvmem"},
	QOS:            Key[policy.Text]{Name: "resources_min.qos"},
	Queuejob:       Key[policy.Text]{Name: "resources_min.queuejob"},
	Reqattr:        Key[policy.Text]{Name: "resources_min.reqattr"},
	Retrycc:        Key[policy.Text]{Name: "resources_min.retrycc"},
	Retrycount:     Key[policy.Text]{Name: "resources_min.retrycount"},
	Rmtype:         Key[policy.Text]{Name: "resources_min.rmtype"},
	Sds:            Key[policy.Size]{Name: "resources_min.sds"},
	Select:         Key[policy.Text]{Name: "resources_min.select"},
	Sid:            Key[policy.Text]{Name: "resources_min.sid"},
	Signal:         Key[policy.Text]{Name: "resources_min.signal"},
	Size:           Key[policy.Int]{Name: "resources_min.size"},
	Software:       Key[policy.Text]{Name: "resources_min.software"},
	Spriority:      Key[policy.Text]{Name: "resources_min.spriority"},
	SrfsAssist:     Key[policy.Bool]{Name: "resources_min.srfs_assist"},
	SrfsBig:        Key[policy.Size]{Name: "resources_min.srfs_big"},
	SrfsFast:       Key[policy.Size]{Name: "resources_min.srfs_fast"},
	SrfsTmp:        Key[policy.Size]{Name: "resources_min.srfs_tmp"},
	Stagein:        Key[policy.Text]{Name: "resources_min.stagein"},
	Subnode:        Key[policy.Text]{Name: "resources_min.subnode"},
	SubnodeList:    Key[policy.Text]{Name: "resources_min.subnode_list"},
	Taskdistpolicy: Key[policy.Text]{Name: "resources_min.taskdistpolicy"},
	Taskspn:        Key[policy.Int]{Name: "resources_min.taskspn"},
	Template:       Key[policy.Text]{Name: "resources_min.template"},
	Termsig:        Key[policy.Text]{Name: "resources_min.termsig"},
	Termtime:       Key[policy.Text]{Name: "resources_min.termtime"},
	Tid:            Key[policy.Text]{Name: "resources_min.tid"},
	Tokens:         Key[policy.Text]{Name: "resources_min.tokens"},
	Tpn:            Key[policy.Text]{Name: "resources_min.tpn"},
	Trig:           Key[policy.Text]{Name: "resources_min.trig"},
	Trl:            Key[policy.Text]{Name: "resources_min.trl"},
	Var:            Key[policy.Text]{Name: "resources_min.var"},
	Vcores:         Key[policy.Text]{Name: "resources_min.vcores"},
	Vmem:           Key[policy.Size]{Name: "resources_min.vmem"},
	Walltime:       Key[policy.Duration]{Name: "resources_min.walltime"},
	Wcrequeue:      Key[policy.Text]{Name: "resources_min.wcrequeue"},
}

// ResourcesDefault has the keys of resources_default.
var ResourcesDefault = struct {
	Advres         Key[policy.Text]
	Arch           Key[policy.Text]
	Cpaadmincookie Key[policy.Text]
	Cpaalloccookie Key[policy.Text]
	Cpapartitionid Key[policy.Text]
	Cpuclock       Key[policy.Text]
	Cpupercent     Key[policy.Int]
	Cput           Key[policy.Duration]
	Ddisk          Key[policy.Text]
	Deadline       Key[policy.Text]
	Depend         Key[policy.Text]
	Dmem           Key[policy.Text]
	EnergyUsed     Key[policy.Int]
	Epilogue       Key[policy.Text]
	Feature        Key[policy.Text]
	File           Key[policy.Size]
	Flags          Key[policy.Text]
	Gattr          Key[policy.Text]
	Geometry       Key[policy.Text]
	Gmetric        Key[policy.Text]
	Gpus           Key[policy.Int]
	Gres           Key[policy.Text]
	Host           Key[policy.Text]
	Hostlist       Key[policy.Text]
	Image          Key[policy.Text]
	Jgroup         Key[policy.Text]
	Jobflags       Key[policy.Text]
	Latency        Key[policy.Text]
	Loglevel       Key[policy.Text]
	Maxmem         Key[policy.Size]
	Mem            Key[policy.Size]
	Mics           Key[policy.Int]
	Minpreempttime Key[policy.Text]
	Minprocspeed   Key[policy.Text]
	Minwclimit     Key[policy.Text]
	Mpparch        Key[policy.Text]
	Mppdepth       Key[policy.Int]
	Mppe           Key[policy.Int]
	Mpphost        Key[policy.Text]
	Mpplabel       Key[policy.Text]
	Mpplabels      Key[policy.Text]
	Mppmem         Key[policy.Size]
	Mppnodect      Key[policy.Int]
	Mppnodes       Key[policy.Text]
	Mppnppn        Key[policy.Int]
	Mppt           Key[policy.Duration]
	Mpptime        Key[policy.Duration]
	Mppwidth       Key[policy.Int]
	Mta            Key[policy.Int]
	Mtb            Key[policy.Int]
	Mtc            Key[policy.Int]
	Mtd            Key[policy.Int]
	Mte            Key[policy.Int]
	Mtf            Key[policy.Int]
	Mtg            Key[policy.Int]
	Mth            Key[policy.Int]
	Naccesspolicy  Key[policy.Text]
	Nallocpolicy   Key[policy.Text]
	Ncpus          Key[policy.Int]
	Neednodes      Key[policy.Text]
	Nice           Key[policy.Int]
	Nodect         Key[policy.Int]
	Nodemask       Key[policy.Int]
	Nodes          Key[policy.Text]
	Nodeset        Key[policy.Text]
	Opsys          Key[policy.Text]
	Os             Key[policy.Text]
	Other          Key[policy.Text]
	Partition      Key[policy.Text]
	Pcput          Key[policy.Duration]
	PeMask         Key[policy.Text]
	Pf             Key[policy.Size]
	Pmem           Key[policy.Size]
	Pmppt          Key[policy.Duration]
	Ppf            Key[policy.Size]
	Pref           Key[policy.Text]
	Procct         Key[policy.Int]
	Procs          Key[policy.Int]
	ProcsBitmap    Key[policy.Text]
	Prologue       Key[policy.Text]
	Psds           Key[policy.Size]
	Pvmem          Key[policy.Size]
	QOS            Key[policy.Text]
	Queuejob       Key[policy.Text]
	Reqattr        Key[policy.Text]
	Retrycc        Key[policy.Text]
	Retrycount     Key[policy.Text]
	Rmtype         Key[policy.Text]
	Sds            Key[policy.Size]
	Select         Key[policy.Text]
	Sid            Key[policy.Text]
	Signal         Key[policy.Text]
	Size           Key[policy.Int]
	Software       Key[policy.Text]
	Spriority      Key[policy.Text]
	SrfsAssist     Key[policy.Bool]
	SrfsBig        Key[policy.Size]
	SrfsFast       Key[policy.Size]
	SrfsTmp        Key[policy.Size]
	Stagein        Key[policy.Text]
	Subnode        Key[policy.Text]
	SubnodeList    Key[policy.Text]
	Taskdistpolicy Key[policy.Text]
	Taskspn        Key[policy.Int]
	Template       Key[policy.Text]
	Termsig        Key[policy.Text]
	Termtime       Key[policy.Text]
	Tid            Key[policy.Text]
	Tokens         Key[policy.Text]
	Tpn            Key[policy.Text]
	Trig           Key[policy.Text]
	Trl            Key[policy.Text]
	Var            Key[policy.Text]
	Vcores         Key[policy.Text]
	Vmem           Key[policy.Size]
	Walltime       Key[policy.Duration]
	Wcrequeue      Key[policy.Text]
}{
	Advres:         Key[policy.Text]{Name: "resources_default.advres"},
	Arch:           Key[policy.Text]{Name: "resources_default.arch"},
	Cpaadmincookie: Key[policy.Text]{Name: "resources_default.cpaadmincookie"},
	Cpaalloccookie: Key[policy.Text]{Name: "resources_default.cpaalloccookie"},
	Cpapartitionid: Key[policy.Text]{Name: "resources_default.cpapartitionid"},
	Cpuclock:       Key[policy.Text]{Name: "resources_default.cpuclock"},
	Cpupercent:     Key[policy.Int]{Name: "resources_default.cpupercent"},
	Cput:           Key[policy.Duration]{Name: "resources_default.cput"},
	Ddisk:          Key[policy.Text]{Name: "resources_default.ddisk"},
	Deadline:       Key[policy.Text]{Name: "resources_default.deadline"},
	Depend:         Key[policy.Text]{Name: "resources_default.depend"},
	Dmem:           Key[policy.Text]{Name: "resources_default.dmem"},
	EnergyUsed:     Key[policy.Int]{Name: "resources_default.energy_used"},
	Epilogue:       Key[policy.Text]{Name: "resources_default.epilogue"},
	Feature:        Key[policy.Text]{Name: "resources_default.feature"},
	File:           Key[policy.Size]{Name: "resources_default.file"},
	Flags:          Key[policy.Text]{Name: "resources_default.flags"},
	Gattr:          Key[policy.Text]{Name: "resources_default.gattr"},
	Geometry:       Key[policy.Text]{Name: "resources_default.geometry"},
	Gmetric:        Key[policy.Text]{Name: "resources_default.gmetric"},
	Gpus:           Key[policy.Int]{Name: "resources_default.gpus"},
	Gres:           Key[policy.Text]{Name: "resources_default.gres"},
	Host:           Key[policy.Text]{Name: "resources_default.host"},
	Hostlist:       Key[policy.Text]{Name: "resources_default.hostlist"},
	Image:          Key[policy.Text]{Name: "resources_default.image"},
	Jgroup:         Key[policy.Text]{Name: "resources_default.jgroup"},
	Jobflags:       Key[policy.Text]{Name: "resources_default.jobflags"},
	Latency:        Key[policy.Text]{Name: "resources_default.latency"},
	Loglevel:       Key[policy.Text]{Name: "resources_default.loglevel"},
	Maxmem:         Key[policy.Size]{Name: "resources_default.maxmem"},
	Mem:            Key[policy.Size]{Name: "resources_default.mem"},
	Mics:           Key[policy.Int]{Name: "resources_default.mics"},
	Minpreempttime: Key[policy.Text]{Name: "resources_default.minpreempttime"},
	Minprocspeed:   Key[policy.Text]{Name: "resources_default.minprocspeed"},
	Minwclimit:     Key[policy.Text]{Name: "resources_default.minwclimit"},
	Mpparch:        Key[policy.Text]{Name: "resources_default.mpparch"},
	Mppdepth:       Key[policy.Int]{Name: "resources_default.mppdepth"},
	Mppe:           Key[policy.Int]{Name: "resources_default.mppe"},
	Mpphost:        Key[policy.Text]{Name: "resources_default.mpphost"},
	Mpplabel:       Key[policy.Text]{Name: "resources_default.mpplabel"},
	Mpplabels:      Key[policy.Text]{Name: "resources_default.mpplabels"},
	Mppmem:         Key[policy.Size]{Name: "resources_default.mppmem"},
	Mppnodect:      Key[policy.Int]{Name: "resources_default.mppnodect"},
	Mppnodes:       Key[policy.Text]{Name: "resources_default.mppnodes"},
	Mppnppn:        Key[policy.Int]{Name: "resources_default.mppnppn"},
	Mppt:           Key[policy.Duration]{Name: "resources_default.mppt"},
	Mpptime:        Key[policy.Duration]{Name: "resources_default.mpptime"},
	Mppwidth:       Key[policy.Int]{Name: "resources_default.mppwidth"},
	Mta:            Key[policy.Int]{Name: "resources_default.mta"},
	Mtb:            Key[policy.Int]{Name: "resources_default.mtb"},
	Mtc:            Key[policy.Int]{Name: "resources_default.mtc"},
	Mtd:            Key[policy.Int]{Name: "resources_default.mtd"},
	Mte:            Key[policy.Int]{Name: "resources_default.mte"},
	Mtf:            Key[policy.Int]{Name: "resources_default.mtf"},
	Mtg:            Key[policy.Int]{Name: "resources_default.mtg"},
	Mth:            Key[policy.Int]{Name: "resources_default.mth"},
	Naccesspolicy:  Key[policy.Text]{Name: "resources_default.naccesspolicy"},
	Nallocpolicy:   Key[policy.Text]{Name: "resources_default.nallocpolicy"},
	Ncpus:          Key[policy.Int]{Name: "resources_default.ncpus"},
	Neednodes:      Key[policy.Text]{Name: "resources_default.neednodes"},
	Nice:           Key[policy.Int]{Name: "resources_default.nice"},
	Nodect:         Key[policy.Int]{Name: "resources_default.nodect"},
	Nodemask:       Key[policy.Int]{Name: "resources_default.nodemask"},
	Nodes:          Key[policy.Text]{Name: "resources_default.nodes"},
	Nodeset:        Key[policy.Text]{Name: "resources_default.nodeset"},
	Opsys:          Key[policy.Text]{Name: "resources_default.opsys"},
	Os:             Key[policy.Text]{Name: "resources_default.os"},
	Other:          Key[policy.Text]{Name: "resources_default.other"},
	Partition:      Key[policy.Text]{Name: "resources_default.partition"},
	Pcput:          Key[policy.Duration]{Name: "resources_default.pcput"},
	PeMask:         Key[policy.Text]{Name: "resources_default.pe_mask"},
	Pf:             Key[policy.Size]{Name: "resources_default.pf"},
	Pmem:           Key[policy.Size]{Name: "resources_default.pmem"},
	Pmppt:          Key[policy.Duration]{Name: "resources_default.pmppt"},
	Ppf:            Key[policy.Size]{Name: "resources_default.ppf"},
	Pref:           Key[policy.Text]{Name: "resources_default.pref"},
	Procct:         Key[policy.Int]{Name: "resources_default.procct"},
	Procs:          Key[policy.Int]{Name: "resources_default.procs"},
	ProcsBitmap:    Key[policy.Text]{Name: "resources_default.procs_bitmap"},
	Prologue:       Key[policy.Text]{Name: "resources_default.prologue"},
	Psds:           Key[policy.Size]{Name: "resources_default.psds"},
	Pvmem:          Key[policy.Size]{Name: "resources_default.pvmem"},
	QOS:            Key[policy.Text]{Name: "resources_default.qos"},
	Queuejob:       Key[policy.Text]{Name: "resources_default.queuejob"},
	Reqattr:        Key[policy.Text]{Name: "resources_default.reqattr"},
	Retrycc:        Key[policy.Text]{Name: "resources_default.retrycc"},
	Retrycount:     Key[policy.Text]{Name: "resources_default.retrycount"},
	Rmtype:         Key[policy.Text]{Name: "resources_default.rmtype"},
	Sds:            Key[policy.Size]{Name: "resources_default.sds"},
	Select:         Key[policy.Text]{Name: "resources_default.select"},
	Sid:            Key[policy.Text]{Name: "resources_default.sid"},
	Signal:         Key[policy.Text]{Name: "resources_default.signal"},
	Size:           Key[policy.Int]{Name: "resources_default.size"},
	Software:       Key[policy.Text]{Name: "resources_default.software"},
	Spriority:      Key[policy.Text]{Name: "resources_default.spriority"},
	SrfsAssist:     Key[policy.Bool]{Name: "resources_default.srfs_assist"},
	SrfsBig:        Key[policy.Size]{Name: "resources_default.srfs_big"},
	SrfsFast:       Key[policy.Size]{Name: "resources_default.srfs_fast"},
	SrfsTmp:        Key[policy.Size]{Name: "resources_default.srfs_tmp"},
	Stagein:        Key[policy.Text]{Name: "resources_default.stagein"},
	Subnode:        Key[policy.Text]{Name: "resources_default.subnode"},
	SubnodeList:    Key[policy.Text]{Name: "resources_default.subnode_list"},
	Taskdistpolicy: Key[policy.Text]{Name: "resources_default.taskdistpolicy"},
	Taskspn:        Key[policy.Int]{Name: "resources_default.taskspn"},
	Template:       Key[policy.Text]{Name: "resources_default.template"},
	Termsig:        Key[policy.Text]{Name: "resources_default.termsig"},
	Termtime:       Key[policy.Text]{Name: "resources_default.termtime"},
	Tid:            Key[policy.Text]{Name: "resources_default.tid"},
	Tokens:         Key[policy.Text]{Name: "resources_default.tokens"},
	Tpn:            Key[policy.Text]{Name: "resources_default.tpn"},
	Trig:           Key[policy.Text]{Name: "resources_default.trig"},
	Trl:            Key[policy.Text]{Name: "resources_default.trl"},
	Var:            Key[policy.Text]{Name: "resources_default.var"},
	Vcores:         Key[policy.Text]{Name: "resources_default.vcores"},
	Vmem:           Key[policy.Size]{Name: "resources_default.vmem"},
	Walltime:       Key[policy.Duration]{Name: "resources_default.walltime"},
	Wcrequeue:      Key[policy.Text]{Name: "resources_default.wcrequeue"},
}

// ResourcesAvailable has the keys of resources_available.
var ResourcesAvailable = struct {
	Advres         Key[policy.Text]
	Arch           Key[policy.Text]
	Cpaadmincookie Key[policy.Text]
	Cpaalloccookie Key[policy.Text]
	Cpapartitionid Key[policy.Text]
	Cpuclock       Key[policy.Text]
	Cpupercent     Key[policy.Int]
	Cput           Key[policy.Duration]
	Ddisk          Key[policy.Text]
	Deadline       Key[policy.Text]
	Depend         Key[policy.Text]
	Dmem           Key[policy.Text]
	EnergyUsed     Key[policy.Int]
	Epilogue       Key[policy.Text]
	Feature        Key[policy.Text]
	File           Key[policy.Size]
	Flags          Key[policy.Text]
	Gattr          Key[policy.Text]
	Geometry       Key[policy.Text]
	Gmetric        Key[policy.Text]
	Gpus           Key[policy.Int]
	Gres           Key[policy.Text]
	Host           Key[policy.Text]
	Hostlist       Key[policy.Text]
	Image          Key[policy.Text]
	Jgroup         Key[policy.Text]
	Jobflags       Key[policy.Text]
	Latency        Key[policy.Text]
	Loglevel       Key[policy.Text]
	Maxmem         Key[policy.Size]
	Mem            Key[policy.Size]
	Mics           Key[policy.Int]
	Minpreempttime Key[policy.Text]
	Minprocspeed   Key[policy.Text]
	Minwclimit     Key[policy.Text]
	Mpparch        Key[policy.Text]
	Mppdepth       Key[policy.Int]
	Mppe           Key[policy.Int]
	Mpphost        Key[policy.Text]
	Mpplabel       Key[policy.Text]
	Mpplabels      Key[policy.Text]
	Mppmem         Key[policy.Size]
	Mppnodect      Key[policy.Int]
	Mppnodes       Key[policy.Text]
	Mppnppn        Key[policy.Int]
	Mppt           Key[policy.Duration]
	Mpptime        Key[policy.Duration]
	Mppwidth       Key[policy.Int]
	Mta            Key[policy.Int]
	Mtb            Key[policy.Int]
	Mtc            Key[policy.Int]
	Mtd            Key[policy.Int]
	Mte            Key[policy.Int]
	Mtf            Key[policy.Int]
	Mtg            Key[policy.Int]
	Mth            Key[policy.Int]
	Naccesspolicy  Key[policy.Text]
	Nallocpolicy   Key[policy.Text]
	Ncpus          Key[policy.Int]
	Neednodes      Key[policy.Text]
	Nice           Key[policy.Int]
	Nodect         Key[policy.Int]
	Nodemask       Key[policy.Int]
	Nodes          Key[policy.Text]
	Nodeset        Key[policy.Text]
	Opsys          Key[policy.Text]
	Os             Key[policy.Text]
	Other          Key[policy.Text]
	Partition      Key[policy.Text]
	Pcput          Key[policy.Duration]
	PeMask         Key[policy.Text]
	Pf             Key[policy.Size]
	Pmem           Key[policy.Size]
	Pmppt          Key[policy.Duration]
	Ppf            Key[policy.Size]
	Pref           Key[policy.Text]
	Procct         Key[policy.Int]
	Procs          Key[policy.Int]
	ProcsBitmap    Key[policy.Text]
	Prologue       Key[policy.Text]
	Psds           Key[policy.Size]
	Pvmem          Key[policy.Size]
	QOS            Key[policy.Text]
	Queuejob       Key[policy.Text]
	Reqattr        Key[policy.Text]
	Retrycc        Key[policy.Text]
	Retrycount     Key[policy.Text]
	Rmtype         Key[policy.Text]
	Sds            Key[policy.Size]
	Select         Key[policy.Text]
	Sid            Key[policy.Text]
	Signal         Key[policy.Text]
	Size           Key[policy.Int]
	Software       Key[policy.Text]
	Spriority      Key[policy.Text]
	SrfsAssist     Key[policy.Bool]
	SrfsBig        Key[policy.Size]
	SrfsFast       Key[policy.Size]
	SrfsTmp        Key[policy.Size]
	Stagein        Key[policy.Text]
	Subnode        Key[policy.Text]
	SubnodeList    Key[policy.Text]
	Taskdistpolicy Key[policy.Text]
	Taskspn        Key[policy.Int]
	Template       Key[policy.Text]
	Termsig        Key[policy.Text]
	Termtime       Key[policy.Text]
	Tid            Key[policy.Text]
	Tokens         Key[policy.Text]
	Tpn            Key[policy.Text]
	Trig           Key[policy.Text]
	Trl            Key[policy.Text]
	Var            Key[policy.Text]
	Vcores         Key[policy.Text]
	Vmem           Key[policy.Size]
	Walltime       Key[policy.Duration]
	Wcrequeue      Key[policy.Text]
}{
	Advres:         Key[policy.Text]{Name: "resources_available.advres"},
	Arch:           Key[policy.Text]{Name: "resources_available.arch"},
	Cpaadmincookie: Key[policy.Text]{Name: "resources_available.cpaadmincookie"},
	Cpaalloccookie: Key[policy.Text]{Name: "resources_available.cpaalloccookie"},
	Cpapartitionid: Key[policy.Text]{Name: "resources_available.cpapartitionid"},
	Cpuclock:       Key[policy.Text]{Name: "resources_available.cpuclock"},
	Cpupercent:     Key[policy.Int]{Name: "resources_available.cpupercent"},
	Cput:           Key[policy.Duration]{Name: "resources_available.cput"},
	Ddisk:          Key[policy.Text]{Name: "resources_available.ddisk"},
	Deadline:       Key[policy.Text]{Name: "resources_available.deadline"},
	Depend:         Key[policy.Text]{Name: "resources_available.depend"},
	Dmem:           Key[policy.Text]{Name: "resources_available.dmem"},
	EnergyUsed:     Key[policy.Int]{Name: "resources_available.energy_used"},
	Epilogue:       Key[policy.Text]{Name: "resources_available.epilogue"},
	Feature:        Key[policy.Text]{Name: "resources_available.feature"},
	File:           Key[policy.Size]{Name: "resources_available.file"},
	Flags:          Key[policy.Text]{Name: "resources_available.flags"},
	Gattr:          Key[policy.Text]{Name: "resources_available.gattr"},
	Geometry:       Key[policy.Text]{Name: "resources_available.geometry"},
	Gmetric:        Key[policy.Text]{Name: "resources_available.gmetric"},
	Gpus:           Key[policy.Int]{Name: "resources_available.gpus"},
	Gres:           Key[policy.Text]{Name: "resources_available.gres"},
	Host:           Key[policy.Text]{Name: "resources_available.host"},
	Hostlist:       Key[policy.Text]{Name: "resources_available.hostlist"},
	Image:          Key[policy.Text]{Name: "resources_available.image"},
	Jgroup:         Key[policy.Text]{Name: "resources_available.jgroup"},
	Jobflags:       Key[policy.Text]{Name: "resources_available.jobflags"},
	Latency:        Key[policy.Text]{Name: "resources_available.latency"},
	Loglevel:       Key[policy.Text]{Name: "resources_available.loglevel"},
	Maxmem:         Key[policy.Size]{Name: "resources_available.maxmem"},
	Mem:            Key[policy.Size]{Name: "resources_available.mem"},
	Mics:           Key[policy.Int]{Name: "resources_available.mics"},
	Minpreempttime: Key[policy.Text]{Name: "resources_available.minpreempttime"},
	Minprocspeed:   Key[policy.Text]{Name: "resources_available.minprocspeed"},
	Minwclimit:     Key[policy.Text]{Name: "resources_available.minwclimit"},
	Mpparch:        Key[policy.Text]{Name: "resources_available.mpparch"},
	Mppdepth:       Key[policy.Int]{Name: "resources_available.mppdepth"},
	Mppe:           Key[policy.Int]{Name: "resources_available.mppe"},
	Mpphost:        Key[policy.Text]{Name: "resources_available.mpphost"},
	Mpplabel:       Key[policy.Text]{Name: "resources_available.mpplabel"},
	Mpplabels:      Key[policy.Text]{Name: "resources_available.mpplabels"},
	Mppmem:         Key[policy.Size]{Name: "resources_available.mppmem"},
	Mppnodect:      Key[policy.Int]{Name: "resources_available.mppnodect"},
	Mppnodes:       Key[policy.Text]{Name: "resources_available.mppnodes"},
	Mppnppn:        Key[policy.Int]{Name: "resources_available.mppnppn"},
	Mppt:           Key[policy.Duration]{Name: "resources_available.mppt"},
	Mpptime:        Key[policy.Duration]{Name: "resources_available.mpptime"},
	Mppwidth:       Key[policy.Int]{Name: "resources_available.mppwidth"},
	Mta:            Key[policy.Int]{Name: "resources_available.mta"},
	Mtb:            Key[policy.Int]{Name: "resources_available.mtb"},
	Mtc:            Key[policy.Int]{Name: "resources_available.mtc"},
	Mtd:            Key[policy.Int]{Name: "resources_available.mtd"},
	Mte:            Key[policy.Int]{Name: "resources_available.mte"},
	Mtf:            Key[policy.Int]{Name: "resources_available.mtf"},
	Mtg:            Key[policy.Int]{Name: "resources_available.mtg"},
	Mth:            Key[policy.Int]{Name: "resources_available.mth"},
	Naccesspolicy:  Key[policy.Text]{Name: "resources_available.naccesspolicy"},
	Nallocpolicy:   Key[policy.Text]{Name: "resources_available.nallocpolicy"},
	Ncpus:          Key[policy.Int]{Name: "resources_available.ncpus"},
	Neednodes:      Key[policy.Text]{Name: "resources_available.neednodes"},
	Nice:           Key[policy.Int]{Name: "resources_available.nice"},
	Nodect:         Key[policy.Int]{Name: "resources_available.nodect"},
	Nodemask:       Key[policy.Int]{Name: "resources_available.nodemask"},
	Nodes:          Key[policy.Text]{Name: "resources_available.nodes"},
	Nodeset:        Key[policy.Text]{Name: "resources_available.nodeset"},
	Opsys:          Key[policy.Text]{Name: "resources_available.opsys"},
	Os:             Key[policy.Text]{Name: "resources_available.os"},
	Other:          Key[policy.Text]{Name: "resources_available.other"},
	Partition:      Key[policy.Text]{Name: "resources_available.partition"},
	Pcput:          Key[policy.Duration]{Name: "resources_available.pcput"},
	PeMask:         Key[policy.Text]{Name: "resources_available.pe_mask"},
	Pf:             Key[policy.Size]{Name: "resources_available.pf"},
	Pmem:           Key[policy.Size]{Name: "resources_available.pmem"},
	Pmppt:          Key[policy.Duration]{Name: "resources_available.pmppt"},
	Ppf:            Key[policy.Size]{Name: "resources_available.ppf"},
	Pref:           Key[policy.Text]{Name: "resources_available.pref"},
	Procct:         Key[policy.Int]{Name: "resources_available.procct"},
	Procs:          Key[policy.Int]{Name: "resources_available.procs"},
	ProcsBitmap:    Key[policy.Text]{Name: "resources_available.procs_bitmap"},
	Prologue:       Key[policy.Text]{Name: "resources_available.prologue"},
	Psds:           Key[policy.Size]{Name: "resources_available.psds"},
	Pvmem:          Key[policy.Size]{Name: "resources_available.pvmem"},
	QOS:            Key[policy.Text]{Name: "resources_available.qos"},
	Queuejob:       Key[policy.Text]{Name: "resources_available.queuejob"},
	Reqattr:        Key[policy.Text]{Name: "resources_available.reqattr"},
	Retrycc:        Key[policy.Text]{Name: "resources_available.retrycc"},
	Retrycount:     Key[policy.Text]{Name: "resources_available.retrycount"},
	Rmtype:         Key[policy.Text]{Name: "resources_available.rmtype"},
	Sds:            Key[policy.Size]{Name: "resources_available.sds"},
	Select:         Key[policy.Text]{Name: "resources_available.select"},
	Sid:            Key[policy.Text]{Name: "resources_available.sid"},
	Signal:         Key[policy.Text]{Name: "resources_available.signal"},
	Size:           Key[policy.Int]{Name: "resources_available.size"},
	Software:       Key[policy.Text]{Name: "resources_available.software"},
	Spriority:      Key[policy.Text]{Name: "resources_available.spriority"},
	SrfsAssist:     Key[policy.Bool]{Name: "resources_available.srfs_assist"},
	SrfsBig:        Key[policy.Size]{Name: "resources_available.srfs_big"},
	SrfsFast:       Key[policy.Size]{Name: "resources_available.srfs_fast"},
	SrfsTmp:        Key[policy.Size]{Name: "resources_available.srfs_tmp"},
	Stagein:        Key[policy.Text]{Name: "resources_available.stagein"},
	Subnode:        Key[policy.Text]{Name: "resources_available.subnode"},
	SubnodeList:    Key[policy.Text]{Name: "resources_available.subnode_list"},
	Taskdistpolicy: Key[policy.Text]{Name: "resources_available.taskdistpolicy"},
	Taskspn:        Key[policy.Int]{Name: "resources_available.taskspn"},
	Template:       Key[policy.Text]{Name: "resources_available.template"},
	Termsig:        Key[policy.Text]{Name: "resources_available.termsig"},
	Termtime:       Key[policy.Text]{Name: "resources_available.termtime"},
	Tid:            Key[policy.Text]{Name: "resources_available.tid"},
	Tokens:         Key[policy.Text]{Name: "resources_available.tokens"},
	Tpn:            Key[policy.Text]{Name: "resources_available.tpn"},
	Trig:           Key[policy.Text]{Name: "resources_available.trig"},
	Trl:            Key[policy.Text]{Name: "resources_available.trl"},
	Var:            Key[policy.Text]{Name: "resources_available.var"},
	Vcores:         Key[policy.Text]{Name: "resources_available.vcores"},
	Vmem:           Key[policy.Size]{Name: "resources_available.vmem"},
	Walltime:       Key[policy.Duration]{Name: "resources_available.walltime"},
	Wcrequeue:      Key[policy.Text]{Name: "resources_available.wcrequeue"},
}

// MOM has the keys of the parameters of pbs_mom.
var MOM = struct {
	AliasServerName         Key[policy.Text]
	AllocParCmd             Key[policy.Text]
	ApbasilPath             Key[policy.Text]
	ApbasilProtocol         Key[policy.Text]
	AttemptToMakeDir        Key[policy.Bool]
	AutoIdealLoad           Key[policy.Text]
	AutoMaxLoad             Key[policy.Text]
	CheckPollTime           Key[policy.Int]
	CheckpointInterval      Key[policy.Int]
	CheckpointRunExe        Key[policy.Text]
	CheckpointScript        Key[policy.Text]
	Clienthost              Key[policy.List]
	Configversion           Key[policy.Text]
	Cputmult                Key[policy.Float]
	CrayCheckRur            Key[policy.Bool]
	CudaVisibleDevices      Key[policy.Bool]
	DownOnError             Key[policy.Bool]
	Enablemomrestart        Key[policy.Bool]
	ExecWithExec            Key[policy.Bool]
	ExtPwdRetry             Key[policy.Int]
	ForceOverwrite          Key[policy.Bool]
	IdealLoad               Key[policy.Float]
	Igncput                 Key[policy.Bool]
	Ignmem                  Key[policy.Bool]
	Ignvmem                 Key[policy.Bool]
	Ignwalltime             Key[policy.Bool]
	JobExitWaitTime         Key[policy.Int]
	JobOomScoreAdjust       Key[policy.Int]
	JobOutputFileUmask      Key[policy.Text]
	JobStarter              Key[policy.Text]
	JobdirectorySticky      Key[policy.Bool]
	Jobstartblocktime       Key[policy.Int]
	LogDirectory            Key[policy.Text]
	LogFileMaxSize          Key[policy.Int]
	LogFileRollDepth        Key[policy.Int]
	LogFileSuffix           Key[policy.Text]
	LogKeepDays             Key[policy.Int]
	Logevent                Key[policy.Text]
	LoginNode               Key[policy.Bool]
	Loglevel                Key[policy.Int]
	MaxConnTimeoutMicroSec  Key[policy.Int]
	MaxJoinJobWaitTime      Key[policy.Int]
	MaxLoad                 Key[policy.Float]
	MaxPhysicalMemory       Key[policy.Text]
	MaxSwapMemory           Key[policy.Text]
	MaxUpdatesBeforeSending Key[policy.Int]
	MemoryPressureDuration  Key[policy.Int]
	MemoryPressureThreshold Key[policy.Int]
	MOMHierarchyRetryTime   Key[policy.Int]
	MOMHost                 Key[policy.Text]
	MOMOomImmunize          Key[policy.Bool]
	NodeCheckInterval       Key[policy.Text]
	NodeCheckOnJobEnd       Key[policy.Bool]
	NodeCheckOnJobStart     Key[policy.Bool]
	NodeCheckScript         Key[policy.Text]
	NodefileSuffix          Key[policy.Text]
	NospoolDirList          Key[policy.Text]
	Pbsclient               Key[policy.List]
	Pbsserver               Key[policy.List]
	Preexec                 Key[policy.Text]
	PresetupPrologue        Key[policy.Text]
	Prologalarm             Key[policy.Int]
	RcpCmd                  Key[policy.Text]
	Rcpcmd                  Key[policy.Text]
	ReducePrologChecks      Key[policy.Bool]
	RejectJobSubmission     Key[policy.Bool]
	RemoteCheckpointDirs    Key[policy.Text]
	RemoteReconfig          Key[policy.Bool]
	ReporterMOM             Key[policy.Bool]
	ResendJoinJobWaitTime   Key[policy.Int]
	RestartScript           Key[policy.Text]
	Restricted              Key[policy.List]
	SourceLoginBatch        Key[policy.Bool]
	SourceLoginInteractive  Key[policy.Bool]
	SpoolAsFinalName        Key[policy.Bool]
	StatusUpdateTime        Key[policy.Int]
	ThreadUnlinkCalls       Key[policy.Bool]
	Timeout                 Key[policy.Int]
	Tmpdir                  Key[policy.Text]
	UseSmt                  Key[policy.Bool]
	Usecp                   Key[policy.List]
	Varattr                 Key[policy.List]
	Wallmult                Key[policy.Float]
	Xauthpath               Key[policy.Text]
}{
	AliasServerName:         Key[policy.Text]{Name: "$alias_server_name"},
	AllocParCmd:             Key[policy.Text]{Name: "$alloc_par_cmd"},
	ApbasilPath:             Key[policy.Text]{Name: "$apbasil_path"},
	ApbasilProtocol:         Key[policy.Text]{Name: "$apbasil_protocol"},
	AttemptToMakeDir:        Key[policy.Bool]{Name: "$attempt_to_make_dir"},
	AutoIdealLoad:           Key[policy.Text]{Name: "$auto_ideal_load"},
	AutoMaxLoad:             Key[policy.Text]{Name: "$auto_max_load"},
	CheckPollTime:           Key[policy.Int]{Name: "$check_poll_time"},
	CheckpointInterval:      Key[policy.Int]{Name: "$checkpoint_interval"},
	CheckpointRunExe:        Key[policy.Text]{Name: "$checkpoint_run_exe"},
	CheckpointScript:        Key[policy.Text]{Name: "$checkpoint_script"},
	Clienthost:              Key[policy.List]{Name: "$clienthost"},
	Configversion:           Key[policy.Text]{Name: "$configversion"},
	Cputmult:                Key[policy.Float]{Name: "$cputmult"},
	CrayCheckRur:            Key[policy.Bool]{Name: "$cray_check_rur"},
	CudaVisibleDevices:      Key[policy.Bool]{Name: "$cuda_visible_devices"},
	DownOnError:             Key[policy.Bool]{Name: "$down_on_error"},
	Enablemomrestart:        Key[policy.Bool]{Name: "$enablemomrestart"},
	ExecWithExec:            Key[policy.Bool]{Name: "$exec_with_exec"},
	ExtPwdRetry:             Key[policy.Int]{Name: "$ext_pwd_retry"},
	ForceOverwrite:          Key[policy.Bool]{Name: "$force_overwrite"},
	IdealLoad:               Key[policy.Float]{Name: "$ideal_load"},
	Igncput:                 Key[policy.Bool]{Name: "$igncput"},
	Ignmem:                  Key[policy.Bool]{Name: "$ignmem"},
	Ignvmem:                 Key[policy.Bool]{Name: "$ignvmem"},
	Ignwalltime:             Key[policy.Bool]{Name: "$ignwalltime"},
	JobExitWaitTime:         Key[policy.Int]{Name: "$job_exit_wait_time"},
	JobOomScoreAdjust:       Key[policy.Int]{Name: "$job_oom_score_adjust"},
	JobOutputFileUmask:      Key[policy.Text]{Name: "$job_output_file_umask"},
	JobStarter:              Key[policy.Text]{Name: "$job_starter"},
	JobdirectorySticky:      Key[policy.Bool]{Name: "$jobdirectory_sticky"},
	Jobstartblocktime:       Key[policy.Int]{Name: "$jobstartblocktime"},
	LogDirectory:            Key[policy.Text]{Name: "$log_directory"},
	LogFileMaxSize:          Key[policy.Int]{Name: "$log_file_max_size"},
	LogFileRollDepth:        Key[policy.Int]{Name: "$log_file_roll_depth"},
	LogFileSuffix:           Key[policy.Text]{Name: "$log_file_suffix"},
	LogKeepDays:             Key[policy.Int]{Name: "$log_keep_days"},
	Logevent:                Key[policy.Text]{Name: "$logevent"},
	LoginNode:               Key[policy.Bool]{Name: "$login_node"},
	Loglevel:                Key[policy.Int]{Name: "$loglevel"},
	MaxConnTimeoutMicroSec:  Key[policy.Int]{Name: "$max_conn_timeout_micro_sec"},
	MaxJoinJobWaitTime:      Key[policy.Int]{Name: "$max_join_job_wait_time"},
	MaxLoad:                 Key[policy.Float]{Name: "$max_load"},
	MaxPhysicalMemory:       Key[policy.Text]{Name: "$max_physical_memory"},
	MaxSwapMemory:           Key[policy.Text]{Name: "$max_swap_memory"},
	MaxUpdatesBeforeSending: Key[policy.Int]{Name: "$max_updates_before_sending"},
	MemoryPressureDuration:  Key[policy.Int]{Name: "$memory_pressure_duration"},
	MemoryPressureThreshold: Key[policy.Int]{Name: "$memory_pressure_threshold"},
	MOMHierarchyRetryTime:   Key[policy.Int]{Name: "$mom_hierarchy_retry_time"},
	MOMHost:                 Key[policy.Text]{Name: "$mom_host"},
	MOMOomImmunize:          Key[policy.Bool]{Name: "$mom_oom_immunize"},
	NodeCheckInterval:       Key[policy.Text]{Name: "$node_check_interval"},
	NodeCheckOnJobEnd:       Key[policy.Bool]{Name: "$node_check_on_job_end"},
	NodeCheckOnJobStart:     Key[policy.Bool]{Name: "$node_check_on_job_start"},
	NodeCheckScript:         Key[policy.Text]{Name: "$node_check_script"},
	NodefileSuffix:          Key[policy.Text]{Name: "$nodefile_suffix"},
	NospoolDirList:          Key[policy.Text]{Name: "$nospool_dir_list"},
	Pbsclient:               Key[policy.List]{Name: "$pbsclient"},
	Pbsserver:               Key[policy.List]{Name: "$pbsserver"},
	Preexec:                 Key[policy.Text]{Name: "$preexec"},
	PresetupPrologue:        Key[policy.Text]{Name: "$presetup_prologue"},
	Prologalarm:             Key[policy.Int]{Name: "$prologalarm"},
	RcpCmd:                  Key[policy.Text]{Name: "$rcp_cmd"},
	Rcpcmd:                  Key[policy.Text]{Name: "$rcpcmd"},
	ReducePrologChecks:      Key[policy.Bool]{Name: "$reduce_prolog_checks"},
	RejectJobSubmission:     Key[policy.Bool]{Name: "$reject_job_submission"},
	RemoteCheckpointDirs:    Key[policy.Text]{Name: "$remote_checkpoint_dirs"},
	RemoteReconfig:          Key[policy.Bool]{Name: "$remote_reconfig"},
	ReporterMOM:             Key[policy.Bool]{Name: "$reporter_mom"},
	ResendJoinJobWaitTime:   Key[policy.Int]{Name: "$resend_join_job_wait_time"},
	RestartScript:           Key[policy.Text]{Name: "$restart_script"},
	Restricted:              Key[policy.List]{Name: "$restricted"},
	SourceLoginBatch:        Key[policy.Bool]{Name: "$source_login_batch"},
	SourceLoginInteractive:  Key[policy.Bool]{Name: "$source_login_interactive"},
	SpoolAsFinalName:        Key[policy.Bool]{Name: "$spool_as_final_name"},
	StatusUpdateTime:        Key[policy.Int]{Name: "$status_update_time"},
	ThreadUnlinkCalls:       Key[policy.Bool]{Name: "$thread_unlink_calls"},
	Timeout:                 Key[policy.Int]{Name: "$timeout"},
	Tmpdir:                  Key[policy.Text]{Name: "$tmpdir"},
	UseSmt:                  Key[policy.Bool]{Name: "$use_smt"},
	Usecp:                   Key[policy.List]{Name: "$usecp"},
	Varattr:                 Key[policy.List]{Name: "$varattr"},
	Wallmult:                Key[policy.Float]{Name: "$wallmult"},
	Xauthpath:               Key[policy.Text]{Name: "$xauthpath"},
}

// Maui has the keys of the parameters of maui.cfg.
var Maui = struct {
	AccountCap                Key[policy.Int]
	AccountWeight             Key[policy.Int]
	Admin1                    Key[policy.List]
	Admin2                    Key[policy.List]
	Admin3                    Key[policy.List]
	Admin4                    Key[policy.List]
	AdminHosts                Key[policy.List]
	AllocLocalityPolicy       Key[policy.Text]
	APIFailureThreshhold      Key[policy.Int]
	BackfillDepth             Key[policy.Int]
	BackfillMaxSchedules      Key[policy.Int]
	BackfillMetric            Key[policy.Text]
	BackfillPolicy            Key[policy.Text]
	BankDeferOnJobFailure     Key[policy.Bool]
	BFChunkDuration           Key[policy.Duration]
	BFChunkSize               Key[policy.Int]
	BFPriorityPolicy          Key[policy.Text]
	BypassCap                 Key[policy.Int]
	BypassWeight              Key[policy.Int]
	CheckpointExpirationTime  Key[policy.Duration]
	CheckpointFile            Key[policy.Text]
	CheckpointInterval        Key[policy.Duration]
	ClassCap                  Key[policy.Int]
	ClassWeight               Key[policy.Int]
	ClientTimeout             Key[policy.Duration]
	ComInterFrameCost         Key[policy.Float]
	ComIntraFrameCost         Key[policy.Float]
	CredCap                   Key[policy.Int]
	CredWeight                Key[policy.Int]
	DefaultClassList          Key[policy.List]
	DefaultDomain             Key[policy.Text]
	DeferCount                Key[policy.Int]
	DeferStartCount           Key[policy.Int]
	DeferTime                 Key[policy.Duration]
	DirectoryServer           Key[policy.Text]
	DiskCap                   Key[policy.Int]
	DiskWeight                Key[policy.Int]
	DisplayFlags              Key[policy.List]
	EnableMultiNodeJobs       Key[policy.Bool]
	EnableMultiReqJobs        Key[policy.Bool]
	EnableNegJobPriority      Key[policy.Bool]
	EventServer               Key[policy.Text]
	FeatureNodeTypeHeader     Key[policy.Text]
	FeaturePartitionHeader    Key[policy.Text]
	FeatureProcSpeedHeader    Key[policy.Text]
	FeedbackProgram           Key[policy.Text]
	FSAccountCap              Key[policy.Int]
	FSAccountWeight           Key[policy.Int]
	FSCap                     Key[policy.Int]
	FSClassCap                Key[policy.Int]
	FSClassWeight             Key[policy.Int]
	FSDecay                   Key[policy.Float]
	FSDepth                   Key[policy.Int]
	FSGroupCap                Key[policy.Int]
	FSGroupWeight             Key[policy.Int]
	FSInterval                Key[policy.Duration]
	FSPolicy                  Key[policy.Text]
	FSQOSCap                  Key[policy.Int]
	FSQOSWeight               Key[policy.Int]
	FSSecondaryGroups         Key[policy.Bool]
	FSUserCap                 Key[policy.Int]
	FSUserWeight              Key[policy.Int]
	FSWeight                  Key[policy.Int]
	GroupCap                  Key[policy.Int]
	GroupWeight               Key[policy.Int]
	IgnPBSGroupList           Key[policy.Bool]
	JobAggregationTime        Key[policy.Duration]
	JobMaxOverrun             Key[policy.Duration]
	JobMaxStartTime           Key[policy.Duration]
	JobNodeMatchPolicy        Key[policy.List]
	JobPrioAccrualPolicy      Key[policy.Text]
	JobPurgeTime              Key[policy.Duration]
	LockFile                  Key[policy.Text]
	LogDir                    Key[policy.Text]
	LogFacility               Key[policy.List]
	LogFile                   Key[policy.Text]
	LogFileMaxSize            Key[policy.Int]
	LogFileRollDepth          Key[policy.Int]
	LogLevel                  Key[policy.Int]
	MaxSleepIteration         Key[policy.Int]
	MCSocketProtocol          Key[policy.Text]
	MemCap                    Key[policy.Int]
	MemWeight                 Key[policy.Int]
	NodeAccessPolicy          Key[policy.Text]
	NodeAllocationPolicy      Key[policy.Text]
	NodeAllocMaxPS            Key[policy.Bool]
	NodeAvailabilityPolicy    Key[policy.List]
	NodeCap                   Key[policy.Int]
	NodeCPUOvercommitFactor   Key[policy.Float]
	NodeLoadPolicy            Key[policy.Text]
	NodeMaxLoad               Key[policy.Float]
	NodeMemOvercommitFactor   Key[policy.Float]
	NodePollFrequency         Key[policy.Int]
	NodePurgeTime             Key[policy.Duration]
	NodeSetAttribute          Key[policy.Text]
	NodeSetDelay              Key[policy.Duration]
	NodeSetList               Key[policy.List]
	NodeSetPolicy             Key[policy.Text]
	NodeSetPriorityType       Key[policy.Text]
	NodeSetTolerance          Key[policy.Float]
	NodeSyncTime              Key[policy.Duration]
	NodeUntrackedLoadFactor   Key[policy.Float]
	NodeWeight                Key[policy.Int]
	NotificationInterval      Key[policy.Duration]
	NotificationProgram       Key[policy.Text]
	PECap                     Key[policy.Int]
	PEWeight                  Key[policy.Int]
	PlotMaxProc               Key[policy.Int]
	PlotMaxTime               Key[policy.Duration]
	PlotMinProc               Key[policy.Int]
	PlotMinTime               Key[policy.Duration]
	PlotProcScale             Key[policy.Int]
	PlotTimeScale             Key[policy.Int]
	PreemptPolicy             Key[policy.Text]
	ProcCap                   Key[policy.Int]
	ProcWeight                Key[policy.Int]
	PSCap                     Key[policy.Int]
	PSWeight                  Key[policy.Int]
	QOSCap                    Key[policy.Int]
	QOSWeight                 Key[policy.Int]
	QueueTimeCap              Key[policy.Int]
	QueueTimeWeight           Key[policy.Int]
	RejectNegPrioJobs         Key[policy.Bool]
	ResCap                    Key[policy.Int]
	ResCtlPolicy              Key[policy.Text]
	ResDepth                  Key[policy.Int]
	ReservationDepth          Key[policy.Int]
	ReservationPolicy         Key[policy.Text]
	ReservationQOSList        Key[policy.List]
	ReservationRetryTime      Key[policy.Duration]
	ReservationThresholdType  Key[policy.Text]
	ReservationThresholdValue Key[policy.Int]
	ResourceLimitPolicy       Key[policy.List]
	ResWeight                 Key[policy.Int]
	RMPollInterval            Key[policy.Duration]
	ServerHost                Key[policy.Text]
	ServerMode                Key[policy.Text]
	ServerName                Key[policy.Text]
	ServerPort                Key[policy.Int]
	ServiceWCap               Key[policy.Int]
	ServiceWeight             Key[policy.Int]
	SimAutoShutdown           Key[policy.Bool]
	SimComRate                Key[policy.Float]
	SimDefaultJobFlags        Key[policy.List]
	SimExitIteration          Key[policy.Int]
	SimFlags                  Key[policy.List]
	SimIgnoreJobFlags         Key[policy.List]
	SimInitialQueueDepth      Key[policy.Int]
	SimJobSubmissionPolicy    Key[policy.Text]
	SimNodeConfiguration      Key[policy.Text]
	SimNodeCount              Key[policy.Int]
	SimRandomizeJobSize       Key[policy.Bool]
	SimResourceTraceFile      Key[policy.Text]
	SimScaleJobRunTime        Key[policy.Bool]
	SimStartTime              Key[policy.Duration]
	SimStopIteration          Key[policy.Int]
	SimWCAccuracy             Key[policy.Float]
	SimWCAccuracyChange       Key[policy.Float]
	SimWCScalingPercent       Key[policy.Int]
	SimWorkloadTraceFile      Key[policy.Text]
	SPViolationCap            Key[policy.Int]
	SPViolationWeight         Key[policy.Int]
	StatDir                   Key[policy.Text]
	StepCount                 Key[policy.Int]
	SwapCap                   Key[policy.Int]
	SwapWeight                Key[policy.Int]
	SystemMaxJobWalltime      Key[policy.Duration]
	SystemMaxProcPerJob       Key[policy.Int]
	SystemMaxProcSecondPerJob Key[policy.Int]
	TargetCap                 Key[policy.Int]
	TargetQueueTimeCap        Key[policy.Int]
	TargetQueueTimeWeight     Key[policy.Int]
	TargetWeight              Key[policy.Int]
	TargetXFactorCap          Key[policy.Int]
	TargetXFactorWeight       Key[policy.Int]
	TaskDistributionPolicy    Key[policy.Text]
	ToolsDir                  Key[policy.Text]
	TrapFunction              Key[policy.Text]
	TrapJob                   Key[policy.Text]
	TrapNode                  Key[policy.Text]
	TrapRes                   Key[policy.Text]
	UsageExecutionTimeWeight  Key[policy.Int]
	UsageWeight               Key[policy.Int]
	UseJobRegex               Key[policy.Bool]
	UserCap                   Key[policy.Int]
	UserWeight                Key[policy.Int]
	UseSyslog                 Key[policy.Bool]
	UseSystemQueueTime        Key[policy.Bool]
	WalltimeCap               Key[policy.Int]
	WalltimeWeight            Key[policy.Int]
	XFactorCap                Key[policy.Int]
	XFactorWeight             Key[policy.Int]
	XFMinWCLimit              Key[policy.Duration]
}{
	AccountCap:                Key[policy.Int]{Name: "ACCOUNTCAP", Default: 0},
	AccountWeight:             Key[policy.Int]{Name: "ACCOUNTWEIGHT", Default: 0},
	Admin1:                    Key[policy.List]{Name: "ADMIN1", Default: policy.List{"loadl"}},
	Admin2:                    Key[policy.List]{Name: "ADMIN2"},
	Admin3:                    Key[policy.List]{Name: "ADMIN3"},
	Admin4:                    Key[policy.List]{Name: "ADMIN4"},
	AdminHosts:                Key[policy.List]{Name: "ADMINHOSTS", Default: policy.List{"ALL"}},
	AllocLocalityPolicy:       Key[policy.Text]{Name: "ALLOCLOCALITYPOLICY"},
	APIFailureThreshhold:      Key[policy.Int]{Name: "APIFAILURETHRESHHOLD", Default: 6},
	BackfillDepth:             Key[policy.Int]{Name: "BACKFILLDEPTH", Default: 0},
	BackfillMaxSchedules:      Key[policy.Int]{Name: "BACKFILLMAXSCHEDULES", Default: 10000},
	BackfillMetric:            Key[policy.Text]{Name: "BACKFILLMETRIC", Default: "PROCS"},
	BackfillPolicy:            Key[policy.Text]{Name: "BACKFILLPOLICY", Default: "FIRSTFIT"},
	BankDeferOnJobFailure:     Key[policy.Bool]{Name: "BANKDEFERONJOBFAILURE", Default: false},
	BFChunkDuration:           Key[policy.Duration]{Name: "BFCHUNKDURATION", Default: 0},
	BFChunkSize:               Key[policy.Int]{Name: "BFCHUNKSIZE", Default: 0},
	BFPriorityPolicy:          Key[policy.Text]{Name: "BFPRIORITYPOLICY"},
	BypassCap:                 Key[policy.Int]{Name: "BYPASSCAP", Default: 0},
	BypassWeight:              Key[policy.Int]{Name: "BYPASSWEIGHT", Default: 0},
	CheckpointExpirationTime:  Key[policy.Duration]{Name: "CHECKPOINTEXPIRATIONTIME", Default: 300000},
	CheckpointFile:            Key[policy.Text]{Name: "CHECKPOINTFILE", Default: "<home>/maui.ck"},
	CheckpointInterval:        Key[policy.Duration]{Name: "CHECKPOINTINTERVAL", Default: 300},
	ClassCap:                  Key[policy.Int]{Name: "CLASSCAP", Default: 0},
	ClassWeight:               Key[policy.Int]{Name: "CLASSWEIGHT", Default: 0},
	ClientTimeout:             Key[policy.Duration]{Name: "CLIENTTIMEOUT"},
	ComInterFrameCost:         Key[policy.Float]{Name: "COMINTERFRAMECOST", Default: 0.3},
	ComIntraFrameCost:         Key[policy.Float]{Name: "COMINTRAFRAMECOST", Default: 0.3},
	CredCap:                   Key[policy.Int]{Name: "CREDCAP", Default: 0},
	CredWeight:                Key[policy.Int]{Name: "CREDWEIGHT", Default: 1},
	DefaultClassList:          Key[policy.List]{Name: "DEFAULTCLASSLIST", Default: policy.List{"[DEFAULT:1]"}},
	DefaultDomain:             Key[policy.Text]{Name: "DEFAULTDOMAIN"},
	DeferCount:                Key[policy.Int]{Name: "DEFERCOUNT", Default: 24},
	DeferStartCount:           Key[policy.Int]{Name: "DEFERSTARTCOUNT", Default: 1},
	DeferTime:                 Key[policy.Duration]{Name: "DEFERTIME", Default: 3600},
	DirectoryServer:           Key[policy.Text]{Name: "DIRECTORYSERVER"},
	DiskCap:                   Key[policy.Int]{Name: "DISKCAP", Default: 0},
	DiskWeight:                Key[policy.Int]{Name: "DISKWEIGHT", Default: 0},
	DisplayFlags:              Key[policy.List]{Name: "DISPLAYFLAGS"},
	EnableMultiNodeJobs:       Key[policy.Bool]{Name: "ENABLEMULTINODEJOBS", Default: true},
	EnableMultiReqJobs:        Key[policy.Bool]{Name: "ENABLEMULTIREQJOBS", Default: false},
	EnableNegJobPriority:      Key[policy.Bool]{Name: "ENABLENEGJOBPRIORITY", Default: false},
	EventServer:               Key[policy.Text]{Name: "EVENTSERVER"},
	FeatureNodeTypeHeader:     Key[policy.Text]{Name: "FEATURENODETYPEHEADER"},
	FeaturePartitionHeader:    Key[policy.Text]{Name: "FEATUREPARTITIONHEADER"},
	FeatureProcSpeedHeader:    Key[policy.Text]{Name: "FEATUREPROCSPEEDHEADER"},
	FeedbackProgram:           Key[policy.Text]{Name: "FEEDBACKPROGRAM"},
	FSAccountCap:              Key[policy.Int]{Name: "FSACCOUNTCAP", Default: 0},
	FSAccountWeight:           Key[policy.Int]{Name: "FSACCOUNTWEIGHT", Default: 0},
	FSCap:                     Key[policy.Int]{Name: "FSCAP", Default: 0},
	FSClassCap:                Key[policy.Int]{Name: "FSCLASSCAP", Default: 0},
	FSClassWeight:             Key[policy.Int]{Name: "FSCLASSWEIGHT", Default: 0},
	FSDecay:                   Key[policy.Float]{Name: "FSDECAY", Default: 1},
	FSDepth:                   Key[policy.Int]{Name: "FSDEPTH", Default: 8},
	FSGroupCap:                Key[policy.Int]{Name: "FSGROUPCAP", Default: 0},
	FSGroupWeight:             Key[policy.Int]{Name: "FSGROUPWEIGHT", Default: 0},
	FSInterval:                Key[policy.Duration]{Name: "FSINTERVAL", Default: 43200},
	FSPolicy:                  Key[policy.Text]{Name: "FSPOLICY"},
	FSQOSCap:                  Key[policy.Int]{Name: "FSQOSCAP", Default: 0},
	FSQOSWeight:               Key[policy.Int]{Name: "FSQOSWEIGHT", Default: 0},
	FSSecondaryGroups:         Key[policy.Bool]{Name: "FSSECONDARYGROUPS", Default: false},
	FSUserCap:                 Key[policy.Int]{Name: "FSUSERCAP", Default: 0},
	FSUserWeight:              Key[policy.Int]{Name: "FSUSERWEIGHT", Default: 0},
	FSWeight:                  Key[policy.Int]{Name: "FSWEIGHT", Default: 1},
	GroupCap:                  Key[policy.Int]{Name: "GROUPCAP", Default: 0},
	GroupWeight:               Key[policy.Int]{Name: "GROUPWEIGHT", Default: 0},
	IgnPBSGroupList:           Key[policy.Bool]{Name: "IGNPBSGROUPLIST", Default: false},
	JobAggregationTime:        Key[policy.Duration]{Name: "JOBAGGREGATIONTIME", Default: 0},
	JobMaxOverrun:             Key[policy.Duration]{Name: "JOBMAXOVERRUN", Default: 600},
	JobMaxStartTime:           Key[policy.Duration]{Name: "JOBMAXSTARTTIME", Default: policy.Forever},
	JobNodeMatchPolicy:        Key[policy.List]{Name: "JOBNODEMATCHPOLICY"},
	JobPrioAccrualPolicy:      Key[policy.Text]{Name: "JOBPRIOACCRUALPOLICY", Default: "QUEUEPOLICY"},
	JobPurgeTime:              Key[policy.Duration]{Name: "JOBPURGETIME", Default: 0},
	LockFile:                  Key[policy.Text]{Name: "LOCKFILE", Default: "<home>/maui.pid"},
	LogDir:                    Key[policy.Text]{Name: "LOGDIR", Default: "<home>/log/"},
	LogFacility:               Key[policy.List]{Name: "LOGFACILITY", Default: policy.List{"fALL"}},
	LogFile:                   Key[policy.Text]{Name: "LOGFILE"},
	LogFileMaxSize:            Key[policy.Int]{Name: "LOGFILEMAXSIZE", Default: 1000000},
	LogFileRollDepth:          Key[policy.Int]{Name: "LOGFILEROLLDEPTH", Default: 1},
	LogLevel:                  Key[policy.Int]{Name: "LOGLEVEL", Default: 0},
	MaxSleepIteration:         Key[policy.Int]{Name: "MAXSLEEPITERATION", Default: 1},
	MCSocketProtocol:          Key[policy.Text]{Name: "MCSOCKETPROTOCOL"},
	MemCap:                    Key[policy.Int]{Name: "MEMCAP", Default: 0},
	MemWeight:                 Key[policy.Int]{Name: "MEMWEIGHT", Default: 0},
	NodeAccessPolicy:          Key[policy.Text]{Name: "NODEACCESSPOLICY", Default: "SHARED"},
	NodeAllocationPolicy:      Key[policy.Text]{Name: "NODEALLOCATIONPOLICY", Default: "LASTAVAILABLE"},
	NodeAllocMaxPS:            Key[policy.Bool]{Name: "NODEALLOCMAXPS", Default: false},
	NodeAvailabilityPolicy:    Key[policy.List]{Name: "NODEAVAILABILITYPOLICY", Default: policy.List{"COMBINED:[DEFAULT]"}},
	NodeCap:                   Key[policy.Int]{Name: "NODECAP", Default: 0},
	NodeCPUOvercommitFactor:   Key[policy.Float]{Name: "NODECPUOVERCOMMITFACTOR", Default: 0},
	NodeLoadPolicy:            Key[policy.Text]{Name: "NODELOADPOLICY", Default: "ADJUSTSTATE"},
	NodeMaxLoad:               Key[policy.Float]{Name: "NODEMAXLOAD", Default: 0},
	NodeMemOvercommitFactor:   Key[policy.Float]{Name: "NODEMEMOVERCOMMITFACTOR", Default: 0},
	NodePollFrequency:         Key[policy.Int]{Name: "NODEPOLLFREQUENCY", Default: 0},
	NodePurgeTime:             Key[policy.Duration]{Name: "NODEPURGETIME", Default: 2140000000},
	NodeSetAttribute:          Key[policy.Text]{Name: "NODESETATTRIBUTE"},
	NodeSetDelay:              Key[policy.Duration]{Name: "NODESETDELAY", Default: 0},
	NodeSetList:               Key[policy.List]{Name: "NODESETLIST"},
	NodeSetPolicy:             Key[policy.Text]{Name: "NODESETPOLICY"},
	NodeSetPriorityType:       Key[policy.Text]{Name: "NODESETPRIORITYTYPE", Default: "MINLOSS"},
	NodeSetTolerance:          Key[policy.Float]{Name: "NODESETTOLERANCE", Default: 0},
	NodeSyncTime:              Key[policy.Duration]{Name: "NODESYNCTIME", Default: 600},
	NodeUntrackedLoadFactor:   Key[policy.Float]{Name: "NODEUNTRACKEDLOADFACTOR", Default: 1.2},
	NodeWeight:                Key[policy.Int]{Name: "NODEWEIGHT", Default: 0},
	NotificationInterval:      Key[policy.Duration]{Name: "NOTIFICATIONINTERVAL", Default: 600},
	NotificationProgram:       Key[policy.Text]{Name: "NOTIFICATIONPROGRAM"},
	PECap:                     Key[policy.Int]{Name: "PECAP", Default: 0},
	PEWeight:                  Key[policy.Int]{Name: "PEWEIGHT", Default: 0},
	PlotMaxProc:               Key[policy.Int]{Name: "PLOTMAXPROC", Default: 512},
	PlotMaxTime:               Key[policy.Duration]{Name: "PLOTMAXTIME", Default: 245760},
	PlotMinProc:               Key[policy.Int]{Name: "PLOTMINPROC", Default: 1},
	PlotMinTime:               Key[policy.Duration]{Name: "PLOTMINTIME", Default: 120},
	PlotProcScale:             Key[policy.Int]{Name: "PLOTPROCSCALE", Default: 9},
	PlotTimeScale:             Key[policy.Int]{Name: "PLOTTIMESCALE", Default: 11},
	PreemptPolicy:             Key[policy.Text]{Name: "PREEMPTPOLICY", Default: "REQUEUE"},
	ProcCap:                   Key[policy.Int]{Name: "PROCCAP", Default: 0},
	ProcWeight:                Key[policy.Int]{Name: "PROCWEIGHT", Default: 0},
	PSCap:                     Key[policy.Int]{Name: "PSCAP", Default: 0},
	PSWeight:                  Key[policy.Int]{Name: "PSWEIGHT", Default: 0},
	QOSCap:                    Key[policy.Int]{Name: "QOSCAP", Default: 0},
	QOSWeight:                 Key[policy.Int]{Name: "QOSWEIGHT", Default: 0},
	QueueTimeCap:              Key[policy.Int]{Name: "QUEUETIMECAP", Default: 0},
	QueueTimeWeight:           Key[policy.Int]{Name: "QUEUETIMEWEIGHT", Default: 1},
	RejectNegPrioJobs:         Key[policy.Bool]{Name: "REJECTNEGPRIOJOBS", Default: false},
	ResCap:                    Key[policy.Int]{Name: "RESCAP", Default: 0},
	ResCtlPolicy:              Key[policy.Text]{Name: "RESCTLPOLICY"},
	ResDepth:                  Key[policy.Int]{Name: "RESDEPTH", Default: 24},
	ReservationDepth:          Key[policy.Int]{Name: "RESERVATIONDEPTH", Default: 1},
	ReservationPolicy:         Key[policy.Text]{Name: "RESERVATIONPOLICY", Default: "CURRENTHIGHEST"},
	ReservationQOSList:        Key[policy.List]{Name: "RESERVATIONQOSLIST", Default: policy.List{"[ALL]"}},
	ReservationRetryTime:      Key[policy.Duration]{Name: "RESERVATIONRETRYTIME", Default: 0},
	ReservationThresholdType:  Key[policy.Text]{Name: "RESERVATIONTHRESHOLDTYPE", Default: "NONE"},
	ReservationThresholdValue: Key[policy.Int]{Name: "RESERVATIONTHRESHOLDVALUE", Default: 0},
	ResourceLimitPolicy:       Key[policy.List]{Name: "RESOURCELIMITPOLICY"},
	ResWeight:                 Key[policy.Int]{Name: "RESWEIGHT", Default: 1},
	RMPollInterval:            Key[policy.Duration]{Name: "RMPOLLINTERVAL", Default: 60},
	ServerHost:                Key[policy.Text]{Name: "SERVERHOST"},
	ServerMode:                Key[policy.Text]{Name: "SERVERMODE", Default: "NORMAL"},
	ServerName:                Key[policy.Text]{Name: "SERVERNAME"},
	ServerPort:                Key[policy.Int]{Name: "SERVERPORT", Default: 40559},
	ServiceWCap:               Key[policy.Int]{Name: "SERVICEWCAP", Default: 0},
	ServiceWeight:             Key[policy.Int]{Name: "SERVICEWEIGHT", Default: 1},
	SimAutoShutdown:           Key[policy.Bool]{Name: "SIMAUTOSHUTDOWN", Default: true},
	SimComRate:                Key[policy.Float]{Name: "SIMCOMRATE", Default: 0.1},
	SimDefaultJobFlags:        Key[policy.List]{Name: "SIMDEFAULTJOBFLAGS"},
	SimExitIteration:          Key[policy.Int]{Name: "SIMEXITITERATION", Default: -1},
	SimFlags:                  Key[policy.List]{Name: "SIMFLAGS"},
	SimIgnoreJobFlags:         Key[policy.List]{Name: "SIMIGNOREJOBFLAGS"},
	SimInitialQueueDepth:      Key[policy.Int]{Name: "SIMINITIALQUEUEDEPTH", Default: 16},
	SimJobSubmissionPolicy:    Key[policy.Text]{Name: "SIMJOBSUBMISSIONPOLICY", Default: "CONSTANTJOBDEPTH"},
	SimNodeConfiguration:      Key[policy.Text]{Name: "SIMNODECONFIGURATION", Default: "NORMAL"},
	SimNodeCount:              Key[policy.Int]{Name: "SIMNODECOUNT", Default: 0},
	SimRandomizeJobSize:       Key[policy.Bool]{Name: "SIMRANDOMIZEJOBSIZE", Default: false},
	SimResourceTraceFile:      Key[policy.Text]{Name: "SIMRESOURCETRACEFILE", Default: "resource"},
	SimScaleJobRunTime:        Key[policy.Bool]{Name: "SIMSCALEJOBRUNTIME", Default: false},
	SimStartTime:              Key[policy.Duration]{Name: "SIMSTARTTIME", Default: 0},
	SimStopIteration:          Key[policy.Int]{Name: "SIMSTOPITERATION", Default: -1},
	SimWCAccuracy:             Key[policy.Float]{Name: "SIMWCACCURACY", Default: 0},
	SimWCAccuracyChange:       Key[policy.Float]{Name: "SIMWCACCURACYCHANGE", Default: 0},
	SimWCScalingPercent:       Key[policy.Int]{Name: "SIMWCSCALINGPERCENT", Default: 100},
	SimWorkloadTraceFile:      Key[policy.Text]{Name: "SIMWORKLOADTRACEFILE", Default: "workload"},
	SPViolationCap:            Key[policy.Int]{Name: "SPVIOLATIONCAP", Default: 0},
	SPViolationWeight:         Key[policy.Int]{Name: "SPVIOLATIONWEIGHT", Default: 0},
	StatDir:                   Key[policy.Text]{Name: "STATDIR", Default: "<home>/stats/"},
	StepCount:                 Key[policy.Int]{Name: "STEPCOUNT", Default: 60},
	SwapCap:                   Key[policy.Int]{Name: "SWAPCAP", Default: 0},
	SwapWeight:                Key[policy.Int]{Name: "SWAPWEIGHT", Default: 0},
	SystemMaxJobWalltime:      Key[policy.Duration]{Name: "SYSTEMMAXJOBWALLTIME", Default: 0},
	SystemMaxProcPerJob:       Key[policy.Int]{Name: "SYSTEMMAXPROCPERJOB", Default: 0},
	SystemMaxProcSecondPerJob: Key[policy.Int]{Name: "SYSTEMMAXPROCSECONDPERJOB", Default: 0},
	TargetCap:                 Key[policy.Int]{Name: "TARGETCAP", Default: 0},
	TargetQueueTimeCap:        Key[policy.Int]{Name: "TARGETQUEUETIMECAP", Default: 0},
	TargetQueueTimeWeight:     Key[policy.Int]{Name: "TARGETQUEUETIMEWEIGHT", Default: 0},
	TargetWeight:              Key[policy.Int]{Name: "TARGETWEIGHT", Default: 1},
	TargetXFactorCap:          Key[policy.Int]{Name: "TARGETXFACTORCAP", Default: 0},
	TargetXFactorWeight:       Key[policy.Int]{Name: "TARGETXFACTORWEIGHT", Default: 0},
	TaskDistributionPolicy:    Key[policy.Text]{Name: "TASKDISTRIBUTIONPOLICY", Default: "DEFAULT"},
	ToolsDir:                  Key[policy.Text]{Name: "TOOLSDIR", Default: "<home>/tools/"},
	TrapFunction:              Key[policy.Text]{Name: "TRAPFUNCTION"},
	TrapJob:                   Key[policy.Text]{Name: "TRAPJOB"},
	TrapNode:                  Key[policy.Text]{Name: "TRAPNODE"},
	TrapRes:                   Key[policy.Text]{Name: "TRAPRES"},
	UsageExecutionTimeWeight:  Key[policy.Int]{Name: "USAGEEXECUTIONTIMEWEIGHT", Default: 0},
	UsageWeight:               Key[policy.Int]{Name: "USAGEWEIGHT", Default: 1},
	UseJobRegex:               Key[policy.Bool]{Name: "USEJOBREGEX", Default: false},
	UserCap:                   Key[policy.Int]{Name: "USERCAP", Default: 0},
	UserWeight:                Key[policy.Int]{Name: "USERWEIGHT", Default: 0},
	UseSyslog:                 Key[policy.Bool]{Name: "USESYSLOG", Default: false},
	UseSystemQueueTime:        Key[policy.Bool]{Name: "USESYSTEMQUEUETIME", Default: true},
	WalltimeCap:               Key[policy.Int]{Name: "WALLTIMECAP", Default: 0},
	WalltimeWeight:            Key[policy.Int]{Name: "WALLTIMEWEIGHT", Default: 0},
	XFactorCap:                Key[policy.Int]{Name: "XFACTORCAP", Default: 0},
	XFactorWeight:             Key[policy.Int]{Name: "XFACTORWEIGHT", Default: 0},
	XFMinWCLimit:              Key[policy.Duration]{Name: "XFMINWCLIMIT", Default: 120},
}

// Credential has the keys of the attributes of USERCFG, GROUPCFG, ACCOUNTCFG, QOSCFG, CLASSCFG and SYSCFG.
var Credential = struct {
	FSTarget        Key[policy.FairshareTarget]
	JobFlags        Key[policy.List]
	MaxIJob         Key[policy.Limit]
	MaxINode        Key[policy.Limit]
	MaxIPE          Key[policy.Limit]
	MaxIProc        Key[policy.Limit]
	MaxIPS          Key[policy.Limit]
	MaxIWC          Key[policy.Limit]
	MaxJob          Key[policy.Limit]
	MaxNode         Key[policy.Limit]
	MaxPE           Key[policy.Limit]
	MaxProc         Key[policy.Limit]
	MaxPS           Key[policy.Limit]
	MaxWC           Key[policy.Limit]
	PDef            Key[policy.Text]
	PList           Key[policy.AllowList]
	Priority        Key[policy.Int]
	QDef            Key[policy.Text]
	QList           Key[policy.AllowList]
	DefaultFeatures Key[policy.List]
	DefaultWCLimit  Key[policy.Duration]
	MaxWCLimit      Key[policy.Duration]
	MaxJobPerUser   Key[policy.Limit]
	MaxNodePerJob   Key[policy.Int]
	MaxNodePerUser  Key[policy.Limit]
	MaxProcPerJob   Key[policy.Int]
	MaxProcPerUser  Key[policy.Limit]
	OCNode          Key[policy.Text]
	Overrun         Key[policy.Duration]
	WCOverrun       Key[policy.Duration]
	ADef            Key[policy.Text]
	OMaxIJob        Key[policy.Limit]
	OMaxINode       Key[policy.Limit]
	OMaxIPE         Key[policy.Limit]
	OMaxIProc       Key[policy.Limit]
	OMaxIPS         Key[policy.Limit]
	OMaxIWC         Key[policy.Limit]
	OMaxJNode       Key[policy.Limit]
	OMaxJob         Key[policy.Limit]
	OMaxJPE         Key[policy.Limit]
	OMaxJProc       Key[policy.Limit]
	OMaxJPS         Key[policy.Limit]
	OMaxJWC         Key[policy.Limit]
	OMaxNode        Key[policy.Limit]
	OMaxPE          Key[policy.Limit]
	OMaxProc        Key[policy.Limit]
	OMaxPS          Key[policy.Limit]
	OMaxWC          Key[policy.Limit]
	QFlags          Key[policy.List]
	QTTarget        Key[policy.Int]
	QTWeight        Key[policy.Int]
	XFTarget        Key[policy.Float]
	XFWeight        Key[policy.Int]
}{
	FSTarget:        Key[policy.FairshareTarget]{Name: "FSTARGET"},
	JobFlags:        Key[policy.List]{Name: "JOBFLAGS"},
	MaxIJob:         Key[policy.Limit]{Name: "MAXIJOB"},
	MaxINode:        Key[policy.Limit]{Name: "MAXINODE"},
	MaxIPE:          Key[policy.Limit]{Name: "MAXIPE"},
	MaxIProc:        Key[policy.Limit]{Name: "MAXIPROC"},
	MaxIPS:          Key[policy.Limit]{Name: "MAXIPS"},
	MaxIWC:          Key[policy.Limit]{Name: "MAXIWC"},
	MaxJob:          Key[policy.Limit]{Name: "MAXJOB"},
	MaxNode:         Key[policy.Limit]{Name: "MAXNODE"},
	MaxPE:           Key[policy.Limit]{Name: "MAXPE"},
	MaxProc:         Key[policy.Limit]{Name: "MAXPROC"},
	MaxPS:           Key[policy.Limit]{Name: "MAXPS"},
	MaxWC:           Key[policy.Limit]{Name: "MAXWC"},
	PDef:            Key[policy.Text]{Name: "PDEF"},
	PList:           Key[policy.AllowList]{Name: "PLIST"},
	Priority:        Key[policy.Int]{Name: "PRIORITY"},
	QDef:            Key[policy.Text]{Name: "QDEF"},
	QList:           Key[policy.AllowList]{Name: "QLIST"},
	DefaultFeatures: Key[policy.List]{Name: "DEFAULT.FEATURES"},
	DefaultWCLimit:  Key[policy.Duration]{Name: "DEFAULT.WCLIMIT"},
	MaxWCLimit:      Key[policy.Duration]{Name: "MAX.WCLIMIT"},
	MaxJobPerUser:   Key[policy.Limit]{Name: "MAXJOBPERUSER"},
	MaxNodePerJob:   Key[policy.Int]{Name: "MAXNODEPERJOB"},
	MaxNodePerUser:  Key[policy.Limit]{Name: "MAXNODEPERUSER"},
	MaxProcPerJob:   Key[policy.Int]{Name: "MAXPROCPERJOB"},
	MaxProcPerUser:  Key[policy.Limit]{Name: "MAXPROCPERUSER"},
	OCNode:          Key[policy.Text]{Name: "OCNODE"},
	Overrun:         Key[policy.Duration]{Name: "OVERRUN"},
	WCOverrun:       Key[policy.Duration]{Name: "WCOVERRUN"},
	ADef:            Key[policy.Text]{Name: "ADEF"},
	OMaxIJob:        Key[policy.Limit]{Name: "OMAXIJOB"},
	OMaxINode:       Key[policy.Limit]{Name: "OMAXINODE"},
	OMaxIPE:         Key[policy.Limit]{Name: "OMAXIPE"},
	OMaxIProc:       Key[policy.Limit]{Name: "OMAXIPROC"},
	OMaxIPS:         Key[policy.Limit]{Name: "OMAXIPS"},
	OMaxIWC:         Key[policy.Limit]{Name: "OMAXIWC"},
	OMaxJNode:       Key[policy.Limit]{Name: "OMAXJNODE"},
	OMaxJob:         Key[policy.Limit]{Name: "OMAXJOB"},
	OMaxJPE:         Key[policy.Limit]{Name: "OMAXJPE"},
	OMaxJProc:       Key[policy.Limit]{Name: "OMAXJPROC"},
	OMaxJPS:         Key[policy.Limit]{Name: "OMAXJPS"},
	OMaxJWC:         Key[policy.Limit]{Name: "OMAXJWC"},
	OMaxNode:        Key[policy.Limit]{Name: "OMAXNODE"},
	OMaxPE:          Key[policy.Limit]{Name: "OMAXPE"},
	OMaxProc:        Key[policy.Limit]{Name: "OMAXPROC"},
	OMaxPS:          Key[policy.Limit]{Name: "OMAXPS"},
	OMaxWC:          Key[policy.Limit]{Name: "OMAXWC"},
	QFlags:          Key[policy.List]{Name: "QFLAGS"},
	QTTarget:        Key[policy.Int]{Name: "QTTARGET"},
	QTWeight:        Key[policy.Int]{Name: "QTWEIGHT"},
	XFTarget:        Key[policy.Float]{Name: "XFTARGET"},
	XFWeight:        Key[policy.Int]{Name: "XFWEIGHT"},
}

// NodeCfg has the keys of the attributes of NODECFG.
var NodeCfg = struct {
	AvlMemWeight   Key[policy.Float]
	AvlProcWeight  Key[policy.Float]
	CfgDisk        Key[policy.Int]
	CfgMem         Key[policy.Int]
	CfgMemWeight   Key[policy.Float]
	CfgProcWeight  Key[policy.Float]
	CfgSwap        Key[policy.Int]
	Features       Key[policy.List]
	Frame          Key[policy.Text]
	GRES           Key[policy.Text]
	LoadWeight     Key[policy.Float]
	MaxJob         Key[policy.Int]
	MaxJobPerUser  Key[policy.Int]
	MaxLoad        Key[policy.Float]
	MaxPEPerJob    Key[policy.Float]
	MaxProc        Key[policy.Int]
	MaxProcPerUser Key[policy.Int]
	Network        Key[policy.List]
	NodeType       Key[policy.Text]
	Partition      Key[policy.Text]
	Priority       Key[policy.Int]
	PriorityF      Key[policy.Formula]
	PrioWeight     Key[policy.Float]
	ProcSpeed      Key[policy.Int]
	RADisk         Key[policy.Size]
	Resources      Key[policy.List]
	Size           Key[policy.Int]
	Slot           Key[policy.Int]
	Speed          Key[policy.Float]
	SpeedWeight    Key[policy.Float]
	UsageWeight    Key[policy.Float]
}{
	AvlMemWeight:   Key[policy.Float]{Name: "AVLMEMWEIGHT"},
	AvlProcWeight:  Key[policy.Float]{Name: "AVLPROCWEIGHT"},
	CfgDisk:        Key[policy.Int]{Name: "CFGDISK"},
	CfgMem:         Key[policy.Int]{Name: "CFGMEM"},
	CfgMemWeight:   Key[policy.Float]{Name: "CFGMEMWEIGHT"},
	CfgProcWeight:  Key[policy.Float]{Name: "CFGPROCWEIGHT"},
	CfgSwap:        Key[policy.Int]{Name: "CFGSWAP"},
	Features:       Key[policy.List]{Name: "FEATURES"},
	Frame:          Key[policy.Text]{Name: "FRAME"},
	GRES:           Key[policy.Text]{Name: "GRES"},
	LoadWeight:     Key[policy.Float]{Name: "LOADWEIGHT"},
	MaxJob:         Key[policy.Int]{Name: "MAXJOB"},
	MaxJobPerUser:  Key[policy.Int]{Name: "MAXJOBPERUSER"},
	MaxLoad:        Key[policy.Float]{Name: "MAXLOAD"},
	MaxPEPerJob:    Key[policy.Float]{Name: "MAXPEPERJOB"},
	MaxProc:        Key[policy.Int]{Name: "MAXPROC"},
	MaxProcPerUser: Key[policy.Int]{Name: "MAXPROCPERUSER"},
	Network:        Key[policy.List]{Name: "NETWORK"},
	NodeType:       Key[policy.Text]{Name: "NODETYPE"},
	Partition:      Key[policy.Text]{Name: "PARTITION"},
	Priority:       Key[policy.Int]{Name: "PRIORITY"},
	PriorityF:      Key[policy.Formula]{Name: "PRIORITYF"},
	PrioWeight:     Key[policy.Float]{Name: "PRIOWEIGHT"},
	ProcSpeed:      Key[policy.Int]{Name: "PROCSPEED"},
	RADisk:         Key[policy.Size]{Name: "RADISK"},
	Resources:      Key[policy.List]{Name: "RESOURCES"},
	Size:           Key[policy.Int]{Name: "SIZE"},
	Slot:           Key[policy.Int]{Name: "SLOT"},
	Speed:          Key[policy.Float]{Name: "SPEED"},
	SpeedWeight:    Key[policy.Float]{Name: "SPEEDWEIGHT"},
	UsageWeight:    Key[policy.Float]{Name: "USAGEWEIGHT"},
}

// SRCfg has the keys of the attributes of SRCFG.
var SRCfg = struct {
	Access        Key[policy.Text]
	AccountList   Key[policy.ACL]
	ChargeAccount Key[policy.Text]
	ClassList     Key[policy.ACL]
	Days          Key[policy.List]
	Depth         Key[policy.Int]
	EndTime       Key[policy.Duration]
	Flags         Key[policy.List]
	GroupList     Key[policy.ACL]
	HostList      Key[policy.List]
	JobAttrList   Key[policy.ACL]
	MaxTime       Key[policy.ACL]
	NodeFeatures  Key[policy.List]
	Owner         Key[policy.Text]
	Partition     Key[policy.Text]
	Period        Key[policy.Text]
	Priority      Key[policy.Int]
	ProcLimit     Key[policy.ACL]
	QOSList       Key[policy.ACL]
	Resources     Key[policy.List]
	StartTime     Key[policy.Duration]
	TaskCount     Key[policy.Int]
	TimeLimit     Key[policy.ACL]
	TPN           Key[policy.Int]
	UserList      Key[policy.ACL]
	WEndTime      Key[policy.Duration]
	WStartTime    Key[policy.Duration]
}{
	Access:        Key[policy.Text]{Name: "ACCESS"},
	AccountList:   Key[policy.ACL]{Name: "ACCOUNTLIST"},
	ChargeAccount: Key[policy.Text]{Name: "CHARGEACCOUNT"},
	ClassList:     Key[policy.ACL]{Name: "CLASSLIST"},
	Days:          Key[policy.List]{Name: "DAYS"},
	Depth:         Key[policy.Int]{Name: "DEPTH"},
	EndTime:       Key[policy.Duration]{Name: "ENDTIME"},
	Flags:         Key[policy.List]{Name: "FLAGS"},
	GroupList:     Key[policy.ACL]{Name: "GROUPLIST"},
	HostList:      Key[policy.List]{Name: "HOSTLIST"},
	JobAttrList:   Key[policy.ACL]{Name: "JOBATTRLIST"},
	MaxTime:       Key[policy.ACL]{Name: "MAXTIME"},
	NodeFeatures:  Key[policy.List]{Name: "NODEFEATURES"},
	Owner:         Key[policy.Text]{Name: "OWNER"},
	Partition:     Key[policy.Text]{Name: "PARTITION"},
	Period:        Key[policy.Text]{Name: "PERIOD"},
	Priority:      Key[policy.Int]{Name: "PRIORITY"},
	ProcLimit:     Key[policy.ACL]{Name: "PROCLIMIT"},
	QOSList:       Key[policy.ACL]{Name: "QOSLIST"},
	Resources:     Key[policy.List]{Name: "RESOURCES"},
	StartTime:     Key[policy.Duration]{Name: "STARTTIME"},
	TaskCount:     Key[policy.Int]{Name: "TASKCOUNT"},
	TimeLimit:     Key[policy.ACL]{Name: "TIMELIMIT"},
	TPN:           Key[policy.Int]{Name: "TPN"},
	UserList:      Key[policy.ACL]{Name: "USERLIST"},
	WEndTime:      Key[policy.Duration]{Name: "WENDTIME"},
	WStartTime:    Key[policy.Duration]{Name: "WSTARTTIME"},
}

// RMCfg has the keys of the attributes of RMCFG.
var RMCfg = struct {
	AsyncJobStart  Key[policy.Bool]
	AuthType       Key[policy.Text]
	ConfigFile     Key[policy.Text]
	Host           Key[policy.Text]
	LocalDiskFS    Key[policy.Text]
	MinETime       Key[policy.Duration]
	NMPort         Key[policy.Int]
	NMServer       Key[policy.Text]
	Port           Key[policy.Int]
	SocketProtocol Key[policy.Text]
	SuspendSig     Key[policy.Text]
	Timeout        Key[policy.Duration]
	Type           Key[policy.Text]
	Version        Key[policy.Text]
	WireProtocol   Key[policy.Text]
}{
	AsyncJobStart:  Key[policy.Bool]{Name: "ASYNCJOBSTART"},
	AuthType:       Key[policy.Text]{Name: "AUTHTYPE"},
	ConfigFile:     Key[policy.Text]{Name: "CONFIGFILE"},
	Host:           Key[policy.Text]{Name: "HOST"},
	LocalDiskFS:    Key[policy.Text]{Name: "LOCALDISKFS"},
	MinETime:       Key[policy.Duration]{Name: "MINETIME"},
	NMPort:         Key[policy.Int]{Name: "NMPORT"},
	NMServer:       Key[policy.Text]{Name: "NMSERVER"},
	Port:           Key[policy.Int]{Name: "PORT"},
	SocketProtocol: Key[policy.Text]{Name: "SOCKETPROTOCOL"},
	SuspendSig:     Key[policy.Text]{Name: "SUSPENDSIG"},
	Timeout:        Key[policy.Duration]{Name: "TIMEOUT"},
	Type:           Key[policy.Text]{Name: "TYPE"},
	Version:        Key[policy.Text]{Name: "VERSION"},
	WireProtocol:   Key[policy.Text]{Name: "WIREPROTOCOL"},
}

// SchedCfg has the keys of the attributes of SCHEDCFG.
var SchedCfg = struct {
	FBServer Key[policy.Text]
	Mode     Key[policy.Text]
	Server   Key[policy.Text]
}{
	FBServer: Key[policy.Text]{Name: "FBSERVER"},
	Mode:     Key[policy.Text]{Name: "MODE"},
	Server:   Key[policy.Text]{Name: "SERVER"},
}

// AMCfg has the keys of the attributes of AMCFG.
var AMCfg = struct {
	AppendMachineName Key[policy.Bool]
	ChargePolicy      Key[policy.Text]
	FallbackAccount   Key[policy.Text]
	FlushInterval     Key[policy.Duration]
	Host              Key[policy.Text]
	JFAction          Key[policy.Text]
	Port              Key[policy.Int]
	Server            Key[policy.Text]
	SocketProtocol    Key[policy.Text]
	Timeout           Key[policy.Duration]
	Type              Key[policy.Text]
	WireProtocol      Key[policy.Text]
}{
	AppendMachineName: Key[policy.Bool]{Name: "APPENDMACHINENAME"},
	ChargePolicy:      Key[policy.Text]{Name: "CHARGEPOLICY"},
	FallbackAccount:   Key[policy.Text]{Name: "FALLBACKACCOUNT"},
	FlushInterval:     Key[policy.Duration]{Name: "FLUSHINTERVAL"},
	Host:              Key[policy.Text]{Name: "HOST"},
	JFAction:          Key[policy.Text]{Name: "JFACTION"},
	Port:              Key[policy.Int]{Name: "PORT"},
	Server:            Key[policy.Text]{Name: "SERVER"},
	SocketProtocol:    Key[policy.Text]{Name: "SOCKETPROTOCOL"},
	Timeout:           Key[policy.Duration]{Name: "TIMEOUT"},
	Type:              Key[policy.Text]{Name: "TYPE"},
	WireProtocol:      Key[policy.Text]{Name: "WIREPROTOCOL"},
}

// Slurm has the keys of the global parameters of slurm.conf.
var Slurm = struct {
	AccountingStorageBackupHost    Key[policy.Text]
	AccountingStorageEnforce       Key[policy.List]
	AccountingStorageExternalHost  Key[policy.List]
	AccountingStorageHost          Key[policy.Text]
	AccountingStorageParameters    Key[policy.List]
	AccountingStoragePass          Key[policy.Text]
	AccountingStoragePort          Key[policy.Int]
	AccountingStorageTRES          Key[policy.List]
	AccountingStorageType          Key[policy.Text]
	AccountingStorageUser          Key[policy.Text]
	AccountingStoreFlags           Key[policy.List]
	AcctGatherEnergyType           Key[policy.Text]
	AcctGatherFilesystemType       Key[policy.Text]
	AcctGatherInterconnectType     Key[policy.Text]
	AcctGatherNodeFreq             Key[policy.Duration]
	AcctGatherProfileType          Key[policy.Text]
	AllowSpecResourcesUsage        Key[policy.Bool]
	AuthAltParameters              Key[policy.List]
	AuthAltTypes                   Key[policy.List]
	AuthInfo                       Key[policy.List]
	AuthType                       Key[policy.Text]
	BatchStartTimeout              Key[policy.Duration]
	BcastExclude                   Key[policy.List]
	BcastParameters                Key[policy.List]
	BurstBufferParameters          Key[policy.List]
	BurstBufferType                Key[policy.Text]
	CertgenParameters              Key[policy.List]
	CertgenType                    Key[policy.Text]
	CertmgrParameters              Key[policy.List]
	CertmgrType                    Key[policy.Text]
	CliFilterParameters            Key[policy.List]
	CliFilterPlugins               Key[policy.List]
	ClusterName                    Key[policy.Text]
	CommunicationParameters        Key[policy.List]
	CompleteWait                   Key[policy.Duration]
	CoreSpecPlugin                 Key[policy.Text]
	CpuFreqDef                     Key[policy.Text]
	CpuFreqGovernors               Key[policy.List]
	CredType                       Key[policy.Text]
	DataParserParameters           Key[policy.List]
	DebugFlags                     Key[policy.List]
	DefCpuPerGPU                   Key[policy.Int]
	DefMemPerCPU                   Key[policy.Int]
	DefMemPerGPU                   Key[policy.Int]
	DefMemPerNode                  Key[policy.Int]
	DefRuntimePlugin               Key[policy.Text]
	DefSegmentSize                 Key[policy.Int]
	DependencyParameters           Key[policy.List]
	DisableRootJobs                Key[policy.Bool]
	EioTimeout                     Key[policy.Duration]
	EnforcePartLimits              Key[policy.Text]
	Epilog                         Key[policy.Text]
	EpilogMsgTime                  Key[policy.Int]
	EpilogSlurmctld                Key[policy.Text]
	EpilogTimeout                  Key[policy.Duration]
	ExtSensorsFreq                 Key[policy.Duration]
	ExtSensorsType                 Key[policy.Text]
	FairShareDampeningFactor       Key[policy.Int]
	FastSchedule                   Key[policy.Int]
	FederationParameters           Key[policy.List]
	FirstJobId                     Key[policy.Int]
	GetEnvTimeout                  Key[policy.Duration]
	GpuFreqDef                     Key[policy.List]
	GresTypes                      Key[policy.List]
	GroupUpdateForce               Key[policy.Int]
	GroupUpdateTime                Key[policy.Duration]
	HashPlugin                     Key[policy.Text]
	HealthCheckInterval            Key[policy.Duration]
	HealthCheckNodeState           Key[policy.List]
	HealthCheckProgram             Key[policy.Text]
	HealthCheckTimeout             Key[policy.Duration]
	HttpParserType                 Key[policy.Text]
	InactiveLimit                  Key[policy.Duration]
	InteractiveStepOptions         Key[policy.Text]
	JobAcctGatherFrequency         Key[policy.List]
	JobAcctGatherParams            Key[policy.List]
	JobAcctGatherType              Key[policy.Text]
	JobCompHost                    Key[policy.Text]
	JobCompLoc                     Key[policy.Text]
	JobCompParams                  Key[policy.List]
	JobCompPass                    Key[policy.Text]
	JobCompPassScript              Key[policy.Text]
	JobCompPort                    Key[policy.Int]
	JobCompType                    Key[policy.Text]
	JobCompUser                    Key[policy.Text]
	JobContainerType               Key[policy.Text]
	JobCredentialPrivateKey        Key[policy.Text]
	JobCredentialPublicCertificate Key[policy.Text]
	JobFileAppend                  Key[policy.Int]
	JobRequeue                     Key[policy.Int]
	JobSubmitPlugins               Key[policy.List]
	KeepAliveTime                  Key[policy.Duration]
	KillOnBadExit                  Key[policy.Int]
	KillWait                       Key[policy.Duration]
	LaunchParameters               Key[policy.List]
	LaunchType                     Key[policy.Text]
	LicenseParameters              Key[policy.List]
	Licenses                       Key[policy.List]
	LogTimeFormat                  Key[policy.Text]
	MCSParameters                  Key[policy.Text]
	MCSPlugin                      Key[policy.Text]
	MailDomain                     Key[policy.Text]
	MailProg                       Key[policy.Text]
	MaxArraySize                   Key[policy.Int]
	MaxBatchRequeue                Key[policy.Int]
	MaxDBDMsgs                     Key[policy.Int]
	MaxJobCount                    Key[policy.Int]
	MaxJobId                       Key[policy.Int]
	MaxMemPerCPU                   Key[policy.Int]
	MaxMemPerNode                  Key[policy.Int]
	MaxNodeCount                   Key[policy.Int]
	MaxStepCount                   Key[policy.Int]
	MaxTasksPerNode                Key[policy.Int]
	MessageTimeout                 Key[policy.Duration]
	MetricsAuthUsers               Key[policy.List]
	MetricsParameters              Key[policy.List]
	MetricsType                    Key[policy.Text]
	MinJobAge                      Key[policy.Duration]
	MpiDefault                     Key[policy.Text]
	MpiParams                      Key[policy.List]
	NamespaceType                  Key[policy.Text]
	NodeFeaturesPlugins            Key[policy.List]
	OverTimeLimit                  Key[policy.Duration]
	PlugStackConfig                Key[policy.Text]
	PluginDir                      Key[policy.Text]
	PowerParameters                Key[policy.List]
	PowerPlugin                    Key[policy.Text]
	PrEpParameters                 Key[policy.List]
	PrEpPlugins                    Key[policy.List]
	PreemptExemptTime              Key[policy.Duration]
	PreemptMode                    Key[policy.List]
	PreemptParameters              Key[policy.List]
	PreemptType                    Key[policy.Text]
	PriorityCalcPeriod             Key[policy.Duration]
	PriorityDecayHalfLife          Key[policy.Duration]
	PriorityFavorSmall             Key[policy.Bool]
	PriorityFlags                  Key[policy.List]
	PriorityMaxAge                 Key[policy.Duration]
	PriorityParameters             Key[policy.Text]
	PrioritySiteFactorParameters   Key[policy.Text]
	PrioritySiteFactorPlugin       Key[policy.Text]
	PriorityType                   ReleaseKey[policy.Text]
	PriorityUsageResetPeriod       Key[policy.Text]
	PriorityWeightAge              Key[policy.Int]
	PriorityWeightAssoc            Key[policy.Int]
	PriorityWeightFairshare        Key[policy.Int]
	PriorityWeightJobSize          Key[policy.Int]
	PriorityWeightPartition        Key[policy.Int]
	PriorityWeightQOS              Key[policy.Int]
	PriorityWeightTRES             Key[policy.List]
	PrivateData                    Key[policy.List]
	ProctrackType                  Key[policy.Text]
	Prolog                         Key[policy.Text]
	PrologEpilogTimeout            Key[policy.Duration]
	PrologFlags                    Key[policy.List]
	PrologSlurmctld                Key[policy.Text]
	PrologTimeout                  Key[policy.Duration]
	PropagatePrioProcess           Key[policy.Int]
	PropagateResourceLimits        Key[policy.List]
	PropagateResourceLimitsExcept  Key[policy.List]
	RebootProgram                  Key[policy.Text]
	ReconfigFlags                  Key[policy.List]
	RelayIODefaultEnabled          Key[policy.Bool]
	RelayIOParameters              Key[policy.List]
	RelayIOPlugin                  Key[policy.Text]
	RequeueExit                    Key[policy.List]
	RequeueExitHold                Key[policy.List]
	ResumeFailProgram              Key[policy.Text]
	ResumeProgram                  Key[policy.Text]
	ResumeRate                     Key[policy.Int]
	ResumeTimeout                  Key[policy.Duration]
	ResvEpilog                     Key[policy.Text]
	ResvOverRun                    Key[policy.Duration]
	ResvProlog                     Key[policy.Text]
	ReturnToService                Key[policy.Int]
	RoutePlugin                    Key[policy.Text]
	SchedulerAuth                  Key[policy.Text]
	SchedulerParameters            Key[policy.List]
	SchedulerTimeSlice             Key[policy.Duration]
	SchedulerType                  Key[policy.Text]
	ScronParameters                Key[policy.List]
	SelectType                     ReleaseKey[policy.Text]
	SelectTypeParameters           Key[policy.List]
	SerializerParameters           Key[policy.List]
	SerializerPlugins              Key[policy.List]
	SlurmSchedLogFile              Key[policy.Text]
	SlurmSchedLogLevel             Key[policy.Int]
	SlurmUser                      Key[policy.Text]
	SlurmctldAddr                  Key[policy.Text]
	SlurmctldDebug                 Key[policy.Text]
	SlurmctldHost                  Key[policy.List]
	SlurmctldHttpAuthParameters    Key[policy.List]
	SlurmctldLogFile               Key[policy.Text]
	SlurmctldParameters            Key[policy.List]
	SlurmctldPidFile               Key[policy.Text]
	SlurmctldPlugstack             Key[policy.List]
	SlurmctldPort                  Key[policy.Text]
	SlurmctldPrimaryOffProg        Key[policy.Text]
	SlurmctldPrimaryOnProg         Key[policy.Text]
	SlurmctldSyslogDebug           Key[policy.Text]
	SlurmctldTimeout               Key[policy.Duration]
	SlurmdDebug                    Key[policy.Text]
	SlurmdHttpAuthParameters       Key[policy.List]
	SlurmdLogFile                  Key[policy.Text]
	SlurmdParameters               Key[policy.List]
	SlurmdPidFile                  Key[policy.Text]
	SlurmdPort                     Key[policy.Int]
	SlurmdSpoolDir                 Key[policy.Text]
	SlurmdSyslogDebug              Key[policy.Text]
	SlurmdTimeout                  Key[policy.Duration]
	SlurmdUser                     Key[policy.Text]
	SlurmrestdHttpAuthParameters   Key[policy.List]
	SlurmrestdParameters           Key[policy.List]
	SlurmstepdParameters           Key[policy.List]
	SrunEpilog                     Key[policy.Text]
	SrunPortRange                  Key[policy.Text]
	SrunProlog                     Key[policy.Text]
	StateSaveLocation              Key[policy.Text]
	SuspendExcNodes                Key[policy.List]
	SuspendExcParts                Key[policy.List]
	SuspendExcStates               Key[policy.List]
	SuspendProgram                 Key[policy.Text]
	SuspendRate                    Key[policy.Int]
	SuspendTime                    Key[policy.Duration]
	SuspendTimeout                 Key[policy.Duration]
	SwitchParameters               Key[policy.List]
	SwitchType                     Key[policy.Text]
	TCPTimeout                     Key[policy.Duration]
	TLSParameters                  Key[policy.List]
	TLSType                        Key[policy.Text]
	TaskEpilog                     Key[policy.Text]
	TaskPlugin                     Key[policy.List]
	TaskPluginParam                Key[policy.List]
	TaskProlog                     Key[policy.Text]
	TmpFS                          Key[policy.Text]
	TopologyParam                  Key[policy.List]
	TopologyPlugin                 Key[policy.Text]
	TrackWCKey                     Key[policy.Bool]
	TreeWidth                      ReleaseKey[policy.Int]
	UnkillableStepProgram          Key[policy.Text]
	UnkillableStepTimeout          Key[policy.Duration]
	UrlParserType                  Key[policy.Text]
	UsePAM                         Key[policy.Bool]
	VSizeFactor                    Key[policy.Int]
	WaitTime                       Key[policy.Duration]
	X11Parameters                  Key[policy.List]
}{
	AccountingStorageBackupHost:    Key[policy.Text]{Name: "AccountingStorageBackupHost"},
	AccountingStorageEnforce:       Key[policy.List]{Name: "AccountingStorageEnforce"},
	AccountingStorageExternalHost:  Key[policy.List]{Name: "AccountingStorageExternalHost"},
	AccountingStorageHost:          Key[policy.Text]{Name: "AccountingStorageHost", Default: "localhost"},
	AccountingStorageParameters:    Key[policy.List]{Name: "AccountingStorageParameters"},
	AccountingStoragePass:          Key[policy.Text]{Name: "AccountingStoragePass"},
	AccountingStoragePort:          Key[policy.Int]{Name: "AccountingStoragePort", Default: 6819},
	AccountingStorageTRES:          Key[policy.List]{Name: "AccountingStorageTRES"},
	AccountingStorageType:          Key[policy.Text]{Name: "AccountingStorageType", Default: "accounting_storage/none"},
	AccountingStorageUser:          Key[policy.Text]{Name: "AccountingStorageUser"},
	AccountingStoreFlags:           Key[policy.List]{Name: "AccountingStoreFlags"},
	AcctGatherEnergyType:           Key[policy.Text]{Name: "AcctGatherEnergyType"},
	AcctGatherFilesystemType:       Key[policy.Text]{Name: "AcctGatherFilesystemType"},
	AcctGatherInterconnectType:     Key[policy.Text]{Name: "AcctGatherInterconnectType"},
	AcctGatherNodeFreq:             Key[policy.Duration]{Name: "AcctGatherNodeFreq"},
	AcctGatherProfileType:          Key[policy.Text]{Name: "AcctGatherProfileType"},
	AllowSpecResourcesUsage:        Key[policy.Bool]{Name: "AllowSpecResourcesUsage"},
	AuthAltParameters:              Key[policy.List]{Name: "AuthAltParameters"},
	AuthAltTypes:                   Key[policy.List]{Name: "AuthAltTypes"},
	AuthInfo:                       Key[policy.List]{Name: "AuthInfo"},
	AuthType:                       Key[policy.Text]{Name: "AuthType", Default: "auth/munge"},
	BatchStartTimeout:              Key[policy.Duration]{Name: "BatchStartTimeout", Default: 10},
	BcastExclude:                   Key[policy.List]{Name: "BcastExclude"},
	BcastParameters:                Key[policy.List]{Name: "BcastParameters"},
	BurstBufferParameters:          Key[policy.List]{Name: "BurstBufferParameters"},
	BurstBufferType:                Key[policy.Text]{Name: "BurstBufferType"},
	CertgenParameters:              Key[policy.List]{Name: "CertgenParameters"},
	CertgenType:                    Key[policy.Text]{Name: "CertgenType"},
	CertmgrParameters:              Key[policy.List]{Name: "CertmgrParameters"},
	CertmgrType:                    Key[policy.Text]{Name: "CertmgrType"},
	CliFilterParameters:            Key[policy.List]{Name: "CliFilterParameters"},
	CliFilterPlugins:               Key[policy.List]{Name: "CliFilterPlugins"},
	ClusterName:                    Key[policy.Text]{Name: "ClusterName"},
	CommunicationParameters:        Key[policy.List]{Name: "CommunicationParameters"},
	CompleteWait:                   Key[policy.Duration]{Name: "CompleteWait"},
	CoreSpecPlugin:                 Key[policy.Text]{Name: "CoreSpecPlugin"},
	CpuFreqDef:                     Key[policy.Text]{Name: "CpuFreqDef"},
	CpuFreqGovernors:               Key[policy.List]{Name: "CpuFreqGovernors"},
	CredType:                       Key[policy.Text]{Name: "CredType", Default: "cred/munge"},
	DataParserParameters:           Key[policy.List]{Name: "DataParserParameters"},
	DebugFlags:                     Key[policy.List]{Name: "DebugFlags"},
	DefCpuPerGPU:                   Key[policy.Int]{Name: "DefCpuPerGPU"},
	DefMemPerCPU:                   Key[policy.Int]{Name: "DefMemPerCPU"},
	DefMemPerGPU:                   Key[policy.Int]{Name: "DefMemPerGPU"},
	DefMemPerNode:                  Key[policy.Int]{Name: "DefMemPerNode"},
	DefRuntimePlugin:               Key[policy.Text]{Name: "DefRuntimePlugin"},
	DefSegmentSize:                 Key[policy.Int]{Name: "DefSegmentSize"},
	DependencyParameters:           Key[policy.List]{Name: "DependencyParameters"},
	DisableRootJobs:                Key[policy.Bool]{Name: "DisableRootJobs"},
	EioTimeout:                     Key[policy.Duration]{Name: "EioTimeout", Default: 60},
	EnforcePartLimits:              Key[policy.Text]{Name: "EnforcePartLimits", Default: "NO"},
	Epilog:                         Key[policy.Text]{Name: "Epilog"},
	EpilogMsgTime:                  Key[policy.Int]{Name: "EpilogMsgTime", Default: 2000},
	EpilogSlurmctld:                Key[policy.Text]{Name: "EpilogSlurmctld"},
	EpilogTimeout:                  Key[policy.Duration]{Name: "EpilogTimeout"},
	ExtSensorsFreq:                 Key[policy.Duration]{Name: "ExtSensorsFreq"},
	ExtSensorsType:                 Key[policy.Text]{Name: "ExtSensorsType"},
	FairShareDampeningFactor:       Key[policy.Int]{Name: "FairShareDampeningFactor", Default: 1},
	FastSchedule:                   Key[policy.Int]{Name: "FastSchedule"},
	FederationParameters:           Key[policy.List]{Name: "FederationParameters"},
	FirstJobId:                     Key[policy.Int]{Name: "FirstJobId", Default: 1},
	GetEnvTimeout:                  Key[policy.Duration]{Name: "GetEnvTimeout"},
	GpuFreqDef:                     Key[policy.List]{Name: "GpuFreqDef"},
	GresTypes:                      Key[policy.List]{Name: "GresTypes"},
	GroupUpdateForce:               Key[policy.Int]{Name: "GroupUpdateForce", Default: 1},
	GroupUpdateTime:                Key[policy.Duration]{Name: "GroupUpdateTime", Default: 600},
	HashPlugin:                     Key[policy.Text]{Name: "HashPlugin"},
	HealthCheckInterval:            Key[policy.Duration]{Name: "HealthCheckInterval"},
	HealthCheckNodeState:           Key[policy.List]{Name: "HealthCheckNodeState", Default: policy.List{"ANY"}},
	HealthCheckProgram:             Key[policy.Text]{Name: "HealthCheckProgram"},
	HealthCheckTimeout:             Key[policy.Duration]{Name: "HealthCheckTimeout", Default: 60},
	HttpParserType:                 Key[policy.Text]{Name: "HttpParserType"},
	InactiveLimit:                  Key[policy.Duration]{Name: "InactiveLimit"},
	InteractiveStepOptions:         Key[policy.Text]{Name: "InteractiveStepOptions"},
	JobAcctGatherFrequency:         Key[policy.List]{Name: "JobAcctGatherFrequency"},
	JobAcctGatherParams:            Key[policy.List]{Name: "JobAcctGatherParams"},
	JobAcctGatherType:              Key[policy.Text]{Name: "JobAcctGatherType", Default: "jobacct_gather/none"},
	JobCompHost:                    Key[policy.Text]{Name: "JobCompHost"},
	JobCompLoc:                     Key[policy.Text]{Name: "JobCompLoc"},
	JobCompParams:                  Key[policy.List]{Name: "JobCompParams"},
	JobCompPass:                    Key[policy.Text]{Name: "JobCompPass"},
	JobCompPassScript:              Key[policy.Text]{Name: "JobCompPassScript"},
	JobCompPort:                    Key[policy.Int]{Name: "JobCompPort"},
	JobCompType:                    Key[policy.Text]{Name: "JobCompType", Default: "jobcomp/none"},
	JobCompUser:                    Key[policy.Text]{Name: "JobCompUser"},
	JobContainerType:               Key[policy.Text]{Name: "JobContainerType"},
	JobCredentialPrivateKey:        Key[policy.Text]{Name: "JobCredentialPrivateKey"},
	JobCredentialPublicCertificate: Key[policy.Text]{Name: "JobCredentialPublicCertificate"},
	JobFileAppend:                  Key[policy.Int]{Name: "JobFileAppend"},
	JobRequeue:                     Key[policy.Int]{Name: "JobRequeue", Default: 1},
	JobSubmitPlugins:               Key[policy.List]{Name: "JobSubmitPlugins"},
	KeepAliveTime:                  Key[policy.Duration]{Name: "KeepAliveTime"},
	KillOnBadExit:                  Key[policy.Int]{Name: "KillOnBadExit"},
	KillWait:                       Key[policy.Duration]{Name: "KillWait", Default: 30},
	LaunchParameters:               Key[policy.List]{Name: "LaunchParameters"},
	LaunchType:                     Key[policy.Text]{Name: "LaunchType"},
	LicenseParameters:              Key[policy.List]{Name: "LicenseParameters"},
	Licenses:                       Key[policy.List]{Name: "Licenses"},
	LogTimeFormat:                  Key[policy.Text]{Name: "LogTimeFormat"},
	MCSParameters:                  Key[policy.Text]{Name: "MCSParameters"},
	MCSPlugin:                      Key[policy.Text]{Name: "MCSPlugin"},
	MailDomain:                     Key[policy.Text]{Name: "MailDomain"},
	MailProg:                       Key[policy.Text]{Name: "MailProg"},
	MaxArraySize:                   Key[policy.Int]{Name: "MaxArraySize", Default: 1001},
	MaxBatchRequeue:                Key[policy.Int]{Name: "MaxBatchRequeue", Default: 5},
	MaxDBDMsgs:                     Key[policy.Int]{Name: "MaxDBDMsgs"},
	MaxJobCount:                    Key[policy.Int]{Name: "MaxJobCount", Default: 10000},
	MaxJobId:                       Key[policy.Int]{Name: "MaxJobId", Default: 67043328},
	MaxMemPerCPU:                   Key[policy.Int]{Name: "MaxMemPerCPU"},
	MaxMemPerNode:                  Key[policy.Int]{Name: "MaxMemPerNode"},
	MaxNodeCount:                   Key[policy.Int]{Name: "MaxNodeCount"},
	MaxStepCount:                   Key[policy.Int]{Name: "MaxStepCount", Default: 40000},
	MaxTasksPerNode:                Key[policy.Int]{Name: "MaxTasksPerNode", Default: 512},
	MessageTimeout:                 Key[policy.Duration]{Name: "MessageTimeout", Default: 10},
	MetricsAuthUsers:               Key[policy.List]{Name: "MetricsAuthUsers"},
	MetricsParameters:              Key[policy.List]{Name: "MetricsParameters"},
	MetricsType:                    Key[policy.Text]{Name: "MetricsType"},
	MinJobAge:                      Key[policy.Duration]{Name: "MinJobAge", Default: 300},
	MpiDefault:                     Key[policy.Text]{Name: "MpiDefault"},
	MpiParams:                      Key[policy.List]{Name: "MpiParams"},
	NamespaceType:                  Key[policy.Text]{Name: "NamespaceType"},
	NodeFeaturesPlugins:            Key[policy.List]{Name: "NodeFeaturesPlugins"},
	OverTimeLimit:                  Key[policy.Duration]{Name: "OverTimeLimit"},
	PlugStackConfig:                Key[policy.Text]{Name: "PlugStackConfig"},
	PluginDir:                      Key[policy.Text]{Name: "PluginDir"},
	PowerParameters:                Key[policy.List]{Name: "PowerParameters"},
	PowerPlugin:                    Key[policy.Text]{Name: "PowerPlugin"},
	PrEpParameters:                 Key[policy.List]{Name: "PrEpParameters"},
	PrEpPlugins:                    Key[policy.List]{Name: "PrEpPlugins"},
	PreemptExemptTime:              Key[policy.Duration]{Name: "PreemptExemptTime"},
	PreemptMode:                    Key[policy.List]{Name: "PreemptMode", Default: policy.List{"OFF"}},
	PreemptParameters:              Key[policy.List]{Name: "PreemptParameters"},
	PreemptType:                    Key[policy.Text]{Name: "PreemptType", Default: "preempt/none"},
	PriorityCalcPeriod:             Key[policy.Duration]{Name: "PriorityCalcPeriod", Default: 300},
	PriorityDecayHalfLife:          Key[policy.Duration]{Name: "PriorityDecayHalfLife", Default: 604800},
	PriorityFavorSmall:             Key[policy.Bool]{Name: "PriorityFavorSmall"},
	PriorityFlags:                  Key[policy.List]{Name: "PriorityFlags"},
	PriorityMaxAge:                 Key[policy.Duration]{Name: "PriorityMaxAge", Default: 604800},
	PriorityParameters:             Key[policy.Text]{Name: "PriorityParameters"},
	PrioritySiteFactorParameters:   Key[policy.Text]{Name: "PrioritySiteFactorParameters"},
	PrioritySiteFactorPlugin:       Key[policy.Text]{Name: "PrioritySiteFactorPlugin"},
	PriorityType:                   ReleaseKey[policy.Text]{Key: Key[policy.Text]{Name: "PriorityType", Default: "priority/basic"}, changedIn: 2311, newDefault: "priority/multifactor"},
	PriorityUsageResetPeriod:       Key[policy.Text]{Name: "PriorityUsageResetPeriod", Default: "NONE"},
	PriorityWeightAge:              Key[policy.Int]{Name: "PriorityWeightAge"},
	PriorityWeightAssoc:            Key[policy.Int]{Name: "PriorityWeightAssoc"},
	PriorityWeightFairshare:        Key[policy.Int]{Name: "PriorityWeightFairshare"},
	PriorityWeightJobSize:          Key[policy.Int]{Name: "PriorityWeightJobSize"},
	PriorityWeightPartition:        Key[policy.Int]{Name: "PriorityWeightPartition"},
	PriorityWeightQOS:              Key[policy.Int]{Name: "PriorityWeightQOS"},
	PriorityWeightTRES:             Key[policy.List]{Name: "PriorityWeightTRES"},
	PrivateData:                    Key[policy.List]{Name: "PrivateData"},
	ProctrackType:                  Key[policy.Text]{Name: "ProctrackType", Default: "proctrack/cgroup"},
	Prolog:                         Key[policy.Text]{Name: "Prolog"},
	PrologEpilogTimeout:            Key[policy.Duration]{Name: "PrologEpilogTimeout"},
	PrologFlags:                    Key[policy.List]{Name: "PrologFlags"},
	PrologSlurmctld:                Key[policy.Text]{Name: "PrologSlurmctld"},
	PrologTimeout:                  Key[policy.Duration]{Name: "PrologTimeout"},
	PropagatePrioProcess:           Key[policy.Int]{Name: "PropagatePrioProcess"},
	PropagateResourceLimits:        Key[policy.List]{Name: "PropagateResourceLimits"},
	PropagateResourceLimitsExcept:  Key[policy.List]{Name: "PropagateResourceLimitsExcept"},
	RebootProgram:                  Key[policy.Text]{Name: "RebootProgram"},
	ReconfigFlags:                  Key[policy.List]{Name: "ReconfigFlags"},
	RelayIODefaultEnabled:          Key[policy.Bool]{Name: "RelayIODefaultEnabled"},
	RelayIOParameters:              Key[policy.List]{Name: "RelayIOParameters"},
	RelayIOPlugin:                  Key[policy.Text]{Name: "RelayIOPlugin"},
	RequeueExit:                    Key[policy.List]{Name: "RequeueExit"},
	RequeueExitHold:                Key[policy.List]{Name: "RequeueExitHold"},
	ResumeFailProgram:              Key[policy.Text]{Name: "ResumeFailProgram"},
	ResumeProgram:                  Key[policy.Text]{Name: "ResumeProgram"},
	ResumeRate:                     Key[policy.Int]{Name: "ResumeRate", Default: 300},
	ResumeTimeout:                  Key[policy.Duration]{Name: "ResumeTimeout", Default: 60},
	ResvEpilog:                     Key[policy.Text]{Name: "ResvEpilog"},
	ResvOverRun:                    Key[policy.Duration]{Name: "ResvOverRun"},
	ResvProlog:                     Key[policy.Text]{Name: "ResvProlog"},
	ReturnToService:                Key[policy.Int]{Name: "ReturnToService"},
	RoutePlugin:                    Key[policy.Text]{Name: "RoutePlugin"},
	SchedulerAuth:                  Key[policy.Text]{Name: "SchedulerAuth"},
	SchedulerParameters:            Key[policy.List]{Name: "SchedulerParameters"},
	SchedulerTimeSlice:             Key[policy.Duration]{Name: "SchedulerTimeSlice", Default: 30},
	SchedulerType:                  Key[policy.Text]{Name: "SchedulerType", Default: "sched/backfill"},
	ScronParameters:                Key[policy.List]{Name: "ScronParameters"},
	SelectType:                     ReleaseKey[policy.Text]{Key: Key[policy.Text]{Name: "SelectType", Default: "select/linear"}, changedIn: 2311, newDefault: "select/cons_tres"},
	SelectTypeParameters:           Key[policy.List]{Name: "SelectTypeParameters"},
	SerializerParameters:           Key[policy.List]{Name: "SerializerParameters"},
	SerializerPlugins:              Key[policy.List]{Name: "SerializerPlugins"},
	SlurmSchedLogFile:              Key[policy.Text]{Name: "SlurmSchedLogFile"},
	SlurmSchedLogLevel:             Key[policy.Int]{Name: "SlurmSchedLogLevel"},
	SlurmUser:                      Key[policy.Text]{Name: "SlurmUser", Default: "root"},
	SlurmctldAddr:                  Key[policy.Text]{Name: "SlurmctldAddr"},
	SlurmctldDebug:                 Key[policy.Text]{Name: "SlurmctldDebug", Default: "info"},
	SlurmctldHost:                  Key[policy.List]{Name: "SlurmctldHost"},
	SlurmctldHttpAuthParameters:    Key[policy.List]{Name: "SlurmctldHttpAuthParameters"},
	SlurmctldLogFile:               Key[policy.Text]{Name: "SlurmctldLogFile"},
	SlurmctldParameters:            Key[policy.List]{Name: "SlurmctldParameters"},
	SlurmctldPidFile:               Key[policy.Text]{Name: "SlurmctldPidFile", Default: "/var/run/slurmctld.pid"},
	SlurmctldPlugstack:             Key[policy.List]{Name: "SlurmctldPlugstack"},
	SlurmctldPort:                  Key[policy.Text]{Name: "SlurmctldPort", Default: "6817"},
	SlurmctldPrimaryOffProg:        Key[policy.Text]{Name: "SlurmctldPrimaryOffProg"},
	SlurmctldPrimaryOnProg:         Key[policy.Text]{Name: "SlurmctldPrimaryOnProg"},
	SlurmctldSyslogDebug:           Key[policy.Text]{Name: "SlurmctldSyslogDebug"},
	SlurmctldTimeout:               Key[policy.Duration]{Name: "SlurmctldTimeout", Default: 120},
	SlurmdDebug:                    Key[policy.Text]{Name: "SlurmdDebug", Default: "info"},
	SlurmdHttpAuthParameters:       Key[policy.List]{Name: "SlurmdHttpAuthParameters"},
	SlurmdLogFile:                  Key[policy.Text]{Name: "SlurmdLogFile"},
	SlurmdParameters:               Key[policy.List]{Name: "SlurmdParameters"},
	SlurmdPidFile:                  Key[policy.Text]{Name: "SlurmdPidFile", Default: "/var/run/slurmd.pid"},
	SlurmdPort:                     Key[policy.Int]{Name: "SlurmdPort", Default: 6818},
	SlurmdSpoolDir:                 Key[policy.Text]{Name: "SlurmdSpoolDir", Default: "/var/spool/slurmd"},
	SlurmdSyslogDebug:              Key[policy.Text]{Name: "SlurmdSyslogDebug"},
	SlurmdTimeout:                  Key[policy.Duration]{Name: "SlurmdTimeout", Default: 300},
	SlurmdUser:                     Key[policy.Text]{Name: "SlurmdUser", Default: "root"},
	SlurmrestdHttpAuthParameters:   Key[policy.List]{Name: "SlurmrestdHttpAuthParameters"},
	SlurmrestdParameters:           Key[policy.List]{Name: "SlurmrestdParameters"},
	SlurmstepdParameters:           Key[policy.List]{Name: "SlurmstepdParameters"},
	SrunEpilog:                     Key[policy.Text]{Name: "SrunEpilog"},
	SrunPortRange:                  Key[policy.Text]{Name: "SrunPortRange"},
	SrunProlog:                     Key[policy.Text]{Name: "SrunProlog"},
	StateSaveLocation:              Key[policy.Text]{Name: "StateSaveLocation", Default: "/var/spool"},
	SuspendExcNodes:                Key[policy.List]{Name: "SuspendExcNodes"},
	SuspendExcParts:                Key[policy.List]{Name: "SuspendExcParts"},
	SuspendExcStates:               Key[policy.List]{Name: "SuspendExcStates"},
	SuspendProgram:                 Key[policy.Text]{Name: "SuspendProgram"},
	SuspendRate:                    Key[policy.Int]{Name: "SuspendRate", Default: 60},
	SuspendTime:                    Key[policy.Duration]{Name: "SuspendTime", Default: Unlimited},
	SuspendTimeout:                 Key[policy.Duration]{Name: "SuspendTimeout", Default: 30},
	SwitchParameters:               Key[policy.List]{Name: "SwitchParameters"},
	SwitchType:                     Key[policy.Text]{Name: "SwitchType"},
	TCPTimeout:                     Key[policy.Duration]{Name: "TCPTimeout", Default: 2},
	TLSParameters:                  Key[policy.List]{Name: "TLSParameters"},
	TLSType:                        Key[policy.Text]{Name: "TLSType"},
	TaskEpilog:                     Key[policy.Text]{Name: "TaskEpilog"},
	TaskPlugin:                     Key[policy.List]{Name: "TaskPlugin"},
	TaskPluginParam:                Key[policy.List]{Name: "TaskPluginParam"},
	TaskProlog:                     Key[policy.Text]{Name: "TaskProlog"},
	TmpFS:                          Key[policy.Text]{Name: "TmpFS", Default: "/tmp"},
	TopologyParam:                  Key[policy.List]{Name: "TopologyParam"},
	TopologyPlugin:                 Key[policy.Text]{Name: "TopologyPlugin"},
	TrackWCKey:                     Key[policy.Bool]{Name: "TrackWCKey"},
	TreeWidth:                      ReleaseKey[policy.Int]{Key: Key[policy.Int]{Name: "TreeWidth", Default: 50}, changedIn: 2311, newDefault: 16},
	UnkillableStepProgram:          Key[policy.Text]{Name: "UnkillableStepProgram"},
	UnkillableStepTimeout:          Key[policy.Duration]{Name: "UnkillableStepTimeout", Default: 60},
	UrlParserType:                  Key[policy.Text]{Name: "UrlParserType"},
	UsePAM:                         Key[policy.Bool]{Name: "UsePAM"},
	VSizeFactor:                    Key[policy.Int]{Name: "VSizeFactor"},
	WaitTime:                       Key[policy.Duration]{Name: "WaitTime"},
	X11Parameters:                  Key[policy.List]{Name: "X11Parameters"},
}

// SlurmNode has the keys of a NodeName line.
var SlurmNode = struct {
	BcastAddr             Key[policy.Text]
	Boards                Key[policy.Int]
	CPUs                  Key[policy.Int]
	CoreSpecCount         Key[policy.Int]
	CoresPerSocket        Key[policy.Int]
	CpuBind               Key[policy.Text]
	CpuSpecList           Key[policy.List]
	Features              Key[policy.List]
	Gres                  Key[policy.List]
	GresConf              Key[policy.Text]
	HRES                  Key[policy.Text]
	MaxDrainedTres        Key[policy.Text]
	MemSpecLimit          Key[policy.Int]
	NodeAddr              Key[policy.Text]
	NodeHostname          Key[policy.Text]
	Parameters            Key[policy.List]
	Port                  Key[policy.Text]
	RealMemory            Key[policy.Int]
	Reason                Key[policy.Text]
	RestrictedCoresPerGPU Key[policy.Int]
	Sockets               Key[policy.Int]
	SocketsPerBoard       Key[policy.Int]
	State                 Key[policy.Text]
	SuspendTime           Key[policy.Duration]
	TRESWeights           Key[policy.List]
	ThreadsPerCore        Key[policy.Int]
	TmpDisk               Key[policy.Int]
	Topology              Key[policy.Text]
	Weight                Key[policy.Int]
}{
	BcastAddr:             Key[policy.Text]{Name: "BcastAddr"},
	Boards:                Key[policy.Int]{Name: "Boards", Default: 1},
	CPUs:                  Key[policy.Int]{Name: "CPUs"},
	CoreSpecCount:         Key[policy.Int]{Name: "CoreSpecCount"},
	CoresPerSocket:        Key[policy.Int]{Name: "CoresPerSocket", Default: 1},
	CpuBind:               Key[policy.Text]{Name: "CpuBind"},
	CpuSpecList:           Key[policy.List]{Name: "CpuSpecList"},
	Features:              Key[policy.List]{Name: "Features"},
	Gres:                  Key[policy.List]{Name: "Gres"},
	GresConf:              Key[policy.Text]{Name: "GresConf"},
	HRES:                  Key[policy.Text]{Name: "HRES"},
	MaxDrainedTres:        Key[policy.Text]{Name: "MaxDrainedTres"},
	MemSpecLimit:          Key[policy.Int]{Name: "MemSpecLimit"},
	NodeAddr:              Key[policy.Text]{Name: "NodeAddr"},
	NodeHostname:          Key[policy.Text]{Name: "NodeHostname"},
	Parameters:            Key[policy.List]{Name: "Parameters"},
	Port:                  Key[policy.Text]{Name: "Port"},
	RealMemory:            Key[policy.Int]{Name: "RealMemory", Default: 1},
	Reason:                Key[policy.Text]{Name: "Reason"},
	RestrictedCoresPerGPU: Key[policy.Int]{Name: "RestrictedCoresPerGPU"},
	Sockets:               Key[policy.Int]{Name: "Sockets"},
	SocketsPerBoard:       Key[policy.Int]{Name: "SocketsPerBoard"},
	State:                 Key[policy.Text]{Name: "State", Default: "UNKNOWN"},
	SuspendTime:           Key[policy.Duration]{Name: "SuspendTime"},
	TRESWeights:           Key[policy.List]{Name: "TRESWeights"},
	ThreadsPerCore:        Key[policy.Int]{Name: "ThreadsPerCore", Default: 1},
	TmpDisk:               Key[policy.Int]{Name: "TmpDisk"},
	Topology:              Key[policy.Text]{Name: "Topology"},
	Weight:                Key[policy.Int]{Name: "Weight", Default: 1},
}

// SlurmPartition has the keys of a PartitionName line.
var SlurmPartition = struct {
	AllocNodes           Key[policy.List]
	AllowAccounts        Key[policy.List]
	AllowGroups          Key[policy.List]
	AllowQos             Key[policy.List]
	Alternate            Key[policy.Text]
	CpuBind              Key[policy.Text]
	DefCpuPerGPU         Key[policy.Int]
	DefMemPerCPU         Key[policy.Int]
	DefMemPerGPU         Key[policy.Int]
	DefMemPerNode        Key[policy.Int]
	DefSegmentSize       Key[policy.Int]
	Default              Key[policy.Bool]
	DefaultTime          Key[policy.Duration]
	DenyAccounts         Key[policy.List]
	DenyQos              Key[policy.List]
	DisableRootJobs      Key[policy.Bool]
	Exclusive            Key[policy.Text]
	ExclusiveTopo        Key[policy.Bool]
	ExclusiveUser        Key[policy.Bool]
	GraceTime            Key[policy.Duration]
	Hidden               Key[policy.Bool]
	LLN                  Key[policy.Bool]
	MaxCPUsPerNode       Key[policy.Int]
	MaxCPUsPerSocket     Key[policy.Int]
	MaxMemPerCPU         Key[policy.Int]
	MaxMemPerNode        Key[policy.Int]
	MaxNodes             Key[policy.Int]
	MaxTime              Key[policy.Duration]
	MinNodes             Key[policy.Int]
	Nodes                Key[policy.Text]
	OverSubscribe        Key[policy.Text]
	OverTimeLimit        Key[policy.Duration]
	PowerDownOnIdle      Key[policy.Bool]
	PreemptMode          Key[policy.List]
	Priority             Key[policy.Int]
	PriorityJobFactor    Key[policy.Int]
	PriorityTier         Key[policy.Int]
	QOS                  Key[policy.Text]
	ReqResv              Key[policy.Bool]
	ResumeTimeout        Key[policy.Duration]
	RootOnly             Key[policy.Bool]
	SelectTypeParameters Key[policy.List]
	State                Key[policy.Text]
	SuspendTime          Key[policy.Duration]
	SuspendTimeout       Key[policy.Duration]
	TRESBillingWeights   Key[policy.List]
	Topology             Key[policy.Text]
}{
	AllocNodes:           Key[policy.List]{Name: "AllocNodes"},
	AllowAccounts:        Key[policy.List]{Name: "AllowAccounts"},
	AllowGroups:          Key[policy.List]{Name: "AllowGroups"},
	AllowQos:             Key[policy.List]{Name: "AllowQos"},
	Alternate:            Key[policy.Text]{Name: "Alternate"},
	CpuBind:              Key[policy.Text]{Name: "CpuBind"},
	DefCpuPerGPU:         Key[policy.Int]{Name: "DefCpuPerGPU"},
	DefMemPerCPU:         Key[policy.Int]{Name: "DefMemPerCPU"},
	DefMemPerGPU:         Key[policy.Int]{Name: "DefMemPerGPU"},
	DefMemPerNode:        Key[policy.Int]{Name: "DefMemPerNode"},
	DefSegmentSize:       Key[policy.Int]{Name: "DefSegmentSize"},
	Default:              Key[policy.Bool]{Name: "Default"},
	DefaultTime:          Key[policy.Duration]{Name: "DefaultTime"},
	DenyAccounts:         Key[policy.List]{Name: "DenyAccounts"},
	DenyQos:              Key[policy.List]{Name: "DenyQos"},
	DisableRootJobs:      Key[policy.Bool]{Name: "DisableRootJobs"},
	Exclusive:            Key[policy.Text]{Name: "Exclusive"},
	ExclusiveTopo:        Key[policy.Bool]{Name: "ExclusiveTopo"},
	ExclusiveUser:        Key[policy.Bool]{Name: "ExclusiveUser"},
	GraceTime:            Key[policy.Duration]{Name: "GraceTime"},
	Hidden:               Key[policy.Bool]{Name: "Hidden"},
	LLN:                  Key[policy.Bool]{Name: "LLN"},
	MaxCPUsPerNode:       Key[policy.Int]{Name: "MaxCPUsPerNode", Default: Unlimited},
	MaxCPUsPerSocket:     Key[policy.Int]{Name: "MaxCPUsPerSocket", Default: Unlimited},
	MaxMemPerCPU:         Key[policy.Int]{Name: "MaxMemPerCPU"},
	MaxMemPerNode:        Key[policy.Int]{Name: "MaxMemPerNode"},
	MaxNodes:             Key[policy.Int]{Name: "MaxNodes", Default: Unlimited},
	MaxTime:              Key[policy.Duration]{Name: "MaxTime", Default: Unlimited},
	MinNodes:             Key[policy.Int]{Name: "MinNodes"},
	Nodes:                Key[policy.Text]{Name: "Nodes"},
	OverSubscribe:        Key[policy.Text]{Name: "OverSubscribe", Default: "NO"},
	OverTimeLimit:        Key[policy.Duration]{Name: "OverTimeLimit"},
	PowerDownOnIdle:      Key[policy.Bool]{Name: "PowerDownOnIdle"},
	PreemptMode:          Key[policy.List]{Name: "PreemptMode"},
	Priority:             Key[policy.Int]{Name: "Priority"},
	PriorityJobFactor:    Key[policy.Int]{Name: "PriorityJobFactor", Default: 1},
	PriorityTier:         Key[policy.Int]{Name: "PriorityTier", Default: 1},
	QOS:                  Key[policy.Text]{Name: "QOS"},
	ReqResv:              Key[policy.Bool]{Name: "ReqResv"},
	ResumeTimeout:        Key[policy.Duration]{Name: "ResumeTimeout"},
	RootOnly:             Key[policy.Bool]{Name: "RootOnly"},
	SelectTypeParameters: Key[policy.List]{Name: "SelectTypeParameters"},
	State:                Key[policy.Text]{Name: "State", Default: "UP"},
	SuspendTime:          Key[policy.Duration]{Name: "SuspendTime"},
	SuspendTimeout:       Key[policy.Duration]{Name: "SuspendTimeout"},
	TRESBillingWeights:   Key[policy.List]{Name: "TRESBillingWeights"},
	Topology:             Key[policy.Text]{Name: "Topology"},
}

// SlurmNodeSet has the keys of a NodeSet line.
var SlurmNodeSet = struct {
	Feature Key[policy.Text]
	Nodes   Key[policy.Text]
}{
	Feature: Key[policy.Text]{Name: "Feature"},
	Nodes:   Key[policy.Text]{Name: "Nodes"},
}

// SlurmDownNodes has the keys of a DownNodes line.
var SlurmDownNodes = struct {
	Reason Key[policy.Text]
	State  Key[policy.Text]
}{
	Reason: Key[policy.Text]{Name: "Reason"},
	State:  Key[policy.Text]{Name: "State", Default: "DOWN"},
}

// SlurmGres has the keys of gres.conf.
var SlurmGres = struct {
	AutoDetect    Key[policy.Text]
	CPUs          Key[policy.Text]
	ChunkOrder    Key[policy.Text]
	ChunkSizes    Key[policy.Text]
	Cores         Key[policy.Text]
	Count         Key[policy.Int]
	DmemRegion    Key[policy.Text]
	File          Key[policy.Text]
	Flags         Key[policy.List]
	Links         Key[policy.Text]
	MultipleFiles Key[policy.Text]
	Name          Key[policy.Text]
	NodeName      Key[policy.Text]
	Type          Key[policy.Text]
	UUID          Key[policy.Text]
}{
	AutoDetect:    Key[policy.Text]{Name: "AutoDetect"},
	CPUs:          Key[policy.Text]{Name: "CPUs"},
	ChunkOrder:    Key[policy.Text]{Name: "ChunkOrder"},
	ChunkSizes:    Key[policy.Text]{Name: "ChunkSizes"},
	Cores:         Key[policy.Text]{Name: "Cores"},
	Count:         Key[policy.Int]{Name: "Count"},
	DmemRegion:    Key[policy.Text]{Name: "DmemRegion"},
	File:          Key[policy.Text]{Name: "File"},
	Flags:         Key[policy.List]{Name: "Flags"},
	Links:         Key[policy.Text]{Name: "Links"},
	MultipleFiles: Key[policy.Text]{Name: "MultipleFiles"},
	Name:          Key[policy.Text]{Name: "Name"},
	NodeName:      Key[policy.Text]{Name: "NodeName"},
	Type:          Key[policy.Text]{Name: "Type"},
	UUID:          Key[policy.Text]{Name: "UUID"},
}

// Cgroup has the keys of cgroup.conf.
var Cgroup = struct {
	AllowedDevicesFile      Key[policy.Text]
	AllowedKmemSpace        Key[policy.Float]
	AllowedRAMSpace         Key[policy.Float]
	AllowedSwapSpace        Key[policy.Float]
	CgroupAutomount         Key[policy.Bool]
	CgroupJobIdPaths        Key[policy.Bool]
	CgroupMountpoint        Key[policy.Text]
	CgroupPlugin            Key[policy.Text]
	CgroupSlice             Key[policy.Text]
	ConstrainCores          Key[policy.Bool]
	ConstrainDeviceMemory   Key[policy.Bool]
	ConstrainDevices        Key[policy.Bool]
	ConstrainKmemSpace      Key[policy.Bool]
	ConstrainRAMSpace       Key[policy.Bool]
	ConstrainSwapSpace      Key[policy.Bool]
	EnableControllers       Key[policy.Bool]
	EnableExtraControllers  Key[policy.Text]
	IgnoreSystemd           Key[policy.Bool]
	IgnoreSystemdOnFailure  Key[policy.Bool]
	MaxKmemPercent          Key[policy.Float]
	MaxRAMPercent           Key[policy.Float]
	MaxSwapPercent          Key[policy.Float]
	MemoryLimitEnforcement  Key[policy.Bool]
	MemoryLimitThreshold    Key[policy.Float]
	MemorySwappiness        Key[policy.Int]
	MinKmemSpace            Key[policy.Int]
	MinRAMSpace             Key[policy.Int]
	RootOwnedCgroups        Key[policy.Bool]
	SignalChildrenProcesses Key[policy.Bool]
	SystemdTimeout          Key[policy.Int]
}{
	AllowedDevicesFile:      Key[policy.Text]{Name: "AllowedDevicesFile"},
	AllowedKmemSpace:        Key[policy.Float]{Name: "AllowedKmemSpace"},
	AllowedRAMSpace:         Key[policy.Float]{Name: "AllowedRAMSpace", Default: 100},
	AllowedSwapSpace:        Key[policy.Float]{Name: "AllowedSwapSpace"},
	CgroupAutomount:         Key[policy.Bool]{Name: "CgroupAutomount"},
	CgroupJobIdPaths:        Key[policy.Bool]{Name: "CgroupJobIdPaths"},
	CgroupMountpoint:        Key[policy.Text]{Name: "CgroupMountpoint", Default: "/sys/fs/cgroup"},
	CgroupPlugin:            Key[policy.Text]{Name: "CgroupPlugin", Default: "autodetect"},
	CgroupSlice:             Key[policy.Text]{Name: "CgroupSlice"},
	ConstrainCores:          Key[policy.Bool]{Name: "ConstrainCores"},
	ConstrainDeviceMemory:   Key[policy.Bool]{Name: "ConstrainDeviceMemory"},
	ConstrainDevices:        Key[policy.Bool]{Name: "ConstrainDevices"},
	ConstrainKmemSpace:      Key[policy.Bool]{Name: "ConstrainKmemSpace"},
	ConstrainRAMSpace:       Key[policy.Bool]{Name: "ConstrainRAMSpace"},
	ConstrainSwapSpace:      Key[policy.Bool]{Name: "ConstrainSwapSpace"},
	EnableControllers:       Key[policy.Bool]{Name: "EnableControllers"},
	EnableExtraControllers:  Key[policy.Text]{Name: "EnableExtraControllers"},
	IgnoreSystemd:           Key[policy.Bool]{Name: "IgnoreSystemd"},
	IgnoreSystemdOnFailure:  Key[policy.Bool]{Name: "IgnoreSystemdOnFailure"},
	MaxKmemPercent:          Key[policy.Float]{Name: "MaxKmemPercent"},
	MaxRAMPercent:           Key[policy.Float]{Name: "MaxRAMPercent", Default: 100},
	MaxSwapPercent:          Key[policy.Float]{Name: "MaxSwapPercent", Default: 100},
	MemoryLimitEnforcement:  Key[policy.Bool]{Name: "MemoryLimitEnforcement"},
	MemoryLimitThreshold:    Key[policy.Float]{Name: "MemoryLimitThreshold"},
	MemorySwappiness:        Key[policy.Int]{Name: "MemorySwappiness"},
	MinKmemSpace:            Key[policy.Int]{Name: "MinKmemSpace"},
	MinRAMSpace:             Key[policy.Int]{Name: "MinRAMSpace", Default: 30},
	RootOwnedCgroups:        Key[policy.Bool]{Name: "RootOwnedCgroups"},
	SignalChildrenProcesses: Key[policy.Bool]{Name: "SignalChildrenProcesses"},
	SystemdTimeout:          Key[policy.Int]{Name: "SystemdTimeout"},
}

// SlurmSwitch has the keys of topology.conf.
var SlurmSwitch = struct {
	BlockLevels Key[policy.Text]
	BlockName   Key[policy.Text]
	BlockSizes  Key[policy.Text]
	LinkSpeed   Key[policy.Int]
	Nodes       Key[policy.Text]
	RingName    Key[policy.Text]
	SwitchName  Key[policy.Text]
	Switches    Key[policy.Text]
}{
	BlockLevels: Key[policy.Text]{Name: "BlockLevels"},
	BlockName:   Key[policy.Text]{Name: "BlockName"},
	BlockSizes:  Key[policy.Text]{Name: "BlockSizes"},
	LinkSpeed:   Key[policy.Int]{Name: "LinkSpeed"},
	Nodes:       Key[policy.Text]{Name: "Nodes"},
	RingName:    Key[policy.Text]{Name: "RingName"},
	SwitchName:  Key[policy.Text]{Name: "SwitchName"},
	Switches:    Key[policy.Text]{Name: "Switches"},
}

// SlurmDBD has the keys of slurmdbd.conf.
var SlurmDBD = struct {
	AllResourcesAbsolute    Key[policy.Bool]
	AllowNoDefAcct          Key[policy.Bool]
	ArchiveDir              Key[policy.Text]
	ArchiveEvents           Key[policy.Bool]
	ArchiveJobEnv           Key[policy.Bool]
	ArchiveJobScript        Key[policy.Bool]
	ArchiveJobs             Key[policy.Bool]
	ArchiveResvs            Key[policy.Bool]
	ArchiveScript           Key[policy.Text]
	ArchiveSteps            Key[policy.Bool]
	ArchiveSuspend          Key[policy.Bool]
	ArchiveTXN              Key[policy.Bool]
	ArchiveUsage            Key[policy.Bool]
	AuthAltParameters       Key[policy.List]
	AuthAltTypes            Key[policy.List]
	AuthInfo                Key[policy.Text]
	AuthType                Key[policy.Text]
	CommitDelay             Key[policy.Duration]
	CommunicationParameters Key[policy.List]
	DbdAddr                 Key[policy.Text]
	DbdBackupHost           Key[policy.Text]
	DbdHost                 Key[policy.Text]
	DbdPort                 Key[policy.Int]
	DebugFlags              Key[policy.List]
	DebugLevel              Key[policy.Text]
	DebugLevelSyslog        Key[policy.Text]
	DefaultQOS              Key[policy.Text]
	DisableArchiveAnalyze   Key[policy.Bool]
	DisableArchiveCommands  Key[policy.Bool]
	DisableCoordDBD         Key[policy.Bool]
	DisableRollups          Key[policy.Bool]
	HashPlugin              Key[policy.Text]
	HttpAuthParameters      Key[policy.List]
	JobPurge                Key[policy.Int]
	LogFile                 Key[policy.Text]
	LogTimeFormat           Key[policy.Text]
	MaxPurgeLimit           Key[policy.Int]
	MaxQueryTimeRange       Key[policy.Text]
	MessageTimeout          Key[policy.Duration]
	Parameters              Key[policy.List]
	PidFile                 Key[policy.Text]
	PluginDir               Key[policy.Text]
	PrivateData             Key[policy.List]
	PurgeEventAfter         Key[policy.Text]
	PurgeEventMonths        Key[policy.Int]
	PurgeJobAfter           Key[policy.Text]
	PurgeJobEnvAfter        Key[policy.Text]
	PurgeJobMonths          Key[policy.Int]
	PurgeJobScriptAfter     Key[policy.Text]
	PurgeResvAfter          Key[policy.Text]
	PurgeStepAfter          Key[policy.Text]
	PurgeStepMonths         Key[policy.Int]
	PurgeSuspendAfter       Key[policy.Text]
	PurgeSuspendMonths      Key[policy.Int]
	PurgeTXNAfter           Key[policy.Text]
	PurgeTXNMonths          Key[policy.Int]
	PurgeUsageAfter         Key[policy.Text]
	PurgeUsageMonths        Key[policy.Int]
	SerializerParameters    Key[policy.List]
	SerializerPlugins       Key[policy.List]
	SlurmUser               Key[policy.Text]
	StepPurge               Key[policy.Int]
	StorageBackupHost       Key[policy.Text]
	StorageHost             Key[policy.Text]
	StorageLoc              Key[policy.Text]
	StorageParameters       Key[policy.List]
	StoragePass             Key[policy.Text]
	StoragePassScript       Key[policy.Text]
	StoragePort             Key[policy.Int]
	StorageType             Key[policy.Text]
	StorageUser             Key[policy.Text]
	TCPTimeout              Key[policy.Duration]
	TLSParameters           Key[policy.List]
	TLSType                 Key[policy.Text]
	TrackSlurmctldDown      Key[policy.Bool]
	TrackWCKey              Key[policy.Bool]
}{
	AllResourcesAbsolute:    Key[policy.Bool]{Name: "AllResourcesAbsolute"},
	AllowNoDefAcct:          Key[policy.Bool]{Name: "AllowNoDefAcct"},
	ArchiveDir:              Key[policy.Text]{Name: "ArchiveDir"},
	ArchiveEvents:           Key[policy.Bool]{Name: "ArchiveEvents"},
	ArchiveJobEnv:           Key[policy.Bool]{Name: "ArchiveJobEnv"},
	ArchiveJobScript:        Key[policy.Bool]{Name: "ArchiveJobScript"},
	ArchiveJobs:             Key[policy.Bool]{Name: "ArchiveJobs"},
	ArchiveResvs:            Key[policy.Bool]{Name: "ArchiveResvs"},
	ArchiveScript:           Key[policy.Text]{Name: "ArchiveScript"},
	ArchiveSteps:            Key[policy.Bool]{Name: "ArchiveSteps"},
	ArchiveSuspend:          Key[policy.Bool]{Name: "ArchiveSuspend"},
	ArchiveTXN:              Key[policy.Bool]{Name: "ArchiveTXN"},
	ArchiveUsage:            Key[policy.Bool]{Name: "ArchiveUsage"},
	AuthAltParameters:       Key[policy.List]{Name: "AuthAltParameters"},
	AuthAltTypes:            Key[policy.List]{Name: "AuthAltTypes"},
	AuthInfo:                Key[policy.Text]{Name: "AuthInfo"},
	AuthType:                Key[policy.Text]{Name: "AuthType", Default: "auth/munge"},
	CommitDelay:             Key[policy.Duration]{Name: "CommitDelay"},
	CommunicationParameters: Key[policy.List]{Name: "CommunicationParameters"},
	DbdAddr:                 Key[policy.Text]{Name: "DbdAddr"},
	DbdBackupHost:           Key[policy.Text]{Name: "DbdBackupHost"},
	DbdHost:                 Key[policy.Text]{Name: "DbdHost"},
	DbdPort:                 Key[policy.Int]{Name: "DbdPort", Default: 6819},
	DebugFlags:              Key[policy.List]{Name: "DebugFlags"},
	DebugLevel:              Key[policy.Text]{Name: "DebugLevel"},
	DebugLevelSyslog:        Key[policy.Text]{Name: "DebugLevelSyslog"},
	DefaultQOS:              Key[policy.Text]{Name: "DefaultQOS"},
	DisableArchiveAnalyze:   Key[policy.Bool]{Name: "DisableArchiveAnalyze"},
	DisableArchiveCommands:  Key[policy.Bool]{Name: "DisableArchiveCommands"},
	DisableCoordDBD:         Key[policy.Bool]{Name: "DisableCoordDBD"},
	DisableRollups:          Key[policy.Bool]{Name: "DisableRollups"},
	HashPlugin:              Key[policy.Text]{Name: "HashPlugin"},
	HttpAuthParameters:      Key[policy.List]{Name: "HttpAuthParameters"},
	JobPurge:                Key[policy.Int]{Name: "JobPurge"},
	LogFile:                 Key[policy.Text]{Name: "LogFile"},
	LogTimeFormat:           Key[policy.Text]{Name: "LogTimeFormat"},
	MaxPurgeLimit:           Key[policy.Int]{Name: "MaxPurgeLimit"},
	MaxQueryTimeRange:       Key[policy.Text]{Name: "MaxQueryTimeRange"},
	MessageTimeout:          Key[policy.Duration]{Name: "MessageTimeout", Default: 10},
	Parameters:              Key[policy.List]{Name: "Parameters"},
	PidFile:                 Key[policy.Text]{Name: "PidFile"},
	PluginDir:               Key[policy.Text]{Name: "PluginDir"},
	PrivateData:             Key[policy.List]{Name: "PrivateData"},
	PurgeEventAfter:         Key[policy.Text]{Name: "PurgeEventAfter"},
	PurgeEventMonths:        Key[policy.Int]{Name: "PurgeEventMonths"},
	PurgeJobAfter:           Key[policy.Text]{Name: "PurgeJobAfter"},
	PurgeJobEnvAfter:        Key[policy.Text]{Name: "PurgeJobEnvAfter"},
	PurgeJobMonths:          Key[policy.Int]{Name: "PurgeJobMonths"},
	PurgeJobScriptAfter:     Key[policy.Text]{Name: "PurgeJobScriptAfter"},
	PurgeResvAfter:          Key[policy.Text]{Name: "PurgeResvAfter"},
	PurgeStepAfter:          Key[policy.Text]{Name: "PurgeStepAfter"},
	PurgeStepMonths:         Key[policy.Int]{Name: "PurgeStepMonths"},
	PurgeSuspendAfter:       Key[policy.Text]{Name: "PurgeSuspendAfter"},
	PurgeSuspendMonths:      Key[policy.Int]{Name: "PurgeSuspendMonths"},
	PurgeTXNAfter:           Key[policy.Text]{Name: "PurgeTXNAfter"},
	PurgeTXNMonths:          Key[policy.Int]{Name: "PurgeTXNMonths"},
	PurgeUsageAfter:         Key[policy.Text]{Name: "PurgeUsageAfter"},
	PurgeUsageMonths:        Key[policy.Int]{Name: "PurgeUsageMonths"},
	SerializerParameters:    Key[policy.List]{Name: "SerializerParameters"},
	SerializerPlugins:       Key[policy.List]{Name: "SerializerPlugins"},
	SlurmUser:               Key[policy.Text]{Name: "SlurmUser", Default: "root"},
	StepPurge:               Key[policy.Int]{Name: "StepPurge"},
	StorageBackupHost:       Key[policy.Text]{Name: "StorageBackupHost"},
	StorageHost:             Key[policy.Text]{Name: "StorageHost"},
	StorageLoc:              Key[policy.Text]{Name: "StorageLoc", Default: "slurm_acct_db"},
	StorageParameters:       Key[policy.List]{Name: "StorageParameters"},
	StoragePass:             Key[policy.Text]{Name: "StoragePass"},
	StoragePassScript:       Key[policy.Text]{Name: "StoragePassScript"},
	StoragePort:             Key[policy.Int]{Name: "StoragePort"},
	StorageType:             Key[policy.Text]{Name: "StorageType"},
	StorageUser:             Key[policy.Text]{Name: "StorageUser"},
	TCPTimeout:              Key[policy.Duration]{Name: "TCPTimeout", Default: 2},
	TLSParameters:           Key[policy.List]{Name: "TLSParameters"},
	TLSType:                 Key[policy.Text]{Name: "TLSType"},
	TrackSlurmctldDown:      Key[policy.Bool]{Name: "TrackSlurmctldDown"},
	TrackWCKey:              Key[policy.Bool]{Name: "TrackWCKey"},
}
