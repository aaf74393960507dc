package toslurm

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/native/sacctmgr"
	nativeslurm "github.com/qpolicy/qpolicy/compile/native/slurm"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Resolve returns the configuration that Slurm's daemons would hold once the migration's files are installed; it points into m.
// It sets m.Releases to those of releases that accept the files, and adds to log what a daemon would refuse, ignore, override
// or misread. It fails only for an exceeded limit on the size of a site.
func (m *Migration) Resolve(log *policy.StatementLog, releases slurm.Releases) (*slurm.Cluster, error) {
	cluster, err := nativeslurm.ReadDeployment(log, &m.Deployment, releases)
	for _, finding := range m.hiddenLimits {
		log.Add(policy.Overridden, finding)
	}
	m.Releases = cluster.Releases
	cluster.Generated = &m.Deployment
	if len(m.Submit.Queues) > 0 {
		cluster.LoadedFiles |= slurm.SubmitScript
	}
	switch {
	case m.Database != nil:
		cluster.Database = *m.Database
	case m.Accounting.Enforced:
		cluster.Database = buildAccounts(&m.Accounting)
	default:
		return cluster, err
	}
	cluster.LoadedFiles |= slurm.DatabaseDump
	sacctmgr.CheckHasQOS(cluster)
	return cluster, err
}

// buildAccounts returns the database that sacctmgr.sh creates from accounting: the QOS, the accounts and the user root.
// It lacks the other users, whom the script takes from getent passwd when it runs.
func buildAccounts(accounting *slurm.Accounting) slurm.Database {
	root := &slurm.Association{Account: slurm.RootAccount, Range: accounting.DefaultUser.Values.Range}
	database := slurm.Database{
		ClusterName:  accounting.Cluster,
		QOS:          accounting.QOS,
		Associations: []*slurm.Association{root, {Account: root.Account, User: slurm.RootUser, Parent: root, Range: root.Range}},
		Users:        []*slurm.UserRecord{{Name: slurm.RootUser, Range: root.Range, DefaultAccount: policy.NewOptional(root.Account, root.Range)}},
	}
	accounts := map[string]*slurm.Association{"": root}
	for _, credential := range slices.Concat(accounting.Projects, accounting.Groups, []*slurm.Credential{&accounting.DefaultGroup}) {
		if credential.Account == "" {
			continue
		}
		account := credential.Values
		account.Account = credential.Account
		account.Parent = accounts[credential.Parent]
		account.UsesParentFairshare = !account.Fairshare.IsSet
		accounts[account.Account] = &account
		database.Associations = append(database.Associations, &account)
	}
	return database
}
