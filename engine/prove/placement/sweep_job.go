package placement

import (
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/pbsjob"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/engine/prove/space"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// jobTemplate holds what one site's Maui reads of a region's minimum request.
type jobTemplate struct {
	job       *policy.Job
	profile   *maui.Profile
	options   policy.JobOptions // the storage for job.Options
	amounts   pbsjob.Amounts
	usesNodes bool // the request's nodes gives the job's shape; ncpus does not override it
	usesCput  bool // the job has no walltime, so cput gives it
	// mayBeNcpusTask is true if ncpus makes the job one task, provided that it requests at most nodes=1.
	mayBeNcpusTask bool
}

// newJobTemplate returns the reusable job from which makeJob builds the sweep's jobs for site, whose Maui has config. job is
// what that site makes of the region's minimum request.
func newJobTemplate(config *maui.Config, region *prove.Region, site int, job policy.Job, submitter prove.Submitter) jobTemplate {
	resources := region.Outcomes[site].Resources
	template := jobTemplate{
		job:            submitter.MakeJob(job),
		options:        job.GetOptions(),
		amounts:        pbsjob.ReadAmounts(resources),
		usesNodes:      region.Box().IsSet(qsubspace.NodesAxis) && !overridesNodes(resources),
		usesCput:       usesCput(resources),
		mayBeNcpusTask: job.GetOptions().IsNcpusTask,
	}
	template.profile = config.ResolveProfile(template.job)
	return template
}

// overridesNodes reports whether Maui reads a job's ncpus in place of its nodes.
func overridesNodes(resources policy.Settings) bool { return setting.Resource.Ncpus.Get(resources) > 1 }

// usesCput reports whether Maui derives a job's walltime from its cput.
func usesCput(resources policy.Settings) bool {
	return setting.Resource.Walltime.Get(resources) == 0 && setting.Resource.Cput.Get(resources) > 0
}

// makeJob returns the job at p, with its amounts divided among the processors of divisorPoint. The two are
// separate because more processors make a job more demanding, but each one's share smaller. The result
// is valid until the next call for the same site.
func (s *diffSweep) makeJob(site int, p, divisorPoint space.Point) *policy.Job {
	template := &s.templates[site]
	job := template.job
	s.setShape(template, divisorPoint)
	amounts := template.amounts
	for _, amount := range s.amountAxes {
		if amount.isPerCore {
			amounts[amount.kind] = p[amount.axis] * divisorPoint[qsubspace.NodesAxis] * divisorPoint[qsubspace.PPNAxis]
		} else {
			amounts[amount.kind] = max(p[amount.axis], 1) // as Maui reads a size below 1 MB
		}
	}
	options := &template.options
	options.IsNcpusTask = template.mayBeNcpusTask && p[qsubspace.NodesAxis]*p[qsubspace.PPNAxis] <= 1
	share := amounts.Divide(job.Nodes, options.IsNcpusTask)

	s.setShape(template, p)
	job.TaskMemory = share.Memory
	options.TaskSwap = share.Swap
	options.TaskDisk = share.Disk
	job.Options = nil
	if *options != (policy.JobOptions{}) {
		job.Options = options
	}
	if p[qsubspace.WalltimeAxis] != space.Unset {
		job.Walltime = policy.Duration(p[qsubspace.WalltimeAxis])
	} else if template.usesCput {
		job.Walltime = max(share.Walltime, policy.Second) // 0 would mean Maui's default, which is not the shortest
	}
	return job
}

// setShape sets the node count and ppn of the template's job to those of p. If ncpus overrides nodes, it only sets ppn to the
// ncpus of p.
func (s *diffSweep) setShape(template *jobTemplate, p space.Point) {
	chunk := &template.job.Nodes[0]
	if template.usesNodes {
		chunk.Count = int(p[qsubspace.NodesAxis])
		chunk.PPN = int(p[qsubspace.PPNAxis])
	} else if s.ncpusAxis >= 0 && p[s.ncpusAxis] > 1 {
		chunk.PPN = int(p[s.ncpusAxis])
	}
}
