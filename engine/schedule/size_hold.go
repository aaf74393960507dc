package schedule

import (
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// Maui puts a batch hold on a job with more tasks than its class's MAXPROCPERJOB, which Torque's
// resources_max.ncpus overrides. Its simulator does so when the job arrives. With Torque it learns the
// task count one iteration later, so a job that starts at once is not held.

// isHeldForSizeOnArrival reports whether a job above MAXPROCPERJOB is held before its first iteration, as in Maui's
// simulator. It is not under Options.DelaysSizeHold, or if the limit comes from its Torque queue, which that
// simulator does not read.
func (s *scheduler) isHeldForSizeOnArrival(j *job.Job) bool {
	class := j.Owner.Profile.Credentials[maui.Class]
	configured := setting.Credential.MaxProcPerJob.Get(s.config.Cluster.Maui.GetSettings(schema.ClassCfg, class.Name))
	return !s.options.DelaysSizeHold && int(configured) == j.Owner.MaxTasks
}

// holdOversizedJobs holds the jobs above MAXPROCPERJOB that have not started in their first iteration.
func (s *scheduler) holdOversizedJobs() {
	for _, j := range s.oversizedJobs {
		if j.State == job.Waiting || j.State == job.Deferred {
			s.removeUnstartedJob(j, Held)
			s.tracker.Invalidate()
		}
	}
	s.oversizedJobs = s.oversizedJobs[:0]
}
