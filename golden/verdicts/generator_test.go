package verdicts

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// generator draws random policies and qsub requests for the lab's cluster: five nodes of 32 GB, and the
// users user01 to user06 in three groups.
type generator struct {
	random *rand.Rand
	queues []string // of the last policy
}

// newGenerator returns a generator of policies and requests whose random choices are determined by seed.
func newGenerator(seed uint64) *generator {
	return &generator{random: rand.New(rand.NewPCG(seed, 0))}
}

// choose returns a random one of options.
func (g *generator) choose(options ...string) string { return options[g.random.IntN(len(options))] }

// chooseOptional returns one of options with the given percent probability, and otherwise "".
func (g *generator) chooseOptional(percent int, options ...string) string {
	if g.random.IntN(100) >= percent {
		return ""
	}
	return g.choose(options...)
}

// formatBlock returns "heading { items }" without the empty items, or "" if all are empty.
func formatBlock(heading string, items ...string) string {
	body := joinNonEmpty(", ", items...)
	if body == "" {
		return ""
	}
	return heading + " { " + body + " }"
}

func joinNonEmpty(separator string, items ...string) string {
	var kept []string
	for _, item := range items {
		if item != "" {
			kept = append(kept, item)
		}
	}
	return strings.Join(kept, separator)
}

// generatePolicy returns a random policy, and keeps its queue names for generateRequest. A daily reservation starts three
// hours after currentHour, so that a job that it delays still gets a priority reservation within a day.
func (g *generator) generatePolicy(currentHour int) string {
	hasPartitions := g.random.IntN(6) == 0
	partitionOf := func(name string) string {
		if !hasPartitions {
			return ""
		}
		return "partition = " + name
	}
	g.queues = []string{"batch", "batch", "wide"}
	route := g.chooseOptional(30, "route entry { to = [batch, wide] }")
	if route != "" {
		g.queues = append(g.queues, "entry")
	}
	window := fmt.Sprintf("hours = %02d:00..%02d:00", (currentHour+3)%24, (currentHour+5)%24)
	preemption := g.chooseOptional(15, "preempts = true")
	return joinNonEmpty("\n",
		"cluster lab { server = head, admins = [root], default_queue = batch }",
		formatBlock("nodes small", `hosts = "node[01-03]", cores = 4, memory = 31GiB, features = [eth]`, partitionOf("west"),
			g.chooseOptional(10, "speed = 0.5")),
		formatBlock("nodes large", `hosts = "node[04-05]", cores = 8, memory = 31GiB, features = [ib]`, partitionOf("east"),
			g.chooseOptional(10, "speed = 2"), g.chooseOptional(15, "gpus = 2")),
		g.chooseOptional(15, `host "node03" { cores = 6 }`, `host "node03" { features = [eth, ib] }`),
		g.generateQueue("batch", "max { walltime = 1d }"),
		g.generateQueue("wide", g.choose("max { walltime = 2d }", "max { walltime = 2d, nodes = 3 }", "max { walltime = 2d, cores = 12, memory = 60GiB }")),
		route,
		formatBlock("qos high", "priority = 10", preemption, g.chooseOptional(25, "override_limit { cores = 20 }", "limit { cores = 8 }", "backfill = false")),
		"qos low { priority = -5, preemptible = true }",
		formatBlock("group group01", "qos_list = [high, low]", g.chooseOptional(20, "limit { cores = 10 }", "limit { core_time = 4d }", "share = 30%")),
		formatBlock("user default", g.chooseOptional(35, "limit { cores = 14 }", "limit { core_equivalents = 12 }", "limit { walltime = 12h }",
			"limit { cores = 16, soft_cores = 4 }", "limit { idle_cores = 8 }", "limit { idle_jobs = 1, jobs = 1 }")),
		formatBlock("user user05", g.chooseOptional(20, "account = grant", "priority = -100", "max_share = 10%")),
		formatBlock("account grant", g.chooseOptional(30, "limit { cores = 6 }")),
		g.chooseOptional(35,
			`reservation owned { hosts = "node05", allow { groups = [group02] } }`,
			`reservation owned { hosts = "node[01-02]", allow { walltime = 2h } }`,
			`reservation owned { classes = [large], allow { queues = [wide] }, deny { users = [user01] } }`,
			`reservation owned { cores = 2, features = [eth], allow { users = [user03] } }`,
			`reservation owned { hosts = "node04", `+window+`, allow { nobody = true } }`),
		formatBlock("allocation",
			g.chooseOptional(60, "prefer = least_loaded", "prefer = packed", "prefer = spread", "prefer = first", "prefer = last", "prefer = smallest",
				"prefer = fastest", "prefer = contiguous", "node_score { usage = -1, speed = 1 }", "node_score { free_memory = 1, jobs = -2 }"),
			g.chooseOptional(40, "access = shared", "access = single_user", "access = single_job", "access = single_task"),
			g.chooseOptional(40, "backfill = first_fit", "backfill = best_fit", "backfill = greedy", "backfill = off"),
			g.chooseOptional(40, "node_match = exact_nodes", "node_match = exact_cores", "node_match = tasks", "node_match = tasks"),
			g.chooseOptional(15, "reserve = 3"), g.chooseOptional(10, "multi_part = false")),
		g.chooseOptional(15, "node_sets { features = [eth, ib], choose = "+g.choose("best_fit", "worst_fit", "best_resource", "min_loss")+" }"),
		g.chooseOptional(15, "preemption { action = "+g.choose("requeue", "suspend", "checkpoint")+" }"),
		g.chooseOptional(20, "fairshare { window = 1d, windows = 7, usage = "+g.choose("cores", "core_equivalents", "cpu_time")+" }"),
		g.chooseOptional(20, "priority { queue_time = 1, cores = 2 }", "priority { expansion = 5, memory = 1 }"),
		"torque { keep_completed = 600 }",
		"maui { RMPOLLINTERVAL = 1s }",
	) + "\n"
}

// generateQueue returns a queue block with random keys. maximum is the text of its max block.
func (g *generator) generateQueue(name, maximum string) string {
	return formatBlock("queue "+name, maximum,
		g.chooseOptional(25, "runs_on = [small]", "runs_on = [large]"),
		g.chooseOptional(25, "default { memory_per_core = 2GiB }", "default { virtual_memory = 8GiB }", "default { nodes = 2, cores_per_node = 2 }",
			"default { memory = 4GiB }", "default { cpu_time = 10h }"),
		g.chooseOptional(10, "min { cores = 2 }", "min { walltime = 2h }"),
		g.chooseOptional(15, "limit_per_user { cores = 10 }", "limit { cores = 12 }"),
		g.chooseOptional(10, "allow { groups = [group01, group02] }"),
		g.chooseOptional(10, "exclusive = true", "preemptible = true", "qos = low"),
		g.chooseOptional(3, "state = paused", "state = draining"))
}

// generateOfflineNodes returns the names of the nodes to take offline, usually none.
func (g *generator) generateOfflineNodes() string {
	return g.chooseOptional(20, "node01", "node05", "node02 node03", "node04 node05")
}

// generateRequest returns a request to a queue of the last policy. Unusual resources are over-represented.
func (g *generator) generateRequest() request {
	userNumber := 1 + 2*g.random.IntN(3)
	size := g.choose("nodes="+g.generateChunk(), "nodes="+g.generateChunk(), "nodes="+g.generateChunk(), "nodes="+g.generateChunk(),
		"nodes="+g.generateChunk()+"+"+g.generateChunk(),
		"nodes="+g.choose("node01", "node04:ppn=4", "node02:ppn=8", "node01+node05", "node01:ppn=2+node02:ppn=2", "node01:ppn=2+node04:ppn=8"),
		g.choose("procs=3", "procs=12", "ncpus=2", "ncpus=6", "ncpus=12", ""))
	arguments := []string{"-q", g.choose(g.queues...)}
	resources := joinNonEmpty(",", size, g.chooseOptional(90, "walltime=1:00:00", "walltime=1:00:00", "walltime=20:00:00"),
		g.chooseOptional(25, "mem=2gb", "mem=40gb", "mem=100gb", "mem=512mw", "mem=6gw", "pmem=1gb", "pmem=6gb", "pmem=20gb"),
		g.chooseOptional(30, "vmem=4gb", "vmem=60gb", "vmem=200gb", "pvmem=2gb", "pvmem=20gb", "file=1gb", "file=900tb", "arch=sparc", "opsys=linux",
			"opsys=aix", "software=ansys", "host=node04", "host=node09", "cput=2:00:00", "pcput=1:00:00", "nice=5", "naccesspolicy=singlejob",
			"qos=high", "gres=matlab", "feature=ib", "vmem=5gw", "pvmem=8gb", "file=1mb", "host=node02", "cput=100:00:00", "advres=course",
			"partition=east", "hostlist=node01", "flags=advres", "nodeset=ONEOF:FEATURE:ib", "tpn=2", "ddisk=900tb", "mem=1pb"))
	if resources != "" {
		arguments = append(arguments, "-l", resources)
	}
	arguments = append(arguments, strings.Fields(g.chooseOptional(30, "-W x=QOS:high", "-W x=QOS:low", "-W x=PARTITION:east", "-W x=FLAGS:ADVRES",
		"-W x=FLAGS:ADVRES:owned.0.0", "-W x=ADVRES:course", "-W x=NACCESSPOLICY:SINGLEJOB", "-W x=NACCESSPOLICY:SINGLETASK",
		"-W x=NODESET:ONEOF:FEATURE:eth:ib", "-W x=NODESET:ONEOF:FEATURE:ib", "-W x=NODESET:ANYOF:FEATURE:eth", "-W x=GRES:matlab", "-W x=qos:high",
		"-r n", "-A grant", "-p -100"))...)
	return request{
		User:      fmt.Sprintf("user%02d", userNumber),
		Group:     fmt.Sprintf("group%02d", (userNumber+1)/2),
		Arguments: arguments,
	}
}

// generateChunk returns one random part of a node specification, such as "2:ppn=4:ib".
func (g *generator) generateChunk() string {
	return joinNonEmpty(":", g.choose("1", "1", "1", "2", "2", "3", "5"), g.chooseOptional(80, "ppn=1", "ppn=2", "ppn=2", "ppn=4", "ppn=4", "ppn=8"),
		g.chooseOptional(25, "eth", "ib"), g.chooseOptional(3, "gpus=1"))
}
