package policy

import (
	"slices"
	"strings"
)

// MOMIntent is a mom block, complete with the values that it inherits.
type MOMIntent struct {
	Settings    []RawSetting // directives, by name with the "$", and static resources
	HealthCheck HealthCheck
}

// HealthCheck is a script that pbs_mom runs. The node is down while its output starts with ERROR.
type HealthCheck struct {
	Script               Optional[Text]
	Interval             Optional[Duration]
	OnJobStart, OnJobEnd Optional[Bool]
}

// IsEmpty reports whether the block has no key, so that the policy does not configure the pbs_mom of its hosts.
func (m *MOMIntent) IsEmpty() bool { return len(m.Settings) == 0 && m.HealthCheck == HealthCheck{} }

// Clone returns a copy of m with its own Settings slice. The values of the settings are shared.
func (m *MOMIntent) Clone() MOMIntent {
	return MOMIntent{Settings: slices.Clone(m.Settings), HealthCheck: m.HealthCheck}
}

// GetMOMSettings returns the configuration of a node's pbs_mom. It is empty if that is not known.
func (c *Cluster) GetMOMSettings(node *Node) Settings {
	if node.MOM.IsSet {
		return node.MOM.Value
	}
	return c.MOM
}

// FormatMOMKey returns a map key that identifies a pbs_mom configuration, whatever the order of its directives.
func FormatMOMKey(settings Settings) string {
	lines := make([]string, len(settings))
	for i, s := range settings {
		lines[i] = s.Name + " " + s.Value.String() + "\n"
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
