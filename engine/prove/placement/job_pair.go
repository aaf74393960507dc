package placement

import (
	"fmt"
	"slices"
	"sync"

	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// jobPair holds the jobs that the first two sites make of a region's minimum request, without a submitter.
type jobPair struct {
	region    *prove.Region
	jobs      [2]policy.Job
	differing []string // the resources that Maui reads, and in which the jobs differ
	isSimple  bool     // both jobs are; see isSimpleJob

	// getDescription returns a text that is equal for the regions whose simple jobs differ only in what a
	// feasibility.ConstraintKey covers: queue, features and submitter.
	getDescription func() string
}

// resourcesReadByMaui lists the resources from which pbsjob.Read builds a job, apart from neednodes.
var resourcesReadByMaui = []string{
	"nodes", "nodect", "ncpus", "host", "walltime", "cput", "mem", "pmem", "vmem", "pvmem", "file", "arch", "opsys", "software",
}

// newJobPair returns the jobs that the two sites make of the region's minimum request. Both must queue it.
func (d *Diff) newJobPair(region *prove.Region) *jobPair {
	pair := &jobPair{region: region}
	for site := range pair.jobs {
		outcome := &region.Outcomes[site]
		pair.jobs[site] = pbsjob.Read(&policy.Request{}, outcome.Queue.Name, "", outcome.Resources)
	}
	pair.differing = slices.DeleteFunc(region.ListDifferingResources(), func(name string) bool {
		if name == setting.Resource.Neednodes.Name {
			return !region.UsesNeednodes()
		}
		return !slices.Contains(resourcesReadByMaui, name)
	})
	pair.isSimple = isSimpleJob(&pair.jobs[0]) && isSimpleJob(&pair.jobs[1])
	pair.getDescription = sync.OnceValue(func() string {
		description := fmt.Append(nil, region.Axes(), region.Box(), pair.differing)
		for site, job := range pair.jobs {
			resources := region.Outcomes[site].Resources
			chunk := job.Nodes[0]
			description = fmt.Appendln(description, chunk.Count, chunk.PPN, int64(job.Walltime), d.internOptions(&job),
				pbsjob.ReadAmounts(resources), overridesNodes(resources), usesCput(resources))
		}
		return string(description)
	})
	return pair
}

// differsAtMostInWalltime reports whether the sites make equal single-part jobs without a host name of each of the region's
// requests, apart from a default walltime.
func (p *jobPair) differsAtMostInWalltime() bool {
	return p.isSimple && (len(p.differing) == 0 || slices.Equal(p.differing, []string{"walltime"}))
}

// isUnchanged reports whether every job of class is certain to have the same placement on both sites.
func (p *jobPair) isUnchanged(class *Class) bool {
	return class.constraints[0] == class.constraints[1] && p.differsAtMostInWalltime() &&
		(len(p.differing) == 0 || !class.constraints[0].DependsOnWalltime())
}

// differsOnlyInLimits reports whether a job of class has the same placement on both sites unless its processors or
// walltime exceed a limit. If a job's placements differ, so do those of the same job with less memory or no feature.
func (p *jobPair) differsOnlyInLimits(class *Class) bool {
	return p.differsAtMostInWalltime() && class.constraints[0].DiffersOnlyInLimits(class.constraints[1], len(p.differing) > 0)
}

// isSimpleJob reports whether job has one part and names no host, so that a ConstraintKey applies to it.
// A queue's default for nodes can make a job not simple.
func isSimpleJob(job *policy.Job) bool { return len(job.Nodes) == 1 && job.Nodes[0].Host == "" }
