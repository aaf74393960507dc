package lift

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var credentialNameRules = map[schema.Scope]naming.Rule{
	schema.UserCfg:    naming.User,
	schema.GroupCfg:   naming.Group,
	schema.AccountCfg: naming.Account,
	schema.QOSCfg:     naming.QOS,
}

// declareCredentials declares each user, group, account and QOS that has attributes and a valid name.
func (l *lifter) declareCredentials() {
	for _, section := range l.cluster.Maui.Sections.All() {
		rule, isCredential := credentialNameRules[section.Scope]
		isDefault := section.Name == policy.Default && section.Scope != schema.QOSCfg
		if !isCredential || len(section.Settings) == 0 || !isDefault && !rule.IsValid(section.Name) {
			continue
		}
		credential := &policy.Credential{Scope: section.Scope, Name: section.Name, Range: l.ensureRange(section.Range)}
		l.intent.Credentials = append(l.intent.Credentials, credential)
		l.credentials[objectKey{scope: section.Scope, name: section.Name}] = credential
		if section.Scope == schema.QOSCfg {
			l.builder.Declare("qos", section.Name)
		}
	}
}

// liftCredential sets the keys of a user, group, account or QOS from its maui.cfg attributes. It leaves QDEF, PDEF and PLIST of a DEFAULT
// credential to the raw settings.
func (l *lifter) liftCredential(credential *policy.Credential) {
	block := l.builder.BindBlock(credential)
	attributes := l.cluster.Maui.GetSettings(credential.Scope, credential.Name)
	if credential.Name == policy.Default {
		// On the default user these keys lower to SYSCFG. On the default group or account they are errors.
		attributes = slices.Clone(attributes)
		attributes.Unset(setting.Credential.QDef.Name)
		attributes.Unset(setting.Credential.PDef.Name)
		attributes.Unset(setting.Credential.PList.Name)
	}
	l.liftCredentialPolicy(block, &credential.CredentialPolicy, attributes)
	block.TryCopySetting("account", setting.Credential.ADef.Find(attributes))
	qosList := setting.Credential.QList.Find(attributes)
	defaultQOS := setting.Credential.QDef.Find(attributes)
	block.TryCopySetting("qos", defaultQOS)
	if names := listLiftableNames(qosList, policy.Adds, defaultQOS); len(names) > 0 {
		block.TrySetNames("qos_list", qosList, names...)
	}
	if credential.Scope == schema.QOSCfg {
		l.liftLimits(&credential.Override, "OMAX", attributes)
		liftFlags(block, setting.Credential.QFlags.Find(attributes), keyword.Table{
			{Name: "preempts", Native: "PREEMPTOR"},
			{Name: "preemptible", Native: "PREEMPTEE"},
			{Name: "backfill", Native: "NOBF"},
		})
	}
}

// listLiftableNames returns the names of a QLIST or PLIST if lowering would reproduce it: it has the given
// mode, fits in an attribute, and contains the QDEF or PDEF. Both settings may be nil.
func listLiftableNames(list *policy.Setting, mode policy.AllowListMode, defaultName *policy.Setting) policy.List {
	if list == nil {
		return nil
	}
	allowed, _ := list.Value.(policy.AllowList)
	lacksDefault := defaultName != nil && !slices.Contains(allowed.Names, defaultName.Value.String())
	if allowed.Mode != mode || len(allowed.String()) > maui.MaxNameLength || lacksDefault {
		return nil
	}
	return allowed.Names
}

// liftFlags sets the boolean key that keys gives for each flag of attribute: to false for NOBF, and otherwise to true.
// It sets none unless keys has all the flags, in their order, because lowering would not reproduce them. attribute may
// be nil, and keys is modified.
func liftFlags(block typecheck.Block, attribute *policy.Setting, keys keyword.Table) {
	if attribute == nil {
		return
	}
	flags, _ := attribute.Value.(policy.List)
	keys = slices.DeleteFunc(keys, func(key keyword.Keyword) bool { return !slices.Contains(flags, key.Native) })
	if !slices.EqualFunc(keys, flags, func(key keyword.Keyword, flag string) bool { return key.Native == flag }) {
		return
	}
	for _, key := range keys {
		block.TrySetWord(key.Name, attribute.Range, strconv.FormatBool(key.Native != "NOBF"))
	}
}

// liftCredentialPolicy sets the priority, fairshare target, limits and partitions of a queue or a credential from its maui.cfg
// attributes. block must be bound to the object that contains credential. It sets neither partition key if one names a
// partition without nodes.
func (l *lifter) liftCredentialPolicy(block typecheck.Block, credential *policy.CredentialPolicy, attributes policy.Settings) {
	block.TryCopySetting("priority", setting.Credential.Priority.Find(attributes))
	if target, ok := setting.Credential.FSTarget.Lookup(attributes); ok {
		keyNames := map[policy.FairshareTargetKind]string{policy.Target: "share", policy.Floor: "min_share", policy.Ceiling: "max_share"}
		block.TrySetWord(keyNames[target.Kind], setting.Credential.FSTarget.GetRange(attributes), policy.Float(target.Amount).String()+"%")
	}
	l.liftLimits(&credential.Limits, "MAX", attributes)
	partitionList := setting.Credential.PList.Find(attributes)
	defaultPartition := setting.Credential.PDef.Find(attributes)
	l.builder.TryUpdate(credential, func() {
		block.TryCopySetting("partition", defaultPartition)
		if names := listLiftableNames(partitionList, policy.Restricts, defaultPartition); len(names) > 0 {
			block.TrySetNames("partitions", partitionList, names...)
		}
		l.builder.CheckCredentialPolicy(credential)
	})
}

// liftLimits lifts the running and the idle limit of each metric, such as MAXJOB and MAXIJOB for the prefix MAX. It leaves an
// idle limit with different soft and hard levels to the raw settings.
func (l *lifter) liftLimits(limits *policy.Limits, prefix string, attributes policy.Settings) {
	if !slices.ContainsFunc(attributes, func(attribute policy.Setting) bool { return strings.HasPrefix(attribute.Name, prefix) }) {
		return
	}
	block := l.builder.BindBlock(limits)
	for _, metric := range keyword.BindLimitMetrics(limits) {
		l.liftLimit(block, limits, metric, attributes.Find(prefix+metric.Native))
		idleKey := setting.Key[policy.Limit]{Name: prefix + "I" + metric.Native}
		if idle, ok := idleKey.Lookup(attributes); ok && idle.Soft == idle.Hard {
			block.TrySetWord("idle_"+metric.Name, idleKey.GetRange(attributes), metric.FormatLevel(policy.Int(idle.Hard)))
		}
	}
}

// liftLimit sets the hard and the soft limit of metric from attribute, which may be nil, through block, which
// must be bound to limits. It sets neither if the language rejects them.
func (l *lifter) liftLimit(block typecheck.Block, limits *policy.Limits, metric keyword.LimitMetric, attribute *policy.Setting) {
	if attribute == nil {
		return
	}
	limit, _ := attribute.Value.(policy.Limit)
	l.builder.TryUpdate(limits, func() {
		block.TrySetWord(metric.Name, attribute.Range, metric.FormatLevel(policy.Int(limit.Hard)))
		if limit.Soft != limit.Hard {
			block.TrySetWord("soft_"+metric.Name, attribute.Range, metric.FormatLevel(policy.Int(limit.Soft)))
		}
		l.builder.CheckLimits(limits)
	})
}
