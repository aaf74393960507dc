package policy

import (
	"testing"

	"github.com/qpolicy/qpolicy/policy/schema"
)

func TestHasSetting_FollowsHistory(t *testing.T) {
	for _, c := range []struct {
		release, attribute string
		expected           bool
	}{
		{"", "max_user_queuable", true},
		{"", "idle_slot_limit", false},
		{"2.5.13", "max_user_queuable", false},
		{"4.2.2-snap.1", "nppcu", false},
		{"4.2.6.h1", "nppcu", true},
		{"4.2", "copy_on_rerun", true},
		{"4.5.1", "copy_on_rerun", false},
		{"5.1.3", "acl_user_hosts", true},
		{"6.0.0.1", "acl_user_hosts", false},
		{"6.0.1", "acl_user_hosts", true},
		{"6", "idle_slot_limit", true},
	} {
		if actual := (Version{Number: c.release}).HasSetting(schema.Lookup(schema.Server, c.attribute)); actual != c.expected {
			t.Errorf("%q has %s: %v", c.release, c.attribute, actual)
		}
	}
}

func TestGetDefault_DependsOnRelease(t *testing.T) {
	for attribute, expected := range map[string][3]string{
		"tcp_timeout":         {"6", "300", "300"},
		"scheduler_iteration": {"600", "600", ""},
		"nppcu":               {"", "1", "1"},
		"keep_completed":      {"", "", "300"},
	} {
		for i, release := range TestedReleases {
			if actual := (Version{Number: release}).GetDefault(schema.Lookup(schema.Server, attribute)); actual != expected[i] {
				t.Errorf("%s on %s: actual %q, expected %q", attribute, release, actual, expected[i])
			}
		}
	}
}

func TestIsTested_OnlyTestedReleases(t *testing.T) {
	for release, expected := range map[string]bool{"": true, "6.1.3": true, "6.1": true, "4.2.10.h1": true, "6.1.2": false, "5.1": false, "7.0.0": false} {
		if actual := (Version{Number: release}).IsTested(); actual != expected {
			t.Errorf("%q: %v", release, actual)
		}
	}
}

func TestGetBehavior_ClosesIdleConnectionsOnlyInEarlyTorque4(t *testing.T) {
	for release, expected := range map[string]bool{"": false, "3.0.6": false, "4.1.7": true, "4.2.2-snap.1": true, "4.2.3": false, "4.2.10": false} {
		if actual := (Version{Number: release}).GetBehavior().ClosesIdleConnections; actual != expected {
			t.Errorf("%q: %v", release, actual)
		}
	}
}

func TestMerge_PrefersSourceWithPrecedence(t *testing.T) {
	node := Version{Number: "6.1.2", Source: VersionFromNode}
	site := Version{Number: "6.1.3", Source: VersionFromSite}
	unknown := Version{Source: VersionFromOption}
	if node.Merge(site) != site || site.Merge(node) != site || node.Merge(unknown) != node || unknown.Merge(node) != node {
		t.Error("the precedence is wrong")
	}
}
