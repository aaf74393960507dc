package main

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/lang/slurmconf"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// oldestSlurmRelease is the first release that is modelled. A setting that was removed before it has no key.
const oldestSlurmRelease = "22.05"

// formatSlurmKey returns the Go source of a setting.Key for entry, or of a setting.ReleaseKey if its default depends on the
// release.
func formatSlurmKey(entry *schema.Setting) (keySource, error) {
	valueType := getValueType(entry)
	key := keySource{identifier: entry.Name, typeName: "Key[policy." + valueType + "]"}
	defaultField, err := formatSlurmDefaultField(*entry, entry.Default)
	if err != nil {
		return key, err
	}
	key.fields = fmt.Sprintf("Name: %q%s", entry.Name, defaultField)
	if len(entry.DefaultSince) > 1 {
		return key, fmt.Errorf("%s %s: a ReleaseKey holds only one change of the default", entry.Scope, entry.Name)
	}
	for release, text := range entry.DefaultSince {
		newField, err := formatSlurmDefaultField(*entry, text)
		if err != nil {
			return key, err
		}
		key.fields = fmt.Sprintf("Key: %s{%s}, changedIn: %s%s", key.typeName, key.fields,
			strings.Replace(release, ".", "", 1), strings.Replace(newField, "Default", "newDefault", 1))
		key.typeName = "Release" + key.typeName
	}
	return key, nil
}

// formatSlurmDefaultField returns the ", Default: ..." part of the literal of entry's key. text is the default in the syntax
// of slurm.conf; if it is "", so is the result.
func formatSlurmDefaultField(entry schema.Setting, text string) (string, error) {
	if slurmconf.IsUnlimited(text) {
		return ", Default: Unlimited", nil
	}
	entry.Default = text
	if text != "" && (entry.Type == schema.SlurmTime || entry.Type == schema.Minutes) {
		seconds, ok := slurmconf.ParseTime(text)
		if !ok {
			return "", fmt.Errorf("default %q of %s %s is not a time", text, entry.Scope, entry.Name)
		}
		entry.Default = fmt.Sprint(seconds)
	}
	return formatDefaultField(&entry, getValueType(&entry))
}
