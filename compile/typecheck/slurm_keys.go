package typecheck

import (
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// requireSlurm returns a copy of the key that is an error in a policy that targets Torque.
func (k Key) requireSlurm() Key {
	k.requiresSlurm = true
	return k
}

// requireSlurmForAll marks each of keys, in place, as an error in a policy that targets Torque, and returns them.
func requireSlurmForAll(keys ...Key) []Key {
	for i := range keys {
		keys[i].requiresSlurm = true
	}
	return keys
}

// bindQueueAllowKeys returns the keys of an allow block: users and groups, and for an execution queue the Slurm-only
// accounts and qos.
func bindQueueAllowKeys(queue *policy.QueueIntent) []Key {
	keys := bindAccessListKeys(&queue.Allow, "users", "groups")()
	if queue.IsRoute {
		return keys
	}
	return append(keys, requireSlurmForAll(bindAccessListKeys(&queue.Allow, "accounts", "qos")()...)...)
}

// bindSlurmCredentialKeys returns the keys of a credential that correspond to Slurm's database, such as shares, max and
// the raw slurm block. All need a policy for Slurm alone, except that block and the max walltime of a named user or
// group.
func bindSlurmCredentialKeys(credential *policy.Credential) []Key {
	maximum := newBlockKey("max", "the maximum request", func() []Key {
		keys := requireSlurmForAll(filterKeys(bindBoundKeys(&credential.Max), "walltime", "nodes", "memory", "cores", "gpus")...)
		// Maui has MAX.WCLIMIT for a user or a group, and does not inherit it from DEFAULT.
		keys[0].requiresSlurm = credential.Name == policy.Default || credential.Scope != schema.UserCfg && credential.Scope != schema.GroupCfg
		return keys
	})
	newPerUserKey := func(names ...string) Key {
		return newBlockKey("limit_per_user", "usage limits for each of its users", func() []Key { return filterKeys(bindLimitKeys(&credential.PerUser), names...) })
	}
	keys := bindQueuedJobKeys(&credential.CredentialPolicy)
	shares := newScalarKey("shares", &credential.Shares, valuetype.NonNegativeInteger, "its fairshare, relative to the shares of its siblings")
	switch credential.Scope {
	case schema.QOSCfg:
		keys = append(keys, newPerUserKey("jobs", "cores", "nodes", "gpus", "memory"),
			newBlockKey("min", "the minimum request", func() []Key { return filterKeys(bindBoundKeys(&credential.Min), "nodes", "memory", "cores", "gpus") }))
		return append(requireSlurmForAll(keys...), maximum, newRawKey("slurm", &credential.Raw.Slurm, schema.SlurmQOS))
	case schema.AccountCfg:
		keys = append(keys, shares, newPerUserKey("jobs"), newMemberKey(credential),
			newScalarKey("parent", &credential.Parent, valuetype.NewReference("account"), "the account above it, whose limits apply too"),
			newListKey("members", &credential.Members, valuetype.NewName(naming.User), "the only users who may use it"))
	default:
		keys = append(filterKeys(keys, "max_queued"), shares)
	}
	return append(requireSlurmForAll(keys...), maximum, newRawKey("slurm", &credential.Raw.Slurm, schema.SlurmAssociation))
}

// bindMemberKeys returns the keys of a member block of an account, bound to the fields of member.
func bindMemberKeys(member *policy.Member) []Key {
	keys := filterKeys(bindCredentialKeys(&member.Credential), "priority", "shares", "limit", "max", "max_queued", "qos", "qos_list", "slurm")
	return append(keys, newScalarKey("queue", &member.Queue, valuetype.NewName(naming.Queue), "the only queue in which this membership applies"))
}

// newMemberKey returns the key of an account's member blocks, each of which is appended to account.MemberBlocks.
func newMemberKey(account *policy.Credential) Key {
	key := newBlockKey("member", "a member with values of its own in this account", func() []Key { return bindMemberKeys(&policy.Member{}) })
	key.IsNamed = true
	key.clear = func() { account.MemberBlocks = nil }
	key.read = func(c *checker, item *lang.Item) {
		member := &policy.Member{Scope: schema.UserCfg, Name: item.Name.Text, Range: item.Range}
		c.CheckName(naming.User, *item.Name)
		c.readItems(key.Name, bindMemberKeys(member), item.Items)
		account.MemberBlocks = append(account.MemberBlocks, member)
	}
	key.unparse = func() (nodes []*OutputNode) {
		for _, member := range account.MemberBlocks {
			nodes = append(nodes, &OutputNode{Key: key.Name, Name: lang.FormatAtom(member.Name), Ranges: []diag.Range{member.Range}, Items: unparseKeys(bindMemberKeys(member))})
		}
		return nodes
	}
	return key
}
