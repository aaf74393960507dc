package migrationlog

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// RuleLostRestriction is the rule of a finding about an access restriction that Slurm would not enforce.
const RuleLostRestriction = "slurm-loses-restriction"

// Finalize gives a status, usually Lost, to each entry that no step has marked. It returns an error for each lost
// setting that restricts access.
func (l *Log) Finalize() (findings diag.Findings) {
	for _, entry := range l.Entries {
		if entry.Status == unhandled {
			entry.resolveUnhandled()
		}
		if entry.isLostRestriction {
			f := diag.Errorf(RuleLostRestriction, entry.Range, "Slurm would let in jobs that %s keeps out", strings.TrimSpace(entry.Subject+" "+entry.Key))
			f.Label = "lost"
			f.Help = strings.Join(entry.Notes, " ")
			findings = append(findings, f)
		}
	}
	return findings
}

// resolveUnhandled marks the entry as lost, unless it only unsets a native setting. A lost entry that restricts access
// is marked as a lost restriction.
func (entry *Entry) resolveUnhandled() {
	entry.Status = Lost
	entry.Notes = []string{"qpolicy has no Slurm setting for it."}
	name := entry.Key
	if entry.native != nil {
		name, _, _ = strings.Cut(entry.native.Name, "[")
	}
	switch known := schema.Lookup(entry.scope, name); {
	case entry.native != nil && entry.native.Value == nil:
		entry.Status = Carried
		entry.Notes = []string{"It only leaves a setting of Torque or Maui unset."}
	case entry.native != nil && known != nil && (known.Effect == schema.NoEffect || known.Effect == schema.NotWithTorque):
		entry.Notes = []string{"It has no effect on Torque and Maui either."}
	default:
		entry.isLostRestriction = isRestriction(name) && (entry.native == nil || entry.native.Value != policy.Bool(false))
	}
}

// isRestriction reports whether a policy key or a native setting restricts who or what may run where.
func isRestriction(name string) bool {
	return strings.HasPrefix(name, "allow.") || strings.HasPrefix(name, "deny.") || strings.HasPrefix(name, "acl") || strings.HasPrefix(name, "runs_on.") ||
		strings.HasSuffix(name, ".gpus") ||
		slices.Contains([]string{
			"runs_on", "dedicated", "route_only", "partitions", "qos_list",
			"from_route_only", "authorized_users", "disallowed_types", "node_submit_exceptions", "features_required", "hostlist",
			"required_login_property", "PLIST", "QLIST", "USERLIST", "GROUPLIST", "ACCOUNTLIST", "CLASSLIST", "QOSLIST",
		}, name)
}
