// Package filtercache reads and writes site.digest: a compiled cluster in a form that loads in a few
// milliseconds, for the submit filter, which runs at every qsub. A digest has the settings that the
// engine reads, and no source ranges.
//
// A digest stays on the submit hosts across upgrades of the binary. The types in format.go and
// value.go therefore define the file completely: no type of another package is serialized.
package filtercache

import (
	"encoding/json"

	"github.com/qpolicy/qpolicy/policy"
)

// Extension is the file name extension of a digest.
const Extension = ".digest"

const formatVersion = 1

// storedCluster is the JSON document that follows the comment lines. Each distinct setting is stored
// once, in Settings. The other fields refer to settings by their index there.
type storedCluster struct {
	Format        int               `json:"format"`
	Components    uint8             `json:"known"` // see componentBits
	TorqueVersion string            `json:"torque"`
	HidesProcct   bool              `json:"hides_procct"`
	Settings      []storedSetting   `json:"settings"`
	Server        []int             `json:"server"`
	Parameters    []int             `json:"parameters"`
	Queues        []storedGroup     `json:"queues"`
	Nodes         []storedGroup     `json:"nodes"`
	Sections      []storedGroup     `json:"sections"`
	BuildLimits   storedBuildLimits `json:"build_limits,omitzero"`
}

// storedBuildLimits holds the sizes of Maui's compile-time tables. An absent size is that of a default build.
type storedBuildLimits struct {
	Queues               int `json:"queues,omitzero"`
	Nodes                int `json:"nodes,omitzero"`
	Features             int `json:"features,omitzero"`
	Partitions           int `json:"partitions,omitzero"`
	QOS                  int `json:"qos,omitzero"`
	Users                int `json:"users,omitzero"`
	StandingReservations int `json:"standing_reservations,omitzero"`
	Jobs                 int `json:"jobs,omitzero"`
	Reservations         int `json:"reservations,omitzero"`
	TasksPerJob          int `json:"tasks_per_job,omitzero"`
	NodesPerJob          int `json:"nodes_per_job,omitzero"`
}

// storedGroup is a list of objects that differ only in name.
type storedGroup struct {
	Scope    string     `json:"scope,omitzero"` // the maui.cfg statement, such as USERCFG
	Names    []string   `json:"names"`
	Memory   storedSize `json:"memory,omitzero"`
	Settings []int      `json:"settings"`
}

// storedSetting is one setting. Type selects the JSON type of Value; see encodeValue.
type storedSetting struct {
	Name  string          `json:"name"`
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// componentBits lists the components by their bit index in storedCluster.Components.
var componentBits = [...]policy.ComponentSet{
	policy.ServerComponent,
	policy.NodesComponent,
	policy.MauiComponent,
	policy.MOMComponent,
	policy.NodeStatusComponent,
	policy.CompleteServerComponent,
}

// encodeComponents returns the bit mask of components, in the order of componentBits.
func encodeComponents(components policy.ComponentSet) uint8 {
	var bits uint8
	for index, component := range componentBits {
		if components.Has(component) {
			bits |= 1 << index
		}
	}
	return bits
}

// decodeComponents returns the components of a bit mask in the order of componentBits.
func decodeComponents(bits uint8) policy.ComponentSet {
	var components policy.ComponentSet
	for index, component := range componentBits {
		if bits&(1<<index) != 0 {
			components |= component
		}
	}
	return components
}
