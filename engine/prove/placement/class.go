package placement

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/feasibility"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/qsubspace"
	"github.com/qpolicy/qpolicy/policy"
)

// Class holds those submitters of a SubmitterClass that each site's Maui treats alike in a region.
type Class struct {
	Submitters  []prove.Submitter // in the order of ListSubmitters
	constraints [2]feasibility.ConstraintKey

	// base is nil, or a class that differs from this one only in that its limits are higher. A job within
	// maxUsage is placed as base's is, and any other starts on neither site.
	base     *Class
	maxUsage maui.Usage
}

// placementClassKey holds all that listPlacementClasses reads of a region.
type placementClassKey struct {
	submitterClass *prove.SubmitterClass
	jobs           [2]classJobKey
	sharedMetrics  metricSet
}

// classJobKey holds all that feasibility.ConstraintIndex reads of a job, apart from its submitter.
type classJobKey struct {
	queue       string
	nodeSpec    string // the features of a simple job, or else its whole specification
	hasUnitPPN  bool
	optionsID   int
	maxWalltime policy.Duration
}

// metricSet says for each metric whether it is a member.
type metricSet [maui.LimitMetricCount]bool

// listPlacementClasses groups the submitters of the pair's region that each site's Maui treats alike, assigns the classes their
// bases, and caches the result. If either job has several parts or names a host, each submitter is a class of its own.
func (d *Diff) listPlacementClasses(pair *jobPair) []*Class {
	region := pair.region
	jobs := pair.jobs
	key := placementClassKey{submitterClass: region.SubmitterClass, sharedMetrics: pair.selectSharedMetrics()}
	for site := range jobs {
		job := &jobs[site]
		if region.Box().IsSet(qsubspace.WalltimeAxis) {
			job.Walltime = policy.Duration(region.Box()[qsubspace.WalltimeAxis].High)
		} else if usesCput(region.Outcomes[site].Resources) {
			job.Walltime = policy.Forever
		}
		key.jobs[site] = d.makeClassJobKey(job)
	}
	if classes, isCached := d.classesByKey[key]; isCached {
		return classes
	}
	var classes []*Class
	classByConstraints := map[[2]feasibility.ConstraintKey]*Class{}
	submitters, _ := region.SubmitterClass.ListSubmitters()
	for _, submitter := range submitters {
		var constraints [2]feasibility.ConstraintKey
		for site, job := range jobs {
			constraints[site] = d.constraintIndex.ComputeKey(d.sites[site].Feasibility, submitter.MakeJob(job))
		}
		class := classByConstraints[constraints]
		if class == nil || !pair.isSimple {
			class = &Class{constraints: constraints}
			classByConstraints[constraints] = class
			classes = append(classes, class)
		}
		class.Submitters = append(class.Submitters, submitter)
	}
	if pair.isSimple {
		assignBaseClasses(classes, key.sharedMetrics)
	}
	d.classesByKey[key] = classes
	return classes
}

// makeClassJobKey returns the properties of job that decide how its submitters are grouped into classes.
func (d *Diff) makeClassJobKey(job *policy.Job) classJobKey {
	key := classJobKey{queue: job.Queue, hasUnitPPN: job.Nodes[0].HasUnitPPN, optionsID: d.internOptions(job), maxWalltime: job.Walltime}
	if isSimpleJob(job) {
		key.nodeSpec = policy.List(job.Nodes[0].Features).String()
	} else {
		key.nodeSpec = job.Nodes.String()
	}
	return key
}

// selectSharedMetrics returns the limit metrics (processors, walltime, and their product) that each request of the region uses
// equally on both sites.
func (p *jobPair) selectSharedMetrics() metricSet {
	isAnyDiffering := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(p.differing, name) })
	}
	sharesCores := !isAnyDiffering("nodes", "neednodes", "nodect", "ncpus", "host")
	sharesWalltime := !isAnyDiffering("walltime", "cput") && !usesCput(p.region.Outcomes[0].Resources)
	return metricSet{maui.Cores: sharesCores, maui.Seconds: sharesWalltime, maui.CoreSeconds: sharesCores && sharesWalltime}
}

// assignBaseClasses sets each class's maxUsage, and sets its base to the least restricted class that differs from it only in
// higher limits on sharedMetrics, if there is one. The sweep of the base then serves both.
func assignBaseClasses(classes []*Class, sharedMetrics metricSet) {
	type familyKey struct {
		constraints [2]feasibility.ConstraintKey
		qos         string // a caller may disregard the requests for some QOS
	}
	makeFamilyKey := func(class *Class) familyKey {
		constraints := [2]feasibility.ConstraintKey{class.constraints[0].WithoutLimits(), class.constraints[1].WithoutLimits()}
		return familyKey{constraints: constraints, qos: class.Submitters[0].QOS}
	}
	basesByFamily := map[familyKey][]*Class{}
	for _, class := range classes {
		for metric := range class.maxUsage {
			class.maxUsage[metric] = max(class.constraints[0].MaxUsage[metric], class.constraints[1].MaxUsage[metric])
		}
		key := makeFamilyKey(class)
		bases := basesByFamily[key]
		if !slices.ContainsFunc(bases, func(base *Class) bool { return class.isRestrictionOf(base, sharedMetrics) }) {
			bases = slices.DeleteFunc(bases, func(base *Class) bool { return base.isRestrictionOf(class, sharedMetrics) })
			basesByFamily[key] = append(bases, class)
		}
	}
	for _, class := range classes {
		bases := basesByFamily[makeFamilyKey(class)]
		index := slices.IndexFunc(bases, func(base *Class) bool { return class.isRestrictionOf(base, sharedMetrics) })
		if index >= 0 && bases[index] != class {
			class.base = bases[index]
		}
	}
}

// isRestrictionOf reports whether the limits of c are, on both sites, those of base lowered to c.maxUsage. Only the limits on
// sharedMetrics may be lower.
func (c *Class) isRestrictionOf(base *Class, sharedMetrics metricSet) bool {
	for metric := range maui.LimitMetricCount {
		isShared := sharedMetrics[metric] && c.constraints[0].MeasuresAlike(c.constraints[1], metric)
		for site := range c.constraints {
			expected := base.constraints[site].MaxUsage[metric]
			if isShared {
				expected = min(expected, c.maxUsage[metric])
			}
			if c.constraints[site].MaxUsage[metric] != expected {
				return false
			}
		}
	}
	return true
}

// isWithinLimits reports whether usage is within each limit that is lower for c than for c.base.
func (c *Class) isWithinLimits(usage maui.Usage) bool {
	for metric, maximum := range c.maxUsage {
		isLowered := maximum < c.base.maxUsage[metric]
		if isLowered && usage[metric] > maximum {
			return false
		}
	}
	return true
}
