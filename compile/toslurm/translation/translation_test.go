package translation_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile/toslurm/translation"
	"github.com/qpolicy/qpolicy/compile/toslurm/translation/translationtest"
	"github.com/qpolicy/qpolicy/policy/schema"
)

func TestResolveResource_KeyAndAmount(t *testing.T) {
	for declarations, expected := range map[string]string{
		`queue q { max { walltime = 1h } }`:                                                  "queue q|max.walltime|3600",
		`queue q { max { walltime = 1h }, torque override { resources_max.walltime = 2h } }`: "queue q|torque.resources_max.walltime|7200",
		"queue q {}\ntorque { resources_max.walltime = 3h }":                                 "|torque.resources_max.walltime|10800",
		`queue q {}`: "cluster|max.walltime|0",
	} {
		state := translationtest.NewState(t, declarations)
		resolved := state.ResolveResource(state.Intent.Queues.Get("q"), "max", "walltime")
		if actual := fmt.Sprintf("%s|%s|%d", resolved.Subject.Name, resolved.Key, resolved.GetAmount()); actual != expected {
			t.Errorf("%s: actual %s, expected %s", declarations, actual, expected)
		}
	}
}

func TestSectionResolve_KeyAndAmount(t *testing.T) {
	for declarations, expected := range map[string]string{
		`user u { limit { jobs = 2 } }`:                               "user u|limit.jobs|2",
		`user u { limit { jobs = 2 }, maui override { MAXJOB = 3 } }`: "user u|maui.MAXJOB|3",
		`user default { limit { jobs = 2 } }`:                         "user u|limit.jobs|0",
	} {
		resolved := translationtest.NewState(t, declarations).GetSection(schema.UserCfg, "u").Resolve("limit.jobs", "MAXJOB")
		if actual := fmt.Sprintf("%s|%s|%d", resolved.Subject.Name, resolved.Key, resolved.GetAmount()); actual != expected {
			t.Errorf("%s: actual %s, expected %s", declarations, actual, expected)
		}
	}
}

func TestResolveACL_Entries(t *testing.T) {
	for body, expected := range map[string]string{
		`allow { users = [ann, bob] }`: "true [ann bob] [] false",
		`torque { acl_users = [ann] }`: "false [] [] false",
		`torque { acl_user_enable = true, acl_users = ["-bob", "ann@login", "+"] }`: "true [ann] [bob] true",
	} {
		state := translationtest.NewState(t, "queue q { "+body+" }")
		acl := translation.ResolveACL(state.Native.Queues.Get("q").Settings, state.GetSubject("queue", "q"), "user", "allow.users")
		if actual := fmt.Sprint(acl.IsEnabled, acl.Allowed, acl.Denied, acl.AllowsUnlisted); actual != expected {
			t.Errorf("%s: actual %s, expected %s", body, actual, expected)
		}
	}
}

func TestAllocateNames_UnchangedNamesHavePrecedence(t *testing.T) {
	actual := translation.NameAllocator{"root": true}.AllocateNames([]string{"High", "high", "root"}, strings.ToLower)
	if expected := map[string]string{"High": "high_2", "high": "high", "root": "root_2"}; !maps.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}
