package reservations

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// accessLists has the policy key and the slurm.Condition attribute of each SRCFG access list that Slurm can test.
var accessLists = map[string]struct{ key, attribute string }{
	"USERLIST":    {key: "users", attribute: "user"},
	"GROUPLIST":   {key: "groups", attribute: "group"},
	"ACCOUNTLIST": {key: "accounts", attribute: "account"},
	"CLASSLIST":   {key: "queues", attribute: "partition"},
	"QOSLIST":     {key: "qos", attribute: "qos"},
	"MAXTIME":     {key: "walltime", attribute: "minutes"},
	"TIMELIMIT":   {key: "walltime", attribute: "minutes"},
}

// lowerReservationAccess decides who may use each reservation. Slurm's own lists take users or groups, but not
// both, and no partitions or QOS. If one reservation needs job_submit.lua, all use it, because a job that has been
// assigned a reservation is attracted to no other. sources has the Maui reservation of each of l.Output.Reservations,
// in order.
func (l *lowering) lowerReservationAccess(sources []*maui.Reservation) {
	accessRules := make([]*slurm.ReservationAccess, len(sources))
	needsScript := false
	for i, original := range sources {
		accessRules[i] = l.lowerAccessLists(original)
		isPlainList := accessRules[i].ListAllowedNames("user") != nil || accessRules[i].ListAllowedNames("group") != nil
		needsScript = needsScript || !isPlainList && !accessRules[i].AdmitsNobody()
	}
	for i, r := range l.Output.Reservations {
		if !needsScript {
			r.Users = accessRules[i].ListAllowedNames("user")
			r.Groups = accessRules[i].ListAllowedNames("group")
		} else if !accessRules[i].AdmitsNobody() {
			r.Access = accessRules[i]
			accessRules[i].Partitions = l.listPartitionsWithHosts(r.Hosts)
		}
		l.logReservationAccess(r, sources[i])
	}
}

// logReservationAccess records the statuses of a reservation's access lists.
func (l *lowering) logReservationAccess(r *slurm.Reservation, original *maui.Reservation) {
	reservationSubject := l.getReservationSubject(r.Name)
	const orderNote = "Slurm tries the jobs that may use a reservation before other jobs, whatever their priority."
	slurmName := "Flags=MAINT"
	notes := []string{}
	switch {
	case r.Users != nil:
		slurmName = "Users"
		notes = append(notes, orderNote)
	case r.Groups != nil:
		slurmName = "Groups"
		notes = append(notes, orderNote, "A member's jobs get in whichever group they run under.")
	case r.Access != nil:
		slurmName = translation.SubmitScript
		notes = append(notes, "A job is given the reservation when it is submitted, and may still run elsewhere.", orderNote)
	}
	if r.Access != nil && len(r.Recurrences)+len(l.Output.Reservations) > 2 {
		notes = append(notes, "A job that several reservations, or several days of one, admit can use only the one that starts first.")
	}
	reservationSubject.MarkCarried("allow.nobody", slurmName)
	for _, list := range original.Settings {
		key, attribute := accessLists[list.Name].key, accessLists[list.Name].attribute
		acl, isACL := list.Value.(policy.ACL)
		if !isACL || attribute == "" {
			continue
		}
		reservationSubject.MarkCarried("deny."+key, slurmName)
		for _, key := range []string{"allow." + key, "maui." + list.Name} {
			reservationSubject.MarkCarried(key, slurmName)
			for _, note := range notes {
				reservationSubject.MarkApproximated(key, slurmName, note)
			}
			if attribute == "minutes" {
				reservationSubject.MarkApproximated(key, slurmName, "The job's whole time limit must be this short; Maui counts only the part that falls inside the reservation.")
			}
		}
		if slices.ContainsFunc(acl, func(a policy.ACLEntry) bool { return a.Affinity != policy.Positive }) {
			reservationSubject.MarkApproximated("maui."+list.Name, slurmName, "Slurm has no affinity.")
		}
	}
}

// lowerAccessLists converts a reservation's access lists to conditions. It logs a list that Slurm cannot test as lost.
// If that list denies or requires something, or no other list allows any job, the result admits nobody.
func (l *lowering) lowerAccessLists(original *maui.Reservation) *slurm.ReservationAccess {
	rules := &slurm.ReservationAccess{}
	isClosed := false
	reservationSubject := l.getReservationSubject(original.Name)
	for _, s := range original.Settings {
		acl, _ := s.Value.(policy.ACL)
		attribute := accessLists[s.Name].attribute
		if isUnsupportedACL(s) {
			reservationSubject.MarkLost("maui."+s.Name, "Slurm cannot test this, so the jobs that depend on it are kept out.")
			isClosed = isClosed || slices.ContainsFunc(acl, func(a policy.ACLEntry) bool { return a.Deny || a.Required })
			continue
		}
		for _, access := range acl {
			condition := slurm.Condition{Attribute: attribute, Value: access.Name}
			target := &rules.Allow
			switch attribute {
			case "minutes":
				condition.Value = policy.Int(access.Bound / int64(policy.Minute)).String()
			case "account":
				condition.Value = l.getAccountName(condition.Value)
			case "partition":
				condition.Value = l.GetPartitionName(condition.Value)
			case "qos":
				condition.Value = l.joinQOSNames(condition.Value)
			}
			if access.Deny {
				target = &rules.Deny
			} else if access.Required {
				target = &rules.Require
			}
			*target = append(*target, condition)
		}
	}
	if isClosed || len(rules.Allow) == 0 && slices.ContainsFunc(original.Settings, isUnsupportedACL) {
		return &slurm.ReservationAccess{}
	}
	return rules
}

// getAccountName returns the name in Slurm's database of an account of the policy, which may have been renamed. A name that
// Accounting.Projects lacks is returned in lower case.
func (l *lowering) getAccountName(policyName string) string {
	for _, project := range l.Output.Accounting.Projects {
		if project.Name == policyName {
			return project.Account
		}
	}
	return strings.ToLower(policyName)
}

// joinQOSNames returns the Slurm names of a QOS of the policy and of its per-queue copies, separated by commas.
func (l *lowering) joinQOSNames(policyName string) string {
	if l.IsDirect {
		return strings.ToLower(policyName)
	}
	return strings.Join(l.qosNames[policyName], ",")
}

// isUnsupportedACL reports whether s is an SRCFG access list that Slurm cannot test.
func isUnsupportedACL(s policy.Setting) bool {
	_, isACL := s.Value.(policy.ACL)
	_, isSupported := accessLists[s.Name]
	return isACL && !isSupported
}

// listPartitionsWithHosts returns the Slurm names of the partitions that contain at least one of hosts.
func (l *lowering) listPartitionsWithHosts(hosts []string) (names []string) {
	reserved := make(map[string]bool, len(hosts))
	for _, host := range hosts {
		reserved[host] = true
	}
	for _, partition := range l.Output.Partitions.All() {
		if slices.ContainsFunc(partition.Hosts, func(host string) bool { return reserved[host] }) {
			names = append(names, partition.Name)
		}
	}
	return names
}
