package chart

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/qpolicy/qpolicy/engine"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/engine/schedule"
	"github.com/qpolicy/qpolicy/policy"
)

const (
	nodeCount    = 3
	coresPerNode = 4
)

// drawSimulation simulates 1 to 20 random jobs on nodeCount nodes, without Torque's admission. Those that request more nodes
// never start.
func drawSimulation(t *rapid.T) *engine.SimulationResult {
	cluster := &policy.Cluster{LoadedComponents: policy.NodesComponent}
	for i := range nodeCount {
		name := fmt.Sprint("n", i)
		cluster.Nodes.Put(name, &policy.Node{Name: name, Settings: policy.Settings{{Name: "np", Value: policy.Int(coresPerNode)}}})
	}
	jobs := make([]policy.Job, rapid.IntRange(1, 20).Draw(t, "jobs"))
	for i := range jobs {
		runtime := policy.Duration(rapid.IntRange(1, 400).Draw(t, "runtime"))
		jobs[i] = policy.Job{
			ID:       fmt.Sprint(i),
			User:     "ann",
			Queue:    "q",
			Submit:   1e9 + rapid.Int64Range(0, 500).Draw(t, "submit"),
			Walltime: runtime,
			Runtime:  runtime,
			Nodes:    policy.NodeSpec{{Count: rapid.IntRange(1, nodeCount+1).Draw(t, "nodes"), PPN: rapid.IntRange(1, coresPerNode).Draw(t, "ppn")}},
		}
	}
	return engine.Simulate(cluster, jobs, engine.Options{Admitted: true})
}

func TestTimeSeries_MatchPerSecondCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const steps = 7
		const lastNode = nodeCount - 1
		run := drawSimulation(t)
		stepSeconds := rapid.Int64Range(1, 300).Draw(t, "stepSeconds")
		period := Period{StartTime: 1e9 + 50, EndTime: 1e9 + 50 + steps*stepSeconds, StepCount: steps}
		weight := 1 / float64(stepSeconds)
		var backlog, clusterUsage, lastNodeUsage [steps]float64
		for now := period.StartTime; now < period.EndTime; now++ {
			step := (now - period.StartTime) / stepSeconds
			for i, outcome := range run.Outcomes {
				if outcome.Result == schedule.Ran && run.Jobs[i].Submit <= now && now < outcome.Start {
					backlog[step] += weight
				}
				if now < outcome.Start || now >= outcome.End {
					continue
				}
				for _, allocation := range outcome.Nodes {
					usage := weight * float64(allocation.Cores) / coresPerNode
					clusterUsage[step] += usage / nodeCount
					if allocation.Node == lastNode {
						lastNodeUsage[step] += usage
					}
				}
			}
		}
		overall, bySet := period.computeUtilization(run, [][]int{{lastNode}})
		actual := slices.Concat(period.computeBacklog(run), overall, bySet[0])
		expected := slices.Concat(backlog[:], clusterUsage[:], lastNodeUsage[:])
		if !slices.EqualFunc(actual, expected, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Fatalf("actual %v\nexpected %v", actual, expected)
		}
	})
}

func TestAssignCoreRanges_CoversUsageWithoutOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		run := drawSimulation(t)
		ranges, _ := assignCoreRanges(run, 1000)
		var coreSeconds int64
		for i, current := range ranges {
			outcome := run.Outcomes[current.JobIndex]
			coreSeconds += int64(current.CoreCount) * (outcome.End - outcome.Start)
			if current.FirstCore+current.CoreCount > coresPerNode {
				t.Fatalf("%+v exceeds its node's cores", current)
			}
			for _, other := range ranges[:i] {
				sharesCores := current.NodeIndex == other.NodeIndex &&
					current.FirstCore < other.FirstCore+other.CoreCount && other.FirstCore < current.FirstCore+current.CoreCount
				if otherOutcome := run.Outcomes[other.JobIndex]; sharesCores && outcome.Start < otherOutcome.End && otherOutcome.Start < outcome.End {
					t.Fatalf("%+v overlaps %+v", current, other)
				}
			}
		}
		if expected := metrics.Summarize(run, nil).Overall.CoreSeconds; coreSeconds != expected {
			t.Fatalf("the ranges cover %d core-seconds, expected %d", coreSeconds, expected)
		}
		if _, ok := assignCoreRanges(run, len(ranges)-1); ok && len(ranges) > 0 {
			t.Fatal("maxRangeCount is not enforced")
		}
	})
}

func TestComputeHistogram_BoundBelongsToNextBin(t *testing.T) {
	run := &engine.SimulationResult{
		Jobs:     make([]policy.Job, 5),
		Outcomes: []schedule.Outcome{{}, {Start: 59}, {Start: 60}, {Start: 600}, {Result: schedule.TooWide}},
	}
	actual := computeHistogram(run, []int64{700, 700, 0, -1, 0}, []policy.Duration{60, 600})
	if !slices.Equal(actual.Counts, []int{2, 1, 1}) || !slices.Equal(actual.LoggedCounts, []int{1, 0, 2}) {
		t.Errorf("actual %+v, expected counts [2 1 1] and logged counts [1 0 2]", actual)
	}
}
