package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/engine/slurm/limits"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// credentials is the account, association and QOS that slurmctld gives a job. Its methods resolve them, and test them
// and the submitter against a partition's access settings.
type credentials struct {
	*requestContext
	account     string
	association *config.Association // nil if the job has none
	qos         *slurm.QOSRecord    // nil if the job has none
}

// noteMissingDump makes the verdict on a job for partitions unknown if it depends on the content of slurmdbd, and no
// dump is among the inputs.
func (c *credentials) noteMissingDump(partitions []*config.Partition) {
	r, enforcement := &c.request, c.Config.Enforcement
	if !c.Config.LacksDump() {
		return
	}
	hasQOSList := slices.ContainsFunc(partitions, func(p *config.Partition) bool { return p.AllowQOS != nil || p.DenyQOS != nil })
	hasAccountList := slices.ContainsFunc(partitions, func(p *config.Partition) bool { return p.AllowAccounts != nil || p.DenyAccounts != nil })
	needsAssociation := r.User+r.Account != "" &&
		(enforcement.Associations || hasAccountList && !c.behavior.Consult(config.AccountListsNeedEnforcement))
	if enforcement.Limits || needsAssociation || r.QOS != "" || hasQOSList {
		parameters := c.Config.Cluster.Parameters
		c.noteUncertainty(&reason.Reason{
			Code:    reason.MissingInput,
			Range:   setting.Slurm.AccountingStorageEnforce.GetRange(parameters).Or(setting.Slurm.AccountingStorageType.GetRange(parameters)),
			Message: "the associations and QOS of slurmdbd are not among the inputs",
			Help:    `add the file that "sacctmgr dump CLUSTER" writes`,
		})
	}
}

// findUser returns the submitter's associations: those that a policy's sacctmgr.sh creates, or else those of the dump.
// It returns nil if there are none.
func (c *credentials) findUser() (user *config.User) {
	if c.Extension != nil {
		user = c.Extension.FindUser(&c.request)
	}
	return cmp.Or(user, c.Config.FindUser(c.request.User))
}

// resolveAssociation sets c.account and c.association for the user, the account and the first of partitions. A missing
// association is refused if associations are enforced, and otherwise replaced by that of the user's default account. One that
// differs among partitions is refused. A missing dump or the enforcement of wckeys can make the verdict unknown.
func (c *credentials) resolveAssociation(partitions []*config.Partition) *refusal {
	r, enforcement := &c.request, c.Config.Enforcement
	c.account = strings.ToLower(r.Account)
	c.noteMissingDump(partitions)
	if !enforcement.HasDatabase || c.Config.LacksDump() {
		return nil
	}
	enforceRange := setting.Slurm.AccountingStorageEnforce.GetRange(c.Config.Cluster.Parameters)
	if enforcement.WCKeys {
		c.noteUncertainty(&reason.Reason{Code: reason.UnsupportedSetting, Range: enforceRange, Message: "the enforcement of wckeys is not modelled"})
	}
	if r.User == "" {
		c.association = c.Config.FindAccount(r.Account)
		if c.association == nil && r.Account != "" && enforcement.Associations {
			return newRefusal(errorAccount, reason.NoAssociation, enforceRange, "there is no account %q", r.Account).forOption("account")
		}
		return nil
	}
	user, partitionName := c.findUser(), partitions[0].Name
	if user == nil {
		if enforcement.Associations {
			return newRefusal(errorAccount, reason.NoAssociation, enforceRange, "user %q has no association", r.User)
		}
		return nil
	}
	c.account = cmp.Or(c.account, user.DefaultAccount)
	c.association = user.FindAssociation(r.Account, partitionName)
	if c.association == nil && enforcement.Associations {
		return newRefusal(errorAccount, reason.NoAssociation, enforceRange,
			"user %q has no association with account %q in partition %q", r.User, c.account, partitionName).forOption("account")
	}
	c.association = cmp.Or(c.association, user.FindAssociation("", partitionName))
	if c.association != nil {
		c.account = c.association.Record.Account
	}
	for _, partition := range partitions[1:] {
		if c.association != nil && user.FindAssociation(c.association.Record.Account, partition.Name) != c.association {
			return newRefusal(errorPartitionList, reason.NoAssociation, c.association.Record.Range,
				"user %q does not have the same association in partitions %q and %q", r.User, partitionName, partition.Name).forOption("partition")
		}
	}
	return nil
}

// resolveQOS sets c.qos to the requested or default QOS, and refuses one that requires a reservation. Only under
// AccountingStorageEnforce=qos does it refuse one that is unknown or not in the association's list. A list in --qos makes the
// verdict unknown. It does nothing on a site without slurmdbd or without a dump.
func (c *credentials) resolveQOS() *refusal {
	enforcement := c.Config.Enforcement
	if !enforcement.HasDatabase || c.Config.LacksDump() {
		return nil
	}
	if strings.Contains(c.request.QOS, ",") {
		c.noteUnsupportedOption("qos", "a list of QOS is not modelled")
	}
	name, holder := c.request.QOS, c.association
	if name == "" {
		name = config.NormalQOS
		if holder = cmp.Or(holder, c.Config.FindAccount(slurm.RootAccount)); holder != nil {
			name = holder.GetDefaultQOS()
		}
	}
	c.qos = c.Config.FindQOS(name)
	switch isEnforced := enforcement.QOS && c.association != nil && c.request.User != ""; {
	case c.qos == nil && enforcement.QOS:
		return newRefusal(errorQOS, reason.UnknownQOS, diag.Range{}, "there is no QOS %q", name).forOption("qos")
	case isEnforced && !slices.Contains(c.association.QOS.Value, strings.ToLower(name)):
		return newRefusal(errorQOS, reason.QOSForbidden, c.association.QOS.Range.Or(c.association.Record.Range),
			"user %q in account %q may not use QOS %q, only %s", c.request.User, c.account, name, strings.Join(c.association.QOS.Value, ", ")).forOption("qos")
	case config.HasQOSFlag(c.qos, "RequiresReservation") && c.request.Reservation == "":
		return newRefusal(errorQOS, reason.NoReservation, c.qos.Flags.Range, "QOS %q has the flag RequiresReservation", name).forOption("qos")
	}
	return nil
}

// containsName reports whether list contains name, in any letter case.
func containsName(list []string, name string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, name) })
}

// checkAccessLists returns the refusal of the job by the partition's lists of QOS, groups or accounts, or nil.
func (c *credentials) checkAccessLists(partition *config.Partition) *refusal {
	refused := cmp.Or(c.checkQOSLists(partition), c.checkGroupList(partition), c.checkAccountLists(partition))
	if refused != nil {
		refused.partition = partition
	}
	return refused
}

// checkQOSLists refuses a QOS that is not in the partition's AllowQos or is in its DenyQos. Every job passes on a site
// without slurmdbd or without a dump.
func (c *credentials) checkQOSLists(p *config.Partition) (refused *refusal) {
	if !c.Config.Enforcement.HasDatabase || c.Config.LacksDump() {
		return nil
	}
	var name string
	if c.qos != nil {
		name = c.qos.Name
	}
	switch keys := &setting.SlurmPartition; {
	case p.AllowQOS != nil && !containsName(p.AllowQOS, name):
		refused = newRefusal(errorQOS, reason.QOSForbidden, keys.AllowQos.GetRange(p.Settings), "QOS %q is not in AllowQos of partition %q", name, p.Name)
	case containsName(p.DenyQOS, name):
		refused = newRefusal(errorQOS, reason.QOSForbidden, keys.DenyQos.GetRange(p.Settings), "QOS %q is in DenyQos of partition %q", name, p.Name)
	default:
		return nil
	}
	refused.slurmReason = "QOSNotAllowed"
	return refused.forOption("qos")
}

// checkGroupList refuses a submitter who has no group in AllowGroups. root, and a submitter whose groups are unknown,
// always pass.
func (c *credentials) checkGroupList(p *config.Partition) *refusal {
	r := &c.request
	if p.AllowGroups == nil || len(r.Groups) == 0 || r.User == "root" || slices.ContainsFunc(r.Groups, func(group string) bool { return slices.Contains(p.AllowGroups, group) }) {
		return nil
	}
	refused := newRefusal(errorGroup, reason.GroupDenied, setting.SlurmPartition.AllowGroups.GetRange(p.Settings),
		"none of the user's groups (%s) is in AllowGroups of partition %q", strings.Join(r.Groups, ", "), p.Name)
	refused.slurmReason = "AccountNotAllowed"
	return refused
}

// checkAccountLists refuses an account that is not in the partition's AllowAccounts or is in its DenyAccounts. A job passes if
// its account is not known, or if the release ignores the list: newer ones do unless associations are enforced and one of its
// accounts exists.
func (c *credentials) checkAccountLists(p *config.Partition) *refusal {
	account := c.account
	if p.AllowAccounts == nil && p.DenyAccounts == nil || account == "" && c.request.User == "" || c.Config.LacksDump() && account == "" {
		return nil
	}
	key, relation, list := setting.SlurmPartition.DenyAccounts, "is in", p.DenyAccounts
	if p.AllowAccounts != nil {
		key, relation, list = setting.SlurmPartition.AllowAccounts, "is not in", p.AllowAccounts
	}
	if c.isAccountListed(list) == (p.AllowAccounts != nil) {
		return nil
	}
	// Newer releases look the names up in the database, and ignore a list in which they find none.
	isIgnored := !c.Config.Enforcement.Associations || !slices.ContainsFunc(list, func(name string) bool { return c.Config.FindAccount(name) != nil })
	if isIgnored && c.behavior.Consult(config.AccountListsNeedEnforcement) {
		return nil
	}
	refused := newRefusal(errorAccount, reason.AccountDenied, key.GetRange(p.Settings), "account %q %s %s of partition %q", account, relation, key.Name, p.Name)
	refused.slurmReason = "AccountNotAllowed"
	return refused.forOption("account")
}

// isAccountListed reports whether list has the job's account or, in a release that matches parent accounts, one of its
// ancestors.
func (c *credentials) isAccountListed(list []string) bool {
	if containsName(list, c.account) {
		return true
	}
	for ancestor := c.association; ancestor != nil; ancestor = ancestor.Parent {
		if containsName(list, ancestor.Record.Account) {
			return c.behavior.Consult(config.MatchesParentAccounts)
		}
	}
	return false
}

// checkSubmitter returns the refusal by the partition's ReqResv, RootOnly, DisableRootJobs or AllocNodes, or nil. These
// settings reject a job whatever EnforcePartLimits says. A request without a User passes RootOnly, and one without a Host
// passes AllocNodes.
func (c *credentials) checkSubmitter(p *config.Partition) *refusal {
	r, keys := &c.request, &setting.SlurmPartition
	disablesRoot, isSet := keys.DisableRootJobs.Lookup(p.Settings)
	if !isSet {
		disablesRoot = setting.Slurm.DisableRootJobs.Get(c.Config.Cluster.Parameters)
	}
	switch {
	case bool(keys.ReqResv.Get(p.Settings)) && r.Reservation == "":
		return newRefusal(errorAccess, reason.NoReservation, keys.ReqResv.GetRange(p.Settings), "partition %q has ReqResv=YES, and the job names no reservation", p.Name)
	case bool(keys.RootOnly.Get(p.Settings)) && r.User != "root" && r.User != "":
		return newRefusal(errorAccess, reason.UserDenied, keys.RootOnly.GetRange(p.Settings), "partition %q has RootOnly=YES", p.Name)
	case bool(disablesRoot) && r.User == "root":
		return newRefusal(errorUserID, reason.RootDenied, keys.DisableRootJobs.GetRange(p.Settings), "DisableRootJobs=YES applies to partition %q", p.Name)
	case p.AllocNodes != nil && r.Host != "" && !slices.Contains(expandNodes(keys.AllocNodes.Get(p.Settings).String()), hostlist.TrimDomain(r.Host)):
		return newRefusal(errorAccess, reason.HostDenied, keys.AllocNodes.GetRange(p.Settings), "host %q is not in AllocNodes of partition %q", r.Host, p.Name)
	}
	return nil
}

func (c *credentials) hasQOSFlag(flag string) bool { return config.HasQOSFlag(c.qos, flag) }

// newHolders returns the QOS and the association whose limits apply to the job in partition.
func (c *credentials) newHolders(partition *config.Partition) limits.Holders {
	return limits.NewHolders(c.Config, partition, c.qos, c.association)
}
