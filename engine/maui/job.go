package maui

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// DefaultWalltime is the walltime that Maui assumes if neither the job nor the configuration gives one.
const DefaultWalltime = 100*policy.Day - policy.Second

// ResolveWalltime returns the walltime that Maui plans with: the job's own, else DEFAULT.WCLIMIT of its
// QOS or class, else SYSTEMMAXJOBWALLTIME, else DefaultWalltime.
func (c *Config) ResolveWalltime(job *policy.Job, profile *Profile) policy.Duration {
	if job.Walltime > 0 {
		return job.Walltime
	}
	return cmp.Or(
		setting.Credential.DefaultWCLimit.Get(profile.Credentials[QOS].Settings),
		setting.Credential.DefaultWCLimit.Get(profile.Credentials[Class].Settings),
		max(setting.Maui.SystemMaxJobWalltime.Get(c.Cluster.Maui.Parameters), 0),
		DefaultWalltime,
	)
}

// ResolveNodeSpec returns the job's normalized node specification. If that has one part, the part gets the node that the job's
// host resource names. Maui ignores a host that is not a node.
func (c *Config) ResolveNodeSpec(job *policy.Job) policy.NodeSpec {
	spec := c.NormalizeNodeSpec(job.Nodes)
	if c.isBoundToHost(job) && len(spec) == 1 {
		spec = slices.Clone(spec)
		spec[0].Host = job.Options.Host
	}
	return spec
}

// isBoundToHost reports whether the job's host resource is the name of a node.
func (c *Config) isBoundToHost(job *policy.Job) bool {
	if job.Options == nil {
		return false
	}
	_, isNode := c.FindNodeIndex(job.Options.Host)
	return isNode
}

// CountJobTasks returns the number of tasks into which Maui divides a job with the given processors: 1 if ncpus alone requests
// them, and otherwise one for each.
func CountJobTasks(job *policy.Job, cores int) int {
	if job.GetOptions().IsNcpusTask {
		return 1
	}
	return cores
}

// NormalizeNodeSpec returns what Maui makes of a specification in which a part begins with a word that is not a node name, such
// as a feature. Maui keeps the features after that word, stops parsing, and discards the host names before it. If it is the
// first part, the job gets one processor for each node that Torque counted. It returns spec unchanged if there is no such part,
// or if the node list is not loaded.
func (c *Config) NormalizeNodeSpec(spec policy.NodeSpec) policy.NodeSpec {
	invalidIndex := slices.IndexFunc(spec, func(chunk policy.Chunk) bool {
		if chunk.Host == "" {
			return false
		}
		_, isNode := c.FindNodeIndex(chunk.Host)
		return !isNode
	})
	if invalidIndex < 0 || !c.Cluster.LoadedComponents.Has(policy.NodesComponent) {
		return spec
	}
	keptFeatures := spec[invalidIndex].Features
	if invalidIndex == 0 {
		return policy.NodeSpec{{Count: spec.Nodes(), PPN: 1, Features: keptFeatures}}
	}
	parsed := slices.Clone(spec[:invalidIndex])
	for i, chunk := range parsed {
		if chunk.Host != "" {
			parsed[i] = policy.Chunk{Count: chunk.PPN, PPN: 1, Features: chunk.Features}
		}
	}
	lastPart := &parsed[invalidIndex-1]
	lastPart.Features = slices.Concat(lastPart.Features, keptFeatures)
	return parsed
}
