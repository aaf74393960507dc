package prove

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/coverage"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// credentialSignatures holds the signatures of each kind of credential.
type credentialSignatures [submitterKindCount]space.Signatures

// computeMauiSignatures returns, for each user, group, account and QOS that the sites' maui.cfg names, a text of its settings
// and of the standing reservation ACLs that list it. Maui treats names with equal texts alike.
func computeMauiSignatures(sites []*engine.Engine) *credentialSignatures {
	result := &credentialSignatures{{}, {}, {}, {}}
	for siteIndex, site := range sites {
		for kind := range submitterKindCount {
			for _, section := range site.Maui.Cluster.Maui.ListSections(kind.Scope()) {
				if section.Name != policy.Default {
					result[kind][section.Name] += describeCredential(siteIndex, kind, section)
				}
			}
		}
		for reservationIndex, reservation := range site.Maui.Reservations {
			for _, attribute := range reservation.Settings {
				kind, listsCredentials := maui.CredentialKindByACL[attribute.Name]
				if !listsCredentials || kind == maui.Class {
					continue
				}
				entries, _ := attribute.Value.(policy.ACL)
				for _, entry := range entries {
					result[kind][entry.Name] += fmt.Sprintln(siteIndex, reservationIndex, entry.Deny, entry.Required)
				}
			}
		}
	}
	return result
}

// describeCredential returns a text of the attributes of one USERCFG, GROUPCFG, ACCOUNTCFG or QOSCFG section, which is equal
// for equivalent credentials. It omits the attributes that only affect the order of jobs.
func describeCredential(siteIndex int, kind maui.CredentialKind, section *policy.Section) string {
	var text strings.Builder
	switch kind {
	case maui.QOS: // QLISTs refer to it by name, so no other QOS is equivalent
		text.WriteString(section.Name)
	case maui.Account: // any account differs from none
		text.WriteString("named")
	default:
	}
	keys := &setting.Credential
	for _, attribute := range section.Settings {
		switch name := attribute.Name; {
		case name == keys.Priority.Name, name == keys.MaxJob.Name:
		case name == keys.FSTarget.Name && !coverage.IsFairshareCap(attribute.Value):
		case name == keys.MaxIJob.Name && kind == maui.User:
		default:
			fmt.Fprintln(&text, siteIndex, name, attribute.Value)
		}
	}
	return text.String()
}

// computeTorqueSignatures returns, for each name in an enabled acl_users or acl_groups of the servers or of queues, a text of
// the entries that list it. Torque treats names with equal texts alike.
func computeTorqueSignatures(sites []*engine.Engine, queues []*policy.Queue) (users, groups space.Signatures) {
	users = space.Signatures{}
	groups = space.Signatures{}
	aclIndex := 0
	addACL := func(target space.Signatures, attributes policy.Settings, listKey setting.Key[policy.List], enableKey setting.Key[policy.Bool]) {
		aclIndex++
		if !enableKey.Get(attributes) {
			return
		}
		for _, entry := range listKey.Get(attributes) {
			if name := trimHostSuffix(strings.TrimLeft(entry, "+-")); name != "" {
				target[name] += fmt.Sprintln(aclIndex, strings.Replace(entry, name, "", 1))
			}
		}
	}
	for _, site := range sites {
		addACL(users, site.Maui.Cluster.Server, setting.Server.ACLUsers, setting.Server.ACLUserEnable)
	}
	for _, queue := range queues {
		addACL(users, queue.Settings, setting.Queue.ACLUsers, setting.Queue.ACLUserEnable)
		addACL(groups, queue.Settings, setting.Queue.ACLGroups, setting.Queue.ACLGroupEnable)
	}
	return users, groups
}
