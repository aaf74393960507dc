package loader

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/compile/workload"
	"github.com/qpolicy/qpolicy/lang/accounting"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// accountingReader tracks jobs through the records of one or more accounting logs.
type accountingReader struct {
	builder
	fileCount        int
	pendingJobs      map[string]*pendingJob // by full job ID
	sequenceNumber   int                    // of the newest pendingJob
	runHashes        map[uint64]struct{}    // of each run's job ID and start time, to detect duplicate records
	hashSeed         maphash.Seed
	shapes           map[shapeKey]shape
	relationsByArray map[string]int32 // compactJob.relationsNumber, by array ID
	hostUse          map[string]*[]workload.Interval
	utcOffsets       utcOffsetHistory
	lastSampleClock  int64                      // Record.Clock of the last record that showed the UTC offset
	recentReruns     []interruptedRun           // since that record
	ignoredCounts    [len(ignoredResources)]int // jobs that request each of ignoredResources
	resizedCount     int                        // jobs whose size is that of exec_host
}

// interruptedRun is a run that ended with a Rerun record, which has a local time and no Unix time.
type interruptedRun struct {
	jobIndex  int
	pending   *pendingJob
	endClock  int64
	shortfall int64 // negative if endClock is before the start, because the clock was set back
}

// pendingJob is the state of a job that has no Ended record yet.
type pendingJob struct {
	firstRecord    position
	sequenceNumber int
	entryQueue     string
	startRecord    *accounting.Record // of the current run, or nil
	startOffset    int64              // the UTC offset at startRecord
	removal        accounting.Kind    // Deleted or Aborted; 0 if neither was logged
	rerunCount     int
	requeueTime    int64 // of the last rerun
}

func newAccountingReader() *accountingReader {
	return &accountingReader{
		hostlessNodeSpecs: map[int32]policy.NodeSpec{},
		pendingJobs:       map[string]*pendingJob{},
		runHashes:         map[uint64]struct{}{},
		hashSeed:          maphash.MakeSeed(),
		shapes:            map[shapeKey]shape{},
		relationsByArray:  map[string]int32{},
		hostUse:           map[string]*[]workload.Interval{},
	}
}

// readLog adds the records of one accounting log. An invalid record is counted as skipped; any other read error is returned.
func (r *accountingReader) readLog(name string, text io.Reader) error {
	r.fileCount++
	for record, err := range accounting.Records(text) {
		source := position{file: name, line: record.Line}
		if err == nil {
			err = r.addRecord(record, source)
		} else if !errors.Is(err, accounting.ErrSyntax) {
			return fmt.Errorf("%s: %w", source, err)
		}
		if err != nil {
			r.skipRecord(err.Error(), source)
		}
	}
	return nil
}

// addRecord updates the state of the record's job, and adds a job to the workload for the run that a Rerun or Ended record
// ends. It ignores the summary record of an array. The error, if any, is the reason for skipping the record. It ignores unknown
// record types, and samples the server's UTC offset from Started and Ended records.
func (r *accountingReader) addRecord(record accounting.Record, source position) error {
	if strings.Contains(record.ID, "[]") { // the summary of an array, whose members have their own records
		return nil
	}
	switch record.Kind {
	case accounting.Queued:
		if job := r.getOrCreatePendingJob(record.ID, source); job.entryQueue == "" {
			job.entryQueue = strings.Clone(findField(record, "queue"))
		}
	case accounting.Started:
		if startTime, err := strconv.ParseInt(findField(record, "start"), 10, 40); err == nil {
			r.addOffsetSample(startTime, record.Clock)
		}
		job := r.getOrCreatePendingJob(record.ID, source)
		job.startRecord = new(record)
		job.startOffset = r.utcOffsets.getLatestOffset(unknownOffset)
	case accounting.Deleted, accounting.Aborted:
		if job := r.pendingJobs[record.ID]; job != nil { // qdel of a job that has just ended is logged too
			job.removal = record.Kind
		}
	case accounting.Rerun:
		return r.addInterruptedRun(record, r.getOrCreatePendingJob(record.ID, source))
	case accounting.Ended:
		return r.addFinalRun(record)
	}
	return nil
}

// findField returns the value of the record's first field with the given name, or "".
func findField(record accounting.Record, name string) string {
	for fieldName, value := range record.Fields() {
		if fieldName == name {
			return value
		}
	}
	return ""
}

// getOrCreatePendingJob returns the state of the job, and creates it at the job's first record.
func (r *accountingReader) getOrCreatePendingJob(id string, source position) *pendingJob {
	job := r.pendingJobs[id]
	if job == nil {
		r.sequenceNumber++
		job = &pendingJob{firstRecord: source, sequenceNumber: r.sequenceNumber}
		r.pendingJobs[strings.Clone(id)] = job
	}
	return job
}

// addInterruptedRun adds the run that a Rerun record ends as a separate, failed job, because it occupied nodes. Its ID ends in
// "~N" for the Nth rerun. The error is the reason for skipping the record. It clears the start record of job, and updates its
// rerun count and requeue time.
func (r *accountingReader) addInterruptedRun(record accounting.Record, job *pendingJob) error {
	start := job.startRecord
	if start == nil {
		return errors.New("a run that was cut short has no start record")
	}
	job.startRecord = nil
	run, err := start.ParseRun()
	if err != nil {
		return err
	}
	elapsed := record.Clock - start.Clock
	if job.startOffset != unknownOffset {
		elapsed -= r.utcOffsets.getLatestOffset(job.startOffset) - job.startOffset
	}
	run.EndTime = run.StartTime + max(elapsed, 0)
	run.Failed = true
	job.rerunCount++
	err = r.addRun(record.ID, "~"+strconv.Itoa(job.rerunCount), &run, job)
	job.requeueTime = run.EndTime
	if err == nil {
		r.recentReruns = append(r.recentReruns, interruptedRun{jobIndex: r.countJobs() - 1, pending: job, endClock: record.Clock, shortfall: min(elapsed, 0)})
	}
	return err
}

// addOffsetSample records the UTC offset of a record that gives one event as unixTime and as the server's local clock. If the
// offset has changed, it corrects the runtime of each run that was interrupted since the previous sample, and nearer to this
// one. It ignores a sample that fits no time zone.
func (r *accountingReader) addOffsetSample(unixTime, clock int64) {
	previousOffset := r.utcOffsets.getLatestOffset(unknownOffset)
	if !r.utcOffsets.addSample(unixTime, clock) {
		return
	}
	for _, rerun := range r.recentReruns {
		wasClockSetBack := rerun.endClock < r.lastSampleClock
		isNearerThisSample := rerun.endClock <= clock && clock-rerun.endClock < rerun.endClock-r.lastSampleClock
		isAfterChange := wasClockSetBack || isNearerThisSample
		correction := previousOffset - r.utcOffsets.getLatestOffset(previousOffset)
		if previousOffset == unknownOffset || correction == 0 || !isAfterChange {
			continue
		}
		job := r.getJob(rerun.jobIndex)
		runtime := clampCompactValue(int64(job.runtime) + rerun.shortfall + correction)
		rerun.pending.requeueTime += int64(runtime - job.runtime)
		job.runtime = runtime
	}
	r.recentReruns = r.recentReruns[:0]
	r.lastSampleClock = clock
}

// addFinalRun adds the run of an Ended record as a job, and deletes the job's pending state. The error is the reason
// for skipping the record.
func (r *accountingReader) addFinalRun(record accounting.Record) error {
	var job pendingJob
	if pending := r.pendingJobs[record.ID]; pending != nil {
		job = *pending
		delete(r.pendingJobs, record.ID)
	}
	run, err := record.ParseRun()
	if err != nil {
		return err
	}
	r.addOffsetSample(run.EndTime, record.Clock)
	return r.addRun(record.ID, "", &run, &job)
}

// addRun adds one run as a job whose ID is the short form of fullID, followed by idSuffix. The error is the reason for
// skipping a run that never started, is a duplicate, or has invalid times or resources.
func (r *accountingReader) addRun(fullID, idSuffix string, run *accounting.Run, pending *pendingJob) error {
	switch {
	case run.EndTime == 0 || run.QueueTime == 0 && run.CreateTime == 0:
		return errors.New("the record lacks the job's times")
	case run.StartTime == 0:
		return errors.New(reasonDeletedBeforeStart)
	case run.EndTime < run.StartTime:
		return errors.New("it ends before it starts")
	}
	hash := maphash.String(r.hashSeed, fullID) + uint64(run.StartTime)
	if _, isDuplicate := r.runHashes[hash]; isDuplicate {
		return errors.New(reasonDuplicate)
	}
	job, err := r.convertRequest(run, pending.entryQueue)
	if err != nil {
		return err
	}
	r.runHashes[hash] = struct{}{}
	id := policy.TrimServerName(fullID)
	job.id = id + idSuffix
	job.submitTime = computeEligibleTime(run, pending.requeueTime)
	job.waitTime = clampCompactValue(run.StartTime - job.submitTime)
	job.runtime = clampCompactValue(run.EndTime - run.StartTime)
	job.failed = run.Failed
	if arrayID := policy.GetArrayID(id); arrayID != "" {
		if r.relationsByArray[arrayID] == 0 {
			r.relationsByArray[arrayID] = r.addRelations(jobRelations{array: &policy.Array{ID: arrayID}})
		}
		job.relationsNumber = r.relationsByArray[arrayID]
	}
	r.addJob(job)
	return nil
}

// computeEligibleTime returns when the scheduler could first have started the run: after any hold, dependency or rerun. It
// ignores times after the run's start, and returns that start if none remains.
func computeEligibleTime(run *accounting.Run, requeueTime int64) int64 {
	var latest int64
	for _, candidate := range [...]int64{run.CreateTime, run.QueueTime, run.EligibleTime, requeueTime} {
		if candidate <= run.StartTime {
			latest = max(latest, candidate)
		}
	}
	return cmp.Or(latest, run.StartTime)
}

// finishWorkload skips the jobs that never ended, converts submit times to the server's local time, and returns the jobs in
// order of arrival. It also adds the notes and HostUse, and marks the workload as admitted. The reader cannot be used
// afterwards.
func (r *accountingReader) finishWorkload() *workload.Workload {
	bySequence := func(a, b *pendingJob) int { return cmp.Compare(a.sequenceNumber, b.sequenceNumber) }
	for _, job := range slices.SortedFunc(maps.Values(r.pendingJobs), bySequence) {
		r.skipRecord(job.getSkipReason(), job.firstRecord)
	}
	if r.resizedCount > 0 {
		r.notes = append(r.notes, fmt.Sprintf("a job whose request cannot be read, uses -L, or is smaller than its exec_host is replayed with the size of its exec_host (%s)", diag.FormatCount(r.resizedCount, "job")))
	}
	r.addIgnoredResourceNotes()
	r.pendingJobs = nil // frees memory before the jobs are expanded
	r.runHashes = nil
	r.utcOffsets.sortByTime()
	for i := range r.countJobs() {
		job := r.getJob(i)
		job.submitTime = max(job.submitTime+r.utcOffsets.findOffset(job.submitTime), 0)
	}
	sort.Sort(arrivalOrder{builder: &r.builder})
	loaded := r.buildWorkload(workload.Accounting, true)
	loaded.Admitted = true
	loaded.HostUse = r.finishHostUse()
	return loaded
}

// getSkipReason returns why a job that has no Ended record at the end of the logs is not simulated.
func (j *pendingJob) getSkipReason() string {
	switch {
	case j.startRecord != nil:
		return "started, but the log has no end for it"
	case j.removal == accounting.Deleted:
		return reasonDeletedBeforeStart
	case j.removal == accounting.Aborted:
		return reasonAbortedBeforeStart
	}
	return reasonNoStart
}

// arrivalOrder sorts jobs as Torque lists them: by submit time, then by job number and array index.
type arrivalOrder struct{ builder *builder }

func (o arrivalOrder) Len() int { return o.builder.countJobs() }

func (o arrivalOrder) Swap(i, j int) {
	a, b := o.builder.getJob(i), o.builder.getJob(j)
	*a, *b = *b, *a
}

func (o arrivalOrder) Less(i, j int) bool {
	a, b := o.builder.getJob(i), o.builder.getJob(j)
	if a.submitTime != b.submitTime {
		return a.submitTime < b.submitTime
	}
	return policy.CompareJobIDs(a.id, b.id) < 0
}
