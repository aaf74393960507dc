// Package lower converts a policy.Intent to the Torque and Maui settings that implement it.
// No other package chooses native settings.
package lower

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// lowerer holds the state of lowering one intent.
type lowerer struct {
	errorlist.List
	intent      *policy.Intent
	cluster     *policy.Cluster
	isSlurmOnly bool // the limits of Torque and Maui do not apply

	credentialsByScope map[schema.Scope][]*policy.Credential
	mauiFeaturesByHost map[string][]string // the FEATURES of each NODECFG
	instancesByHost    map[string]int      // standing reservation instances on each host of a HOSTLIST
	floatingInstances  int                 // instances without a HOSTLIST, which may be on any host
	isOverride         map[diag.Range]bool // the settings of override blocks, which may exceed a daemon's limits
	commonMOMKey       string
	momByHardware      map[*policy.Hardware]policy.Optional[policy.Settings]
}

// ToCluster lowers an intent that has no type errors. The findings are raw settings that conflict with
// derived ones, and values that exceed a daemon's limits. The cluster is complete even if there are errors.
func ToCluster(intent *policy.Intent) (*policy.Cluster, diag.Findings) {
	return lowerIntent(intent, false)
}

// ToSlurmInput lowers an intent for translation to Slurm. Unlike ToCluster, it ignores the unmanaged key and the limits of
// Torque and Maui, does not split reservations at midnight, and returns no findings.
func ToSlurmInput(intent *policy.Intent) *policy.Cluster {
	fullyManaged := *intent
	fullyManaged.Site.Unmanaged = policy.Names{}
	cluster, _ := lowerIntent(&fullyManaged, true)
	return cluster
}

// lowerIntent implements ToCluster and, if isForSlurm is true, ToSlurmInput.
func lowerIntent(intent *policy.Intent, isForSlurm bool) (*policy.Cluster, diag.Findings) {
	isSlurmOnly := isForSlurm || !intent.HasTarget(policy.TorqueTarget)
	l := &lowerer{
		intent:      intent,
		isSlurmOnly: isSlurmOnly,
		cluster: &policy.Cluster{
			LoadedComponents: intent.GetManagedComponents(),
			Extensions:       policy.Extensions{SchedulesGPUs: isSlurmOnly, ReservesExactCores: isSlurmOnly, AllowsLongQueueNames: isSlurmOnly},
			BuildLimits:      intent.Site.Build.ToLimits(),
			Version:          intent.GetVersion(),
		},
		credentialsByScope: map[schema.Scope][]*policy.Credential{},
		instancesByHost:    map[string]int{},
		momByHardware:      map[*policy.Hardware]policy.Optional[policy.Settings]{},
		isOverride:         map[diag.Range]bool{},
	}
	for _, credential := range intent.Credentials {
		l.credentialsByScope[credential.Scope] = append(l.credentialsByScope[credential.Scope], credential)
	}
	l.lowerServer()
	l.lowerAllocation()
	l.lowerPreemption()
	l.lowerCommonMOM()
	l.lowerNodes()
	l.mauiFeaturesByHost = l.collectMauiFeatures()
	for _, queue := range intent.Queues.All() {
		l.lowerQueue(queue)
	}
	for _, credential := range intent.Credentials {
		l.lowerCredential(credential)
	}
	for _, reservation := range intent.Reservations.All() {
		l.lowerReservation(reservation)
	}
	l.deriveResDepth()
	l.lowerPriority()
	l.mergeRawSettings(&l.cluster.Server, intent.Raw.Torque)
	l.mergeRawSettings(&l.cluster.Maui.Parameters, intent.Raw.Maui)
	l.mergeRawSections()
	if !isForSlurm {
		l.splitReservations()
	}
	l.lowerPartitions()
	l.removeUnmanagedComponents()
	if !l.isSlurmOnly {
		l.checkDaemonLimits()
	}
	l.Findings.Sort()
	return l.cluster, l.Findings
}

// mergeRawSettings applies the raw settings of block to settings, which lowering has derived. The value none unsets a setting,
// in any block. Another value replaces a derived one only if it is an override, and is otherwise reported as a conflict. It
// records each override in l.isOverride.
func (l *lowerer) mergeRawSettings(settings *policy.Settings, block []policy.RawSetting) {
	for _, raw := range block {
		derived := settings.Find(raw.Name)
		switch {
		case raw.Value == nil:
			settings.Unset(raw.Name)
		case derived != nil && !raw.Override:
			l.ReportConflict(errorlist.RuleConflict, raw.Range, diag.Related{Range: derived.Range, Message: "derived from this"},
				"change that line, or put this one in a torque override or maui override block", "the policy already sets %s", raw.Name)
		default:
			settings.Set(raw.Setting)
			if raw.Override {
				l.isOverride[raw.Range] = true
			}
		}
	}
}

// addSection appends settings, merged with a raw block, to the maui.cfg statement scope[name]. It creates no empty statement.
func (l *lowerer) addSection(scope schema.Scope, name string, location diag.Range, settings policy.Settings, block []policy.RawSetting) {
	l.mergeRawSettings(&settings, block)
	if len(settings) > 0 {
		section := l.cluster.Maui.GetOrCreateSection(scope, name, location)
		section.Settings = append(section.Settings, settings...)
	}
}

// mergeRawSections applies the raw statements. One that unsets every attribute removes its statement.
func (l *lowerer) mergeRawSections() {
	for _, raw := range l.intent.RawSections {
		section := l.cluster.Maui.GetOrCreateSection(raw.Scope, raw.Name, raw.Range)
		l.mergeRawSettings(&section.Settings, raw.Settings)
		if len(section.Settings) == 0 && len(raw.Settings) > 0 {
			l.cluster.Maui.Sections.Delete(section.Label())
		}
	}
}

// removeUnmanagedComponents clears the server's and Maui's configuration if the unmanaged key lists them, and reports
// the keys that would have set them. Unmanaged nodes stay in the cluster, with a warning for each class.
func (l *lowerer) removeUnmanagedComponents() {
	cluster := l.cluster
	if !cluster.LoadedComponents.Has(policy.ServerComponent) {
		l.reportUnmanagedSettings("server", cluster.Server, setting.Server.Managers.Name, setting.Server.Operators.Name)
		for _, queue := range cluster.Queues.All() {
			l.reportUnmanagedSettings("server", queue.Settings, setting.Queue.QueueType.Name, setting.Queue.Enabled.Name, setting.Queue.Started.Name)
		}
		cluster.Server = nil
		cluster.Queues = policy.OrderedMap[policy.Queue]{}
	}
	if !cluster.LoadedComponents.Has(policy.NodesComponent) {
		for _, class := range l.intent.Classes.All() {
			// Only a warning, because an imported qmgr fragment may name a few nodes without the full nodes file.
			l.AddFinding(diag.Finding{
				Rule:     errorlist.RuleConflict,
				Severity: diag.Warning,
				Range:    class.Range,
				Message:  "this is neither built nor applied while the policy does not manage nodes",
				Help:     "list every node, then remove nodes from unmanaged",
			})
		}
	}
	if !cluster.LoadedComponents.Has(policy.MauiComponent) {
		l.reportUnmanagedSettings("maui", cluster.Maui.Parameters, setting.Maui.ServerHost.Name, setting.Maui.Admin1.Name, setting.Maui.Admin2.Name)
		for _, section := range cluster.Maui.Sections.All() {
			l.reportUnmanagedSettings("maui", section.Settings, setting.RMCfg.Type.Name)
		}
		for _, reservation := range cluster.DatedReservations.All() {
			l.reportUnmanagedSettings("maui", policy.Settings{{Range: reservation.Range}})
		}
		cluster.Maui = policy.Maui{}
		cluster.DatedReservations = policy.OrderedMap[policy.DatedReservation]{}
	}
}

// reportUnmanagedSettings reports each setting that the policy sets explicitly: it has no Explanation, and is not in implicitNames.
func (l *lowerer) reportUnmanagedSettings(component string, settings policy.Settings, implicitNames ...string) {
	for _, s := range settings {
		if s.Explanation == "" && !slices.Contains(implicitNames, s.Name) {
			l.ReportConflict(errorlist.RuleConflict, s.Range, diag.Related{Range: l.intent.Site.Unmanaged.Range, Message: "listed as unmanaged here"},
				"remove this, or remove "+component+" from unmanaged", "this has no effect while the policy does not manage %s", component)
		}
	}
}
