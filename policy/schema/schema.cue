// The schema of the catalogue. Every definition is closed, so a misspelled field or scope is an error.
// The Go type Setting documents the fields.
package schema

#Type: "integer" | "float" | "boolean" | "time" | "size" | "string" | "name" | "enum" |
	"string-list" | "word-list" | "name-list" | "flag-list" | "regex-list" | "gres-list" |
	"resource-list" | "attribute-list" | "request-list" | "job-list" |
	"limit" | "fairshare-target" | "acl" | "expression" | "credential" | "gres" | "host-port" | "url" |
	"node-spec" | "node-state" | "node-type" | "power-state" | "cpu-frequency" | "utc-time" |
	"seconds" | "minutes" | "slurm-time" | "megabytes" | "port" | "port-range" | "plugin" | "count"

#Release: =~"^[0-9]+[.][0-9]+([.][0-9]+)?$"

_common: {
	type!: #Type
	if type == "enum" || type == "flag-list" {
		values!: [string, ...string]
	}
	values?: [...string]
	default?: string
	note?:    string
	since?:   #Release
	until?:   #Release

	support?: "modelled" | "no-effect" | "unsupported"
	affects?: [..."verdict" | "order" | "operation"]
	modelled_values?: [...string]
	not_modelled_in?: [..."explain" | "proof" | "simulation" | "run"]
	restricts_only?: true
}

#Maui: {
	_common
	syntax?:              string
	default_note?:        string
	effect?:              "no" | "partly" | "not-with-torque"
	index?:               "partition" | "name"
	alias_of?:            =~"^[A-Z]"
	modelled_with_index?: true
	values_not_modelled_in_run?: [...string]

	// The values that can change a verdict, of a setting whose affects lacks "verdict".
	verdict_values?: [...string]
}

#Torque: {
	_common
	absent_in?: [...#Release]
	default_since?: [#Release]: string
	read_only?:  true
	refused?:    string
	queue_type?: "execution" | "route"
	sorted?:     true
	role?:       "operator" | "manager" | "user"
}

#Slurm: {
	_common
	alias_of?: =~"^[A-Z]"
	support!:  _
	default_since?: [#Release]: string
	default_note?:  string
	ignored_since?: #Release
	bits?:          16 | 32 | 64
	not_inherited?: true
	min?:           int
	max?:           int
	lenient?:       true
	value_releases?: [...{values!: [...string], since?: #Release, until?: #Release}]
	repeatable_since?: #Release
}

#Catalogue: {
	[=~"^([a-z]+[.]conf|[A-Z][a-z]+[A-Z][a-z]+)$"]: [=~"^[A-Z][A-Za-z0-9]*$"]: #Slurm
	[=~"^(parameter|credential|[A-Z]+CFG)$"]: [=~"^[A-Z][A-Z0-9.]*$"]:        #Maui
	[=~"^(server|queue|node|resource)$"]: [=~"^[A-Za-z_]+$"]:                 #Torque
	mom?: [=~"^[$][a-z_]+$"]: #Torque
	foreign?: [=~"^[A-Za-z]+ "]: {moab?: true, instead?: string}
}
