package lift

import (
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// liftMOMs sets the top-level mom block and fills momByKey. It lifts no MOM configuration unless it can lift all of
// them completely, because build would write the files without the other lines.
func (l *lifter) liftMOMs() {
	configurations := []policy.Settings{l.cluster.MOM}
	for _, node := range l.cluster.Nodes.All() {
		if node.MOM.IsSet {
			configurations = append(configurations, node.MOM.Value)
		}
	}
	momByKey := map[string]*policy.MOMIntent{}
	for _, settings := range configurations {
		key := policy.FormatMOMKey(settings)
		if momByKey[key] != nil {
			continue
		}
		momByKey[key] = &policy.MOMIntent{}
		if !l.tryLiftMOM(momByKey[key], settings) {
			return
		}
	}
	l.momByKey = momByKey
	l.intent.MOM = l.getMOM(l.cluster.MOM)
}

// getMOM returns a copy of the lifted form of one of the cluster's MOM configurations. It is empty if liftMOMs lifted none.
func (l *lifter) getMOM(settings policy.Settings) policy.MOMIntent {
	if config := l.momByKey[policy.FormatMOMKey(settings)]; config != nil {
		return config.Clone()
	}
	return policy.MOMIntent{}
}

// tryLiftMOM copies settings to config, and returns whether the language accepts all of them. If they lack $pbsserver, it adds
// "pbsserver = none", so that lowering derives none.
func (l *lifter) tryLiftMOM(config *policy.MOMIntent, settings policy.Settings) bool {
	block := l.builder.BindBlock(config)
	for i, s := range settings {
		name, isDirective := strings.CutPrefix(s.Name, "$")
		if isDirective && !block.TryCopySetting(name, &settings[i]) || !isDirective && !block.TrySetNested("resources", &settings[i]) {
			return false
		}
		config.Settings[i].ItemRanges = s.ItemRanges
	}
	if len(settings) > 0 && !setting.MOM.Pbsserver.IsSet(settings) {
		config.Settings = append(config.Settings, newUnsetSetting(setting.MOM.Pbsserver.Name))
	}
	return true
}
