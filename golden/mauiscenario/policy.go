package mauiscenario

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/emit/maui"
	"github.com/qpolicy/qpolicy/emit/qmgr"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/lang/diag"
)

// policyOptions are options in the policy language, where "<a|b>" expands to a or b. HOUR is timeScale hours.
var policyOptions = []option{
	{50, []string{"allocation { <prefer = <least_loaded|packed|spread|first|last|smallest>|node_score { <free_cores = -1, load = -2|jobs = 1, cores = -1> }>" +
		"<|, access = <single_user|single_job>><|, backfill = <best_fit|off>><|, reserve = <2|4>><|, node_match = tasks> }"}},
	{15, []string{"node_sets { features = [red, blue], choose = <best_fit|worst_fit|best_resource|min_loss> }"}},
	{40, []string{"fairshare { window = <1h|6h|1d|2d|7d>, windows = <2|7|20>, decay = <0.5|0.9|1><|, usage = <core_equivalents|cpu_time>> }" +
		";group bio { <share|min_share|max_share> = 30% };account core { share = 40% }"}},
	{35, []string{"priority { queue_time = <1|0|5><|, expansion = 20><|, nodes = 5><|, cores = -2><|, core_equivalents = 2><|, bypass = 10> }"}},
	{40, []string{
		"user default { limit { <jobs = 4|soft_jobs = 2, jobs = 4|soft_cores = 16, cores = 40|idle_jobs = 2|idle_cores = 40, core_equivalents = 40> } }",
		"user default { <limit { <core_time = 100HOUR|walltime = 8HOUR> }|qos = low|share = 20%|priority = 5|partitions = [west, east]|partition = east> }",
	}},
	{30, []string{"user ana { <priority = <100|-50>|limit { <jobs|cores> = unlimited }|qos = high|partitions = [west]|partition = <west|east>|share = 10%> }"}},
	{25, []string{"group phys { <priority = 40|limit { <jobs = 3|soft_cores = 16, cores = 48|idle_jobs = 3> }|qos = high|partitions = [east]|partition = west> }"}},
	{15, []string{"group default { <limit { <jobs = 5|idle_jobs = 3> }|priority = 7> }"}},
	{15, []string{"account grant { <limit { cores = 40 }|priority = 30|qos = high|partitions = [west]> }"}},
	{100, []string{"qos high { priority = 500<||, override_limit { <jobs = <8|unlimited>|cores = <64|unlimited>|idle_jobs = 5> }|, limit { jobs = 2 }|, share = 20%> }" +
		";qos low { priority = <1|-100><||, backfill = false|, limit { cores = 48 }> }"}},
	{45, []string{`reservation r { <hosts = "node0[1,4]"|hosts = "node03"|nodes = 1|nodes = 2, features = [red]>, ` +
		`<|days = mon..fri, hours = 09:00..12:59, |hours = 10:00..05:59, |days = [tue, sat], |starts = "mon 10:00", ends = "tue 07:59", >` +
		"allow { <users = [ana, ben]|groups = [bio]|accounts = [core]|queues = [short]|walltime = 1HOUR|groups = [phys], walltime = 1HOUR|qos = [high]> }" +
		"<||, deny { users = [cho] }> }"}},
}

const queueKeys = "max { walltime = 3HOUR }<|||, limit_per_user { <jobs = 2|soft_jobs = 1, jobs = 3|cores = 32> }|, exclusive = true|, priority = 60" +
	"|, qos = <low|high>|, limit { jobs = 5 }|, runs_on = [red]|, share = 30%>"

var (
	anglePattern  = regexp.MustCompile(`<[^<>]*>`)
	hourPattern   = regexp.MustCompile(`\d+HOUR`)
	recorderLines = regexp.MustCompile(`(?m)^(SERVER|ADMIN|RMCFG).*$`) // those that package mauisimulator writes itself
)

// generateFromPolicy returns the native files that a random policy builds, without the SERVER, ADMIN and RMCFG lines of
// maui.cfg, and a "jobs.csv". It returns nil if the policy has an error.
func generateFromPolicy(seed uint64) map[string]string {
	g := &generator{seed: seed}
	text := ""
	for i, option := range policyOptions {
		g.selectStream(10 + i)
		if g.drawChance(option.percent) {
			text += g.expandAlternatives(anglePattern, g.drawItem(option.templates...))
		}
	}
	g.selectStream(0)
	g.timeScale = g.drawItem(1, 1, 20)
	var west, east, order string
	if strings.Contains(text, "partition") || g.drawChance(10) {
		west = ", partition = west"
		east = ", partition = east"
		order = "<||, partition_order = [east, west]|, partition_order = [west, east]>"
	}
	text += g.expandAlternatives(anglePattern, fmt.Sprintf(`cluster c { server = head, default_queue = batch%s }
maui { RMPOLLINTERVAL = %dm }
nodes red { hosts = "node0[1,3,5,7]", cores = <4|8>%s }
nodes blue { hosts = "node0[2,4,6,8]", cores = <8|16>, features = [fast]%s }
queue batch { %s };queue short { %[5]s }`, order, max(3, g.timeScale), west, east, queueKeys))
	text = hourPattern.ReplaceAllStringFunc(text, func(time string) string {
		count, _ := strconv.Atoi(strings.TrimSuffix(time, "HOUR")) // hourPattern matches only digits
		return fmt.Sprint(g.timeScale*count, "h")
	})
	site, err := compile.Load(sitetest.NewFS(map[string]string{"site.qp": text}), ".")
	if err != nil || site.Cluster == nil || site.Findings.Count(diag.Error) > 0 {
		return nil
	}
	files := map[string]string{
		"server.qmgr": qmgr.FormatScript(site.Cluster), "nodes": qmgr.FormatNodesFile(site.Cluster),
		"maui.cfg": recorderLines.ReplaceAllString(maui.FormatConfig(site.Cluster), ""),
	}
	g.addJobs(files, site.Cluster.Nodes.Len()*8, false)
	return files
}
