package lift

import (
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/rawsetting"
	"github.com/qpolicy/qpolicy/compile/lower"
	"github.com/qpolicy/qpolicy/compile/native/maui"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// addRawSettings lowers the intent, and adds a raw setting for each difference from the cluster. The derived settings
// of queues, reservations and parameters depend on the raw settings of the scopes before them, so each gets a later
// pass. Finally it sets partition_order, and marks the raw settings that must be overrides.
func (l *lifter) addRawSettings() {
	l.addResourceManagers()
	dependentScopes := []schema.Scope{schema.Queue, schema.SRCfg, schema.Parameter}
	lowered, findings := lower.ToCluster(l.intent)
	differences := clusterdiff.Compare(lowered, l.cluster)
	for pass := range len(dependentScopes) + 1 {
		isModified := false
		for _, difference := range differences {
			if difference.Scope != policy.DatedReservationScope && slices.Index(dependentScopes, difference.Scope)+1 == pass {
				l.resolveDifference(difference)
				isModified = true
			}
		}
		if isModified {
			lowered, findings = lower.ToCluster(l.intent)
			differences = clusterdiff.Compare(lowered, l.cluster)
		}
	}
	l.liftPartitionOrder(lowered)
	l.markOverrides(findings)
}

// liftPartitionOrder sets partition_order to the cluster's order, unless the nodes alone determine it. lowered is the intent so
// far, lowered. No other declaration may determine the order, because those can be reordered in a policy. It sets nothing for
// fewer than two partitions.
func (l *lifter) liftPartitionOrder(lowered *policy.Cluster) {
	order := l.cluster.ListPartitions()
	isDeterminedByNodes := len(lowered.Maui.ListDeclaredPartitions()) < 2 &&
		len(order) == l.builder.CountPartitions() &&
		slices.Equal(lowered.ListPartitions(), order)
	if len(order) > 1 && !isDeterminedByNodes {
		l.builder.BindBlock(&l.intent.Site).TrySetNames("partition_order", &policy.Setting{}, order...)
	}
}

// addResourceManagers adds a raw RMCFG statement for each one of the cluster that is empty, or has a TYPE and another
// name than lowering would derive. Lowering then derives no RMCFG of its own.
func (l *lifter) addResourceManagers() {
	derivedName := hostlist.TrimDomain(string(l.intent.Site.Server.Value))
	for _, section := range l.cluster.Maui.ListSections(schema.RMCfg) {
		if managerType := setting.RMCfg.Type.Find(section.Settings); managerType != nil && section.Name != derivedName {
			l.resolveDifference(clusterdiff.Difference{Kind: clusterdiff.Changed, Scope: section.Scope, Object: section.Name, New: managerType})
		} else if len(section.Settings) == 0 {
			l.getOrCreateRawSection(objectKey{scope: section.Scope, name: section.Name})
		}
	}
}

// newUnsetSetting returns "name = none".
func newUnsetSetting(name string) policy.RawSetting { return policy.RawSetting{Name: name} }

// resolveDifference adds the raw setting or statement that removes one difference, whose Old side is the lowered intent and
// whose New side is the cluster. It ignores differences of order, next_job_number, and an attribute that lowering adds to a
// QOS.
func (l *lifter) resolveDifference(difference clusterdiff.Difference) {
	object := objectKey{scope: difference.Scope, name: difference.Object}
	isMaui := !object.scope.IsTorque()
	isEmptyStatement := isMaui && len(l.cluster.Maui.GetSettings(object.scope, object.name)) == 0
	switch {
	case difference.Kind == clusterdiff.Added && isEmptyStatement:
		l.getOrCreateRawSection(object)
	case difference.Kind == clusterdiff.Removed && isMaui:
		l.removeDerivedSection(object)
	case difference.Kind != clusterdiff.Changed:
	case difference.New == nil && object.scope == schema.QOSCfg:
		// Lowering omits the PRIORITY that declares a QOS once the QOS has a raw setting.
	case difference.New == nil:
		if object.scope == schema.ClassCfg && isEmptyStatement {
			l.getOrCreateRawSection(object)
		}
		l.appendRawSetting(object, newUnsetSetting(difference.Old.Name))
	case difference.New.Name == setting.Server.NextJobNumber.Name:
		// Applying the policy later would reset the job counter.
	default:
		isOverride := difference.Old != nil || l.hasReservationOverflow && difference.New.Name == setting.SRCfg.Depth.Name
		l.appendRawSetting(object, newRawSetting(object.scope, *difference.New, isOverride))
	}
}

// removeDerivedSection keeps lowering from deriving a maui.cfg statement that the cluster lacks: it adds the raw setting TYPE =
// none for an RMCFG, or PLIST = none for a queue's CLASSCFG. It ignores any other statement.
func (l *lifter) removeDerivedSection(object objectKey) {
	if object.scope == schema.RMCfg {
		l.getOrCreateRawSection(object).Settings = []policy.RawSetting{newUnsetSetting(setting.RMCfg.Type.Name)}
	} else if queue := l.intent.Queues.Get(object.name); object.scope == schema.ClassCfg && queue != nil {
		queue.Raw.Maui = append(queue.Raw.Maui, newUnsetSetting(setting.Credential.PList.Name))
	}
}

// appendRawSetting adds raw to the raw block of object's declaration, or to a raw statement if it has none.
func (l *lifter) appendRawSetting(object objectKey, raw policy.RawSetting) {
	queue := l.intent.Queues.Get(object.name)
	reservation := l.intent.Reservations.Get(object.name)
	var block *[]policy.RawSetting
	switch {
	case object.scope == schema.Server:
		block = &l.intent.Raw.Torque
	case object.scope == schema.Parameter:
		block = &l.intent.Raw.Maui
	case object.scope == schema.Queue:
		block = &queue.Raw.Torque
	case object.scope == schema.ClassCfg && queue != nil:
		block = &queue.Raw.Maui
	case object.scope == schema.SRCfg && reservation != nil:
		block = &reservation.Raw.Maui
	case l.credentials[object] != nil:
		block = &l.credentials[object].Raw.Maui
	default:
		block = &l.getOrCreateRawSection(object).Settings
	}
	*block = append(*block, raw)
}

// getOrCreateRawSection returns the raw maui.cfg statement of object, and adds an empty one to the intent on first use.
func (l *lifter) getOrCreateRawSection(object objectKey) *policy.RawSection {
	if section := l.rawSections[object]; section != nil {
		return section
	}
	section := &policy.RawSection{Scope: object.scope, Name: object.name, Range: l.builder.SyntheticRange}
	if original := l.cluster.Maui.FindSection(object.scope, object.name); original != nil {
		section.Range = l.ensureRange(original.Range)
	}
	l.rawSections[object] = section
	l.intent.RawSections = append(l.intent.RawSections, section)
	return section
}

// newRawSetting copies a setting for a raw block. It is an override if isOverride is true, or if Maui misparses its value.
func newRawSetting(scope schema.Scope, original policy.Setting, isOverride bool) policy.RawSetting {
	original.Explanation = ""
	name, _, _ := strings.Cut(original.Name, "[")
	entry := schema.Lookup(scope, name)
	if isOverride || scope.IsTorque() || entry == nil {
		return policy.RawSetting{Setting: original, Override: isOverride}
	}
	text := original.Value.String()
	switch value := original.Value.(type) {
	case policy.List:
		text = rawsetting.JoinNativeList(entry, value)
	case policy.Size:
		text = fmt.Sprintf("%dM", value.MB())
	}
	_, err := maui.ParseValue(entry, text)
	return policy.RawSetting{Setting: original, Override: err != nil}
}

// markOverrides sets Override on each raw setting of the intent at which findings, those of lowering, have an error. The site
// does have such a setting, so the policy must accept it.
func (l *lifter) markOverrides(findings diag.Findings) {
	hasError := map[diag.Range]bool{}
	for _, finding := range findings {
		if finding.Severity == diag.Error {
			hasError[finding.Range] = true
		}
	}
	if len(hasError) == 0 {
		return
	}
	for _, block := range listRawBlocks(l.intent) {
		for i, raw := range block {
			if raw.Value != nil && (hasError[raw.Range] || slices.ContainsFunc(raw.ItemRanges, func(item diag.Range) bool { return hasError[item] })) {
				block[i].Override = true
			}
		}
	}
}

// listRawBlocks returns the torque and maui blocks of everything except nodes.
func listRawBlocks(intent *policy.Intent) [][]policy.RawSetting {
	blocks := [][]policy.RawSetting{intent.Raw.Torque, intent.Raw.Maui}
	for _, queue := range intent.Queues.All() {
		blocks = append(blocks, queue.Raw.Torque, queue.Raw.Maui)
	}
	for _, reservation := range intent.Reservations.All() {
		blocks = append(blocks, reservation.Raw.Maui)
	}
	for _, credential := range intent.Credentials {
		blocks = append(blocks, credential.Raw.Maui)
	}
	for _, section := range intent.RawSections {
		blocks = append(blocks, section.Settings)
	}
	return blocks
}
