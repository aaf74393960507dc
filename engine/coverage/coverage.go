// Package coverage lists the settings of a cluster that an analysis does not model, from the support
// statuses in the catalogue.
package coverage

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// UnsupportedSetting is a setting in force that can change what happens to jobs, and that an analysis ignores.
type UnsupportedSetting struct {
	Scope  schema.Scope
	Object string // "NODECFG[n01]"; "" for a parameter
	Name   string
	Value  string // of a list, only the unsupported items
	Range  diag.Range
	// RestrictsOnly means that the setting cannot make a job runnable: see schema.Setting.
	RestrictsOnly bool
}

// String formats the setting as a line of maui.cfg.
func (s UnsupportedSetting) String() string {
	if s.Object == "" {
		return s.Name + " " + s.Value
	}
	return s.Object + " " + s.Name + "=" + s.Value
}

// ListUnsupported returns the settings of maui.cfg that analysis does not model: first the parameters,
// then the attributes of each section.
func ListUnsupported(cluster *policy.Cluster, analysis schema.Analysis) []UnsupportedSetting {
	var unsupported []UnsupportedSetting
	addSettings := func(scope schema.Scope, object string, settings policy.Settings) {
		for index := range settings {
			setting := &settings[index]
			value := FindUnsupportedValue(scope, setting, analysis)
			if value == "" {
				continue
			}
			entry := LookupEntry(scope, setting.Name)
			unsupported = append(unsupported, UnsupportedSetting{
				Scope:         scope,
				Object:        object,
				Name:          setting.Name,
				Value:         value,
				Range:         setting.Range,
				RestrictsOnly: entry != nil && entry.RestrictsOnly,
			})
		}
	}
	addSettings(schema.Parameter, "", cluster.Maui.Parameters)
	for _, section := range cluster.Maui.Sections.All() {
		addSettings(section.Scope, section.Label(), section.Settings)
	}
	return unsupported
}

// LookupEntry returns the catalogue entry for the Name of a policy.Setting, which may have an index
// (RESERVATIONDEPTH[1]) or a resource (resources_max.mem). It returns nil for an unknown name.
func LookupEntry(scope schema.Scope, name string) *schema.Setting {
	separator := "["
	if scope.IsTorque() {
		separator = "."
	}
	baseName, _, _ := strings.Cut(name, separator)
	return schema.Lookup(scope, baseName)
}

// FindUnsupportedValue returns the part of a setting's value that analysis does not model, which is all of it for an unknown
// name. It returns "" if the whole value is modelled, is the default, or has no effect on jobs.
func FindUnsupportedValue(scope schema.Scope, setting *policy.Setting, analysis schema.Analysis) string {
	return findUnsupportedValueOf(LookupEntry(scope, setting.Name), setting, analysis)
}

// findUnsupportedValueOf is FindUnsupportedValue for a setting with the given catalogue entry, which is nil if it has none.
func findUnsupportedValueOf(entry *schema.Setting, setting *policy.Setting, analysis schema.Analysis) string {
	if entry == nil {
		return setting.Value.String()
	}
	support := entry.Support
	if slices.Contains(entry.NotModelledIn, analysis) {
		support = schema.Unsupported
	}
	isPerPartition := strings.Contains(setting.Name, "[") && entry.Index == "partition" && !entry.ModelledWithIndex
	switch {
	case support == schema.NoEffectOnJobs:
		return ""
	case isPerPartition, analysis != schema.Simulation && IsFairshareCap(setting.Value):
		return setting.Value.String()
	case support == schema.Modelled && entry.ModelledValues == nil && entry.ValuesNotModelledInRun == nil:
		return ""
	case isDefaultValue(entry, setting.Value):
		return ""
	case support == schema.Unsupported:
		return setting.Value.String()
	}
	var unsupportedItems policy.List
	for _, item := range listItems(setting.Value) {
		if !isItemModelled(entry, item, analysis) {
			unsupportedItems = append(unsupportedItems, item)
		}
	}
	return unsupportedItems.String()
}

// isItemModelled reports whether analysis models item, which is one value or list element of the setting that entry
// describes.
func isItemModelled(entry *schema.Setting, item string, analysis schema.Analysis) bool {
	if analysis == schema.LiveScheduling && slices.Contains(entry.ValuesNotModelledInRun, item) {
		return false
	}
	return entry.ModelledValues == nil || slices.Contains(entry.ModelledValues, item)
}

// listItems returns the names in a list or an ACL, the variables of a PRIORITYF, or else the value as one item.
func listItems(value policy.Value) []string {
	switch value := value.(type) {
	case policy.List, policy.ACL:
		return policy.ListItemNames(value)
	case policy.Formula:
		variables := make([]string, len(value))
		for index, term := range value {
			variables[index] = term.Variable
		}
		return variables
	}
	return []string{value.String()}
}

// IsFairshareCap reports whether value is an FSTARGET with the suffix % or ^, which blocks jobs.
func IsFairshareCap(value policy.Value) bool {
	target, _ := value.(policy.FairshareTarget)
	return target.Kind == policy.RelativeCap || target.Kind == policy.AbsoluteCap
}

// isDefaultValue reports whether value is the catalogue's default for entry, ignoring case. A Float of 0 also matches an entry without a
// default.
func isDefaultValue(entry *schema.Setting, value policy.Value) bool {
	if number, isFloat := value.(policy.Float); isFloat && number == 0 {
		return strings.Trim(entry.Default, "0.") == ""
	}
	return strings.EqualFold(entry.Default, value.String())
}
