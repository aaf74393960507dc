package prove

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
)

// Submitter is the identity that runs qsub, with the account and QOS that it requests.
type Submitter struct {
	policy.Identity
	Account, QOS string
}

// MakeJob returns a copy of job, with its own Nodes, that has the user, primary group, account and QOS of s.
func (s Submitter) MakeJob(job policy.Job) *policy.Job {
	job.User = s.User
	job.Group = s.Groups[0]
	job.Account = s.Account
	job.QOS = s.QOS
	job.Nodes = slices.Clone(job.Nodes)
	return &job
}

// submitterKindCount is the number of credential kinds that a submitter chooses: all but the class, which is last.
const submitterKindCount = maui.Class

// credentialNames holds a user, group, account and QOS, by maui.CredentialKind.
type credentialNames [submitterKindCount]string

// SubmitterClass is an equivalence class of the submitters that Torque treats alike.
type SubmitterClass struct {
	// Its members are each of Users with each of Groups as the primary group.
	Users, Groups []string

	secondaryGroups []string // of every member
	// representatives holds, for each kind of credential, one name for each way in which Maui treats it.
	representatives [submitterKindCount][]string
	mauiSignatures  *credentialSignatures
	// torqueSignatures holds those of the users and groups that the ACLs on the way from the class's entry name.
	torqueSignatures credentialSignatures
}

// maxSubmitters bounds the combinations of credentials that ListSubmitters returns.
const maxSubmitters = 512

// makeSubmitter returns the member of the class that has the given user, primary group, account and QOS.
func (c *SubmitterClass) makeSubmitter(names credentialNames) Submitter {
	return Submitter{
		User:    names[maui.User],
		Groups:  append([]string{names[maui.Group]}, c.secondaryGroups...),
		Account: names[maui.Account],
		QOS:     names[maui.QOS],
	}
}

// getRepresentativeNames returns the class's first user and first group, with no account or QOS.
func (c *SubmitterClass) getRepresentativeNames() credentialNames {
	return credentialNames{maui.User: c.Users[0], maui.Group: c.Groups[0]}
}

// getRepresentative returns the first user with the first group, and no account or QOS.
func (c *SubmitterClass) getRepresentative() Submitter {
	return c.makeSubmitter(c.getRepresentativeNames())
}

// IsEnumerable reports whether ListSubmitters covers the whole class, which needs at most maxSubmitters combinations of
// credentials.
func (c *SubmitterClass) IsEnumerable() bool {
	combinationCount := 1
	for _, names := range c.representatives {
		combinationCount *= len(names)
	}
	return combinationCount <= maxSubmitters
}

// ListSubmitters returns one submitter for each way in which Maui treats the class, the representative
// first. If there are too many, isExhaustive is false, and each differs from the first in one credential.
func (c *SubmitterClass) ListSubmitters() (submitters []Submitter, isExhaustive bool) {
	isExhaustive = c.IsEnumerable()
	combinations := []credentialNames{c.getRepresentativeNames()}
	for kind, names := range c.representatives {
		bases := combinations
		if !isExhaustive {
			bases = combinations[:1]
		}
		for _, combination := range bases {
			for _, name := range names[1:] {
				combination[kind] = name
				combinations = append(combinations, combination)
			}
		}
	}
	for _, combination := range combinations {
		submitters = append(submitters, c.makeSubmitter(combination))
	}
	return submitters, isExhaustive
}

// ListMembers returns the users and groups of the class that submitters, a subset of ListSubmitters, represent.
func (c *SubmitterClass) ListMembers(submitters []Submitter) (users, groups []string) {
	userSignatures := c.mauiSignatures[maui.User]
	groupSignatures := c.mauiSignatures[maui.Group]
	isUserRepresented := map[string]bool{}
	isGroupRepresented := map[string]bool{}
	for _, submitter := range submitters {
		isUserRepresented[userSignatures[submitter.User]] = true
		isGroupRepresented[groupSignatures[submitter.Groups[0]]] = true
	}
	users = slices.DeleteFunc(slices.Clone(c.Users), func(name string) bool { return !isUserRepresented[userSignatures[name]] })
	groups = slices.DeleteFunc(slices.Clone(c.Groups), func(name string) bool { return !isGroupRepresented[groupSignatures[name]] })
	return users, groups
}

// IsUnlisted reports whether neither maui.cfg nor an ACL of a queue that the class's entry reaches names a user or group.
// space.UnlistedSubmitter then represents it.
func (c *SubmitterClass) IsUnlisted(kind maui.CredentialKind, name string) bool {
	_, isInTorque := c.torqueSignatures[kind][name]
	_, isInMaui := c.mauiSignatures[kind][name]
	return !isInTorque && !isInMaui
}

// withSecondaryGroup returns a copy of the class whose members are also in group.
func (c *SubmitterClass) withSecondaryGroup(group string) *SubmitterClass {
	extended := *c
	extended.secondaryGroups = append(slices.Clip(c.secondaryGroups), group)
	return &extended
}

// classifySubmitters returns one class for each combination of a set of equivalent users, among those that filter may select,
// and a set of equivalent groups. Names are equivalent if their Torque signatures are equal.
func (p *Prover) classifySubmitters(filter space.SubmitterFilter, userSignatures, groupSignatures space.Signatures) []*SubmitterClass {
	var classes []*SubmitterClass
	groupClasses := p.classifyGroups(groupSignatures)
	for _, users := range p.classifyUsers(filter, userSignatures) {
		for _, class := range groupClasses {
			class.Users = users.names
			class.torqueSignatures = credentialSignatures{maui.User: userSignatures, maui.Group: groupSignatures}
			class.representatives[maui.User] = users.representatives
			classes = append(classes, &class)
		}
	}
	return classes
}

// userClass is a set of users that Torque treats alike.
type userClass struct {
	names           []string
	representatives []string // one for each way in which Maui treats them
}

// classifyUsers groups the users that filter may select by their Torque signatures, which must include the markers of
// filter. It caches the result, because most queues have the same ACLs or none.
func (p *Prover) classifyUsers(filter space.SubmitterFilter, userSignatures space.Signatures) []userClass {
	key := fmt.Sprintf("%t %q", filter.Users == nil, userSignatures)
	if p.userClasses[key] == nil {
		for _, names := range userSignatures.GroupEquivalent(p.listCandidateUsers(filter, userSignatures)) {
			p.userClasses[key] = append(p.userClasses[key], userClass{names: names, representatives: p.mauiSignatures[maui.User].ListRepresentatives(names)})
		}
	}
	return p.userClasses[key]
}

// classifyGroups returns one submitter class, without users, for each set of groups whose Torque signatures are equal. It
// caches the result.
func (p *Prover) classifyGroups(groupSignatures space.Signatures) []SubmitterClass {
	key := fmt.Sprintf("%q", groupSignatures)
	if classes := p.groupClasses[key]; classes != nil {
		return classes
	}
	template := SubmitterClass{mauiSignatures: p.mauiSignatures}
	for _, kind := range []maui.CredentialKind{maui.Account, maui.QOS} {
		template.representatives[kind] = p.mauiSignatures[kind].ListRepresentatives(space.ListNames("", p.mauiSignatures[kind]))
	}
	for _, groups := range groupSignatures.GroupEquivalent(space.ListNames(space.UnlistedSubmitter, groupSignatures, p.mauiSignatures[maui.Group])) {
		class := template
		class.Groups = groups
		class.representatives[maui.Group] = p.mauiSignatures[maui.Group].ListRepresentatives(groups)
		p.groupClasses[key] = append(p.groupClasses[key], class)
	}
	return p.groupClasses[key]
}
