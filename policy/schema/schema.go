// Package schema is the catalogue of Torque, Maui and Slurm settings: type, values, default, release range,
// whether the daemon acts on it, and whether the engine models it.
// The policy language, the native readers, the engine and the reference pages all read it.
//
// The catalogue is written in CUE, beside this file. Evaluating it takes longer than a whole run of
// check, so go generate validates it and compiles it to the tables of catalogue.go.
package schema

import (
	"slices"
	"strings"
)

//go:generate go run ./compiler

// Scope is the kind of object that a setting belongs to.
type Scope string

// Torque's scopes. Resource names follow "resources_max." and its like, and qsub's -l.
const (
	Server   Scope = "server"
	Queue    Scope = "queue"
	Node     Scope = "node"
	Resource Scope = "resource"
)

// MOM is the scope of pbs_mom's config. Its names begin with "$".
const MOM Scope = "mom"

// Maui's scopes: the top level of maui.cfg, then its statements.
const (
	Parameter  Scope = "parameter"
	UserCfg    Scope = "USERCFG"
	GroupCfg   Scope = "GROUPCFG"
	AccountCfg Scope = "ACCOUNTCFG"
	QOSCfg     Scope = "QOSCFG"
	ClassCfg   Scope = "CLASSCFG"
	SysCfg     Scope = "SYSCFG"
	NodeCfg    Scope = "NODECFG"
	SRCfg      Scope = "SRCFG"
	RMCfg      Scope = "RMCFG"
	SchedCfg   Scope = "SCHEDCFG"
	AMCfg      Scope = "AMCFG"
)

// Slurm's scopes: the top level of slurm.conf, its lines for records, and the other files.
const (
	SlurmConf        Scope = "slurm.conf"
	SlurmNode        Scope = "NodeName"
	SlurmPartition   Scope = "PartitionName"
	SlurmNodeSet     Scope = "NodeSet"
	SlurmDownNodes   Scope = "DownNodes"
	SlurmPowerAction Scope = "PowerAction"
	SlurmFrontend    Scope = "FrontendName"
	SlurmGres        Scope = "gres.conf"
	SlurmCgroup      Scope = "cgroup.conf"
	SlurmTopology    Scope = "topology.conf"
	SlurmDBD         Scope = "slurmdbd.conf"
)

// The scopes of Slurm's database. The catalogue has no entries for them: sacctmgr's reader defines their options.
const (
	SlurmQOS         Scope = "QOS"
	SlurmAssociation Scope = "association"
)

// IsSlurmDatabase reports whether the scope is a kind of record of Slurm's database.
func (s Scope) IsSlurmDatabase() bool { return s == SlurmQOS || s == SlurmAssociation }

// SlurmScopes lists Slurm's scopes, which are no part of a Torque and Maui cluster.
var SlurmScopes = slices.Concat([]Scope{SlurmConf}, SlurmRecordScopes, []Scope{SlurmGres, SlurmCgroup, SlurmTopology, SlurmDBD})

// SlurmRecordScopes lists the kinds of record in slurm.conf. Each is named after the key that starts its line.
var SlurmRecordScopes = []Scope{SlurmNode, SlurmPartition, SlurmNodeSet, SlurmDownNodes, SlurmPowerAction, SlurmFrontend}

// FindSlurmRecord returns the scope of a line of slurm.conf whose first key is key, in any letter case, such as NodeName. It
// returns "" if key starts no record.
func FindSlurmRecord(key string) Scope {
	for _, scope := range SlurmRecordScopes {
		if len(key) == len(scope) && strings.EqualFold(key, string(scope)) {
			return scope
		}
	}
	return ""
}

// IsSlurmRecord reports whether the scope is one of SlurmRecordScopes.
func (s Scope) IsSlurmRecord() bool { return slices.Contains(SlurmRecordScopes, s) }

// IsSlurm reports whether the scope is one of SlurmScopes, those of Slurm's files. It is false for the scopes of Slurm's
// database.
func (s Scope) IsSlurm() bool { return slices.Contains(SlurmScopes, s) }

// Scopes lists every scope of Torque and Maui, in the order of the reference pages.
var Scopes = []Scope{
	Server, Queue, Node, Resource, MOM, Parameter,
	UserCfg, GroupCfg, AccountCfg, QOSCfg, ClassCfg, SysCfg, NodeCfg, SRCfg, RMCfg, SchedCfg, AMCfg,
}

// IsTorque reports whether the scope is one of pbs_server's.
func (s Scope) IsTorque() bool { return s == Server || s == Queue || s == Node || s == Resource }

// IsCredential reports whether the scope takes the attributes common to Maui's credentials.
func (s Scope) IsCredential() bool {
	return s == UserCfg || s == GroupCfg || s == AccountCfg || s == QOSCfg || s == ClassCfg || s == SysCfg
}

// Type is how a daemon reads a setting's value. Types without a constant here are read as text.
type Type string

// The types that are read as something other than text.
const (
	Integer         Type = "integer"
	Float           Type = "float"
	Boolean         Type = "boolean"
	Time            Type = "time"
	Size            Type = "size"
	Enum            Type = "enum"
	StringList      Type = "string-list"
	WordList        Type = "word-list"
	NameList        Type = "name-list"
	FlagList        Type = "flag-list"
	RegexList       Type = "regex-list"
	GRESList        Type = "gres-list"
	ResourceList    Type = "resource-list"
	RequestList     Type = "request-list"
	AttributeList   Type = "attribute-list"
	Limit           Type = "limit"
	FairshareTarget Type = "fairshare-target"
	ACL             Type = "acl"
	Expression      Type = "expression"
)

// The text types whose syntax Torque validates.
const (
	CPUFrequency Type = "cpu-frequency"
	UTCTime      Type = "utc-time"
)

// The types that only Slurm has.
const (
	Seconds   Type = "seconds"
	Minutes   Type = "minutes"
	SlurmTime Type = "slurm-time"
	Megabytes Type = "megabytes"
	Port      Type = "port"
	PortRange Type = "port-range"
	Plugin    Type = "plugin"
	Count     Type = "count" // an integer with an optional suffix, K to P
)

// Effect says whether a daemon acts on a setting that it accepts.
type Effect string

// The effects.
const (
	Effective     Effect = ""
	NoEffect      Effect = "no"
	Partly        Effect = "partly"
	NotWithTorque Effect = "not-with-torque"
)

// Setting is one entry of the catalogue.
type Setting struct {
	Scope       Scope    `json:"-"`
	Name        string   `json:"-"` // as the daemon prints it
	Type        Type     `json:"type"`
	Values      []string `json:"values"`       // of an enum or flag list
	Syntax      string   `json:"syntax"`       // description of any other type's syntax
	Default     string   `json:"default"`      // in the daemon's syntax
	DefaultNote string   `json:"default_note"` // what the default means
	Effect      Effect   `json:"effect"`
	Note        string   `json:"note"`

	Index   string `json:"index"`    // what NAME[x] selects: "partition", "name", or "" if it takes no index
	AliasOf string `json:"alias_of"` // the current name of a deprecated one

	ReadOnly  bool   `json:"read_only"`
	Refused   string `json:"refused"`    // the error with which qmgr rejects it in a default build
	QueueType string `json:"queue_type"` // "execution" or "route", if only that type of queue accepts it
	Since     string `json:"since"`      // the first release that has it; "" if all do
	Until     string `json:"until"`      // the last release that has it; "" if all later ones do
	Sorted    bool   `json:"sorted"`     // pbs_server sorts the list and removes duplicates
	Role      string `json:"role"`       // the privilege needed to set it

	// AbsentIn lists the releases after Since that lack the setting, because they branched off earlier.
	AbsentIn []string `json:"absent_in"`
	// DefaultSince replaces Default from each of these releases on. Read both through policy.Version.GetDefault.
	DefaultSince map[string]string `json:"default_since"`

	// IgnoredSince is the first release of Slurm that accepts the setting and ignores it.
	IgnoredSince string `json:"ignored_since"`
	// Bits is the width of the unsigned integer that Slurm parses the value into, or 0 if it reads a string.
	Bits int `json:"bits"`
	// NotInherited means that a Slurm record does not take the value from a DEFAULT line.
	NotInherited bool `json:"not_inherited"`
	// Min and Max bound the values with which a Slurm daemon starts. 0 is no bound.
	Min int `json:"min"`
	Max int `json:"max"`
	// ValueReleases restricts some of Values to a range of Slurm's releases. The Values of a string list are
	// the names of its options, with "=" after one that takes a value.
	ValueReleases []ValueReleases `json:"value_releases"`
	// IsLenient means that a Slurm daemon ignores a word that is not among Values. Otherwise it exits.
	IsLenient bool `json:"lenient"`
	// RepeatableSince is the first release of Slurm in which a second line adds a value, and does not replace the first.
	RepeatableSince string `json:"repeatable_since"`

	Support Support  `json:"support"`
	Affects []Impact `json:"affects"` // what a change of its value can change
	// ModelledValues restricts Modelled to these values, list items or PRIORITYF variables. Empty means all.
	ModelledValues []string `json:"modelled_values"`
	// ModelledWithIndex extends Modelled to NAME[x] although Index is "partition".
	ModelledWithIndex bool `json:"modelled_with_index"`
	// NotModelledIn lists the analyses for which a value other than the default is unsupported, whatever Support says.
	NotModelledIn []Analysis `json:"not_modelled_in"`
	// ValuesNotModelledInRun lists the modelled values that are unsupported in LiveScheduling.
	ValuesNotModelledInRun []string `json:"values_not_modelled_in_run"`
	// VerdictValues lists the values that can change a verdict, of a setting whose Affects lacks Verdict.
	VerdictValues []string `json:"verdict_values"`
	// RestrictsOnly means that an unsupported value can reorder, delay or block a job, but cannot make
	// a job runnable. A "can never run" verdict therefore holds without modelling it.
	RestrictsOnly bool `json:"restricts_only"`
}

// ValueReleases is the inclusive range of releases that have some values of a setting. "" is no bound.
type ValueReleases struct {
	Values []string `json:"values"`
	Since  string   `json:"since"`
	Until  string   `json:"until"`
}

// GetValueReleases returns the first and the last release of Slurm in which the setting accepts value, one of its Values. ""
// is no bound.
func (s *Setting) GetValueReleases(value string) (since, until string) {
	for _, releases := range s.ValueReleases {
		if slices.Contains(releases.Values, value) {
			return releases.Since, releases.Until
		}
	}
	return "", ""
}

// HasNoEffect reports whether the daemons ignore the setting on a Torque and Maui cluster.
func (s *Setting) HasNoEffect() bool { return s.Effect == NoEffect || s.Effect == NotWithTorque }

// UnsupportedSetting describes a name that is common in configuration files but unknown to Maui.
type UnsupportedSetting struct {
	Key     string `json:"-"`       // "scope NAME", or "scope NAME VALUE"
	Moab    bool   `json:"moab"`    // it is a Moab setting
	Instead string `json:"instead"` // the closest Maui equivalent, if there is one
}
