package generated

import (
	"cmp"

	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// FindUser returns the associations that sacctmgr.sh gives the submitter: one with the account of the primary group, and one
// with each project (an account of the policy) that admits the user. It returns nil for root, and if the policy needs no
// database.
func (s *Site) FindUser(request *slurm.Request) *config.User {
	accounting := &s.deployment.Accounting
	if !accounting.Enforced || request.User == slurm.RootUser {
		return nil
	}
	user := cmp.Or(s.users[request.User], &accounting.DefaultUser)
	group := cmp.Or(s.groups[getPrimaryGroup(request)], &accounting.DefaultGroup)
	groupAccount := s.config.FindAccount(group.Account)
	if group.Account == "" { // each unnamed group has an account of its own
		record := group.Values
		record.Account = slurm.GroupPrefix + getPrimaryGroup(request)
		groupAccount = config.NewAssociation(&record, s.config.FindAccount(slurm.RootAccount))
	}
	newAssociation := func(account *config.Association, project *slurm.Credential) *config.Association {
		record := user.Values
		record.Account = account.Record.Account
		record.User = request.User
		record.Parent = account.Record
		for _, access := range []slurm.QOSAccess{user.QOS, group.QOS, project.QOS, accounting.CommonQOS} {
			record.QOS = policy.NewOptional(policy.AppendUnique(record.QOS.Value, access.Allowed...), record.QOS.Range.Or(access.Range))
			if access.Default != "" {
				record.DefaultQOS = record.DefaultQOS.Or(policy.NewOptional(access.Default, access.Range))
			}
		}
		return config.NewAssociation(&record, account)
	}
	enrolled := &config.User{
		DefaultAccount: cmp.Or(user.Project, group.Project, accounting.DefaultUser.Project, groupAccount.Record.Account),
		Associations:   []*config.Association{newAssociation(groupAccount, &accounting.NoProject)},
	}
	for _, project := range accounting.Projects {
		if project.Admits(request.User) || request.User == "" {
			enrolled.Associations = append(enrolled.Associations, newAssociation(s.config.FindAccount(project.Account), project))
		}
	}
	return enrolled
}
