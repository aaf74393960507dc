// Package export defines the model of a site that the export command prints and that site rules constrain.
// The json tags are the field names of both, so they are a stable interface.
package export

import "github.com/qpolicy/qpolicy/policy"

// Site is the whole model.
type Site struct {
	Cluster
	Queues       []Queue       `json:"queues"`
	NodeClasses  []NodeClass   `json:"node_classes"`
	Nodes        []Node        `json:"nodes"`
	Reservations []Reservation `json:"reservations"`
	Credentials  []Credential  `json:"credentials"`
}

// newEmptySite returns a site whose lists are not nil, so that JSON has [] instead of null.
func newEmptySite() *Site {
	return &Site{Queues: []Queue{}, NodeClasses: []NodeClass{}, Nodes: []Node{}, Reservations: []Reservation{}, Credentials: []Credential{}}
}

// Cluster holds the server-wide settings. A scope tag names the catalogue scopes that define the
// valid names in a Settings field.
type Cluster struct {
	DefaultQueue SourcedValue[string] `json:"default_queue"`
	Server       Settings             `json:"server" scope:"server"`
	Maui         struct {
		Parameters Settings  `json:"parameters" scope:"parameter"`
		Sections   []Section `json:"sections"`
	} `json:"maui"`
	MOM Settings `json:"mom" scope:"mom"`
	// These are set only for the native files of Slurm.
	Slurm  Settings `json:"slurm,omitzero" scope:"slurm.conf"`
	Cgroup Settings `json:"cgroup,omitzero" scope:"cgroup.conf"`
}

// Section is one XCFG object of maui.cfg, such as USERCFG[alice].
type Section struct {
	Statement string   `json:"statement"`
	Name      string   `json:"name"`
	Settings  Settings `json:"settings"`
}

// Queue is an execution queue, a routing queue, or a partition of Slurm.
type Queue struct {
	Name    SourcedValue[string] `json:"name"`
	Type    SourcedValue[string] `json:"type"`
	Enabled SourcedValue[bool]   `json:"enabled"`
	Started SourcedValue[bool]   `json:"started"`
	Max     Request              `json:"max"`
	Min     Request              `json:"min"`
	Default struct {
		Walltime SourcedValue[policy.Duration] `json:"walltime"`
		Memory   SourcedValue[Bytes]           `json:"memory"`
	} `json:"default"`
	Allow struct {
		Users  SourcedValue[[]string] `json:"users"`
		Groups SourcedValue[[]string] `json:"groups"`
	} `json:"allow"`
	Restricted SourcedValue[bool]     `json:"restricted"`
	To         SourcedValue[[]string] `json:"to"`
	NodeSummary
	Settings Settings `json:"settings" scope:"queue PartitionName"`
}

// Request is a queue's resources_max or resources_min.
type Request struct {
	Walltime SourcedValue[policy.Duration] `json:"walltime"`
	Nodes    SourcedValue[int64]           `json:"nodes"`
	Cores    SourcedValue[int64]           `json:"cores"`
	Memory   SourcedValue[Bytes]           `json:"memory"`
}

// NodeSummary describes the nodes of a queue or of a standing reservation.
type NodeSummary struct {
	NodeClasses SourcedValue[[]string] `json:"node_classes"`
	Features    SourcedValue[[]string] `json:"features"`
	NodeCount   SourcedValue[int64]    `json:"node_count"`
	GPUs        SourcedValue[int64]    `json:"gpus"`
}

// NodeClass is a group of similar nodes. Each size is the minimum over its nodes.
type NodeClass struct {
	Name      SourcedValue[string]   `json:"name"`
	NodeCount SourcedValue[int64]    `json:"node_count"`
	Cores     SourcedValue[int64]    `json:"cores"`
	GPUs      SourcedValue[int64]    `json:"gpus"`
	Memory    SourcedValue[Bytes]    `json:"memory"`
	Features  SourcedValue[[]string] `json:"features"`
	Queues    SourcedValue[[]string] `json:"queues"`
}

// Node is one host. Site rules see neither Class nor MemoryMB.
type Node struct {
	Name     SourcedValue[string]   `json:"name"`
	Class    string                 `json:"class,omitempty"`
	Cores    SourcedValue[int64]    `json:"cores"`
	MemoryMB int64                  `json:"memory_mb,omitempty"`
	Features SourcedValue[[]string] `json:"features"`
	State    SourcedValue[string]   `json:"state"` // offline, online, or "" if it is the operator's
	Note     SourcedValue[string]   `json:"note"`
	MOM      Settings               `json:"mom" scope:"mom"`
	Settings Settings               `json:"settings" scope:"node NodeName"`
}

// Reservation is a standing reservation, or one occurrence of a dated one.
type Reservation struct {
	Name      SourcedValue[string]          `json:"name"`
	Permanent SourcedValue[bool]            `json:"permanent"`
	Dated     SourcedValue[bool]            `json:"dated"`
	From      SourcedValue[string]          `json:"from"` // "2035-03-05 08:00"; "" unless Dated
	Until     SourcedValue[string]          `json:"until"`
	Length    SourcedValue[policy.Duration] `json:"length"` // Until - From
	Allow     struct {
		Users    SourcedValue[[]string] `json:"users"`
		Groups   SourcedValue[[]string] `json:"groups"`
		Accounts SourcedValue[[]string] `json:"accounts"`
		QOS      SourcedValue[[]string] `json:"qos"`
		Queues   SourcedValue[[]string] `json:"queues"`
	} `json:"allow"`
	NodeSummary
	Settings Settings `json:"settings" scope:"SRCFG"`
}

// Credential is a user, group, account or QOS that maui.cfg names, or an association or QOS of Slurm.
type Credential struct {
	Name     SourcedValue[string]  `json:"name"`
	Kind     SourcedValue[string]  `json:"kind"`
	Priority SourcedValue[int64]   `json:"priority"`
	Share    SourcedValue[float64] `json:"share"`
	Limit    struct {
		Jobs  SourcedValue[int64] `json:"jobs"`
		Cores SourcedValue[int64] `json:"cores"`
	} `json:"limit"`
	Settings Settings `json:"settings" scope:"USERCFG GROUPCFG ACCOUNTCFG QOSCFG"`
}
