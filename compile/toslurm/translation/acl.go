package translation

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/toslurm/migrationlog"
	"github.com/qpolicy/qpolicy/policy"
)

const noteACLDisabled = "Torque does not apply the list, since its switch is off."

// ACL is one of Torque's access lists. Allowed and Denied have the names without their @host parts, and are empty
// unless IsEnabled.
type ACL struct {
	SourceSetting
	IsEnabled       bool
	Allowed, Denied []string
	AllowsUnlisted  bool // a bare "+" allows every name that is not listed
}

// ResolveACL reads acl_KINDs and acl_KIND_enable from the settings of a queue or the server, whose declaration is
// owner. kind is user, group or host. keyword is the list's key in the policy language, or NoKeyword. It logs keyword
// as replaced if a raw block sets the list, and the keys of a disabled list as carried over.
func ResolveACL(settings policy.Settings, owner migrationlog.Subject, kind, keyword string) ACL {
	list := "acl_" + kind + "s"
	enable := "acl_" + kind + "_enable"
	acl := ACL{Setting: settings.Find(list), Subject: owner, Key: owner.ResolveKey(keyword, "torque."+list), IsEnabled: settings.IsEnabled(enable)}
	if !acl.IsEnabled {
		owner.MarkCarried("torque."+enable, "")
		if kind != "host" || owner.Name == "" { // Maui then uses a queue's acl_hosts as its node list
			owner.RecordStatus(acl.Key, migrationlog.Carried, "", noteACLDisabled)
		}
		return acl
	}
	if acl.Setting == nil {
		acl.Key = "torque." + enable
	}
	for _, entry := range settings.List(list) {
		name, host, _ := strings.Cut(strings.TrimLeft(entry, "+-"), "@")
		isDenied := strings.HasPrefix(entry, "-")
		switch {
		case name == "" && host == "":
			acl.AllowsUnlisted = !isDenied
		case isDenied:
			acl.Denied = policy.AppendUnique(acl.Denied, name)
		default:
			acl.Allowed = append(acl.Allowed, name)
		}
	}
	acl.Allowed = slices.DeleteFunc(acl.Allowed, func(name string) bool { return slices.Contains(acl.Denied, name) })
	return acl
}
