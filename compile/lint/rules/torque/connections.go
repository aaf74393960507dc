package torque

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/examples"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/hostname"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/statements"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var mauiLineMissing = &lint.Rule{
	Name:        "maui-line-missing",
	Severity:    diag.Warning,
	Summary:     "maui.cfg has some of SERVERHOST, ADMIN1 and RMCFG, but not all.",
	Effect:      "Without SERVERHOST or ADMIN1, Maui does not start. Without RMCFG it sees no nodes or jobs. A file with neither of the first two is treated as an excerpt.",
	Fix:         "Add the missing line.",
	Bad:         lint.Example{Maui: "SERVERHOST head\nADMIN1 root", Whole: true},
	Good:        lint.Example{Maui: examples.MinimalMaui, Whole: true},
	Schedulers:  lint.Maui,
	Needs:       policy.MauiComponent,
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		config := &p.Cluster.Maui
		host := hostname.FindMauiHost(config)
		admins := setting.Maui.Admin1.Find(config.Parameters)
		present := cmp.Or(host, admins)
		if present == nil || p.Intent != nil {
			return
		}
		reportMissing := func(keyword, effect, help string) {
			if !statements.HasFinding(p, keyword) {
				p.Report(diag.Finding{Range: present.Range, Message: fmt.Sprintf("maui.cfg has no %s, so Maui %s", keyword, effect), Help: help})
			}
		}
		if host == nil {
			reportMissing("SERVERHOST", "does not start", "add SERVERHOST with the name of Maui's host")
		}
		if admins == nil {
			reportMissing("ADMIN1", "does not start", "add ADMIN1 with the user that runs Maui")
		}
		if len(config.ListSections(schema.RMCfg)) == 0 && setting.Maui.ServerMode.Get(config.Parameters) != "SIMULATION" {
			reportMissing("RMCFG", "sees no nodes or jobs", "add RMCFG[base] TYPE=PBS")
		}
	},
}

var serverHostMismatch = &lint.Rule{
	Name:        "serverhost-mismatch",
	Severity:    diag.Warning,
	Summary:     "SERVERHOST is not a prefix of any host name in the server's attributes.",
	Effect:      "Maui exits at startup unless SERVERHOST is a prefix of its host's name, so a domain that the host name lacks is fatal.",
	Fix:         "Use the host's short name.",
	Bad:         lint.Example{Maui: "SERVERHOST head.example.org\nADMIN1 root\nRMCFG[head] TYPE=PBS", Whole: true},
	Good:        lint.Example{Maui: examples.MinimalMaui, Whole: true},
	Schedulers:  lint.Maui,
	Needs:       policy.CompleteServerComponent | policy.MauiComponent,
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		serverHost := setting.Maui.ServerHost.Find(p.Cluster.Maui.Parameters)
		torqueHosts := hostname.ListTorqueHosts(p.Cluster.Server)
		if serverHost == nil || len(torqueHosts) == 0 || statements.HasFinding(p, serverHost.Name) {
			return
		}
		host := strings.ToLower(serverHost.Value.String())
		startsWithHost := func(name string) bool { return strings.HasPrefix(strings.ToLower(name), host) }
		if hostname.IsAddress(host) || slices.ContainsFunc(torqueHosts, startsWithHost) {
			return
		}
		finding := diag.Finding{
			Range:   serverHost.Range,
			Message: fmt.Sprintf("Maui exits unless its host's name starts with SERVERHOST %q", serverHost.Value),
			Label:   "the server's attributes name " + torqueHosts[0],
			Help:    "compare it with the output of hostname on Maui's host",
		}
		if hostname.Contains(torqueHosts, host) {
			finding.Label = "the server's attributes name the host without this domain"
			finding.Help = fmt.Sprintf("write %s, which matches with and without a domain", hostname.Shorten(host))
		} else if hostname.FindResourceManagerHost(&p.Cluster.Maui) != nil {
			return // Maui runs on another host than pbs_server
		}
		p.Report(finding)
	},
}

var schedulerNotManager = &lint.Rule{
	Name:        "scheduler-not-manager",
	Severity:    diag.Error,
	Summary:     "The first user in ADMIN1 is not root, and is not in the server's managers or operators.",
	Effect:      "Maui runs as that user, and pbs_server refuses to let it start any job.",
	Fix:         "Add the user to the server's managers, or put root first in ADMIN1.",
	Bad:         lint.Example{Maui: "SERVERHOST head\nADMIN1 maui root\nRMCFG[head] TYPE=PBS", Whole: true},
	Good:        lint.Example{Maui: "SERVERHOST head\nADMIN1 root maui\nRMCFG[head] TYPE=PBS", Whole: true},
	Schedulers:  lint.Maui,
	Needs:       policy.CompleteServerComponent | policy.MauiComponent,
	StopsDaemon: true,
	Run: func(p *lint.Pass) {
		parameters := p.Cluster.Maui.Parameters
		admins := setting.Maui.Admin1.Find(parameters)
		users, _ := setting.Maui.Admin1.Lookup(parameters)
		if len(users) == 0 || statements.IsMisread(p, admins) || canStartJobs(p.Cluster.Server, users[0]) {
			return
		}
		finding := diag.Finding{
			Range:   admins.GetItemRange(0),
			Message: fmt.Sprintf("Maui runs as user %q, which pbs_server does not allow to start jobs", users[0]),
			Label:   "not in the server's managers or operators",
			Help:    fmt.Sprintf("set server managers += %s@%s", users[0], cmp.Or(setting.Maui.ServerHost.Get(parameters), "HOST")),
		}
		if managers := setting.Server.Managers.Find(p.Cluster.Server); managers != nil {
			finding.Related = []diag.Related{{Range: managers.Range, Message: "the server's managers"}}
		} else {
			finding.Severity = diag.Warning // another script, such as torque.setup, may set them
		}
		p.Report(finding)
	},
}

// canStartJobs reports whether user is root, or is in managers or operators for any host.
func canStartJobs(server policy.Settings, user string) bool {
	entries := slices.Concat(setting.Server.Managers.Get(server), setting.Server.Operators.Get(server))
	return user == "root" || slices.ContainsFunc(entries, func(entry string) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(entry, "+"), "@")
		return name == user || name == "*"
	})
}

const nodeWithTorque422 = "node1\n     state = free\n     np = 8\n     status = version=4.2.2"

var tcpTimeoutBelowPoll = &lint.Rule{
	Name:       "tcp-timeout-below-poll",
	Severity:   diag.Error,
	Summary:    "tcp_timeout is shorter than RMPOLLINTERVAL, on Torque 4 before 4.2.3.",
	Effect:     "pbs_server closes Maui's connection between polls. Maui then never sees a node change state, and jobs stay queued while nodes are idle.",
	Fix:        "Raise tcp_timeout above RMPOLLINTERVAL and restart pbs_server, or upgrade Torque.",
	Bad:        lint.Example{Qmgr: "set server tcp_timeout = 6", Pbsnodes: nodeWithTorque422},
	Good:       lint.Example{Qmgr: "set server tcp_timeout = 300", Pbsnodes: nodeWithTorque422},
	Schedulers: lint.Maui,
	Needs:      policy.ServerComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		cluster := p.Cluster
		timeoutKey := setting.Server.TCPTimeout
		timeout := policy.Duration(timeoutKey.Get(cluster.Server))
		pollInterval := setting.Maui.RMPollInterval.Get(cluster.Maui.Parameters)
		isAffectedRelease := cluster.Version.GetBehavior().ClosesIdleConnections
		isTimeoutKnown := timeoutKey.IsSet(cluster.Server) || cluster.LoadedComponents.Has(policy.CompleteServerComponent)
		if timeout >= pollInterval || !isAffectedRelease || !isTimeoutKnown {
			return
		}
		p.Report(diag.Finding{
			Range: timeoutKey.GetRange(cluster.Server).Or(setting.Maui.RMPollInterval.GetRange(cluster.Maui.Parameters)),
			Message: fmt.Sprintf("Torque %s closes Maui's connection after tcp_timeout (%s), and RMPOLLINTERVAL is %s, so Maui never sees node state change",
				cluster.Version.Number, timeout.FormatPolicySyntax(), pollInterval.FormatPolicySyntax()),
			Help:    fmt.Sprintf("set server tcp_timeout = %d and restart pbs_server, or upgrade to 4.2.3 or later", max(int64(timeoutKey.Default), 2*int64(pollInterval))),
			Related: []diag.Related{{Range: cluster.Version.Range, Message: "the Torque version"}},
		})
	},
}

var momReportsElsewhere = &lint.Rule{
	Name:     "mom-reports-elsewhere",
	Severity: diag.Warning,
	Summary:  "$pbsserver in the MOM's config is localhost, or is not a name that the site uses for its server.",
	Effect: "pbs_server gets no status from any node, so all nodes are down and jobs stay queued. " +
		"It is an error if pbsnodes shows every node down, and is not reported if it shows every node up.",
	Fix:        "Set $pbsserver to the server's host, and restart pbs_mom on every node.",
	Bad:        lint.Example{MOM: "$pbsserver localhost"},
	Good:       lint.Example{MOM: "$pbsserver head"},
	Schedulers: lint.Torque,
	Needs:      policy.MOMComponent,
	Run: func(p *lint.Pass) {
		pbsServer := setting.MOM.Pbsserver.Find(p.Cluster.MOM)
		downCount, upCount := countNodeStates(p.Cluster)
		if pbsServer == nil || upCount > 0 && downCount == 0 {
			return
		}
		areAllDown := downCount > 0 && upCount == 0
		serverNames := hostname.ListServerNames(p.Cluster)
		hosts := strings.Fields(strings.ReplaceAll(pbsServer.Value.String(), ",", " "))
		mayReachServer := func(host string) bool {
			if hostname.IsLoopback(host) {
				return p.Cluster.Nodes.Len() <= 1 && !areAllDown
			}
			return len(serverNames) == 0 || slices.ContainsFunc(serverNames, func(name string) bool { return mayBeSameHost(host, name, areAllDown) })
		}
		if len(hosts) == 0 || slices.ContainsFunc(hosts, mayReachServer) {
			return
		}
		finding := diag.Finding{
			Range:   pbsServer.Range,
			Message: fmt.Sprintf("pbs_mom reports to $pbsserver %q, which the site's other files do not name as the server", hosts[0]),
			Help:    "set $pbsserver to the server's host, and restart pbs_mom on every node",
		}
		if hostname.IsLoopback(hosts[0]) {
			finding.Message = fmt.Sprintf("pbs_mom reports to $pbsserver %q, so pbs_server marks the nodes down", hosts[0])
			finding.Label = "each node's own address"
		}
		if len(serverNames) > 0 {
			finding.Help = fmt.Sprintf("write $pbsserver %s, and restart pbs_mom on every node", serverNames[0])
		}
		if areAllDown {
			finding.Severity = diag.Error
			finding.Related = []diag.Related{{Range: setting.Node.State.GetRange(p.Cluster.Nodes.All()[0].State), Message: "every node is down"}}
		}
		p.Report(finding)
	},
}

// countNodeStates counts the nodes that pbsnodes shows as down, and those that it shows in any other state.
func countNodeStates(cluster *policy.Cluster) (downCount, upCount int) {
	for _, node := range cluster.Nodes.All() {
		switch state := setting.Node.State.Find(node.State); {
		case state == nil:
		case strings.Contains(state.Value.String(), "down"):
			downCount++
		default:
			upCount++
		}
	}
	return downCount, upCount
}

// mayBeSameHost reports whether host can be another name for serverName. With isStrict their short names must be equal, and
// their domains must not conflict. Otherwise domains are not compared, and an IP address or an interface name such as head-ib
// also matches.
func mayBeSameHost(host, serverName string, isStrict bool) bool {
	hasSameShortName := hostname.Shorten(host) == hostname.Shorten(serverName)
	if !isStrict {
		return hasSameShortName || hostname.IsAddress(host) || strings.HasPrefix(hostname.Shorten(host), hostname.Shorten(serverName)+"-")
	}
	hasOtherDomain := strings.Contains(host, ".") && strings.Contains(serverName, ".") &&
		!strings.HasPrefix(strings.ToLower(host), strings.ToLower(serverName))
	return hasSameShortName && !hasOtherDomain
}
