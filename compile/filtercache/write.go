package filtercache

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Write encodes a cluster as a digest, the JSON file that the submit filter reads. Secrets in Maui's settings are withheld.
// Source ranges, run-time state, MOM configurations and dated reservations are not stored. The output is deterministic.
func Write(cluster *policy.Cluster) (string, error) {
	table := &settingInterner{indexes: map[settingKey]int{}}
	stored := storedCluster{
		Format:        formatVersion,
		Components:    encodeComponents(cluster.LoadedComponents),
		TorqueVersion: cluster.Version.Number,
		BuildLimits:   storedBuildLimits(cluster.BuildLimits),
		HidesProcct:   cluster.HidesProcct,
		Server:        table.internSettings(cluster.Server),
		Parameters:    table.internSettings(withholdSecrets(cluster.Maui.Parameters)),
	}
	for _, queue := range cluster.Queues.All() {
		group := storedGroup{Settings: table.internSettings(queue.Settings)}
		stored.Queues = appendObject(stored.Queues, queue.Name, group)
	}
	for _, node := range cluster.Nodes.All() {
		group := storedGroup{Memory: encodeSize(node.Memory), Settings: table.internSettings(node.Settings)}
		stored.Nodes = appendObject(stored.Nodes, node.Name, group)
	}
	stored.Sections = encodeSections(cluster.Maui.Sections.All(), table)
	stored.Settings = table.settings
	text, err := json.MarshalIndent(stored, "", "") // one item on each line, for readable diffs
	return string(text) + "\n", errors.Join(table.err, err)
}

// encodeSections returns the stored groups of sections, and adds their settings to table, without secrets. Adjacent equal
// sections share a group. USERCFG sections are numerous and their order has no effect, so each joins the first group with equal
// settings, adjacent or not. Only RMCFG, AMCFG and SCHEDCFG are searched for secrets.
func encodeSections(sections []*policy.Section, table *settingInterner) []storedGroup {
	var groups []storedGroup
	userGroupIndexes := map[string]int{}
	for _, section := range sections {
		settings := section.Settings
		if section.Scope == schema.RMCfg || section.Scope == schema.AMCfg || section.Scope == schema.SchedCfg {
			settings = withholdSecrets(settings)
		}
		group := storedGroup{Scope: string(section.Scope), Settings: table.internSettings(settings)}
		if section.Scope != schema.UserCfg {
			groups = appendObject(groups, section.Name, group)
			continue
		}
		key := fmt.Sprint(group.Settings)
		if index, found := userGroupIndexes[key]; found {
			groups[index].Names = append(groups[index].Names, section.Name)
			continue
		}
		groups = appendObject(groups, section.Name, group)
		userGroupIndexes[key] = len(groups) - 1
	}
	return groups
}

// withholdSecrets returns a copy of settings with a placeholder for each value that contains a key or a password,
// because every user can read a digest.
func withholdSecrets(settings policy.Settings) policy.Settings {
	settings = slices.Clone(settings)
	for i, setting := range settings {
		if secret.Contains(setting.Name + "=" + setting.Value.String()) {
			settings[i].Value = policy.Text(secret.Placeholder)
		}
	}
	return settings
}

// appendObject adds name to the last group if that has the attributes of group, and else to a new one.
func appendObject(groups []storedGroup, name string, group storedGroup) []storedGroup {
	if len(groups) == 0 || !haveSameAttributes(&groups[len(groups)-1], &group) {
		groups = append(groups, group)
	}
	last := &groups[len(groups)-1]
	last.Names = append(last.Names, name)
	return groups
}

// haveSameAttributes reports whether two groups are equal except for their names.
func haveSameAttributes(a, b *storedGroup) bool {
	return a.Scope == b.Scope && a.Memory == b.Memory && slices.Equal(a.Settings, b.Settings)
}

// settingInterner builds storedCluster.Settings.
type settingInterner struct {
	settings []storedSetting
	indexes  map[settingKey]int
	err      error
}

type settingKey struct{ name, typeName, value string }

// internSettings adds the settings that are new to the table, and returns the index of each setting. An encoding error is added to t.err.
func (t *settingInterner) internSettings(settings policy.Settings) []int {
	indexes := []int{}
	for _, setting := range settings {
		stored, err := encodeSetting(setting)
		t.err = errors.Join(t.err, err)
		key := settingKey{name: stored.Name, typeName: stored.Type, value: string(stored.Value)}
		index, found := t.indexes[key]
		if !found {
			index = len(t.settings)
			t.indexes[key] = index
			t.settings = append(t.settings, stored)
		}
		indexes = append(indexes, index)
	}
	return indexes
}
