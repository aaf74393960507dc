package maui

import (
	"fmt"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// maxRequestParts is the largest number of counted parts that fits Maui's per-job table of requests.
const maxRequestParts = 4

// FindHoldReason returns why Maui holds or ignores job before it looks for nodes, or nil: a mode in which it starts no job, too
// many "+" parts, a QOS that the job may not use, or a walltime above MAX.WCLIMIT.
func (c *Config) FindHoldReason(job *policy.Job) *reason.Reason {
	if cause := c.checkSchedulerMode(); cause != nil {
		return cause
	}
	if cause := c.checkPartCount(job.Nodes); cause != nil {
		return cause
	}
	profile := c.ResolveProfile(job)
	// Maui ignores a request for a QOS that has no QOSCFG statement.
	if profile.QOSRefused && c.Cluster.Maui.FindSection(schema.QOSCfg, job.QOS) != nil {
		return &reason.Reason{
			Code:    reason.QOSForbidden,
			Message: fmt.Sprintf("QOS %q is in no QLIST of the job's user, group, account or queue", job.QOS),
		}
	}
	return profile.checkMaxWalltime(job.Walltime)
}

// checkSchedulerMode returns the reason for a parameter under which Maui starts no job at all, or nil.
func (c *Config) checkSchedulerMode() *reason.Reason {
	parameters := c.Cluster.Maui.Parameters
	if mode := setting.Maui.ServerMode.Get(parameters); mode != "" && mode != "NORMAL" {
		return &reason.Reason{
			Code:    reason.NotScheduling,
			Range:   setting.Maui.ServerMode.GetRange(parameters),
			Message: fmt.Sprintf("Maui starts no job under SERVERMODE %s", mode),
		}
	}
	for _, section := range c.schedulerSections {
		if mode := setting.SchedCfg.Mode.Get(section.Settings); mode != "" && mode != "NORMAL" && !setting.Maui.ServerMode.IsSet(parameters) {
			return &reason.Reason{
				Code:    reason.NotScheduling,
				Range:   setting.SchedCfg.Mode.GetRange(section.Settings),
				Message: fmt.Sprintf("Maui starts no job under %s MODE=%s", section.Label(), mode),
			}
		}
	}
	if setting.Maui.NodeAllocationPolicy.Get(parameters) == "FIRSTSET" {
		return &reason.Reason{
			Code:    reason.NotScheduling,
			Range:   setting.Maui.NodeAllocationPolicy.GetRange(parameters),
			Message: "Maui starts no job under NODEALLOCATIONPOLICY FIRSTSET, which it does not implement",
		}
	}
	return nil
}

// checkPartCount returns why Maui does not run a node specification with "+": maui.cfg is loaded and does not set
// ENABLEMULTIREQJOBS, or it has more than maxRequestParts parts. Otherwise it returns nil. Parts that name a host do not count.
func (c *Config) checkPartCount(spec policy.NodeSpec) *reason.Reason {
	if len(spec) < 2 {
		return nil
	}
	counted, _, _ := groupChunks(c.NormalizeNodeSpec(spec))
	parameters := c.Cluster.Maui.Parameters
	isEnabled := bool(setting.Maui.EnableMultiReqJobs.Get(parameters))
	switch {
	case len(counted) > 1 && !isEnabled && c.Cluster.LoadedComponents.Has(policy.MauiComponent):
		return &reason.Reason{
			Code:     reason.MultiRequestDisabled,
			Range:    setting.Maui.EnableMultiReqJobs.GetRange(parameters),
			Resource: "nodes",
			Message:  fmt.Sprintf(`job requests %d parts joined by "+", and Maui holds such jobs unless ENABLEMULTIREQJOBS is TRUE`, len(counted)),
			Help:     "set ENABLEMULTIREQJOBS TRUE",
		}
	case len(counted) > maxRequestParts:
		return &reason.Reason{
			Code:     reason.TooManyParts,
			Resource: "nodes",
			Message:  fmt.Sprintf(`job requests %d parts joined by "+", and Maui 3.3.1 crashes on more than %d`, len(counted), maxRequestParts),
			Help:     "merge identical parts: write 2:ppn=4 for 1:ppn=4+1:ppn=4",
		}
	}
	return nil
}

// ListWalltimeLimiters returns the credentials whose MAX.WCLIMIT Maui applies, in the order of its checks.
func (p *Profile) ListWalltimeLimiters() [3]*Credential {
	return [...]*Credential{p.Credentials[Class], p.Credentials[User], p.Credentials[Group]}
}

// FindMaxWalltime returns the lowest MAX.WCLIMIT of the profile's class, user and group, or 0 if none has one. Their DEFAULT
// entries do not count.
func (p *Profile) FindMaxWalltime() policy.Duration {
	var lowest policy.Duration
	for _, credential := range p.ListWalltimeLimiters() {
		if limit := setting.Credential.MaxWCLimit.Get(credential.Settings); limit > 0 && (lowest == 0 || limit < lowest) {
			lowest = limit
		}
	}
	return lowest
}

// checkMaxWalltime returns the reason for the first MAX.WCLIMIT that the requested walltime exceeds, or nil. A job
// that requests no walltime is not held, provided that it starts at once.
func (p *Profile) checkMaxWalltime(walltime policy.Duration) *reason.Reason {
	for _, credential := range p.ListWalltimeLimiters() {
		if limit := setting.Credential.MaxWCLimit.Get(credential.Settings); limit > 0 && walltime > limit {
			return &reason.Reason{
				Code:     reason.AboveWalltime,
				Range:    setting.Credential.MaxWCLimit.GetRange(credential.Settings),
				Resource: "walltime",
				Message:  fmt.Sprintf("job walltime %s exceeds %s MAX.WCLIMIT=%s, so Maui holds the job", walltime, credential.Kind.formatStatement(credential.Name), limit),
			}
		}
	}
	return nil
}
