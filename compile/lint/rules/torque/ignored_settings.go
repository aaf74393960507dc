package torque

import (
	"fmt"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/compile/lint/rules/internal/probe"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ignoredServerLimits are the server's limits that Maui does not read, with the setting to use instead.
var ignoredServerLimits = []struct {
	key         setting.Key[policy.Int]
	alternative string
}{
	{key: setting.Server.MaxRunning, alternative: "max_running on each queue"},
	{key: setting.Server.MaxUserRun, alternative: "USERCFG[DEFAULT] MAXJOB"},
	{key: setting.Server.MaxGroupRun, alternative: "GROUPCFG[DEFAULT] MAXJOB"},
}

var torqueLimitIgnored = &lint.Rule{
	Name:       "torque-limit-ignored",
	Severity:   diag.Warning,
	Summary:    "A limit on running jobs is left to the scheduler by Torque, and Maui does not read it.",
	Effect:     "Jobs start regardless of the server's max_running, max_user_run and max_group_run, and of a queue's max_group_run and resources_available.",
	Fix:        "Use USERCFG, GROUPCFG or CLASSCFG limits, or a queue's max_running and max_user_run.",
	Bad:        lint.Example{Qmgr: "set server max_user_run = 4"},
	Good:       lint.Example{Maui: "USERCFG[DEFAULT] MAXJOB=4"},
	Schedulers: lint.Maui,
	Needs:      policy.ServerComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, ignored := range ignoredServerLimits {
			if limit := ignored.key.Find(p.Cluster.Server); limit != nil {
				p.Report(makeIgnoredLimitFinding(limit, "the server", ignored.alternative))
			}
		}
		var groupLimits, resourceLimits []diag.Finding
		for _, queue := range p.Cluster.Queues.All() {
			owner := fmt.Sprintf("queue %q", queue.Name)
			if limit := setting.Queue.MaxGroupRun.Find(queue.Settings); limit != nil && !queue.IsRoute() {
				groupLimits = append(groupLimits, makeIgnoredLimitFinding(limit, owner, "GROUPCFG[DEFAULT] MAXJOB"))
			}
			for _, limit := range queue.Resources("resources_available") {
				if limit.Name != setting.ResourcesAvailable.Nodect.Name { // pbs_server itself checks requests against that one
					resourceLimits = append(resourceLimits, makeIgnoredLimitFinding(limit, owner, fmt.Sprintf("CLASSCFG[%s] MAXPROC", queue.Name)))
				}
			}
		}
		p.ReportGroup(groupLimits)
		p.ReportGroup(resourceLimits)
	},
}

// makeIgnoredLimitFinding returns the finding for a Torque limit of owner that Maui does not read. alternative names the setting to use
// instead.
func makeIgnoredLimitFinding(limit *policy.Setting, owner, alternative string) diag.Finding {
	return diag.Finding{
		Range:   limit.Range,
		Message: fmt.Sprintf("%s = %s of %s is not enforced", limit.Name, limit.Value, owner),
		Label:   "Maui does not read it",
		Help:    "use " + alternative,
	}
}

// duplicatedSettings are the queue attributes that set the same thing as a CLASSCFG attribute.
var duplicatedSettings = []struct {
	queueName, className string
	classOverrides       bool
}{
	{queueName: setting.Queue.MaxRunning.Name, className: setting.Credential.MaxJob.Name},
	{queueName: setting.Queue.MaxUserRun.Name, className: setting.Credential.MaxJobPerUser.Name},
	{queueName: setting.Queue.Priority.Name, className: setting.Credential.Priority.Name, classOverrides: true},
}

var queueAndClassDisagree = &lint.Rule{
	Name:       "queue-and-class-disagree",
	Severity:   diag.Warning,
	Summary:    "A queue and its CLASSCFG set the same limit or priority to different values.",
	Effect:     "At every poll, max_running overwrites MAXJOB and max_user_run overwrites MAXJOBPERUSER, both soft and hard. CLASSCFG's PRIORITY overrides the queue's.",
	Fix:        "Set each value in one file only.",
	Bad:        lint.Example{Qmgr: "set queue batch max_running = 30", Maui: "CLASSCFG[batch] MAXJOB=10"},
	Good:       lint.Example{Maui: "CLASSCFG[batch] MAXJOB=10"},
	Schedulers: lint.Maui,
	Needs:      policy.ServerComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		for _, pair := range duplicatedSettings {
			var instances []diag.Finding
			for _, queue := range p.Cluster.Queues.All() {
				effective := queue.Find(pair.queueName)
				overridden := p.Cluster.Maui.GetSettings(schema.ClassCfg, queue.Name).Find(pair.className)
				if effective == nil || overridden == nil || effective.Value.String() == overridden.Value.String() {
					continue
				}
				if pair.classOverrides {
					effective, overridden = overridden, effective
				}
				instances = append(instances, diag.Finding{
					Range:   overridden.Range,
					Message: fmt.Sprintf("queue %q runs with %s=%s, not with %s=%s", queue.Name, effective.Name, effective.Value, overridden.Name, overridden.Value),
					Label:   "has no effect",
					Help:    "remove one of the two settings",
					Related: []diag.Related{{Range: effective.Range, Message: "this overrides it"}},
				})
			}
			p.ReportGroup(instances)
		}
	},
}

var schedulingOffIgnored = &lint.Rule{
	Name:       "scheduling-off-ignored",
	Severity:   diag.Warning,
	Summary:    "The server has scheduling = False.",
	Effect:     "Maui polls pbs_server itself, and continues to start jobs.",
	Fix:        "To stop jobs from starting, set started = False on the queues.",
	Bad:        lint.Example{Qmgr: "set server scheduling = False"},
	Good:       lint.Example{Qmgr: "set queue batch enabled = True"},
	Schedulers: lint.Maui,
	Needs:      policy.ServerComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		isScheduling, isSet := setting.Server.Scheduling.Lookup(p.Cluster.Server)
		startsJobs := func(queue *policy.Queue) bool { return !queue.IsRoute() && probe.IsStarted(queue) }
		if isSet && !bool(isScheduling) && slices.ContainsFunc(p.Cluster.Queues.All(), startsJobs) {
			p.Report(diag.Finding{
				Range:   setting.Server.Scheduling.GetRange(p.Cluster.Server),
				Message: "Maui starts jobs although scheduling = False",
				Label:   "Maui does not read it",
				Help:    "to stop jobs from starting, set started = False on the queues",
			})
		}
	},
}

var gpusNotScheduled = &lint.Rule{
	Name:     "gpus-not-scheduled",
	Severity: diag.Note,
	Summary:  "Nodes have gpus=, which a default Maui build does not read.",
	Effect: "Maui reads nodes=1:gpus=1 as a request for a feature of that name, so the job stays queued. " +
		"It is a warning if no property or queue selects only those nodes.",
	Fix:        "Give the nodes a property, and have jobs request that.",
	Bad:        lint.Example{Nodes: "node13 np=8 gpus=2"},
	Good:       lint.Example{Nodes: "node13 np=8 gpu"},
	Schedulers: lint.Maui,
	Needs:      policy.NodesComponent | policy.MauiComponent,
	Run: func(p *lint.Pass) {
		gpuNodes := p.MauiConfig().NewNodeSet()
		for i, node := range p.Cluster.Nodes.All() {
			gpuNodes.SetTo(uint(i), setting.Node.Gpus.Get(node.Settings) > 0)
		}
		first, exists := gpuNodes.NextSet(0)
		if !exists {
			return
		}
		finding := diag.Finding{
			Range:   setting.Node.Gpus.GetRange(p.Cluster.Nodes.All()[first].Settings),
			Message: fmt.Sprintf("Maui never starts a job that requests the GPUs of %s with gpus=", p.MauiConfig().FormatHostList(gpuNodes)),
			Label:   "Maui does not read it",
			Help:    "have jobs request a property that only these nodes have",
		}
		if !canSelectOnly(p, gpuNodes) {
			finding.Severity = diag.Warning
			finding.Help = "give these nodes a property of their own, and have jobs request that"
		}
		p.Report(finding)
	},
}

// canSelectOnly reports whether a job can confine itself to the set nodes: they are the whole cluster, or include all the nodes
// of some feature or of some enabled execution queue.
func canSelectOnly(p *lint.Pass, nodes *bitset.BitSet) bool {
	config := p.MauiConfig()
	return nodes.IsSuperSet(config.AllNodes()) ||
		slices.ContainsFunc(config.Features(), func(feature string) bool { return nodes.IsSuperSet(config.NodesWithFeature(feature)) }) ||
		slices.ContainsFunc(probe.ListEnabledExecutionQueues(p), func(queue *policy.Queue) bool { return nodes.IsSuperSet(config.ResolveQueue(queue.Name).Nodes) })
}
