// The attributes and resources of pbs_server, from Torque 2.5 to 6.1. "default" is that of 4.2.10.
package schema

server: {
	server_state: {type: "string", read_only: true}
	scheduling: {type: "boolean", support: "no-effect", role: "operator"}
	max_running: {type: "integer", support: "modelled", affects: ["order"], role: "operator"}
	max_user_run: {type: "integer", support: "modelled", affects: ["order"], role: "operator"}
	max_group_run: {type: "integer", support: "no-effect", role: "operator"}
	total_jobs: {type: "integer", read_only: true}
	state_count: {type: "string", read_only: true}
	acl_host_enable: {type: "boolean", support: "modelled", affects: ["verdict"], role: "manager"}
	acl_hosts: {type: "string-list", support: "modelled", affects: ["verdict"], sorted: true, role: "manager"}
	acl_user_enable: {type: "boolean", support: "modelled", affects: ["verdict"], role: "manager"}
	acl_users: {type: "string-list", support: "modelled", affects: ["verdict"], sorted: true, role: "manager"}
	acl_roots: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], sorted: true, role: "manager"}
	managers: {type: "string-list", support: "modelled", affects: ["verdict"], sorted: true, role: "manager"}
	operators: {type: "string-list", support: "no-effect", sorted: true, role: "manager"}
	default_queue: {type: "string", support: "modelled", affects: ["verdict"], role: "operator", note: "Maui: name is read"}
	log_events: {type: "integer", support: "no-effect", default: "511", role: "operator", default_since: {"6.1.0": "2047"}}
	mail_from: {type: "string", support: "no-effect", default: "adm", role: "operator"}
	query_other_jobs: {type: "boolean", support: "no-effect", role: "manager"}
	resources_available: {type: "resource-list", support: "modelled", affects: ["verdict"], role: "operator"}
	resources_default: {type: "resource-list", support: "modelled", affects: ["verdict"], role: "operator"}
	resources_max: {type: "resource-list", support: "modelled", affects: ["verdict"], role: "operator", note: "Maui: only ncpus is read"}
	resources_assigned: {type: "resource-list", read_only: true}
	resources_cost: {type: "resource-list", support: "no-effect", role: "operator"}
	system_cost: {type: "integer", support: "no-effect", role: "operator"}
	scheduler_iteration: {type: "integer", support: "no-effect", default: "600", role: "operator", default_since: {"6.0.0": ""}}
	node_ping_rate: {type: "integer", support: "no-effect", affects: ["operation"], role: "operator"}
	node_check_rate: {type: "integer", support: "no-effect", affects: ["operation"], default: "150", role: "operator"}
	tcp_timeout: {type: "integer", support: "no-effect", affects: ["operation"], default: "300", role: "operator", default_since: {"1.0": "6", "4.0": "300"}}
	comment: {type: "string", support: "no-effect", role: "manager"}
	default_node: {type: "string", support: "no-effect", role: "manager"}
	node_pack: {type: "boolean", support: "no-effect", role: "manager"}
	node_suffix: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "manager"}
	job_stat_rate: {type: "integer", support: "no-effect", affects: ["operation"], default: "45", role: "manager", default_since: {"5.0.0": "300"}}
	poll_jobs: {type: "boolean", support: "no-effect", affects: ["operation"], default: "True", role: "manager"}
	log_level: {type: "integer", support: "no-effect", role: "manager"}
	down_on_error: {type: "boolean", support: "no-effect", affects: ["operation"], role: "manager", default_since: {"5.1.2": "True"}}
	disable_server_id_check: {type: "boolean", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], role: "manager"}
	job_nanny: {type: "boolean", support: "no-effect", affects: ["operation"], role: "manager"}
	owner_purge: {type: "boolean", support: "no-effect", affects: ["operation"], role: "manager"}
	queue_centric_limits: {type: "boolean", support: "modelled", affects: ["verdict"], role: "manager"}
	mom_job_sync: {type: "boolean", support: "no-effect", affects: ["operation"], default: "True", role: "manager", default_since: {"1.0": "", "4.0": "True"}}
	mail_domain: {type: "string", support: "no-effect", role: "manager"}
	pbs_version: {type: "string", read_only: true, note: "Maui: read"}
	kill_delay: {type: "integer", support: "unsupported", affects: ["order"], role: "operator"}
	acl_logic_or: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator"}
	acl_group_sloppy: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator"}
	keep_completed: {type: "integer", support: "no-effect", role: "operator", default_since: {"6.0.3": "300"}}
	submit_hosts: {type: "string-list", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], role: "operator"}
	allow_node_submit: {type: "boolean", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], role: "operator"}
	allow_proxy_user: {type: "boolean", support: "unsupported", affects: ["verdict", "order"], role: "operator"}
	auto_node_np: {type: "boolean", support: "unsupported", affects: ["verdict", "order"], role: "manager"}
	log_file_max_size: {type: "integer", support: "no-effect", role: "operator"}
	log_file_roll_depth: {type: "integer", support: "no-effect", role: "operator"}
	log_keep_days: {type: "integer", support: "no-effect", role: "operator"}
	next_job_number: {type: "integer", support: "no-effect", role: "manager"}
	tokens: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], role: "manager"}
	net_counter: {type: "string", read_only: true}
	extra_resc: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], refused: "operation not permitted", role: "operator"}
	server_name: {type: "string", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], role: "manager"}
	sched_version: {type: "string", support: "no-effect", role: "manager"}
	accounting_keep_days: {type: "integer", support: "no-effect", role: "operator"}
	lock_file: {type: "string", support: "no-effect", affects: ["operation"], role: "manager"}
	lock_file_update_time: {type: "integer", support: "no-effect", affects: ["operation"], role: "manager"}
	lock_file_check_time: {type: "integer", support: "no-effect", affects: ["operation"], role: "manager"}
	credential_lifetime: {type: "integer", support: "no-effect", affects: ["operation"], role: "manager"}
	job_must_report: {type: "boolean", support: "no-effect", affects: ["operation"], role: "manager"}
	checkpoint_dir: {type: "string", support: "no-effect", affects: ["operation"], role: "manager"}
	display_job_server_suffix: {type: "boolean", support: "no-effect", role: "manager"}
	job_suffix_alias: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "manager"}
	mail_subject_fmt: {type: "string", support: "no-effect", role: "manager"}
	mail_body_fmt: {type: "string", support: "no-effect", role: "manager"}
	np_default: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "manager"}
	clone_batch_size: {type: "integer", support: "unsupported", affects: ["order"], role: "manager"}
	clone_batch_delay: {type: "integer", support: "unsupported", affects: ["order"], role: "manager"}
	job_start_timeout: {type: "integer", support: "no-effect", affects: ["operation"], role: "operator"}
	job_force_cancel_time: {type: "integer", support: "no-effect", affects: ["operation"], role: "manager"}
	max_job_array_size: {type: "integer", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], role: "manager"}
	max_slot_limit: {type: "integer", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], role: "manager"}
	record_job_info: {type: "boolean", support: "no-effect", role: "manager"}
	record_job_script: {type: "boolean", support: "no-effect", role: "manager"}
	job_log_file_max_size: {type: "integer", support: "no-effect", role: "operator"}
	job_log_file_roll_depth: {type: "integer", support: "no-effect", role: "operator"}
	job_log_keep_days: {type: "integer", support: "no-effect", role: "operator"}
	authorized_users: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], sorted: true, refused: "unknown name", role: "manager", note: "built only with MUNGE_AUTH"}
	min_threads: {type: "integer", support: "no-effect", affects: ["operation"], role: "manager", since: "4.0"}
	max_threads: {type: "integer", support: "no-effect", affects: ["operation"], role: "manager", since: "4.0"}
	thread_idle_seconds: {type: "integer", support: "no-effect", affects: ["operation"], role: "manager", since: "4.0"}
	moab_array_compatible: {type: "boolean", support: "unsupported", affects: ["order"], default: "True", role: "operator", default_since: {"1.0": "", "4.0": "True"}}
	no_mail_force: {type: "boolean", support: "no-effect", role: "manager"}
	cray_enabled: {type: "boolean", support: "unsupported", affects: ["verdict", "order"], role: "manager", since: "4.0"}
	interactive_jobs_can_roam: {type: "boolean", support: "unsupported", affects: ["verdict", "order"], role: "manager", since: "4.0"}
	max_user_queuable: {type: "integer", support: "modelled", affects: ["verdict", "order"], role: "manager", since: "4.1.1"}
	automatic_requeue_exit_code: {type: "integer", support: "unsupported", affects: ["order"], role: "manager", since: "4.2.0"}
	nppcu: {type: "integer", support: "unsupported", affects: ["verdict", "order"], default: "1", role: "manager", since: "4.2.6"}
	job_sync_timeout: {type: "integer", support: "no-effect", affects: ["operation"], role: "manager", since: "4.2.6"}
	copy_on_rerun: {type: "boolean", support: "no-effect", affects: ["operation"], role: "manager", since: "4.2.9", absent_in: ["4.5", "5.0.0"]}
	job_exclusive_on_use: {type: "boolean", support: "unsupported", affects: ["order"], role: "manager", since: "4.2.9", absent_in: ["4.5", "5.0.0"]}
	gres_modifiers: {type: "string-list", support: "no-effect", affects: ["operation"], since: "6.0.1", role: "manager"}
	use_jobs_subdirs: {type: "boolean", support: "no-effect", affects: ["operation"], since: "5.1.1", role: "manager"}
	pass_cpu_clock: {type: "boolean", support: "no-effect", affects: ["operation"], since: "5.0.0", role: "manager"}
	job_full_report_time: {type: "integer", support: "no-effect", affects: ["operation"], since: "5.1.0", role: "manager"}
	disable_automatic_requeue: {type: "boolean", support: "unsupported", affects: ["order"], since: "5.0.2", role: "manager", absent_in: ["5.1.0"]}
	exit_code_canceled_job: {type: "integer", support: "no-effect", affects: ["operation"], since: "5.0.3", role: "manager", absent_in: ["5.1.0", "5.1.1"]}
	timeout_for_job_delete: {type: "integer", support: "no-effect", affects: ["operation"], since: "5.1.2", role: "manager", default_since: {"5.1.2": "120"}}
	timeout_for_job_requeue: {type: "integer", support: "no-effect", affects: ["operation"], since: "5.1.2", role: "manager", default_since: {"5.1.2": "120"}}
	dont_write_nodes_file: {type: "boolean", support: "no-effect", affects: ["operation"], since: "5.1.2", role: "manager"}
	acl_user_hosts: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], since: "5.1.2", role: "manager", absent_in: ["6.0.0"]}
	acl_group_hosts: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], since: "5.1.2", role: "manager", absent_in: ["6.0.0"]}
	node_submit_exceptions: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], since: "5.1.2", role: "manager", absent_in: ["6.0.0"]}
	legacy_vmem: {type: "boolean", support: "unsupported", affects: ["verdict", "order"], since: "6.0.1", role: "manager"}
	note_append_on_error: {type: "boolean", support: "no-effect", affects: ["operation"], since: "6.0.3", role: "manager", default_since: {"6.0.3": "True"}}
	email_batch_seconds: {type: "integer", support: "no-effect", affects: ["operation"], since: "5.1.3", role: "manager", absent_in: ["6.0.0", "6.0.1"]}
	tcp_incoming_timeout: {type: "integer", support: "no-effect", affects: ["operation"], since: "6.0.2", role: "operator"}
	ghost_array_recovery: {type: "boolean", support: "no-effect", affects: ["operation"], since: "6.0.2", role: "manager"}
	cgroup_per_task: {type: "boolean", support: "no-effect", affects: ["operation"], since: "6.0.2", role: "manager"}
	idle_slot_limit: {type: "integer", support: "unsupported", affects: ["order"], since: "6.1.0", role: "manager"}
	default_gpu_mode: {type: "string", support: "no-effect", affects: ["operation"], since: "6.0.3", role: "manager"}
	sendmail_path: {type: "string", support: "no-effect", affects: ["operation"], since: "6.0.4", role: "manager", absent_in: ["6.1.0", "6.1.1"]}
}

queue: {
	queue_type: {type: "string", support: "modelled", affects: ["verdict"], role: "operator", note: "Maui: jobs in route queues are not scheduled"}
	Priority: {type: "integer", support: "modelled", affects: ["order"], role: "operator", note: "Maui: class priority unless CLASSCFG sets one; needs CLASSWEIGHT"}
	hostlist: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], sorted: true, role: "operator"}
	restartable: {type: "boolean", support: "no-effect", affects: ["operation"], role: "operator"}
	max_queuable: {type: "integer", support: "modelled", affects: ["verdict", "order"], role: "operator"}
	max_user_queuable: {type: "integer", support: "modelled", affects: ["verdict", "order"], role: "operator"}
	total_jobs: {type: "integer", read_only: true}
	state_count: {type: "string", read_only: true}
	max_report: {type: "integer", support: "no-effect", affects: ["operation"], role: "operator"}
	max_running: {type: "integer", support: "modelled", affects: ["order"], role: "operator", note: "Maui: overwrites class MAXJOB"}
	acl_host_enable: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator", note: "Maui: false makes acl_hosts a node list"}
	acl_hosts: {type: "string-list", support: "modelled", affects: ["verdict"], sorted: true, role: "operator", note: "Maui: node list of the class when acl_host_enable is not true"}
	acl_user_enable: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator"}
	acl_users: {type: "string-list", support: "modelled", affects: ["verdict"], sorted: true, role: "operator"}
	from_route_only: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator"}
	resources_max: {type: "resource-list", support: "modelled", affects: ["verdict"], role: "operator", note: "Maui: ncpus becomes the class MAXPROCPERJOB; nodect is read but never enforced by Maui"}
	resources_min: {type: "resource-list", support: "modelled", affects: ["verdict"], role: "operator"}
	resources_default: {type: "resource-list", support: "modelled", affects: ["verdict"], role: "operator", note: "Maui: neednodes (and select) become required features; read at start-up and when a node is added"}
	acl_group_enable: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator"}
	acl_groups: {type: "string-list", support: "modelled", affects: ["verdict"], role: "operator"}
	acl_logic_or: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator"}
	acl_group_sloppy: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator"}
	mtime: {type: "integer", read_only: true}
	disallowed_types: {type: "string-list", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], role: "operator"}
	checkpoint_dir: {type: "string", support: "no-effect", affects: ["operation"], queue_type: "execution", role: "operator"}
	checkpoint_min: {type: "integer", support: "no-effect", affects: ["operation"], queue_type: "execution", role: "operator"}
	checkpoint_defaults: {type: "string", support: "no-effect", affects: ["operation"], queue_type: "execution", role: "operator"}
	rendezvous_retry: {type: "integer", support: "no-effect", queue_type: "execution", role: "operator"}
	reserved_expedite: {type: "integer", support: "no-effect", queue_type: "execution", role: "operator"}
	reserved_sync: {type: "integer", support: "no-effect", queue_type: "execution", role: "operator"}
	resources_available: {type: "resource-list", support: "modelled", affects: ["verdict"], queue_type: "execution", role: "operator"}
	resources_assigned: {type: "resource-list", read_only: true, queue_type: "execution"}
	kill_delay: {type: "integer", support: "unsupported", affects: ["order"], queue_type: "execution", role: "operator"}
	max_user_run: {type: "integer", support: "modelled", affects: ["order"], queue_type: "execution", role: "operator", note: "Maui: overwrites class MAXJOBPERUSER"}
	max_group_run: {type: "integer", support: "no-effect", queue_type: "execution", role: "operator"}
	keep_completed: {type: "integer", support: "no-effect", queue_type: "execution", role: "operator"}
	is_transit: {type: "boolean", support: "modelled", affects: ["verdict"], queue_type: "execution", role: "operator"}
	route_destinations: {type: "string-list", support: "modelled", affects: ["verdict"], queue_type: "route", role: "operator"}
	alt_router: {type: "boolean", support: "unsupported", affects: ["verdict", "order"], queue_type: "route", role: "operator"}
	route_held_jobs: {type: "boolean", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], queue_type: "route", role: "operator"}
	route_waiting_jobs: {type: "boolean", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], queue_type: "route", role: "operator"}
	route_retry_time: {type: "integer", support: "modelled", affects: ["order"], queue_type: "route", role: "operator"}
	route_lifetime: {type: "integer", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], queue_type: "route", role: "operator"}
	enabled: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator"}
	started: {type: "boolean", support: "modelled", affects: ["verdict"], role: "operator", note: "Maui: honoured"}
	features_required: {type: "string", support: "modelled", affects: ["verdict"], role: "operator", since: "4.2.3"}
	required_login_property: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "operator", since: "4.1.7", absent_in: ["4.2.0", "4.2.1", "4.2.2", "4.2.3"]}
	req_information_max: {type: "request-list", support: "modelled", affects: ["verdict"], since: "6.0.0", role: "user", not_modelled_in: ["proof"]}
	req_information_min: {type: "request-list", support: "modelled", affects: ["verdict"], since: "6.0.0", role: "user", not_modelled_in: ["proof"]}
	req_information_default: {type: "request-list", support: "modelled", affects: ["verdict"], since: "6.0.0", role: "user", not_modelled_in: ["proof"]}
	ghost_queue: {type: "boolean", support: "modelled", affects: ["verdict"], since: "5.1.3", role: "operator", absent_in: ["6.0.0"]}
}

node: {
	state: {type: "node-state", support: "unsupported", affects: ["verdict", "order"], role: "operator", note: "Maui: read"}
	np: {type: "integer", support: "modelled", affects: ["verdict", "order"], role: "operator", note: "Maui: processor count"}
	properties: {type: "string-list", support: "modelled", affects: ["verdict", "order"], role: "manager", note: "Maui: features"}
	ntype: {type: "node-type", support: "modelled", affects: ["verdict"], modelled_values: ["cluster"], role: "operator"}
	jobs: {type: "job-list", read_only: true, note: "Maui: read"}
	status: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], role: "manager", note: "type is string in 6.1.3; Maui: read"}
	note: {type: "string", support: "no-effect", role: "operator"}
	mom_service_port: {type: "integer", support: "no-effect", affects: ["operation"], role: "operator", since: "3.0"}
	mom_manager_port: {type: "integer", support: "no-effect", affects: ["operation"], role: "operator", since: "3.0"}
	num_node_boards: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "operator", since: "3.0"}
	numa_board_str: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "operator", since: "3.0"}
	gpus: {type: "integer", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], role: "operator"}
	numa_gpu_node_str: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "operator", since: "3.0"}
	gpu_status: {type: "string-list", support: "no-effect", role: "manager"}
	mics: {type: "integer", support: "modelled", affects: ["verdict"], not_modelled_in: ["proof"], role: "operator", since: "4.2.0"}
	mic_status: {type: "string-list", support: "no-effect", role: "manager", since: "4.2.0"}
	power_state: {type: "power-state", support: "modelled", affects: ["verdict"], modelled_values: ["Running"], since: "5.0.0", role: "manager"}
	TTL: {type: "utc-time", support: "unsupported", affects: ["verdict", "order"], since: "5.1.0", role: "manager"}
	acl: {type: "string-list", support: "unsupported", affects: ["verdict", "order"], since: "5.1.0", role: "manager"}
	requestid: {type: "string", support: "no-effect", since: "5.1.0", role: "manager"}
	total_sockets: {type: "integer", support: "no-effect", since: "6.0.0", role: "operator", refused: "only a build with cgroups has it"}
	total_numa_nodes: {type: "integer", support: "no-effect", since: "6.0.0", role: "operator", refused: "only a build with cgroups has it"}
	total_cores: {type: "integer", support: "no-effect", since: "6.0.0", role: "operator", refused: "only a build with cgroups has it"}
	total_threads: {type: "integer", support: "no-effect", since: "6.0.0", role: "operator", refused: "only a build with cgroups has it"}
	dedicated_sockets: {type: "integer", support: "no-effect", since: "6.0.0", role: "operator", refused: "only a build with cgroups has it"}
	dedicated_numa_nodes: {type: "integer", support: "no-effect", since: "6.0.0", role: "operator", refused: "only a build with cgroups has it"}
	dedicated_cores: {type: "integer", support: "no-effect", since: "6.0.0", role: "operator", refused: "only a build with cgroups has it"}
	dedicated_threads: {type: "integer", support: "no-effect", since: "6.0.0", role: "operator", refused: "only a build with cgroups has it"}
}

resource: {
	arch: {type: "string", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	cpupercent: {type: "integer", support: "no-effect", role: "operator"}
	cput: {type: "time", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	file: {type: "size", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	mem: {type: "size", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	pmem: {type: "size", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	ncpus: {type: "integer", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	vmem: {type: "size", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	pvmem: {type: "size", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	nice: {type: "integer", support: "no-effect", role: "user"}
	pcput: {type: "time", support: "no-effect", role: "user", note: "Maui: read from the job"}
	walltime: {type: "time", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	nodemask: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "operator"}
	host: {type: "string", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	nodes: {type: "node-spec", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	neednodes: {type: "string", support: "modelled", affects: ["verdict", "order"], role: "manager", note: "Maui: read from the job"}
	nodect: {type: "integer", support: "modelled", affects: ["verdict", "order"], role: "manager", note: "Maui: read from the job"}
	procct: {type: "integer", support: "modelled", affects: ["verdict", "order"], role: "manager"}
	mpplabel: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	other: {type: "string", support: "no-effect", role: "user"}
	software: {type: "string", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	taskspn: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "operator"}
	gpus: {type: "integer", read_only: true, since: "3.0"}
	mics: {type: "integer", read_only: true, since: "4.2.0"}
	mta: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mtb: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mtc: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mtd: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mte: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mtf: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mtg: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mth: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	pf: {type: "size", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	ppf: {type: "size", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	sds: {type: "size", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	psds: {type: "size", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	procs: {type: "integer", support: "no-effect", role: "user"}
	mppe: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mppt: {type: "time", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	pmppt: {type: "time", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mppmem: {type: "size", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	srfs_tmp: {type: "size", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	srfs_big: {type: "size", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	srfs_fast: {type: "size", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	srfs_assist: {type: "boolean", read_only: true}
	pe_mask: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "operator"}
	tokens: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	size: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	cpapartitionid: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	cpaalloccookie: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	cpaadmincookie: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mppwidth: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mppdepth: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mppnppn: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mppnodes: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mpplabels: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mpptime: {type: "time", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mpphost: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mpparch: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	mppnodect: {type: "integer", support: "unsupported", affects: ["verdict", "order"], role: "operator"}
	advres: {type: "string", support: "no-effect", role: "user"}
	deadline: {type: "string", support: "no-effect", role: "user"}
	depend: {type: "string", support: "no-effect", role: "user"}
	ddisk: {type: "string", support: "no-effect", role: "user"}
	dmem: {type: "string", support: "no-effect", role: "user"}
	epilogue: {type: "string", support: "no-effect", role: "user"}
	feature: {type: "string", support: "no-effect", role: "user"}
	flags: {type: "string", support: "no-effect", role: "user"}
	gattr: {type: "string", support: "no-effect", role: "user"}
	geometry: {type: "string", support: "no-effect", role: "user"}
	gmetric: {type: "string", support: "no-effect", role: "user"}
	gres: {type: "string", support: "no-effect", role: "user"}
	hostlist: {type: "string", support: "no-effect", role: "user"}
	image: {type: "string", support: "no-effect", role: "user"}
	jgroup: {type: "string", support: "no-effect", role: "user"}
	jobflags: {type: "string", support: "no-effect", role: "user"}
	latency: {type: "string", support: "no-effect", role: "user"}
	loglevel: {type: "string", support: "no-effect", role: "user"}
	minprocspeed: {type: "string", support: "no-effect", role: "user"}
	minpreempttime: {type: "string", support: "no-effect", role: "user"}
	minwclimit: {type: "string", support: "no-effect", role: "user"}
	naccesspolicy: {type: "string", support: "no-effect", role: "user"}
	nallocpolicy: {type: "string", support: "no-effect", role: "user"}
	nodeset: {type: "string", support: "no-effect", role: "user"}
	opsys: {type: "string", support: "modelled", affects: ["verdict", "order"], role: "user", note: "Maui: read from the job"}
	os: {type: "string", support: "no-effect", role: "user"}
	partition: {type: "string", support: "no-effect", role: "user"}
	pref: {type: "string", support: "no-effect", role: "user"}
	procs_bitmap: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	prologue: {type: "string", support: "no-effect", role: "user"}
	qos: {type: "string", support: "no-effect", role: "user"}
	queuejob: {type: "string", support: "no-effect", role: "user"}
	reqattr: {type: "string", support: "no-effect", role: "user"}
	retrycount: {type: "string", support: "no-effect", role: "user"}
	retrycc: {type: "string", support: "no-effect", role: "user"}
	rmtype: {type: "string", support: "no-effect", role: "user"}
	select: {type: "string", support: "unsupported", affects: ["verdict", "order"], role: "user"}
	sid: {type: "string", support: "no-effect", role: "user"}
	signal: {type: "string", support: "no-effect", role: "user"}
	stagein: {type: "string", support: "no-effect", role: "user"}
	spriority: {type: "string", support: "no-effect", role: "user"}
	subnode: {type: "string", support: "no-effect", role: "user"}
	subnode_list: {type: "string", support: "no-effect", role: "user"}
	taskdistpolicy: {type: "string", support: "no-effect", role: "user"}
	template: {type: "string", support: "no-effect", role: "user"}
	termsig: {type: "string", support: "no-effect", role: "user"}
	termtime: {type: "string", support: "no-effect", role: "user"}
	tid: {type: "string", support: "no-effect", role: "user"}
	tpn: {type: "string", support: "no-effect", role: "user"}
	trig: {type: "string", support: "no-effect", role: "user"}
	trl: {type: "string", support: "no-effect", role: "user"}
	var: {type: "string", support: "no-effect", role: "user"}
	vcores: {type: "string", support: "no-effect", role: "user"}
	wcrequeue: {type: "string", support: "no-effect", role: "user"}
	cpuclock: {type: "cpu-frequency", support: "unsupported", affects: ["verdict", "order"], since: "5.0.0", role: "user"}
	energy_used: {type: "integer", support: "no-effect", since: "5.0.1", role: "operator"}
	maxmem: {type: "size", support: "unsupported", affects: ["verdict", "order"], since: "5.1.2", role: "user", absent_in: ["6.0.0"]}
}
