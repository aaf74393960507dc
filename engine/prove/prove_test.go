package prove

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/engine/reason"
	"github.com/qpolicy/qpolicy/engine/torque"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// Random sites have few and small limits, so that the sample requests cover both sides of each.
var (
	queueLines = []string{
		"resources_max.nodect = 1", "resources_max.nodect = 2", "resources_min.nodect = 2", "resources_max.nodes = 2",
		"resources_max.procct = 2", "resources_max.procct = 4", "resources_min.procct = 3",
		"resources_max.walltime = 01:00:00", "resources_max.walltime = 30:00:00", "resources_min.walltime = 02:00:00",
		"resources_default.walltime = 01:00:00", "resources_default.nodes = 2", "resources_default.neednodes = x",
		"resources_max.mem = 2gb", "resources_max.mem = 6gb", "resources_min.mem = 3gb", "from_route_only = True",
		"acl_users = ana, acl_user_enable = True", "acl_groups = lab, acl_group_enable = True",
	}
	mauiLines = []string{
		"JOBNODEMATCHPOLICY EXACTNODE", "USERCFG[DEFAULT] MAXPROC=3", "USERCFG[ana] MAXPROC=6", "USERCFG[ben] MAXPROC=1",
		"GROUPCFG[lab] MAXPS=7200", "CLASSCFG[a] MAX.WCLIMIT=1:00:00", "NODECFG[n0] PARTITION=west", "USERCFG[ben] PLIST=west&",
		"SRCFG[r] PERIOD=INFINITY HOSTLIST=n1 GROUPLIST=lab", "SRCFG[s] HOSTLIST=n0 STARTTIME=02:00:00 ENDTIME=03:00:00 USERLIST=ben",
	}
)

// drawSite returns a random site of up to three nodes, with the execution queues a and b and the routing queues in and out. Its
// queues and maui.cfg get random lines of queueLines and mauiLines.
func drawSite(t *rapid.T) *engine.Engine {
	drawLines := func(lines []string, maxCount int) []string {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(lines), 0, maxCount, rapid.ID).Draw(t, "lines")
	}
	var qmgr, nodeList, reports strings.Builder
	for _, q := range [][2]string{{"a", "Execution"}, {"b", "Execution"}, {"in", `Route, route_destinations = "a,b"`}, {"out", `Route, route_destinations = "b,in"`}} {
		fmt.Fprintf(&qmgr, "create queue %s queue_type = %s, enabled = True, started = True\n", q[0], q[1])
		lines := drawLines(queueLines, map[bool]int{true: 5, false: 1}[q[1] == "Execution"])
		if q[1] == "Execution" && rapid.Bool().Draw(t, "tight") { // so that some queues have no infeasible job
			lines = append([]string{"resources_max.procct = 2", "resources_max.mem = 2gb", "resources_max.pmem = 1mb"}, lines...)
		}
		for _, line := range lines {
			fmt.Fprintf(&qmgr, "set queue %s %s\n", q[0], line)
		}
	}
	for i := range rapid.IntRange(1, 3).Draw(t, "nodes") {
		fmt.Fprintf(&nodeList, "n%d np=%d %s\n", i, rapid.IntRange(1, 3).Draw(t, "np"), rapid.SampledFrom([]string{"x", "y"}).Draw(t, "feature"))
		fmt.Fprintf(&reports, "n%d\n     state = free\n     status = physmem=%dgb\n\n", i, rapid.IntRange(1, 4).Draw(t, "memory"))
	}
	site := sitetest.Load(t, map[string]string{
		"server.qmgr": qmgr.String(), "nodes": nodeList.String(), "pbsnodes.txt": reports.String(),
		"maui.cfg": "SERVERHOST head\n" + strings.Join(drawLines(mauiLines, 3), "\n") + "\n",
	})
	return engine.New(site.Cluster)
}

// sample is a request, with its values by axis.
type sample struct {
	request *policy.Request
	values  map[string]int64
}

// listSampleRequests returns a fixed grid of requests to entry, independently of the prover: by user, group, nodes, ppn,
// walltime and mem.
func listSampleRequests(entry string) []sample {
	var samples []sample
	shapes := [][2]int64{{}}
	for n := range int64(4) {
		for p := range int64(3) {
			shapes = append(shapes, [2]int64{n + 1, p + 1})
		}
	}
	for _, submitter := range [][2]string{{"ana", "lab"}, {"ana", "arts"}, {"ben", "lab"}, {"ben", "arts"}, {"zoe", "lab"}, {"zoe", "arts"}} {
		for _, shape := range shapes {
			for _, seconds := range []int64{0, 3600, 3601, 7200, 108000} {
				for _, gb := range []int64{0, 2, 3, 7} {
					r := &policy.Request{Queue: entry, User: submitter[0], Groups: []string{submitter[1]}}
					addResource := func(amount int64, name string, v policy.Value) {
						if amount > 0 {
							r.Resources.Set(policy.Setting{Name: name, Value: v})
						}
					}
					addResource(shape[0], "nodes", policy.Text(fmt.Sprintf("%d:ppn=%d", shape[0], shape[1])))
					addResource(seconds, "walltime", policy.Duration(seconds))
					addResource(gb, "mem", policy.Size{Count: uint64(gb), Unit: policy.GiB})
					samples = append(samples, sample{r, map[string]int64{
						"nodes": shape[0], "ppn": shape[1], "procct": shape[0] * shape[1], "walltime": seconds, "mem": gb << 30}})
				}
			}
		}
	}
	return samples
}

// findRegion returns the region of p that holds a sample, and fails the test unless there is exactly one. p must have one
// entry.
func findRegion(t *rapid.T, p *Proof, s sample) *Region {
	findClassMember := func(name string, getNames func(*SubmitterClass) []string) string {
		if slices.ContainsFunc(p.Regions, func(r *Region) bool { return slices.Contains(getNames(r.SubmitterClass), name) }) {
			return name
		}
		return space.UnlistedSubmitter
	}
	user := findClassMember(s.request.User, func(c *SubmitterClass) []string { return c.Users })
	group := findClassMember(s.request.Groups[0], func(c *SubmitterClass) []string { return c.Groups })
	var coordinates space.Point
	for _, axis := range p.Regions[0].axes {
		coordinates = append(coordinates, s.values[axis.Name])
	}
	var found []*Region
	for _, r := range p.Regions {
		if r.box.Contains(coordinates) && slices.Contains(r.SubmitterClass.Users, user) && slices.Contains(r.SubmitterClass.Groups, group) {
			found = append(found, r)
		}
	}
	if len(found) != 1 {
		t.Fatalf("%s is in %d regions", s.request, len(found))
	}
	return found[0]
}

// areOutcomesEqual reports whether two admissions end in the same status and queue and, if they stop the job, for the same
// reason.
func areOutcomesEqual(a, b torque.Outcome) bool {
	return a.Status == b.Status && a.Queue == b.Queue && (a.IsSchedulable()) == (b.IsSchedulable()) && (a.IsSchedulable() || a.StopCode() == b.StopCode())
}

var entries = rapid.SampledFrom([]string{"a", "in", "out"})

func TestPartitionRequests_TwoSites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sites, entry := []*engine.Engine{drawSite(t), drawSite(t)}, entries.Draw(t, "entry")
		p, samples := PartitionRequests(Query{Entries: []string{entry}}, sites...), listSampleRequests(entry)
		for i := rapid.IntRange(0, 6).Draw(t, "first"); i < len(samples); i += 7 {
			r := findRegion(t, p, samples[i])
			for j, site := range sites {
				if actual := site.Torque.Submit(samples[i].request); !areOutcomesEqual(actual, r.Outcomes[j]) {
					t.Fatalf("site %d: %s is %s, but its region's %s is %s", j, samples[i].request, actual.Status, r.MinRequest(), r.Outcomes[j].Status)
				}
			}
		}
	})
}

func TestProof_AgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		site, entry := drawSite(t), entries.Draw(t, "entry")
		p := PartitionRequests(Query{Entries: []string{entry}}, site)
		unreached, hasInfeasibleJob, isRunnable := site.Maui.AllNodes().Clone(), map[*policy.Queue]bool{}, map[*Region]bool{}
		for _, q := range site.Maui.Cluster.Queues.All() {
			evaluations, _ := p.FindInfeasibleJobs(0, q)
			for _, evaluation := range evaluations {
				if replayed := site.Explain(evaluation.Request); replayed.Queue != q || replayed.Infeasibility == nil || replayed.Infeasibility.Code == reason.QOSForbidden {
					t.Fatalf("false witness: %s", evaluation.Request)
				}
				hasInfeasibleJob[q] = true
			}
			for _, r := range p.RegionsQueuedIn(0, q) {
				evaluation, _ := r.FindRunnableJob(0)
				if isRunnable[r] = evaluation != nil; isRunnable[r] && site.Explain(evaluation.Request).Nodes == nil {
					t.Fatalf("%s does not run", evaluation.Request)
				}
				r.RemoveReachableNodes(0, unreached)
			}
		}
		for _, s := range listSampleRequests(entry) {
			switch evaluation := site.Explain(s.request); {
			case evaluation.Infeasibility != nil && !hasInfeasibleJob[evaluation.Queue]:
				t.Fatalf("missed that %s by %v is infeasible: %s", s.request, s.request.Identity, evaluation.Infeasibility.Message)
			case evaluation.IsRunnable() && !isRunnable[findRegion(t, p, s)]:
				t.Fatalf("missed that %s by %v runs", s.request, s.request.Identity)
			case evaluation.IsRunnable() && evaluation.Nodes.IntersectionCardinality(unreached) > 0:
				t.Fatalf("missed that %s by %v reaches %s", s.request, s.request.Identity, site.Maui.FormatHostList(evaluation.Nodes))
			}
		}
	})
}
