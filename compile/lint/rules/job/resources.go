package job

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/lint"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// effectiveResources are those that Maui reads, or that pbs_server or pbs_mom enforce themselves. The list
// includes select because another rule reports it.
var effectiveResources = []string{
	"arch", "cpuclock", "cput", "epilogue", "file", "host", "mem", "ncpus", "neednodes", "nice", "nodect", "nodes",
	"opsys", "other", "pcput", "pmem", "procct", "procs_bitmap", "prologue", "pvmem", "select", "software", "vmem", "walltime",
}

// mauiExtensions are the names that Maui looks for in "qsub -W x=".
var mauiExtensions = []string{
	"ADVRES", "DDISK", "DISTPOLICY", "DMEM", "FLAGS", "GEOMETRY", "HOSTLIST", "MFEATURE", "MMEM", "NACCESSPOLICY",
	"NALLOCPOLICY", "NODESET", "PARTITION", "PREF", "QOS", "QUEUEJOB", "SGE", "SID", "SJID", "TPN", "TRL",
}

var resourceNotRead = &lint.Rule{
	Name:       "resource-not-read",
	Severity:   diag.Warning,
	Summary:    "A job script or a resources_default requests a resource that Maui ignores, such as procs, qos, feature or naccesspolicy.",
	Effect:     "Torque accepts the job, and it runs without the resource: procs=6 gets one processor, and naccesspolicy=singlejob shares its node.",
	Fix:        "Use nodes=N:ppn=M:FEATURE, or -W x=. For a whole queue, use QDEF and JOBFLAGS in its CLASSCFG.",
	Bad:        lint.Example{Job: "#PBS -l procs=6"},
	Good:       lint.Example{Job: "#PBS -l nodes=1:ppn=6"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		requested := listDefaultResources(p.Cluster)
		for _, script := range p.Scripts {
			if !setting.Resource.Select.IsSet(script.Resources) {
				requested = append(requested, script.Resources...)
			}
			p.ReportGroup(findUnknownExtensions(script))
			if exclusive := script.Options.Find("-n"); exclusive != nil && !hasNodeAccessPolicy(p, "SINGLEJOB") {
				p.Report(diag.Finding{
					Range:   exclusive.Range.Or(script.Range),
					Message: "Maui ignores -n, and can start the job on a node that is in use",
					Help:    "request every processor of the node, or use -W x=NACCESSPOLICY:SINGLEJOB",
				})
			}
		}
		instancesByName := map[string][]diag.Finding{}
		for _, resource := range requested {
			if isIgnoredResource(p, resource) {
				instancesByName[resource.Name] = append(instancesByName[resource.Name], diag.Finding{
					Range:   resource.Range,
					Message: fmt.Sprintf("Maui ignores %s=%s when it allocates nodes", resource.Name, resource.Value),
					Label:   "Torque accepts it, and Maui does not read it",
					Help:    suggestAlternative(resource),
				})
			}
		}
		for _, name := range slices.Sorted(maps.Keys(instancesByName)) {
			p.ReportGroup(instancesByName[name])
		}
	},
}

// listDefaultResources returns the resources_default of the server and of the execution queues, each
// named by its resource alone.
func listDefaultResources(cluster *policy.Cluster) []policy.Setting {
	owners := []policy.Settings{cluster.Server}
	for _, queue := range cluster.Queues.All() {
		if !queue.IsRoute() {
			owners = append(owners, queue.Settings)
		}
	}
	var resources []policy.Setting
	for _, owner := range owners {
		for name, resource := range owner.Resources("resources_default") {
			resources = append(resources, policy.Setting{Name: name, Value: resource.Value, Range: resource.Range})
		}
	}
	return resources
}

// isIgnoredResource reports whether a request for resource has no effect because no daemon acts on it. It is false for a
// request that is met anyway: procs=1, or the naccesspolicy that the site has.
func isIgnoredResource(p *lint.Pass, resource policy.Setting) bool {
	switch resource.Name {
	case setting.Resource.Naccesspolicy.Name:
		return !hasNodeAccessPolicy(p, resource.Value.String())
	case setting.Resource.Procs.Name:
		return resource.Value != policy.Int(1)
	}
	return !slices.Contains(effectiveResources, resource.Name)
}

// hasNodeAccessPolicy reports whether Maui's NODEACCESSPOLICY is name, in any letter case.
func hasNodeAccessPolicy(p *lint.Pass, name string) bool {
	return strings.EqualFold(name, string(setting.Maui.NodeAccessPolicy.Get(p.Cluster.Maui.Parameters)))
}

// suggestAlternative returns help text on how to ask Maui for what an ignored resource means, or "remove it" if there is no
// equivalent.
func suggestAlternative(resource policy.Setting) string {
	switch resource.Name {
	case "procs", "size", "mppwidth", "mppnppn":
		return "request nodes=N:ppn=M"
	case "feature":
		return fmt.Sprintf("make it part of nodes: nodes=1:%s", resource.Value)
	case "gres", "gpus":
		return "request a property of the nodes that have it"
	case "advres", "ddisk", "dmem", "flags", "hostlist", "naccesspolicy", "nodeset", "partition", "qos":
		return fmt.Sprintf("request it with -W x=%s:%s", strings.ToUpper(resource.Name), resource.Value)
	}
	return "remove it"
}

// findUnknownExtensions returns a finding for each item of the script's "-W x=" that contains none of mauiExtensions as a
// substring.
func findUnknownExtensions(script *policy.Request) []diag.Finding {
	const option = "-W x"
	var findings []diag.Finding
	for item := range strings.SplitSeq(strings.ToUpper(script.Options.Text(option)), ";") {
		if item == "" || slices.ContainsFunc(mauiExtensions, func(name string) bool { return strings.Contains(item, name) }) {
			continue
		}
		name := item[:strings.IndexAny(item+":", ":=")]
		findings = append(findings, diag.Finding{
			Range:   script.Options.GetRange(option),
			Message: fmt.Sprintf("Maui has no -W x= extension %q, and ignores it", name),
			Help:    cmp.Or(diag.FormatSuggestion(name, mauiExtensions), "remove it"),
		})
	}
	return findings
}

var ncpusMisread = &lint.Rule{
	Name:     "ncpus-misread",
	Severity: diag.Warning,
	Summary:  "A job script or a resources_default requests ncpus above 1.",
	Effect: "ncpus overrides a larger nodes request: nodes=2:ppn=4 with ncpus=2 runs on two processors of one host. " +
		"Without nodes, the job gets one execution slot and a one-line PBS_NODEFILE, while Maui counts all the processors as used.",
	Fix:        "Use nodes=1:ppn=N.",
	Bad:        lint.Example{Qmgr: "set queue batch resources_default.ncpus = 2"},
	Good:       lint.Example{Job: "#PBS -l nodes=1:ppn=2"},
	Schedulers: lint.Maui,
	Needs:      policy.MauiComponent,
	Run: func(p *lint.Pass) {
		var instances []diag.Finding
		for _, resource := range listDefaultResources(p.Cluster) {
			if ncpus, _ := resource.Value.(policy.Int); resource.Name == setting.Resource.Ncpus.Name && ncpus > 1 {
				instances = append(instances, diag.Finding{
					Range:   resource.Range,
					Message: fmt.Sprintf("with resources_default.ncpus = %d, a job gets %[1]d processors of one host, whatever nodes it requests", ncpus),
					Label:   "overrides a job's nodes request",
					Help:    fmt.Sprintf("use resources_default.nodes = 1:ppn=%d", ncpus),
				})
			}
		}
		p.ReportGroup(instances)
		for _, script := range p.Scripts {
			reportScriptNCPUs(p, script)
		}
	},
}

// reportScriptNCPUs reports a script that requests ncpus above 1, unless its nodes request is one node of that size, or it uses select.
func reportScriptNCPUs(p *lint.Pass, script *policy.Request) {
	ncpus := int(setting.Resource.Ncpus.Get(script.Resources))
	spec, _ := policy.ParseNodeSpec(string(setting.Resource.Nodes.Get(script.Resources)))
	agreesWithNodes := spec.Nodes() == 1 && spec.Cores() == ncpus
	if ncpus <= 1 || agreesWithNodes || setting.Resource.Select.IsSet(script.Resources) {
		return
	}
	finding := diag.Finding{
		Range:   setting.Resource.Ncpus.GetRange(script.Resources),
		Message: fmt.Sprintf("with ncpus=%d this job gets one execution slot, while Maui counts %[1]d processors as used", ncpus),
		Help:    fmt.Sprintf("request nodes=1:ppn=%d", ncpus),
	}
	if spec.Cores() > 1 {
		finding.Message = fmt.Sprintf("with ncpus=%d this job gets %[1]d processors of one host, not nodes=%s", ncpus, spec)
		finding.Help = "remove ncpus"
	}
	p.Report(finding)
}
