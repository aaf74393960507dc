package compare

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// This file holds the encodings from which acknowledgement keys are derived. They are a stored format, and
// are separate from messages so that messages can be reworded. Any change here invalidates users' files.

// setChangeKeys sets change.Key and change.UnredactedKey.
func setChangeKeys(group *changeGroup, constraints []constraint, change *behavior.Change) {
	redactedSubjects, subjects := change.ListSubjects()
	var redactedDefault, defaultValue string
	if group.kind == behavior.Defaulted {
		defaultValue = formatResource(change.New, group.cause.resource)
		redactedDefault = secret.RedactValue(group.cause.resource, defaultValue)
	}
	change.Key = encodeChangeKey(group, constraints, change, redactedSubjects, redactedDefault)
	change.UnredactedKey = encodeChangeKey(group, constraints, change, subjects, defaultValue)
}

// encodeChangeKey returns the acknowledgement key of a change: its kind, queue, job constraints and outcome, joined by ":", and
// a hash if those do not give its extent. subjects are those of its edits, and defaultValue is the new value of a Defaulted
// change.
func encodeChangeKey(group *changeGroup, constraints []constraint, change *behavior.Change, subjects []string, defaultValue string) string {
	parts := []string{string(group.kind), group.queue}
	for _, constraint := range constraints {
		parts = append(parts, constraint.key)
	}
	switch {
	case group.kind == behavior.Rerouted && change.New.Status == torque.Forwarded:
		parts = append(parts, "elsewhere")
	case group.kind == behavior.Rerouted:
		parts = append(parts, "to="+change.New.Queue.Name)
	case group.kind == behavior.Defaulted:
		parts = append(parts, group.cause.resource+"="+defaultValue)
	}
	// Here the constraints only bound the affected jobs, so a wider change could have the same constraints.
	if group.cause.isFromMaui || !group.cause.isDescribedByConstraints() {
		parts = append(parts, hashChange(group, change.Witness, subjects))
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '#' {
			return '_'
		}
		return r
	}, strings.Join(parts, ":"))
}

// hashChange hashes a change's witness, the subjects of its edits, and the hosts that it removes and adds.
func hashChange(group *changeGroup, witness string, subjects []string) string {
	inputs := append([]string{witness}, subjects...)
	slices.Sort(inputs)
	lostHosts, gainedHosts := group.listChangedHosts()
	return fmt.Sprintf("%.3x", sha256.Sum256(fmt.Append(nil, inputs, lostHosts, gainedHosts)))
}

// encodeSignature returns the canonical form of a difference: its object, setting, old value and new value.
// object replaces d.Object, since equal differences of several nodes share one signature. format formats each value.
func encodeSignature(d *difference, object string, format func(*policy.Setting) string) string {
	switch d.Kind {
	case clusterdiff.Changed:
		return fmt.Sprintf("%s%s: %s -> %s", formatObjectPrefix(d.Scope, object), d.getSetting().Name, format(d.Old), format(d.New))
	case clusterdiff.Added:
		return formatObjectPrefix(d.Scope, object) + "is added"
	case clusterdiff.Removed:
		return formatObjectPrefix(d.Scope, object) + "is removed"
	default:
		objects := map[schema.Scope]string{schema.Node: "nodes", schema.SRCfg: "reservations", schema.NodeCfg: "partitions"}
		return objects[d.Scope] + " are in another order"
	}
}

// formatObjectPrefix names an object in qmgr or maui.cfg syntax, followed by a space: "queue batch " or
// "USERCFG[ana] ". It returns "" for a Maui parameter.
func formatObjectPrefix(scope schema.Scope, object string) string {
	switch {
	case scope == schema.Parameter:
		return ""
	case scope.IsTorque(), scope == schema.MOM:
		return strings.TrimSpace(string(scope)+" "+object) + " "
	default:
		return (&policy.Section{Scope: scope, Name: object}).Label() + " "
	}
}

// formatSetting formats the value of a setting, with acl_hosts as a compressed host list. It returns "unset" for nil.
func formatSetting(s *policy.Setting) string {
	if s == nil {
		return "unset"
	}
	if s.Name == setting.Queue.ACLHosts.Name {
		hosts, _ := s.Value.(policy.List)
		return hostlist.Compress(hosts)
	}
	return formatValue(s.Value)
}

// formatResource formats the value that a job has for a resource after defaults are applied, or returns "none".
func formatResource(evaluation *engine.JobEvaluation, resource string) string {
	if s := evaluation.Resources.Find(resource); s != nil {
		return formatValue(s.Value)
	}
	return "none"
}

// formatValue formats a value in policy syntax if its type has one, and in native syntax otherwise.
func formatValue(value policy.Value) string {
	if formatter, ok := value.(interface{ FormatPolicySyntax() string }); ok {
		return formatter.FormatPolicySyntax()
	}
	return value.String()
}
