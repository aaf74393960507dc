package maui

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// CredentialKind is one of Maui's five kinds of credential.
type CredentialKind int

// The kinds of credential. Class is Maui's term for a Torque queue.
const (
	User CredentialKind = iota
	Group
	Account
	QOS
	Class
	CredentialKindCount
)

// String returns the kind's name for a message.
func (k CredentialKind) String() string {
	return [...]string{"user", "group", "account", "QOS", "queue"}[k]
}

// Scope returns the maui.cfg statement that configures credentials of this kind.
func (k CredentialKind) Scope() schema.Scope {
	return [...]schema.Scope{schema.UserCfg, schema.GroupCfg, schema.AccountCfg, schema.QOSCfg, schema.ClassCfg}[k]
}

// formatStatement returns the start of the statement that configures a credential, such as "USERCFG[ana]".
func (k CredentialKind) formatStatement(name string) string {
	return fmt.Sprintf("%s[%s]", k.Scope(), name)
}

// Credential is a user, group, account, QOS or class.
type Credential struct {
	Kind            CredentialKind
	Name            string
	Index           int // in Config.Credentials
	Priority        int64
	FairshareTarget policy.FairshareTarget // zero without FSTARGET
	Settings        policy.Settings        // its own attributes; for a class, merged with its Torque queue's
	DefaultSettings policy.Settings        // the attributes of its kind's DEFAULT entry; classes have none
}

type credentialKey struct {
	kind CredentialKind
	name string
}

// ResolveCredential returns the named credential. On first use it creates it and appends it to Credentials, even if
// maui.cfg does not mention it.
func (c *Config) ResolveCredential(kind CredentialKind, name string) *Credential {
	key := credentialKey{kind: kind, name: name}
	if credential := c.credentials[key]; credential != nil {
		return credential
	}
	credential := &Credential{Kind: kind, Name: name, Index: len(c.Credentials), Settings: c.Cluster.Maui.GetSettings(kind.Scope(), name)}
	if kind == Class {
		credential.Settings = mergeQueueSettings(credential.Settings, c.getQueueSettings(name))
	} else {
		credential.DefaultSettings = c.Cluster.Maui.GetSettings(kind.Scope(), policy.Default)
	}
	credential.Priority = int64(setting.Credential.Priority.Get(credential.Settings))
	if credential.Priority == 0 && kind != QOS {
		credential.Priority = int64(setting.Credential.Priority.Get(credential.DefaultSettings))
	}
	credential.FairshareTarget = setting.Credential.FSTarget.Get(credential.Settings)
	if credential.FairshareTarget.Amount == 0 {
		credential.FairshareTarget = setting.Credential.FSTarget.Get(credential.DefaultSettings)
	}
	c.credentials[key] = credential
	c.Credentials = append(c.Credentials, credential)
	return credential
}

// maxQueueJobLimit is the largest max_running or max_user_run that Maui reads from a Torque queue.
const maxQueueJobLimit = 100_000

// mergeQueueSettings returns a copy of a class's attributes with those that Maui reads from its Torque queue. max_running and
// max_user_run, unless above maxQueueJobLimit, override MAXJOB and MAXJOBPERUSER, and resources_max.ncpus overrides
// MAXPROCPERJOB. The queue's Priority applies only if CLASSCFG has no non-zero PRIORITY.
func mergeQueueSettings(class, queue policy.Settings) policy.Settings {
	merged := slices.Clone(class)
	copyJobLimit := func(source setting.Key[policy.Int], target setting.Key[policy.Limit]) {
		if count := int64(source.Get(queue)); count > 0 && count <= maxQueueJobLimit {
			merged.Set(target.NewSetting(policy.Limit{Soft: count, Hard: count}, source.GetRange(queue)))
		}
	}
	copyJobLimit(setting.Queue.MaxRunning, setting.Credential.MaxJob)
	copyJobLimit(setting.Queue.MaxUserRun, setting.Credential.MaxJobPerUser)
	if ncpus := setting.ResourcesMax.Ncpus; ncpus.Get(queue) > 0 {
		merged.Set(setting.Credential.MaxProcPerJob.NewSetting(ncpus.Get(queue), ncpus.GetRange(queue)))
	}
	if priority := setting.Queue.Priority; priority.IsSet(queue) && setting.Credential.Priority.Get(class) == 0 {
		merged.Set(setting.Credential.Priority.NewSetting(priority.Get(queue), priority.GetRange(queue)))
	}
	return merged
}
