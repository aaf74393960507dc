package placement

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy"
)

// drawSitePair returns two sites with one queue and two nodes, whose users have assorted limits. The size of one node, and one
// more line of the configuration, are drawn separately for each.
func drawSitePair(t *rapid.T) (oldSite, newSite *engine.Engine) {
	limits := rapid.SampledFrom([]string{"MAXPROC=1", "MAXPROC=2", "MAXPROC=3", "MAXPROC=5", "MAXPS=7200", "MAXPS=400000", "MAXWC=3600", "MAXWC=90000", "MAXPE=3"})
	lines := rapid.SampledFrom([]string{
		"", "CLASSCFG[a] MAXPROC=4", "CLASSCFG[a] MAXPROC=2", "SYSTEMMAXJOBWALLTIME 26:00:00", "NODEACCESSPOLICY SINGLETASK",
		"SRCFG[s] HOSTLIST=n0 STARTTIME=02:00:00 ENDTIME=03:00:00 DEPTH=7 USERLIST=ben",
		"set queue a resources_default.walltime = 02:00:00", "set queue a resources_default.nodes = 2", "set queue a resources_default.ncpus = 2",
		"set queue a resources_max.cput = 04:00:00", "set queue a resources_max.vmem = 80gb", "set queue a resources_min.mem = 3gb",
	})
	common := rapid.SliceOfN(lines, 0, 2).Draw(t, "common")
	for _, user := range []string{"DEFAULT", "ana", "ben", "cho"} {
		common = append(common, fmt.Sprintf("USERCFG[%s] PRIORITY=1 %s", user, strings.Join(rapid.SliceOfN(limits, 0, 2).Draw(t, "limits"), " ")))
	}
	drawOneSite := func() *engine.Engine {
		texts := map[string]string{
			"server.qmgr":  "create queue a queue_type = Execution, enabled = True, started = True\n",
			"maui.cfg":     "SERVERHOST head\n",
			"nodes":        fmt.Sprintf("n0 np=%d\nn1 np=3\n", rapid.IntRange(1, 3).Draw(t, "np")),
			"pbsnodes.txt": fmt.Sprintf("n0\n     state = free\n     status = physmem=%dgb\n\nn1\n     state = free\n     status = physmem=2gb\n\n", rapid.IntRange(1, 4).Draw(t, "memory")),
		}
		for _, line := range append(slices.Clip(common), lines.Draw(t, "edit")) {
			if strings.HasPrefix(line, "set ") {
				texts["server.qmgr"] += line + "\n"
			} else {
				texts["maui.cfg"] += line + "\n"
			}
		}
		return engine.New(sitetest.Load(t, texts).Cluster)
	}
	return drawOneSite(), drawOneSite()
}

// Each class must have the kinds of difference that a sweep of its own finds, and each witness the stated placements.
func TestListDiffRegions_AgreesWithSweepOfEachClass(t *testing.T) {
	type finding struct {
		user string
		kind DiffKind
	}
	rapid.Check(t, func(t *rapid.T) {
		oldSite, newSite := drawSitePair(t)
		proof := prove.PartitionRequests(prove.Query{}, oldSite, newSite)
		placementDiff := NewDiff([2]*engine.Engine{oldSite, newSite})
		for _, region := range proof.Regions {
			if !region.Outcomes[0].IsSchedulable() || !region.Outcomes[1].IsSchedulable() {
				continue
			}
			isListed := map[finding]bool{}
			diffs, _ := placementDiff.ListDiffRegions(region)
			for _, diff := range diffs {
				isListed[finding{user: diff.Class.Submitters[0].User, kind: diff.Kind}] = true
				witness := diff.Witness()
				if oldJob, newJob := oldSite.Explain(witness), newSite.Explain(witness); oldJob.IsRunnable() == (diff.Kind == StartsOnSecond) || newJob.IsRunnable() == (diff.Kind == StartsOnFirst) {
					t.Fatalf("%s by %s is not of kind %d", witness, witness.User, diff.Kind)
				}
			}
			pair := placementDiff.newJobPair(region)
			for _, class := range placementDiff.listPlacementClasses(pair) {
				sweep := newDiffSweep(placementDiff, pair, class)
				sweep.differsOnlyInLimits = false
				sweep.visitDiffCells(func(cell diffCell) {
					witness := region.MakeRequest(cell.smallest.point, class.Submitters[0])
					checkPlacements(t, placementDiff, witness, cell.placements)
					if !isListed[finding{user: witness.User, kind: cell.placements.getKind()}] {
						t.Fatalf("missed that %s by %s is placed differently", witness, witness.User)
					}
				})
			}
		}
	})
}

// checkPlacements fails the test unless request can run on exactly the expected nodes of each site.
func checkPlacements(t *rapid.T, diff *Diff, request *policy.Request, expected placementPair) {
	var actual placementPair
	for site := range actual {
		if evaluation := diff.sites[site].Explain(request); evaluation.IsRunnable() {
			actual[site] = diff.internPlacement(site, evaluation.Nodes)
		}
	}
	if actual != expected {
		t.Fatalf("%s by %s runs on %v, expected %v", request, request.User, actual, expected)
	}
}
