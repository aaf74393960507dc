package directmap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/native/sacctmgr"
	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// databaseLowering holds the state of one call of LowerDatabase.
type databaseLowering struct {
	*errorlist.List
	intent       *policy.Intent
	log          *migrationlog.Log
	database     *slurm.Database
	declarations map[[2]string]*policy.Credential // by scope and name
	definitions  map[string]diag.Range            // of the records, by a description of each
	users        map[string]*slurm.UserRecord
	accountsOf   map[string][]string // by user
}

// LowerDatabase returns the database that a policy with slurm_mapping = direct states: its QOS, its accounts and their members,
// and also the account root with the administrator root. It returns nil if the policy declares no account, which is an error if
// it declares a QOS. It logs the keys in log, and adds errors to findings.
func LowerDatabase(intent *policy.Intent, log *migrationlog.Log, findings *errorlist.List) *slurm.Database {
	l := &databaseLowering{
		List: findings, intent: intent, log: log, database: &slurm.Database{},
		declarations: map[[2]string]*policy.Credential{}, definitions: map[string]diag.Range{},
		users: map[string]*slurm.UserRecord{}, accountsOf: map[string][]string{},
	}
	for _, credential := range intent.Credentials {
		l.declarations[[2]string{string(credential.Scope), credential.Name}] = credential
		if credential.Scope == schema.QOSCfg {
			l.lowerQOS(credential)
		}
	}
	accounts := SortAccounts(intent, findings)
	l.lowerAccounts(accounts)
	l.lowerUsers()
	if len(accounts) == 0 {
		if len(l.database.QOS) > 0 {
			ReportMissingAccounts(findings, l.database.QOS[0].Range)
		}
		return nil
	}
	return l.database
}

// ReportMissingAccounts adds to findings the error for a key at location that needs Slurm's database, in a policy with
// slurm_mapping = direct that declares no account.
func ReportMissingAccounts(findings *errorlist.List, location diag.Range) {
	findings.ReportError(errorlist.RuleMissingKey, location, `import the output of "sacctmgr dump" with the other files, or declare every account with its members`,
		"this is stored in Slurm's database, which a policy with slurm_mapping = direct states as a whole or not at all")
}

// findDeclaration returns the user, group, account or QOS declaration with that scope and name, or nil.
func (l *databaseLowering) findDeclaration(scope schema.Scope, name string) *policy.Credential {
	return l.declarations[[2]string{string(scope), name}]
}

// registerName records that credential defines the database record with that description, such as "qos debug". It
// reports an error if there is one already, in any letter case, or if sacctmgr would misread the name.
func (l *databaseLowering) registerName(description string, credential *policy.Credential) {
	if !scan.ConsistsOf(credential.Name, naming.SlurmCharacters) {
		l.ReportError(errorlist.RuleBadName, credential.Range, "", "sacctmgr cannot store the name %.70q", credential.Name)
	}
	l.AddUniqueName(l.definitions, strings.ToLower(description), credential.Range)
}

// lowerBindings copies the keys of a declaration to its record, which holds the declaration's slurm block already. It
// logs them, and reports a key that the slurm block sets too and a negative priority.
func (l *databaseLowering) lowerBindings(credential *policy.Credential, subject migrationlog.Subject, bindings []Binding) {
	for _, binding := range bindings {
		if value := binding.GetValue(); value.IsSet {
			l.checkNotRaw(credential, binding.GetTarget().Range, value.Range, binding.Setting)
		}
		binding.Lower()
		subject.MarkCarried(binding.Key, binding.Setting)
	}
	if credential.Priority.Value < 0 {
		l.ReportError(errorlist.RuleWrongType, credential.Priority.Range, "raise the other priorities", "a priority of Slurm cannot be negative")
	}
	subject.MarkCarried("", "sacctmgr.sh")
	for _, raw := range credential.Raw.Slurm {
		subject.MarkCarried("slurm."+raw.Name, raw.Name)
	}
}

// checkNotRaw reports a conflict if both a key of the language and credential's slurm block set the Slurm setting name.
// current is the source range of the record's present value, and location that of the key.
func (l *databaseLowering) checkNotRaw(credential *policy.Credential, current, location diag.Range, name string) {
	if slices.ContainsFunc(credential.Raw.Slurm, func(raw policy.RawSetting) bool { return raw.Range == current }) {
		l.ReportConflict(errorlist.RuleConflict, current, diag.Related{Range: location, Message: "which comes from here"}, "remove one of the two", "the policy already sets %s", name)
	}
}

// applyRawSettings calls apply for each setting of the declaration's slurm block that has a value. It reports each
// error that apply returns.
func (l *databaseLowering) applyRawSettings(credential *policy.Credential, apply func(policy.Setting) error) {
	for _, raw := range credential.Raw.Slurm {
		if raw.Value == nil {
			continue
		}
		if err := apply(raw.Setting); err != nil {
			l.ReportError(errorlist.RuleWrongType, raw.Range, "", "%v", err)
		}
	}
}

// lowerQOS adds to the database the QOS that credential declares, with the values of its slurm block and its keys.
func (l *databaseLowering) lowerQOS(credential *policy.Credential) {
	record := &slurm.QOSRecord{Name: strings.ToLower(credential.Name), Range: credential.Range}
	l.registerName("qos "+record.Name, credential)
	l.applyRawSettings(credential, func(raw policy.Setting) error { return sacctmgr.SetQOSOption(record, raw) })
	l.lowerBindings(credential, l.log.GetCredentialSubject(credential.Scope, credential.Name), BindQOS(&credential.CredentialPolicy, record))
	l.database.QOS = append(l.database.QOS, record)
}

// lowerAssociation copies the slurm block, the numeric keys and the QOS of credential to record, replacing the values
// that it has, and logs the keys for subject.
func (l *databaseLowering) lowerAssociation(record *slurm.Association, credential *policy.Credential, subject migrationlog.Subject) {
	l.applyRawSettings(credential, func(raw policy.Setting) error {
		return sacctmgr.SetAssociationOption(record, l.users[record.User], raw)
	})
	l.lowerBindings(credential, subject, BindAssociation(credential, record))
	if credential.Shares.IsSet {
		record.UsesParentFairshare = false
	}
	if list := credential.AllowedQOS; list.IsSet {
		l.checkNotRaw(credential, record.QOS.Range, list.Range, "QOS")
		record.QOS = policy.NewOptional(ListLowerCaseNames(list), list.Range)
		subject.MarkCarried("qos_list", "QOS")
	}
	if name := credential.DefaultQOS; name.IsSet {
		l.checkNotRaw(credential, record.DefaultQOS.Range, name.Range, "DefaultQOS")
		record.DefaultQOS = policy.NewOptional(strings.ToLower(string(name.Value)), name.Range)
		subject.MarkCarried("qos", "DefaultQOS")
	}
}

// ListLowerCaseNames returns names of accounts or QOS as slurmdbd stores them.
func ListLowerCaseNames(names policy.Names) []string {
	list := policy.ListNames(names)
	for i, name := range list {
		list[i] = strings.ToLower(name)
	}
	return list
}

// applyDeclarations calls lowerAssociation on record for each of names that the policy declares in scope. A later
// declaration overrides an earlier one.
func (l *databaseLowering) applyDeclarations(record *slurm.Association, scope schema.Scope, names ...string) {
	for _, name := range names {
		if credential := l.findDeclaration(scope, name); credential != nil {
			l.lowerAssociation(record, credential, l.log.GetCredentialSubject(scope, name))
		}
	}
}

// lowerAccounts adds the root account and the sorted accounts, each followed by its members. It makes the user root a
// member of the root account, if the policy does not.
func (l *databaseLowering) lowerAccounts(accounts []*policy.Credential) {
	root := &slurm.Association{Account: slurm.RootAccount, Range: l.intent.Site.Range}
	l.database.Associations = append(l.database.Associations, root)
	recordsByName := map[policy.Text]*slurm.Association{"": root}
	for _, account := range accounts {
		record := root
		if account.Name != slurm.RootAccount {
			record = &slurm.Association{Account: strings.ToLower(account.Name), Parent: recordsByName[account.Parent.Value]}
			l.database.Associations = append(l.database.Associations, record)
			l.applyDeclarations(record, schema.AccountCfg, policy.Default)
		} else if account.Parent.IsSet {
			l.ReportError(errorlist.RuleConflict, account.Parent.Range, "", "root is the top of the tree, and cannot have a parent")
		}
		record.Range = account.Range
		recordsByName[policy.Text(account.Name)] = record
		l.registerName("account "+account.Name, account)
		l.applyDeclarations(record, schema.AccountCfg, account.Name)
		subject := l.log.GetCredentialSubject(schema.AccountCfg, account.Name)
		subject.MarkCarried("parent", "Parent")
		subject.MarkCarried("members", "associations")
		for _, name := range account.Members.Value {
			l.lowerMember(record, &policy.Member{Name: string(name.Value), Range: name.Range}, subject)
		}
		for _, member := range account.MemberBlocks {
			l.lowerMember(record, member, subject)
		}
	}
	if !slices.Contains(l.accountsOf[slurm.RootUser], slurm.RootAccount) {
		l.lowerMember(root, &policy.Member{Name: slurm.RootUser, Range: root.Range}, l.log.GetSubject("cluster", ""))
	}
}

// lowerMember adds an association with the values of the default user, then of the user, then of the member block. It
// creates the user's record on first use, with this account as the default.
func (l *databaseLowering) lowerMember(account *slurm.Association, member *policy.Member, accountSubject migrationlog.Subject) {
	record := &slurm.Association{Account: account.Account, User: member.Name, Partition: string(member.Queue.Value), Parent: account, Range: member.Range}
	l.registerName(strings.TrimSpace(fmt.Sprintf("member %s of %s %s", record.User, record.Account, record.Partition)), &member.Credential)
	if l.users[member.Name] == nil {
		user := &slurm.UserRecord{Name: member.Name, Range: member.Range, DefaultAccount: policy.NewOptional(record.Account, member.Range)}
		l.users[member.Name] = user
		l.database.Users = append(l.database.Users, user)
	}
	l.accountsOf[member.Name] = append(l.accountsOf[member.Name], record.Account)
	if member.Name != slurm.RootUser {
		l.applyDeclarations(record, schema.UserCfg, policy.Default)
	}
	l.applyDeclarations(record, schema.UserCfg, member.Name)
	if member.Scope != "" {
		subject := accountSubject.GetNested("member")
		l.lowerAssociation(record, &member.Credential, subject)
		subject.MarkCarried("queue", "Partition")
	}
	l.database.Associations = append(l.database.Associations, record)
}

// lowerUsers sets the default accounts and the admin levels, and reports each user who is in no account.
func (l *databaseLowering) lowerUsers() {
	findUser := func(name string, location diag.Range) *slurm.UserRecord {
		if l.users[name] == nil {
			l.ReportError(errorlist.RuleUndefined, location, "add the user to the members of an account", "user %q is a member of no account", name)
			return &slurm.UserRecord{}
		}
		return l.users[name]
	}
	for _, credential := range l.intent.Credentials {
		if credential.Scope != schema.UserCfg || credential.Name == policy.Default {
			continue
		}
		user := findUser(credential.Name, credential.Range)
		if account := credential.Account; account.IsSet {
			user.DefaultAccount = policy.NewOptional(strings.ToLower(string(account.Value)), account.Range)
			l.log.GetCredentialSubject(schema.UserCfg, credential.Name).MarkCarried("account", "DefaultAccount")
			if user.Name != "" && !slices.Contains(l.accountsOf[user.Name], user.DefaultAccount.Value) {
				ReportNonMember(l.List, account, "user "+user.Name)
			}
		}
	}
	site := &l.intent.Site
	for _, role := range []struct {
		key, level string
		users      policy.Names
	}{{key: "operators", level: "Operator", users: site.Operators}, {key: "admins", level: "Administrator", users: site.Admins}} {
		for _, name := range role.users.Value {
			findUser(string(name.Value), name.Range).AdminLevel = policy.NewOptional(role.level, name.Range)
		}
		l.log.GetSubject("cluster", "").MarkCarried(role.key, "AdminLevel")
	}
	l.users[slurm.RootUser].AdminLevel = policy.NewOptional("Administrator", site.Range)
}

// ReportNonMember adds to findings the error that subject, such as "user ann", is not a member of its default account.
func ReportNonMember(findings *errorlist.List, account policy.Optional[policy.Text], subject string) {
	findings.ReportError(errorlist.RuleConflict, account.Range, "a default account must have the user among its members", "%s is not a member of account %q", subject, account.Value)
}
