package compare

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// The random sites have few, small bounds, so that a grid of requests has values on both sides of each.
var (
	queueLines = []string{
		"resources_max.nodect = 1", "resources_max.nodect = 2", "resources_min.nodect = 2", "resources_max.procct = 2", "resources_min.procct = 3",
		"resources_max.walltime = 01:00:00", "resources_max.walltime = 30:00:00", "resources_min.walltime = 02:00:00",
		"resources_default.walltime = 01:00:00", "resources_default.walltime = 25:00:00", "resources_default.nodes = 2",
		"resources_default.neednodes = x", "resources_default.neednodes = 2", "resources_default.nodes = 1:ppn=2:y",
		"resources_default.mem = 5gb", "resources_default.pmem = 1gb", "resources_default.ncpus = 2",
		"resources_max.mem = 2gb", "resources_max.mem = 6gb", "resources_min.mem = 3gb", "from_route_only = True", "started = False", "enabled = False",
		"resources_default.vmem = 5gb", "resources_default.pvmem = 3gb", "resources_default.file = 3gb", "resources_default.cput = 03:00:00",
		"resources_max.vmem = 8gb", "resources_max.pvmem = 4gb", "resources_max.file = 4gb", "resources_max.cput = 30:00:00",
		"resources_max.ncpus = 3", "resources_default.ncpus = 2, resources_default.pvmem = 3gb", "resources_default.ncpus = 2, resources_default.file = 3gb",
		"acl_users = ana, acl_user_enable = True", "acl_groups = lab, acl_group_enable = True", `acl_hosts = "n0,n2"`,
	}
	mauiLines = []string{
		"JOBNODEMATCHPOLICY EXACTNODE", "USERCFG[DEFAULT] MAXPROC=3", "USERCFG[ana] MAXPROC=6", "USERCFG[ben] MAXPROC=1", "USERCFG[ana] MAXPE=3",
		"USERCFG[ana] MAXPROC=2\nUSERCFG[ben] MAXPROC=4\nUSERCFG[cho] MAXPROC=3 MAXPS=9000", "USERCFG[cho] MAXWC=7200", "USERCFG[DEFAULT] MAXPROC=2,6", "NODEACCESSPOLICY SINGLETASK",
		"GROUPCFG[lab] MAXPS=7200", "CLASSCFG[a] MAX.WCLIMIT=1:00:00", "CLASSCFG[b] DEFAULT.WCLIMIT=1:00:00", "SYSTEMMAXJOBWALLTIME 26:00:00",
		"NODECFG[n0] PARTITION=west", "USERCFG[ben] PLIST=west&", "CLASSCFG[b] DEFAULT.FEATURES=y", "NODEALLOCATIONPOLICY CPULOAD",
		"GROUPCFG[lab] QDEF=vip\nQOSCFG[vip] OMAXPROC=4", "USERCFG[ben] PRIORITY=5", "BACKFILLPOLICY NONE",
		"SRCFG[r] PERIOD=INFINITY HOSTLIST=n1 GROUPLIST=lab", "SRCFG[s] HOSTLIST=n0 STARTTIME=02:00:00 ENDTIME=03:00:00 USERLIST=ben",
		"SRCFG[v] HOSTLIST=n[01] STARTTIME=08:00:00 ENDTIME=18:00:00 DAYS=MON,TUE,WED,THU,FRI,SAT DEPTH=7 GROUPLIST=lab",
		"SRCFG[w] HOSTLIST=n1 STARTTIME=02:00:00 ENDTIME=24:00:00 DEPTH=7 USERLIST=cho",
		"QOSCFG[vip] QFLAGS=USERESERVED", "CLASSCFG[a] MAXPROCPERJOB=2", "NODECFG[n1] MAXPROCPERUSER=2", "NODEMEMOVERCOMMITFACTOR 2",
		"SRCFG[t] PERIOD=INFINITY HOSTLIST=n2 MAXTIME=1:00:00", "SRCFG[u] PERIOD=INFINITY HOSTLIST=n0 PROCLIMIT=2",
	}
)

// statementGenerator draws a qmgr line, "maui LINE" for maui.cfg, or "node NAME CORES GIGABYTES FEATURE".
var statementGenerator = rapid.Custom(func(t *rapid.T) string {
	drawChoice := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	switch drawChoice("queue", "queue", "queue", "maui", "maui", "maui", "node", "node", "route") {
	case "queue":
		return "set queue " + drawChoice("a", "a", "b", "b", "in") + " " + drawChoice(queueLines...)
	case "maui":
		return "maui " + drawChoice(mauiLines...)
	case "node":
		return strings.Join([]string{"node", drawChoice("n0", "n1", "n2"), drawChoice("1", "2", "3"), drawChoice("1", "2", "4"), drawChoice("x", "y")}, " ")
	}
	return drawChoice(`set queue in route_destinations = "b,a"`, "set queue in route_destinations = b", "set server default_queue = a")
})

// buildCluster returns a small site with the queues a, b and in, to which the statements of statementGenerator are applied. The
// nodes n0 and n1 exist by default. Each node has a fixed size of swap and disk.
func buildCluster(t *rapid.T, statements []string) *policy.Cluster {
	qmgr := `create queue a queue_type = Execution, enabled = True, started = True
create queue b queue_type = Execution, enabled = True, started = True
create queue in queue_type = Route, route_destinations = "a,b", enabled = True, started = True
set server default_queue = in
`
	mauiConfig := "SERVERHOST head\n"
	nodes := map[string][]string{"n0": {"2", "2", "x"}, "n1": {"3", "4", "y"}}
	for _, statement := range statements {
		switch kind, rest, _ := strings.Cut(statement, " "); kind {
		case "maui":
			mauiConfig += rest + "\n"
		case "node":
			nodes[rest[:2]] = strings.Fields(rest)[1:]
		default:
			qmgr += statement + "\n"
		}
	}
	swapKilobytes := map[string]int{"n0": 4 << 20, "n1": 7 << 20, "n2": 3 << 20} // and as much disk
	var nodesFile, nodeListing string
	for _, name := range []string{"n0", "n1", "n2"} {
		if node := nodes[name]; node != nil {
			nodesFile += fmt.Sprintf("%s np=%s %s\n", name, node[0], node[2])
			nodeListing += fmt.Sprintf("%s\n     state = free\n     status = physmem=%sgb,totmem=%dkb,size=%[3]dkb:%[3]dkb\n\n", name, node[1], swapKilobytes[name])
		}
	}
	site := sitetest.Load(t, map[string]string{
		"server.qmgr": qmgr, "nodes": nodesFile, "pbsnodes.txt": nodeListing, "maui.cfg": mauiConfig,
	})
	return site.Cluster
}

// drawRequest returns a request from a grid that is independent of the prover, with its value on each axis.
// It specifies ncpus, vmem, pvmem, file and cput only if hasLimit, since the proof covers no others.
func drawRequest(random *rand.Rand, hasLimit func(entry, resource string) bool) (*policy.Request, map[string]int64) {
	drawName := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	drawAmount := func(choices ...int64) int64 { return choices[random.IntN(len(choices))] }
	request := &policy.Request{Queue: drawName("", "a", "b", "in"), User: drawName("ana", "ben", "cho", "zoe"), Groups: []string{drawName("lab", "arts")}}
	values := map[string]int64{"nodes": drawAmount(0, 1, 1, 2, 3, 4), "ppn": 0}
	if values["nodes"] > 0 {
		values["ppn"] = drawAmount(1, 2, 3)
		spec := fmt.Sprintf("%d:ppn=%d%s", values["nodes"], values["ppn"], drawName("", "", ":x", ":y"))
		request.Resources.Set(policy.Setting{Name: "nodes", Value: policy.Text(spec)})
	}
	values["procct"] = values["nodes"] * values["ppn"]
	addResource := func(name string, value policy.Value) {
		values[name] = 0
		isCovered := name == "walltime" || name == "mem" || name == "pmem" || hasLimit(request.Queue, name)
		if amount := qsubspace.ToAmount(value); amount > 0 && isCovered {
			values[name] = amount
			request.Resources.Set(policy.Setting{Name: name, Value: value})
		}
	}
	addResource("walltime", policy.Duration(drawAmount(0, 0, 1800, 3600, 3601, 7200, 86400, 108000, 200000)))
	addResource("cput", policy.Duration(drawAmount(0, 0, 3600, 14400, 108000)))
	addResource("ncpus", policy.Int(drawAmount(0, 1, 2, 3)))
	for _, name := range []string{"mem", "vmem"} {
		addResource(name, policy.Size{Count: uint64(drawAmount(0, 0, 2, 3, 7)), Unit: policy.GiB})
	}
	for _, name := range []string{"pmem", "pvmem", "file"} {
		addResource(name, policy.Size{Count: uint64(drawAmount(0, 0, 0, 1, 2, 4)), Unit: policy.GiB})
	}
	return request, values
}

// hasLimit reports whether a queue that entry reaches has a resources_max for resource.
func (c *comparer) hasLimit(entry, resource string) bool {
	return c.proof != nil && slices.ContainsFunc(c.proof.ListReachableQueues(entry), func(queue *policy.Queue) bool {
		return queue.Has("resources_max." + resource)
	})
}

// classifyRequest evaluates a request on both sites. It returns the kinds of change that must cover it, and the queue of those
// changes. It disregards Uncertainty and Outage.
func classifyRequest(sites [2]*engine.Engine, request *policy.Request) (kinds []behavior.Kind, queue string) {
	old := sites[0].Explain(request)
	new := sites[1].Explain(request)
	isRejected := func(evaluation *engine.JobEvaluation) bool {
		return evaluation.Status == torque.Rejected || evaluation.Status == torque.Dropped
	}
	switch {
	case isRejected(&old) && isRejected(&new):
		return nil, ""
	case isRejected(&old) && new.IsRunnable():
		return []behavior.Kind{behavior.Accepted}, new.Queue.Name
	case isRejected(&old):
		return []behavior.Kind{behavior.Stuck}, new.Queue.Name
	case isRejected(&new) && old.IsRunnable():
		kinds = []behavior.Kind{behavior.Rejected}
	case isRejected(&new):
		kinds = []behavior.Kind{behavior.Refused}
	case !old.IsRunnable() && !new.IsRunnable():
	case !new.IsRunnable():
		kinds = []behavior.Kind{behavior.Stuck}
	case !old.IsRunnable():
		kinds = []behavior.Kind{behavior.Unstuck}
	case old.Queue.Name != new.Queue.Name:
		kinds = []behavior.Kind{behavior.Rerouted}
	default:
		if !slices.Equal(sites[0].Maui.ListNodeNames(old.Nodes), sites[1].Maui.ListNodeNames(new.Nodes)) {
			kinds = append(kinds, behavior.Moved)
		}
		if slices.ContainsFunc([]string{"walltime", "nodes", "nodect", "mem", "pmem", "ncpus", "vmem", "pvmem", "file", "cput"}, func(name string) bool {
			a, b := old.Resources.Find(name), new.Resources.Find(name)
			return (a == nil) != (b == nil) || a != nil && a.Value != b.Value
		}) || old.Job.Nodes.Cores() != new.Job.Nodes.Cores() { // as by a default neednodes with a count
			kinds = append(kinds, behavior.Defaulted)
		}
	}
	return kinds, old.Queue.Name
}

// containsRequest reports whether request, which has values on the axes, is inside the bounding box of the group. affected
// holds the credentials of the group, and all those of its queue. It ignores features, accounts and QOS.
func (g *changeGroup) containsRequest(request *policy.Request, values map[string]int64, affected, all credentialSets) bool {
	for axis, value := range values {
		if s := g.ranges[axis]; s != nil && s.regionCount == g.regionCount && (value == 0 && !s.includesUnset || value != 0 && (value < s.Min || value > s.Max)) {
			return false
		}
	}
	isAffected := func(name string, affected, all nameSet) bool {
		return affected[name] || !all[name] && affected[space.UnlistedSubmitter]
	}
	return g.entryQueues[request.Queue] && isAffected(request.User, affected.users, all.users) && isAffected(request.Groups[0], affected.groups, all.groups)
}

func TestClusters_AgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		common := rapid.SliceOfN(statementGenerator, 0, 10).Draw(t, "common")
		edits := rapid.SliceOfN(statementGenerator, 0, 2)
		old := buildCluster(t, slices.Concat(common, edits.Draw(t, "old")))
		new := buildCluster(t, slices.Concat(common, edits.Draw(t, "new")))
		c := runComparer(old, new)
		sites := [2]*engine.Engine{engine.New(old), engine.New(new)}
		keys := map[string]bool{}
		for _, change := range c.result.Changes {
			kinds, queue := classifyRequest(sites, change.Old.Request)
			if !slices.Contains(kinds, change.Kind) || queue != change.Queue || change.Witness != change.Old.Request.String() {
				t.Fatalf("%s: its witness %s is %v in %q", change.Key, change.Witness, kinds, queue)
			}
			if len(change.Edits) == 0 || keys[change.Key] {
				t.Fatalf("%s has no edits, or is a duplicate key", change.Key)
			}
			keys[change.Key] = true
		}
		if slices.ContainsFunc(c.result.Unknown, func(e behavior.Edit) bool { return e.Topic == behavior.IncompletePlacement }) {
			return
		}
		credentialsByGroup := map[*changeGroup][2]credentialSets{}
		if c.proof != nil {
			queueBoxes := c.computeQueueBoxes()
			for _, g := range c.groups.All() {
				all := queueBoxes[g.queue].collectCredentials(credentialSets{})
				credentialsByGroup[g] = [2]credentialSets{g.collectCredentials(all), all}
			}
		}
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for range 1500 {
			request, values := drawRequest(random, c.hasLimit)
			// The proof requests only the features that some node has.
			if spec, _ := policy.ParseNodeSpec(request.Resources.Text("nodes")); len(spec) > 0 && len(spec[0].Features) > 0 &&
				!slices.Contains(slices.Concat(sites[0].Maui.Features(), sites[1].Maui.Features()), spec[0].Features[0]) {
				continue
			}
			if len(c.result.Changes)+len(c.result.Unknown) == 0 {
				if oldJob, newJob := sites[0].Explain(request), sites[1].Explain(request); oldJob.Verdict() != newJob.Verdict() {
					t.Fatalf("missed that %s by %v was %s, and is %s", request, request.Identity, oldJob.FormatVerdict(), newJob.FormatVerdict())
				}
			}
			kinds, queue := classifyRequest(sites, request)
			for _, kind := range kinds {
				// A job that runs on neither site may be merged into the change of similar jobs that run.
				mergedKind := map[behavior.Kind]behavior.Kind{behavior.Refused: behavior.Rejected, behavior.Stuck: behavior.Accepted}[kind]
				if oldEvaluation := sites[0].Explain(request); oldEvaluation.IsRunnable() {
					mergedKind = kind
				}
				if !slices.ContainsFunc(c.groups.All(), func(g *changeGroup) bool {
					return (g.kind == kind || g.kind == mergedKind) && g.queue == queue && c.findMergeTarget(g) == nil &&
						g.containsRequest(request, values, credentialsByGroup[g][0], credentialsByGroup[g][1])
				}) {
					t.Fatalf("missed that %s by %v is %s in %q; found %v", request, request.Identity, kind, queue, keys)
				}
			}
		}
	})
}
