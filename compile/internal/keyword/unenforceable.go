package keyword

import (
	"slices"
	"strings"
)

// ExplainUnenforceableKey returns why Maui cannot enforce the key name of the block blockName, and what to use
// instead. Both are empty for any other key.
func ExplainUnenforceableKey(blockName, name string) (message, help string) {
	metric := strings.TrimPrefix(strings.TrimPrefix(name, "soft_"), "idle_")
	isLimit := slices.Contains([]string{"limit", "limit_per_user", "override_limit"}, blockName)
	isJobSize := slices.Contains([]string{"max", "min", "default"}, blockName)
	switch {
	case isLimit && metric == "nodes":
		return "Maui cannot limit the nodes in use: it counts 0 nodes for every Torque job, so MAXNODE never applies",
			"limit cores to the node count times the cores of a node; max { nodes = N } in a queue limits one job"
	case isLimit && metric == "memory":
		return "Maui cannot limit the memory in use: it stores MAXMEM but never checks it",
			"limit { core_equivalents = N } counts memory as cores; max { memory = SIZE } in a queue limits one job"
	case (isLimit || isJobSize) && metric == "gpus":
		return "Maui cannot limit GPUs: it has no GPU limit, and a default build does not schedule gpus= requests",
			"give the GPU nodes their own queue with runs_on, and limit its jobs or cores"
	case blockName == "limit_per_user" && slices.Contains([]string{"jobs", "cores", "core_equivalents", "core_time", "walltime"}, metric):
		return "Maui cannot limit " + name + " for each user in a queue: CLASSCFG has only MAXJOBPERUSER and MAXPROCPERUSER",
			"user default { limit { " + name + " = ... } } limits each user over all queues"
	case blockName == "queue" && (name == "limit_per_group" || name == "limit_per_account"):
		kind := strings.TrimPrefix(name, "limit_per_")
		return "Maui cannot limit each " + kind + " within a queue: CLASSCFG limits only the whole queue and each user, and MAXJOB[CLASS:name] is never enforced",
			kind + " default { limit { ... } } limits each " + kind + " over all queues; or give the " + kind + " a queue or a QOS of its own, with a limit"
	case (blockName == "queue" || blockName == "route") && name == "max_queued_per_group":
		return "Torque cannot limit the queued jobs of each group: a queue has only max_queuable and max_user_queuable",
			"group default { limit { idle_jobs = N } } limits the jobs of each group that are eligible for scheduling"
	}
	return "", ""
}
