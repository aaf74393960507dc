// Package slurmprove answers questions about all sbatch requests. It holds no rule of slurmctld, and relies on
// one property of the engine: each check is monotonic in the amounts that a request specifies. A check that has
// the same result at the lowest and the highest corner of a box therefore has it at every point between them.
//
// A region is a box of requests with one axis for each amount. A search splits it into cells that are uniform: their two
// corners decide the question for all their requests. An entry is a value of --partition, which may name a routing
// queue; "" stands for none. A signature is a text that is equal for names that the sites treat alike.
//
// A Prover covers one or more sites. A slice of evaluations has one element for each.
package slurmprove

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/prove/space"
	engine "github.com/qpolicy/qpolicy/engine/slurm"
	"github.com/qpolicy/qpolicy/engine/slurm/config"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// Prover holds what the searches on the same sites share. It is not safe for concurrent use.
type Prover struct {
	sites []*engine.Engine
	// RemainingBudget is the number of evaluations left. A search that needs more is not exhaustive.
	RemainingBudget int

	hardwareByPartition map[string]*hardware
	thresholds          [axisCount][]int64 // sorted; the values after which an earlier search found a change
	thresholdsBySplit   map[splitKey]int64 // the latest result of findThreshold
	submitMinimums      []slurm.Bound
}

// New returns a Prover for sites whose searches stop after budget evaluations.
func New(budget int, sites ...*engine.Engine) *Prover {
	return &Prover{
		sites:               sites,
		RemainingBudget:     budget,
		hardwareByPartition: map[string]*hardware{},
		thresholdsBySplit:   map[splitKey]int64{},
		submitMinimums:      listSubmitMinimums(sites),
	}
}

// shapesPerEvaluation is the number of node shapes that cost as much as the rest of an evaluation.
const shapesPerEvaluation = 16

// Evaluate returns the verdict on request of the site with that index, and subtracts its cost from RemainingBudget. It
// evaluates even if no budget is left.
func (p *Prover) Evaluate(site int, request *slurm.Request) Evaluation {
	evaluation := Evaluation{Request: request, Verdict: p.sites[site].Evaluate(request)}
	p.RemainingBudget--
	if evaluation.Partition != nil {
		p.RemainingBudget -= len(evaluation.Partition.Groups) / shapesPerEvaluation
	}
	return evaluation
}

// EvaluateAll returns the verdict of each site on request, and subtracts their cost from RemainingBudget.
func (p *Prover) EvaluateAll(request *slurm.Request) []Evaluation {
	evaluations := make([]Evaluation, len(p.sites))
	for site := range evaluations {
		evaluations[site] = p.Evaluate(site, request)
	}
	return evaluations
}

// getHardware returns the largest amounts, the GRES and the features in the partitions that a request with
// --partition=name can reach on any site. It caches the result.
func (p *Prover) getHardware(name string) *hardware {
	if p.hardwareByPartition[name] == nil {
		var partitions []*config.Partition
		for site := range p.sites {
			partitions = append(partitions, p.ListReachablePartitions(site, name)...)
		}
		p.hardwareByPartition[name] = measureHardware(partitions)
	}
	return p.hardwareByPartition[name]
}

// maxCachedPoints bounds regionEvaluator.byPoint.
const maxCachedPoints = 256

// regionEvaluator caches the evaluations of one region's recent points. The points that locate a threshold recur
// as corners of the resulting cells, and in the searches for their thresholds.
type regionEvaluator struct {
	prover  *Prover
	region  Region
	byPoint map[[axisCount]int64][]Evaluation
}

// evaluatePoint returns the verdict of each site on the region's request at point. The result is cached, so the caller
// must not modify it.
func (e *regionEvaluator) evaluatePoint(point space.Point) []Evaluation {
	key := [axisCount]int64(point)
	evaluations, isCached := e.byPoint[key]
	if !isCached {
		if len(e.byPoint) == maxCachedPoints {
			clear(e.byPoint)
		}
		evaluations = e.prover.EvaluateAll(e.region.makeRequest(point))
		e.byPoint[key] = evaluations
	}
	return evaluations
}

// Cell is a region with the evaluations of its lowest and its highest corner.
type Cell struct {
	Region
	Low, High []Evaluation
}

// Search divides regions into cells.
type Search struct {
	// IsUniform reports whether the corners of a cell decide the search's question for all its points.
	IsUniform func(low, high []Evaluation) bool
	// Visit receives each uniform cell, lower ones first. It returns false to end the search.
	Visit func(cell *Cell) bool
}

// Explore splits region into cells until search.IsUniform holds for each, and passes them to search.Visit. isExhaustive
// is false if the budget ran out; it is true if Visit ended the search.
func (p *Prover) Explore(region Region, search Search) (isExhaustive bool) {
	evaluator := &regionEvaluator{prover: p, region: region, byPoint: map[[axisCount]int64][]Evaluation{}}
	pending := []Cell{{Region: region}}
	for len(pending) > 0 {
		if p.RemainingBudget <= 0 {
			return false
		}
		cell := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		low, high := cell.Box.GetCorners()
		if cell.Low == nil {
			cell.Low = evaluator.evaluatePoint(low)
		}
		isSinglePoint := slices.Equal(low, high)
		if isSinglePoint {
			cell.High = cell.Low
		} else if cell.High == nil {
			cell.High = evaluator.evaluatePoint(high)
		}
		if isSinglePoint || p.isUniform(search, cell.Low, cell.High) {
			if !search.Visit(&cell) {
				break
			}
			continue
		}
		lower := Cell{Region: cell.Region, Low: cell.Low}
		upper := Cell{Region: cell.Region, High: cell.High}
		lower.Box, upper.Box = cell.Box.Split(p.findThreshold(&cell, search, evaluator))
		pending = append(pending, upper, lower)
	}
	return true
}

// isUniform reports whether a cell with the corners low and high needs no split: all its requests reach the same
// partition, and search.IsUniform holds.
func (p *Prover) isUniform(search Search, low, high []Evaluation) bool {
	return p.areRoutedAlike(low, high) && search.IsUniform(low, high)
}
