package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/policy/schema"
)

// keyGroup is one generated variable of package setting.
type keyGroup struct {
	variable    string
	description string
	scopes      []schema.Scope
	prefix      string // of each setting's name
}

var keyGroups = []keyGroup{
	{"Server", "the attributes of pbs_server", []schema.Scope{schema.Server}, ""},
	{"Queue", "the attributes of a queue", []schema.Scope{schema.Queue}, ""},
	{"Node", "the attributes of a node in Torque", []schema.Scope{schema.Node}, ""},
	{"Resource", "the resources of a job (qsub -l)", []schema.Scope{schema.Resource}, ""},
	{"ResourcesMax", "resources_max", []schema.Scope{schema.Resource}, "resources_max."},
	{"ResourcesMin", "resources_min", []schema.Scope{schema.Resource}, "resources_min."},
	{"ResourcesDefault", "resources_default", []schema.Scope{schema.Resource}, "resources_default."},
	{"ResourcesAvailable", "resources_available", []schema.Scope{schema.Resource}, "resources_available."},
	{"MOM", "the parameters of pbs_mom", []schema.Scope{schema.MOM}, ""},
	{"Maui", "the parameters of maui.cfg", []schema.Scope{schema.Parameter}, ""},
	{"Credential", "the attributes of USERCFG, GROUPCFG, ACCOUNTCFG, QOSCFG, CLASSCFG and SYSCFG",
		[]schema.Scope{schema.UserCfg, schema.GroupCfg, schema.AccountCfg, schema.QOSCfg, schema.ClassCfg, schema.SysCfg}, ""},
	{"NodeCfg", "the attributes of NODECFG", []schema.Scope{schema.NodeCfg}, ""},
	{"SRCfg", "the attributes of SRCFG", []schema.Scope{schema.SRCfg}, ""},
	{"RMCfg", "the attributes of RMCFG", []schema.Scope{schema.RMCfg}, ""},
	{"SchedCfg", "the attributes of SCHEDCFG", []schema.Scope{schema.SchedCfg}, ""},
	{"AMCfg", "the attributes of AMCFG", []schema.Scope{schema.AMCfg}, ""},
	{"Slurm", "the global parameters of slurm.conf", []schema.Scope{schema.SlurmConf}, ""},
	{"SlurmNode", "a NodeName line", []schema.Scope{schema.SlurmNode}, ""},
	{"SlurmPartition", "a PartitionName line", []schema.Scope{schema.SlurmPartition}, ""},
	{"SlurmNodeSet", "a NodeSet line", []schema.Scope{schema.SlurmNodeSet}, ""},
	{"SlurmDownNodes", "a DownNodes line", []schema.Scope{schema.SlurmDownNodes}, ""},
	{"SlurmGres", "gres.conf", []schema.Scope{schema.SlurmGres}, ""},
	{"Cgroup", "cgroup.conf", []schema.Scope{schema.SlurmCgroup}, ""},
	{"SlurmSwitch", "topology.conf", []schema.Scope{schema.SlurmTopology}, ""},
	{"SlurmDBD", "slurmdbd.conf", []schema.Scope{schema.SlurmDBD}, ""},
}

// generateKeys returns the unformatted source of policy/setting/keys.go. Of the entries of one keyGroup that share a name, the
// first supplies the type and the default.
func generateKeys(settings []schema.Setting) (string, error) {
	var source strings.Builder
	source.WriteString("package setting\n\nimport \"github.com/qpolicy/qpolicy/policy\"\n")
	for _, group := range keyGroups {
		var fields, values strings.Builder
		generated := map[string]bool{}
		for _, entry := range settings {
			if !group.includes(&entry) || generated[entry.Name] {
				continue
			}
			generated[entry.Name] = true
			key, err := group.formatKey(&entry)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&fields, "%s %s\n", key.identifier, key.typeName)
			fmt.Fprintf(&values, "%s: %s{%s},\n", key.identifier, key.typeName, key.fields)
		}
		fmt.Fprintf(&source, "\n// %s has the keys of %s.\nvar %[1]s = struct {\n%[3]s}{\n%[4]s}\n",
			group.variable, group.description, fields.String(), values.String())
	}
	return source.String(), nil
}

// keySource is the Go source of one key.
type keySource struct{ identifier, typeName, fields string }

// formatKey returns the Go source of the typed key for entry, with the group's prefix before the setting's name.
func (g keyGroup) formatKey(entry *schema.Setting) (keySource, error) {
	if entry.Scope.IsSlurm() {
		return formatSlurmKey(entry)
	}
	identifier, err := makeIdentifier(entry.Name)
	if err != nil {
		return keySource{}, err
	}
	valueType := getValueType(entry)
	defaultField, err := formatDefaultField(entry, valueType)
	return keySource{
		identifier: identifier,
		typeName:   "Key[policy." + valueType + "]",
		fields:     fmt.Sprintf("Name: %q%s", g.prefix+entry.Name, defaultField),
	}, err
}

// includes reports whether the group has a key for entry. There is none for an alias, an attribute that only contains other
// settings, a setting without effect, or one that Slurm removed before oldestSlurmRelease.
func (g keyGroup) includes(entry *schema.Setting) bool {
	isContainer := entry.Type == schema.AttributeList || entry.HasMembers()
	isRemoved := entry.Scope.IsSlurm() && entry.Until != "" && entry.Until < oldestSlurmRelease
	return slices.Contains(g.scopes, entry.Scope) && entry.AliasOf == "" && !isContainer && !isRemoved && entry.Effect != schema.NoEffect
}

// getValueType returns the name of the policy.Value type that the native readers produce for entry.
func getValueType(entry *schema.Setting) string {
	switch {
	case entry.Name == "QLIST" || entry.Name == "PLIST":
		return "AllowList"
	case entry.Scope == schema.SRCfg && entry.Name == "MAXTIME":
		return "ACL"
	}
	switch entry.Type {
	case schema.Integer, schema.Megabytes, schema.Port, schema.Count:
		return "Int"
	case schema.Float:
		return "Float"
	case schema.Boolean:
		return "Bool"
	case schema.Time, schema.Seconds, schema.Minutes, schema.SlurmTime:
		return "Duration"
	case schema.Size:
		return "Size"
	case schema.Limit:
		return "Limit"
	case schema.FairshareTarget:
		return "FairshareTarget"
	case schema.ACL:
		return "ACL"
	case schema.Expression:
		return "Formula"
	case schema.StringList, schema.WordList, schema.NameList, schema.FlagList, schema.RegexList, schema.ResourceList, schema.GRESList:
		return "List"
	}
	return "Text"
}

// formatDefaultField returns the ", Default: ..." part of a key's literal, or "" if entry has no default.
func formatDefaultField(entry *schema.Setting, valueType string) (string, error) {
	text := entry.Default
	if text == "" {
		return "", nil
	}
	var literal any
	var err error
	switch valueType {
	case "Int":
		literal, err = strconv.Atoi(text)
	case "Float":
		literal, err = strconv.ParseFloat(text, 64)
	case "Bool":
		literal, err = strconv.ParseBool(text)
	case "Duration":
		literal, err = parseDefaultDuration(text)
	case "List":
		literal = fmt.Sprintf("policy.List{%q}", text)
	case "Text":
		literal = strconv.Quote(text)
	default:
		err = fmt.Errorf("a default of type %s is not supported", valueType)
	}
	if err != nil {
		return "", fmt.Errorf("default %q of %s %s: %w", text, entry.Scope, entry.Name, err)
	}
	return fmt.Sprint(", Default: ", literal), nil
}

// parseDefaultDuration converts "[[[DD:]HH:]MM:]SS" or "INFINITY" to a Go expression in seconds.
func parseDefaultDuration(text string) (string, error) {
	if text == "INFINITY" {
		return "policy.Forever", nil
	}
	seconds, ok := schema.ParseTime(text)
	if !ok {
		return "", errors.New("invalid time")
	}
	return strconv.Itoa(seconds), nil
}
