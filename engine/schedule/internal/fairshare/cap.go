package fairshare

import (
	"math"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// isCap reports whether settings, the attributes of one credential, have an FSTARGET that ends in "^" or "%". Maui does not
// apply the cap of a DEFAULT entry to other credentials.
func isCap(settings policy.Settings) bool {
	kind := setting.Credential.FSTarget.Get(settings).Kind
	return kind == policy.AbsoluteCap || kind == policy.RelativeCap
}

// HasCaps reports whether some section of maui.cfg, even a DEFAULT entry, has an FSTARGET that is a cap.
func HasCaps(cluster *policy.Cluster) bool {
	for _, section := range cluster.Maui.Sections.All() {
		if isCap(section.Settings) {
			return true
		}
	}
	return false
}

// TrackCaps makes the jobs of owner charge each of their credentials that has a cap.
func (l *Ledger) TrackCaps(owner *job.Owner) {
	for _, credential := range owner.Profile.Credentials {
		if credential != nil && isCap(credential.Settings) {
			l.TrackCredential(owner, credential)
		}
	}
}

// FindExceededCap returns a credential of the job whose usage plus the job's request is above its FSTARGET cap, or nil. It sees
// only the credentials that are tracked for the job's owner: see TrackCaps. A cap in percent does not apply until some job has
// been charged.
func (l *Ledger) FindExceededCap(j *job.Job, now int64) *maui.Credential {
	for _, record := range l.byOwner[j.Owner] {
		if !isCap(record.Credential.Settings) {
			continue
		}
		target := record.Credential.FairshareTarget
		usage := record.computeUsage(now) + l.computeRequestedUsage(j)
		if target.Kind == policy.RelativeCap {
			if !l.HasUsage(now) {
				continue
			}
			usage = float64(usage / l.total.computeUsage(now) * 100)
		}
		if usage > target.Amount {
			return record.Credential
		}
	}
	return nil
}

// computeRequestedUsage returns what a job adds to the usage in the test of a cap: its processors times its walltime or, under
// DEDICATEDPES, only its processor equivalents.
func (l *Ledger) computeRequestedUsage(j *job.Job) float64 {
	if l.settings.metric == processorEquivalents {
		return math.Trunc(l.computeRate(j))
	}
	return float64(int64(j.RequestedCores()) * j.Walltime)
}
