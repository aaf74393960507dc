package reservation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// aclEntry is one entry of a reservation's ACL.
type aclEntry struct {
	policy.ACLEntry
	attribute string // USERLIST, CLASSLIST, MAXTIME and so on
	source    diag.Range
}

// listACLEntries returns the entries of all access lists of r, denials and numeric limits included.
func listACLEntries(r *maui.Reservation) []aclEntry {
	var entries []aclEntry
	for _, attribute := range r.Settings {
		acl, _ := attribute.Value.(policy.ACL)
		for i, entry := range acl {
			entries = append(entries, aclEntry{ACLEntry: entry, attribute: attribute.Name, source: attribute.GetItemRange(i)})
		}
	}
	return entries
}

// listGrants returns the ACL entries of r that are not denials.
func listGrants(r *maui.Reservation) []aclEntry {
	return slices.DeleteFunc(listACLEntries(r), func(entry aclEntry) bool { return entry.Deny })
}

// isClass reports whether the entry is in a CLASSLIST, and so names a queue.
func (e aclEntry) isClass() bool { return e.attribute == setting.SRCfg.ClassList.Name }

// isSubmitter reports whether the entry names a user, a group or an account.
func (e aclEntry) isSubmitter() bool {
	keys := &setting.SRCfg
	return e.attribute == keys.UserList.Name || e.attribute == keys.GroupList.Name || e.attribute == keys.AccountList.Name
}

// hasUnsupportedOperator reports whether the entry is ALL or ends in &. Both look like operators, but Maui reads them as part
// of a name.
func (e aclEntry) hasUnsupportedOperator() bool {
	return e.Name == "ALL" || strings.HasSuffix(e.Name, "&")
}

// isRequired reports whether the entry ends in *, so that every admitted job must match it.
func (e aclEntry) isRequired() bool { return e.Required }

// isOptional reports whether the entry lacks the * of a required entry.
func (e aclEntry) isOptional() bool { return !e.Required }

const admitAllHelp = "to admit every job, list each queue in a CLASSLIST"

var reservationAdmitsNobody = &lint.Rule{
	Name:     "reservation-admits-nobody",
	Severity: diag.Error,
	Summary:  "A standing reservation has no ACL entry that grants access, or has one that matches no job.",
	Effect: "Its nodes stay idle. A denial (!) or a required entry (*) grants no access, ALL is read as a user name, and & as part of a name. " +
		"With no ACL at all it is a warning, because that also keeps nodes free for maintenance.",
	Fix:        "Add an entry that grants access, such as a CLASSLIST of every queue.",
	Bad:        lint.Example{Maui: withoutACL + "USERLIST=!bob"},
	Good:       lint.Example{Maui: withoutACL + "USERLIST=!bob CLASSLIST=batch"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			reportMissingGrant(p, r)
			for _, entry := range listACLEntries(r) {
				if !entry.hasUnsupportedOperator() {
					continue
				}
				finding := diag.Finding{
					Range:   entry.source,
					Message: fmt.Sprintf("%s in the %s of reservation %q matches no job", entry.Name, entry.attribute, r.Name),
					Label:   "read as a literal name",
					Help:    admitAllHelp,
				}
				if name, hasAmpersand := strings.CutSuffix(entry.Name, "&"); hasAmpersand {
					finding.Help = fmt.Sprintf("write %s, or %[1]s* to make the entry required", name)
				}
				p.Report(finding)
			}
		}
	},
}

// reportMissingGrant reports r if no entry of its ACL grants access on its own. It accepts a reservation without grants in a
// policy, and one that has no ACL but the flag BYNAME.
func reportMissingGrant(p *lint.Pass, r *maui.Reservation) {
	entries := listACLEntries(r)
	grants := listGrants(r)
	finding := diag.Finding{Message: fmt.Sprintf("reservation %q admits no job", r.Name), Help: admitAllHelp}
	switch {
	case len(grants) > 0:
		if setting.SRCfg.MaxTime.IsSet(r.Settings) || slices.ContainsFunc(grants, aclEntry.isOptional) {
			return
		}
		finding.Range = grants[0].source
		finding.Label = "a required entry grants no access on its own"
		finding.Help = "remove the * from one entry"
	case p.Intent != nil: // a policy must state explicitly that it admits no job
		return
	case len(entries) > 0:
		finding.Range = entries[0].source
		finding.Label = "a denial grants no access to other jobs"
	case slices.Contains(setting.SRCfg.Flags.Get(r.Settings), "BYNAME"):
		return
	default:
		finding.Severity = diag.Warning
		finding.Range = r.Range
		finding.Label = "it has no ACL"
	}
	p.Report(finding)
}

var reservationAdmitsAllOthers = &lint.Rule{
	Name:       "reservation-admits-all-others",
	Severity:   diag.Warning,
	Summary:    "A standing reservation's ACL has only denials before its MAXTIME.",
	Effect:     "Maui then admits every job that is not denied, whatever its walltime.",
	Fix:        "Make MAXTIME required with a trailing *, or put an entry that grants access before it.",
	Bad:        lint.Example{Maui: withoutACL + "USERLIST=!bob MAXTIME=1:00:00"},
	Good:       lint.Example{Maui: withoutACL + "USERLIST=!bob MAXTIME=1:00:00*"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			if r.IsOpenByDefault() {
				p.Report(diag.Finding{
					Range:   setting.SRCfg.MaxTime.GetRange(r.Settings),
					Message: fmt.Sprintf("reservation %q admits every job that it does not deny, whatever its walltime", r.Name),
					Label:   "this MAXTIME excludes no job",
					Help:    "put * after it, or an entry that grants access before it",
				})
			}
		}
	},
}

var reservationUnknownName = &lint.Rule{
	Name:       "reservation-unknown-name",
	Severity:   diag.Error,
	Summary:    "A standing reservation's CLASSLIST or QOSLIST names a queue or a QOS that does not exist.",
	Effect:     "The intended jobs get no access. It is a warning if another entry still grants access.",
	Fix:        "Name an execution queue, or a QOS that jobs can have.",
	Bad:        lint.Example{Maui: withoutACL + "CLASSLIST=bacth"},
	Good:       lint.Example{Maui: withoutACL + "CLASSLIST=batch"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		validNames := listValidNames(p.Cluster)
		isValid := func(entry aclEntry) bool {
			names, isChecked := validNames[entry.attribute]
			return !isChecked || slices.Contains(names, entry.Name) || entry.hasUnsupportedOperator()
		}
		for _, r := range wellFormedReservations.Get(p) {
			hasValidGrant := slices.ContainsFunc(listGrants(r), isValid)
			for _, entry := range slices.DeleteFunc(listACLEntries(r), isValid) {
				finding := diag.Finding{
					Range:   entry.source,
					Message: fmt.Sprintf("%q in the %s of reservation %q matches no job", entry.Name, entry.attribute, r.Name),
					Label:   "no such QOS",
					Help:    diag.FormatSuggestion(entry.Name, validNames[entry.attribute]),
				}
				if entry.isClass() {
					finding.Label = "no such execution queue"
				}
				if hasValidGrant && (!entry.Required || entry.Deny) {
					finding.Severity = diag.Warning
				}
				p.Report(finding)
			}
		}
	},
}

// listValidNames returns the names that can match a job, by ACL attribute: QOSLIST, and CLASSLIST if all the queues are known.
func listValidNames(cluster *policy.Cluster) map[string][]string {
	qosNames := []string{policy.Default}
	for _, section := range cluster.Maui.Sections.All() {
		if section.Scope == schema.QOSCfg {
			qosNames = append(qosNames, section.Name)
		}
		if name, isSet := setting.Credential.QDef.Lookup(section.Settings); isSet {
			qosNames = append(qosNames, string(name))
		}
		qosNames = append(qosNames, setting.Credential.QList.Get(section.Settings).Names...)
	}
	validNames := map[string][]string{setting.SRCfg.QOSList.Name: qosNames}
	if cluster.LoadedComponents.Has(policy.CompleteServerComponent) {
		var queueNames []string
		for _, queue := range cluster.Queues.All() {
			if !queue.IsRoute() {
				queueNames = append(queueNames, queue.Name)
			}
		}
		validNames[setting.SRCfg.ClassList.Name] = queueNames
	}
	return validNames
}

var reservationAccessIsOr = &lint.Rule{
	Name:       "reservation-access-is-or",
	Severity:   diag.Warning,
	Summary:    "A standing reservation's ACL entries look like joint conditions, but Maui combines them with OR.",
	Effect:     "With USERLIST=bob MAXTIME=1:00:00, any user's short job gets access, and bob's jobs have no time limit.",
	Fix:        "Put * after an entry that every job must match, or + after one that is intended as an alternative.",
	Bad:        lint.Example{Maui: withoutACL + "USERLIST=bob MAXTIME=1:00:00"},
	Good:       lint.Example{Maui: withoutACL + "USERLIST=bob MAXTIME=1:00:00*"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		if p.Intent != nil { // a policy's allow block is documented as a list of alternatives
			return
		}
		for _, r := range p.MauiConfig().Reservations {
			if !slices.ContainsFunc(listACLEntries(r), aclEntry.isRequired) {
				reportApparentCondition(p, r)
			}
		}
	},
}

// reportApparentCondition reports the first ACL entry of r that looks like a condition on another entry, although Maui combines
// them with OR: a numeric limit beside a name, or a CLASSLIST beside a user, group or account. It skips entries with an
// explicit affinity, such as +.
func reportApparentCondition(p *lint.Pass, r *maui.Reservation) {
	unmarked := slices.DeleteFunc(listGrants(r), func(entry aclEntry) bool {
		return entry.Affinity != policy.Positive || strings.Contains(r.Settings.GetRange(entry.attribute).Text(), "+")
	})
	for _, condition := range unmarked {
		index := slices.IndexFunc(unmarked, func(entry aclEntry) bool {
			return entry.Name != "" && condition.Name == "" || entry.isSubmitter() && condition.isClass()
		})
		if index < 0 {
			continue
		}
		p.Report(diag.Finding{
			Range:   condition.source,
			Message: fmt.Sprintf("reservation %q admits a job that matches its %s or its %s: it need not match both", r.Name, unmarked[index].attribute, condition.attribute),
			Label:   "an alternative, not a condition",
			Help:    "put * after an entry that every job must match, or + after this one if either is sufficient",
			Related: []diag.Related{{Range: unmarked[index].source, Message: "sufficient on its own"}},
		})
		return
	}
}

var reservationMinusGrants = &lint.Rule{
	Name:       "reservation-minus-grants",
	Severity:   diag.Warning,
	Summary:    "A user, group or account with a trailing - in a standing reservation's ACL still has access.",
	Effect:     "The - sets negative affinity: their jobs try other nodes first.",
	Fix:        "To deny access, put ! before the name, and add an entry that grants access.",
	Bad:        lint.Example{Maui: withoutACL + "USERLIST=alice-"},
	Good:       lint.Example{Maui: withoutACL + "USERLIST=!alice CLASSLIST=batch"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, r := range p.MauiConfig().Reservations {
			for _, entry := range listGrants(r) {
				if entry.Affinity == policy.Negative && entry.isSubmitter() {
					p.Report(diag.Finding{
						Range:   entry.source,
						Message: fmt.Sprintf("%q in the %s of reservation %q has access", entry.Name, entry.attribute, r.Name),
						Label:   "- sets negative affinity, and does not deny access",
						Help:    fmt.Sprintf("to deny access, write !%s and add an entry that grants access", entry.Name),
					})
				}
			}
		}
	},
}
