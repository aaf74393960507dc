package slurmprove

import (
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Submitter is a user with one account. It represents all such pairs that each site treats alike.
type Submitter struct {
	policy.Identity
	Account string // "" for the user's default account

	Members       []Member // itself first
	PrimaryGroups []string // those that its own stands for, itself first
	QOSNames      []string // the values of --qos that some site may grant it, after "", which stands for none
	// AccessClass is equal for submitters that differ only in their limits.
	AccessClass int
	// Associations are those that its jobs can get, on any site.
	Associations []*config.Association
	// Limits are those of its associations, and those of their ancestors that they do not replace.
	Limits []slurm.Limit
}

// Member is one user with one account, which is "" for the default one.
type Member struct{ User, Account string }

// MakeSubmission returns the submitter's identity and account with the given --partition and --qos, either of which may
// be "".
func (s *Submitter) MakeSubmission(partition, qos string) Submission {
	return Submission{Identity: s.Identity, Account: s.Account, Partition: partition, QOS: qos}
}

// IsDefaultQOS reports whether each association of the submitter gives the named QOS to a job that requests none.
func (s *Submitter) IsDefaultQOS(name string) bool {
	return len(s.Associations) > 0 && !slices.ContainsFunc(s.Associations, func(a *config.Association) bool { return a.GetDefaultQOS() != name })
}

// ListSubmitters returns one submitter for each class of the users and accounts that filter selects and that all sites treat
// alike, without root. The first is a user whom no site names, unless filter excludes it. If a site lacks its dump, and neither
// a filter nor a policy tells users apart, the only submitter has an empty User, to whom no association's limits apply.
func (p *Prover) ListSubmitters(filter space.SubmitterFilter) []*Submitter {
	classifier := &submitterClassifier{
		sites:          p.sites,
		allQOSNames:    listQOSNames(p.sites),
		accountLists:   indexAccountLists(p.sites),
		accountClasses: map[*config.Association]associationClass{},
		classIDs:       map[string]int{},
		submitters:     map[int]*Submitter{},
	}
	hasFilter := len(filter.Users)+len(filter.Groups)+len(filter.ExceptUsers)+len(filter.ExceptGroups) > 0
	if hasFilter || slices.ContainsFunc(p.sites, isGenerated) {
		classifier.addSelectedIdentities(filter)
		return classifier.result
	}
	groups := []string{space.UnlistedSubmitter}
	users := append([]string{space.UnlistedSubmitter}, listAssociatedUsers(p.sites)...)
	if slices.ContainsFunc(p.sites, func(site *engine.Engine) bool { return site.Config.LacksDump() }) {
		users = []string{""} // who has no association limits
	}
	for _, user := range users {
		classifier.addIdentity(policy.Identity{User: user, Groups: groups}, groups, "")
	}
	return classifier.result
}

// isGenerated reports whether a site comes from a policy whose enrolment, job_submit.lua or reservations can treat
// submitters differently.
func isGenerated(site *engine.Engine) bool {
	generated := site.Config.Cluster.Generated
	return generated != nil && (!generated.IsDirect || len(generated.Submit.Queues)+len(generated.Reservations) > 0)
}

// listAssociatedUsers returns the users of the sites' associations, without root.
func listAssociatedUsers(sites []*engine.Engine) (users []string) {
	for _, site := range sites {
		for _, association := range site.Config.Associations {
			if user := association.Record.User; user != "" && user != slurm.RootUser {
				users = append(users, user)
			}
		}
	}
	return policy.Deduplicate(users)
}

// listQOSNames returns "" and the name of each QOS that a site defines, or that a partition allows.
func listQOSNames(sites []*engine.Engine) []string {
	names := []string{""}
	for _, site := range sites {
		for _, qos := range site.Config.Cluster.Database.QOS {
			names = append(names, strings.ToLower(qos.Name))
		}
		for _, partition := range site.Config.Partitions {
			names = append(names, partition.AllowQOS...)
		}
		if site.Config.Enforcement.HasDatabase {
			names = append(names, config.NormalQOS)
		}
	}
	return policy.Deduplicate(names)
}

// indexAccountLists returns, for each account in lower case, a text that identifies the AllowAccounts and DenyAccounts
// lists that name it.
func indexAccountLists(sites []*engine.Engine) space.Signatures {
	signatures := space.Signatures{}
	for siteIndex, site := range sites {
		for index, partition := range site.Config.Partitions {
			for listIndex, accounts := range [][]string{partition.AllowAccounts, partition.DenyAccounts} {
				for _, account := range accounts {
					signatures[strings.ToLower(account)] += formatInts(int64(siteIndex), int64(index), int64(listIndex))
				}
			}
		}
	}
	return signatures
}

// formatInts returns values as a text such as "1,2,;", which differs for any other sequence of numbers.
func formatInts(values ...int64) string { return string(appendInts(nil, values...)) }

// appendInts appends each of values and a comma to text, and then a semicolon.
func appendInts(text []byte, values ...int64) []byte {
	for _, value := range values {
		text = append(strconv.AppendInt(text, value, 10), ',')
	}
	return append(text, ';')
}

// appendLimits appends the name, TRES and value of each limit to text, as a part of a signature.
func appendLimits(text []byte, limits []slurm.Limit) []byte {
	for _, limit := range limits {
		text = appendInts(append(append(text, limit.Name...), limit.Resource...), limit.Value)
	}
	return text
}

// submitterClassifier merges the submitters that every site treats alike. It compares their signatures: texts that
// encode every setting that applies to them.
type submitterClassifier struct {
	sites          []*engine.Engine
	allQOSNames    []string
	accountLists   space.Signatures // see indexAccountLists
	accountClasses map[*config.Association]associationClass
	classIDs       map[string]int // by signature
	buffer         []byte

	submitters map[int]*Submitter // by the ID of their signature
	result     []*Submitter
}

// associationClass has the IDs of the signatures of an association and its ancestors, and the limits that apply to it.
type associationClass struct {
	accessID, limitsID int64
	limits             []slurm.Limit
}

// internSignature returns the positive ID of signature, and assigns the next one if signature is new.
func (c *submitterClassifier) internSignature(signature []byte) int {
	id := c.classIDs[string(signature)]
	if id == 0 {
		id = len(c.classIDs) + 1
		c.classIDs[string(signature)] = id
	}
	return id
}

// classifyAssociation returns IDs that are equal for associations with the same access and the same limits, ancestors
// included, and those limits. The result is zero for nil, and cached for an account.
func (c *submitterClassifier) classifyAssociation(association *config.Association) associationClass {
	if association == nil {
		return associationClass{}
	}
	record := association.Record
	if record.User == "" {
		if class, isCached := c.accountClasses[association]; isCached {
			return class
		}
	}
	parent := c.classifyAssociation(association.Parent)
	text := appendInts(c.buffer[:0], parent.accessID)
	for _, part := range []string{c.accountLists[strings.ToLower(record.Account)], record.Partition, association.GetDefaultQOS()} {
		text = append(append(text, part...), '\n')
	}
	for _, name := range association.QOS.Value {
		text = append(append(text, name...), '\n')
	}
	class := associationClass{accessID: int64(c.internSignature(text))}
	class.limits = slices.AppendSeq(make([]slurm.Limit, 0, len(parent.limits)+4), slurm.IterateLimits(record.ListFields()))
	text = appendLimits(appendInts(text[:0], parent.limitsID), class.limits)
	class.limitsID = int64(c.internSignature(text))
	for _, inherited := range parent.limits {
		isSameKind := func(limit slurm.Limit) bool {
			return limit.Name == inherited.Name && limit.Resource == inherited.Resource
		}
		if strings.HasPrefix(inherited.Name, "Grp") || !slices.ContainsFunc(class.limits, isSameKind) {
			class.limits = append(class.limits, inherited)
		}
	}
	c.buffer = text
	if record.User == "" {
		c.accountClasses[association] = class
	}
	return class
}

// findUser returns the associations of a submitter on a site, from a policy's enrolment or else from the dump. The
// result is empty, and not nil, for an unknown user.
func findUser(site *engine.Engine, identity policy.Identity) *config.User {
	if site.Extension != nil {
		if user := site.Extension.FindUser(&slurm.Request{Identity: identity}); user != nil {
			return user
		}
	}
	if user := site.Config.FindUser(identity.User); user != nil {
		return user
	}
	return &config.User{}
}

// addIdentity adds a submitter for the user's default account, and one for each of the user's other accounts on any
// site. primaryGroups becomes their PrimaryGroups. Submitters with different marker texts are never merged.
func (c *submitterClassifier) addIdentity(identity policy.Identity, primaryGroups []string, marker string) {
	users := make([]*config.User, len(c.sites))
	accounts := []string{""}
	for site := range users {
		users[site] = findUser(c.sites[site], identity)
	}
	for _, user := range users {
		for _, association := range user.Associations {
			account := association.Record.Account
			isOtherAccount := func(user *config.User) bool { return !strings.EqualFold(user.DefaultAccount, account) }
			if slices.ContainsFunc(users, isOtherAccount) && !slices.Contains(accounts, account) {
				accounts = append(accounts, account)
			}
		}
	}
	for _, account := range accounts {
		c.addSubmitter(&Submitter{Identity: identity, Account: account, PrimaryGroups: primaryGroups}, users, marker)
	}
}

// addSubmitter sets the Associations and Limits of submitter from users, its user on each site. It adds submitter to
// the Members of an earlier one with the same access, limits and marker text, or else appends it to c.result.
func (c *submitterClassifier) addSubmitter(submitter *Submitter, users []*config.User, marker string) {
	var limits []byte
	access := appendInts([]byte(marker), int64(min(len(submitter.Account), 1)))
	for _, user := range users {
		account := submitter.Account
		if account == "" {
			account = user.DefaultAccount
		}
		for _, association := range user.Associations {
			if strings.EqualFold(association.Record.Account, account) {
				class := c.classifyAssociation(association)
				access = appendInts(access, class.accessID)
				limits = appendInts(limits, class.limitsID)
				submitter.Limits = append(submitter.Limits, class.limits...)
				submitter.Associations = append(submitter.Associations, association)
			}
		}
		access = appendInts(append(access, '/'), int64(min(len(user.Associations), 1)))
	}
	id := c.internSignature(append(limits, access...))
	if c.submitters[id] == nil {
		submitter.AccessClass = c.internSignature(access)
		submitter.QOSNames = c.listGrantedQOS(submitter)
		c.submitters[id] = submitter
		c.result = append(c.result, submitter)
	}
	c.submitters[id].Members = append(c.submitters[id].Members, Member{User: submitter.User, Account: submitter.Account})
}

// listGrantedQOS returns "" and each QOS that the submitter's associations allow, or all QOS if it has no association
// or some site does not enforce them.
func (c *submitterClassifier) listGrantedQOS(submitter *Submitter) []string {
	if len(submitter.Associations) == 0 || slices.ContainsFunc(c.sites, func(site *engine.Engine) bool { return !site.Config.Enforcement.QOS }) {
		return c.allQOSNames
	}
	names := []string{""}
	for _, association := range submitter.Associations {
		for _, name := range association.QOS.Value {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
