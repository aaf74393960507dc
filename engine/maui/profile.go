package maui

import (
	"cmp"
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Profile holds all that Maui derives from a job's user, group, account, queue, requested QOS and
// requested partition. Jobs that are equal in those share one Profile.
type Profile struct {
	Credentials      [CredentialKindCount]*Credential // only the account may be nil
	QOSRefused       bool                             // the job requests a QOS that it may not use, and has its default one
	Limits           []Limit
	Partitions       []int // the indexes of those that it may use, in the order in which Maui tries them
	DefaultPartition int   // -1 without a usable PDEF
	Queue            *Queue
	Flags            policy.List // the JOBFLAGS of its credentials and the QFLAGS of its QOS
}

type profileKey struct{ user, group, account, queue, qos, partition string }

// HasFlag reports whether the job has a job flag or QOS flag.
func (p *Profile) HasFlag(flag string) bool { return slices.Contains(p.Flags, flag) }

// ResolveProfile returns the job's profile, which is shared and must not be modified. It computes it on first use, and then
// appends the job's new credentials to Credentials.
func (c *Config) ResolveProfile(job *policy.Job) *Profile {
	key := profileKey{user: job.User, group: job.Group, account: job.Account, queue: job.Queue, qos: job.QOS, partition: job.Partition}
	if profile := c.profiles[key]; profile != nil {
		return profile
	}
	profile := &Profile{Queue: c.ResolveQueue(job.Queue)}
	profile.Credentials[User] = c.ResolveCredential(User, job.User)
	profile.Credentials[Group] = c.ResolveCredential(Group, job.Group)
	profile.Credentials[Class] = c.ResolveCredential(Class, job.Queue)
	if account := cmp.Or(job.Account, profile.findDefaultAccount()); account != "" {
		profile.Credentials[Account] = c.ResolveCredential(Account, account)
	}
	system := c.Cluster.Maui.GetSettings(schema.SysCfg, "")
	qos := profile.selectQOS(job.QOS, system)
	profile.Credentials[QOS] = c.ResolveCredential(QOS, qos.name)
	profile.QOSRefused = qos.isRequestRefused
	profile.Limits = resolveLimits(profile.Credentials, c.Cluster.Maui.Parameters)
	profile.resolvePartitions(job.Partition, system, c.Partitions)
	for _, credential := range profile.listCredentials(User, Group, Account, Class) {
		profile.Flags = append(profile.Flags, setting.Credential.JobFlags.Get(credential.Settings)...)
	}
	profile.Flags = append(profile.Flags, setting.Credential.QFlags.Get(profile.Credentials[QOS].Settings)...)
	c.profiles[key] = profile
	return profile
}

// listCredentials returns the job's credentials of the given kinds, in that order. It omits an account that the job
// does not have.
func (p *Profile) listCredentials(kinds ...CredentialKind) []*Credential {
	credentials := make([]*Credential, 0, len(kinds))
	for _, kind := range kinds {
		if credential := p.Credentials[kind]; credential != nil {
			credentials = append(credentials, credential)
		}
	}
	return credentials
}

// findDefaultAccount returns the ADEF of the user or group, else that of their DEFAULT entries, or "".
func (p *Profile) findDefaultAccount() string {
	user := p.Credentials[User]
	group := p.Credentials[Group]
	key := setting.Credential.ADef
	return string(cmp.Or(key.Get(user.Settings), key.Get(group.Settings), key.Get(user.DefaultSettings), key.Get(group.DefaultSettings)))
}

// readAllowList returns a section's QLIST or PLIST, extended by its QDEF or PDEF.
func readAllowList(section policy.Settings, listKey setting.Key[policy.AllowList], defaultKey setting.Key[policy.Text]) policy.AllowList {
	list := listKey.Get(section)
	if name := defaultKey.Get(section); name != "" {
		list.Names = append(slices.Clone(list.Names), string(name))
	}
	return list
}

// combineAllowLists returns the names that a job may use: the first list that ends in "^", else the
// intersection of those that end in "&", else the union of all.
func combineAllowLists(lists []policy.AllowList) policy.List {
	var union, intersection policy.List
	isRestricted := false
	for _, list := range lists {
		switch {
		case list.Mode == policy.Replaces:
			return list.Names
		case list.Mode == policy.Adds:
			union = append(union, list.Names...)
		case isRestricted:
			intersection = slices.DeleteFunc(intersection, func(name string) bool { return !slices.Contains(list.Names, name) })
		default:
			intersection = slices.Clone(list.Names)
			isRestricted = true
		}
	}
	if isRestricted {
		return intersection
	}
	return union
}

// qosSelection is the QOS that a job gets, and whether it requested another that it may not use.
type qosSelection struct {
	name             string
	isRequestRefused bool
}

// selectQOS returns the requested QOS if the QLISTs allow it. Otherwise it returns the first that they
// allow among the credentials' QDEFs, SYSCFG's QDEF, DEFAULT and the QLISTs themselves. system has the attributes of SYSCFG.
func (p *Profile) selectQOS(requested string, system policy.Settings) qosSelection {
	listKey := setting.Credential.QList
	defaultKey := setting.Credential.QDef
	var lists []policy.AllowList
	var defaults []string
	for _, credential := range p.listCredentials(User, Group, Account, Class) {
		own := readAllowList(credential.Settings, listKey, defaultKey)
		inherited := readAllowList(credential.DefaultSettings, listKey, defaultKey)
		lists = append(lists, own)
		if (len(own.Names) == 0 || own.Mode != policy.Adds) && inherited.Mode == policy.Adds {
			lists = append(lists, inherited)
		}
		defaults = append(defaults, string(defaultKey.Get(credential.Settings)), string(defaultKey.Get(credential.DefaultSettings)))
	}
	systemList := readAllowList(system, listKey, defaultKey)
	if !listKey.IsSet(system) {
		systemList.Names = append(systemList.Names, policy.Default)
	}
	allowed := combineAllowLists(append(lists, systemList))
	if slices.Contains(allowed, requested) {
		return qosSelection{name: requested}
	}
	defaults = slices.DeleteFunc(defaults, func(name string) bool { return name == policy.Default })
	for _, name := range slices.Concat(defaults, []string{string(defaultKey.Get(system)), policy.Default}, allowed) {
		if slices.Contains(allowed, name) {
			return qosSelection{name: name, isRequestRefused: requested != ""}
		}
	}
	return qosSelection{name: policy.Default, isRequestRefused: requested != ""}
}

// resolvePartitions sets the profile's Partitions and DefaultPartition from the PLISTs, the PDEFs and
// the requested partition, which may be "". system has the attributes of SYSCFG.
func (p *Profile) resolvePartitions(requested string, system policy.Settings, partitionNames []string) {
	listKey := setting.Credential.PList
	defaultKey := setting.Credential.PDef
	var lists []policy.AllowList
	var defaults []policy.Text
	for _, credential := range p.listCredentials(User, Group, Account, Class, QOS) {
		if list := readAllowList(credential.Settings, listKey, defaultKey); len(list.Names) > 0 {
			lists = append(lists, list)
		}
		// A class's PDEF gives access to the partition, but Maui does not try that partition first.
		if credential.Kind != Class {
			defaults = append(defaults, defaultKey.Get(credential.Settings))
		}
	}
	systemList := readAllowList(system, listKey, defaultKey)
	if !listKey.IsSet(system) {
		systemList.Names = partitionNames
	}
	allowed := combineAllowLists(append(lists, systemList))
	for i, name := range partitionNames {
		if (requested == "" || requested == name) && (slices.Contains(allowed, name) || slices.Contains(allowed, "ALL")) {
			p.Partitions = append(p.Partitions, i)
		}
	}
	p.DefaultPartition = -1
	for _, name := range append(defaults, defaultKey.Get(system)) {
		if index := slices.Index(partitionNames, string(name)); slices.Contains(p.Partitions, index) {
			p.DefaultPartition = index
			break
		}
	}
}

// FindPartitionListRange returns the source range of the first PLIST that applies to profile, or the zero range.
func (c *Config) FindPartitionListRange(profile *Profile) diag.Range {
	var source diag.Range
	for _, credential := range profile.listCredentials(User, Group, Account, Class, QOS) {
		source = source.Or(setting.Credential.PList.GetRange(credential.Settings))
	}
	return source.Or(setting.Credential.PList.GetRange(c.Cluster.Maui.GetSettings(schema.SysCfg, "")))
}
