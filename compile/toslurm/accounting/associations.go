package accounting

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/directmap"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lowerCredentials converts the users, groups and accounts of the policy to the credentials of l.Output.Accounting, and names
// the Slurm account of each group and project (an account of the policy). Unnamed groups share the account "everyone" unless
// the default group has limits or a share. It also sets the admins and operators.
func (l *lowering) lowerCredentials() {
	allocated := translation.NameAllocator{"root": true}
	projectNames := l.listProjectNames()
	accountNames := allocated.AllocateNames(projectNames, func(name string) string {
		name = slurm.ToDatabaseName(name)
		if strings.HasPrefix(name, slurm.GroupPrefix) || strings.HasPrefix(name, slurm.NumberedGroupPrefix) {
			return "account-" + name
		}
		return name
	})
	accounting := &l.Output.Accounting
	for _, name := range projectNames {
		credential := l.lowerCredential(schema.AccountCfg, name, accountNames)
		credential.Account = accountNames[name]
		accounting.Projects = append(accounting.Projects, credential)
		if !strings.EqualFold(name, credential.Account) {
			section := l.Native.Maui.GetOrCreateSection(schema.AccountCfg, name, l.Intent.Site.Range)
			l.GetSubject("account", name).MarkRenamed(section.Range, credential.Account)
		}
	}
	l.lowerCredential(schema.AccountCfg, policy.Default, accountNames) // only logs ACCOUNTCFG[DEFAULT], which the projects inherit
	accounting.NoProject.Name = policy.Default

	for i, name := range l.listSectionNames(schema.GroupCfg) {
		credential := l.lowerCredential(schema.GroupCfg, name, accountNames)
		credential.Account = slurm.GroupPrefix + name
		if slurm.ToDatabaseName(name) != name { // distinct from a group with the lower-case name, and from any GID
			credential.Account = slurm.NumberedGroupPrefix + slurm.ToDatabaseName(name) + "-" + policy.Int(i+1).String()
		}
		accounting.Groups = append(accounting.Groups, credential)
	}
	accounting.DefaultGroup = *l.lowerCredential(schema.GroupCfg, policy.Default, accountNames)
	hasDefaultTarget := setting.Credential.FSTarget.IsSet(l.Native.Maui.GetSettings(schema.GroupCfg, policy.Default))
	if len(accounting.DefaultGroup.Values.ListSettings()) == 0 && !hasDefaultTarget {
		accounting.DefaultGroup.Account = allocated.AllocateName("everyone")
	}

	l.lowerUsers(accountNames)
	l.logPerAccountLimits()
	accounting.Admins = l.lowerRoleUsers("admins", "ADMIN1", "managers")
	accounting.Operators = l.lowerRoleUsers("operators", "ADMIN2", "operators")
}

// lowerCredential returns the QOS, the limits and the default account of a user, group or account, with those of the
// scope's DEFAULT as the fallback, and logs their keys. accountNames has the Slurm name of each account of the policy.
func (l *lowering) lowerCredential(scope schema.Scope, name string, accountNames map[string]string) *slurm.Credential {
	credential := &slurm.Credential{Name: name, QOS: l.lowerQOSAccess(scope, name)}
	credential.Values = slurm.Association{Range: l.getCredentialRange(scope, name), SharedLimits: l.lowerLimits(scope, name)}
	for _, declaredName := range []string{policy.Default, name} {
		if declaration := l.credentials[credentialKey{scope: scope, name: declaredName}]; declaration != nil {
			l.lowerBindings(l.GetCredentialSubject(scope, declaredName), directmap.BindAssociation(declaration, &credential.Values), mauiKeys...)
		}
	}
	section := l.GetSection(scope, name)
	section.Owner.MarkCarried("", "an association")
	if project := section.Resolve("account", "ADEF"); project.Setting != nil && scope != schema.AccountCfg {
		credential.Project = accountNames[project.FormatValue()]
		project.Subject.MarkCarried(project.Key, "DefaultAccount")
	}
	return credential
}

// lowerUsers sets the Users and the DefaultUser of l.Output.Accounting. The server's max_user_queuable becomes the
// GrpSubmitJobs of each that has none. accountNames has the Slurm name of each account of the policy.
func (l *lowering) lowerUsers(accountNames map[string]string) {
	maxQueued := translation.SourceSetting{Setting: setting.Server.MaxUserQueuable.Find(l.Native.Server), Subject: l.ClusterBlock, Key: "max_queued_per_user"}
	if l.RawBlocks.HasKey("torque.max_user_queuable") {
		maxQueued.Subject = l.RawBlocks
		maxQueued.Key = "torque.max_user_queuable"
	}
	maximum := l.lowerLimit(schema.UserCfg, maxQueued, "GrpSubmitJobs", "")
	accounting := &l.Output.Accounting
	for _, name := range append(l.listSectionNames(schema.UserCfg), policy.Default) {
		credential := l.lowerCredential(schema.UserCfg, name, accountNames)
		credential.Values.GrpSubmitJobs = credential.Values.GrpSubmitJobs.Or(maximum)
		if name == policy.Default {
			accounting.DefaultUser = *credential
		} else {
			accounting.Users = append(accounting.Users, credential)
		}
	}
}

// listProjectNames returns every account that the policy declares, or that an ADEF or an ACCOUNTLIST names.
func (l *lowering) listProjectNames() []string {
	names := l.listSectionNames(schema.AccountCfg)
	isListed := make(map[string]bool, len(names))
	for _, name := range names {
		isListed[name] = true
	}
	addName := func(name string) {
		if name != "" && !isListed[name] {
			isListed[name] = true
			names = append(names, name)
		}
	}
	for _, s := range l.Native.Maui.Sections.All() {
		if s.Scope == schema.UserCfg || s.Scope == schema.GroupCfg {
			addName(string(setting.Credential.ADef.Get(s.Settings)))
		}
		for _, entry := range setting.SRCfg.AccountList.Get(s.Settings) {
			addName(entry.Name)
		}
	}
	return names
}

// logPerAccountLimits marks the Grp limits of users and groups as approximated if the policy has accounts. A Slurm job
// has one account, either its group's or one of the policy, and counts only towards the limits in that one.
func (l *lowering) logPerAccountLimits() {
	if len(l.Output.Accounting.Projects) == 0 {
		return
	}
	for _, entry := range l.Entries {
		kind, _, _ := strings.Cut(entry.Subject, " ")
		isGroupLimit := slices.ContainsFunc(entry.SlurmSettings, func(slurmName string) bool { return strings.HasPrefix(slurmName, "Grp") })
		switch owner := l.GetSubjectByLabel(entry.Subject); {
		case isGroupLimit && (kind == "group" || kind == string(schema.GroupCfg)):
			owner.MarkApproximated(entry.Key, "", "Jobs that run in an account of the policy do not count towards it.")
		case isGroupLimit && kind != "queue" && kind != "qos" && kind != "account":
			owner.MarkApproximated(entry.Key, "", "A user's jobs are counted apart in each account.")
		}
	}
}

// lowerRoleUsers returns the users that the ADMIN parameter mauiParameter or the role list torqueAttribute names, and
// logs both and the policy key keyword as AdminLevel. It omits ALL, names that Slurm would misread, and root, who has
// every privilege.
func (l *lowering) lowerRoleUsers(keyword, mauiParameter, torqueAttribute string) (users []string) {
	const note = "They have the rights on every host that has the cluster's munge key."
	for _, entry := range slices.Concat(l.Native.Maui.Parameters.List(mauiParameter), l.Native.Server.List(torqueAttribute)) {
		if user, _, _ := strings.Cut(entry, "@"); user != "root" && user != "ALL" && slurm.IsSafeName(user) {
			users = policy.AppendUnique(users, user)
		}
	}
	l.ClusterBlock.MarkApproximated(keyword, "AdminLevel", note)
	l.RawBlocks.MarkApproximated("maui."+mauiParameter, "AdminLevel", note)
	l.RawBlocks.MarkApproximated("torque."+torqueAttribute, "AdminLevel", note)
	return users
}
