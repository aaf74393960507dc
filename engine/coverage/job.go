package coverage

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ListUnsupportedAttributes returns those of a job's qstat attributes, Resource_List excluded, that the
// engine does not model. job is the request that was parsed from them. An unknown attribute is unsupported.
func ListUnsupportedAttributes(attributes policy.Settings, job *policy.Job) policy.Settings {
	var unsupported policy.Settings
	for _, attribute := range attributes {
		if !isAttributeSupported(attribute, attributes, job) {
			unsupported = append(unsupported, attribute)
		}
	}
	return unsupported
}

// isAttributeSupported reports whether attribute, one of the qstat attributes of job, is modelled or has no effect on scheduling. For x,
// euser and node_exclusive that depends on the value.
func isAttributeSupported(attribute policy.Setting, attributes policy.Settings, job *policy.Job) bool {
	switch attribute.Name {
	case "x":
		extensions := pbsjob.ParseExtensions(attribute.Value.String())
		return extensions.Unsupported == "" && extensions.QOS == job.QOS && extensions.Partition == job.Partition
	case "euser":
		// Maui puts a batch hold on a job that runs as another user than its owner (qsub -u).
		owner, _, _ := strings.Cut(attributes.Text("Job_Owner"), "@")
		return owner == "" || owner == attribute.Value.String()
	case "node_exclusive":
		return strings.EqualFold(attribute.Value.String(), "false")
	}
	return isModelledAttribute(attribute.Name) || isInertAttribute(attribute.Name)
}

// isModelledAttribute reports whether the engine reads the job attribute, or the one that Torque derives from it.
func isModelledAttribute(name string) bool {
	switch name {
	case "Job_Owner", "User_List", "proxy_user", "egroup", "group_list", "Account_Name",
		"job_state", "queue", "queue_type", "Hold_Types", "Execution_Time", "depend", "Rerunable",
		"ctime", "qtime", "etime", "mtime", "start_time", "exec_host", "exit_status",
		"job_array_id", "job_array_request":
		return true
	}
	return false
}

// isInertAttribute reports whether the job attribute has no effect on whether, when or where Maui starts the job.
func isInertAttribute(name string) bool {
	switch name {
	// Options of qsub.
	case "Job_Name", "Checkpoint", "Error_Path", "Output_Path", "Join_Path", "Keep_Files", "Mail_Points", "Mail_Users",
		"Priority", "Shell_Path_List", "Variable_List", "interactive", "inter_cmd", "forward_x11", "umask", "stageout",
		"fault_tolerant", "job_radix", "jobtype", "init_work_dir", "job_arguments", "user_kill_delay", "copy_on_rerun":
		return true
	// Records of pbs_server and pbs_mom.
	case "server", "substate", "queue_rank", "comment", "sched_hint", "hashname", "hop_count", "security", "cookie",
		"submit_args", "submit_host", "request_version", "session_id", "alt_id", "pagg_id", "reported",
		"exec_port", "sister_list", "cpuset_string", "memset_string",
		"start_count", "system_start_time", "comp_time", "total_runtime",
		"checkpoint_dir", "checkpoint_name", "checkpoint_time", "checkpoint_restart_status", "restart_name":
		return true
	}
	return strings.HasPrefix(name, "resources_used.") || strings.HasPrefix(name, "Walltime.")
}

// FindUnsupportedRequest returns the first resource or attribute of a live job that the engine does
// not model, or nil. queue is the job's queue, or nil. Torque has already merged the defaults of the
// queue and the server into the job's resources.
func FindUnsupportedRequest(job *policy.LiveJob, queue *policy.Queue) *policy.Setting {
	for i := range job.Resources {
		if resource := &job.Resources[i]; !isResourceValueSupported(resource, job, queue) {
			return resource
		}
	}
	if len(job.UnsupportedAttributes) > 0 {
		return &job.UnsupportedAttributes[0]
	}
	return nil
}

// isResourceValueSupported reports whether the engine models both a resource of job and its value; it does not model a size in words or a
// "#" suffix of nodes, for example. queue may be nil.
func isResourceValueSupported(resource *policy.Setting, job *policy.LiveJob, queue *policy.Queue) bool {
	if !IsResourceSupported(resource.Name) {
		return false
	}
	value := resource.Value.String()
	switch resource.Name {
	case setting.Resource.Neednodes.Name:
		// Maui reads neednodes as a node specification. The engine reads the queue's default, and one part with a
		// node count in a job without nodes. In a job that has started, neednodes no longer matters.
		isQueueDefault := queue != nil && value == string(setting.ResourcesDefault.Neednodes.Get(queue.Settings))
		isCountedPart := pbsjob.UsesNeednodes(job.Resources) && !strings.ContainsAny(value, "+#")
		return isQueueDefault || isCountedPart || value == string(setting.Resource.Nodes.Get(job.Resources)) || job.State.IsActive()
	case setting.Resource.Nodes.Name:
		return !strings.Contains(value, "#") // a suffix such as #excl or #shared
	case setting.Resource.Ncpus.Name:
		return setting.Resource.Ncpus.Get(job.Resources) > 0
	case setting.Resource.Host.Name:
		return !strings.ContainsAny(value, ":+")
	case setting.Resource.Mem.Name, setting.Resource.Pmem.Name, setting.Resource.Vmem.Name, setting.Resource.Pvmem.Name, setting.Resource.File.Name:
		// The engine does not model how Maui reads a size in words.
		return !resource.Range.IsValid() || !strings.HasSuffix(strings.ToLower(resource.Range.Text()), "w")
	}
	return true
}

// IsResourceSupported reports whether the catalogue lists a resource as modelled in run, or as having no effect on jobs.
func IsResourceSupported(name string) bool {
	entry := schema.Lookup(schema.Resource, name)
	return entry != nil && entry.Support != schema.Unsupported && !slices.Contains(entry.NotModelledIn, schema.LiveScheduling)
}
