package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Association is an association with the values that it inherits. Its Grp limits are in Record, and those of
// every ancestor apply as well.
type Association struct {
	Record *slurm.Association
	Parent *Association

	MaxJobs, MaxSubmitJobs, MaxWallPerJob                            slurm.Count
	MaxTRESPerJob, MaxTRESPerNode, MaxTRESMinsPerJob, MaxTRESRunMins slurm.TRES

	QOS        policy.Optional[[]string] // in lower case, without + and -; the Range is that of the nearest list
	DefaultQOS policy.Optional[string]
}

// User is the associations of one user.
type User struct {
	DefaultAccount string
	Associations   []*Association
}

// NormalQOS is the QOS that every database has, and the last resort of a job that names none.
const NormalQOS = "normal"

// LacksDump reports whether the site uses slurmdbd, and the output of sacctmgr dump is not among the inputs.
func (c *Config) LacksDump() bool {
	return c.Enforcement.HasDatabase && !c.Cluster.LoadedFiles.Has(slurm.DatabaseDump)
}

// FindQOS returns the QOS with the given name in any case, or nil. NormalQOS exists even without a dump.
func (c *Config) FindQOS(name string) *slurm.QOSRecord { return c.qosByName[strings.ToLower(name)] }

// FindAccount returns the association of the account with the given name in any case, or nil.
func (c *Config) FindAccount(name string) *Association {
	return c.accountsByName[strings.ToLower(name)]
}

// FindUser returns the user with the given name, or nil if the user has no association.
func (c *Config) FindUser(name string) *User { return c.usersByName[name] }

// FindAssociation returns the association that a job of the user gets in a partition, or nil.
// An empty account means the user's default account.
func (u *User) FindAssociation(account, partition string) (found *Association) {
	if account == "" {
		account = u.DefaultAccount
	}
	for _, association := range u.Associations {
		switch record := association.Record; {
		case !strings.EqualFold(record.Account, account):
		case record.Partition == "":
			found = association
		case strings.EqualFold(record.Partition, partition):
			return association
		}
	}
	return found
}

// GetDefaultQOS returns the name of the QOS of a job that requests none. slurmctld drops a DefaultQOS
// that the association may not use. The fallbacks are its only QOS, the root association's DefaultQOS, and NormalQOS.
func (a *Association) GetDefaultQOS() string {
	if name := strings.ToLower(a.DefaultQOS.Value); slices.Contains(a.QOS.Value, name) {
		return name
	}
	if len(a.QOS.Value) == 1 {
		return a.QOS.Value[0]
	}
	root := a
	for root.Parent != nil {
		root = root.Parent
	}
	return cmp.Or(strings.ToLower(root.DefaultQOS.Value), NormalQOS)
}

// HasQOSFlag reports whether the QOS, which may be nil, has a flag such as "DenyOnLimit".
func HasQOSFlag(qos *slurm.QOSRecord, flag string) bool {
	return qos != nil && slices.ContainsFunc(qos.Flags.Value, func(name string) bool { return strings.EqualFold(name, flag) })
}

// resolveDatabase sets Associations, with their inherited values, and indexes the QOS, accounts and users by name. It
// adds NormalQOS if the dump lacks it.
func (c *Config) resolveDatabase() {
	database := &c.Cluster.Database
	c.qosByName = map[string]*slurm.QOSRecord{NormalQOS: {Name: NormalQOS}}
	for _, qos := range database.QOS {
		c.qosByName[strings.ToLower(qos.Name)] = qos
	}
	c.accountsByName = map[string]*Association{}
	c.usersByName = make(map[string]*User, len(database.Users))
	accounts := map[*slurm.Association]*Association{}
	storage := make([]Association, len(database.Associations))
	c.Associations = make([]*Association, len(storage))
	for i, record := range database.Associations {
		association := &storage[i]
		*association = inheritValues(record, accounts[record.Parent])
		c.Associations[i] = association
		if record.User == "" {
			accounts[record] = association
			c.accountsByName[strings.ToLower(record.Account)] = association
			continue
		}
		user := c.usersByName[record.User]
		if user == nil {
			user = &User{DefaultAccount: record.Account}
			c.usersByName[record.User] = user
		}
		user.Associations = append(user.Associations, association)
	}
	for _, record := range database.Users {
		if user := c.usersByName[record.Name]; user != nil && record.DefaultAccount.IsSet {
			user.DefaultAccount = record.DefaultAccount.Value
		}
	}
}

var defaultAssociation = Association{QOS: policy.Optional[[]string]{Value: []string{NormalQOS}}}

// NewAssociation returns an association that is not in the database, below parent.
func NewAssociation(record *slurm.Association, parent *Association) *Association {
	return new(inheritValues(record, parent))
}

// inheritValues returns the association of record, with the Max limits and QOS of parent where record sets none. parent is nil
// for the root, whose QOS list defaults to NormalQOS.
func inheritValues(record *slurm.Association, parent *Association) Association {
	inherited := parent
	if parent == nil {
		inherited = &defaultAssociation
	}
	return Association{
		Record:            record,
		Parent:            parent,
		MaxJobs:           record.MaxJobs.Or(inherited.MaxJobs),
		MaxSubmitJobs:     record.MaxSubmitJobs.Or(inherited.MaxSubmitJobs),
		MaxWallPerJob:     record.MaxWallPerJob.Or(inherited.MaxWallPerJob),
		MaxTRESPerJob:     inheritTRES(record.MaxTRESPerJob, inherited.MaxTRESPerJob),
		MaxTRESPerNode:    inheritTRES(record.MaxTRESPerNode, inherited.MaxTRESPerNode),
		MaxTRESMinsPerJob: inheritTRES(record.MaxTRESMinsPerJob, inherited.MaxTRESMinsPerJob),
		MaxTRESRunMins:    inheritTRES(record.MaxTRESRunMins, inherited.MaxTRESRunMins),
		QOS:               inheritQOS(record.QOS, inherited.QOS),
		DefaultQOS:        record.DefaultQOS.Or(inherited.DefaultQOS),
	}
}

// inheritTRES returns own with the inherited count of each TRES that it lacks. The result may share storage with either list.
func inheritTRES(own, inherited slurm.TRES) slurm.TRES {
	if len(own) == 0 {
		return inherited
	}
	merged := slices.Clip(own)
	for _, count := range inherited {
		if own.Find(count.Name) == nil {
			merged = append(merged, count)
		}
	}
	return merged
}

// inheritQOS returns inherited if own is empty. Otherwise it returns the names of own in lower case or, if own starts with a
// +NAME or -NAME item, applies its items to a copy of the inherited list.
func inheritQOS(own, inherited policy.Optional[[]string]) policy.Optional[[]string] {
	if len(own.Value) == 0 {
		return inherited
	}
	var names []string
	if strings.IndexAny(own.Value[0], "+-") == 0 {
		names = slices.Clone(inherited.Value)
	}
	for _, item := range own.Value {
		name := strings.ToLower(strings.TrimLeft(item, "+-"))
		names = slices.DeleteFunc(names, func(other string) bool { return other == name })
		if !strings.HasPrefix(item, "-") {
			names = append(names, name)
		}
	}
	return policy.NewOptional(names, own.Range)
}
