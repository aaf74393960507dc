package lower

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/compile/native/torque"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// GetMaxListLength returns the number of names that Maui reads in a list parameter.
func GetMaxListLength(parameter string) int {
	if strings.HasPrefix(parameter, "ADMIN") {
		return maui.MaxAdmins
	}
	return maui.MaxListWords
}

// checkDaemonLimits reports the settings that a daemon would reject or truncate, and standing reservations that fill
// Maui's reservation table. Other table overflows are left to the linter, because a running site can have them.
func (l *lowerer) checkDaemonLimits() {
	l.checkTorqueAttributes(schema.Server, l.cluster.Server, "")
	for _, queue := range l.cluster.Queues.All() {
		queueType := strings.ToLower(string(setting.Queue.QueueType.Get(queue.Settings)))
		l.checkTorqueAttributes(schema.Queue, queue.Settings, queueType)
	}
	for _, node := range l.cluster.Nodes.All() {
		l.checkTorqueAttributes(schema.Node, node.Settings, "")
	}
	l.checkMauiLengths(schema.Parameter, l.cluster.Maui.Parameters)
	for _, section := range l.cluster.Maui.Sections.All() {
		l.checkMauiLengths(section.Scope, section.Settings)
	}
	l.checkInstanceCount()
}

// checkInstanceCount reports standing reservations whose instances fill Maui's reservation table, which they share with
// running jobs. It does not count an overridden DEPTH, and checks nothing if maui_build sets reservations.
func (l *lowerer) checkInstanceCount() {
	if l.intent.Site.Build.Reservations.IsSet {
		return
	}
	tableSize := l.cluster.BuildLimits.WithDefaults().Reservations
	total := 0
	for _, section := range l.cluster.Maui.ListSections(schema.SRCfg) {
		if depth := setting.SRCfg.Depth.Find(section.Settings); depth != nil && l.isOverride[depth.Range] {
			continue
		}
		total += CountInstances(section.Settings)
		if total >= tableSize {
			l.ReportError(errorlist.RulePastLimit, section.Range, "give every queue a shorter max walltime, or the reservations a depth",
				"standing reservation instances fill Maui's reservation table (MAX_MRES=%d), and leave no entry for jobs", tableSize)
			return
		}
	}
}

// checkTorqueAttributes reports attributes that the Torque release, or a queue of queueType, does not have. queueType is ""
// outside a queue, and overrides are exempt. The release is checked only if it is known.
func (l *lowerer) checkTorqueAttributes(scope schema.Scope, settings policy.Settings, queueType string) {
	for _, s := range settings {
		attribute, _, _ := strings.Cut(s.Name, ".")
		entry := schema.Lookup(scope, attribute)
		switch missing := torque.FindMissingEntry(l.cluster.Version, scope, s.Name); {
		case entry == nil || l.isOverride[s.Range]:
		case missing != nil && l.cluster.Version.IsKnown():
			l.ReportError(errorlist.RuleUnknownKey, s.Range, "it was added in "+missing.Since, "Torque %s has no %s", l.cluster.Version, missing.Name)
		case entry.QueueType != "" && queueType != "" && entry.QueueType != queueType:
			l.ReportError(errorlist.RuleUnknownKey, s.Range, "", "%s is valid only on %s queue", entry.Name, naming.AddArticle(entry.QueueType))
		}
	}
}

// checkMauiLengths reports the settings of one maui.cfg statement, or of all parameters, whose values are too long or
// have too many items. Overrides are exempt.
func (l *lowerer) checkMauiLengths(scope schema.Scope, settings policy.Settings) {
	aclEntryCount := 0
	for _, s := range settings {
		if l.isOverride[s.Range] {
			continue
		}
		maxLength := maui.MaxStatementLength
		switch {
		case scope.IsCredential() || scope == schema.NodeCfg:
			maxLength = maui.MaxNameLength
		case scope != schema.Parameter:
			maxLength -= len(" " + s.Name + "=")
		}
		help := "shorten it"
		if s.Name == setting.SRCfg.HostList.Name {
			help = "give the hosts a feature, and reserve them with features and nodes"
		}
		if length := len(s.Value.String()); length > maxLength {
			l.ReportError(errorlist.RulePastLimit, s.Range, help, "%s would be %d characters long, and Maui truncates it at %d", s.Name, length, maxLength)
		}
		switch value := s.Value.(type) {
		case policy.ACL:
			aclEntryCount += len(value)
			if aclEntryCount > maui.MaxACLEntries {
				l.ReportError(errorlist.RulePastLimit, s.Range, "allow a group, an account or a QOS", "a reservation may have at most %d ACL entries; more can crash Maui", maui.MaxACLEntries)
				return
			}
		case policy.List:
			if maxCount := GetMaxListLength(s.Name); scope == schema.Parameter && len(value) > maxCount {
				l.ReportError(errorlist.RulePastLimit, s.GetItemRange(maxCount), help, "Maui reads at most %d names in %s", maxCount, s.Name)
			}
		}
	}
}
