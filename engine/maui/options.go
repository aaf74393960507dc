package maui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// CheckOptions returns why no set of nodes can satisfy the job's host or software resource, or nil. It checks software only if
// maui.cfg is loaded.
func (c *Config) CheckOptions(job *policy.Job) *reason.Reason {
	options := job.Options
	if options == nil {
		return nil
	}
	taskCount := CountJobTasks(job, job.Nodes.Cores())
	if hosts := c.parseHostResource(options.Host); hosts != nil && taskCount > hosts.Cores() {
		return &reason.Reason{
			Code:     reason.TooFewNodes,
			Resource: "host",
			Message:  fmt.Sprintf("Maui reads host=%s as a host list for %s, and the job has %d tasks", options.Host, formatTaskCount(hosts.Cores()), taskCount),
			Help:     fmt.Sprintf("name the host in nodes instead: nodes=%s:ppn=%d", hosts[0].Host, taskCount),
		}
	}
	if options.Software != "" && c.Cluster.LoadedComponents.Has(policy.MauiComponent) && !c.hasGenericResource(options.Software) {
		return &reason.Reason{
			Code:     reason.NoSoftware,
			Resource: "software",
			Message:  fmt.Sprintf("Maui reads software=%s as a generic resource, and no NODECFG has GRES=%[1]s", options.Software),
		}
	}
	return nil
}

// hasGenericResource reports whether the GRES or RESOURCES value of some NODECFG contains name as a substring.
func (c *Config) hasGenericResource(name string) bool {
	return slices.ContainsFunc(c.Cluster.Maui.ListSections(schema.NodeCfg), func(section *policy.Section) bool {
		return strings.Contains(string(setting.NodeCfg.GRES.Get(section.Settings)), name) ||
			strings.Contains(setting.NodeCfg.Resources.Get(section.Settings).String(), name)
	})
}

// IsSingleTask reports whether SINGLETASK applies to the job, by its own NACCESSPOLICY or, if it has none, by NODEACCESSPOLICY.
// It is false if profile has the flag DEDICATEDNODE or DEDICATED.
func (c *Config) IsSingleTask(job *policy.Job, profile *Profile) bool {
	access := job.GetOptions().NodeAccess
	isRequested := access == policy.SingleTaskAccess || access == "" && c.SingleTask
	return isRequested && !profile.HasFlag("DEDICATEDNODE") && !profile.HasFlag("DEDICATED")
}

// FindExactCores returns the np that JOBNODEMATCHPOLICY EXACTPROC requires of the nodes for a part of the job's resolved spec,
// or 0 for any. That is the ppn that the part states, unless spec names a host. A count from ncpus is not a ppn.
func (c *Config) FindExactCores(job *policy.Job, spec policy.NodeSpec, part RequestPart) int {
	switch {
	case !c.ExactProc || slices.ContainsFunc(spec, func(chunk policy.Chunk) bool { return chunk.Host != "" }):
		return 0
	case part.HasUnitPPN && (part.PPN == 1 || job.GetOptions().IsNcpusTask):
		return 1
	case part.PPN > 1 && !job.GetOptions().IsNcpusTask:
		return part.PPN
	}
	return 0
}

// ListJobNodeSets returns the sets of the job's own NODESET:ONEOF:FEATURE or NODESET:FIRSTOF:FEATURE, or nil. Without
// members there is one set for each feature of the cluster.
func (c *Config) ListJobNodeSets(job *policy.Job) []*bitset.BitSet {
	request := job.GetOptions().NodeSet
	if request.Policy != "ONEOF" && request.Policy != "FIRSTOF" || request.Attribute != "FEATURE" {
		return nil
	}
	if request.Members == "" {
		return c.ListFeatureSets(nil)
	}
	return c.ListFeatureSets(strings.Split(request.Members, ":"))
}

// MatchesName reports whether an instance of the reservation can have the name that an ADVRES job requests: NAME.0.0 for
// PERIOD=INFINITY, and otherwise any that begins with "NAME.". The empty name matches every reservation.
func (r *Reservation) MatchesName(name string) bool {
	if r.IsPermanent() && !r.IsAdministrative {
		return name == "" || name == r.Name+".0.0"
	}
	return name == "" || strings.HasPrefix(name, r.Name+".")
}

// parseHostResource returns the parts of a host resource such as "n1+n2:ppn=2", or nil unless each names a node.
func (t *NodeTable) parseHostResource(value string) policy.NodeSpec {
	if value == "" {
		return nil
	}
	hosts, err := policy.ParseNodeSpec(value)
	if err != nil {
		return nil
	}
	for _, chunk := range hosts {
		if _, isNode := t.FindNodeIndex(chunk.Host); !isNode {
			return nil
		}
	}
	return hosts
}

func formatTaskCount(count int) string {
	if count == 1 {
		return "one task"
	}
	return fmt.Sprintf("%d tasks", count)
}
