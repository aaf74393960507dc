package synthetic

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// credentialPool holds the submitters of a workload: those that the cluster names, and some generated users.
type credentialPool struct{ users, groups, accounts []string }

// newCredentialPool returns the users, groups and accounts of maui.cfg, plus 40 generated users and the group "users". If the server's
// acl_users allows users by name, those replace all others.
func newCredentialPool(cluster *policy.Cluster) credentialPool {
	const generatedUserCount = 40
	pool := credentialPool{
		users:    listSectionNames(cluster, schema.UserCfg),
		groups:   append(listSectionNames(cluster, schema.GroupCfg), "users"),
		accounts: listSectionNames(cluster, schema.AccountCfg),
	}
	for i := range generatedUserCount {
		pool.users = append(pool.users, fmt.Sprintf("user%02d", i+1))
	}
	if allowed := workload.ListAllowedNames(cluster.Server, setting.Server.ACLUserEnable, setting.Server.ACLUsers); len(allowed) > 0 {
		pool.users = allowed
	}
	return pool
}

// listSectionNames returns the indexes of statements such as USERCFG[name], except DEFAULT.
func listSectionNames(cluster *policy.Cluster, scope schema.Scope) []string {
	var names []string
	for _, section := range cluster.Maui.ListSections(scope) {
		if section.Name != policy.Default {
			names = append(names, section.Name)
		}
	}
	return names
}

// sampleSubmitter returns a request with random credentials that the queue's access lists probably allow. A user of the
// pool always has the same group and account, unless acl_groups requires another group.
func (p credentialPool) sampleSubmitter(random *rand.Rand, queue *policy.Queue) *policy.Request {
	users := p.users
	if allowed := workload.ListAllowedNames(queue.Settings, setting.Queue.ACLUserEnable, setting.Queue.ACLUsers); len(allowed) > 0 {
		users = allowed
	}
	sampledIndex := random.IntN(len(users))
	user := users[sampledIndex]
	poolIndex := slices.Index(p.users, user)
	if poolIndex < 0 {
		poolIndex = sampledIndex
	}
	group := p.groups[poolIndex%len(p.groups)]
	allowedGroups := workload.ListAllowedNames(queue.Settings, setting.Queue.ACLGroupEnable, setting.Queue.ACLGroups)
	if len(allowedGroups) > 0 && !slices.Contains(allowedGroups, group) {
		group = allowedGroups[poolIndex%len(allowedGroups)]
	}
	request := &policy.Request{User: user, Groups: []string{group}}
	if len(p.accounts) > 0 {
		request.Account = p.accounts[poolIndex%len(p.accounts)]
	}
	return request
}
