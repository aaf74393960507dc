package slurmtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// users holds the lab's user and group names. A name's number is derived from its index.
type users struct {
	names, groups []string
	groupsOf      map[string][]string
	systemEntries string // further lines of passwd
}

// getID returns the UID or GID of name: 0 for root, and otherwise 20000 plus its index in names.
func getID(names []string, name string) int {
	if name == "root" {
		return 0
	}
	return 20000 + slices.Index(names, name)
}

// AddUser makes a user that only the lab sees, or changes its groups. The first group is the primary
// one; with none, the user gets one of its own name. The controller remembers who is in a group, so
// add users before Load.
func (l *Lab) AddUser(t testing.TB, name string, groups ...string) {
	t.Helper()
	u := &l.users
	if u.groupsOf == nil {
		u.groupsOf = map[string][]string{}
	}
	if len(groups) == 0 {
		groups = []string{name}
	}
	if u.groupsOf[name] == nil {
		u.names = append(u.names, name)
	}
	u.groupsOf[name] = groups
	l.AddGroups(t, groups...)
}

// AddSystemUser adds a passwd entry with the given UID and shell, which only the lab sees.
func (l *Lab) AddSystemUser(t testing.TB, name string, uid int, shell string) {
	t.Helper()
	l.users.systemEntries += fmt.Sprintf("%s:x:%d:%[2]d::/:%s\n", name, uid, shell)
	l.AddGroups(t)
}

// AddGroups makes groups that only the lab sees. It rewrites the lab's passwd and group files, even without arguments.
func (l *Lab) AddGroups(t testing.TB, groups ...string) {
	t.Helper()
	u := &l.users
	for _, name := range groups {
		if !slices.Contains(u.groups, name) {
			u.groups = append(u.groups, name)
		}
	}
	var passwd, group strings.Builder
	members := map[string][]string{}
	for _, name := range u.names {
		own := u.groupsOf[name]
		fmt.Fprintf(&passwd, "%s:x:%d:%d::/:/bin/sh\n", name, getID(u.names, name), getID(u.groups, own[0]))
		for _, other := range own[1:] {
			members[other] = append(members[other], name)
		}
	}
	for _, name := range u.groups {
		fmt.Fprintf(&group, "%s:x:%d:%s\n", name, getID(u.groups, name), strings.Join(members[name], ","))
	}
	l.writeFile(t, "passwd", passwd.String()+u.systemEntries, 0o644)
	l.writeFile(t, "group", group.String(), 0o644)
}

// RunAs is Run for a user that AddUser made.
func (l *Lab) RunAs(user string, args ...string) (string, error) {
	groups := l.users.groupsOf[user]
	if groups == nil {
		return "", fmt.Errorf("the lab has no user %q", user)
	}
	return l.Run(append([]string{"setpriv", "--reuid", user, "--regid", groups[0], "--init-groups"}, args...)...)
}

// GetGroups returns the groups of a user that AddUser made, the primary one first.
func (l *Lab) GetGroups(user string) []string { return l.users.groupsOf[user] }
