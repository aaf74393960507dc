// Package fairshare accounts for the recent usage of the credentials that have an FSTARGET.
//
// Maui charges every running job at every iteration. A Record instead stores the rate at which it is
// being charged, so the cost is per job start and end, not per iteration.
//
// The float64 conversions around products prevent fused multiply-add, which would round differently
// on some architectures.
package fairshare

import (
	"math"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/recurrence"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/simtime"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// maxDepth is Maui's compile-time limit on FSDEPTH.
const maxDepth = 24

// metric is the usage that FSPOLICY charges.
type metric uint8

const (
	disabled             metric = iota
	heldCores                   // DEDICATEDPS: includes the idle cores of exclusive nodes
	usedCores                   // UTILIZEDPS
	processorEquivalents        // DEDICATEDPES
)

// Settings are the fairshare parameters of maui.cfg.
type Settings struct {
	metric     metric
	isRelative bool      // FSPOLICY ends in "%": a deviation is a fraction of the target
	interval   int64     // FSINTERVAL
	decays     []float64 // the FSDECAY weight of each past window, newest first
}

// ReadSettings reads the fairshare parameters. Fairshare is disabled unless FSPOLICY is DEDICATEDPES or contains "PS", and
// FSDEPTH is capped at maxDepth.
func ReadSettings(parameters policy.Settings) Settings {
	name, isRelative := strings.CutSuffix(string(setting.Maui.FSPolicy.Get(parameters)), "%")
	s := Settings{isRelative: isRelative, interval: int64(setting.Maui.FSInterval.Get(parameters))}
	switch {
	case name == "DEDICATEDPES":
		s.metric = processorEquivalents
	case name == "UTILIZEDPS":
		s.metric = usedCores
	case strings.Contains(name, "PS"):
		s.metric = heldCores
	}
	decay := float64(setting.Maui.FSDecay.Get(parameters))
	depth := min(int(setting.Maui.FSDepth.Get(parameters)), maxDepth)
	for age := 1; age < depth; age++ {
		s.decays = append(s.decays, math.Pow(decay, float64(age)))
	}
	return s
}

// ComputeSpan returns the total length of all windows, or 0 if fairshare is disabled.
func (s *Settings) ComputeSpan() int64 {
	if s.metric == disabled {
		return 0
	}
	return s.interval * int64(len(s.decays)+1)
}

// Ledger holds the usage of the whole cluster and of each tracked credential.
type Ledger struct {
	settings     Settings
	config       *maui.Config
	nextRotation int64
	lastRotation int64
	total        Record
	byCredential map[*maui.Credential]*Record
	byOwner      map[*job.Owner][]*Record
}

// NewLedger returns a ledger with no usage.
func NewLedger(config *maui.Config, settings Settings) Ledger {
	l := Ledger{
		settings:     settings,
		config:       config,
		nextRotation: simtime.Never,
		total:        Record{pastWindows: make([]float64, len(settings.decays))},
		byCredential: map[*maui.Credential]*Record{},
		byOwner:      map[*job.Owner][]*Record{},
	}
	if settings.ComputeSpan() > 0 {
		l.nextRotation = -simtime.Never // the first iteration opens a window
	}
	return l
}

// TrackCredential makes the jobs of owner charge credential, and returns its record. It returns nil if
// fairshare is disabled or the credential has no FSTARGET. Call it before a job of
// owner is charged.
func (l *Ledger) TrackCredential(owner *job.Owner, credential *maui.Credential) *Record {
	if l.settings.metric == disabled || credential.FairshareTarget.Amount <= 0 {
		return nil
	}
	record := l.byCredential[credential]
	if record == nil {
		record = &Record{Credential: credential, pastWindows: make([]float64, len(l.settings.decays))}
		l.byCredential[credential] = record
	}
	if !slices.Contains(l.byOwner[owner], record) {
		l.byOwner[owner] = append(l.byOwner[owner], record)
	}
	return record
}

// StartCharge charges for a running job from startTime on.
func (l *Ledger) StartCharge(j *job.Job, startTime int64) { l.addRate(j, 1, startTime) }

// StopCharge stops charging for a job at endTime.
func (l *Ledger) StopCharge(j *job.Job, endTime int64) { l.addRate(j, -1, endTime) }

// addRate starts (sign 1) or stops (sign -1) charging a job to the total and to its credentials at changeTime.
func (l *Ledger) addRate(j *job.Job, sign float64, changeTime int64) {
	if l.settings.metric == disabled {
		return
	}
	delta := sign * l.computeRate(j)
	l.total.addRate(delta, changeTime)
	for _, record := range l.byOwner[j.Owner] {
		record.addRate(delta, changeTime)
	}
}

// computeRate returns a job's usage per second.
func (l *Ledger) computeRate(j *job.Job) float64 {
	switch l.settings.metric {
	case processorEquivalents:
		return l.config.ComputeProcessorEquivalents(j.Tasks, j.TaskMemory)
	case heldCores:
		return float64(j.HeldCores)
	default:
		return float64(j.Tasks)
	}
}

// NextRotation returns the time at which the next window opens, or simtime.Never.
func (l *Ledger) NextRotation() int64 { return l.nextRotation }

// RotateWindow opens a new window. Call it when now has reached NextRotation. Maui rotates at the end
// of an iteration, so the first iteration of a window still charges the previous window.
func (l *Ledger) RotateWindow(now int64) {
	l.nextRotation = (now/l.settings.interval + 1) * l.settings.interval
	l.lastRotation = now
	l.total.rotate(now, l.settings.decays)
	for _, record := range l.byCredential {
		record.rotate(now, l.settings.decays)
	}
}

// AddHistoricalUsage charges a run that ended at or before now to the windows that it overlaps.
func (l *Ledger) AddHistoricalUsage(j *job.Job, run recurrence.Interval, now int64) {
	if l.nextRotation == simtime.Never {
		return
	}
	decays := l.settings.decays
	rate := l.computeRate(j)
	window := recurrence.Interval{Start: now - now%l.settings.interval, End: now}
	for age := 0; age <= len(decays) && run.Start < window.End; age++ {
		if usage := float64(rate * float64(run.Overlap(window))); usage > 0 {
			l.total.addUsage(usage, age, decays)
			for _, record := range l.byOwner[j.Owner] {
				record.addUsage(usage, age, decays)
			}
		}
		window = recurrence.Interval{Start: window.Start - l.settings.interval, End: window.Start}
	}
}

// HasUsage reports whether any job has been charged. Deviations are undefined until then.
func (l *Ledger) HasUsage(now int64) bool { return l.total.computeUsage(now) > 0 }

// ComputeDeviation returns how far a credential's share of the usage is below its FSTARGET, in percentage points or,
// if FSPOLICY ends in "%", as a fraction of the target. It is at least 0 for a floor, at most 0 for a ceiling, and 0
// for a cap. It requires HasUsage.
func (l *Ledger) ComputeDeviation(record *Record, now int64) float64 {
	target := record.Credential.FairshareTarget
	percent := float64(record.computeUsage(now) / l.total.computeUsage(now) * 100)
	deviation := target.Amount - percent
	if l.settings.isRelative {
		deviation = 1 - percent/target.Amount
	}
	switch target.Kind {
	case policy.Target:
		return deviation
	case policy.Floor:
		return max(deviation, 0)
	case policy.Ceiling:
		return min(deviation, 0)
	default:
		return 0
	}
}

// ComputeTotalUsage returns the decayed usage of all jobs.
func (l *Ledger) ComputeTotalUsage(now int64) float64 { return l.total.computeUsage(now) }

// ComputeMaxRise returns an upper bound on how far a deviation rises if the credential's share falls to 0.
// Without HasUsage, the deviation counts as 0.
func (l *Ledger) ComputeMaxRise(record *Record, now int64) float64 {
	rise := record.Credential.FairshareTarget.Amount
	if l.HasUsage(now) {
		rise = record.computeUsage(now) / l.total.computeUsage(now) * 100
	}
	if l.settings.isRelative {
		rise /= record.Credential.FairshareTarget.Amount
	}
	return rise
}

// ComputeMaxDilution returns the greatest fraction of its share that any credential can lose between from and until, given
// totalUsage, the result of ComputeTotalUsage at from. Within one window, a share falls only as the total grows. It returns 1
// if there was no usage at from, or a window has opened since.
func (l *Ledger) ComputeMaxDilution(from int64, totalUsage float64, until int64) float64 {
	if totalUsage <= 0 || from <= l.lastRotation {
		return 1
	}
	return max(1-totalUsage/l.total.computeUsage(until), 0)
}

// ComputeMaxDrift returns an upper bound on the change of a deviation between two times with no job
// start, job end or rotation between them. The share is monotonic in such an interval, so its end
// points give the bound. It requires HasUsage at both times.
func (l *Ledger) ComputeMaxDrift(record *Record, from, until int64) float64 {
	if l.total.rate == 0 && record.rate == 0 {
		return 0
	}
	firstShare := record.computeUsage(from) / l.total.computeUsage(from)
	lastShare := record.computeUsage(until) / l.total.computeUsage(until)
	drift := math.Abs(lastShare-firstShare) * 100
	if l.settings.isRelative {
		drift /= record.Credential.FairshareTarget.Amount
	}
	const roundingMargin = 1e-9
	return drift + roundingMargin
}
