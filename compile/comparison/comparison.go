// Package comparison implements "qpolicy compare": it loads two sites, proves how they differ, replays a
// workload on both, and evaluates the failure conditions.
package comparison

import (
	"fmt"
	"sync"

	"github.com/qpolicy/qpolicy/compile/replay"
	"github.com/qpolicy/qpolicy/compile/replay/logmatch"
	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/engine/compare/gate"
	"github.com/qpolicy/qpolicy/engine/metrics"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Result holds everything that is known about a change from one site to another.
type Result struct {
	Old, New Side
	Proof    *behavior.Result
	Replay   *metrics.RunComparison // nil without a workload
	LogMatch *logmatch.Report       // of the old site; nil without logged waits
	Verdict  gate.Verdict

	conditions gate.Conditions
}

// Side is one site of a comparison.
type Side struct {
	*Input

	// These are nil without a workload. Both runs have the same jobs in the same order.
	Simulation *replay.Result
	Summary    *metrics.Summary
}

// Run compares two sites and evaluates conditions. If workload has a Path, it also replays that workload.
func Run(oldInput, newInput *Input, workload replay.Source, conditions gate.Conditions) (*Result, error) {
	result := &Result{Old: Side{Input: oldInput}, New: Side{Input: newInput}, conditions: conditions}
	var proof sync.WaitGroup
	proof.Go(func() { result.Proof = proveChanges(oldInput.Site, newInput.Site) })
	var err error
	if workload.Path != "" {
		err = result.replayWorkload(workload)
	}
	proof.Wait()
	if err != nil {
		return nil, err
	}
	result.evaluateConditions()
	return result, nil
}

// replayWorkload simulates the workload on both sites concurrently, and skips Torque's admission on both if either lacks the
// server's configuration. It sets their Simulation and Summary, r.Replay and r.LogMatch. It fails for Slurm's native files and
// for a site without nodes.
func (r *Result) replayWorkload(workload replay.Source) error {
	sides := []*Side{&r.Old, &r.New}
	for _, side := range sides {
		if side.Site.Intent == nil && side.Site.Slurm != nil {
			return fmt.Errorf("%s: --jobs replays a workload on a model of Maui, and these are Slurm's files", side.Name)
		}
		if side.Site.Cluster.Nodes.Len() == 0 {
			return fmt.Errorf("%s: %w", side.Name, replay.ErrNoNodes)
		}
		// A site without a server rejects nothing, so the other's rejections would appear to be changes.
		if !side.Site.Cluster.LoadedComponents.Has(policy.ServerComponent) {
			workload.Admitted = true
		}
	}
	batch, err := workload.StartBatch(r.Old.Site.Cluster, len(sides))
	if err != nil {
		return err
	}
	defer batch.Close()
	var simulations sync.WaitGroup
	for _, side := range sides {
		simulations.Go(func() {
			side.Simulation = batch.Simulate(side.Site.Cluster)
			side.Summary = metrics.Summarize(side.Simulation.Run, nil)
		})
	}
	simulations.Wait()
	r.LogMatch = r.Old.Simulation.MatchLog()
	r.Replay = metrics.CompareRuns(r.Old.Simulation.Run, r.New.Simulation.Run, r.Old.Summary, r.New.Summary)
	return nil
}

// evaluateConditions sets r.Verdict from the --fail-on conditions, the proof, the replay and the acknowledgements of
// both sites.
func (r *Result) evaluateConditions() {
	evidence := gate.Evidence{Proof: r.Proof, Replay: r.Replay}
	if r.Replay != nil {
		evidence.OldRun = r.Old.Simulation.Run
		evidence.NewRun = r.New.Simulation.Run
	}
	r.Verdict = r.conditions.Evaluate(evidence, r.Old.Acknowledgements, r.New.Acknowledgements)
}

// AcknowledgeFailures acknowledges every failing violation with reason, and updates the verdict. It returns the
// content to write to r.New.AcknowledgementPath, in the existing file's encoding and line endings.
func (r *Result) AcknowledgeFailures(reason string) ([]byte, error) {
	file := r.New.acknowledgementFile
	content := []byte(file.Encode(file.WithLineEnds(gate.AppendAcknowledgements(file.Text, r.Verdict.Failing, reason))))
	if err := r.New.parseAcknowledgements(diag.NewFile(r.New.AcknowledgementPath, content)); err != nil {
		return nil, err
	}
	r.evaluateConditions()
	return content, nil
}
