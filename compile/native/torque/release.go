package torque

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/nodes"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// checkRelease returns nil if the cluster's Torque release has the named setting. If the release is known and lacks it,
// the result is a finding of rule whose message ends with consequence, and isRefused is true. If the release is only
// assumed, or rule is RuleOtherRelease, the result is a finding of RuleOtherRelease.
func (r *reader) checkRelease(scope schema.Scope, name string, source diag.Range, rule, consequence string) (finding *diag.Finding, isRefused bool) {
	version := r.cluster.Version
	entry := FindMissingEntry(version, scope, name)
	switch {
	case entry == nil:
		return nil, false
	case !version.IsKnown() || rule == RuleOtherRelease:
		return newFinding(RuleOtherRelease, source, "Torque %s has no %s; it was added in %s", version, entry.Name, entry.Since), false
	}
	finding = newFinding(rule, source, "Torque %s has no %s, so %s", version, entry.Name, consequence)
	if version.Range.IsValid() {
		finding.Related = []diag.Related{{Range: version.Range, Message: "the Torque version"}}
	}
	return withHelp(finding, "it was added in "+entry.Since), true
}

// checkCrash returns the finding for a command on a node that crashes this release's pbs_server, or nil. Creating a node whose
// name ends in ":ts" is a finding on every release, because the others refuse it. It returns nil for "print server" output and
// for a PBS Pro file.
func (in *interpreter) checkCrash(object target, command qmgr.Command) *diag.Finding {
	if in.isPrintOutput || in.isPBSPro || object.scope != schema.Node {
		return nil
	}
	if command.Verb == qmgr.Create && strings.HasSuffix(object.name, ":ts") {
		finding := newFinding(RuleRefused, command.Range, `a node's name cannot end in ":ts", so `+qmgrRefuses)
		if in.behavior.CrashesOnTimeSharedNode {
			finding = in.newCrashFinding(RuleRefused, command.Range, `it creates a node whose name ends in ":ts"`)
		}
		return withHelp(finding, "add the node to the nodes file")
	}
	for _, attribute := range command.Attributes {
		if attribute.Name.Text != setting.Node.Gpus.Name || attribute.Operator != qmgr.Assign {
			continue
		}
		value, _ := parseInteger(attribute.Value.Text)
		current := setting.Node.Gpus.Get(*object.settings)
		if count, isCount := value.(policy.Int); isCount && in.behavior.CrashesOnGPUChange(current, count) {
			finding := in.newCrashFinding(RuleValue, attribute.Value.Range, fmt.Sprintf("it lowers gpus from %d to %d", current, count))
			return withHelp(finding, "stop pbs_server, and edit the nodes file")
		}
	}
	return nil
}

// newCrashFinding returns a finding which says that pbs_server crashes when trigger, a clause, holds.
func (in *interpreter) newCrashFinding(rule string, source diag.Range, trigger string) *diag.Finding {
	return newFinding(rule, source, "pbs_server %s crashes when %s", in.cluster.Version, trigger)
}

// checkRequestListSetting returns the finding for a key or a value of a req_information attribute, such as
// req_information_max.lprocs, that pbs_server accepts and does not store. Otherwise it returns nil.
func (in *interpreter) checkRequestListSetting(attribute qmgr.Attribute) *diag.Finding {
	entry := schema.Lookup(schema.Queue, attribute.Name.Text)
	if entry == nil || entry.Type != schema.RequestList || attribute.Value.Text == "" || attribute.Resource.Text == "" ||
		in.cluster.Version.IsKnown() && !in.cluster.Version.HasSetting(entry) {
		return nil
	}
	member := entry.LookupMember(attribute.Resource.Text)
	if member == nil {
		finding := newFinding(RuleUnknown, attribute.Resource.Range, "%s has no key %.40q, so pbs_server stores nothing", entry.Name, attribute.Resource.Text)
		return withHelp(finding, "choose from "+strings.Join(schema.TaskKeys, ", "))
	}
	if _, err := decodeValue(member, attribute.Value.Text); err != nil {
		return newFinding(RuleValue, attribute.Value.Range, "%v, so pbs_server does not store it as written", err)
	}
	return nil
}

// defaultGPUModes are the valid values of default_gpu_mode.
var defaultGPUModes = []string{"exclusive_thread", "exclusive_process", "default", "shared"}

// parseFrequency parses a value of cpuclock, and returns it as pbs_server prints it.
func parseFrequency(text string) (policy.Value, error) {
	const maxPerformanceState = 15
	for _, governor := range []policy.Text{"Performance", "PowerSave", "OnDemand", "Conservative"} {
		if strings.EqualFold(text, string(governor)) {
			return governor, nil
		}
	}
	digits, isState := strings.CutPrefix(strings.ToLower(text), "p")
	digits, hasUnit := strings.CutSuffix(digits, "mhz")
	switch number, err := strconv.ParseUint(digits, 10, 32); {
	case err == nil && number <= maxPerformanceState && !hasUnit:
		return policy.Text(fmt.Sprintf("P%d", number)), nil
	case err == nil && number > maxPerformanceState && !isState:
		return policy.Text(fmt.Sprintf("%dMHz", number)), nil
	}
	return nil, fmt.Errorf("%.40q is not a frequency in MHz, a state from P0 to P15, or a governor such as OnDemand", text)
}

// checkTextSyntax returns an error for an invalid value of default_gpu_mode or TTL, and nil for every other setting.
func checkTextSyntax(entry *schema.Setting, text string) error {
	switch {
	case entry.Name == setting.Server.DefaultGPUMode.Name && !slices.Contains(defaultGPUModes, text):
		return fmt.Errorf("%.40q is not one of %s", text, strings.Join(defaultGPUModes, ", "))
	case entry.Type == schema.UTCTime && text != "0":
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05Z0700"} {
			if _, err := time.Parse(layout, text); err == nil {
				return nil
			}
		}
		return fmt.Errorf("%.40q is not a time such as 2037-01-01T00:00:00Z", text)
	}
	return nil
}

// isNodesFileValue reports whether text is valid as the value of entry in the nodes file. TTL and acl
// may contain characters that other values may not.
func isNodesFileValue(entry *schema.Setting, text string) bool {
	if entry.Name == setting.Node.TTL.Name || entry.Name == setting.Node.ACL.Name {
		text = strings.NewReplacer("=", ".", ":", ".", "+", ".").Replace(text)
	}
	return nodes.IsValue(text)
}

// LogBinaryFile logs that a binary state file of Torque 2.5 was not read, because a qmgr script replaces it.
func LogBinaryFile(log *policy.StatementLog, file *diag.File) {
	finding := newFinding(RuleUnmodelled, file.FullRange().Slice(0, 0), "this file is in the binary format of Torque 2.5, so the qmgr script was read instead")
	log.Add(policy.Applied, *finding)
}
