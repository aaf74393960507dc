package lower

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lowerCredential adds the maui.cfg statement of a user, group, account or QOS. The default user's QDEF, PDEF and PLIST go to SYSCFG, and a
// QOS without attributes gets PRIORITY=0, which declares it.
func (l *lowerer) lowerCredential(credential *policy.Credential) {
	attributes := lowerCredentialPolicy(&credential.CredentialPolicy, credential.Scope)
	setOptional(&attributes, setting.Credential.ADef, credential.Account)
	setOptional(&attributes, setting.Credential.MaxWCLimit, credential.Max.Walltime)
	setLimits(&attributes, "OMAX", &credential.Override)
	addFlag(&attributes, setting.Credential.QFlags, "PREEMPTOR", credential.Preempts)
	addFlag(&attributes, setting.Credential.QFlags, "PREEMPTEE", credential.Preemptible)
	if backfills := credential.Backfills; backfills.IsSet {
		addFlag(&attributes, setting.Credential.QFlags, "NOBF", policy.NewOptional(!backfills.Value, backfills.Range))
	}
	if credential.Name == policy.Default && credential.Scope == schema.UserCfg {
		l.moveToSystemDefaults(&attributes, credential.Range)
	}
	if credential.Scope == schema.QOSCfg && len(attributes)+len(credential.Raw.Maui) == 0 {
		setDerived(&attributes, setting.Credential.Priority, 0, credential.Range, "declares the QOS")
	}
	l.addSection(credential.Scope, credential.Name, credential.Range, attributes, credential.Raw.Maui)
}

// lowerCredentialPolicy returns the maui.cfg attributes that queues and credentials share: priority, fairshare target, limits,
// QOS and partitions. In the scope CLASSCFG, QLIST excludes every other QOS, and is set even for a default QOS alone. QDEF and
// PDEF precede their lists, because a later QDEF or PDEF clears the "&" of QLIST or PLIST.
func lowerCredentialPolicy(credential *policy.CredentialPolicy, scope schema.Scope) policy.Settings {
	var attributes policy.Settings
	setOptional(&attributes, setting.Credential.Priority, credential.Priority)
	setTarget := func(kind policy.FairshareTargetKind, share policy.Optional[policy.Float]) {
		if share.IsSet {
			setDerived(&attributes, setting.Credential.FSTarget, policy.FairshareTarget{Amount: float64(share.Value), Kind: kind}, share.Range, "")
		}
	}
	setTarget(policy.Target, credential.Share)
	setTarget(policy.Floor, credential.MinShare)
	setTarget(policy.Ceiling, credential.MaxShare)
	setLimits(&attributes, "MAX", &credential.Limits)

	setOptional(&attributes, setting.Credential.QDef, credential.DefaultQOS)
	qosNames := listAllowedNames(credential.DefaultQOS, credential.AllowedQOS)
	if scope == schema.ClassCfg && qosNames != nil {
		setDerived(&attributes, setting.Credential.QList, policy.AllowList{Names: qosNames, Mode: policy.Restricts},
			credential.AllowedQOS.Range.Or(credential.DefaultQOS.Range), "without the &, the default QOS of a user would win")
	} else if credential.AllowedQOS.IsSet {
		setDerived(&attributes, setting.Credential.QList, policy.AllowList{Names: qosNames}, credential.AllowedQOS.Range, "")
	}

	setOptional(&attributes, setting.Credential.PDef, credential.DefaultPartition)
	if credential.AllowedPartitions.IsSet {
		partitions := listAllowedNames(credential.DefaultPartition, credential.AllowedPartitions)
		setDerived(&attributes, setting.Credential.PList, policy.AllowList{Names: partitions, Mode: policy.Restricts}, credential.AllowedPartitions.Range, "")
	}
	return attributes
}

// setLimit sets a "soft,hard" limit, if hard is set. soft defaults to hard.
func setLimit(attributes *policy.Settings, name string, soft, hard policy.Optional[policy.Int]) {
	if hard.IsSet {
		attributes.Set(policy.Setting{Name: name, Value: policy.Limit{Soft: int64(soft.Or(hard).Value), Hard: int64(hard.Value)}, Range: hard.Range})
	}
}

// setLimits sets the running and the idle limit of each metric, such as MAXJOB and MAXIJOB for the prefix MAX.
func setLimits(attributes *policy.Settings, prefix string, limits *policy.Limits) {
	for _, metric := range keyword.BindLimitMetrics(limits) {
		setLimit(attributes, prefix+metric.Native, metric.Levels.Soft, metric.Levels.Hard)
		setLimit(attributes, prefix+"I"+metric.Native, metric.Levels.Idle, metric.Levels.Idle)
	}
}

// listAllowedNames returns allowed, with defaultName appended if it is set and not listed.
func listAllowedNames(defaultName policy.Optional[policy.Text], allowed policy.Names) policy.List {
	names := policy.ListNames(allowed)
	if defaultName.IsSet && !slices.Contains(names, string(defaultName.Value)) {
		return append(names, string(defaultName.Value))
	}
	return names
}

// moveToSystemDefaults moves QDEF, PDEF and PLIST from userAttributes, those of the default user, to SYSCFG, where PLIST loses
// its "&". On USERCFG[DEFAULT], QDEF would take precedence over that of groups and accounts, and the other two would apply to
// no named user.
func (l *lowerer) moveToSystemDefaults(userAttributes *policy.Settings, location diag.Range) {
	var systemAttributes policy.Settings
	for _, name := range []string{setting.Credential.QDef.Name, setting.Credential.PDef.Name, setting.Credential.PList.Name} {
		attribute := userAttributes.Find(name)
		if attribute == nil {
			continue
		}
		value := attribute.Value
		if list, ok := value.(policy.AllowList); ok {
			value = policy.AllowList{Names: list.Names}
		}
		systemAttributes.Set(policy.Setting{Name: name, Value: value, Range: attribute.Range, Explanation: "the fallback for every user"})
		userAttributes.Unset(name)
	}
	l.addSection(schema.SysCfg, "", location, systemAttributes, nil)
}
