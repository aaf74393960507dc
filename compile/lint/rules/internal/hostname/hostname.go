// Package hostname compares host names, and infers the name of pbs_server's host from a site's files.
package hostname

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Shorten returns host in lower case, without its port and its domain. An IPv4 address keeps its dots.
func Shorten(host string) string {
	host, _, _ = strings.Cut(strings.ToLower(host), ":")
	if !IsAddress(host) {
		host, _, _ = strings.Cut(host, ".")
	}
	return host
}

// IsAddress reports whether host is an IP address.
func IsAddress(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil
}

// IsLoopback reports whether host is a name that starts with "localhost", or a loopback address.
func IsLoopback(host string) bool {
	return strings.HasPrefix(Shorten(host), "localhost") || strings.HasPrefix(host, "127.") || host == "::1"
}

// Contains reports whether hosts includes host, ignoring letter case, ports and domains.
func Contains(hosts []string, host string) bool {
	return slices.ContainsFunc(hosts, func(entry string) bool { return Shorten(entry) == Shorten(host) })
}

// ListTorqueHosts returns the hosts in the server's server_name, acl_hosts, managers and operators. The
// server's own host is nearly always among them. Wildcards and loopback names are omitted.
func ListTorqueHosts(server policy.Settings) []string {
	hosts := []string{string(setting.Server.ServerName.Get(server))}
	hosts = append(hosts, setting.Server.ACLHosts.Get(server)...)
	for _, admin := range slices.Concat(setting.Server.Managers.Get(server), setting.Server.Operators.Get(server)) {
		_, host, _ := strings.Cut(admin, "@")
		hosts = append(hosts, host)
	}
	return slices.DeleteFunc(hosts, func(host string) bool { return host == "" || strings.Contains(host, "*") || IsLoopback(host) })
}

// FindMauiHost returns SERVERHOST or SCHEDCFG's SERVER, which name Maui's host, or nil.
func FindMauiHost(maui *policy.Maui) *policy.Setting {
	return cmp.Or(setting.Maui.ServerHost.Find(maui.Parameters), findInSections(maui, schema.SchedCfg, setting.SchedCfg.Server))
}

// FindResourceManagerHost returns RMCFG's HOST, which names pbs_server's host, or nil.
func FindResourceManagerHost(maui *policy.Maui) *policy.Setting {
	return findInSections(maui, schema.RMCfg, setting.RMCfg.Host)
}

// findInSections returns the setting of key in the first section of scope that has it, or nil.
func findInSections(maui *policy.Maui, scope schema.Scope, key setting.Key[policy.Text]) *policy.Setting {
	for _, section := range maui.ListSections(scope) {
		if found := key.Find(section.Settings); found != nil {
			return found
		}
	}
	return nil
}

// ListServerNames returns the names that cluster suggests for pbs_server's host, the most likely first.
func ListServerNames(cluster *policy.Cluster) []string {
	var names []string
	for _, host := range []*policy.Setting{FindResourceManagerHost(&cluster.Maui), FindMauiHost(&cluster.Maui)} {
		if host != nil && !IsLoopback(host.Value.String()) {
			names = append(names, host.Value.String())
		}
	}
	return append(names, ListTorqueHosts(cluster.Server)...)
}
