package reservation

import (
	"fmt"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

var reservationEmpty = &lint.Rule{
	Name:       "reservation-empty",
	Severity:   diag.Error,
	Summary:    "A standing reservation has neither HOSTLIST nor TASKCOUNT, or no node satisfies it.",
	Effect:     "Maui creates no reservation, so any job can use the nodes that it was meant to reserve.",
	Fix:        "Give it a HOSTLIST or a TASKCOUNT, PROCS in its RESOURCES, and NODEFEATURES that some node has.",
	Bad:        lint.Example{Maui: withoutHosts},
	Good:       lint.Example{Maui: withoutHosts + "HOSTLIST=^node2$"},
	Schedulers: lint.Maui | lint.SlurmPolicy,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		keys := &setting.SRCfg
		for _, r := range wellFormedReservations.Get(p) {
			finding := diag.Finding{Message: fmt.Sprintf("reservation %q reserves nothing", r.Name)}
			switch {
			case !keys.HostList.IsSet(r.Settings) && keys.TaskCount.Get(r.Settings) <= 0:
				finding.Range = keys.TaskCount.GetRange(r.Settings).Or(r.Range)
				finding.Label = "no HOSTLIST and no positive TASKCOUNT"
				finding.Help = "give it a HOSTLIST or a TASKCOUNT"
			case !r.HasTask():
				finding.Range = keys.Resources.GetRange(r.Settings)
				finding.Label = "a task without PROCS is empty"
				finding.Help = "add PROCS:1 to RESOURCES"
			case p.Cluster.Nodes.Len() == 0 || collectReservedNodes(r).Any() || hasFaultyPattern(p, r):
				continue
			default:
				finding.Range = keys.NodeFeatures.GetRange(r.Settings).
					Or(keys.Partition.GetRange(r.Settings)).
					Or(keys.Resources.GetRange(r.Settings)).
					Or(r.Range)
				finding.Label = "no node satisfies its NODEFEATURES, PARTITION and RESOURCES"
			}
			p.Report(finding)
		}
	},
}

var reservationTaskIsNode = &lint.Rule{
	Name:     "reservation-task-is-node",
	Severity: diag.Warning,
	Summary:  "A TASKCOUNT that looks like a processor count reserves whole nodes.",
	Effect: "Without RESOURCES a task is a whole node, so far more is reserved than was intended. " +
		"It is a note if the cluster has that many nodes, and they are less than half of it.",
	Fix:        "To count processors, write TASKCOUNT=1 RESOURCES=PROCS:N. Add RESOURCES=PROCS:-1 if whole nodes are intended.",
	Bad:        lint.Example{Maui: withoutHosts + "TASKCOUNT=16"},
	Good:       lint.Example{Maui: withoutHosts + "TASKCOUNT=1 RESOURCES=PROCS:4"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			taskCount := int(setting.SRCfg.TaskCount.Get(r.Settings))
			nodeCount := int(r.Nodes.Count())
			meansNodes := taskCount <= nodeCount && (setting.SRCfg.HostList.IsSet(r.Settings) || p.Intent != nil)
			if setting.SRCfg.Resources.IsSet(r.Settings) || taskCount <= 0 || nodeCount == 0 || meansNodes {
				continue
			}
			finding := diag.Finding{
				Range:   setting.SRCfg.TaskCount.GetRange(r.Settings),
				Message: fmt.Sprintf("TASKCOUNT=%d of reservation %q means %s, not processors", taskCount, r.Name, diag.FormatCount(taskCount, "whole node")),
				Label:   "reserves " + formatNodes(p, r.Nodes),
				Help:    "to count processors, set the task size, as in TASKCOUNT=1 RESOURCES=PROCS:4",
			}
			if p.Intent != nil {
				finding.Help = "to count processors, write cores instead of nodes"
			}
			if taskCount == nodeCount && (taskCount == 1 || 2*nodeCount < p.Cluster.Nodes.Len()) {
				finding.Severity = diag.Note
			}
			p.Report(finding)
		}
	},
}

var reservationShrinks = &lint.Rule{
	Name:       "reservation-shrinks",
	Severity:   diag.Warning,
	Summary:    "A standing reservation has several tasks on one node.",
	Effect:     "As soon as any job has a reservation on that node, Maui keeps only one of the tasks reserved.",
	Fix:        "Make one task as large as the share of each node: TASKCOUNT=1 RESOURCES=PROCS:4, not TASKCOUNT=4 RESOURCES=PROCS:1.",
	Bad:        lint.Example{Maui: withoutHosts + "TASKCOUNT=4 RESOURCES=PROCS:1"},
	Good:       lint.Example{Maui: withoutHosts + "TASKCOUNT=1 RESOURCES=PROCS:4"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			if r.HasMultiTaskNode {
				p.Report(diag.Finding{
					Range:   setting.SRCfg.Resources.GetRange(r.Settings),
					Message: fmt.Sprintf("reservation %q shrinks to one task per node once a job uses that node", r.Name),
					Label:   "several such tasks fit on one node",
					Help:    "set PROCS to the processors to reserve on each node, and TASKCOUNT to the node count; with a HOSTLIST, set TASKCOUNT=1",
				})
			}
		}
	},
}

var reservationTakesEveryHost = &lint.Rule{
	Name:       "reservation-takes-every-host",
	Severity:   diag.Warning,
	Summary:    "A standing reservation's TASKCOUNT is less than the number of hosts in its HOSTLIST.",
	Effect:     "Maui does not select among the hosts: it reserves all of them.",
	Fix:        "List only the hosts to reserve, or give them a feature and use NODEFEATURES with the TASKCOUNT.",
	Bad:        lint.Example{Maui: withoutHosts + "HOSTLIST=^node[1-3]$ TASKCOUNT=1"},
	Good:       lint.Example{Maui: withoutHosts + "HOSTLIST=^node1$"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent | policy.NodesComponent,
	Run: func(p *lint.Pass) {
		for _, r := range wellFormedReservations.Get(p) {
			taskCount := int(setting.SRCfg.TaskCount.Get(r.Settings))
			// Only whole nodes count: for part of each host, TASKCOUNT=1 is the fix for reservation-shrinks.
			nodeCount := int(r.Nodes.Count())
			if setting.SRCfg.HostList.IsSet(r.Settings) && 0 < taskCount && taskCount < nodeCount {
				p.Report(diag.Finding{
					Range:   setting.SRCfg.TaskCount.GetRange(r.Settings),
					Message: fmt.Sprintf("reservation %q reserves all %d hosts of its HOSTLIST, despite TASKCOUNT=%d", r.Name, nodeCount, taskCount),
					Label:   "reserves " + formatNodes(p, r.Nodes),
					Help:    "list only the hosts to reserve, or select them with NODEFEATURES instead of HOSTLIST",
				})
			}
		}
	},
}

var tooManyReservations = &lint.Rule{
	Name:       "too-many-reservations",
	Severity:   diag.Error,
	Summary:    "maui.cfg has more than 128 standing reservations (MAX_MSRES).",
	Effect:     "Maui discards the others, so any job can use their nodes.",
	Fix:        "Merge the reservations that have the same times and ACL.",
	Bad:        lint.Example{Maui: formatHourlyReservations(policy.BuildLimits{}.WithDefaults().StandingReservations + 1)},
	Good:       lint.Example{Maui: formatHourlyReservations(2)},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		reservations := p.MauiConfig().Reservations
		capacity := p.Cluster.BuildLimits.WithDefaults().StandingReservations
		// For a policy, which can declare a larger build, maui-table-full reports it.
		if len(reservations) > capacity && p.Intent == nil {
			p.Report(diag.Finding{
				Range:   reservations[capacity].Range,
				Message: fmt.Sprintf("there are %d standing reservations, above Maui's compile-time limit MAX_MSRES=%d", len(reservations), capacity),
				Label:   "Maui discards this one and all later ones",
				Help:    "merge those that have the same times and ACL",
			})
		}
	},
}

// formatHourlyReservations returns an SRCFG line for each of the first count hours of the week.
func formatHourlyReservations(count int) string {
	var text strings.Builder
	for hour := range count {
		fmt.Fprintf(&text, "SRCFG[h%d] PERIOD=WEEK WSTARTTIME=%[1]d:00:00 WENDTIME=%d:00:00 HOSTLIST=^node%d$ USERLIST=alice\n", hour, hour+1, hour%12+1)
	}
	return text.String()
}
