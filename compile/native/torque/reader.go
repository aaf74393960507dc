// Package torque reads Torque's files into a policy.Cluster as qmgr, pbs_server and pbs_mom would,
// and records the status of each statement in a policy.StatementLog.
package torque

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// The ids of the lint rules that report this package's entries in the statement log.
const (
	RuleSyntax         = "qmgr-syntax"
	RuleRefused        = "qmgr-refused"
	RuleUnknown        = "torque-unknown-setting"
	RuleValue          = "torque-bad-value"
	RuleUnit           = "torque-missing-unit"
	RuleEnabledEarly   = "queue-enabled-too-early"
	RuleWrongQueueType = "wrong-queue-type"
	RuleOverridden     = "torque-overridden"
	RuleNodesFatal     = "nodes-file-fatal"
	RuleNodeDropped    = "nodes-file-drops-node"
	RuleMOMIgnored     = "mom-line-ignored"
	RuleMangled        = "torque-file-mangled"
	RuleOtherRelease   = "torque-other-release"
	RuleUnmodelled     = "torque-unmodelled"
	RulePBSPro         = "pbs-pro-file"
)

// reader holds the state that the readers of all file types share.
type reader struct {
	cluster      *policy.Cluster
	log          *policy.StatementLog
	file         *diag.File
	errorCounter policy.ErrorCounter
	isPBSPro     bool // the file is for PBS Pro, so Torque's errors do not apply to it
}

func newFinding(rule string, source diag.Range, format string, args ...any) *diag.Finding {
	return &diag.Finding{Rule: rule, Range: source, Message: fmt.Sprintf(format, args...)}
}

// withSeverity sets the severity of finding, and returns it.
func withSeverity(severity diag.Severity, finding *diag.Finding) *diag.Finding {
	finding.Severity = severity
	return finding
}

// withHelp sets the help and the fix of finding, and returns it.
func withHelp(finding *diag.Finding, help string, fix ...diag.Edit) *diag.Finding {
	finding.Help = help
	finding.Fix = fix
	return finding
}

// logStatement appends finding to the statement log, and counts it if it is an error. In a PBS Pro file, it replaces
// the finding with one that has no rule, and any status but Applied with Unsupported.
func (r *reader) logStatement(status policy.StatementStatus, finding *diag.Finding) {
	if r.isPBSPro {
		finding = &diag.Finding{Range: finding.Range, Message: "the line is PBS Pro's"}
		if status != policy.Applied {
			status = policy.Unsupported
		}
	}
	r.errorCounter.Record(status, finding)
	r.log.Add(status, *finding)
}

// setAndLogOverride stores a setting, and logs the value from the same file that it replaces.
func (r *reader) setAndLogOverride(settings *policy.Settings, replacement policy.Setting) {
	if previous := settings.Find(replacement.Name); previous != nil && previous.Range.File == r.file {
		finding := newFinding(RuleOverridden, previous.Range, "a later value of %s replaces this one", replacement.Name)
		finding.Related = []diag.Related{{Range: replacement.Range, Message: "replaced here"}}
		if policy.AreEqual(previous.Value, replacement.Value) {
			finding.Severity = diag.Note
		}
		r.logStatement(policy.Overridden, finding)
	}
	settings.Set(replacement)
}

// pbsProNames are attributes and resources that only PBS Pro has, and that are not typos of Torque's.
var pbsProNames = []string{
	"default_chunk", "resv_enable", "node_fail_requeue", "max_concurrent_provision", "eligible_time_enable", "flatuid",
	"job_history_enable", "pbs_license_info", "pbs_license_min", "license_count", "max_run_res", "max_queued_res",
	"node_group_key", "job_sort_formula", "backfill_depth", "Mom", "pcpus", "vnode", "preempt_targets",
}

// detectPBSPro marks the file as PBS Pro's if only PBS Pro has this attribute name or value.
func (r *reader) detectPBSPro(name, value string, source diag.Range) {
	attribute, resource, _ := strings.Cut(name, ".")
	hasPBSProName := slices.Contains(pbsProNames, attribute) || slices.Contains(pbsProNames, resource)
	hasPBSProValue := strings.Contains(value, ":PBS_GENERIC") || strings.Contains(value, ":PBS_ALL") ||
		name == "state_count" && strings.Contains(value, "Begun")
	if hasPBSProName || hasPBSProValue {
		r.markPBSPro(name, source)
	}
}

// markPBSPro sets isPBSPro, and logs the evidence the first time.
func (r *reader) markPBSPro(evidence string, source diag.Range) {
	if r.isPBSPro {
		return
	}
	finding := newFinding(RulePBSPro, source, "this file is for PBS Pro or OpenPBS, not Torque: it has %s", evidence)
	r.logStatement(policy.Unsupported, withHelp(finding, "only what the two have in common was read"))
	r.isPBSPro = true
}

// checkByteOrderMark logs a byte order mark, which no daemon skips. severity applies to UTF-8; UTF-16
// is always an error. consequence ends the message for UTF-8.
func (r *reader) checkByteOrderMark(severity diag.Severity, consequence string) {
	if r.file.ByteOrderMark == diag.NoByteOrderMark {
		return
	}
	message := "the file begins with a byte order mark, so " + consequence
	if r.file.ByteOrderMark != diag.UTF8 {
		message = "the file is saved as UTF-16, which Torque cannot read"
		severity = diag.Error
	}
	finding := withSeverity(severity, newFinding(RuleMangled, r.file.FullRange().Line(), "%s", message))
	r.logStatement(policy.Misread, withHelp(finding, "save it as ASCII, or as UTF-8 without the mark"))
}

// IsRuntimeState reports whether an attribute is run-time state rather than configuration.
func IsRuntimeState(entry *schema.Setting) bool {
	if entry.ReadOnly || entry.Name == setting.Server.NextJobNumber.Name {
		return true
	}
	return entry.Scope == schema.Node &&
		(strings.HasSuffix(entry.Name, "state") || strings.HasSuffix(entry.Name, "status") || entry.Name == setting.Node.Note.Name ||
			strings.HasPrefix(entry.Name, "total_") || strings.HasPrefix(entry.Name, "dedicated_"))
}

// newSetting returns a setting. For a list, it locates each item within source.
func newSetting(name string, value policy.Value, source diag.Range) policy.Setting {
	result := policy.Setting{Name: name, Value: value, Range: source}
	items, _ := value.(policy.List)
	rest := source
	for _, item := range items {
		itemRange := rest // for an item that is wrapped over two lines
		if i := strings.Index(rest.Text(), item); i >= 0 {
			itemRange = rest.Slice(i, i+len(item))
			rest = rest.From(i + len(item))
		}
		result.ItemRanges = append(result.ItemRanges, itemRange)
	}
	return result
}

// detectCompleteServer sets CompleteServerComponent if every queue is fully defined, and the server has an attribute that a
// complete configuration sets and a fragment that adds a queue does not. It does nothing for a PBS Pro file, or if there is no
// queue.
func (r *reader) detectCompleteServer() {
	server := r.cluster.Server
	hasServerAttribute := setting.Server.DefaultQueue.IsSet(server) || setting.Server.Scheduling.IsSet(server) ||
		setting.Server.SchedulerIteration.IsSet(server) || setting.Server.LogEvents.IsSet(server)
	hasPartialQueue := slices.ContainsFunc(r.cluster.Queues.All(), func(queue *policy.Queue) bool { return queue.Partial })
	if !r.isPBSPro && r.cluster.Queues.Len() > 0 && hasServerAttribute && !hasPartialQueue {
		r.cluster.LoadedComponents |= policy.CompleteServerComponent
	}
}

// newUnknownNameFinding returns the finding for an attribute or resource that is not in the catalogue.
func newUnknownNameFinding(scope schema.Scope, name string, source diag.Range, consequence string) *diag.Finding {
	kind := string(scope) + " attribute"
	if scope == schema.Resource {
		kind = "resource"
	}
	finding := newFinding(RuleUnknown, source, "Torque has no %s %.40q, so %s", kind, name, consequence)
	finding.Help = diag.FormatSuggestion(name, schema.ListNames(scope))
	if lower := strings.ToLower(name); schema.Lookup(scope, lower) != nil {
		finding.Fix = []diag.Edit{{Range: source, Text: lower}}
	}
	switch {
	case scope == schema.Resource || scope == schema.Node:
	case schema.Lookup(schema.Queue, name) != nil:
		finding.Help = "it is an attribute of a queue"
	case schema.Lookup(schema.Server, name) != nil:
		finding.Help = "it is an attribute of a server"
	case schema.Lookup(schema.Resource, name) != nil:
		finding.Help = fmt.Sprintf("it is a resource: write resources_max.%s or resources_default.%[1]s", name)
	}
	return finding
}

// newUnsupportedNameFinding returns the finding for a name that a server printed and the catalogue lacks.
func newUnsupportedNameFinding(name string, source diag.Range) *diag.Finding {
	return newFinding(RuleUnmodelled, source, "%.40q belongs to another release or build of Torque, and was not read", name)
}
