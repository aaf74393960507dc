package accounting

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/toslurm/directmap"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lowerAccountTree gives the projects (the accounts of the policy) their parents and members, and sorts each after its
// parent. An account with subaccounts has only the members that it lists, and a subaccount has the QOS of its parent as
// well as its own. It also calls checkDeclaration, sets each partition's AllowAccounts and DenyAccounts, and logs a
// queue's allow.qos and deny.qos as lost restrictions.
func (l *lowering) lowerAccountTree() {
	accounting := &l.Output.Accounting
	projects := map[string]*slurm.Credential{}
	for _, project := range accounting.Projects {
		projects[project.Name] = project
	}
	var subaccounts []*slurm.Credential
	for _, declaration := range directmap.SortAccounts(l.Intent, &l.List) {
		project := projects[declaration.Name]
		owner := l.GetCredentialSubject(schema.AccountCfg, declaration.Name)
		owner.MarkCarried("parent", "Parent")
		owner.MarkCarried("members", "associations")
		if declaration.Members.IsSet {
			project.Members = policy.NewOptional([]string(policy.ListNames(declaration.Members)), declaration.Members.Range)
		}
		if parent := projects[string(declaration.Parent.Value)]; parent != nil {
			parent.Members = parent.Members.Or(policy.NewOptional[[]string](nil, parent.Values.Range))
			project.Parent = parent.Account
			project.QOS.Allowed = policy.AppendUnique(project.QOS.Allowed, parent.QOS.Allowed...)
			project.QOS.Default = cmp.Or(project.QOS.Default, parent.QOS.Default)
			subaccounts = append(subaccounts, project)
		}
	}
	accounting.Projects = append(slices.DeleteFunc(accounting.Projects, func(project *slurm.Credential) bool { return project.Parent != "" }), subaccounts...)
	for _, declaration := range l.Intent.Credentials {
		l.checkDeclaration(declaration, projects[string(declaration.Account.Value)])
	}
	l.lowerAccountLists(func(names policy.Names) []string { return listSubtrees(accounting.Projects, names) })
	for _, queue := range l.ListExecutionQueues() {
		for _, key := range []string{"allow.qos", "deny.qos"} {
			l.GetSubject("queue", queue.Name).MarkLostRestriction(key, "It needs slurm_mapping = direct. Write qos_list, which grants the QOS too.")
		}
	}
}

// checkDeclaration reports an error if a credential's declaration has a member or slurm block, which need slurm_mapping
// = direct. It reports another if project, the declaration's default account or nil, does not admit all of its users.
func (l *lowering) checkDeclaration(declaration *policy.Credential, project *slurm.Credential) {
	var location diag.Range
	for _, raw := range declaration.Raw.Slurm {
		location = raw.Range
	}
	for _, member := range declaration.MemberBlocks {
		location = member.Range
	}
	if location.IsValid() {
		l.ReportError(translation.RuleConflict, location, "", "member and slurm blocks in a user, an account or a QOS need slurm_mapping = direct")
	}
	if project != nil && project.Members.IsSet && (declaration.Scope != schema.UserCfg || !project.Admits(declaration.Name)) {
		directmap.ReportNonMember(&l.List, declaration.Account, l.GetCredentialSubject(declaration.Scope, declaration.Name).Name)
	}
}

// listSubtrees returns the Slurm accounts of the projects that names lists and of all their subaccounts, which Slurm
// 22.05 does not imply. Each of projects must follow its parent.
func listSubtrees(projects []*slurm.Credential, names policy.Names) (accounts []string) {
	roots := policy.ListNames(names)
	isListed := map[string]bool{}
	for _, project := range projects {
		if isListed[project.Parent] || slices.Contains(roots, project.Name) {
			isListed[project.Account] = true
			accounts = append(accounts, project.Account)
		}
	}
	return accounts
}

// lowerAccountLists sets AllowAccounts and DenyAccounts. listAccounts returns the Slurm accounts for a list of the
// policy. It reports each name that is not a declared account.
func (l *lowering) lowerAccountLists(listAccounts func(policy.Names) []string) {
	for _, queue := range l.ListExecutionQueues() {
		for _, name := range slices.Concat(queue.Allow.Accounts.Value, queue.Deny.Accounts.Value) {
			if l.credentials[credentialKey{scope: schema.AccountCfg, name: string(name.Value)}] == nil {
				l.ReportError(errorlist.RuleUndefined, name.Range, "Slurm ignores a name that is no account", "there is no account %.70q", name.Value)
			}
		}
		partition := l.Output.Partitions.Get(queue.Name)
		partition.AllowAccounts = listAccounts(queue.Allow.Accounts)
		partition.DenyAccounts = listAccounts(queue.Deny.Accounts)
		l.GetSubject("queue", queue.Name).MarkCarried("allow.accounts", "AllowAccounts")
		l.GetSubject("queue", queue.Name).MarkCarried("deny.accounts", "DenyAccounts")
	}
}
