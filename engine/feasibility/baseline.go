package feasibility

import (
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/policy"
)

// Baseline compares submitters with one whose jobs are known to be feasible. Most submitters have access to all the
// reservations that an unlisted user has, so the comparison costs far less than CheckJob.
type Baseline struct {
	checker   *Checker
	profile   *maui.Profile
	admitting []*maui.Reservation // those that may admit a job of profile
	// dependsOnAllocation is true if more usable nodes can make Maui's allocation fail.
	dependsOnAllocation bool
}

// NewBaseline returns a Baseline that compares other submitters with the submitter of job, in the same queue.
func (c *Checker) NewBaseline(job *policy.Job) *Baseline {
	b := &Baseline{
		checker:             c,
		profile:             c.ResolveProfile(job),
		dependsOnAllocation: c.usesCPULoad() || c.isContiguous || c.hasNodeSets || c.partlyReserved.Any(),
	}
	for _, reservation := range c.Reservations {
		if reservation.MayAdmit(b.profile) {
			b.admitting = append(b.admitting, reservation)
		}
	}
	return b
}

// ImpliesFeasible reports whether job is certain to be feasible, given that the same job is feasible for the baseline's
// submitter. False means only that it needs a CheckJob.
func (b *Baseline) ImpliesFeasible(job *policy.Job) bool {
	if b.dependsOnAllocation || len(job.Nodes) > 1 || job.GetOptions().RequiresReservation {
		return false
	}
	check := b.checker.newJobCheck(job)
	isTreatedDifferently := func(reservation *maui.Reservation) bool {
		acl, isBounded := reservation.DescribeBoundedACL(check.profile)
		baselineACL, _ := reservation.DescribeBoundedACL(b.profile)
		return acl != baselineACL || !isBounded && !check.hasAccess(reservation, 0)
	}
	return slices.Equal(check.profile.Partitions, b.profile.Partitions) &&
		check.walltime == check.ResolveWalltime(job, b.profile) &&
		check.IsSingleTask(job, check.profile) == check.IsSingleTask(job, b.profile) &&
		!slices.ContainsFunc(b.admitting, isTreatedDifferently) &&
		check.checkHoldsAndLimits() == nil
}
