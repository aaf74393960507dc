// The directives of pbs_mom's config, as Torque 4.2.10 takes them, with those that later releases add.
// A string-list takes one item a line.
package schema

mom: {
	"$alias_server_name": {type: "string", support: "unsupported", affects: ["verdict", "order"]}
	"$alloc_par_cmd": {type: "string", support: "no-effect", affects: ["operation"]}
	"$apbasil_path": {type: "string", support: "no-effect", affects: ["operation"]}
	"$apbasil_protocol": {type: "string", support: "no-effect", affects: ["operation"]}
	"$attempt_to_make_dir": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$auto_ideal_load": {type: "string", support: "unsupported", affects: ["verdict", "order"]}
	"$auto_max_load": {type: "string", support: "unsupported", affects: ["verdict", "order"]}
	"$check_poll_time": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$checkpoint_interval": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$checkpoint_run_exe": {type: "string", support: "no-effect", affects: ["operation"]}
	"$checkpoint_script": {type: "string", support: "no-effect", affects: ["operation"]}
	"$clienthost": {type: "string-list", support: "unsupported", affects: ["verdict", "order"], note: "the old name of $pbsserver"}
	"$configversion": {type: "string", support: "no-effect", affects: ["operation"]}
	"$cputmult": {type: "float", support: "unsupported", affects: ["verdict", "order"]}
	"$cray_check_rur": {type: "boolean", support: "no-effect", affects: ["operation"], since: "6.0.2"}
	"$cuda_visible_devices": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$down_on_error": {type: "boolean", support: "unsupported", affects: ["verdict", "order"], note: "a health check that prints ERROR marks the node down"}
	"$enablemomrestart": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$exec_with_exec": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$ext_pwd_retry": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$force_overwrite": {type: "boolean", support: "no-effect", affects: ["operation"], since: "6.0.3"}
	"$ideal_load": {type: "float", support: "unsupported", affects: ["verdict", "order"], note: "below this load a busy node is free again"}
	"$igncput": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$ignmem": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$ignvmem": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$ignwalltime": {type: "boolean", support: "no-effect", affects: ["operation"], note: "jobs are not killed at their walltime"}
	"$job_exit_wait_time": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$job_oom_score_adjust": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$job_output_file_umask": {type: "string", support: "no-effect", affects: ["operation"]}
	"$job_starter": {type: "string", support: "no-effect", affects: ["operation"]}
	"$jobdirectory_sticky": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$jobstartblocktime": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$log_directory": {type: "string", support: "no-effect", affects: ["operation"]}
	"$log_file_max_size": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$log_file_roll_depth": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$log_file_suffix": {type: "string", support: "no-effect", affects: ["operation"]}
	"$log_keep_days": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$logevent": {type: "string", support: "no-effect", affects: ["operation"]}
	"$login_node": {type: "boolean", support: "unsupported", affects: ["verdict", "order"]}
	"$loglevel": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$max_conn_timeout_micro_sec": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$max_join_job_wait_time": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$max_load": {type: "float", support: "unsupported", affects: ["verdict", "order"], note: "above this load the node reports itself busy"}
	"$max_physical_memory": {type: "string", support: "unsupported", affects: ["verdict", "order"], since: "6.0.4", absent_in: ["6.1.0", "6.1.1"]}
	"$max_swap_memory": {type: "string", support: "unsupported", affects: ["verdict", "order"], since: "6.0.4", absent_in: ["6.1.0", "6.1.1"]}
	"$max_updates_before_sending": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$memory_pressure_duration": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$memory_pressure_threshold": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$mom_hierarchy_retry_time": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$mom_host": {type: "string", support: "unsupported", affects: ["verdict", "order"]}
	"$mom_oom_immunize": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$node_check_interval": {type: "string", support: "unsupported", affects: ["verdict", "order"]}
	"$node_check_on_job_end": {type: "boolean", support: "unsupported", affects: ["verdict", "order"], since: "6.1.2"}
	"$node_check_on_job_start": {type: "boolean", support: "unsupported", affects: ["verdict", "order"], since: "6.1.2"}
	"$node_check_script": {type: "string", support: "unsupported", affects: ["verdict", "order"]}
	"$nodefile_suffix": {type: "string", support: "no-effect", affects: ["operation"]}
	"$nospool_dir_list": {type: "string", support: "no-effect", affects: ["operation"]}
	"$pbsclient": {type: "string-list", support: "unsupported", affects: ["verdict", "order"]}
	"$pbsserver": {type: "string-list", support: "unsupported", affects: ["verdict", "order"]}
	"$preexec": {type: "string", support: "no-effect", affects: ["operation"]}
	"$presetup_prologue": {type: "string", support: "no-effect", affects: ["operation"], since: "6.1.0"}
	"$prologalarm": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$rcp_cmd": {type: "string", support: "no-effect", affects: ["operation"]}
	"$rcpcmd": {type: "string", support: "no-effect", affects: ["operation"]}
	"$reduce_prolog_checks": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$reject_job_submission": {type: "boolean", support: "unsupported", affects: ["verdict", "order"]}
	"$remote_checkpoint_dirs": {type: "string", support: "no-effect", affects: ["operation"]}
	"$remote_reconfig": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$reporter_mom": {type: "boolean", support: "unsupported", affects: ["verdict", "order"]}
	"$resend_join_job_wait_time": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$restart_script": {type: "string", support: "no-effect", affects: ["operation"]}
	"$restricted": {type: "string-list", support: "no-effect", affects: ["operation"]}
	"$source_login_batch": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$source_login_interactive": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$spool_as_final_name": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$status_update_time": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$thread_unlink_calls": {type: "boolean", support: "no-effect", affects: ["operation"]}
	"$timeout": {type: "integer", support: "no-effect", affects: ["operation"]}
	"$tmpdir": {type: "string", support: "no-effect", affects: ["operation"]}
	"$use_smt": {type: "boolean", support: "unsupported", affects: ["verdict", "order"]}
	"$usecp": {type: "string-list", support: "no-effect", affects: ["operation"]}
	"$varattr": {type: "string-list", support: "no-effect", affects: ["operation"]}
	"$wallmult": {type: "float", support: "unsupported", affects: ["verdict", "order"]}
	"$xauthpath": {type: "string", support: "no-effect", affects: ["operation"]}
}
