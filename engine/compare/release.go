package compare

import (
	"reflect"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// inheritVersion returns cluster, with the release of other if its own is unknown.
func inheritVersion(cluster, other *policy.Cluster) *policy.Cluster {
	if cluster.Version.IsKnown() || !other.Version.IsKnown() {
		return cluster
	}
	clone := *cluster
	clone.Version = other.Version
	return &clone
}

// findVersionDifference returns a change to a release of Torque that behaves differently, or nil. The
// proof shows its effect on the requests that it varies, which are not all that a release affects.
func (c *comparer) findVersionDifference() *difference {
	oldVersion := c.clusters[oldSide].Version
	newVersion := c.clusters[newSide].Version
	if reflect.DeepEqual(oldVersion.GetBehavior(), newVersion.GetBehavior()) {
		return nil
	}
	toSetting := func(version policy.Version) *policy.Setting {
		return new(setting.Server.PBSVersion.NewSetting(policy.Text(version.String()), version.Range))
	}
	return &difference{
		Kind:        clusterdiff.Changed,
		Scope:       schema.Server,
		Old:         toSetting(oldVersion),
		New:         toSetting(newVersion),
		needsProof:  true,
		isUnknown:   true,
		sourceRange: newVersion.Range,
	}
}
