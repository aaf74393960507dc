package filtercache

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Read decodes a digest, which may begin with comment lines.
func Read(text []byte) (*policy.Cluster, error) {
	for bytes.HasPrefix(text, []byte("#")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	var stored storedCluster
	if err := json.Unmarshal(text, &stored); err != nil {
		return nil, fmt.Errorf("invalid or truncated digest: %w", err)
	}
	if stored.Format != formatVersion {
		return nil, fmt.Errorf("digest has format %d; this release reads format %d", stored.Format, formatVersion)
	}
	table, err := decodeSettingTable(stored.Settings)
	if err != nil {
		return nil, err
	}
	return table.decodeCluster(&stored)
}

// settingTable is storedCluster.Settings, decoded.
type settingTable []policy.Setting

func decodeSettingTable(stored []storedSetting) (settingTable, error) {
	table := make(settingTable, len(stored))
	for i, setting := range stored {
		value, err := decodeValue(setting.Type, setting.Value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting.Name, err)
		}
		table[i] = policy.Setting{Name: setting.Name, Value: value}
	}
	return table, nil
}

// decodeCluster returns the cluster of stored, whose setting indexes refer to t. Objects of one group share a settings slice.
// It fails for an index out of range or an invalid size unit.
func (t settingTable) decodeCluster(stored *storedCluster) (*policy.Cluster, error) {
	cluster := &policy.Cluster{
		LoadedComponents: decodeComponents(stored.Components),
		Version:          policy.Version{Number: stored.TorqueVersion},
		BuildLimits:      policy.BuildLimits(stored.BuildLimits),
		HidesProcct:      stored.HidesProcct,
		Nodes:            policy.NewOrderedMap[policy.Node](countObjects(stored.Nodes)),
	}
	cluster.Maui.Sections = policy.NewOrderedMap[policy.Section](countObjects(stored.Sections))
	var serverErr, parametersErr error
	cluster.Server, serverErr = t.resolveIndexes(stored.Server)
	cluster.Maui.Parameters, parametersErr = t.resolveIndexes(stored.Parameters)
	queuesErr := t.visitObjects(stored.Queues, func(o object) {
		cluster.Queues.Put(o.name, &policy.Queue{Name: o.name, Settings: o.settings})
	})
	nodesErr := t.visitObjects(stored.Nodes, func(o object) {
		cluster.Nodes.Put(o.name, &policy.Node{Name: o.name, Settings: o.settings, Memory: o.memory})
	})
	sectionsErr := t.visitObjects(stored.Sections, func(o object) {
		section := &policy.Section{Scope: o.scope, Name: o.name, Settings: o.settings}
		cluster.Maui.Sections.Put(section.Label(), section)
	})
	if err := errors.Join(serverErr, parametersErr, queuesErr, nodesErr, sectionsErr); err != nil {
		return nil, err
	}
	return cluster, nil
}

// resolveIndexes returns the settings at indexes, or an error if an index is out of range.
func (t settingTable) resolveIndexes(indexes []int) (policy.Settings, error) {
	settings := make(policy.Settings, len(indexes))
	for i, index := range indexes {
		if index < 0 || index >= len(t) {
			return nil, fmt.Errorf("setting index %d is out of range: the digest has %d settings", index, len(t))
		}
		settings[i] = t[index]
	}
	return settings, nil
}

// object is one decoded member of a storedGroup. The members of a group share their settings slice.
type object struct {
	scope    schema.Scope
	name     string
	memory   policy.Size
	settings policy.Settings
}

// visitObjects calls visit for each name in groups, and stops at the first invalid group. The objects of a group share one settings slice.
func (t settingTable) visitObjects(groups []storedGroup, visit func(object)) error {
	for _, group := range groups {
		settings, err := t.resolveIndexes(group.Settings)
		if err != nil {
			return err
		}
		memory, err := decodeSize(group.Memory)
		if err != nil {
			return err
		}
		for _, name := range group.Names {
			visit(object{scope: schema.Scope(group.Scope), name: name, memory: memory, settings: settings})
		}
	}
	return nil
}

func countObjects(groups []storedGroup) int {
	count := 0
	for _, group := range groups {
		count += len(group.Names)
	}
	return count
}
