package translation

import (
	"cmp"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// NoKeyword stands for the policy key of a native setting that the language has no key for. It matches no log entry.
const NoKeyword = "?"

// ResolveParameter returns the maui.cfg parameter name, which the policy language writes as keyword in block. If a raw
// block sets the parameter, the result has that block's key, and keyword is logged as replaced.
func (s *State) ResolveParameter(block, keyword, name string) SourceSetting {
	native := s.Native.Maui.Parameters.Find(name)
	owner := s.GetSubject(block, "")
	if s.RawBlocks.HasKey("maui." + name) {
		owner.MarkReplaced(keyword)
		return SourceSetting{Setting: native, Subject: s.RawBlocks, Key: "maui." + name}
	}
	return SourceSetting{Setting: native, Subject: owner, Key: keyword}
}

// Section is a maui.cfg section, such as USERCFG[ann], with the parts of the policy that it comes from.
type Section struct {
	Settings policy.Settings      // empty if maui.cfg has no such section
	Owner    migrationlog.Subject // the declaration, such as "user ann"

	scope     schema.Scope
	statement migrationlog.Subject // the section as a statement of a top-level raw block
}

// GetSection returns the maui.cfg section scope[name], whether or not it exists.
func (s *State) GetSection(scope schema.Scope, name string) Section {
	return Section{
		Settings:  s.Native.Maui.GetSettings(scope, name),
		Owner:     s.GetCredentialSubject(scope, name),
		scope:     scope,
		statement: s.GetSubject(string(scope), name),
	}
}

// Resolve returns an attribute of the section. keyword is its key in the policy language, or NoKeyword. If a raw block
// sets the attribute, the result has that block's key; if that block is inside the declaration, keyword is logged as
// replaced.
func (s Section) Resolve(keyword, attribute string) SourceSetting {
	resolved := SourceSetting{Setting: s.Settings.Find(attribute), Subject: s.Owner, Key: keyword}
	switch {
	case s.statement.HasKey("maui." + attribute):
		resolved.Subject = s.statement
		resolved.Key = "maui." + attribute
	case s.scope != schema.SysCfg && s.Owner.HasKey("maui."+attribute):
		s.Owner.MarkReplaced(keyword)
		resolved.Key = "maui." + attribute
	}
	return resolved
}

// resourceKeywords maps Torque's resources to their keys in the policy language.
var resourceKeywords = map[string]string{"walltime": "walltime", "nodect": "nodes", "procct": "cores", "mem": "memory", "pmem": "memory_per_core"}

// ResolveResource returns a queue's resources_SIDE.RESOURCE attribute, or else the server's. side is max, min or
// default. If a raw block sets the attribute, the result has that block's key, and the language's key is logged as
// replaced.
func (s *State) ResolveResource(queue *policy.QueueIntent, side, resource string) SourceSetting {
	name := "resources_" + side + "." + resource
	keyword := side + "." + cmp.Or(resourceKeywords[resource], NoKeyword)
	if native := s.Native.Queues.Get(queue.Name).Find(name); native != nil {
		owner := s.GetSubject("queue", queue.Name)
		return SourceSetting{Setting: native, Subject: owner, Key: owner.ResolveKey(keyword, "torque."+name)}
	}
	if s.RawBlocks.HasKey("torque." + name) {
		s.ClusterBlock.MarkReplaced(keyword)
		return SourceSetting{Setting: s.Native.Server.Find(name), Subject: s.RawBlocks, Key: "torque." + name}
	}
	return SourceSetting{Setting: s.Native.Server.Find(name), Subject: s.ClusterBlock, Key: keyword}
}
