package fromslurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/toslurm/directmap"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// isAccount reports whether the intent already declares the account.
func (l *lifter) isAccount(name string) bool {
	return l.isDeclared[declaration{scope: schema.AccountCfg, name: name}]
}

// isQOS reports whether the intent already declares the QOS.
func (l *lifter) isQOS(name string) bool {
	return l.isDeclared[declaration{scope: schema.QOSCfg, name: name}]
}

// declareCredential adds a user, account or QOS to the intent, and lists its name in odd_names if it violates rule.
func (l *lifter) declareCredential(scope schema.Scope, rule naming.Rule, name string, location diag.Range) *policy.Credential {
	credential := &policy.Credential{Scope: scope, Name: name, Range: location}
	l.allowName(rule, name)
	l.isDeclared[declaration{scope: scope, name: name}] = true
	l.intent.Credentials = append(l.intent.Credentials, credential)
	return credential
}

// removeDatabaseDefaults returns settings without the empty values, and without those that the database gives a new record of
// that name. It modifies settings in place.
func removeDatabaseDefaults(name string, settings policy.Settings) policy.Settings {
	defaults := map[string]string{"Fairshare": "1", "UsageFactor": "1", "Description": name}
	return slices.DeleteFunc(settings, func(item policy.Setting) bool { return defaults[item.Name] == item.Value.String() })
}

// getAdminLevel returns Administrator, Operator or None, which a dump may abbreviate. root is always an administrator.
func getAdminLevel(user *slurm.UserRecord) string {
	switch level := strings.ToLower(user.AdminLevel.Value); {
	case user.Name == slurm.RootUser, strings.HasPrefix(level, "a"), strings.HasPrefix(level, "s"):
		return "Administrator"
	case strings.HasPrefix(level, "o"):
		return "Operator"
	}
	return "None"
}

// liftDatabase adds the QOS, accounts, memberships and users of the dump to the intent.
func (l *lifter) liftDatabase() {
	database := &l.cluster.Database
	for _, original := range database.QOS {
		record := *original
		qos := l.declareCredential(schema.QOSCfg, naming.QOS, record.Name, record.Range)
		for _, binding := range directmap.BindQOS(&qos.CredentialPolicy, &record) {
			binding.Lift()
		}
		qos.Raw.Slurm = toRawSettings(schema.SlurmQOS, removeDatabaseDefaults(record.Name, record.ListSettings()))
		moveContradictoryMinimum(qos, original)
	}
	accounts := map[string]*policy.Credential{}
	accountsByUser := map[string][]string{}
	for _, record := range database.Associations {
		if record.User != "" {
			l.liftMember(accounts[record.Account], record)
			accountsByUser[record.User] = append(accountsByUser[record.User], record.Account)
			continue
		}
		account := l.declareCredential(schema.AccountCfg, naming.Account, record.Account, record.Range)
		accounts[account.Name] = account
		if parent := record.Parent; parent != nil && parent.Parent != nil {
			account.Parent = policy.NewOptional(policy.Text(parent.Account), record.Range)
		}
		l.liftAssociation(account, *record)
	}
	for _, user := range database.Users {
		l.liftUser(user, accountsByUser[user.Name])
	}
}

// moveContradictoryMinimum moves MinTRESPerJob back to the slurm block if it exceeds the maximum, which is an error
// between keys of the language.
func moveContradictoryMinimum(qos *policy.Credential, record *slurm.QOSRecord) {
	isContradictory := slices.ContainsFunc(record.MinTRESPerJob, func(minimum slurm.TRESCount) bool {
		maximum := record.MaxTRESPerJob.Find(minimum.Name)
		return maximum != nil && maximum.Count < minimum.Count
	})
	if isContradictory {
		minimum := slurm.Field{Name: "MinTRESPerJob", Value: &record.MinTRESPerJob}.ToSetting()
		qos.Min = policy.JobSize{}
		qos.Raw.Slurm = append(slices.DeleteFunc(qos.Raw.Slurm, func(raw policy.RawSetting) bool { return raw.Name == minimum.Name }), policy.RawSetting{Setting: minimum})
	}
}

// liftAssociation sets the keys and the slurm block of credential, an account or a member, from record. hasKeys is
// false if record has only default values.
func (l *lifter) liftAssociation(credential *policy.Credential, record slurm.Association) (hasKeys bool) {
	hasKeys = len(removeDatabaseDefaults(record.Account, record.ListSettings())) > 0
	if record.Fairshare.Value == 1 {
		record.Fairshare = slurm.Count{}
	}
	for _, binding := range directmap.BindAssociation(credential, &record) {
		binding.Lift()
	}
	if isNameList(record.QOS.Value, l.isQOS) {
		credential.AllowedQOS = newNames(record.QOS.Value, record.QOS.Range)
		record.QOS = policy.Optional[[]string]{}
	}
	if l.isQOS(record.DefaultQOS.Value) {
		credential.DefaultQOS = policy.NewOptional(policy.Text(record.DefaultQOS.Value), record.DefaultQOS.Range)
		record.DefaultQOS = policy.Optional[string]{}
	}
	credential.Raw.Slurm = toRawSettings(schema.SlurmAssociation, removeDatabaseDefaults(record.Account, record.ListSettings()))
	return hasKeys
}

// liftMember adds a user to the members of account, or else a member block if the association has values of its own. It
// omits root's membership of the root account, unless that has values.
func (l *lifter) liftMember(account *policy.Credential, record *slurm.Association) {
	l.allowName(naming.User, record.User)
	member := &policy.Member{Scope: schema.UserCfg, Name: record.User, Range: record.Range}
	if record.Partition != "" {
		l.allowName(naming.Queue, record.Partition)
		member.Queue = policy.NewOptional(policy.Text(record.Partition), record.Range)
	}
	switch {
	case l.liftAssociation(&member.Credential, *record) || member.Queue.IsSet:
		account.MemberBlocks = append(account.MemberBlocks, member)
	case !isRootMembership(record):
		appendName(&account.Members, record.User, record.Range)
	}
}

// isRootMembership reports whether an association is that of user root in account root, which every cluster has.
func isRootMembership(record *slurm.Association) bool {
	return record.User == slurm.RootUser && record.Account == slurm.RootAccount && record.Partition == ""
}

func appendName(names *policy.Names, name string, location diag.Range) {
	*names = policy.NewOptional(append(names.Value, policy.NewOptional(policy.Text(name), location)), names.Range.Or(location))
}

// liftUser sets the admin level of a user, and declares the user if the memberships do not say everything else.
// accounts are the user's accounts, in the order of the dump.
func (l *lifter) liftUser(record *slurm.UserRecord, accounts []string) {
	switch level := getAdminLevel(record); {
	case record.Name == slurm.RootUser:
	case level == "Administrator":
		appendName(&l.intent.Site.Admins, record.Name, record.AdminLevel.Range)
	case level == "Operator":
		appendName(&l.intent.Site.Operators, record.Name, record.AdminLevel.Range)
	}
	defaultAccount := cmp.Or(record.DefaultAccount.Value, cmp.Or(accounts...))
	hasChoice := slices.ContainsFunc(accounts, func(account string) bool { return account != defaultAccount })
	others := slurm.UserRecord{DefaultWCKey: record.DefaultWCKey, OtherSettings: record.OtherSettings}
	if settings := others.ListSettings(); hasChoice || len(settings) > 0 {
		user := l.declareCredential(schema.UserCfg, naming.User, record.Name, diag.Range{})
		user.Account = policy.Optional[policy.Text]{Value: policy.Text(defaultAccount), IsSet: hasChoice}
		user.Raw.Slurm = toRawSettings(schema.SlurmAssociation, settings)
	}
}
