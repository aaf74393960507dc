package lower

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// coreLimit is a hard MAXPROC. It imposes no limit if it is unset or policy.Unlimited.
type coreLimit = policy.Optional[policy.Int]

// isBounded reports whether limit is set, and is not policy.Unlimited.
func isBounded(limit coreLimit) bool { return limit.IsSet && limit.Value != policy.Unlimited }

// deriveMaxCores sets resources_max.procct, so that qsub rejects a job that exceeds MAXPROC for every possible submitter. It
// ignores a limit that a raw setting replaces. It does nothing if no such bound exists, if a raw setting exempts a QOS of the
// queue from MAXPROC, or if an explicit max cores is no higher.
func (l *lowerer) deriveMaxCores(settings *policy.Settings, queue *policy.QueueIntent) {
	queueSettings := l.listRawSettings(schema.ClassCfg, queue.Name, queue.Raw.Maui)
	qosNames := listAllowedNames(queue.DefaultQOS, queue.AllowedQOS)
	if policy.HasRawSetting(queueSettings, setting.Credential.QList.Name, setting.Credential.QDef.Name) {
		qosNames = nil
	}
	if l.hasRawQOSExemption(qosNames) {
		return
	}
	var maximum coreLimit
	for _, limit := range []coreLimit{
		discardIfReplaced(queue.Limits.Cores.Hard, setting.Credential.MaxProc.Name, queueSettings),
		discardIfReplaced(queue.PerUser.Cores.Hard, setting.Credential.MaxProcPerUser.Name, queueSettings),
		l.findLargestCoreLimit(schema.UserCfg),
		l.findLargestCoreLimit(schema.GroupCfg),
		l.findLargestQOSCoreLimit(queue, qosNames),
	} {
		if isBounded(limit) && (!maximum.IsSet || limit.Value < maximum.Value) {
			maximum = limit
		}
	}
	for _, qos := range l.listQOS(qosNames) {
		if override := qos.Override.Cores.Hard; override.IsSet {
			maximum = selectLargerLimit(maximum, override)
		}
	}
	explicit := queue.Max.Cores.Or(l.intent.Site.Max.Cores)
	if maximum.IsSet && (!explicit.IsSet || maximum.Value < explicit.Value) {
		setDerived(settings, setting.ResourcesMax.Procct, maximum.Value, maximum.Range, "a wider job would be accepted and never start")
	}
}

// listRawSettings returns block, the maui block of a declaration, followed by the attributes of the top-level raw
// statement scope[name].
func (l *lowerer) listRawSettings(scope schema.Scope, name string, block []policy.RawSetting) []policy.RawSetting {
	for _, section := range l.intent.RawSections {
		if section.Scope == scope && section.Name == name {
			return slices.Concat(block, section.Settings)
		}
	}
	return block
}

// discardIfReplaced returns limit, or an unset one if block replaces or unsets attributeName, to which limit lowers.
func discardIfReplaced(limit coreLimit, attributeName string, block []policy.RawSetting) coreLimit {
	if policy.HasRawSetting(block, attributeName) {
		return coreLimit{}
	}
	return limit
}

// hasRawQOSExemption reports whether a QOS in qosNames, or any QOS if that is nil, has a raw OMAXPROC, or raw QFLAGS
// that disable MAXPROC.
func (l *lowerer) hasRawQOSExemption(qosNames []string) bool {
	isExemption := func(raw policy.RawSetting) bool {
		flags, _ := raw.Value.(policy.List)
		return raw.Name == setting.Credential.OMaxProc.Name ||
			raw.Name == setting.Credential.QFlags.Name && maui.IsExempt(flags, maui.Running, maui.Cores)
	}
	for _, qos := range l.listQOS(qosNames) {
		if slices.ContainsFunc(qos.Raw.Maui, isExemption) {
			return true
		}
	}
	return slices.ContainsFunc(l.intent.RawSections, func(section *policy.RawSection) bool {
		isSelected := section.Scope == schema.QOSCfg && (qosNames == nil || slices.Contains(qosNames, section.Name))
		return isSelected && slices.ContainsFunc(section.Settings, isExemption)
	})
}

// selectLargerLimit returns the larger of two limits, or an unset one if either is unbounded.
func selectLargerLimit(a, b coreLimit) coreLimit {
	switch {
	case !isBounded(a) || !isBounded(b):
		return coreLimit{}
	case b.Value > a.Value:
		return b
	}
	return a
}

// mayRaiseCoreLimit reports whether a raw block could let jobs exceed the core limits of the policy.
func mayRaiseCoreLimit(block []policy.RawSetting) bool {
	return policy.HasRawSetting(block, setting.Credential.MaxProc.Name, setting.Credential.OMaxProc.Name, setting.Credential.QFlags.Name)
}

// findLargestCoreLimit returns the largest core limit of any user, or of any group, as scope selects. It is unset if the default credential
// has no limit, one is unlimited, or a raw setting could raise it.
func (l *lowerer) findLargestCoreLimit(scope schema.Scope) coreLimit {
	credentials := l.credentialsByScope[scope]
	defaultIndex := slices.IndexFunc(credentials, func(credential *policy.Credential) bool { return credential.Name == policy.Default })
	if defaultIndex < 0 || slices.ContainsFunc(l.intent.RawSections, func(section *policy.RawSection) bool { return mayRaiseCoreLimit(section.Settings) }) {
		return coreLimit{}
	}
	largest := credentials[defaultIndex].Limits.Cores.Hard
	for _, credential := range slices.Concat(credentials, l.credentialsByScope[schema.QOSCfg]) {
		if mayRaiseCoreLimit(credential.Raw.Maui) {
			return coreLimit{}
		}
		if credential.Scope == scope && credential.Limits.Cores.Hard.IsSet {
			largest = selectLargerLimit(largest, credential.Limits.Cores.Hard)
		}
	}
	return largest
}

// listQOS returns the declared QOS that are in names, or all of them if names is nil.
func (l *lowerer) listQOS(names []string) []*policy.Credential {
	return slices.DeleteFunc(slices.Clone(l.credentialsByScope[schema.QOSCfg]), func(qos *policy.Credential) bool {
		return names != nil && !slices.Contains(names, qos.Name)
	})
}

// findLargestQOSCoreLimit returns the largest core limit among qosNames, the QOS that jobs of queue may have. The result is
// unset if qosNames is nil, if queue has no default QOS, or if one of them has no limit, or a raw one.
func (l *lowerer) findLargestQOSCoreLimit(queue *policy.QueueIntent, qosNames []string) coreLimit {
	var largest coreLimit
	if !queue.DefaultQOS.IsSet || qosNames == nil {
		return largest
	}
	for i, qos := range l.listQOS(qosNames) {
		limit := discardIfReplaced(qos.Limits.Cores.Hard, setting.Credential.MaxProc.Name, l.listRawSettings(schema.QOSCfg, qos.Name, qos.Raw.Maui))
		if i == 0 {
			largest = limit
		}
		largest = selectLargerLimit(largest, limit)
	}
	return largest
}
