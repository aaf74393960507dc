package directmap

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// SortAccounts returns the named accounts of a policy, each after its parent. It omits those in or below a cycle of
// parents, and reports the first. It also reports an "account default" with a parent or members.
func SortAccounts(intent *policy.Intent, findings *errorlist.List) (sorted []*policy.Credential) {
	children := map[string][]*policy.Credential{}
	var accounts []*policy.Credential
	for _, credential := range intent.Credentials {
		switch {
		case credential.Scope != schema.AccountCfg:
		case credential.Name != policy.Default:
			accounts = append(accounts, credential)
			children[string(credential.Parent.Value)] = append(children[string(credential.Parent.Value)], credential)
		case credential.Parent.IsSet || credential.Members.IsSet || credential.MemberBlocks != nil:
			findings.ReportError(errorlist.RuleConflict, credential.Range, "set them on each account", "account default cannot have a parent or members")
		}
	}
	sorted = children[""]
	isSorted := map[*policy.Credential]bool{}
	for i := 0; i < len(sorted); i++ {
		isSorted[sorted[i]] = true
		sorted = append(sorted, children[sorted[i].Name]...)
	}
	if i := slices.IndexFunc(accounts, func(account *policy.Credential) bool { return !isSorted[account] }); i >= 0 {
		findings.ReportError(errorlist.RuleConflict, accounts[i].Parent.Range, "", "the parents of account %q form a cycle", accounts[i].Name)
	}
	return sorted
}
