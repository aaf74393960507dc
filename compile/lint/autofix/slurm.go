package autofix

import (
	"fmt"
	"slices"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// findSlurmChanges returns a hazard for each setting that differs, except UnkillableStepTimeout and a defunct or removed
// setting that is deleted. It returns a single hazard if the number of records, or the dump, differs. The reader already gives
// a line that stops a daemon its evident meaning, so an edit that only lets the daemon start changes no setting.
func findSlurmChanges(original, edited *slurm.Cluster) []hazard {
	var hazards []hazard
	originalSettings, editedSettings := listSlurmSettings(original), listSlurmSettings(edited)
	if len(originalSettings) != len(editedSettings) || getDumpText(&original.Database) != getDumpText(&edited.Database) {
		return []hazard{{reason: "it changes the records of the site"}}
	}
	for i, after := range editedSettings {
		before := originalSettings[i]
		for _, item := range after.settings {
			if item.Name == setting.Slurm.UnkillableStepTimeout.Name { // it only delays the draining of a node
				continue
			}
			if earlier := before.settings.Find(item.Name); earlier == nil || !policy.AreEqual(earlier.Value, item.Value) {
				hazards = append(hazards, hazard{reason: fmt.Sprintf("it puts %s=%s into effect", item.Name, item.Value), sources: []diag.Range{item.Range}})
			}
		}
		for _, item := range before.settings {
			if entry := schema.Lookup(before.scope, item.Name); !after.settings.Has(item.Name) && entry.Until == "" && entry.IgnoredSince == "" {
				hazards = append(hazards, hazard{reason: "it unsets " + item.Name})
			}
		}
	}
	return hazards
}

// scopedSettings is the settings of one record or file.
type scopedSettings struct {
	scope    schema.Scope
	settings policy.Settings
}

// listSlurmSettings returns the settings of every file and record. Except in gres.conf and for a switch, the names of a record
// are one more setting.
func listSlurmSettings(cluster *slurm.Cluster) []scopedSettings {
	list := []scopedSettings{
		{scope: schema.SlurmConf, settings: cluster.Parameters},
		{scope: schema.SlurmCgroup, settings: cluster.CgroupParameters},
		{scope: schema.SlurmDBD, settings: cluster.DBDParameters},
	}
	addRecord := func(scope schema.Scope, names policy.List, location diag.Range, settings policy.Settings) {
		list = append(list, scopedSettings{scope: scope, settings: append(slices.Clip(settings), policy.Setting{Name: string(scope), Value: names, Range: location})})
	}
	for _, record := range cluster.Nodes {
		addRecord(schema.SlurmNode, record.Names, record.Range, record.Settings)
	}
	for _, record := range cluster.NodeSets {
		addRecord(schema.SlurmNodeSet, policy.List{record.Name}, record.Range, record.Settings)
	}
	for _, record := range cluster.Partitions {
		addRecord(schema.SlurmPartition, policy.List{record.Name}, record.Range, record.Settings)
	}
	for _, record := range cluster.GresRecords {
		list = append(list, scopedSettings{scope: schema.SlurmGres, settings: record.Settings})
	}
	for _, record := range cluster.Switches {
		list = append(list, scopedSettings{scope: schema.SlurmTopology, settings: record.Settings})
	}
	for _, record := range cluster.OtherRecords {
		addRecord(record.Scope, policy.List{record.Name}, record.Range, record.Settings)
	}
	return list
}

// getDumpText returns the text of the file from which the database was read, or "" if it has no record.
func getDumpText(database *slurm.Database) string {
	switch {
	case len(database.QOS) > 0 && database.QOS[0].Range.IsValid():
		return database.QOS[0].Range.File.Text
	case len(database.Associations) > 0 && database.Associations[0].Range.IsValid():
		return database.Associations[0].Range.File.Text
	}
	return ""
}
