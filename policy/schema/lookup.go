package schema

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"
)

// ListSettings lists the settings of a scope, sorted by name. The caller must not change them.
func ListSettings(scope Scope) []Setting { return getSettingsByScope()[scope] }

var getSettingsByScope = sync.OnceValue(func() map[Scope][]Setting {
	lists := map[Scope][]Setting{}
	for rest := settings; len(rest) > 0; {
		// This search goes by index, since a Setting is too large to copy in each comparison.
		count := sort.Search(len(rest), func(i int) bool { return rest[i].Scope != rest[0].Scope })
		lists[rest[0].Scope] = rest[:count]
		rest = rest[count:]
	}
	return lists
})

// ListNames lists the names of a scope's settings, sorted. The caller must not change them.
func ListNames(scope Scope) []string { return slices.Clip(getNamesByScope()[scope]) }

var getNamesByScope = sync.OnceValue(func() map[Scope][]string {
	names := map[Scope][]string{}
	for i := range settings {
		names[settings[i].Scope] = append(names[settings[i].Scope], settings[i].Name)
	}
	return names
})

// Lookup finds a setting by name, as the daemon would: Torque's attributes, pbs_mom's directives and Slurm's names in any
// letter case, resources and all of Maui's names exactly. It returns nil for an unknown name.
func Lookup(scope Scope, name string) *Setting {
	all := ListSettings(scope)
	if i := sort.Search(len(all), func(i int) bool { return all[i].Name >= name }); i < len(all) && all[i].Name == name {
		return &all[i]
	}
	if scope.IsTorque() && scope != Resource || scope == MOM || scope.IsSlurm() {
		for i := range all {
			if len(all[i].Name) == len(name) && strings.EqualFold(all[i].Name, name) {
				return &all[i]
			}
		}
	}
	return nil
}

// LookupUnsupported finds the description of a name that is common in configuration files, but that Maui does not know.
// words is a setting's name, or the name of a known setting and the unknown value.
func LookupUnsupported(scope Scope, words ...string) (UnsupportedSetting, bool) {
	key := string(scope) + " " + strings.Join(words, " ")
	i, found := slices.BinarySearchFunc(unsupportedSettings, key, func(f UnsupportedSetting, key string) int { return cmp.Compare(f.Key, key) })
	if !found {
		return UnsupportedSetting{}, false
	}
	return unsupportedSettings[i], true
}
